"""Vectors and matrices of real numbers as people type or paste them."""

import math
import re

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.formats.typed.numbers import is_number, narrowed, read_number
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_ROW_END = re.compile(r"[\])]\s*,?\s*[\[(]|[;\r\n]")
_BRACKETS = re.compile(r"[\[\]()]")


def _cells(line: str, commas_part: bool) -> list[str]:
    """`0,5 1,5` is two numbers with decimal commas; `0, 5` and `[0,5]` are 0 and 5."""
    words = line.split()
    if not commas_part and all(is_number(word) and not word.endswith(",") for word in words):
        return words
    return line.replace(",", " ").split()


def _finite(cell: str) -> float:
    number = read_number(cell)
    if not math.isfinite(number):
        raise ModelError(_("“{text}” is not a finite number.").format(text=cell[:40]))
    return number


def read_array(text: str, commas_part: bool = False, watch: Watch = UNWATCHED) -> Floats:
    """A matrix whose rows end at semicolons, line ends or brackets.

    With `commas_part`, or within brackets, no comma is a decimal comma.

    >>> read_array("1 1/2; 0,5 2").tolist(), read_array("[[1,2], [3,4]]").tolist()
    ([[1.0, 0.5], [0.5, 2.0]], [[1.0, 2.0], [3.0, 4.0]])
    """
    text = narrowed(text)
    commas_part = commas_part or bool(_BRACKETS.search(text))
    lines = [_BRACKETS.sub(" ", line) for line in _ROW_END.split(re.sub(r"\s*/\s*", "/", text))]
    rows = [cells for line in watch.over(lines) if (cells := _cells(line, commas_part))]
    if not rows:
        raise ModelError(_("Type some numbers."))
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            message = _("The rows differ in length: row 1 has {first}, and row {row} has {count}.")
            raise ModelError(message.format(first=len(rows[0]), row=number, count=len(row)))
    return np.array([[_finite(cell) for cell in row] for row in watch.over(rows)])


def read_vector(text: str, length: int = 0) -> Floats:
    """A row or a column. Where `length` wants several numbers, `1,2` is two of them.

    >>> read_vector("1,2", 2).tolist(), read_vector("1,2", 1).tolist()
    ([1.0, 2.0], [1.2])
    """
    numbers = read_array(text, commas_part=length > 1 and len(text.split()) == 1)
    if min(numbers.shape) > 1:
        raise ModelError(_("Type one row of numbers here, not a matrix."))
    return numbers.ravel()


def array_text(numbers: ArrayLike, row_end: str = "\n") -> str:
    """In aligned columns, with the digits that read back as the same numbers.

    >>> array_text([[1, 0.25], [-10, 2]]).splitlines()
    ['  1  0.25', '-10     2']
    """
    rows = [
        [repr(number + 0.0).removesuffix(".0") for number in row]
        for row in np.atleast_2d(np.asarray(numbers, float)).tolist()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return row_end.join("  ".join(map(str.rjust, row, widths)) for row in rows)
