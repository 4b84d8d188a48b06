"""Choosing the trace that suits a cluster graph."""

from collections.abc import Iterable

from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.traces.listed import TreeTrace
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.rounds import LoopyTrace, exact_beliefs
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch


def propagate(
    model: Model,
    evidence: Evidence,
    arithmetic: Arithmetic,
    graph: ClusterGraph,
    roots: Iterable[int],
    options: LoopyOptions,
    watch: Watch,
    *,
    valid: bool = True,
    compare: bool = False,
) -> MessageTrace:
    """Two passes on a valid forest, and rounds otherwise; `compare` finds their errors."""
    watch.check()
    if graph.is_forest and valid:
        return TreeTrace(model, evidence, arithmetic, graph, roots, watch)
    reference = exact_beliefs(model, evidence, arithmetic, watch) if compare else None
    return LoopyTrace(model, evidence, arithmetic, graph, roots, options, watch, reference)
