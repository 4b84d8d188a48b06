"""From a file's bytes to its text."""

import gzip
import zlib
from pathlib import Path

import charset_normalizer

from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError, TooLarge
from pgmstudio.model.limits import format_bytes

MAX_FILE_BYTES = 2**29


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    try:
        with path.open("rb") as file:
            packed = file.peek(2)[:2] == b"\x1f\x8b"
            source = gzip.GzipFile(fileobj=file) if packed else file
            # Measure first, so that refusing a file takes no memory.
            if source.seek(MAX_FILE_BYTES) == MAX_FILE_BYTES and source.read(1):
                raise TooLarge(
                    _("{path} holds more than {limit}, the limit for a file.").format(
                        path=path, limit=format_bytes(MAX_FILE_BYTES)
                    )
                )
            source.seek(0)
            return source.read()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise FileError(_("The compressed file is damaged or cut short.")) from None
    except OSError as error:
        raise FileError(
            _("Cannot read the file: {reason}.").format(reason=error.strerror)
        ) from None


def read_text(path: Path) -> str:
    match = charset_normalizer.from_bytes(read_bytes(path)).best()
    if match is None:
        raise FileError(_("This is not a text file."))
    return str(match).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
