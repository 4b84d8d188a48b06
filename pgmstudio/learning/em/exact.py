"""The exact E step: expected counts by the junction tree, for many rows at a time.

A variable that is known in all the rows of a batch is sliced out of its tables. Where the tree over
the others is costly, smaller batches leave fewer variables in it.
"""

import functools
import math
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.graphs.clusters import ClusterGraph, quickest_tree
from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.arrays import logs_of, offsets_of, strides_of
from pgmstudio.inference.batched import BatchedCalibration
from pgmstudio.inference.elimination import affordable_order
from pgmstudio.inference.flat import places
from pgmstudio.learning.em.entries import Entries
from pgmstudio.learning.em.rows import Expected, Numbers, Rows
from pgmstudio.learning.estimates import log_likelihood
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.ids import template_of
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_ENTRIES_AT_ONCE = 2**17
_ROWS_AT_ONCE = 32
_MOST_AT_ONCE = 2**22
_ENTRIES_WORTH_A_PLAN = 150
"""For each variable. In a larger tree, a run's iterations take longer than planning anew."""


class _Uses(NamedTuple):
    """Factors as arrays, padded with a stride of 0: where each lies, and how its variables move."""

    starts: Numbers
    lines: Numbers
    strides: Numbers

    def of(self, factors: Numbers, known: NDArray[np.bool_]) -> "_Uses":
        lines = self.lines[factors]
        return _Uses(self.starts[factors], lines, self.strides[factors] * known[lines])

    def places(self, codes: NDArray[np.int16]) -> Numbers:
        """For each factor and case, the first entry that agrees with the known values."""
        moved: Numbers = np.einsum("fk,fkc->fc", self.strides, codes[self.lines])
        return moved + self.starts[:, None]


class _Piece(NamedTuple):
    """A few cases' posteriors, times their weights, for the entries at `places`."""

    cases: Numbers
    logs: Floats
    shared_places: Numbers
    shared: Floats
    places: Numbers
    by_case: Floats


_offsets = functools.lru_cache(maxsize=4096)(offsets_of)


class _Batch:
    """Cases that share a plan. It reads only the factors that have a variable not `known`."""

    def __init__(self, step: "ExactStep", cases: Numbers, watch: Watch) -> None:
        self._step, self.cases, model = step, cases, step.rows.model
        gaps = step.rows.codes[:, cases] < 0
        known = self.known = np.asarray(~gaps.any(axis=1))
        self._findings = np.flatnonzero(~known & ~gaps.all(axis=1))
        present = step.uses.strides > 0
        some_known = (present & known[step.uses.lines]).any(axis=1) | step.traced
        self.open = np.asarray((present & ~known[step.uses.lines]).any(axis=1))
        self._shared = np.flatnonzero(self.open & ~some_known)
        self._sliced = np.flatnonzero(self.open & some_known)
        place = places(model)
        self._structure = Structure(
            {line: step.sizes[line] for line in np.flatnonzero(~known).tolist()},
            (
                tuple(place[id] for id in model.factors[f].ids if not known[place[id]])
                for f in [*self._shared, *self._sliced]
            ),
        )
        if self._structure not in step.trees:
            order = affordable_order(self._structure, watch=watch)
            step.trees[self._structure] = quickest_tree(self._structure, order, watch)
        self._tree = step.trees[self._structure]
        self.cost = sum(map(self._structure.entries, self._tree.scopes))

    @property
    def costly(self) -> bool:
        return self.cost > _ENTRIES_WORTH_A_PLAN * (1 + len(self._structure.sizes))

    def _entries_of(self, factors: Numbers) -> tuple[Numbers, Numbers]:
        """For each entry of their sliced tables: which factor it is from, and how far into it."""
        uses, sizes, known = self._step.uses, self._step.sizes, self.known.tolist()
        offsets = [
            _offsets(tuple((sizes[v], s) for v, s in zip(*axes, strict=True) if s and not known[v]))
            for axes in zip(
                uses.lines[factors].tolist(), uses.strides[factors].tolist(), strict=True
            )
        ]
        owners = np.arange(len(factors)).repeat([len(each) for each in offsets])
        return owners, np.concatenate([np.empty(0, np.intp), *offsets])

    def plan(self, watch: Watch) -> None:
        step, findings = self._step, tuple(self._findings.tolist())
        widest = max(
            _ENTRIES_AT_ONCE // self.cost, min(_ROWS_AT_ONCE, _MOST_AT_ONCE // self.cost), 1
        )
        self._width = math.ceil(len(self.cases) / math.ceil(len(self.cases) / widest))
        shape = (len(self._shared), findings, self._width)
        if (self._structure, shape) not in step.plans:
            step.plans[self._structure, shape] = BatchedCalibration(
                self._structure, self._tree, *shape, watch
            )
        self._calibration = step.plans[self._structure, shape]
        owners, offsets = self._entries_of(self._shared)
        self._shared_places = step.uses.starts[self._shared][owners] + offsets
        self._owners, self._offsets = self._entries_of(self._sliced)
        self._uses = step.uses.of(self._sliced, self.known)
        sizes = [step.sizes[line] for line in findings]
        self._lines = self._findings.repeat(sizes)
        self._states = np.array([state for size in sizes for state in range(size)], np.int16)

    @property
    def factors(self) -> Numbers:
        """The one that each line of a piece's `by_case` belongs to."""
        return self._sliced[self._owners]

    def pieces(self, numbers: Floats, watch: Watch) -> Iterator[_Piece]:
        rows, shared = self._step.rows, numbers[self._shared_places]
        for at in range(0, len(self.cases), self._width):
            watch.check()
            own = self.cases[at : at + self._width]
            cases = np.resize(own, self._width)
            codes, weights = rows.codes[:, cases], rows.weights[cases]
            weights[len(own) :] = 0
            where = self._uses.places(codes)[self._owners] + self._offsets[:, None]
            seen = codes[self._lines]
            allowed = (seen < 0) | (seen == self._states[:, None])
            tables = np.concatenate([shared, numbers[where].ravel(), allowed.ravel()])
            logs, counts = self._calibration.run(tables, weights, watch)
            by_case = counts[len(shared) :].reshape(where.shape)
            kept = slice(len(own))
            yield _Piece(
                own,
                logs[kept],
                self._shared_places,
                counts[: len(shared)],
                where[:, kept],
                by_case[:, kept],
            )


