"""The estimates as numbers: one quantity at every step, and one step in full."""

import math

from pgmstudio.explain.equations import signed, written
from pgmstudio.explain.gaussians.words import Form
from pgmstudio.explain.kalman.sums import stated
from pgmstudio.explain.kalman.wording import precise, quantity_names
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.text import Span
from pgmstudio.i18n import _
from pgmstudio.inference.kalman.readings import Readings
from pgmstudio.inference.kalman.stepping import Role
from pgmstudio.model.state_space import Kalman


def estimate_names(readings: Readings) -> tuple[str, str]:
    if isinstance(readings.template, Kalman):
        return _("filtered"), _("smoothed")
    return _("so far"), _("from all")


def _listing(readings: Readings, quantity: int, step: int, digits: int) -> Listing:
    def cell(row: int, column: int) -> str:
        one = range(row, row + 1)
        if column < 2:
            value = readings.measured(quantity, one)[0]
            return f"{row + 1:,}" if not column else "–" if math.isnan(value) else precise(value, 9)
        [mean], [deviation] = readings.estimate(quantity, one, smoothed=column == 3)
        if math.isnan(mean):
            return _("unknown")
        finer = max(0, -2 - math.floor(math.log10(deviation))) if deviation else 0
        return f"{precise(mean, digits + finer)} ± {signed(deviation, digits - 1)}"

    headings = [_("step"), _("measured"), *(f"{name} ± sd" for name in estimate_names(readings))]
    return Listing(headings, readings.template.length, cell).at(step)


def estimates(readings: Readings, quantity: int, step: int, digits: int) -> list[Section]:
    own, (first, second) = readings.run.step(step), estimate_names(readings)
    equations = [
        *stated(first, own.filtered, Role.FORWARD, digits, Form.MOMENTS),
        *stated(second, own.smoothed, Role.BACKWARD, digits, Form.MOMENTS),
    ]
    if own.gain is not None:
        equations.append([Span(_("gain:  K =")), written(own.gain, digits)])
    return [
        Section(
            quantity_names(readings.template)[quantity],
            listing=_listing(readings, quantity, step, digits),
        ),
        Section(_("Step {step:,} in full").format(step=step + 1), equations=equations),
    ]
