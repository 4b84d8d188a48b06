"""Menus built from a table of entries."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

Keys: TypeAlias = str | QKeySequence.StandardKey

UNSEARCHED = "unsearched"
"""The property of a menu that would add thousands of commands."""
_RARE_KEYS = r"F1[3-9]|F2\d|New|Open|Save|Close|Undo|Redo|Cut|Copy|Paste|Find|Zoom \w+"
"""Keys that a platform binds and few keyboards have."""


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


class Command(NamedTuple):
    """Something that can be done, as it is listed. `place` is the way to it."""

    title: str
    place: tuple[str, ...]
    keys: str
    usable: bool
    run: Callable[[], object]


def _unmarked(title: str) -> str:
    """Chinese marks a menu's key as in “文件(&F)”."""
    return re.sub(r"\(&\w\)|&(.)", r"\1", title)


def commands_in(menu: QWidget, place: tuple[str, ...] = ()) -> Iterator[Command]:
    """What a menu or a menu bar would offer if it were opened now, at every depth."""
    if menu.property(UNSEARCHED):
        return
    if isinstance(menu, QMenu):
        menu.aboutToShow.emit()
    children = menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly)
    submenus = {child.menuAction(): child for child in children}
    for action in menu.actions():
        title = _unmarked(action.text())
        if action in submenus:
            yield from commands_in(submenus[action], (*place, title))
        elif title:
            keys = (k for k in action.shortcuts() if not re.fullmatch(_RARE_KEYS, k.toString()))
            usual = [key.toString(key.SequenceFormat.NativeText) for key in keys][:2]
            yield Command(title, place, ", ".join(usual), action.isEnabled(), action.trigger)


class Actions(QObject):
    def __init__(
        self, window: QMainWindow, menus: Sequence[Submenu], finish_input: Callable[[], object]
    ) -> None:
        """Menus and shortcuts leave the focus in a field, so they `finish_input` first."""
        super().__init__(window)
        self._finish_input = finish_input
        self._entries: list[Entry] = []
        self.by_id: dict[str, QAction] = {}
        for submenu in menus:
            self._build(window.menuBar().addMenu(submenu.title), submenu)

    def _build(self, menu: QMenu, submenu: Submenu) -> None:
        menu.aboutToShow.connect(lambda: self._finish_input())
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
        action.triggered.connect(lambda: self._finish_input())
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
