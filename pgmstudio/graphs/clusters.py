"""Cluster graphs, of which factor graphs and clique trees are two cases."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.graphs.triangulation import Elimination
from pgmstudio.model.watch import UNWATCHED, Watch, giving_way


class Link(NamedTuple):
    a: int
    b: int
    sepset: Scope


class Rooted(NamedTuple):
    """A spanning forest, with every parent before its children in `order`."""

    order: list[int]
    parent: dict[int, int]


@dataclass(frozen=True)
class ClusterGraph:
    """Clusters are numbered from 0. Each factor, and each variable's finding, has a home in one."""

    scopes: tuple[Scope, ...]
    links: tuple[Link, ...]
    factor_homes: tuple[int | None, ...]
    variable_homes: Mapping[int, int]
    is_factor_graph: bool = False

    @cached_property
    def sepsets(self) -> Sequence[dict[int, Scope]]:
        """For each cluster, its neighbours and what it shares with them."""
        around: list[dict[int, Scope]] = [{} for _ in self.scopes]
        for a, b, sepset in self.links:
            around[a][b] = around[b][a] = sepset
        return around

    @cached_property
    def factors_in(self) -> Sequence[Sequence[int]]:
        return self._residents(enumerate(self.factor_homes))

    @cached_property
    def findings_in(self) -> Sequence[Sequence[int]]:
        return self._residents(self.variable_homes.items())

    def _residents(self, homes: Iterable[tuple[int, int | None]]) -> list[list[int]]:
        residents: list[list[int]] = [[] for _ in self.scopes]
        for resident, home in homes:
            if home is not None:
                residents[home].append(resident)
        return residents

    @cached_property
    def is_forest(self) -> bool:
        return len(self.rooted().parent) == len(self.links)

    def rooted(self, roots: Iterable[int] = ()) -> Rooted:
        """Depth first from `roots`, then from the first cluster of each part not yet reached."""
        order: list[int] = []
        parent: dict[int, int] = {}
        seen: set[int] = set()
        for root in [*roots, *range(len(self.scopes))]:
            stack = [] if root in seen else [root]
            seen.add(root)
            while stack:
                cluster = stack.pop()
                order.append(cluster)
                for other in reversed(self.sepsets[cluster]):
                    if other not in seen:
                        seen.add(other)
                        parent[other] = cluster
                        stack.append(other)
        return Rooted(order, parent)

    def side(self, source: int, target: int) -> list[int]:
        """In a forest, the clusters on the source's side of this link."""
        found, stack = [], [(source, target)]
        while stack:
            cluster, came_from = stack.pop()
            found.append(cluster)
            stack += [(other, cluster) for other in self.sepsets[cluster] if other != came_from]
        return found

    def subtree_for(self, query: Scope) -> Rooted:
        """In a forest with running intersection, a smallest part that holds all these variables."""
        wanted = set(query)
        root = max(
            range(len(self.scopes)),
            key=lambda c: (len(wanted & set(self.scopes[c])), -len(self.scopes[c])),
        )
        order, parent = self.rooted([root])
        kept: set[int] = set()
        for cluster in order:
            if wanted & set(self.scopes[cluster]):
                wanted -= set(self.scopes[cluster])
                while cluster not in kept:
                    kept.add(cluster)
                    cluster = parent.get(cluster, cluster)
        order = [cluster for cluster in order if cluster in kept]
        # A root that is only a leaf is not needed if it shares all that is asked of it.
        while len(below := [c for c in order[1:] if parent.get(c) == order[0]]) == 1:
            if not set(query) & set(self.scopes[order[0]]) <= set(self.scopes[below[0]]):
                break
            del order[0], parent[below[0]]
        return Rooted(order, {c: parent[c] for c in order if c in parent})


def bethe_graph(structure: Structure) -> ClusterGraph:
    """The factor graph: a cluster for each variable, then one for each factor."""
    homes = {id: cluster for cluster, id in enumerate(structure.sizes)}
    numbered = list(enumerate(structure.scopes, len(homes)))
    return ClusterGraph(
        (*((id,) for id in homes), *structure.scopes),
        tuple(Link(cluster, homes[id], (id,)) for cluster, scope in numbered for id in scope),
        tuple(cluster for cluster, _ in numbered),
        homes,
        is_factor_graph=True,
    )


