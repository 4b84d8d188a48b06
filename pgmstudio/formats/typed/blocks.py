"""Blocks of a table's cells, to and from a spreadsheet."""

import unicodedata
from collections.abc import Iterator, Sequence

from pgmstudio.formats.typed.cells import inert, read_cells, write_cells
from pgmstudio.formats.typed.numbers import is_number, read_number
from pgmstudio.i18n import _
from pgmstudio.model import cells
from pgmstudio.model.cells import Reading
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor, configuration
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch


def exact_text(value: float) -> str:
    return f"{value:.15g}"


def value_headers(factor: Factor, reading: Reading) -> Sequence[str]:
    if factor.child:
        return factor.child.states
    return [
        {Reading.VALUE: _("value"), Reading.LOG: _("log"), Reading.ENERGY: _("energy")}[reading]
    ]


def copy_block(
    factor: Factor,
    reading: Reading,
    rows: range,
    columns: range,
    labelled: bool,
    watch: Watch = UNWATCHED,
) -> str:
    """With `labelled`, a header row and each row's states come too."""
    variables = factor.row_variables if labelled else ()
    headers = value_headers(factor, reading)[columns.start : columns.stop]
    block = factor.rows[:, columns.start : columns.stop]

    def lines() -> Iterator[list[str]]:
        if labelled:
            yield [*(variable.name for variable in variables), *headers]
        for done, row in enumerate(rows):
            watch.check(done / len(rows))
            states = zip(variables, configuration(variables, row), strict=True)
            numbers = (exact_text(reading.shown(entry)) for entry in block[row].tolist())
            yield [*(variable.states[state] for variable, state in states), *numbers]

    return write_cells(lines())


def paste_block(factor: Factor, reading: Reading, text: str, rows: range, columns: range) -> Floats:
    """The table with the text pasted at the selected cells, or where its own labels say."""
    result = factor.rows.copy()
    height, width = result.shape
    block = read_cells(text, width)
    start = next((n for n, line in enumerate(block) if any(map(is_number, line))), None)
    if start is None:
        raise ModelError(_("The clipboard holds no numbers."))
    for number in (start, start - 1):
        if number >= 0 and _is_header(factor, block[number], len(block) - number > height):
            header, *body = _without_margins(block[number:])
            return _paste_labelled(factor, reading, header, body, rows.start)
    above, block = block[:start], _without_margins(block[start:])
    if above and sum(map(bool, above[-1])) >= max(2, len(block[0])):
        found = ", ".join(filter(None, above[-1]))
        raise ModelError(_("The headings {found} are not this table's.").format(found=found))
    if above and len(block[0]) == 1 and len(block) != height - rows.start:
        # Skipping a mistyped first cell as if it were a title would shift the column up.
        block = [above[-1], *block]
    if not all(is_number(line[0]) or not line[0] for line in block) and len(block[0]) > width:
        header = [*factor.scope[: len(factor.row_variables)], *value_headers(factor, reading)]
        return _paste_labelled(factor, reading, header, block, rows.start)
    entries = [
        [_entry(reading, cell, r, c) for c, cell in enumerate(line)] for r, line in enumerate(block)
    ]
    if len({len(line) for line in entries}) > 1:
        raise ModelError(_("The pasted rows are not all the same length."))
    if len(entries) == len(entries[0]) == 1:
        if len(rows) == len(columns) == 1:
            return cells.with_entry(factor, rows.start, columns.start, entries[0][0])
        entries = [entries[0] * len(columns)] * len(rows)
    elif rows.start == 0 and _is_whole_potential(factor, len(entries), len(entries[0])):
        entries = [[entry] for line in entries for entry in line]
    bottom, right = rows.start + len(entries), columns.start + len(entries[0])
    if bottom > height or right > width:
        raise ModelError(
            _(
                "A block of {rows} × {columns} does not fit: {down} × {across} cells are left here."
            ).format(
                rows=len(entries),
                columns=len(entries[0]),
                down=height - rows.start,
                across=width - columns.start,
            )
        )
    result[rows.start : bottom, columns.start : right] = entries
    return result


def _is_whole_potential(factor: Factor, height: int, width: int) -> bool:
    """A potential may come as one row, or as a matrix with its last variable across."""
    whole = not factor.conditional and height * width == len(factor.rows)
    return whole and (height == 1 or width == factor.shape[-1])


