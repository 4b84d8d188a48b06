"""From the open document and a scene to a figure."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pgmstudio.explain.diagrams import for_stepping, own_layout
from pgmstudio.graphs.diagrams import Diagram, drawn_diagram, folded
from pgmstudio.gui.canvas.figure import Figure
from pgmstudio.gui.canvas.reel import Cut, Reel
from pgmstudio.gui.canvas.skeleton import Skeleton
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.model.document import Document, Point
from pgmstudio.model.model import Kind

_MOST_SHRUNK_NODES = 200
_LEAST_GAP, _GAP_FOR_WIRES, _GAP_FOR_BUBBLES = 20, 50, 110


class Scene(NamedTuple):
    """Which diagram to show. In `steps`, nodes follow the document's style for stepping.

    A `preview` is drawn in place of the open document, and its nodes cannot be touched.
    A `large` scene is planned on a worker, however small the document is.
    """

    diagram: Callable[[Document], Diagram] = drawn_diagram
    steps: bool = False
    preview: Document | None = None
    large: bool = False


class Draft(NamedTuple):
    """What is to be drawn, wherever the camera is."""

    scene: Scene
    document: Document
    diagram: Diagram
    source: Document | None = None
    on_reel: bool = False


class Plan(NamedTuple):
    """All of a figure that any thread can make."""

    draft: Draft
    skeleton: Skeleton
    cut: Cut | None
    transient_keys: frozenset[int] | None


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
        self._moved_among: frozenset[int] | None = None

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

    def planning(self, scene: Scene) -> Callable[[Draft], Plan]:
        """Choices and the camera are read now, so that any thread can make the plan."""
        circles, scale = self.circles(scene), self._preferences.type_scale
        cutting = self._reel.cutting(scale, unrolled=not self._folds(scene))
        moved, moved_among = dict(self.moved), self._moved_among

        def plan(draft: Draft) -> Plan:
            diagram, cut, keys = draft.diagram, None, None
            if draft.on_reel:
                cut = cutting()
                diagram = cut.strip.cut(diagram, cut.times, folded=not cut.scrolls)
            elif diagram.transient and not scene.preview:
                keys = frozenset(node.key for node in diagram.nodes)
                if keys == moved_among:
                    diagram = replace(diagram, positions={**diagram.positions, **moved})
            skeleton = Skeleton(draft.document, diagram, circles, scale, draft.source)
            return Plan(draft, skeleton, cut, keys)

        return plan

    def build(self, plan: Plan) -> Figure:
        (scene, document, _uncut, source, on_reel), figure = plan.draft, Figure(plan.skeleton)
        if scene.preview:
            figure.nodes.freeze()
            return figure
        self._reel.load(plan.cut)
        if plan.transient_keys not in (None, self._moved_among):
            self.moved, self._moved_among = {}, plan.transient_keys
        may_shrink = self._preferences.presenting and not on_reel
        if may_shrink and (most := _uncrowded_scale(figure, scene.steps)) < figure.scale:
            return Figure(Skeleton(document, figure.diagram, figure.circles, most, source))
        return figure


def _uncrowded_scale(figure: Figure, steps: bool) -> float:
    """The drawing was made for smaller type, so its nodes grow only while they stay apart."""
    if len(figure.nodes) > _MOST_SHRUNK_NODES:
        return figure.scale
    has_bubbles = figure.is_wired and (steps or figure.diagram.transient)
    gap = _GAP_FOR_WIRES if figure.is_wired else _LEAST_GAP
    gap = _GAP_FOR_BUBBLES if has_bubbles else gap
    return max(1, figure.scale * figure.elbow_room(gap))
