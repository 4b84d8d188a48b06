"""A diagram with every node sized and placed. It can be rebuilt from the document at any time."""

from collections.abc import Iterable, Mapping

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from pgmstudio.graphs.diagrams import Node, Shape
from pgmstudio.graphs.wiring import route
from pgmstudio.gui.canvas.bowing import bow_round
from pgmstudio.gui.canvas.brush import length
from pgmstudio.gui.canvas.edges import as_segments
from pgmstudio.gui.canvas.floating import places
from pgmstudio.gui.canvas.items.edge import EdgeItem
from pgmstudio.gui.canvas.items.frame import FrameItem
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.gui.canvas.items.note import NoteItem
from pgmstudio.gui.canvas.items.state import tidy_transitions, transition_items
from pgmstudio.gui.canvas.room import Room, as_boxes, enclosing, touching
from pgmstudio.gui.canvas.skeleton import Skeleton, in_placing_order
from pgmstudio.gui.canvas.tags import Tags
from pgmstudio.model.document import Point
from pgmstudio.model.frames import outermost_first
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_BOWED_EDGES = 130
_MOST_LABELS_OFF_LINES = 50
"""Among more edges there are lines everywhere, so labels keep off only nodes and each other."""
_MOST_TIDIED_NODES = 400
_MOST_WIRES = 400
_NOWHERE = -1e12


