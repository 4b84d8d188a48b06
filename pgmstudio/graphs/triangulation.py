"""Elimination orders and the triangulations that they induce.

The four greedy costs are those of Koller and Friedman (2009), section 9.4.3.
"""

import copy
import heapq
import itertools
import math
import random
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.model.watch import UNWATCHED, Watch

# Eliminating a variable with more neighbours than this is hopeless, so its cost is not worked out.
_HOPELESS_DEGREE = 64
HOPELESS_ENTRIES = 2**40
# The search may make one evaluation for this many table entries. More seldom finds a better order.
_ENTRIES_PER_EVALUATION = 2500
_MOST_ATTEMPTS = 200
_MOST_EVALUATIONS = 400_000


class Heuristic(StrEnum):
    MIN_NEIGHBOURS = "min-neighbours"
    MIN_FILL = "min-fill"
    MIN_WEIGHT = "min-weight"
    WEIGHTED_MIN_FILL = "weighted-min-fill"


class Elimination(NamedTuple):
    """Removing `variable` joins its `neighbours`, by `fill` edges where they were not joined."""

    variable: int
    neighbours: Scope
    fill: tuple[tuple[int, int], ...]
    entries: int


class EliminationGraph:
    """The graph of a structure, losing one variable at a time."""

    def __init__(self, structure: Structure, eliminated: Iterable[int] = ()) -> None:
        self.structure = structure
        self.adjacent = structure.neighbours()
        self.evaluations = 0
        for variable in eliminated:
            self.eliminate(variable)

    def eliminate(self, variable: int) -> Elimination:
        adjacent = self.adjacent
        around = adjacent.pop(variable)
        neighbours = tuple(sorted(around))
        fill: list[tuple[int, int]] = []
        entries = self.structure.sizes[variable] * self.structure.entries(neighbours)
        for a in neighbours:
            adjacent[a].discard(variable)
            # Every caller gives up at a hopeless table, whose fill edges could be millions.
            missing = around - adjacent[a] if entries <= HOPELESS_ENTRIES else set()
            if len(missing) > 1:
                missing.discard(a)
                fill += [(a, b) for b in sorted(missing) if a < b]
                adjacent[a] |= missing
        return Elimination(variable, neighbours, tuple(fill), entries)

    def peel(
        self, among: Collection[int] | None = None, watch: Watch = UNWATCHED
    ) -> list[Elimination]:
        """Eliminate variables whose neighbours are all joined already. No order does better."""
        adjacent, steps = self.adjacent, []
        waiting = list(reversed(adjacent))
        while waiting:
            watch.check()
            variable = waiting.pop()
            around = adjacent.get(variable)
            if around is None or len(around) > _HOPELESS_DEGREE:
                continue
            for a in around:
                if len(around - adjacent[a]) > 1:
                    break
            else:
                if among is None or variable in among:
                    steps.append(self.eliminate(variable))
                    waiting += around
        return steps

    def copy(self) -> "EliminationGraph":
        twin = copy.copy(self)
        twin.adjacent = {variable: set(around) for variable, around in self.adjacent.items()}
        return twin

    def cost(self, variable: int, heuristic: Heuristic) -> int:
        """
        >>> square = Structure(dict.fromkeys(range(4), 3), [(0, 1), (1, 2), (2, 3), (3, 0)])
        >>> [EliminationGraph(square).cost(0, heuristic) for heuristic in Heuristic]
        [2, 1, 9, 9]
        """
        adjacent, size = self.adjacent, self.structure.sizes.__getitem__
        around = adjacent[variable]
        # Intersections take the smaller set's time, so a hub's cost is not quadratic.
        if heuristic is Heuristic.MIN_FILL:
            joined = sum([len(around & adjacent[a]) for a in around])
            return (len(around) * (len(around) - 1) - joined) // 2
        if heuristic is Heuristic.WEIGHTED_MIN_FILL:
            total = sum(map(size, around))
            apart = {a: total - size(a) - sum(map(size, around & adjacent[a])) for a in around}
            return sum([size(a) * weight for a, weight in apart.items()]) // 2
        return math.prod(map(size, around)) if heuristic is Heuristic.MIN_WEIGHT else len(around)

    def greedy(
        self,
        heuristic: Heuristic,
        among: Collection[int] | None = None,
        jitter: Callable[[], float] | None = None,
        watch: Watch = UNWATCHED,
    ) -> Iterator[Elimination]:
        """Eliminate the cheapest variable until none of `among` is left.

        Ties go to the smaller table, then to the variable that was made first.
        """

        def ranked(variable: int) -> tuple[float, float, int]:
            self.evaluations += 1
            around = self.adjacent[variable]
            if len(around) > _HOPELESS_DEGREE:
                return math.inf, len(around), variable
            if variable not in costs:
                watch.check()
                costs[variable] = self.cost(variable, heuristic)
            cost, entries = costs[variable], self.structure.entries(around)
            if jitter:
                return cost * (1 + jitter() / 2), entries * (1 + jitter()), variable
            return cost, entries * self.structure.sizes[variable], variable

        costs: dict[int, int] = {}
        sizes = self.structure.sizes
        weights = {
            Heuristic.MIN_FILL: dict.fromkeys(sizes, 1),
            Heuristic.WEIGHTED_MIN_FILL: sizes,
        }.get(heuristic)
        ranks = {v: ranked(v) for v in watch.over(self.adjacent) if among is None or v in among}
        heap = sorted(ranks.values())
        while ranks:
            rank = heapq.heappop(heap)
            if ranks.get(rank[2]) is not rank:
                continue
            del ranks[rank[2]]
            step = self.eliminate(rank[2])
            yield step
            affected = set(step.neighbours)
            if weights:
                affected |= self._recount_fill(step, weights, costs)
            else:
                costs.clear()
            for variable in affected:
                if variable in ranks:
                    ranks[variable] = ranked(variable)
                    heapq.heappush(heap, ranks[variable])

    def _recount_fill(
        self, step: Elimination, weights: Mapping[int, int], costs: dict[int, int]
    ) -> set[int]:
        """Bring known costs up to date after a step. Return the variables beside its fill edges."""
        adjacent, weight = self.adjacent, weights.__getitem__
        clique, touched = set(step.neighbours), set()
        for a in clique:
            if a in costs:
                # Its neighbours outside the clique no longer need joining to the variable.
                costs[a] -= weight(step.variable) * sum(map(weight, adjacent[a] - clique))
        gained: dict[int, set[int]] = {a: set() for a in clique} if step.fill else {}
        for a, b in step.fill:
            gained[a].add(b)
            gained[b].add(a)
        for a, b in step.fill:
            common = adjacent[a] & adjacent[b]
            touched |= common
            # One pair fewer for those that had both as neighbours already.
            for c in common - gained[a] - gained[b]:
                if c in costs:
                    costs[c] -= weight(a) * weight(b)
            # Each end's new neighbour needs joining to its old ones outside the clique.
            for end, new in ((a, b), (b, a)):
                if end in costs:
                    apart = adjacent[end] - adjacent[new]
                    costs[end] += weight(new) * (sum(map(weight, apart)) - weight(new))
        return touched


