"""Lays out and paints the stages of a trellis that fit a width."""

import functools
import itertools
from collections.abc import Iterator

from PySide6.QtCore import QLineF, QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen

from pgmstudio.explain.text import Tone
from pgmstudio.explain.trellis import Branch, Role, Trellis
from pgmstudio.gui.theme import Theme

_WEIGHTS = {Role.OPEN: 1.0, Role.DISCARDED: 1.0, Role.SURVIVOR: 2.0, Role.PATH: 4.0}
_LABEL_PLACES = (0.25, 0.75, 0.5, 0.15, 0.85, 0.37, 0.63)
_MOST_LABELS = 10
_CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip


class TrellisPicture:
    """`shown` is the stages in view. Without `first`, they are those around the current one."""

    def __init__(
        self, trellis: Trellis, width: float, type_size: int, first: int | None = None
    ) -> None:
        self.trellis, self.width = trellis, width
        self._stage = functools.cache(trellis.stage)
        self._font = QFont()
        self._font.setPixelSize(type_size - 2)
        self._bold = QFont(self._font)
        self._bold.setBold(True)
        self._measure = QFontMetricsF(self._bold)
        self._line = line = self._measure.height()
        states = len(trellis.states)
        self._row = line * (2.5 if states <= 3 else 2.1 if states <= 6 else 1.3)
        self._gutter = min(max(map(self._measure.horizontalAdvance, trellis.states)) + 8, width / 4)
        self._lit = -1 if trellis.current is None else trellis.current + trellis.backward
        self._fit(first)
        stages = [self._stage(index) for index in self.shown]
        self._top = line * (1 + any(stage.seen for stage in stages)) + 2
        self.height = (
            self._top + self._row * states + line * trellis.on_branches
        )  # For what is decided.

    def _fit(self, first: int | None) -> None:
        """Take as many stages as have room, and share out the width that is left."""
        count, current = self.trellis.length, self.trellis.current or 0
        self.shown = range(0)
        for number in range(1, count + 1):
            ahead = (number - 1) // 3
            around = current - ahead if self.trellis.backward else current + ahead + 1 - number
            start = max(0, min(around if first is None else first, count - number))
            wanted = range(start, start + number)
            node, gaps = self._widths(wanted)
            spare = self.width - self._gutter - 4 - node * number - sum(gaps)
            if spare < 0 and number > 2:
                break
            share = min(spare / max(1, len(gaps)), 4 * self._line)
            steps = (node + gap + share for gap in gaps)
            centres = itertools.accumulate(steps, initial=self._gutter + 2 + node / 2)
            self.shown, self._node, self._x = wanted, node, dict(zip(wanted, centres, strict=True))

    def _widths(self, wanted: range) -> tuple[float, list[float]]:
        """The width of a node, and of each gap. The lit gap has room for its labels."""
        advance, stages = self._measure.horizontalAdvance, [self._stage(i) for i in wanted]
        node = max([self._line, *(advance(text) + 8 for s in stages for text in s.metrics)])
        words = max(advance(text) for s in stages for text in (s.title, s.seen, s.decided))
        least = max(1.5 * self._line, min(words, 8 * self._line) + 8 - node)
        gaps = [least] * (len(stages) - 1)
        if self._lit in wanted[1:]:
            labels = max((advance(b.label) for b in self._labelled()), default=0)
            gaps[self._lit - wanted.start - 1] = max(least, 3 * labels + 8)
        return node, gaps

    def centre(self, stage: int, state: int) -> QPointF:
        return QPointF(self._x[stage], self._top + self._row * (state + 0.5))

    def node_at(self, point: QPointF) -> tuple[int, int] | None:
        """The stage and the state."""
        places = itertools.product(self.shown, range(len(self.trellis.states)))
        return next((place for place in places if self._box(*place).contains(point)), None)

    def _box(self, stage: int, state: int) -> QRectF:
        box = QRectF(0, 0, self._node, self._line + 1)
        box.moveCenter(self.centre(stage, state))
        return box

    def _segment(self, stage: int, branch: Branch) -> QLineF:
        def end(index: int, state: int, side: int) -> QPointF:
            reach = self._node / 2 if self._stage(index).metrics else 0
            return self.centre(index, state) + QPointF(side * reach, 0)

        return QLineF(end(stage - 1, branch.source, 1), end(stage, branch.target, -1))

    def image(self, theme: Theme, pixel_ratio: int = 2) -> QImage:
        size = (round(side * pixel_ratio) for side in (self.width, self.height))
        image = QImage(next(size), next(size), QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(pixel_ratio)
        image.fill(theme.surface)
        with QPainter(image) as painter:
            self.paint(painter, theme)
        return image

    def paint(self, painter: QPainter, theme: Theme) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        behind = self._paint_band(painter, theme)
        for state, name in enumerate(self.trellis.states):
            box = QRectF(0, self._top + self._row * state, self._gutter - 6, self._row)
            self._write(painter, box, self._elided(name, box.width()), theme.muted)
        for stage in self.shown[1:]:
            for branch in sorted(self._stage(stage).branches, key=lambda each: each.role):
                pen = QPen(self._colour(stage, branch, theme), _WEIGHTS[branch.role])
                if branch.dashed:
                    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
                    pen.setDashPattern([5 / pen.widthF(), 3 / pen.widthF()])
                painter.setPen(pen)
                painter.drawLine(self._segment(stage, branch))
        for stage in self.shown:
            self._paint_words(painter, stage, theme)
            for state in range(len(self.trellis.states)):
                self._paint_node(painter, stage, state, theme)
        for branch, box in self._labels():
            painter.fillRect(box, behind)
            kept = branch.role >= Role.SURVIVOR
            colour = self._colour(self._lit, branch, theme) if kept else theme.muted
            self._write(painter, box, branch.label, colour, kept)

    def _paint_band(self, painter: QPainter, theme: Theme) -> QColor:
        colour = theme.wash(theme.tones[Tone.RESULT], 0.09)
        lit = [self._x[i] for i in (self._lit - 1, self._lit) if i in self.shown]
        if lit:
            band = QRectF(QPointF(lit[0], 0), QPointF(lit[-1], self.height))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            reach = self._node / 2 + 2
            painter.drawRoundedRect(band + QMarginsF(reach, 0, reach, 0), 6, 6)
        return colour

    def _colour(self, stage: int, branch: Branch, theme: Theme) -> QColor:
        if branch.role >= Role.SURVIVOR:
            return theme.tones[Tone.CHOSEN if branch.role is Role.PATH else Tone.FIRST]
        if stage == self._lit:
            return theme.edge
        return theme.outline if branch.role is Role.OPEN else theme.line

    def _paint_words(self, painter: QPainter, index: int, theme: Theme) -> None:
        stage, x, current = self._stage(index), self._x[index], index == self.trellis.current
        room = 8 * self._line

        def write(text: str, at: float, y: float, tone: Tone, bold: bool) -> None:
            text = self._elided(text, room)
            wide = self._measure.horizontalAdvance(text)
            box = QRectF(max(0, min(at - wide / 2, self.width - wide)), y, wide, self._line)
            self._write(painter, box, text, theme.tones[tone], bold)

        write(stage.title, x, 0, Tone.RESULT if current else Tone.MUTED, current)
        if self.trellis.on_branches:
            if index == self.shown.start:
                return
            x = (x + self._x[index - 1]) / 2
        write(stage.seen, x, self._line, Tone.PLAIN, False)
        write(stage.decided, x, self.height - self._line - 1, Tone.CHOSEN, True)

    def _paint_node(self, painter: QPainter, index: int, state: int, theme: Theme) -> None:
        stage, box = self._stage(index), self._box(index, state)
        absent, chosen = state in stage.absent, state == stage.chosen
        if not stage.metrics:
            painter.setPen(Qt.PenStyle.NoPen)
            dot = theme.tones[Tone.CHOSEN] if chosen else theme.line if absent else theme.edge
            painter.setBrush(dot)
            painter.drawEllipse(box.center(), 3.5 + 2 * chosen, 3.5 + 2 * chosen)
            return
        tone = Tone.CHOSEN if chosen else Tone.RESULT if index == self.trellis.current else None
        if not absent:
            painter.setPen(QPen(theme.tones[tone], 1.5 + chosen) if tone else theme.outline)
            painter.setBrush(theme.wash(theme.tones[Tone.CHOSEN]) if chosen else theme.surface)
            painter.drawRoundedRect(box, 6, 6)
        ink = theme.muted if absent else theme.ink
        self._write(painter, box, stage.metrics[state], ink, bool(tone) and not absent)

    def _labelled(self) -> list[Branch]:
        """In a crowded stage, only the branches that matter most."""
        branches = self._stage(self._lit).branches
        choices = ([b for b in branches if b.label and b.role >= least] for least in Role)
        return next((choice for choice in choices if len(choice) <= _MOST_LABELS), [])

    def _labels(self) -> Iterator[tuple[Branch, QRectF]]:
        """Each sits on its branch where it hides least; one with no room at all is left out."""
        if self._lit not in self.shown[1:]:
            return
        branches = self._labelled()
        segments = {branch: self._segment(self._lit, branch) for branch in branches}
        left, right = self._x[self._lit - 1] + self._node / 2, self._x[self._lit] - self._node / 2
        taken: list[QRectF] = []
        for branch in sorted(branches, key=lambda each: -each.role):
            free = []
            for place in _LABEL_PLACES:
                box = QRectF(0, 0, self._measure.horizontalAdvance(branch.label), 0.75 * self._line)
                box.moveCenter(segments[branch].pointAt(place))
                if left <= box.left() and box.right() <= right:
                    free += [box] * (not any(map(box.intersects, taken)))
            if free:
                taken.append(min(free, key=lambda b: sum(_meets(s, b) for s in segments.values())))
                yield branch, taken[-1]

    def _elided(self, text: str, width: float) -> str:
        return self._measure.elidedText(text, Qt.TextElideMode.ElideRight, width + 1)

    def _write(
        self, painter: QPainter, box: QRectF, text: str, colour: QColor, bold: bool = False
    ) -> None:
        painter.setPen(colour)
        painter.setFont(self._bold if bold else self._font)
        painter.drawText(box, _CENTRE, text)


def _meets(segment: QLineF, box: QRectF) -> bool:
    """For a segment that runs from left of the box to right of it."""
    sides = (box.left(), box.right())
    heights = [segment.pointAt((x - segment.x1()) / segment.dx()).y() for x in sides]
    return min(heights) <= box.bottom() and max(heights) >= box.top()
