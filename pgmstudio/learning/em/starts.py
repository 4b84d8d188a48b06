"""Where EM starts. Tables that treat a hidden variable's states alike would do so for ever."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from enum import StrEnum

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.learning.em.entries import Entries
from pgmstudio.learning.em.rows import hidden_in
from pgmstudio.learning.estimates import Prior, normalised
from pgmstudio.learning.noisy_fit import free_causes
from pgmstudio.learning.pooling import Pool
from pgmstudio.learning.tables import Cases, family
from pgmstudio.model.data import Data
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import template_of
from pgmstudio.model.noisy import Deterministic, NoisyMax
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.walks import breadth_first
from pgmstudio.model.watch import Watch

_RANDOM_EVENNESS = 2.0
"""The Dirichlet parameter of a random row: far from uniform, but seldom near 0."""


class Start(StrEnum):
    AUTO = "auto"
    CURRENT = "current"
    COUNTS = "counts"
    RANDOM = "random"
    UNIFORM = "uniform"


def _informed(tables: Collection[Factor], seen: set[int]) -> set[int]:
    """The variables that are seen, or have a descendant that is."""
    parents: dict[int, set[int]] = {}
    for table in tables:
        parents.setdefault(table.ids[-1], set()).update(map(template_of, table.ids))
    return {id for id, _child in breadth_first(seen, parents.__getitem__)}


class Starts:
    """Only the `free` tables are learnt. The rest are deterministic, or no data bear on them."""

    def __init__(self, entries: Entries, data: Data) -> None:
        self._entries, self._data, tables = entries, data, entries.tables.values()
        unseen = {variable.id for variable in hidden_in(entries.document, data)}
        seen = entries.document.model.variable_by_id.keys() - unseen
        informed, variables = _informed(tables, seen), entries.document.variables.values()
        self.hidden = [v for v in variables if v.id in informed and v.id in unseen]
        self.uninformed = [v for v in variables if v.id not in informed]
        for table in tables:
            if isinstance(table.kind, Deterministic) and not table.kind.filled:
                message = _("Choose every outcome of {title} first; EM keeps it as it is.")
                raise ModelError(message.format(title=table.title))
        self.free = [
            t for t in tables if t.ids[-1] in informed and not isinstance(t.kind, Deterministic)
        ]
        self.kept = entries.current()
        """The current tables, with any faulty row rescaled."""
        for table in tables:
            if table.faulty_rows.size:
                entries.rows(self.kept, table.id)[:] = normalised(table.rows)

    @property
    def finished(self) -> bool:
        return all(table.kind.filled and not table.faulty_rows.size for table in self.free)

    def symmetric(self, numbers: Floats) -> list[Variable]:
        """The hidden variables with two states that no other variable's table tells apart."""
        effects: dict[int, list[Floats]] = {v.id: [] for v in self.hidden}
        for table in self._entries.tables.values():
            for axis, id in enumerate(map(template_of, table.ids)):
                if id in effects and id != table.ids[-1]:
                    values = numbers[self._entries.places[table.id]].reshape(table.shape)
                    effects[id].append(np.moveaxis(values, axis, 0).reshape(table.shape[axis], -1))
        return [
            v
            for v in self.hidden
            if len(np.unique(np.hstack(effects[v.id]), axis=0)) < len(v.states)
        ]

    def with_tables(self, tables: Mapping[int, Factor]) -> Floats:
        numbers = self.kept.copy()
        for id, table in tables.items():
            numbers[self._entries.places[id]] = table.kind.entries
        return numbers

    def tables(self, start: Start, random: np.random.Generator, watch: Watch) -> dict[int, Factor]:
        """The free ones. Where a hidden variable leaves no counts, they are random."""
        entries, tables = self._entries, {}
        if start is Start.CURRENT:
            if not self.finished:
                entries.document.all_tables.require_filled()
            return {table.id: table for table in self.free}
        counts: Mapping[int, Floats | Cases] = {}
        if start is Start.COUNTS:
            counts = Pool(entries.document, self._data).counts(watch=watch)
        hidden = {variable.id for variable in self.hidden}
        for table in watch.over(self.free):
            if table.id in counts and hidden.isdisjoint(map(template_of, table.ids)):
                kind = family(table, counts[table.id], Prior(pseudo_count=1), watch).kind
            else:
                kind = _drawn(table, None if start is Start.UNIFORM else random)
            tables[table.id] = replace(table, kind=kind)
        return tables


def _drawn(table: Factor, random: np.random.Generator | None) -> Table | NoisyMax:
    """Uniform, without a generator. A noisy node stays one, or the first M step could lose."""

    def rows(count: int) -> Floats:
        shape = (count, table.shape[-1])
        return normalised(random.gamma(_RANDOM_EVENNESS, size=shape) if random else np.ones(shape))

    rule = table.kind
    if not isinstance(rule, NoisyMax):
        return Table(rows(table.size // table.shape[-1]))
    free = free_causes(rule)
    new = dict(zip(free, map(tuple, rows(len(free)).tolist()), strict=True))
    effects = tuple(
        tuple(new.get((parent, state), row) for state, row in enumerate(own))
        for parent, own in enumerate(rule.effects)
    )
    return replace(rule, effects=effects, leak=new[None])
