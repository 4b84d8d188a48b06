"""The player: one position in a run, and the controls that move it."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame

from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import button, row, tool_button, tooltip
from pgmstudio.gui.widgets.icons import icon
from pgmstudio.gui.widgets.timeline import Timeline
from pgmstudio.i18n import _

_STEP_MILLISECONDS = 1400
_LONGEST_TRAVEL = 600
_SPEEDS = (0.25, 0.5, 1, 2, 4, 16, 64)


class Player(QFrame):
    moved = Signal(bool)
    """Carries whether the move was one step forward, which is worth animating."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.setObjectName("footer")
        self._preferences = preferences
        self._last = 0
        self.is_behind: Callable[[], bool] = lambda: False
        """Playing waits while the last step is still not shown."""
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._advance)
        self.timeline = Timeline(preferences)
        self.timeline.setRange(0, 0)
        self.timeline.valueChanged.connect(self._announce)
        self.buttons = {
            "page-first": tool_button(_("To the start (Home)"), lambda: self.seek(0), "flat"),
            "chevron-left": tool_button(_("Step back (←)"), lambda: self.step(-1), "flat"),
            "chevron-right": tool_button(_("Step forward (→)"), lambda: self.step(1), "flat"),
            "page-last": tool_button(_("To the end (End)"), self.finish, "flat"),
        }
        for each in self.buttons.values():
            # Until it has its icon, its text would ask for a window wider than the screen.
            each.setMinimumWidth(24)
        self.play_button = button(_("Play"), self.toggle, _("Play or pause (Space)"), "primary")
        self.speed = QComboBox()
        self.speed.setAccessibleName(_("Speed"))
        self.speed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.speed.addItems([f"{speed:g}×" for speed in _SPEEDS])
        self.speed.setCurrentIndex(_SPEEDS.index(1))
        self.speed.currentIndexChanged.connect(
            lambda: self._timer.setInterval(round(self.interval))
        )
        first, back, forward, last = self.buttons.values()
        controls = row(first, back, self.play_button, forward, last, spacing=2)
        layout = row(controls, self.timeline, self.speed, spacing=18)
        layout.setContentsMargins(12, 8, 14, 8)
        self.setLayout(layout)
        preferences.changed.connect(self._restyle)

    def showEvent(self, event: QShowEvent) -> None:
        self._restyle()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The strip also leads to both ends, so their buttons give way to it."""
        for name in ("page-first", "page-last"):
            self.buttons[name].setVisible(self.width() >= 34 * self._preferences.choices.type_size)

    def _restyle(self) -> None:
        if not self.isVisible():
            return
        side = self._preferences.choices.type_size + 10
        for name, each in self.buttons.items():
            each.setIcon(icon(name, self._preferences.theme))
            each.setIconSize(QSize(side, side))
            each.setToolTip(tooltip(each.text()))
        self.play_button.setMinimumWidth(self.fontMetrics().horizontalAdvance(_("Pause")) + 34)

    @property
    def position(self) -> int:
        return self.timeline.value()

    @property
    def length(self) -> int:
        return self.timeline.maximum()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def interval(self) -> float:
        return _STEP_MILLISECONDS / _SPEEDS[self.speed.currentIndex()]

    @property
    def travel_milliseconds(self) -> float:
        """How long a step's animation may take."""
        return min(self.interval * 0.45, _LONGEST_TRAVEL)

    def load(self, phases: Sequence[tuple[str, range]], position: int) -> None:
        """Take a new run without announcing a move."""
        self.timeline.blockSignals(True)
        self.timeline.setRange(0, phases[-1][1].stop if phases else 0)
        self.timeline.setValue(position)
        self.timeline.blockSignals(False)
        self.timeline.show_phases(phases)
        self._last = self.position
        self.setEnabled(bool(phases))
        if self.position == self.timeline.maximum():
            self.pause()

    def _announce(self, position: int) -> None:
        forward, self._last = position == self._last + 1, position
        self.moved.emit(forward)

    def seek(self, position: int) -> None:
        self.pause()
        self.timeline.setValue(position)

    def step(self, by: int) -> None:
        self.seek(self.position + by)

    def finish(self) -> None:
        self.seek(self.timeline.maximum())

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self.timeline.maximum():
            if self.position == self.timeline.maximum():
                self.timeline.setValue(0)
            self._timer.start(round(self.interval))
            self.play_button.setText(_("Pause"))
            self._advance()

    def pause(self) -> None:
        self._timer.stop()
        self.play_button.setText(_("Play"))

    def _advance(self) -> None:
        if self.is_behind():
            return
        self.timeline.setValue(self.position + 1)
        if self.position == self.timeline.maximum():
            self.pause()
