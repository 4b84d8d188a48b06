"""The truth, the measurements and both estimates: against time, or as a track."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.kalman.tables import estimate_names
from pgmstudio.explain.kalman.wording import quantity_names
from pgmstudio.explain.text import Tone
from pgmstudio.i18n import _
from pgmstudio.inference.kalman.readings import Readings, ellipses
from pgmstudio.model.table import Floats

NEARBY = 60
_MOST_POINTS = 250
_MOST_ELLIPSES = 15
_DEVIATIONS = 2
_WIDEST_BAND = 4


class Choice(NamedTuple):
    """`shown` indexes `quantity_names`. `against` is another component, or None for time.

    As `errors`, all is plotted less the truth, which keeps narrow bands visible on a wide course.
    """

    shown: int = 0
    against: int | None = None
    errors: bool = False


class Progress(NamedTuple):
    """Steps before `filtered` are filtered, before `measured` seen, from `smoothed` on smoothed.

    Room is kept for all the `predictions`. That of step `filtered` is shown if it `predicts`.
    """

    filtered: int
    measured: int
    smoothed: int
    predicts: bool = False
    predictions: tuple[Floats, Floats] | None = None


def nearby(steps: range, step: int) -> range:
    """A stretch round a step that changes only now and then, so that the axes keep still."""
    half = NEARBY // 2
    start = max(0, min((step - half // 2) // half * half, len(steps) - NEARBY))
    return steps[start : start + NEARBY]


def _until(values: Floats, kept: NDArray[np.bool_]) -> Floats:
    return np.where(kept, values, np.nan)


def _span(*values: Floats) -> tuple[float, float] | None:
    known = np.concatenate([each[np.isfinite(each)].ravel() for each in values])
    if not known.size:
        return None
    margin = 0.06 * np.ptp(known) or max(abs(known[0]) * 1e-3, 1e-9)
    return float(known.min() - margin), float(known.max() + margin)


def _reach(mean: Floats, deviation: Floats) -> list[Floats]:
    """The bands, but for the few that a vague prior leaves far wider than the rest."""
    known = deviation[np.isfinite(deviation)]
    usual = _WIDEST_BAND * np.quantile(known, 0.5, method="lower") if known.size else 0
    half = _DEVIATIONS * np.minimum(deviation, usual)
    return [mean - half, mean + half]


def chart(readings: Readings, choice: Choice, steps: range, progress: Progress | None) -> Chart:
    """Long stretches are thinned, and say so."""
    stride = math.ceil(len(steps) / _MOST_POINTS)
    progress = progress or Progress(steps.stop, steps.stop, 0)
    thinned = _("one in {count:,} is plotted").format(count=stride) if stride > 1 else ""
    if choice.against is None:
        drawn = _against_time(readings, choice, steps[::stride], progress)
        note = ", ".join(filter(None, [_("bands of ± 2 sd"), thinned]))
    else:
        drawn = _track(readings, (choice.against, choice.shown), steps[::stride], progress)
        note = ", ".join(filter(None, [_("ellipses of 2 sd"), thinned]))
    return drawn._replace(x_title=f"{drawn.x_title} ({note})")


def _estimates(
    readings: Readings, at: NDArray[np.intp], progress: Progress
) -> list[tuple[str, Tone, bool, NDArray[np.bool_]]]:
    """Each one's name and tone, whether it is smoothed, and which of these steps have it yet."""
    first, second = estimate_names(readings)
    return [
        (first, Tone.SECOND, False, at < progress.filtered),
        (second, Tone.FIRST, True, at >= progress.smoothed),
    ]


def _against_time(readings: Readings, choice: Choice, steps: range, progress: Progress) -> Chart:
    at, shown = np.array(steps), choice.shown
    title = quantity_names(readings.template)[shown]
    truth, origin = readings.truth(shown, steps), np.zeros(len(steps))
    if choice.errors:
        origin, title = truth, _("{name} − truth").format(name=title)
    truth, measured = truth - origin, readings.measured(shown, steps) - origin
    series, reach = [], [truth, measured]
    if np.isfinite(truth).any():
        series.append(Series(_("truth"), Tone.PLAIN, at + 1, truth, "dots"))
    if np.isfinite(measured).any():
        seen = _until(measured, at < progress.measured)
        series.append(Series(_("measured"), Tone.THIRD, at + 1, seen, "crosses"))
    for name, tone, smoothed, kept in _estimates(readings, at, progress):
        mean, deviation = readings.estimate(shown, steps, smoothed)
        mean -= origin
        reach += _reach(mean, deviation)
        mean, half = _until(mean, kept), _DEVIATIONS * deviation
        band = (mean - half, mean + half)
        series.append(Series(name, tone, at + 1, mean, "dashes" if smoothed else "line", band))
        # A band round a single point would have no width.
        if np.isfinite(mean).sum() == 1:
            only = np.nanargmax(mean)
            series.append(_bar(tone, at[only], mean[only], deviation[only]))
    if progress.predictions:
        mean, deviation = readings.of(shown, steps, progress.predictions)
        mean -= origin
        if span := _span(*reach):
            room = (span[1] - span[0]) / 2
            reach += [each.clip(span[0] - room, span[1] + room) for each in _reach(mean, deviation)]
        if progress.predicts:
            now = steps.index(progress.filtered)
            series.append(_bar(Tone.RESULT, at[now], mean[now], deviation[now]))
    ends = (steps.start + 0.6, steps.stop + 0.4)
    return Chart(series, _("step"), title, x_range=ends, y_range=_span(*reach))


def _bar(tone: Tone, step: int, mean: float, deviation: float) -> Series:
    return Series("", tone, [step + 1] * 3, mean + _DEVIATIONS * deviation * np.arange(-1, 2))


def _track(readings: Readings, pair: tuple[int, int], steps: range, progress: Progress) -> Chart:
    at, series = np.array(steps), []
    truth = [readings.truth(each, steps) for each in pair]
    if np.isfinite(truth).any():
        series.append(Series(_("truth"), Tone.PLAIN, truth[0], truth[1], "dots"))
    x, y = (readings.measured(each, steps) for each in pair)
    reach = [[truth[0], x], [truth[1], y]]
    if np.isfinite(x + y).any():
        series.append(
            Series(_("measured"), Tone.THIRD, x, _until(y, at < progress.measured), "crosses")
        )
    ringed = np.arange(len(at)) % math.ceil(len(at) / _MOST_ELLIPSES) == 0
    for name, tone, smoothed, kept in _estimates(readings, at, progress):
        means, covariances = readings.moments(steps, smoothed)
        for axis, each in enumerate(pair):
            reach[axis] += _reach(*readings.estimate(each, steps, smoothed))
        x, y = (_until(means[:, each], kept) for each in pair)
        series.append(Series(name, tone, x, y, "dashes" if smoothed else "line"))
        series.append(_rings(tone, means[kept & ringed], covariances[kept & ringed], pair))
    if progress.predictions and progress.predicts:
        means, covariances = (each[at == progress.filtered] for each in progress.predictions)
        series.append(_rings(Tone.RESULT, means, covariances, pair)._replace(stroke="line"))
    across, up = (quantity_names(readings.template)[each] for each in pair)
    x_range, y_range = (_span(*each) for each in reach)
    return Chart(series, across, up, x_range=x_range, y_range=y_range)


def _rings(tone: Tone, means: Floats, covariances: Floats, pair: tuple[int, int]) -> Series:
    x, y = ellipses(means[:, pair], covariances[:, pair][:, :, pair], _DEVIATIONS)
    return Series("", tone, x, y, "rings")
