"""Chain components, and the cycles that arrows may not close."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence

from pgmstudio.i18n import _
from pgmstudio.model.errors import CycleError
from pgmstudio.model.model import Model
from pgmstudio.model.walks import breadth_first, path_to


def components(model: Model) -> list[list[int]]:
    """The groups of variables that undirected edges join."""
    seen: set[int] = set()
    found = []
    for id in model.variable_by_id:
        if id not in seen:
            group = [id]
            seen.add(id)
            for member in group:
                group += sorted(fresh := model.linked[member] - seen)
                seen |= fresh
            found.append(sorted(group))
    return found


def parents_first(parents: Mapping[int, Collection[int]]) -> list[int]:
    """An order that is so already is kept. Whatever lies on or below a cycle is left out."""
    done: dict[int, None] = {}
    waiting: dict[int, list[tuple[int, Iterator[int]]]] = {}
    for first, own in parents.items():
        pending = [(first, iter(own))]
        for node, unchecked in pending:
            for parent in unchecked:
                if parent not in done:
                    waiting.setdefault(parent, []).append((node, unchecked))
                    break
            else:
                done[node] = None
                if node in waiting:
                    pending += waiting.pop(node)
    return list(done)


def ordered_components(model: Model) -> list[list[int]]:
    """Parents before children; `CycleError` if there is no such order."""
    groups = components(model)
    group_of = {id: number for number, group in enumerate(groups) for id in group}
    parents = {
        number: [group_of[p] for id in group for p in model.parents[id]]
        for number, group in enumerate(groups)
    }
    order = parents_first(parents)
    if len(order) == len(groups):
        return [groups[number] for number in order]
    # Each group that is left has a parent that is left, so going up must come round.
    left = parents.keys() - order
    number, above = min(left), dict[int, int]()
    while number not in above:
        above[number] = next(other for other in parents[number] if other in left)
        number = above[number]
    parent, child = next(
        (p, c) for p, c in model.arrows if (group_of[p], group_of[c]) == (above[number], number)
    )
    raise cycle_error(model, [parent, *onward_path(model, child, parent)[:-1]])


def check_acyclic(model: Model) -> None:
    """Arrows alone need no search for components, unless there is a cycle to name."""
    parents = {factor.ids[-1]: factor.ids[:-1] for factor in model.factors if factor.conditional}
    if len(parents_first(parents)) < len(model.factors):
        ordered_components(model)


def onward_path(model: Model, start: int, goal: int) -> list[int]:
    """A shortest path that never goes against an arrow; empty if there is none."""
    tables, linked = model.cpt_of, {} if model.directed else model.linked
    # Searched backwards, since a variable's table lists its parents.
    leads_to: dict[int, int | None] = {}
    for id, below in breadth_first([goal], lambda id: (*tables[id].ids, *linked.get(id, ()))):
        leads_to[id] = below
        if id == start:
            return path_to(start, leads_to)[::-1]
    return []


def cycle_error(model: Model, cycle: Sequence[int], first_is_arrow: bool = True) -> CycleError:
    ids = [*cycle, cycle[0]]
    parts = [model.variable_by_id[ids[0]].name]
    for number, (a, b) in enumerate(itertools.pairwise(ids)):
        arrow = first_is_arrow if number == 0 else model.directed or b not in model.linked[a]
        parts.append(f"{'→' if arrow else '—'} {model.variable_by_id[b].name}")
    message = (
        _("A Bayesian network cannot have a cycle: {path}.")
        if model.directed
        else _("A chain graph cannot have a partly directed cycle: {path}.")
    )
    return CycleError(
        message.format(
            path=" ".join(parts if len(parts) <= 10 else [*parts[:5], "…", *parts[-3:]])
        ),
        cycle,
    )


def check_new_edge(model: Model, source: int, target: int, arrow: bool) -> None:
    back = onward_path(model, target, source)
    forth = [] if arrow else onward_path(model, source, target)
    if back and not forth:
        raise cycle_error(model, [source, *back[:-1]], arrow)
    if forth and not back:
        raise cycle_error(model, [target, *forth[:-1]], arrow)
