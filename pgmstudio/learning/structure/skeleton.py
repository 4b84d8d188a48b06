"""The first half of PC-stable (Colombo and Maathuis, 2014): which variables are joined."""

import itertools
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgmstudio.graphs.patterns import Pair, unordered
from pgmstudio.i18n import _
from pgmstudio.learning.structure.independence import Questions
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.watch import Watch, giving_way

MAX_TESTS = 2_000_000
_TESTS_AT_A_TIME, _PAIRS_AT_A_TIME = 2**16, 2**15

Test: TypeAlias = Callable[[Questions, Watch], NDArray[np.void]]


class Round(NamedTuple):
    """The tests with one size of conditioning set, pair by pair."""

    questions: Questions
    verdicts: NDArray[np.void]


class Separation(NamedTuple):
    """`test` counts from 0 through all the rounds."""

    given: tuple[int, ...]
    test: int


class Skeleton(NamedTuple):
    """It was `cut_short` if larger conditioning sets were left to try."""

    edges: list[Pair]
    separations: dict[Pair, Separation]
    rounds: list[Round]
    cut_short: bool


def _sets(
    x: int, y: int, around: dict[int, dict[int, None]], size: int
) -> Iterator[tuple[int, ...]]:
    """The questions for one pair: sets of x's other neighbours, then new sets of y's."""
    if not size:
        yield x, y
        return
    for given in itertools.combinations([z for z in around[x] if z != y], size):
        yield *given, x, y
    tried = set(around[x])
    for given in itertools.combinations([z for z in around[y] if z != x], size):
        if not tried.issuperset(given):
            yield *given, x, y


def _require_room(tests: int, room: int) -> None:
    if tests > room:
        message = _(
            "PC would need more than {most:,} tests. Lower the limit on the conditioning set."
        )
        raise TooLarge(message.format(most=MAX_TESTS))


def _tested(
    waiting: list[Iterator[tuple[int, ...]]], test: Test, alpha: float, room: int, watch: Watch
) -> Round | None:
    """No pair waits for another, so all are tested together, a few more sets each time."""
    parts: list[tuple[NDArray[np.intp], Questions, NDArray[np.void]]] = []
    live, batch = list(range(len(waiting))), 1
    while live:
        watch.check(1 - len(live) / len(waiting))
        asked = [list(itertools.islice(waiting[pair], batch)) for pair in live]
        owners = np.repeat(live, [len(each) for each in asked])
        if not len(owners):
            break
        _require_room(len(owners), room)
        questions = np.array(list(itertools.chain.from_iterable(asked)), np.int64)
        verdicts = test(questions, watch)
        passed = verdicts["p"] > alpha
        # A pair's tests end with the first that it passes.
        before = passed.cumsum() - passed
        kept = before == before[np.searchsorted(owners, owners)]
        parts.append((owners[kept], questions[kept], verdicts[kept]))
        room -= int(kept.sum())
        live = np.setdiff1d(owners, owners[passed]).tolist()
        batch = min(batch + 1 + batch // 2, 1 + _TESTS_AT_A_TIME // max(len(live), 1))
    if not parts:
        return None
    owners, questions, verdicts = map(np.concatenate, zip(*parts, strict=True))
    order = owners.argsort(kind="stable")
    return Round(questions[order], verdicts[order])


def _separations(tests: Round, alpha: float, before: int) -> Iterator[tuple[Pair, Separation]]:
    passed = np.flatnonzero(tests.verdicts["p"] > alpha)
    for at, (*given, x, y) in zip(passed.tolist(), tests.questions[passed].tolist(), strict=True):
        yield (x, y), Separation(tuple(given), before + at)


def find_skeleton(
    count: int,
    test: Test,
    alpha: float,
    max_given: int,
    kept: Collection[Pair],
    barred: Collection[Pair],
    watch: Watch,
) -> Skeleton:
    """Pairs and sets are taken in the order of the columns, which changes no edge.

    `kept` pairs are never tested. `barred` ones have no edge, and are tested only because the
    orientation needs their separating sets.
    """
    order = range(count)
    around = {
        x: {y: None for y in order if y != x and unordered(x, y) not in barred} for x in order
    }
    pairs = [pair for pair in itertools.combinations(order, 2) if pair not in kept]
    separations: dict[Pair, Separation] = {}
    rounds: list[Round] = []
    done = 0
    _require_room(len(pairs), MAX_TESTS)
    for size in range(max_given + 1):
        whole = watch.part((size / (max_given + 1), (size + 1) / (max_given + 1)))
        parts: list[Round] = []
        for first in range(0, len(pairs), _PAIRS_AT_A_TIME):
            some = pairs[first : first + _PAIRS_AT_A_TIME]
            waiting = [_sets(x, y, around, size) for x, y in some]
            part = whole.part((first / len(pairs), (first + len(some)) / len(pairs)))
            if tests := _tested(waiting, test, alpha, MAX_TESTS - done, part):
                separations.update(giving_way(_separations(tests, alpha, done)))
                parts.append(tests)
                done += len(tests.questions)
        if not parts:
            break
        # Edges go only now, so that every pair of the round saw the same neighbours.
        for x, y in giving_way(filter(separations.__contains__, pairs)):
            around[x].pop(y, None)
            around[y].pop(x, None)
        pairs = [pair for pair in pairs if pair not in separations]
        rounds.append(Round(*map(np.concatenate, zip(*parts, strict=True))))
    cut_short = any(next(_sets(x, y, around, max_given + 1), None) for x, y in pairs)
    edges = [(x, y) for x in order for y in around[x] if x < y]
    return Skeleton(edges, separations, rounds, cut_short)
