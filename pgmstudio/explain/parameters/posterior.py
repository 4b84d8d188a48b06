"""One row's Dirichlet: prior, likelihood and posterior, seen along one state or several merged."""

from collections.abc import Callable

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import as_fraction, from_log, short_of_one
from pgmstudio.explain.parameters.moment import Focus, Moment, amount
from pgmstudio.explain.text import Formula, Span, Tone, cut_short, pretty, symbol
from pgmstudio.i18n import _
from pgmstudio.learning.densities import beta_density, plotted_range
from pgmstudio.learning.estimates import Estimate
from pgmstudio.model.table import Floats, Table

_POINTS = 400
_MOST_LISTED = 6
_LONGEST_FRACTION = 5


def _exactly(value: float, digits: int, text: str = "") -> str:
    """
    >>> _exactly(5 / 9, 4), _exactly(0.5, 4), _exactly(0.123456789, 4)
    ('5/9 = 0.5556', '0.5', '0.1235')
    """
    text = text or short_of_one(value, digits)
    fraction = as_fraction(value) if value > 1e-6 and abs(float(text) - value) > 1e-14 else None
    return f"{fraction} = {text}" if fraction and len(fraction) <= _LONGEST_FRACTION else text


def _dirichlet(parameters: Floats) -> str:
    shown = cut_short((amount(each).replace(",", "") for each in parameters), _MOST_LISTED)
    name = "Beta" if len(parameters) == 2 else "Dir"
    return f"{name}({', '.join(shown)})"


def _update(estimate: Estimate) -> Formula:
    return [
        Span(_dirichlet(estimate.alphas[0]), Tone.FIRST),
        Span(" → "),
        Span(_dirichlet(estimate.posterior[0]), Tone.RESULT),
    ]


def _chart(pair: Estimate, title: str, peak: str) -> Chart:
    """The likelihood is scaled to an area of 1, like the densities."""
    counts, alphas, posterior = pair.counts[0], pair.alphas[0], pair.posterior[0]
    left, right = plotted_range(counts + 1, *[posterior] * bool(alphas.any() and posterior.all()))
    x = left + (right - left) * (np.arange(_POINTS) + 0.5) / _POINTS
    likelihood = Series(_("likelihood"), Tone.SECOND, x, beta_density(counts + 1, x), "dashes")
    series, marked = [likelihood], counts + 1
    points = [(_("maximum"), pair.most_likely[0, 0])] if counts.any() else []
    if alphas.all():
        series.insert(0, Series(_("prior"), Tone.FIRST, x, beta_density(alphas, x), "dots"))
    if alphas.any() and posterior.all():
        series.insert(0, Series(_("posterior"), Tone.RESULT, x, beta_density(posterior, x), "area"))
        points, marked = [(peak, pair.mode[0, 0])] if (posterior > 1).any() else [], posterior
    # A density that is unbounded at an edge would flatten the others.
    top = 1.18 * max(float(np.max(np.asarray(each.y)[3:-3])) for each in series)
    for name, at in points:
        height = min(float(beta_density(marked, np.clip([at], x[0], x[-1]))[0]), top / 1.18)
        notes = [name] * bool(at < x[-_POINTS // 5])  # At the edge it would push the axes aside.
        series.append(Series("", Tone.PLAIN, [at], [height], "points", notes=notes))
    if marked is posterior:
        mean = [pair.mean[0, 0]] * 2
        heights = [0.0, float(beta_density(posterior, np.array(mean))[0])]
        series.append(Series("", Tone.PLAIN, mean, heights, "rings", notes=[_("mean")]))
    return Chart(series, title, _("density"), x_range=(left, right), y_range=(0, top), height=170)


def _estimates(row: Estimate, names: list[str], heading: str, lit: int, digits: int) -> Listing:
    columns: dict[str, tuple[Floats, Callable[[float], str]]]
    columns = {_("count"): (row.counts[0], amount)}

    def share(value: float) -> str:
        return _exactly(value, digits)

    if row.alphas.any():
        columns = {_("prior"): (row.alphas[0], amount), **columns, _("mean"): (row.mean[0], share)}
        columns[_("mode")] = (row.mode[0], share if (row.posterior > 1).any() else _undefined)
    else:
        columns[_("maximum")] = (row.most_likely[0], share if row.counts.any() else _undefined)
    numbers = list(columns.values())

    def cell(line: int, column: int) -> str:
        values, text = numbers[column - 1]
        return text(float(values[line])) if column else names[line]

    return Listing([heading, *columns], len(names), cell, tone={lit: Tone.RESULT}.get)


def _undefined(_value: float) -> str:
    return "–"


def _evidence(row: Estimate, digits: int) -> str:
    best = Estimate(row.counts, np.zeros_like(row.alphas)).log_likelihood
    said = [
        _("The likelihood of these counts is at most {value}.").format(value=from_log(best, digits))
    ]
    if row.alphas.any():
        log = row.log_marginal_likelihood
        value = _exactly(float(np.exp(log)), digits, from_log(log, digits))
        said.append(_("Their marginal likelihood is {value}.").format(value=value))
    else:
        said.append(_("Choose a prior to see the posterior."))
    return " ".join(said)


def _news(moment: Moment, focus: Focus) -> str:
    if not moment.taken:
        return _("Before any data.")
    states = moment.rows[focus.table].child.states
    added = [pretty(states[s]) for row, s in moment.latest_cells(focus.table) if row == focus.row]
    if not added:
        message = _("After {rows}. The last adds nothing here.")
        return message.format(rows=moment.extent)
    shown = ", ".join(cut_short(added, _MOST_LISTED))
    return _("After {rows}. The last adds {states}.").format(rows=moment.extent, states=shown)


def posterior(moment: Moment, focus: Focus, digits: int) -> Explanation:
    rows = moment.rows[focus.table]
    if not isinstance(rows.family.kind, Table):
        return Explanation(
            "",
            _("A noisy node's causes are not seen, so its posterior is not a Dirichlet.")
            if rows.causes
            else _("A deterministic node has no probabilities to estimate."),
        )
    whole, at = rows.family.estimate, slice(focus.row, focus.row + 1)
    row = Estimate(whole.counts[at], whole.alphas[at])
    group = sorted({focus.state, *focus.merged})
    rest = [state for state in range(rows.width) if state not in group]
    groups = sorted([group, *([state] for state in rest)])
    merged, names = row.merged(groups), list(map(pretty, rows.child.states))
    formula: Formula = _update(row) if row.alphas.any() else []
    aggregation = ""
    if formula and len(group) > 1:
        formula += [Span("\n" + _("merged:") + " "), *_update(merged)]
        aggregation = _("Merged states add their parameters, and so their means, but not modes.")
    elif formula and len(rest) > 1:
        message = _("Plotted: {beta}, with the other states as one. Its peak is not the mode.")
        aggregation = message.format(beta=_dirichlet(row.merged([group, rest]).posterior[0]))
    labels = [" + ".join(names[state] for state in each) for each in groups]
    listing = _estimates(merged, labels, symbol(rows.child), groups.index(group), digits)
    peak = _("mode") if len(rest) == 1 else _("peak")
    title = rows.probability(focus.row, *group)
    chart = _chart(row.merged([group, rest]), title, peak) if rest else None
    text = f"{aggregation} {_evidence(merged, digits)}".strip()
    sections = [Section(chart=chart), Section(listing=listing), Section(text=text)]
    return Explanation("", _news(moment, focus), formula, sections=sections)
