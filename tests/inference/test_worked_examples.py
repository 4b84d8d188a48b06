"""The bundled examples give their textbook answers."""

import math

import pytest
from pytest import approx

import pgmstudio as pgm
from pgmstudio.inference.orders import Cost


def four(values):
    return approx(values, abs=5.1e-5)


def spelled(best):
    return "".join(best.assignment.values())


def test_five_ternary_variables():
    model = pgm.example("five-ternary")
    prior, evidence = pgm.marginals(model), {"x4": 2, "x5": 2}
    assert [*prior["x3"], *prior["x4"]] == four([0.511, 0.268, 0.221, 0.4602, 0.3025, 0.2373])
    best = pgm.most_probable(model)
    assert (spelled(best), math.exp(best.log_weight)) == ("00000", approx(0.1008))
    beliefs = pgm.marginals(model, evidence)
    assert [math.exp(beliefs.log_z), *beliefs["x1"]] == four([0.04662, 0.3668, 0.3192, 0.3140])
    assert spelled(pgm.most_probable(model, evidence)) == "22222"


def test_max_sum_chain():
    model = pgm.example("max-sum-chain")
    trace = pgm.trace(model, arithmetic="max-sum", root="B")
    to_b = [s.result.values.tolist() for s in trace[: trace.sending.stop] if s.target == 1]
    assert sorted(to_b) == [approx([3, 1]), approx([4, 2])]
    assert (spelled(trace.best), trace.best.log_weight) == ("000", approx(7))
    assert pgm.marginals(model).log_z == four(7.1232)


def test_misconception():
    model = pgm.example("misconception")
    assert math.exp(pgm.marginals(model).log_z) == approx(7_201_840)
    assert pgm.joint(model, ["A", "B"]).values.ravel() == four([0.1250, 0.6945, 0.1389, 0.0417])
    best = pgm.most_probable(model)
    assert (spelled(best), math.exp(best.log_weight)) == ("0110", approx(5e6))


def test_student():
    model = pgm.example("student")
    assert pgm.marginals(model)["G"] == four([0.362, 0.2884, 0.3496])
    assert pgm.marginals(model, {"I": 0, "D": 0})["L"][1] == four(0.513)
    cases = [{"G": "C"}, {"G": "C", "D": 1}, {"G": "C", "S": 1}]
    assert [pgm.marginals(model, e)["I"][1] for e in cases] == four([0.0789, 0.1091, 0.5783])
    assert math.exp(pgm.most_probable(model).log_weight) == approx(0.184338)


def test_burglary_and_its_eighth_message():
    model, calls = pgm.example("burglary"), {"J": "true", "M": True}
    beliefs = pgm.marginals(model, calls)
    assert [beliefs["B"][1], math.exp(beliefs.log_z)] == approx([0.284172, 0.0020841], rel=1e-5)
    trace = pgm.trace(model, calls)
    assert len(trace) == 18
    assert trace[7].result.values == approx([0.001493, 0.5922], rel=3e-4)
    assert [factor.scope for factor in trace[7].inputs] == [("B", "E", "A"), ("E",), ("A",)]


def test_asia():
    model = pgm.example("asia")
    beliefs = pgm.marginals(model, {"xray": "yes", "dysp": True})
    assert [beliefs[name][0] for name in ("tub", "lung", "bronc")] == four([0.1139, 0.6213, 0.6819])
    with pytest.raises(pgm.ImpossibleEvidence) as caught:
        pgm.marginals(model, {"smoke": "no", "tub": "yes", "either": "no"})
    assert caught.value.conflict == ("tub", "either")


def test_sprinkler():
    beliefs = pgm.marginals(pgm.example("sprinkler"), {"Wet": "true"})
    found = [math.exp(beliefs.log_z), beliefs["Sprinkler"][1], beliefs["Rain"][1]]
    assert found == four([0.6471, 0.4298, 0.7079])


def test_max_sum_between_two_cliques():
    trace = pgm.trace(
        pgm.example("max-sum-chain"), method="junction-tree", arithmetic="max-sum", root="C"
    )
    assert [trace[i].result.values.tolist() for i in trace.sending] == [
        approx([3, 1]),
        approx([4, 2]),
    ]
    beliefs = [trace.belief(clique, len(trace)).kind.logs for clique in (1, 0)]
    assert beliefs == [approx([7, 4.5, 1.2, 3]), approx([7, 2, 3, 3])]
    assert [trace.summary(c, [1], len(trace)).kind.logs for c in (0, 1)] == [approx([7, 3])] * 2


