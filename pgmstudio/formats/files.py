"""The table of formats, and loading and saving through it."""

import functools
import gzip
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pgmstudio.formats import alist, bif, dagitty, dne, fg, native, net, uai, xdsl, xmlbif
from pgmstudio.formats.atomic import write_atomically
from pgmstudio.formats.fitting import Capacity, Fitted, fitted
from pgmstudio.formats.text import read_text
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error, FileError, ModelError


class Format(NamedTuple):
    """`companion` is the ending of a second file that belongs to the model, and its reader.

    `write` is given a document that has been fitted to `capacity`; with none, it holds anything.
    """

    name: str
    suffixes: tuple[str, ...]
    signature: re.Pattern[str]
    read: Callable[[str], Document]
    write: Callable[[Document], bytes] | None = None
    capacity: Capacity | None = None
    companion: tuple[str, Callable[[Document, str], Document]] | None = None


NATIVE = Format("pgmstudio", (".pgms",), native.SIGNATURE, native.read, native.write)
FORMATS = (
    NATIVE,
    Format("BIF", (".bif",), bif.SIGNATURE, bif.read, bif.write, bif.CAPACITY),
    Format(
        "XMLBIF",
        (".xmlbif", ".xml", ".bifxml"),
        xmlbif.SIGNATURE,
        xmlbif.read,
        xmlbif.write,
        xmlbif.CAPACITY,
    ),
    Format(
        "Hugin NET", (".net", ".oobn", ".hugin"), net.SIGNATURE, net.read, net.write, net.CAPACITY
    ),
    Format("GeNIe XDSL", (".xdsl",), xdsl.SIGNATURE, xdsl.read, xdsl.write, xdsl.CAPACITY),
    Format("Netica DNE", (".dne", ".dnet"), dne.SIGNATURE, dne.read),
    Format(
        "UAI",
        (".uai",),
        uai.SIGNATURE,
        uai.read,
        uai.write,
        uai.CAPACITY,
        (".evid", uai.read_evidence),
    ),
    Format("libDAI FG", (".fg",), fg.SIGNATURE, fg.read, fg.write, fg.CAPACITY),
    Format("DAGitty", (".dag", ".dagitty"), dagitty.SIGNATURE, dagitty.read),
    Format("alist", (".alist",), alist.SIGNATURE, alist.read),
)

_SIGNATURE_SPAN = 20_000
_NUMBER = re.compile(r"-?\d[-+\d.e]*")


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


def _format_of(path: Path, text: str) -> Format:
    if not text or text.isspace():
        raise FileError(_("The file is empty."))
    named, start = format_by_name(path), text[:_SIGNATURE_SPAN]
    if named and named.signature.search(start):
        return named
    # A comment may quote another format, so the signature that comes first decides.
    found = {format.name: m.start() for format in FORMATS if (m := format.signature.search(start))}
    matching = (format for format in FORMATS if format.name in found)
    format = min(matching, key=lambda format: found[format.name], default=named)
    if format is None:
        names = ", ".join(known.name for known in FORMATS)
        raise FileError(_("This is not a model in a known format ({names}).").format(names=names))
    return format


def _companion_of(path: Path, format: Format) -> Path | None:
    second = format.companion and Path(f"{plain_name(path)}{format.companion[0]}")
    return second if second and second.is_file() else None


def load(path: str | PathLike[str]) -> Document:
    """Read a model file, gzipped or not. Its content decides the format, else its name."""
    path = Path(path)
    with _naming(path):
        text = read_text(path)
        format = _format_of(path, text)
        document = format.read(text)
    if format.companion and (second := _companion_of(path, format)):
        with _naming(second):
            document = format.companion[1](document, read_text(second))
    return document


def writable_formats() -> tuple[Format, ...]:
    return tuple(format for format in FORMATS if format.write)


def _fitted(document: Document, format: Format) -> Fitted:
    return (
        fitted(document, format.capacity, format.name) if format.capacity else Fitted(document, [])
    )


def _is_an_original(path: Path, format: Format) -> bool:
    """Whether a model file is there that holds more than writing it again in `format` would."""
    if not path.is_file():
        return False
    try:
        text = read_text(path)
        found = _format_of(path, text)
        if found is format is NATIVE:
            return False
        document = found.read(text)
        if found is not format or format.write is None:
            return True
        again = format.write(_fitted(document, format).document).decode()
    except Error:
        return False
    # Reading spreads positions and rescales rows, so numbers may differ even in our own files.
    return _NUMBER.sub("", again) != _NUMBER.sub("", text)


def _prepared(document: Document, path: Path) -> tuple[Callable[[], bytes], list[str]]:
    format = format_by_name(path)
    if format is None or format.write is None:
        endings = ", ".join(known.suffixes[0] for known in writable_formats())
        raise FileError(_("To save, end the name with {endings}.").format(endings=endings))
    if _is_an_original(path, format):
        raise FileError(
            _(
                "Another program wrote this model file, and it may hold more than would be saved. "
                "Choose another name, or delete it first."
            )
        )
    plain, lost = _fitted(document, format)
    if second := _companion_of(path, format):
        sentence = _("{name} is not replaced, and its findings will be read with this file.")
        lost.append(sentence.format(name=second.name))
    return functools.partial(format.write, plain), lost


def losses(document: Document, path: str | PathLike[str]) -> list[str]:
    """Sentences on what a file of that name would lack. `FileError` if it cannot be written."""
    with _naming(Path(path)):
        return _prepared(document, Path(path))[1]


def export(document: Document, path: str | PathLike[str]) -> None:
    """`save` without the warning, for callers that have shown the `losses` themselves."""
    path = Path(path)
    with _naming(path):
        write, _lost = _prepared(document, path)
        data = write()
    write_atomically(path, data if plain_name(path) == path else gzip.compress(data, 6, mtime=0))


def save(model: Document, path: str | PathLike[str]) -> None:
    """Write a model in the format that the name's ending gives, replacing any old file whole.

    One warning, given before anything is written, says what that format cannot hold.
    """
    if lost := losses(model, path):
        warnings.warn(" ".join(lost), stacklevel=2)
    export(model, path)
