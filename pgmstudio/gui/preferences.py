"""What the user chose about the window, and the restyling that follows a choice."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication

from pgmstudio.explain.numbers import ProbabilityFormat
from pgmstudio.gui.dressing import Dresser
from pgmstudio.gui.pacing import Stages
from pgmstudio.gui.settings import USUAL_TYPE_SIZE, Settings
from pgmstudio.gui.theme import DARK, LIGHT, Theme, palette, style_sheet

_PRESENT_TYPE_SIZE, _PRESENT_CONTROL_SIZE, _PRESENT_LINE_WEIGHT = 20, 16, 1.8
_MOST_RECENT = 10


class Preferences(QObject):
    changed = Signal()
    recent_changed = Signal()
    stored = Signal()
    """Something was written to the settings, which other windows should `reload`."""
    restyled = Signal()
    """Comes before `changed`. What is in sight should `dress` itself again."""
    followed = Signal()
    """Comes after `changed`, in a stage of its own, for what is slow to follow."""

    def __init__(self, settings: Settings, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.settings, self._dresser = settings, Dresser(self)
        self.dress, self.restyling = self._dresser.dress, Stages(self)
        self._own = settings.kept.choices
        self.presenting = False
        self._beforehand: list[Callable[[], None]] = []
        self._afterwards: list[Callable[[], None]] = []
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        self._restyle()

    def reload(self) -> None:
        if (stored := self.settings.kept.choices) != self._own:
            self._own = stored
            self._restyle()
        self.recent_changed.emit()

    def choose(self, **choices: object) -> None:
        self._own = msgspec.structs.replace(self._own, **choices)
        self.settings.keep(choices=self._own)
        self._restyle()
        self.stored.emit()

    def present(self, on: bool, first: Callable[[], None], *then: Callable[[], None]) -> None:
        """Large type and thick lines, which are never saved. Each call is a stage of the change."""
        self.presenting = on
        self._beforehand.append(first)
        self._afterwards += then
        self._restyle()

    @property
    def line_weight(self) -> float:
        return _PRESENT_LINE_WEIGHT if self.presenting else 1

    @property
    def _control_size(self) -> int:
        """In Present, buttons leave the room to what the class reads."""
        return _PRESENT_CONTROL_SIZE if self.presenting else self.choices.type_size

    def _restyle(self) -> None:
        large = msgspec.structs.replace(self._own, type_size=_PRESENT_TYPE_SIZE)
        self.choices = large if self.presenting else self._own
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_is_dark if self.choices.theme == "system" else self.choices.theme == "dark"
        self.theme: Theme = DARK if dark else LIGHT
        sheet = style_sheet(self.theme, self.choices.type_size, self._control_size)
        self.restyling.start(self._stages(sheet, self.restyling.busy))

    def _stages(self, sheet: str, half_dressed: bool) -> Iterator[None]:
        while self._beforehand:
            self._beforehand.pop(0)()
            yield
        if half_dressed or sheet != self._dresser.sheet:
            self._dresser.sheet, font = sheet, QApplication.font()
            font.setPixelSize(self.choices.type_size)
            QApplication.setFont(font)
            QApplication.setPalette(palette(self.theme))
            yield from self._dresser.dress_again(self.restyled.emit)
        self.changed.emit()
        yield
        self.followed.emit()
        while self._afterwards:
            yield
            self._afterwards.pop(0)()

    @property
    def type_scale(self) -> float:
        return self.choices.type_size / USUAL_TYPE_SIZE

    @property
    def working_digits(self) -> int:
        """Of numbers in a calculation: one more than a card shows."""
        return self.choices.digits + 1

    @property
    def probability(self) -> ProbabilityFormat:
        return ProbabilityFormat(self.choices.percent, self.choices.digits)

    @property
    def recent_files(self) -> list[Path]:
        return [Path(os.fsdecode(name)) for name in self.settings.kept.recent]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path.resolve(), *self.recent_files])
        self.settings.keep(recent=tuple(map(os.fsencode, paths))[:_MOST_RECENT])
        self.stored.emit()
