"""The plan that calibrates a clique tree by belief updates (the division form)."""

from collections.abc import Iterable

from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.engine.plan import Plan
from pgmstudio.model.watch import UNWATCHED, Watch


class CalibrationPlan(Plan):
    """Collect to the roots, distribute from them, then read each variable's marginal.

    With `overwriting`, a clique's belief keeps one slot through both passes.
    """

    def __init__(
        self,
        structure: Structure,
        tree: ClusterGraph,
        roots: Iterable[int] = (),
        *,
        overwriting: bool = True,
        watch: Watch = UNWATCHED,
    ) -> None:
        super().__init__(structure)
        self.tree = tree
        self.order, self.parent = order, parent = tree.rooted(roots)
        tables, sepsets = tree.factors_in, tree.sepsets

        self.collected: dict[int, int] = {}
        self.upward: dict[int, int] = {}
        for clique in watch.over(reversed(order)):
            arrived = [self.upward[c] for c in sepsets[clique] if c != parent.get(clique)]
            findings = [self.likelihood[id] for id in tree.findings_in[clique]]
            belief = self.add([*tables[clique], *arrived, *findings], tree.scopes[clique])
            self.collected[clique] = belief
            sepset = sepsets[clique][parent[clique]] if clique in parent else ()
            self.upward[clique] = self.add([belief], sepset)
        self.total = self.add([self.upward[c] for c in order if c not in parent], ())
        self.collect = range(len(self.steps))

        self.beliefs = dict(self.collected)
        self.downward: dict[int, int] = {}
        self.ratios: dict[int, int] = {}
        for clique in watch.over(filter(parent.__contains__, order)):
            sepset, own = sepsets[clique][parent[clique]], self.collected[clique]
            self.downward[clique] = self.add([self.beliefs[parent[clique]]], sepset)
            sent = self.upward[clique]
            self.ratios[clique] = self.add(
                [self.downward[clique]], sepset, divisor=sent, into=sent if overwriting else None
            )
            self.beliefs[clique] = self.add(
                [own, self.ratios[clique]], tree.scopes[clique], into=own if overwriting else None
            )
        watch.check()
        self.marginals = self._add_marginals()
        self.distribute = range(self.collect.stop, len(self.steps))

    def _add_marginals(self) -> range:
        calibrated = [*self.beliefs.values(), *self.downward.values()]
        calibrated.sort(key=lambda slot: -self.structure.entries(self.scopes[slot]))
        smallest = {id: slot for slot in calibrated for id in self.scopes[slot]}
        first = len(self.scopes)
        for id in self.structure.sizes:
            self.add([smallest[id]], (id,), normalised=True)
        return range(first, len(self.scopes))
