"""A graph to pass messages on, with the keys that its clusters have in a diagram."""

import functools
from collections.abc import Iterable, Mapping, Sequence

from pgmstudio.explain.text import cluster_name, pretty
from pgmstudio.graphs.clusters import ClusterGraph, bethe_graph
from pgmstudio.graphs.sketches import Fault, cluster_graph, faults, sketch_of
from pgmstudio.graphs.structure import Structure
from pgmstudio.model.document import Document
from pgmstudio.model.model import Model
from pgmstudio.model.sketch import Sketch, Wiring


class PassingGraph:
    """`roots` has the titles of the nodes that may be the root, by their keys."""

    def __init__(
        self,
        graph: ClusterGraph,
        keys: Iterable[int],
        roots: Mapping[int, str],
        faults: Sequence[Fault] = (),
    ) -> None:
        self.graph, self.keys, self.roots, self.faults = graph, list(keys), roots, faults
        self.cluster_of = {key: cluster for cluster, key in enumerate(self.keys)}
        self.takes_two_passes = graph.is_forest and not faults

    def joins(self, a: int, b: int) -> bool:
        clusters = self.cluster_of
        return a in clusters and clusters.get(b) in self.graph.sepsets[clusters[a]]


@functools.lru_cache(maxsize=1)
def of_factors(model: Model) -> PassingGraph:
    return PassingGraph(
        bethe_graph(Structure.of(model)),
        [*model.variable_by_id, *model.factor_by_id],
        {id: pretty(variable.title) for id, variable in model.variable_by_id.items()},
    )


def of_clusters(document: Document) -> PassingGraph:
    """Until the user draws, it is the Bethe graph, which has no faults to look for."""
    return _of_wiring(document.model, sketch_of(document).wiring, document.sketch is not None)


@functools.lru_cache(maxsize=1)
def _of_wiring(model: Model, wiring: Wiring, drawn: bool) -> PassingGraph:
    sketch = Sketch.unplaced(wiring)
    graph, roots = cluster_graph(model, sketch), {-n: cluster_name(n) for n in sketch.clusters}
    return PassingGraph(graph, roots, roots, faults(model, graph) if drawn else ())
