"""A cluster or clique: its name and variables, with its factors beneath."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from pgmstudio.explain.text import Tone, pretty, symbol
from pgmstudio.graphs.diagrams import Node
from pgmstudio.graphs.geometry import WIDEST_CLUSTER_TEXT
from pgmstudio.gui.canvas.brush import LEFT, Brush, advance, elided
from pgmstudio.gui.canvas.items.node import NodeItem, Tag, caption
from pgmstudio.model.model import Model


class ClusterItem(NodeItem):
    def __init__(self, node: Node, model: Model, stands_for_members: bool) -> None:
        self._stands_for = node.members if stands_for_members else ()
        self._members = [
            model.variable_by_id[id] for id in node.members if id in model.variable_by_id
        ]
        self._name, self._variables, self._factors = node.texts
        self._name_width = advance(self._name, 13) + 7
        first = self._name_width + min(advance(self._variables, 16, True), WIDEST_CLUSTER_TEXT)
        second = min(advance(self._factors, 12), WIDEST_CLUSTER_TEXT)
        self._first_width = first
        super().__init__(node.key, max(first, second) + 26, 54 if self._factors else 42)

    def fill(self, brush: Brush) -> QColor:
        """Where it stands for its variables, it shows their selection and their marks."""
        fills = brush.marks.fills
        tone = next((fills[id] for id in self._stands_for if id in fills), None)
        if tone or any(id in brush.selected for id in self._stands_for):
            return brush.theme.wash(brush.theme.tones[tone or Tone.FIRST], 0.2)
        return super().fill(brush)

    def paint(self, brush: Brush) -> None:
        theme, rect = brush.theme, self.rect
        brush.box(rect, self.fill(brush), *self.outline(brush, theme.ink, 1.4), radius=16)
        line = QRectF(
            rect.center().x() - self._first_width / 2,
            rect.y() + (5 if self._factors else 9),
            rect.width(),
            24,
        )
        brush.text(line, self._name, 13, theme.muted, LEFT)
        variables = elided(self._variables, WIDEST_CLUSTER_TEXT, 16, True)
        brush.text(line.translated(self._name_width, 0), variables, 16, theme.ink, LEFT, bold=True)
        below = QRectF(rect.x(), line.bottom(), rect.width(), 19)
        brush.text(
            below, elided(self._factors, WIDEST_CLUSTER_TEXT, 12), 12, theme.tones[Tone.MUTED]
        )

    def tags(self, brush: Brush) -> list[Tag]:
        chosen = brush.marks.chosen
        if not chosen or not all(variable.id in chosen for variable in self._members):
            found = [
                brush.findings[v.id].describe(v)
                for v in self._members
                if v.id in brush.findings and self._stands_for
            ]
            return [caption("; ".join(found), Tone.MUTED, 13, side="right")] if found else []
        return [
            caption(
                ", ".join(f"{symbol(v)}={pretty(v.states[chosen[v.id]])}" for v in self._members),
                Tone.CHOSEN,
                bold=True,
                side="right",
            )
        ]

    def describe(self, brush: Brush, point: QPointF) -> str:
        return f"{self._name}: {self._variables}\n{self._factors}".strip()
