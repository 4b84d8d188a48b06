"""The compiled loop that numbers each column's texts. Importing this module imports numba."""

from typing import Any

from pgmstudio.inference.jit import entry_point, index, kernel

_QUOTE, _RETURN, _NEWLINE = b'"\r\n'
_BYTES_IN_A_KEY = 7
"""Up to this length, different texts have different keys."""
_SCATTER = index(0x9E3779B97F4A7C15)


@kernel
def _cell(content: Any, at: Any, separator: int) -> tuple[Any, Any]:
    """Where the cell ends, and a key made of its bytes."""
    key, quoted = index(0), False
    while at < index(len(content)):
        byte = content[at]
        if byte == separator or byte <= _QUOTE:
            quoted ^= byte == _QUOTE
            if not quoted and (byte == separator) | (byte == _NEWLINE) | (byte == _RETURN):
                break
        key, at = key * index(257) + index(byte) + index(1), at + index(1)
    return at, key


@kernel
def _same(content: Any, text: Any, start: Any, end: Any) -> bool:
    if text[3] - text[2] != end - start:
        return False
    differences = 0
    for at in range(end - start):
        differences |= content[text[2] + at] ^ content[start + at]
    return differences == 0


@entry_point
def number_cells(
    content: Any, start: int, separator: int, slots: Any, texts: Any, counts: Any, cells: Any
) -> tuple[Any, int, int]:
    """Fill `cells[column, row]` from the lines at `start`, while it and `texts` have room.

    Each column's different texts are numbered from 1, and a blank line is all 0. A row of `texts`
    is (key, column, start, end, number), from the second on. `slots` is a hash table of those
    rows, a power of two long; it and the `counts` of each column's texts start as zeros.

    Returns where it stopped, and how many rows of `cells` and `texts` it reached.
    There are no rows if a line has too many cells or too few.
    """
    at, size, width = index(start), index(len(content)), len(cells)
    row, found, mask = 0, 1, index(len(slots) - 1)
    while at < size and row < cells.shape[1] and found + width <= len(texts):
        blank = content[at] == _NEWLINE or content[at] == _RETURN
        for column in range(width):
            if blank:
                cells[column, row] = 0
                continue
            first = at + index(column > 0)
            at, key = _cell(content, first, separator)
            if (at < size and content[at] == separator) != (column < width - 1):
                return 0, 0, 0
            slot = (key * _SCATTER + index(column)) * _SCATTER >> index(32) & mask
            while slots[slot]:
                text = texts[slots[slot]]
                short = max(at - first, text[3] - text[2]) <= _BYTES_IN_A_KEY
                if (
                    text[0] == key
                    and text[1] == index(column)
                    and (short or _same(content, text, first, at))
                ):
                    break
                slot = slot + index(1) & mask
            else:
                text, slots[slot] = texts[found], found
                found, counts[column] = found + 1, counts[column] + 1
                text[0], text[1], text[2], text[3], text[4] = key, column, first, at, counts[column]
            cells[column, row] = text[4]
        at += index(1)
        if at < size and content[at - index(1)] == _RETURN and content[at] == _NEWLINE:
            at += index(1)
        row += 1
    return at, row, found
