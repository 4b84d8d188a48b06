"""Finding the variables that form a grid, and so can be shown as pixels."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pgmstudio.graphs.statements import markov_blanket
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable

_ROW_AND_COLUMN = re.compile(r"(\D*)(\d{1,9})\D+(\d{1,9})\D*")
_SHORTEST_SIDE = 3
_MOST_LAYERS = 3


class Layer(NamedTuple):
    """Variables with the same states, row after row."""

    name: str
    columns: int
    variables: tuple[Variable, ...]

    @property
    def rows(self) -> int:
        return len(self.variables) // self.columns


@functools.lru_cache(maxsize=2)
def layers(model: Model) -> list[Layer]:
    """Those named by row and column, as `x2_3`; failing that, all variables in their order.

    Unless the model joins the neighbours in one of them, there are none.
    """
    for candidates in (_named, _in_order):
        found = [layer for layer in candidates(model) if _is_even(layer)]
        if any(_is_joined(model, layer) for layer in found):
            return found[:_MOST_LAYERS]
    return []


def _named(model: Model) -> Iterator[Layer]:
    groups: dict[str, dict[tuple[int, int], Variable]] = defaultdict(dict)
    for name, variable in model.variables.items():
        if match := _ROW_AND_COLUMN.fullmatch(name):
            groups[match[1]][int(match[2]), int(match[3])] = variable
    for name, cells in groups.items():
        rows, columns = (len(set(axis)) for axis in zip(*cells, strict=True))
        if rows * columns == len(cells):
            yield Layer(name.rstrip("_{[( "), columns, tuple(cells[at] for at in sorted(cells)))


def _in_order(model: Model) -> Iterator[Layer]:
    """The first variable's later neighbour starts the second row."""
    variables = tuple(model.variables.values())
    near = markov_blanket(model, variables[0].id) if variables else set()
    if len(near) == 2:
        columns = max(index for index, variable in enumerate(variables) if variable.id in near)
        if len(variables) % columns == 0:
            yield Layer("", columns, variables)


def _is_even(layer: Layer) -> bool:
    states = layer.variables[0].states
    return (
        min(layer.rows, layer.columns) >= _SHORTEST_SIDE
        and len(states) > 1
        and all(variable.states == states for variable in layer.variables)
    )


def _is_joined(model: Model, layer: Layer) -> bool:
    """Most pixels, so that cutting a few edges keeps the picture."""
    cells, width = layer.variables, layer.columns
    inner = [at for at in range(len(cells) - width) if (at + 1) % width]
    joined = sum(
        {cells[at + 1].id, cells[at + width].id} <= markov_blanket(model, cells[at].id)
        for at in inner
    )
    return 2 * joined >= len(inner)
