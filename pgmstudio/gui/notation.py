"""The window's choices about how numbers and tables are written."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from pgmstudio.explain.worksheet import Notation, Scale
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.widgets.basics import add_choice, row, tool_button
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import N_, _

_TITLES = {
    "fractions": (N_("Decimals"), N_("Fractions")),
    "first_fastest": (N_("Last variable changes fastest"), N_("First variable changes fastest")),
    "drop_observed": (
        N_("Zero the rows that evidence rules out"),
        N_("Drop the rows that evidence rules out"),
    ),
    "abbreviate": (N_("Full names"), N_("Initials for long names")),
}
FOR_ANSWERS = ("fractions", "first_fastest")
"""The choices that Query and Independence follow too."""


class NotationChoices(QObject):
    """Where a method takes `names`, none means all of the two-way choices."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen = Notation()

    def choose(self, **choices: Any) -> None:
        self.chosen = replace(self.chosen, **choices)
        self.changed.emit()

    def _choose_one(self, name: str, value: bool) -> None:
        self.choose(**{name: value})

    def remembered(self, *names: str) -> Remembered:
        for name in names or _TITLES:
            take = partial(self._choose_one, name)
            yield name.replace("_", "-"), Choice(getattr(self.chosen, name), bool, take)

    def fill_menu(self, menu: QMenu, *names: str) -> None:
        menu.clear()
        for name in names or _TITLES:
            for value, title in zip((False, True), _TITLES[name], strict=True):
                take = partial(self._choose_one, name, value)
                add_choice(menu, _(title), getattr(self.chosen, name) == value, take)
            menu.addSeparator()

    def button(self, *names: str, role: str = "link") -> QToolButton:
        more = tool_button(_("More ▾"), role=role)
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setMenu(QMenu(more))
        more.menu().aboutToShow.connect(lambda: self.fill_menu(more.menu(), *names))
        return more


class NotationBar(QWidget):
    def __init__(self, choices: NotationChoices) -> None:
        super().__init__()
        scales = {Scale.RAW: _("Raw"), Scale.NORMALISED: _("Normalised"), Scale.LOG: _("Log")}
        self.scale = Segments(_("Show numbers as"), scales, lambda each: choices.choose(scale=each))
        self.more = choices.button(role="")
        layout = row(self.scale, self.more)
        layout.setStretch(0, 1)
        self.setLayout(layout)
