"""A speed-up for long, narrow sequences: each slice multiplied out into one matrix.

There is a matrix for each combination of observations. What this cannot vouch for (an underflow,
an impossible sequence) it leaves to the trellis, by answering None.
"""

import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.engine.program import require_memory
from pgmstudio.inference.sequences.plan import LEAST, slice_plan
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_id
from pgmstudio.model.model import Model
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.slices import Slices, Transition
from pgmstudio.model.table import Floats
from pgmstudio.model.tracks import States
from pgmstudio.model.watch import Watch

_SHORTEST = 500
_MOST_ENTRIES = 2**22
_MOST_VARIABLES = 16
_CHUNK_ENTRIES = 2**26
_MOST_UNROLLED = 4


class _Matrices(NamedTuple):
    """`first` is (code, leaving) and `later` (code, entering, leaving)."""

    carried: Scope
    shape: tuple[int, ...]
    first: Floats
    later: Floats
    turned: Floats
    logs: Floats
    counts: Callable[[Floats, Floats], dict[int, Floats]]


class Slopes(NamedTuple):
    """The derivatives of the log-likelihood by the entries of the matrices. Sequences' add up."""

    first: Floats
    later: Floats
    log_likelihood: float


class _Tables(tuple[Transition, ...]):
    """Tables cannot be hashed, so the model beside them does that for the cache."""

    def __hash__(self) -> int:
        return 0


@functools.lru_cache(maxsize=4)
def _matrices(model: Model, transitions: _Tables, observed: Scope) -> _Matrices | None:
    slices = Slices(2, transitions)
    slices.all_tables(model).require_finished()
    plan = slice_plan(model, slices)
    width, variables = plan.width(plan.carried), model.variable_by_id
    codes = math.prod(len(variables[id].states) + 1 for id in observed)
    largest = codes * max(width**2, *plan.sizes.values())
    if not plan.carried or largest > _MOST_ENTRIES or width**2 > 4 * plan.entries(plan.repeated):
        return None
    first, later = ([slices.table_at(model, id, time) for id in variables] for time in (0, 1))
    if min(map(_least_log, (first, later))) < math.log(LEAST):
        return None
    entering = [copy_id(id, [1]) for id in plan.carried]
    axis = {key: n for n, key in enumerate([*variables, *entering, *(~id for id in observed)])}

    coded = [~id for id in observed]

    def product(tables: Sequence[Factor], scope: Sequence[int], *operands: Any) -> Floats:
        for table in tables:
            operands += (table.values, [axis[key] for key in table.ids])
        for id in observed:
            count = plan.sizes[id]
            # The first code is a gap, and each other one a state.
            operands += (np.vstack([np.ones(count), np.eye(count)]), [axis[~id], axis[id]])
        kept = [axis[key] for key in scope]
        return np.ascontiguousarray(np.einsum(*operands, kept, optimize=("greedy", _CHUNK_ENTRIES)))

    first_axes, later_axes = [*coded, *plan.carried], [*coded, *entering, *plan.carried]
    shape = tuple(plan.sizes[id] for id in plan.carried)

    def counts(of_first: Floats, of_later: Floats) -> dict[int, Floats]:
        found = {table.id: np.zeros(table.shape) for table in (*first, *later)}
        kinds = tuple(plan.sizes[id] + 1 for id in observed)
        for tables, slopes, keys in [
            (first, of_first.reshape(kinds + shape), first_axes),
            (later, of_later.reshape(kinds + shape + shape), later_axes),
        ]:
            for table in tables:
                found[table.id] += product(tables, table.ids, slopes, [axis[key] for key in keys])
        return found

    matrices = product(later, later_axes).reshape(codes, width, width)
    return _Matrices(
        plan.carried,
        shape,
        product(first, first_axes).reshape(codes, width),
        matrices,
        matrices.transpose(0, 2, 1).copy(),
        logs_of(matrices),
        counts,
    )


def _least_log(tables: Sequence[Factor]) -> float:
    return sum(f.kind.logs.min(where=f.kind.entries > 0, initial=0) for f in tables)