def _without_margins(block: list[list[str]]) -> list[list[str]]:
    """Drop the empty columns on the left, and each row's empty cells on the right."""
    used = [[index for index, cell in enumerate(line) if cell] for line in block]
    left = min(indices[0] for indices in used)
    return [line[left : indices[-1] + 1] for line, indices in zip(block, used, strict=True)]


def _entry(reading: Reading, cell: str, row: int, column: int) -> float:
    try:
        if not cell:
            raise ModelError(_("The cell is empty."))
        return reading.entry(read_number(cell))
    except ModelError as error:
        message = _("Pasted row {row}, column {column}: {reason}")
        raise ModelError(message.format(row=row + 1, column=column + 1, reason=error)) from None


def _find(name: str, line: Sequence[str]) -> int | None:
    """Spreadsheets change the case of `true`, so case matters only where it tells cells apart."""
    for spelling in (name, inert(name)):
        if spelling in line:
            return line.index(spelling)
    wanted, *folded = (unicodedata.normalize("NFKC", text).casefold() for text in (name, *line))
    return folded.index(wanted) if wanted in folded else None


def _is_header(factor: Factor, line: list[str], overflowing: bool) -> bool:
    """States may be called 0 and 1, so numbers are headings only if there is a row too many."""
    headings = [cell for cell in line if cell]
    states = factor.child.states if factor.child else ()
    for wanted in (states, [variable.name for variable in factor.row_variables]):
        if wanted and all(_find(name, headings) is not None for name in wanted):
            return overflowing or not all(map(is_number, headings))
    known = states or [value_headers(factor, reading)[0] for reading in Reading]
    return all(not is_number(cell) and _find(cell, known) is not None for cell in headings)


def _mismatch() -> ModelError:
    return ModelError(_("The pasted block does not match this table's rows and columns."))


def _label_columns(factor: Factor, header: list[str]) -> list[int]:
    """Where each row variable's states stand: under its name, else in order, else nowhere."""
    named = [_find(variable.name, header) for variable in factor.row_variables]
    if None not in named:
        return [at for at in named if at is not None]
    if any(at not in (None, place) for place, at in enumerate(named)):
        raise _mismatch()
    return list(range(len(named))) if len(header) - factor.rows.shape[1] >= len(named) else []


def _paste_labelled(
    factor: Factor, reading: Reading, header: list[str], block: list[list[str]], selected_row: int
) -> Floats:
    result = factor.rows.copy()
    unheaded = max(map(len, block), default=0) - len(header)
    if unheaded > 0:
        # R and pandas print no heading above the row labels.
        if unheaded != len(factor.row_variables) or len(header) != result.shape[1]:
            raise _mismatch()
        header = [""] * unheaded + header
    labels = _label_columns(factor, header)
    rest = ["" if index in labels else cell for index, cell in enumerate(header)]
    if factor.child:
        sources = {
            c: at for c, s in enumerate(factor.child.states) if (at := _find(s, rest)) is not None
        }
    else:
        sources = dict(enumerate([at for at, cell in enumerate(rest) if cell][:1]))
        named = [r for r in Reading if _find(value_headers(factor, r)[0], rest) is not None]
        reading = named[0] if named else reading
    top = 0 if labels or len(block) == len(result) else selected_row
    if not sources or not block:
        raise _mismatch()
    if top + len(block) > len(result):
        message = _("{count} rows were pasted, but there is room for {room}.")
        raise ModelError(message.format(count=len(block), room=len(result) - top))
    pasted = set()
    for number, line in enumerate(block):
        line += [""] * (len(header) - len(line))
        row = 0 if labels else top + number
        for variable, at in zip(factor.row_variables, labels, strict=False):
            label = line[at]
            state = _find(label, variable.states)
            state = _find(label.removeprefix("'"), variable.states) if state is None else state
            if state is None:
                message = _("Pasted row {row}: {name} has no state “{state}”.")
                raise ModelError(message.format(row=number + 1, name=variable.name, state=label))
            row = row * len(variable.states) + state
        if row in pasted:
            raise ModelError(
                _("Pasted row {row} repeats an earlier row's states.").format(row=number + 1)
            )
        pasted.add(row)
        for column, at in sources.items():
            result[row, column] = _entry(reading, line[at], number, at)
    return result
