"""The ranges of ids. A model's own are below `OWN`; derived things get theirs by arithmetic."""

from collections.abc import Sequence

OWN = 2**29
_COPY = 2**31
_INDEX_BASE = 2**18


def copy_id(template: int, indices: Sequence[int]) -> int:
    """Indices count from 0, outermost plate first. The first copy keeps its template's id."""
    id, step = template, _COPY
    for index in indices:
        id, step = id + step * index, step * _INDEX_BASE
    return id


def template_of(id: int) -> int:
    return id % _COPY if id >= 0 else id


def copy_number(id: int) -> int:
    """The index of a copy that has only one, such as its time slice."""
    return id // _COPY


def copy_indices(id: int) -> list[int]:
    """As given to `copy_id`, less any zeros at the end."""
    code, indices = id // _COPY, []
    while code:
        code, index = divmod(code, _INDEX_BASE)
        indices.append(index)
    return indices


def normaliser_id(family: int) -> int:
    """For the chain component whose first variable has this table."""
    return family + OWN


def note_key(id: int) -> int:
    """Notes share the canvas with nodes, so their keys lie apart from any node's."""
    return 2 * OWN + id
