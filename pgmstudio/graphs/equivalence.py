"""Markov equivalence of directed graphs."""

import graphlib
import itertools
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.validity import checked


def v_structures(model: Model) -> list[tuple[int, int, int]]:
    """(a, child, b) for each pair of a child's parents that no edge joins."""
    return [
        (a, child, b)
        for child, parents in model.parents.items()
        for a, b in itertools.combinations(sorted(parents), 2)
        if a not in model.parents[b] and b not in model.parents[a]
    ]


def compelled_arrows(model: Model) -> set[tuple[int, int]]:
    return compelled_among(model.parents)


def compelled_among(graph: Mapping[int, Collection[int]]) -> set[tuple[int, int]]:
    """The arrows that point the same way in every equivalent graph (Chickering, 1995).

    `graph` gives each node's parents.
    """
    order = graphlib.TopologicalSorter(graph).static_order()
    rank = {node: index for index, node in enumerate(order)}
    compelled: dict[int, set[int]] = {}
    for child in rank:
        parents = set(graph[child])
        last = max(parents, key=rank.__getitem__, default=None)
        if last is None or not compelled[last] <= parents or parents - {last, *graph[last]}:
            compelled[child] = parents
        else:
            compelled[child] = set(compelled[last])
    return {(parent, child) for child, parents in compelled.items() for parent in parents}


def differences(a: Model, b: Model) -> tuple[set[tuple[int, int]], set[tuple[int, int, int]]]:
    """The edges of the skeleton, and the v-structures, that only one of two Bayesian networks has.

    They are equivalent just when there are none.
    """
    skeletons = [{(min(edge), max(edge)) for edge in model.arrows} for model in (a, b)]
    return skeletons[0] ^ skeletons[1], set(v_structures(a)) ^ set(v_structures(b))


def graph_only(model: Model, edges: Iterable[tuple[int, int, bool]]) -> Model:
    """A model with no numbers, for asking what another graph on the same variables says."""
    edges, variables = list(edges), model.variable_by_id
    parents: dict[int, list[int]] = {id: [] for id in variables}
    for a, b, arrow in edges:
        parents[b] += [a] * arrow
    families = [
        Factor(
            -1 - number,
            tuple(variables[id] for id in (*own, child)),
            _NoNumbers(),
            conditional=True,
        )
        for number, (child, own) in enumerate(parents.items())
    ]
    links = [
        Factor(-len(families) - 1 - n, (variables[a], variables[b]), _NoNumbers())
        for n, (a, b, arrow) in enumerate(edges)
        if not arrow
    ]
    return checked(
        Model(
            Kind.CHAIN_GRAPH if links else Kind.BAYESIAN_NETWORK,
            variables.values(),
            families + links,
        )
    )


class _NoNumbers:
    filled = False
    entries = logs = np.empty(0)
