"""The line between the canvas and the panel, whose place is remembered."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.settings import USUAL_TYPE_SIZE
from pgmstudio.gui.theme import LINE_ROLE
from pgmstudio.gui.widgets.segments import FoldingRow

_PANEL_EMS, _MOST_SHARE = 29, 0.45


class PanelSplitter(QSplitter):
    """The panel has the user's own width, unless larger type needs more. Present sets its own."""

    def __init__(self, stage: QWidget, panel: QWidget, preferences: Preferences) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self._preferences, self._panel = preferences, panel
        self._fitted: int | None = None
        self.addWidget(stage)
        self.addWidget(panel)
        self.setStretchFactor(0, 1)
        self.handle(1).setAutoFillBackground(True)
        self.handle(1).setBackgroundRole(LINE_ROLE)
        self._own = preferences.settings.kept.panel_width
        self.setSizes([self._own * 2, self._own])
        self.splitterMoved.connect(self._remember)
        preferences.changed.connect(self._fit)

    def _remember(self) -> None:
        if not self._preferences.presenting:
            self._own = self._fitted = self._panel.width()
            self._preferences.settings.keep(panel_width=self._own)

    def _fit(self) -> None:
        size = self._preferences.choices.type_size
        needed = min(_PANEL_EMS * size, int(_MOST_SHARE * self.width()))
        width = max(self._own, needed if size > USUAL_TYPE_SIZE else 0)
        if width != self._fitted and not self._preferences.presenting:
            self._fitted = width
            self.setSizes([max(self.width() - width - 1, 1), width])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        for row in self._panel.findChildren(FoldingRow):
            row.updateGeometry()  # What it asks for depends on the window's width.
        self._fit()
