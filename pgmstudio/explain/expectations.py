"""A mean-field update as arithmetic: the expected log-factors, and the q that they add up to."""

import bisect
import functools
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.names import Names
from pgmstudio.explain.numbers import from_log, log_text
from pgmstudio.explain.practice.exercise import (
    MOST_INPUTS,
    Blank,
    Exercise,
    Measure,
    Slip,
    factors_left_out,
    worth_asking,
)
from pgmstudio.explain.text import Formula, Span, Tone, state_of
from pgmstudio.explain.worksheet import Notation, Rows, log_at
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.traces.mean_field import Expectation, Revision
from pgmstudio.model.factor import Factor
from pgmstudio.model.variable import Variable

MOST_COLUMNS = 24
_MOST_TERMS = 5


class _Finding(NamedTuple):
    """An input with nothing to average over."""

    factor: Factor
    logs: Factor
    others: Sequence[Factor] = ()
    cases: int = 0


def _scope(each: Expectation | _Finding) -> list[Variable]:
    return list({v.id: v for f in (each.factor, *each.others) for v in f.variables}.values())


class Update:
    """Cells are worked out when asked for, so size does not matter."""

    def __init__(self, revision: Revision, names: Names, notation: Notation) -> None:
        self._revision, self._names, self._notation = revision, names, notation
        self._variables = revision.new.variables
        self.rows = Rows(self._variables, {}, notation.first_fastest)
        findings = (_Finding(finding, finding) for finding in revision.findings)
        self._terms: list[Expectation | _Finding] = [*revision.expectations, *findings]
        self._first_finding = len(revision.expectations)

    def _title(self, term: int) -> str:
        factor = self._terms[term].factor
        if term < self._first_finding:
            return self._names.factor(factor)
        return f"λ({self._names.all(factor.variables)})"

    def formula(self) -> Formula:
        formula = [Span(f"ln\u00a0q({self._names.all(self._variables)})", Tone.RESULT), Span(" = ")]
        for term, each in enumerate(self._terms[:_MOST_TERMS]):
            if others := self._names.all((v for q in each.others for v in q.variables), 4):
                formula += [Span("E"), Span(others, Tone.FIRST, subscript=True), Span("\u00a0")]
            formula.append(Span(f"ln\u00a0{self._title(term)} + "))
        return [*formula, Span("⋯ + " * (len(self._terms) > _MOST_TERMS) + _("constant"))]

    def _label(self, variables: Sequence[Variable], states: Mapping[int, int]) -> str:
        return ", ".join(self._names.assigned(v, states) for v in variables)

    def _log(self, log: float) -> str:
        return log_text(log, self._notation.digits)

    def _probability(self, log: float) -> str:
        return from_log(log, self._notation.digits)

    def averages(self, summed: bool = True) -> Listing | None:
        """For each factor, a line for each case that q allows, and then their weighted sum."""
        if not self._terms:
            return None
        columns = [self.rows.states(row) for row in range(min(self.rows.count, MOST_COLUMNS))]
        stops = list(itertools.accumulate(each.cases + 1 for each in self._terms))

        @functools.cache
        def weights(term: int) -> tuple[Factor, NDArray[np.intp]]:
            others = self._terms[term].others
            q = enumeration.product(others, [v for each in others for v in each.variables])
            return q, np.flatnonzero(q.kind.logs > -math.inf)

        def cell(row: int, column: int) -> str:
            term = bisect.bisect_right(stops, row)
            each, (q, cases) = self._terms[term], weights(term)
            if row + 1 == stops[term]:
                if column < 2:
                    return "" if column else "E " * bool(q.ids) + f"ln {self._title(term)}"
                known = summed or not q.ids
                return self._log(log_at(each.logs, columns[column - 2])) if known else "?"
            states = enumeration.states_at(q, int(cases[row + 1 - stops[term]]))
            if column == 0:
                return self._label(q.variables, states)
            if column == 1:
                return self._probability(log_at(q, states))
            return f"ln {self._probability(log_at(each.factor, states | columns[column - 2]))}"

        headings = [_("others"), _("their q"), *(self._label(self._variables, c) for c in columns)]
        sums = {stop - 1 for stop in stops}
        return Listing(
            headings, stops[-1], cell, 1, lambda row: Tone.FIRST if row in sums else None
        )

    def exercise(self) -> Exercise:
        states = [self.rows.states(row) for row in range(min(self.rows.count, MOST_COLUMNS))]
        rows = worth_asking([log_at(self._revision.new, each) for each in states])

        def values(factors: Sequence[Factor]) -> list[float]:
            return [sum(log_at(factor, states[row]) for factor in factors) for row in rows]

        def averaged(each: Expectation | _Finding) -> Factor:
            table = enumeration.product([each.factor, *each.others], _scope(each))
            return enumeration.summarise(table, each.logs.variables)

        def slips() -> Iterator[Slip]:
            if len(self._terms) > MOST_INPUTS:
                return
            text = _("You averaged the factors, where mean field averages their logarithms.")
            yield Slip(text, values(list(map(averaged, self._terms))))
            yield from factors_left_out(
                [(self._title(term), values([each.logs])) for term, each in enumerate(self._terms)]
            )

        names = (f"q({self._label(self._variables, states[row])})" for row in rows)
        return Exercise(
            list(map(Blank, names, values([self._revision.new]))),
            [Section(listing=self.averages(summed=False))],
            Measure.WEIGHT,
            slips=slips,
        )

    def result(self, exact: Factor | None) -> Listing:
        total, old, new = self._revision.total, self._revision.old, self._revision.new
        columns = {_("exp"): total, _("new q"): new, _("old q"): old}
        tables = {name: each for name, each in (columns | {_("exact"): exact}).items() if each}

        def cell(row: int, column: int) -> str:
            states = self.rows.states(row)
            if column == 0:
                return ", ".join(state_of(v, states) for v in self._variables)
            if column == 1:
                return self._log(log_at(total, states))
            return self._probability(log_at(list(tables.values())[column - 2], states))

        return Listing([self._names.all(self._variables), _("sum"), *tables], self.rows.count, cell)
