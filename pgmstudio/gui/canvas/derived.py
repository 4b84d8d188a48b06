"""A picture derived from the model: its nodes move, but nothing else changes."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF

from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError


class DerivedDrawing(Drawing):
    @staticmethod
    def _reason() -> str:
        return _(
            "This picture is derived from the model. Change the model in Query, in its own view."
        )

    def drop_hint(self, source: int) -> str:
        return ""

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        self.canvas.notify(self._reason())

    def check_edge(self, source: int, target: int) -> None:
        raise ModelError(self._reason())

    def join(self, sources: Sequence[int], target: int) -> None:
        self.canvas.notify(self._reason())

    def delete(self) -> None:
        self.canvas.notify(self._reason())
