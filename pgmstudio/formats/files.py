"""The table of formats, and loading and saving through it."""

import gzip
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pgmstudio.formats import bif, native, uai
from pgmstudio.formats.atomic import write_atomically
from pgmstudio.formats.text import read_text
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import FileError, ModelError


class Format(NamedTuple):
    """`companion` is the ending of a second file that belongs to the model, and its reader."""

    name: str
    suffixes: tuple[str, ...]
    signature: re.Pattern[str]
    read: Callable[[str], Document]
    write: Callable[[Document], bytes] | None = None
    companion: tuple[str, Callable[[Document, str], Document]] | None = None


NATIVE = Format("pgmstudio", (".pgms",), native.SIGNATURE, native.read, native.write)
FORMATS = (
    NATIVE,
    Format("BIF", (".bif",), bif.SIGNATURE, bif.read),
    Format("UAI", (".uai",), uai.SIGNATURE, uai.read, companion=(".evid", uai.read_evidence)),
)

_SIGNATURE_SPAN = 20_000


def plain_name(path: Path) -> Path:
    """The path without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_by_name(path: Path) -> Format | None:
    return next((f for f in FORMATS if plain_name(path).suffix.lower() in f.suffixes), None)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except FileError as error:
        raise FileError(error.reason, error.path or str(path), error.line) from None
    except ModelError as error:
        raise FileError(str(error), str(path)) from None


def load(path: str | PathLike[str]) -> Document:
    """Read a model file, gzipped or not. Its content decides the format, else its name."""
    path = Path(path)
    with _naming(path):
        text = read_text(path)
        if not text.strip():
            raise FileError(_("The file is empty."))
        by_content = (f for f in FORMATS if f.signature.search(text[:_SIGNATURE_SPAN]))
        format = next(by_content, format_by_name(path))
        if format is None:
            names = ", ".join(known.name for known in FORMATS)
            raise FileError(
                _("This is not a model in a known format ({names}).").format(names=names)
            )
        document = format.read(text)
    if format.companion and (second := Path(f"{plain_name(path)}{format.companion[0]}")).is_file():
        with _naming(second):
            document = format.companion[1](document, read_text(second))
    return document


def writable_formats() -> tuple[Format, ...]:
    return tuple(format for format in FORMATS if format.write)


def _writer(path: Path) -> Callable[[Document], bytes]:
    format = format_by_name(path)
    if format is None or format.write is None:
        endings = ", ".join(known.suffixes[0] for known in writable_formats())
        raise FileError(
            _("To save, end the name with {endings}.").format(endings=endings), str(path)
        )
    return format.write


def losses(document: Document, path: str | PathLike[str]) -> list[str]:
    """Sentences on what a file of that name would lack. `FileError` if it cannot hold the model."""
    _writer(Path(path))
    return []


def export(document: Document, path: str | PathLike[str]) -> None:
    """`save` without the warning, for callers that have shown the `losses` themselves."""
    path = Path(path)
    data = _writer(path)(document)
    write_atomically(path, data if plain_name(path) == path else gzip.compress(data, 6, mtime=0))


def save(model: Document, path: str | PathLike[str]) -> None:
    """Write a model in the format that the name's ending gives, replacing any old file whole."""
    if lost := losses(model, path):
        warnings.warn(" ".join(lost), stacklevel=2)
    export(model, path)