def total_entries(steps: Iterable[Elimination]) -> int:
    return sum(step.entries for step in steps)


def triangulate(
    structure: Structure,
    stages: Sequence[Collection[int] | None] = (None,),
    watch: Watch = UNWATCHED,
) -> list[Elimination]:
    """The best of several greedy orders, each eliminating one stage before the next.

    The search is shorter than one calibration of its result. It counts work
    rather than time, so it is repeatable. A hopeless order ends at its first hopeless table.
    """
    core = EliminationGraph(structure)
    peeled = core.peel(next((stage for stage in stages if stage is None or stage), ()), watch)
    if not core.adjacent:
        return peeled
    jitter = random.Random(0).random
    by_fill = (Heuristic.MIN_FILL, Heuristic.WEIGHTED_MIN_FILL)
    attempts = itertools.chain(
        [(heuristic, None) for heuristic in (*by_fill, Heuristic.MIN_WEIGHT)],
        itertools.cycle([(heuristic, jitter) for heuristic in by_fill]),
    )
    best: list[Elimination] = []
    least, evaluations, unavoidable = math.inf, 0, total_entries(peeled)
    for heuristic, noise in itertools.islice(attempts, _MOST_ATTEMPTS):
        graph, steps, total = core.copy(), [], unavoidable
        for step in itertools.chain.from_iterable(
            graph.greedy(heuristic, stage, noise, watch) for stage in stages
        ):
            watch.check()
            steps.append(step)
            total += step.entries
            if total >= least or step.entries > HOPELESS_ENTRIES:
                break
        if total < least:
            best, least = steps, total
        evaluations += (
            graph.evaluations + len(structure.sizes) + sum(len(step.fill) for step in steps) // 4
        )
        budget = min(min(least, HOPELESS_ENTRIES) / _ENTRIES_PER_EVALUATION, _MOST_EVALUATIONS)
        if least > HOPELESS_ENTRIES:
            budget /= 20
        if evaluations >= budget or not any(step.fill for step in best):
            break
    return peeled + best
