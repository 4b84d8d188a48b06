"""A table of text as it was read, before it is matched to any model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.model.bins import MAX_BINS, even_cuts, number_in
from pgmstudio.model.errors import DataError, TooLarge

MAX_ROWS = 10_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 250_000_000
MAX_TEXTS = 4_000_000


def check_size(rows: int, columns: int, texts: int = 0) -> None:
    for count, limit, message in (
        (columns, MAX_COLUMNS, _("The data have more than {limit:,} columns, the limit.")),
        (rows, MAX_ROWS, _("The data have more than {limit:,} rows, the limit.")),
        (rows * columns, MAX_CELLS, _("The data have more than {limit:,} cells, the limit.")),
        (texts, MAX_TEXTS, _("The data have more than {limit:,} different values, the limit.")),
    ):
        if count > limit:
            raise TooLarge(message.format(limit=limit))


@dataclass(frozen=True, eq=False, repr=False)
class Column:
    """A row's text is `texts[cells[row]]`. No text occurs twice, and an empty cell is "".

    `declared` texts are a variable's states in their order, whether or not they occur.
    """

    name: str
    texts: tuple[str, ...]
    cells: NDArray[np.unsignedinteger]
    declared: bool = False

    @classmethod
    def of(
        cls, name: str, texts: Iterable[str], cells: NDArray[np.integer], declared: bool = False
    ) -> "Column":
        """Here `texts` may repeat, and the cell -1 has the last of them."""
        known: dict[str, int] = {}
        places = [known.setdefault(text, len(known)) for text in texts]
        narrow = np.array(places, np.min_scalar_type(len(known)))
        return cls(name, tuple(known), narrow.take(cells), declared)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How often each text occurs."""
        return np.bincount(self.cells, minlength=len(self.texts))

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """For each text its number, or NaN."""
        return np.fromiter(map(number_in, self.texts), np.float64, len(self.texts))

    @cached_property
    def _ranked(self) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        """The numbers that occur, in order, and the running total of their counts."""
        used = np.flatnonzero(~np.isnan(self.numbers) & (self.counts > 0))
        used = used[np.argsort(self.numbers[used])]
        return self.numbers[used], self.counts[used].cumsum()

    @cached_property
    def different_numbers(self) -> int:
        return len(np.unique(self._ranked[0]))

    def cuts(self, bins: int, equal_counts: bool = True) -> tuple[float, ...]:
        if bins not in range(2, MAX_BINS + 1):
            raise DataError(_("A column is cut into 2 to {most} bins.").format(most=MAX_BINS))
        if self.different_numbers < 2:
            message = _("The column “{name}” has too few numbers to bin.")
            raise DataError(message.format(name=self.name))
        return even_cuts(*self._ranked, bins, equal_counts)

    def first_row(self, texts: Sequence[int]) -> int:
        return int(np.isin(self.cells, texts).argmax())


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    """`skipped` has the numbers that the source's title, header and empty rows had, from 1.

    `notes` tell the user what reading left out. A workbook has `pages`, of which one was read.
    """

    columns: tuple[Column, ...]
    skipped: Sequence[int] = ()
    notes: tuple[str, ...] = ()
    page: str = ""
    pages: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0].cells)

    @cached_property
    def _rows_before_skips(self) -> NDArray[np.int64]:
        return np.asarray(self.skipped, np.int64) - np.arange(1, len(self.skipped) + 1)

    def number(self, row: int) -> int:
        """The row's number in its source, as a spreadsheet shows it."""
        return row + 1 + int(self._rows_before_skips.searchsorted(row, "right"))
