import itertools

import networkx as nx
import numpy as np
from hypothesis import assume, given

import pgmstudio as pgm
from pgmstudio.graphs import moral, statements
from pgmstudio.graphs.equivalence import compelled_arrows, differences, graph_only
from pgmstudio.graphs.separation import Condition, Influence
from pgmstudio.graphs.trails import trails, triples
from pgmstudio.inference.derived import whole_model
from pgmstudio.inference.independence import compare, counterexample
from tests.support import brute_force, grid, random_chain_graph, random_model, seeds


def any_model(seed, most=7):
    document = random_chain_graph(seed)[0] if seed % 2 else random_model(seed, most=most)
    assume(len(document.variables) > 1 and brute_force(document).any())
    return whole_model(document)


def question(seed, model):
    rng = np.random.default_rng(seed)
    x, y, *rest = rng.permutation(list(model.variable_by_id)).tolist()
    roles = rng.integers(7, size=len(rest))
    xs, ys, hinted, *observed = (
        {id for id, role in zip(rest, roles, strict=True) if role == r} for r in range(5)
    )
    return xs | {x}, ys | {y}, Condition(set().union(*observed), hinted)


@given(seeds)
def test_the_ball_the_moral_graph_and_the_trails_agree_and_hold_numerically(seed):
    model = any_model(seed)
    xs, ys, condition = question(seed, model)
    separated = Influence(model, xs, condition).reached.isdisjoint(ys)
    assert separated == Influence(model, xs, condition, literal=True).reached.isdisjoint(ys)
    ancestral = moral.moral_graph(model, [*xs, *ys, *condition.observed, *condition.hinted])
    assert separated == (not moral.moral_path(ancestral, xs, ys, condition.observed))
    listed = list(trails(model, xs, ys))
    assert [len(trail) for trail in listed] == sorted(map(len, listed))
    if not (model.has_arrows and model.potentials):
        assert separated != any(
            all(t.active for t in triples(model, trail, condition)) for trail in listed
        )
    if separated:
        assert compare(model, {}, statements.Statement.of(xs, ys, condition.observed)).holds


@given(seeds)
def test_a_minimal_separator_separates_with_nothing_to_spare_or_none_exists(seed):
    model = any_model(seed)
    xs, ys, _condition = question(seed, model)
    found, others = moral.minimal_separator(model, xs, ys), model.variable_by_id.keys() - xs - ys
    pool = others if found is None else found
    for size in range(len(pool) + 1):
        for subset in itertools.combinations(pool, size):
            assert statements.Statement.of(xs, ys, subset).holds_in(model) == (set(subset) == found)


@given(seeds)
def test_every_listed_statement_holds_in_the_graph_and_the_numbers(seed):
    model = any_model(seed, most=5)
    for source in (
        statements.local_statements,
        statements.pairwise_statements,
        statements.global_statements,
        lambda model: (each for each in statements.blanket_statements(model) if each.ys),
    ):
        for statement in itertools.islice(source(model), 8):
            assert statement.holds_in(model) and compare(model, {}, statement).holds
    for lost in statements.lost_by_moralising(model):
        assert lost.holds_in(model) and lost.ys[0] in moral.moral_graph(model)[lost.xs[0]]


@given(seeds)
def test_compelled_arrows_are_those_that_every_equivalent_graph_shares(seed):
    model = random_model(seed, "bayesian", most=5).model
    assume(len(model.arrows) <= 6)
    shared = set(model.arrows)
    for arrows in itertools.product(*((edge, edge[::-1]) for edge in model.arrows)):
        if nx.is_directed_acyclic_graph(nx.DiGraph(arrows)):
            other = graph_only(model, [(*edge, True) for edge in arrows])
            if not any(differences(model, other)):
                shared &= set(arrows)
                assert counterexample(model, other) is None
    assert compelled_arrows(model) == shared


def test_no_separator_is_not_the_empty_separator():
    model = pgm.example("burglary")
    assert (
        pgm.minimal_separator(model, "B", "E") == []
        and pgm.minimal_separator(model, "B", "A") is None
    )
    assert pgm.minimal_separator(model, "B", ["J", "M"]) == ["A"]


def test_numbers_show_independences_that_the_graph_does_not():
    model = pgm.markov_network(dict.fromkeys("AB", 2), [(["A", "B"], [1, 2, 3, 6])])
    assert pgm.independent(model, "A", "B") and not pgm.separated(model, "A", "B")


def test_i_maps_of_the_misconception_cycle():
    model, cycle = pgm.example("misconception"), ["AB", "BC", "CD", "DA"]
    assert pgm.is_i_map(model, links=map(tuple, cycle))
    assert not pgm.is_i_map(model, map(tuple, ["AB", "AD", "BC", "DC"]))
    assert pgm.is_i_map(model, map(tuple, ["AB", "AD", "BC", "DC", "BD"]))


def test_trails_on_a_large_grid_come_shortest_first_without_listing_them_all():
    model = grid(25).model
    first = list(itertools.islice(trails(model, [0], [624]), 5))
    assert [len(trail) for trail in first] == [49] * 5
