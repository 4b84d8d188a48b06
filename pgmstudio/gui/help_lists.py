"""The lists of keys and gestures, for the Help menu."""

import itertools
from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QMainWindow, QStackedWidget, QWidget

from pgmstudio.gui.actions import commands_in
from pgmstudio.gui.pacing import after_input
from pgmstudio.gui.widgets.basics import STRETCH, Label, column, framed, row, scrolling
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _

_COLUMN_LETTERS = 45


def _gestures() -> dict[str, str]:
    return {
        _("Add a variable"): _("Double-click empty canvas and type its name"),
        _("Connect"): _("Drag from a node's handle to another node, or to empty canvas"),
        _("Observe, retract"): _("Click a state; click it again"),
        _("Rule a state out"): _("Shift-click it"),
        _("Soft evidence"): _("Right-click the node; circles are observed there too"),
        _("Select"): _("Click a title, Ctrl-click, or drag a rubber band"),
        _("Move"): _("Drag (Alt turns the guides off), or use the arrow keys"),
        _("Pan"): _("Drag with the middle button or with Space held, or scroll"),
        _("Zoom"): _("Ctrl and the wheel, or pinch; Ctrl+0 fits"),
        _("Edit a table"): _("Type 0.25, 1/4 or 25%, or drag the end of a cell's bar"),
        _("Subscripts, Greek"): _("Name a variable x_1, x_{t-1} or \\alpha"),
        _("Pick X and Y"): _("In Independence, click and Ctrl-click; with Shift, add to the set"),
        _("Close or reopen a box"): _("Double-click it"),
        _("Step"): _("Right and Left, Page Down and Page Up; Space plays"),
        _("Teach"): _("F5 presents, F7 captures a scene, F8 hides or reveals the results"),
        _("In Present"): _("F9 shows or hides the panel; Escape leaves"),
        _("Abandon a gesture"): _("Escape"),
    }


def _keys(window: QMainWindow) -> dict[str, dict[str, str]]:
    """By menu, read from the menus themselves; then the few keys that no menu has."""
    keyed = (command for command in commands_in(window.menuBar()) if command.keys)
    return {
        menu: {" › ".join([*each.place[1:], each.title]): each.keys for each in commands}
        for menu, commands in itertools.groupby(keyed, lambda command: command.place[0])
    } | {
        _("On the canvas"): {
            _("Move the selection, or pan"): _("Arrows"),
            _("Observe that state, or retract it"): "1 … 9",
            _("Click the selected node or edge"): _("Enter"),
            _("Its menu"): "Shift+F10",
        },
        _("On a plot or pixels"): {
            _("Move the cursor"): _("Arrows"),
            _("Click the pixel"): _("Enter"),
        },
    }


def _gesture_lines() -> QWidget:
    form = QFormLayout(horizontalSpacing=20)
    for aim, how in _gestures().items():
        form.addRow(Label(aim, "strong", wrap=False), Label(how, wrap=False))
    return framed(form, margins=(0, 8))


def _key_columns(menus: Mapping[str, Mapping[str, str]], count: int) -> QWidget:
    forms = [QFormLayout(horizontalSpacing=16, verticalSpacing=2) for _each in range(count)]
    for menu, lines in menus.items():
        shortest = min(forms, key=QFormLayout.rowCount)
        heading = Label(menu, "heading", wrap=False)
        heading.setContentsMargins(0, 8, 0, 0)
        shortest.addRow(heading)
        for title, keys in lines.items():
            shortest.addRow(Label(title, wrap=False), Label(keys, "muted", wrap=False))
    return framed(row(*forms, spacing=32))


def show(window: QMainWindow) -> None:
    room = window.width() // (_COLUMN_LETTERS * window.fontMetrics().horizontalAdvance("n"))
    pages = [_key_columns(_keys(window), min(max(room, 1), 3)), _gesture_lines()]
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(area := scrolling(page))
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    tabs = Segments(_("List"), {0: _("Keys"), 1: _("Gestures")}, stack.setCurrentIndex)
    dialog, layout = QDialog(window), column(row(tabs, STRETCH), stack)
    layout.setContentsMargins(20, 12, 12, 12)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle(_("Keys and gestures"))
    dialog.setLayout(layout)

    def appear() -> None:
        dialog.resize((pages[0].sizeHint() + QSize(56, 72)).boundedTo(window.size()))
        dialog.show()

    after_input(dialog, appear)  # Styling the labels takes as long as making them did.
