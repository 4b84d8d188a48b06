"""Long arrays and texts, written in pieces: one long call on a worker would hold the window."""

from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from numpy.typing import NDArray

from pgmstudio.model.watch import give_way, giving_way

PIECE_NUMBERS = 2**13


def in_pieces(array: NDArray[Any]) -> Iterator[bytes]:
    """Each is the list of some of its rows."""
    step = max(1, PIECE_NUMBERS * len(array) // array.size)
    for start in range(0, len(array), step):
        give_way()
        yield msgspec.json.encode(array[start : start + step].tolist())


def encoded(pieces: Iterable[str], end: str = "\n") -> bytes:
    """Unlike strings, bytes are joined without holding the interpreter."""
    return b"".join([f"{piece}{end}".encode() for piece in giving_way(pieces)])
