"""CSV and its kin. Python's reader reads it, but plain lines are numbered without making texts."""

import csv
import io
import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from pgmstudio.formats.data.encodings import as_utf8, not_text
from pgmstudio.formats.data.heading import HEAD_ROWS, Growing, clean, header_place, reach
from pgmstudio.i18n import _
from pgmstudio.model.bins import number_in
from pgmstudio.model.errors import FileError
from pgmstudio.model.sheet import Sheet, check_size
from pgmstudio.model.watch import Watch

_SEPARATORS = [",", ";", "\t", "|"]
_SAMPLE_CHARACTERS = 2000
_MOST_SAMPLE_CHARACTERS = 30_000
_NUMBERED_ROWS, _NUMBERED_CELLS, _TEXTS_A_COLUMN = 30_000, 2**23, 256
"""How much the kernel takes at a time."""
_BLOCK_CELLS = 100_000
_NO_SEPARATOR = "\x1f"
_LINE = re.compile(rb"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_PLAINLY_QUOTED = re.compile(r' *"[^"\r\n]*" *')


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


def _rows(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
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


def _start_of_row(content: bytes, separator: str, number: int) -> int:
    lines = _LINE.finditer(content)
    rows = _rows((line[0].decode("utf_8_sig") for line in lines), separator)
    next(itertools.islice(rows, number - 1, None))
    return next((line.start() for line in lines), len(content))


def _regular(content: bytes, separator: str, skip: int, width: int, watch: Watch) -> Growing | None:
    """None unless every line has `width` cells, and no quotation needs a closer look."""
    from pgmstudio.formats.data.cell_kernels import number_cells

    at, growing = _start_of_row(content, separator, skip), Growing()
    codes, room = np.frombuffer(content, np.uint8), 2 ** (_TEXTS_A_COLUMN * width).bit_length()
    texts = np.empty((room, 5), np.uint64)
    cells = np.empty((width, min(_NUMBERED_CELLS // width, _NUMBERED_ROWS)), np.uint16)
    while at < len(content):
        watch.check(at / len(content))
        slots, counts = np.zeros(2 * room, np.uint32), np.zeros(width, np.uint64)
        at, rows, found = number_cells(codes, at, ord(separator), slots, texts, counts, cells)
        columns = [[""] for _column in range(width)]
        for column, start, end in texts[1:found, 1:4].tolist():
            text = content[start:end].decode()
            if '"' in text and not _PLAINLY_QUOTED.fullmatch(text):
                return None
            columns[column].append(text.replace('"', ""))
        if not rows:
            return None
        growing.add(rows, zip(columns, cells[:, :rows], strict=True))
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
