"""Which findings make the evidence impossible."""

import bisect
import contextlib
import math

from pgmstudio.i18n import _
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.model.errors import ImpossibleEvidence, TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_MOST_NAMED = 12


def impossible(model: Model, evidence: Evidence, watch: Watch) -> ImpossibleEvidence:
    """The error for evidence of probability 0, naming findings of which none can be spared."""
    empty, pinned_down = [id for id, found in evidence.items() if not any(found.weights)], True
    try:
        conflict = set(empty[:1] or _irreducible(model, evidence, watch))
    except TooLarge:
        conflict, pinned_down = {id for id, found in evidence.items() if 0 in found.weights}, False
    variables = [variable for id, variable in model.variable_by_id.items() if id in conflict]
    findings = [evidence[v.id].describe(v) for v in variables[:_MOST_NAMED]]
    listed = "; ".join(findings if len(variables) <= _MOST_NAMED else [*findings, "…"])
    if not variables:
        message = _("The tables give every assignment the weight 0, so there is no distribution.")
    elif not pinned_down or len(variables) > _MOST_NAMED:
        message = _("The evidence is impossible. The conflict is among these findings: {findings}.")
    elif len(variables) == 1:
        message = _("The evidence is impossible: {findings} has probability 0.")
    else:
        message = _("The evidence is impossible. These findings conflict: {findings}.")
    return ImpossibleEvidence(message.format(findings=listed), [v.name for v in variables])


def require_possible(model: Model, evidence: Evidence, watch: Watch) -> None:
    """For a run that would find out only at its end. A model too large to check passes."""
    with contextlib.suppress(TooLarge):
        zeros = any(0 in finding.weights for finding in evidence.values()) or not model.has_arrows
        if zeros and junction_tree(model).log_z(evidence, watch) == -math.inf:
            raise impossible(model, evidence, watch)


def _irreducible(model: Model, evidence: Evidence, watch: Watch) -> list[int]:
    engine = junction_tree(model)
    needed: list[int] = []
    candidates = [id for id, finding in evidence.items() if 0 in finding.weights]

    def clashes_with_first(count: int) -> bool:
        subset = {id: evidence[id] for id in [*needed, *candidates[:count]]}
        return engine.log_z(subset, watch) == -math.inf

    # The last finding of the shortest clashing prefix is needed; then look again before it.
    while candidates and len(needed) <= _MOST_NAMED:
        count = bisect.bisect_left(range(len(candidates)), True, key=clashes_with_first)
        needed += candidates[:count][-1:]
        candidates = candidates[: max(count - 1, 0)]
    return needed + candidates
