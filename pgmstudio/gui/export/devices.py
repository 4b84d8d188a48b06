"""One painting, on each of Qt's devices."""

import math
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from xml.etree import ElementTree

from PySide6.QtCore import QBuffer, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QFontInfo, QImage, QImageWriter, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from pgmstudio.gui.canvas.brush import advance, font
from pgmstudio.gui.waiting import awaited
from pgmstudio.model.watch import UNWATCHED, Watch

POINTS_PER_UNIT = 0.75
# PDF readers stop at 14,400 points, and TeX at 16,383.
_MOST_POINTS = 14_000
_MOST_PIXELS = 30_000_000
_LONGEST_SIDE = 16_000
_PIECE, _BAND = 2**16, 128
_SVG = "http://www.w3.org/2000/svg"
_NEEDLESS = re.compile(r"g font-.*|text font-family=.*|.* vector-effect=none|g \w+-opacity=1")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Page(NamedTuple):
    """`paint` fills the page, and is told how many pixels a unit will get."""

    size: QSizeF
    paint: Callable[[QPainter, float], None]
    watch: Watch = UNWATCHED

    @property
    def print_scale(self) -> float:
        """Points a unit."""
        return min(POINTS_PER_UNIT, _MOST_POINTS / max(self.size.width(), self.size.height()))


def image(page: Page, sharpness: float = 2) -> QImage:
    """At `sharpness` pixels a unit, unless that is too many."""
    width, height = page.size.width(), page.size.height()
    zoom = min(
        sharpness, math.sqrt(_MOST_PIXELS / (width * height)), _LONGEST_SIDE / max(width, height)
    )
    result = QImage(int(width * zoom), int(height * zoom), QImage.Format.Format_RGB32)
    with QPainter(result) as painter:
        # The first touch of so much memory is slow, so it is done in bands.
        for top in page.watch.over(range(0, result.height(), _BAND)):
            painter.fillRect(0, top, result.width(), _BAND, Qt.GlobalColor.white)
        painter.scale(zoom, zoom)
        page.paint(painter, zoom)
    return result


def _buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def png(page: Page) -> bytes:
    picture = image(page)
    return awaited(page.watch, lambda _watch: as_png(picture))


def as_png(picture: QImage) -> bytes:
    buffer = _buffer()
    QImageWriter(buffer, b"png").write(picture)
    return bytes(buffer.data().data())


def pdf(pages: Iterable[Page]) -> bytes:
    """Every page is the size of the first."""
    buffer, painter = _buffer(), QPainter()
    writer = QPdfWriter(buffer)
    writer.setCreator("pgmstudio")
    writer.setResolution(round(72 / POINTS_PER_UNIT))
    try:
        for page in pages:
            if painter.isActive():
                writer.newPage()
            else:
                exact = QPageSize.SizeMatchPolicy.ExactMatch
                size = QPageSize(page.size * page.print_scale, QPageSize.Unit.Point, "", exact)
                writer.setPageSize(size)
                writer.setPageMargins(QMarginsF())
                painter.begin(writer)
                painter.scale(*[page.print_scale / POINTS_PER_UNIT] * 2)
            page.paint(painter, 1)
    finally:
        if painter.isActive():
            painter.end()
    return bytes(buffer.data().data())


def svg_tree(page: Page) -> ElementTree.Element:
    """Qt's SVG without what has no effect, and with text that keeps its width in any font."""
    buffer, generator = _buffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(round(72 / POINTS_PER_UNIT))
    generator.setSize(page.size.toSize())
    generator.setViewBox(QRectF(QPointF(), page.size))
    with QPainter(generator) as painter:
        page.paint(painter, 1)
    text = bytes(buffer.data().data()).decode().replace(f'xmlns="{_SVG}"', "", 1)
    parser, watched = ElementTree.XMLParser(), page.watch.over
    for at in watched(range(0, len(text), _PIECE)):
        parser.feed(_NOT_XML.sub("", text[at : at + _PIECE]))
    root: ElementTree.Element = parser.close()
    root[:] = root.findall("g")
    for group in watched(list(root.iter("g"))):
        group[:] = [child for child in group if child.tag != "g" or len(child)]
    for element in watched(root.iter()):
        element.attrib = {
            name: value
            for name, value in element.items()
            if not _NEEDLESS.fullmatch(f"{element.tag} {name}={value}")
        }
    root.set("xmlns", _SVG)
    root.set("font-family", f"'{QFontInfo(font(12)).family()}', sans-serif")
    for run in watched(root.iter("text")):
        size, bold = round(float(run.attrib["font-size"])), run.get("font-weight") == "700"
        run.set("textLength", f"{advance(run.text or '', size, bold):.2f}")
        run.set("lengthAdjust", "spacingAndGlyphs")
    return root


def svg(page: Page) -> bytes:
    root = svg_tree(page)
    return awaited(page.watch, lambda _watch: ElementTree.tostring(root, "unicode").encode())
