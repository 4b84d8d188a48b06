"""The curve of a scalar Gaussian, and the ellipse of a vector's first two components."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.text import Tone
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.model.table import Floats

_REACH = 3.2
_ELLIPSE = math.sqrt(-2 * math.log(0.05))
"""So many standard deviations hold 95% of the probability in a plane."""
_BAND = 1.96
_ANGLES = np.linspace(0, 2 * math.pi, 49)
_FLAT_LEVEL = 0.3
_LOWEST_PEAK = 0.2
_FURTHEST = 1e300


class Outline(NamedTuple):
    """Rows of x and y, with y growing up. An `open` one goes on beyond the frame.

    Its `sides` are the lines to draw, where those are not simply its `points` joined up.
    """

    points: Floats
    open: bool = False
    sides: tuple[Floats, ...] = ()

    @property
    def lines(self) -> tuple[Floats, ...]:
        return self.sides or (self.points,)


class Frame(NamedTuple):
    """The corners of what is shown. A curve's height runs from 0 to 1."""

    low: Floats
    high: Floats


class _Plane(NamedTuple):
    """A centre and a covariance, to which any multiple of `along` may be added."""

    centre: Floats
    covariance: Floats
    along: Floats | None = None


def _plane(density: Gaussian) -> _Plane | None:
    """None if nothing is known of the first components, or a loop has driven them off any axis."""
    shown = density if density.proper else density.marginal(range(min(density.dimension, 2)))
    if shown.mean is not None and shown.covariance is not None:
        mean, covariance = shown.mean[:2], shown.covariance[:2, :2]
        return _Plane(mean, covariance) if abs(mean).max() < _FURTHEST else None
    if shown.uninformative:
        return None
    [across], [level], [variance] = shown.equations()
    step = across / (across @ across)
    return _Plane(step * level, np.outer(step, step) * variance, np.array([-step[1], step[0]]))


def _frame(planes: Sequence[_Plane], size: int) -> Frame:
    """Around the bounded ones, and as far as the nearest part of any that are not."""
    bounded = [plane.centre for plane in planes if plane.along is None]
    middle = np.mean(bounded, axis=0) if bounded else np.zeros(size)
    corners = []
    for centre, covariance, along in planes:
        slide = 0 if along is None else along * ((middle - centre) @ along) / (along @ along)
        reach = _REACH * np.sqrt(np.abs(covariance.diagonal()))
        corners += [centre + slide - reach, centre + slide + reach]
    low, high = np.min(corners or [middle], axis=0), np.max(corners or [middle], axis=0)
    least = 1e-9 * np.abs(low + high)
    spare = np.where(high - low > least, 0.04 * (high - low), (high - low).max() / 2 or 1) + least
    return Frame(low - spare, high + spare)


def _curves(planes: Sequence[_Plane | None], frame: Frame, readable: bool) -> list[Outline]:
    ends = np.array([frame.low[0], frame.high[0]])
    deviations = [math.sqrt(plane.covariance[0, 0]) if plane else 0 for plane in planes]
    narrowest = min(filter(None, deviations), default=1)

    def curve(plane: _Plane | None, deviation: float) -> Outline:
        if plane is None:
            return Outline(np.column_stack([ends, np.full(2, _FLAT_LEVEL)]), open=True)
        if not deviation:
            return Outline(np.array([[plane.centre[0], height] for height in (0.0, 1.0)]))
        steps, peak = np.linspace(-4, 4, 57), narrowest / deviation
        heights = max(peak, _LOWEST_PEAK * readable) * np.exp(-(steps**2) / 2)
        return Outline(
            np.column_stack([(plane.centre[0] + deviation * steps).clip(*ends), heights])
        )

    return list(map(curve, planes, deviations))


def _region(plane: _Plane | None, frame: Frame) -> Outline:
    (left, bottom), (right, top) = frame
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])
    if plane is None:
        return Outline(corners, open=True)
    variances, axes = np.linalg.eigh(plane.covariance)
    radii = axes * np.sqrt(variances.clip(min=0))
    if plane.along is None:
        circle = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
        return Outline(plane.centre + _ELLIPSE * circle @ radii.T)
    reach = _BAND * radii[:, 1]
    sides = tuple(_chord(plane.centre + sign * reach, plane.along, frame) for sign in (1, -1))
    points = np.vstack([*sides, corners[np.abs((corners - plane.centre) @ reach) < reach @ reach]])
    spokes = points - points.mean(axis=0)
    return Outline(points[np.arctan2(spokes[:, 1], spokes[:, 0]).argsort()], True, sides)


def _chord(point: Floats, along: Floats, frame: Frame) -> Floats:
    """Where a line enters and leaves the frame."""
    moves = np.abs(along) > 1e-12 * np.abs(along).max()
    times = np.sort([(corner - point)[moves] / along[moves] for corner in frame], axis=0)
    return np.array([point + along * times[0].max(), point + along * times[1].min()])


def outlines(densities: Sequence[Gaussian], small: bool) -> tuple[list[Outline], Frame]:
    """On one scale; all are scalars, or none is.

    `small` pictures have no axes: their frame is square, and no curve is too low to see.
    """
    planes = [_plane(density) for density in densities]
    frame = _frame([plane for plane in planes if plane], min(densities[0].dimension, 2))
    if densities[0].dimension == 1:
        tall = Frame(np.append(frame.low, 0), np.append(frame.high, 1))
        return _curves(planes, frame, small), tall
    if small:
        middle, reach = (frame.low + frame.high) / 2, (frame.high - frame.low).max() / 2
        frame = Frame(middle - reach, middle + reach)
    return [_region(plane, frame) for plane in planes], frame


def chart(curves: Sequence[tuple[str, Tone, Gaussian]], names: Sequence[str]) -> Chart:
    """`names` are those of the components. The first curve is the subject."""
    drawn, frame = outlines([density for _name, _tone, density in curves], small=False)
    scalar, series = len(names) == 1, []
    for number, ((name, tone, density), outline) in enumerate(zip(curves, drawn, strict=True)):
        # A gap parts the two sides of a band.
        x, y = np.vstack([row for line in outline.lines for row in (line, [np.nan] * 2)])[:-1].T
        is_point = not np.ptp(outline.points, axis=0).any()
        if is_point:
            series.append(Series(name, tone, x[:1], y[:1], "points"))
        elif outline.open or number:
            series.append(Series(name, tone, x, y, "dots" if outline.open and number else "dashes"))
        else:
            series.append(Series(name, tone, x, y, "area" if scalar else "line"))
        if not (scalar or number or is_point) and density.mean is not None:
            series.append(Series("", tone, density.mean[:1], density.mean[1:2], "crosses"))
    return Chart(
        series,
        names[0] if scalar else _("{name}   (ellipses hold 95%)").format(name=names[0]),
        _("relative density") if scalar else names[1],
        x_range=(frame.low[0], frame.high[0]),
        y_range=(0, 1.05) if scalar else (frame.low[1], frame.high[1]),
        height=170 if scalar else 220,
    )
