"""A diagram with every node sized and placed. It can be rebuilt from the document at any time."""

import itertools
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from pgmstudio.graphs.diagrams import Node, Shape
from pgmstudio.graphs.wiring import route
from pgmstudio.gui.canvas.brush import Brush, length
from pgmstudio.gui.canvas.floating import places
from pgmstudio.gui.canvas.items.edge import EdgeItem
from pgmstudio.gui.canvas.items.factors import table_tag
from pgmstudio.gui.canvas.items.frame import FrameItem
from pgmstudio.gui.canvas.items.node import NodeItem, Tag
from pgmstudio.gui.canvas.items.note import NoteItem
from pgmstudio.gui.canvas.items.state import tidy_transitions, transition_items
from pgmstudio.gui.canvas.room import Room, as_boxes, beside, crossings, enclosing, touching
from pgmstudio.gui.canvas.skeleton import Skeleton, in_placing_order
from pgmstudio.model.document import Point
from pgmstudio.model.frames import outermost_first
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_BOWED_EDGES = 130
_MOST_TIDIED_NODES = 400
_MOST_WIRES = 400
_MOST_TAGS_SOUGHT = 200
_NOWHERE = -1e12
_MOST_AVOIDED_EDGES = 1500
_BOWS = [sign * bow for bow in (40, 75, 115, 165) for sign in (1, -1)]


class PlacedTag(NamedTuple):
    owner: NodeItem
    tag: Tag
    rect: QRectF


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
        self._tables: dict[int, list[Tag]] = {}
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
            elif weighted := [item for item in self.edge_items if item.edge.weight is not None]:
                room = Room(self.nodes.boxes, _as_segments(self.edge_items))
                for item in weighted:
                    item.slide_label(room)
        self._room: Room | None = None
        self._tag_places: dict[tuple[int, str, float, float], QRectF] = {}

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
        blocked = crossings(solid, self.edges.segments())
        blocked[self.edges.ends.T, np.arange(len(self.edges.ends))] = False
        for index, edge in enumerate(self.edge_items):
            edge.bend(0)
            if len(self.edges) <= _MOST_BOWED_EDGES and blocked[:, index].any():
                others = np.delete(solid, self.edges.ends[index], axis=0)
                for bow in [*_BOWS, 0]:
                    edge.bend(bow)
                    if not crossings(others, _as_segments([edge])).any():
                        break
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

    def nodes_in(self, area: QRectF) -> list[NodeItem]:
        return [self.nodes[key] for key in self.nodes.keys_in(area)]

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

    def _table_by(self, key: int) -> list[Tag]:
        """A factor's own table or, where factors are not drawn, a variable's."""
        if self.document.style.tables and key not in self._tables:
            model, own = self.document.model, self.document.model.cpt_of.get(key)
            factor = own if own and own.id not in self.nodes else model.factor_by_id.get(key)
            tag = table_tag(factor) if factor else None
            self._tables[key] = [tag] if tag else []
        return self._tables.get(key, [])

    def outlines(self) -> np.ndarray:
        """The edges as they are drawn, in straight pieces."""
        return _as_segments(self.edge_items) if self.bows_edges else self.edges.segments()

    @property
    def is_dense(self) -> bool:
        """Tags then cover edges: dodging so many would only part them from their nodes."""
        return len(self.edges) > _MOST_AVOIDED_EDGES

    def room(self) -> Room:
        """What is taken by nodes, edges and the tags placed so far."""
        if self._room is None:
            edges = self.edges
            first = [] if self.is_dense else edges.order[:_MOST_TIDIED_NODES]
            labels = (edges[key].label_rect() for key in first if edges.given[key].label)
            lines = np.empty((0, 4)) if self.is_dense else self.outlines()
            self._room = Room(np.vstack([self.nodes.boxes, as_boxes(labels)]), lines)
        return self._room

    def placed_tags(self, items: Iterable[NodeItem], brush: Brush) -> list[PlacedTag]:
        """Tags keep their places until a node moves, or one of them goes away."""
        tags = {
            (item.key, tag.name, tag.width, tag.height): (item, tag)
            for item in brush.watch.over(items)
            for tag in [*item.tags(brush), *self._table_by(item.key)]
        }
        # Of a large figure only the part in view is given, and tags elsewhere have not gone.
        owners = {key[0] for key in tags}
        if any(self._tidy or key[0] in owners for key in self._tag_places.keys() - tags.keys()):
            self._room, self._tag_places = None, {}
        placed, new = self._tag_places, tags.keys() - self._tag_places.keys()
        crowded = len(new) > _MOST_TAGS_SOUGHT and not (self._tidy or brush.exhaustive)
        for key in brush.watch.over(sorted(new, key=lambda key: (key[3] > 25, key))):
            item, tag = tags[key]
            spots = beside(item.rect, tag.width, tag.height, tag.side)
            if crowded:  # Seeking room is slow, and here there is hardly any.
                placed[key] = QRectF() if tag.optional else enclosing(spots[:1])
            elif tag.optional:
                placed[key] = self.room().take_if_free(spots)
            else:
                placed[key] = self.room().take(spots)
        return [PlacedTag(item, tag, placed[key]) for key, (item, tag) in tags.items()]


def _as_segments(edges: Iterable[EdgeItem]) -> np.ndarray:
    pairs = (
        pair for edge in edges for pair in itertools.pairwise(edge.points[:: 2 if edge.bow else 1])
    )
    return np.array([(a.x(), a.y(), b.x(), b.y()) for a, b in pairs], float).reshape(-1, 4)
