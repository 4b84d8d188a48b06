"""A data file's bytes as UTF-8, without ever holding the whole as text."""

import codecs
import io
import math

import charset_normalizer

from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError

_NARROW = ["utf_8", "gb18030", "cp950", "cp1252"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_BLOCK = 2**16


def not_text() -> FileError:
    return FileError(_("This is not text in a known encoding; save it as UTF-8."))


def _telling_lines(content: bytes) -> bytes:
    """The first that are not ASCII."""
    starts = range(0, len(content), _BLOCK)
    at = next((at for at in starts if not content[at : at + _BLOCK].isascii()), len(content))
    end = content.find(b"\n", at + _BLOCK) + 1 or None
    lines = content[content.rfind(b"\n", 0, at) + 1 : end].splitlines(keepends=True)
    return b"".join(line for line in lines if not line.isascii())


def as_utf8(content: bytes) -> bytes:
    wide = b"\0" in content[:_BLOCK]
    # Tables look like noise beside prose, so none is refused as such, and valid UTF-8 wins.
    matches = charset_normalizer.from_bytes(
        content if wide else _telling_lines(content),
        threshold=math.inf,
        cp_isolation=_WIDE if wide else _NARROW,
        preemptive_behaviour=False,
    )
    best = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if best is None:
        raise not_text()
    if best.encoding != "utf_8":
        blocks = (content[at : at + _BLOCK] for at in range(0, len(content), _BLOCK))
        recoded = io.BytesIO()
        recoded.writelines(map(str.encode, codecs.iterdecode(blocks, best.encoding)))
        content = recoded.getvalue()
    if b"\0" in content[:_BLOCK]:
        raise not_text()
    return content
