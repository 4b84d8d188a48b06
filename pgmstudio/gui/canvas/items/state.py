"""A Markov chain's states, and the arrows and loops between them."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from pgmstudio.explain.text import Tone, pretty
from pgmstudio.graphs.diagrams import Edge, Node
from pgmstudio.graphs.state_diagram import MOST_LABELS
from pgmstudio.gui.canvas.brush import Brush, advance, around, elided
from pgmstudio.gui.canvas.items.edge import EdgeItem
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.room import Room, as_boxes
from pgmstudio.model.table import Floats

_DIAMETER = 84
_WIDEST = 230
_PAIR_BOW = 30
_LOOP_RADIUS = 27
_LOOP_DIRECTIONS = 24
_LABEL_SIZE = 15


class StateItem(NodeItem):
    """The marks' `beliefs` and `exact` hold one number under its name."""

    rounded = True

    def __init__(self, node: Node) -> None:
        [self.name] = node.texts
        self._text = pretty(self.name)
        self._size = 20 if len(self._text) <= 3 else 15
        width = advance(self._text, self._size, True) + 34
        super().__init__(node.key, min(max(_DIAMETER, width), _WIDEST), _DIAMETER)

    def _number(self, numbers: Mapping[str, Floats] | None) -> float | None:
        found = (numbers or {}).get(self.name)
        return None if found is None else float(found[0])

    def paint(self, brush: Brush) -> None:
        theme, marks, centre = brush.theme, brush.marks, self.rect.center()
        brush.box(self.rect, self.fill(brush), *self.outline(brush, theme.ink, 1.6), _DIAMETER / 2)
        share, width = self._number(marks.beliefs), self.rect.width()
        name = around(centre - QPointF(0, 0 if share is None else 18), width, 26)
        text = elided(self._text, width - 30, self._size, True)
        brush.text(name, text, self._size, theme.ink, bold=True)
        if share is None:
            return
        track = around(centre + QPointF(0, 4), 58, 10)
        brush.bar(track, min(share, 1), theme.outline if marks.stale else theme.accent, theme.line)
        if (exact := self._number(marks.exact)) is not None:
            tick = QPointF(track.x() + track.width() * exact, track.center().y())
            brush.painter.fillRect(around(tick, 2, 16), theme.tones[Tone.THIRD])
        ink = theme.muted if marks.stale else theme.ink
        certain = share >= 1 and sum(map(np.count_nonzero, (marks.beliefs or {}).values())) == 1
        below = around(centre + QPointF(0, 23), width, 20)
        brush.text(below, brush.probability(share, certain), 14, ink)

    def describe(self, brush: Brush, point: QPointF) -> str:
        return self._text


class TransitionItem(EdgeItem):
    """Each direction of a pair bows to its own side, and is lit on its own."""

    def __init__(self, edge: Edge, source: NodeItem, target: NodeItem) -> None:
        super().__init__(edge, source, target)
        self.paired = self.crowded = False
        self.outwards = QPointF(0, -1)

    @property
    def is_loop(self) -> bool:
        return self.source is self.target

    def bend(self, bow: float) -> None:
        super().bend(abs(bow) + _PAIR_BOW if self.paired else bow)

    @property
    def points(self) -> list[QPointF]:
        if self._points is None and self.is_loop:
            self._points = loop_points(self.source, self.outwards)
        return super().points

    def label_size(self) -> tuple[float, float]:
        return max(advance(self.edge.label, _LABEL_SIZE) + 12, 24), 22

    def _colour(self, brush: Brush) -> QColor | None:
        tone = brush.marks.lit_edges.get(self.key)
        return brush.theme.tones[tone] if tone else None

    def paint(self, brush: Brush, tone_colour: QColor | None, grown: float = 1) -> None:
        colour = self._colour(brush)
        if self.crowded and not colour and not self._is_picked(brush):
            brush.painter.setOpacity(0.4)
        super().paint(brush, colour, grown)

    def _is_picked(self, brush: Brush) -> bool:
        return self.key in brush.selected or self.source.key in brush.selected

    def paint_label(self, brush: Brush) -> None:
        theme = brush.theme
        colour = theme.accent if self.key in brush.selected else self._colour(brush)
        if self.edge.label and (colour or not self.crowded or self._is_picked(brush)):
            rect = self.label_rect()
            brush.box(rect, theme.surface, colour or theme.outline, 2 if colour else 1, 4)
            brush.text(rect, self.edge.label, _LABEL_SIZE, theme.ink)


def loop_points(node: NodeItem, outwards: QPointF) -> list[QPointF]:
    """Most of a circle that stands on the node's border."""
    centre = node.border_towards(node.rect.center() + outwards) + outwards * (_LOOP_RADIUS * 0.8)
    heading, reach = math.atan2(outwards.y(), outwards.x()), math.radians(146)
    angles = (heading + reach * (step / 12 - 1) for step in range(25))
    return [centre + QPointF(math.cos(a), math.sin(a)) * _LOOP_RADIUS for a in angles]


def transition_items(edges: Sequence[Edge], nodes: Mapping[int, NodeItem]) -> list[TransitionItem]:
    items = [TransitionItem(edge, nodes[edge.source], nodes[edge.target]) for edge in edges]
    keys = {item.key for item in items}
    for item in items:
        item.paired, item.crowded = item.key[::-1] in keys, len(items) > MOST_LABELS
    return items


def tidy_transitions(items: Sequence[TransitionItem], nodes: Sequence[NodeItem]) -> None:
    """Turn each loop away from the other states, and slide labels apart along their arrows."""
    boxes = as_boxes(node.rect for node in nodes)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    turns = np.linspace(0, 2 * math.pi, _LOOP_DIRECTIONS, endpoint=False)
    ways = np.transpose([np.sin(turns), -np.cos(turns)])
    for loop in (item for item in items if item.is_loop):
        offsets = centres - loop.source.rect.center().toTuple()
        distances = np.hypot(*offsets.T)
        others = offsets[distances > 0] / distances[distances > 0, None]
        loop.outwards = QPointF(*ways[(ways @ others.T).max(axis=1, initial=-1).argmin()])
        loop.bend(0)
    room = Room(boxes, as_boxes(()))
    for item in items if len(items) <= MOST_LABELS else ():
        item.slide_label(room)
