"""A cursor over a text format, whose errors name the line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError, ModelError

MAX_DEPTH = 64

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
        return FileError(reason, line=self.line(self.at if at is None else at))

    def line(self, at: int) -> int:
        return 1 + self.text.count("\n", 0, at)

    def bad_word(self, word: str, wanted: str, after: int) -> FileError:
        """Readers split rather than scan, so a word's place is looked for only on a fault."""
        whole = re.compile(rf"(?<![^\s,()>]){re.escape(word)}(?![^\s,();<}}])")
        found = whole.search(self.text, after)
        return self.expected(wanted, found.start() if found else after)

    @contextmanager
    def blaming(self, at: int) -> Iterator[None]:
        """Report what the model refuses as a fault at this place in the file."""
        try:
            yield
        except ModelError as error:
            raise self.error(str(error), at) from None

    def miscount(self, wanted: int, found: int, at: int) -> FileError:
        reason = _("Expected {wanted:,} numbers here, but found {found:,}.")
        return self.error(reason.format(wanted=wanted, found=found), at)


def too_deep(source: Scanner, at: int) -> FileError:
    return source.error(_("This is nested more than {most} deep.").format(most=MAX_DEPTH), at)
