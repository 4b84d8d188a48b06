import networkx as nx
import numpy as np
from hypothesis import given

from pgmstudio.graphs.clusters import clique_tree, quickest_tree
from pgmstudio.graphs.structure import Structure
from pgmstudio.graphs.triangulation import EliminationGraph, Heuristic, triangulate
from tests.support import seeds


def random_structure(seed):
    rng = np.random.default_rng(seed)
    sizes = {id: int(rng.integers(2, 9)) for id in range(14)}
    return Structure(
        sizes, [tuple(rng.permutation(14)[: rng.integers(1, 5)].tolist()) for _ in range(12)]
    )


@given(seeds)
def test_cliques_are_maximal_and_trees_have_running_intersection(seed):
    structure = random_structure(seed)
    steps = triangulate(structure)
    filled = nx.Graph(structure.neighbours())
    filled.add_edges_from(edge for step in steps for edge in step.fill)
    tree = clique_tree(structure, steps)
    assert set(map(frozenset, tree.scopes)) == set(nx.chordal_graph_cliques(filled))
    for each in (
        tree,
        quickest_tree(structure, steps),
        clique_tree(structure, steps, merged=False),
    ):
        assert each.is_forest
        for scope, home in zip(structure.scopes, each.factor_homes, strict=True):
            assert set(scope) <= set(each.scopes[home])
        for id in structure.sizes:
            holding = nx.Graph((a, b) for a, b, sepset in each.links if id in sepset)
            holding.add_nodes_from(c for c, scope in enumerate(each.scopes) if id in scope)
            assert nx.is_tree(holding)


@given(seeds)
def test_greedy_always_takes_a_cheapest_variable(seed):
    structure = random_structure(seed)
    for heuristic in Heuristic:
        replay = EliminationGraph(structure)
        for step in EliminationGraph(structure).greedy(heuristic):
            costs = {id: replay.cost(id, heuristic) for id in replay.adjacent}
            assert costs[step.variable] == min(costs.values())
            replay.eliminate(step.variable)
