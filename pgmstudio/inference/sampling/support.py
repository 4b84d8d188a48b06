"""Which assignments have positive weight, and a search for one.

A domain is a set of states, as the bits of an int. Variables are numbered as in a `Flat`, with
the hidden variables of large rules after the model's own.
"""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.conflicts import impossible, require_possible
from pgmstudio.inference.flat import places
from pgmstudio.model.decomposition import decomposed
from pgmstudio.model.errors import Error, ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch

MOST_DEAD_ENDS = 50_000
_FIRST_RESTART, _MOST_REMEMBERED = 30, 2**15


class OutOfBudget(Error):
    """A search or a sampler gave up before it found any assignment of positive weight."""


@functools.lru_cache(maxsize=4096)
def members(domain: int) -> tuple[int, ...]:
    return tuple(state for state in range(domain.bit_length()) if domain >> state & 1)


def domain_of(states: Iterable[int]) -> int:
    return sum(1 << state for state in states)


def narrowed_to(domain: int, kept: ArrayLike) -> int:
    """`kept` has a truth for each member."""
    return domain_of(itertools.compress(members(domain), np.asarray(kept).tolist()))


def _within(positive: NDArray[np.bool_], domains: Sequence[int]) -> NDArray[np.bool_]:
    for axis, domain in enumerate(domains):
        if domain.bit_count() < positive.shape[axis]:
            positive = positive.take(members(domain), axis)
    return positive


class _Pattern(NamedTuple):
    """Tables with the same zeros, as a code's checks are, have equal patterns."""

    shape: tuple[int, ...]
    truths: bytes

    @property
    def positive(self) -> NDArray[np.bool_]:
        return np.ndarray(self.shape, np.bool_, self.truths)


def _supported(pattern: _Pattern, domains: tuple[int, ...]) -> list[int] | None:
    """Each domain without the states that no positive entry has; None if there is none."""
    positive, axes = _within(pattern.positive, domains), range(len(domains))
    if not positive.any():
        return None
    return [
        narrowed_to(d, positive.any((*axes[:k], *axes[k + 1 :]))) if d & (d - 1) else d
        for k, d in enumerate(domains)
    ]


class Zeros:
    """Where one table is positive. Axes of one state are left out."""

    def __init__(
        self, factor: Factor, place: Mapping[int, int], known: dict[_Pattern, _Pattern]
    ) -> None:
        self.factor = factor
        varying = [variable for variable in factor.variables if len(variable.states) > 1]
        self.scope = [place[variable.id] for variable in varying]
        own = _Pattern(tuple(len(v.states) for v in varying), (factor.kind.entries > 0).tobytes())
        self.pattern = known.setdefault(own, own)  # The same object is quicker to compare.

    def within(self, domains: Sequence[int]) -> NDArray[np.bool_]:
        return _within(self.pattern.positive, domains)


