"""A variable as a card with a bar for each state."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from pgmstudio.explain.text import Tone, pretty
from pgmstudio.graphs import geometry
from pgmstudio.graphs.geometry import MOST_ROWS, ROW_HEIGHT, TITLE_HEIGHT
from pgmstudio.gui.canvas.brush import LEFT, RIGHT, Brush, advance, elided
from pgmstudio.gui.canvas.bulk import draw_boxes
from pgmstudio.gui.canvas.items.variable import VariableItem
from pgmstudio.i18n import _
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable

_PAD = 10
Text = Callable[[int], str]
Ticks = list[tuple[QColor, list[float]]]
_MOST_COLUMNS = 500


class CardItem(VariableItem):
    def __init__(self, variable: Variable) -> None:
        super().__init__(variable, *geometry.card_size(variable))

    def title_rect(self) -> QRectF:
        return QRectF(self.rect.x(), self.rect.y(), self.rect.width(), TITLE_HEIGHT)

    def _cell(self, state: int) -> QRectF:
        """The row, or in a histogram the column, of a state."""
        rect, count = self.rect, len(self.variable.states)
        top = rect.y() + TITLE_HEIGHT
        if count <= MOST_ROWS:
            return QRectF(rect.x() + 4, top + state * ROW_HEIGHT, rect.width() - 8, ROW_HEIGHT)
        width = (rect.width() - 2 * _PAD) / count
        return QRectF(
            rect.x() + _PAD + state * width, top, width, geometry.HISTOGRAM_HEIGHT - ROW_HEIGHT
        )

    def state_at(self, point: QPointF) -> int | None:
        first, count = self._cell(0), len(self.variable.states)
        if count <= MOST_ROWS:
            state = int((point.y() - first.y()) // first.height())
        else:
            state = int((point.x() - first.x()) // first.width())
        return state if 0 <= state < count and self._cell(state).contains(point) else None

    def paint(self, brush: Brush) -> None:
        theme, finding = brush.theme, brush.findings.get(self.key)
        brush.box(self.rect, self.fill(brush), *self.outline(brush, theme.outline), radius=8)
        title = self.title_rect().adjusted(_PAD, 2, -_PAD, 0)
        if finding and (finding.forced or not (finding.is_hard or finding.is_negative)):
            word = "do" if finding.forced else _("soft")
            chip = QRectF(
                title.right() - advance(word, 11) - 8, title.y() + 5, advance(word, 11) + 12, 17
            )
            brush.box(chip, theme.observed, radius=8)
            brush.text(chip, word, 11, theme.ink)
            title.setRight(chip.left() - 2)
        brush.text(
            title,
            elided(pretty(self.variable.title), title.width(), 15, True),
            15,
            theme.ink,
            LEFT,
            True,
        )
        self.paint_body(brush)

    def paint_body(self, brush: Brush) -> None:
        finding = brush.findings.get(self.key)
        beliefs, bars = self.numbers(brush.marks.beliefs), self.numbers(brush.bars)
        text = brush.probability.among(beliefs) if beliefs else None
        ticks = [] if finding and finding.state is not None else self._ticks(brush)
        if len(self.variable.states) <= MOST_ROWS:
            self._paint_rows(brush, bars, text, ticks)
        else:
            self._paint_histogram(brush, bars, text, ticks)

    def _ticks(self, brush: Brush) -> Ticks:
        sources = {Tone.RESULT: brush.marks.prior, Tone.THIRD: brush.marks.exact}
        return [
            (brush.theme.tones[tone], found)
            for tone, each in sources.items()
            if (found := self.numbers(each))
        ]

    def _paint_backdrop(self, brush: Brush, state: int) -> bool:
        theme, chosen = brush.theme, brush.marks.chosen.get(self.key) == state
        if chosen:
            green = theme.tones[Tone.CHOSEN]
            brush.box(self._cell(state), theme.wash(green, 0.2), green, 1.3, 5)
        elif brush.hovered_state == (self.key, state):
            brush.box(self._cell(state), theme.wash(theme.accent, 0.12), radius=5)
        return chosen

    def _paint_rows(
        self,
        brush: Brush,
        bars: list[float] | None,
        text: Text | None,
        ticks: Ticks,
    ) -> None:
        theme, finding, rect = brush.theme, brush.findings.get(self.key), self.rect
        names = max(geometry.state_column_width(self.variable.states), 16)
        numbers = brush.number_width(14)
        left = rect.x() + _PAD + names + 6
        width = max(rect.right() - _PAD - numbers - 2 - left, 12)
        colour = self.bar_colour(brush)
        behind = theme.surface if finding and finding.state is not None else None
        for state, name in enumerate(self.variable.states):
            bold = self._paint_backdrop(brush, state) or bool(finding and finding.state == state)
            ruled_out = bool(finding and finding.state is None and not finding.weights[state])
            line = self._cell(state).adjusted(_PAD - 4, 0, 4 - _PAD, 0)
            shown = elided(pretty(name), names + 5, 14, bold)
            brush.text(line, shown, 14, theme.muted if ruled_out else theme.ink, LEFT, bold)
            track = QRectF(left, line.y() + 4, width, 14)
            brush.bar(track, bars[state] if bars else 0, colour, behind)
            if ruled_out:
                brush.painter.fillRect(
                    QRectF(line.x() - 2, line.center().y(), track.right() - line.x() + 2, 1.5),
                    theme.ink,
                )
            for order, (tint, shares) in enumerate(ticks):
                tick = QRectF(
                    left + width * shares[state] - 1,
                    line.y() + 2 + 7 * order,
                    2 + order,
                    18 - 7 * order,
                )
                brush.painter.fillRect(tick, tint)
            if text:
                brush.text(
                    line, text(state), 14, theme.outline if brush.marks.stale else theme.ink, RIGHT
                )

    def _paint_histogram(
        self,
        brush: Brush,
        bars: list[float] | None,
        text: Text | None,
        ticks: Ticks,
    ) -> None:
        theme, states, painter = brush.theme, self.variable.states, brush.painter
        plot = self._cell(0).united(self._cell(len(states) - 1))
        brush.box(plot, theme.track, radius=3)
        hovered = (
            brush.hovered_state[1]
            if brush.hovered_state and brush.hovered_state[0] == self.key
            else None
        )
        named = hovered if hovered is not None else brush.marks.chosen.get(self.key)
        if named is not None:
            self._paint_backdrop(brush, named)
        if not bars or not text:
            return
        tallest = max(max(shares) for shares in (bars, *(shares for _tint, shares in ticks)))
        # Columns too thin to tell apart are drawn as the tallest of them.
        firsts = np.arange(0, len(states), math.ceil(len(states) / _MOST_COLUMNS))
        width, unit = plot.width() / len(firsts), plot.height() / tallest
        lefts = plot.x() + width * np.arange(len(firsts))
        heights, feet = (
            unit * np.maximum.reduceat(bars, firsts),
            np.full(len(firsts), plot.bottom()),
        )
        columns = np.column_stack([lefts, feet - heights.clip(1), lefts + 0.85 * width, feet])
        _fill(painter, columns[heights > 0], self.bar_colour(brush))
        for tint, shares in ticks:
            levels = feet - unit * np.maximum.reduceat(shares, firsts)
            _fill(
                painter, np.column_stack([lefts, levels - 0.7, lefts + width, levels + 0.7]), tint
            )
        named = bars.index(max(bars)) if named is None else named
        line = QRectF(plot.x(), plot.bottom(), plot.width(), ROW_HEIGHT)
        brush.text(line, elided(pretty(states[named]), line.width() - 60, 14), 14, theme.ink, LEFT)
        brush.text(line, text(named), 14, theme.outline if brush.marks.stale else theme.ink, RIGHT)


def _fill(painter: QPainter, boxes: Floats, colour: QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    draw_boxes(painter, boxes)
