"""The picture of variational inference: one Gaussian q against a density p with two peaks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.text import Tone
from pgmstudio.i18n import _
from pgmstudio.inference.mean_field.two_peaks import (
    Gaussian,
    TwoPeaks,
    descend_p_q,
    descend_q_p,
    kl_p_q,
    kl_q_p,
)
from pgmstudio.model.table import Floats

REACH = 7.0
DEVIATIONS = (0.55, 4.5)
NAMES = {True: "KL(q‖p)", False: "KL(p‖q)"}
"""By whether it is the direction that mean field minimises."""

_X = np.linspace(-REACH, REACH, 351)
_PEAK_OF_ONE = float(np.exp(Gaussian(0, 1).log_density(np.zeros(1)))[0])
_HIGHEST = 0.75
_GAP = np.full(2, np.nan)


class Fit(NamedTuple):
    """A descent, of KL(q‖p) if `as_mean_field`."""

    as_mean_field: bool
    path: Sequence[Gaussian]

    @classmethod
    def of(cls, as_mean_field: bool, q: Gaussian, p: TwoPeaks) -> "Fit":
        return cls(as_mean_field, (descend_q_p if as_mean_field else descend_p_q)(q, p))


def curve(density: Gaussian | TwoPeaks) -> tuple[Floats, Floats]:
    return _X, np.exp(density.log_density(_X))


def with_top_at(x: float, height: float) -> Gaussian:
    return Gaussian(x, _PEAK_OF_ONE / max(height, 1e-3))


def top_of(q: Gaussian) -> tuple[float, float]:
    return q.mean, _PEAK_OF_ONE / q.deviation


def _written(q: Gaussian) -> str:
    return f"{round(q.mean, 2) + 0.0:.2f} ± {q.deviation:.2f}"


def picture(p: TwoPeaks, fits: Sequence[Fit]) -> Chart:
    """Without q itself, which moves too often to be drawn this way; it has only its legend."""
    series = [
        Series(_("p, the target"), Tone.THIRD, *curve(p), "area"),
        Series(_("q, one Gaussian"), Tone.RESULT, _X, np.full(len(_X), np.nan)),
    ]
    for as_mean_field, name in NAMES.items():
        ends = {_written(path[-1]): path[-1] for which, path in fits if which == as_mean_field}
        # One series whatever has been found keeps the legend still; NaN parts its curves.
        curves = [np.column_stack([curve(q), _GAP]) for q in ends.values()]
        x, y = np.column_stack([_GAP, *curves])
        series.append(
            Series(
                _("minima of {kl}").format(kl=name),
                Tone.FIRST if as_mean_field else Tone.SECOND,
                x,
                y,
                "dashes" if as_mean_field else "dots",
            )
        )
    return Chart(series, "x", _("density"), x_range=(-REACH, REACH), y_range=(0, _HIGHEST))


def divergences(q: Gaussian, p: TwoPeaks) -> dict[bool, str]:
    values = {True: kl_q_p(q, p), False: kl_p_q(q, p)}
    return {which: f"{NAMES[which]} = {value:.4f}" for which, value in values.items()}


def record(p: TwoPeaks, fits: Sequence[Fit]) -> Section:
    if not fits:
        return Section(text=_("Minimise from a start near each peak, and compare the results."))
    lines = [
        [
            NAMES[as_mean_field],
            _written(path[0]),
            _written(path[-1]),
            f"{(kl_q_p if as_mean_field else kl_p_q)(path[-1], p):.4f}",
        ]
        for as_mean_field, path in fits
    ]
    lesson = (
        _(
            "KL(q‖p), which mean field minimises, punishes q for being where p is not. So q may "
            "settle on one peak, and the start decides which."
        )
        if fits[-1].as_mean_field
        else _(
            "KL(p‖q) punishes q for missing any of p. From every start, q takes the mean and the "
            "variance of p."
        )
    )
    listing = Listing.of([_("minimised"), _("from"), _("to"), "KL"], lines)
    return Section(text=lesson, listing=listing.at(len(lines) - 1))
