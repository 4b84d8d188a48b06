"""Every mistake that a user can make is one of these, with a message fit to show."""

from collections.abc import Sequence
from typing import Self

from pgmstudio.i18n import _


class Error(Exception):
    """The base of all of pgmstudio's errors."""

    def detached(self) -> Self:
        """To keep as an outcome. A traceback would keep the tables of the failed work alive."""
        self.__cause__ = self.__context__ = None
        return self.with_traceback(None)


class ModelError(Error):
    """An edit, a table or a finding that the model cannot accept."""


class CycleError(ModelError):
    """`cycle` holds the ids of the variables on the directed cycle, in order."""

    def __init__(self, message: str, cycle: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.cycle = tuple(cycle)


class UnfinishedTable(ModelError):
    """Answers wait for `row` of the factor whose id is `factor`."""

    def __init__(self, message: str, factor: int = 0, row: int = 0) -> None:
        super().__init__(message)
        self.factor = factor
        self.row = row


class NeedsDiscrete(ModelError):
    """Something that works on states was asked of a Gaussian model."""

    def __init__(self, message: str = "") -> None:
        super().__init__(message or _("This needs discrete variables, and the model is Gaussian."))


class DataError(Error):
    """Data that cannot be learnt from as they are."""


class ImpossibleEvidence(Error):
    """The evidence has probability 0. `conflict` names variables whose findings clash."""

    def __init__(self, message: str, conflict: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.conflict = tuple(conflict)


class TooLarge(Error):
    """Refused before allocating: the job is past a stated limit."""


class FileError(Error):
    """A file that cannot be read or written. `line` counts from 1."""

    def __init__(self, reason: str, path: str | None = None, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [self.path] if self.path else []
        if self.line is not None:
            place.append(_("line {number}").format(number=self.line))
        return f"{', '.join(place)}: {self.reason}" if place else self.reason


class Cancelled(Error):
    """Raised inside long work whose `Watch` was cancelled."""
