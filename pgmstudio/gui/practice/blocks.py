"""Text, tables and pictures as blocks that are put together, and then poured into pages."""

import html
from collections.abc import Iterable, Iterator, Sequence

from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QAbstractTextDocumentLayout, QColor, QPainter, QPalette, QTextDocument

from pgmstudio.explain.listing import Listing
from pgmstudio.gui.canvas.brush import font
from pgmstudio.gui.export.devices import Page
from pgmstudio.gui.widgets.basics import html_element

GAP = 10
_STYLE = (
    "p {margin: 0 0 4px 0; white-space: pre-wrap} table {border-collapse: collapse}"
    "td, th {border: 1px solid #999; padding: 2px 7px; font-size: 12px; white-space: pre-wrap}"
    "th {background: #eee} .title {font-size: 21px; font-weight: bold}"
    ".heading {font-size: 15px; font-weight: bold} .strong {font-weight: bold}"
    ".note {color: #555; font-size: 12px}"
)


def paragraph(text: str, role: str = "") -> str:
    return html_element(text, role=role)


def table(listing: Listing) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        marked = (f'<{tag} align="center">{html.escape(cell)}</{tag}>' for cell in cells)
        return f"<tr>{''.join(marked)}</tr>"

    columns = range(len(listing.headings))
    rows = (line("td", (listing.cell(r, c) for c in columns)) for r in range(listing.rows))
    return f"<table>{line('th', listing.headings)}{''.join(rows)}</table>"


def text_block(markup: str, width: float) -> Page:
    """No wider than it needs to be. A table that cannot wrap is shrunk."""
    text = QTextDocument()
    text.setUseDesignMetrics(True)
    text.setDocumentMargin(1)
    text.setDefaultFont(font(13))
    text.setDefaultStyleSheet(_STYLE)
    text.setHtml(markup)
    text.setTextWidth(width)
    context = QAbstractTextDocumentLayout.PaintContext()
    context.palette.setColor(QPalette.ColorRole.Text, QColor("black"))
    size = QSizeF(text.idealWidth(), text.size().height())
    block = Page(size, lambda painter, _zoom: text.documentLayout().draw(painter, context))
    return fitted(block, QSizeF(width, size.height()))


def fitted(block: Page, room: QSizeF, largest: float = 1) -> Page:
    width, height = max(block.size.width(), 1), max(block.size.height(), 1)
    scale = min(room.width() / width, room.height() / height, largest)

    def paint(painter: QPainter, zoom: float) -> None:
        painter.scale(scale, scale)
        block.paint(painter, zoom)

    return Page(block.size * scale, paint)


def arranged(placed: Sequence[tuple[float, float, Page]], size: QSizeF | None = None) -> Page:
    def paint(painter: QPainter, zoom: float) -> None:
        for x, y, block in placed:
            painter.save()
            painter.translate(QPointF(x, y))
            block.paint(painter, zoom)
            painter.restore()

    width = max(x + block.size.width() for x, _y, block in placed)
    height = max(y + block.size.height() for _x, y, block in placed)
    return Page(size or QSizeF(width, height), paint)


def in_rows(blocks: Iterable[Page], width: float) -> Iterator[Page]:
    """Side by side, as many as fit."""
    row: list[tuple[float, float, Page]] = []
    x = 0.0
    for block in blocks:
        if row and x + block.size.width() > width:
            yield arranged(row)
            row, x = [], 0
        row.append((x, 0, block))
        x += block.size.width() + 2 * GAP
    if row:
        yield arranged(row)


def poured(groups: Iterable[Sequence[Page]], room: QSizeF, spacing: float) -> list[Page]:
    """A group is split between pages only if it is too tall for one."""
    pages: list[list[tuple[float, float, Page]]] = [[]]
    y = 0.0
    for group in groups:
        blocks = [fitted(block, room) for block in group]
        whole = sum(block.size.height() + GAP for block in blocks) - GAP
        for number, block in enumerate(blocks):
            needed = whole if not number and whole <= room.height() else block.size.height()
            if pages[-1] and y + needed > room.height():
                pages.append([])
                y = 0
            pages[-1].append((0, y, block))
            y += block.size.height() + GAP
        y += spacing
    return [arranged(page, room) for page in pages]