class Support:
    """`domains` leaves out each state that a finding, or a table's zeros in turn, rule out."""

    def __init__(self, model: Model, evidence: Evidence, watch: Watch = UNWATCHED) -> None:
        model.require_finished()
        self.model, self.evidence = model, evidence
        plain = decomposed(model)
        place = places(plain)
        self._sizes = np.array([len(v.states) for v in plain.variables.values()], np.int64)
        known: dict[_Pattern, _Pattern] = {}
        self.tables = [
            Zeros(f, place, known) for f in watch.over(plain.factors) if not f.kind.entries.all()
        ]
        self._supported = functools.lru_cache(_MOST_REMEMBERED)(_supported)
        self._touching: dict[int, list[Zeros]] = {}
        for table in self.tables:
            for variable in table.scope:
                self._touching.setdefault(variable, []).append(table)
        self.domains = [(1 << size) - 1 for size in self._sizes.tolist()]
        for id, finding in watch.over(evidence.items()):
            self.domains[place[id]] = domain_of(k for k, w in enumerate(finding.weights) if w)
        self._blame = dict.fromkeys(self._touching, 0)
        if not (all(self.domains) and self._narrow(self.domains, self.tables, [], watch)):
            raise impossible(model, evidence, watch)

    def start(
        self,
        rng: "np.random.Generator",
        watch: Watch = UNWATCHED,
        given: Mapping[int, int] | None = None,
        leaning: NDArray[np.float64] | None = None,
    ) -> Ints:
        """A random assignment of positive weight that agrees with `given`, by variable number.

        Each variable first tries the state that lies the fraction `leaning` through its domain.
        """
        count = len(self.model.variables)
        leanings = rng.random(len(self.domains))
        if leaning is not None:
            leanings[:count] = leaning
        domains = list(self.domains)
        for variable, state in (given or {}).items():
            domains[variable] &= 1 << state
        found = None
        if all(domains) and self._narrow(domains, self.tables if given else (), [], watch):
            found = self._restarting(domains, leanings.tolist(), rng, watch)
        if found is None and given:
            self.start(rng, watch)
            raise ModelError(_("The start has probability 0, given the tables and the findings."))
        if found is None:
            raise impossible(self.model, self.evidence, watch)
        return np.array(list(map(_leant_on, found[:count], leanings.tolist())), np.int64)

    def _restarting(
        self, domains: list[int], leanings: list[float], rng: "np.random.Generator", watch: Watch
    ) -> list[int] | None:
        """Search again and again, each time starting with the variables that failed the most."""
        spent, allowed = 0, _FIRST_RESTART
        for attempt in itertools.count():
            if spent > MOST_DEAD_ENDS:
                break
            order = sorted(
                rng.permutation(list(self._touching)).tolist(), key=self._blame.__getitem__
            )
            # Codes and the like are hard to satisfy at random, and easy with every first state.
            tried = [0.0] * len(leanings) if attempt % 8 == 7 else leanings
            try:
                return self._search(list(domains), order[::-1], tried, allowed, watch)
            except OutOfBudget:
                spent, allowed = spent + allowed, allowed + allowed // 8
                leanings = rng.random(len(leanings)).tolist()
        require_possible(self.model, self.evidence, watch)
        message = _(
            "No assignment of positive weight was found within {count:,} dead ends. The evidence "
            "may be impossible; if it is not, give a start."
        )
        raise OutOfBudget(message.format(count=MOST_DEAD_ENDS))

    def _search(
        self,
        domains: list[int],
        order: list[int],
        leanings: list[float],
        allowed: int,
        watch: Watch,
    ) -> list[int] | None:
        """Depth first. After a dead end, its variable goes first until it gets a state."""
        undo: list[tuple[int, int]] = []
        decisions: list[tuple[int, int, int, int]] = []
        position, stuck = 0, None

        def restrict(variable: int, domain: int) -> bool:
            undo.append((variable, domains[variable]))
            domains[variable] = domain
            return self._narrow(domains, self._touching[variable], undo, watch)

        while position < len(order):
            variable = order[position] if stuck is None else stuck
            if domains[variable].bit_count() == 1:
                position, stuck = position + (stuck is None), None
                continue
            watch.check()
            chosen = 1 << _leant_on(domains[variable], leanings[variable])
            decisions.append((variable, chosen, len(undo), position))
            possible = restrict(variable, chosen)
            stuck = None if possible else variable
            while not possible:
                if not decisions:
                    return None
                if (allowed := allowed - 1) < 0:
                    raise OutOfBudget
                variable, chosen, mark, position = decisions.pop()
                while len(undo) > mark:
                    changed, domains[changed] = undo.pop()
                possible = restrict(variable, domains[variable] & ~chosen)
        return domains

    def _narrow(
        self, domains: list[int], tables: Iterable[Zeros], undo: list[tuple[int, int]], watch: Watch
    ) -> bool:
        """Remove unsupported states until none is left to remove. False at a contradiction."""
        waiting = dict.fromkeys(tables)
        while waiting:
            watch.check()
            table = waiting.popitem()[0]
            narrowed = self._supported(table.pattern, tuple([domains[v] for v in table.scope]))
            if narrowed is None:
                for variable in table.scope:
                    self._blame[variable] += 1
                return False
            for variable, domain in zip(table.scope, narrowed, strict=True):
                if domain != domains[variable]:
                    undo.append((variable, domains[variable]))
                    domains[variable] = domain
                    waiting.update((t, None) for t in self._touching[variable] if t is not table)
        return True


def _leant_on(domain: int, leaning: float) -> int:
    states = members(domain)
    return states[int(leaning * len(states))]