class ExactStep:
    """The `traced` table's counts are kept apart for each case, for `shares`."""

    def __init__(
        self, entries: Entries, rows: Rows, watch: Watch = UNWATCHED, traced: int | None = None
    ) -> None:
        self.rows, factors, place = rows, rows.model.factors, places(rows.model)
        self.sizes = [len(variable.states) for variable in rows.model.variables.values()]
        self.traced = np.array([template_of(f.id) == traced for f in factors], bool)
        lines, strides = np.zeros(
            (2, len(factors), max([1, *(len(f.ids) for f in factors)])), np.intp
        )
        for number, factor in enumerate(factors):
            lines[number, : len(factor.ids)] = [place[id] for id in factor.ids]
            strides[number, : len(factor.ids)] = strides_of(factor.shape)
        self.uses = _Uses(
            np.array([entries.place(f).start for f in factors], np.intp), lines, strides
        )
        self.trees: dict[Structure, ClusterGraph] = {}
        self.plans: dict[Hashable, BatchedCalibration] = {}
        self._batches = list(self._batched(watch))
        self._counted = np.zeros(entries.count)
        for cases, where in self._known_places(watch):
            np.add.at(self._counted, where.ravel(), np.tile(rows.weights[cases], len(where)))
        self.cost = sum(batch.cost * len(batch.cases) for batch in self._batches)
        """Entries of cliques that one E step fills."""

    def _batched(self, watch: Watch) -> Iterator[_Batch]:
        """Cases with the same gaps come together, in batches as large as stay cheap."""
        waiting = np.lexsort(np.packbits(self.rows.codes < 0, axis=0))
        size, counts = len(waiting), np.count_nonzero(self.rows.codes < 0, axis=0)
        # What even one case costs, smaller batches cannot save.
        unavoidable = _Batch(self, np.array([np.argmax(counts)]), watch).cost
        while len(waiting):
            watch.check()
            gaps = self.rows.codes[:, waiting[:size]] < 0
            alike = (gaps == gaps[:, :1]).all()
            try:
                batch = _Batch(self, waiting[:size], watch)
                if alike or not batch.costly or batch.cost <= 2 * unavoidable:
                    batch.plan(watch)
                    yield batch
                    waiting, size = waiting[size:], size + 1
                    continue
            except TooLarge:
                if alike:
                    raise
            size = min(size, len(waiting)) // 2

    def _known_places(self, watch: Watch) -> Iterator[tuple[Numbers, Numbers]]:
        """Cases, and the entry that they use of each table whose variables they all give."""
        for batch in self._batches:
            uses = self.uses.of(np.flatnonzero(~batch.open), batch.known)
            width = 1 + _MOST_AT_ONCE // (1 + uses.lines.size)
            for at in range(0, len(batch.cases), width):
                watch.check()
                cases = batch.cases[at : at + width]
                yield cases, uses.places(self.rows.codes[:, cases])

    def forget(self) -> None:
        """Nothing passes from one step to the next."""

    def expect(self, numbers: Floats, watch: Watch = UNWATCHED) -> Expected:
        counts, logs = self._counted.copy(), np.zeros(len(self.rows))
        for piece in (p for batch in self._batches for p in batch.pieces(numbers, watch)):
            logs[piece.cases] = piece.logs
            np.add.at(counts, piece.shared_places, piece.shared)
            np.add.at(counts, piece.places.ravel(), piece.by_case.ravel())
        total = log_likelihood(self._counted, numbers) + float(self.rows.weights @ logs)
        if total == -math.inf:
            raise self.rows.impossible(
                np.flatnonzero(self.logs(numbers, watch.part()) == -math.inf)
            )
        return Expected(counts, total)

    def logs(self, numbers: Floats, watch: Watch) -> Floats:
        """Each case's log-likelihood."""
        logs = np.zeros(len(self.rows))
        for done, batch in enumerate(self._batches):
            watch.check(done / len(self._batches))
            for piece in batch.pieces(numbers, watch):
                logs[piece.cases] = piece.logs
        for cases, where in self._known_places(watch):
            logs[cases] += logs_of(numbers[where]).sum(axis=0)
        return logs

    def shares(self, numbers: Floats, entry: int, watch: Watch) -> Floats:
        """For each copy of the traced table and each case: the posterior of one of its entries."""
        copies = np.flatnonzero(self.traced)
        shares = np.zeros((len(copies), len(self.rows)))
        for batch in self._batches:
            known = copies[~batch.open[copies]]
            where = self.uses.of(known, batch.known).places(self.rows.codes[:, batch.cases])
            shares[np.ix_(copies.searchsorted(known), batch.cases)] = where == entry
            for piece in batch.pieces(numbers, watch):
                lines, columns = np.nonzero(piece.places == entry)
                cases, found = piece.cases[columns], piece.by_case[lines, columns]
                shares[copies.searchsorted(batch.factors[lines]), cases] = (
                    found / self.rows.weights[cases]
                )
        return shares
