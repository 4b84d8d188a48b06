import math

import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.graphs.clusters import ClusterGraph, Link
from pgmstudio.inference import queries
from pgmstudio.inference.messages import ready_arcs
from pgmstudio.model.evidence import read_evidence
from tests.support import (
    brute_force,
    by_hand,
    grid,
    marginal,
    possible,
    seeds,
)

SCHEDULES = ["parallel", "sequential", "residual"]


@pytest.mark.parametrize("arithmetic, reduce", [("sum-product", np.sum), ("max-product", np.max)])
@given(seeds)
def test_on_a_tree_each_message_follows_from_its_inputs_and_the_end_is_exact(
    arithmetic, reduce, seed
):
    model, evidence = possible(seed, "tree")
    trace = pgm.trace(model, evidence, arithmetic=arithmetic, root=list(model.variables)[-1])
    for index, step in enumerate(trace[: trace.sending.stop]):
        assert_allclose(step.result.values, by_hand(step, reduce), rtol=1e-9)
        for term in step.terms:
            if term.sender is not None:
                assert term.step < index
                assert_allclose(term.factor.values, trace[term.step].result.values)
    joint = brute_force(model, evidence)
    for name, belief in trace.beliefs_at(len(trace)).items():
        expected = marginal(model, joint, [name], reduce)
        assert_allclose(belief, expected / expected.sum(), rtol=1e-9)


@given(seeds)
def test_max_sum_is_the_logarithm_of_max_product_and_min_sum_its_negative(seed):
    model, evidence = possible(seed, "tree")
    runs = [pgm.trace(model, evidence, arithmetic=a) for a in ("max-product", "max-sum", "min-sum")]
    for product, score, energy in zip(*runs, strict=True):
        assert_allclose(np.exp(score.result.values), product.result.values, rtol=1e-9)
        assert_allclose(energy.result.values, -score.result.values)
    best = math.log(brute_force(model, evidence).max())
    assert [run.best.log_weight for run in runs] == pytest.approx([best] * 3, abs=1e-9)


@pytest.mark.parametrize("schedule", SCHEDULES)
@given(seeds)
def test_loopy_steps_can_be_read_in_any_order_and_end_on_the_query(schedule, seed):
    model, evidence = possible(seed, "factor")
    options = {"method": "belief-propagation", "schedule": schedule, "rounds": 4}
    trace = pgm.trace(model, evidence, **options)
    assume(not trace.exact)
    for index in np.random.default_rng(seed).permutation(len(trace))[:8]:
        step = trace[index]
        expected = by_hand(step, np.sum)
        assert_allclose(step.result.values, expected / expected.sum(), rtol=1e-9)
        for term in step.terms:
            if term.step is not None:
                assert_allclose(term.factor.values, trace[term.step].result.values)
    assert_allclose(
        trace.beliefs_at(len(trace)).flat, pgm.marginals(model, evidence, **options).flat
    )


def test_schedules_share_a_fixed_point_near_the_exact_answer():
    model = grid(5, strength=0.2)
    exact = pgm.marginals(model)
    runs = [pgm.marginals(model, method="belief-propagation", schedule=s) for s in SCHEDULES]
    for run in runs:
        assert run.converged
        assert_allclose(run.flat, runs[0].flat, atol=1e-6)
        assert run.log_z == pytest.approx(exact.log_z, abs=0.05)


def test_a_variable_with_many_neighbours_sends_the_same_messages_by_shared_products():
    rng = np.random.default_rng(0)
    leaves = [f"c{i}" for i in range(14)]
    tables = [(["hub", leaf], rng.random((3, 2))) for leaf in leaves] + [(leaves[:2], [1, 2, 3, 1])]
    for factors in (tables[:-1], tables):
        model = pgm.factor_graph({"hub": 3} | dict.fromkeys(leaves, 2), factors)
        trace = pgm.trace(model, {"hub": [1, 2, 3]}, root="c5", rounds=3)
        for step in (step for step in trace if step.source == 0):
            expected = by_hand(step, np.sum)
            assert_allclose(step.result.values, expected / (1 if trace.exact else expected.sum()))


