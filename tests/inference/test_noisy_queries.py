import itertools
import math

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.inference import elimination, fronts
from pgmstudio.inference.engine.runner import MAX_PRODUCT
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.model import decomposition
from tests.support import brute_force, marginal, random_evidence, weight_of

CAUSES = [f"C{number}" for number in range(40)]


def random_network(seed):
    rng = np.random.default_rng(seed)
    sizes = {f"X{number}": int(rng.integers(2, 4)) for number in range(7)}
    names, tables = list(sizes), []

    def rows(count, name):
        cells = rng.random((count, sizes[name])) * (rng.random((count, sizes[name])) > 0.2)
        cells[np.arange(count), rng.integers(sizes[name], size=count)] += 0.1
        return cells / cells.sum(axis=1, keepdims=True)

    for index, name in enumerate(names):
        noisy = index >= 5 or (index >= 3 and rng.random() < 0.3)
        count = rng.integers(3, index + 1) if noisy else min(index, rng.integers(3))
        parents = [names[other] for other in rng.permutation(index)[:count]]
        if noisy:
            effects = [rows(sizes[parent], name) for parent in parents]
            values = pgm.noisy_max(effects, rows(1, name)[0], (sizes[name] - 1) * (seed % 2))
        else:
            values = rows(math.prod(sizes[parent] for parent in parents), name)
        tables.append(([*parents, name], values))
    return pgm.bayesian_network(sizes, tables)


def star(priors, strengths, leak=0.01):
    names = CAUSES[: len(priors)]
    return pgm.bayesian_network(
        dict.fromkeys([*names, "E"], 2),
        [(name, [1 - prior, prior]) for name, prior in zip(names, priors, strict=True)]
        + [([*names, "E"], pgm.noisy_or(strengths, leak))],
    )


@pytest.fixture
def in_pieces(monkeypatch):
    monkeypatch.setattr(decomposition, "_LARGEST_WHOLE_RULE", 0)
    monkeypatch.setattr(decomposition, "_LARGEST_TABULATED_RULE", 0)


@pytest.mark.parametrize("cheap", [0, math.inf], ids=["fronts", "sum-first"])
@pytest.mark.parametrize("seed", range(40))
def test_pieces_agree_with_enumeration(seed, cheap, in_pieces, monkeypatch):
    monkeypatch.setattr(elimination, "_CHEAP_ENTRIES", cheap)
    monkeypatch.setattr(fronts, "_BLOCK", 16)
    model = random_network(seed)
    evidence = random_evidence(seed, model)
    joint = brute_force(model, evidence)
    assert decomposition.sums_hidden(model.model)
    if not joint.any():
        for ask in (pgm.marginals, pgm.most_probable, lambda *given: pgm.k_best(*given, k=2)):
            with pytest.raises(pgm.ImpossibleEvidence):
                ask(model, evidence)
        return
    beliefs = pgm.marginals(model, evidence, method="junction-tree" if cheap else "elimination")
    assert beliefs.log_z == pytest.approx(math.log(joint.sum()))
    for name in model.variables:
        assert beliefs[name] == pytest.approx(marginal(model, joint, [name]) / joint.sum())
    ranking = pgm.k_best(model, evidence, k=6)
    heaviest = np.sort(joint[joint > 0])[::-1][:6].tolist()
    assert len({tuple(best.assignment.values()) for best in ranking}) == len(heaviest)
    for best, weight in zip(
        [pgm.most_probable(model, evidence), *ranking], [joint.max(), *heaviest], strict=True
    ):
        assert math.exp(best.log_weight) == pytest.approx(weight)
        assert weight_of(model, joint, best.assignment) == pytest.approx(weight)
    over = ["X0", "X2", "X3", "X6"]
    best, table = pgm.most_probable(model, evidence, over=over), marginal(model, joint, over)
    assert math.exp(best.log_weight) == pytest.approx(table.max())
    assert table[tuple(int(best.assignment[name]) for name in over)] == pytest.approx(table.max())


def test_a_maximising_summary_sums_the_hidden_variables(in_pieces):
    model = random_network(1)
    raw = elimination.summary(model.model, {}, (0,), MAX_PRODUCT)[0]
    assert raw.entries == pytest.approx(marginal(model, brute_force(model), ["X0"], np.max))


