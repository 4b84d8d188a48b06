"""The optima of mean field from different starts, side by side."""

from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import ProbabilityFormat, log_text
from pgmstudio.explain.text import Tone, pretty, symbol
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.mean_field.query import Optimum
from pgmstudio.inference.traces.mean_field import MeanFieldTrace
from pgmstudio.model.table import Floats

_TONES = (Tone.RESULT, Tone.FIRST, Tone.SECOND)
_MOST_BARS = 4


def start_name(seed: int) -> str:
    """A trace's survey of optima starts uniformly, and then from the seeds 1, 2 and so on."""
    return _("random {seed}").format(seed=seed) if seed else _("uniform")


def start_titles(optima: Sequence[Optimum]) -> dict[int, str]:
    text = _("{start} → optimum {number}, bound {bound}")
    titles = {
        start.seed: text.format(
            start=start_name(start.seed), number=number, bound=log_text(optimum.bound, 4)
        )
        for number, optimum in enumerate(optima, 1)
        for start in optimum.starts
    }
    return dict(sorted(titles.items()))


def compared(trace: MeanFieldTrace, optima: Sequence[Optimum], digits: int) -> list[Section]:
    heading = ngettext(
        "{count} optimum from {starts} starts", "{count} optima from {starts} starts", len(optima)
    ).format(count=len(optima), starts=sum(len(optimum.starts) for optimum in optima))
    text = (
        _("The highest bound is the closest in KL. Choose a start in Set-up to step through it.")
        if len(optima) > 1
        else _("Every start ended at the same q, though another might not.")
    )
    if len(optima) > len(_TONES):
        text += " " + _("The best {count} are shown here.").format(count=len(_TONES))
        optima = optima[: len(_TONES)]
    if not all(optimum.convergence.converged for optimum in optima):
        text += " " + _("Those marked * had not converged when the rounds ran out.")
    columns = {
        f"{number}{'' if optimum.convergence.converged else '*'}": optimum.marginals
        for number, optimum in enumerate(optima, 1)
    }
    summary = [
        [_("bound"), *(log_text(optimum.bound, digits) for optimum in optima)],
        [_("starts"), *(str(len(optimum.starts)) for optimum in optima)],
        [_("such as"), *(start_name(optimum.starts[0].seed) for optimum in optima)],
    ]
    if exact := trace.reference:
        columns = {_("exact"): exact.flat} | columns
        for line, value in zip(summary, (log_text(exact.log_z, digits), "", ""), strict=True):
            line.insert(1, value)
        gaps = (log_text(trace.gap(optimum.bound) or 0, digits) for optimum in optima)
        summary.insert(1, ["KL(q‖p)", "0", *gaps])
    free = [
        (variable, at)
        for id, variable in trace.model.variable_by_id.items()
        if id not in trace.evidence or trace.evidence[id].state is None
        for at in [trace.layout.state_starts[id]]
    ]
    # Of two states, the second says it all.
    states = [
        (f"{symbol(v)}={pretty(state)}", at + index)
        for v, at in free
        for index, state in enumerate(v.states)
        if index or len(v.states) > 2
    ]
    tables, write = list(columns.values()), ProbabilityFormat(False, digits)

    def cell(row: int, column: int) -> str:
        if row < len(summary):
            return summary[row][column]
        name, at = states[row - len(summary)]
        return write(float(tables[column - 1][at])) if column else name

    listing = Listing(
        [_("optimum"), *columns],
        len(summary) + len(states),
        cell,
        tone=lambda row: None if row else Tone.RESULT,
    )
    return [Section(heading, text, listing, _bars(columns, states, exact is not None))]


def _bars(
    columns: dict[str, Floats], states: Sequence[tuple[str, int]], has_exact: bool
) -> Chart | None:
    """The states on which the columns differ most."""
    if not states:
        return None
    tones = [Tone.THIRD] * has_exact + list(_TONES)
    heights = np.array(list(columns.values()))[:, [at for _name, at in states]]
    shown = np.sort(np.argsort(-np.ptp(heights, axis=0), kind="stable")[:_MOST_BARS])
    return Chart(
        [
            Series(name, tone, np.arange(len(shown)), row[shown], "bars")
            for name, tone, row in zip(columns, tones, heights, strict=False)
        ],
        y_range=(0, 1),
        x_names=[
            name if len(name) < 14 else f"{name[:5]}…{name[-6:]}"
            for name, _at in (states[i] for i in shown)
        ],
    )
