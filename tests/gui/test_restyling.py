"""A change of theme or type reaches each part of the window by the time that it is seen."""

from PySide6.QtWidgets import QAbstractButton, QLabel

from pgmstudio.gui.theme import DARK
from tests.gui.random_use.moves import usable


def test_a_topic_that_was_hidden_looks_like_one_made_afterwards(open_window):
    def looks(user):
        user.keys("Ctrl+3")
        parts = usable(user.window, (QAbstractButton, QLabel))
        return [(part.text(), part.font().pixelSize(), part.sizeHint().height()) for part in parts]

    user = open_window().example("burglary")
    usual = looks(user)
    user.keys("Ctrl+1")
    user.studio.preferences.choose(theme="dark", type_size=18)
    restyled = looks(user)
    panel = user.window.steps.panel
    assert panel.grab().toImage().pixelColor(2, 2) == DARK.surface
    assert usual != restyled == looks(open_window().example("burglary"))


def test_the_switch_of_views_has_room_for_its_titles(user):
    user.example("asia")
    for size in (14, 18):
        user.studio.preferences.choose(type_size=size)
        user.settle()
        button = user.button("Factor graph")
        assert button.width() >= button.sizeHint().width()


def test_a_table_that_was_hidden_gets_the_new_size_and_a_narrower_sheet(user):
    user.example("asia").keys("Ctrl+3")
    user.press("Elimination")
    player, rows = user.window.steps.player, user.window.steps.explanation.rows
    player.seek(4)
    user.window.steps.tabs.choose("step")
    player.seek(0)
    user.studio.preferences.choose(type_size=20)
    player.seek(1)
    user.settle()
    assert rows.isVisible() and rows.rowHeight(0) == rows.row_height == 32


def test_the_query_panel_has_room_for_larger_type(user):
    panel, usual = user.example("asia").window.query.panel, user.window.panels.width()
    user.command("type_size-17")
    assert not panel.horizontalScrollBar().maximum()
    user.command("type_size-14")
    assert user.window.panels.width() == usual
