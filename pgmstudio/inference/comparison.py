"""Every method on one question, timed, and measured against the best answer that there is."""

import contextlib
import functools
import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.options import Options
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.model.build import bayesian_network
from pgmstudio.model.errors import Cancelled, Error, ImpossibleEvidence, TooLarge
from pgmstudio.model.evidence import Evidence, read_evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import GIVING_WAY, Watch

USUAL_SECONDS = 10
_MOST_RUNS = 3
_REPEATED_SECONDS = 1.5


class OutOfTime(TooLarge):
    """A method was stopped at the comparison's limit."""


class Trial(NamedTuple):
    """One method's `answer`, or else its `refusal`.

    `error` is the largest difference in any probability, or for a MAP the shortfall in ln weight.
    It is None where there is nothing to measure against.
    """

    method: str
    seconds: float
    answer: Beliefs | Best | None = None
    refusal: Error | None = None
    error: float | None = None
    mean_error: float | None = None


class _Deadline(Watch):
    def __init__(self, outer: Watch, seconds: float) -> None:
        super().__init__()
        self._outer, self._seconds = outer, seconds
        self._began = time.perf_counter()

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    def check(self, fraction_done: float | None = None) -> None:
        self._outer.check(fraction_done)
        self.cancelled = self.elapsed > self._seconds
        super().check()


def methods(maximises: bool) -> Sequence[str]:
    return queries.MAP_METHODS if maximises else list(queries.METHODS)


def _ask(
    method: str, maximises: bool, model: Model, evidence: Evidence, options: Options, watch: Watch
) -> Beliefs | Best:
    if maximises:
        return queries.most_probable(model, evidence, None, method, options, watch)
    return queries.marginals(model, evidence, method, options, watch)


@functools.cache
def _warm_up(method: str, maximises: bool) -> None:
    """Compile and load the method's loops, on a model with a loop, zeros and a finding."""
    model = bayesian_network(
        dict.fromkeys("abcd", 2),
        [
            ("a", [0.6, 0.4]),
            (["a", "b"], [0.7, 0.3, 0.2, 0.8]),
            (["a", "b", "c"], [1, 0, 0, 1, 0, 1, 0, 1]),
            (["c", "d"], [1, 0, 0.1, 0.9]),
        ],
    ).model
    for findings in ({}, {"d": 1}):
        with contextlib.suppress(Error):
            options = {"samples": 400, "seed": 0}
            _ask(method, maximises, model, read_evidence(model, findings), options, GIVING_WAY)


def trial(
    method: str,
    maximises: bool,
    model: Model,
    evidence: Evidence,
    options: Options,
    seconds: float,
    watch: Watch,
) -> Trial:
    """The time is the best of a few runs, if they are quick. A faulty question is raised."""
    model.require_finished()
    _warm_up(method, maximises)
    answer, times = None, list[float]()
    # A first run also makes plans, unless an earlier query happens to have left them behind.
    while len(times) < _MOST_RUNS and sum(times) < _REPEATED_SECONDS:
        deadline = _Deadline(watch, seconds)
        try:
            answer = _ask(method, maximises, model, evidence, options, deadline)
        except Cancelled:
            watch.check()
            reason = _("It was stopped at the limit of {limit:g} s.").format(limit=seconds)
            return Trial(method, deadline.elapsed, refusal=OutOfTime(reason))
        except ImpossibleEvidence:
            raise
        except Error as error:
            return Trial(method, deadline.elapsed, refusal=error.detached())
        times.append(deadline.elapsed)
    return Trial(method, min(times), answer)


def has_exact(trials: Sequence[Trial]) -> bool:
    return any(each.answer is not None and each.answer.exact for each in trials)


def _yardstick(answers: Sequence[Beliefs]) -> Floats | None:
    """An exact answer; failing that, the median of the estimates, of sound ones if two are."""
    if exact := [answer for answer in answers if answer.exact]:
        return exact[0].flat
    sound = [answer for answer in answers if answer.converged]
    voters = sound if len(sound) > 1 else answers
    return np.median([answer.flat for answer in voters], axis=0) if len(voters) > 1 else None


def measured(trials: Sequence[Trial], model: Model, evidence: Evidence) -> list[Trial]:
    """With their errors filled in. Observed variables, which every method gets right, stay out."""
    found = [each.answer for each in trials]
    top = max((each.log_weight for each in found if isinstance(each, Best)), default=-math.inf)
    yardstick = _yardstick([each for each in found if isinstance(each, Beliefs)])
    observed, variables = hard_states(evidence), model.variable_by_id
    free = np.repeat(
        np.array([id not in observed for id in variables], bool),
        np.array([len(variable.states) for variable in variables.values()], int),
    )

    def with_error(each: Trial) -> Trial:
        if isinstance(each.answer, Best) and top > -math.inf:
            log = each.answer.log_weight
            return each._replace(error=0.0 if is_as_good(log, top) else top - log)
        if isinstance(each.answer, Beliefs) and yardstick is not None:
            gaps = np.abs(each.answer.flat - yardstick)[free]
            mean = float(gaps.sum()) / max(len(gaps), 1)
            return each._replace(error=float(gaps.max(initial=0)), mean_error=mean)
        return each

    return [*map(with_error, trials)]


def is_as_good(log_weight: float, other: float) -> bool:
    """Apart from rounding."""
    return log_weight >= other or math.isclose(log_weight, other, rel_tol=1e-11, abs_tol=1e-9)
