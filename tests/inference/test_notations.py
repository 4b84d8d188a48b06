"""Conversions, plates, boxes, rules, chain graphs and interventions keep the right distribution."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.formats import native
from pgmstudio.inference.derived import derived
from pgmstudio.model.evidence import read_evidence
from pgmstudio.model.frames import Frame
from tests.support import brute_force, marginal, possible, random_chain_graph, random_model, seeds


def reread(document):
    again = native.read(native.write(document).decode())
    assert again == document
    return again


@pytest.mark.parametrize("view", ["moral", "factor", "forney", "clique-tree"])
@given(seeds)
def test_every_conversion_keeps_the_distribution(view, seed):
    model, _evidence = possible(seed, most=5)
    converted, joint = reread(pgm.convert(model, view)), brute_force(model)
    assert_allclose(
        pgm.joint(converted, list(model.variables)).values, joint / joint.sum(), rtol=1e-9
    )
    assert pgm.marginals(converted).log_z == pytest.approx(math.log(joint.sum()), abs=1e-9)


@given(seeds)
def test_a_chain_graph_normalises_each_component_given_its_parents(seed):
    model, groups = random_chain_graph(seed)
    expected = 1
    for group in groups:
        own = [f for f in model.factors if f.scope[-1] in group]
        part = brute_force(
            pgm.factor_graph(
                {n: v.states for n, v in model.variables.items()},
                [(f.scope, f.values) for f in own],
            )
        )
        expected = (
            expected
            * part
            / part.sum(axis=tuple(list(model.variables).index(n) for n in group), keepdims=True)
        )
    names = list(model.variables)
    for same in (reread(model), pgm.convert(model, "moral")):
        assert_allclose(pgm.joint(same, names).values, expected, rtol=1e-9)
    assert math.exp(pgm.most_probable(model).log_weight) == pytest.approx(expected.max())


def test_a_partly_directed_cycle_is_refused():
    tables = [("A", [0.5] * 2), (["A", "B"], [0.5] * 4), ("C", [0.5] * 2)]
    with pytest.raises(pgm.ModelError, match="partly directed cycle: A → B — C — A"):
        pgm.chain_graph(dict.fromkeys("ABC", 2), tables, [(list(p), [1] * 4) for p in ("BC", "CA")])


@given(seeds)
def test_nested_plates_unroll_to_the_model_written_out(seed):
    rng = np.random.default_rng(seed)
    outer, inner = rng.integers(1, 3, 2).tolist()
    a, b, c = (rng.dirichlet([1, 1], shape) for shape in ((), (2,), (2, 2)))
    template = pgm.bayesian_network(
        dict.fromkeys("ABC", 2), [("A", a), (["A", "B"], b), (list("ABC"), c)]
    )
    plated = reread(
        pgm.with_plate(pgm.with_plate(template, "M", inner, "C"), "N", outer, ["B", "C"])
    )
    tables = [("A", a), *((["A", f"B[{i + 1}]"], b) for i in range(outer))]
    tables += [
        (["A", f"B[{i + 1}]", f"C[{i + 1},{j + 1}]"], c) for i in range(outer) for j in range(inner)
    ]
    names = [scope if scope == "A" else scope[-1] for scope, _values in tables]
    joint = brute_force(pgm.bayesian_network(dict.fromkeys(names, 2), tables), {names[-1]: 1})
    assert_allclose(pgm.joint(plated, names, {names[-1]: 1}).values, joint / joint.sum())
    observed = reread(replace(plated, findings=read_evidence(plated.unrolled, {names[-1]: 1})))
    assert list(observed.evidence) == [names[-1]]


def test_plates_that_overlap_leak_an_arrow_or_are_too_large_are_refused():
    model = pgm.example("burglary")
    with pytest.raises(pgm.ModelError, match="overlap, but neither"):
        pgm.with_plate(
            pgm.with_plate(pgm.example("misconception"), "N", 2, ["A", "B"]), "M", 2, ["B", "C"]
        )
    with pytest.raises(pgm.ModelError, match="A → J would leave the plate N"):
        pgm.with_plate(model, "N", 2, ["A", "M"])
    with pytest.raises(pgm.TooLarge):
        pgm.with_plate(pgm.with_plate(model, "N", 1000, "J"), "M", 1000, ["J", "M"])


@pytest.mark.parametrize("maximise, reduce", [(False, np.sum), (True, np.max)])
@given(seeds)
def test_nested_closed_boxes_keep_the_outer_marginal(maximise, reduce, seed):
    model = pgm.convert(random_model(seed, "factor", most=3), "forney")
    assume(model.factors and len(model.variables) <= 8)
    shuffled = (
        np.random.default_rng(seed).permutation([factor.id for factor in model.factors]).tolist()
    )
    boxed = replace(model, findings=read_evidence(model.model, {"v0": 0}))
    for count in (2, 4):
        box = Frame(f"g{count}", frozenset(shuffled[:count]), closed=True, maximises=maximise)
        boxed = boxed.with_frame(boxed.model.next_id, box)
    closed = derived(reread(boxed))
    outside = brute_force(closed, {"v0": 0} if closed.findings else {})
    assert_allclose(
        outside,
        marginal(model, brute_force(model, {"v0": 0}), list(closed.variables), reduce),
        rtol=1e-9,
    )


def test_a_box_with_too_many_edges_is_refused():
    bits = [f"b{i}" for i in range(30)]
    with pytest.raises(pgm.TooLarge, match="30 edges leaving it"):
        pgm.close_box(pgm.forney_graph(dict.fromkeys(bits, 2), [(bits, "parity")]), [0])


@pytest.mark.parametrize("method", ["junction-tree", "elimination", "belief-propagation"])
def test_rules_over_fifty_variables_never_become_tables(method):
    bits, ones = [f"b{i}" for i in range(50)], np.linspace(0.01, 0.05, 50)
    priors = [(bit, [1 - p, p]) for bit, p in zip(bits, ones, strict=True)]
    parity, equality = (
        reread(pgm.factor_graph(dict.fromkeys(bits, 2), [(bits, rule), *priors]))
        for rule in ("parity", "equality")
    )
    odd = (1 - np.prod(1 - 2 * ones[1:])) / 2
    weights = np.array([(1 - ones[0]) * (1 - odd), ones[0] * odd])
    assert_allclose(pgm.marginals(parity, method=method)["b0"], weights / weights.sum())
    assert pgm.marginals(equality, method=method).log_z == pytest.approx(np.log1p(-ones).sum())
    best = pgm.most_probable(parity, {"b0": 1}, method=method).assignment
    assert list(best) == bits and [bit for bit in bits if best[bit] == "1"] == ["b0", "b49"]
    assert pgm.trace(parity).beliefs["b0"] == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize("seen, middle, first", [("0010", 0.5, 0.2561), ("0110", 0.9540, 0.0346)])
def test_the_even_parity_example(seen, middle, first):
    likelihoods = [
        (bit, [0.9, 0.1] if value == "0" else [0.1, 0.9])
        for bit, value in zip("pqrs", seen, strict=True)
    ]
    checks = [(["p", "q", "mn"], "parity"), (["r", "s", "mn"], "parity")]
    beliefs = pgm.marginals(
        pgm.forney_graph(dict.fromkeys([*"pqrs", "mn"], 2), checks + likelihoods)
    )
    assert (beliefs["mn"][1], beliefs["p"][1]) == pytest.approx((middle, first), abs=5e-5)


@given(seeds)
def test_an_intervention_drops_the_variables_own_table(seed):
    model = random_model(seed, "bayesian")
    states = {name: variable.states for name, variable in model.variables.items()}
    rest = pgm.factor_graph(
        states, [(f.scope, f.values) for f in model.factors if f.scope[-1] != "v0"]
    )
    assert_allclose(
        pgm.joint(model, list(states), do={"v0": 0}).values, brute_force(rest, {"v0": 0}), rtol=1e-9
    )


def test_seeing_and_doing_differ():
    model = pgm.example("sprinkler")
    assert pgm.marginals(model, {"Sprinkler": "true"})["Cloudy"][1] == pytest.approx(1 / 6)
    assert pgm.marginals(model, do={"Sprinkler": "true"})["Cloudy"][1] == pytest.approx(0.5)
    with pytest.raises(pgm.ModelError, match="Bayesian network"):
        pgm.marginals(pgm.example("misconception"), do={"A": 0})