class Figure:
    """Its units are the document's divided by `scale`, so larger type makes larger nodes."""

    def __init__(self, skeleton: Skeleton) -> None:
        document, diagram, scale = skeleton.document, skeleton.diagram, skeleton.scale
        self.document, self.diagram, self.scale = document, diagram, scale
        self.nodes, self.edges, self.circles = skeleton.nodes, skeleton.edges, skeleton.circles
        self._skeleton, self._source, self._floating = skeleton, skeleton.source, skeleton.floating
        self.bands = {
            title: QRectF(QPointF(left, top) / scale, QPointF(right, bottom) / scale)
            for title, left, top, right, bottom in diagram.bands
        }
        self.frames = self._frame_items()
        self.nodes.add([(frame, QPointF()) for frame in self.frames.values()])
        # Notes belong among the variables, and would land anywhere among clusters.
        notes = {} if diagram.of_clusters else document.notes
        self.nodes.add([(NoteItem(id, n), QPointF(*n.position) / scale) for id, n in notes.items()])
        self._transitions = transition_items(diagram.edges, self.nodes) if diagram.of_states else []
        self.edges.adopt(self._transitions)
        few = skeleton.is_small
        self.is_wired = few and diagram.wired and len(self.edges) <= _MOST_WIRES
        self.bows_edges = (few and len(self.edges) <= _MOST_BOWED_EDGES) or diagram.of_states
        self._tidy = len(self.nodes) <= _MOST_TIDIED_NODES
        if self._tidy or self.is_wired or self.bows_edges:
            self.nodes.make_all()
        self.tags = Tags(document, self.nodes, self.edges, self.bows_edges, self._tidy)
        self._settle(self._floating if few else [], ())

    @property
    def items(self) -> list[NodeItem]:
        return list(self.nodes.values())

    @property
    def edge_items(self) -> list[EdgeItem]:
        return list(self.edges.values())

    def elbow_room(self, gap: float) -> float:
        """By what factor `scale` could grow before two placed nodes come within `gap`."""
        loose = {node.key for node in self._floating} | self.frames.keys()
        rows = [row for key, row in self.nodes.rows.items() if key not in loose]
        centres, sizes = self.nodes.centres[rows], self.nodes.sizes[rows]
        a, b = np.triu_indices(len(rows), 1)
        apart = np.abs(centres[a] - centres[b]) / ((sizes[a] + sizes[b]) / 2 + gap)
        return float(apart.max(axis=1).min(initial=np.inf))

    def _frame_items(self) -> dict[int, FrameItem]:
        """Innermost first. A closed box is a node, and what is inside it is not drawn at all."""
        frames, drawn, items = self._source.frames, list[int](), {}
        for id in reversed(outermost_first(frames)):
            members = frames[id].members
            inside = [key for key in members if key in self.nodes]
            inside += [key for key in drawn if frames[key].members <= members]
            if inside and id not in self.nodes:
                items[id] = FrameItem(id, frames[id], bool(self._source.plates), inside)
            if id in items or id in self.nodes:
                drawn.append(id)
        return items

    def stored(self, point: QPointF) -> Point:
        """In the document's units."""
        return round(point.x() * self.scale, 1), round(point.y() * self.scale, 1)

    def centres(self) -> dict[int, QPointF]:
        return self.nodes.centres_of(self.nodes)

    def move(self, centres: Mapping[int, QPointF]) -> None:
        """Move these nodes; those without a place of their own follow their neighbours."""
        points = np.reshape([centre.toTuple() for centre in centres.values()], (-1, 2))
        self.nodes.move_many(list(centres), points)
        following = [
            n
            for n in self._floating
            if n.key not in centres and not centres.keys().isdisjoint(n.members)
        ]
        self._settle(following, centres)

    def _place_tidily(self, floating: list[Node]) -> None:
        self.nodes.boxes[[self.nodes.rows[node.key] for node in floating]] = _NOWHERE
        for group in in_placing_order(floating):
            found = places(group, self.nodes, self.document.model, one_try=False)
            for node, centres in zip(group, found.tolist(), strict=True):
                self.nodes.move(node.key, self._free_spot(node, centres))

    def _settle(self, floating: list[Node], moved: Iterable[int]) -> None:
        if self._tidy:
            self._place_tidily(floating)
        else:
            self._skeleton.place_roughly(floating)
        self.edges.follow([*moved, *(node.key for node in floating)])
        for frame in self.frames.values():
            inner = [self.frames[key] for key in frame.inside if key in self.frames]
            frame.fit(self.nodes.boxes_of(k for k in frame.inside if k not in self.frames), inner)
            self.nodes.move(frame.key, frame.rect.center())
        if self.is_wired:
            boxes = dict(zip(self.nodes, map(tuple, self.nodes.boxes.tolist()), strict=True))
            for key, points in route(boxes, list(self.edges)).items():
                self.edges[key].follow([QPointF(*point) for point in points])
        elif self.bows_edges:
            self._bow_edges()
            if self._transitions:
                tidy_transitions(self._transitions, self.items)
            elif weighted := [e for e in self.edge_items if e.key in self.edges.weighted]:
                lines = self.edge_items if len(weighted) <= _MOST_LABELS_OFF_LINES else ()
                room = Room(self.nodes.boxes, as_segments(lines))
                for item in weighted:
                    item.slide_label(room)
        self.tags.forget_places()

    def _free_spot(self, node: Node, centres: list[Point]) -> QPointF:
        """A node beside its one member keeps off edges too."""
        size, boxes = self.nodes[node.key].rect.adjusted(-3, -3, 3, 3), self.nodes.boxes
        rects = [size.translated(QPointF(*centre) - size.center()) for centre in centres]
        if len(node.members) > 1 and not touching(boxes, rects[0]).any():
            return QPointF(*centres[0])
        placed = (boxes[self.edges.ends, 0] > _NOWHERE).all(axis=1) & (len(node.members) < 2)
        return Room(boxes, self.edges.segments()[placed]).take(as_boxes(rects)).center()

    def _bow_edges(self) -> None:
        solid = self.nodes.boxes + np.array([-7, -7, 7, 7])
        solid[[not item.connectable for item in self.items]] = _NOWHERE
        for edge in self.edge_items:
            edge.bend(0)
        if len(self.edges) <= _MOST_BOWED_EDGES:
            bow_round(solid, self.edges)
        for node in self._floating:
            edge_of_pair = self.edge_between(*node.members) if len(node.members) == 2 else None
            if edge_of_pair and edge_of_pair.bow and node.shape is Shape.POTENTIAL:
                self.nodes.move(node.key, edge_of_pair.along(0.5))

    def edge_between(self, a: int, b: int) -> EdgeItem | None:
        return self.edges.get((a, b)) or self.edges.get((b, a))

    def bounds(self) -> QRectF:
        if not self.nodes:
            return QRectF()
        area = enclosing(self.nodes.boxes)
        for frame in self.frames.values():
            area |= frame.area
        for band in self.bands.values():
            area |= band
        for edge in self.edge_items if self.bows_edges else ():
            if edge.bow:
                area |= QRectF(edge.along(0.5), edge.along(0.5) + QPointF(1, 1))
        for transition in self._transitions:
            if transition.is_loop or not transition.crowded:
                area |= transition.label_rect()
        return area

    def nodes_in(self, area: QRectF, watch: Watch = UNWATCHED) -> list[NodeItem]:
        return [self.nodes[key] for key in watch.over(self.nodes.keys_in(area))]

    def edges_near(self, area: QRectF, watch: Watch = UNWATCHED) -> list[EdgeItem]:
        if self.bows_edges or self.is_wired:
            return self.edge_items
        return self.edges.at(watch.over(self.edges.crossing(area)))

    def node_at(self, point: QPointF, slack: float = 0) -> NodeItem | None:
        found = self.nodes_in(QRectF(point, point).adjusted(-slack, -slack, slack, slack))
        return min(
            reversed(found),
            key=lambda item: (
                not item.rect.contains(point),
                length(item.rect.center() - point) * bool(slack),
            ),
            default=None,
        )

    def edge_at(self, point: QPointF, slack: float) -> EdgeItem | None:
        near = self.edges_near(QRectF(point, point).adjusted(-slack, -slack, slack, slack))
        closest = min(near, key=lambda edge: edge.distance_to(point), default=None)
        return closest if closest and closest.distance_to(point) <= slack else None
