"""Hiding results on the canvas, in the panel and in the status bar, while the veil is down."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLabel, QWidget

from pgmstudio.gui import remembering
from pgmstudio.gui.veil import Veil
from pgmstudio.gui.widgets.basics import tooltip
from pgmstudio.gui.widgets.explanation import ExplanationView
from pgmstudio.i18n import _

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


class Cover(QLabel):
    """It lies over a result, which keeps its place so that nothing jumps when it is revealed."""

    def __init__(self, result: QWidget, veil: Veil) -> None:
        super().__init__("?", result, alignment=Qt.AlignmentFlag.AlignCenter)
        self._result, self._veil = result, veil
        self.setObjectName("cover")
        self.setAccessibleName(_("A hidden result"))
        self.setToolTip(tooltip(_("Click to reveal.")))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        result.installEventFilter(self)
        self._fit()
        self.show()

    def _fit(self) -> None:
        self.setGeometry(self._result.rect())
        self.raise_()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest, QEvent.Type.Show):
            self._fit()
        return False

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._veil.lift()


class Hiding(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._studio, self._veil = window, window.studio, window.studio.veil
        self._covers: dict[QWidget, Cover] = {}
        self._concealed: set[ExplanationView] = set()
        self._revealed: object = None
        self._veil.changed.connect(self._follow_veil)
        self._studio.canvas.marked.connect(self._follow_marks)
        self._studio.practice.changed.connect(self._give_way)

    def _give_way(self) -> None:
        """Practice hides the result itself, and shows it once it is worked out."""
        if self._studio.practice.on:
            self._veil.set_on(False)

    def _question(self) -> object:
        """What a revealed result is the answer to."""
        window, document = self._window, self._studio.session.document
        player, topic = window.player(), window.topic()
        choices, _used = remembering.give(topic.remembered(), document.model)
        choices.pop("page", None)
        return topic, choices, player and player.position, document.model, document.findings

    def _follow_veil(self) -> None:
        hidden = self._veil.is_down
        self._revealed = self._question() if self._veil.on and not hidden else None
        self._studio.canvas.conceal(hidden)
        self._studio.status.conceal(hidden)
        if hidden:
            self._cover()
        else:
            while self._concealed:
                self._concealed.pop().conceal(False)
            for cover in self._covers.values():
                cover.hide()
                cover.deleteLater()
            self._covers.clear()

    def _follow_marks(self) -> None:
        """Every activity marks the canvas when it is entered, and whenever its answer changes."""
        if self._veil.is_down:
            self._cover()
        elif self._revealed is not None and self._revealed != self._question():
            self._veil.lower()

    def _cover(self) -> None:
        topic = self._window.topic()
        views = topic.panel.findChildren(ExplanationView)
        self._concealed.update(views)
        for view in views:
            view.conceal(True)
        results = topic.covered()
        for result in results:
            within = any(o is not result and o.isAncestorOf(result) for o in (*views, *results))
            if not within and result not in self._covers:
                self._covers[result] = Cover(result, self._veil)
