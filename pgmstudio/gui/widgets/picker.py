"""Choosing one thing from a drop-down list, or several by ticking them."""

from collections.abc import Callable, Collection, Mapping
from typing import Generic, TypeVar

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QSizePolicy

_Key = TypeVar("_Key")

_MOST_CHECKLIST_LINES = 3
_BATCH = 500
"""How many of a long list's entries are added, or laid out, between events."""


class Picker(QComboBox, Generic[_Key]):
    def __init__(self, name: str, on_pick: Callable[[_Key], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumContentsLength(6)
        self._titles: list[tuple[_Key, str]] = []
        self.activated.connect(lambda index: on_pick(self._titles[index][0]))

    def show_pick(self, titles: Mapping[_Key, str], key: _Key | None) -> None:
        if list(titles.items()) != self._titles:
            self._titles = list(titles.items())
            self.clear()
            self.addItems(list(titles.values()))
        self.setCurrentIndex(
            next((i for i, (other, _title) in enumerate(self._titles) if other == key), 0)
        )


class Checklist(QListWidget):
    """`on_tick` hears the user's wish; only `show_ticks` changes what is ticked."""

    def __init__(self, name: str, on_tick: Callable[[int, bool], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setProperty("role", "ticks")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._titles: list[tuple[int, str]] = []
        self._on_tick, self._ticked = on_tick, set[int]()
        self.setLayoutMode(QListWidget.LayoutMode.Batched)
        self.setBatchSize(_BATCH)
        self._filling = QTimer(self, singleShot=True, interval=1)
        self._filling.timeout.connect(self._add_batch)
        self.itemClicked.connect(self._toggle)

    def _toggle(self, item: QListWidgetItem) -> None:
        self._on_tick(self._titles[self.row(item)][0], item.checkState() != Qt.CheckState.Checked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentRow() >= 0:
            self._toggle(self.currentItem())
        else:
            super().keyPressEvent(event)

    def show_ticks(self, titles: Mapping[int, str], ticked: Collection[int]) -> None:
        before, self._ticked = self._ticked, {r for r, key in enumerate(titles) if key in ticked}
        if list(titles.items()) != self._titles:
            self._titles = list(titles.items())
            self.clear()
            self._add_batch()
        else:
            for row in before ^ self._ticked:
                if row < self.count():
                    self.item(row).setCheckState(self._state(row))
        self.updateGeometry()

    def _state(self, row: int) -> Qt.CheckState:
        return Qt.CheckState.Checked if row in self._ticked else Qt.CheckState.Unchecked

    def _add_batch(self) -> None:
        for row in range(self.count(), len(self._titles))[:_BATCH]:
            item = QListWidgetItem(self._titles[row][1])
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            item.setCheckState(self._state(row))
            self.addItem(item)
        if self.count() < len(self._titles):
            self._filling.start()

    def sizeHint(self) -> QSize:
        line = max(self.sizeHintForRow(0), self.fontMetrics().height())
        last = self.model().index(min(self.count(), _BATCH // 2) - 1, 0)
        bottom = self.rectForIndex(last).bottom() if self.count() else 0
        return QSize(100, min(max(bottom + 1, line), _MOST_CHECKLIST_LINES * line) + 2)

    minimumSizeHint = sizeHint

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.doItemsLayout()
        self.updateGeometry()
