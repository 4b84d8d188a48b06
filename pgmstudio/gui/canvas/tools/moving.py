"""Dragging nodes, with guides where they line up with others."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt

from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.tools.base import Gesture, Pointer

_SNAP_DISTANCE = 6


class Move(Gesture):
    """Only the figure moves until the drop, so a drag is one edit and computes nothing."""

    def __init__(
        self, commands: Commands, pressed: Pointer, on_click: Callable[[Pointer], None]
    ) -> None:
        self._commands, self._canvas = commands, commands.canvas
        self._pressed, self._on_click = pressed, on_click
        self._starts: dict[int, QPointF] | None = None
        self._guides: list[QLineF] = []

    def click(self, pointer: Pointer) -> None:
        self._on_click(self._pressed)

    def _begin(self) -> dict[int, QPointF]:
        session, pressed = self._canvas.session, self._pressed
        if not session.selection.includes(pressed.target):
            session.select(
                session.selection.plus(pressed.target) if pressed.control else pressed.target
            )
        starts, nodes = self._commands.movable_centres(), self._canvas.figure.nodes
        visible = nodes.movable(nodes.keys_in(self._canvas.visible_area()))
        self._others = nodes.boxes_of(key for key in visible if key not in starts)
        self._grabbed = QRectF(pressed.node.rect) if pressed.node else QRectF()
        return starts

    def drag(self, pointer: Pointer) -> None:
        if self._starts is None:
            self._starts = self._begin()
        offset, self._guides = pointer.at - self._pressed.at, []
        if len(self._others) and not pointer.modifiers & Qt.KeyboardModifier.AltModifier:
            offset += self._snap(self._grabbed.translated(offset).center())
        self._canvas.figure.move({key: start + offset for key, start in self._starts.items()})

    def _snap(self, centre: QPointF) -> QPointF:
        centres = (self._others[:, :2] + self._others[:, 2:]) / 2
        gaps = centres - np.array([centre.x(), centre.y()])
        shift, aligned = [0.0, 0.0], []
        for axis in (0, 1):
            nearest = int(np.abs(gaps[:, axis]).argmin())
            if abs(gaps[nearest, axis]) * self._canvas.camera.zoom <= _SNAP_DISTANCE:
                shift[axis] = float(gaps[nearest, axis])
                aligned.append(QPointF(*centres[nearest]))
        self._guides = [QLineF(centre + QPointF(*shift), other) for other in aligned]
        return QPointF(*shift)

    def drop(self, pointer: Pointer) -> None:
        if self._starts:
            self._commands.drawing.move(self._canvas.figure.nodes.centres_of(self._starts))

    def abandon(self) -> None:
        if self._starts:
            self._canvas.figure.move(self._starts)

    def paint(self, brush: Brush) -> None:
        brush.stroke(brush.theme.tones[Tone.RESULT], 1.2 / self._canvas.camera.zoom, dashed=True)
        brush.painter.drawLines(self._guides)
