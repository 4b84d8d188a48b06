"""A series of numbers or of rows, with gaps, as people type or paste it."""

import math
import re

import numpy as np

from pgmstudio.formats.typed.arrays import array_text
from pgmstudio.formats.typed.numbers import is_number, narrowed, read_number
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.rows import Rows

_GAPS = {"", "?", "-", "–", "—", "_", "nan", "na", "n/a", "none", "null"}
_ROW_END = re.compile(r"[\])]\s*,?\s*[\[(]|;[ ]*\n|[;\n]")
_BRACKETS = re.compile(r"[\[\]()]")


def _cells(line: str, width: int, commas_part: bool) -> list[str]:
    """`0,5` is one number where one is wanted, and otherwise two."""
    if "\t" in line:
        return line.split("\t")
    words = line.split()
    if "," not in line:
        return words
    decimal = all(w.lower() in _GAPS or (is_number(w) and w[-1] != ",") for w in words)
    if decimal and not commas_part and (width == 1 or len(words) == width):
        return words
    return [word for cell in line.split(",") for word in cell.split() or [""]]


def _number(cell: str, step: int) -> float:
    if cell.strip().lower() in _GAPS:
        return math.nan
    try:
        return read_number(cell)
    except ModelError as error:
        raise ModelError(_("Step {step:,}: {fault}").format(step=step, fault=error)) from None


def read_series(text: str, width: int) -> Rows:
    """A row for each step, ended by a line end or a semicolon. `?` or an empty cell is a gap.

    Where a step has one number, they may all be on one line.

    >>> read_series("1, 3, ?, 1/2", 1).array.ravel().tolist()
    [1.0, 3.0, nan, 0.5]
    >>> read_series("1 0,5; ?; 2,3", 2).array.tolist()
    [[1.0, 0.5], [nan, nan], [2.0, 3.0]]
    """
    text = "\n".join(narrowed(text).lstrip("\ufeff").splitlines()).rstrip(" \n;")
    lines = [_BRACKETS.sub(" ", line) for line in _ROW_END.split(text)] if text.strip() else []
    bracketed = bool(_BRACKETS.search(text))
    rows = [_cells(line, width, bracketed) for line in lines]
    if width == 1 and len(rows) == 1:
        rows = [[cell] for cell in _cells(lines[0].rstrip(", "), width, bracketed)]
    numbers = np.full((len(rows), width), np.nan)
    for step, row in enumerate(rows, 1):
        values = [_number(cell, step) for cell in row]
        if len(values) == width:
            numbers[step - 1] = values
        elif not all(map(math.isnan, values)):
            message = _("Step {step:,} has a row of length {count}, but the dimension is {width}.")
            raise ModelError(message.format(step=step, count=len(values), width=width))
    return Rows(numbers)


def series_text(rows: Rows) -> str:
    """
    >>> series_text(Rows([1, None, 2.25])).split()
    ['1', '?', '2.25']
    """
    return array_text(rows.array).replace("nan", "  ?") if rows else ""
