"""Small inputs on which inference software tends to go wrong."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx

import pgmstudio as pgm
from pgmstudio.inference import elimination
from tests.support import grid

EXACT = ["junction-tree", "elimination", "enumeration"]
ALL = [*EXACT, "belief-propagation"]
SCALABLE = ["junction-tree", "belief-propagation"]
FAIR, COPY = [0.5, 0.5], np.eye(2)


def binary(names):
    return dict.fromkeys(names, 2)


def chain(length, transition):
    names = [f"x{i}" for i in range(length)]
    return names, [(names[0], FAIR), *((pair, transition) for pair in itertools.pairwise(names))]


@pytest.mark.parametrize("method", ALL)
def test_impossible_evidence_is_named_even_when_the_query_is_elsewhere(method):
    model = pgm.bayesian_network(binary("ABC"), [("A", FAIR), (["A", "B"], COPY), ("C", FAIR)])
    with pytest.raises(pgm.ImpossibleEvidence, match="A = 0; B = 1"):
        pgm.marginals(model, {"A": 0, "B": 1, "C": 0}, method=method)
    with pytest.raises(pgm.ImpossibleEvidence):
        pgm.joint(model, "C", {"A": 0, "B": 1})


@pytest.mark.parametrize("method", SCALABLE)
def test_underflow_with_many_children(method):
    children = [f"c{i}" for i in range(801)]
    tables = [("R", FAIR), *((["R", child], [0.9, 0.1, 0.1, 0.9]) for child in children)]
    model = pgm.bayesian_network(binary(["R", *children]), tables)
    evidence = {child: int(i >= 400) for i, child in enumerate(children)}
    beliefs = pgm.marginals(model, evidence, method=method)
    assert beliefs["R"][1] == approx(0.9)
    assert beliefs.log_z == approx(-963.8714, abs=1e-4)
    assert pgm.joint(model, "R", evidence).values[1] == approx(0.9)
    assert pgm.most_probable(model, evidence, method=method).assignment["R"] == "1"


@pytest.mark.parametrize("method", SCALABLE)
def test_underflow_along_a_chain(method):
    hidden, tables = chain(1100, FAIR * 2)
    seen = [f"y{name}" for name in hidden]
    tables += [(pair, FAIR * 2) for pair in zip(hidden, seen, strict=True)]
    model = pgm.bayesian_network(binary(hidden + seen), tables)
    log_z = pgm.marginals(model, dict.fromkeys(seen, 0), method=method).log_z
    assert log_z == approx(-762.4619, abs=1e-4)


@pytest.mark.parametrize("method", ALL)
def test_disconnected_graph(method):
    model = pgm.factor_graph({"A": 2, "B": 2, "C": 3}, [("A", [1, 3]), ("B", [2, 3])])
    beliefs = pgm.marginals(model, method=method)
    assert (math.exp(beliefs.log_z), beliefs["A"][1]) == approx((60, 0.75))
    assert beliefs["C"] == approx([1 / 3] * 3)


@pytest.mark.parametrize("method", ALL)
def test_duplicate_factors_both_count(method):
    beliefs = pgm.marginals(pgm.factor_graph({"A": 2}, [("A", [1, 2])] * 2), method=method)
    assert (math.exp(beliefs.log_z), beliefs["A"][1]) == approx((5, 0.8))


@pytest.mark.parametrize("method", ALL)
def test_map_ties_are_decoded_together_and_repeatably(method):
    model = pgm.factor_graph(binary("AB"), [(["A", "B"], [0, 1, 1, 0])])
    first, second = (pgm.most_probable(model, method=method).assignment for _ in range(2))
    assert first == second and first["A"] != first["B"]


def test_three_meanings_of_most_likely():
    model = pgm.factor_graph(binary("ABC"), [(list("ABC"), [0, 0, 0, 3, 2, 2, 0, 2])])
    whole, part = pgm.most_probable(model), pgm.most_probable(model, over=["A", "B"])
    assert ("".join(whole.assignment.values()), math.exp(whole.log_weight)) == ("011", approx(3))
    assert ("".join(part.assignment.values()), math.exp(part.log_weight)) == ("10", approx(4))
    assert [belief.argmax() for belief in pgm.marginals(model).values()] == [1, 1, 1]


@pytest.mark.parametrize("method", ALL)
def test_query_variable_observed(method):
    model = pgm.bayesian_network({"A": 2}, [("A", [0.3, 0.7])])
    beliefs = pgm.marginals(model, {"A": 0}, method=method)
    assert beliefs["A"].tolist() == [1, 0] and math.exp(beliefs.log_z) == approx(0.3)


def test_loopy_propagation_oscillates_until_damped():
    pairs = [(pair, [1, 9, 9, 1]) for pair in itertools.combinations("ABCD", 2)]
    model = pgm.markov_network(binary("ABCD"), [*pairs, ("A", [1, 2])])
    assert pgm.marginals(model)["A"][1] == approx(2 / 3)
    runs = [pgm.marginals(model, method="belief-propagation", rounds=n) for n in (200, 201)]
    assert sorted(run["A"][1] for run in runs) == approx([0.004, 0.999], abs=1e-3)
    assert not runs[0].converged and runs[0].convergence.period == 2
    damped = pgm.marginals(model, method="belief-propagation", damping=0.5, rounds=1000)
    assert damped.converged and damped["A"][1] == approx(0.535, abs=1e-3)


def test_loopy_propagation_is_labelled_approximate_when_it_converges_wrongly():
    xor = [1, 0, 0, 1, 0, 1, 1, 0]
    tables = [("A", FAIR), (["A", "B"], COPY), (["A", "C"], COPY), (list("BCD"), xor)]
    model = pgm.bayesian_network(binary("ABCD"), tables)
    loopy = pgm.marginals(model, method="belief-propagation")
    assert pgm.marginals(model)["D"][1] == 0
    assert loopy["D"][1] == approx(0.5) and loopy.converged and not loopy.exact


def test_zero_over_zero_and_retraction():
    tables = [("A", FAIR), (["A", "B"], COPY), (["B", "C"], [0.9, 0.1, 0.2, 0.8])]
    model = pgm.bayesian_network(binary("ABC"), tables)
    assert pgm.marginals(model, {"A": 0})["C"][1] == approx(0.1)
    assert pgm.marginals(model)["C"][1] == approx(0.45)


def test_forty_parents_are_refused_with_the_size():
    parents = [f"p{i}" for i in range(40)]
    with pytest.raises(pgm.TooLarge, match="16 TiB"):
        pgm.bayesian_network(binary([*parents, "C"]), [([*parents, "C"], FAIR)])


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("count", [1, 64])
def test_single_state_parents(method, count):
    parents = [f"p{i}" for i in range(count)]
    tables = [*((parent, [1]) for parent in parents), ([*parents, "C"], [0.3, 0.7])]
    model = pgm.bayesian_network(dict.fromkeys(parents, 1) | {"C": 2}, tables)
    beliefs = pgm.marginals(model, method=method)
    assert beliefs["C"] == approx([0.3, 0.7]) and beliefs["p0"] == approx([1])
    assert pgm.most_probable(model, method=method).assignment["C"] == "1"


@pytest.mark.parametrize("method", [*SCALABLE, "elimination"])
def test_more_variables_than_letters(method):
    names, tables = chain(53, [0.99, 0.01, 0.01, 0.99])
    beliefs = pgm.marginals(pgm.bayesian_network(binary(names), tables), {"x0": 0}, method=method)
    assert beliefs["x52"][0] == approx(0.674874, abs=1e-6)


def test_a_model_too_large_is_refused_until_evidence_cuts_it_up():
    model = grid(32)
    with pytest.raises(pgm.TooLarge, match=r"iB of tables.*belief-propagation"):
        pgm.marginals(model)
    cuts = {name: 0 for name in model.variables if int(name.split("_")[1]) % 2}
    beliefs = pgm.marginals(model, cuts)
    assert beliefs.exact and beliefs["x0_1"].tolist() == [1, 0]
    assert beliefs.flat == approx(
        pgm.marginals(model, cuts, method="belief-propagation").flat, abs=1e-6
    )


def test_an_edit_that_removes_a_zero_is_not_answered_from_the_sparse_plan():
    def network(leak):
        rows = np.eye(6) * (1 - 6 * leak) + leak
        return pgm.bayesian_network({"A": 6, "B": 6}, [("A", [1 / 6] * 6), (["A", "B"], rows)])

    exact_copy = network(0)
    for _again in range(3):
        assert pgm.marginals(exact_copy, {"A": 0})["B"][1] == 0
    assert pgm.marginals(network(0.01), {"A": 0})["B"][1] == approx(0.01)


def test_cancelling_leaves_the_engine_usable():
    model, watch = grid(6), pgm.Watch()
    expected = pgm.marginals(model, method="elimination")
    watch.cancel()
    with pytest.raises(pgm.Cancelled):
        pgm.marginals(model, watch=watch)
    assert pgm.marginals(model).flat == approx(expected.flat)


def test_messages_at_a_hub_stay_normalised_when_their_product_needs_rescaling():
    leaves = [f"c{i}" for i in range(400)]
    pairs = [("H", "A"), ("A", "B"), ("B", "H"), *(("H", leaf) for leaf in leaves)]
    model = pgm.markov_network(
        dict.fromkeys([*"HAB", *leaves], 5), [(p, np.ones(25)) for p in pairs]
    )
    assert pgm.marginals(model, method="belief-propagation").convergence.rounds == 1


def test_damping_does_not_hide_impossible_evidence():
    with pytest.raises(pgm.ImpossibleEvidence):
        pgm.marginals(
            pgm.example("asia"),
            {"tub": "yes", "either": "no"},
            method="belief-propagation",
            damping=0.5,
        )


def test_the_residual_schedule_passes_on_tiny_entries_that_matter():
    pairs = [("AB", COPY), ("BC", COPY), ("CD", np.ones(4)), ("DA", np.ones(4))]
    unaries = [("A", [1, 1e-12]), ("B", [1, 1e-12]), ("C", [1e-18, 1])]
    model = pgm.markov_network(binary("ABCD"), [(list(s), t) for s, t in pairs + unaries])
    assert pgm.marginals(model, method="belief-propagation", schedule="residual")["C"][1] == approx(
        1e-6, rel=1e-3
    )


def test_marginal_map_over_many_children_is_refused():
    children = [f"c{i}" for i in range(3000)]
    model = pgm.bayesian_network(
        binary(["H", *children]), [("H", FAIR), *((["H", c], FAIR * 2) for c in children)]
    )
    with pytest.raises(pgm.TooLarge):
        pgm.most_probable(model, over=children)


@pytest.mark.parametrize("seed", range(6))
def test_wide_variables_use_the_kernels_long_runs(seed):
    rng = np.random.default_rng(seed)
    sizes = dict(zip("ABCDE", rng.integers(3, 17, 5).tolist(), strict=True))
    scopes = [rng.permutation(list(sizes))[:3].tolist() for _ in range(4)]
    tables = [
        (s, rng.random([sizes[n] for n in s]) * 10.0 ** (rng.integers(-200, 200) * (seed % 2)))
        for s in scopes
    ]
    model = pgm.factor_graph(sizes, tables)
    for evidence in ({}, {"A": 1}, {"B": 2}):
        assert pgm.marginals(model, evidence).flat == approx(
            pgm.marginals(model, evidence, method="enumeration").flat
        )
    assert pgm.most_probable(model).log_weight == approx(
        pgm.most_probable(model, method="enumeration").log_weight
    )


def test_elimination_stops_between_variables_once_it_is_cancelled(monkeypatch):
    def cancelling(model, evidence, query, _watch):
        asked.append(query)
        watch.cancel()
        return joint(model, evidence, query)

    asked, watch, joint = [], pgm.Watch(), elimination.joint
    monkeypatch.setattr(elimination, "joint", cancelling)
    with pytest.raises(pgm.Cancelled):
        elimination.marginals(grid(3).model, {}, watch)
    assert len(asked) == 1


@pytest.mark.parametrize("ask", [pgm.marginals, pgm.trace])
@pytest.mark.parametrize(
    "method, option",
    [
        ("belief-propagation", "damping"),
        ("belief-propagation", "tolerance"),
        ("mean-field", "tolerance"),
    ],
)
def test_an_option_that_is_not_a_number_is_named(ask, method, option):
    with pytest.raises(pgm.ModelError, match=f"“{option}” is a number, not 'x'"):
        ask(grid(2), method=method, **{option: "x"})
