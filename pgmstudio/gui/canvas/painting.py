"""Painting a figure on any device, in detail or, from far away, in outline."""

import math
from collections import defaultdict
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from pgmstudio.explain.text import Tone, pretty
from pgmstudio.graphs.diagrams import Shape
from pgmstudio.gui.canvas import messages
from pgmstudio.gui.canvas.brush import Brush, advance, around, elided
from pgmstudio.gui.canvas.bulk import draw_boxes, draw_kept_segments, draw_segments
from pgmstudio.gui.canvas.edges import Edges
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.items.edge import EdgeItem
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.items.variable import VariableItem
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.model.table import Floats

_TAG_REACH, _BESIDE = 260, 20
_FEW_NODES = 120
_LEGIBLE_ZOOM = 0.36
_MOST_DETAILED_EDGES = 110
_MOST_ANNOTATED_EDGES = 300
"""Past this many in view, labels and the arrows of sent messages would be one blot."""
_MOST_NAMED_NODES = 150
_MOST_LINES_DRAWN_AFRESH = 3000


def is_legible(figure: Figure, zoom: float) -> bool:
    return zoom >= _LEGIBLE_ZOOM or (zoom >= 0.2 and len(figure.nodes) <= _FEW_NODES // 2)


def full_bounds(figure: Figure, brush: Brush) -> QRectF:
    """The figure with its tags and bubbles."""
    area = figure.bounds()
    if len(figure.nodes) <= _FEW_NODES:
        for placed in figure.tags.placed(figure.items, brush):
            area |= placed.rect
    for _message, _edge, bubble in messages.place_bubbles(figure, brush):
        area |= bubble
    return area


def paint_figure(
    brush: Brush, figure: Figure, area: QRectF, zoom: float, travelled: float = 1
) -> None:
    _paint_bands(brush, figure, area)
    if not is_legible(figure, zoom):
        _paint_outline(brush, figure, area, zoom)
        return
    brush.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _paint_cliques(brush, figure)
    for frame in figure.frames.values():
        frame.paint_outline(brush)
    marks, painter = brush.marks, brush.painter
    edges = _paint_edges(brush, figure, area, travelled)
    messages.paint_sent(brush, edges)
    wider = area.adjusted(-_TAG_REACH, -_TAG_REACH, _TAG_REACH, _TAG_REACH)
    near = figure.items if len(figure.nodes) <= _FEW_NODES else figure.nodes_in(wider, brush.watch)
    for owner, tag, rect in brush.watch.over(figure.tags.placed(near, brush)):
        if rect.intersects(area):
            _paint_leader(brush, owner, rect)
            if figure.tags.cover_edges:
                painter.fillRect(rect, brush.theme.canvas)
            tag.paint(brush, rect)
    visible = figure.nodes_in(area.adjusted(-20, -20, 20, 20))
    for item in brush.watch.over(visible):
        painter.setOpacity(_opacity(marks, [item.key], travelled))
        item.paint(brush)
    painter.setOpacity(1)
    for item in brush.watch.over(visible):
        if badge := marks.badge(item.key):
            _paint_badge(brush, item, badge)
    messages.paint_messages(brush, messages.place_bubbles(figure, brush), travelled)
    messages.paint_balls(brush, figure, travelled)
    for edge in brush.watch.over(edges):
        edge.paint_label(brush)


def _paint_leader(brush: Brush, owner: NodeItem, tag: QRectF) -> None:
    """A tag that found no room beside its node would seem to belong to another."""
    if not tag.intersects(owner.rect.adjusted(-_BESIDE, -_BESIDE, _BESIDE, _BESIDE)):
        centre = owner.rect.center()
        nearest = QPointF(
            min(max(centre.x(), tag.left()), tag.right()),
            min(max(centre.y(), tag.top()), tag.bottom()),
        )
        brush.stroke(brush.theme.outline, 1, dashed=True)
        brush.painter.drawLine(owner.border_towards(nearest), nearest)


def _paint_edges(brush: Brush, figure: Figure, area: QRectF, travelled: float) -> list[EdgeItem]:
    """Return those whose middles may be in view."""
    marks, painter, theme = brush.marks, brush.painter, brush.theme
    if figure.bows_edges or figure.is_wired or brush.exhaustive:
        edges = [edge for edge in figure.edges_near(area, brush.watch) if marks.shows(edge.key)]
        plain: list[EdgeItem] = []
    else:
        edges, plain = _paint_hairlines(brush, figure.edges, area)
    for edge in brush.watch.over(edges):
        tone = marks.lit_edges.get(edge.key) or marks.lit_edges.get(edge.key[::-1])
        painter.setOpacity(_opacity(marks, edge.key, travelled))
        edge.paint(
            brush,
            theme.tones[tone] if tone else None,
            travelled if edge.key in marks.arriving_edges else 1,
        )
    painter.setOpacity(1)
    return edges + plain


def _paint_hairlines(
    brush: Brush, edges: Edges, area: QRectF
) -> tuple[list[EdgeItem], list[EdgeItem]]:
    """A large figure's edges are mostly long and plain: as hairlines, they take one quick call.

    Return the edges that are left to paint, and the painted ones that may need a label or an arrow.
    """
    marks, painter, theme, keys = brush.marks, brush.painter, brush.theme, edges.order
    special = {*brush.selected, *marks.lit_edges, *(key[::-1] for key in marks.lit_edges)}
    special |= edges.weighted
    rows = edges.crossing(area)
    if marks.hides_edges:
        rows = [row for row in rows if marks.shows(keys[row])]
    left = [row for row in rows if keys[row] in special]
    plain = set(rows).difference(left)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(plain) <= _MOST_DETAILED_EDGES)
    painter.setPen(QPen(theme.edge if len(plain) <= _MOST_DETAILED_EDGES else theme.outline, 0))
    _paint_lines(brush, edges.segments()[list(plain)])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    heads = QPainterPath()
    heads.setFillRule(Qt.FillRule.WindingFill)
    ending = plain.intersection(edges.ending_in(area))
    for edge in edges.at(row for row in ending if edges.given[keys[row]].directed):
        heads.addPolygon(edge.head())
    painter.fillPath(heads, theme.edge)
    near = area.adjusted(-_TAG_REACH, -_TAG_REACH, _TAG_REACH, _TAG_REACH)
    centred = sorted(plain.intersection(edges.centred_in(near)))
    annotated = (
        row
        for row in (centred if len(centred) <= _MOST_ANNOTATED_EDGES else ())
        if marks.sent or edges.given[keys[row]].label
    )
    return edges.at(left), edges.at(annotated)


