"""A Gaussian as text: by its mean and covariance, in information form, or as what it is."""

import math
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.explain.equations import signed
from pgmstudio.explain.text import cut_short, symbol
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable

MOST_COMPONENTS = 3
_ROUNDING = 1e-12
_MOST_DIGITS = 12
_LONGEST_LINE = 24


class Form(Enum):
    MOMENTS = auto()
    INFORMATION = auto()

    @property
    def letters(self) -> tuple[str, str]:
        return ("m", "V") if self is Form.MOMENTS else ("ξ", "W")

    @property
    def other(self) -> "Form":
        return Form.INFORMATION if self is Form.MOMENTS else Form.MOMENTS


class Parameters(NamedTuple):
    form: Form
    vector: Floats
    matrix: Floats


def tidied(vector: Floats, matrix: Floats) -> tuple[Floats, Floats]:
    """Without what rounding has left of zeros."""
    scale = np.sqrt(np.abs(matrix.diagonal()))
    return (
        np.where(np.abs(vector) < _ROUNDING * scale, 0, vector),
        np.where(np.abs(matrix) < _ROUNDING * np.outer(scale, scale), 0, matrix),
    )


def in_form(density: Gaussian, form: Form) -> Parameters | None:
    """None where that form would need infinite numbers."""
    if form is Form.MOMENTS:
        vector, matrix = density.mean, density.covariance
    else:
        vector, matrix = density.weighted_mean, density.precision
    return None if vector is None or matrix is None else Parameters(form, *tidied(vector, matrix))


def parameters(density: Gaussian, form: Form) -> Parameters | None:
    """In that form if it has it, else in the other; None if it has neither."""
    return in_form(density, form) or in_form(density, form.other)


def nature(density: Gaussian) -> str:
    """A few words for a Gaussian that is not an ordinary one."""
    flat, exact = density.flat_directions, density.exact_directions
    if density.uninformative:
        return _("no information")
    if exact == density.dimension:
        return _("known exactly")
    parts = (
        ngettext("flat in {count} direction", "flat in {count} directions", flat) * bool(flat),
        ngettext("exact in {count} direction", "exact in {count} directions", exact) * bool(exact),
    )
    return ", ".join(p.format(count=n) for p, n in zip(parts, (flat, exact), strict=True) if p)


def brief(numbers: ArrayLike, digits: int) -> str:
    """A number, a vector or a matrix on one line, cut short if it is large.

    >>> brief([-2], 3), brief([1, 2, 3, 4], 3), brief([[1, 0.5], [0, 1]], 3)
    ('−2', '(1, 2, 3, …)', '[1  0.5; 0  1]')
    """
    array = np.asarray(numbers, float)
    if array.size == 1:
        return signed(array.item(), digits)
    if array.ndim == 1:
        shown = (signed(value, digits) for value in array.tolist())
        return f"({', '.join(cut_short(shown, MOST_COMPONENTS))})"
    if array.size > 2 * MOST_COMPONENTS:
        return _("{rows} × {columns} matrix").format(rows=len(array), columns=array.shape[1])
    return f"[{'; '.join('  '.join(signed(v, digits) for v in row) for row in array.tolist())}]"


def message_lines(density: Gaussian, digits: int, form: Form) -> list[str]:
    found = None if density.uninformative else parameters(density, form)
    lines = nature(density).split(", ") if nature(density) else []
    if density.uninformative and form is Form.INFORMATION:
        return ["ξ = 0, W = 0", *lines]
    if found is None:
        return lines
    numbers = zip(found.form.letters, found[1:], strict=True)
    vector, matrix = (f"{letter} = {brief(values, digits)}" for letter, values in numbers)
    if len(matrix) > _LONGEST_LINE:
        matrix = matrix.replace("; ", ";\n        ")
    return [vector, *matrix.splitlines(), *lines]


def mean_and_deviation(density: Gaussian, index: int, digits: int) -> tuple[str, str] | None:
    """The mean has the digits that its deviation calls for. None for a flat component."""
    if (found := density.component(index)) is None:
        return None
    mean, deviation = found[0], math.sqrt(found[1])
    if not math.isfinite(mean):  # A diverging loop has overflowed.
        return _("unknown"), signed(deviation, digits)
    if abs(mean) <= _ROUNDING * deviation:
        return "0", signed(deviation, digits)
    needed = math.ceil(math.log10(abs(mean)) - math.log10(deviation)) + 2 if deviation else 0
    enough = type(digits)(min(max(digits, needed), _MOST_DIGITS))
    return signed(mean, enough), signed(deviation, digits)


def component_text(density: Gaussian, index: int, digits: int) -> str:
    if (found := mean_and_deviation(density, index, digits)) is None:
        return _("unknown")
    return found[0] if found[1] == "0" else f"{found[0]} ± {found[1]}"


def belief_lines(density: Gaussian, digits: int, most: int = MOST_COMPONENTS) -> list[str]:
    """Each component's mean ± standard deviation."""
    if density.uninformative:
        return [nature(density)]
    count = density.dimension if density.dimension <= most else most - 1
    lines = [component_text(density, index, digits) for index in range(count)]
    rest = density.dimension - count
    return lines + [_("and {count} more").format(count=rest)] * bool(rest)


def component_name(variable: Variable, index: int, name: Callable[[Variable], str] = symbol) -> str:
    return name(variable) + f"[{index + 1}]" * (variable.dimension > 1)


def component_names(
    variables: Sequence[Variable], name: Callable[[Variable], str] = symbol
) -> list[str]:
    """
    >>> component_names([Variable(0, "x", (), dimension=2), Variable(1, "y", (), dimension=1)])
    ['x[1]', 'x[2]', 'y']
    """
    return [
        component_name(variable, index, name)
        for variable in variables
        for index in range(variable.dimension)
    ]
