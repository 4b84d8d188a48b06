"""What the two stories share: a table's cells by name, the plot, and bars for the canvas."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.listing import Listing
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.text import Tone, row_states, symbol, symbols
from pgmstudio.i18n import _
from pgmstudio.learning.em.entries import Entries
from pgmstudio.model.factor import Factor
from pgmstudio.model.table import Floats

_FEWEST_PLOTTED = 16
_MOST_POINTS = 33
_LONGEST_HEADING = 18
_PLOT_HEIGHT = 135


class Cell(NamedTuple):
    """`number` counts along the table's entries."""

    table: Factor
    number: int = 0

    @property
    def states(self) -> list[str]:
        return row_states(self.table.variables, self.number)

    @property
    def terms(self) -> list[str]:
        return [
            f"{symbol(v)} = {s}" for v, s in zip(self.table.variables, self.states, strict=True)
        ]

    @property
    def probability(self) -> str:
        *given, child = self.terms
        return f"P({child}{' | ' * bool(given)}{', '.join(given)})"


def cell_listing(
    focus: Cell, columns: Mapping[str, Callable[[int], str]], faulty: Collection[int] = ()
) -> Listing:
    """A line for each cell. `columns` give a text for a cell's number."""
    table, texts = focus.table, list(columns.values())
    parts = [slice(-1), slice(-1, None)] if table.parents else [slice(None)]

    def cell(line: int, column: int) -> str:
        if column < len(parts):
            return ", ".join(Cell(table, line).states[parts[column]])
        return texts[column - len(parts)](line)

    def tone(line: int) -> Tone | None:
        if line == focus.number:
            return Tone.RESULT
        return Tone.FAULT if line // table.shape[-1] in faulty else None

    headings = [*(symbols(table.variables[part], 4) for part in parts), *columns]
    if table.parents and len(headings[0]) > _LONGEST_HEADING:
        headings[0] = _("parents")
    return Listing(headings, table.size, cell, len(parts), tone, focus.number)


def climb(objectives: Sequence[float], name: str, position: int) -> Chart:
    """The axis doubles as the run is played, so that the first iterations have room."""
    objectives = objectives[: 1 + max(_FEWEST_PLOTTED, 1 << position.bit_length())]
    along = range(len(objectives))
    series = [Series("", Tone.FIRST, along, objectives)]
    if len(objectives) <= _MOST_POINTS:
        series.append(Series("", Tone.FIRST, along, objectives, "points"))
    return Chart(series, _("iteration"), name, height=_PLOT_HEIGHT, cursor=position)


def total(value: float, digits: int) -> str:
    """A sum over many rows, with enough decimals to show it creep."""
    return f"{value:,.{max(2, digits - 1)}f}" if math.isfinite(value) else significant(value)


class VariableShares:
    """Each variable's distribution in some counts, from its own table or the first that has it."""

    def __init__(self, entries: Entries) -> None:
        self._sources: list[tuple[int, tuple[int, int, int], int]] = []
        """A variable, the shape of a table around its axis, and which of that shape it is."""
        self._starts: dict[tuple[int, int, int], list[int]] = defaultdict(list)
        for table in entries.tables.values():
            for axis in range(len(table.ids))[-1 if table.conditional else 0 :]:
                before, after = math.prod(table.shape[:axis]), math.prod(table.shape[axis + 1 :])
                shape = (before, table.shape[axis], after)
                self._sources.append((table.ids[axis], shape, len(self._starts[shape])))
                self._starts[shape].append(entries.places[table.id].start)

    def of(self, counts: Floats) -> dict[int, Floats]:
        """A table with no counts is passed over."""
        rows, counted = {}, {}
        for shape, starts in self._starts.items():
            tables = sliding_window_view(counts, math.prod(shape))[starts]
            sums = tables.reshape(-1, *shape).sum(axis=(1, 3))
            totals = sums.sum(axis=1, keepdims=True)
            rows[shape] = sums / np.where(totals, totals, 1)
            counted[shape] = totals.ravel().tolist()
        return {id: rows[shape][n] for id, shape, n in reversed(self._sources) if counted[shape][n]}
