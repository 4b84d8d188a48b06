"""Drawing a plate, or a box, round some nodes."""

from PySide6.QtCore import Qt

from pgmstudio.gui.canvas.tools.base import Gesture, Pointer
from pgmstudio.gui.canvas.tools.selecting import Band, SelectTool


class _Enclose(Band):
    def drop(self, pointer: Pointer) -> None:
        self.tool.commands.add_frame()


class FrameTool(SelectTool):
    def press(self, pointer: Pointer) -> Gesture | None:
        return super().press(pointer) if pointer.node else _Enclose(self, pointer)

    def cursor(self, pointer: Pointer | None) -> Qt.CursorShape:
        return super().cursor(pointer) if pointer and pointer.node else Qt.CursorShape.CrossCursor
