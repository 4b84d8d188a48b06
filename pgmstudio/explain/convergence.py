"""How a loopy run of messages settled, round by round."""

from collections.abc import Sequence
from typing import TypeAlias

from pgmstudio.explain.charts import Chart, Series, Stroke
from pgmstudio.explain.listing import Section
from pgmstudio.explain.reports import ending
from pgmstudio.explain.text import Tone, capitalised
from pgmstudio.i18n import _
from pgmstudio.inference.results import Convergence

Curve: TypeAlias = tuple[str, Tone, Sequence[float], Stroke]
"""It has a value for each round, or none at all."""


def convergence_section(
    convergence: Convergence, text: str, curves: Sequence[Curve], cursor: float
) -> Section:
    series = [
        Series(name, tone, range(1, len(values) + 1), values, stroke)
        for name, tone, values, stroke in curves
        if values
    ]
    rounds = max(len(values) for _name, _tone, values, _stroke in curves)
    chart = Chart(series, _("round"), log_y=True, x_range=(0, rounds + 0.2), cursor=cursor)
    return Section(capitalised(ending(convergence)), text, chart=chart)
