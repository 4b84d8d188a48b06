"""A grid's variables as pictures, beside the graph or in its place."""

from enum import Enum

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from pgmstudio.explain.pixels import Picture, after_click, pictures
from pgmstudio.explain.text import Tone, pretty
from pgmstudio.graphs.geometry import MOST_ROWS
from pgmstudio.graphs.lattice import layers
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.shading import cell, paint_pictures, places
from pgmstudio.gui.widgets.basics import ARROWS, CLICK_KEYS, tooltip
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.selection import Selection
from pgmstudio.model.variable import Variable

_MARGINS = (14, 52, 14, 32)
_BANNER_ROOM = 44
_MOST_READABLE_NODES = 400


class Showing(float, Enum):
    """The share of the canvas's width that the pictures take."""

    GRAPH = 0.0
    BOTH = 0.34
    PIXELS = 1.0


class Pixels(QWidget):
    """It follows the canvas's marks, so it serves every activity. Without a grid it hides.

    The arrows move a cursor, off one picture's side to the next, and Enter clicks there.
    """

    offer_changed = Signal()

    def __init__(self, commands: Commands) -> None:
        super().__init__(commands.canvas)
        self._commands, self._canvas, self._session = commands, commands.canvas, commands.session
        self._pictures: list[Picture] | None = None
        self.setAccessibleName(_("Pixels"))
        self._cursor = (0, 0, 0)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.switch = Segments(
            _("Graph or pixels"),
            {Showing.GRAPH: _("Graph"), Showing.BOTH: _("Both"), Showing.PIXELS: _("Pixels")},
            lambda _share: self._arrange(),
        )
        self.switch.setParent(self._canvas)
        self.switch.hide()
        self.lower()
        self._canvas.resized.connect(self._arrange)
        self._canvas.marked.connect(self._arrange)
        self._session.changed.connect(self._arrange)
        self._canvas.rebuilt.connect(self._arrange)
        self._session.opened.connect(self._start_afresh)
        self._session.selection_changed.connect(self.update)
        self._canvas.preferences.changed.connect(self._arrange)
        self._start_afresh()

    def _start_afresh(self) -> None:
        """An image whose graph is too large to read opens as pixels alone."""
        self._forget()
        large = len(self._session.model.variables) > _MOST_READABLE_NODES
        may_be_image = large and self._session.document.findings
        is_image = may_be_image and any(picture.of_findings for picture in self.pictures)
        self.switch.choose(Showing.PIXELS if is_image else Showing.BOTH)

    def uncover_graph(self) -> None:
        if self.showing is Showing.PIXELS:
            self.switch.choose(Showing.BOTH)

    @property
    def has_grid(self) -> bool:
        of_states = self._canvas.shown_figure.diagram.of_states
        return bool(layers(self._session.model)) and not of_states

    @property
    def offered(self) -> Showing | None:
        """Unlike `showing`, it never waits for a large model's grid to be found."""
        return None if self.switch.isHidden() else self.switch.choice

    @property
    def showing(self) -> Showing:
        return self.switch.choice if self.has_grid else Showing.GRAPH

    def _arrange(self) -> None:
        self._forget()
        if not self._canvas.is_drawn:
            return
        canvas, share = self._canvas, self.showing.value
        width = round(canvas.width() * share)
        self.setGeometry(canvas.width() - width, 0, width, canvas.height())
        self.setVisible(share > 0)
        if self.has_grid == self.switch.isHidden():
            self.switch.setVisible(self.has_grid)
            self.offer_changed.emit()
        self.switch.adjustSize()
        crowded = canvas.switch_width + self.switch.width() + 30 > canvas.width()
        self.switch.move(canvas.width() - self.switch.width() - 14, 10 + crowded * _BANNER_ROOM)
        canvas.give_way(share)

    def _forget(self) -> None:
        self._pictures = None
        self.update()

    @property
    def pictures(self) -> list[Picture]:
        if self._pictures is None:
            marks = self._canvas.marks
            self._pictures = pictures(
                self._session.document, marks.chosen, marks.beliefs, marks.exact
            )
        return self._pictures

    @property
    def _type_size(self) -> int:
        return self._canvas.preferences.choices.type_size

    def _area(self) -> QRectF:
        left, top, right, bottom = _MARGINS
        top += _BANNER_ROOM * (self.showing is Showing.PIXELS or self.switch.y() > _BANNER_ROOM)
        return QRectF(self.rect()).adjusted(left, top, -right, -bottom)

    def places(self) -> list[QRectF]:
        return places(self.pictures, self._area(), self._type_size)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._canvas.is_drawn:
            return
        with QPainter(self) as painter:
            brush = self._canvas.brush(painter)
            if self.x():
                area = self._area()
                painter.fillRect(QRectF(0, area.y(), 1, area.height()), brush.theme.line)
            paint_pictures(brush, self.pictures, self._area(), self._type_size)
            if self.hasFocus() and self.pictures:
                number, index = self._moved_cursor(0, 0)
                box = cell(self.pictures[number], self.places()[number], index)
                brush.box(box, None, brush.theme.tones[Tone.RESULT], 3, 0)

    def _moved_cursor(self, across: int, down: int) -> tuple[int, int]:
        """The number of its picture, and of its pixel there."""
        number, row, column = self._cursor
        number, column = min(number, len(self.pictures) - 1), column + across
        if not 0 <= column < self.pictures[number].layer.columns:
            number = (number + across) % len(self.pictures)
            column = 0 if across > 0 else self.pictures[number].layer.columns - 1
        layer = self.pictures[number].layer
        row = max(0, min(row + down, layer.rows - 1))
        self._cursor = number, row, column
        return number, row * layer.columns + column

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self.pictures or event.key() not in (*ARROWS, *CLICK_KEYS):
            super().keyPressEvent(event)
            return
        number, index = self._moved_cursor(*ARROWS.get(event.key(), (0, 0)))
        picture, variable = self.pictures[number], self.pictures[number].layer.variables[index]
        if event.key() in CLICK_KEYS:
            self._click(picture, variable, event.modifiers())
        else:
            self._canvas.notify("    ".join(self._facts(picture, variable)))
        self.update()

    def _pixel_at(self, point: QPointF) -> tuple[Picture, Variable] | None:
        for picture, place in zip(self.pictures, self.places(), strict=True):
            layer, at = picture.layer, point - place.topLeft()
            if 0 <= at.x() < place.width() and 0 <= at.y() < place.height():
                row = int(at.y() / place.height() * layer.rows)
                column = int(at.x() / place.width() * layer.columns)
                return picture, layer.variables[row * layer.columns + column]
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shapes = Qt.CursorShape
        on_pixel = self._pixel_at(event.position())
        self.setCursor(shapes.PointingHandCursor if on_pixel else shapes.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel = self._pixel_at(event.position())
        if pixel and event.button() == Qt.MouseButton.LeftButton:
            self._click(*pixel, event.modifiers())

    def _click(self, picture: Picture, variable: Variable, held: Qt.KeyboardModifier) -> None:
        if held & Qt.KeyboardModifier.ControlModifier:
            self._session.select(Selection((variable.id,)))
            self._canvas.reveal([variable.id])
        elif held & Qt.KeyboardModifier.ShiftModifier:
            self._commands.set_finding(variable.id, None)
        else:
            findings = self._session.document.findings
            self._commands.set_finding(variable.id, after_click(picture, variable, findings))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            pixel = self._pixel_at(QPointF(event.pos()))
            hint = _(
                "Click to change its finding, Shift-click to retract it, Ctrl-click to select it."
            )
            text = "\n".join([*self._facts(*pixel), hint]) if pixel else ""
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().event(event)

    def _facts(self, picture: Picture, variable: Variable) -> list[str]:
        finding = self._session.document.findings.get(variable.id)
        lines = [finding.describe(variable) if finding else variable.name]
        if picture.beliefs and variable.name in picture.beliefs and not self._canvas.marks.stale:
            shares = picture.beliefs[variable.name].tolist()
            text, states = self._canvas.preferences.probability.among(shares), variable.states
            lines += [f"{pretty(name)}: {text(n)}" for n, name in enumerate(states[:MOST_ROWS])]
        return lines
