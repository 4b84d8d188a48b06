"""The one runner: it executes a program's steps, all at once or a few at a time."""

import array
import contextlib
import functools
import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.arrays import logs_of, split_by_cost
from pgmstudio.inference.engine.program import Program
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

Steps: TypeAlias = NDArray[np.int64]

_ENTRIES_BETWEEN_CHECKS = 8_000_000
_LN2 = math.log(2)
_Result = TypeVar("_Result")


class Listed(NamedTuple):
    """Batches of steps over listed terms. Those `beside` them run meanwhile, on a second thread."""

    batches: Sequence[Steps]
    beside: Sequence[Steps] = ()


Group: TypeAlias = Steps | Listed


class Underflow(Exception):
    """Plain arithmetic might lose a positive entry; run again in logarithms."""


class Semiring(NamedTuple):
    maximises: bool
    logs: bool = False

    @property
    def in_logs(self) -> "Semiring":
        return self._replace(logs=True)


SUM_PRODUCT = Semiring(maximises=False)
MAX_PRODUCT = Semiring(maximises=True)


def without_underflow(
    work: Callable[[Semiring], _Result], semiring: Semiring = SUM_PRODUCT
) -> _Result:
    """Do the work in this arithmetic, and again in logarithms if it underflows."""
    with contextlib.suppress(Underflow):
        return work(semiring)
    return work(semiring.in_logs)


class Computed:
    """A result of the runner, as a factor's numbers. It may lie beyond the range of a float."""

    filled = True

    def __init__(self, stored: Floats, scale: int | NDArray[np.int64], in_logs: bool) -> None:
        self._stored, self._scale, self._in_logs = stored, scale, in_logs

    @cached_property
    def entries(self) -> Floats:
        with np.errstate(over="ignore", under="ignore"):
            return np.exp(self._stored) if self._in_logs else np.ldexp(self._stored, self._scale)

    @cached_property
    def logs(self) -> Floats:
        if self._in_logs:
            return self._stored
        with np.errstate(divide="ignore"):
            logs: Floats = np.log(self._stored) + self._scale * _LN2
            # Where the raw number is an ordinary float, its own logarithm rounds least.
            return np.where(np.abs(logs) < 700, np.log(self.entries), logs)


class State(NamedTuple):
    """A copy of some neighbouring slots."""

    slots: range
    entries: Floats
    scale: NDArray[np.int64]
    floor: NDArray[np.int16]


@functools.lru_cache(maxsize=4096)
def _packed(weights: tuple[float, ...]) -> memoryview:
    return memoryview(array.array("d", weights))


def batches(program: Program, steps: Iterable[int]) -> list[Steps]:
    """Steps in groups short enough to cancel between."""
    numbers = np.fromiter(steps, np.int64)
    if program.cost < _ENTRIES_BETWEEN_CHECKS:
        return [numbers]
    return split_by_cost(numbers, program.step_costs[numbers], _ENTRIES_BETWEEN_CHECKS)


