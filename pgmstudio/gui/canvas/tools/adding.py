"""Tools that put something new where the user clicks."""

from PySide6.QtCore import Qt

from pgmstudio.gui.canvas.tools.base import Gesture, Pointer
from pgmstudio.gui.canvas.tools.selecting import SelectTool


class _AddingTool(SelectTool):
    """Existing nodes can still be moved and connected."""

    def double_click(self, pointer: Pointer) -> Gesture | None:
        return super().double_click(pointer) if pointer.node else self.press(pointer)

    def cursor(self, pointer: Pointer | None) -> Qt.CursorShape:
        return super().cursor(pointer) if pointer and pointer.node else Qt.CursorShape.CrossCursor


class VariableTool(_AddingTool):
    def click(self, pointer: Pointer) -> None:
        if pointer.node:
            super().click(pointer)
        else:
            self.commands.drawing.add_node(pointer.at)


class NoteTool(_AddingTool):
    def click(self, pointer: Pointer) -> None:
        if pointer.node:
            super().click(pointer)
        else:
            self.commands.drawing.add_note(pointer.at)


class FactorTool(_AddingTool):
    """A click gives the selected variables a factor; in a Markov network, so does one on a node."""

    def click(self, pointer: Pointer) -> None:
        session = self.commands.session
        on_variable = pointer.node is not None and pointer.node.key in session.model.variable_by_id
        if on_variable and (pointer.control or pointer.shift):
            session.select(session.selection.toggled(pointer.target))
        elif on_variable and not session.model.draws_factors:
            if not session.selection.includes(pointer.target):
                session.select(pointer.target)
            self.commands.add_factor()
        elif pointer.node:
            super().click(pointer)
        else:
            self.commands.add_factor(pointer.at)