def test_forty_parents_need_no_table():
    priors, strengths = np.random.default_rng(0).random((2, 40)) * [[0.1], [1]]
    model, seen = star(priors, strengths), {"E": 1}
    absent = 0.99 * np.prod(1 - priors * strengths)
    given_first = 1 - absent / (1 - priors[0] * strengths[0]) * (1 - strengths[0])
    first = priors[0] * given_first / (1 - absent)
    for method in ("junction-tree", "elimination", "belief-propagation"):
        beliefs = pgm.marginals(model, seen, method=method)
        assert (beliefs["C0"][1], beliefs.log_z) == pytest.approx((first, math.log(1 - absent)))
    for view in ("moral", "factor", "forney"):
        assert pgm.marginals(pgm.convert(model, view), seen)["C0"][1] == pytest.approx(first)
    assert pgm.joint(model, ["C0", "C1"], seen).values[1].sum() == pytest.approx(first)
    assert pgm.marginals(model, do={"C0": 1})["E"][1] == pytest.approx(given_first)
    assert pgm.marginals(model, do=seen)["C0"][1] == pytest.approx(priors[0])
    plated = pgm.with_plate(model, "days", 3, "E")
    assert pgm.marginals(plated, {"E[2]": 1})["C0"][1] == pytest.approx(first)
    assert pgm.separated(model, ["C0"], ["C1"]) and not pgm.separated(model, "C0", "C1", ["E"])
    for method in ("belief-propagation", "junction-tree"):
        assert pgm.trace(model, seen, method=method).beliefs["C0"][1] == pytest.approx(first)
    steps = pgm.trace(model, seen, method="elimination", order=CAUSES[1:])
    assert steps[-1].result.values[1] == pytest.approx(first)
    with pytest.raises(pgm.ImpossibleEvidence) as error:
        pgm.marginals(star(priors, [1] * 40), {"C3": 1, "C5": 0, "E": 0})
    assert list(error.value.conflict) == ["C3", "E"]


@pytest.mark.parametrize("state", [0, 1])
def test_map_over_forty_parents_of_two_sorts(state):
    """Only how many of each sort are present matters, so the best can be found by counting."""
    model = star([0.45, 0.49] * 20, [0.1, 0.02] * 20)

    def weight(a, b):
        absent = 0.99 * 0.9**a * 0.98**b
        return 0.45**a * 0.55 ** (20 - a) * 0.49**b * 0.51 ** (20 - b) * abs(state - absent)

    counts = max(itertools.product(range(21), repeat=2), key=lambda pair: weight(*pair))
    for best in (pgm.most_probable(model, {"E": state}), pgm.k_best(model, {"E": state}, k=3)[0]):
        present = [int(best.assignment[name]) for name in CAUSES]
        assert (sum(present[::2]), sum(present[1::2])) == counts
        assert best.log_weight == pytest.approx(math.log(weight(*counts)))


def test_max_product_tabulates_a_small_rule_and_refuses_a_large_one():
    small, large = (star([0.45] * count, [0.1] * count) for count in (10, 40))
    weight = pytest.approx(math.log(brute_force(small, {"E": 1}).max()))
    assert pgm.trace(small, {"E": 1}, arithmetic="max-product").best.log_weight == weight
    assert pgm.most_probable(small, {"E": 1}, method="belief-propagation").log_weight == weight
    assert pgm.k_best(small, {"E": 1}, k=2)[0].log_weight == weight
    for ask in (
        lambda: pgm.trace(large, arithmetic="max-sum", method="elimination"),
        lambda: pgm.most_probable(large, method="belief-propagation"),
        lambda: junction_tree(large.model).max_marginals({}, pgm.Watch()),
    ):
        with pytest.raises(pgm.TooLarge, match="wrong answer"):
            ask()


def test_a_search_out_of_reach_is_refused(monkeypatch):
    monkeypatch.setattr(fronts, "_MOST_COMPARISONS", 100)
    with pytest.raises(pgm.TooLarge, match="out of reach"):
        pgm.most_probable(star([0.45] * 40, [0.1] * 40), {"E": 1})


def test_the_copies_of_a_deterministic_table_count_towards_the_limit():
    model = pgm.bayesian_network(
        dict.fromkeys([*CAUSES[:15], "E"], 2),
        [(name, [0.5, 0.5]) for name in CAUSES[:15]]
        + [([*CAUSES[:15], "E"], pgm.deterministic(max))],
    )
    with pytest.raises(pgm.TooLarge, match="tables would need"):
        pgm.marginals(pgm.with_plate(model, "days", 1100, "E"))
