import math

import numpy as np
import pytest
from hypothesis import assume, given
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.inference.junction import compiled, sparsity, tree
from tests.support import brute_force, marginal, random_evidence, random_model, seeds, weight_of

EXACT = ["junction-tree", "elimination", "enumeration"]


@pytest.fixture(autouse=True, scope="module")
def trees_however_small():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "_ONE_CLIQUE_ENTRIES", 8)
        yield


def check_marginals(model, evidence, method):
    joint = brute_force(model, evidence)
    if not joint.any():
        with pytest.raises(pgm.ImpossibleEvidence):
            pgm.marginals(model, evidence, method=method)
        return
    beliefs = pgm.marginals(model, evidence, method=method)
    assert beliefs.exact
    assert beliefs.log_z == pytest.approx(math.log(joint.sum()), abs=1e-9)
    for name in model.variables:
        assert_allclose(beliefs[name], marginal(model, joint, [name]) / joint.sum(), rtol=1e-9)


def check_best(model, evidence, method, over=None):
    joint = brute_force(model, evidence)
    if not joint.any():
        with pytest.raises(pgm.ImpossibleEvidence):
            pgm.most_probable(model, evidence, method=method, over=over)
        return
    best = pgm.most_probable(model, evidence, method=method, over=over)
    wanted = list(model.variables) if over is None else over
    assert set(best.assignment) == set(wanted)
    assert math.exp(best.log_weight) == pytest.approx(marginal(model, joint, wanted).max())
    assert weight_of(model, joint, best.assignment) == pytest.approx(math.exp(best.log_weight))


@pytest.mark.parametrize("method", EXACT)
@given(seeds)
def test_marginals_and_map_over_a_run_of_queries(method, seed):
    model = random_model(seed)
    for turn in range(3):
        check_marginals(model, random_evidence(seed + turn, model), method)
    check_best(model, random_evidence(seed, model), method)


@given(seeds)
def test_every_speed_up_forced_on(seed):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compiled, "_TWO_THREADS_PAY_ABOVE", 0 if seed % 3 else 10**9)
        patch.setattr(sparsity, "_BITS", 32 if seed % 5 else 0)
        patch.setattr(compiled, "_TUNING_PAYS_ABOVE", 0)
        patch.setattr(tree, "_PLANNING_COST", 0 if seed % 2 else 10**9)
        model = random_model(seed, most=9)
        check_marginals(model, {}, "junction-tree")
        for turn in range(2):
            check_marginals(model, random_evidence(seed + turn, model), "junction-tree")
        check_best(model, random_evidence(seed, model), "junction-tree")
        joint = brute_force(model, evidence := random_evidence(seed, model))
        if joint.any():
            best = [math.exp(each.log_weight) for each in pgm.k_best(model, evidence, k=4)]
            assert_allclose(best, np.sort(joint[joint > 0])[::-1][:4])


def test_slices_of_one_shape_share_memory_but_not_numbers(monkeypatch):
    monkeypatch.setattr(tree, "_PLANNING_COST", 0)
    model = pgm.example("burglary")
    for evidence in ({}, {"A": 0}, {"A": 1}, {}, {"A": 1, "J": 0}, {"A": 0}):
        beliefs = pgm.marginals(model, evidence)
        expected = pgm.marginals(model, evidence, method="enumeration")
        assert_allclose(beliefs.flat, expected.flat, rtol=1e-9)


@given(seeds)
def test_propagation_is_exact_on_trees(seed):
    model = random_model(seed, "tree")
    check_marginals(model, random_evidence(seed, model), "belief-propagation")
    check_best(model, random_evidence(seed, model), "belief-propagation")


@pytest.mark.parametrize("method", EXACT)
@given(seeds)
def test_marginal_map(method, seed):
    model = random_model(seed)
    check_best(model, random_evidence(seed, model), method, list(model.variables)[::2])


@given(seeds)
def test_joint_of_some_variables(seed):
    model = random_model(seed)
    evidence = random_evidence(seed, model)
    whole = brute_force(model, evidence)
    assume(whole.any())
    names = list(model.variables)[::-2]
    table = pgm.joint(model, names, evidence)
    assert list(table.scope) == names
    assert_allclose(table.values, marginal(model, whole, names) / whole.sum(), rtol=1e-9)


@pytest.mark.parametrize("method", ["junction-tree", "elimination"])
@given(seeds)
def test_extreme_potentials_agree_with_enumeration_in_logarithms(method, seed):
    mild = random_model(seed, "markov")
    rng = np.random.default_rng(seed)
    sizes = {name: variable.states for name, variable in mild.variables.items()}
    tables = [(f.scope, f.values * 10.0 ** rng.integers(-250, 250, f.shape)) for f in mild.factors]
    model = pgm.markov_network(sizes, tables)
    assume(brute_force(mild).any())
    expected = pgm.marginals(model, method="enumeration")
    for _again in range(2):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(compiled, "_TUNING_PAYS_ABOVE", 0 if seed % 2 else 10**9)
            beliefs = pgm.marginals(model, method=method)
        assert beliefs.log_z == pytest.approx(expected.log_z, abs=1e-8)
        assert_allclose(beliefs.flat, expected.flat, rtol=1e-8, atol=1e-300)


@given(seeds)
def test_the_named_conflict_is_impossible_and_has_nothing_to_spare(seed):
    model = random_model(seed, "bayesian")
    rng = np.random.default_rng(seed)
    evidence = {name: int(rng.integers(len(v.states))) for name, v in model.variables.items()}
    assume(not brute_force(model, evidence).any())
    with pytest.raises(pgm.ImpossibleEvidence) as caught:
        pgm.marginals(model, evidence)
    conflict = {name: evidence[name] for name in caught.value.conflict}
    assert not brute_force(model, conflict).any()
    for spared in conflict:
        assert brute_force(model, {n: s for n, s in conflict.items() if n != spared}).any()
