"""A junction tree in which each cluster joins just two tables, and the plan that calibrates it."""

import functools
from typing import NamedTuple

from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.inference.plan import Answer, Plan, Send


class Pairing(NamedTuple):
    """The first nodes are a plan's given slots. Each later one is the message from two others.

    Scopes leave out variables of one state.
    """

    scopes: list[Scope]
    children: dict[int, tuple[int, int]]
    root: int

    def downwards(self) -> list[int]:
        """The messages, depth first from the root."""
        order, stack = [], [self.root]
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


class PairwisePlan(Plan):
    """Two passes with no division, in which no cluster's product is ever stored.

    Products that no evidence can change are in `setup`, and get no answer. The answer to a
    variable's likelihoods, times those, is its marginal.
    """

    def __init__(self, structure: Structure, pairing: Pairing) -> None:
        super().__init__(structure)
        self.pairing, self.total = pairing, pairing.root
        self.scopes += pairing.scopes[self.given :]
        children, downwards = pairing.children, pairing.downwards()
        changing = set(self.likelihood.values())
        for node in reversed(downwards):
            if not changing.isdisjoint(children[node]):
                changing.add(node)
            self._follow_larger(node)

        answers = {pairing.root: self.add([], ())}
        self.steps += [Send(children[n], n) for n in reversed(downwards) if n not in changing]
        self.setup = range(len(self.steps))
        self.steps += [Send(children[n], n) for n in reversed(downwards) if n in changing]
        self.collect = range(self.setup.stop, len(self.steps))

        first = len(self.scopes)
        answers |= {slot: self.new_slot((id,)) for id, slot in self.likelihood.items()}
        self.marginals = range(first, len(self.scopes))
        for node in filter(changing.__contains__, downwards):
            for side, child in enumerate(children[node]):
                if child in changing:
                    if child not in answers:
                        answers[child] = self.new_slot(self.scopes[child])
                    inputs = (answers[node], children[node][1 - side])
                    self.steps.append(Answer(inputs, answers[child], node, side))
        for id, slot in self.likelihood.items():
            self.add([answers[slot], slot], (id,), into=answers[slot], normalised=True)
        self.distribute = range(self.collect.stop, len(self.steps))

    def _follow_larger(self, node: int) -> None:
        """With its axes in the order of its larger input's, a message reads that in sequence."""
        scopes = [self.scopes[child] for child in self.pairing.children[node]]
        larger, smaller = sorted(scopes, key=self.structure.entries, reverse=True)
        kept = set(self.scopes[node])
        self.scopes[node] = tuple(filter(kept.__contains__, dict.fromkeys(larger + smaller)))
