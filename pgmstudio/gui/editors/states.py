"""A variable's states, as chips to rename, drag into order, add and remove."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QDropEvent, QKeyEvent
from PySide6.QtWidgets import QListWidget, QMenu, QSizePolicy

from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import passing_menu, tooltip
from pgmstudio.gui.widgets.grid import Index
from pgmstudio.i18n import _
from pgmstudio.model.edits import unused_name
from pgmstudio.model.variable import Variable

_REMOVING = (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class StateChips(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._variable: Variable | None = None
        self.setProperty("role", "chips")
        self.setAccessibleName(_("States"))
        self.setToolTip(
            tooltip(_("Double-click a state to rename it, drag to reorder, right-click for more."))
        )
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setSpacing(2)
        self.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.setBatchSize(1000)
        self.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_menu)
        self.itemChanged.connect(self._renamed)
        self.horizontalScrollBar().rangeChanged.connect(self.updateGeometry)
        session.finishing_input.connect(self._finish_typing)

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar()
        return QSize(
            100,
            self.fontMetrics().height() + 11 + (bar.sizeHint().height() if bar.maximum() else 0),
        )

    minimumSizeHint = sizeHint

    def show_variable(self, variable: Variable) -> None:
        """Items are reused, so that an edit never deletes the one being typed in."""
        shown, self._variable = self._variable, variable
        if shown is None or shown.states != variable.states:
            self._show_states(variable)

    def _show_states(self, variable: Variable) -> None:
        self.blockSignals(True)
        self.model().removeRows(len(variable.states), self.count() - len(variable.states))
        for index, state in enumerate(variable.states[: self.count()]):
            self.item(index).setText(state)
        self.addItems(variable.states[self.count() :])
        self.blockSignals(False)

    def currentChanged(self, current: Index, previous: Index) -> None:
        """Only the current one can be edited, and marking thousands would be slow."""
        if current.isValid():
            with QSignalBlocker(self):
                item = self.item(current.row())
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        super().currentChanged(current, previous)

    def _finish_typing(self) -> None:
        if self.state() == QListWidget.State.EditingState:
            self.setFocus()

    def _restate(self, text: str, states: Sequence[str], sources: Sequence[int | None]) -> bool:
        variable = self._variable
        if variable is None:
            return False
        accepted = self._session.long_edit(
            text, lambda document, watch: document.with_states(variable.id, states, sources, watch)
        )
        self._show_states(self._variable or variable)  # The typed text may not have been taken.
        return accepted

    def _names(self) -> list[str]:
        return [self.item(index).text().strip() for index in range(self.count())]

    def _renamed(self) -> None:
        self._restate(_("Rename state"), self._names(), range(self.count()))

    def _keep(self, text: str, order: list[int]) -> bool:
        names = self._names()
        return self._restate(text, [names[index] for index in order], order)

    def add(self) -> None:
        names = self._names()
        numbered = names == [str(index) for index in range(len(names))]
        name = str(len(names)) if numbered else unused_name(names, _("state"), len(names) + 1)
        if self._restate(_("Add state"), [*names, name], [*range(len(names)), None]):
            self.rename(len(names))

    def rename(self, index: int) -> None:
        self.setFocus()
        self.setCurrentRow(index)
        self.editItem(self.item(index))

    def remove(self, index: int) -> None:
        self._keep(_("Remove state"), [other for other in range(self.count()) if other != index])

    def reorder(self, index: int, to: int) -> None:
        order = list(range(self.count()))
        order.insert(to, order.pop(index))
        if self._keep(_("Reorder states"), order):
            self.setCurrentRow(to)

    def fill_menu(self, menu: QMenu, index: int) -> None:
        menu.addAction(_("Rename state"), lambda: self.rename(index))
        menu.addAction(_("Move left"), lambda: self.reorder(index, index - 1)).setEnabled(index > 0)
        menu.addAction(_("Move right"), lambda: self.reorder(index, index + 1)).setEnabled(
            index < self.count() - 1
        )
        menu.addAction(_("Remove state"), lambda: self.remove(index)).setEnabled(self.count() > 1)
        menu.addAction(_("Add state"), self.add)

    def _offer_menu(self, point: QPoint) -> None:
        menu = passing_menu(self)
        index = self.indexAt(point).row()
        self.fill_menu(menu, index if index >= 0 else max(self.currentRow(), 0))
        menu.popup(self.viewport().mapToGlobal(point))

    def dropEvent(self, event: QDropEvent) -> None:
        index, to = self.currentRow(), self.indexAt(event.position().toPoint()).row()
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        QTimer.singleShot(0, self, lambda: self.reorder(index, to if to >= 0 else self.count() - 1))

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if (
            overriding
            and isinstance(event, QKeyEvent)
            and event.key() in (*_REMOVING, Qt.Key.Key_F2)
        ):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _REMOVING and self.currentRow() >= 0:
            self.remove(self.currentRow())
        else:
            super().keyPressEvent(event)
