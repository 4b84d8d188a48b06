"""Menus built from a table of entries."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

Keys: TypeAlias = str | QKeySequence.StandardKey


class Entry(NamedTuple):
    """`enabled` and `checked` are asked again whenever anything changes."""

    id: str
    title: str | Callable[[], str]
    run: Callable[[], object]
    keys: Sequence[Keys] = ()
    enabled: Callable[[], object] | None = None
    checked: Callable[[], bool] | None = None


class Submenu(NamedTuple):
    """`fill` adds entries afresh each time the menu opens."""

    title: str
    items: Sequence["Entry | Submenu | None"] = ()
    fill: Callable[[QMenu], object] | None = None


SEPARATOR = None


class Actions(QObject):
    def __init__(self, window: QMainWindow, menus: Sequence[Submenu]) -> None:
        super().__init__(window)
        self._entries: list[Entry] = []
        self.by_id: dict[str, QAction] = {}
        for submenu in menus:
            self._build(window.menuBar().addMenu(submenu.title), submenu)

    def _build(self, menu: QMenu, submenu: Submenu) -> None:
        for item in submenu.items:
            if item is SEPARATOR:
                menu.addSeparator()
            elif isinstance(item, Submenu):
                self._build(menu.addMenu(item.title), item)
            else:
                menu.addAction(self._action(item))
        if fill := submenu.fill:
            lasting = menu.actions()

            def refill() -> None:
                for action in menu.actions():
                    if child := action.menu():
                        child.deleteLater()
                menu.clear()
                fill(menu)
                menu.addActions(lasting)

            menu.aboutToShow.connect(refill)

    def _action(self, entry: Entry) -> QAction:
        action = self.by_id[entry.id] = QAction(self)
        bound = (
            [QKeySequence(k)] if isinstance(k, str) else QKeySequence.keyBindings(k)
            for k in entry.keys
        )
        action.setShortcuts(
            list({keys.toString(): keys for each in bound for keys in each}.values())
        )
        action.setCheckable(entry.checked is not None)
        action.triggered.connect(lambda: entry.run())
        action.triggered.connect(self.refresh)
        self._entries.append(entry)
        return action

    def refresh(self) -> None:
        for entry in self._entries:
            action = self.by_id[entry.id]
            title = entry.title if isinstance(entry.title, str) else entry.title()
            if title != action.text():
                action.setText(title)
                action.setVisible(bool(title))
            action.setEnabled(bool(title) and (entry.enabled is None or bool(entry.enabled())))
            if entry.checked:
                action.setChecked(entry.checked())
