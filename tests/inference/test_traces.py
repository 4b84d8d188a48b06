"""Every trace follows from its own inputs, and ends on the answer that the query gives."""

import math

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.graphs.triangulation import Heuristic
from pgmstudio.inference.traces.steps import Action
from pgmstudio.model.evidence import read_evidence
from tests.support import (
    brute_force,
    by_hand,
    grid,
    marginal,
    possible,
    seeds,
    weight_of,
)

RUNS = {
    "enumeration": {"method": "enumeration"},
    "elimination": {"method": "elimination"},
    "pruned": {"method": "elimination", "prune": True},
    "sum-product form": {"method": "junction-tree"},
    "division form": {"method": "junction-tree", "division": True},
}


def check_each_step(trace, reduce):
    for index, step in enumerate(trace):
        if step.action not in (Action.DECIDE, Action.EVALUATE):
            expected = by_hand(step, reduce)
            assert_allclose(
                step.result.values, expected / (expected.sum() if step.normalised else 1), rtol=1e-9
            )
        for term in step.terms:
            if term.step is not None and not getattr(trace, "division", False):
                assert term.step < index
                assert_allclose(term.factor.values, trace[term.step].result.values)


@pytest.mark.parametrize("run", RUNS)
@given(seeds)
def test_a_joint_query(run, seed):
    model, evidence = possible(seed, most=5)
    query = list(model.variables)[::-2]
    trace = pgm.trace(model, evidence, query=query, **RUNS[run])
    check_each_step(trace, np.sum)
    assert list(trace[-1].result.scope) == query
    assert_allclose(trace[-1].result.values, pgm.joint(model, query, evidence).values, rtol=1e-9)


@pytest.mark.parametrize("run", RUNS)
@given(seeds)
def test_map(run, seed):
    model, evidence = possible(seed, most=5)
    trace = pgm.trace(model, evidence, arithmetic="max-product", **RUNS[run])
    check_each_step(trace, np.max)
    joint = brute_force(model, evidence)
    assert weight_of(model, joint, trace.best.assignment) == pytest.approx(joint.max())
    assert trace.best.log_weight == pytest.approx(pgm.most_probable(model, evidence).log_weight)


@given(seeds)
def test_any_order_gives_z(seed):
    model, evidence = possible(seed)
    shuffled = np.random.default_rng(seed).permutation(list(model.variables)).tolist()
    for order in (shuffled, *Heuristic):
        last = pgm.trace(model, evidence, method="elimination", order=order)[-1]
        assert last.result.values == pytest.approx(brute_force(model, evidence).sum())


@pytest.mark.parametrize("division", [False, True])
@given(seeds)
def test_calibrated_cliques_hold_their_marginals_and_reused_messages_are_unchanged(division, seed):
    model, evidence = possible(seed)
    trace = pgm.trace(model, evidence, method="junction-tree", division=division, root="v0")
    joint = brute_force(model, evidence)
    for clique in range(len(trace.graph.scopes)):
        belief = trace.belief(clique, len(trace))
        assert_allclose(belief.values, marginal(model, joint, belief.scope), rtol=1e-9)
    fewer = dict(list(evidence.items())[1:])
    earlier = pgm.trace(model, fewer, method="junction-tree", division=division, root="v0")
    reused = trace.reused(read_evidence(model.model, fewer))
    for index, arc in zip(trace.sending, trace.arcs, strict=True):
        if arc in reused:
            assert_allclose(trace[index].result.values, earlier[index].result.values)


def test_one_finding_at_the_end_of_a_chain_of_cliques_leaves_half_the_messages():
    trace = pgm.trace(pgm.example("extended-student"), {"C": 0}, method="junction-tree")
    assert len(trace.reused({})) == 4 and len(trace.arcs) == 8


@given(seeds)
def test_sending_whatever_is_ready_ends_exact_on_a_tree(seed):
    model, evidence = possible(seed, "tree", most=4)
    rng, names, sent = np.random.default_rng(seed), list(model.variables), []
    while ready := (trace := pgm.trace(model, evidence, send=sent)).ready(len(trace)):
        assert not trace.exact
        sent.append(
            [
                names[c] if c < len(names) else c - len(names)
                for c in ready[rng.integers(len(ready))]
            ]
        )
    assert trace.exact
    for name, belief in pgm.marginals(model, evidence).items():
        assert_allclose(trace.beliefs[name], belief, rtol=1e-9)


@given(seeds)
def test_k_best_are_the_best_rows_of_the_joint(seed):
    model, evidence = possible(seed)
    joint = brute_force(model, evidence)
    ranking = pgm.k_best(model, evidence, k=7)
    expected = np.sort(joint[joint > 0])[::-1][:7]
    assert_allclose([math.exp(best.log_weight) for best in ranking], expected)
    assert_allclose([weight_of(model, joint, best.assignment) for best in ranking], expected)
    assert len({tuple(best.assignment.values()) for best in ranking}) == len(ranking)


@pytest.mark.parametrize("options", [*RUNS.values(), {}, {"method": "cluster-graph"}, {"send": []}])
def test_impossible_evidence_is_refused_before_any_step(options):
    with pytest.raises(pgm.ImpossibleEvidence):
        pgm.trace(pgm.example("asia"), {"tub": "yes", "either": "no"}, **options)


@pytest.mark.parametrize(
    "order, reason",
    [
        ("DISD", "repeats D"),
        ("DI", "leaves out S, L"),
        ("DISLG", "eliminates G"),
        ("DISQ", "no variable"),
    ],
)
def test_a_bad_order_is_explained(order, reason):
    with pytest.raises(pgm.ModelError, match=reason):
        pgm.trace(pgm.example("student"), method="elimination", query="G", order=list(order))


def test_an_order_whose_tables_would_not_fit_is_refused_naming_the_step():
    leaves = [f"c{i}" for i in range(40)]
    star = pgm.markov_network(
        dict.fromkeys(["hub", *leaves], 2), [(["hub", c], [1, 2, 3, 4]) for c in leaves]
    )
    with pytest.raises(pgm.TooLarge, match=r"step 1 eliminates hub.*16 TiB"):
        pgm.trace(star, method="elimination", order=["hub", *leaves])
    with pytest.raises(pgm.TooLarge):
        pgm.trace(grid(7), method="enumeration")


def test_a_trace_switches_to_logarithms_when_it_reaches_an_underflow():
    children = [f"c{i}" for i in range(801)]
    tables = [("R", [0.5, 0.5]), *((["R", child], [0.9, 0.1, 0.1, 0.9]) for child in children)]
    model = pgm.bayesian_network(dict.fromkeys(["R", *children], 2), tables)
    evidence = {child: int(i >= 400) for i, child in enumerate(children)}
    trace = pgm.trace(model, evidence, method="elimination", query="R")
    assert trace[-1].result.values[1] == pytest.approx(0.9) and trace.log_z == pytest.approx(
        -963.8714
    )
