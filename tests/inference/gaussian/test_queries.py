import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.cli import main
from tests.inference.gaussian.oracles import RandomGraph, conditioned, random_network

PROPAGATION = "belief-propagation"


def check_graph(seed, loops, method):
    graph = RandomGraph(seed, loops)
    places, mean, covariance = graph.solve()
    beliefs = pgm.marginals(graph.model, graph.evidence, method=method)
    assert beliefs.exact
    for name, place in places.items():
        belief, block = beliefs[name], covariance[place, place]
        assert belief.flat_directions == np.linalg.matrix_rank(block, max(1e20, block.max() / 1e13))
        assert (np.isinf(belief.variances) == (block.diagonal() > 1e20)).all()
        for number in np.flatnonzero(block.diagonal() < 1e20):
            wanted = mean[place][number], block[number, number]
            assert_allclose(belief.component(number), wanted, rtol=1e-7, atol=1e-8)
        if belief.proper:
            assert_allclose(belief.covariance, block, rtol=1e-7, atol=1e-8)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize(("loops", "method"), [(False, PROPAGATION), (True, "junction-tree")])
def test_exact_flat_and_singular_parts_agree_with_long_decimals(seed, loops, method):
    check_graph(seed, loops, method)


@pytest.mark.parametrize("seed", [847, 2221, 2860, 4055, 4668, 4727])
def test_an_exact_value_of_zero_invents_no_direction_or_contradiction(seed):
    check_graph(seed, True, "junction-tree")


@pytest.mark.parametrize("seed", [1031, 1731, 13821, 15772, 16207, 21626])
def test_rounding_that_builds_up_over_several_steps_invents_no_direction(seed):
    check_graph(seed, True, "junction-tree")


@pytest.mark.parametrize("seed", [21928, 32327, 34477, 58440])
def test_a_coefficient_left_by_cancellation_invents_no_direction_later(seed):
    check_graph(seed, True, "junction-tree")


def test_exact_rows_of_unequal_rounding_leave_no_trace_that_passes_for_a_direction():
    check_graph(111826, True, "junction-tree")


