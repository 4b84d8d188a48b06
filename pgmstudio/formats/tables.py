"""Between the words of a file and tables of numbers."""

import itertools
import operator
import struct
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from pgmstudio.formats.pieces import in_pieces
from pgmstudio.formats.scanner import Scanner
from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError, ModelError
from pgmstudio.model.table import Floats, Table

# Three-digit thirds miss 1 by 0.001. A row further off than this is wrong, not rounded.
ROUNDING = 1.5e-3
_EXACT = 1e-14
_JSON = msgspec.json.Decoder(list[float])


class Listing:
    """Tables' numbers, gathered end to end, since numpy's calls cost more than a small table."""

    def __init__(self, source: Scanner) -> None:
        self._source = source
        self._texts: list[tuple[str, int]] = []
        self._packed: list[bytes] = []

    def add(self, numbers: str | list[float], at: int) -> int:
        """Count and take checked numbers, or words parted by white space that follow `at`."""
        if isinstance(numbers, str):
            self._texts.append((numbers, at))
            try:
                numbers = _numbers(numbers)
            except ValueError:
                raise self._fault() from None
        self._packed.append(struct.pack(f"{len(numbers)}d", *numbers))
        return len(numbers)

    def table(self) -> Table:
        try:
            return Table(np.frombuffer(b"".join(self._packed)))
        except ModelError:
            raise self._fault() from None

    def _fault(self) -> FileError:
        words = ((word, at) for text, at in self._texts for word in text.split())
        word, at = next((word, at) for word, at in words if not _is_entry(word))
        return self._source.bad_word(word, _("a number that is finite and not negative"), at)


def entries(source: Scanner, words: Iterable[str], at: int) -> Floats:
    listing = Listing(source)
    listing.add(" ".join(words), at)
    return listing.table().entries


def _numbers(text: str) -> list[float]:
    """JSON's decoder is three times as fast as `float`, but knows fewer spellings, such as `.5`."""
    try:
        # A comma must stay a fault: it may be a decimal one.
        return _JSON.decode(f"[{text.replace(',', '?').replace(' ', ',')}]")
    except msgspec.DecodeError:
        return list(map(float, text.split()))


def _is_entry(word: str) -> bool:
    try:
        return 0 <= float(word) < np.inf
    except ValueError:
        return False


class Rows:
    """The rows of conditional tables that lie end to end in `table`."""

    @np.errstate(over="ignore")
    def __init__(self, table: Table, widths: Sequence[int], sizes: Sequence[int]) -> None:
        self._table, self._widths, self._sizes = table, widths, sizes
        self._lengths = np.array(widths, np.intp).repeat([*map(operator.floordiv, sizes, widths)])
        starts = np.add.accumulate(self._lengths) - self._lengths
        self._totals = np.add.reduceat(table.entries, starts)
        self._errors = abs(self._totals - 1.0)
        self.worst_error = self._errors.item(self._errors.argmax()) if starts.size else 0.0

    def rescaled(self) -> list[Table]:
        """Rounded rows are scaled to sum to 1; any others are kept, to be marked as faulty."""
        table = self._table
        if self.worst_error > _EXACT:
            rounded = (self._errors > _EXACT) & (self._errors <= ROUNDING)
            table = Table(table.entries / np.where(rounded, self._totals, 1).repeat(self._lengths))
        return table.cut(self._sizes, self._widths if self.worst_error <= ROUNDING else ())


def distributions(numbers: Floats, width: int) -> Floats:
    """One table's rows, rescaled."""
    [table] = Rows(Table(numbers), [width], [numbers.size]).rescaled()
    return table.entries.reshape(-1, width)


def child_fastest(words: list[str], width: int) -> list[str]:
    """Reorder a table that lists the child slowest."""
    rows = len(words) // width
    columns = (words[start : start + rows] for start in range(0, len(words), rows))
    return list(itertools.chain.from_iterable(zip(*columns, strict=True)))


def spelled(numbers: Floats) -> str:
    """The shortest digits that read back as the same numbers, far faster than by `repr`."""
    pieces = in_pieces(numbers.ravel())
    return " ".join(piece[1:-1].decode().replace(",", " ") for piece in pieces)


def spelled_rows(rows: Floats, separator: str = " ") -> list[str]:
    pieces = (each[2:-2].decode().replace("],[", "\n") for each in in_pieces(rows))
    return [row for piece in pieces for row in piece.replace(",", separator).split("\n")]
