"""A step's arithmetic, row by row. Cells are worked out when asked for, so size does not matter."""

import bisect
import copy
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from pgmstudio.explain.names import Names
from pgmstudio.explain.numbers import as_fraction, from_log, significant
from pgmstudio.explain.text import INPUT_TONES, Tone, cut_short, state_of
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.traces.steps import Action, Arithmetic, Origin, Term, TraceStep
from pgmstudio.model.factor import Factor
from pgmstudio.model.rules import Equality, Parity
from pgmstudio.model.variable import Variable

_MOST_FILTERED_ROWS = 1024
_MOST_SINGLE_INPUTS = 24


class Scale(Enum):
    RAW = auto()
    NORMALISED = auto()
    LOG = auto()


@dataclass(frozen=True)
class Notation:
    """How numbers and rows are written."""

    scale: Scale = Scale.RAW
    digits: int = 4
    fractions: bool = False
    first_fastest: bool = False
    drop_observed: bool = False
    abbreviate: bool = True

    def log_sign(self, arithmetic: Arithmetic) -> int:
        return arithmetic.log_sign or int(self.scale is Scale.LOG)

    def write(self, log: float, arithmetic: Arithmetic) -> str:
        """The weight with this logarithm."""
        if sign := self.log_sign(arithmetic):
            return significant(round(sign * log, 12), self.digits + (1 <= abs(log) < math.inf))
        if self.fractions and abs(log) < 30:
            return as_fraction(math.exp(log)) or f"≈{from_log(log, self.digits)}"
        return from_log(log, self.digits)


class Heading(NamedTuple):
    """`term` is the step's input that a column shows; `is_state` marks a variable's column."""

    text: str
    tone: Tone = Tone.PLAIN
    term: int | None = None
    is_state: bool = False


class Rows:
    """Configurations of some variables, in the notation's order. `fixed` ones have one state."""

    def __init__(
        self, variables: Sequence[Variable], fixed: Mapping[int, int], first_fastest: bool
    ) -> None:
        self.variables = variables
        self._fixed = {v.id: fixed[v.id] for v in variables if v.id in fixed}
        free = [variable for variable in variables if variable.id not in fixed]
        self._fastest_first = free if first_fastest else free[::-1]
        self.count = math.prod(len(variable.states) for variable in free)

    def states(self, row: int) -> dict[int, int]:
        states = dict(self._fixed)
        for variable in self._fastest_first:
            row, states[variable.id] = divmod(row, len(variable.states))
        return states

    def row(self, states: Mapping[int, int]) -> int:
        """The first row that agrees with these states."""
        row = 0
        for variable in reversed(self._fastest_first):
            row = row * len(variable.states) + states.get(variable.id, 0)
        return row

    def entry(self, row: int) -> int:
        """Where a flat table over the variables holds this row."""
        return Rows(self.variables, {}, first_fastest=False).row(self.states(row))


class AllowedRows(Rows):
    """Only the configurations that an equality or parity node allows; the others contribute 0."""

    def __init__(self, rows: Rows, constraint: Factor) -> None:
        self.variables, self._all = rows.variables, rows
        self._kept = [row for row in range(rows.count) if log_at(constraint, rows.states(row)) == 0]
        self.count = len(self._kept)

    def states(self, row: int) -> dict[int, int]:
        return self._all.states(self._kept[row])

    def row(self, states: Mapping[int, int]) -> int:
        return min(bisect.bisect_left(self._kept, self._all.row(states)), max(self.count - 1, 0))


def log_at(factor: Factor, states: Mapping[int, int]) -> float:
    index = 0
    for variable in factor.variables:
        index = index * len(variable.states) + states[variable.id]
    return float(factor.kind.logs[index])


