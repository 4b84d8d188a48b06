import itertools
from dataclasses import replace

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.explain.structure import averaging, moves, pc
from pgmstudio.gui.activities.learn.structure import run
from pgmstudio.gui.activities.learn.structure import search as search_topic
from tests.data import model_of, with_columns
from tests.gui.holding import held

SPRINKLER = pgm.example("sprinkler")
CASES = pgm.sample_data(SPRINKLER, 3000, seed=1)
PC = "PC-stable (independence tests)"


def search(user, document, method):
    topic = user.show(document).go_to("learn", "search")
    user.pick(topic.setup.method, method)
    return topic


def edges(user):
    """Each edge's label, by its ends' initials and its arrow."""
    figure, found = user.canvas.figure, {}
    for item in figure.edge_items:
        a, b = (figure.document.model.variable_by_id[id].name[0] for id in item.key)
        found[f"{a}>{b}" if item.edge.directed else "-".join(sorted(a + b))] = item.edge.label
    return found


def test_pc_is_stepped_from_the_complete_graph_to_a_class_and_applied(user):
    topic = search(user, replace(SPRINKLER, data=CASES), PC)
    assert len(edges(user)) == 6
    user.canvas.setFocus()
    user.keys("Right")
    assert topic.explanation.shown.title == "Cloudy ⊥ Rain ?"
    assert "1 degree of freedom" in topic.explanation.formula.accessibleName()
    assert sum(int(line[2]) for line in user.listing(topic.explanation.sections)) == 3000

    user.press("Set-up")
    user.press("Removals")
    user.canvas.setFocus()
    user.keys("Right")
    assert "Rain — Sprinkler goes, with separating set {Cloudy}" in topic.explanation.shown.sentence
    user.keys("Right", "Right")
    assert topic.explanation.shown.title.startswith("Collider Rain →")
    user.keys("End")
    assert edges(user).keys() == {"C-R", "C-S", "R>W", "S>W"}

    before = user.session.source
    user.press("Apply")
    assert pgm.compare_graphs(user.session.source, SPRINKLER).distance == 0
    assert not user.model.same_as(before.model)
    user.keys("Ctrl+Z")
    assert user.model.same_as(before.model)


def test_a_conflict_is_marked_and_every_step_has_words(user):
    a, d, hidden = np.array(list(itertools.product([0, 1], repeat=3)) * 50).T
    columns = {"A": a, "B": a | hidden, "C": d | hidden, "D": d}
    topic = search(user, with_columns(model_of(), columns), PC)
    user.retype(topic.constraining.fields["forbidden"], "A -- C")
    user.canvas.setFocus()
    for _step in range(topic.player.length):
        user.keys("Right")
        assert topic.explanation.shown.sentence
    assert edges(user) == {"A>B": "", "B-C": "?", "D>C": ""}
    assert "1 conflict" in topic.proposal.summary.text()
    user.press("Result")
    assert ["B — C", "conflict"] in user.listing(topic.details)


def walked(user, topic):
    """What is on show at each of the first steps, and at the last."""
    user.canvas.setFocus()
    seen = []
    for key in ["End", "Home", *["Right"] * 8]:
        user.keys(key)
        seen.append((edges(user), topic.explanation.shown.title, user.canvas.marks.outlines))
    return seen


@pytest.mark.parametrize("method", [PC, "Hill climbing", "Exact averaging"])
def test_the_steps_of_a_large_search_are_worked_out_on_a_worker_and_are_the_same(
    user, method, monkeypatch
):
    topic = search(user, replace(SPRINKLER, data=CASES), method)
    at_once = walked(user, topic)
    assert len({title for _edges, title, _outlines in at_once}) > 2
    for module in (pc, moves, search_topic):
        monkeypatch.setattr(module, "MOST_EDGES_AT_ONCE", 0)
    monkeypatch.setattr(averaging, "_MOST_COLUMNS_AT_ONCE", 0)
    user.go_to("learn", "data")
    user.show(replace(SPRINKLER, data=pgm.sample_data(SPRINKLER, 3000, seed=1)))
    with held(run, "on_canvas") as may_go:
        may_go.set()
        user.go_to("learn", "search")
        assert topic.story.told.is_slow and walked(user, topic) == at_once


