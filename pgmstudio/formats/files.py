"""The table of formats, and loading and saving through it."""

import contextlib
import gc
import gzip
import os
import re
import warnings
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pgmstudio.formats import alist, bif, dagitty, dne, fg, native, net, uai, xdsl, xmlbif
from pgmstudio.formats.atomic import write_atomically
from pgmstudio.formats.fitting import Capacity, Fitted, fitted
from pgmstudio.formats.text import MAX_FILE_BYTES, read_bytes, read_text
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error, FileError, ModelError
from pgmstudio.model.limits import format_bytes
from pgmstudio.model.watch import UNWATCHED, Watch


class Companion(NamedTuple):
    """A second file that holds the findings. Its name is the model's, and then `suffix`."""

    suffix: str
    read: Callable[[Document, str], Document]
    write: Callable[[Document], bytes]

    def beside(self, name: str) -> str:
        return (name[:-3] if name.lower().endswith(".gz") else name) + self.suffix


class Format(NamedTuple):
    """`write` is given a document fitted to `capacity`; with none, it holds all."""

    name: str
    suffixes: tuple[str, ...]
    signature: re.Pattern[str]
    read: Callable[[str], Document]
    write: Callable[[Document, Watch], bytes] | None = None
    capacity: Capacity | None = None
    companion: Companion | None = None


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
        Companion(".evid", uai.read_evidence, uai.write_evidence),
    ),
    Format("libDAI FG", (".fg",), fg.SIGNATURE, fg.read, fg.write, fg.CAPACITY),
    Format("DAGitty", (".dag", ".dagitty"), dagitty.SIGNATURE, dagitty.read),
    Format("alist", (".alist",), alist.SIGNATURE, alist.read),
)

_BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes}
SIGNATURE_SPAN = 20_000
_NUMBER = re.compile(r"-?\d[-+\d.e]*")


def plain_name(path: Path) -> Path:
    """The path without `.gz`."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_by_name(path: str | PathLike[str]) -> Format | None:
    _stem, dot, ending = os.fspath(path).lower().removesuffix(".gz").rpartition(".")
    return _BY_SUFFIX.get(dot + ending)


class _Naming(NamedTuple):
    """Within it, what goes wrong is a fault of this file."""

    path: str | PathLike[str]

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, FileError):
            raise FileError(error.reason, error.path or str(self.path), error.line) from None
        if isinstance(error, ModelError):
            raise FileError(str(error), str(self.path)) from None


def _format_of(path: str | PathLike[str], text: str) -> Format:
    named = format_by_name(path)
    if named and named.signature.search(text, 0, SIGNATURE_SPAN):
        return named
    if not text or text.isspace():
        raise FileError(_("The file is empty."))
    # A comment may quote another format, so the signature that comes first decides.
    start = text[:SIGNATURE_SPAN]
    found = {format.name: m.start() for format in FORMATS if (m := format.signature.search(start))}
    matching = (format for format in FORMATS if format.name in found)
    format = min(matching, key=lambda format: found[format.name], default=named)
    if format is None:
        names = ", ".join(known.name for known in FORMATS)
        raise FileError(_("This is not a model in a known format ({names}).").format(names=names))
    return format


def _uninterrupted(read: Callable[[str], Document], text: str) -> Document:
    """Looking for cycles among a large model's new objects would double the time."""
    if not gc.isenabled():
        return read(text)
    gc.disable()
    try:
        return read(text)
    finally:
        gc.enable()


def load(path: str | PathLike[str]) -> Document:
    """Read a model file, gzipped or not. Its content decides the format, else its name."""
    name = os.fspath(path)
    with _Naming(name):
        text = read_text(name)
        format = _format_of(name, text)
        document = _uninterrupted(format.read, text)
    if format.companion and os.access(second := format.companion.beside(name), os.F_OK):
        with _Naming(second):
            document = format.companion.read(document, read_text(second))
    return document


def writable_formats() -> tuple[Format, ...]:
    return tuple(format for format in FORMATS if format.write)


