import math
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.model import axes, edits, limits
from pgmstudio.model.cycles import parents_first
from pgmstudio.model.errors import UnfinishedTable
from pgmstudio.model.evidence import Finding, hard
from pgmstudio.model.factor import Factor
from pgmstudio.model.joining import join
from pgmstudio.model.model import Model
from pgmstudio.model.removal import remove
from pgmstudio.model.selection import Selection, delete, excerpt
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED
from tests.support import brute_force, random_model, seeds

A, B, C = range(3)
NETWORK = pgm.bayesian_network(
    {"A": 2, "B": 2, "C": 3},
    [("A", [0.2, 0.8]), (["A", "B"], [[0.9, 0.1], [0.3, 0.7]]), ("C", [0.1, 0.2, 0.7])],
)
PATH = pgm.markov_network(
    {"A": 2, "B": 2, "C": 2}, [(["A", "B"], [1, 2, 3, 4]), (["B", "C"], [5, 6, 7, 8])]
)


def test_a_new_parent_repeats_the_rows():
    table = edits.connect(NETWORK.model, C, B).cpt_of[B]
    assert table.scope == ("A", "C", "B")
    assert table.rows.tolist() == [[0.9, 0.1]] * 3 + [[0.3, 0.7]] * 3


@given(seeds)
def test_joining_many_at_once_is_as_joining_each_in_turn(seed):
    model, rng = random_model(seed).model, np.random.default_rng(seed)
    target, *others = rng.permutation(list(model.variable_by_id)).tolist()
    sources = [id for id in others if rng.random() < 0.7]
    try:
        in_turn = reduce(lambda m, source: edits.connect(m, source, target), sources, model)
    except pgm.ModelError as refusal:
        with pytest.raises(type(refusal)):
            join(model, sources, target, True, UNWATCHED)
    else:
        assert join(model, sources, target, True, UNWATCHED).same_as(in_turn)


def test_adding_and_removing_a_parent_changes_nothing():
    assert remove(edits.connect(NETWORK.model, C, B), edges=[(C, B)]).same_as(NETWORK.model)


@pytest.mark.parametrize("what", [{"nodes": [A]}, {"edges": [(A, B)]}])
def test_removing_a_parent_averages_the_rows(what):
    assert_allclose(remove(NETWORK.model, **what).cpt_of[B].values, [0.6, 0.4])


def test_a_new_state_has_probability_0():
    tables = NETWORK.with_states(A, ["0", "new", "1"], [0, None, 1]).model.cpt_of
    assert tables[A].values.tolist() == [0.2, 0, 0.8]
    assert_allclose(tables[B].values, [[0.9, 0.1], [0.6, 0.4], [0.3, 0.7]])


def test_a_new_state_is_neutral_in_a_potential():
    document = PATH.with_states(B, "012", [0, 1, None])
    assert document.factors[0].values.tolist() == [[1, 2, 1], [3, 4, 1]]


def test_removing_a_state_normalises_nothing():
    table = NETWORK.with_states(C, "02", [0, 2]).model.cpt_of[C]
    assert table.values.tolist() == [0.1, 0.7]
    assert table.faulty_rows.tolist() == [0]


@given(seeds)
def test_reordering_keeps_the_distribution(seed):
    rng, document = np.random.default_rng(seed), random_model(seed, most=5)
    expected = brute_force(document)
    for id, variable in document.model.variable_by_id.items():
        order = rng.permutation(len(variable.states)).tolist()
        document = document.with_states(id, [variable.states[s] for s in order], order)
        expected = expected.take(order, axis=id)
    model = document.model
    for factor in model.factors:
        ids = rng.permutation([variable.id for variable in factor.row_variables]).tolist()
        model = edits.reorder_scope(model, factor.id, ids)
        assert list(model.factor_by_id[factor.id].ids[: len(ids)]) == ids
    assert_allclose(brute_force(model), expected)


def test_findings_follow_their_states():
    observed = NETWORK.with_finding(C, hard(NETWORK.variables["C"], 2))
    assert observed.with_states(C, "201", [2, 0, 1]).findings[C] == Finding((1, 0, 0), 0)
    assert not observed.with_states(C, "01", [0, 1]).findings
    weighted = NETWORK.with_finding(C, Finding((0.1, 0.2, 0.3)))
    assert weighted.with_states(C, "2x0", [2, None, 0]).findings[C].weights == (0.3, 1, 0.1)


def test_a_markov_edge_brings_and_takes_a_potential():
    joined = edits.connect(PATH.model, C, A)
    assert joined.factors[-1].values.tolist() == [[1, 1], [1, 1]]
    assert remove(joined, edges=[(A, C)]).same_as(PATH.model)


def test_clique_potentials():
    with pytest.raises(pgm.ModelError, match="no edge joins A and C"):
        edits.add_potential(PATH.model, [A, B, C])
    covered = edits.add_potential(edits.connect(PATH.model, A, C), [A, B, C])
    with pytest.raises(pgm.ModelError, match=r"φ₄\(A, B, C\) covers"):
        remove(covered, edges=[(A, B)])


def test_deleting_a_clique_potential_leaves_its_edges():
    model = pgm.markov_network(dict.fromkeys("ABC", 2), [(list("ABC"), range(8))]).model
    assert remove(model, [model.factors[0].id]).edges == ((A, B), (A, C), (B, C))


