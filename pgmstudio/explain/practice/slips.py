"""The usual mistakes in multiplying tables and summing variables out, each carried through."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pgmstudio.explain.practice.exercise import MOST_INPUTS
from pgmstudio.explain.text import listed, symbol
from pgmstudio.explain.worksheet import Worksheet
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.traces.steps import Arithmetic, Origin, Term
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable

# Nobody works out a larger step by hand.
_MOST_ROWS = 4096
_MOST_SWAPS = 24

_Mistakes = Iterator[tuple[str, Factor]]


def _scope(factors: Sequence[Factor], kept: Sequence[Variable]) -> list[Variable]:
    return list({v.id: v for v in (*kept, *(v for f in factors for v in f.variables))}.values())


def _rows(variables: Sequence[Variable]) -> int:
    return math.prod(len(variable.states) for variable in variables)


class Mistakes:
    """Each is its words, and the table that it would give as the step's result."""

    def __init__(self, sheet: Worksheet, model: Model, evidence: Evidence) -> None:
        self._sheet, self._model, self._evidence = sheet, model, evidence
        self._terms, self._kept = sheet.step.terms, sheet.step.outcome.variables
        self._maximises = sheet.step.arithmetic.maximises
        self._labels = [label.text for label in sheet.labels]

    def all(self, returned: Factor | None = None) -> _Mistakes:
        """`returned` is the message that comes the other way along the same edge."""
        factors = self._sheet.factors
        if _rows(_scope(factors, self._kept)) > _MOST_ROWS or len(factors) > MOST_INPUTS:
            return
        if returned:
            text = _("You included the recipient's own message, which must be left out.")
            yield text, self._result([*factors, returned])
        yield from self._other_summary()
        yield from self._other_variables()
        yield from self._transposed()
        yield from self._without_evidence()
        yield from self._left_out()
        yield from self._other_order()

    def _product(self, factors: Sequence[Factor]) -> Factor:
        return enumeration.product(factors, _scope(factors, self._kept))

    def _result(self, factors: Sequence[Factor]) -> Factor:
        return enumeration.summarise(self._product(factors), self._kept, self._maximises)

    def _other_summary(self) -> _Mistakes:
        if not self._sheet.summed:
            return
        product = self._product(self._sheet.factors)
        text = (
            _("You summed, where this step keeps only the best row.")
            if self._maximises
            else _("You took the maximum, where this step sums.")
        )
        yield text, enumeration.summarise(product, self._kept, not self._maximises)
        if self._maximises:
            inverse = enumeration.from_logs(product.variables, -product.kind.logs)
            worst = -enumeration.summarise(inverse, self._kept, maximise=True).kind.logs
            text = (
                _("You kept the largest energy, where the least is best.")
                if self._sheet.step.arithmetic is Arithmetic.MIN_SUM
                else _("You kept the least, where the largest is best.")
            )
            yield text, enumeration.from_logs(self._kept, worst)

    def _other_variables(self) -> _Mistakes:
        product, summed = self._product(self._sheet.factors), self._sheet.summed
        text = (
            _("You maximised over the wrong variable: {wrong}, in place of {right}.")
            if self._maximises
            else _("You summed over the wrong variable: {wrong}, in place of {right}.")
        )
        for wrong, right in itertools.product(self._kept, summed):
            if len(wrong.states) == len(right.states) and right.id not in self._evidence:
                kept = [right if variable == wrong else variable for variable in self._kept]
                logs = enumeration.summarise(product, kept, self._maximises).kind.logs
                yield (
                    text.format(wrong=symbol(wrong), right=symbol(right)),
                    enumeration.from_logs(self._kept, logs),
                )

    def _whole(self, term: Term) -> Factor:
        """A table as it stands in the model, before evidence dropped or zeroed its rows."""
        whole = self._model.factor_by_id[term.factor.id] if term.origin is Origin.TABLE else None
        return whole if whole and whole.size <= _MOST_ROWS else term.factor

    def _transposed(self) -> _Mistakes:
        factors = self._sheet.factors
        text = _("You read {table} transposed, with {a} and {b} changing places.")
        for place, term in enumerate(self._terms):
            whole = self._whole(term)
            seen = [
                enumeration.finding_factor(self._model, self._evidence, id)
                for id in whole.ids
                if whole is not term.factor and id in self._evidence and self._evidence[id].is_hard
            ]
            for a, b in itertools.islice(itertools.combinations(whole.variables, 2), _MOST_SWAPS):
                if len(a.states) == len(b.states):
                    swapped = tuple({a: b, b: a}.get(v, v) for v in whole.variables)
                    turned = enumeration.from_logs(swapped, whole.kind.logs)
                    yield (
                        text.format(table=self._labels[place], a=symbol(a), b=symbol(b)),
                        self._result([*factors[:place], turned, *seen, *factors[place + 1 :]]),
                    )

    def _without_evidence(self) -> _Mistakes:
        factors = [self._whole(term) for term in self._terms if term.origin is not Origin.FINDING]
        scope = _scope(factors, self._kept)
        seen = [symbol(variable) for variable in scope if variable.id in self._evidence]
        if seen and _rows(scope) <= _MOST_ROWS:
            text = _("You ignored the evidence on {names}.")
            yield text.format(names=listed(seen)), self._result(factors)

    def _left_out(self) -> _Mistakes:
        factors = self._sheet.factors
        for place, term in enumerate(self._terms):
            if term.origin is not Origin.FINDING and len(factors) > 1:
                text = (
                    _("You left out a message: {name}.")
                    if term.origin is Origin.MESSAGE
                    else _("You left out a factor: {name}.")
                )
                rest = [*factors[:place], *factors[place + 1 :]]
                yield text.format(name=self._labels[place]), self._result(rest)

    def _other_order(self) -> _Mistakes:
        if len(self._kept) > 1:
            result = self._result(self._sheet.factors)
            first_fastest = self._sheet.notation.first_fastest
            turned = (
                replace(result, variables=self._kept[::-1])
                if first_fastest
                else replace(enumeration.product([result], self._kept[::-1]), variables=self._kept)
            )
            text = _("The numbers are right, but with the other variable changing fastest.")
            yield text, turned
