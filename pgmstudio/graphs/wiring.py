"""Routing edges at right angles, as in a block diagram."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from pgmstudio.model.document import Point

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""
_Side: TypeAlias = tuple[int, int]
"""An axis, and 1 or -1 along it."""

_ALIGNED = 9
_PORT_PITCH = 11
_MOST_AVOIDED = 150


def _centre(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _blocked(boxes: Mapping[int, Box], ends: tuple[int, int], points: Sequence[Point]) -> int:
    return sum(
        min(p[0], q[0]) <= box[2]
        and max(p[0], q[0]) >= box[0]
        and min(p[1], q[1]) <= box[3]
        and max(p[1], q[1]) >= box[1]
        for key, box in boxes.items()
        if key not in ends
        for p, q in itertools.pairwise(points)
    )


def route(
    boxes: Mapping[int, Box], edges: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], list[Point]]:
    """Each edge goes straight or turns once, by free sides of its nodes if it can."""
    centres = {key: _centre(box) for key, box in boxes.items()}
    using: dict[tuple[int, _Side], list[tuple[int, int]]] = defaultdict(list)
    sides: dict[tuple[int, int], tuple[_Side, _Side]] = {}

    def gap(edge: tuple[int, int], axis: int) -> float:
        return centres[edge[1]][axis] - centres[edge[0]][axis]

    def options(edge: tuple[int, int]) -> list[tuple[_Side, _Side]]:
        towards = [1 if gap(edge, axis) > 0 else -1 for axis in (0, 1)]
        longer = int(abs(gap(edge, 1)) > abs(gap(edge, 0)))
        if abs(gap(edge, 1 - longer)) <= _ALIGNED:
            return [((longer, towards[longer]), (longer, -towards[longer]))]
        return [
            ((axis, towards[axis]), (1 - axis, -towards[1 - axis])) for axis in (longer, 1 - longer)
        ]

    def cost(edge: tuple[int, int], option: tuple[_Side, _Side]) -> float:
        a, b = centres[edge[0]], centres[edge[1]]
        corner = (b[0], a[1]) if option[0][0] == 0 else (a[0], b[1])
        hidden = any(
            box[0] <= corner[0] <= box[2] and box[1] <= corner[1] <= box[3]
            for box in (boxes[edge[0]], boxes[edge[1]])
        )
        crossed = _blocked(boxes, edge, [a, corner, b]) if len(boxes) <= _MOST_AVOIDED else 0
        straight_on = bool(using[edge[1], (option[1][0], -option[1][1])])
        return (
            4 * crossed
            + hidden
            + 2 * len(using[edge[0], option[0]])
            + 3 * len(using[edge[1], option[1]])
            - straight_on / 2
        )

    for edge in sorted(edges, key=lambda edge: len(options(edge))):
        choices = options(edge)
        sides[edge] = (
            choices[0] if len(choices) == 1 else min(choices, key=functools.partial(cost, edge))
        )
        for key, side in zip(edge, sides[edge], strict=True):
            using[key, side].append(edge)

    def port(edge: tuple[int, int], end: int) -> Point:
        """Edges that share a side are ordered by their far ends, so that they do not cross."""
        key, (axis, sign) = edge[end], sides[edge][end]
        box, across = boxes[key], 1 - axis

        def order(other: tuple[int, int]) -> float:
            far = centres[other[0] if other[1] == key else other[1]]
            offset = far[across] - centres[key][across]
            return (
                0
                if abs(offset) <= _ALIGNED
                else math.copysign(1 / (1 + abs(far[axis] - centres[key][axis])), offset)
            )

        sharing = sorted(using[key, (axis, sign)][:12], key=order)
        middle = next(
            (i for i, other in enumerate(sharing) if order(other) == 0), (len(sharing) - 1) / 2
        )
        pitch = min(_PORT_PITCH, (box[across + 2] - box[across]) / (len(sharing) + 1))
        shift = pitch * (sharing.index(edge) - middle) if edge in sharing else 0
        along, aside = box[axis + 1 + sign], centres[key][across] + shift
        return (along, aside) if axis == 0 else (aside, along)

    routes = {}
    for edge, (first, second) in sides.items():
        start, end = port(edge, 0), port(edge, 1)
        corner = (end[0], start[1]) if first[0] == 0 else (start[0], end[1])
        routes[edge] = [start, corner] if first[0] == second[0] else [start, corner, end]
    return routes
