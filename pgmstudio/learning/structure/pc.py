"""PC-stable: an equivalence class from tests of independence, and one graph of that class."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from pgmstudio.graphs.patterns import Pair, Pattern, member, unordered
from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known, require_whole
from pgmstudio.learning.counts import Counter
from pgmstudio.learning.structure.independence import FREEDOMS, TESTS, Tester
from pgmstudio.learning.structure.moves import graph_of
from pgmstudio.learning.structure.orienting import Orientation, Orienter
from pgmstudio.learning.structure.scores import MAX_SEARCHED_ENTRIES, Graph, Scorer, Scoring
from pgmstudio.learning.structure.skeleton import Skeleton, Test, find_skeleton
from pgmstudio.model.constraints import Arrow, Constraints
from pgmstudio.model.errors import ModelError
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_GIVEN = 20


@dataclass(frozen=True)
class PcOptions:
    """An edge goes when a p-value is above `alpha`. At most `max_given` variables are given."""

    alpha: float = 0.05
    max_given: int = 3
    test: str = "g"
    freedom: str = "seen"

    def __post_init__(self) -> None:
        if not (isinstance(self.alpha, Real) and 0 < float(self.alpha) < 1):
            message = _("“alpha” is a number between 0 and 1, not {given!r}.")
            raise ModelError(message.format(given=self.alpha))
        require_whole("max_given", self.max_given, 0, MAX_GIVEN)
        require_known(self.test, TESTS)
        require_known(self.freedom, FREEDOMS)


@dataclass(frozen=True, eq=False)
class PcRun:
    """`barred` pairs are forbidden both ways, and the `disputed` edges are among the links."""

    counter: Counter
    constraints: Constraints
    options: PcOptions
    barred: set[Pair]
    skeleton: Skeleton
    orientations: Sequence[Orientation]
    disputed: set[Pair]
    pattern: Pattern

    @property
    def tester(self) -> Tester:
        return Tester(self.counter, self.options.test, self.options.freedom)

    @cached_property
    def round_starts(self) -> list[int]:
        """The number of each round's first test, and then the number of tests."""
        return [0, *np.cumsum([len(r.questions) for r in self.skeleton.rounds], dtype=int).tolist()]

    def test(self, number: int) -> tuple[list[int], np.void]:
        size = int(np.searchsorted(self.round_starts, number, "right")) - 1
        questions, verdicts = self.skeleton.rounds[size]
        at = number - self.round_starts[size]
        return questions[at].tolist(), verdicts[at]

    @property
    def untested(self) -> int:
        """How many tests had too large a table."""
        return sum(int(np.isnan(each.verdicts["p"]).sum()) for each in self.skeleton.rounds)

    @cached_property
    def constant(self) -> list[int]:
        return np.flatnonzero(np.ptp(self.counter.codes, axis=1) == 0).tolist()

    @cached_property
    def _fixed(self) -> NDArray[np.bool_]:
        """For each test, which of its pair vary, but not once the given variables are known."""
        rounds = (
            verdicts["fixed"] & ~np.isin(questions[:, -2:], self.constant).any(1, keepdims=True)
            for questions, verdicts in self.skeleton.rounds
        )
        return np.vstack([np.empty((0, 2), bool), *rounds])

    def determined(self, number: int) -> list[int]:
        return list(itertools.compress(self.test(number)[0][-2:], self._fixed[number]))

    @cached_property
    def doubtful(self) -> list[int]:
        """The tests that removed an edge and could not have failed, for determinism."""
        fixed = set(np.flatnonzero(self._fixed.any(axis=1)).tolist())
        separations = self.skeleton.separations.items() if fixed else ()
        return [s.test for pair, s in separations if s.test in fixed and pair not in self.barred]

    @cached_property
    def _member(self) -> tuple[list[Arrow], list[int]]:
        return member(
            self._decided() if self.disputed else self.pattern, range(len(self.counter.sizes))
        )

    def _decided(self) -> Pattern:
        """The tests cannot direct a disputed edge, so BIC does, short of closing a cycle."""
        import networkx

        scorer, graph = Scorer(self.counter, Scoring()), networkx.DiGraph(self.pattern.arrows)
        graph.add_nodes_from(range(scorer.columns))

        def appeal(arrow: Arrow) -> tuple[bool, bool, float]:
            (a, b), gain = arrow, -np.inf
            parents = sorted(graph.pred[b])
            if scorer.entries([*parents, a, b]) <= MAX_SEARCHED_ENTRIES:
                gain = round(scorer.family(b, [*parents, a]) - scorer.family(b, parents), 6)
            return not networkx.has_path(graph, b, a), arrow not in self.constraints.forbidden, gain

        for pair in sorted(self.disputed):
            graph.add_edge(*max(pair, pair[::-1], key=appeal))
        return Pattern(frozenset(graph.edges), self.pattern.links - self.disputed)

    @property
    def forced_colliders(self) -> list[int]:
        """Where `graph` has a collider that the tests did not find."""
        return self._member[1]

    @cached_property
    def dropped(self) -> list[Arrow]:
        """Edges that `graph` lacks: forbidden, or the weakest where a table would be too large."""
        arrows, sizes, rules = self._member[0], self.counter.sizes.tolist(), self.constraints
        most = len(sizes) if rules.max_parents is None else rules.max_parents
        required, forbidden, weakness = set(rules.required), set(rules.forbidden), self._largest_p()
        parents, entries, dropped = [0] * len(sizes), sizes.copy(), []
        for a, b in sorted(arrows, key=lambda e: (e not in required, weakness[unordered(*e)])):
            full = parents[b] >= most or entries[b] * sizes[a] > MAX_SEARCHED_ENTRIES
            if (a, b) in forbidden or (full and (a, b) not in required):
                dropped.append((a, b))
            else:
                parents[b], entries[b] = parents[b] + 1, entries[b] * sizes[a]
        return sorted(dropped)

    def _largest_p(self) -> NDArray[np.float64]:
        largest = np.zeros([len(self.counter.sizes)] * 2)
        for questions, verdicts in self.skeleton.rounds:
            np.fmax.at(largest, (questions[:, -2], questions[:, -1]), verdicts["p"])
        return largest

    @cached_property
    def graph(self) -> Graph:
        return graph_of(len(self.counter.sizes), set(self._member[0]).difference(self.dropped))


def pc(
    counter: Counter,
    constraints: Constraints,
    options: PcOptions,
    watch: Watch = UNWATCHED,
    oracle: Test | None = None,
) -> PcRun:
    """An `oracle` answers in place of the data."""
    count, forbidden = len(counter.sizes), set(constraints.forbidden)
    barred = {(a, b) for a, b in forbidden if a < b and (b, a) in forbidden}
    kept = {unordered(*arrow) for arrow in constraints.required}
    test = oracle or Tester(counter, options.test, options.freedom)
    skeleton = find_skeleton(count, test, options.alpha, options.max_given, kept, barred, watch)
    orienter = Orienter(count, skeleton)
    pattern = orienter.orient(constraints, watch)
    return PcRun(
        counter, constraints, options, barred, skeleton, orienter.steps, orienter.disputed, pattern
    )
