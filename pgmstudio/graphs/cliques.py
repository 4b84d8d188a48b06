"""The maximal cliques of any graph. Unlike networkx's search, this one can be cancelled."""

from collections.abc import Iterator

from pgmstudio.graphs.moral import Adjacency
from pgmstudio.model.watch import UNWATCHED, Watch

_Branch = tuple[list[int], set[int], set[int]]
"""A clique, the nodes that may yet join it, and those that could but have had their turn."""


def maximal_cliques(adjacent: Adjacency, watch: Watch = UNWATCHED) -> Iterator[list[int]]:
    """By Bron and Kerbosch's search, with pivots.

    >>> sorted(maximal_cliques({0: {1, 2}, 1: {0, 2}, 2: {0, 1, 3}, 3: {2}}))
    [[0, 1, 2], [2, 3]]
    """

    def branches(clique: list[int], free: set[int], done: set[int]) -> Iterator[_Branch]:
        reach = {node: len(free & adjacent[node]) for node in watch.over(free | done)}
        # Those joined to all the rest come in together, or one wide factor would take cubic time.
        if certain := {node for node in free if reach[node] == len(free) - 1}:
            yield [*clique, *certain], free - certain, {n for n in done if certain <= adjacent[n]}
            return
        for node in sorted(free - adjacent[max(reach, key=reach.__getitem__)]):
            yield [*clique, node], free & adjacent[node], done & adjacent[node]
            free.remove(node)
            done.add(node)

    stack = [branches([], set(adjacent), set())] if adjacent else []
    while stack:
        watch.check()
        match next(stack[-1], None):
            case None:
                stack.pop()
            case (clique, free, done) if free:
                stack.append(branches(clique, free, done))
            case (clique, _free, done) if not done:
                yield sorted(clique)
