"""Query on time slices: observations above, and an answer for the whole sequence below."""

from dataclasses import replace

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from pgmstudio.explain import reports
from pgmstudio.gui.activities.activity import Activity, with_faults
from pgmstudio.gui.activities.sequence.marking import reading_marks
from pgmstudio.gui.activities.sequence.observing import Observing
from pgmstudio.gui.activities.sequence.results import Results
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.editors.inspector import Inspector
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, Label, column, framed, row, scrolling
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.inference.sequences.passes import ImpossibleSequence
from pgmstudio.inference.sequences.readings import Reading, reading
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.selection import Selection
from pgmstudio.model.slice_edits import slices_of, with_role
from pgmstudio.model.slices import Role

_REST_MILLISECONDS = 120


class SequenceActivity(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._job = Job(self, _("Computing…"))
        self._question: object = None
        self._place: int | None = None
        # Drawing a plot for every slice that passes would make scrolling stutter.
        self._resting = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._resting.timeout.connect(self._show)
        self.reading: Reading | None = None
        self._error: Error | None = None
        self.inspector = Inspector(studio.commands, only_slices=True)
        self.role: Picker[Role] = Picker(_("Place in time"), self._set_role)
        rule = QFrame()
        rule.setObjectName("rule")
        timing = row(Label(_("In time"), "muted", wrap=False), self.role)
        self._editing = framed(column(self.inspector, timing, rule, spacing=6))
        self._hint = Label(role="hint")
        self.observing, self.results = Observing(self.session), Results(studio, self._ask)
        for part in (self._editing, self.observing):
            part.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        parts = column(self._editing, self._hint, self.observing, self.results, spacing=8)
        self.panel = scrolling(framed(parts, margins=(PANEL_MARGINS[0], 8)))
        self.session.changed.connect(self.refresh)
        self.session.selection_changed.connect(self._follow_selection)
        studio.canvas.rebuilt.connect(self._mark)
        studio.canvas.looked.connect(self._follow_view)

    def covered(self) -> list[QWidget]:
        return [self.results.answer]

    def remembered(self) -> Remembered:
        yield from self.results.remembered()

    def start_afresh(self) -> None:
        self._question = self.reading = self._error = None
        self.observing.start_afresh()
        self.results.start_afresh()
        self.refresh()

    def leave(self) -> None:
        super().leave()
        self._job.drop()
        self._question = self.reading = self._error = None

    def refresh(self) -> None:
        source = self.session.source
        if not self.active:
            return
        self._follow_selection()
        if (source.model, source.slices, source.findings) != self._question:
            self.observing.refresh()
            self._ask()

    def restyle(self) -> None:
        self._show()

    def _ask(self) -> None:
        source, asked = self.session.source, self.results.asked.choice
        ahead, self._error = self.results.ahead.value(), None
        self._question = (source.model, source.slices, source.findings)
        self._job.start(lambda watch: reading(source, asked, ahead, watch), self._take)
        self._show()

    def _take(self, outcome: Reading | Error) -> None:
        self.reading = None if isinstance(outcome, Error) else outcome
        self._error = outcome if isinstance(outcome, Error) else None
        self._show()

    def _show(self) -> None:
        if not self.active:
            return
        found, stale = self.reading, self._job.busy
        self.results.obstacle.show_error(self._error)
        self.results.show_reading(found, stale)
        self._mark()
        if found is None or stale:
            parts = [_("No numbers yet") if stale else reports.obstacle(self._error)]
        else:
            method = _("Viterbi") if found.path else _("forward-backward")
            parts = [reports.exactness(method, None), reports.finding_count(found.findings)]
        source = self.session.source
        self.studio.status.say(parts, bool(source.findings or slices_of(source).observed))

    def _mark(self) -> None:
        if not (self.active and self.studio.canvas.is_drawn):
            return
        canvas, marks = self.studio.canvas, Marks(of_sequence=True)
        if self.reading:
            marks = reading_marks(self.reading, canvas.figure, self._job.busy)
        elif isinstance(self._error, ImpossibleSequence):
            variables = self.session.model.variables
            faulty = [variables[name].id for name in self._error.conflict if name in variables]
            marks = with_faults(marks, faulty)
        canvas.show_marks(marks)

    def _follow_view(self) -> None:
        reel = self.studio.canvas.reel
        place = reel.place if reel.scrolls else None
        if self.active and place != self._place:
            self._place = place
            self._resting.start()

    def _follow_selection(self) -> None:
        if not self.active:
            return
        variable, slices = self.inspector.variable, slices_of(self.session.source)
        self._editing.setVisible(variable is not None)
        if not self.session.source.variables:
            hint = _("Double-click the canvas to add the first variable.")
        elif not slices.links:
            hint = _("Drag from a variable's handle into the next slice to link the two.")
        else:
            hint = _("Click a title to edit its table, or a state to observe it.")
        self._hint.say("" if variable or (slices.observed and slices.links) else hint)
        roles = {
            Role.REPEATED: _("in every slice"),
            Role.STATIC: _("once, a parent in every slice"),
            Role.INITIAL: _("once, before the first slice"),
            Role.TERMINAL: _("once, after the last slice"),
        }
        self.role.show_pick(roles, slices.role(variable.id) if variable else None)

    def _set_role(self, role: Role) -> None:
        variable = self.inspector.variable
        if variable is None:
            return

        def edit(source: Document) -> Document:
            """Only the unrolled strip reaches the last slice."""
            unrolled = source.style.unrolled or role is Role.TERMINAL
            after = with_role(source, variable.id, role)
            return replace(after, style=replace(source.style, unrolled=unrolled))

        if self.session.edit(_("Change place in time"), edit):
            self.studio.canvas.reveal([variable.id])
            self.session.select(Selection((variable.id,)))
        self._follow_selection()
