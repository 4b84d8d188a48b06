"""A sheet as CSV."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pgmstudio.formats.atomic import write_atomically
from pgmstudio.formats.samples import csv_bytes
from pgmstudio.formats.typed.cells import inert
from pgmstudio.model.sheet import Sheet
from pgmstudio.model.watch import UNWATCHED, Watch

_BLOCK_CELLS = 100_000


def write_csv(path: Path, sheet: Sheet, watch: Watch = UNWATCHED) -> None:
    write_atomically(path, _pieces(sheet, watch))


def _pieces(sheet: Sheet, watch: Watch) -> Iterator[bytes]:
    yield codecs.BOM_UTF8 + csv_bytes([[inert(column.name) for column in sheet.columns]])
    texts = [np.array([*map(inert, column.texts)], object) for column in sheet.columns]
    # A row with every value missing would be read back as an empty one, and left out.
    mark = next((m for m in ("?", "NA") if m not in sheet.columns[0].texts), "")
    step = _BLOCK_CELLS // len(texts) + 1
    for first in range(0, len(sheet), step):
        watch.check(first / len(sheet))
        cells = (column.cells[first : first + step] for column in sheet.columns)
        rows = zip(*map(np.take, texts, cells), strict=True)
        yield csv_bytes(row if any(row) else (mark, *row[1:]) for row in rows)
