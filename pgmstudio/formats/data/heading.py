"""Finding the header below any title, and making a sheet of the rows below it."""

import functools
import statistics
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.data.margins import ends_with_totals, starts_with_units
from pgmstudio.formats.typed.cells import inert
from pgmstudio.i18n import _, ngettext
from pgmstudio.model.bins import number_in
from pgmstudio.model.errors import FileError
from pgmstudio.model.sheet import Column, Sheet, check_size
from pgmstudio.model.spelling import loose, some

HEAD_ROWS = 100
"""The header is among this many."""


@functools.lru_cache(1024)
def clean(cell: str) -> str:
    """Without stray spaces, and without the marks that keep a spreadsheet from computing.

    >>> clean(" '=1+1 "), clean('="01"')
    ('=1+1', '01')
    """
    cell = cell.strip().strip("\ufeff\u200b").strip()
    if cell.startswith('="') and cell.endswith('"'):
        return cell[2:-1].strip()
    return cell[1:] if cell.startswith("'") and inert(cell[1:]) == cell else cell


def reach(row: Sequence[str]) -> int:
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def header_place(head: Sequence[Sequence[str]], variables: Collection[str]) -> int:
    """The first row that is as wide as the table and reads as names, or that names `variables`."""
    rows = {at: row for at, row in enumerate(head) if any(row)}
    if not rows:
        raise FileError(_("There are no data in this."))
    known = set(map(loose, variables))

    def named(at: int) -> int:
        return sum(loose(cell) in known for cell in rows[at])

    def like_values(at: int) -> list[bool]:
        below = [row for later, row in rows.items() if later > at]
        if len(rows[at]) > 1 and below.count(rows[at]) <= len(below) // 5:
            # Where files were joined, the header comes again.
            below = [row for row in below if row != rows[at]]
        return [
            any(row[place : place + 1] == [cell] for row in below) or not np.isnan(number_in(cell))
            for place, cell in enumerate(rows[at])
            if cell
        ]

    first, width = min(rows), statistics.median_high(map(reach, rows.values()))
    wide = next(at for at, row in rows.items() if reach(row) >= width)
    place = wide if wide != first and not all(like_values(wide)) else first
    if sum(map(bool, rows[first])) > 1 and place != first and any(like_values(place)):
        place = first
    if known and not named(place) and named(best := max(rows, key=named)):
        return best if not any(like_values(best)) else place
    numbering = [str(number) for number in range(len(rows[place]))]
    if not named(place) and all(like_values(place)) and rows[place] != numbering:
        reason = _("The first row must name the columns, but it holds values: {cells}.")
        raise FileError(reason.format(cells=some(rows[place])), line=place + 1)
    return place


class Growing:
    """Columns that gain a block of rows at a time."""

    def __init__(self) -> None:
        self.texts: list[dict[str, int]] = []
        self._blocks: list[list[NDArray[np.unsignedinteger]]] = []
        self._rows = 0

    def add(self, rows: int, block: Iterable[tuple[Iterable[str], NDArray[np.integer]]]) -> None:
        """For each column, its texts and which of them each row has."""
        for at, (texts, cells) in enumerate(block):
            if at == len(self.texts):
                self.texts.append({"": 0})
                self._blocks.append([np.zeros(self._rows, np.uint8)])
            known = self.texts[at]
            places = [known.setdefault(clean(text), len(known)) for text in texts]
            self._blocks[at].append(np.array(places, np.min_scalar_type(len(known))).take(cells))
        self._rows += rows
        check_size(self._rows, len(self.texts), sum(map(len, self.texts)))

    def add_rows(self, rows: Sequence[Sequence[str]], least_width: int) -> None:
        width = max(least_width, len(self.texts), *map(len, rows))
        check_size(self._rows + len(rows), width)
        padded = ([*row, *[""] * (width - len(row))] for row in rows)
        self.add(len(rows), map(_numbered, zip(*padded, strict=True)))

    def sheet(self, head: Sequence[Sequence[str]], place: int) -> Sheet:
        """`head[place]` is the header, and what was added began on the row after it."""
        names = [*head[place], *[""] * len(self.texts)]
        columns = [
            Column(name, tuple(texts), np.concatenate(blocks))
            for name, texts, blocks in zip(names, self.texts, self._blocks, strict=False)
        ]
        empty, repeats = _rows_of(columns, [""] * len(columns)), _rows_of(columns, names)
        repeats = repeats if sum(map(bool, names)) > 1 else repeats[:0]
        if len(empty) + len(repeats) >= self._rows:
            raise FileError(_("There are no rows below the header."))
        dropped = np.union1d(empty, repeats)
        if len(dropped):
            columns = [replace(c, cells=np.delete(c.cells, dropped)) for c in columns]
        units, totals = dropped[:0], dropped[:0]
        if any(found := (starts_with_units(columns), ends_with_totals(columns))):
            kept = np.delete(np.arange(self._rows), dropped)
            units, totals = kept[: int(found[0])], kept[len(kept) - found[1] :]
            cases = slice(len(units), len(kept) - len(totals))
            columns = [replace(c, cells=c.cells[cases]) for c in columns]
            dropped = np.union1d(dropped, [*units, *totals])
        last_empty = self._rows - len(empty) + np.arange(len(empty))
        titles = [at + 1 for at in range(place) if any(head[at])]
        notes = (
            *_note(_("Taken as a title: {rows}."), titles),
            *_note(_("Left out as empty: {rows}."), empty[empty != last_empty] + place + 2),
            *_note(_("Left out as the header again: {rows}."), repeats + place + 2),
            *_note(_("Left out as units: {rows}."), units + place + 2),
            *_note(_("Left out as totals: {rows}."), totals + place + 2),
        )
        skipped = [*range(1, place + 2), *(dropped + place + 2).tolist()]
        return Sheet(_named(columns, place), skipped, notes)


def _numbered(texts: Sequence[str]) -> tuple[Iterable[str], NDArray[np.integer]]:
    known = {text: at for at, text in enumerate(dict.fromkeys(texts))}
    return known, np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))


def _rows_of(columns: Sequence[Column], texts: Sequence[str]) -> NDArray[np.intp]:
    """The rows that hold exactly these texts."""
    rows = None
    for column, text in zip(columns, texts, strict=False):
        if text not in column.texts:
            return np.empty(0, np.intp)
        same = (column.cells if rows is None else column.cells[rows]) == column.texts.index(text)
        rows = np.flatnonzero(same) if rows is None else rows[same]
    return np.empty(0, np.intp) if rows is None else rows


def _note(sentence: str, numbers: Sequence[int] | NDArray[np.intp]) -> list[str]:
    count = len(numbers)
    words = ngettext("row {numbers}", "{count:,} rows ({numbers})", count)
    rows = words.format(count=count, numbers=some(map(str, numbers[:6]), 5))
    return [sentence.format(rows=rows)] if count else []


def _named(columns: Sequence[Column], place: int) -> tuple[Column, ...]:
    kept = [
        column if column.name else replace(column, name=unnamed(number))
        for number, column in enumerate(columns, 1)
        if column.name or len(column.texts) > 1
    ]
    [(name, count)] = Counter(column.name for column in kept).most_common(1)
    if count > 1:
        reason = _("{count} columns are called “{name}”.").format(count=count, name=name)
        raise FileError(reason, line=place + 1)
    return tuple(kept)


def unnamed(number: int) -> str:
    return f"(column {number})"
