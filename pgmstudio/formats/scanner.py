"""A cursor over a text format, whose errors name the line."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError, ModelError
from pgmstudio.model.table import Floats

_SPACE = re.compile(r"\s*")
_NEXT_WORD = re.compile(r"\S{1,30}")


def blank_out(comments: re.Pattern[str], text: str) -> str:
    """Remove what the pattern matches outside its first group, keeping every line where it is."""
    return comments.sub(lambda m: m[1] if m.lastindex else " " + "\n" * m[0].count("\n"), text)


class Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def _skip_space(self) -> int:
        match = _SPACE.match(self.text, self.at)
        self.at = match.end() if match else self.at
        return self.at

    @property
    def finished(self) -> bool:
        return self._skip_space() == len(self.text)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self._skip_space())
        if match:
            self.at = match.end()
        return match

    def expect(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        match = self.take(pattern)
        if match is None:
            raise self.expected(wanted)
        return match

    def expected(self, wanted: str, at: int | None = None) -> FileError:
        at = self._skip_space() if at is None else at
        if found := _NEXT_WORD.search(self.text, at):
            reason = _("Expected {wanted}, but found “{found}”.")
            return self.error(reason.format(wanted=wanted, found=found[0]), found.start())
        reason = _("Expected {wanted}, but the file ends.").format(wanted=wanted)
        return self.error(reason, len(self.text.rstrip()))

    def error(self, reason: str, at: int | None = None) -> FileError:
        return FileError(reason, line=1 + self.text.count("\n", 0, self.at if at is None else at))

    @contextmanager
    def blaming(self, at: int) -> Iterator[None]:
        """Report what the model refuses as a fault at this place in the file."""
        try:
            yield
        except ModelError as error:
            raise self.error(str(error), at) from None

    def entries(self, words: list[str], places: Iterable[int]) -> Floats:
        """Table entries from their words, whose `places` in the text are read only on a fault."""
        try:
            entries = np.array(words, np.float64)
            if not entries.size or (entries.min() >= 0 and entries.max() < np.inf):
                return entries
        except ValueError:
            pass
        bad = next(at for word, at in zip(words, places, strict=False) if not _is_entry(word))
        raise self.expected(_("a number that is finite and not negative"), bad)


def _is_entry(word: str) -> bool:
    try:
        return 0 <= float(word) < np.inf
    except ValueError:
        return False
