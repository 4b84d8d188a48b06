"""Blocks of a table's cells, to and from a spreadsheet."""

from collections.abc import Sequence

from pgmstudio.formats.typed import inert, is_number, read_cells, read_number, write_cells
from pgmstudio.i18n import _
from pgmstudio.model import cells
from pgmstudio.model.cells import Reading
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor, configuration
from pgmstudio.model.table import Floats


def exact_text(value: float) -> str:
    return f"{value:.15g}"


def value_headers(factor: Factor, reading: Reading) -> Sequence[str]:
    if factor.child:
        return factor.child.states
    return [
        {Reading.VALUE: _("value"), Reading.LOG: _("log"), Reading.ENERGY: _("energy")}[reading]
    ]


def copy_block(
    factor: Factor, reading: Reading, rows: range, columns: range, labelled: bool
) -> str:
    """With `labelled`, a header row and each row's states come too."""
    variables = factor.row_variables if labelled else ()
    headers = value_headers(factor, reading)[columns.start : columns.stop]
    lines = [[*(variable.name for variable in variables), *headers]] if labelled else []
    block = factor.rows[rows.start : rows.stop, columns.start : columns.stop].tolist()
    for row, entries in zip(rows, block, strict=True):
        states = zip(variables, configuration(variables, row), strict=True)
        numbers = (exact_text(reading.shown(entry)) for entry in entries)
        lines.append([*(variable.states[state] for variable, state in states), *numbers])
    return write_cells(lines)


def paste_block(factor: Factor, reading: Reading, text: str, rows: range, columns: range) -> Floats:
    """The table with the text pasted at the selected cells, or where its own labels say."""
    result = factor.rows.copy()
    height, width = result.shape
    block = read_cells(text, width)
    if not block:
        raise ModelError(_("The clipboard holds no numbers."))
    for number, line in enumerate(block):
        if _is_header(factor, line, len(block) - number > height - rows.start):
            return _paste_labelled(factor, reading, line, block[number + 1 :])
        if any(map(is_number, line)):
            break
    if block[:number] and len(block[number - 1]) == len(block[number]) > 1:
        raise ModelError(
            _("The headings {found} are not this table's.").format(
                found=", ".join(block[number - 1])
            )
        )
    block = block[number:]
    if not all(is_number(line[0]) or not line[0] for line in block) and len(block[0]) > width:
        header = [*factor.scope[: len(factor.row_variables)], *value_headers(factor, reading)]
        return _paste_labelled(factor, reading, header, block)
    while not any(line[0] for line in block):
        block = [line[1:] for line in block]
    entries = [
        [_entry(reading, cell, r, c) for c, cell in enumerate(_trimmed(line))]
        for r, line in enumerate(block)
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


def _trimmed(line: list[str]) -> list[str]:
    return line[: max(index for index, cell in enumerate(line) if cell) + 1]


def _entry(reading: Reading, cell: str, row: int, column: int) -> float:
    try:
        return reading.entry(read_number(cell))
    except ModelError as error:
        message = _("Pasted row {row}, column {column}: {reason}")
        raise ModelError(message.format(row=row + 1, column=column + 1, reason=error)) from None


def _find(name: str, line: Sequence[str]) -> int | None:
    """Spreadsheets change the case of `true`, so case matters only where it tells cells apart."""
    for spelling in (name, inert(name)):
        if spelling in line:
            return line.index(spelling)
    folded = [cell.casefold() for cell in line]
    return folded.index(name.casefold()) if name.casefold() in folded else None


def _is_header(factor: Factor, line: list[str], overflowing: bool) -> bool:
    names = [variable.name for variable in factor.row_variables]
    wanted = names or (factor.child.states if factor.child else ())
    found = bool(wanted) and all(_find(name, line) is not None for name in wanted)
    if factor.child and all(_find(state, line) is not None for state in factor.child.states):
        found = True
    return found and (overflowing or not all(map(is_number, line)))


def _paste_labelled(
    factor: Factor, reading: Reading, header: list[str], block: list[list[str]]
) -> Floats:
    result = factor.rows.copy()
    labels = [_find(variable.name, header) for variable in factor.row_variables]
    if None in labels:
        spare = len(header) - result.shape[1]
        labels = list(range(len(labels))) if spare >= len(labels) else []
    rest = ["" if index in labels else cell for index, cell in enumerate(header)]
    if factor.child:
        sources = {
            c: at for c, s in enumerate(factor.child.states) if (at := _find(s, rest)) is not None
        }
    else:
        sources = dict(enumerate([at for at, cell in enumerate(rest) if cell][:1]))
        named = [r for r in Reading if _find(value_headers(factor, r)[0], rest) is not None]
        reading = named[0] if named else reading
    if not sources or not block or len(block) > len(result):
        raise ModelError(_("The pasted block does not match this table's rows and columns."))
    pasted = set()
    for number, line in enumerate(block):
        line += [""] * (len(header) - len(line))
        row = 0 if labels else number
        for variable, at in zip(factor.row_variables, labels, strict=False):
            label = line[at or 0]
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
