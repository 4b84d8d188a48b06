"""The run of an exact plan, which is refused if rounding decides its beliefs."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.engine.runner import Steps
from pgmstudio.inference.gaussian import rounding
from pgmstudio.inference.gaussian.density import Contradiction, Gaussian
from pgmstudio.inference.gaussian.rows import FIRST, VALUE, VARIANCE
from pgmstudio.inference.gaussian.runner import GaussianProgram, GaussianRunner
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

# An exact value that is left of numbers this many times as large calls for a second run.
_CANCELLED = 1e3
# Shares of a value. Exact nodes drop remainders of up to 1e-10, so the noise must be above that.
_TRACE, _LOUD_TRACE, _FIT = 1e-9, 1e-7, 1e-8
_ALIKE = 1e-9


def swamped() -> ModelError:
    reason = _(
        "Rounding swamps the answer, since the observations have too little noise. Add some."
    )
    return ModelError(reason)


def _observations(program: GaussianProgram, evidence: Evidence) -> Iterator[tuple[int, int]]:
    """The variable and the slot of each finding, and of each factor on one variable."""
    yield from ((id, program.plan.likelihood[id]) for id in evidence)
    scopes = enumerate(program.problem.structure.scopes)
    yield from ((scope[0], slot) for slot, scope in scopes if len(scope) == 1)


def _sizes(rows: Floats) -> Floats:
    return np.maximum(np.abs(rows[:, VALUE]), np.sqrt(np.maximum(-rows[:, VARIANCE], 0)))


def _with_noise(
    program: GaussianProgram, evidence: Evidence, watch: Watch, trace: float = _TRACE
) -> GaussianRunner:
    runner = GaussianRunner(program, evidence)
    for _id, slot in watch.over(_observations(program, evidence)):
        rows = runner.rows(slot)
        rows[:, VARIANCE] = rounding.louder(rows[:, VARIANCE], _sizes(rows), trace)
    runner.run_all(range(len(program.plan.steps)), watch)
    return runner


def _shaken(program: GaussianProgram, evidence: Evidence, watch: Watch) -> GaussianRunner:
    runner = GaussianRunner(program, evidence)
    given, starts = runner.arena[: len(program.given)], program.given_row_starts
    given[:] = rounding.shaken(given)
    given[starts + VARIANCE] = rounding.shaken_variances(given[starts + VARIANCE])
    runner.run_all(range(len(program.plan.steps)), watch)
    return runner


def _worst_miss(
    runner: GaussianRunner, given: GaussianRunner, seen: list[tuple[int, int]]
) -> float:
    """Of an exact value by its variable's belief, as a share of their size."""
    worst = 0.0
    for belief, rows in ((runner.rows(marginal), given.rows(slot)) for marginal, slot in seen):
        if len(exact := rows[(rows[:, VARIANCE] <= 0) & (_sizes(rows) > 0)]):
            point = np.linalg.lstsq(belief[:, FIRST:], belief[:, VALUE], 0)[0]
            sizes = _sizes(exact) + np.abs(belief[:, VALUE]).max(initial=0)
            worst = max(worst, (np.abs(exact[:, FIRST:] @ point - exact[:, VALUE]) / sizes).max())
    return worst


def truly_at_odds(
    program: GaussianProgram, evidence: Evidence, marginals: dict[int, int], watch: Watch
) -> bool:
    """Values that contradict each other are missed alike, whatever trace of noise they get."""
    seen = [(marginals[id], slot) for id, slot in _observations(program, evidence)]
    given = GaussianRunner(program, evidence)
    try:
        quiet, loud = (
            _worst_miss(_with_noise(program, evidence, watch, trace), given, seen)
            for trace in (_TRACE, _LOUD_TRACE)
        )
    except Contradiction:
        return True
    return quiet > _FIT and math.isclose(quiet, loud, rel_tol=0.1)


def _moments(belief: Gaussian) -> tuple[Floats, Floats]:
    """Each component's mean and variance, or NaN."""
    known = [belief.component(i) or (math.nan, math.nan) for i in range(belief.dimension)]
    means, variances = np.array(known).T
    return means, variances


def _flat_alike(own: Gaussian, other: Gaussian) -> bool:
    """Rounding can tilt a flat direction, and so make a component flat that is not."""
    if own.proper:
        return True
    steady = rounding.same_variances(own.span.shares, other.span.shares)
    return all(own.component(number) for number in np.flatnonzero(~steady).tolist())


class Checks:
    """Of the beliefs in these slots, once `runner` has run all of its plan."""

    def __init__(
        self, program: GaussianProgram, evidence: Evidence, runner: GaussianRunner, slots: Steps
    ) -> None:
        self._program, self._evidence, self._runner, self._slots = program, evidence, runner, slots
        variances = runner.arena[program.row_starts + VARIANCE]
        values = np.abs(runner.arena[program.row_starts + VALUE])
        self._size = values.max(initial=0)
        self.needed: list[Callable[[Checks, Watch], None]] = []
        flat = bool(runner.flat_among(slots))
        vast = program.row_starts[variances > rounding.VAST * program.least_variance]
        # Far along a chain a message is faint by right, so only beliefs call for the check.
        self.has_faint_messages = bool(len(vast))
        offsets = program.code.offsets
        is_vast = np.searchsorted(vast, offsets[slots + 1]) > np.searchsorted(vast, offsets[slots])
        if flat or is_vast.any():
            self.needed.append(Checks._require_same_when_shaken)
        cancelled = (
            (values > 0) & (variances < 0) & (np.sqrt(np.abs(variances)) > _CANCELLED * values)
        )
        if cancelled.any() or ((variances > 0) & rounding.is_slight(variances, values)).any():
            # Both checks may fail, and the first names the remedy.
            self.needed.insert(flat, Checks._require_same_with_noise)

    def _differing(self, other: GaussianRunner) -> Iterator[tuple[Gaussian, Gaussian]]:
        runner, offsets = self._runner, self._program.code.offsets
        before = np.append(0, np.cumsum(~np.isclose(runner.arena, other.arena, _ALIKE, 0)))
        for slot in self._slots[before[offsets[self._slots + 1]] > before[offsets[self._slots]]]:
            yield runner.read(slot), other.read(slot)

    def _require_same_when_shaken(self, watch: Watch) -> None:
        shaken = _shaken(self._program, self._evidence, watch)
        for own, other in watch.over(self._differing(shaken)):
            if not (rounding.same_reach(own.rows, other.rows) and _flat_alike(own, other)):
                raise rounding.undecided()

    def _require_same_with_noise(self, watch: Watch) -> None:
        noisy = _with_noise(self._program, self._evidence, watch)
        for own, other in watch.over(self._differing(noisy)):
            if not rounding.same_means(*_moments(own), _moments(other)[0], self._size):
                raise swamped()

    def run(self, watch: Watch) -> None:
        try:
            for check in self.needed:
                check(self, watch)
        except Contradiction:
            raise swamped() from None
