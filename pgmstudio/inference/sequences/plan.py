"""One slice's plan, from structure alone.

A stage multiplies in one variable's table, and summarises away what no later stage reads.
Variables are keyed as in a transition: `copy_id(id, [lag])`.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import OWN, copy_id, template_of
from pgmstudio.model.model import Model
from pgmstudio.model.slices import Role, Slices, Transition
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import give_way

MAX_SLICE_ENTRIES = 2**23

LEAST = 1e-90
"""The least positive number in plain arithmetic. A product of three cannot vanish."""

IDLE = Variable(OWN, "·", ("·",))
"""Stands in for the variables of a part that has none."""


def _width(sizes: Mapping[int, int], scope: Iterable[int]) -> int:
    return math.prod(sizes[template_of(key)] for key in scope)


class Stage(NamedTuple):
    variable: Variable
    tables: Sequence[Transition]
    before: Scope
    after: Scope
    is_sensor: bool = False


class SlicePlan(NamedTuple):
    """`opening` has the static and initial variables, and `closing` the terminal ones.

    `carried` is the scope of the messages between slices. A variable in it from before the first
    slice is in its first state, and no table reads it.
    """

    sizes: Mapping[int, int]
    carried: Scope
    opening: Sequence[Stage]
    repeated: Sequence[Stage]
    closing: Sequence[Stage]

    def width(self, scope: Scope) -> int:
        return _width(self.sizes, scope)

    def entries(self, stages: Sequence[Stage]) -> int:
        return sum(
            max(self.width((*stage.before, stage.variable.id)), self.width(stage.after))
            for stage in stages
        )


def slice_plan(model: Model, slices: Slices) -> SlicePlan:
    def having(*roles: Role) -> list[int]:
        return [id for id in model.variable_by_id if slices.role(id) in roles]

    first, repeated = having(Role.STATIC, Role.INITIAL), having(Role.REPEATED)
    last = having(Role.TERMINAL)
    carried = slices.carried(model)
    entering = tuple(key if key in slices.outside else copy_id(key, [1]) for key in carried)
    sizes = {v.id: len(v.states) for v in (*model.variables.values(), IDLE)}
    sensors = set(slices.sensors(model))

    def stages(ids: list[int], before: Scope, after: Scope) -> list[Stage]:
        idle = {IDLE.id: [Transition(0, Factor(IDLE.id, (IDLE,), Table([1]), True))]}
        found = _stages({id: slices.tables(model, id) for id in ids} or idle, sizes, before, after)
        return [stage._replace(is_sensor=stage.variable.id in sensors) for stage in found]

    plan = SlicePlan(
        sizes,
        carried,
        stages(first, (), carried),
        stages(repeated, entering, carried),
        stages(last, carried, ()),
    )
    _require_room(max(map(plan.entries, (plan.opening, plan.repeated, plan.closing))))
    return plan


def _require_room(entries: int) -> None:
    if entries > MAX_SLICE_ENTRIES:
        message = _(
            "One slice would need at least {entries:.3g} numbers at once; the limit for a sequence "
            "is {limit:,}. Use fewer states or links, or ask a shorter one as a plain network."
        )
        raise TooLarge(message.format(entries=Decimal(entries), limit=MAX_SLICE_ENTRIES))


def _stages(
    tables: Mapping[int, Sequence[Transition]], sizes: Mapping[int, int], start: Scope, end: Scope
) -> list[Stage]:
    """Parents first, taking next whichever variable leaves the smallest table."""
    waiting = {
        id: {key for _start, table in own for key in table.ids[:-1]} for id, own in tables.items()
    }
    readers: dict[int, set[int]] = defaultdict(set)
    for id, parents in waiting.items():
        for key in parents:
            readers[key].add(id)
    lacking = {id: sum(key in waiting for key in parents) for id, parents in waiting.items()}
    kept, place = set(end), {id: number for number, id in enumerate(tables)}
    ready: list[tuple[Fraction, int, int]] = []

    def offer(id: int) -> None:
        """By how many times it widens the table. That only falls, so older offers do no harm."""
        give_way()
        if not lacking[id]:
            freed = (key for key in waiting[id] if len(readers[key]) == 1 and key not in kept)
            added = [id] if readers[id] or id in kept else []
            growth = Fraction(_width(sizes, added), _width(sizes, freed))
            heapq.heappush(ready, (growth, place[id], id))

    for id in waiting:
        offer(id)
    stages, before = [], start
    while waiting:
        if (id := heapq.heappop(ready)[-1]) not in waiting:
            continue
        for key in waiting.pop(id):
            readers[key].remove(id)
            if len(readers[key]) == 1:
                offer(*readers[key])
        for child in readers[id]:
            lacking[child] -= 1
            offer(child)
        left = tuple(key for key in (*before, id) if readers[key] or key in kept)
        after = left if waiting else end
        _require_room(_width(sizes, after))
        stages.append(Stage(tables[id][0].factor.variables[-1], tables[id], before, after))
        before = after
    return stages
