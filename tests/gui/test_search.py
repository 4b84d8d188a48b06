import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import pgmstudio as pgm
from pgmstudio.inference.search import record
from tests.gui.driver import LEFT, NONE


def searching(user, example):
    user.example(example).press("Sample")
    user.press("MAP search")
    return user.window.sample.topics["search"]


def on_graph(user):
    return "".join(str(user.canvas.marks.chosen[v.id]) for v in user.model.variables.values())


def test_icm_from_a_typed_start_shows_its_products_and_its_local_peak(user):
    topic = searching(user, "misconception")
    topic.given.setFocus()
    user.type("A=0, B=0, C=0, D=0")
    assert on_graph(user) == "0000"
    user.press("Step")
    assert user.listing(topic.explanation.sections) == [
        ["0 ◂", "30", "100", "3000"],
        ["1", "1", "1", "1"],
    ]
    user.press("Set-up")
    user.press("Run to the end")
    # 0001 has weight 300,000 too, and a tie changes nothing.
    assert on_graph(user) == "0000" and "16.67 times as probable" in user.panel_text
    assert "Approximate" in user.studio.status.text
    user.press("Best found")
    assert user.listing(topic.details)[:3] == [
        ["ln weight", "12.612", "15.425"],
        ["A", "0", "0"],
        ["B ≠", "0", "1"],
    ]


def test_annealing_and_breeding_are_told_move_by_move_and_plotted(user):
    topic = searching(user, "asia")
    user.observe("xray", "yes")
    exact = pgm.most_probable(pgm.example("asia"), {"xray": "yes"})
    for method, word in (("Simulated annealing", "Δ"), ("Genetic search", "contest")):
        user.press("Set-up")
        user.pick(topic.method, method)
        user.canvas.setFocus()
        for _step in range(9):
            user.keys("Right")
            assert word in user.panel_text
        user.keys("End")
        assert "found a most probable assignment" in user.panel_text
        chart = topic.explanation.sections.plots[-1].chart
        assert chart.levels[0].y == exact.log_weight
        assert abs(chart.series[-1].y[-1] - exact.log_weight) < 1e-9


def test_a_bad_start_and_a_model_with_nothing_to_search_are_explained(user):
    topic = searching(user, "misconception")
    topic.given.setFocus()
    user.type("Q=1")
    assert "no variable called “Q”" in user.panel_text
    user.show(pgm.markov_network({"A": 1}, [])).press("Sample")
    user.press("MAP search")
    user.press("Run to the end")
    assert "found a most probable assignment" in user.panel_text


def test_a_search_is_not_shown_against_the_model_that_replaces_its_own(user):
    user.example("asia").press("Step through")
    user.window.menus.by_id["dynamic"].trigger()
    user.session.undo()
    user.press("Sample")
    user.press("MAP search")
    for change in (user.session.redo, user.session.undo):
        change()
        user.settle()
    assert len(on_graph(user)) == 8


def test_run_to_the_end_takes_a_number_that_is_still_being_typed(user):
    topic = searching(user, "misconception")
    user.pick(topic.method, "Simulated annealing")
    topic.rounds.setFocus()
    user.keys("Ctrl+A", "3", "0", "0")
    user.press("Run to the end")
    assert topic.player.position == topic.player.length == 300 * 4


def test_run_to_the_end_takes_a_mended_start(user):
    topic = searching(user, "misconception")
    user.fill(topic.given, "Q=1")
    topic.given.setFocus()
    user.keys("Ctrl+A", "Del")
    user.press("Run to the end")
    assert topic.page == "step" and topic.player.position == topic.player.length > 0


@pytest.fixture
def far_apart(user, monkeypatch):
    """A search whose every replay counts as long."""
    monkeypatch.setattr(record, "_MOST_COPIES", 2)
    monkeypatch.setattr(record, "_FEW_REPLAYED_STATES", 0)
    topic = searching(user, "asia")
    user.pick(topic.method, "Simulated annealing")
    user.press("Step")
    return topic


def test_a_long_replay_is_cancelled_and_tried_again(user, far_apart):
    player, first = far_apart.player, user.panel_text
    user.canvas.setFocus()
    player.finish()
    assert user.canvas.marks.stale and not far_apart.explanation.isEnabled()
    user.studio.status.cancel_work()
    user.settle()
    assert player.position == 1 and user.panel_text == first
    user.activate()
    user.keys("End")
    assert player.position == player.length and "The search found" in user.panel_text


def test_a_drag_of_the_timeline_shows_the_step_where_it_ends(user, far_apart):
    timeline, first = far_apart.player.timeline, user.panel_text
    middle = timeline.rect().center()
    user.hold(middle - QPoint(30, 0), middle, widget=timeline)
    QTest.mouseRelease(timeline, LEFT, NONE, middle)
    user.settle()
    assert not user.canvas.marks.stale and far_apart.explanation.isEnabled()
    assert timeline.value() > 1 and user.panel_text != first
