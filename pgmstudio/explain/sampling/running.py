"""A long run at one moment: its figures, and plots of one watched state."""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pgmstudio.explain.charts import Chart, Level, Series
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.text import INPUT_TONES, Tone, assigned, pretty, symbol
from pgmstudio.i18n import _
from pgmstudio.inference.results import Beliefs
from pgmstudio.inference.sampling.estimates import Estimate, Point
from pgmstudio.inference.sampling.options import Method
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable

if TYPE_CHECKING:
    from pgmstudio.inference.sampling.run import Run

_HEIGHT = 175
_TRACED_SWEEPS = 200
_MOST_NAMED_STATES = 6


class Watched(NamedTuple):
    variable: Variable
    state: int

    @property
    def title(self) -> str:
        return assigned(self.variable, self.state)


class Snapshot:
    """Made on the run's thread, and then safe to read on any."""

    def __init__(self, run: "Run", estimate: Estimate, watched: Watched) -> None:
        model, method = run.model, run.method
        self.method, self.estimate, self.watched = method, estimate, watched
        self.sampled, self.rounds = estimate.sampled, run.rounds
        self.history: Sequence[Point] = run.history
        whole = (run.chains, max(run.options.samples, 10 * run.chains))
        self._axes = Chart([], _("samples"), log_x=True, x_range=whole, height=_HEIGHT)
        self._least_error = 0.1 / math.sqrt(whole[1])
        self._index = model.state_slices[watched.variable.name].start + watched.state
        self._sweeps, self._states = np.zeros(0), np.zeros((0, 0))
        self._correlations: Floats = np.zeros(0)
        if method.is_chain:
            sweeps, states = run.trace(watched.variable.id)
            self._sweeps = np.array(sweeps[-_TRACED_SWEEPS:])
            self._states = np.array(states[:, -_TRACED_SWEEPS:])
            self._correlations = run.autocorrelation(watched.variable.id, watched.state)

    def figures(self) -> Listing:
        """The effective size is the least of any state, and R-hat the largest."""
        sampled = self.sampled
        figures = {
            _("samples"): f"{sampled.samples:,}",
            _("effective"): f"{sampled.effective:,.0f}",
        }
        if self.method.is_chain:
            figures[_("R-hat")] = _r_hat(sampled.r_hat)
        if self.method is Method.REJECTION:
            figures[_("tries")] = f"{self.rounds:,}"
        if sampled.acceptance is not None:
            figures[_("accepted")] = f"{significant(100 * sampled.acceptance, 3)}%"
        return _in_a_row(figures)

    def convergence(self, exact: Beliefs | None, digits: int) -> list[Section]:
        estimate, at, history = self.estimate, self._index, self.history
        truth = None if exact is None else float(exact.flat[at])
        counts = [point.samples for point in history]
        curve = np.array([(p.mean[at], p.low[at], p.high[at]) for p in history]).reshape(-1, 3)
        final = (estimate.beliefs.flat[at], estimate.low[at], estimate.high[at])
        section = self._estimated(f"P({self.watched.title})", final, counts, curve, truth, digits)
        margins = [point.widest_margin for point in history]
        series = [_positive(Series(_("95% margin"), Tone.MUTED, counts, margins, "dashes"))]
        if exact is not None:
            errors = [np.abs(point.mean - exact.flat).max() for point in history]
            series.append(_positive(Series(_("largest error"), Tone.RESULT, counts, errors)))
        if not np.size(series[0].x):
            return [section]
        chart = self._axes._replace(series=series, log_y=True, y_range=(self._least_error, 1))
        return [section, Section(chart=chart)]

    def expectation(self, name: str, exact: float | None, digits: int) -> list[Section]:
        if self.estimate.expectation is None:
            return []
        points = [(p.samples, *p.expectation[:3]) for p in self.history if p.expectation]
        table = np.array(points).reshape(-1, 4)
        final = self.estimate.expectation[:3]
        return [self._estimated(name, final, table[:, 0].tolist(), table[:, 1:], exact, digits)]

    def _estimated(
        self,
        name: str,
        final: Sequence[float],
        counts: Sequence[float],
        curve: Floats,
        exact: float | None,
        digits: int,
    ) -> Section:
        """`final` and each row of `curve` hold an estimate and the two ends of its interval."""
        mean, low, high = (significant(value, digits) for value in final)
        text = _("{name} ≈ {mean}, in {low} to {high}").format(
            name=name, mean=mean, low=low, high=high
        )
        band = (curve[:, 1], curve[:, 2])
        series = [Series(_("estimate (95% band)"), Tone.FIRST, counts, curve[:, 0], band=band)]
        levels = []
        if exact is not None:
            text += _("; exact {value}").format(value=significant(exact, digits))
            levels.append(Level(_("exact"), Tone.THIRD, exact))
        # The first few samples' wide intervals would flatten the rest.
        seen = np.array([*curve[len(curve) // 3 :].ravel(), *final, *(each.y for each in levels)])
        room = 0.08 * float(np.ptp(seen))
        y_range = (seen.min() - room, seen.max() + room) if room else None
        chart = self._axes._replace(series=series, levels=levels, y_range=y_range)
        return Section(text=text, chart=chart if len(counts) else None)

    def mixing(self) -> list[Section]:
        if not self.method.is_chain:
            text = _(
                "These samples are independent, so there is no chain to mix. Choose Gibbs sampling "
                "or Metropolis–Hastings to see traces and autocorrelation."
            )
            return [Section(text=text)]
        estimate, at = self.estimate, self._index
        text = _("{state}: {effective:,.0f} effective samples, R-hat {r_hat}.").format(
            state=self.watched.title,
            effective=estimate.effective[at],
            r_hat=_r_hat(None if estimate.r_hat is None else float(estimate.r_hat[at])),
        )
        sections = [Section(text=text, chart=self._traces())]
        if len(self._correlations) < 2:
            return sections
        lags = np.arange(len(self._correlations))
        bars = [Series("", Tone.FIRST, lags, self._correlations, "area")]
        chart = Chart(bars, _("lag, in sweeps"), _("autocorrelation"), height=_HEIGHT - 20)
        return [*sections, Section(chart=chart)]

    def _traces(self) -> Chart:
        """Each chain has a lane of its own, in which later states lie higher."""
        variable, chains = self.watched.variable, self._states[: len(INPUT_TONES)]
        alone = len(chains) == 1
        heights = chains if alone else 0.6 * chains / max(len(variable.states) - 1, 1) - 0.3
        series = [
            Series("", tone, self._sweeps, states + lane, "steps")
            for lane, states, tone in zip(itertools.count(), heights, INPUT_TONES)
        ]
        names = [_("chain {number}").format(number=lane + 1) for lane in range(len(chains))]
        if alone:
            names = [
                pretty(s) for s in variable.states if len(variable.states) <= _MOST_NAMED_STATES
            ]
        top = len(variable.states) if alone else len(chains)
        chart = Chart(series, _("sweep"), y_names=names, y_range=(-0.5, top - 0.5), height=_HEIGHT)
        return chart._replace(y_title=_("state of {name}").format(name=symbol(variable)))


def no_figures(rounds: int) -> Listing:
    return _in_a_row({_("samples"): _("none yet"), _("tries or sweeps"): f"{rounds:,}"})


def _in_a_row(figures: dict[str, str]) -> Listing:
    return Listing.of(list(figures), [list(figures.values())])._replace(labels=0)


def _r_hat(value: float | None) -> str:
    return "–" if value is None or math.isnan(value) else f"{value:.3f}".replace("inf", "∞")


def _positive(series: Series) -> Series:
    """Zero has no place on a logarithmic axis."""
    kept = np.asarray(series.y) > 0
    return series._replace(x=np.asarray(series.x)[kept], y=np.asarray(series.y)[kept])
