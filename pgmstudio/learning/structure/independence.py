"""Tests of conditional independence on counts."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.arrays import split_by_cost
from pgmstudio.learning.counts import Counter
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

Questions: TypeAlias = NDArray[np.int64]
"""A row for each test: the columns that are given, then the two that are tested."""

TESTS = ("g", "chi-square")
FREEDOMS = ("seen", "full")
MAX_TESTED_CELLS = 2**20

VERDICT = np.dtype([("statistic", float), ("freedom", float), ("p", float), ("fixed", bool, 2)])
"""`fixed` says, for each of the two, whether what is given leaves it a single value in the data.

A table too large to test has NaN for its p-value, which is above no level.
"""

_CELLS_AT_A_TIME = 2**22


@dataclass(frozen=True)
class Tester:
    """The G-test or Pearson's. With `freedom` "seen", empty rows and columns have no degrees.

    >>> x, y = [0] * 5 + [1] * 5, [0, 0, 0, 0, 1, 0, 0, 1, 1, 1]
    >>> verdict = Tester(Counter(np.array([x, y]), [2, 2]))(np.array([[0, 1]]))[0]
    >>> [round(float(verdict[part]), 4) for part in ("statistic", "freedom", "p")]
    [1.7261, 1.0, 0.1889]
    """

    counter: Counter
    test: str = "g"
    freedom: str = "seen"

    def __call__(self, questions: Questions, watch: Watch = UNWATCHED) -> NDArray[np.void]:
        from scipy.special import chdtrc

        from pgmstudio.learning.structure.independence_kernels import measure_tables

        sizes = self.counter.sizes[questions].astype(float)
        cells = sizes.prod(axis=1)
        small = np.flatnonzero(cells <= MAX_TESTED_CELLS)
        measures = np.full((len(questions), 4), np.nan)
        margins, pearson = np.empty((2, self.counter.sizes.max())), self.test != "g"
        for some in split_by_cost(small, cells[small], _CELLS_AT_A_TIME):
            counts, starts = self.counter.flat(questions[some], watch.part())
            out, shapes = np.zeros((len(some), 4)), self.counter.sizes[questions[some, -2:]]
            measure_tables(counts, starts, np.ascontiguousarray(shapes), pearson, margins, out)
            measures[some] = out
        statistic, freedom = np.maximum(measures[:, 0], 0), measures[:, 1]
        if self.freedom == "full":
            freedom = sizes[:, :-2].prod(axis=1) * (sizes[:, -2:] - 1).prod(axis=1)
        verdicts = np.empty(len(questions), VERDICT)
        verdicts["statistic"], verdicts["freedom"] = statistic, freedom
        verdicts["p"] = np.where(freedom == 0, 1, chdtrc(freedom, statistic))
        verdicts["fixed"] = measures[:, 2:] == 0
        return verdicts

    def cells(self, question: list[int]) -> tuple[Floats, Floats, Floats]:
        """Counts, expected counts and terms of the statistic, each shaped (strata, x, y)."""
        from scipy.special import rel_entr

        counts = self.counter.table(question).reshape(-1, *self.counter.sizes[question[-2:]])
        margins = counts.sum(axis=2, keepdims=True) * counts.sum(axis=1, keepdims=True)
        expected = margins / np.maximum(counts.sum(axis=(1, 2), keepdims=True), 1)
        if self.test == "g":
            return counts, expected, 2 * rel_entr(counts, expected)
        return counts, expected, (counts - expected) ** 2 / np.where(expected, expected, 1)
