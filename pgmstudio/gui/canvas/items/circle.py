"""A variable as a textbook circle."""

import heapq
from dataclasses import replace

from PySide6.QtCore import QRectF

from pgmstudio.explain.text import Tone, pretty, symbol
from pgmstudio.graphs.geometry import CIRCLE_DIAMETER, MOST_ROWS
from pgmstudio.gui.canvas.bells import paint_portrait, portrait_size
from pgmstudio.gui.canvas.brush import LEFT, RIGHT, Brush, advance, elided
from pgmstudio.gui.canvas.items.node import Tag, caption, captions
from pgmstudio.gui.canvas.items.variable import VariableItem
from pgmstudio.model.variable import Variable

_MOST_SMALL_ROWS = 5
_SIZE, _ROW, _BAR = 17, 20, 30


class CircleItem(VariableItem):
    rounded = True
    always_has_bars = False
    repeats_another = False
    """An equality ties it to an earlier variable, whose curve stands for both."""

    def __init__(self, variable: Variable) -> None:
        self._text = symbol(variable)
        self._size = 22 if len(self._text) <= 2 else 16
        super().__init__(
            variable,
            min(max(CIRCLE_DIAMETER, advance(self._text, self._size) + 26), 190),
            CIRCLE_DIAMETER,
        )

    def paint(self, brush: Brush) -> None:
        theme, finding, fill = brush.theme, brush.findings.get(self.key), self.fill(brush)
        if finding and finding.is_hard:
            fill = theme.wash(theme.edge, 0.42)
        brush.box(self.rect, fill, *self.outline(brush, theme.ink, 1.6), radius=CIRCLE_DIAMETER / 2)
        brush.text(
            self.rect, elided(self._text, self.rect.width() - 14, self._size), self._size, theme.ink
        )

    def tags(self, brush: Brush) -> list[Tag]:
        variable, finding, tags = self.variable, brush.findings.get(self.key), []
        if brush.marks.captions and (lines := brush.marks.captions(self.key)):
            return [captions(lines)]
        chosen = brush.marks.chosen.get(self.key)
        observed = finding is not None and finding.is_hard
        if chosen is not None and not (finding and finding.state == chosen):
            tags.append(
                caption(f"{self._text} = {pretty(variable.states[chosen])}", Tone.CHOSEN, bold=True)
            )
        elif variable.dimension:
            wanted = (brush.marks.bars_by_circles or self.always_has_bars) and not observed
            spare = self.key not in brush.selected
            if wanted and not (spare and self.repeats_another) and (shown := self.portrait(brush)):
                name, size = "curve" if spare else "chosen curve", portrait_size(shown)
                tags.append(Tag(name, *size, self._paint_portrait, optional=spare))
        elif (
            brush.marks.bars_by_circles or (self.always_has_bars and brush.marks.beliefs)
        ) and not observed:
            rows = min(len(variable.states), _MOST_SMALL_ROWS)
            width = self._names_width() + _BAR + brush.number_width(_SIZE)
            tags.append(Tag("belief", width, _ROW * rows + 4, self._paint_belief))
        if finding:
            text = finding.describe(replace(variable, name=self._text))
            tags.append(caption(text, Tone.MUTED))
        return tags

    def _paint_portrait(self, brush: Brush, rect: QRectF) -> None:
        if portrait := self.portrait(brush):
            paint_portrait(brush, portrait, rect, self.bar_colour(brush))

    def _names_width(self) -> float:
        return (
            min(
                max(advance(pretty(state), _SIZE) for state in self.variable.states[:MOST_ROWS]), 80
            )
            + 5
        )

    def _paint_belief(self, brush: Brush, rect: QRectF) -> None:
        beliefs, bars = self.numbers(brush.marks.beliefs), self.numbers(brush.bars)
        if not beliefs or not bars:
            return
        text, names = brush.probability.among(beliefs), self._names_width()
        exact = self.numbers(brush.marks.exact)
        likeliest = heapq.nlargest(_MOST_SMALL_ROWS, range(len(beliefs)), beliefs.__getitem__)
        for row, state in enumerate(sorted(likeliest)):
            line = QRectF(rect.x(), rect.y() + 2 + _ROW * row, rect.width(), _ROW)
            brush.text(
                line,
                elided(pretty(self.variable.states[state]), names - 4, _SIZE),
                _SIZE,
                brush.theme.muted,
                LEFT,
            )
            brush.bar(
                QRectF(line.x() + names, line.y() + 5, _BAR, 10),
                bars[state],
                self.bar_colour(brush),
                brush.theme.line,
            )
            brush.text(line, text(state), _SIZE, brush.theme.ink, RIGHT)
            if exact:
                tick = QRectF(line.x() + names + _BAR * exact[state] - 1.5, line.y() + 2, 3, 16)
                brush.painter.fillRect(tick, brush.theme.tones[Tone.THIRD])
