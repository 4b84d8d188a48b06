"""A junction tree in which each cluster joins just two tables, and the plan that calibrates it."""

import functools
from typing import NamedTuple

from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.inference.engine.plan import Answer, Plan, Send


class Pairing(NamedTuple):
    """The first nodes are a plan's given slots. Each later one is the message from two others.

    Scopes leave out variables of one state.
    """

    scopes: list[Scope]
    children: dict[int, tuple[int, int]]
    root: int

    def downwards(self, top: int) -> list[int]:
        """This message and those behind it, depth first."""
        order, stack = [], [top]
        while stack:
            if (node := stack.pop()) in self.children:
                order.append(node)
                stack += self.children[node]
        return order


def paired(structure: Structure, tree: ClusterGraph) -> Pairing:
    """Within each clique, the smallest tables are multiplied first. There must be two at least."""
    given, sizes = Plan(structure), structure.sizes
    scopes = [tuple([id for id in scope if sizes[id] > 1]) for scope in given.scopes]
    holders = dict.fromkeys(sizes, 0)
    for scope in scopes:
        for id in scope:
            holders[id] += 1
    children: dict[int, tuple[int, int]] = {}

    def join(left: int, right: int) -> int:
        for id in set(scopes[left]).intersection(scopes[right]):
            holders[id] -= 1
        children[len(scopes)] = (left, right)
        scopes.append(tuple({id for id in scopes[left] + scopes[right] if holders[id] > 1}))
        return len(scopes) - 1

    order, parent = tree.rooted()
    arrived: list[list[int]] = [[] for _ in order]
    for clique in reversed(order):
        findings = [given.likelihood[id] for id in tree.findings_in[clique]]
        inputs = [*tree.factors_in[clique], *findings, *arrived[clique]]
        inputs.sort(key=lambda node: structure.entries(scopes[node]))
        if inputs:
            product = functools.reduce(join, inputs)
            if clique in parent:
                arrived[parent[clique]].append(product)
    return Pairing(scopes, children, len(scopes) - 1)


def centred(structure: Structure, pairing: Pairing) -> Pairing:
    """The same clusters, with about as much work on one side of the root as on the other."""
    scopes, children, root = list(pairing.scopes), dict(pairing.children), pairing.root
    work = [0] * len(scopes)
    for node in reversed(pairing.downwards(root)):
        a, b = children[node]
        work[node] = work[a] + work[b] + structure.entries({*scopes[a], *scopes[b]})
    while True:
        light, heavy = sorted(children[root], key=work.__getitem__)
        if heavy not in children:
            break
        moved, kept = sorted(children[heavy], key=work.__getitem__)
        rest = work[light] + work[heavy] - work[kept]
        if rest >= work[heavy]:
            break
        children[heavy], children[root], work[heavy] = (light, moved), (kept, heavy), rest
        scopes[heavy] = tuple({*scopes[light], *scopes[moved]}.intersection(scopes[kept]))
    return Pairing(scopes, children, root)


class PairwisePlan(Plan):
    """Two passes with no division, in which no cluster's product is ever stored.

    Products that no evidence can change are in `setup`, and get no answer. The answer to a
    variable's likelihoods, times those, is its marginal. The two halves of `inwards` write to no
    common slot, nor do those of `outwards`.
    """

    def __init__(self, structure: Structure, pairing: Pairing) -> None:
        super().__init__(structure)
        self.pairing, self.total = pairing, pairing.root
        self.scopes += pairing.scopes[self.given :]
        children, downwards = pairing.children, pairing.downwards(pairing.root)
        changing = set(self.likelihood.values())
        for node in reversed(downwards):
            if not changing.isdisjoint(children[node]):
                changing.add(node)
            self._follow_larger(node)

        root = pairing.root
        answers = {root: self.add([], ())}
        self.start = range(1)
        self.steps += [Send(children[n], n) for n in reversed(downwards) if n not in changing]
        self.setup = range(1, len(self.steps))
        first = len(self.scopes)
        answers |= {slot: self.new_slot((id,)) for id, slot in self.likelihood.items()}
        self.marginals = range(first, len(self.scopes))

        def inwards(nodes: list[int]) -> range:
            start = len(self.steps)
            self.steps += [Send(children[node], node) for node in reversed(nodes)]
            return range(start, len(self.steps))

        def outwards(nodes: list[int]) -> range:
            start = len(self.steps)
            for node in nodes:
                for side, child in enumerate(children[node]):
                    if child in changing:
                        if child in children:
                            answers[child] = self.new_slot(self.scopes[child])
                        inputs = (answers[node], children[node][1 - side])
                        self.steps.append(Answer(inputs, answers[child], node, side))
            return range(start, len(self.steps))

        halves = [[n for n in pairing.downwards(top) if n in changing] for top in children[root]]
        self.inwards = [inwards(half) for half in halves]
        self.across_root = range(inwards([root]).start, outwards([root]).stop)
        self.outwards = [outwards(half) for half in halves]
        for id, slot in self.likelihood.items():
            self.add([answers[slot], slot], (id,), into=answers[slot], normalised=True)
        self.read_marginals = range(self.outwards[-1].stop, len(self.steps))

    def _follow_larger(self, node: int) -> None:
        """With its axes in the order of its larger input's, a message reads that in sequence."""
        scopes = [self.scopes[child] for child in self.pairing.children[node]]
        larger, smaller = sorted(scopes, key=self.structure.entries, reverse=True)
        kept = set(self.scopes[node])
        self.scopes[node] = tuple(filter(kept.__contains__, dict.fromkeys(larger + smaller)))
