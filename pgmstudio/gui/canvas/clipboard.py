"""Copying, pasting and duplicating parts of a model."""

from PySide6.QtCore import QMimeData, QPointF
from PySide6.QtWidgets import QApplication

from pgmstudio.formats import native
from pgmstudio.graphs.layout import placed
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.i18n import _
from pgmstudio.model import selection
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.selection import Selection

_MIME_TYPE = "application/x-pgmstudio+json"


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


def paste(commands: Commands) -> None:
    data = QApplication.clipboard().mimeData()
    if not data or not data.hasFormat(_MIME_TYPE):
        commands.canvas.notify(_("Copy some nodes first. To paste numbers, click a table's cell."))
        return
    try:
        _insert(
            commands,
            _("Paste"),
            placed(native.read(bytes(data.data(_MIME_TYPE).data()).decode(errors="replace"))),
        )
    except Error as error:
        commands.session.refused.emit(str(error))


def duplicate(commands: Commands) -> None:
    _insert(commands, _("Duplicate"), _selected_part(commands))


def _insert(commands: Commands, text: str, part: Document) -> None:
    """The copy goes a little below and right of the original, or into view if that is not."""
    session, canvas = commands.session, commands.canvas
    points = [*part.positions.values(), *(note.position for note in part.notes.values())]
    x, y = points[0] if points else (0.0, 0.0)
    offset = (0.0, 0.0)
    if not canvas.visible_area().contains(QPointF(x, y) / canvas.figure.scale):
        spot = commands.drawing.stored(commands.drawing.free_spot())
        offset = (spot[0] - x, spot[1] - y)
    taken = {
        *session.document.positions.values(),
        *(n.position for n in session.document.notes.values()),
    }
    while (x + offset[0], y + offset[1]) in taken:
        offset = (offset[0] + 40, offset[1] + 40)
    added = Selection()

    def edit(document: Document) -> Document:
        nonlocal added
        document, added = selection.insert(document, part, offset)
        return document

    if session.edit(text, edit):
        session.select(added)
