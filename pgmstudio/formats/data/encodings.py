"""A data file's bytes as UTF-8, without ever holding the whole as text."""

import codecs
import io
import math

import charset_normalizer

from pgmstudio.formats.text import CHINESE, not_text

_CHINESE = ["gb2312", "gb18030", "cp950", "cp1252"]
_WIDE = ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]
_BLOCK = 2**16


def _telling_lines(content: bytes) -> bytes:
    """The first that are not ASCII."""
    starts = range(0, len(content), _BLOCK)
    at = next((at for at in starts if not content[at : at + _BLOCK].isascii()), len(content))
    end = content.find(b"\n", at + _BLOCK) + 1 or None
    lines = content[content.rfind(b"\n", 0, at) + 1 : end].splitlines(keepends=True)
    return b"".join(line for line in lines if not line.isascii())


def _encoding(content: bytes) -> str:
    if b"\0" in content[:_BLOCK]:
        sample, candidates = content, _WIDE
    else:
        sample = _telling_lines(content)
        candidates = ["utf_8", *(_CHINESE if CHINESE.search(sample) else ["cp1252"])]
    # Tables look like noise beside prose, so none is refused as such.
    matches = charset_normalizer.from_bytes(
        sample, threshold=math.inf, cp_isolation=candidates, preemptive_behaviour=False
    )
    valid = [encoding for match in matches for encoding in match.could_be_from_charset]
    if not valid:
        raise not_text()
    # A header alone is too short for statistics, and other text is seldom valid in these two.
    return "utf_8" if "utf_8" in valid else "gb18030" if "gb2312" in valid else valid[0]


def as_utf8(content: bytes) -> bytes:
    if (encoding := _encoding(content)) != "utf_8":
        blocks = (content[at : at + _BLOCK] for at in range(0, len(content), _BLOCK))
        recoded = io.BytesIO()
        recoded.writelines(map(str.encode, codecs.iterdecode(blocks, encoding)))
        content = recoded.getvalue()
    if b"\0" in content[:_BLOCK]:
        raise not_text()
    return content