def gathered(terms: Sequence[Term]) -> list[tuple[Term, int]]:
    """The first inputs, and the others as one product for each scope; each with how many it holds.

    So a hub's thousands of messages take a few columns, which still multiply to the result.
    """
    by_scope: dict[tuple[int, ...], list[Term]] = defaultdict(list)
    for term in terms[_MOST_SINGLE_INPUTS:]:
        by_scope[term.factor.ids].append(term)

    def product(group: Sequence[Term]) -> Term:
        origin = Origin.MESSAGE if group[-1].origin is Origin.MESSAGE else Origin.RESULT
        return Term(enumeration.product_of_alike([term.factor for term in group]), origin)

    return [(term, 1) for term in terms[:_MOST_SINGLE_INPUTS]] + [
        (product(group) if len(group) > 1 else group[0], len(group)) for group in by_scope.values()
    ]


class Worksheet:
    """Two grids: the inputs and their product in each row, and the results that rows add up to.

    `step` has a term for each column of inputs, and `all_terms` has them as they were before any
    were gathered.
    """

    shows_results = True

    def __init__(
        self,
        step: TraceStep,
        label: Callable[[Term], str],
        names: Names,
        notation: Notation,
        observed: Mapping[int, int],
    ) -> None:
        self.all_terms, inputs = step.terms, gathered(step.terms)
        self.step = step = replace(step, terms=tuple(term for term, _count in inputs))
        tones = itertools.cycle(INPUT_TONES)
        self.labels = [
            Heading(
                label(term) if count == 1 else _("and {count:,} more").format(count=count),
                Tone.PLAIN if term.origin in (Origin.TABLE, Origin.FINDING) else next(tones),
                number,
            )
            for number, (term, count) in enumerate(inputs)
        ]
        self.names, self.notation = names, notation
        self.factors = [self._as_shown(term.factor, term.origin) for term in step.terms]
        kept = step.outcome.variables
        others = {v.id: v for f in self.factors for v in f.variables if v not in kept}
        fixed = {**(observed if notation.drop_observed else {}), **step.given}
        given = [others.pop(id) for id in step.given if id in others]
        self.rows = Rows([*given, *kept, *others.values()], fixed, notation.first_fastest)
        self.constraint = next(
            (f for f in self.factors[:1] if isinstance(f.kind, Equality | Parity)), None
        )
        if (
            self.constraint
            and step.action is Action.SEND
            and self.rows.count <= _MOST_FILTERED_ROWS
        ):
            self.rows = AllowedRows(self.rows, self.constraint)
        self.result_rows = Rows(kept, fixed, notation.first_fastest)
        self.summed = list(others.values())
        self.summarises = bool(others)
        self.in_logs = bool(notation.log_sign(step.arithmetic))
        self.headings = [Heading(names.of(v), is_state=True) for v in self.rows.variables]
        self.headings += self.labels
        if len(inputs) != 1:
            self.headings.append(Heading(_("total") if self.in_logs else _("product")))

    def inputs_only(self) -> "Worksheet":
        sheet = copy.copy(self)
        sheet.headings = [each for each in self.headings if each.is_state or each.term is not None]
        sheet.shows_results = False
        return sheet

    def _as_shown(self, factor: Factor, origin: Origin) -> Factor:
        scaled = self.notation.scale is Scale.NORMALISED and origin is Origin.MESSAGE
        return enumeration.normalised(factor) if scaled else factor

    def _write(self, log: float) -> str:
        return self.notation.write(log, self.step.arithmetic)

    def _product_at(self, states: Mapping[int, int]) -> float:
        return math.fsum(log_at(factor, states) for factor in self.factors)

    def cell(self, row: int, column: int) -> str:
        states, heading = self.rows.states(row), self.headings[column]
        if heading.is_state:
            return state_of(self.rows.variables[column], states)
        if heading.term is None:
            return self._write(self._product_at(states))
        return self._write(log_at(self.factors[heading.term], states))

    def result_row_of(self, row: int) -> int:
        return self.result_rows.row(self.rows.states(row))

    def wins(self, row: int) -> bool:
        """Whether this row gives its result's maximum, or is a decision's best."""
        states = self.rows.states(row)
        if not self.shows_results:
            return False
        if self.step.action is Action.DECIDE:
            return self.is_best(self.result_rows.row(states))
        if not self.has_pointers:
            return False
        own, best = self._product_at(states), log_at(self._summary, states)
        return own > -math.inf and math.isclose(own, best, abs_tol=1e-11, rel_tol=1e-12)

    def is_best(self, result_row: int) -> bool:
        if not self.step.ties:
            return False
        outcome = self.step.outcome
        best = outcome.kind.logs[self.step.ties[0]]
        return math.isclose(
            log_at(outcome, self.result_rows.states(result_row)), best, abs_tol=1e-11
        )

    @cached_property
    def _summary(self) -> Factor:
        """The result before any normalising, from the inputs as they are shown."""
        step = self.step
        if not step.normalised and self.notation.scale is not Scale.NORMALISED:
            return step.outcome
        if not step.normalised:
            pairs = zip(step.terms, self.factors, strict=True)
            shift = sum(
                enumeration.log_total(t.factor) for t, shown in pairs if shown is not t.factor
            )
            return enumeration.from_logs(step.outcome.variables, step.outcome.kind.logs - shift)
        product = enumeration.product(self.factors, self.rows.variables)
        return enumeration.summarise(product, step.outcome.variables, step.arithmetic.maximises)

    @cached_property
    def results(self) -> list[tuple[str, Factor]]:
        """Named columns that lead to the step's result, which is the last."""
        step = self.step
        if step.action is Action.NORMALISE and len(step.terms) == 1:
            name = _("unnormalised")
        elif not self.summarises:
            name = _("total") if self.in_logs else _("product")
        elif step.arithmetic.maximises:
            name = _("min") if step.arithmetic is Arithmetic.MIN_SUM else _("max")
        else:
            name = _("log-sum") if self.in_logs else _("sum")
        columns = [(name, self._summary)]
        if step.ratio and step.previous:
            columns = [
                (_("new"), self._summary),
                (_("old"), step.previous),
                (_("new / old"), step.ratio),
            ]
            if self.notation.scale is Scale.NORMALISED:
                columns = [(name, enumeration.normalised(factor)) for name, factor in columns]
        elif step.damping and step.previous:
            columns.append((_("normalised"), enumeration.normalised(self._summary)))
            columns += [(_("old"), step.previous), (_("damped"), step.outcome)]
        elif step.normalised or self.notation.scale is Scale.NORMALISED:
            columns.append((_("normalised"), enumeration.normalised(step.outcome)))
        return columns

    def result_label(self, row: int) -> str:
        states = self.result_rows.states(row)
        named = (f"{self.names.of(v)} = {state_of(v, states)}" for v in self.result_rows.variables)
        return ", ".join(named) or _("all rows")

    @property
    def has_pointers(self) -> bool:
        return self.step.arithmetic.maximises and self.summarises

    def pointer(self, row: int) -> str:
        """A result's back-pointer: the states that gave its maximum, with any that tie."""
        states = self.result_rows.states(row)
        table = enumeration.product(self.factors, self.summed, states)
        if table.kind.logs.max() == -math.inf:
            return "–"
        ties = [enumeration.states_at(table, tie) for tie in enumeration.best_rows(table)[:4]]
        # The heading is enough to name a single variable.
        names = [f"{self.names.of(v)}=" if len(self.summed) > 1 else "" for v in self.summed]
        texts = [
            ", ".join(name + state_of(v, tie) for name, v in zip(names, self.summed, strict=True))
            for tie in ties
        ]
        return _(" or ").join(cut_short(texts, 3))

    def result_cell(self, row: int, column: int) -> str:
        return self._write(log_at(self.results[column][1], self.result_rows.states(row)))

    def bars(self, term: int | None, most: int) -> list[tuple[float, str]]:
        """The first rows of an input, or of the result: each one's share of the total, and text."""
        sent = self.results[0 if self.step.ratio else -1][1]
        factor = sent if term is None else self.factors[term]
        rows = Rows(factor.variables, {}, self.notation.first_fastest)
        total = enumeration.log_total(factor)
        logs = [log_at(factor, rows.states(row)) for row in range(min(rows.count, most))]
        return [
            (math.exp(log - total) if log > -math.inf else 0.0, self._write(log)) for log in logs
        ]
