"""The variational E step: mean field in place of each case's posterior (Neal and Hinton, 1998).

Each q starts where the last step left it, so neither step of EM can lower the bound.
"""

import math
from collections.abc import Iterator

import numpy as np

from pgmstudio.inference.engine.program import require_memory
from pgmstudio.inference.mean_field.query import Climb, MeanFieldOptions
from pgmstudio.learning.em.entries import Entries
from pgmstudio.learning.em.rows import NEGLIGIBLE, Expected, Rows
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.evidence import hard
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_ROUNDS = 100
_TOLERANCE = 1e-6


class MeanFieldStep:
    def __init__(self, entries: Entries, rows: Rows) -> None:
        self._entries, self.rows = entries, rows
        self._states = sum(len(variable.states) for variable in rows.model.variables.values())
        require_memory(len(rows) * self._states)
        spans = [entries.place(factor) for factor in rows.model.factors]
        self._places = np.concatenate([np.arange(span.start, span.stop) for span in spans])
        self.forget()

    def forget(self) -> None:
        self._q = np.zeros((len(self.rows), self._states))

    def _settled(self, numbers: Floats, watch: Watch) -> Iterator[tuple[Floats, float]]:
        """For each case: the probability under q of each entry of each copy, and the bound."""
        model, options = self._entries.model_with(self.rows.model, numbers), MeanFieldOptions()
        climb, impossible = Climb(model, {}, options, watch), []
        ascent = climb.ascent
        for case, q in enumerate(self._q):
            states = self.rows.codes[:, case].tolist()
            given = zip(model.variable_by_id.values(), states, strict=True)
            climb.observe({v.id: hard(v, state) for v, state in given if state >= 0})
            try:
                if not q.any() or ascent.start(q) == -math.inf:
                    climb.start(options, watch)
            except ImpossibleEvidence:
                impossible.append(case)
                continue
            ascent.run(climb.order, _ROUNDS, _TOLERANCE, watch)
            # A product of tiny shares would count as 0, and the new table would then rule q out.
            q[:] = np.where(ascent.marginals < NEGLIGIBLE, 0, ascent.marginals)
            yield ascent.counts(), ascent.bound()
        if impossible:
            raise self.rows.impossible(impossible)

    def expect(self, numbers: Floats, watch: Watch = UNWATCHED) -> Expected:
        counts, total = np.zeros(len(self._places)), 0.0
        for case, (own, bound) in enumerate(self._settled(numbers, watch)):
            counts += self.rows.weights[case] * own
            total += self.rows.weights[case] * bound
        pooled = np.zeros(self._entries.count)
        np.add.at(pooled, self._places, counts)
        return Expected(pooled, float(total))

    def shares(self, numbers: Floats, entry: int, watch: Watch) -> Floats:
        """In place of a step: an entry's probability under q, for each copy and each case."""
        copies = np.flatnonzero(self._places == entry)
        return np.array([own[copies] for own, _bound in self._settled(numbers, watch)]).T
