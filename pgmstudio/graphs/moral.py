"""Moralisation: joining the parents of each child."""

import itertools

from pgmstudio.model.model import Model


def marriages(model: Model) -> dict[int, list[tuple[int, int]]]:
    """For each child that needs any, the edges that moralising adds between its parents."""
    joined = {(min(edge), max(edge)) for edge in model.edges}
    added: dict[int, list[tuple[int, int]]] = {}
    for child, parents in model.parents.items():
        if fresh := [
            pair for pair in itertools.combinations(sorted(parents), 2) if pair not in joined
        ]:
            added[child] = fresh
            joined.update(fresh)
    return added
