"""The length of a sequence, and its observations: typed, pasted or simulated."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QSpinBox, QWidget

from pgmstudio.explain.text import pretty
from pgmstudio.formats.typed.sequences import read_symbols, track_text
from pgmstudio.gui.editors.number_boxes import grouped_box
from pgmstudio.gui.editors.typed_field import TypedField
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import (
    Label,
    button,
    column,
    framed,
    row,
    show_value,
    tooltip,
    wrapping,
)
from pgmstudio.gui.widgets.picker import Checklist, Picker
from pgmstudio.i18n import _
from pgmstudio.inference.sequences.simulation import simulated
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.slice_edits import slices_of, with_length, with_symbols
from pgmstudio.model.slices import MAX_SLICES
from pgmstudio.model.tracks import States, Track
from pgmstudio.model.variable import Variable

_MOST_SHOWN = 2000
_LONGEST_PASTE = 20_000
_LINES = 3
_NARROWEST_BOX = 90


class TrackField(TypedField):
    """A sequence too long to edit as text is not shown, and can only be replaced."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, _("Observations"))
        self.variable: Variable | None = None
        self._reading = Job(self, _("Loading the data…"))
        session.opening.connect(self._reading.drop)
        wrapping(self.lines)
        self.lines.setToolTip(
            tooltip(_("A state for each slice, parted by spaces or commas. ? leaves a gap."))
        )

    def sizeHint(self) -> QSize:
        self.lines.setFixedHeight(_LINES * self.lines.fontMetrics().lineSpacing() + 12)
        return super().sizeHint()

    def _track(self) -> Track:
        slices = self.session.source.slices
        if slices is None or self.variable is None or self.variable.id not in slices.observed:
            return Track()
        return Track(slices.observed[self.variable.id].states[: slices.length])

    def shown_text(self) -> str:
        track = self._track()
        if self.variable is None:
            self.lines.setPlaceholderText("")
            return ""
        first, last = self.variable.states[0], self.variable.states[-1]
        hint = (
            _("{count:,} slices, too many to show. Type or paste to replace them.")
            if len(track) > _MOST_SHOWN
            else _("Type or paste, with ? for a gap: {example}")
        )
        example = f"{first} {last} ? {first}"
        self.lines.setPlaceholderText(hint.format(count=len(track), example=example))
        return "" if len(track) > _MOST_SHOWN else track_text(track, self.variable)

    def edited(self, text: str) -> Document:
        source = self.session.source
        if self.variable is None or (len(self._track()) > _MOST_SHOWN and not text.strip()):
            return source
        return with_symbols(source, self.variable.id, read_symbols(text, self.variable))

    def take_paste(self, text: str) -> bool:
        """A long text is read on another thread."""
        session, variable = self.session, self.variable
        if variable is None or len(text) <= _LONGEST_PASTE:
            return False

        def deliver(outcome: States | Error) -> None:
            if isinstance(outcome, Error):
                self.fault.say("" if isinstance(outcome, Cancelled) else str(outcome))
            elif session.source.model.variable_by_id.get(variable.id) == variable:
                session.edit(
                    _("Paste observations"), lambda now: with_symbols(now, variable.id, outcome)
                )

        self.revert()
        self._reading.start(lambda _watch: read_symbols(text, variable), deliver)
        return True


def number_box(name: str, least: int, most: int, suffix: str = "") -> QSpinBox:
    return grouped_box(name, least, most, least, suffix, _NARROWEST_BOX)


class Observing(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._job = session, Job(self, _("Simulating…"))
        self._chosen: int | None = None
        self._ticked: set[int] | None = None
        self._last_seed: int | None = None
        self._titles: dict[int, str] = {}
        self.length = number_box(_("Number of slices"), 1, MAX_SLICES, suffix=" " + _("slices"))
        self.length.valueChanged.connect(self._set_length)
        self.variable: Picker[int] = Picker(_("Observed variable"), self._choose)
        self.field = TrackField(session)
        self.seed = number_box(_("Seed"), 1, 999_999)
        self.seed.setPrefix(_("seed") + " ")
        self.gaps = number_box(_("Share of gaps"), 0, 100, suffix=_("% gaps"))
        self.gaps.setSingleStep(10)
        self.simulate = button(
            _("Simulate"),
            self._simulate,
            _("Draw a true sequence, and observe it in place of all the evidence."),
        )
        self.sensors = Checklist(_("Variables that a simulation observes"), self._tick)
        self._sensing = framed(row(Label(_("It observes"), "muted", wrap=False), self.sensors))
        self.setLayout(
            column(
                row(Label(_("Observed"), "strong", wrap=False), self.variable, self.length),
                self.field,
                row(self.simulate, self.seed, self.gaps),
                self._sensing,
                spacing=5,
            )
        )

    def start_afresh(self) -> None:
        self._chosen = self._ticked = self._last_seed = None
        self._job.drop()

    def _observable(self) -> set[int]:
        """Until the user says: the leaves, and whatever is observed to the end."""
        source, slices = self._session.source, slices_of(self._session.source)
        if self._ticked is not None:
            return self._ticked
        whole = (id for id, track in slices.observed.items() if len(track) >= slices.length)
        return {*slices.sensors(source.model), *whole}

    def refresh(self) -> None:
        source, slices = self._session.source, slices_of(self._session.source)
        variables = source.model.variable_by_id
        titles = self._titles = {
            id: pretty(variables[id].title) for id in slices.repeated(source.model)
        }
        sensors = slices.sensors(source.model)
        usual = [*sensors, *slices.observed, *titles]
        shown = next((id for id in [self._chosen, *usual] if id in titles), None)
        self.variable.show_pick(titles, shown)
        self.field.variable = None if shown is None else variables[shown]
        self.field.revert()
        self.sensors.show_ticks(titles, self._observable())
        self._sensing.setVisible(len(titles) > 2 or bool(titles and not sensors))
        for part in (self.variable, self.field, self.simulate):
            part.setEnabled(bool(titles))
        show_value(self.length, slices.length)

    def _choose(self, id: int) -> None:
        self.field.finish()
        self._chosen = id
        self.refresh()

    def _tick(self, id: int, ticked: bool) -> None:
        self._ticked = self._observable() | {id} if ticked else self._observable() - {id}
        self.sensors.show_ticks(self._titles, self._ticked)

    def _set_length(self, length: int) -> None:
        self._session.edit(_("Change length"), lambda source: with_length(source, length), self)
        self.refresh()

    def _simulate(self) -> None:
        """Pressed again, it takes the next seed."""
        self._session.finishing_input.emit()
        if self.seed.value() == self._last_seed:
            self.seed.stepUp()
        source, seed = self._session.source, self.seed.value()
        observed, gaps, self._last_seed = self._observable(), self.gaps.value() / 100, seed

        def deliver(outcome: Document | Error) -> None:
            if isinstance(outcome, Error):
                if not isinstance(outcome, Cancelled):
                    self._session.refused.emit(str(outcome))
            elif self._session.source is source:
                self._session.edit(_("Simulate"), lambda _source: outcome)

        self._job.start(lambda watch: simulated(source, seed, observed, gaps, watch), deliver)