def test_pc_counts_the_edges_that_it_draws_and_may_hide_those_not_yet_tested(user, monkeypatch):
    asia = pgm.example("asia")
    told = search(user, replace(asia, data=pgm.sample_data(asia, 3000, seed=1)), PC).story.told
    tests = range(told.run.round_starts[-1] + 1)
    drawn = [{edge[:2] for edge in told.picture(at, 3).edges} for at in tests]
    counts = [int(told.status(at)[-1].split()[0]) for at in tests]
    assert counts[0] == 28 and counts[-1] == len(told.run.skeleton.edges)
    assert counts[:-1] == [len(each) for each in drawn[1:]]

    monkeypatch.setattr(told, "_hides_untested", True)
    for at in tests[1:]:
        tested = tuple(told.run.test(at - 1)[0][-2:])
        due = {pair for pair in drawn[at] if at > 28 or pair <= tested}
        assert {edge[:2] for edge in told.picture(at, 3).edges} == due


@pytest.mark.parametrize("method", ["Exact averaging", "Bootstrap averaging"])
def test_edge_probabilities_are_drawn_and_each_best_graph_is_a_step(user, method):
    topic = user.example("overfitting").go_to("learn", "search")
    user.pick(topic.setup.method, method)
    ((name, label),) = edges(user).items()
    assert name == "X-Y" and float(label) == pytest.approx(
        user.canvas.figure.edge_items[0].edge.weight, abs=0.006
    )
    assert label == "0.49" or method != "Exact averaging"
    user.canvas.setFocus()
    user.keys("End", "Left")
    assert topic.explanation.shown.title in ("Graph 2", "Graph 3")
    assert [name[1] for name in edges(user)] == [">"]
    user.press("Result")
    assert user.listing(topic.details)[0][0] == "X — Y"


def test_a_drawn_graph_is_compared_with_the_generating_network_and_with_a_file(user, tmp_path):
    wrong = pgm.learn_structure(
        CASES, model=SPRINKLER, required="Cloudy -> Wet", forbidden="Cloudy -- Rain", max_parents=3
    )
    topic = user.show(replace(wrong, data=CASES)).go_to("learn", "evaluate")
    assert topic.graph.currentText() == "As drawn"
    marked = {frozenset(name[::2]): label for name, label in edges(user).items()}
    assert (marked[frozenset("CR")], marked[frozenset("CW")]) == ("−", "+")
    assert [line[1] for line in user.listing(topic.sections)][:2] == ["missing", "extra"]

    user.pick(topic.predict, "Rain")
    expected = pgm.evaluate(CASES, wrong, predict="Rain")
    assert user.listing(topic.sections, 1)[0][3] == f"{expected.accuracy:.1%}"

    pgm.save(wrong, tmp_path / "same.pgms")
    user.answering(lambda: user.pick(topic.against, "A file…"), tmp_path / "same.pgms")
    assert topic.against.currentText() == "same.pgms" and topic.verdict.comparison.distance == 0
    pgm.save(pgm.example("ising"), tmp_path / "grid.pgms")
    topic.open(tmp_path / "grid.pgms")
    user.settle()
    assert "Bayesian network" in user.canvas.notice.text
    assert topic.against.currentText() == "same.pgms"


def test_a_method_is_evaluated_with_the_settings_of_search_and_without_a_model(user):
    topic = search(user, replace(model_of(), data=CASES), PC)
    user.retype(topic.setup.current.max_given, "1")
    topic = user.go_to("learn", "evaluate")
    assert topic.graph.currentText() == PC and len(topic.verdict.comparison.extra) == 1
    user.pick(topic.graph, "Hill climbing")
    assert edges(user) == dict.fromkeys(["C-R", "C-S", "R>W", "S>W"], "")
    assert not user.model.variables
