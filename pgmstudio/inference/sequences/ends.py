"""The messages at the two ends of a stretch of slices."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.engine.runner import Semiring, without_underflow
from pgmstudio.inference.sequences.passes import Chunk, ImpossibleSequence, Sweeper, Timeline
from pgmstudio.model.document import Document
from pgmstudio.model.errors import TooLarge, UnfinishedTable
from pgmstudio.model.limits import MAX_LOG
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED


class Ends(NamedTuple):
    """Both have a row for each state of the carried variables that are outside time.

    `entering` is the distribution of the other carried ones, given that and the earlier evidence.
    `leaving` is the probability of all evidence outside the stretch, over exp(`log_scale`).
    """

    entering: Floats
    leaving: Floats
    log_scale: float


class Passage:
    """A sequence's unscaled ln α and ln β between slices. It remembers some along the way, so that
    moving a stretch does not repeat whole passes."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._alphas: dict[int, Floats] = {}
        self._betas: dict[int, Floats] = {}
        try:
            document.all_tables.require_finished()
            self.filled = True
        except UnfinishedTable:
            self.filled = False

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._document)

    def _carried(self, chunk: Chunk, logs: Floats, onwards: bool) -> Floats:
        if (top := logs.max()) == -math.inf:
            return np.full(chunk.trellis.leaving if onwards else chunk.trellis.entering, top)

        def work(semiring: Semiring) -> Floats:
            sweeper = Sweeper(self._timeline, semiring, UNWATCHED)
            message = sweeper.represented(logs - top)
            swept = (sweeper.forward if onwards else sweeper.backward)(chunk, message)
            scale = float(top + sweeper.logs(swept.totals).sum())
            return sweeper.logs(swept.last if onwards else swept.first) + scale

        try:
            return without_underflow(work)
        except ImpossibleSequence:
            return self._carried(chunk, logs - math.inf, onwards)

    def _alpha(self, time: int) -> Floats:
        """Before this slice."""
        timeline, known = self._timeline, self._alphas
        if not known:
            known[0] = self._carried(timeline.first, np.zeros(1), True)
        start = max(at for at in list(known) if at <= time)
        logs = known[start]
        for chunk in timeline.chunks(range(start, time)):
            known[chunk.times.start], logs = logs, self._carried(chunk, logs, True)
        return logs

    def _beta(self, time: int) -> Floats:
        """Before this slice."""
        timeline, known = self._timeline, self._betas
        if not known:
            known[timeline.slices.length] = self._carried(timeline.last, np.zeros(1), False)
        stop = min(at for at in list(known) if at >= time)
        logs = known[stop]
        for chunk in reversed(timeline.chunks(range(time, stop))):
            known[chunk.times.stop], logs = logs, self._carried(chunk, logs, False)
        return logs

    def ends(self, times: range, shape: tuple[int, int]) -> Ends:
        """If the evidence elsewhere is impossible, `leaving` is 0."""
        nothing = Ends(np.ones(shape), np.zeros(shape), 0.0)
        if not self.filled:
            return nothing
        prior, alpha = self._alpha(0).reshape(shape)[:, :1], self._alpha(times.start).reshape(shape)
        # The last stretch holds the terminal variables itself.
        is_last = times.stop == self._timeline.slices.length
        beta = np.zeros(shape) if is_last else self._beta(times.stop).reshape(shape)
        seen = np.logaddexp.reduce(alpha, axis=1, keepdims=True)
        with np.errstate(invalid="ignore"):
            entering = np.where(seen > -np.inf, alpha - seen, 0)
            leaving = np.where(seen > -np.inf, seen - prior + beta, -np.inf)
        if (log_scale := float(leaving.max())) == -math.inf:
            return nothing

        def log_z(entering: Floats, leaving: Floats) -> float:
            logs = (prior + entering).ravel()
            for chunk in self._timeline.chunks(times):
                logs = self._carried(chunk, logs, True)
            ending = self._beta(times.stop) if is_last else 0
            return float(np.logaddexp.reduce(logs + leaving.ravel() + ending))

        exact = (entering, leaving - log_scale)
        kept = [np.where(logs < -MAX_LOG, -np.inf, logs) for logs in exact]
        if not all(map(np.array_equal, exact, kept)) and not math.isclose(
            log_z(*exact), log_z(*kept), rel_tol=1e-13, abs_tol=1e-10
        ):
            message = _(
                "The evidence before and after slices {first:,} to {last:,} conflicts too sharply "
                "for a table to hold. Ask about the whole sequence instead."
            )
            raise TooLarge(message.format(first=times.start + 1, last=times.stop))
        return Ends(np.exp(kept[0]), np.exp(kept[1]), log_scale)