@pytest.mark.parametrize(
    ("edit", "arguments", "words"),
    [
        (edits.connect, (B, A), "B → A → B"),
        (edits.connect, (A, B), "already joined"),
        (edits.connect, (A, A), "itself"),
        (edits.add_variable, ("A",), "already a variable"),
        (edits.retitle, (B, "name", "A"), "already a variable"),
        (edits.set_table, (3, [-1, 2]), "not negative"),
        (edits.set_table, (3, [math.nan, 1]), "finite"),
        (edits.set_table, (3, [math.inf, 1]), "finite"),
        *((edits.set_table, (3, [1] * 99 + [x]), "Entry 100") for x in (-1, math.nan, math.inf)),
        (edits.set_table, (3, ["x", 1]), "only numbers"),
        (edits.set_table, (3, [1]), "needs 2 numbers"),
    ],
)
def test_refused_edits(edit, arguments, words):
    with pytest.raises(pgm.ModelError, match=words):
        edit(NETWORK.model, *arguments)


def test_a_table_too_large_is_refused():
    states = list(map(str, range(10_000)))
    wide = NETWORK.with_states(A, states, [None] * len(states))
    with pytest.raises(pgm.TooLarge, match="764 MiB"):
        wide.with_states(B, states, [None] * len(states))
    with pytest.raises(pgm.TooLarge, match="763 MiB"):
        edits.connect(wide.with_states(C, states, [None] * len(states)).model, A, C)


@given(seeds)
def test_a_replaced_factor_leaves_nothing_stale(seed):
    derived = [name for name, value in vars(Model).items() if isinstance(value, cached_property)]
    model = random_model(seed).model
    for factor in model.factors:
        for name in derived:
            getattr(model, name)
        fewer = axes.average_over(factor, factor.ids[0]) if len(factor.ids) > 1 else factor
        for new in (replace(factor, kind=Table(factor.kind.entries / 2)), fewer):
            edited = model.with_factor(new)
            afresh = model.changed(factors=[new if f is factor else f for f in model.factors])
            for name in ("factors", "factor_by_id", "next_id", *derived):
                assert getattr(edited, name) == getattr(afresh, name)


def test_a_potential_cannot_join_a_variable_to_its_parent():
    tables = [("A", [0.5, 0.5]), (["A", "B"], np.full((2, 2), 0.5))]
    with pytest.raises(pgm.ModelError, match="joins B to its parent A"):
        pgm.chain_graph({"A": 2, "B": 2}, tables, [(["A", "B"], [1, 2, 3, 4])])


@given(st.dictionaries(st.integers(0, 5), st.sets(st.integers(0, 5), max_size=2), min_size=6))
def test_parents_come_first_unless_there_is_a_cycle(parents):
    order = parents_first(parents)
    assert all(parents[id] <= set(order[:at]) for at, id in enumerate(order))
    assert all(not parents[id] <= set(order) for id in parents.keys() - order)
    assert parents_first({id: parents[id] for id in order}) == order


class Counting(pgm.Watch):
    checks = 0

    def check(self, fraction_done=None):
        self.checks += 1


def star(children, parent="P"):
    """P has the id 0. With "P[t-1]", its children are in the next slice."""
    names, halves = [f"c{number}" for number in range(children)], np.full((2, 2), 0.5)
    variables, tables = dict.fromkeys(["P", *names], 2), [([parent, n], halves) for n in names]
    if parent == "P":
        return pgm.bayesian_network(variables, [("P", halves[0]), *tables])
    return pgm.dynamic_network(variables, [(name, halves[0]) for name in variables], tables)


@pytest.mark.parametrize("parent", ["P", "P[t-1]"])
@pytest.mark.parametrize(
    "edit",
    [
        lambda document, watch: document.with_states(0, "abc", [0, 1, None], watch),
        lambda document, watch: delete(document, Selection((0,)), watch),
        lambda document, watch: excerpt(document, Selection(tuple(range(1, 31))), watch),
    ],
    ids=["states", "delete", "copy"],
)
def test_an_edit_of_many_tables_checks_its_watch_at_each(edit, parent):
    document, watch = star(30, parent), Counting()
    edit(document, watch)
    assert watch.checks >= len(document.all_tables.factors) - 1


def test_new_states_that_make_the_model_too_large_are_refused_before_any_table(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MODEL_ENTRIES", 150)
    document, watch = star(30), Counting()
    with pytest.raises(pgm.TooLarge, match="model's tables"):
        document.with_states(0, "abc", [0, 1, None], watch)
    assert not watch.checks


def test_renaming_states_keeps_the_tables():
    renamed = NETWORK.with_states(A, "xy", [0, 1])
    assert all(a.kind is b.kind for a, b in zip(renamed.factors, NETWORK.factors, strict=True))
    assert renamed.model.cpt_of[B].parents[0].states == ("x", "y")


@pytest.mark.parametrize("states", [2, 50])
def test_a_faulty_row_is_found_each_time_among_sound_tables(states):
    document = star(5).with_states(0, list(map(str, range(states))), [0, 1] + [None] * (states - 2))
    rows, table = np.full((states, 2), 0.5), document.factors[3]
    rows[1, 0] = 0.25
    model = edits.set_table(document.model, table.id, rows)
    for each in (model, model, edits.retitle(model, 0, "label", "Parent")):
        with pytest.raises(UnfinishedTable) as refusal:
            each.require_filled()
        assert (refusal.value.factor, refusal.value.row) == (table.id, 1)


def test_a_table_found_sound_is_checked_again_at_another_width():
    sound = NETWORK.model.cpt_of[B]
    NETWORK.model.require_filled()
    assert Factor(0, (Variable(0, "D", tuple("abcd")),), sound.kind, True).faulty_rows.size
