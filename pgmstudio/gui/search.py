"""Finding any command, topic, algorithm or example by typing part of its name."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
)

from pgmstudio.gui.actions import Command, commands_in
from pgmstudio.gui.activities.group import Group
from pgmstudio.gui.widgets.basics import ENTER_KEYS, Label, column
from pgmstudio.i18n import _
from pgmstudio.inference.traces.steps import Arithmetic

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window

_WIDTH, _ROWS, _TOP = 680, 11, 64
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def _topics(window: "Window") -> Iterator[Command]:
    def play(group: Group, key: str, topic: str, name: str) -> None:
        window.show_topic(key, topic)
        if choose := group.topic.algorithms().get(name):
            choose()

    for key, group in window.activities.items():
        if len(group.table) > 1:
            for topic, entry in group.table.items():
                usable, title = window.has_model() and topic in group.offered, group.titles[topic]
                show = partial(window.show_topic, key, topic)
                yield Command(title, (group.title,), "", usable, show)
                for name, heading in entry.algorithms().items():
                    run = partial(play, group, key, topic, name)
                    yield Command(heading, (group.title, title), "", usable, run)


def _sequence_algorithms(window: "Window") -> Iterator[Command]:
    """One method, which has a name for each arithmetic."""
    usable = bool(window.has_model() and window.studio.session.source.slices)
    for title, arithmetic in [
        (_("Forward-backward"), Arithmetic.SUM_PRODUCT),
        (_("Viterbi"), Arithmetic.MAX_PRODUCT),
    ]:
        run = partial(window.studio.steps_wanted.emit, arithmetic)
        yield Command(title, (window.stepping.title, _("Sequence")), "", usable, run)


def matching(commands: list[Command], typed: str) -> list[Command]:
    """Those with every word in their title or place: the usable first, then the closest."""
    wanted = typed.casefold().replace("-", " ").split()

    def rank(command: Command) -> tuple[object, ...]:
        title = command.title.casefold()
        return (
            not command.usable,
            title.split() != wanted,
            -sum(any(each.startswith(word) for each in title.split()) for word in wanted),
            -sum(word in title for word in wanted),
        )

    def matches(command: Command) -> bool:
        text = " ".join([command.title, *command.place]).casefold()
        return all(word in text for word in wanted)

    return sorted(filter(matches, commands), key=rank)


class Search(QFrame):
    """Made for one showing, so that it lists what can be done just now."""

    _leaving = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.setObjectName("popup")
        self._window = window
        window.studio.session.finishing_input.emit()
        # By a signal, since the widget may be gone by then.
        self._leaving.connect((QApplication.focusWidget() or window).setFocus)
        every = [*commands_in(window.menuBar()), *_topics(window), *_sequence_algorithms(window)]
        # Topics for different kinds of model may share a name; the one that applies stays.
        named = {each[:2]: each for each in sorted(every, key=lambda each: each.usable)}
        self._commands = [each for each in every if named[each[:2]] is each]
        self.found: list[Command] = []
        self.field = QLineEdit(placeholderText=_("Type a command, topic, algorithm or example"))
        self.field.setObjectName("inline")
        self.field.setAccessibleName(_("Search the commands"))
        self.list = QTreeWidget(columnCount=3)
        self.list.setHeaderHidden(True)
        self.list.setUniformRowHeights(True)
        self.list.setRootIsDecorated(False)
        self.list.setObjectName("found")
        self.list.setAccessibleName(_("Commands"))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        header = self.list.header()
        header.setStretchLastSection(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.ResizeToContents)
        self.note = Label(" ", "hint", wrap=False)
        layout = column(self.field, self.list, self.note, spacing=6)
        layout.setContentsMargins(10, 10, 10, 8)
        self.setLayout(layout)
        self.field.textChanged.connect(self._refill)
        self.list.currentItemChanged.connect(self._explain)
        self.list.itemClicked.connect(self._run)
        self._refill("")
        preferences = window.studio.preferences
        self.resize(
            min(round(_WIDTH * preferences.type_scale), window.width() - 20),
            min((_ROWS + 3) * (preferences.choices.type_size + 14), window.height() - _TOP - 10),
        )
        self.move((window.width() - self.width()) // 2, _TOP)
        self.show()
        self.field.setFocus()
        self.field.installEventFilter(self)

    def _refill(self, typed: str) -> None:
        self.list.clear()
        self.found, theme = matching(self._commands, typed), self._window.studio.preferences.theme
        for command in self.found:
            item = QTreeWidgetItem(
                self.list, [command.title, " › ".join(command.place), command.keys]
            )
            for index in range(command.usable, 3):
                item.setForeground(index, theme.muted)
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
        self._explain()

    @property
    def _chosen(self) -> Command | None:
        index = self.list.currentIndex()
        return self.found[index.row()] if index.isValid() else None

    def _explain(self) -> None:
        if self._chosen is None:
            self.note.say(_("Nothing has that name. Try fewer words."))
        elif self._chosen.usable:
            self.note.say(_("↑ and ↓ choose, Enter runs it, Escape closes."))
        else:
            self.note.say(_("This cannot be used now: it needs another model or selection."))

    def _run(self) -> None:
        if (command := self._chosen) and command.usable:
            self._close()
            command.run()

    def _close(self) -> None:
        self.field.removeEventFilter(self)
        if self.field.hasFocus():
            self._leaving.emit()
        self.hide()
        self.deleteLater()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFocusEvent) and event.lostFocus():
            if event.reason() != Qt.FocusReason.PopupFocusReason:
                self._close()
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()  # No key reaches the model behind, so the list stays true.
            return True
        elif isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            if event.key() == Qt.Key.Key_Escape:
                self._close()
            elif event.key() in ENTER_KEYS:
                self._run()
            elif event.key() in _LIST_KEYS:
                self.list.keyPressEvent(event)
            else:
                return False
            return True
        return False
