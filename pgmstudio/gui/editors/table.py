"""The editor of one conditional table or potential, with its buttons."""

import functools
from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

from pgmstudio.gui.editors.states import StateChips
from pgmstudio.gui.editors.table_model import TableModel
from pgmstudio.gui.editors.table_view import TableView
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import button, column, passing_menu, row
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model import cells, edits
from pgmstudio.model.cells import Reading
from pgmstudio.model.factor import Factor
from pgmstudio.model.table import Floats, Table

_Fill = Callable[[Factor, Sequence[int]], Floats]


class TableEditor(QWidget):
    def __init__(self, session: Session, preferences: Preferences, states: StateChips) -> None:
        super().__init__()
        self._session, self._states = session, states
        self._potential_reading = Reading.VALUE
        self.table = TableModel(session)
        self.view = TableView(self.table, preferences)
        titles = {
            Reading.VALUE: _("Values"),
            Reading.LOG: _("Log-potentials"),
            Reading.ENERGY: _("Energies"),
        }
        self.readings = Segments(_("Show the potential as"), titles, self._read_as)
        scope = _("Applies to the selected rows if several cells are selected, otherwise to all.")
        fills: dict[str, _Fill] = {
            _("Normalise"): cells.normalised,
            _("Uniform"): cells.uniform,
            _("Random"): cells.randomised,
        }
        self.buttons = {
            text: button(text, functools.partial(self._fill, text, fill), scope)
            for text, fill in fills.items()
        }
        self.setLayout(column(self.readings, self.view, row(*self.buttons.values()), spacing=6))
        header = self.view.horizontalHeader()
        for widget, offer in ((header, self._offer_header_menu), (self.view, self._offer_menu)):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            widget.customContextMenuRequested.connect(offer)
        header.setSectionsClickable(True)
        header.sectionDoubleClicked.connect(self._rename_state)

    def show_factor(self, factor: Factor) -> None:
        another = self.table.factor is None or self.table.factor.id != factor.id
        self.table.reading = (
            self._potential_reading
            if isinstance(factor.kind, Table) and not factor.conditional
            else Reading.VALUE
        )
        self.view.show_sheet(self.table.sheet_of(factor), steady=not another)
        self.readings.setVisible(not factor.conditional and self.table.is_editable)
        for each in self.buttons.values():
            each.setVisible(self.table.is_editable)
        if another or not self.view.currentIndex().isValid():
            self.view.setCurrentIndex(self.table.index(0, self.table.first_value))
            self.view.scrollToTop()

    def _read_as(self, reading: Reading) -> None:
        self.view.finish_typing()
        self._potential_reading = reading
        if self.table.factor:
            self.show_factor(self.table.factor)

    def _fill(self, text: str, fill: _Fill) -> None:
        self.view.finish_typing()
        rows, columns = self.view.selected_block()
        chosen = rows if len(rows) * len(columns) > 1 else range(self.table.rowCount())
        self.table.refill(text, lambda factor: fill(factor, chosen))

    def _rename_state(self, section: int) -> None:
        if self.table.factor and self.table.factor.conditional and self.table.is_value(section):
            self._states.rename(section - self.table.first_value)

    def fill_menu(self, menu: QMenu) -> None:
        menu.addAction(_("Copy cells"), lambda: self.view.copy())
        menu.addAction(_("Copy the table with its labels"), lambda: self.view.copy(labelled=True))
        if not self.table.is_editable:
            return
        menu.addAction(_("Paste numbers"), self.view.paste)
        menu.addSeparator()
        for text, each in self.buttons.items():
            menu.addAction(text, each.click)

    def _offer_menu(self, point: QPoint) -> None:
        menu = passing_menu(self)
        self.fill_menu(menu)
        self._add_column_actions(menu, self.view.currentIndex().column())
        menu.popup(self.view.viewport().mapToGlobal(point))

    def _offer_header_menu(self, point: QPoint) -> None:
        menu, header = passing_menu(self), self.view.horizontalHeader()
        self._add_column_actions(menu, header.logicalIndexAt(point))
        if not menu.isEmpty():
            menu.popup(header.mapToGlobal(point))

    def _add_column_actions(self, menu: QMenu, section: int) -> None:
        factor, count = self.table.factor, self.table.first_value
        if factor and factor.conditional and self.table.is_value(section):
            menu.addSeparator()
            self._states.fill_menu(menu, section - count)
        elif (
            factor
            and 0 <= section < count
            and factor.id in self._session.source.all_tables.factor_by_id
        ):
            menu.addSeparator()
            for text, to in (
                (_("Move column left"), section - 1),
                (_("Move column right"), section + 1),
            ):
                action = menu.addAction(
                    text, functools.partial(self._move_column, factor, section, to)
                )
                action.setEnabled(0 <= to < count)

    def _move_column(self, factor: Factor, section: int, to: int) -> None:
        ids = [variable.id for variable in factor.row_variables]
        ids.insert(to, ids.pop(section))
        self._session.edit_tables(
            _("Reorder columns"), lambda model: edits.reorder_scope(model, factor.id, ids)
        )
