import itertools

import networkx as nx
import pytest

from pgmstudio.graphs.cliques import maximal_cliques
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.watch import Watch


def adjacency(graph):
    return {node: set(graph[node]) for node in graph}


def test_they_are_those_that_networkx_finds():
    for size, share, seed in itertools.product((0, 1, 4, 9, 16), (0.1, 0.5, 0.8, 1), range(8)):
        graph = nx.gnp_random_graph(size, share, seed)
        found = sorted(maximal_cliques(adjacency(graph)))
        assert found == sorted(map(sorted, nx.find_cliques(graph)))


def test_one_wide_clique_is_found_in_a_single_pass_which_can_be_cancelled():
    whole, checks, watch = adjacency(nx.complete_graph(300)), [], Watch()
    watch.check = lambda: checks.append(1)
    assert list(maximal_cliques(whole, watch)) == [list(range(300))] and len(checks) < 400
    (watch := Watch()).cancel()
    with pytest.raises(Cancelled):
        next(maximal_cliques(whole, watch))
