"""Between the words of a file and tables of numbers."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from pgmstudio.formats.scanner import Scanner
from pgmstudio.i18n import _
from pgmstudio.model.table import Floats, Table

# Three-digit thirds miss 1 by 0.001. A row further off than this is wrong, not rounded.
ROUNDING = 1.5e-3


def entries(source: Scanner, groups: Sequence[Sequence[str]], places: Iterable[int]) -> Floats:
    """Every group's numbers, end to end. The groups' `places` are read only on a fault."""
    try:
        words = itertools.chain.from_iterable(groups)
        numbers = np.fromiter(map(float, words), np.float64, sum(map(len, groups)))
        if not numbers.size or (numbers.min() >= 0 and numbers.max() < np.inf):
            return numbers
    except ValueError:
        pass
    bad, at = next(
        (word, at)
        for group, at in zip(groups, places, strict=False)
        for word in group
        if not _is_entry(word)
    )
    raise source.bad_word(bad, _("a number that is finite and not negative"), at)


def _is_entry(word: str) -> bool:
    try:
        return 0 <= float(word) < np.inf
    except ValueError:
        return False


def row_sums(
    numbers: Floats, widths: Sequence[int], sizes: Sequence[int]
) -> tuple[Floats, NDArray[np.intp]]:
    """The sum and the length of each row, for tables that lie end to end."""
    lengths = np.repeat(across := np.array(widths, np.intp), np.array(sizes, np.intp) // across)
    with np.errstate(over="ignore"):
        return np.add.reduceat(numbers, np.cumsum(lengths) - lengths), lengths


def rescaled(numbers: Floats, widths: Sequence[int], sizes: Sequence[int]) -> Floats:
    """Rounded rows are scaled to sum to 1; any others are kept, to be marked as faulty."""
    totals, lengths = row_sums(numbers, widths, sizes)
    off = np.abs(totals - 1)
    divisors: Floats = np.where((off > 1e-14) & (off <= ROUNDING), totals, 1)
    return numbers / divisors.repeat(lengths)


def distributions(source: Scanner, words: Sequence[str], width: int, at: int) -> Floats:
    """One table's rows."""
    numbers = rescaled(entries(source, [words], [at]), [width], [len(words)])
    return numbers.reshape(-1, width)


def cut(numbers: Floats, sizes: Iterable[int]) -> list[Table]:
    stops = itertools.accumulate(sizes, initial=0)
    return [Table(numbers[start:stop]) for start, stop in itertools.pairwise(stops)]


def child_fastest(words: list[str], width: int) -> list[str]:
    """Reorder a table that lists the child slowest."""
    rows = len(words) // width
    columns = (words[start : start + rows] for start in range(0, len(words), rows))
    return list(itertools.chain.from_iterable(zip(*columns, strict=True)))


def spelled(numbers: Floats, separator: str = " ") -> str:
    """The shortest digits that read back as the same numbers."""
    return separator.join(map(repr, numbers.ravel().tolist()))