def check_ending(path: Path) -> Format:
    """The format to save in, which can be asked before any long work."""
    format = format_by_name(path)
    if format is None or format.write is None:
        endings = ", ".join(known.suffixes[0] for known in writable_formats())
        message = _("To save, end the name with {endings}.")
        raise FileError(message.format(endings=endings), str(path))
    return format


def _fitted(document: Document, format: Format) -> Fitted:
    return (
        fitted(document, format.capacity, format.name) if format.capacity else Fitted(document, [])
    )


def _begins_as_native(path: Path) -> bool:
    """So that a large file need not be read whole each time it is saved."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        return bool(NATIVE.signature.search(file.read(SIGNATURE_SPAN).decode(errors="replace")))
    return False


def _is_an_original(path: Path, format: Format) -> bool:
    """Whether a model file is there that holds more than writing it again in `format` would."""
    if not path.is_file():
        return False
    if format is NATIVE and _begins_as_native(path):
        return False
    try:
        text = read_text(path)
        found = _format_of(path, text)
    except Error:
        return False
    if found is format is NATIVE:
        return False
    try:
        document = found.read(text)
        if found is not format or format.write is None:
            return True
        again = format.write(_fitted(document, format).document, UNWATCHED).decode()
    except Error:
        # It may hold what no model here can, such as decision nodes.
        return bool(found.signature.search(text, 0, SIGNATURE_SPAN))
    # Reading spreads positions and rescales rows, so numbers may differ even in our own files.
    return _NUMBER.sub("", again) != _NUMBER.sub("", text)


class Export:
    """A document fitted to the format that the path's ending names, and not yet written.

    `losses` has sentences on what the file would lack. `FileError` if it cannot be written.
    `findings_path` is the second file that will be written, if any.
    """

    def __init__(self, document: Document, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self.findings_path: Path | None = None
        with _Naming(self.path):
            format = check_ending(self.path)
            if _is_an_original(self.path, format):
                raise FileError(
                    _(
                        "Another program wrote this model file, and it may hold more than would be "
                        "saved. Choose another name, or delete it first."
                    )
                )
            self._format = format
            self._document, self.losses = _fitted(document, format)
            if format.companion:
                self._plan_findings(format.companion)

    def _plan_findings(self, companion: Companion) -> None:
        """A file of findings does not show who wrote it, so none is ever replaced."""
        second = Path(companion.beside(str(self.path)))
        self._findings = companion.write(self._document)
        if not second.is_file():
            self.findings_path = second if self._document.findings else None
        elif read_bytes(second) != self._findings:
            sentence = (
                _("{name} is not replaced, and its findings will be read instead of this model's.")
                if self._document.findings
                else _("{name} is not replaced, and its findings will be read with this file.")
            )
            self.losses.append(sentence.format(name=second.name))

    def write(self, watch: Watch = UNWATCHED) -> None:
        data = self.encoded(watch)
        watch.check()
        self.put(data)

    def encoded(self, watch: Watch) -> bytes:
        """The slow part, which touches no file."""
        assert self._format.write
        with _Naming(self.path):
            data = self._format.write(self._document, watch)
            if self._format is NATIVE and len(data) > MAX_FILE_BYTES:
                limit = format_bytes(MAX_FILE_BYTES)
                reason = _("The file would hold more than {limit}, and could not be opened again.")
                raise FileError(reason.format(limit=limit))
        return data if plain_name(self.path) == self.path else gzip.compress(data, 6, mtime=0)

    def put(self, data: bytes) -> None:
        write_atomically(self.path, data)
        if self.findings_path:
            write_atomically(self.findings_path, self._findings)


def losses(document: Document, path: str | PathLike[str]) -> list[str]:
    """Sentences on what a file of that name would lack. `FileError` if it cannot be written."""
    return Export(document, path).losses


def export(document: Document, path: str | PathLike[str]) -> None:
    """`save` without the warning."""
    Export(document, path).write()


def save(model: Document, path: str | PathLike[str]) -> None:
    """Write a model in the format that the name's ending gives, replacing any old file whole.

    One warning, given before anything is written, says what that format cannot hold.
    """
    prepared = Export(model, path)
    if prepared.losses:
        warnings.warn(" ".join(prepared.losses), stacklevel=2)
    prepared.write()