def test_the_five_variable_chain_has_a_tie_that_is_decoded_together():
    trace = pgm.trace(pgm.example("max-sum-five"), arithmetic="min-sum")
    assert len(trace.decisions[0].ties) == 2 and spelled(trace.best) in ("00011", "11101")


def test_loopy_belief_over_a_misconception_factor_converges_wrongly():
    trace = pgm.trace(pgm.example("misconception"))
    belief = trace.belief(4, len(trace)).values.ravel()
    assert trace.convergence.converged and belief / belief.sum() == four(
        [0.4298, 0.1358, 0.0218, 0.4127]
    )


def test_elimination_on_the_extended_student():
    trace = pgm.trace(pgm.example("extended-student"), method="elimination", order=list("CDIHGSL"))
    tables = [("".join(step.result.scope), step.result.values.ravel()) for step in trace]
    assert tables[0] == ("D", approx([0.6, 0.4]))
    assert tables[1] == ("IG", approx([0.2, 0.34, 0.46, 0.74, 0.168, 0.092]))
    assert tables[2] == ("GS", approx([0.1774, 0.1846, 0.23618, 0.05222, 0.31142, 0.03818]))
    assert tables[3] == ("GJ", approx([1] * 6))
    assert (tables[4][0], tables[4][1][::2]) == (
        "SLJ",
        approx([0.420518, 0.304482, 0.077146, 0.197854], abs=1e-6),
    )
    assert tables[5] == ("LJ", approx([0.424754, 0.07291, 0.141578, 0.360758], abs=1e-6))
    assert tables[-1] == ("J", approx([0.566332, 0.433668], abs=1e-6))
    assert trace.operations_at(len(trace)) < trace.enumeration_operations / 10


@pytest.mark.parametrize(
    "order, width, largest", [("CDIHGSL", 3, 24), ("GISLHCD", 5, 96), ("CDIGHSL", 4, 48)]
)
def test_orders_on_the_extended_student(order, width, largest):
    trace = pgm.trace(pgm.example("extended-student"), method="elimination", order=list(order))
    cost = Cost.of(trace.eliminations)
    assert (cost.width, cost.largest) == (width, largest)


def test_the_extended_student_clique_tree():
    model = pgm.example("extended-student")
    tree = pgm.trace(model, method="junction-tree", order=list("CDIHGSLJ")).graph

    def spell(scope):
        return "".join(sorted(model.model.variable_by_id[id].name for id in scope))

    assert sorted(map(spell, tree.scopes)) == ["CD", "DGI", "GHJ", "GIS", "GJLS"]
    assert sorted(spell(link.sepset) for link in tree.links) == ["D", "GI", "GJ", "GS"]


CLUSTERS = ["ABC", "BCD", "BDF", "BE", "DE"]
BASE = {(1, 2): "C", (1, 4): "B", (2, 4): "B", (3, 4): "B", (2, 5): "D", (3, 5): "D", (4, 5): "E"}
WIDENED = BASE | {(1, 2): "BC"}


def without(sepsets, link):
    return {other: sepset for other, sepset in sepsets.items() if other != link}


def cluster_run(sepsets, **options):
    model = pgm.with_clusters(pgm.example("cluster-graph"), CLUSTERS, sepsets, {1: 2, 2: 2, 5: 3})
    return pgm.trace(model, method="cluster-graph", **options)


@pytest.mark.parametrize("schedule", ["parallel", "sequential", "residual"])
@pytest.mark.parametrize(
    "sepsets, belief",
    [
        (BASE, 0.4442),
        (without(WIDENED, (1, 4)), 0.44265),
        (without(WIDENED, (2, 4)), 0.44265),
        (None, 0.4442),
    ],
)
def test_valid_cluster_graphs(sepsets, belief, schedule):
    assert cluster_run(sepsets, schedule=schedule).beliefs["B"][1] == four(belief)


def test_the_bundled_cluster_graph_and_the_bethe_graph_of_its_factors():
    model = pgm.example("cluster-graph")
    trace = pgm.trace(model, method="cluster-graph", compare=True)
    assert [trace.beliefs["B"][1], trace.reference["B"][1]] == four([0.4442, 0.4120])
    assert math.exp(trace.reference.log_z) == approx(6786)
    assert pgm.trace(model).beliefs["B"][1] == four(0.4438)
    assert len(cluster_run(None).graph.links) == 13


def test_invalid_cluster_graphs_are_refused_or_go_wrong_on_purpose():
    with pytest.raises(pgm.ModelError, match="B goes round the cycle"):
        cluster_run(WIDENED)
    with pytest.raises(pgm.ModelError, match="sepsets with B do not connect"):
        cluster_run(without(BASE, (2, 4)))
    assert cluster_run(WIDENED, allow_invalid=True).beliefs["B"][1] == four(0)
