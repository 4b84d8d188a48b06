"""Automatic layout: each connected part on its own, then the parts side by side."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from pgmstudio.graphs.forces import force_directed
from pgmstudio.graphs.geometry import FACTOR_SIDE, Size, card_size
from pgmstudio.graphs.layered import layered
from pgmstudio.graphs.spacing import GAP, spread
from pgmstudio.model.document import Document, Point
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.watch import UNWATCHED, Watch


def arrange(
    sizes: Mapping[int, Size],
    edges: Sequence[tuple[int, int]],
    directed: bool,
    watch: Watch = UNWATCHED,
) -> dict[int, Point]:
    """Centres for boxes of these sizes. Directed edges must be distinct and form no cycle."""
    import networkx as nx

    graph = nx.Graph(edges)
    graph.add_nodes_from(sizes)
    rank = {key: index for index, key in enumerate(sizes)}
    parts = [sorted(part, key=rank.__getitem__) for part in nx.connected_components(graph)]
    parts.sort(key=lambda part: (-len(part), rank[part[0]]))
    part_of = {key: index for index, part in enumerate(parts) for key in part}
    inner: list[list[tuple[int, int]]] = [[] for _ in parts]
    for edge in edges:
        inner[part_of[edge[0]]].append(edge)
    drawings = []
    for part, links in zip(parts, inner, strict=True):
        watch.check()
        own = {key: sizes[key] for key in part}
        if not links:
            drawings.append({part[0]: (0.0, 0.0)})
        else:
            drawing = (layered if directed else force_directed)(own, links, watch)
            drawings.append(_reading_order(drawing, part))
    return _packed(drawings, sizes)


def _reading_order(drawing: dict[int, Point], keys: Sequence[int]) -> dict[int, Point]:
    """The drawing or its mirror image, whichever has earlier nodes more to the left."""
    middle = (len(keys) - 1) / 2
    if sum((index - middle) * drawing[key][0] for index, key in enumerate(keys)) >= 0:
        return drawing
    return {key: (-x, y) for key, (x, y) in drawing.items()}


def _packed(drawings: list[dict[int, Point]], sizes: Mapping[int, Size]) -> dict[int, Point]:
    def span(drawing: dict[int, Point], axis: int) -> tuple[float, float]:
        low = min(point[axis] - sizes[key][axis] / 2 for key, point in drawing.items())
        high = max(point[axis] + sizes[key][axis] / 2 for key, point in drawing.items())
        return low, high - low + 1.5 * GAP

    spans = [(*span(drawing, 0), *span(drawing, 1)) for drawing in drawings]
    shelf_width = math.sqrt(2.2 * sum(width * height for _, width, _, height in spans))
    centres: dict[int, Point] = {}
    x = y = shelf_height = 0.0
    for drawing, (left, width, top, height) in zip(drawings, spans, strict=True):
        if x and x + width > shelf_width:
            x, y, shelf_height = 0.0, y + shelf_height, 0.0
        for key, point in drawing.items():
            centres[key] = (float(round(point[0] - left + x)), float(round(point[1] - top + y)))
        x, shelf_height = x + width, max(shelf_height, height)
    return centres


def _card_sizes(model: Model, scale: float = 1) -> dict[int, Size]:
    cards = {id: card_size(variable) for id, variable in model.variable_by_id.items()}
    return {id: (width * scale, height * scale) for id, (width, height) in cards.items()}


def laid_out(document: Document, scale: float = 1, watch: Watch = UNWATCHED) -> Document:
    """Layered if directed, force-directed otherwise, for cards `scale` times the usual size."""
    model, sizes = document.model, _card_sizes(document.model, scale)
    if model.kind is Kind.FORNEY_GRAPH:
        sizes = dict.fromkeys(sizes, (60 * scale, 40 * scale))
    if model.draws_factors:
        sizes |= dict.fromkeys(model.factor_by_id, (FACTOR_SIDE * scale,) * 2)
    return replace(document, positions={}).with_positions(
        arrange(sizes, model.edges, model.directed, watch)
    )


def placed(document: Document, scale: float = 1, watch: Watch = UNWATCHED) -> Document:
    """The document, laid out if any variable has no position."""
    model = document.model
    needed = [
        *model.variable_by_id,
        *(model.factor_by_id if model.kind is Kind.FORNEY_GRAPH else ()),
    ]
    complete = all(id in document.positions for id in needed)
    return document if complete else laid_out(document, scale, watch)


class WithRoomForCards(Mapping[int, Point]):
    """A drawing made for smaller nodes, enlarged when first looked at: a query never needs it."""

    def __init__(self, drawn: Mapping[int, Point], model: Model) -> None:
        self._drawn, self._model = drawn, model

    @cached_property
    def _centres(self) -> dict[int, Point]:
        return spread(self._drawn, _card_sizes(self._model))

    def __getitem__(self, id: int) -> Point:
        return self._centres[id]

    def __iter__(self) -> Iterator[int]:
        return iter(self._drawn)

    def __len__(self) -> int:
        return len(self._drawn)

    def __repr__(self) -> str:
        return repr(self._centres)


def tree_positions(sizes: Mapping[int, Size], edges: Sequence[tuple[int, int]]) -> dict[int, Point]:
    """A forest hanging from the middle of each tree, with room on its edges for labels."""
    import networkx as nx

    forest, hanging = nx.Graph(edges), []
    for part in nx.connected_components(forest):
        # The ends of a longest path are the farthest from any node, and from each other.
        *_nearer, end = nx.single_source_shortest_path_length(forest, min(part))
        *_nearer, other_end = nx.single_source_shortest_path_length(forest, end)
        path = nx.shortest_path(forest, end, other_end)
        hanging += nx.bfs_edges(forest, path[len(path) // 2])
    roomy = {key: (width + 1.6 * GAP, height + GAP) for key, (width, height) in sizes.items()}
    return arrange(roomy, hanging, directed=True)
