"""The bundled examples give their textbook answers."""

import math

import pytest
from pytest import approx

import pgmstudio as pgm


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
    to_b = [s.result.values.tolist() for s in trace[: trace.message_count] if s.target == 1]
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
