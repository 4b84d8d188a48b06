"""Drawing a sequence from a dynamic network."""

import math
from collections.abc import Collection

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.engine.program import require_memory
from pgmstudio.inference.options import generator
from pgmstudio.model.cycles import ordered_components
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.slice_edits import slices_of, with_observed
from pgmstudio.model.slices import MAX_SLICES, Role
from pgmstudio.model.tracks import GAP, States, Track
from pgmstudio.model.watch import UNWATCHED, Watch

_CHUNK_DRAWS = 2**20


def drawn(
    document: Document, random: np.random.Generator, watch: Watch = UNWATCHED
) -> dict[int, States]:
    """Each variable's state in each slice, or one state if it is outside time."""
    from pgmstudio.inference.sequences.kernels import draw

    model, slices = document.model, slices_of(document)
    document.all_tables.require_finished()
    order = [id for [id] in ordered_components(model)]
    require_memory(slices.length * len(order) // 2)
    column = {id: number for number, id in enumerate(order)}
    once = {id for id, role in slices.outside.items() if role is not Role.TERMINAL}
    rows = np.full((2 + max((at for at, _f in slices.transitions), default=0), len(order)), -1)
    tables: list[tuple[int, ...]] = []
    parents: list[tuple[int, ...]] = []
    cumulative, size = [np.empty(0)], 0
    for id in order:
        for start, table in slices.tables(model, id):
            rows[start : 1 if id in once else None, column[id]] = len(tables)
            tables.append((size, table.shape[-1], len(parents), len(parents) + len(table.parents)))
            for axis, key in enumerate(table.ids[:-1]):
                lag = MAX_SLICES if key in once else copy_number(key)
                parents.append((column[template_of(key)], lag, math.prod(table.shape[axis + 1 :])))
            cumulative.append(table.rows.cumsum(axis=1).ravel())
            size += table.size
    arrays = (
        rows,
        np.array(tables, np.int64).reshape(-1, 4),
        np.array(parents, np.int64).reshape(-1, 3),
        np.concatenate(cumulative),
    )
    states = np.zeros((slices.length, len(order)), np.int16)
    step = _CHUNK_DRAWS // max(1, len(order)) + 1
    for first in range(0, slices.length, step):
        watch.check(first / slices.length)
        draw(first, random.random((min(step, slices.length - first), len(order))), *arrays, states)
    kept = {Role.REPEATED: slice(None), Role.TERMINAL: slice(-1, None)}
    return {
        id: states[kept.get(slices.role(id), slice(1)), column[id]] for id in model.variable_by_id
    }


def simulated(
    document: Document,
    seed: int | None = None,
    observed: Collection[int] | None = None,
    gap_share: float = 0.0,
    watch: Watch = UNWATCHED,
) -> Document:
    """The document with a new truth, and with observations of it in place of all its evidence.

    Unless told, it observes the variables that are observed now, or else the sensors.
    """
    if not 0 <= gap_share <= 1:
        raise ModelError(_("The share of gaps is from 0 to 1."))
    random, slices = generator(seed), slices_of(document)
    truth = drawn(document, random, watch)
    wanted = (
        ([*slices.observed] or slices.sensors(document.model)) if observed is None else observed
    )
    tracks = {
        id: Track(np.where(random.random(slices.length) < gap_share, GAP, truth[id]))
        for id in truth
        if id in wanted
    }
    return with_observed(
        document.without_findings(), tracks, {id: Track(states) for id, states in truth.items()}
    )
