"""do(X = x): setting a variable, rather than seeing it."""

import functools
from dataclasses import replace

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence, hard
from pgmstudio.model.model import Model
from pgmstudio.model.table import Table


def intervened(model: Model, evidence: Evidence) -> Model:
    """The model in which each variable with a forced finding has no parents and only that state."""
    forced = tuple(
        sorted((id, finding.state or 0) for id, finding in evidence.items() if finding.forced)
    )
    return _cut(model, forced) if forced else model


@functools.lru_cache(maxsize=8)
def _cut(model: Model, forced: tuple[tuple[int, int], ...]) -> Model:
    if not model.directed:
        raise ModelError(
            _("Interventions need a Bayesian network, whose arrows can be read as causes.")
        )
    factors = dict(model.factor_by_id)
    for id, state in forced:
        variable, cpt = model.variable_by_id[id], model.cpt_of[id]
        factors[cpt.id] = replace(
            cpt, variables=(variable,), kind=Table(hard(variable, state).weights)
        )
    return model.changed(factors=factors.values())


def merely_seen(evidence: Evidence) -> Evidence:
    return {id: finding._replace(forced=False) for id, finding in evidence.items()}
