"""The switch of language, and Chinese typed with an input method."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QInputMethodEvent
from PySide6.QtWidgets import QApplication, QDialogButtonBox

import pgmstudio as pgm
from pgmstudio.gui.editors.states import StateChips
from pgmstudio.gui.language import speak
from pgmstudio.model.document import Document
from pgmstudio.model.model import Kind, Model
from tests.gui.driver import At
from tests.gui.holding import at_progress, cancel


@pytest.fixture
def start(run):
    yield run
    speak("en")


def switch(windows, code):
    windows.front.menus.by_id[f"language-{code}"].trigger()
    QApplication.processEvents()
    return At(windows.all[-1]).rest()


def first_menu(user):
    return user.window.menuBar().actions()[0].text()


def cancel_button():
    box = QDialogButtonBox(QDialogButtonBox.Cancel)
    return box.buttons()[0].text()


def test_the_choice_is_remembered_and_reaches_stock_dialogs(start):
    windows, user = start()
    user = switch(windows, "zh_CN")
    assert (first_menu(user), user.window.has_model()) == ("文件(&F)", False)
    assert "取消" in cancel_button()
    speak("en")
    windows, user = start()
    assert first_menu(user) == "文件(&F)"
    assert first_menu(switch(windows, "system")) == "&File"
    assert "Cancel" in cancel_button()


def test_switching_keeps_the_work_its_history_and_the_step(start, tmp_path):
    windows, user = start()
    pgm.save(pgm.example("burglary"), path := tmp_path / "mine.pgms")
    user.window.files.open(path)
    user.settle()
    for name in "JMA":
        user.observe(name, "true")
    user.session.history.undo()
    user.go_to("steps", "model")
    user.window.player().seek(3)
    before = user.session.source

    user = switch(windows, "zh_CN")
    history = user.session.history
    assert len(windows.all) == 1
    assert (user.session.source, user.window.files.path) == (before, path)
    assert user.session.modified
    assert user.window.player().position == 3
    assert len(list((tmp_path / "recovery").glob("*.pgms"))) == 1
    history.redo()
    assert set(user.session.source.evidence) == set("JMA")
    history.setIndex(0)
    assert (user.session.source.evidence, user.session.modified) == ({}, False)


def test_every_window_follows_and_so_do_the_words_of_a_lesson(start):
    windows, user = start()
    user.example("weather")
    other = At(windows.open()).example("week-2").rest()
    other.window.teaching.lesson.show(2)
    caption = other.rest().window.teaching.lesson.scene.caption

    switch(windows, "zh_CN")
    by_example = {window.files.example: At(window).rest() for window in windows.all}
    weather, lesson = by_example["weather"], by_example["week-2"]
    assert weather.session.source.variables["天气"].states == ("雨", "晴")
    assert "约翰来电" in lesson.window.teaching.lesson.scene.caption
    assert not (weather.session.modified or lesson.session.modified)

    switch(windows, "en")
    by_example = {window.files.example: window for window in windows.all}
    assert by_example["weather"].studio.session.source == pgm.example("weather")
    assert by_example["week-2"].teaching.lesson.scene.caption == caption


def compose(spelling, text):
    """Pinyin is shown first, and then replaced, as an input method does it."""
    committed = QInputMethodEvent()
    committed.setCommitString(text)
    for event in (QInputMethodEvent(spelling, []), committed):
        assert QApplication.inputMethod().queryFocusObject(Qt.ImEnabled, None)
        QApplication.sendEvent(QApplication.focusWidget(), event)
        QApplication.processEvents()


def test_names_states_and_numbers_come_from_an_input_method(user):
    user.window.files.new(lambda: Document(Model(Kind.BAYESIAN_NETWORK)))
    user.keys("Ctrl+Return")
    compose("xiayu", "下雨")
    user.keys("Return")
    assert list(user.model.variables) == ["下雨"]

    user.keys("Ctrl+T")
    for spelling, text, number in [("", "０．２５", 0.25), ("ling", "０。７５", 0.75)]:
        compose(spelling, text)
        user.keys("Return")
        assert user.model.factors[0].rows[0, 0] == number

    states = user.window.findChild(StateChips)
    states.setFocus()
    states.setCurrentRow(0)
    user.keys("F2")
    compose("fou", "否")
    user.keys("Return")
    assert user.model.variables["下雨"].states == ("否", "true")


def test_a_new_variable_has_states_in_the_language_of_the_window(start):
    user = switch(start()[0], "zh_CN")
    user.window.files.new(lambda: Document(Model(Kind.BAYESIAN_NETWORK)))
    user.add("Rain", 300, 300)
    assert user.model.variables["Rain"].states == ("假", "真")
    assert pgm.marginals(user.session.source, {"Rain": True})["Rain"].tolist() == [0, 1]


def test_a_cancelled_switch_leaves_the_window_and_the_choice_as_they_were(start):
    windows, user = start()
    user.show(pgm.example("asia"))
    with at_progress(cancel):
        switch(windows, "zh_CN")
    assert windows.all == [user.window]
    assert user.studio.preferences.choices.language == "system"
    assert "Cancel" in cancel_button()