class Runner:
    """A program's tables in memory. `tables` has the model's entries, factor after factor.

    It takes over the `spare` memory of a runner that is finished with, if that is enough.
    """

    def __init__(
        self, program: Program, tables: Floats, semiring: Semiring, spare: Floats | None = None
    ) -> None:
        from pgmstudio.inference.engine import kernels

        self.program = program
        self.semiring = semiring
        self.damping = 0.0
        self._one = 0.0 if semiring.logs else 1.0
        size = program.arena_size
        self.memory = spare if spare is not None and len(spare) >= size else np.empty(size)
        self.arena = self.memory[:size]
        self._scale = np.zeros(len(program.slots), np.int64)
        self._floor = np.zeros(len(program.slots), np.int16)
        self._arguments = (
            *(program.starts, program.ops, program.slots, program.maps),
            *(self.arena, self.arena.view(np.uint64), self._scale, self._floor),
            *(semiring.logs, semiring.maximises),
        )
        self._kernel = kernels.bound(kernels.run, self._arguments)
        offsets, plan = program.offsets, program.plan
        self._likelihoods = self.arena[len(tables) : offsets[plan.given]]
        # A memoryview copies a few numbers several times as fast as numpy does.
        self._likelihood_view = self._likelihoods.data
        self._no_evidence = np.ones(len(self._likelihoods)).data
        self._likelihood_at = {
            id: slice(offsets[s] - len(tables), offsets[s + 1] - len(tables))
            for id, s in plan.likelihood.items()
        }
        self.arena[offsets[program.ones]] = self._one
        self.arena[: len(tables)] = self._represented(tables)
        self.run(np.array([program.load_tables], np.int64))

    def _represented(self, values: Floats) -> Floats:
        return logs_of(values) if self.semiring.logs else values

    def write_evidence(self, evidence: Evidence) -> None:
        """The program's `load_evidence` step must follow. Variables that it lacks are ignored."""
        likelihoods, places = self._likelihood_view, self._likelihood_at
        likelihoods[:] = self._no_evidence
        for id, finding in evidence.items():
            if id in places:
                likelihoods[places[id]] = _packed(finding.weights)
        if self.semiring.logs:
            self._likelihoods[:] = self._represented(self._likelihoods)

    def observe(self, evidence: Evidence) -> None:
        self.write_evidence(evidence)
        self.run(np.array([self.program.load_evidence], np.int64))

    def run(self, steps: Steps) -> float:
        """Return the largest residual of the updates among these steps."""
        residual = self._kernel(steps, self.damping, *self._arguments)
        if residual < 0:
            raise Underflow
        return residual

    def run_all(self, groups: Sequence[Group], watch: Watch = UNWATCHED) -> None:
        for done, steps in enumerate(groups):
            if done or watch.cancelled:
                watch.check(done / len(groups))
            if type(steps) is Listed:
                self._run_listed(steps, watch)
            elif self._kernel(steps, self.damping, *self._arguments) < 0:
                raise Underflow

    @cached_property
    def _term_kernel(self) -> Callable[..., float]:
        from pgmstudio.inference.engine import kernels, term_kernels

        return kernels.bound(term_kernels.run, self._arguments)

    def _run_listed(self, listed: Listed, watch: Watch) -> None:
        if listed.beside:
            # A thread that was kept would be missing from a forked process.
            with ThreadPoolExecutor(1) as pool:
                other = pool.submit(self._run_listed, Listed(listed.beside), watch)
                self._run_listed(Listed(listed.batches), watch)
                return other.result()
        for steps in listed.batches:
            watch.check()
            if self._term_kernel(steps, 0.0, *self._arguments) < 0:
                raise Underflow

    def stored(self, first: int, stop: int | None = None) -> Floats:
        """A view of one slot, or several neighbouring ones, as the arena holds them."""
        offsets = self.program.offsets
        return self.arena[offsets[first] : offsets[first + 1 if stop is None else stop]]

    def probabilities(self, slots: range) -> Floats:
        """The entries of neighbouring normalised slots."""
        stored = self.arena[self.program.offsets[slots.start] : self.program.offsets[slots.stop]]
        return np.exp(stored) if self.semiring.logs else stored.copy()

    def changes(self, old: range, new: range) -> tuple[Floats, NDArray[np.bool_]]:
        """For each message: its largest change, and whether an entry moves by a large factor."""
        before, after = self.probabilities(old), self.probabilities(new)
        starts = np.array(self.program.offsets[old.start : old.stop], np.int64)
        starts, moved = starts - starts[0], np.abs(after - before)
        shifted = np.logical_or.reduceat(moved > 1e-3 * np.maximum(after, before), starts)
        return np.maximum.reduceat(moved, starts), shifted

    def logarithms(self, slots: range) -> Floats:
        """As `probabilities`, in logarithms."""
        return Computed(self.stored(slots.start, slots.stop).copy(), 0, self.semiring.logs).logs

    def read(self, slot: int) -> Computed:
        return Computed(self.stored(slot).copy(), int(self._scale[slot]), self.semiring.logs)

    def read_many(self, slots: Sequence[int]) -> list[Computed]:
        """With the logarithms taken all at once, which for small tables is many times as fast."""
        offsets, sizes = self.program.slots[list(slots), :2].astype(np.int64).T
        bounds = np.cumsum(np.append(0, sizes))
        stored = self.arena[np.arange(bounds[-1]) + np.repeat(offsets - bounds[:-1], sizes)]
        scales, in_logs = self._scale[list(slots)], self.semiring.logs
        logs, tables = Computed(stored, np.repeat(scales, sizes), in_logs).logs, []
        places = itertools.starmap(slice, itertools.pairwise(bounds.tolist()))
        for place, scale in zip(places, scales.tolist(), strict=True):
            tables.append(table := Computed(stored[place], scale, in_logs))
            table.logs = logs[place]
        return tables

    def log_of(self, slot: int) -> float:
        """The logarithm of a slot with one entry."""
        value = self.arena.item(self.program.offsets[slot])
        if self.semiring.logs:
            return value
        fraction, exponent = math.frexp(value)
        exponent += self._scale.item(slot) - 1
        return math.log(2 * fraction) + exponent * _LN2 if value else -math.inf

    def best_states(self, slot: int, chosen: Mapping[int, int]) -> dict[int, int]:
        """The first best states of the slot's other variables, given those already `chosen`."""
        plan = self.program.plan
        sizes = plan.structure.sizes
        scope = [id for id in plan.scopes[slot] if sizes[id] > 1]
        table = self.stored(slot).reshape([sizes[id] for id in scope])
        table = table[(*(chosen.get(id, slice(None)) for id in scope), ...)]
        free = [id for id in scope if id not in chosen]
        best = zip(free, map(int, np.unravel_index(table.argmax(), table.shape)), strict=True)
        return {id: 0 for id in plan.scopes[slot] if sizes[id] == 1} | dict(best)

    def make_uniform(self, slots: range) -> None:
        sizes = self.program.slots[slots.start : slots.stop, 1].astype(np.int64)
        self.stored(slots.start, slots.stop)[:] = self._represented(np.repeat(1 / sizes, sizes))
        self._scale[slots.start : slots.stop] = 0
        self._floor[slots.start : slots.stop] = (
            0 if self.semiring.logs else -np.ceil(np.log2(sizes))
        )

    def save(self, slots: range) -> State:
        part = slice(slots.start, slots.stop)
        entries = self.stored(slots.start, slots.stop).copy()
        return State(slots, entries, self._scale[part].copy(), self._floor[part].copy())

    def restore(self, state: State) -> None:
        part = slice(state.slots.start, state.slots.stop)
        self.stored(part.start, part.stop)[:] = state.entries
        self._scale[part], self._floor[part] = state.scale, state.floor
