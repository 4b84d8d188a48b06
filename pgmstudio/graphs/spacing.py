"""Moving boxes apart until none overlap."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping

from pgmstudio.graphs.geometry import Size
from pgmstudio.model.document import Point

GAP = 44


def spread(
    centres: Mapping[int, Point], sizes: Mapping[int, Size], most: float = 3.5
) -> dict[int, Point]:
    """Enlarge the drawing up to `most` times; if that is not enough, settle it on a grid."""
    if not centres:
        return {}
    cell = (max(sizes[k][0] for k in centres) + GAP, max(sizes[k][1] for k in centres) + GAP)
    needed = 1.0
    for a, b in _near_pairs(centres, cell):
        apart = max(
            abs(centres[a][axis] - centres[b][axis]) / ((sizes[a][axis] + sizes[b][axis]) / 2 + GAP)
            for axis in (0, 1)
        )
        needed = max(needed, 1 / max(apart, 1e-9))
        if needed > most:
            return _on_grid({k: (x * most, y * most) for k, (x, y) in centres.items()}, cell)
    return {key: (x * needed, y * needed) for key, (x, y) in centres.items()}


def _near_pairs(centres: Mapping[int, Point], cell: Size) -> Iterator[tuple[int, int]]:
    residents: dict[tuple[int, int], list[int]] = defaultdict(list)
    for key, (x, y) in centres.items():
        column, row = int(x // cell[0]), int(y // cell[1])
        for across, down in itertools.product((-1, 0, 1), repeat=2):
            yield from ((key, other) for other in residents.get((column + across, row + down), ()))
        residents[column, row].append(key)


def rings(column: int, row: int) -> Iterator[tuple[int, int]]:
    """Grid cells, outwards from this one."""
    yield column, row
    for radius in itertools.count(1):
        for along in sorted(range(-radius, radius), key=abs):
            yield column + radius, row + along
            yield column - radius, row - along
            yield column - along, row + radius
            yield column + along, row - radius


def _on_grid(centres: Mapping[int, Point], cell: Size) -> dict[int, Point]:
    searches: dict[tuple[int, int], Iterator[tuple[int, int]]] = {}
    taken: dict[tuple[int, int], int] = {}
    for key, (x, y) in centres.items():
        wanted = round(x / cell[0]), round(y / cell[1])
        search = searches.setdefault(wanted, rings(*wanted))
        taken[next(place for place in search if place not in taken)] = key
    return {key: (column * cell[0], row * cell[1]) for (column, row), key in taken.items()}
