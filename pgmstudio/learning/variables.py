"""Edits that make variables from columns, or read a column another way."""

import math
from collections.abc import Collection
from dataclasses import replace

from pgmstudio.graphs.geometry import card_size
from pgmstudio.graphs.spacing import GAP
from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.bins import bin_names, cuts_named, number_in
from pgmstudio.model.dataset import Dataset, Reading
from pgmstudio.model.document import Document
from pgmstudio.model.errors import DataError
from pgmstudio.model.following import to_variables
from pgmstudio.model.ids import template_of
from pgmstudio.model.match import Match
from pgmstudio.model.matching import Matching
from pgmstudio.model.watch import UNWATCHED, Watch


def first_number(matching: Matching) -> int | None:
    """0 or 1, if every unknown value is the number of a state, counting from there."""
    faulty = [match for match in matching.matches if len(match.unknown)]
    for first in (0, 1) if faulty else ():
        if all(_numbers_states(match, first) for match in faulty):
            return first
    return None


def _numbering(match: Match, first: int) -> dict[str, str]:
    states = match.variable.states if match.variable else ()
    return {str(number): state for number, state in enumerate(states, first)}


def _numbers_states(match: Match, first: int) -> bool:
    numbering = _numbering(match, first)
    none_named = not match.counts[match.states >= 0].any()
    return none_named and all(match.values[value] in numbering for value in match.unknown)


def numbered(matching: Matching, first: int) -> Dataset:
    readings = {
        m.column.name: replace(m.reading, states={**_numbering(m, first), **m.reading.states})
        for m in matching.matches
        if len(m.unknown)
    }
    return matching.dataset.with_readings(readings)


def with_variables(
    document: Document, columns: Collection[str], scale: float = 1, watch: Watch = UNWATCHED
) -> Document:
    """New variables lie in rows below the others. A column of many numbers is binned first."""
    data, model, names = _data_of(document), document.model, set(columns)
    matches = [m for m in to_variables(data, document).matches if m.column.name in names]
    own = [replace(m, reading=m.own_reading, variable=None) for m in watch.over(matches)]
    data = data.with_readings({match.column.name: match.reading for match in own})
    added = [match.own_variable(0) for match in watch.over(own)]
    model = edits.add_variables(model, watch.over(added))
    grown = replace(document.with_model(model), data=data)
    if not added:
        return grown
    new = [model.variables[variable.name] for variable in added]
    width, height = ((max(side) + GAP) * scale for side in zip(*map(card_size, new), strict=True))
    across = math.ceil(math.sqrt(len(new) * 1.3 * height / width))
    left = min((x for x, _y in document.positions.values()), default=0)
    top = max((y + 1.5 * height for _x, y in document.positions.values()), default=0)
    return grown.with_positions(
        {
            v.id: (left + at % across * width, top + at // across * height)
            for at, v in enumerate(new)
        }
    )


def with_reading(
    document: Document, column: str, reading: Reading, watch: Watch = UNWATCHED
) -> Document:
    """Read a column another way. Its variable gains any state that this names.

    New cuts rename the states of a variable whose states were the bins, or the numbers themselves.
    """
    data = _data_of(document)
    matching = to_variables(data, document)
    for other in matching.matches:
        if other.column.name == column:
            match = other
        elif other.variable and other.variable.name == reading.variable:
            data = data.with_reading(other.column.name, replace(other.reading, variable=""))
    if reading.variable != match.reading.variable or match.variable is None:
        return replace(document, data=data.with_reading(column, reading))
    old, id = match.variable.states, template_of(match.variable.id)
    told = (name for text, name in reading.states.items() if name != match.reading.states.get(text))
    states = tuple(dict.fromkeys([*old, *filter(None, told)]))
    if reading.cuts != match.cuts:
        if cuts_named(old) or not any(math.isnan(number_in(state)) for state in old):
            gaps = {text: name for text, name in reading.states.items() if not name}
            reading = replace(reading, states=gaps)
            states = replace(match, reading=reading, variable=None).own_variable(id).states
        elif len(reading.cuts) + 1 == len(old):
            in_order = dict(zip(bin_names(reading.cuts), old, strict=True)) if reading.cuts else {}
            reading = replace(reading, states={**reading.states, **in_order})
    if states != old:
        sources = [at if at < len(old) else None for at in range(len(states))]
        document = document.with_states(id, states, sources, watch)
    return replace(document, data=data.with_reading(column, reading))


def _data_of(document: Document) -> Dataset:
    if document.data is None:
        raise DataError(_("There are no data yet."))
    return document.data
