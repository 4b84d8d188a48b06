"""Elimination orders that a user chooses, checked before anything runs."""

import itertools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.graphs.triangulation import Elimination, EliminationGraph, Heuristic
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.limits import ENTRY_BYTES, MAX_INFERENCE_BYTES, format_bytes
from pgmstudio.model.model import Model
from pgmstudio.model.spelling import some
from pgmstudio.model.watch import GIVING_WAY, UNWATCHED, Watch

_MOST_ENTRIES = MAX_INFERENCE_BYTES // ENTRY_BYTES


class Order(NamedTuple):
    """These variables `first`, then the rest by a heuristic. Without one, `first` must be all."""

    first: Scope = ()
    heuristic: Heuristic | None = Heuristic.MIN_FILL


class Cost(NamedTuple):
    """An order that is not `complete` was given up at a table too large to hold."""

    width: int
    largest: int
    fill: int
    complete: bool

    @classmethod
    def of(cls, steps: Iterable[Elimination]) -> "Cost":
        width = largest = fill = 0
        for step in steps:
            width, largest = max(width, len(step.neighbours)), max(largest, step.entries)
            fill += len(step.fill)
            if largest > _MOST_ENTRIES:
                break
        return cls(width, largest, fill, largest <= _MOST_ENTRIES)


def _names(model: Model, ids: Sequence[int]) -> str:
    return some([model.variable_by_id[id].name for id in ids])


def eliminations(
    model: Model, structure: Structure, order: Order, keep: Collection[int] = ()
) -> Iterator[Elimination]:
    """Variables that the structure lacks, being observed or pruned, may be listed or not."""
    if repeated := [id for id, count in Counter(order.first).items() if count > 1]:
        raise ModelError(
            _("The order repeats {names}; a variable is eliminated once.").format(
                names=_names(model, repeated)
            )
        )
    if asked := [id for id in order.first if id in keep]:
        raise ModelError(
            _("The order eliminates {names}, which the query asks about.").format(
                names=_names(model, asked)
            )
        )
    listed = {*order.first, *keep}
    rest = [id for id in structure.sizes if id not in listed]
    if rest and order.heuristic is None:
        message = _(
            "The order leaves out {names}. Every variable outside the query must be eliminated."
        )
        raise ModelError(message.format(names=_names(model, rest)))
    graph = EliminationGraph(structure)
    first = (graph.eliminate(id) for id in order.first if id in structure.sizes)
    chosen = graph.greedy(order.heuristic, set(rest), watch=GIVING_WAY) if order.heuristic else ()
    return itertools.chain(first, chosen)


def affordable(
    model: Model, steps: Iterable[Elimination], watch: Watch = UNWATCHED
) -> list[Elimination]:
    accepted: list[Elimination] = []
    for step in steps:
        watch.check()
        if step.entries > _MOST_ENTRIES:
            raise TooLarge(
                _(
                    "In this order, step {number} eliminates {name} with a table over {count} "
                    "variables, which would need {size}; the limit is {limit}. Try another order."
                ).format(
                    number=len(accepted) + 1,
                    name=model.variable_by_id[step.variable].name,
                    count=len(step.neighbours) + 1,
                    size=format_bytes(step.entries * ENTRY_BYTES),
                    limit=format_bytes(MAX_INFERENCE_BYTES),
                )
            )
        accepted.append(step)
    return accepted
