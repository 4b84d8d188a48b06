import itertools

import networkx as nx
import numpy as np
from hypothesis import assume, given

import pgmstudio as pgm
from pgmstudio.graphs.separation import Condition, Influence
from pgmstudio.model.evidence import read_evidence
from tests.support import brute_force, marginal, random_model, seeds


def question(seed, model):
    assume(len(model.variables) > 1)
    rng = np.random.default_rng(seed)
    x, y, *rest = map(str, rng.permutation(list(model.variables)))
    return x, y, [name for name in rest if rng.random() < 0.4]


@given(seeds)
def test_agrees_with_networkx_and_the_trail_is_active(seed):
    model = random_model(seed, "bayesian", most=10)
    x, y, given = question(seed, model)
    ids = {name: variable.id for name, variable in model.variables.items()}
    observed = {ids[name] for name in given}
    dag = nx.DiGraph(model.model.edges)
    dag.add_nodes_from(ids.values())
    verdict = pgm.separated(model, [x], [y], given=given)
    assert verdict == nx.is_d_separator(dag, {ids[x]}, {ids[y]}, observed)
    trail = Influence(model.model, [ids[x]], Condition(observed)).trail_to([ids[y]])
    assert bool(trail) != verdict and len(set(trail)) == len(trail)
    assert all(dag.has_edge(a, b) or dag.has_edge(b, a) for a, b in itertools.pairwise(trail))
    for a, b, c in zip(trail, trail[1:], trail[2:], strict=False):
        if dag.has_edge(a, b) and dag.has_edge(c, b):
            assert observed & {b, *nx.descendants(dag, b)}
        else:
            assert b not in observed


@given(seeds)
def test_every_separation_holds_numerically(seed):
    model = random_model(seed)
    x, y, given = question(seed, model)
    assume(pgm.separated(model, x, y, given))
    table = marginal(model, brute_force(model), [x, y, *given])
    left = table * table.sum(axis=(0, 1))
    right = table.sum(axis=1, keepdims=True) * table.sum(axis=0, keepdims=True)
    np.testing.assert_allclose(left, right, rtol=1e-9)


def test_soft_and_negative_findings_open_a_collider_but_do_not_block():
    model = pgm.example("student").model

    def connected(x, y, evidence):
        condition = Condition.of(read_evidence(model, evidence))
        return model.variables[y].id in Influence(model, [model.variables[x].id], condition).reached

    assert not connected("D", "I", {})
    for finding in ([1, 1, 0], [0.2, 0.5, 0.3]):
        assert connected("D", "I", {"G": finding}) and connected("D", "L", {"G": finding})
    assert connected("D", "I", {"L": "weak"})
    assert not connected("D", "L", {"G": "A"})


def test_undirected_separation():
    model = pgm.example("misconception")
    assert not pgm.separated(model, "A", "C", given=["B"])
    assert pgm.separated(model, "A", "C", given=["B", "D"])
