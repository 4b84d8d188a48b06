"""Measuring a workbook first, since the library makes room for every cell up to the farthest."""

import functools
import io
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from typing import TypeAlias
from xml.parsers import expat

from pgmstudio.formats.text import MAX_FILE_BYTES
from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError, TooLarge
from pgmstudio.model.limits import format_bytes
from pgmstudio.model.watch import Watch

ZIP = b"PK\x03\x04"
MAX_WORKBOOK_CELLS = 20_000_000
MAX_CELLS_READ_AT_ONCE = 10_000_000
"""In all the sheets of an .xls or .ods file, which the library holds together and then copies."""

_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,99}>')
_DIMENSIONS_RECORD = re.compile(rb"\x00\x02\x0e\x00(..\0\0..[\0\1]\0.\0.[\0\1])\0\0", re.DOTALL)
_BLOCK_BYTES = 2**22

_Extent: TypeAlias = tuple[int, int]


def check_extent(rows: int, columns: int, limit: int = MAX_WORKBOOK_CELLS, others: int = 0) -> None:
    if others + rows * columns > limit:
        message = _(
            "A sheet reaches row {rows:,} and column {columns:,}; the limit is {limit:,} cells. "
            "Clear any stray cell, or save it as CSV."
        )
        raise TooLarge(message.format(rows=rows, columns=columns, limit=limit))


def check_workbook(content: bytes, watch: Watch) -> None:
    if not content.startswith(ZIP):
        _check_together(struct.unpack("<4xI2xH", r) for r in _DIMENSIONS_RECORD.findall(content))
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "xl/workbook.bin" in archive.namelist():
            raise FileError(_("Save this workbook as .xlsx or CSV; .xlsb is not read."))
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            message = _("The workbook unpacks to more than {limit}, the limit. Save it as CSV.")
            raise TooLarge(message.format(limit=format_bytes(MAX_FILE_BYTES)))
        for member in archive.infolist():
            blocks = _blocks(archive, member, watch)
            if member.filename == "content.xml":
                _check_together(_ods_extents(blocks))
            else:
                check_extent(*_xlsx_extent(blocks))


def _check_together(extents: Iterable[_Extent]) -> None:
    *others, largest = sorted([(0, 0), *extents], key=lambda extent: extent[0] * extent[1])
    check_extent(*largest, MAX_CELLS_READ_AT_ONCE, sum(rows * columns for rows, columns in others))


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo, watch: Watch) -> Iterator[bytes]:
    # Reading stops at the stated size, and fails if that was understated.
    with archive.open(member) as file:
        while block := file.read(_BLOCK_BYTES):
            watch.check()
            yield block


def _xlsx_extent(blocks: Iterable[bytes]) -> _Extent:
    rows = columns = 0
    for cells in filter(None, map(_FILLED_CELL.findall, blocks)):
        letters, numbers = map(set, zip(*cells, strict=True))
        rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
    return rows, columns


def _column_number(letters: bytes) -> int:
    return functools.reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _ods_extents(blocks: Iterable[bytes]) -> list[_Extent]:
    extents, row, column = [(0, 0)], 0, 0

    def start(tag: str, marks: dict[str, str]) -> None:
        nonlocal row, column
        if tag == "table:table":
            extents.append((row := 0, 0))
        elif tag == "table:table-row":
            row, column = row + int(marks.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(marks.get("table:number-columns-repeated", 1))
            if any(mark.startswith(("office:", "table:formula")) for mark in marks):
                extents[-1] = row, max(column, extents[-1][1])

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    for block in blocks:
        parser.Parse(block)
    return extents
