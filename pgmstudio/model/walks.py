"""Breadth-first search, over any nodes and any way of going on from one."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

_Node = TypeVar("_Node", bound=Hashable)


def breadth_first(
    sources: Iterable[_Node], onward: Callable[[_Node], Iterable[_Node]]
) -> Iterator[tuple[_Node, _Node | None]]:
    """Each node within reach, nearest first, with the one that it was reached from."""
    seen = dict.fromkeys(sources)
    queue = deque(seen)
    yield from seen.items()
    while queue:
        node = queue.popleft()
        for other in onward(node):
            if other not in seen:
                seen[other] = None
                queue.append(other)
                yield other, node


def path_to(end: _Node | None, came_from: Mapping[_Node, _Node | None]) -> list[_Node]:
    """The way that a search took from a source; empty if there is no `end`.

    >>> path_to(0, dict(breadth_first([3], lambda node: [node // 2])))
    [3, 1, 0]
    """
    path = []
    while end is not None:
        path.append(end)
        end = came_from[end]
    return path[::-1]
