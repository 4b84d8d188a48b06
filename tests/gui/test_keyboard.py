"""Without a mouse: key events only."""

import itertools

import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLabel,
    QLineEdit,
    QTableView,
)

import pgmstudio as pgm
from pgmstudio.gui.actions import commands_in
from pgmstudio.gui.search import Search
from pgmstudio.inference.traces.steps import Arithmetic


def selected(user):
    return [variable.name for variable in user.session.selection.variables(user.model)]


def test_selecting_moving_renaming_and_observing(user):
    user.example("burglary").keys("Ctrl+]")
    before = user.item("B").rect.center()
    user.keys("Right", "Down", "F2")
    user.type("Theft")
    assert user.model.variables["B"].title == "Theft"
    assert (user.item("B").rect.center() - before).toTuple() == pytest.approx((10, 10))
    user.keys("2", "7")
    assert user.shown("B") == ["0%", "100%"]
    user.keys("2", "Ctrl+Shift+A")
    user.type("Mary")
    assert selected(user) == ["B", "M"] and not user.session.document.findings


def test_enter_clicks_the_selected_edge(user):
    user.example("burglary").keys("Ctrl+3")
    user.press("By hand")
    user.canvas.setFocus()
    user.keys("Ctrl+F")
    user.type("John")
    user.activate()
    user.keys("Shift+F10")
    menu = QApplication.activePopupWidget()
    edges = next(a for a in menu.actions() if a.text() == "Select an edge").menu()
    user.choose(menu, "Select an edge", edges.actions()[0].text())
    user.keys("Return")
    assert user.window.steps.player.position == 1


def test_enter_clicks_a_cell(user):
    user.example("burglary")
    grid = next(g for g in user.window.panels.findChildren(QTableView) if g.isVisible())
    clicks = []
    grid.clicked.connect(lambda index: clicks.append(index.column()))
    grid.setFocus(Qt.TabFocusReason)
    user.keys("Right", "Right", "Return")
    assert clicks == [2]


def tab_round(user):
    """Every stop from the canvas and back to it; the ring must be round each."""
    window, met = user.window, []
    user.canvas.setFocus()
    for _press in range(200):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
        met.append(focused := QApplication.focusWidget())
        place = QRect(focused.mapTo(window, QPoint()), focused.size())
        ring = window.focus.ring
        assert ring.isVisible() and ring.geometry().intersects(place), focused.accessibleName()
        if focused is user.canvas:
            return met
    pytest.fail(f"Tab is caught in {focused.accessibleName()}")


@pytest.mark.parametrize("name", ["burglary", "kalman-scalar"])
def test_tab_reaches_every_control_of_every_topic(user, name):
    window = user.example(name).window
    user.keys("Ctrl+]")
    kinds = (QAbstractButton, QComboBox, QAbstractSpinBox, QLineEdit, QTableView)
    for key, group in window.activities.items():
        for topic in getattr(group, "offered", [""]):
            window.show_topic(key, topic)
            user.settle()
            met = tab_round(user)
            missed = [
                (key, topic, each.accessibleName() or each)
                for kind in kinds
                for each in window.centralWidget().findChildren(kind)
                if each.isVisible() and each.isEnabled()
                if each not in met and each.parent() not in met
            ]
            assert not missed


def test_tab_goes_down_a_panel_as_it_is_read(user):
    user.example("burglary").keys("Ctrl+4")
    panels = user.window.panels
    middles = [
        each.mapTo(panels, each.rect().center()).y()
        for each in tab_round(user)
        if panels.isAncestorOf(each)
    ]
    assert len(middles) > 9
    assert all(below > above - 4 for above, below in itertools.pairwise(middles))


def test_f4_goes_to_the_panel_and_back_and_a_click_ends_the_ring(user):
    user.example("burglary").keys("F4")
    assert user.window.panels.isAncestorOf(QApplication.focusWidget())
    user.keys("F4")
    assert user.canvas.hasFocus() and user.window.focus.ring.isVisible()
    user.click(user.title("A"))
    assert not user.window.focus.ring.isVisible()


