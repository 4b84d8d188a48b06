"""Copying, pasting and duplicating parts of a model."""

import itertools
from collections.abc import Callable

from PySide6.QtCore import QByteArray, QMimeData, QPointF, QRectF
from PySide6.QtWidgets import QApplication

from pgmstudio.formats import native
from pgmstudio.graphs.geometry import card_size
from pgmstudio.graphs.layout import placed
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.items.note import NOTE_WIDTH
from pgmstudio.gui.canvas.room import free_spot
from pgmstudio.gui.waiting import waited_for
from pgmstudio.i18n import _
from pgmstudio.model import selection
from pgmstudio.model.document import Document, Point
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch

_MIME_TYPE = "application/x-pgmstudio+json"
_SMALL_NODE = (60, 60)
_GAP = 30


def _selected_part(commands: Commands) -> Callable[[Watch], Document]:
    source, chosen = commands.session.source, commands.session.selection
    return lambda watch: selection.excerpt(source, chosen, watch)


def copy(commands: Commands) -> bool:
    """False if it was cancelled."""
    selected, data = _selected_part(commands), QMimeData()

    def write(watch: Watch) -> tuple[QByteArray, str]:
        part = selected(watch)
        words = [*part.variables, *(note.text for note in part.notes.values())]
        return QByteArray(native.write(part, watch)), "\n".join(words)

    try:
        nodes, text = waited_for(commands.canvas, _("Preparing…"), write)
    except Cancelled:
        return False
    data.setData(_MIME_TYPE, nodes)
    data.setText(text)
    QApplication.clipboard().setMimeData(data)
    return True


def cut(commands: Commands) -> None:
    source = commands.session.source
    if copy(commands) and commands.session.source is source:
        commands.drawing.delete()


def has_nodes() -> bool:
    data = QApplication.clipboard().mimeData()
    return bool(data and data.hasFormat(_MIME_TYPE))


def paste(commands: Commands) -> None:
    if commands.drawing.paste_text(QApplication.clipboard().text()):
        return
    data = QApplication.clipboard().mimeData()
    if not has_nodes():
        commands.canvas.notify(_("Copy some nodes first. To paste numbers, click a table's cell."))
        return
    nodes = data.data(_MIME_TYPE)

    def read(watch: Watch) -> Document:
        return placed(native.read(str(nodes.data(), errors="replace")), watch=watch)

    _insert(commands, _("Paste"), read)


def duplicate(commands: Commands) -> None:
    _insert(commands, _("Duplicate"), _selected_part(commands))


def _insert(commands: Commands, text: str, make_part: Callable[[Watch], Document]) -> None:
    clear_offset, added = _clearing(commands), Selection()

    def edit(document: Document, watch: Watch) -> Document:
        nonlocal added
        part = make_part(watch)
        document, added = selection.insert(document, part, clear_offset(part))
        return document

    if commands.session.long_edit(text, edit, lambda: added):
        commands.canvas.fit_if_cut_off()


def _area_of(part: Document, circles: bool, scale: float) -> QRectF:
    area = QRectF()
    for id, point in part.positions.items():
        variable = part.model.variable_by_id.get(id)
        size = card_size(variable) if variable and not circles else _SMALL_NODE
        area |= around(QPointF(*point) / scale, *size)
    for note in part.notes.values():
        area |= around(QPointF(*note.position) / scale, NOTE_WIDTH, _SMALL_NODE[1])
    return area


def _clearing(commands: Commands) -> Callable[[Document], Point]:
    """The copy goes into view, and by whole steps of its own size to where nothing stands.

    The canvas is read now, so that any thread can work out the offset.
    """
    canvas = commands.canvas
    figure, circles, seen = canvas.figure, canvas.circles, canvas.visible_area()
    strip = canvas.reel.strip
    along = canvas.reel.centre * strip.pitch / figure.scale if strip else 0

    def offset(part: Document) -> Point:
        area = _area_of(part, circles, figure.scale).translated(along, 0)
        if area.isNull():
            return 0.0, 0.0
        start = QPointF()
        if not seen.intersects(area):
            start = free_spot(figure.nodes.boxes, seen.center()) - area.center()
        across, down = area.width() + _GAP, area.height() + _GAP
        shifts = (
            start + QPointF(x * far * across, y * far * down)
            for far in itertools.count()
            for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1))
        )
        return figure.stored(
            next(shift for shift in shifts if not figure.nodes.keys_in(area.translated(shift)))
        )

    return offset
