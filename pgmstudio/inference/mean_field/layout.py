"""How a model's factors meet its groups of variables, as the arrays that the kernels read.

A group has a joint table. A view is its marginal over some of its variables: each variable, and
each set that a factor reads. A part is a factor's share of one group. Views lie in one array,
those of single variables first, so that it begins with every marginal in the model's order.
"""

from collections.abc import Sequence

import numpy as np

from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.inference.arrays import Ints, joined, offsets_of, starts
from pgmstudio.inference.caching import WatchedCache
from pgmstudio.model.watch import Watch

# Columns of `groups`, `views`, `parts` and `factors`. The first and last have a closing row.
JOINT, FIRST_VIEW, FIRST_USE = 0, 1, 2
START, SIZE, ROWS = 0, 1, 2
FACTOR, PLACES, GROUP = 2, 3, 4
TABLE, FIRST_PART = 0, 1


def _table(rows: Sequence[Sequence[int]], columns: int) -> Ints:
    return np.array(rows, np.int64).reshape(-1, columns)


class Layout:
    """`scopes` has every group, with a variable that is in none as a group of its own.

    `indices` holds, from a view's ROWS, its row for each row of its group's joint, and from a
    part's PLACES, how far into the factor's table each of its rows moves.
    """

    def __init__(self, structure: Structure, groups: Sequence[Scope], watch: Watch) -> None:
        self.structure = structure
        sizes = structure.sizes
        grouped = {id: group for group in groups for id in group}
        self.scopes = list(dict.fromkeys(grouped.get(id, (id,)) for id in sizes))
        self.group_of = {id: number for number, scope in enumerate(self.scopes) for id in scope}
        self._indices: list[Ints] = []
        self._known: dict[tuple[tuple[int, int], ...], int] = {}
        self._length = 0
        firsts = starts(sizes.values()).tolist()
        self.state_count = self.view_count = firsts[-1]
        self.state_starts = dict(zip(sizes, firsts, strict=False))
        self._views: list[dict[Scope, tuple[int, int]]] = [
            {(id,): (self.state_starts[id], sizes[id]) for id in scope} for scope in self.scopes
        ]
        self.part_scopes: list[Scope] = []
        uses: list[list[int]] = [[] for _scope in self.scopes]
        parts: list[tuple[int, ...]] = []
        first_parts = [0]
        for factor, scope in enumerate(watch.over(structure.scopes)):
            strides, shares = self._strides(scope), dict[int, Scope]()
            for id in scope:
                shares[self.group_of[id]] = (*shares.get(self.group_of[id], ()), id)
            for group, share in shares.items():
                uses[group].append(len(parts))
                places = self._walk(share, strides)
                parts.append((*self._view(group, share), factor, places, group))
                self.part_scopes.append(share)
            first_parts.append(len(parts))
        views = [
            (*place, self._walk(scope, self._strides(share)))
            for scope, its_views in zip(watch.over(self.scopes), self._views, strict=True)
            for share, place in its_views.items()
        ]
        table_sizes = [structure.entries(scope) for scope in structure.scopes]
        joint_sizes = [structure.entries(scope) for scope in self.scopes]
        columns = (joint_sizes, [*map(len, self._views)], [*map(len, uses)])
        self.groups = np.column_stack([starts(column) for column in columns])
        watch.check()
        self.views, self.parts = _table(views, 3), _table(parts, 5)
        self.factors = np.column_stack([starts(table_sizes), first_parts])
        self.uses = joined(uses)
        self.indices = np.concatenate([np.empty(0, np.int64), *self._indices])
        self.largest_table = max(table_sizes, default=1)
        self.joint_count = sum(joint_sizes)
        self.round_cost = self.joint_count + int(np.diff(first_parts) @ table_sizes)

    def _strides(self, scope: Scope) -> dict[int, int]:
        strides, stride = {}, 1
        for id in reversed(scope):
            strides[id], stride = stride, stride * self.structure.sizes[id]
        return strides

    def _view(self, group: int, share: Scope) -> tuple[int, int]:
        views = self._views[group]
        if share not in views:
            views[share] = (self.view_count, self.structure.entries(share))
            self.view_count += views[share][1]
        return views[share]

    def _walk(self, scope: Scope, strides: dict[int, int]) -> int:
        """Where `indices` has each row of `scope` as a place in a table with these strides."""
        key = tuple([(self.structure.sizes[id], strides.get(id, 0)) for id in scope])
        if key not in self._known:
            self._known[key] = self._length
            self._indices.append(offsets_of(key))
            self._length += len(self._indices[-1])
        return self._known[key]

    def parts_of_group(self, group: int) -> list[int]:
        first, stop = self.groups[group : group + 2, FIRST_USE]
        return list(self.uses[first:stop].tolist())

    def parts_of_factor(self, factor: int) -> range:
        return range(*self.factors[factor : factor + 2, FIRST_PART])


layout_of = WatchedCache(Layout, most=4)
