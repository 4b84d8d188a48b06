"""The constraints of each kind, for a model that was assembled whole rather than by edits."""

from pgmstudio.i18n import _
from pgmstudio.model.cycles import ordered_components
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
    for id, variable in model.variable_by_id.items():
        touching = model.factors_of[id]
        if model.has_arrows and sum(f.conditional and f.ids[-1] == id for f in touching) != 1:
            raise ModelError(
                _("{name} needs exactly one conditional table.").format(name=variable.name)
            )
        if model.kind is Kind.FORNEY_GRAPH and len(touching) > 2:
            raise ModelError(
                _("In a Forney graph {name} is an edge, so it has at most two factors.").format(
                    name=variable.name
                )
            )
    if model.has_arrows:
        ordered_components(model)
    return model
