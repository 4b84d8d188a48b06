"""Drawing a cluster graph with the canvas's tools."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from PySide6.QtCore import QPointF

from pgmstudio.explain.diagrams import for_stepping, tree_diagram
from pgmstudio.formats.typed.names import read_variables
from pgmstudio.graphs.layout import arrange
from pgmstudio.graphs.sketches import sketch_of
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.i18n import _
from pgmstudio.inference.converting import usual_clique_tree
from pgmstudio.model.document import Document, Point
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.model import Model
from pgmstudio.model.selection import Selection
from pgmstudio.model.sketch import Cluster, Sketch

_ROOM_FOR_A_CLUSTER = (150, 90)


def tree_sketch(document: Document) -> Sketch:
    """The usual clique tree, to edit into one's own."""
    model, tree = document.model, usual_clique_tree(document.model)
    positions = tree_diagram(model, tree, range(1, len(tree.scopes) + 1)).positions or {}
    homes = zip(model.factors, tree.factor_homes, strict=True)
    return Sketch(
        {number: Cluster(scope, positions[-number]) for number, scope in enumerate(tree.scopes, 1)},
        {(min(a, b) + 1, max(a, b) + 1): sepset for a, b, sepset in tree.links if sepset},
        {factor.id: home + 1 for factor, home in homes if home is not None},
    ).within(model)  # A model with no variables has one empty clique.


class SketchDrawing(Drawing):
    @property
    def document(self) -> Document:
        """As it is stepped through, where clusters may hold a large rule's hidden variables."""
        return for_stepping(self.session.document)

    @property
    def model(self) -> Model:
        return self.document.model

    @property
    def sketch(self) -> Sketch:
        return sketch_of(self.document)

    def edit(self, text: str, change: Callable[[Sketch], Sketch], gesture: object = None) -> bool:
        def edit(document: Document) -> Document:
            return replace(document, sketch=self._own(change(self.sketch)))

        if gesture is None:
            return self.session.long_edit(text, lambda document, _watch: edit(document))
        return self.session.edit(text, edit, gesture)

    def _own(self, sketch: Sketch) -> Sketch:
        if len(self.model.variables) > len(self.session.model.variables):
            raise ModelError(
                _(
                    "This model has a rule too large for a table, which is stepped through in "
                    "small pieces. Their clusters can be run, but not edited."
                )
            )
        if self.session.model is not self.session.source.model:
            raise ModelError(
                _(
                    "This model is derived from the one drawn, so its clusters cannot be kept. "
                    "Choose a view, then “Make it a model”."
                )
            )
        return sketch

    def _ids(self, text: str) -> tuple[int, ...]:
        return tuple(variable.id for variable in read_variables(self.model, text))

    def drop_hint(self, source: int) -> str:
        return _("drop for a new cluster")

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        at = self.free_spot() if at is None else at
        position = self.stored(at)

        def commit(text: str) -> bool:
            number = self.sketch.next_number

            def change(sketch: Sketch) -> Sketch:
                sketch = sketch.with_cluster(number, Cluster(self._ids(text), position))
                return (
                    sketch.linked(-joined_to, number)
                    if joined_to and -joined_to in sketch.clusters
                    else sketch
                )

            if text and not self.edit(_("Add cluster"), change):
                return False
            self.session.select(Selection((-number,) * bool(text)))
            return True

        self.canvas.type_at(around(at, 190, 30), _("Its variables: A, B, C"), "", commit)

    def add_note(self, at: QPointF | None = None) -> None:
        self.canvas.notify(_("Notes stand among the variables. Add one in Query."))

    def rename(self, item: NodeItem) -> None:
        number, variables = -item.key, self.model.variable_by_id
        cluster = self.sketch.clusters[number]

        def commit(text: str) -> bool:
            return self.edit(
                _("Edit cluster"),
                lambda s: s.with_cluster(number, cluster._replace(variables=self._ids(text))),
            )

        text = ", ".join(variables[id].name for id in cluster.variables)
        self.canvas.type_at(item.title_rect(), _("Its variables: A, B, C"), text, commit)

    def check_edge(self, source: int, target: int) -> None:
        self.sketch.check_link(-source, -target)

    def join(self, sources: Sequence[int], target: int) -> None:
        def change(sketch: Sketch) -> Sketch:
            for source in sources:
                sketch = sketch.linked(-source, -target)
            return sketch

        if max([*sources, target]) < 0:
            self.edit(_("Connect"), change)

    def _place(self, text: str, positions: Mapping[int, Point], gesture: object = None) -> None:
        def change(sketch: Sketch) -> Sketch:
            moved = {
                n: c._replace(position=positions.get(n, c.position))
                for n, c in sketch.clusters.items()
            }
            return replace(sketch, clusters=moved)

        self.edit(text, change, gesture)

    def move(self, centres: Mapping[int, QPointF], gesture: object = None) -> None:
        self._place(
            _("Move"), {-key: self.stored(centre) for key, centre in centres.items()}, gesture
        )

    def lay_out(self) -> None:
        sketch = self.sketch

        def deliver(outcome: dict[int, Point] | Error) -> None:
            if not isinstance(outcome, Error):
                self._place(_("Lay out"), outcome)
                self.canvas.fit()

        sizes = dict.fromkeys(sketch.clusters, _ROOM_FOR_A_CLUSTER)
        self._layout_job.start(
            lambda watch: arrange(sizes, list(sketch.sepsets), False, watch), deliver
        )

    def delete(self) -> None:
        nodes, edges, _notes = self.session.selection
        self.edit(
            _("Delete"),
            lambda sketch: sketch.without({-key for key in nodes}, [(-a, -b) for a, b in edges]),
        )
