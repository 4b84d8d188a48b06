"""The constraints of each kind, for a model that was assembled whole rather than by edits."""

from collections import Counter

from pgmstudio.i18n import _
from pgmstudio.model.cycles import check_acyclic
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Kind, Model


def checked(model: Model) -> Model:
    model.check_size()
    if len({*model.variable_by_id, *model.factor_by_id}) < len(model.variables) + len(
        model.factors
    ):
        raise ModelError(_("Two variables or factors have the same id."))
    if model.kind is not Kind.CHAIN_GRAPH and any(
        f.conditional != model.directed for f in model.factors
    ):
        raise ModelError(
            _("A Bayesian network has only conditional tables, and an undirected model none.")
        )
    if model.has_arrows:
        _check_arrows(model)
    for id, touching in model.factors_of.items() if model.kind is Kind.FORNEY_GRAPH else ():
        if len(touching) > 2:
            message = _("In a Forney graph {name} is an edge, so it has at most two factors.")
            raise ModelError(message.format(name=model.variable_by_id[id].name))
    return model


def _check_arrows(model: Model) -> None:
    variables = model.variable_by_id
    tables = Counter(factor.ids[-1] for factor in model.factors if factor.conditional)
    for id, variable in variables.items():
        if tables[id] != 1:
            message = _("{name} needs exactly one conditional table.")
            raise ModelError(message.format(name=variable.name))
    for parent, child in model.arrows if model.potentials else ():
        if parent in model.linked[child]:
            message = _(
                "A potential joins {child} to its parent {parent}. Two variables have an arrow or "
                "an undirected edge, not both; put the parent's effect in the table of {child}."
            )
            names = {"child": variables[child].name, "parent": variables[parent].name}
            raise ModelError(message.format(**names))
    check_acyclic(model)
