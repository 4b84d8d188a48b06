"""CSV and its kin. Arrow reads a regular table; Python's own reader takes any other, by row."""

import csv
import io
import itertools
import math
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import cast

import numpy as np

from pgmstudio.formats.data.encodings import as_utf8
from pgmstudio.formats.data.heading import HEAD_ROWS, Growing, clean, header_place, reach
from pgmstudio.formats.text import not_text
from pgmstudio.i18n import _
from pgmstudio.model.bins import number_in
from pgmstudio.model.errors import FileError
from pgmstudio.model.sheet import MAX_CELLS, MAX_ROWS, Sheet, check_size
from pgmstudio.model.watch import Watch

_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_CHARACTERS = 2000
_MOST_SAMPLE_CHARACTERS = 30_000
_SLAB_BYTES, _SLAB_BYTES_A_COLUMN = 2**25, 2**22
"""Each slab costs time for every column, so only a wide table repays a large one's memory."""
_CACHED_BYTES = 2**18
_BLOCKS = 2
_LEAST_BLOCK_BYTES = 2**19
_BLOCK_CELLS = 100_000
_NO_SEPARATOR = "\x1f"


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), "utf_8_sig")


def _separator(content: bytes) -> str:
    import clevercsv

    start = _lines(content).read(_MOST_SAMPLE_CHARACTERS).splitlines(keepends=True)
    lines = [line for line in start if line.strip()][:HEAD_ROWS]
    if not any(mark in "".join(lines[:1]) for mark in _SEPARATORS) and not any(
        math.isnan(number_in(line.strip())) for line in lines[1:] if "," in line
    ):
        # One column of numbers, whose commas are decimal.
        lines = [line.replace(",", ".") for line in lines]
    marks = [mark for mark in _SEPARATORS if any(mark in line for line in lines)]
    if len(marks) < 2:
        return marks[0] if marks else _NO_SEPARATOR
    sizes = itertools.accumulate(map(len, lines))
    sample = "".join(lines[: max(10, sum(size < _SAMPLE_CHARACTERS for size in sizes))])
    dialect = clevercsv.Detector().detect(sample, delimiters=marks)
    return (dialect and dialect.delimiter) or max(marks, key=sample.count)


def _rows(lines: io.TextIOWrapper, separator: str) -> Iterator[list[str]]:
    # One more empty line ends the text, unless a quotation has swallowed it.
    ended = itertools.chain(lines, ["\n"])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    number, row = 0, list[str]()
    try:
        for row in reader:
            yield row
            number += 1
    except csv.Error:
        reason = _("A cell is too long, or a quotation mark is never closed.")
        raise FileError(reason, line=number + 1) from None
    if row:
        raise FileError(_("A quotation mark is never closed."), line=number)


def _slabs(content: bytes, width: int, watch: Watch) -> Iterator[memoryview]:
    start, marks = 0, b"\n\r" if b"\r" in content else b"\n"
    while start < len(content):
        watch.check(start / len(content))
        size = min(_SLAB_BYTES, width * _SLAB_BYTES_A_COLUMN)
        end = content.find(b"\n", start + size) + 1 or len(content)
        slab, start = memoryview(content)[start:end], end
        # An empty line takes one byte here, but a whole row once it is parsed.
        if len(slab) > min(MAX_ROWS, MAX_CELLS // width):
            parts = np.array_split(np.asarray(slab), len(slab) // _CACHED_BYTES + 1)
            ends = sum(np.array([np.count_nonzero(p == end) for end in marks]) for p in parts)
            check_size(int(np.max(ends)), width)
        yield slab


def _regular(content: bytes, separator: str, skip: int, width: int, watch: Watch) -> Growing | None:
    """None unless every row has `width` cells, and no quotation needs a closer look."""
    import pyarrow
    from pyarrow import csv as arrow

    from pgmstudio.formats.data.numbering import numbered

    names, growing = [str(at) for at in range(width)], Growing()
    kinds = dict.fromkeys(names, pyarrow.binary())
    for slab in _slabs(content, width, watch):
        reading = arrow.ReadOptions(
            block_size=max(len(slab) // _BLOCKS, _LEAST_BLOCK_BYTES) + 1,
            skip_rows_after_names=skip,
            column_names=names,
        )
        parsing = arrow.ParseOptions(delimiter=separator, ignore_empty_lines=False)
        try:
            table = arrow.read_csv(
                pyarrow.BufferReader(slab),
                reading,
                parsing,
                arrow.ConvertOptions(column_types=kinds),
            )
        except pyarrow.ArrowInvalid:
            return None
        batches = table.to_batches()
        with ThreadPoolExecutor(_BLOCKS) as pool:
            blocks = list(pool.map(lambda batch: [*map(numbered, batch.columns)], batches))
        for batch, block in zip(batches, blocks, strict=True):
            joined = "".join(each for texts, _cells in block for each in texts)
            if any(mark in joined for mark in '"\n\r'):
                return None
            growing.add(batch.num_rows, block)
        skip = 0
    return growing


def _by_row(content: bytes, separator: str, skip: int, header: list[str], watch: Watch) -> Growing:
    lines, growing, width = _lines(content), Growing(), len(header)
    least, numbered = reach(header), enumerate(_rows(lines, separator), 1)
    rows = itertools.islice(numbered, skip, None)
    while block := list(itertools.islice(rows, _BLOCK_CELLS // width + 1)):
        watch.check(cast(io.BytesIO, lines.buffer).tell() / len(content))
        for number, row in block:
            filled = 0 if least <= len(row) <= width else reach([*map(clean, row)])
            if filled and (len(row) < least or filled > width):
                reason = _("The header has {width} cells, but this row has {count}.")
                raise FileError(reason.format(width=least, count=len(row)), line=number)
        growing.add_rows([row[:width] for _number, row in block], width)
    return growing


def _sheet(content: bytes, variables: Collection[str], watch: Watch) -> Sheet:
    separator = _separator(content)
    head, cells = list[list[str]](), 0
    for row in itertools.islice(_rows(_lines(content), separator), HEAD_ROWS):
        check_size(1, len(row))
        head.append([clean(cell) for cell in row])
        if (cells := cells + len(row)) > _SAMPLE_CHARACTERS // 2 and len(head) > 15:
            break
    place = header_place(head, variables)
    growing = _regular(content, separator, place + 1, len(head[place]), watch)
    if growing:
        return growing.sheet(head, place)
    sheet = _by_row(content, separator, place + 1, head[place], watch).sheet(head, place)
    for column in sheet.columns:
        if broken := [at for at, each in enumerate(column.texts) if "\n" in each]:
            note = _("In row {row}, a quoted cell runs over several lines.")
            first = sheet.number(column.first_row(broken))
            return replace(sheet, notes=(*sheet.notes, note.format(row=first)))
    return sheet


def read_delimited(content: bytes, variables: Collection[str], watch: Watch) -> Sheet:
    try:
        return _sheet(as_utf8(content), variables, watch)
    except UnicodeError:
        raise not_text() from None
