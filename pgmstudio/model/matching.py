"""Matching a data set's columns to variables by name."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.model.data import Data
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.errors import DataError
from pgmstudio.model.match import Match
from pgmstudio.model.sheet import Column
from pgmstudio.model.spelling import finder, folded, some, tidy
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

SEQUENCE_COLUMN = "sequence"

_TEXTS_LOOKED_AT = 1000


class Matching:
    """`aliases` has further names for variables. With `timed`, a column may number sequences."""

    def __init__(
        self,
        dataset: Dataset,
        variables: Iterable[Variable],
        aliases: Mapping[str, int] | None = None,
        timed: bool = False,
    ) -> None:
        self.dataset, self.is_own = dataset, False
        self._binned: list[str] = []
        self.variables = {variable.id: variable for variable in variables}
        owners = self._owners(aliases or {})
        self.matches = [
            Match(c, dataset.reading(c.name), owners.get(c), dataset.missing, dataset.match_case)
            for c in dataset.sheet.columns
        ]
        spare = (m.column for m in self.matches if timed and m.is_spare)
        self.sequence = next((c for c in spare if folded(c.name) == SEQUENCE_COLUMN), None)

    @classmethod
    def own(cls, dataset: Dataset, watch: Watch = UNWATCHED) -> "Matching":
        """To the variables that the columns suggest. Names and the like never become states."""
        spare = [match for match in watch.over(cls(dataset, ()).spare) if match.suits_variable]
        if not spare:
            raise DataError(_("Every column is empty, or different on every row."))
        readings = {m.column.name: replace(m.own_reading, variable=m.column.name) for m in spare}
        named = replace(dataset, readings={**dataset.readings, **readings})
        binned = {m: replace(m, reading=m.own_reading) for m in spare if m.needs_bins}
        matching = cls(named, [binned.get(m, m).own_variable(id) for id, m in enumerate(spare)])
        matching.is_own, matching._binned = True, [match.column.name for match in binned]
        return matching

    def _owners(self, aliases: Mapping[str, int]) -> dict[Column, Variable]:
        """The user's choice comes first, then the very name, one spelt nearly so, and a label."""
        dataset, case = self.dataset, self.dataset.match_case
        names = {**aliases, **{v.name: id for id, v in self.variables.items()}}
        labels = ((v.label, id) for id, v in self.variables.items() if v.label)
        owners: dict[int, Column] = {}
        free = []
        for column in dataset.sheet.columns:
            told = dataset.reading(column.name).variable
            if told in names:
                owners.setdefault(names[told], column)
            elif told != "":
                free.append(column)
        for find in (names.get, finder(names.items(), case), finder(labels, case)):
            found = ((column, find(column.name)) for column in free)
            free = [c for c, id in found if id is None or owners.setdefault(id, c) is not c]
        return {column: self.variables[id] for id, column in owners.items()}

    def work_ahead(self, watch: Watch) -> None:
        """Have each match work out and keep what takes a pass over its rows, or over many texts."""
        for done, match in enumerate(self.matches):
            watch.check(done / len(self.matches))
            _kept: object = match.counts, match.states, match.unknown
            if match.is_spare:
                _kept = match.suits_variable, match.is_numeric
            if len(match.column.texts) > _TEXTS_LOOKED_AT:
                _kept = match.listed, match.is_numeric

    @cached_property
    def by_variable(self) -> dict[int, Match]:
        """In the model's order."""
        found = {match.variable.id: match for match in self.matches if match.variable}
        return {id: found[id] for id in self.variables if id in found}

    @property
    def hidden(self) -> list[Variable]:
        return [v for id, v in self.variables.items() if id not in self.by_variable]

    @property
    def spare(self) -> list[Match]:
        """The columns without a variable, but for those that the user left out."""
        return [m for m in self.matches if m.is_spare and m.column is not self.sequence]

    @cached_property
    def first_unknown(self) -> Match | None:
        faulty = (match for match in self.matches if len(match.unknown))
        return min(faulty, key=lambda match: match.first_unknown_row, default=None)

    @property
    def remarks(self) -> list[str]:
        """What a script's user would else not know."""
        remarks = []
        if (left := [m.column.name for m in self.spare]) and self.hidden:
            remark = _("No variable is named after the columns {columns}, and {names} have none.")
            hidden = some(variable.name for variable in self.hidden)
            remarks.append(remark.format(columns=some(left), names=hidden))
        if self.is_own and self.spare:
            remark = _("Empty, or different on every row, so not offered as variables: {names}.")
            remarks.append(remark.format(names=some(left)))
        if self._binned:
            remark = _("Cut into bins, for having many different numbers: {names}.")
            remarks.append(remark.format(names=some(self._binned)))
        return remarks + self.doubts

    @property
    def doubts(self) -> list[str]:
        """Guesses that were made where no variable's states could settle the matter."""
        new = self.by_variable.values() if self.is_own else self.spare
        binned = (match for match in self.by_variable.values() if match.cuts)
        return [doubt for m in dict.fromkeys([*new, *binned]) if (doubt := self._doubt(m))]

    def _doubt(self, match: Match) -> str:
        column, name = match.column, match.column.name
        if not match.is_numeric:
            merged = (same for same in match.spellings if len(set(map(tidy, same))) > 1)
            doubt = _("In the column “{name}”, {texts} are one state unless case is matched.")
            return next((doubt.format(name=name, texts=some(same)) for same in merged), "")
        if match.words:
            row = column.first_row(match.words)
            doubt = _("Row {row} has “{text}” among the numbers of the column “{name}”.")
            text = some([column.texts[column.cells[row]]])
            return doubt.format(row=self.dataset.sheet.number(row), text=text, name=name)
        commas = [text for text in column.texts[:_TEXTS_LOOKED_AT] if "," in text]
        if commas and all(text[-4:-3] == "," for text in commas):
            doubt = _("In the column “{name}”, the comma of {text} is read as a decimal point.")
            return doubt.format(name=name, text=some(commas[:1]))
        return ""

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """The first row of each sequence."""
        later = np.flatnonzero(np.diff(self.sequence.cells)) + 1 if self.sequence else ()
        return (0, *map(int, later))

    def check(self) -> None:
        if not self.by_variable:
            columns = self.dataset.sheet.columns
            message = _("No column is named after a variable. The columns are {names}.")
            raise DataError(message.format(names=some(column.name for column in columns)))
        if (match := self.first_unknown) and match.variable:
            column, row = match.column, match.first_unknown_row
            message = _(
                "Row {row}, column “{column}”: “{text}” is not a state of {name} ({states})."
            )
            message = message.format(
                row=self.dataset.sheet.number(row),
                column=column.name,
                text=some([match.values[match.value_of_text[column.cells[row]]]]),
                name=match.variable.name,
                states=some(match.variable.states),
            )
            if (count := sum(int(m.counts[m.unknown].sum()) for m in self.matches)) > 1:
                message += " " + _("In all, {count:,} cells match no state.").format(count=count)
            raise DataError(message)

    def coded(self, watch: Watch = UNWATCHED) -> Data:
        """`DataError` unless every cell of a variable's column is a state or missing."""
        self.check()
        codes = np.empty((len(self.by_variable), len(self.dataset.sheet)), np.int16)
        for row, match in watch.over(zip(codes, self.by_variable.values(), strict=True)):
            match.states[match.value_of_text].take(match.column.cells, out=row, mode="clip")
        variables = tuple(self.variables[id] for id in self.by_variable)
        return Data(variables, codes, self.starts, self.dataset.sheet.number)
