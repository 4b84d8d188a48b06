"""What both topics say of a template."""

import math

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.explain.equations import Written, signed, written
from pgmstudio.explain.text import Tone, pretty
from pgmstudio.i18n import _, ngettext
from pgmstudio.model.state_space import Estimation, Kalman

_MOST_DIGITS = 12


def quantity_names(template: Estimation) -> list[str]:
    """The state's components, then the measurement's."""
    dynamic, given = isinstance(template, Kalman), dict(enumerate(template.names))

    def usual(index: int, count: int, letter: str) -> str:
        return letter if count == 1 else f"{letter}[{index + 1}]"

    n, m = template.states, template.outputs
    states = [pretty(given.get(i, "")) or usual(i, n, "x" if dynamic else "θ") for i in range(n)]
    return states + [usual(i, m, "Hx") if dynamic else _("fit φ·θ") for i in range(m)]


def equations(template: Estimation) -> str:
    if not isinstance(template, Kalman):
        return "yₜ = φₜ·θ + N(0, R)"
    return f"xₜ = F xₜ₋₁ {'+ B uₜ ' * bool(template.B)}+ N(0, Q),    yₜ = H xₜ + N(0, R)"


def about_data(template: Estimation) -> str:
    known, length = template.measurements.known, template.length
    parts = [_("A row for each step; ? is a gap.")]
    if known > length:
        parts.append(_("Rows after step {last:,} are kept, but not used.").format(last=length))
    elif known < length:
        parts.append(_("From step {step:,} on, nothing is measured.").format(step=known + 1))
    if isinstance(template, Kalman) and 0 < len(template.inputs) < length:
        parts.append(_("The last input holds for all later steps."))
    return " ".join(parts)


def _digits_for(values: ArrayLike, digits: int) -> int:
    """A mean's digits count from the decimal point, or a large one would hide its changes."""
    largest = np.abs(np.asarray(values, float)).max(initial=0)
    return type(digits)(min(digits + len(f"{largest:.0f}") * bool(largest >= 1), _MOST_DIGITS))


def precise(value: float, digits: int) -> str:
    return signed(value, _digits_for(value, digits))


def located(mean: ArrayLike, digits: int, tone: Tone = Tone.PLAIN) -> Written:
    return written(mean, _digits_for(mean, digits), tone)


def method(template: Estimation) -> str:
    if isinstance(template, Kalman):
        return _("Exact (Kalman filter and smoother)")
    return _("Exact (recursive least squares)")


def likelihood(value: float) -> str:
    if math.isfinite(value):
        return _("log-likelihood = {value}").format(value=precise(value, 4))
    return _("too few measurements to determine the state")


def status(template: Estimation, log_likelihood: float) -> list[str]:
    count, stretch = template.length, template.stretch
    steps = ngettext("{count:,} step", "{count:,} steps", count).format(count=count)
    if len(stretch) < count:
        drawn = (
            _("{steps}, of which {first:,} to {last:,} are drawn")
            if len(stretch) > 1
            else _("{steps}, of which step {first:,} is drawn")
        )
        steps = drawn.format(steps=steps, first=stretch.start + 1, last=stretch.stop)
    if template.covariance is None and math.isfinite(log_likelihood):
        diffuse = _("log-likelihood = {value} under a flat prior")
        return [method(template), steps, diffuse.format(value=precise(log_likelihood, 4))]
    return [method(template), steps, likelihood(log_likelihood)]