def test_the_list_of_keys_has_every_key_of_the_menus_and_no_key_serves_twice(user):
    user.example("burglary").keys("F1")
    labels = user.window.findChild(QDialog).findChildren(QLabel)
    listed = {label.text().split(", ")[0] for label in labels if label.property("role") == "muted"}
    actions = [each for each in user.window.menus.by_id.values() if each.text()]
    keys = [key.toString(key.SequenceFormat.NativeText) for a in actions for key in a.shortcuts()]
    assert len(keys) == len(set(keys))
    for action in actions:
        own = {key.toString(key.SequenceFormat.NativeText) for key in action.shortcuts()}
        assert not own or own & listed, action.text()


def search(user, text, then="Return"):
    user.keys("F3")
    box = QApplication.focusWidget().parent()
    assert isinstance(box, Search)
    user.type(text, then)
    return box


def test_search_runs_examples_commands_topics_and_algorithms(user):
    search(user, "burglar")
    assert "B" in user.model.variables
    search(user, "theme dark")
    assert user.studio.preferences.choices.theme == "dark"
    search(user, "map search")
    assert user.window.sample.active and user.window.sample.switch.choice == "search"
    search(user, "metropolis-hast")
    assert "Metropolis" in user.studio.status.text
    search(user, "variable elim")
    assert user.window.steps.active and user.window.steps.switch.choice == "elimination"
    search(user, "chow-liu")
    assert user.window.learn.topic.setup.key == "chow-liu"
    search(user, "rainy sunny")
    search(user, "viterbi")
    assert user.window.steps.switch.choice == "forward-backward"
    assert user.window.steps.arithmetic.choice is Arithmetic.MAX_PRODUCT


def test_search_runs_nothing_that_cannot_be_used_and_gives_the_focus_back(user):
    user.example("burglary").keys("Ctrl+]", "Ctrl+T")
    box = search(user, "clear evidence")
    assert box.isVisible() and "cannot be used" in box.note.text()
    user.type("<b>")
    assert "Nothing" in box.note.text()
    user.keys("Escape")
    assert user.table.hasFocus() and not user.session.modified


def test_search_lists_what_menus_make_as_they_open(user):
    user.example("burglary").keys("Ctrl+]")
    assert ("Observe true", ("Evidence",)) in [
        each[:2] for each in commands_in(user.window.menuBar())
    ]
    search(user, "observe true")
    assert user.shown("B") == ["0%", "100%"]


def tab_to(user, widget):
    for _press in range(60):
        user.keys("Tab")
        if widget.hasFocus():
            return
    pytest.fail(f"Tab does not reach {widget.accessibleName()}")


def test_the_arrows_move_along_plots(user):
    topic = user.example("kalman-tracking").window.topic()
    tab_to(user, topic.plot)
    user.keys("Shift+Right", "Right", "Right", "Left")
    assert topic.plot.chart.cursor == 12 and 11 in user.session.source.template.stretch

    plot = user.example("weather").window.topic().results.plot
    tab_to(user, plot)
    user.keys("Right")
    places = []
    for key in ["Right"] * 25 + ["Left"] * 25:
        user.keys(key)
        places.append(user.canvas.reel.place)
    assert (places[24], places[-1]) == (19, 0) and set(range(4, 16)) <= set(places)

    user.session.history.setClean()
    user.example("week-10").rest()
    page = user.window.steps.method.idea
    tab_to(user, page.picture)
    user.keys("Shift+Left", "Up")
    assert page.picture.q == pytest.approx((0.5, 0.95))
    assert user.window.steps.player.position == 0


def test_the_arrows_and_enter_work_the_pixels(user):
    user.show(pgm.ising(3, 4))
    tab_to(user, user.studio.pixels)
    user.keys("Down", "Right", "Right")
    assert user.notice.startswith("x2_3") and "50" in user.notice
    user.keys("Return")
    assert user.session.document.evidence["x2_3"].state == 1
    user.keys("Shift+Return", "Right", "Right", "Down", "Down")
    assert user.notice.startswith("x3_1") and not user.session.document.findings
