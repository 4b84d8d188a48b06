"""Filtering, smoothing, likelihood, Viterbi and expected counts, for a document with slices."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.engine.program import require_memory
from pgmstudio.inference.engine.runner import MAX_PRODUCT, Semiring, without_underflow
from pgmstudio.inference.sequences.matrices import matrix_chain
from pgmstudio.inference.sequences.passes import Forward, Swept, Timeline
from pgmstudio.inference.sequences.plan import IDLE
from pgmstudio.inference.sequences.trellis import SILENT, Trellis
from pgmstudio.model.document import Document
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.slices import earlier
from pgmstudio.model.table import Floats
from pgmstudio.model.tracks import GAP, States, Track
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

_Result = TypeVar("_Result")


class BestPath(NamedTuple):
    """Each variable's state in each slice, and ln of their probability with the evidence.

    A sensor with no finding is summed out, and has a gap.
    """

    states: Mapping[int, States]
    log_weight: float


class Messages(NamedTuple):
    """ln α, ln β and ln δ, unscaled: a row for each slice, a column for each state of `scope`.

    The last variable changes fastest. `back` has the column of the slice before that each δ
    extends. Where δ is 0, or in the first slice, that means nothing.
    """

    scope: tuple[Variable, ...]
    log_alpha: Floats
    log_beta: Floats
    log_delta: Floats
    back: NDArray[np.int64]


class SequenceAnswers:
    """Each answer is worked out when first read, given the document's own evidence.

    Arrays are by variable id, with a row for each slice, or one row for a variable outside time.
    """

    def __init__(self, document: Document, watch: Watch = UNWATCHED) -> None:
        self._document, self._watch = document, watch
        self._passes: dict[Semiring, Forward] = {}
        self._chain = matrix_chain(document, watch)
        if self._chain is None:
            self._timeline  # noqa: B018  A model that cannot be asked is refused now.

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._document)

    @property
    def _trellises(self) -> tuple[Trellis, ...]:
        return self._timeline.opening, self._timeline.repeated, self._timeline.closing

    def _forward(self, semiring: Semiring) -> Forward:
        if semiring not in self._passes:
            self._passes[semiring] = Forward(self._timeline, semiring, self._watch)
        return self._passes[semiring]

    def _summed(self, work: Callable[[Forward], _Result]) -> _Result:
        return without_underflow(lambda semiring: work(self._forward(semiring)))

    @cached_property
    def log_likelihood(self) -> float:
        quick = self._chain.log_likelihood() if self._chain else None
        return self._summed(lambda forward: forward.log_total) if quick is None else quick

    @cached_property
    def log_scales(self) -> Floats:
        """ln c for each slice: the probability of its evidence, given what came before."""
        return self._summed(lambda forward: forward.log_scales)

    @cached_property
    def smoothed(self) -> Mapping[int, Floats]:
        return self._beliefs(self._document.model.variable_by_id, filtered=False)

    @cached_property
    def filtered(self) -> Mapping[int, Floats]:
        """Given the evidence up to each slice. After the last observation, this predicts."""
        return self._beliefs(self._document.model.variable_by_id, filtered=True)

    def beliefs_of(self, id: int, filtered: bool = False) -> Floats:
        """One variable's beliefs, which may be much quicker than all."""
        chain = self._chain
        if chain and id in chain.carried and (quick := chain.beliefs(id, filtered)) is not None:
            return quick
        return self._beliefs([id], filtered)[id]

    @cached_property
    def counts(self) -> Mapping[int, Floats]:
        """By table id, how often each entry is expected to be used, over all copies."""
        return self._summed(self._counts)

    def _beliefs(self, ids: Collection[int], filtered: bool) -> dict[int, Floats]:
        lengths = {v.id: t.length for t in self._trellises for v in t.variables}
        variables = self._document.model.variable_by_id
        shapes = {id: (lengths[id], len(variables[id].states)) for id in ids}
        require_memory(sum(map(math.prod, shapes.values())))
        found = {id: np.empty(shape) for id, shape in shapes.items()}

        def work(forward: Forward) -> None:
            for onward, _backward, beliefs in _both_ways(forward, filtered=filtered):
                for id, part in onward.chunk.trellis.by_variable(beliefs).items():
                    if id in found:
                        found[id][onward.chunk.rows] = part

        self._summed(work)
        return found

    def _counts(self, forward: Forward) -> dict[int, Floats]:
        uses = {trellis: np.zeros(len(trellis.logs)) for trellis in self._trellises}
        for _chunk in _both_ways(forward, uses):
            pass
        counts = {f.id: np.zeros(f.shape) for f in self._timeline.document.all_tables.factors}
        for trellis in self._trellises:
            trellis.add_counts(uses[trellis], counts)
        return counts

    @cached_property
    def best(self) -> BestPath:
        """The most probable states of all variables together, by the Viterbi algorithm."""
        from pgmstudio.inference.sequences.kernels import trace_back

        slices, model = slices_of(self._document), self._document.model
        sensors = slices.sensors(model)
        only_sensors = self._chain and len(self._chain.carried) + len(sensors) == len(
            model.variables
        )
        if self._chain and only_sensors and (quick := self._chain.best()):
            seen = {id: slices.observed.get(id, Track()).padded(slices.length) for id in sensors}
            return BestPath(quick[0] | seen, quick[1])
        forward, entry = self._forward(MAX_PRODUCT.in_logs), 0
        states = {t: np.empty(t.observed.shape, np.int16) for t in self._trellises}
        for swept in forward.in_reverse():
            t = swept.chunk.trellis
            entry = trace_back(t.widths, t.columns, swept.back, entry, states[t][swept.chunk.rows])
        for t, path in states.items():
            path[t.observed == SILENT] = GAP
        found = {v.id: states[t][:, n] for t in states for n, v in enumerate(t.variables)}
        found.pop(IDLE.id, None)
        return BestPath(found, forward.log_total)

    def messages(self, times: range) -> Messages:
        """What passes from each of these consecutive slices to the next, as worked by hand."""
        timeline, best = self._timeline, self._forward(MAX_PRODUCT.in_logs)
        times = range(max(times.start, 0), min(times.stop, timeline.slices.length))
        shape = (len(times), timeline.repeated.leaving)
        require_memory(4 * shape[0] * shape[1])
        variables = timeline.document.model.variable_by_id
        scope = (earlier(variables[template_of(k)], copy_number(k)) for k in timeline.plan.carried)
        alpha, beta, delta = np.empty((3, *shape))
        back = np.empty(shape, np.int64)

        def keep(swept: Swept, values: NDArray[np.generic], into: NDArray[np.generic]) -> None:
            own = swept.chunk.times
            start, stop = max(own.start, times.start), min(own.stop, times.stop)
            if swept.chunk.trellis is timeline.repeated and start < stop:
                into[start - times.start : stop - times.start] = values[
                    start - own.start : stop - own.start
                ]

        def scales(forward: Forward) -> Floats:
            sums: Floats = forward.opening + np.cumsum(forward.log_scales)
            return sums[times.start : times.stop, None]

        def summed(forward: Forward) -> None:
            for onward, backward, _beliefs in _both_ways(forward):
                keep(onward, forward.sweeper.logs(onward.leaving), alpha)
                keep(backward, forward.sweeper.logs(backward.leaving), beta)
            alpha[:] += scales(forward)
            # The sum of αβ is the likelihood in every slice.
            beta[:] += forward.log_total - np.logaddexp.reduce(alpha + beta, axis=1, keepdims=True)

        self._summed(summed)
        for swept in best.in_reverse():
            keep(swept, swept.leaving, delta)
            keep(swept, _survivors(swept), back)
        return Messages(tuple(scope), alpha, beta, delta + scales(best), back)


