"""What one finding changes, given all the others."""

from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.separation import Condition, Influence, ancestors
from pgmstudio.inference import queries
from pgmstudio.inference.results import Beliefs
from pgmstudio.model.document import Document
from pgmstudio.model.interventions import intervened
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch


class Effect(NamedTuple):
    """`reach` has every other variable that the graph lets it change, the most changed first."""

    before: Beliefs
    after: Beliefs
    reach: list[Variable]


def effect(document: Document, id: int, watch: Watch = UNWATCHED) -> Effect:
    """Of the finding on this variable."""
    findings = document.findings
    others = {other: finding for other, finding in findings.items() if other != id}
    without = intervened(document.unforced or document.model, others)
    before = queries.marginals(without, others, watch=watch)
    after = queries.marginals(document.model, findings, watch=watch)
    # An intervention reaches its parents only by cutting them off from the findings below it.
    graph = without if id in ancestors(without, others) else document.model
    reached = Influence(graph, [id], Condition.of(others)).reached - {id}
    reach = [graph.variable_by_id[other] for other in sorted(reached)]
    reach.sort(key=lambda v: -round(float(np.abs(after[v.name] - before[v.name]).max()), 12))
    return Effect(before, after, reach)
