"""A table of any length, whose cells are asked for as they come into view."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from PySide6.QtCore import (
    QAbstractTableModel,
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    Qt,
    QTimer,
)
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPen,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QSizePolicy,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from pgmstudio.explain.text import Tone
from pgmstudio.formats.typed.cells import write_cells
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.theme import Theme
from pgmstudio.gui.waiting import progress
from pgmstudio.gui.widgets.basics import ENTER_KEYS, tooltip
from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.watch import Watch

Index: TypeAlias = QModelIndex | QPersistentModelIndex

_MEASURED_CELLS, _MEASURED_COLUMNS = 72, 150
_WIDEST = 260
# The part of a column's padding that text may take without being cut.
_SLACK = 5


class Cell(NamedTuple):
    """`wash` tints the background; `label` cells name a row; `bar` is a share of the width."""

    text: str
    tone: Tone = Tone.PLAIN
    wash: Tone | None = None
    bold: bool = False
    label: bool = False
    bar: float = 0.0
    left: bool = False

    def behind(self, theme: Theme) -> QColor:
        plain = theme.chrome if self.label else theme.surface
        return theme.wash(theme.tones[self.wash], 0.13) if self.wash else plain


class Sheet(NamedTuple):
    headings: Sequence[Cell] = ()
    rows: int = 0
    cell: Callable[[int, int], Cell] = lambda row, column: Cell("")


class SheetModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet()

    def show_sheet(self, sheet: Sheet) -> None:
        """A sheet of the same shape keeps the selection and the scroll position."""
        if (sheet.rows, len(sheet.headings)) == (self.rowCount(), self.columnCount()):
            self.sheet = sheet
        else:
            self.beginResetModel()
            self.sheet = sheet
            self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return self.sheet.rows

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.sheet.headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self.sheet.cell(index.row(), index.column()).text
        if role == Qt.ItemDataRole.ToolTipRole:
            text = self.sheet.cell(index.row(), index.column()).text
            return tooltip(text) if len(text) > 10 else None
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal and section < len(self.sheet.headings):
            text = self.sheet.headings[section].text
            if role == Qt.ItemDataRole.ToolTipRole:
                return tooltip(text)
            return text if role == Qt.ItemDataRole.DisplayRole else None
        return None


class CellDelegate(QStyledItemDelegate):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(grid)
        self.grid = grid

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        grid, rect = self.grid, option.rect
        if lacking := grid.paint_cell(painter, rect, grid.sheet.cell(index.row(), index.column())):
            grid.widen(index.column(), rect.width() + lacking + 6)
        accent = grid.preferences.theme.accent
        if option.state & QStyle.StateFlag.State_Selected and grid.shows_selection(index):
            tint = accent.toRgb()
            tint.setAlpha(45)
            painter.fillRect(rect, tint)
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(QPen(accent, 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(rect.adjusted(1, 1, -1, -1))


class _Header(QHeaderView):
    def __init__(self, grid: "Grid") -> None:
        super().__init__(Qt.Orientation.Horizontal, grid)
        self._grid = grid
        self.setMinimumSectionSize(20)

    def sizeHint(self) -> QSize:
        return QSize(0, self._grid.row_height + 1)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        grid = self._grid
        grid.paint_cell(painter, rect, grid.sheet.headings[section]._replace(bold=True, label=True))
        painter.setPen(grid.preferences.theme.line)
        painter.drawLine(rect.topRight(), rect.bottomRight())
        painter.drawLine(rect.bottomLeft(), rect.bottomRight())


class Grid(QTableView):
    """As tall as its rows, or as the room allows."""

    def __init__(
        self, name: str, preferences: Preferences, model: SheetModel | None = None
    ) -> None:
        super().__init__()
        self.preferences = preferences
        self._model = model or SheetModel()
        self._wanted_widths: list[int] = []
        self._widening = QTimer(self, singleShot=True, interval=0)
        self._widening.timeout.connect(self._share_width)
        self._full_widths: list[int] = []
        self._outdated = False
        self.least_rows = 3
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setHorizontalHeader(_Header(self))
        self.setItemDelegate(CellDelegate(self))
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(10)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        preferences.changed.connect(self._restyle)

    @property
    def sheet(self) -> Sheet:
        return self._model.sheet

    @property
    def row_height(self) -> int:
        return self.preferences.choices.type_size + (7 if self.preferences.presenting else 12)

    def show_sheet(self, sheet: Sheet, steady: bool = False) -> None:
        """With `steady`, columns under the same headings stay put as long as their cells fit."""
        held = self._wanted_widths if steady and sheet.headings == self.sheet.headings else []
        self._wanted_widths = []
        self._model.show_sheet(sheet)
        self._measure(held)

    def expected_texts(self, column: int) -> Sequence[str]:
        """Texts to leave room for, besides those of the rows that are sampled."""
        return ()

    def keep_in_view(self, row: int) -> None:
        """Once the layout has settled, since that decides how many rows show."""
        QTimer.singleShot(
            0, self, lambda: self.scrollTo(self._model.index(row, max(self.columnAt(0), 0)))
        )

    def shows_selection(self, index: Index) -> bool:
        return self.hasFocus() and index != self.currentIndex()

    def _cell_font(self, bold: bool) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(self.preferences.choices.type_size - 1)
        font.setBold(bold)
        return font

    def paint_cell(self, painter: QPainter, rect: QRect, cell: Cell) -> int:
        """Returns the width that its text lacks."""
        theme = self.preferences.theme
        painter.fillRect(rect, cell.behind(theme))
        if cell.bar > 0:
            bar = QRect(rect)
            bar.setWidth(max(1, round(rect.width() * min(cell.bar, 1))))
            painter.fillRect(
                bar, theme.wash(theme.tones[cell.wash] if cell.wash else theme.accent, 0.22)
            )
        painter.setFont(self._cell_font(cell.bold))
        painter.setPen(theme.tones[cell.tone] if self.isEnabled() else theme.outline)
        inner = rect.adjusted(7 if cell.left else 2, 0, -2, 0)
        text = painter.fontMetrics().elidedText(
            cell.text, Qt.TextElideMode.ElideMiddle, inner.width()
        )
        across = Qt.AlignmentFlag.AlignLeft if cell.left else Qt.AlignmentFlag.AlignHCenter
        painter.drawText(
            inner, across | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, text
        )
        if text == cell.text:
            return 0
        return painter.fontMetrics().horizontalAdvance(cell.text) - inner.width()

    def widen(self, column: int, width: int) -> None:
        """For a cell that was not among those measured: a number must not be cut short."""
        if column < len(self._wanted_widths) and self._wanted_widths[column] < width <= _WIDEST:
            self._wanted_widths[column] = width
            self._widening.start()

    def _restyle(self) -> None:
        """Most tables are out of sight, and can wait."""
        self._outdated = True
        self._catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._outdated:
            # Not yet: a table is often shown just before it gets its new sheet.
            QTimer.singleShot(0, self, self._catch_up)

    def _catch_up(self) -> None:
        if self._outdated and self.isVisible():
            self._measure()

    def _measure(self, held: Sequence[int] = ()) -> None:
        self._outdated = False
        sheet, metrics = self.sheet, [QFontMetrics(self._cell_font(bold)) for bold in (False, True)]
        most = _MEASURED_CELLS * (4 if self.preferences.presenting else 1)
        sampled = min(sheet.rows, max(1, most // max(1, len(sheet.headings))))
        rows = [index * (sheet.rows - 1) // max(1, sampled - 1) for index in range(sampled)]

        def widths(column: int) -> tuple[int, int]:
            """With long texts cut short, and in full."""
            cells = [sheet.cell(row, column) for row in rows if column < _MEASURED_CELLS]
            cells += map(Cell, self.expected_texts(column))
            body = max(
                (metrics[cell.bold].horizontalAdvance(cell.text) for cell in cells), default=50
            )
            heading = metrics[True].horizontalAdvance(sheet.headings[column].text)
            padding = 10 + 8 * sheet.headings[column].left
            cut = max(min(body, _WIDEST), min(heading, max(body, 84)), 24)
            return cut + padding, max(body, heading) + padding

        columns = range(len(sheet.headings))
        measured = list(map(widths, columns[:_MEASURED_COLUMNS]))
        if rest := columns[_MEASURED_COLUMNS:]:
            measured += [max(measured)] * (len(rest) - 1) + [widths(rest[-1])]
        self._wanted_widths = [cut for cut, _full in measured]
        if held and all(
            wanted - _SLACK <= self.columnWidth(column)
            for column, wanted in enumerate(self._wanted_widths)
        ):
            self._wanted_widths = list(held)
        else:
            self._full_widths = [full for _cut, full in measured]
        self.verticalHeader().setDefaultSectionSize(self.row_height)
        self._share_width()
        self.updateGeometry()
        self.horizontalHeader().viewport().update()
        self.viewport().update()

    def _share_width(self) -> None:
        """Spare room goes first to texts that were cut short, then equally to all."""
        widths, room = list(self._wanted_widths), self.viewport().width()
        for column, full in enumerate(self._full_widths[: min(len(widths), 20)]):
            widths[column] += max(0, min(full - widths[column], room - sum(widths)))
        spare = max(0, room - sum(widths))
        columns = range(len(widths))
        if unmeasured := widths[_MEASURED_COLUMNS:-1]:
            self.horizontalHeader().setDefaultSectionSize(unmeasured[0])
        for column in (*columns[:_MEASURED_COLUMNS], *columns[_MEASURED_COLUMNS:][-1:]):
            self.setColumnWidth(column, widths[column] + (spare + column) // len(widths))

    @property
    def lacking_width(self) -> int:
        """How much wider it must be to show every text in full."""
        return sum(map(max, self._wanted_widths, self._full_widths)) - self.viewport().width()

    def _height_for(self, rows: int) -> int:
        scrolls = sum(self._wanted_widths) > self.viewport().width()
        header = 0 if self.horizontalHeader().isHidden() else self.row_height + 1
        return (
            rows * self.row_height
            + header
            + 2
            + scrolls * self.horizontalScrollBar().sizeHint().height()
        )

    def sizeHint(self) -> QSize:
        return QSize(200, self._height_for(min(self.sheet.rows, 60)))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, self._height_for(min(self.sheet.rows, self.least_rows)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_width()  # First, or a scroll bar shows for a moment.
        super().resizeEvent(event)
        self.updateGeometry()

    def event(self, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShortcutOverride
            and isinstance(event, QKeyEvent)
            and self.keeps(event)
        ):
            event.accept()
            return True
        return super().event(event)

    def keeps(self, event: QKeyEvent) -> bool:
        """Whether a key is this table's, though the window has a shortcut for it."""
        return event.matches(QKeySequence.StandardKey.Copy)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in ENTER_KEYS and self._may_be_clicked():
            self.clicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _may_be_clicked(self) -> bool:
        return self.hasFocus() and self.currentIndex().isValid()

    def selected_block(self) -> tuple[range, range]:
        """The rows and columns of the selection; with none, the first cell."""
        selection = self.selectionModel().selection()
        blocks = [selection.at(index) for index in range(selection.count())]
        if not blocks:
            return range(1), range(1)
        return (
            range(min(b.top() for b in blocks), max(b.bottom() for b in blocks) + 1),
            range(min(b.left() for b in blocks), max(b.right() for b in blocks) + 1),
        )

    def copy(self) -> None:
        (rows, columns), sheet = self.selected_block(), self.sheet

        def lines(watch: Watch) -> Iterator[list[str]]:
            for done, row in enumerate(rows):
                watch.check(done / len(rows))
                if self.sheet is not sheet:  # An answer has arrived meanwhile.
                    raise Cancelled(_("Cancelled."))
                yield [sheet.cell(row, column).text for column in columns]

        if sheet.rows:
            with suppress(Cancelled), progress(self, _("Preparing…")) as watch:
                QApplication.clipboard().setText(write_cells(lines(watch)))
