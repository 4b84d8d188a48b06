"""From the open document and a scene to a figure."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pgmstudio.explain.diagrams import for_stepping, own_layout
from pgmstudio.graphs.diagrams import Diagram, drawn_diagram, folded
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.reel import Reel
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.model.document import Document, Point
from pgmstudio.model.model import Kind

_MOST_SHRUNK_NODES = 200
_LEAST_GAP, _GAP_FOR_WIRES, _GAP_FOR_BUBBLES = 20, 50, 110


class Scene(NamedTuple):
    """Which diagram to show. In `steps`, nodes follow the document's style for stepping.

    A `preview` is drawn in place of the open document, and its nodes cannot be touched.
    """

    diagram: Callable[[Document], Diagram] = drawn_diagram
    steps: bool = False
    preview: Document | None = None


class Draft(NamedTuple):
    """All of a figure that needs neither Qt nor the camera, and so can be made on any thread."""

    scene: Scene
    document: Document
    diagram: Diagram
    source: Document | None = None
    on_reel: bool = False


def _draft(scene: Scene, source: Document, shown: Document, folds: bool) -> Draft:
    if preview := scene.preview:
        return Draft(scene, preview, scene.diagram(preview))
    document = for_stepping(shown) if scene.steps else shown
    diagram = scene.diagram(document)
    if diagram.of_clusters:
        return Draft(scene, document, diagram)
    if document is not shown or (source.plates and not folds):
        document = replace(document, positions=own_layout(document.model), notes={})
        return Draft(scene, document, replace(diagram, transient=True))
    if source.slices:
        return Draft(scene, replace(document, positions={}), diagram, on_reel=True)
    return Draft(scene, document, folded(diagram) if folds else diagram, source)


class Builder:
    def __init__(self, session: Session, preferences: Preferences, reel: Reel) -> None:
        self._session, self._preferences, self._reel = session, preferences, reel
        self.moved: dict[int, Point] = {}
        """Where the user has dragged the nodes of a transient diagram."""
        self._moved_among: frozenset[int] = frozenset()

    def circles(self, scene: Scene) -> bool:
        style = self._session.document.style
        if self._session.model.kind is Kind.FORNEY_GRAPH:
            return True
        return style.circles_in_steps if scene.steps else style.circles

    def _folds(self, scene: Scene) -> bool:
        return self._session.folded and not scene.steps

    def drafting(self, scene: Scene) -> Callable[[], Draft]:
        session = self._session
        return partial(_draft, scene, session.source, session.document, self._folds(scene))

    def build(self, draft: Draft) -> Figure:
        scene, document, diagram, source, on_reel = draft
        circles, scale = self.circles(scene), self._preferences.type_scale
        if scene.preview:
            figure = Figure(document, diagram, circles, scale)
            figure.nodes.freeze()
            return figure
        if on_reel:
            diagram = self._reel.cut(diagram, scale, unrolled=not self._folds(scene))
            return Figure(document, diagram, circles, scale)
        self._reel.put_away()
        diagram = self._as_dragged(diagram) if diagram.transient else diagram
        figure = Figure(document, diagram, circles, scale, source)
        if self._preferences.presenting and (most := _uncrowded_scale(figure, scene.steps)) < scale:
            return Figure(document, diagram, circles, most, source)
        return figure

    def _as_dragged(self, diagram: Diagram) -> Diagram:
        keys = frozenset(node.key for node in diagram.nodes)
        self.moved, self._moved_among = (self.moved if keys == self._moved_among else {}), keys
        return replace(diagram, positions={**diagram.positions, **self.moved})


def _uncrowded_scale(figure: Figure, steps: bool) -> float:
    """The drawing was made for smaller type, so its nodes grow only while they stay apart."""
    if len(figure.nodes) > _MOST_SHRUNK_NODES:
        return figure.scale
    has_bubbles = figure.is_wired and (steps or figure.diagram.transient)
    gap = _GAP_FOR_WIRES if figure.is_wired else _LEAST_GAP
    gap = _GAP_FOR_BUBBLES if has_bubbles else gap
    return max(1, figure.scale * figure.elbow_room(gap))