def _paint_lines(brush: Brush, segments: Floats) -> None:
    if brush.exhaustive or len(segments) <= _MOST_LINES_DRAWN_AFRESH:
        draw_segments(brush.painter, segments, brush.watch)
    else:
        draw_kept_segments(brush.painter, segments)


def _opacity(marks: Marks, keys: Sequence[int], travelled: float) -> float:
    if marks.leaving in keys:
        return 1 - 0.5 * travelled
    return 0.22 if keys[0] in marks.faded else 1


def _paint_badge(brush: Brush, item: NodeItem, text: str) -> None:
    inset = 6 if item.rounded else 0
    corner = item.rect.topRight() + QPointF(-inset, inset)
    badge = around(corner, max(24, advance(text, 14, True) + 12), 24)
    colour = brush.theme.tones[brush.marks.outlines.get(item.key, Tone.MUTED)]
    brush.box(badge, colour, brush.theme.canvas, 1.5, 12)
    brush.text(badge, text, 14, brush.theme.on_accent, bold=True)


def _paint_bands(brush: Brush, figure: Figure, area: QRectF) -> None:
    brush.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for title, band in figure.bands.items():
        if band.intersects(area):
            brush.box(band, brush.theme.chrome, brush.theme.line, radius=12)
            heading = QRectF(band.x(), band.y(), band.width(), 32)
            brush.text(heading, elided(title, band.width() - 8, 15), 15, brush.theme.muted)


