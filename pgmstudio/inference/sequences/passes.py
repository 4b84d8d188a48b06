"""Passes along a sequence, a chunk of slices at a time.

Only the message that enters each chunk is kept, and a later pass works the chunk out again, so
working memory does not grow with the length.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.engine.program import require_memory
from pgmstudio.inference.engine.runner import Semiring, Underflow
from pgmstudio.inference.sequences.plan import LEAST, slice_plan
from pgmstudio.inference.sequences.trellis import Trellis
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.evidence import hard
from pgmstudio.model.ids import copy_id
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.table import Floats
from pgmstudio.model.unrolling import copy_at
from pgmstudio.model.watch import Watch

_CHUNK_ENTRIES = 2**19
_CHUNK_BRANCHES = 2**25


class ImpossibleSequence(ImpossibleEvidence):
    """`time` is the first slice, counting from 0, that what came before cannot lead to."""

    def __init__(self, message: str, conflict: Sequence[str] = (), time: int = 0) -> None:
        super().__init__(message, conflict)
        self.time = time


class Chunk(NamedTuple):
    trellis: Trellis
    times: range

    @property
    def rows(self) -> slice:
        return slice(self.times.start, self.times.stop)

    @property
    def size(self) -> int:
        return self.trellis.entering + len(self.times) * self.trellis.stride


class Swept(NamedTuple):
    """One pass over a chunk, laid out as the kernels have it."""

    chunk: Chunk
    messages: Floats
    totals: Floats
    back: NDArray[np.uint32]

    @property
    def first(self) -> Floats:
        return self.messages[: self.chunk.trellis.entering].copy()

    @property
    def last(self) -> Floats:
        return self.messages[-self.chunk.trellis.leaving :].copy()

    @property
    def leaving(self) -> Floats:
        """The message at the end of each slice."""
        trellis = self.chunk.trellis
        return self.messages[trellis.entering :].reshape(-1, trellis.stride)[:, -trellis.leaving :]


class Timeline:
    """A document's three trellises: before the slices, along them, and after them."""

    def __init__(self, document: Document) -> None:
        self.document, self.slices = document, slices_of(document)
        document.all_tables.require_finished()
        self.plan = plan = slice_plan(document.model, self.slices)
        self.opening, self.repeated, self.closing = (
            Trellis(plan, stages, length, self.slices.observed, document.findings)
            for stages, length in [
                (plan.opening, 1),
                (plan.repeated, self.slices.length),
                (plan.closing, 1),
            ]
        )
        self.first, self.last = Chunk(self.opening, range(1)), Chunk(self.closing, range(1))

    def chunks(self, times: range) -> list[Chunk]:
        trellis = self.repeated
        step = max(1, min(_CHUNK_ENTRIES // trellis.stride, _CHUNK_BRANCHES // trellis.cost))
        require_memory(len(times) // step * trellis.entering)
        return [Chunk(trellis, times[at : at + step]) for at in range(0, len(times), step)]

    def impossible(self, chunk: Chunk, stages_done: int) -> ImpossibleSequence:
        trellis = chunk.trellis
        time, stage = divmod(stages_done, len(trellis.variables))
        variable, time = trellis.variables[stage], chunk.times[time]
        finding = self.document.findings.get(copy_id(variable.id, [time])) or hard(
            variable, max(0, int(trellis.observed[time, stage]))
        )
        if trellis is self.repeated:
            variable = copy_at(variable, time)
            message = _(
                "The sequence is impossible at position {position:,}: {finding} has probability 0 "
                "given the evidence up to there."
            )
        else:
            time = 0 if trellis is self.opening else self.slices.length - 1
            message = _("The evidence is impossible: {finding} has probability 0 given the rest.")
        text = message.format(position=time + 1, finding=finding.describe(variable))
        return ImpossibleSequence(text, [variable.name], time)


class Sweeper:
    """Runs chunks in one arithmetic. A plain one raises `Underflow` before it loses an entry."""

    def __init__(self, timeline: Timeline, semiring: Semiring, watch: Watch) -> None:
        from pgmstudio.inference.sequences import kernels

        self.timeline, self.semiring = timeline, semiring
        self._watch, self._kernels = watch, kernels
        self.one = np.full(1, 0.0 if semiring.logs else 1.0)
        self._weights = {
            trellis: self.represented(trellis.logs)
            for trellis in (timeline.opening, timeline.repeated, timeline.closing)
        }

    def represented(self, logs: Floats) -> Floats:
        if not self.semiring.logs and (np.isfinite(logs) & (np.abs(logs) > -np.log(LEAST))).any():
            raise Underflow
        return logs if self.semiring.logs else np.exp(logs)

    def logs(self, values: Floats) -> Floats:
        return values if self.semiring.logs else logs_of(values)

    def _begin(self, chunk: Chunk, pointers: bool) -> tuple[tuple[object, ...], Swept]:
        t = chunk.trellis
        self._watch.check(chunk.times.start / t.length if t is self.timeline.repeated else None)
        arrays = (t.kinds[chunk.rows], t.observed[chunk.rows], t.rows, t.widths, t.columns)
        return (*arrays, t.bundles, t.targets, t.ends, t.sources, self._weights[t]), Swept(
            chunk,
            np.empty(chunk.size),
            np.empty((len(chunk.times), len(t.variables))),
            np.zeros(chunk.size if pointers else 0, np.uint32),
        )

    def _end(self, swept: Swept, outcome: int) -> Swept:
        if outcome == self._kernels.UNDERFLOW:
            raise Underflow
        if outcome != self._kernels.FINISHED:
            raise self.timeline.impossible(swept.chunk, outcome)
        return swept

    def forward(self, chunk: Chunk, entering: Floats) -> Swept:
        maximises, logs = self.semiring
        arrays, swept = self._begin(chunk, maximises)
        swept.messages[: chunk.trellis.entering] = entering
        return self._end(swept, self._kernels.forward(arrays, *swept[1:], logs, maximises))

    def backward(
        self,
        chunk: Chunk,
        leaving: Floats | None,
        alphas: Floats | None = None,
        beliefs: Floats | None = None,
        uses: Floats | None = None,
    ) -> Swept:
        """With no `leaving` message, each slice ignores what follows it."""
        arrays, swept = self._begin(chunk, False)
        swept.messages[-chunk.trellis.leaving :] = self.one if leaving is None else leaving
        outcome = self._kernels.backward(
            arrays,
            np.zeros(chunk.size) if alphas is None else alphas,
            swept.messages,
            swept.totals,
            np.empty((0, 0)) if beliefs is None else beliefs,
            np.empty(0) if uses is None else uses,
            self.semiring.logs,
            leaving is None,
        )
        return self._end(swept, outcome)


class Forward:
    """A whole forward pass. `log_scales` has ln of each slice's divisor, `opening` and `closing`
    those of the variables outside time."""

    def __init__(self, timeline: Timeline, semiring: Semiring, watch: Watch) -> None:
        self.sweeper = sweeper = Sweeper(timeline, semiring, watch)
        chunks = [timeline.first, *timeline.chunks(range(timeline.slices.length)), timeline.last]
        self._entering: list[tuple[Chunk, Floats]] = []
        self._latest: dict[Trellis, Swept] = {}
        scales, message = [], sweeper.one
        for chunk in chunks:
            self._entering.append((chunk, message))
            self._latest[chunk.trellis] = swept = sweeper.forward(chunk, message)
            message = swept.last
            scales.append(np.einsum("ts->t", sweeper.logs(swept.totals)))
        logs = np.concatenate(scales)
        self.opening, self.log_scales, self.log_total = logs[0], logs[1:-1], float(logs.sum())

    def in_reverse(self) -> Iterator[Swept]:
        for chunk, entering in reversed(self._entering):
            latest = self._latest[chunk.trellis]
            yield latest if latest.chunk == chunk else self.sweeper.forward(chunk, entering)
