"""A document's data in the native file."""

import weakref
import zlib
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Raw

from pgmstudio.formats.native.base import Record
from pgmstudio.i18n import _
from pgmstudio.model.dataset import Dataset, Reading
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.sheet import MAX_ROWS, MAX_TEXTS, Column, Sheet, check_size

_MOST_LISTED_ROWS, _MOST_LISTED_CELLS = 1000, 100_000
# Autosave writes the same columns again and again.
_PACKED = weakref.WeakKeyDictionary[Column, bytes]()


class _Column(Record):
    """`cells` has an index into `texts` for each row: listed, or compressed by zlib."""

    name: Annotated[str, Meta(min_length=1)]
    texts: tuple[str, ...]
    cells: list[Annotated[int, Meta(ge=0, lt=MAX_TEXTS)]] | bytes
    declared: bool = False
    variable: str | None = None
    states: dict[str, str] = {}
    cuts: tuple[float, ...] = ()


class SavedData(Record):
    """`truth` is a whole native file."""

    name: str
    rows: Annotated[int, Meta(ge=1)]
    columns: Annotated[list[_Column], Meta(min_length=1)]
    missing: tuple[str, ...]
    match_case: bool = False
    skipped: tuple[Annotated[int, Meta(ge=1, le=2 * MAX_ROWS)], ...] = ()
    notes: tuple[str, ...] = ()
    truth: Raw = Raw()


def _cell_type(texts: tuple[str, ...]) -> np.dtype[np.unsignedinteger]:
    return np.min_scalar_type(len(texts)).newbyteorder("<")


def _saved_column(column: Column, reading: Reading, packed: bool) -> _Column:
    if packed and column not in _PACKED:
        _PACKED[column] = zlib.compress(column.cells.astype(_cell_type(column.texts)).tobytes(), 1)
    cells = _PACKED[column] if packed else column.cells.tolist()
    choices = reading.variable, dict(reading.states), reading.cuts
    return _Column(column.name, column.texts, cells, column.declared, *choices)


def saved_data(data: Dataset, truth: Any) -> SavedData:
    """`truth` has the fields of that file, if there is one."""
    sheet = data.sheet
    packed = len(sheet) > min(_MOST_LISTED_ROWS, _MOST_LISTED_CELLS / len(sheet.columns))
    columns = [_saved_column(column, data.reading(column.name), packed) for column in sheet.columns]
    rest = data.missing, data.match_case, tuple(sheet.skipped), sheet.notes
    saved = SavedData(data.name, len(sheet), columns, *rest)
    if truth:
        saved.truth = truth
    return saved


def _column(saved: _Column, rows: int) -> Column:
    kind = _cell_type(saved.texts)
    damaged = ModelError(_("The data's column “{name}” is damaged.").format(name=saved.name))
    try:
        cells = (
            np.frombuffer(zlib.decompressobj().decompress(saved.cells, rows * kind.itemsize), kind)
            if isinstance(saved.cells, bytes)
            else np.array(saved.cells, np.uint32)
        )
    except (zlib.error, ValueError):
        raise damaged from None
    ordered = list(saved.cuts) == sorted(set(saved.cuts))
    if len(cells) != rows or cells.max() >= len(saved.texts) or not ordered:
        raise damaged
    return Column.of(saved.name, saved.texts, cells, saved.declared)


def restored_data(saved: SavedData, truth: Document | None) -> Dataset:
    columns = saved.columns
    check_size(saved.rows, len(columns), sum(len(column.texts) for column in columns))
    if len({column.name for column in columns}) < len(columns):
        raise ModelError(_("Two columns have the same name."))
    sheet = Sheet(tuple(_column(c, saved.rows) for c in columns), saved.skipped, saved.notes)
    readings = {c.name: Reading(c.variable, c.states, c.cuts) for c in columns}
    chosen = {name: reading for name, reading in readings.items() if reading != Reading()}
    return Dataset(sheet, saved.name, saved.missing, saved.match_case, chosen, truth)