def clique_tree(
    structure: Structure,
    steps: Sequence[Elimination],
    merged: bool = True,
    watch: Watch = UNWATCHED,
) -> ClusterGraph:
    """The tree that a complete elimination induces; `merged` absorbs non-maximal cliques.

    Unconnected parts are joined by empty sepsets.

    >>> from pgmstudio.graphs.triangulation import triangulate
    >>> chain = Structure({0: 2, 1: 2, 2: 2}, [(0, 1), (1, 2)])
    >>> clique_tree(chain, triangulate(chain)).links
    (Link(a=0, b=1, sepset=(1,)),)
    """
    when = {step.variable: index for index, step in enumerate(steps)}
    waiting: dict[int, list[tuple[int, Scope]]] = {}
    scopes: list[Scope] = []
    links: list[Link] = []
    cluster_of: dict[int, int] = {}
    roots: list[int] = []
    for variable, neighbours, _fill, _entries in watch.over(steps):
        children = waiting.pop(variable, [])
        covering = [child for child, sepset in children if merged and len(sepset) > len(neighbours)]
        cluster = cluster_of[variable] = covering[0] if covering else len(scopes)
        if not covering:
            scopes.append(tuple(sorted((variable, *neighbours))))
        links += [Link(child, cluster, sepset) for child, sepset in children if child != cluster]
        if neighbours:
            waiting.setdefault(min(neighbours, key=when.__getitem__), []).append(
                (cluster, neighbours)
            )
        else:
            roots.append(cluster)
    if not scopes:
        scopes.append(())
    links += [Link(root, roots[-1], ()) for root in roots[:-1]]
    factor_homes = tuple(
        cluster_of[min(scope, key=when.__getitem__)] if scope else 0 for scope in structure.scopes
    )
    return ClusterGraph(
        tuple(scopes), tuple(links), factor_homes, smallest_homes(structure, scopes)
    )


def smallest_homes(structure: Structure, scopes: Sequence[Scope]) -> dict[int, int]:
    """For each variable, the smallest cluster that holds it."""
    entries = [structure.entries(scope) for scope in giving_way(scopes)]
    largest_first = sorted(range(len(scopes)), key=entries.__getitem__)[::-1]
    return {id: cluster for cluster in largest_first for id in scopes[cluster]}


def quickest_tree(
    structure: Structure, steps: Sequence[Elimination], watch: Watch = UNWATCHED
) -> ClusterGraph:
    """The clique tree of these steps, arranged for speed and not for reading."""
    tree = clique_tree(structure, steps, watch=watch)
    watch.check()
    tree = _in_elimination_order(tree, steps)
    watch.check()
    return _with_hubs(structure, tree)


def _in_elimination_order(tree: ClusterGraph, steps: Sequence[Elimination]) -> ClusterGraph:
    """The same tree with its axes reordered, so that sepsets tend to be the fastest ones."""
    when = {step.variable: index for index, step in enumerate(steps)}.__getitem__
    scopes = tuple(tuple(sorted(scope, key=when)) for scope in tree.scopes)
    links = tuple(Link(a, b, tuple(sorted(sepset, key=when))) for a, b, sepset in tree.links)
    return replace(tree, scopes=scopes, links=links)


def _with_hubs(structure: Structure, tree: ClusterGraph) -> ClusterGraph:
    """An equivalent tree in which a large clique is passed over less often.

    Where one neighbour's sepset covers another's, both hang from a new small cluster.
    """
    scopes = list(tree.scopes)
    largest_sepset = [structure.entries(scope) // 3 - 32 for scope in scopes]
    if max(largest_sepset) < 32:
        return tree
    ends = [[link.a, link.b] for link in tree.links]
    sepsets = [link.sepset for link in tree.links]
    touching: list[dict[Scope, list[tuple[int, int]]]] = [{} for _ in scopes]
    for index, link in enumerate(tree.links):
        for side in (0, 1):
            touching[ends[index][side]].setdefault(link.sepset, []).append((index, side))
    for cluster, by_sepset in enumerate(touching):
        if largest_sepset[cluster] < 1:
            continue
        small = [s for s in by_sepset if structure.entries(s) <= largest_sepset[cluster]]
        small.sort(key=lambda sepset: (structure.entries(sepset), len(sepset)))
        for rank, sepset in enumerate(small):
            members = by_sepset[sepset]
            if len(members) > 1:
                scopes.append(sepset)
                for index, side in members:
                    ends[index][side] = len(scopes) - 1
                members = [(len(ends), 0)]
                ends.append([cluster, len(scopes) - 1])
                sepsets.append(sepset)
            shared = set(sepset)
            if cover := next((s for s in small[rank + 1 :] if shared.issubset(s)), None):
                by_sepset[cover] += members
    links = tuple(Link(a, b, sepset) for (a, b), sepset in zip(ends, sepsets, strict=True))
    return ClusterGraph(tuple(scopes), links, tree.factor_homes, smallest_homes(structure, scopes))
