"""The usual tool: it selects, moves, observes, and connects from handles."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor

from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.items.factors import FactorItem
from pgmstudio.gui.canvas.tools.base import Gesture, Pointer, Tool
from pgmstudio.gui.canvas.tools.connecting import Connect
from pgmstudio.gui.canvas.tools.moving import Move
from pgmstudio.model.selection import Selection


class Band(Gesture):
    def __init__(self, tool: "SelectTool", pressed: Pointer) -> None:
        self.tool, self._canvas, self._pressed = tool, tool.commands.canvas, pressed
        self._before = self._canvas.session.selection
        self._area = QRectF()

    def click(self, pointer: Pointer) -> None:
        self.tool.click(self._pressed)

    def drag(self, pointer: Pointer) -> None:
        self._area = QRectF(self._pressed.at, pointer.at).normalized()
        nodes = self._canvas.figure.nodes
        caught = nodes.selection_of(nodes.movable(nodes.keys_in(self._area)))
        adding = self._pressed.control or self._pressed.shift
        self._canvas.session.select((self._before if adding else Selection()).plus(caught))

    def abandon(self) -> None:
        self._canvas.session.select(self._before)

    def paint(self, brush: Brush) -> None:
        tint = QColor(brush.theme.accent)
        tint.setAlpha(28)
        brush.box(self._area, tint, brush.theme.accent, 0, 0)


class SelectTool(Tool):
    shows_handles = True

    def __init__(self, commands: Commands) -> None:
        self.commands = commands

    def press(self, pointer: Pointer) -> Gesture | None:
        if pointer.node is None:
            return Band(self, pointer)
        if pointer.on_handle:
            return Connect(self.commands, pointer.node)
        return Move(self.commands, pointer, self.click)

    def click(self, pointer: Pointer) -> None:
        session, take = self.commands.session, self.commands.canvas.on_click
        if pointer.node and pointer.state is not None and not pointer.control:
            observe = self.commands.rule_out if pointer.shift else self.commands.observe
            observe(pointer.node.key, pointer.state)
        elif not (take and take(pointer)):
            adding = pointer.control or pointer.shift
            session.select(session.selection.toggled(pointer.target) if adding else pointer.target)

    def double_click(self, pointer: Pointer) -> Gesture | None:
        if pointer.state is not None or pointer.control or pointer.on_handle:
            return self.press(pointer)
        if pointer.edge and self.commands.picture:
            return (
                None if self.commands.picture.edit_edge(pointer.edge.key) else self.press(pointer)
            )
        source = self.commands.session.source
        if pointer.node and pointer.node.key in source.frames and not source.plates:
            self.commands.toggle_box(pointer.node.key)
        elif isinstance(pointer.node, FactorItem) or pointer.edge:
            self.commands.session.select(pointer.target)
            self.commands.table_wanted.emit()
        elif pointer.node:
            self.commands.drawing.rename(pointer.node)
        else:
            self.commands.drawing.add_node(pointer.at)
        return None

    def cursor(self, pointer: Pointer | None) -> Qt.CursorShape:
        if pointer and pointer.on_handle:
            return Qt.CursorShape.CrossCursor
        observing = pointer is not None and pointer.state is not None
        return Qt.CursorShape.PointingHandCursor if observing else Qt.CursorShape.ArrowCursor
