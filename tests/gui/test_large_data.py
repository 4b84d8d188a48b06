"""Large data are read on a worker. Here all data count as large, and the worker can be held."""

from dataclasses import replace

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from pgmstudio.gui import current_data
from pgmstudio.gui.activities.learn.data import making
from pgmstudio.gui.activities.learn.data import topic as data_topic
from pgmstudio.gui.activities.learn.structure import search
from pgmstudio.gui.practice import topic as questions
from pgmstudio.learning.tables import Fit
from tests.data import model_of
from tests.gui.driver import LEFT
from tests.gui.holding import at_progress, cancel, held
from tests.gui.test_data import RAIN, paste, rows
from tests.gui.test_em import learn, pair
from tests.gui.test_learn_tables import FEW, collider, tables

LOADING = "Loading the data…"
EMPTY = model_of()


@pytest.fixture(autouse=True)
def all_data_are_large(monkeypatch):
    monkeypatch.setattr(current_data, "_FEW_NAMES", 0)


def held_reading():
    return held(current_data, "_read")


def hurried(user, *sequences):
    """Keys, with no wait for the workers."""
    for sequence in sequences:
        QTest.keySequence(QApplication.focusWidget() or user.window, sequence)
        QApplication.processEvents()


def cancel_in_status_bar(user, qtbot):
    qtbot.waitUntil(user.studio.status.cancel.isVisible, timeout=20_000)
    QTest.mouseClick(user.studio.status.cancel, LEFT)


def test_other_rows_are_not_shown_while_the_new_ones_are_read(user):
    user.show(RAIN)
    paste(user, "Rain,Wet\nyes,no\n")
    topic = paste(user, "Rain\nmaybe\n")
    assert user.cells(topic.table) == [["2", "✗ maybe"]] and user.canvas.marks.outlines
    with held_reading():
        hurried(user, "Ctrl+Z")
        assert not topic.table.isVisible() and not user.canvas.marks.outlines
        assert "maybe" not in user.panel_text
    user.settle()
    assert user.cells(topic.table) == [["2", "yes", "no"]] and topic.preview.isEnabled()


def test_a_reading_that_is_undone_meanwhile_never_arrives(user):
    user.show(RAIN)
    topic = paste(user, "Rain,Wet\n1,2\n")
    with held_reading():
        QTest.mouseClick(topic.preview.number, LEFT)
        assert topic.preview.isVisible() and not topic.preview.isEnabled()
        assert not topic.table.isEnabled() and not user.canvas.marks.outlines
        hurried(user, "Ctrl+Z")
    user.settle()
    assert user.cells(topic.table) == [["2", "✗ 1", "✗ 2"]]
    user.keys("Ctrl+Y")
    assert rows(user) == [("yes", "no")] and "not a state" not in user.panel_text


def test_the_focus_comes_back_once_the_data_are_read_again(user):
    topic = paste(user.show(EMPTY), "Age\n" + "".join(f"{n}\n" for n in range(30)))
    user.press("Make a variable from 1 column")
    count = topic.preview.editor.count
    count.setFocus()
    with held_reading():
        hurried(user, "Up")
        made = user.session.source
        hurried(user, "Space", "Delete")
        assert user.session.source is made
    user.settle()
    user.keys("Up")
    assert count.value() == len(user.model.variables["Age"].states) == 5


@pytest.mark.parametrize("key", ["data", "tables", "em", "scores", "search", "evaluate"])
def test_reading_is_cancelled_and_tried_again(user, qtbot, key):
    user.show(collider(FEW))
    user.window.learn.switch.choose(key)
    with held_reading():
        hurried(user, "Ctrl+5")
        assert key == "data" or LOADING in user.window.topic().gate.reason.text()
        cancel_in_status_bar(user, qtbot)
    user.settle()
    assert "Cancelled." in user.panel_text
    user.press("Compute again")
    assert "Cancelled." not in user.panel_text and LOADING not in user.panel_text
    results = {"tables": "moment", "scores": "page", "evaluate": "verdict"}
    topic = user.window.topic()
    assert user.cells(topic.table) if key == "data" else getattr(topic, results.get(key, "story"))


def test_a_run_goes_with_its_data_and_comes_back_on_the_same_page(user):
    topic = learn(user, pair())
    user.keys("Right")
    user.session.edit("Data", lambda d: replace(d, data=replace(d.data, missing=("-",))))
    user.settle()
    with held_reading():
        hurried(user, "Ctrl+Z", "Right")
        assert LOADING in user.panel_text and not topic.proposal.isVisible()
        assert not topic.player.length and user.canvas.marks.beliefs is None
    user.settle()
    assert topic.page == "step"
    user.keys("Right")
    assert user.cells(topic.cells)[0] == ["a", "x", "0.5", "2.5", "1"]


def test_a_scene_reaches_its_step_after_the_data_are_read(user):
    topic = learn(user, pair())
    user.keys("Right", "Right")
    user.window.teaching.lesson.add()
    taught = user.session.source
    user.show(RAIN).session.open(taught)
    user.window.teaching.lesson.show(0)
    user.rest()
    assert topic.active and topic.player.position == 2


def test_making_variables_is_cancelled_and_tried_again(user):
    paste(user.show(EMPTY), "Rain,Wet\nyes,no\nno,no\n")
    with held(making, "with_variables"), at_progress(cancel):
        user.press("Make variables from 2 columns")
    assert not user.model.variables
    user.activate()
    user.press("Make variables from 2 columns")
    assert list(user.model.variables) == ["Rain", "Wet"]


def test_applying_is_cancelled_and_tried_again(user):
    topic, before = tables(user, collider(FEW)), user.session.source
    with held(Fit, "applied_to"):
        topic.proposal.offer("", "Learn", topic.moment.fit.applied_to)
        with at_progress(cancel):
            user.press("Apply")
    assert user.session.source is before and "Applied" not in user.notice
    user.activate()
    user.press("Apply")
    assert user.model.cpt_of[user.model.variables["A"].id].values.tolist() == [0.75, 0.25]


def test_data_that_arrive_during_a_long_edit_are_not_lost(user):
    topic = paste(user.show(EMPTY), "Rain\nyes\nno\n")
    QApplication.clipboard().setText("Rain\nno\n")
    with held(data_topic, "read_pasted") as pasted, held(making, "with_variables") as made:

        def let_the_data_overtake(_dialog):
            pasted.set()
            topic.job.wait()
            QApplication.processEvents()
            made.set()

        hurried(user, "Ctrl+V")
        with at_progress(let_the_data_overtake):
            user.press("Make a variable from 1 column")
    assert list(user.model.variables) == ["Rain"] and rows(user) == [("no",)]


def test_the_search_for_questions_to_print_can_be_cancelled(user):
    user.example("burglary").go_to("learn", "questions")
    user.press("Print for a class")
    with held(questions, "variants"), at_progress(cancel):
        user.press("Save worksheets…")
    assert user.window.topic().failed.text() == "Cancelled."


@pytest.mark.parametrize("by_typing", [False, True])
def test_keeping_the_variables_is_cancelled_and_tried_again(user, by_typing):
    topic = learn(user, replace(EMPTY, data=collider(FEW).data), "search")

    def keep():
        if by_typing:
            user.fill(topic.constraining.fields["required"], "A -> B")
        else:
            user.press("Keep the variables")

    with held(search, "network_for"), at_progress(cancel):
        keep()
    assert not user.model.variables
    user.activate()
    keep()
    assert list(user.model.variables) == ["A", "B", "C"]
    assert len(user.session.source.constraints.required) == by_typing
