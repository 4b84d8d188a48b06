"""Step through: belief propagation, one message at a time."""

from PySide6.QtWidgets import QSizePolicy

from pgmstudio.explain import reports
from pgmstudio.explain.passing import MessageNarrator, arithmetic_name
from pgmstudio.explain.worksheet import Notation, Rows, Scale
from pgmstudio.graphs.clusters import bethe_graph
from pgmstudio.graphs.diagrams import factor_diagram
from pgmstudio.graphs.structure import Structure
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.activities.steps.explanation import ExplanationView
from pgmstudio.gui.activities.steps.marking import message_marks
from pgmstudio.gui.activities.steps.player import Player
from pgmstudio.gui.answers import same_question
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.canvas.stage import Scene
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, Label, column, framed, row, scrolling
from pgmstudio.gui.widgets.picker import VariablePicker
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.traces.passing import MessageTrace, propagate
from pgmstudio.inference.traces.steps import Arithmetic, Origin, Term
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch

_LONGEST_TRAVEL = 600


class StepsActivity(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.title = _("Step through")
        self.narrator: MessageNarrator | None = None
        self.root: int | None = None
        self._place = 0
        self._job = Job(self, _("Passing messages…"))
        self.footer = self.player = Player(studio.preferences)
        names = {each: arithmetic_name(each) for each in list(Arithmetic)[:3]}
        self.arithmetic = Segments(_("Arithmetic"), names, lambda _choice: self.refresh())
        self.root_picker = VariablePicker(_("Root"), self._choose_root)
        self.root_picker.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._root_row = framed(row(Label(_("Root"), wrap=False), self.root_picker))
        self.obstacle = Obstacle(studio, self.refresh)
        self.explanation = ExplanationView(studio.preferences)
        scales = {Scale.RAW: _("Raw"), Scale.NORMALISED: _("Normalised"), Scale.LOG: _("Log")}
        self.scale = Segments(_("Show numbers as"), scales, lambda _choice: self._show())
        parts = (
            self.arithmetic,
            self._root_row,
            self.obstacle,
            scrolling(self.explanation),
            self.scale,
        )
        self.panel = framed(column(*parts), margins=PANEL_MARGINS)
        self.player.moved.connect(self._moved)
        self.explanation.source_wanted.connect(self._go_to_source)
        self.session.changed.connect(self._follow)
        self.session.opened.connect(self._start_afresh)
        studio.preferences.changed.connect(self._show)

    def enter(self) -> None:
        self.studio.views.pin(Scene(factor_diagram, steps=True))
        super().enter()

    def leave(self) -> None:
        super().leave()
        self._job.drop()
        self.narrator = None
        self.player.pause()
        self.studio.views.pin(None)

    def begin(self, arithmetic: Arithmetic) -> None:
        self.arithmetic.show_choice(arithmetic)
        self._place = 0

    def _start_afresh(self) -> None:
        self.root, self._place = None, 0
        self.refresh()

    def _choose_root(self, id: int | None) -> None:
        self.root, self._place = id, 0
        self.refresh()

    def _follow(self, before: Document) -> None:
        if not same_question(before, self.session.document):
            if Structure.of(before.model).scopes != Structure.of(self.session.model).scopes:
                self._place = 0
            self.refresh()

    def refresh(self) -> None:
        if not self.active:
            return
        document, arithmetic, root = self.session.document, self.arithmetic.choice, self.root
        self.root_picker.show_pick(document.model, root)

        def work(watch: Watch) -> MessageTrace:
            graph = bethe_graph(Structure.of(document.model))
            roots = [home for id, home in graph.variable_homes.items() if id == root]
            return propagate(
                document.model, document.findings, arithmetic, graph, roots, LoopyOptions(), watch
            )

        self.narrator = None
        self.explanation.setEnabled(False)
        self.studio.canvas.show_marks(
            Marks(self.studio.canvas.marks.beliefs, stale=True, bars_by_circles=True)
        )
        self._job.start(work, self._load)

    def _load(self, outcome: MessageTrace | Error) -> None:
        findings = len(self.session.document.findings)
        self.obstacle.show_error(outcome if isinstance(outcome, Error) else None)
        self.explanation.setEnabled(True)
        self.explanation.setVisible(not isinstance(outcome, Error))
        if isinstance(outcome, Error):
            self.player.load([], 0)
            self.studio.canvas.show_marks(Marks())
            self.studio.status.say(
                [reports.obstacle(outcome), reports.finding_count(findings)], bool(findings)
            )
            return
        self.narrator = narrator = MessageNarrator(outcome)
        self._root_row.setVisible(outcome.exact and len(outcome) > 0)
        self.player.load(
            [(narrator.phase_name(phase), phase.steps) for phase in outcome.phases], self._place
        )
        self._show()
        self.studio.canvas.fit_if_cut_off()

    def _moved(self, forward: bool) -> None:
        self._place = self.player.position
        self._show(min(self.player.interval * 0.45, _LONGEST_TRAVEL) if forward else 0)
        marks = self.studio.canvas.marks
        self.studio.canvas.reveal(
            [*marks.outlines, *(message.target for message in marks.messages)]
        )

    def _show(self, travel_milliseconds: float = 0) -> None:
        narrator, position = self.narrator, self.player.position
        if narrator is None:
            return
        notation = Notation(self.scale.choice, self.studio.preferences.choices.digits + 1)
        explanation = narrator.explain(position, notation)
        self.explanation.show_explanation(explanation)
        self.studio.canvas.show_marks(
            message_marks(narrator.trace, position, explanation.worksheet), travel_milliseconds
        )
        findings = len(narrator.trace.evidence)
        parts = [narrator.method(), reports.finding_count(findings), narrator.progress(position)]
        self.studio.status.say(parts, bool(findings))

    def _go_to_source(self, term: Term, states: dict[int, int]) -> None:
        if term.step is not None:
            self.player.seek(term.step + 1)
            self.explanation.light_states(states)
        elif term.origin is Origin.TABLE:
            row = Rows(term.factor.row_variables, {}, first_fastest=False).row(states)
            self.studio.row_wanted.emit(term.factor.id, row)
