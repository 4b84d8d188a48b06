"""The file's JSON text, one record a line.

Long lists of numbers are converted in pieces. One call for a whole list would hold the
interpreter's lock, and stall the window while a worker saves or opens.
"""

import contextlib
import re
import struct
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.formats.pieces import PIECE_NUMBERS, in_pieces
from pgmstudio.model.rows import Rows
from pgmstudio.model.watch import Watch

_PIECE_BYTES = 2**17
# The encoder never escapes a slash, so no text can be mistaken for this.
_LEFT_FOR_LATER = rb'"\/"'
_COMMA = re.compile(b",")
_NUMBERS = msgspec.json.Decoder(list[float] | None)


def one_record_a_line(fields: Mapping[str, object], watch: Watch) -> bytes:
    """Arrays and `Rows` may stand wherever lists do."""
    long: list[NDArray[Any]] = []

    def plain(value: Any) -> object:
        watch.check()
        if isinstance(value, Rows):
            value = value.array[:, 0] if value.width == 1 else value.array
        elif isinstance(value, np.integer | np.bool_ | np.str_):
            return value.item()
        elif not isinstance(value, np.ndarray):
            return float(value)
        if value.size <= PIECE_NUMBERS:
            return value.tolist()
        long.append(value)
        return msgspec.Raw(_LEFT_FOR_LATER)

    encode = msgspec.json.Encoder(enc_hook=plain).encode

    def line(value: object) -> bytes:
        return msgspec.json.format(encode(value), indent=0)

    pieces = [b"{"]
    for name, value in fields.items():
        pieces.append(b"\n  %s: " % line(name))
        if isinstance(value, list) and value:
            for index, each in enumerate(watch.over(value)):
                pieces += b",\n    " if index else b"[\n    ", line(each)
            pieces += b"\n  ]", b","
        else:
            pieces += line(value), b","
    text = b"".join([*pieces[:-1], b"\n}\n"])
    if not long:
        return text
    first, *rest = text.split(_LEFT_FOR_LATER)
    pieces = [first]
    for array, after in zip(long, rest, strict=True):
        pieces += *watch.over(_spelled(array)), after
    return b"".join(pieces)


def _spelled(array: NDArray[Any]) -> Iterator[bytes]:
    for number, listed in enumerate(in_pieces(array)):
        yield b", " if number else b"["
        yield msgspec.json.format(listed, indent=0)[1:-1]
    yield b"]"


def read_numbers(listed: msgspec.Raw) -> ArrayLike | None:
    """None for null. `msgspec.ValidationError` for anything but a list of numbers."""
    if len(listed) > _PIECE_BYTES and (text := memoryview(listed))[0] == ord("["):
        # A fault is met again below, where its place in the whole list is known.
        with contextlib.suppress(msgspec.DecodeError):
            return np.frombuffer(b"".join(_packed(text)))
    numbers: list[float] | None = _NUMBERS.decode(listed)
    return numbers


def _packed(text: memoryview) -> Iterator[bytes]:
    start, end = 0, len(text) - 1
    while start < end:
        comma = _COMMA.search(text, start + _PIECE_BYTES)
        stop = comma.start() if comma else end
        numbers = _NUMBERS.decode(b"".join([b"[", text[start + 1 : stop], b"]"])) or ()
        yield struct.pack(f"{len(numbers)}d", *numbers)
        start = stop
