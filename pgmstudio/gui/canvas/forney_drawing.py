"""Drawing a Forney graph: nodes are factors, and an edge between two of them is a variable."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF

from pgmstudio.gui.canvas.drawing import Drawing
from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.gaussian_wiring import as_dragged, dragged_dimension
from pgmstudio.model.model import Model
from pgmstudio.model.rules import Equality

_BITS = ("0", "1")


def _with_edge(document: Document, name: str, factors: Sequence[int]) -> Model:
    """An edge from an equality node takes the states of the node's other edges."""
    model = document.model
    if not model.factor_by_id.keys() >= set(factors):
        raise ModelError(_("Reopen this box to join something to it."))
    ends = [model.factor_by_id[id] for id in factors]
    states = next(
        (f.variables[0].states for f in ends if isinstance(f.kind, Equality) and f.variables), _BITS
    )
    start, end = factors[0], factors[1] if len(factors) > 1 else None
    dimension = dragged_dimension(model, start, end) if document.is_gaussian else 0
    id, model = model.next_id, edits.add_variable(model, name, states, dimension)
    for factor in factors:
        model = edits.connect(model, factor, id)
    return as_dragged(document.model, model, start, end)


class ForneyDrawing(Drawing):
    def _is_factor(self, key: int | None) -> bool:
        return key in self.session.model.factor_by_id

    def drop_hint(self, source: int) -> str:
        return _("drop for a half-edge") if self._is_factor(source) else _("drop for a new node")

    def add_node(self, at: QPointF | None = None, joined_to: int | None = None) -> None:
        at = self.free_spot() if at is None else at
        if joined_to is not None and self._is_factor(joined_to):
            self._add_edge([joined_to], at)
        else:
            self.add_factor([] if joined_to is None else [joined_to], at)

    def _add_edge(self, factors: Sequence[int], at: QPointF) -> None:
        position = self.stored(at)

        def add(document: Document, id: int, name: str) -> Document:
            model = _with_edge(document, name, factors)
            return document.with_model(model).with_positions({id: position})

        self._name_variable(_("Add edge"), at, add, stem="x")

    def check_edge(self, source: int, target: int) -> None:
        if self._is_factor(source) and self._is_factor(target):
            document = self.session.source
            _with_edge(document, edits.unused_name(document.variables), [source, target])
        else:
            super().check_edge(source, target)

    def join(self, sources: Sequence[int], target: int) -> None:
        nodes = self.canvas.figure.nodes
        if len(sources) == 1 and all(
            self._is_factor(key) and key in nodes for key in (*sources, target)
        ):
            self._add_edge(
                [sources[0], target],
                (nodes[sources[0]].rect.center() + nodes[target].rect.center()) / 2,
            )
        else:
            super().join(sources, target)
