"""From a file's bytes to its text."""

import codecs
import contextlib
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from os import PathLike

from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError, TooLarge
from pgmstudio.model.limits import format_bytes

MAX_FILE_BYTES = 2**29
_SMALL = 2**16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32",
    codecs.BOM_UTF32_BE: "utf_32",
    codecs.BOM_UTF16_LE: "utf_16",
    codecs.BOM_UTF16_BE: "utf_16",
}
# No Western word starts with two accented letters, or has four in a row.
CHINESE = re.compile(rb"(?<![A-Za-z\x80-\xff])[\xa4-\xf7][\xa1-\xfe]|[\x80-\xff]{4}")


def read_bytes(path: str | PathLike[str]) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    try:
        with io.FileIO(path) as file:
            content = file.read(_SMALL)
            packed = content.startswith(b"\x1f\x8b")
            if not packed and len(content) == file.seek(0, io.SEEK_END) <= MAX_FILE_BYTES:
                return content
            file.seek(0)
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
        reason = _("Cannot read the file: {reason}.")
        raise FileError(reason.format(reason=error.strerror or _("it is a pipe"))) from None


def read_text(path: str | PathLike[str]) -> str:
    content = read_bytes(path)
    text = content.decode() if content.isascii() else _decoded(content)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def not_text() -> FileError:
    return FileError(_("This is not text in a known encoding; save it as UTF-8."))


def _decoded(content: bytes) -> str:
    """A model has too few words for statistics, which garble even common names."""
    marked = [encoding for mark, encoding in _MARKS.items() if content.startswith(mark)]
    for encoding in marked or _unmarked_encodings(content):
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode(encoding).lstrip("\ufeff")
    raise not_text()


def _unmarked_encodings(content: bytes) -> Iterator[str]:
    """Lazily, since looking for Chinese takes far longer than decoding UTF-8."""
    yield "utf_8"
    if CHINESE.search(content):
        yield "gb18030"
    yield "cp1252"
