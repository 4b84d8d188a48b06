"""A tool decides what a press begins; the gesture then owns the pointer until it ends."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt

from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.items.edge import EdgeItem
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.model.selection import Selection


class Pointer(NamedTuple):
    """Where the pointer is in the window and `at` in the figure, and what is under it."""

    position: QPointF
    at: QPointF
    modifiers: Qt.KeyboardModifier
    node: NodeItem | None = None
    state: int | None = None
    edge: EdgeItem | None = None
    on_handle: bool = False
    target: Selection = Selection()
    """What a click there selects."""

    @property
    def control(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.ControlModifier)

    @property
    def shift(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.ShiftModifier)


class Gesture:
    """It ends in a `click` if the pointer never moved, a `drop` if it did, or `abandon`."""

    def drag(self, pointer: Pointer) -> None:
        pass

    def click(self, pointer: Pointer) -> None:
        pass

    def drop(self, pointer: Pointer) -> None:
        pass

    def abandon(self) -> None:
        pass

    def marks(self, marks: Marks) -> Marks:
        return marks

    def paint(self, brush: Brush) -> None:
        pass


class Tool:
    shows_handles = False

    def press(self, pointer: Pointer) -> Gesture | None:
        return None

    def double_click(self, pointer: Pointer) -> Gesture | None:
        return None

    def cursor(self, pointer: Pointer | None) -> Qt.CursorShape:
        return Qt.CursorShape.CrossCursor


class Pan(Gesture):
    def __init__(self, pan: Callable[[QPointF], None], position: QPointF) -> None:
        self._pan, self._last = pan, position

    def drag(self, pointer: Pointer) -> None:
        self._pan(pointer.position - self._last)
        self._last = pointer.position
