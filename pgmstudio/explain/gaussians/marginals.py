"""Gaussian marginals and joints as tables, equations and charts."""

import bisect
import itertools
import math
from collections.abc import Mapping, Sequence

import numpy as np

from pgmstudio.explain.equations import Equation, Written, signed, written
from pgmstudio.explain.gaussians.outlines import chart
from pgmstudio.explain.gaussians.words import (
    Form,
    component_name,
    component_names,
    in_form,
    mean_and_deviation,
    nature,
    parameters,
)
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import from_log
from pgmstudio.explain.text import Span, Tone, cut_short, listed, symbol
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.gaussian.independence import Covariation
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable

Beliefs = Mapping[str, Gaussian]

_MOST_COLUMNS = 24


def written_out(
    density: Gaussian, name: str, digits: int, form: Form, tone: Tone
) -> list[Equation]:
    """Its parameters or, where it has neither form, the equations that it stands for."""
    if found := parameters(density, form):
        vector, matrix = (written(numbers, digits, tone) for numbers in found[1:])
        first, second = (Span(letter, tone) for letter in found.form.letters)
        return [[first, Span("="), vector, Span("  "), second, Span("="), matrix]]
    matrix_, values, variances = density.equations()
    sides: list[Span | Written] = [
        written(matrix_, digits, tone),
        Span(name),
        Span("="),
        written(values, digits, tone),
    ]
    noise: list[Span | Written] = [
        Span(_("+ noises of variances")),
        written(variances, digits, tone),
    ]
    return [sides + noise * bool(variances.any())]


def form_note(density: Gaussian, form: Form) -> str:
    """What is unusual about it, and why it may not be written in the form asked for."""
    if density.uninformative:
        return _("No information: every value is as likely as any other, so W = 0.")
    if not (text := nature(density)):
        return ""
    if in_form(density, form):
        singular = _("V is singular") if form is Form.MOMENTS else _("W is singular")
        return _("It is {nature}, so {singular}.").format(nature=text, singular=singular)
    if not parameters(density, form):
        reason = _("It is {nature}, so neither V nor W exists: it is written as equations.")
    elif form is Form.MOMENTS:
        reason = _("It is {nature}, so V does not exist: it is written in information form.")
    else:
        reason = _("It is {nature}, so W does not exist: it is written by m and V.")
    return reason.format(nature=text)


def _cells(density: Gaussian, index: int, digits: int) -> tuple[str, str]:
    return mean_and_deviation(density, index, digits) or (_("unknown"), "∞")


def marginals_listing(
    model: Model,
    beliefs: Beliefs,
    digits: int,
    lit: Variable | None = None,
    exact: Beliefs | None = None,
) -> Listing:
    """A row for each component, worked out when it is looked at."""
    variables = list(model.variables.values())
    starts = [0, *itertools.accumulate(variable.dimension for variable in variables)]

    def place(row: int) -> tuple[Variable, int]:
        number = bisect.bisect_right(starts, row) - 1
        return variables[number], row - starts[number]

    def cell(row: int, column: int) -> str:
        variable, index = place(row)
        if not column:
            return component_name(variable, index)
        density = (exact if exact and column > 2 else beliefs)[variable.name]
        return _cells(density, index, digits)[(column - 1) % 2]

    headings = ["", _("mean"), _("sd")] + [_("exact mean"), _("exact sd")] * bool(exact)
    return Listing(
        headings,
        starts[-1],
        cell,
        tone=lambda row: Tone.FIRST if place(row)[0] == lit else None,
        focus=starts[variables.index(lit)] if lit else None,
    )


def marginal_section(
    heading: str,
    variable: Variable,
    belief: Gaussian,
    others: Sequence[tuple[str, Tone, Gaussian]],
    digits: int,
    form: Form = Form.MOMENTS,
) -> Section:
    """`others` are drawn beside it, and its name goes into the heading."""
    curves = [(symbol(variable) * bool(others), Tone.FIRST, belief), *others]
    return Section(
        heading.format(name=symbol(variable)),
        form_note(belief, form),
        equations=written_out(belief, symbol(variable), digits, form, Tone.PLAIN)
        * (not belief.uninformative),
        chart=chart(curves, component_names([variable])[:2]),
    )


def _correlation(covariance: np.ndarray, names: Sequence[str], digits: int) -> str:
    scale = math.sqrt(covariance[0, 0]) * math.sqrt(covariance[1, 1])
    if not scale:
        return ""
    text = _("The correlation of {a} and {b} is {value}.")
    return text.format(a=names[0], b=names[1], value=signed(covariance[0, 1] / scale, digits))


def joint_sections(variables: Sequence[Variable], joint: Gaussian, digits: int) -> list[Section]:
    """The ellipse is of the first two variables' first components, or of one variable's two."""
    names = component_names(variables)
    shown = [0, variables[0].dimension] if len(variables) > 1 else list(range(len(names)))[:2]
    pair = [names[index] for index in shown]
    picture = chart([("", Tone.FIRST, joint.marginal(shown))], pair)
    heading = _("Joint of {names}").format(names=listed(map(symbol, variables)))
    if (found := in_form(joint, Form.MOMENTS)) is None:
        stacked = f"({', '.join(cut_short(names, 6))})"
        equations = written_out(joint, stacked, digits, Form.MOMENTS, Tone.PLAIN)
        return [
            Section(heading, form_note(joint, Form.MOMENTS), chart=picture, equations=equations)
        ]
    numbers = np.column_stack([found.vector, found.matrix])

    def cell(row: int, column: int) -> str:
        return signed(numbers[row, column - 1], digits) if column else names[row]

    remarks = [
        _correlation(found.matrix[np.ix_(shown, shown)], pair, digits) if len(pair) > 1 else "",
        form_note(joint, Form.MOMENTS),
    ]
    columns = names[:_MOST_COLUMNS]
    text = _("Means and covariances:")
    if len(columns) < len(names):
        text = _("Means, and the first {count} columns of covariances:").format(count=len(columns))
    return [
        Section(heading, " ".join(filter(None, remarks)), chart=picture),
        Section(text=text, listing=Listing(["", _("mean"), *columns], len(names), cell)),
    ]


def evidence_density(model: Model, log_z: float, exact: bool, findings: int) -> list[str]:
    """For the status bar. Where a direction stays flat, there is no such number."""
    if not math.isfinite(log_z) or (model.has_arrows and not findings) or not model.variables:
        return []
    name = _("density of the evidence") if model.has_arrows else "Z"
    return [f"{name} {'=' if exact else '≈'} {from_log(log_z)}"]


def covariation_listing(model: Model, found: Covariation) -> Listing:
    """The row of the strongest correlation is marked."""
    xs, ys = (
        component_names([model.variable_by_id[id] for id in ids])
        for ids in (found.statement.xs, found.statement.ys)
    )
    strongest = None if found.holds else int(np.abs(found.correlations).argmax())

    def cell(row: int, column: int) -> str:
        x, y = divmod(row, len(ys))
        numbers = (found.covariances, found.correlations)
        return signed(numbers[column - 1][x, y], 4) if column else f"{xs[x]}, {ys[y]}"

    headings = ["", _("covariance"), _("correlation")]
    return Listing(headings, len(xs) * len(ys), cell).at(strongest)
