"""The arrays under a figure. They need no font, so any thread may make them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pgmstudio.graphs.diagrams import Diagram, Node
from pgmstudio.gui.canvas.edges import Edges
from pgmstudio.gui.canvas.floating import places
from pgmstudio.gui.canvas.nodes import Nodes
from pgmstudio.model.document import Document

_MOST_AVOIDED_NODES = 1000


class Skeleton:
    """It serves one figure, which changes it. Unless it `is_small`, every node has its place."""

    def __init__(
        self,
        document: Document,
        diagram: Diagram,
        circles: bool,
        scale: float = 1,
        source: Document | None = None,
    ) -> None:
        """`source`, if given, brings its plates or boxes, and the names that folded nodes go by."""
        self.document, self.diagram, self.circles, self.scale = document, diagram, circles, scale
        self.source = source or replace(document, frames={})
        positions = {**document.positions, **diagram.positions}
        self.nodes = Nodes(document, diagram, circles, self.source, positions, scale)
        self.edges = Edges(diagram.edges, self.nodes)
        self.floating = [node for node in diagram.nodes if node.floats or node.key not in positions]
        self.is_small = len(self.nodes) <= _MOST_AVOIDED_NODES
        if not self.is_small:
            self.place_roughly(self.floating)

    def place_roughly(self, floating: Sequence[Node]) -> None:
        for group in in_placing_order(floating):
            found = places(group, self.nodes, self.document.model, one_try=True)
            self.nodes.move_many([node.key for node in group], found[:, 0])


def in_placing_order(floating: Sequence[Node]) -> Iterator[list[Node]]:
    """Those with several members, with one, and with none."""
    among = [node for node in floating if len(node.members) > 1]
    rest = [node for node in floating if len(node.members) < 2]
    return filter(None, (among, [n for n in rest if n.members], [n for n in rest if not n.members]))
