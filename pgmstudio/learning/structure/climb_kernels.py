"""The compiled loop that climbs from graph to graph. Importing this module imports numba."""

from typing import Any

import numpy as np

from pgmstudio.inference.jit import entry_point, index, inlined, kernel
from pgmstudio.learning.structure.score_kernels import score_neighbours

# Plain integers would each have their own copy of `_place` compiled.
_ADD, _REMOVE, _REVERSE = np.arange(3)
CURRENT, STALE, SCORED = 0, 1, 2
"""How far a child's scores have followed its parents. Scored ones are not yet put in order."""
PAUSED, ENDED = -1, -2

_SCATTER = index(0x9E3779B97F4A7C15)


@kernel
def _leads_round(graph: Any, start: int, end: int) -> bool:
    """Whether a path of two or more arrows leads from `start` to `end`."""
    stack, seen, height = graph.scratch[0], graph.scratch[1], 1
    for node in range(index(len(seen))):
        seen[node] = 0
    stack[0] = end
    while height:
        height -= 1
        node = stack[height]
        for parent in graph.families[node, : graph.counts[node]]:
            if parent == start:
                if node != end:
                    return True
            elif not seen[parent]:
                seen[parent], stack[height] = 1, parent
                height += 1
    return False


@inlined
def _place(moves: Any, change: Any, parent: int, child: int, gain: float, tolerance: float) -> None:
    """Put a move in its place, after those that are as good, if it has one."""
    place = len(moves) - 1
    if not gain > moves[place, 3] + tolerance:
        return
    while place and gain > moves[place - 1, 3] + tolerance:
        for part in range(4):
            moves[place, part] = moves[place - 1, part]
        place -= 1
    moves[place, 0], moves[place, 1], moves[place, 2], moves[place, 3] = change, parent, child, gain


@kernel
def _rank(graph: Any, rules: Any, now: int, enough: float, ranked: Any) -> None:
    """Fill `ranked[0]` with the best allowed moves, and `ranked[1]` with tabu rivals to them.

    A row is (change, parent, child, gain), and unused ones gain minus infinity.
    A tabu move is allowed after all if it gains more than `enough`.
    """
    scores, counts, free, tolerance = graph.scores, graph.counts, rules.free, rules.tolerance
    for which in range(2):
        for place in range(ranked.shape[1]):
            ranked[which, place, 3] = -np.inf
    for child in rules.order:
        own = scores[child, child]
        for parent in graph.families[child, : counts[child]]:
            if not free[child, parent]:
                continue
            gain, tabu = scores[child, parent] - own, rules.barred_until[child, parent] > now
            _place(ranked[int(tabu and gain <= enough)], _REMOVE, parent, child, gain, tolerance)
            gain += scores[parent, child] - scores[parent, parent]
            if (
                gain > ranked[0, -1, 3] + tolerance
                and free[parent, child]
                and counts[parent] < rules.most_parents
                and not _leads_round(graph, parent, child)
            ):
                moves = ranked[int(tabu and gain <= enough)]
                _place(moves, _REVERSE, parent, child, gain, tolerance)
        if counts[child] >= rules.most_parents:
            continue
        for place in range(len(counts)):
            parent = int(np.int64(graph.best_first[child, place]))
            gain, tabu = scores[child, parent] - own, rules.barred_until[child, parent] > now
            if not gain > ranked[0, -1, 3] + tolerance:
                break
            if (
                free[child, parent]
                and not (graph.present[child, parent] or graph.present[parent, child])
                and not _leads_round(graph, child, parent)
            ):
                _place(ranked[int(tabu and gain <= enough)], _ADD, parent, child, gain, tolerance)


@kernel
def _sort(scores: Any, order: Any) -> None:
    """Shell's sort, best first, since numba's own would allocate."""
    for at in range(len(order)):
        order[at] = at
    for gap in (301, 57, 10, 1):
        for at in range(gap, len(order)):
            column, place = order[at], at
            while place >= gap:
                other = order[place - gap]
                lead = scores[other] - scores[column]
                if lead > 0 or (not lead < 0 and other < column):
                    break
                order[place] = other
                place -= gap
            order[place] = column


@kernel
def _list_family(graph: Any, child: int) -> Any:
    """Write the child's row of `families`, and return a key that stands for it."""
    family, count, key = graph.families[child], 0, index(child + 1) * _SCATTER
    for parent in range(len(family)):
        if graph.present[child, parent]:
            family[count], count = parent, count + 1
            key = (key ^ key >> index(29) ^ index(parent + 1)) * _SCATTER
    family[count], graph.counts[child] = child, count
    return key


@kernel
def _follow(graph: Any, memory: Any, bits: Any, child: int) -> bool:
    """Bring a child's scores up to date, unless `bits` cannot count its neighbours."""
    key, scores, order = _list_family(graph, child), graph.scores[child], graph.best_first[child]
    slot = (key >> index(32)) % index(len(memory.slots))
    row = memory.slots[slot]
    if memory.keys[row] == key:
        for column in range(index(len(scores))):
            scores[column], order[column] = memory.scores[row, column], memory.orders[row, column]
        return True
    family = graph.families[child, : graph.counts[child] + 1]
    if graph.states[child] == STALE and not score_neighbours(bits, family, scores):
        return False
    _sort(scores, order)
    row = memory.slots[slot] = memory.stored[0] % len(memory.keys)
    memory.keys[row] = key
    memory.stored[0] += 1
    for column in range(index(len(scores))):
        memory.scores[row, column], memory.orders[row, column] = scores[column], order[column]
    return True


@entry_point
def advance(
    graph: Any,
    rules: Any,
    memory: Any,
    bits: Any,
    now: int,
    peak: float,
    idle: int,
    ranked: Any,
    before: Any,
) -> tuple[int, int, float, float, int]:
    """Make moves, with the rivals of each in `ranked` and the score `before` it, while they fit.

    The climb has `ENDED` once `rules.tabu` moves in a row, now `idle`, have not passed its `peak`.
    Returns that, `PAUSED`, or a child that the caller must score; then the number of moves made,
    and the new score, peak and idle count.
    """
    made = 0
    while True:
        score = 0.0
        for child in range(len(graph.states)):
            if graph.states[child] != CURRENT and not _follow(graph, memory, bits, child):
                return child, made, score, peak, idle
            graph.states[child] = CURRENT
            score += graph.scores[child, child]
        if score > peak + rules.tolerance:
            peak, idle = score, 0
        if made == len(before):
            return PAUSED, made, score, peak, idle
        enough, best = peak - score + rules.tolerance, ranked[made, 0, 0]
        _rank(graph, rules, now + made, enough, ranked[made])
        if best[3] == -np.inf or (idle >= rules.tabu and best[3] <= enough):
            return ENDED, made, score, peak, idle
        change, parent, child = int(best[0]), int(best[1]), int(best[2])
        graph.present[child, parent], graph.states[child] = change == _ADD, STALE
        if change == _REVERSE:
            graph.present[parent, child], graph.states[parent] = True, STALE
        before[made] = score
        made, idle = made + 1, idle + 1
        until = now + made + rules.tabu
        rules.barred_until[child, parent] = rules.barred_until[parent, child] = until
