"""The few questions that must be answered before going on."""

from collections.abc import Mapping
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from pgmstudio.i18n import _

_Choice = TypeVar("_Choice")
Role = QMessageBox.ButtonRole


def ask(
    parent: QWidget, text: str, detail: str, buttons: Mapping[_Choice, tuple[str, Role]]
) -> _Choice | None:
    """The first button is the default. Closing the box gives the rejecting one, or None."""
    box = QMessageBox(
        QMessageBox.Icon.NoIcon, "pgmstudio", f"{text}\n\n{detail}".strip(), parent=parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    made = {choice: box.addButton(*button) for choice, button in buttons.items()}
    box.setDefaultButton(next(iter(made.values())))
    box.exec()
    box.deleteLater()
    return next((choice for choice, button in made.items() if button is box.clickedButton()), None)


def tell(parent: QWidget, text: str, detail: str) -> None:
    ask(parent, text, detail, {None: (_("OK"), Role.AcceptRole)})
