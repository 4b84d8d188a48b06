"""Cells of text, to and from a spreadsheet."""

import csv
import io
from collections.abc import Iterable

from pgmstudio.formats.typed.numbers import is_number
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError


def read_cells(text: str, width: int) -> list[list[str]]:
    """Rows of cells from the clipboard, for a table `width` numbers wide. Empty rows are left out.

    Spreadsheets part cells with tabs. Otherwise a comma parts them only where it cannot be a
    decimal comma: `0,25` is one cell, while `0.2,0.8` and `0, 1` are two.
    """
    text = "\n".join(text.lstrip("\ufeff").splitlines())
    separator = next((mark for mark in "\t;" if mark in text), None)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    spaced = all(is_number(word) for line in lines for word in line.split())
    if separator is None and "," in text and not spaced:
        separator = ","
    if separator is None and width == 2 and len(lines) > 1 and set(lines) <= {"0,1", "1,0"}:
        separator = ","
    try:
        split = csv.reader(io.StringIO(text), delimiter=separator or "\t", skipinitialspace=True)
        rows = [
            row if separator or is_number("".join(row)) else "".join(row).split() for row in split
        ]
    except csv.Error as error:
        raise ModelError(
            _("This is not a block of cells: {reason}.").format(reason=error)
        ) from None
    return [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]


def write_cells(rows: Iterable[Iterable[str]]) -> str:
    """Tab-separated text in which no name can act as a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def inert(cell: str) -> str:
    return f"'{cell}" if cell.lstrip()[:1] in tuple("=+-@") and not is_number(cell) else cell
