"""The syntax that Hugin and Netica share: nested `head { key = value; }` blocks."""

import re

from msgspec import Struct

from pgmstudio.formats.scanner import MAX_DEPTH, Scanner, too_deep
from pgmstudio.i18n import _

# Before Python 3.11.5, `(?:…)*+` keeps what a failed last round read, unless it ends with `|(?!)`.
STRING = r'"(?:[^"\\]++|\\[\s\S]|(?!))*+"'
# For passing over strings while removing comments: an unclosed one is scanned only once.
ANY_STRING = STRING + "?"

_HEAD = r"\w++\s*+=\s*+\w*+|\w[\w\s:]*+(?:\([^(){}]*+\))?"
# A lone “=” in a value means that the semicolon before it is missing.
_VALUE = rf'(?:[^;"{{}}=]++|{STRING}|==|(?<=[<>!])=|(?!))*+'
# A field, then a block's end, then the next block's head, each if it is there.
_PIECE = re.compile(
    rf"[\s;]*+(?:(\w++)\s*+=\s*+({_VALUE});\s*+|)(\}}[\s;]*+|)(?:({_HEAD})\s*+\{{|)"
)
_ITEM = re.compile(rf'{STRING}|[^\s,()"]++')
_ESCAPE = re.compile(r"\\(\n[ \t]*+(?:\\\|)?|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "", '"': '"', "\\": "\\"}


class Block(Struct):
    at: int
    head: str
    fields: dict[str, re.Match[str]]
    blocks: list["Block"]

    def raw(self, key: str) -> str:
        return self.fields[key][2] if key in self.fields else ""

    def text(self, key: str) -> str:
        return _unquoted(self.fields[key][2].strip()) if key in self.fields else ""

    def items(self, key: str) -> list[str]:
        """A list's members, however it is nested."""
        value = self.raw(key)
        if '"' in value:
            return [*map(_unquoted, _ITEM.findall(value))]
        return value.replace("(", " ").replace(")", " ").replace(",", " ").split()

    def place(self, key: str) -> int:
        return self.fields[key].start(1) if key in self.fields else self.at


def _unquoted(word: str) -> str:
    if word[:1] != '"':
        return word
    if "\\" not in word:
        return word[1:-1]
    return _ESCAPE.sub(lambda m: "" if m[1][0] == "\n" else _ESCAPED.get(m[1], m[0]), word[1:-1])


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def parse(source: Scanner, once: frozenset[str]) -> Block:
    """The whole text as one block. A key in `once` may not be repeated within a block."""
    block = Block(0, "", {}, [])
    outer: list[Block] = []
    for piece in _PIECE.finditer(source.text):
        key, close, head = piece.group(1, 3, 4)
        if key:
            if key in block.fields and key in once:
                raise source.error(_("This entry is given twice."), piece.start(1))
            block.fields[key] = piece
        if close and outer:
            block = outer.pop()
        elif close or not (key or head):
            source.at = piece.start(3)
            break
        if head:
            if len(outer) == MAX_DEPTH:
                raise too_deep(source, piece.start(4))
            outer.append(block)
            block = Block(piece.start(4), head, {}, [])
            outer[-1].blocks.append(block)
    if outer:
        raise source.expected(_("“key = value;” or “}”"))
    if not source.finished:
        raise source.expected(_("a block, such as “node X {”"))
    return block
