"""Unrolling plates into the model that they stand for."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pgmstudio.model.frames import Frames, around
from pgmstudio.model.ids import copy_id
from pgmstudio.model.limits import check_model_size
from pgmstudio.model.model import Model
from pgmstudio.model.table import Table


def _indices(plates: Frames, nest: Sequence[int]) -> Iterator[tuple[int, ...]]:
    return itertools.product(*(range(plates[id].count) for id in nest))


def _numbered(name: str, indices: Sequence[int]) -> str:
    return f"{name}[{','.join(str(index + 1) for index in indices)}]" if name and indices else name


def copies_of(plates: Frames, id: int) -> list[int]:
    return [copy_id(id, indices) for indices in _indices(plates, around(plates).get(id, ()))]


def unrolled(model: Model, plates: Frames) -> Model:
    """Copies are named X[1], X[2], and so on, and share their template's table.

    A factor is repeated over every plate that any of its variables is in.
    """
    nests = around(plates)
    factor_nests = {
        f.id: tuple(dict.fromkeys(p for id in f.ids for p in nests.get(id, ())))
        for f in model.factors
    }

    def copies(nest: Sequence[int]) -> int:
        return math.prod(plates[id].count for id in nest)

    check_model_size(
        max(
            sum(copies(nests.get(id, ())) for id in model.variable_by_id),
            sum(map(copies, factor_nests.values())) // 4,
        ),
        sum(
            f.size * copies(factor_nests[f.id]) for f in model.factors if isinstance(f.kind, Table)
        ),
    )
    variables = {
        copy_id(id, at): replace(
            v, id=copy_id(id, at), name=_numbered(v.name, at), label=_numbered(v.label, at)
        )
        for id, v in model.variable_by_id.items()
        for at in _indices(plates, nests.get(id, ()))
    }
    factors = []
    for factor in model.factors:
        nest = factor_nests[factor.id]
        for at in _indices(plates, nest):
            index = dict(zip(nest, at, strict=True))
            scope = tuple(
                variables[copy_id(id, [index[p] for p in nests.get(id, ())])] for id in factor.ids
            )
            factors.append(replace(factor, id=copy_id(factor.id, at), variables=scope))
    return model.changed(variables.values(), factors)