def _paint_cliques(brush: Brush, figure: Figure) -> None:
    """A potential over three or more variables shades the room between them."""
    for node in figure.diagram.nodes if len(figure.nodes) <= _FEW_NODES * 2 else ():
        if node.shape is Shape.POTENTIAL and len(node.members) > 2:
            corners = [figure.nodes[key].rect.center() for key in node.members]
            middle = sum(corners, QPointF()) / len(corners)
            corners.sort(key=lambda p: math.atan2(p.y() - middle.y(), p.x() - middle.x()))
            shade = QColor(brush.theme.accent)
            shade.setAlpha(60 if node.key in brush.selected else 24)
            brush.painter.setPen(Qt.PenStyle.NoPen)
            brush.painter.setBrush(shade)
            brush.painter.drawPolygon(QPolygonF(corners))


def _paint_outline(brush: Brush, figure: Figure, area: QRectF, zoom: float) -> None:
    """A few calls that each draw many plain shapes."""
    painter, theme, marks = brush.painter, brush.theme, brush.marks
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, len(figure.edges) < 600)
    painter.setPen(QPen(theme.outline if len(figure.edges) < 600 else theme.line, 0))
    segments = figure.edges.segments()
    if marks.hides_edges:
        segments = segments[list(map(marks.shows, figure.edges))]
    _paint_lines(brush, segments)
    lit = {**marks.lit_edges, **{(m.source, m.target): m.tone for m in marks.messages}}
    for ends, tone in lit.items():
        if edge := figure.edge_between(*ends):
            brush.stroke(theme.tones[tone], 2.5 / zoom)
            painter.drawLine(edge.centre_line())
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    plain, colours = theme.wash(theme.edge, 0.3).rgb(), _marked_colours(brush)
    rows, keys = figure.nodes.rows_in(area), figure.nodes.order
    groups: dict[int, list[int]] = defaultdict(list)
    for row in rows:
        if (key := keys[row]) not in marks.faded:
            groups[colours.get(key, plain)].append(row)
    for colour, alike in groups.items():
        painter.setPen(QPen(theme.edge if colour == plain else QColor(colour), 0))
        painter.setBrush(QColor(colour))
        draw_boxes(painter, figure.nodes.boxes[alike], brush.watch)
    if len(rows) <= _MOST_NAMED_NODES:
        _paint_names(brush, figure.nodes_in(area), zoom)


def _marked_colours(brush: Brush) -> dict[object, int]:
    """By key, as RGB. Later marks win."""
    theme, marks = brush.theme, brush.marks
    washes = {tone: theme.wash(colour, 0.6).rgb() for tone, colour in theme.tones.items()}
    solids = {tone: colour.rgb() for tone, colour in theme.tones.items()}
    colours: dict[object, int] = {key: washes[tone] for key, tone in marks.fills.items()}
    colours.update(dict.fromkeys(() if marks.captions else brush.findings, theme.ink.rgb()))
    colours.update(dict.fromkeys(brush.selected, theme.accent.rgb()))
    return colours | {key: solids[tone] for key, tone in marks.outlines.items()}


def _paint_names(brush: Brush, items: Sequence[NodeItem], zoom: float) -> None:
    """At a size that does not shrink with the zoom, each where it covers no other."""
    painter, taken = brush.painter, list[QRectF]()
    for item in items:
        if isinstance(item, VariableItem) and item.key not in brush.marks.faded:
            name = elided(pretty(item.variable.title), max(item.rect.width() * zoom, 56), 10)
            width, centre = advance(name, 10) + 3, item.rect.center()
            place = around(centre, width / zoom, 12 / zoom)
            if not any(map(place.intersects, taken)):
                taken.append(place)
                painter.save()
                painter.translate(centre)
                painter.scale(1 / zoom, 1 / zoom)
                label = around(QPointF(), width, 12)
                painter.fillRect(label, brush.theme.surface)
                brush.text(label, name, 10, brush.theme.ink)
                painter.restore()
