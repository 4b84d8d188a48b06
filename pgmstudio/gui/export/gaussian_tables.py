"""Gaussian marginals, joints and nodes as tables to export."""

import math
from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.gaussians.words import Form, component_names, in_form, nature
from pgmstudio.gui.editors.gaussian_node import node_entries
from pgmstudio.gui.export.tables import Records, Value
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.gaussian.query import GaussianBeliefs
from pgmstudio.model.errors import Error
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import giving_way


def _names(variable: Variable) -> list[str]:
    return component_names([variable], lambda each: each.name)


def of_marginals(model: Model, beliefs: GaussianBeliefs) -> Records:
    """A component of which nothing is known has no mean, and an infinite variance."""
    rows: list[list[Value]] = [
        [name, *(beliefs[variable.name].component(index) or ("", math.inf))]
        for variable in giving_way(model.variables.values())
        for index, name in enumerate(_names(variable))
    ]
    headings = [_("mean"), _("variance")]
    if not beliefs.exact:
        headings = [_("approximate mean"), _("approximate variance")]
    return Records([_("variable"), *headings], 1, len(rows), rows)


def of_joint(variables: Sequence[Variable], joint: Gaussian) -> Records:
    if (found := in_form(joint, Form.MOMENTS)) is None:
        raise Error(
            _("This joint has no covariance matrix: {nature}.").format(nature=nature(joint))
        )
    names = [name for variable in variables for name in _names(variable)]
    numbers = np.column_stack([found.vector, found.matrix]).tolist()
    rows = [[name, *row] for name, row in zip(names, numbers, strict=True)]
    return Records([_("variable"), _("mean"), *names], 1, len(rows), rows)


def of_node(factor: Factor) -> Records:
    lines: list[list[Value]] = [
        [entry.title, *row]
        for entry in node_entries(factor)
        for row in np.atleast_2d(entry.numbers).tolist()
    ]
    if not lines:
        raise Error(_("This node has no numbers of its own."))
    width = max(map(len, lines))
    rows = [[*line, *[""] * (width - len(line))] for line in lines]
    return Records([factor.title, *map(str, range(1, width))], 1, len(rows), rows)
