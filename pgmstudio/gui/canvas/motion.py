"""A short eased movement, which the user can turn off."""

from collections.abc import Callable

from PySide6.QtCore import QEasingCurve, QObject, QVariantAnimation

from pgmstudio.gui.preferences import Preferences


class Motion(QVariantAnimation):
    def __init__(self, parent: QObject, preferences: Preferences) -> None:
        super().__init__(parent)
        self._preferences = preferences
        self._frame: Callable[[float], None] | None = None
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.valueChanged.connect(self._show)

    def play(self, milliseconds: float, frame: Callable[[float], None]) -> None:
        """Call `frame` with shares from 0 to 1, in place of whatever was playing."""
        self.abandon()
        if not self._preferences.choices.motion or milliseconds < 30:
            frame(1.0)
            return
        self.setDuration(round(milliseconds))
        self.start()
        self._frame = frame
        frame(0.0)

    def _show(self, share: float) -> None:
        if frame := self._frame:
            self._frame = frame if share < 1 else None
            frame(share)

    def finish(self) -> None:
        self.stop()
        self._show(1.0)

    def abandon(self) -> None:
        self._frame = None
        self.stop()
