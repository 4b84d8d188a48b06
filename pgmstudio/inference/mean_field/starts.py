"""Where mean field starts. A q that allows anything impossible has the bound -inf for ever."""

import math

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.conflicts import impossible
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.inference.mean_field.ascent import Ascent
from pgmstudio.inference.sampling.support import Support, members
from pgmstudio.model.errors import ImpossibleEvidence, ModelError
from pgmstudio.model.evidence import Evidence, Finding
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


def begin(ascent: Ascent, given: Evidence, seed: int | None, watch: Watch) -> bool:
    """Start from the `given` weights; elsewhere uniformly or, with a seed, at random.

    If zeros rule that out, start from one possible assignment that it allows, and return False.
    """
    layout, evidence = ascent.layout, ascent.evidence
    count = layout.state_count
    weights = (
        np.ones(count) if seed is None else np.random.default_rng(seed).exponential(size=count)
    )
    allowed = dict(evidence)
    for id, start in given.items():
        if id in evidence and evidence[id].state is not None:
            continue
        rows = slice(layout.state_starts[id], layout.state_starts[id] + len(start.weights))
        weights[rows] = start.weights
        allowed[id] = Finding(tuple((weights[rows] * ascent.likelihoods[rows]).tolist()))
        if not any(allowed[id].weights):
            message = _("The start gives {name} no state that it can have.")
            raise ModelError(message.format(name=ascent.model.variable_by_id[id].name))
    if ascent.start(weights) > -math.inf:
        return True
    try:
        states = _possible(ascent, allowed, seed, watch)
    except ImpossibleEvidence:
        if not given:
            raise
        _possible(ascent, evidence, seed, watch)
        raise ModelError(_("Every assignment that the start allows has probability 0.")) from None
    point = np.zeros(count)
    point[[at + state for at, state in zip(layout.state_starts.values(), states, strict=True)]] = 1
    ascent.start(point)
    return False


def _possible(ascent: Ascent, allowed: Evidence, seed: int | None, watch: Watch) -> list[int]:
    """The start matters greatly, so without a seed it is the best, if that is quick to find."""
    model = ascent.model
    if seed is None and junction_tree(model).is_affordable(allowed, watch):
        best, log_weight = junction_tree(model).most_probable(allowed, watch)
        if log_weight == -math.inf:
            raise impossible(model, allowed, watch)
        return [best[id] for id in model.variable_by_id]
    support, seed = Support(model, allowed, watch), seed or 0
    # Leaning finds higher optima, but so few different ones that odd seeds go without.
    leaning = None if seed % 2 else _leaning(ascent, support, watch)
    found = support.start(np.random.default_rng(seed), watch, leaning=leaning)
    return [int(state) for state in found]


def _leaning(ascent: Ascent, support: Support, watch: Watch) -> Floats:
    """Towards the states that mean field favours when zeros are merely costly."""
    q, starts = ascent.softened(watch), ascent.layout.state_starts.values()
    rows = (at + np.array(members(each)) for at, each in zip(starts, support.domains, strict=True))
    return np.array([(q[each].argmax() + 0.5) / len(each) for each in rows])
