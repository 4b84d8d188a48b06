"""Finds the line of a `.pgms` file that an error is about."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from pgmstudio.model.errors import FileError, ModelError


def line_of(text: str, error: msgspec.DecodeError) -> int | None:
    """The line of a syntax error, or of the record that a wrong field is in."""
    data = text.encode()
    if byte := re.search(r"\(byte (\d+)\)", str(error)):
        return 1 + data.count(b"\n", 0, int(byte[1]))
    if record := re.search(r"at `\$\.(\w+)\[(\d+)\]", str(error)):
        return _record_line(data, record[1], int(record[2]))
    return None if isinstance(error, msgspec.ValidationError) else 1 + data.rstrip().count(b"\n")


def _record_line(data: bytes, field: str, index: int) -> int | None:
    try:
        parts = msgspec.json.decode(data, type=dict[str, msgspec.Raw])
        records = msgspec.json.decode(parts[field], type=list[msgspec.Raw])
        return 1 + data.count(b"\n", 0, data.find(records[index], data.find(parts[field])))
    except (msgspec.DecodeError, IndexError):
        # The field is given twice, and the fault was in the first.
        return None


@contextmanager
def blaming(text: str, field: str, index: int) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise FileError(str(error), line=_record_line(text.encode(), field, index)) from None
