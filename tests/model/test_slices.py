import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.inference.derived import derived
from pgmstudio.inference.sequences.stretch import ELSEWHERE
from pgmstudio.model import edits, slice_edits
from pgmstudio.model.evidence import forced, hard, soft
from pgmstudio.model.ids import copy_id, template_of
from pgmstudio.model.removal import remove
from pgmstudio.model.slices import Link, Role
from pgmstudio.model.tracks import Track

WEATHER = pgm.example("weather")
SKY, DOING = WEATHER.variables.values()
STICKY = [[0.7, 0.3], [0.4, 0.6]]


def later(document):
    return {factor.title: factor.values for _start, factor in document.slices.transitions}


def test_copies_share_their_table():
    tables, model = WEATHER.all_tables, WEATHER.unrolled
    assert all(f.kind is tables.factor_by_id[template_of(f.id)].kind for f in model.factors)
    assert {f.title: WEATHER.slices.sharing(WEATHER.model, f) for f in tables.factors} == {
        "P(Weather)": range(1),
        "P(Weather | Weather[t−1])": range(1, 20),
        "P(Activity | Weather)": range(20),
    }
    assert model.cpt_of[copy_id(SKY.id, [19])].title == "P(Weather[20] | Weather[19])"


def test_later_tables_follow_edits_of_the_first_slice():
    model = edits.retitle(edits.add_variable(WEATHER.model, "Season"), SKY.id, "name", "Sky")
    season = model.variables["Season"].id
    document = WEATHER.with_model(edits.connect(model, season, SKY.id))
    assert_allclose(later(document)["P(Sky | Sky[t−1], Season)"][:, 1], STICKY)
    initial = slice_edits.with_role(document, season, Role.INITIAL)
    assert_allclose(later(initial)["P(Sky | Sky[t−1])"], STICKY)
    document = document.with_model(remove(document.model, [season]))
    assert_allclose(later(document)["P(Sky | Sky[t−1])"], STICKY)
    document = document.with_model(remove(document.model, [SKY.id]))
    assert (later(document), list(document.slices.truth)) == ({}, [DOING.id])


def test_an_edit_shares_the_later_tables_that_it_does_not_touch():
    edited = WEATHER.with_model(edits.retitle(WEATHER.model, DOING.id, "name", "Doing"))
    assert edited.slices.transitions[0].factor is WEATHER.slices.transitions[0].factor


def test_links_come_and_go_with_the_numbers_kept():
    longer = slice_edits.with_link(WEATHER, Link(DOING.id, SKY.id, 3))
    assert_allclose(later(longer)["P(Weather | Weather[t−1], Activity[t−3])"][:, 2], STICKY)
    assert [len(longer.unrolled.parents[copy_id(SKY.id, [t])]) for t in range(5)] == [0, 1, 1, 2, 2]
    assert len(longer.all_tables.factor_by_id) == 4
    assert slice_edits.without_links(longer, [Link(DOING.id, SKY.id, 3)]) == WEATHER


def test_a_shared_table_is_edited_once():
    id = WEATHER.slices.transitions[0].factor.id
    edited = slice_edits.edit_tables(WEATHER, lambda m: edits.set_table(m, id, np.eye(2)))
    assert_allclose(derived(edited).model.cpt_of[copy_id(SKY.id, [7])].values, np.eye(2))
    faulty = slice_edits.edit_tables(WEATHER, lambda m: edits.set_table(m, id, np.ones(4)))
    with pytest.raises(pgm.ModelError, match="sums to 2"):
        pgm.sequence(faulty)


def test_observations_and_tables_follow_their_states():
    document = WEATHER.with_states(DOING.id, ["clean", "walk"], [2, 0])
    assert document.slices.observed[DOING.id].states[:3].tolist() == [1, -1, 0]
    swapped = WEATHER.with_states(SKY.id, ["Sunny", "Rainy"], [1, 0])
    assert_allclose(
        pgm.sequence(swapped).smoothed["Weather"][:, ::-1],
        pgm.sequence(WEATHER).smoothed["Weather"],
    )


def test_a_copy_has_one_finding():
    second = copy_id(DOING.id, [1])
    vague = WEATHER.with_finding(second, soft(DOING, [1, 2, 3]))
    assert vague.evidence["Activity[2]"].state is None
    assert vague.with_finding(second, hard(DOING, 1)) == WEATHER
    assert slice_edits.with_observed(vague, WEATHER.slices.observed) == WEATHER
    assert "Activity[2]" not in WEATHER.with_finding(second, None).evidence
    assert WEATHER.with_finding(second, None).slices.truth
    assert not WEATHER.with_finding(second, hard(DOING, 0)).slices.truth