@pytest.mark.parametrize("seed", range(10))
def test_a_gain_that_is_only_nearly_singular_loses_no_direction(seed):
    rng = np.random.default_rng(seed)
    left, right, turn = np.linalg.qr(rng.normal(size=(3, 3, 3)))[0]
    gains, value = [turn, left @ np.diag([1, 0.5, 1e-8]) @ right, turn], rng.normal(size=3)
    nodes = [(list(pair), pgm.gain(g)) for pair, g in zip(["ab", "bc", "cd"], gains, strict=True)]
    model = pgm.gaussian_graph(dict.fromkeys("abcd", 3), nodes)
    belief = pgm.marginals(model, {"d": np.linalg.multi_dot(gains) @ value})["a"]
    assert_allclose(belief.mean, value, atol=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_networks_agree_with_conditioning_the_joint(seed):
    model, places, mean, covariance = random_network(seed)
    rng = np.random.default_rng(seed)
    evidence = {name: rng.normal(size=len(places[name])) for name in ("v2", "v5")}
    seen = np.concatenate([places[name] for name in evidence])
    mean, covariance, log = conditioned(
        mean, covariance, seen, np.concatenate([*evidence.values()])
    )
    for asked in (model, pgm.convert(model, "forney")):
        beliefs = pgm.marginals(asked, evidence)
        assert beliefs.exact
        assert beliefs.log_z == pytest.approx(log)
        for name, own in places.items():
            assert_allclose(beliefs[name].mean, mean[own], atol=1e-9)
            assert_allclose(beliefs[name].covariance, covariance[np.ix_(own, own)], atol=1e-9)
    both = np.concatenate([places["v4"], places["v0"]])
    together = pgm.joint(model, ["v4", "v0"], evidence)
    assert_allclose(together.covariance, covariance[np.ix_(both, both)], atol=1e-9)
    assert_allclose(together.precision @ together.covariance, np.eye(len(both)), atol=1e-9)
    assert_allclose(together.weighted_mean, together.precision @ mean[both], atol=1e-9)


@pytest.mark.parametrize("schedule", ["parallel", "sequential", "residual"])
@pytest.mark.parametrize("damping", [0, 0.3])
def test_loops_converge_to_the_right_means_and_say_they_are_approximate(schedule, damping):
    model, places, *_ = random_network(4)
    evidence, options = (
        {"v5": np.ones(len(places["v5"]))},
        {"schedule": schedule, "damping": damping},
    )
    exact = pgm.marginals(model, evidence)
    loopy = pgm.marginals(model, evidence, method=PROPAGATION, **options)
    assert loopy.converged
    assert not loopy.exact
    assert max(np.abs(loopy[name].variances - exact[name].variances).max() for name in exact) > 1e-3
    trace = pgm.trace(model, evidence, compare=True, **options)
    assert trace.convergence == loopy.convergence
    assert trace.errors[-1] < 1e-6 < trace.variance_errors[-1]
    for name in exact:
        assert_allclose(loopy[name].mean, exact[name].mean, atol=1e-6)
        assert_allclose(trace.beliefs[name].covariance, loopy[name].covariance, atol=1e-12)
    assert not pgm.marginals(model, evidence, method=PROPAGATION, rounds=1, **options).converged


@pytest.mark.parametrize("seed", [207, 240, 493, 723, *range(20)])
def test_a_loopy_run_that_says_it_converged_has_the_right_means(seed):
    graph = RandomGraph(seed, loops=True)
    exact = pgm.marginals(graph.model, graph.evidence)
    loopy = pgm.marginals(graph.model, graph.evidence, method=PROPAGATION)
    for name in exact if loopy.converged else ():
        assert loopy[name].flat_directions == exact[name].flat_directions
        if exact[name].proper:
            assert_allclose(loopy[name].mean, exact[name].mean, atol=1e-5)


@pytest.mark.parametrize("seed", [82, 744])
def test_damping_invents_no_contradiction(seed):
    graph = RandomGraph(seed, loops=True)
    assert not pgm.marginals(graph.model, graph.evidence, method=PROPAGATION, damping=0.4).exact


def test_flat_messages_round_a_loop_stall_it():
    nodes = [(["X", "Y"], pgm.gain(1)), (["Y", "Z", "X"], "addition"), ("Z", pgm.normal(3, 1))]
    model = pgm.gaussian_graph(dict.fromkeys("XYZ", 1), nodes)
    assert pgm.marginals(model)["Z"].component(0) == (0, 0)
    for run in (pgm.marginals(model, method=PROPAGATION), pgm.trace(model).beliefs):
        assert run.convergence.stalled
        assert not run.converged


def test_each_loopy_message_from_a_variable_is_the_product_of_its_inputs():
    for step in pgm.trace(random_network(3)[0], rounds=4):
        if not step.to_variable and step.inputs:
            assert_allclose(
                step.result.precision, sum(m.precision for m in step.inputs), atol=1e-12
            )


def adder():
    return pgm.gaussian_graph(
        dict.fromkeys("XYZ", 1),
        [("X", pgm.normal(1, 4)), ("Y", pgm.normal(2, 1)), (["X", "Y", "Z"], "addition")],
    )


def test_the_messages_of_an_addition_are_the_textbook_ones():
    trace = pgm.trace(adder(), {"Z": 8}, root="Z")
    sent = {
        step.variable.name: step for step in trace if step.to_variable and step.factor.name == "+"
    }
    assert_allclose([sent[name].result.component(0) for name in "XYZ"], [(6, 1), (7, 4), (3, 5)])
    assert [each.variable.name for each in sent["Z"].incoming] == ["X", "Y"]
    assert trace.exact
    assert trace.beliefs_at(0)["X"].uninformative
    assert trace.beliefs["X"].component(0) == pytest.approx((5, 0.8))
    assert trace.beliefs["Z"].precision is None
    assert trace.log_z == pytest.approx(-2.5 - math.log(10 * math.pi) / 2)


def test_messages_can_be_picked():
    trace = pgm.trace(adder(), send=[(0, "X"), ("X", 2), (2, "Z")])
    assert not trace.exact
    assert trace[2].result.uninformative
    assert trace.ready(3) == [(2, 5), (4, 1)]
    with pytest.raises(pgm.ModelError, match="an edge joins"):
        pgm.trace(adder(), send=[(0, "Z")])


@pytest.mark.parametrize("ask", [pgm.marginals, pgm.trace])
def test_contradictory_exact_observations_are_named(ask):
    model = pgm.gaussian_graph(
        dict.fromkeys("WXYZ", 1), [(["X", "Y", "Z"], "addition"), ("Y", pgm.observed(0.2))]
    )
    ask(model, {"X": 0.1, "Z": 0.3})
    with pytest.raises(pgm.ImpossibleEvidence, match=r"X = 0.1, Z = 0.300001, f₁\(Y\)") as caught:
        ask(model, {"W": 1e15, "X": 0.1, "Z": 0.300001})
    assert caught.value.conflict == ("X", "Z")


def test_a_quarter_turn_with_rounded_zeros_loses_nothing():
    c, s = math.cos(math.pi / 2), math.sin(math.pi / 2)
    nodes = [("X", pgm.normal([1, 2], [[2, 1], [1, 3]])), (["X", "Y"], pgm.gain([[c, -s], [s, c]]))]
    turned = pgm.marginals(pgm.gaussian_graph({"X": 2, "Y": 2}, nodes))["Y"]
    assert_allclose(turned.covariance, [[3, -1], [-1, 2]], rtol=1e-13)


@pytest.mark.parametrize("method", ["junction-tree", PROPAGATION])
def test_wide_nodes(method):
    names = [f"x{i}" for i in range(300)]
    nodes = [(name, pgm.normal(1, 2)) for name in names] + [([*names, "s"], "addition")]
    nodes += [("s", pgm.observed(600, 30_000))] * 50
    model = pgm.gaussian_graph(dict.fromkeys([*names, "s"], 1), nodes)
    beliefs = pgm.marginals(model, method=method)
    assert beliefs["s"].component(0) == pytest.approx((450, 300))
    assert beliefs["x7"].component(0) == pytest.approx((1.5, 2 - 4 / 1200))


def test_setting_a_variable_says_nothing_of_its_causes():
    nodes = [("A", pgm.normal(0, 1)), (["A", "B"], pgm.normal(0, 1, [1]))]
    model = pgm.gaussian_network(
        dict.fromkeys("ABC", 1), [*nodes, (["B", "C"], pgm.normal(1, 3, [2]))]
    )
    assert pgm.marginals(model, {"B": 4})["A"].component(0) == pytest.approx((2, 0.5))
    done = pgm.marginals(model, do={"B": 4})
    assert (done["A"].component(0), done["C"].component(0)) == ((0, 1), (9, 3))


def test_the_command_line(tmp_path, capsys):
    pgm.save(adder(), file := tmp_path / "adder.pgms")
    assert main(["query", str(file), "-e", "Z=8"]) == 0
    assert "X  mean: 5  variance: 0.8\n" in capsys.readouterr().out
    assert main(["query", str(file), "-e", "Z=-2", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["marginals"]["X"]["mean"] == pytest.approx([-3])
    for wrong in (
        ["-e", "Z=high"],
        ["-e", "Z!=1"],
        ["-e", "Z=1,2"],
        ["--map"],
        ["--method", "gibbs"],
    ):
        assert main(["query", str(file), *wrong]) == 1
        assert capsys.readouterr().err.count("\n") == 1


@pytest.mark.parametrize("seed", [1, 5, 6, 7, 10])
def test_a_settled_vector_message_is_not_mistaken_for_an_oscillation(seed):
    model, places, *_ = random_network(seed)
    evidence = {"v5": np.ones(len(places["v5"]))}
    assert pgm.marginals(model, evidence, method=PROPAGATION, schedule="sequential").converged
