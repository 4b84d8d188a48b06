"""A factor's square, a Markov potential's tag, and the small table that can stand by either."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from pgmstudio.explain.numbers import short_of_one
from pgmstudio.explain.text import Tone, factor_symbol, pretty, symbol
from pgmstudio.graphs.geometry import FACTOR_SIDE
from pgmstudio.gui.canvas.brush import Brush, advance, elided
from pgmstudio.gui.canvas.items.node import NodeItem, Tag, caption
from pgmstudio.model.factor import Factor, configuration
from pgmstudio.model.gaussian import GaussianRule
from pgmstudio.model.rules import Rule
from pgmstudio.model.table import Table

_MOST_TABLE_ROWS = 9
_MOST_TABLE_COLUMNS = 7
_TABLE_ROW = 18


class FactorItem(NodeItem):
    def __init__(self, factor: Factor) -> None:
        super().__init__(factor.id, FACTOR_SIDE, FACTOR_SIDE)
        self.factor = factor

    def fill(self, brush: Brush) -> QColor:
        return brush.theme.tones[brush.marks.outlines.get(self.key, Tone.PLAIN)]

    def paint(self, brush: Brush) -> None:
        if self.key in brush.selected:
            brush.box(self.rect.adjusted(-4, -4, 4, 4), None, brush.theme.accent, 2.4, 7)
        brush.box(self.rect, self.fill(brush), radius=4)

    def tags(self, brush: Brush) -> list[Tag]:
        text = pretty(self.factor.name) or factor_symbol(self.factor).replace(", ", ",").replace(
            " | ", "|"
        )
        if brush.marks.captions and (lines := brush.marks.captions(self.key)):
            return [caption(f"{text} {lines[0].text}", lines[0].tone, 16, side="above")]
        return [caption(text, Tone.PLAIN, 16, side="above")]

    def describe(self, brush: Brush, point: QPointF) -> str:
        return factor_symbol(self.factor)


class PotentialItem(FactorItem):
    connectable = False
    rounded = True

    def __init__(self, factor: Factor) -> None:
        super().__init__(factor)
        self._text = elided(pretty(factor.name), 90, 14)
        self.rect = QRectF(0, 0, max(advance(self._text, 14) + 16, 26), 24)

    def fill(self, brush: Brush) -> QColor:
        return brush.theme.surface

    def paint(self, brush: Brush) -> None:
        brush.box(self.rect, self.fill(brush), *self.outline(brush, brush.theme.outline), radius=12)
        brush.text(self.rect.translated(0, -1), self._text, 14, brush.theme.ink)

    def tags(self, brush: Brush) -> list[Tag]:
        return []


def table_tag(factor: Factor) -> Tag | None:
    """The factor's table as in a textbook figure, if it is small."""
    if not 0 < factor.size <= _MOST_TABLE_ROWS * _MOST_TABLE_COLUMNS or not isinstance(
        factor.kind, Table | Rule
    ):
        return None
    if isinstance(factor.kind, GaussianRule):
        return None
    labels, rows = factor.row_variables, factor.rows
    if len(rows) > _MOST_TABLE_ROWS or len(labels) + rows.shape[1] > _MOST_TABLE_COLUMNS:
        return None
    values = factor.child.states if factor.child else [factor.name]
    lines = [[*map(symbol, labels), *map(pretty, values)]]
    for row, entries in enumerate(rows.tolist()):
        states = zip(labels, configuration(labels, row), strict=True)
        lines.append([*(pretty(v.states[s]) for v, s in states), *map(short_of_one, entries)])
    widths = [
        min(max(advance(text, 12, True) for text in column), 70) + 10
        for column in zip(*lines, strict=True)
    ]

    def paint(brush: Brush, rect: QRectF) -> None:
        theme, x = brush.theme, rect.x()
        brush.box(rect, theme.surface, theme.line, radius=4)
        brush.painter.fillRect(QRectF(x, rect.y() + _TABLE_ROW, rect.width(), 1), theme.outline)
        for column, width in enumerate(widths):
            if column and column == len(labels):
                brush.painter.fillRect(QRectF(x, rect.y(), 1, rect.height()), theme.outline)
            for row, line in enumerate(lines):
                cell = QRectF(x, rect.y() + row * _TABLE_ROW, width, _TABLE_ROW)
                colour = theme.muted if row and column < len(labels) else theme.ink
                brush.text(
                    cell, elided(line[column], width - 6, 12, not row), 12, colour, bold=not row
                )
            x += width

    return Tag("table", sum(widths), len(lines) * _TABLE_ROW + 1, paint, "right")
