"""Painting messages: small arrows for those sent, and arrows with bubbles for the current ones."""

from collections.abc import Collection

from PySide6.QtCore import QPointF, QRectF

from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.bells import paint_portrait, portrait_size
from pgmstudio.gui.canvas.brush import LEFT, Brush, advance, around, length, normal, unit
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.items.edge import EdgeItem
from pgmstudio.gui.canvas.marks import Message
from pgmstudio.gui.canvas.room import as_boxes

_ROW = 19
_BAR = 40
_LONGEST_ARROW, _PAST_THE_ENDS = 80, 24


def _stretch(edge: EdgeItem, source: int) -> tuple[QPointF, QPointF]:
    start, end = edge.longest_stretch()
    return (start, end) if edge.key[0] == source else (end, start)


def _beside(edge: EdgeItem, source: int, longest: float) -> tuple[QPointF, QPointF]:
    """A short stretch next to the edge, on the side that this direction always takes."""
    start, end = _stretch(edge, source)
    share = min(0.32, longest / 2 / max(length(end - start), 1))
    # A sepset takes the middle of its edge, so the arrow goes on ahead of it.
    middle, share = (0.81, min(share, 0.14)) if edge.edge.label else (0.5, share)
    centre = start + (end - start) * middle + normal(unit(end - start)) * 10
    return centre - (end - start) * share, centre + (end - start) * share


def paint_balls(brush: Brush, figure: Figure, travelled: float) -> None:
    for source, target in brush.marks.balls:
        if edge := figure.edge_between(source, target):
            centre = edge.up_to(0.94 * travelled, edge.key[0] == source)[-1]
            brush.box(
                around(centre, 18, 18), brush.theme.tones[Tone.RESULT], brush.theme.canvas, 1.5, 9
            )


def paint_sent(brush: Brush, edges: Collection[EdgeItem]) -> None:
    current = {(message.source, message.target) for message in brush.marks.messages}
    for edge in brush.watch.over(edges if brush.marks.sent else ()):
        for arc in (edge.key, edge.key[::-1]):
            if arc not in current and (tone := brush.marks.sent.get(arc)):
                colour, width = (
                    (brush.theme.outline, 1.6)
                    if tone is Tone.MUTED
                    else (brush.theme.tones[tone], 2.2)
                )
                brush.arrow(*_beside(edge, arc[0], 50), colour, width)


def arc_at(edge: EdgeItem, point: QPointF) -> tuple[int, int]:
    """Of the edge's two directions, the one whose small arrow lies nearer."""
    return min(
        (edge.key, edge.key[::-1]),
        key=lambda arc: length(sum(_beside(edge, arc[0], 50), QPointF()) / 2 - point),
    )


def _bubble_size(message: Message) -> tuple[float, float]:
    if message.portrait:
        width, height = portrait_size(message.portrait)
        return width + 14, height + 10 + _ROW * bool(message.name)
    text = max(advance(text, 14) for _share, text in message.rows)
    width = max(_BAR + text + 22, advance(message.name, 15, True) + 16)
    return width, _ROW * (len(message.rows) + bool(message.name)) + 9 + 10 * message.cut_short


def _arrow_boxes(message: Message, edge: EdgeItem) -> list[QRectF]:
    start, tip = (
        _stretch(edge, message.source)
        if message.tone is Tone.RESULT
        else _beside(edge, message.source, _LONGEST_ARROW)
    )
    return [around(start + (tip - start) * (part / 5), 12, 12) for part in range(6)]


def place_bubbles(figure: Figure, brush: Brush) -> list[tuple[Message, EdgeItem, QRectF]]:
    if not brush.marks.messages:
        return []
    drawn = [
        (message, edge)
        for message in brush.marks.messages
        if (edge := figure.edge_between(message.source, message.target))
    ]
    arrows = (box for each in drawn for box in _arrow_boxes(*each))
    room, placed = figure.tags.room().besides(arrows), []
    arcs = {(message.source, message.target) for message in brush.marks.messages}
    for message, edge in drawn:
        width, height = _bubble_size(message)
        start, tip = _stretch(edge, message.source)
        across = normal(unit(tip - start))
        clear = abs(across.x()) * width / 2 + abs(across.y()) * height / 2
        # Where a message also goes the other way, each bubble keeps to its own arrow's side.
        sides = (1,) if (message.target, message.source) in arcs else (1, -1)
        past = unit(tip - start) * _PAST_THE_ENDS
        anchors = [*map(edge.along, (0.5, 0.3, 0.7, 0.08, 0.92)), start - past, tip + past]
        places = [
            around(anchor + across * (side * (clear + gap)), width, height)
            for gap in (20, 40, 75, 115, 150)
            for anchor in anchors
            for side in sides
        ]
        within = [place for place in places if brush.frame is None or brush.frame.contains(place)]
        placed.append((message, edge, room.take(as_boxes(within or places))))
    return placed


def paint_messages(
    brush: Brush, bubbles: list[tuple[Message, EdgeItem, QRectF]], travelled: float
) -> None:
    """All arrows first, so that none crosses a bubble."""
    over = []
    for message, edge, bubble in reversed(bubbles):
        colour = brush.theme.tones[message.tone]
        if message.tone is not Tone.RESULT:
            brush.arrow(*_beside(edge, message.source, _LONGEST_ARROW), colour, 2.6)
            over.append((message, bubble, 1.0))
            continue
        way = edge.up_to(max(travelled, 0.05), edge.key[0] == message.source)
        body = [way[0], *(point for point in way[1:-1] if length(way[-1] - point) > 8)]
        brush.stroke(colour, 4)
        brush.painter.drawPolyline(body)
        brush.arrow(body[-1], way[-1], colour, 4)
        # The bubble sets out from the sender, and comes to rest beside the edge.
        behind = (way[0] - edge.along(0.5)) * (1 - travelled)
        over.append((message, bubble.translated(behind), min(1, 0.2 + 1.5 * travelled)))
    for message, bubble, opacity in over:
        brush.painter.setOpacity(opacity)
        _paint_bubble(brush, message, bubble)
    brush.painter.setOpacity(1)


def _paint_bubble(brush: Brush, message: Message, bubble: QRectF) -> None:
    theme, colour = brush.theme, brush.theme.tones[message.tone]
    brush.box(bubble, theme.surface, colour, 1.6)
    heading = QRectF(bubble.x(), bubble.y() + 3, bubble.width(), _ROW)
    brush.text(heading, message.name, 15, colour, bold=True)
    if message.portrait:
        inside = bubble.adjusted(8, 5 + _ROW * bool(message.name), -4, -5)
        paint_portrait(brush, message.portrait, inside, colour)
    for row, (share, text) in enumerate(message.rows, bool(message.name)):
        top = bubble.y() + 4.5 + row * _ROW
        brush.bar(QRectF(bubble.x() + 8, top + 3.5, _BAR, 12), share, colour)
        brush.text(
            QRectF(bubble.x() + _BAR + 14, top, bubble.width(), _ROW), text, 14, theme.ink, LEFT
        )
    if message.cut_short:
        brush.text(
            QRectF(bubble.x(), bubble.bottom() - 22, bubble.width(), 18), "…", 14, theme.muted
        )
