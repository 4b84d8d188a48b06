"""Copying, pasting and duplicating parts of a model."""

import itertools

from PySide6.QtCore import QMimeData, QPointF, QRectF
from PySide6.QtWidgets import QApplication

from pgmstudio.formats import native
from pgmstudio.graphs.geometry import card_size
from pgmstudio.graphs.layout import placed
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.canvas.items.note import NOTE_WIDTH
from pgmstudio.gui.long_edits import long_edit
from pgmstudio.gui.waiting import awaited, progress
from pgmstudio.i18n import _
from pgmstudio.model import selection
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.selection import Selection

_MIME_TYPE = "application/x-pgmstudio+json"
_SMALL_NODE = (60, 60)
_GAP = 30


def _selected_part(commands: Commands) -> Document:
    return selection.excerpt(commands.session.source, commands.session.selection)


def copy(commands: Commands) -> None:
    part, data = _selected_part(commands), QMimeData()
    data.setData(_MIME_TYPE, native.write(part))
    data.setText("\n".join([*part.variables, *(note.text for note in part.notes.values())]))
    QApplication.clipboard().setMimeData(data)


def cut(commands: Commands) -> None:
    copy(commands)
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
    text = bytes(data.data(_MIME_TYPE).data()).decode(errors="replace")
    try:
        with progress(commands.canvas, _("Preparing…")) as watch:
            part = awaited(watch, lambda own: placed(native.read(text), watch=own))
        _insert(commands, _("Paste"), part)
    except Cancelled:
        pass
    except Error as error:
        commands.session.refused.emit(str(error))


def duplicate(commands: Commands) -> None:
    _insert(commands, _("Duplicate"), _selected_part(commands))


def _insert(commands: Commands, text: str, part: Document) -> None:
    session, offset = commands.session, _clear_offset(commands, part)
    added = Selection()

    def edit(document: Document) -> Document:
        nonlocal added
        document, added = selection.insert(document, part, offset)
        return document

    if long_edit(commands.canvas, session, text, edit):
        session.select(added)
        commands.canvas.fit_if_cut_off()


def _clear_offset(commands: Commands, part: Document) -> tuple[float, float]:
    """The copy goes into view, and by whole steps of its own size to where nothing stands."""
    canvas, area = commands.canvas, QRectF()
    scale = canvas.figure.scale
    for id, point in part.positions.items():
        variable = part.model.variable_by_id.get(id)
        size = card_size(variable) if variable and not canvas.circles else _SMALL_NODE
        area |= around(QPointF(*point) / scale, *size)
    for note in part.notes.values():
        area |= around(QPointF(*note.position) / scale, NOTE_WIDTH, _SMALL_NODE[1])
    if area.isNull():
        return 0.0, 0.0
    if strip := canvas.reel.strip:
        area.translate(canvas.reel.centre * strip.pitch / scale, 0)
    start = QPointF()
    if not canvas.visible_area().intersects(area):
        start = commands.drawing.free_spot() - area.center()
    across, down = area.width() + _GAP, area.height() + _GAP
    shifts = (
        start + QPointF(x * far * across, y * far * down)
        for far in itertools.count()
        for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1))
    )
    return commands.drawing.stored(
        next(shift for shift in shifts if not canvas.figure.nodes.keys_in(area.translated(shift)))
    )
