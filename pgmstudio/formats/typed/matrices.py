"""A whole transition matrix, as pasted from a spreadsheet, a program or a page."""

import re

from pgmstudio.formats.typed.cells import read_cells
from pgmstudio.formats.typed.numbers import is_number, read_number
from pgmstudio.i18n import _
from pgmstudio.model.chain import check_chain_size
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats, Table

_BRACKETED_ROW = re.compile(r"[\[(]([^\[\]()]*)[\])]")


def read_matrix(text: str) -> tuple[Floats, tuple[str, ...] | None]:
    """The numbers, and the states' names if a heading row gives them.

    >>> read_matrix("[[0.5, 1/2], [1, 0]]")[0].tolist()
    [[0.5, 0.5], [1.0, 0.0]]
    """
    if text.lstrip().startswith(("[", "(")):
        text = "\n".join(_BRACKETED_ROW.findall(text)).replace(",", " ").replace(";", "\n")
    rows = read_cells(text, 2)
    check_chain_size(len(rows) - 1)
    heading = rows.pop(0) if rows and not all(map(is_number, rows[0])) else None
    names = heading and tuple(heading[-len(rows) :])
    if names:
        rows = [
            row[1:] if tuple(row[:1]) == names[i : i + 1] and len(row) > len(rows) else row
            for i, row in enumerate(rows)
        ]
    if not rows or any(len(row) != len(rows) for row in [*rows, names or rows]):
        raise ModelError(
            _("Copy a square block of numbers first: a row and a column for each state.")
        )
    numbers = Table([[read_number(cell) for cell in row] for row in rows])
    return numbers.entries.reshape(len(rows), -1), names or None
