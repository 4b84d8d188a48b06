"""A run as PDF slides, an animated GIF, or a web page."""

import html
import io
import re
from collections import deque
from collections.abc import Iterator
from string import Template
from xml.etree.ElementTree import tostring

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QImage, QPainter, QTextDocument, QTextOption

from pgmstudio.bundle import RESOURCES
from pgmstudio.gui.canvas.brush import LEFT, RIGHT, Brush, elided, font
from pgmstudio.gui.export import devices
from pgmstudio.gui.export.devices import Page
from pgmstudio.gui.export.recording import Run, Slide, words_style
from pgmstudio.gui.export.svg import svg_of
from pgmstudio.gui.waiting import awaited
from pgmstudio.i18n import _, language, pgettext
from pgmstudio.model.watch import Watch

_SLIDE = QSizeF(1280, 720)
_PICTURE = QRectF(12, 16, 768, 660)
_WORDS = QRectF(792, 32, 456, 640)
_FOOTER = QRectF(32, 680, 1216, 28)
_LARGEST_ZOOM = 1.4
_FRAME_MILLISECONDS = 2000


def _zoom_to_fit(size: QSizeF, room: QRectF, largest: float) -> float:
    return min(room.width() / size.width(), room.height() / size.height(), largest)


def _between_words() -> QTextOption:
    """Qt would otherwise break a number that is too wide for its cell."""
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WordWrap)
    return option


def _set_words(run: Run, slide: Slide, watch: Watch) -> QTextDocument:
    """Words that do not fit are set wider and shrunk, never cut."""
    text = QTextDocument()
    text.setDefaultTextOption(_between_words())
    text.setUseDesignMetrics(True)
    text.setDefaultFont(font(17))
    text.setDefaultStyleSheet(words_style(run.theme))
    text.setHtml(slide.words)
    for widening in watch.over((1, 1.1, 1.2, 1.35, 1.5, 1.75, 2)):
        text.setTextWidth(_WORDS.width() * widening)
        if _zoom_to_fit(text.size(), _WORDS, 1) * widening > 0.999:
            break
    watch.check()
    return text


def _page(run: Run, slide: Slide, watch: Watch) -> Page:
    def paint(painter: QPainter, _sharpness: float) -> None:
        brush, size = Brush(painter, run.theme), slide.picture.size
        painter.fillRect(QRectF(QPointF(), _SLIDE), run.theme.canvas)
        brush.text(_FOOTER, elided(run.title, 1000, 14), 14, run.theme.muted, LEFT)
        brush.text(_FOOTER, slide.place, 14, run.theme.muted, RIGHT)
        zoom = _zoom_to_fit(size, _PICTURE, _LARGEST_ZOOM)
        painter.save()
        painter.translate(_PICTURE.center() - QPointF(size.width(), size.height()) * zoom / 2)
        painter.scale(zoom, zoom)
        painter.setClipRect(QRectF(QPointF(), size))
        slide.picture.paint(painter, zoom)
        painter.restore()
        words = _set_words(run, slide, watch)
        painter.save()
        painter.translate(_WORDS.topLeft())
        painter.scale(*[_zoom_to_fit(words.size(), _WORDS, 1)] * 2)
        words.drawContents(painter)
        painter.restore()

    return Page(_SLIDE, paint, watch)


def _watched(run: Run, watch: Watch) -> Iterator[Slide]:
    for done, slide in enumerate(run.slides):
        watch.check(done / len(run.slides))
        yield slide


def as_pdf(run: Run, watch: Watch) -> bytes:
    return devices.pdf(_page(run, slide, watch) for slide in _watched(run, watch))


def as_gif(run: Run, watch: Watch) -> bytes:
    from PIL import Image

    def frame(slide: Slide) -> Image.Image:
        image = devices.image(_page(run, slide, watch), 1)
        image.convertTo(QImage.Format.Format_RGB888)
        pixels = Image.frombytes("RGB", (image.width(), image.height()), bytes(image.constBits()))
        watch.check()
        indexed = pixels.quantize(method=Image.Quantize.MAXCOVERAGE)
        watch.check()
        return indexed

    frames = deque(map(frame, _watched(run, watch)))

    def encode(own: Watch) -> bytes:
        # Pillow keeps a copy of each frame, so ours are let go.
        left, file = (frames.popleft() for _frame in own.over(range(len(frames)))), io.BytesIO()
        next(left).save(
            file, "GIF", save_all=True, append_images=left, duration=_FRAME_MILLISECONDS, loop=0
        )
        return file.getvalue()

    return awaited(watch, encode)


def _web_picture(picture: Page, shapes: dict[bytes, int], watch: Watch) -> str:
    """Steps share most of their shapes, so a picture only lists its numbers among `shapes`."""
    zoom = _zoom_to_fit(picture.size, _PICTURE, 1)
    root, own = svg_of(Page(picture.size, lambda painter, _usual: picture.paint(painter, zoom)))
    texts = (tostring(shape, "unicode").strip().encode() for shape in watch.over(own))
    numbers = [shapes.setdefault(text, len(shapes)) for text in texts]
    root[0].set("data-shapes", ",".join(map(str, numbers)))
    return tostring(root, "unicode")


def _web_frame(run: Run) -> list[bytes]:
    """What stands before the steps, between them and their shapes, and after those."""
    texts = {
        "title": run.title,
        "first": _("Start"),
        "back": _("Back"),
        "forward": _("Next"),
        "last": _("End"),
        "step": pgettext("noun", "Step"),
    }
    colours = ("canvas", "chrome", "surface", "line", "ink", "accent")
    values = {
        **{name: html.escape(text) for name, text in texts.items()},
        **{name: getattr(run.theme, name).name() for name in colours},
        "language": language().replace("_", "-"),
        "style": words_style(run.theme),
    }
    parts = re.split(r"\$sections|\$shapes", (RESOURCES / "run.html").read_text("utf-8"))
    return [Template(part).substitute(values).encode() for part in parts]


def as_html(run: Run, watch: Watch) -> bytes:
    """The parts are joined as bytes, which unlike text lets the window's thread go on."""
    shapes: dict[bytes, int] = {}
    sections = [
        f"<section hidden><figure>{_web_picture(slide.picture, shapes, watch)}</figure>"
        f'<div><p class="place">{html.escape(slide.place)}</p>'
        f"{slide.words}</div></section>\n".encode()
        for slide in _watched(run, watch)
    ]
    before, between, after = _web_frame(run)
    return awaited(watch, lambda _watch: b"".join([before, *sections, between, *shapes, after]))
