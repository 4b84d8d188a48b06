"""Forney style: factors are boxes, and a variable is a label on its edge."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from pgmstudio.explain.text import Tone, pretty
from pgmstudio.gui.canvas.brush import Brush, advance, elided
from pgmstudio.gui.canvas.items.circle import CircleItem
from pgmstudio.gui.canvas.items.factors import FactorItem
from pgmstudio.gui.canvas.items.node import NodeItem, Tag, caption
from pgmstudio.model.factor import Factor
from pgmstudio.model.gaussian import Addition, Measurement
from pgmstudio.model.rules import Equality, Observation, Parity
from pgmstudio.model.variable import Variable

_SIDE = 42


class BlockItem(FactorItem):
    def __init__(self, factor: Factor, is_box: bool) -> None:
        super().__init__(factor)
        self._is_box, kind = is_box, factor.kind
        signs: dict[type, str] = {Equality: "=", Parity: "+", Addition: "+"}
        self._text = signs.get(type(kind)) or pretty(factor.name) or "P"
        if isinstance(kind, Observation):
            self._text = pretty(factor.variables[0].states[kind.state]) if factor.variables else "?"
        self._size = 24 if isinstance(kind, Equality | Parity | Addition) else 17
        self._text = elided(self._text, 90, self._size)
        self.rect = QRectF(
            0,
            0,
            max(_SIDE, advance(self._text, self._size) + 18) + 14 * is_box,
            _SIDE + 14 * is_box,
        )

    def fill(self, brush: Brush) -> QColor:
        return (
            brush.theme.ink
            if isinstance(self.factor.kind, Observation | Measurement)
            else NodeItem.fill(self, brush)
        )

    def paint(self, brush: Brush) -> None:
        theme, observes = brush.theme, isinstance(self.factor.kind, Observation | Measurement)
        brush.box(self.rect, self.fill(brush), *self.outline(brush, theme.ink, 1.6), radius=2)
        if self._is_box:
            brush.box(self.rect.adjusted(4, 4, -4, -4), None, theme.outline, 1, 1)
        brush.text(
            self.rect.translated(0, -1),
            self._text,
            self._size,
            theme.surface if observes else theme.ink,
        )

    def tags(self, brush: Brush) -> list[Tag]:
        kind = self.factor.kind
        if isinstance(kind, Observation) and kind.reliability < 1:
            return [caption(f"{kind.reliability:g}", Tone.MUTED, 13, side="above")]
        return super().tags(brush) if self.factor.conditional and not self.factor.name else []


class WireItem(CircleItem):
    """With three or more factors it stands as the equality node that a Forney graph would need."""

    always_has_bars = True

    def __init__(self, variable: Variable, factors: int) -> None:
        super().__init__(variable)
        self._branches = factors > 2
        self.rounded = not self._branches
        self._label = elided(self._text, 120, 15)
        self.rect = (
            QRectF(0, 0, _SIDE, _SIDE)
            if self._branches
            else QRectF(0, 0, max(advance(self._label, 15) + 14, 26), 24)
        )

    def paint(self, brush: Brush) -> None:
        theme, fill = brush.theme, self.fill(brush)
        if self._branches:
            brush.box(self.rect, fill, *self.outline(brush, theme.ink, 1.6), radius=2)
            brush.text(self.rect.translated(0, -1), "=", 24, theme.ink)
        else:
            brush.box(self.rect, fill, *self.outline(brush, theme.line), radius=12)
            brush.text(self.rect.translated(0, -1), self._label, 15, theme.ink)

    def tags(self, brush: Brush) -> list[Tag]:
        return [caption(self._label, Tone.PLAIN, 15, side="above")] * self._branches + super().tags(
            brush
        )
