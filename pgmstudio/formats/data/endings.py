"""Telling a file of data from a model's, without the readers."""

import contextlib
from pathlib import Path

from pgmstudio.formats.files import FORMATS, SIGNATURE_SPAN, plain_name

SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods")
_REFUSED_AS_DATA = (".xlsb",)
PATTERNS = " ".join(f"*{suffix} *{suffix}.gz" for suffix in SUFFIXES)


def is_data_file(path: Path) -> bool:
    """A `.txt` file is one unless it begins as a model does."""
    if path.suffix.lower() == ".txt":
        with contextlib.suppress(OSError), path.open("rb") as file:
            start = file.read(SIGNATURE_SPAN).decode("ascii", "ignore").replace("\0", "")
            return not any(format.signature.search(start) for format in FORMATS)
    return plain_name(path).suffix.lower() in SUFFIXES + _REFUSED_AS_DATA
