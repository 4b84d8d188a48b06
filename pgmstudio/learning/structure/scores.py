"""Scores of graphs, family by family. Higher is better, and logarithms are natural."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known
from pgmstudio.learning.counts import Counter, Families
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

Graph: TypeAlias = tuple[tuple[int, ...], ...]
"""Each column's parents, in rising order."""

MAX_SEARCHED_ENTRIES = 2**16
"""A search gives no variable a larger table."""
SAMPLE_SIZES = (1e-6, 1e6)

_MOST_STATES_AS_BITS = 32
_MOST_MASKS = 256
_CELLS_AT_A_TIME = 2**22


class Score(StrEnum):
    BIC = "bic"
    BDEU = "bdeu"
    K2 = "k2"
    LIKELIHOOD = "likelihood"


@dataclass(frozen=True)
class Scoring:
    """`sample_size` is BDeu's equivalent sample size."""

    score: str = Score.BIC
    sample_size: float = 1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "score", str(self.score).lower())
        require_known(self.score, list(Score))
        least, most = SAMPLE_SIZES
        if not (isinstance(self.sample_size, Real) and least <= self.sample_size <= most):
            message = _("“sample_size” is a number from {least:g} to {most:g}, not {given!r}.")
            raise ModelError(message.format(least=least, most=most, given=self.sample_size))


def _aligned_words(rows: int, words: int) -> NDArray[np.uint64]:
    """Zeros that start on a cache line, so that no vector load straddles two."""
    room = np.zeros(rows * words + 8, np.uint64)
    first = -room.ctypes.data % 64 // 8
    return room[first : first + rows * words].reshape(rows, words)


class Bits(NamedTuple):
    """The data with a bit a row, so that 64 rows are counted at once; and room to work in.

    A state's bits are `by_state[firsts[column] + state]`, unless `firsts` is -1. `by_word` is its
    transpose, less each column's last state. Every state's last word is empty.
    """

    by_state: NDArray[np.uint64]
    by_word: NDArray[np.uint64]
    firsts: NDArray[np.int64]
    sizes: NDArray[np.int64]
    terms: Floats
    n_log_n: Floats
    masks: NDArray[np.uint64]
    used: NDArray[np.uint64]
    within: NDArray[np.uint64]
    tables: Floats


class Scorer:
    """Scores families of complete data. One thread uses it at a time.

    >>> x, y = [0] * 5 + [1] * 5, [0, 0, 0, 0, 1, 0, 0, 1, 1, 1]
    >>> scorer = Scorer(Counter(np.array([x, y]), [2, 2]), Scoring("bic"))
    >>> round(scorer.total(((), ())), 4), round(scorer.total(((), (0,))), 4)
    (-15.9642, -16.2524)
    """

    def __init__(self, counter: Counter, scoring: Scoring, watch: Watch = UNWATCHED) -> None:
        self.counter, self.scoring, self._watch = counter, scoring, watch
        self.columns, self.rows = counter.codes.shape
        assert self.rows and not len(counter.weights) and counter.codes.min() >= 0
        self.sizes: list[int] = counter.sizes.tolist()
        self.penalty = math.log(self.rows) / 2 * (scoring.score == Score.BIC)
        """For each free parameter."""
        self._terms = np.array(
            [
                self.penalty,
                scoring.score == Score.K2,
                scoring.sample_size * (scoring.score == Score.BDEU),
            ]
        )
        counts = np.arange(self.rows + 1.0)
        self._n_log_n = counts * np.log(np.maximum(counts, 1))
        self.tolerance = 1e-11 * self.rows + 1e-9
        """Gains that differ by less are equal but for rounding."""

    def entries(self, family: Sequence[int]) -> int:
        return math.prod([self.sizes[column] for column in family])

    def parameters(self, child: int, parents: Sequence[int]) -> int:
        return self.entries(parents) * (self.sizes[child] - 1)

    def alpha(self, child: int, parents: Sequence[int]) -> float:
        """The prior's pseudo-count in each cell."""
        return float(self._terms[1] + self._terms[2] / self.entries([*parents, child]))

    def family(self, child: int, parents: Sequence[int]) -> float:
        return float(self.families(child, [[*parents, child]])[0])

    def families(self, child: int, families: Families) -> Floats:
        """The scores of several families, each of which ends with this child."""
        from pgmstudio.learning.structure.score_kernels import score_tables

        counts, starts = self.counter.flat(families, self._watch)
        scores = np.empty(len(families))
        score_tables(counts, starts, self.sizes[child], self._terms, self._n_log_n, scores)
        return scores

    def total(self, graph: Graph) -> float:
        return math.fsum(self.family(child, parents) for child, parents in enumerate(graph))

    def neighbours(self, child: int, parents: Sequence[int]) -> Floats:
        """The family's score with each column added to its parents, or taken from them.

        The child's own entry is for the family as it is. Too large a table scores minus infinity.
        """
        from pgmstudio.learning.structure.score_kernels import score_neighbours

        self._watch.check()
        family, scores = [*parents, child], np.empty(self.columns)
        if score_neighbours(self.bits, np.array(family, np.int64), scores):
            return scores
        if math.isnan(scores[child]):
            fewer = [[other for other in family if other != parent] for parent in parents]
            scores[family] = self.families(child, [*fewer, family])
        too_large = self.counter.sizes * self.entries(family) > MAX_SEARCHED_ENTRIES
        scores[np.isnan(scores) & too_large] = -np.inf
        rest = np.flatnonzero(np.isnan(scores))
        larger = np.column_stack([rest, np.tile(family, (len(rest), 1))])
        step = _CELLS_AT_A_TIME // MAX_SEARCHED_ENTRIES
        for first in range(0, len(rest), step):
            scores[rest[first : first + step]] = self.families(child, larger[first : first + step])
        return scores

    @functools.cached_property
    def bits(self) -> Bits:
        sizes, words = self.counter.sizes, ((self.rows + 63) // 512 + 1) * 8
        kept = np.where(sizes <= _MOST_STATES_AS_BITS, sizes, 0)
        firsts = np.where(kept > 0, kept.cumsum() - kept, -1)
        by_state = _aligned_words(kept.sum(), words)
        packed = by_state.view(np.uint8)
        for codes, first, size in zip(self.counter.codes, firsts, kept, strict=True):
            self._watch.check()
            some = np.packbits(codes == np.arange(size, dtype=codes.dtype)[:, None], axis=1)
            packed[first : first + size, : some.shape[1]] = some
        counted = np.delete(by_state, (firsts + kept - 1)[kept > 0], axis=0)
        by_word = _aligned_words(words, -(-len(counted) // 8) * 8)
        by_word[:, : len(counted)] = counted.T
        return Bits(
            *(by_state, by_word, firsts, sizes, self._terms, self._n_log_n),
            masks=_aligned_words(_MOST_MASKS, words),
            used=np.empty(words + 3, np.uint64),
            within=_aligned_words(_MOST_MASKS, by_word.shape[1]),
            tables=np.empty((2, _MOST_MASKS * _MOST_STATES_AS_BITS)),
        )
