"""Present: the window at full screen, in large type, with nothing to draw with."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QObject, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractScrollArea, QScrollArea, QWidget

from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.tools.base import Gesture, Pointer
from pgmstudio.gui.canvas.tools.selecting import SelectTool
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.grid import Grid

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window

_PANEL_SHARE, _SHARE_FOR_A_LONG_PAGE, _WIDEST_PANEL_SHARE = 0.41, 0.49, 0.58
_SETTLING_MILLISECONDS = 20
_HALO, _TOP_EDGE = 56, 3
_POINTER_EVENTS = (
    QEvent.Type.MouseMove,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonRelease,
)


class Halo(QWidget):
    """A ring round the pointer, which fills while a button is held."""

    reached_top = Signal()

    def __init__(self, window: QWidget, preferences: Preferences) -> None:
        super().__init__(window)
        self._preferences, self._pressed = preferences, False
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(_HALO, _HALO)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _POINTER_EVENTS and isinstance(event, QMouseEvent):
            self._pressed = event.buttons() != Qt.MouseButton.NoButton
            self.move(event.position().toPoint() - self.rect().center())
            self.raise_()
            self.show()
            self.update()
            if event.position().y() < _TOP_EDGE:
                self.reached_top.emit()
        elif event.type() in (QEvent.Type.Leave, QEvent.Type.KeyRelease):
            self.hide()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = self._preferences.theme.tones[Tone.FAULT]
        fill = QColor(colour)
        fill.setAlpha(110 if self._pressed else 36)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour, 3))
            painter.setBrush(fill)
            painter.drawEllipse(QRectF(self.rect()).adjusted(2, 2, -2, -2))


class PointingTool(SelectTool):
    """It observes, selects and moves, but a stray double click draws nothing."""

    shows_handles = False

    def double_click(self, pointer: Pointer) -> Gesture | None:
        return self.press(pointer)


class Present(QObject):
    """Nothing of it is written to the settings, so a crash leaves them as they were."""

    changed = Signal()

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._studio = window, window.studio
        self.on = False
        self.panel_wanted = True
        self.halo = Halo(window, window.studio.preferences)
        self._state, self._sizes = window.windowState(), window.splitter.sizes()
        self._geometry = QByteArray()
        # A step's tables are measured only once the layout has settled.
        self._widening = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._widening.timeout.connect(self._widen_panel)
        self._studio.canvas.marked.connect(self._widening.start)
        self._following = QTimer(self, singleShot=True, interval=_SETTLING_MILLISECONDS)
        self._following.timeout.connect(self._follow_step)
        self.halo.reached_top.connect(window.bar.show)
        self._studio.session.ready.connect(self._take_tool)
        self._studio.session.ready.connect(self.fold_bar)

    def own_geometry(self) -> QByteArray:
        """The window's size and place outside Present."""
        return self._geometry if self.on else self._window.saveGeometry()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A tooltip would cover whatever the lecturer points at."""
        if event.type() == QEvent.Type.Resize:
            self._following.start()
        return event.type() == QEvent.Type.ToolTip

    def _follows_steps(self) -> bool:
        player = self._window.player()
        return self.on and bool(player and player.position) and not self._studio.canvas.steered

    def _follow_step(self) -> None:
        if self._follows_steps():
            self._studio.canvas.reveal(list(self._studio.canvas.marks.outlines))

    def _take_tool(self) -> None:
        self._window.bar.tools.choose("select")
        if self.on:
            self._studio.canvas.use(PointingTool(self._studio.commands))

    def toggle(self) -> None:
        if self.on:
            self.stop()
        else:
            self.start()

    def start(self) -> None:
        window = self._window
        self._studio.preferences.restyling.finish()
        self._state, self._sizes = window.windowState(), window.splitter.sizes()
        self._geometry = window.saveGeometry()
        window.tour.stop()
        self._switch(True, self._fill_screen)

    def _fill_screen(self) -> None:
        window = self._window
        window.windowHandle().installEventFilter(self.halo)
        self._studio.canvas.installEventFilter(self)
        window.showFullScreen()
        self.narrow_panel()

    def _give_panel(self, width: float) -> None:
        # Going to full screen takes a moment.
        whole = max(self._window.screen().size().width(), self._window.width())
        width = round(min(max(width, whole * _PANEL_SHARE), whole * _WIDEST_PANEL_SHARE))
        self._window.splitter.setSizes([whole - width - 1, width])

    def narrow_panel(self) -> None:
        if self.on:
            self._give_panel(0)
            self._widening.start()

    def _widen_panel(self) -> None:
        """For a wide table or a long page. It stays so until the next scene, so little moves."""
        if not self.on:
            return
        panels, widths = self._window.panels, list[float]()
        for area in filter(QWidget.isVisible, panels.findChildren(QAbstractScrollArea)):
            if isinstance(area, Grid):
                widths.append(panels.width() + area.lacking_width)
            elif isinstance(area, QScrollArea) and area.verticalScrollBar().maximum():
                widths.append(self._window.width() * _SHARE_FOR_A_LONG_PAGE)
        if max(widths, default=0) > panels.width():
            self._give_panel(max(widths))

    def stop(self) -> None:
        if self.on:
            self._studio.preferences.restyling.finish()
            self._window.windowHandle().removeEventFilter(self.halo)
            self._studio.canvas.removeEventFilter(self)
            self.halo.hide()
            self._switch(False, self._restore_window)

    def stop_at_once(self) -> None:
        """For a window that is about to go."""
        self.stop()
        self._studio.preferences.restyling.finish()

    def _restore_window(self) -> None:
        splitter, panel = self._window.splitter, self._sizes[1]
        self._window.setWindowState(self._state)
        splitter.setSizes([splitter.width() - panel - 1, panel])

    def _switch(self, on: bool, resize: Callable[[], None]) -> None:
        window, canvas = self._window, self._studio.canvas
        self._studio.session.finishing_input.emit()
        # Left to themselves, time slices are fitted afresh: fewer of them, and larger.
        time = canvas.reel.centre if canvas.reel.strip and not canvas.steered else None
        self.on = on
        framing = canvas.framing if time is None and not self._follows_steps() else None

        def show_controls() -> None:
            window.menuBar().setVisible(not on)
            window.bar.show_tools(not on)
            canvas.choices.put_away(on)
            self._take_tool()
            self.fold_bar()
            self.show_panel(self.panel_wanted)
            canvas.setFocus()

        def keep_time() -> None:
            if time:
                canvas.show_slice(time)
                canvas.steered = False

        def follow() -> None:
            self._following.start()
            resize()

        self._studio.preferences.present(
            on, show_controls, lambda: canvas.frame(framing), keep_time, follow
        )

    def fold_bar(self) -> None:
        """Scenes choose the activity, so its bar gives way until the pointer goes to the top."""
        self._window.bar.setHidden(self.on and self._studio.session.source.visit is not None)

    def show_panel(self, wanted: bool) -> None:
        """Only Present does without the panel."""
        self.panel_wanted = wanted
        self._window.panels.setVisible(wanted or not self.on)
        self.changed.emit()
