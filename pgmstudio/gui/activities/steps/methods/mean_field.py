"""Mean field, over single variables or the user's groups."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta
from PySide6.QtWidgets import QLineEdit

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.mean_field import MeanFieldNarrator
from pgmstudio.explain.optima import start_name, start_titles
from pgmstudio.explain.text import Tone, symbols_of
from pgmstudio.explain.worksheet import Notation
from pgmstudio.formats.typed.names import read_findings
from pgmstudio.gui.activities.steps.methods.method import Method
from pgmstudio.gui.activities.steps.methods.two_peaks import TwoPeaksPage
from pgmstudio.gui.activities.walkthrough import StepWork
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.remembering import Choice, Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, button, column, form, framed, row, spin_box
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import N_, _
from pgmstudio.inference.loopy import MAX_ROUNDS
from pgmstudio.inference.mean_field.ascent import check_groups
from pgmstudio.inference.mean_field.query import MeanFieldOptions
from pgmstudio.inference.traces.mean_field import MeanFieldTrace
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document, Groups, groups_where
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch

_UNIFORM, _TYPED = 0, -1
_TOLERANCES = (1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-12)
_GROUP_TONES = (Tone.SECOND, Tone.FOURTH, Tone.CHOSEN)
_MOST_GROUPS_LISTED = 12


def _groups(document: Document) -> Groups:
    """Without the variables that a closed box hides."""
    return groups_where(document.groups, document.model.variable_by_id.__contains__)


class MeanField(Method[MeanFieldNarrator]):
    """`start` is a random start's seed, or one of the two others."""

    title, details_title = N_("Mean field"), N_("Optima")
    multiplies_tables = False

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.idea = TwoPeaksPage(studio)
        self.options, self.start, self.first = MeanFieldOptions(), _UNIFORM, tuple[int, ...]()
        self.groups, self.order = Label(role="strong"), Label()
        self._hint = Label(
            _("Select several variables on the canvas to keep them together in one term of q."),
            "hint",
        )
        self.join = button(_("Group selected"), lambda: self._regroup(True))
        self.part = button(_("Ungroup"), lambda: self._regroup(False))
        self.lead = button(
            _("Selected first"), self._lead, _("Update these first, in the order selected.")
        )
        self.start_picker: Picker[int] = Picker(_("Start"), self._choose_start)
        self.typed = QLineEdit(placeholderText="A=0.9,0.1; B=yes")
        self.typed.setAccessibleName(_("Starting q"))
        self.typed.editingFinished.connect(self._take_typed)
        self.session.finishing_input.connect(self._take_typed)
        self.tolerance: Picker[float] = Picker(_("Tolerance"), lambda t: self._set(tolerance=t))
        self.rounds = spin_box(
            _("Most rounds"), 1, MAX_ROUNDS, self.options.rounds, lambda n: self._set(rounds=n)
        )
        self._form = form(
            {
                _("Start"): self.start_picker,
                _("Starting q"): self.typed,
                _("Order"): row(self.order, self.lead),
                _("Tolerance"): self.tolerance,
                _("Most rounds"): self.rounds,
            }
        )
        self.setup = framed(column(self.groups, self._hint, row(self.join, self.part), self._form))

    def remembered(self) -> Remembered:
        yield "start", held(self, "start", Annotated[int, Meta(ge=_TYPED)])
        yield "typed", self.typed
        yield "order", held(self, "first", tuple[int, ...], nodes=True)
        yield "tolerance", Choice(self.options.tolerance, float, lambda t: self._set(tolerance=t))
        yield "rounds", self.rounds

    def start_afresh(self) -> None:
        self.start, self.first = _UNIFORM, ()
        self.typed.clear()

    def _selected(self) -> tuple[int, ...]:
        return tuple(v.id for v in self.session.selection.variables(self.session.model))

    def follow_selection(self) -> None:
        selected = self._selected()
        self.join.setEnabled(len(selected) > 1)
        self.lead.setEnabled(bool(selected))
        self.part.setEnabled(bool(self.session.document.groups))
        self.part.setText(_("Ungroup selected") if selected else _("Ungroup all"))

    def _regroup(self, together: bool) -> None:
        model = self.session.model
        chosen = self._selected() or [id for group in self.session.source.groups for id in group]

        def edit(document: Document) -> Document:
            new = [tuple(sorted(chosen))] if together else []
            check_groups(model, new)
            rest = groups_where(document.groups, lambda id: id not in chosen)
            return replace(document, groups=(*rest, *new))

        if self.session.edit(_("Group") if together else _("Ungroup"), edit):
            self.session.select(Selection())

    def _lead(self) -> None:
        self.first = self._selected()
        self.changed.emit(0)

    def _choose_start(self, start: int) -> None:
        self.start = start
        self.changed.emit(0)

    def _take_typed(self) -> None:
        if self.typed.isModified():
            self.typed.setModified(False)
            self.changed.emit(0)

    def _set(self, **choices: Any) -> None:
        self.options = replace(self.options, **choices)
        self.changed.emit(None)

    def _show_starts(self, titles: dict[int, str]) -> None:
        """Until the run arrives with the `titles`, only the chosen random start is listed."""
        seeds = {_UNIFORM, max(self.start, _UNIFORM)}
        known = {seed: start_name(seed) for seed in seeds} | titles
        self.start_picker.show_pick(known | {_TYPED: _("typed by you")}, self.start)

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], MeanFieldNarrator]:
        model, groups = document.model, _groups(document)
        variables = model.variable_by_id
        lines = [
            _("Group {number}: {names}").format(number=number, names=symbols_of(model, group))
            for number, group in enumerate(groups[:_MOST_GROUPS_LISTED], 1)
        ]
        lines += ["…"] * (len(groups) > len(lines))
        self.groups.say("\n".join(lines) or _("Fully factorised: every variable on its own"))
        self._show_starts({})
        self._form.setRowVisible(self.typed, self.start == _TYPED)
        self.tolerance.show_pick({t: f"{t:g}" for t in _TOLERANCES}, self.options.tolerance)
        self.follow_selection()

        def names(ids: Sequence[int]) -> list[str]:
            return [variables[id].name for id in ids if id in variables]

        options = replace(self.options, groups=[*map(names, groups)], order=names(self.first))
        start, typed = (
            self.start,
            filter(None, map(str.strip, re.split("[;；]", self.typed.text()))),
        )

        def work(watch: Watch) -> MeanFieldNarrator:
            chosen = options
            if start == _TYPED:
                chosen = replace(options, start=read_findings(model, list(typed)))
            elif start != _UNIFORM:
                chosen = replace(options, start="random", seed=start)
            trace = MeanFieldTrace(model, document.findings, chosen, watch, compare=True)
            return MeanFieldNarrator(trace, trace.optima(watch))

        return work

    def adopt(self, narrator: MeanFieldNarrator) -> None:
        trace = narrator.trace
        self._show_starts(start_titles(narrator.optima))
        ids = (id for group in trace.order[:9] for id in trace.layout.scopes[group])
        self.order.say(symbols_of(narrator.model, ids))

    def step_work(self, narrator: MeanFieldNarrator, position: int) -> StepWork | None:
        if narrator.trace.is_near(position):
            return None
        return StepWork(position, lambda _watch: narrator.trace.revision(position - 1))

    def idle_marks(self) -> Marks:
        groups = _groups(self.session.document)
        numbers = {id: number for number, group in enumerate(groups) for id in group}
        tones = {id: _GROUP_TONES[number % len(_GROUP_TONES)] for id, number in numbers.items()}
        return Marks(fills=tones, badge={id: str(n + 1) for id, n in numbers.items()}.get)

    def marks(
        self,
        narrator: MeanFieldNarrator,
        position: int,
        explanation: Explanation,
        notation: Notation,
    ) -> Marks:
        trace, outlines = narrator.trace, {}
        legend = [Key("tick", Tone.THIRD, _("exact"))] if trace.reference else []
        if position:
            read = (id for each in trace.expectations(position - 1) for id in each.factor.ids)
            updated = trace.layout.scopes[trace.group_at(position - 1)]
            outlines = {
                id: Tone.RESULT if id in updated else Tone.FIRST for id in (*updated, *read)
            }
            legend += [
                Key("line", Tone.RESULT, _("updated")),
                Key("line", Tone.FIRST, _("averaged over")),
            ]
        return replace(
            self.idle_marks(),
            beliefs=trace.beliefs_at(position),
            exact=trace.reference,
            bars_by_circles=True,
            outlines=outlines,
            legend=legend,
        )
