"""One painting, on each of Qt's devices."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF, Qt
from PySide6.QtGui import QImage, QImageWriter, QPageSize, QPaintDevice, QPainter, QPdfWriter
from shiboken6 import delete

from pgmstudio.gui.waiting import awaited
from pgmstudio.model.watch import UNWATCHED, Watch

POINTS_PER_UNIT = 0.75
# PDF readers stop at 14,400 points, and TeX at 16,383.
_MOST_POINTS = 14_000
_MOST_PIXELS = 30_000_000
_LONGEST_SIDE = 16_000
_BAND, _PIECE = 128, 2**16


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


def open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.ReadWrite)
    return buffer


def _contents(buffer: QBuffer) -> bytes:
    """In pieces, since one large copy out of Qt would stop every thread."""
    buffer.seek(0)
    return b"".join(iter(lambda: buffer.read(_PIECE).data(), b""))


def png(page: Page) -> bytes:
    picture = image(page)
    return awaited(page.watch, lambda _watch: as_png(picture))


def as_png(picture: QImage) -> bytes:
    buffer = open_buffer()
    QImageWriter(buffer, b"png").write(picture)
    return _contents(buffer)


@contextmanager
def painting_to(device: QPaintDevice, buffer: QBuffer, watch: Watch) -> Iterator[QPainter]:
    """All is written as the painter ends, even after Cancel, so that happens on another thread."""
    painter = QPainter(device)
    # Unlike `end`, `delete` lets other threads run. The arguments must outlive the painter.
    ending = threading.Thread(target=lambda *_kept: delete(painter), args=(device, buffer))
    try:
        yield painter
    finally:
        ending.start()
    awaited(watch, lambda _watch: ending.join())


def pdf(pages: Iterable[Page]) -> bytes:
    """Every page is the size of the first."""
    rest, buffer = iter(pages), open_buffer()
    first, writer = next(rest), QPdfWriter(buffer)
    writer.setCreator("pgmstudio")
    writer.setResolution(round(72 / POINTS_PER_UNIT))
    exact = QPageSize.SizeMatchPolicy.ExactMatch
    writer.setPageSize(QPageSize(first.size * first.print_scale, QPageSize.Unit.Point, "", exact))
    writer.setPageMargins(QMarginsF())
    with painting_to(writer, buffer, first.watch) as painter:
        painter.scale(*[first.print_scale / POINTS_PER_UNIT] * 2)
        first.paint(painter, 1)
        for page in rest:
            writer.newPage()
            page.paint(painter, 1)
    return awaited(first.watch, lambda _watch: _contents(buffer))
