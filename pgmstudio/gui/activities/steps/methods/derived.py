"""A picture that an algorithm derives from the model: its nodes move, but nothing else changes."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QPointF

from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.i18n import _
from pgmstudio.model.document import Point
from pgmstudio.model.errors import ModelError


class DerivedDrawing(Drawing):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self.moved: dict[int, Point] = {}
        """Where the user has dragged clusters. It is not part of the document."""

    @staticmethod
    def _reason() -> str:
        return _("The algorithm drew this picture. Change the model in Query.")

    def drop_hint(self) -> str:
        return ""

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        self.canvas.notify(self._reason())

    def check_edge(self, source: int, target: int) -> None:
        raise ModelError(self._reason())

    def join(self, sources: Sequence[int], target: int) -> None:
        self.canvas.notify(self._reason())

    def delete(self) -> None:
        self.canvas.notify(self._reason())

    def move(self, centres: Mapping[int, QPointF], gesture: object = None) -> None:
        if self.canvas.figure.diagram.of_clusters:
            self.moved |= {key: self.stored(centre) for key, centre in centres.items()}
            self.canvas.rebuild()
        else:
            super().move(centres, gesture)

    def lay_out(self) -> None:
        if self.canvas.figure.diagram.of_clusters:
            self.moved = {}
            self.canvas.rebuild()
            self.canvas.fit()
        else:
            super().lay_out()
