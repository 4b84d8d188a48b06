"""Plans that pass messages on a cluster graph: two passes on a tree, or any number with loops."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from pgmstudio.graphs.clusters import ClusterGraph, Rooted
from pgmstudio.graphs.structure import Structure
from pgmstudio.i18n import _
from pgmstudio.inference.engine.plan import Plan, Update
from pgmstudio.model.errors import ModelError
from pgmstudio.model.watch import UNWATCHED, Watch, give_way

Arc: TypeAlias = tuple[int, int]
"""A message's source and target clusters."""

# A cluster's messages share partial results, or its work would be quadratic in its neighbours.
_MANY_NEIGHBOURS = 12
_LARGE_TABLE = 64
_MOST_SHARED_ENTRIES = 2**23


class MessagePlan(Plan):
    """Message number `m` goes along `arcs[m]`, and lives in slot `messages[m]`."""

    def __init__(self, structure: Structure, graph: ClusterGraph, arcs: Sequence[Arc]) -> None:
        super().__init__(structure)
        self.graph = graph
        self.arcs = arcs
        self.number = {arc: number for number, arc in enumerate(arcs)}
        self.messages = self._slots_along_arcs()
        self.marginals = range(0)
        self.read_marginals = range(0)

    def _slots_along_arcs(self) -> range:
        first = len(self.scopes)
        self.scopes += [self.graph.sepsets[source][target] for source, target in self.arcs]
        return range(first, len(self.scopes))

    def slot(self, source: int, target: int) -> int:
        return self.messages[self.number[source, target]]

    def _gathered(self, cluster: int, but: int | None = None) -> list[int]:
        graph = self.graph
        return [
            *graph.factors_in[cluster],
            *(self.slot(other, cluster) for other in graph.sepsets[cluster] if other != but),
            *(self.likelihood[id] for id in graph.findings_in[cluster]),
        ]

    def _inputs_towards(self, cluster: int, targets: Sequence[int]) -> list[list[int]]:
        """The inputs of each of these messages, after adding any steps that they share."""
        entries, count = self.structure.entries(self.graph.scopes[cluster]), len(targets)
        pays = count >= _MANY_NEIGHBOURS or (count > 2 and entries >= _LARGE_TABLE)
        if not pays or entries * count > _MOST_SHARED_ENTRIES:
            return [self._gathered(cluster, but=target) for target in targets]
        varying = {self.slot(target, cluster) for target in targets}
        common = [slot for slot in self._gathered(cluster) if slot not in varying]
        return list(self._by_halves(cluster, common, targets))

    def _by_halves(
        self, cluster: int, common: list[int], targets: Sequence[int]
    ) -> Iterator[list[int]]:
        """Each half takes in the other's messages once, and keeps only the variables it needs."""
        give_way()
        halves = targets[: len(targets) // 2], targets[len(targets) // 2 :]
        for own, other in (halves, halves[::-1]):
            inputs = [*common, *(self.slot(sender, cluster) for sender in other)]
            if len(own) == 1:
                yield inputs
            else:
                needed = {id for target in own for id in self.graph.sepsets[cluster][target]}
                scope = tuple(id for id in self.graph.scopes[cluster] if id in needed)
                yield from self._by_halves(cluster, [self.add(inputs, scope)], own)

    def _add_marginals(self, watch: Watch) -> None:
        first_step, first_slot = len(self.steps), len(self.scopes)
        for id in watch.over(self.structure.sizes):
            self.add(self._gathered(self.graph.variable_homes[id]), (id,), normalised=True)
        self.marginals = range(first_slot, len(self.scopes))
        self.read_marginals = range(first_step, len(self.steps))

    def _add_total(self, cluster: int) -> int:
        return self.add(self._gathered(cluster), ())


def two_passes(graph: ClusterGraph, rooted: Rooted) -> list[Arc]:
    """Towards the roots, then away from them."""
    order, parent = rooted
    inward = [(cluster, parent[cluster]) for cluster in reversed(order) if cluster in parent]
    return inward + [
        (c, other) for c in order for other in graph.sepsets[c] if other != parent.get(c)
    ]


def waits_for(graph: ClusterGraph, arc: Arc) -> Iterable[Arc]:
    return ((other, arc[0]) for other in graph.sepsets[arc[0]] if other != arc[1])


def _is_ready(graph: ClusterGraph, arc: Arc, final: set[Arc], heard: Counter[int]) -> bool:
    """`heard` counts the final messages into each cluster, so that a hub is not gone through."""
    source, target = arc
    awaited = len(graph.sepsets[source]) - 1
    return arc not in final and heard.get(source, 0) - ((target, source) in final) == awaited


def final_arcs(graph: ClusterGraph, sent: Iterable[Arc]) -> set[Arc]:
    """The messages that were sent after all that they depend on."""
    final, heard = set[Arc](), Counter[int]()
    for arc in sent:
        if _is_ready(graph, arc, final, heard):
            final.add(arc)
            heard[arc[1]] += 1
    return final


def all_final(graph: ClusterGraph, sent: Iterable[Arc]) -> bool:
    return graph.is_forest and len(final_arcs(graph, sent)) == 2 * len(graph.links)


def ready_arcs(graph: ClusterGraph, sent: Iterable[Arc]) -> list[Arc]:
    """Messages not yet final whose senders have had final ones from all other neighbours."""
    final = final_arcs(graph, sent)
    heard = Counter(target for _source, target in final)
    arcs = (
        (source, target)
        for source, around in enumerate(graph.sepsets)
        if heard.get(source, 0) >= len(around) - 1
        for target in around
    )
    return [arc for arc in arcs if _is_ready(graph, arc, final, heard)]


class TreePlan(MessagePlan):
    """Messages are numbered in the order sent."""

    def __init__(
        self,
        structure: Structure,
        graph: ClusterGraph,
        roots: Iterable[int] = (),
        watch: Watch = UNWATCHED,
    ) -> None:
        self.rooted = graph.rooted(roots)
        watch.check()
        super().__init__(structure, graph, two_passes(graph, self.rooted))
        passes = (self.arcs[: len(self.rooted.parent)], self.arcs[len(self.rooted.parent) :])
        for each in passes:
            for source, arcs in itertools.groupby(each, key=lambda arc: arc[0]):
                watch.check()
                targets = [target for _source, target in arcs]
                for target, inputs in zip(
                    targets, self._inputs_towards(source, targets), strict=True
                ):
                    self.add(inputs, graph.sepsets[source][target], into=self.slot(source, target))

    def belief(self, cluster: int) -> int:
        """Add the step for a cluster's calibrated belief."""
        return self.add(self._gathered(cluster), self.graph.scopes[cluster])

    def add_total(self) -> None:
        roots = [cluster for cluster in self.rooted.order if cluster not in self.rooted.parent]
        self.total = self.add([self._add_total(root) for root in roots], ())

    def add_answers(self, watch: Watch = UNWATCHED) -> None:
        self.add_total()
        self._add_marginals(watch)


class PickedPlan(Plan):
    """Any messages in any order, each from the latest ones before it. With loops, normalised."""

    def __init__(self, structure: Structure, graph: ClusterGraph, arcs: Sequence[Arc]) -> None:
        super().__init__(structure)
        if not all(
            0 <= source < len(graph.scopes) and target in graph.sepsets[source]
            for source, target in arcs
        ):
            raise ModelError(_("A message goes between two nodes that an edge joins."))
        latest: dict[Arc, int] = {}
        self.messages: list[int] = []
        for source, target in arcs:
            heard = [(other, source) for other in graph.sepsets[source] if other != target]
            inputs = [
                *graph.factors_in[source],
                *(latest[arc] for arc in heard if arc in latest),
                *(self.likelihood[id] for id in graph.findings_in[source]),
            ]
            sepset = graph.sepsets[source][target]
            latest[source, target] = self.add(inputs, sepset, normalised=not graph.is_forest)
            self.messages.append(latest[source, target])


class LoopyPlan(MessagePlan):
    """A schedule runs `prepare[source]`, `propose[m]` and `commit[m]` to send message `m`."""

    def __init__(self, structure: Structure, graph: ClusterGraph, watch: Watch = UNWATCHED) -> None:
        arcs = [
            (cluster, other) for cluster, around in enumerate(graph.sepsets) for other in around
        ]
        super().__init__(structure, graph, arcs)
        watch.check()
        self.proposals = self._slots_along_arcs()
        self.prepare: dict[int, range] = {}
        propose: list[int] = []
        for source, around in enumerate(watch.over(graph.sepsets)):
            first = len(self.steps)
            all_inputs = self._inputs_towards(source, list(around))
            if len(self.steps) > first:
                self.prepare[source] = range(first, len(self.steps))
            for sepset, inputs in zip(around.values(), all_inputs, strict=True):
                self.add(inputs, sepset, into=self.proposals[len(propose)], normalised=True)
                propose.append(len(self.steps) - 1)
        self.propose = np.array(propose, np.int64)
        self.sources = np.array([source for source, _target in arcs], np.int64)
        self.commit = range(len(self.steps), len(self.steps) + len(arcs))
        self.steps += map(Update, watch.over(self.proposals), self.messages)
        self._add_marginals(watch)

        # At a fixed point, the clusters' totals over the links' totals are the Bethe estimate of Z.
        clusters = [self._add_total(cluster) for cluster in watch.over(range(len(graph.scopes)))]
        links = [
            self.add([self.slot(a, b), self.slot(b, a)], ())
            for a, b, _sepset in watch.over(graph.links)
        ]
        self.total = self.add(clusters, (), divisor=self.add(links, ()))
        self.read_all = range(self.read_marginals.start, len(self.steps))