def test_shortening_loses_nothing():
    short = slice_edits.with_length(WEATHER, 3)
    assert len(short.evidence) == len(derived(short).findings) == 3
    assert slice_edits.with_length(short, 20) == WEATHER
    assert slice_edits.with_observed(short, {SKY.id: Track([0] * 30)}).slices.length == 30


def test_moving_a_node_derives_nothing_again():
    long = slice_edits.with_length(WEATHER, 10**6)
    for document in (WEATHER, long):
        assert derived(document.with_positions({SKY.id: (5, 5)})).model is derived(document).model
    assert derived(replace(long, title="a").without_findings()).model is not derived(long).model


def coin(*later, **roles):
    first = [("A", [0.5, 0.5]), (["A", "B"], np.eye(2))]
    return pgm.dynamic_network({"A": 2, "B": 2}, first, later, **roles)


def test_a_parent_in_the_same_slice_is_given_to_every_table():
    assert_allclose(later(coin((["B[t-1]", "B"], STICKY)))["P(B | B[t−1], A)"][:, 0], STICKY)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: coin(static="B"), "A → B would go back in time"),
        (lambda: coin((["A[t-1]", "A"], STICKY), static="A"), "A is outside time"),
        (lambda: coin((["A[t-21]", "A"], STICKY)), "1 to 20"),
        (lambda: coin((["C[t-1]", "A"], STICKY)), "no variable called “C”"),
        (lambda: coin((["A", "A[t-1]"], STICKY)), "current slice"),
        (lambda: coin((["A", "B"], STICKY)), "needs an earlier parent"),
        (lambda: coin(("A", "B", STICKY)), "later tables as a list"),
        (lambda: coin(initial="A"), "B needs a table for slice 2"),
        (lambda: coin((["A[t-1]", "A"], STICKY), (["B[t-1]", "A"], STICKY)), "two tables"),
        (lambda: coin((["A[t-1]", "B", "A"], [STICKY] * 2)), "cycle"),
        (lambda: pgm.with_plate(WEATHER, "n", 2, ["Activity"]), "both plates and time"),
        (lambda: slice_edits.with_length(pgm.example("plates"), 2), "both plates and time"),
        (lambda: slice_edits.with_length(pgm.example("misconception"), 2), "Bayesian network"),
        (lambda: WEATHER.with_finding(ELSEWHERE, None), "takes no finding"),
        (lambda: pgm.marginals(slice_edits.with_length(WEATHER, 10**6)), "pgm.sequence"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(pgm.Error, match=message):
        make()


def long_sequence(count):
    return slice_edits.with_length(WEATHER, count).unrolled


def wide_slice(count):
    names = [f"v{number}" for number in range(count // 4)]
    later = [([f"{name}[t-1]", name], STICKY) for name in names]
    return pgm.dynamic_network(dict.fromkeys(names, 2), [(n, [0.5, 0.5]) for n in names], later)


def observed_throughout(document):
    variables = document.unrolled.variable_by_id
    return replace(document, findings={id: hard(v, 0) for id, v in variables.items()})


def observed_network_given_slices(count):
    names = [f"v{number}" for number in range(count)]
    network = pgm.bayesian_network(dict.fromkeys(names, 2), [(n, [0.5, 0.5]) for n in names])
    return slice_edits.with_length(observed_throughout(network), 3)


def observed_plate_given_a_state(count):
    toss = pgm.bayesian_network({"A": 2}, [("A", [0.5, 0.5])])
    plate = observed_throughout(pgm.with_plate(toss, "N", count, "A"))
    return plate.with_states(0, "abc", [0, 1, None])


def lines_run(make, count):
    lines, other_tracer = 0, sys.gettrace()

    def trace(_frame, _event, _argument):
        nonlocal lines
        lines += 1
        return trace

    sys.settrace(trace)
    try:
        make(count)
    finally:
        sys.settrace(other_tracer)
    return lines


@pytest.mark.parametrize(
    "make",
    [long_sequence, wide_slice, observed_network_given_slices, observed_plate_given_a_state],
)
def test_the_cost_is_linear(make):
    make(4)  # Imports are no part of it.
    assert lines_run(make, 800) < 9 * lines_run(make, 100)


def test_findings_move_into_the_first_slice():
    network = pgm.example("burglary")
    b, e, a = list(network.variables.values())[:3]
    findings = {b.id: hard(b, 1), e.id: soft(e, [1, 2]), a.id: forced(a, 0)}
    timed = slice_edits.with_length(replace(network, findings=findings), 2)
    assert timed.slices.observed == {b.id: Track([1])}
    assert timed.findings == {id: findings[id] for id in (e.id, a.id)}
