"""Counting a network's families in data. A table shared by plates or time slices pools its uses."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.flat import places
from pgmstudio.learning.counts import Codes, Counter
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.tables import Cases, Fit, learned
from pgmstudio.model.data import MISSING, Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.noisy import NoisyMax
from pgmstudio.model.slices import Role, Slices
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch


class Uses(NamedTuple):
    """Each time that the data use a table, in order: its variables' states, and the data's row."""

    states: Codes
    rows: NDArray[np.intp]


class Pool:
    """`tables` are those of `document.all_tables` with no `hidden` variable: one with no column."""

    def __init__(self, document: Document, data: Data) -> None:
        document.model.require_discrete()
        if not document.model.directed:
            raise ModelError(_("Counting gives the tables of a Bayesian network only."))
        self.document, self.data = document, data
        self._copies: dict[int, list[Factor]] = defaultdict(list)
        for copy in (document.all_tables if document.slices else document.unrolled).factors:
            if copy.ids[-1] in data.index:
                self._copies[template_of(copy.id)].append(copy)
        place = places(document.model)
        tables = sorted(document.all_tables.factors, key=lambda f: (place[f.ids[-1]], f.id))
        shown = set(map(template_of, data.index))
        self.hidden = [v for v in document.variables.values() if v.id not in shown]
        self.tables = {t.id: t for t in tables if shown.issuperset(map(template_of, t.ids))}
        self.suffices = self._parents_are_known()
        """Whether every known value has known parents. Only then does the likelihood split."""

    def _parents_are_known(self) -> bool:
        if not self.document.slices and not any(self.data.gaps.values()):
            copies = (copy for copies in self._copies.values() for copy in copies)
            return all(id in self.data.index for copy in copies for id in copy.ids)
        unknown = (self.uses(id).states < 0 for id in self._copies)
        return not any((each.any(axis=0) & ~each[-1]).any() for each in unknown)

    def copies(self, id: int) -> int:
        return len(self._copies[id])

    def uses(self, id: int, start: int = 0, stop: int | None = None) -> Uses:
        """Those of one table in this stretch of rows, including any that lack a value."""
        rows = np.arange(start, len(self.data) if stop is None else stop)
        if slices := self.document.slices:
            return self._uses_in_time(slices, self._copies[id][0], rows)
        place = self.data.index.get
        columns = np.array([[place(v, -1) for v in copy.ids] for copy in self._copies[id]])
        states = self.data.codes[columns.T, start:stop]
        states[columns.T < 0] = MISSING
        return Uses(states.swapaxes(1, 2).reshape(len(states), -1), rows.repeat(len(columns)))

    def _uses_in_time(self, slices: Slices, table: Factor, rows: NDArray[np.intp]) -> Uses:
        data, child = self.data, table.ids[-1]
        bounds = np.array([*data.starts, len(data)])
        sequences = np.searchsorted(bounds, rows, "right") - 1
        times = rows - bounds[sequences]
        if slices.role(child) is Role.REPEATED:
            starts, tables = zip(*slices.tables(self.document.model, child), strict=True)
            used = np.searchsorted(starts, times, "right") - 1 == tables.index(table)
        elif slices.role(child) is Role.TERMINAL:
            used = rows == bounds[sequences + 1] - 1
        else:
            used = times == 0
        rows, sequences = rows[used], sequences[used]
        states = [
            np.maximum.reduceat(data.column(id), bounds[:-1])[sequences]
            if id in slices.outside
            else data.column(template_of(id))[rows - copy_number(id)]
            for id in table.ids
        ]
        return Uses(np.array(states), rows)

    def counts(
        self, stop: int | None = None, watch: Watch = UNWATCHED
    ) -> dict[int, Floats | Cases]:
        """In the rows before `stop`. A use of a table that lacks one of its values is left out."""
        counts: dict[int, Floats | Cases] = {}
        columns = Counter(self.data.codes[:, :stop], [len(v.states) for v in self.data.variables])
        index, families, spans = self.data.index, list[list[int]](), dict[int, slice]()
        for id, table in self.tables.items():
            watch.check(len(counts) / len(self.tables))
            if isinstance(table.kind, NoisyMax):
                counts[id] = _distinct(self.uses(id, stop=stop).states)
            elif self.document.slices:
                counter = Counter(self.uses(id, stop=stop).states, table.shape)
                counts[id] = counter.flat([range(len(table.ids))])[0]
            else:
                first, scopes = len(families), (copy.ids for copy in self._copies[id])
                families += [[index[v] for v in ids] for ids in scopes if index.keys() >= set(ids)]
                spans[id] = slice(first, len(families))
        flat, starts = columns.flat(families, watch)
        for id, span in spans.items():
            copies = flat[starts[span.start] : starts[span.stop]]
            counts[id] = copies.reshape(-1, self.tables[id].size).sum(axis=0)
        return {id: counts[id] for id in self.tables}

    def fit(self, prior: Prior, stop: int | None = None, watch: Watch = UNWATCHED) -> Fit:
        """Unless the pool `suffices`, this ignores what was seen beside a missing value."""
        return learned(self.document, self.counts(stop, watch), prior, watch)


def _distinct(states: Codes) -> Cases:
    whole = np.ascontiguousarray(states[:, (states >= 0).all(axis=0)].T)
    # As bytes, rows sort several times faster than along an axis.
    cases, weights = np.unique(whole.view(f"V{whole.itemsize * len(states)}"), return_counts=True)
    return Cases(cases.view(whole.dtype).reshape(-1, len(states)).T, weights.astype(np.float64))