class MatrixChain:
    """It answers for the variables in `carried`, which are those linked to the next slice."""

    def __init__(self, matrices: _Matrices, codes: NDArray[np.uint32], watch: Watch) -> None:
        from pgmstudio.inference.sequences import matrix_kernels

        self._matrices, self._codes, self._watch = matrices, codes, watch
        self._kernels, self.carried = matrix_kernels, matrices.carried
        self._width = width = matrices.first.shape[1]
        self._unrolled = (0,) * width if width <= _MOST_UNROLLED else ()

    def _chunks(self, times: range) -> Iterator[tuple[int, int]]:
        step = max(1, _CHUNK_ENTRIES // (self._width**2 + 16))
        for at in range(0, len(times), step):
            self._watch.check(at / len(times))
            ends = times[at], times[min(at + step, len(times)) - 1]
            yield min(ends), max(ends) + 1

    def _rows(self) -> Floats:
        require_memory(len(self._codes) * self._width)
        rows = np.empty((len(self._codes), self._width))
        rows[0] = self._matrices.first[self._codes[0]]
        return rows

    def _forward(self) -> tuple[Floats, float]:
        rows, given = self._rows(), (self._matrices.later, self._codes)
        chunks = self._chunks(range(1, len(rows)))
        return rows, sum(self._kernels.forward(*given, rows, *c, self._unrolled) for c in chunks)

    def _backward(self, rows: Floats) -> float:
        given = (self._matrices.turned, self._codes, rows, np.ones((2, self._width)))
        chunks = self._chunks(range(len(rows))[::-1])
        return sum(self._kernels.backward(*given, *c, self._unrolled) for c in chunks)

    def slopes(self) -> Slopes | None:
        (alphas, log_scale), matrices, code = self._forward(), self._matrices, self._codes[0]
        if math.isnan(log_scale) or math.isnan(self._backward(beliefs := alphas.copy())):
            return None
        first, later = np.zeros(matrices.first.shape), np.zeros(matrices.later.shape)
        np.divide(beliefs[0], alphas[0], out=first[code], where=alphas[0] > 0)
        given = (matrices.later, self._codes, alphas, beliefs, later, np.empty(self._width))
        for chunk in self._chunks(range(1, len(alphas))):
            self._kernels.pairs(*given, *chunk, self._unrolled)
        return Slopes(first, later, log_scale + math.log(alphas[-1].sum()))

    def counts(self, slopes: Slopes) -> dict[int, Floats]:
        """Each table's expected counts, from the slopes of sequences that observe as this does."""
        return self._matrices.counts(slopes.first, slopes.later)

    def log_likelihood(self) -> float | None:
        rows, log_scale = self._forward()
        return None if math.isnan(log_scale) else log_scale + math.log(rows[-1].sum())

    def beliefs(self, id: int, filtered: bool) -> Floats | None:
        rows, log_scale = self._forward()
        if filtered and not math.isnan(log_scale):
            rows /= np.einsum("tk->t", rows)[:, None]
        elif not math.isnan(log_scale):
            log_scale = self._backward(rows)
        if math.isnan(log_scale):
            return None
        others = tuple(axis for axis, other in enumerate(self.carried, 1) if other != id)
        return rows.reshape(-1, *self._matrices.shape).sum(others) if others else rows

    def best(self) -> tuple[dict[int, States], float] | None:
        """With every variable that is not carried summed out."""
        rows, given = self._rows(), (self._matrices.logs, self._codes)
        rows[0] = logs_of(rows[0])
        for chunk in self._chunks(range(1, len(rows))):
            self._kernels.maximise(*given, rows, *chunk, self._unrolled)
        if rows[-1].max() == -math.inf:
            return None
        path = np.full(len(rows), rows[-1].argmax(), np.int16)
        self._kernels.trace_back(*given, rows, path, self._unrolled)
        states = {}
        for id, size in zip(self.carried[:0:-1], self._matrices.shape[:0:-1], strict=True):
            path, states[id] = np.divmod(path, size)
        return states | {self.carried[0]: path}, float(rows[-1].max())


def matrix_chain(
    document: Document, watch: Watch, shortest: int | None = None
) -> MatrixChain | None:
    """For a first-order network, all in time, whose evidence is only observations.

    The matrices pay for a long sequence, or for shorter ones that share them.
    """
    model, slices = document.model, slices_of(document)
    plain = not (slices.outside or document.findings or any(k.lag > 1 for k in slices.links))
    if (
        not plain
        or slices.length < (shortest or _SHORTEST)
        or len(model.variables) > _MOST_VARIABLES
    ):
        return None
    matrices = _matrices(model, _Tables(slices.transitions), tuple(slices.observed))
    if matrices is None:
        return None
    codes = np.zeros(slices.length, np.uint32)
    for id, track in slices.observed.items():
        codes *= len(model.variable_by_id[id].states) + 1
        codes[: len(track)] += (track.states[: slices.length] + 1).view(np.uint16)
    return MatrixChain(matrices, codes, watch)
