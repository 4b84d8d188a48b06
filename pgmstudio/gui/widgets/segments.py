"""A row of buttons of which one is chosen."""

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QEvent, QSize
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy

from pgmstudio.gui.widgets.basics import add_choice, row, tool_button

_Key = TypeVar("_Key")


class Segments(QFrame, Generic[_Key]):
    """`on_choice` hears the user's choices only, not those of `show_choice`."""

    def __init__(
        self,
        name: str,
        titles: Mapping[_Key, str],
        on_choice: Callable[[_Key], object],
        accent: bool = False,
    ) -> None:
        super().__init__()
        self.setObjectName("segments")
        self.setAccessibleName(name)
        self.setProperty("accent", accent)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self._on_choice = on_choice
        self.buttons = {key: tool_button(title) for key, title in titles.items()}
        for key, each in self.buttons.items():
            each.setCheckable(True)
            each.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Preferred)
            each.clicked.connect(lambda _checked, key=key: self.choose(key))
        self._row = layout = row(*self.buttons.values(), spacing=1)
        layout.setContentsMargins(1, 1, 1, 1)
        self.setLayout(layout)
        self.show_choice(next(iter(titles)))

    def show_choice(self, key: _Key) -> None:
        self.choice = key
        for other, each in self.buttons.items():
            each.setChecked(other == key)

    def choose(self, key: _Key) -> None:
        self.show_choice(key)
        self._on_choice(key)


class FoldingSegments(Segments[_Key]):
    """Where the row has no room, it is a drop-down."""

    def __init__(
        self, name: str, titles: Mapping[_Key, str], on_choice: Callable[[_Key], object]
    ) -> None:
        self._titles, self.drop_down = titles, tool_button(name)
        self.offered, self._room = list(titles), sys.maxsize
        super().__init__(name, titles, on_choice)
        self.drop_down.setSizePolicy(QSizePolicy.Policy.Minimum, QSizePolicy.Policy.Preferred)
        self.drop_down.setPopupMode(self.drop_down.ToolButtonPopupMode.InstantPopup)
        self.drop_down.setMenu(QMenu(self.drop_down))
        self.drop_down.menu().aboutToShow.connect(self._refill)
        self._row.addWidget(self.drop_down)
        self.drop_down.hide()

    @property
    def full_width(self) -> int:
        return sum(self.buttons[key].sizeHint().width() + 1 for key in self.offered) + 3

    def fit_into(self, width: int) -> None:
        self._room, folded = width, self.full_width > width
        for key, each in self.buttons.items():
            each.setHidden(folded or key not in self.offered)
        self.drop_down.setVisible(folded)

    def offer(self, keys: Iterable[_Key]) -> bool:
        """Hide the rest. True if the first should be chosen: it is new, or the choice is gone."""
        before, self.offered = self.offered, list(keys)
        if self.offered == before:
            return False
        self.fit_into(self._room)
        return self.choice not in self.offered or self.offered[0] not in before

    def show_choice(self, key: _Key) -> None:
        super().show_choice(key)
        self.drop_down.setText(f"{self._titles[key]} ▾")

    def _refill(self) -> None:
        menu = self.drop_down.menu()
        menu.clear()
        for key in self.offered:
            add_choice(menu, self._titles[key], key == self.choice, partial(self.choose, key))


class FoldingRow(QFrame):
    """Folds a switch to fit. For the switch's sake, it asks for at most a share of the window."""

    def __init__(self, switch: FoldingSegments[Any], most_of_window: float = 0) -> None:
        super().__init__()
        self._switch, self._most_of_window = switch, most_of_window
        layout = row(switch)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)

    def minimumSizeHint(self) -> QSize:
        most = int(self.window().width() * self._most_of_window)
        return QSize(min(self._switch.full_width, most), super().minimumSizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.LayoutRequest):
            self._switch.fit_into(self.contentsRect().width())
        return super().event(event)
