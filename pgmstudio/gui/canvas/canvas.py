"""The canvas as an input device: it hands the pointer to the current tool."""

import math
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

from pgmstudio.gui.canvas.brush import Brush, around, length
from pgmstudio.gui.canvas.inline import InlineEditor
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.painting import is_legible
from pgmstudio.gui.canvas.palette import Palette
from pgmstudio.gui.canvas.stage import Stage
from pgmstudio.gui.canvas.tools.base import Gesture, Pan, Pointer, Tool
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import ARROWS, ENTER_KEYS, tooltip
from pgmstudio.i18n import _
from pgmstudio.model.model import Kind
from pgmstudio.model.selection import Selection

_HANDLE_RADIUS = 5.5
_HANDLE_REACH = 9
_EDGE_REACH = 13
_DRAG_DISTANCE = 4


class Canvas(Stage):
    menu_wanted = Signal(object, QPoint)
    nudged = Signal(QPointF)
    escaped = Signal()
    numbered = Signal(int)
    """Carries the place, from 0, of the digit that was pressed."""

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, preferences)
        self.setAccessibleName(_("Canvas"))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(320, 240)
        self.tool = Tool()
        self.choices = Palette(self)
        self.resized.connect(self.choices.keep_in_corner)
        self.on_click: Callable[[Pointer], bool] | None = None
        """The activity's first say on a click; it returns whether it took it."""
        self.gesture: Gesture | None = None
        self.editor: InlineEditor | None = None
        self._typed_among: set[int] = set()
        self._pointer: Pointer | None = None
        self._pressed_at: QPointF | None = None
        self._space_held = False
        self.outdated.connect(self._forget_pointer)
        self.rebuilt.connect(self._forget_pointer)
        session.finishing_input.connect(self.finish_typing)
        session.opened.connect(self.finish_typing)
        session.changed.connect(self._close_orphaned_editor)

    def _covered(self) -> tuple[float, float]:
        top, below = super()._covered()
        return top, below if self.choices.isHidden() else self.height() - self.choices.y()

    def use(self, tool: Tool) -> None:
        self.abandon_gesture()
        self.tool = tool
        self.setCursor(tool.cursor(None))

    def abandon_gesture(self) -> bool:
        gesture, self.gesture = self.gesture, None
        if gesture:
            gesture.abandon()
            self.update()
        return gesture is not None

    def _forget_pointer(self) -> None:
        """A pan holds no node, and goes on while it brings time slices into view."""
        self._pointer = None
        if not isinstance(self.gesture, Pan):
            self.gesture = None

    def type_at(
        self, area: QRectF, name: str, text: str, commit: Callable[[str], bool], lines: bool = False
    ) -> InlineEditor:
        self.finish_typing()
        self.settle()
        scale = self.preferences.type_scale
        rect = QRect(
            0,
            0,
            round(max(area.width() * self.camera.zoom, 150 * scale)),
            round((110 if lines else 32) * scale),
        )
        rect.moveCenter(self.camera.to_window(area.center()).toPoint())
        self.editor = InlineEditor(self, rect, name, text, commit, lines)
        self._typed_among = set(self.figure.nodes)
        self.update()
        return self.editor

    def _close_orphaned_editor(self) -> None:
        """A menu can delete or undo the very node whose text is being typed."""
        if (
            self.editor
            and not self.session.only_scrolled
            and self._typed_among - self.figure.nodes.keys()
        ):
            self.editor.close()

    def finish_typing(self) -> None:
        editor, self.editor = self.editor, None
        if editor:
            editor.finish()

    def _handle_owners(self) -> list[NodeItem]:
        if not self.tool.shows_handles or not is_legible(self.figure, self.camera.zoom):
            return []
        nodes, selected = self.figure.nodes, self.session.selection.nodes
        owners = [nodes[key] for key in selected if key in nodes] if len(selected) == 1 else []
        near = self._pointer and self.figure.node_at(self._pointer.at, 20 / self.camera.zoom)
        return [*owners, near] if near else owners

    def pointer_at(
        self, position: QPointF, modifiers: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> Pointer:
        at, zoom = self.camera.to_figure(position), self.camera.zoom
        if self.scene.preview:
            return Pointer(position, at, modifiers, None)
        legible = is_legible(self.figure, zoom)
        node = self.figure.node_at(at, 0 if legible else 3 / zoom)
        near = self.figure.node_at(at, 20 / zoom) if legible and self.tool.shows_handles else None
        on_handle = near and any(
            length(h - at) * zoom <= _HANDLE_REACH * min(zoom, 1) ** 0.5 for h in near.handles()
        )
        if on_handle:
            return self._aimed(Pointer(position, at, modifiers, near, on_handle=True))
        edge = None if node or not legible else self.figure.edge_at(at, _EDGE_REACH / zoom)
        edge = edge if edge and self.marks.shows(edge.key) else None
        state = node.state_at(at) if node and legible else None
        return self._aimed(Pointer(position, at, modifiers, node, state, edge))

    def _aimed(self, pointer: Pointer) -> Pointer:
        if pointer.node:
            return pointer._replace(target=self.figure.nodes.selection_of([pointer.node.key]))
        return pointer._replace(target=Selection(edges=(pointer.edge.key,) if pointer.edge else ()))

    def _pointer_of(self, event: QMouseEvent) -> Pointer:
        self._pointer = self.pointer_at(event.position(), event.modifiers())
        return self._pointer

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press(event, self.tool.press)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._press(event, self.tool.double_click)

    def _press(self, event: QMouseEvent, begin: Callable[[Pointer], Gesture | None]) -> None:
        self.finish_typing()
        self.settle()
        if self.abandon_gesture():
            return
        left = event.button() == Qt.MouseButton.LeftButton
        self._pressed_at = event.position()
        if event.button() == Qt.MouseButton.MiddleButton or (left and self._space_held):
            self.gesture = Pan(self.pan, event.position())
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif left:
            self.gesture = begin(self._pointer_of(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before = self._pointer
        if self.gesture:
            if (
                self._pressed_at is not None
                and length(event.position() - self._pressed_at) < _DRAG_DISTANCE
            ):
                return
            self._pressed_at = None
            self.gesture.drag(self._pointer_of(event))
            self.update()
            return
        if not self.is_drawn:
            return
        shown = self._handle_owners()
        pointer = self._pointer_of(event)
        self.setCursor(
            Qt.CursorShape.OpenHandCursor if self._space_held else self.tool.cursor(pointer)
        )
        if shown != self._handle_owners() or not before or before.state != pointer.state:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self.gesture = self.gesture, None
        if gesture:
            pointer = self._pointer_of(event)
            if self._pressed_at is None:
                gesture.drop(pointer)
            else:
                gesture.click(pointer)
            self.setCursor(self.tool.cursor(None))
            self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self.menu_wanted.emit(
            self.pointer_at(QPointF(event.pos())) if by_mouse else None, event.globalPos()
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.finish_typing()
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom(math.exp(event.angleDelta().y() / 700), event.position())
            return
        step = (
            QPointF(event.angleDelta()) / 1.5
            if event.pixelDelta().isNull()
            else QPointF(event.pixelDelta())
        )
        sideways = event.modifiers() & Qt.KeyboardModifier.ShiftModifier and not step.x()
        self.pan(step.transposed() if sideways else step)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if key == Qt.Key.Key_Escape:
            if not self.abandon_gesture():
                self.escaped.emit()
        elif key == Qt.Key.Key_Space:
            self._hold_space(True)
        elif key in ARROWS and not self.gesture:
            direction = QPointF(*ARROWS[key])
            if self.session.selection.nodes or self.session.selection.notes:
                self.nudged.emit(
                    direction * (1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 10)
                )
            else:
                self.pan(direction * -60)
        elif key == Qt.Key.Key_F10 and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.menu_wanted.emit(None, self.mapToGlobal(self.rect().center()))
        elif self.hasFocus() and event.text() in list("123456789"):
            self.numbered.emit(int(event.text()) - 1)
        elif self.hasFocus() and key in ENTER_KEYS:
            self._click_selected(event.modifiers())
        else:
            super().keyPressEvent(event)

    def _click_selected(self, modifiers: Qt.KeyboardModifier) -> None:
        """An edge is clicked near its start or, with Shift, near its end."""
        nodes, edges, _notes = self.session.selection
        node = self.figure.nodes.get(nodes[-1]) if nodes else None
        edge = self.figure.edges.get(edges[-1]) if edges and not node else None
        share = 0.9 if modifiers & Qt.KeyboardModifier.ShiftModifier else 0.1
        at = node.rect.center() if node else edge.along(share) if edge else None
        if at is not None and self.on_click:
            pointer = Pointer(self.camera.to_window(at), at, modifiers, node, edge=edge)
            self.on_click(self._aimed(pointer))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hold_space(False)

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        if not self.gesture:
            self.setCursor(Qt.CursorShape.OpenHandCursor if held else self.tool.cursor(None))

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), event.position())
            return True
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            pointer = self.pointer_at(QPointF(event.pos()))
            text = pointer.node.describe(self.brush(QPainter()), pointer.at) if pointer.node else ""
            hint = _("Drag to another node to connect them.") if pointer.on_handle else text
            QToolTip.showText(
                event.globalPos(),
                tooltip(hint),
                self,
                QRect(event.pos() - QPoint(9, 9), event.pos() + QPoint(9, 9)),
            )
            return True
        return super().event(event)

    def brush(self, painter: QPainter) -> Brush:
        brush, pointer = super().brush(painter), self._pointer
        if self.gesture:
            return replace(brush, marks=self.gesture.marks(brush.marks))
        if pointer and pointer.node and pointer.state is not None:
            return replace(brush, hovered_state=(pointer.node.key, pointer.state))
        return brush

    def paint_input(self, brush: Brush) -> None:
        if self.gesture and self._pressed_at is None:
            self.gesture.paint(brush)
            return
        zoom, theme = self.camera.zoom, brush.theme
        radius = _HANDLE_RADIUS * min(zoom, 1) ** 0.5 / zoom
        for owner in self._handle_owners():
            for handle in owner.handles():
                brush.box(
                    around(handle, 2 * radius, 2 * radius),
                    theme.surface,
                    theme.accent,
                    radius / 3.3,
                    radius,
                )

    def empty_hint(self) -> str:
        if self.figure.diagram.of_states:
            if self.figure.diagram.transient or (self.editor and self.editor.is_open):
                return ""
            return _("Double-click to add a state.\nThen drag from its handles to draw arrows.")
        if self.session.model.kind is Kind.FORNEY_GRAPH:
            return _(
                "Pick a kind of node below, and double-click to add one.\nDrag from its handles to "
                "draw edges, which are the variables."
            )
        if self.figure.diagram.of_clusters:
            return "" if self.figure.diagram.transient else _("Double-click to add a cluster.")
        return "" if self.editor and self.editor.is_open else super().empty_hint()