def test_a_long_run_is_replayed_from_thinned_checkpoints():
    model = grid(3, strength=3)
    long, short = (pgm.trace(model, rounds=n, tolerance=0, damping=0.99) for n in (450, 333))
    assert_allclose(long.beliefs_at(len(short)).flat, short.beliefs.flat, rtol=0, atol=0)


@pytest.mark.parametrize("schedule", ["parallel", "sequential", "residual"])
def test_a_large_table_sends_the_same_messages_by_halves(schedule):
    rng, sizes = np.random.default_rng(0), dict(zip("ABCDE", (2, 3, 4, 2, 3), strict=True))
    scopes = [list("ABCDE"), list("AC"), list("EB")]
    tables = [(scope, rng.random([sizes[name] for name in scope]).ravel()) for scope in scopes]
    trace = pgm.trace(pgm.markov_network(sizes, tables), schedule=schedule, rounds=3)
    for step in trace:
        operands = [part for f in step.inputs for part in (f.values, list(f.ids))]
        if operands:
            wanted = np.einsum(*operands, list(step.result.ids))
            assert_allclose(step.result.values, wanted / wanted.sum())


class Counted(dict):
    passes = 0

    def __iter__(self):
        self.passes += 1
        return super().__iter__()


def test_finding_the_ready_messages_does_not_go_round_a_hub_for_each():
    leaves = range(1, 101)
    star = ClusterGraph(
        ((0,),) * (len(leaves) + 1), tuple(Link(0, n, (0,)) for n in leaves), (), {}
    )
    inwards, outwards = [(n, 0) for n in leaves], [(0, n) for n in leaves]
    hub = star.sepsets[0] = Counted(star.sepsets[0])
    assert ready_arcs(star, inwards[:-1]) == [outwards[-1], inwards[-1]]
    assert ready_arcs(star, inwards) == outwards
    assert ready_arcs(star, [*outwards, *inwards, *outwards[1:]]) == outwards[:1]
    assert 0 < hub.passes < 10


def test_a_traceback_does_not_read_all_the_findings_at_each_cluster():
    model = grid(6).model
    findings = Counted(read_evidence(model, dict.fromkeys(model.variables, (0.4, 0.6))))
    queries.most_probable(model, findings, method="belief-propagation")
    assert findings.passes < len(findings)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_with_loops_each_input_names_the_step_that_last_sent_it(schedule):
    trace, sent_by = pgm.trace(grid(3), schedule=schedule, rounds=4, tolerance=1e-4), {}
    for index, step in enumerate(trace):
        for cluster in (step.source, step.target):
            for term in trace.terms(cluster, index):
                assert term.step == sent_by.get((term.sender, cluster))
        sent_by[step.source, step.target] = index


@pytest.mark.parametrize("arithmetic", ["sum-product", "min-sum"])
def test_beliefs_so_far_are_the_homes_own_before_and_after_a_message_arrives(arithmetic):
    evidence = {"A": [1e308, 1.5e308], "J": 1}
    trace = pgm.trace(pgm.example("burglary"), evidence, arithmetic=arithmetic)
    for position in range(len(trace) + 1):
        for name, belief in trace.beliefs_at(position).items():
            home = trace.graph.variable_homes[trace.model.variables[name].id]
            logs = trace.belief(home, position).kind.logs
            assert_allclose(belief, np.exp(logs - np.logaddexp.reduce(logs)))


@pytest.mark.parametrize("arithmetic, reduce", [("sum-product", np.sum), ("max-product", np.max)])
def test_beliefs_from_a_large_clique_follow_the_position(arithmetic, reduce):
    rng, wide = np.random.default_rng(0), list("abcdef")
    tables = [(wide, rng.random([4] * 6)), (["f", "g"], rng.random((4, 2)))]
    model = pgm.markov_network(dict.fromkeys(wide, 4) | {"g": 2}, tables)
    trace = pgm.trace(model, method="junction-tree", arithmetic=arithmetic)
    alone, joint = tables[0][1][..., None], brute_force(model)
    for position, weights in (len(trace), joint), (0, alone), (len(trace), joint):
        for name in wide[:-1]:
            expected = marginal(model, weights, [name], reduce)
            assert_allclose(trace.beliefs_at(position)[name], expected / expected.sum())