def _both_ways(
    forward: Forward, uses: Mapping[Trellis, Floats] | None = None, filtered: bool = False
) -> Iterator[tuple[Swept, Swept, Floats]]:
    """Each chunk's forward and backward messages and its beliefs, from the last to the first."""
    sweeper, message = forward.sweeper, forward.sweeper.one
    for onward in forward.in_reverse():
        chunk = onward.chunk
        beliefs = np.zeros((len(chunk.times), int(chunk.trellis.columns[-1])))
        counted = uses[chunk.trellis] if uses else None
        backward = sweeper.backward(
            chunk, None if filtered else message, onward.messages, beliefs, counted
        )
        message = backward.first
        yield onward, backward, beliefs


def _survivors(swept: Swept) -> NDArray[np.int64]:
    """For each entry that leaves each slice, the one by which its best path entered."""
    trellis = swept.chunk.trellis
    codes = swept.back[trellis.entering :].reshape(-1, trellis.stride).astype(np.int64)
    stages = np.split(codes, np.cumsum(trellis.widths[1:-1]).tolist(), axis=1)
    entries = np.arange(trellis.leaving)[None]
    for variable, stage in zip(reversed(trellis.variables), reversed(stages), strict=True):
        entries = np.take_along_axis(stage, entries, axis=1) // len(variable.states)
    return entries
