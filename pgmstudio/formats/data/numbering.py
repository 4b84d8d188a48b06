"""Numbering the different texts of a column that Arrow has read. Importing this imports numba.

Arrow's own dictionaries take three times as long, which is as long as all its parsing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.jit import entry_point, index, inlined

_WORD, _HALF, _LONG = index(8), index(32), index(2**63)
_MIXER = index(0x9E3779B97F4A7C15)


@inlined
def _word(words: Any, at: Any, length: Any) -> Any:
    """The first `length` bytes from `at`, or the first eight."""
    bits = min(length, _WORD) * index(4)
    return words[at] & ((index(1) << bits << bits) - index(1))


@inlined
def _differ(words: Any, one: Any, other: Any, length: Any) -> Any:
    found, at = index(0), index(0)
    while at < length:
        found |= _word(words, one + at, length - at) ^ _word(words, other + at, length - at)
        at += _WORD
    return found


@entry_point
def _number(bounds: Any, words: Any, slots: Any, keys: Any, firsts: Any, cells: Any) -> int:
    """`slots` is an empty hash table, of numbers plus 1. Return how many texts there are.

    `keys` and `firsts` get each text's key and first row, from their second entries on.
    """
    count, mask = index(0), index(len(slots) - 1)
    for row in range(len(cells)):
        start, length = index(bounds[row]), index(bounds[row + 1] - bounds[row])
        # A text shorter than a word is its own key. The top byte tells it from the others.
        key, at = _word(words, start, length) | min(length, index(255)) << index(56), _WORD
        while at < length:
            key = (key ^ key >> _HALF) * _MIXER + _word(words, start + at, length - at) | _LONG
            at += _WORD
        slot = (key ^ key >> _HALF) * _MIXER >> _HALF & mask
        while slots[slot]:
            number = slots[slot]
            if keys[number] == key:
                if length < _WORD:
                    break
                first = firsts[number]
                other, stop = index(bounds[first]), index(bounds[first + index(1)])
                if stop - other == length and not _differ(words, start, other, length):
                    break
            slot = slot + index(1) & mask
        else:
            count += index(1)
            slots[slot], keys[count], firsts[count] = count, key, row
        cells[row] = slots[slot] - 1
    return int(count)


def numbered(column: Any) -> tuple[list[str], NDArray[np.int32]]:
    """The texts of an Arrow array of bytes, and which of them each row has."""
    _nulls, offsets, data = column.buffers()
    rows, content = len(column), b"".join([data or b"", bytes(8)])
    bounds = np.frombuffer(offsets, np.int32)[column.offset :][: rows + 1]
    # Eight bytes from every place, so that short texts compare in one step.
    words = np.ndarray(len(content) - 7, "<u8", content, strides=1)
    keys, firsts = np.empty(rows + 1, np.uint64), np.empty(rows + 1, np.uint32)
    slots, cells = np.zeros(2 << rows.bit_length(), np.uint32), np.empty(rows, np.int32)
    found = firsts[1 : _number(bounds, words, slots, keys, firsts, cells) + 1]
    spans = zip(bounds[found].data, bounds[found + 1].data, strict=True)
    return [content[start:stop].decode() for start, stop in spans], cells
