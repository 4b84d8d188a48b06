"""Qt's SVG without what has no effect, and with text that keeps its width in any font."""

import re
from collections.abc import Iterator
from typing import NamedTuple, cast
from xml.etree.ElementTree import Element, XMLPullParser, tostring

from PySide6.QtCore import QBuffer, QPointF, QRectF
from PySide6.QtGui import QFontInfo
from PySide6.QtSvg import QSvgGenerator

from pgmstudio.gui.canvas.brush import advance, font
from pgmstudio.gui.export.devices import POINTS_PER_UNIT, Page, open_buffer, painting_to
from pgmstudio.model.watch import Watch

_PIECE = 2**16
_NAMESPACE = "http://www.w3.org/2000/svg"
_NEEDLESS = re.compile(r"g font-.*|text font-family=.*|.* vector-effect=none|g \w+-opacity=1")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class Svg(NamedTuple):
    """`root` holds one empty group, in which the `shapes` belong. They are read as asked for."""

    root: Element
    shapes: Iterator[Element]


def _painted(page: Page) -> QBuffer:
    buffer, generator = open_buffer(), QSvgGenerator()
    generator.setOutputDevice(buffer)
    generator.setResolution(round(72 / POINTS_PER_UNIT))
    generator.setSize(page.size.toSize())
    generator.setViewBox(QRectF(QPointF(), page.size))
    with painting_to(generator, buffer, page.watch) as painter:
        page.paint(painter, 1)
    buffer.seek(0)
    return buffer


def _opened_elements(page: Page) -> Iterator[Element]:
    """Each as its tag is met. A large picture's text is tens of megabytes, so it goes in pieces."""
    buffer = _painted(page)
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    while not buffer.atEnd():
        page.watch.check(buffer.pos() / buffer.size())
        lines = (buffer.read(_PIECE) + buffer.readLine()).toStdString()
        parser.feed(_NOT_XML.sub("", lines).replace(f'xmlns="{_NAMESPACE}"', ""))
        yield from (cast(Element, event[-1]) for event in parser.read_events())


def _tidied(shape: Element, watch: Watch) -> Element:
    for element in watch.over(shape.iter()):
        element.attrib = {
            name: value
            for name, value in element.items()
            if not _NEEDLESS.fullmatch(f"{element.tag} {name}={value}")
        }
    for run in shape.iter("text"):
        size, bold = round(float(run.attrib["font-size"])), run.get("font-weight") == "700"
        run.set("textLength", f"{advance(run.text or '', size, bold):.2f}")
        run.set("lengthAdjust", "spacingAndGlyphs")
    return shape


def svg_of(page: Page) -> Svg:
    opened = _opened_elements(page)
    root, group = next(opened), next(each for each in opened if each.tag == "g")

    def finished(count: int | None) -> Iterator[Element]:
        shapes, group[:count] = group[:count], []
        return (_tidied(shape, page.watch) for shape in shapes if shape.tag != "g" or len(shape))

    def shapes() -> Iterator[Element]:
        for _element in opened:
            if len(group) > 1:
                yield from finished(-1)
        yield from finished(None)

    family = f"'{QFontInfo(font(12)).family()}', sans-serif"
    frame = Element(root.tag, root.attrib | {"xmlns": _NAMESPACE, "font-family": family})
    frame.append(Element(group.tag, group.attrib))
    return Svg(_tidied(frame, page.watch), shapes())


def svg(page: Page) -> bytes:
    root, shapes = svg_of(page)
    root[0].text = "\n"
    opening, closing = tostring(root, "unicode").split("\n")
    body = [(tostring(shape, "unicode").strip() + "\n").encode() for shape in shapes]
    return b"".join([opening.encode(), b"\n", *body, closing.encode()])
