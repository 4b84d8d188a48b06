"""Plates, boxes and changes of notation, for scripts."""

from collections.abc import Iterable
from numbers import Real

from pgmstudio.api.asking import Names, factor_at, ids_of
from pgmstudio.i18n import _
from pgmstudio.inference.converting import converted
from pgmstudio.inference.derived import derived
from pgmstudio.inference.sequences.stretch import unrolled_whole
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.frames import Frame
from pgmstudio.model.model import Kind


def with_plate(model: Document, name: str, count: int, variables: Names) -> Document:
    """Repeat these variables `count` times. Queries name the copies X[1], X[2], and so on."""
    if model.model.kind is Kind.FORNEY_GRAPH:
        raise ModelError(_("A Forney graph has boxes, not plates."))
    if not (isinstance(count, Real) and count % 1 == 0):
        raise ModelError(_("“count” is a whole number, not {given!r}.").format(given=count))
    members = frozenset(ids_of(model.model, variables))
    return model.with_frame(model.model.next_id, Frame(name, members, int(count)))


def close_box(
    model: Document, factors: Iterable[int], name: str = "g", maximise: bool = False
) -> Document:
    """A Forney graph with these factors, given by index, replaced by their summary."""
    if model.model.kind is not Kind.FORNEY_GRAPH:
        raise ModelError(_("Only a Forney graph has boxes; convert the model first."))
    members = frozenset(factor_at(model, index).id for index in factors)
    box = Frame(name, members, closed=True, maximises=maximise)
    return convert(model.with_frame(model.model.next_id, box), "forney")


def convert(model: Document, view: str) -> Document:
    """The same distribution as a new model: `moral`, `factor`, `forney` or `clique-tree`."""
    return converted(derived(unrolled_whole(model) if model.slices else model), view)
