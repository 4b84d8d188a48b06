"""Layers for a large directed acyclic graph, and an order in each, in about linear time.

Long edges get no bends, since their number can be the square of the graph's size.
"""

from collections.abc import Sequence

from pgmstudio.model.watch import Watch

_SWEEPS = 12


def _ranks(parents: Sequence[list[int]], children: Sequence[list[int]]) -> list[int]:
    """As high as can be, but a node with no fewer children than parents sinks towards them."""
    waiting, ranks = [len(each) for each in parents], [0] * len(parents)
    order = [node for node, count in enumerate(waiting) if not count]
    for node in order:
        for child in children[node]:
            ranks[child] = max(ranks[child], ranks[node] + 1)
            waiting[child] -= 1
            if not waiting[child]:
                order.append(child)
    for node in reversed(order):
        if len(children[node]) >= max(len(parents[node]), 1):
            ranks[node] = min(ranks[child] for child in children[node]) - 1
    return ranks


def _depth_first(parents: Sequence[list[int]], children: Sequence[list[int]]) -> list[int]:
    """From the first root. In this order, the edges of a tree do not cross."""
    seen: dict[int, None] = {}
    waiting = [parents.index([])]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen[node] = None
            waiting += reversed(children[node] + parents[node])
    return list(seen)


def ordered_layers(count: int, edges: Sequence[tuple[int, int]], watch: Watch) -> list[list[int]]:
    """Of one connected graph. Sweeps down and up sort each layer by where its neighbours are."""
    parents: list[list[int]] = [[] for _node in range(count)]
    children: list[list[int]] = [[] for _node in range(count)]
    for parent, child in edges:
        parents[child].append(parent)
        children[parent].append(child)
    ranks = _ranks(parents, children)
    layers: list[list[int]] = [[] for _rank in range(max(ranks) + 1)]
    for node in _depth_first(parents, children):
        layers[ranks[node]].append(node)
    across = [0.0] * count

    def number(layer: list[int]) -> None:
        for place, node in enumerate(layer):
            across[node] = (place + 0.5) / len(layer)

    def pull(node: int, others: list[int]) -> float:
        return sum([across[other] for other in others]) / len(others) if others else across[node]

    for layer in layers:
        number(layer)
    crowded = [layer for layer in layers if len(layer) > 1]
    for sweep in range(_SWEEPS):
        neighbours, step = (children, -1) if sweep % 2 == 0 else (parents, 1)
        for layer in watch.over(crowded[::step]):
            layer.sort(key=lambda node: pull(node, neighbours[node]))
            number(layer)
    return layers
