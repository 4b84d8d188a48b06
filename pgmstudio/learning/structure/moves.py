"""The record of a search: what changed at each step, and what else it could have done."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.constraints import Arrow


class Change(IntEnum):
    ADD = 0
    REMOVE = 1
    REVERSE = 2


class Move(NamedTuple):
    change: Change
    parent: int
    child: int
    gain: float


class Reason(Enum):
    CLIMB = auto()
    TABU = auto()
    """The least bad move, where none gains."""
    RESTART = auto()
    FINISH = auto()
    """Back to the best graph; or, for a tree, giving its edges their directions."""


class Step(NamedTuple):
    """`moves` are the best of those allowed, the chosen one first; `barred` ones were not.

    A restart begins from the best graph so far, and `shaken` has the variables it disturbed.
    """

    reason: Reason
    removed: Sequence[Arrow]
    added: Sequence[Arrow]
    score: float
    moves: Sequence[Move] = ()
    barred: Sequence[Move] = ()
    shaken: Sequence[int] = ()


@dataclass(frozen=True)
class Search:
    """`graph` is the best that was found, and the last step ends on it.

    Most searches are never played, so their `record` may leave stretches of steps to functions.
    """

    graph: Graph
    start: Sequence[Arrow]
    start_score: float
    record: Sequence[Step | Callable[[], Iterable[Step]]] = field(repr=False)

    @cached_property
    def steps(self) -> Sequence[Step]:
        return [step for part in self.record for step in (part() if callable(part) else [part])]

    def score_at(self, position: int) -> float:
        return self.steps[position - 1].score if position else self.start_score

    def arrows_at(self, position: int) -> set[Arrow]:
        arrows = set(self.start)
        for step in self.steps[:position]:
            arrows.difference_update(step.removed)
            arrows.update(step.added)
        return arrows


def graph_of(columns: int, arrows: Iterable[Arrow]) -> Graph:
    parents: list[list[int]] = [[] for _column in range(columns)]
    for parent, child in sorted(arrows):
        parents[child].append(parent)
    return tuple(map(tuple, parents))


def arrows_of(graph: Graph) -> list[Arrow]:
    return [(parent, child) for child, parents in enumerate(graph) for parent in parents]
