"""How the texts of one column are read as the states of a variable."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.model.bins import bin_names, cuts_named
from pgmstudio.model.data import MISSING, Codes
from pgmstudio.model.dataset import Reading
from pgmstudio.model.errors import DataError
from pgmstudio.model.limits import MAX_STATES
from pgmstudio.model.sheet import Column
from pgmstudio.model.spelling import as_state, finder, folded, natural, tidy
from pgmstudio.model.variable import Variable

UNKNOWN = -2
USUAL_BINS = 3

_MOST_NUMBERED_STATES = 12
_MOST_SPELT = 4 * MAX_STATES


@dataclass(frozen=True, eq=False)
class Match:
    """One column as its `variable` reads it. Its values are its texts, or else its bins."""

    column: Column
    reading: Reading
    variable: Variable | None
    missing: tuple[str, ...]
    match_case: bool

    @property
    def is_spare(self) -> bool:
        return self.variable is None and self.reading.variable != ""

    @cached_property
    def cuts(self) -> tuple[float, ...]:
        return self.reading.cuts or (cuts_named(self.variable.states) if self.variable else ())

    @cached_property
    def _binned(self) -> tuple[Sequence[str], NDArray[np.integer]]:
        texts = self.column.texts
        if not self.cuts:
            return texts, np.arange(len(texts))
        numbers, names = self.column.numbers, bin_names(self.cuts)
        places = np.searchsorted(self.cuts, numbers, "right")
        others = np.flatnonzero(np.isnan(numbers))
        places[others] = len(names) + np.arange(len(others))
        values = Column.of("", [*names, *(texts[at] for at in others)], places)
        return values.texts, values.cells

    @property
    def values(self) -> Sequence[str]:
        return self._binned[0]

    @property
    def value_of_text(self) -> NDArray[np.integer]:
        return self._binned[1]

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many rows have each value."""
        return np.bincount(self.value_of_text, self.column.counts, len(self.values)).astype(int)

    @cached_property
    def _marks(self) -> set[str]:
        return {"", *(self.missing if self.match_case else map(str.casefold, self.missing))}

    def is_mark(self, text: str) -> bool:
        """Whether the text means missing, unless it is a state."""
        return (text if self.match_case else text.casefold()) in self._marks

    @cached_property
    def states(self) -> Codes:
        """For each value, its state's index, `MISSING` or `UNKNOWN`."""
        names = self.variable.states if self.variable else ()
        find = finder(((name, at) for at, name in enumerate(names)), self.match_case)
        if len(self.values) > _MOST_SPELT:
            find = {name: at for at, name in enumerate(names)}.get
        chosen = {"": MISSING} | {name: at for at, name in enumerate(names)}

        def state(value: str) -> int:
            if (told := self.reading.states.get(value)) in chosen:
                return chosen[told]
            if value and (found := find(value)) is not None:
                return found
            return MISSING if self.is_mark(value) else UNKNOWN

        return np.fromiter(map(state, self.values), np.int16, len(self.values))

    @cached_property
    def unknown(self) -> NDArray[np.intp]:
        """The values that occur, and are neither a state nor missing."""
        if self.variable is None or UNKNOWN not in self.states:
            return np.empty(0, np.intp)
        return np.flatnonzero((self.states == UNKNOWN) & (self.counts > 0))

    @cached_property
    def listed(self) -> NDArray[np.intp]:
        """The values that occur, in the order of their states and after any that are unknown."""
        used = np.flatnonzero(self.counts)
        states = self.states[used]
        places = np.where(states == MISSING, np.iinfo(np.int16).max, states)
        numbers = np.zeros(len(used)) if self.cuts else self.column.numbers[used]
        return used[np.lexsort((numbers, places))]

    @cached_property
    def first_unknown_row(self) -> int:
        return int(np.isin(self.value_of_text, self.unknown)[self.column.cells].argmax())

    @cached_property
    def spellings(self) -> list[list[str]]:
        """The states that the column itself suggests, each with its commonest spelling first."""
        fixed = len(self.values) if self.column.declared and not self.cuts else 0
        fixed = len(self.cuts) + 1 if self.cuts else fixed
        told, spelt = self.reading.states, tidy if self.match_case else folded
        listed = [[value] for value in self.values[:fixed] if told.get(value, value).strip()]
        found: dict[str, list[str]] = {}
        for at in (fixed + np.argsort(-self.counts[fixed:], kind="stable")).tolist():
            value = self.values[at]
            if self.counts[at] and told.get(value, not self.is_mark(value)):
                found.setdefault(spelt(value), []).append(value)
            if len(found) > MAX_STATES:
                break
        return listed + sorted(found.values(), key=lambda same: natural(same[0]))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it has different numbers, and they fill most of the cells with a value."""
        if (column := self.column).different_numbers < 2:
            return False
        numbers, others = column.counts[~np.isnan(column.numbers)], column.counts[self.words]
        return bool(numbers.sum() > others.sum())

    @cached_property
    def words(self) -> list[int]:
        """The texts that occur and are neither numbers nor missing."""
        column, told = self.column, self.reading.states
        others = np.flatnonzero(np.isnan(column.numbers) & (column.counts > 0)).tolist()
        return [
            at for at in others if told.get(column.texts[at], not self.is_mark(column.texts[at]))
        ]

    @property
    def needs_bins(self) -> bool:
        many = not self.column.declared and self.column.different_numbers > _MOST_NUMBERED_STATES
        return many and not self.cuts and self.is_numeric

    @property
    def names_rows(self) -> bool:
        """Whether it has a different value on each of many rows, as names or times do."""
        many = len(self.column.cells) > _MOST_NUMBERED_STATES and not self.cuts
        return many and self.column.counts.max() == 1

    @property
    def suits_variable(self) -> bool:
        return self.needs_bins or bool(self.spellings and not self.names_rows)

    @property
    def own_reading(self) -> Reading:
        """For a variable made from the column: many numbers are binned."""
        cuts = self.column.cuts(USUAL_BINS) if self.needs_bins else self.reading.cuts
        return replace(self.reading, variable=None, cuts=cuts)

    def own_variable(self, id: int) -> Variable:
        """The variable that the column itself suggests."""
        name = self.column.name
        if not self.spellings:
            raise DataError(_("The column “{name}” has no values.").format(name=name))
        if len(self.spellings) > MAX_STATES:
            message = _("The column “{name}” has over {limit:,} values. Bin it or leave it out.")
            raise DataError(message.format(name=name, limit=MAX_STATES))
        told = self.reading.states
        states = (told.get(same[0]) or as_state(same[0]) for same in self.spellings)
        return Variable(id, name, tuple(dict.fromkeys(states)))
