"""A data set beside a document: matched to its variables, and following their renames."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pgmstudio.model import edits
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.errors import NeedsDiscrete
from pgmstudio.model.ids import template_of
from pgmstudio.model.match import Match
from pgmstudio.model.matching import Matching
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

if TYPE_CHECKING:
    from pgmstudio.model.document import Document


def matching(dataset: Dataset, document: "Document | None") -> Matching:
    """Where there are no variables, the columns suggest them."""
    if document is None or not document.variables:
        return Matching.own(dataset)
    return to_variables(dataset, document)


def to_variables(dataset: Dataset, document: "Document") -> Matching:
    """In a plate, a column is named after a copy, X[2], or after X for the first copy."""
    if document.is_gaussian:
        raise NeedsDiscrete
    model = document.model if document.slices else document.unrolled
    templates = {name: variable.id for name, variable in document.variables.items()}
    return Matching(dataset, model.variables.values(), templates, bool(document.slices))


def after_renames(document: "Document", model: Model) -> Dataset | None:
    """The document's data, reading as before once `model` has taken over."""
    data, before, now = document.data, document.model.variable_by_id, model.variable_by_id
    if data is None or document.is_gaussian:
        return data
    renamed = {
        id: now[id].name
        for id, old in before.items()
        if id in now and (old.name, old.label) != (now[id].name, now[id].label)
    }
    for match, variable in _columns_of(document, data, renamed):
        id = template_of(variable.id)
        name = renamed[id] + variable.name.removeprefix(before[id].name)
        told = None if name == match.column.name else name
        data = data.with_reading(match.column.name, replace(match.reading, variable=told))
    for id, name in renamed.items():
        truth = data.truth
        if truth and (twin := truth.variables.get(before[id].name)) and name not in truth.variables:
            retitled = edits.retitle(truth.model, twin.id, "name", name)
            data = replace(data, truth=truth.with_model(retitled))
    return data


def after_restating(
    document: "Document",
    ids: Collection[int],
    states: Sequence[str],
    sources: Sequence[int | None],
    watch: Watch = UNWATCHED,
) -> Dataset | None:
    """As for `Document.with_states`. Cells of a state that goes become unknown, not missing."""
    if (data := document.data) is None:
        return None
    names = dict(zip(sources, states, strict=True))
    for match, variable in _columns_of(document, data, ids):
        told = dict(match.reading.states)
        for value, state in zip(match.values, match.states.tolist(), strict=True):
            if state >= 0 and names.get(state) != variable.states[state]:
                told[value] = names.get(state, value)
        told = {value: name for value, name in told.items() if name != value or name in states}
        reading = replace(match.reading, states=told, cuts=match.cuts)
        data = data.with_reading(match.column.name, reading)
    for id in ids:
        old, truth = document.model.variable_by_id[id], data.truth
        twin = truth.variables.get(old.name) if truth else None
        only_renamed = len(sources) == len(old.states) and None not in sources
        if truth and twin and twin.states == old.states and only_renamed:
            data = replace(data, truth=truth.with_states(twin.id, states, sources, watch))
    return data


def _columns_of(
    document: "Document", data: Dataset, ids: Collection[int]
) -> list[tuple[Match, Variable]]:
    matches = matching(data, document).matches if ids else []
    return [(m, m.variable) for m in matches if m.variable and template_of(m.variable.id) in ids]
