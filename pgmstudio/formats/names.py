"""Respelling names that a format, or the programs that read it, would not accept."""

import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")


def printable(text: str) -> str:
    """Without the control characters that XML forbids."""
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n")).strip()


def _identifier(name: str, initial: str) -> str:
    letters = unicodedata.normalize("NFKD", name)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    joined = "_".join(re.findall(r"[A-Za-z0-9]+", plain))
    return joined if joined[:1].isalpha() else initial + joined


class Spelling(NamedTuple):
    """`nearest` gives an acceptable name, and the same one if that is acceptable already."""

    nearest: Callable[[str], str]

    @classmethod
    def printable(cls) -> "Spelling":
        return cls(lambda name: printable(name) or "_")

    @classmethod
    def identifiers(
        cls, keywords: str = "", initial: str = "v", numbers: bool = False
    ) -> "Spelling":
        reserved = frozenset(keywords.split())

        def nearest(name: str) -> str:
            if not (_IDENTIFIER.fullmatch(name) or (numbers and _WHOLE_NUMBER.fullmatch(name))):
                name = _identifier(name, initial)
            return f"{name}_" if name in reserved else name

        return cls(nearest)

    def respelled(self, names: Sequence[str]) -> list[str]:
        """Distinct names stay distinct, and those that were acceptable stay as they were."""
        wanted = [self.nearest(name) for name in names]
        taken = {new for old, new in zip(names, wanted, strict=True) if old == new}
        numbers = itertools.count(2)
        for index, (old, stem) in enumerate(zip(names, wanted, strict=True)):
            if old != stem:
                while wanted[index] in taken:
                    wanted[index] = f"{stem}_{next(numbers)}"
                taken.add(wanted[index])
        return wanted
