"""How one column is read: its variable, its bins, and what each value stands for."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from pgmstudio.explain.data import read_as
from pgmstudio.explain.text import Tone
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.gui.activities.learn.data.choice_grid import ChoiceGrid
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.session import LongEdit
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column, form, row, show_value, spin_box
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.learning.variables import with_reading, with_variables
from pgmstudio.model.bins import MAX_BINS, checked_cuts, cut_text
from pgmstudio.model.data import MISSING
from pgmstudio.model.dataset import Reading
from pgmstudio.model.match import UNKNOWN, USUAL_BINS, Match
from pgmstudio.model.matching import Matching
from pgmstudio.model.spelling import some

_LEAVE_OUT, _NEW, _AS_NEW_STATE, _SPARE = -1, -2, -3, -4


class ColumnEditor(QWidget):
    _match: Match
    _matching: Matching

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._studio, self._session = studio, studio.session
        self._kind = "none"
        self.heading = Label(role="strong")
        self.variable = Picker(_("The column's variable"), self._use_for)
        self.binning = Picker(_("Bins"), self._bin)
        self.count = spin_box(
            _("Number of bins"), 2, MAX_BINS, USUAL_BINS, lambda _count: self._bin(self._kind)
        )
        self.cuts = Field(self._session, _("Cuts, parted by spaces"))
        self.values = ChoiceGrid(_("Values"), studio.preferences, self._show_value)
        self.meaning = Picker(_("What the value stands for"), self._read_as)
        self._value = Label(wrap=False)
        self._bins = row(self.binning, self.count)
        self._form = form(
            {_("Variable"): self.variable, _("Bins"): self._bins, _("Cuts"): self.cuts}
        )
        reading = row(self._value, self.meaning)
        self.setLayout(column(self.heading, self._form, self.values, reading, spacing=6))

    def show_match(self, match: Match, matching: Matching, afresh: bool) -> None:
        self._match, self._matching = match, matching
        self.heading.say(_("The column “{name}”").format(name=some([match.column.name])))
        titles = {_LEAVE_OUT: _("None: leave it out"), _NEW: _("A new variable")}
        if match.is_spare:
            titles = {_SPARE: _("None yet"), **titles}
        if match.column.name in self._session.source.variables:
            del titles[_NEW]
        titles |= {id: variable.name for id, variable in matching.variables.items()}
        self.variable.show_pick(titles, match.variable.id if match.variable else None)
        self._show_bins()
        values = match.listed

        def cell(row: int, column: int) -> Cell:
            text = match.values[values[row]]
            if column == 0:
                return Cell(text or _("(empty)"), Tone.PLAIN if text else Tone.MUTED, left=True)
            count = int(match.counts[values[row]])
            if column == 1:
                return Cell(f"{count:,}", bar=count / len(match.column.cells))
            return Cell(*read_as(match, values[row]), left=True)

        headings = [Cell(_("Value"), left=True), Cell(_("Rows")), Cell(_("Read as"), left=True)]
        self.values.show_choices(Sheet(headings, len(values), cell), 0 if afresh else None)
        self._show_value(self.values.chosen)

    def _show_bins(self) -> None:
        match, cuts = self._match, self._match.cuts
        self._form.setRowVisible(self._bins, bool(cuts) or match.is_numeric)
        self._form.setRowVisible(self.cuts, bool(cuts))
        titles = {"none": _("None"), "counts": _("Equal counts"), "widths": _("Equal widths")}
        kinds = [self._kind, "counts", "widths"] if cuts and match.is_numeric else []
        counts = (self.count.value(), len(cuts) + 1)
        self._kind, count = next(
            ((k, n) for k in kinds for n in counts if self._cuts_for(k, n) == cuts),
            ("typed", len(cuts) + 1) if cuts else ("none", USUAL_BINS),
        )
        self.binning.show_pick(
            titles | ({"typed": _("As typed")} if self._kind == "typed" else {}), self._kind
        )
        self.count.setEnabled(self._kind in ("counts", "widths"))
        show_value(self.count, count)
        self.cuts.show_text("  ".join(map(cut_text, cuts)), self._type_cuts)

    def _cuts_for(self, kind: str, count: int) -> tuple[float, ...]:
        even = kind in ("counts", "widths")
        return self._match.column.cuts(count, kind == "counts") if even else ()

    def _show_value(self, row: int) -> None:
        match, value = self._match, self._match.listed[row]
        text, state = match.values[value], int(match.states[value])
        self._value.say(_("Read “{text}” as").format(text=text[:14] + "…" * (len(text) > 14)))
        titles = {MISSING: _("missing")}
        if match.variable is None:
            titles[UNKNOWN] = _("a value")
        else:
            titles |= dict(enumerate(match.variable.states))
            if state < 0:
                titles[_AS_NEW_STATE] = _("a new state")
            if state == UNKNOWN:
                titles = {UNKNOWN: _("unknown: choose…"), **titles}
        self.meaning.show_pick(titles, state)
        self._value.setVisible(bool(text))
        self.meaning.setVisible(bool(text))

    def _change(self, text: str, make: Callable[[Reading], Reading]) -> bool:
        name, reading = self._match.column.name, replace(self._match.reading, cuts=self._match.cuts)
        return self._edit(
            text, lambda source, watch: with_reading(source, name, make(reading), watch)
        )

    def _edit(self, text: str, edit: LongEdit) -> bool:
        before = self._session.source
        done = self._session.long_edit(text, edit)
        if self._session.source is before:  # The controls still show what was asked for.
            self.show_match(self._match, self._matching, afresh=False)
        return done

    def _use_for(self, id: int) -> None:
        if id == _NEW:
            names, scale = [self._match.column.name], self._studio.preferences.type_scale
            self._edit(_("Add variable"), lambda d, watch: with_variables(d, names, scale, watch))
            self._studio.canvas.fit_if_cut_off()
        elif id != _SPARE:
            name = "" if id == _LEAVE_OUT else self._matching.variables[id].name
            self._change(_("Match column"), lambda reading: replace(reading, variable=name))

    def _bin(self, kind: str) -> None:
        if kind != "typed":
            self._kind, count = kind, self.count.value()
            self._change(_("Bin column"), lambda r: replace(r, cuts=self._cuts_for(kind, count)))

    def _type_cuts(self, text: str) -> bool:
        words = [word.strip(",") for word in text.replace(";", " ").split()]
        return self._change(
            _("Bin column"),
            lambda r: replace(r, cuts=checked_cuts([*map(read_number, words)]) if words else ()),
        )

    def _read_as(self, state: int) -> None:
        match = self._match
        variable, text = match.variable, match.values[match.listed[self.values.chosen]]
        if variable and state == UNKNOWN:
            return
        name = (
            "" if state == MISSING else variable.states[state] if variable and state >= 0 else text
        )
        self._change(_("Read value"), lambda r: replace(r, states={**r.states, text: name}))
