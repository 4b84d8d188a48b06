"""A row of buttons of which one is chosen."""

from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from PySide6.QtWidgets import QFrame, QSizePolicy

from pgmstudio.gui.widgets.basics import row, tool_button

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
        layout = row(*self.buttons.values(), spacing=1)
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
