"""The compiled loops of mean field, over a `Layout`'s arrays. Importing this imports numba.

Only states of positive probability are visited, so 0 × ln 0 never arises and sparse tables are
quick. `places` and `weights` are scratch, as long as the largest table.
"""

import math

from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.jit import entry_point, inlined
from pgmstudio.inference.mean_field.layout import (
    FACTOR,
    FIRST_PART,
    FIRST_USE,
    FIRST_VIEW,
    GROUP,
    JOINT,
    PLACES,
    ROWS,
    SIZE,
    START,
    TABLE,
)
from pgmstudio.model.table import Floats

# As a share of the tolerance, a change in the neighbours that is not worth an update.
_NEGLIGIBLE = 1e-3


@inlined
def _support(
    factor: int,
    without: int,
    factors: Ints,
    parts: Ints,
    indices: Ints,
    q: Floats,
    places: Ints,
    weights: Floats,
) -> int:
    """List the factor's possible rows over all its parts but one, and return how many."""
    places[0], weights[0], count = factors[factor, TABLE], 1.0, 1
    for part in range(factors[factor, FIRST_PART], factors[factor + 1, FIRST_PART]):
        if part == without:
            continue
        start, first = parts[part, START], 0
        while not q[start + first] > 0:
            first += 1
        total = count
        # The first possible state goes last, since it overwrites what the others read.
        for state in range(parts[part, SIZE] - 1, first - 1, -1):
            share, offset = q[start + state], indices[parts[part, PLACES] + state]
            if share > 0:
                to = 0 if state == first else total
                for row in range(count):
                    places[to + row], weights[to + row] = places[row] + offset, weights[row] * share
                total += count if to else 0
        count = total
    return count


@inlined
def _average(logs: Floats, offset: int, places: Ints, weights: Floats, count: int) -> float:
    total = 0.0
    for row in range(count):
        log = logs[places[row] + offset]
        if log == -math.inf:
            return -math.inf
        total += weights[row] * log
    return total


@entry_point
def add_expected(
    part: int,
    factors: Ints,
    parts: Ints,
    indices: Ints,
    logs: Floats,
    q: Floats,
    places: Ints,
    weights: Floats,
    scores: Floats,
) -> None:
    """Add the expected log-factor, for each row of the part, to its view's scores."""
    count = _support(parts[part, FACTOR], part, factors, parts, indices, q, places, weights)
    for state in range(parts[part, SIZE]):
        offset = indices[parts[part, PLACES] + state]
        scores[parts[part, START] + state] += _average(logs, offset, places, weights, count)


@entry_point
def sweep(
    order: Ints,
    rounds: int,
    tolerance: float,
    coupled: bool,
    groups: Ints,
    views: Ints,
    uses: Ints,
    factors: Ints,
    parts: Ints,
    indices: Ints,
    logs: Floats,
    own: Floats,
    q: Floats,
    joint: Floats,
    places: Ints,
    weights: Floats,
    scores: Floats,
    totals: Floats,
    unseen: Floats,
) -> tuple[int, float]:
    """Update these groups, round after round. Return the rounds made and the last's largest change.

    `own` has the logarithms that weigh each view; unless `coupled`, nothing else does. `unseen` has
    how far each group's neighbours have moved since its update, so that settled regions rest.
    """
    change = 0.0
    for done in range(rounds):
        change = 0.0
        for group in order:
            if unseen[group] <= _NEGLIGIBLE * tolerance:
                continue
            first_view, stop_view = groups[group, FIRST_VIEW], groups[group + 1, FIRST_VIEW]
            at = groups[group, JOINT]
            size = groups[group + 1, JOINT] - at
            for view in range(first_view, stop_view):
                for row in range(views[view, START], views[view, START] + views[view, SIZE]):
                    scores[row] = own[row]
            if coupled:
                for use in range(groups[group, FIRST_USE], groups[group + 1, FIRST_USE]):
                    add_expected(
                        uses[use], factors, parts, indices, logs, q, places, weights, scores
                    )
            top = -math.inf
            for row in range(size):
                total = 0.0
                for view in range(first_view, stop_view):
                    total += scores[views[view, START] + indices[views[view, ROWS] + row]]
                totals[row] = total
                top = total if total > top else top
            mass = 0.0
            for row in range(size):
                totals[row] = math.exp(totals[row] - top) if totals[row] < top else 1.0
                mass += totals[row]
            news = 0.0
            for row in range(size):
                old, new = joint[at + row], totals[row] / mass
                change = abs(new - old) if abs(new - old) > change else change
                # Beside a zero, whether a state is possible matters however unlikely it is.
                news += abs(new - old) if (new > 0) == (old > 0) else math.inf
                joint[at + row] = new
            for use in range(groups[group, FIRST_USE], groups[group + 1, FIRST_USE]):
                factor = parts[uses[use], FACTOR]
                for part in range(factors[factor, FIRST_PART], factors[factor + 1, FIRST_PART]):
                    unseen[parts[part, GROUP]] += news
            unseen[group] = 0.0
            for view in range(first_view, stop_view):
                start = views[view, START]
                for row in range(views[view, SIZE]):
                    q[start + row] = 0.0
                for row in range(size):
                    q[start + indices[views[view, ROWS] + row]] += joint[at + row]
        if change <= tolerance:
            return done + 1, change
    return rounds, change


@entry_point
def energy(
    factors: Ints,
    parts: Ints,
    indices: Ints,
    logs: Floats,
    q: Floats,
    places: Ints,
    weights: Floats,
    counts: Floats,
) -> float:
    """The sum of the expected log-factors. Unless empty, `counts` gets each row's probability."""
    total = 0.0
    for factor in range(len(factors) - 1):
        count = _support(factor, -1, factors, parts, indices, q, places, weights)
        total += _average(logs, 0, places, weights, count)
        for row in range(count if len(counts) else 0):
            counts[places[row]] = weights[row]
    return total
