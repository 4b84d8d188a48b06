"""Choosing one thing from a drop-down list, or several by ticking them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Generic, TypeVar, cast

from PySide6.QtCore import QEvent, QModelIndex, QPersistentModelIndex, QSize, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QComboBox,
    QListView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from pgmstudio.gui.dressing import set_look

_Key = TypeVar("_Key")
_Index = QModelIndex | QPersistentModelIndex

_TEXT_ROLES = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole
_MOST_CHECKLIST_LINES = 3
_MOST_MEASURED = 200
"""In a longer list, all entries take the same room."""


class _Entries(QStringListModel):
    """Qt counts the rows, which it does for each of them in every layout, and we name them."""

    title: Callable[[int], str] = str

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        return self.title(index.row()) if role in _TEXT_ROLES and index.isValid() else None


class DropDown(QComboBox):
    """Its entries are named only when seen, and do not widen it."""

    def __init__(self, name: str, on_pick: Callable[[int], object]) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._entries = _Entries(self)
        self.setModel(self._entries)
        self.activated.connect(on_pick)

    def show_entries(self, count: int, title: Callable[[int], str], current: int) -> None:
        if count != self.count():
            self._entries.setStringList([])
            self._scroll(count > _MOST_MEASURED)
        self._entries.title = title
        if not self.count():
            self._entries.insertRows(0, count)
        self.setCurrentIndex(current)
        self.update()

    def _scroll(self, on: bool) -> None:
        """Else the pop-up is a menu, whose every entry is measured at each change of style."""
        view, bar = cast(QListView, self.view()), Qt.ScrollBarPolicy
        view.setUniformItemSizes(on)
        view.setVerticalScrollBarPolicy(bar.ScrollBarAsNeeded if on else bar.ScrollBarAlwaysOff)
        set_look(self, "long", on)


class Picker(DropDown, Generic[_Key]):
    def __init__(self, name: str, on_pick: Callable[[_Key], object]) -> None:
        super().__init__(name, lambda row: on_pick(self._keys[row]))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMinimumContentsLength(6)
        self._keys: list[_Key] = []

    def show_pick(self, titles: Mapping[_Key, str], key: _Key | None) -> None:
        self._keys = list(titles)
        current = self._keys.index(cast(_Key, key)) if key in titles else 0
        self.show_entries(len(titles), list(titles.values()).__getitem__, current)


class _Ticks(QStringListModel):
    ticked: Collection[int] = ()

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role != Qt.ItemDataRole.CheckStateRole:
            return super().data(index, role)
        return Qt.CheckState.Checked if index.row() in self.ticked else Qt.CheckState.Unchecked


class _Sizer(QStyledItemDelegate):
    """A style sheet is slow to size an entry, so it sizes one. The rest differ by their text."""

    titles: Sequence[str] = ()
    widest: str | None = None
    bare: QSize | None = None

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        title, width_of = self.titles[index.row()], option.fontMetrics.horizontalAdvance
        if self.bare is None:
            self.bare = super().sizeHint(option, index) - QSize(width_of(title), 0)
        return self.bare + QSize(width_of(self.widest or title), 0)


class Checklist(QListView):
    """`on_tick` hears the user's wish; only `show_ticks` changes what is ticked."""

    def __init__(self, name: str, on_tick: Callable[[int, bool], object]) -> None:
        super().__init__()
        self._sizer = _Sizer(self)
        self.setAccessibleName(name)
        self.setProperty("role", "ticks")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._keys: list[int] = []
        self._on_tick, self._list = on_tick, _Ticks(self)
        self.setModel(self._list)
        self.setItemDelegate(self._sizer)
        self.clicked.connect(self._toggle)

    def _toggle(self, index: QModelIndex) -> None:
        self._on_tick(self._keys[index.row()], index.row() not in self._list.ticked)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and self.currentIndex().isValid():
            self._toggle(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def show_ticks(self, titles: Mapping[int, str], ticked: Collection[int]) -> None:
        self._keys, texts, ticked = list(titles), list(titles.values()), set(ticked)
        self._list.ticked = {row for row, key in enumerate(titles) if key in ticked}
        if texts != self._sizer.titles:
            is_long = len(texts) > _MOST_MEASURED
            self._sizer.titles, self._sizer.widest = texts, self._widest(texts) if is_long else None
            self.setUniformItemSizes(is_long)
            self._list.setStringList(texts)
        elif texts:
            ends = self._list.index(0), self._list.index(len(texts) - 1)
            self._list.dataChanged.emit(*ends, [Qt.ItemDataRole.CheckStateRole])
        self.updateGeometry()

    def _widest(self, texts: list[str]) -> str:
        longest = sorted(texts, key=len)[-_MOST_MEASURED:]
        return max(longest, key=self.fontMetrics().horizontalAdvance)

    def changeEvent(self, event: QEvent) -> None:
        self._sizer.bare = None
        super().changeEvent(event)

    def sizeHint(self) -> QSize:
        line = max(self.sizeHintForRow(0), self.fontMetrics().height())
        last = self._list.index(min(len(self._keys), _MOST_MEASURED) - 1)
        bottom = self.rectForIndex(last).bottom() if self._keys else 0
        return QSize(100, min(max(bottom + 1, line), _MOST_CHECKLIST_LINES * line) + 2)

    minimumSizeHint = sizeHint

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.doItemsLayout()
        self.updateGeometry()
