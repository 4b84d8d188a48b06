"""Workbooks. Only the values that were saved are read: no formula or macro runs."""

import io
import itertools
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from xml.parsers.expat import ExpatError

from pgmstudio.formats.data.extents import ZIP, check_extent, check_workbook
from pgmstudio.formats.data.frames import cell_text
from pgmstudio.formats.data.heading import HEAD_ROWS, Growing, clean, header_place
from pgmstudio.i18n import _
from pgmstudio.model.errors import FileError
from pgmstudio.model.sheet import Sheet
from pgmstudio.model.spelling import some
from pgmstudio.model.watch import Watch

SIGNATURES = (ZIP, b"\xd0\xcf\x11\xe0")
_BLOCK_CELLS = 100_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, ExpatError, EOFError, OSError, RuntimeError, ValueError)


def read_workbook(
    content: bytes, page: str | None, variables: Collection[str], watch: Watch
) -> Sheet:
    """With no `page` named, the first that has a table. One column alone may be only notes."""
    import python_calamine

    try:
        check_workbook(content, watch)
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        pages = tuple(book.sheet_names)
        if page is not None and page not in pages:
            reason = _("There is no sheet called “{name}”, only {names}.")
            raise FileError(reason.format(name=page, names=some(pages)))
        tables = (
            (name, book.get_sheet_by_name(name, load_merged_cells=False))
            for name in ([page] if page else pages)
        )
        name, table = "", None
        for title, found in tables:
            if found.height > 1 and (table is None or found.width > 1):
                name, table = title, found
                if found.width > 1:
                    break
    except python_calamine.PasswordError:
        raise FileError(_("The workbook has a password. Save a copy without one.")) from None
    except (python_calamine.CalamineError, *_DAMAGE) as error:
        reason = _("The workbook cannot be read: {reason}")
        raise FileError(reason.format(reason=str(error) or _("it is damaged"))) from None
    if table is None:
        raise FileError(_("There are no data in this."))
    check_extent(table.total_height + 1, table.width)
    rows = ([cell_text(getattr(c, "value", c)) for c in row] for row in table.iter_rows())
    head = [
        [clean(cell) for cell in row]
        for row in itertools.islice(rows, HEAD_ROWS + (table.start or (0, 0))[0])
    ]
    place, growing = header_place(head, variables), Growing()
    rest, step = itertools.chain(head[place + 1 :], rows), _BLOCK_CELLS // table.width + 1
    for done in range(0, table.total_height + 1, step):
        watch.check(done / (table.total_height + 1))
        if block := list(itertools.islice(rest, step)):
            growing.add_rows(block, table.width)
    sheet = growing.sheet(head, place)
    if page is None and len(pages) > 1:
        note = _("Of {count} sheets, “{name}” was read.").format(count=len(pages), name=name)
        sheet = replace(sheet, notes=(note, *sheet.notes))
    return replace(sheet, page=name, pages=pages)
