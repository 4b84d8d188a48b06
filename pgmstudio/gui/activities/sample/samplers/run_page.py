"""The page of a long run: its figures, and one of four views."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from pgmstudio.explain import reports
from pgmstudio.explain.listing import Section
from pgmstudio.explain.sampling.precision import precision_sections
from pgmstudio.explain.sampling.running import Watched, no_figures
from pgmstudio.explain.text import pretty
from pgmstudio.gui.activities.sample.samplers.live import LiveRun
from pgmstudio.gui.activities.sample.samplers.quantity import QuantityEditor
from pgmstudio.gui.editors.number_boxes import real_box
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column, framed, row
from pgmstudio.gui.widgets.grid import Grid
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections, show_listing
from pgmstudio.gui.widgets.segments import FoldingSegments
from pgmstudio.i18n import _
from pgmstudio.inference.results import Beliefs
from pgmstudio.inference.sampling.quantities import exact_expectation
from pgmstudio.model.errors import Error


class RunPage(QWidget):
    """`redraw` asks for `show_run`, and `rerun` for a new run."""

    def __init__(
        self, studio: Studio, live: LiveRun, redraw: Callable[[], None], rerun: Callable[[], None]
    ) -> None:
        super().__init__()
        self._studio, self._live, self._redraw = studio, live, redraw
        self._chosen: tuple[int, int] | None = None
        self._exact_expectation: float | None = None
        self._exact_job = Job(studio, "")
        titles = {
            "estimate": _("Estimate"),
            "mixing": _("Mixing"),
            "expectation": _("Expectation"),
            "precision": _("Precision"),
        }
        self.views = FoldingSegments(_("Diagnostics"), titles, lambda _key: redraw())
        self.figures = Grid(_("Figures of the run"), studio.preferences)
        self._doubts = Label(role="fault")
        self.variable: Picker[int] = Picker(_("Variable to watch"), self.watch)
        self.state: Picker[int] = Picker(_("State to watch"), self._watch_state)
        self.quantity = QuantityEditor(studio, rerun)
        self.precision = real_box(1e-5, 0.01, redraw, most=0.5, decimals=5)
        self.precision.setPrefix("± ")
        self.precision.setAccessibleName(_("Wanted precision"))
        self.precision.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        watching = framed(row(Label(_("Watch"), wrap=False), self.variable, self.state))
        self._controls: dict[str, QWidget] = {
            "estimate": watching,
            "mixing": watching,
            "expectation": self.quantity,
            "precision": framed(
                row(Label(_("Any probability within"), wrap=False), self.precision)
            ),
        }
        self.sections = Sections(studio.preferences)
        above = (self.figures, self._doubts, self.views)
        controls = dict.fromkeys(self._controls.values())
        self.setLayout(column(*above, *controls, self.sections, spacing=5))

    def remembered(self) -> Remembered:
        yield "diagnostics", self.views
        yield "watched", held(self, "_chosen", tuple[int, int] | None)
        yield "precision", self.precision
        yield from self.quantity.remembered()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.views.fit_into(self.width())

    def start_afresh(self) -> None:
        self._chosen = None
        self.quantity.start_afresh()
        self.views.show_choice("estimate")

    def refresh(self) -> None:
        """Follow the model. Until the user chooses, watch the last variable not observed."""
        document = self._studio.session.document
        variables = document.model.variable_by_id
        free = (id for id in reversed(list(variables)) if id not in document.findings)
        id, state = self._chosen or (None, 0)
        if id not in variables:
            id, state = next(free, next(iter(variables), None)), 0
        watched = None if id is None else Watched(variables[id], state % len(variables[id].states))
        states = watched.variable.states if watched else ()
        self.variable.show_pick({key: pretty(v.title) for key, v in variables.items()}, id)
        self.state.show_pick(dict(enumerate(map(pretty, states))), watched and watched.state)
        self._live.watch(watched)

    def watch(self, id: int, state: int = 0) -> None:
        self._chosen = (id, state)
        self.refresh()

    def _watch_state(self, state: int) -> None:
        if watched := self._live.watched:
            self.watch(watched.variable.id, state)

    def find_exact_expectation(self) -> None:
        self._exact_expectation = None
        self._exact_job.drop()
        document, quantity = self._studio.session.document, self.quantity.quantity

        def take(outcome: float | Error) -> None:
            self._exact_expectation = None if isinstance(outcome, Error) else outcome
            self._redraw()

        if quantity:
            self._exact_job.start(
                lambda watch: exact_expectation(document.model, document.findings, quantity, watch),
                take,
            )

    def show_run(self, exact: Beliefs | None, digits: int) -> None:
        live, snapshot = self._live, self._live.snapshot
        show_listing(self.figures, snapshot.figures() if snapshot else no_figures(live.rounds))
        # Every run starts out unreliable, which is no news.
        doubts = reports.doubts(snapshot.sampled) if snapshot and not live.running else []
        warning = _("Not reliable: {doubts}.").format(doubts="; ".join(doubts)) if doubts else ""
        self._doubts.say(str(live.error or warning))
        for control in self._controls.values():
            control.setVisible(control is self._controls[self.views.choice])
        self.sections.show_sections(self._view(exact, digits))

    def _view(self, exact: Beliefs | None, digits: int) -> list[Section]:
        snapshot, view, session = self._live.snapshot, self.views.choice, self._studio.session
        if view == "precision":
            has_evidence = session.document.findings and session.model.directed
            log_evidence = exact.log_z if exact is not None and has_evidence else None
            return precision_sections(self.precision.value(), snapshot, log_evidence)
        if snapshot is None:
            return []
        if view == "expectation":
            return snapshot.expectation(self.quantity.title, self._exact_expectation, digits)
        return snapshot.mixing() if view == "mixing" else snapshot.convergence(exact, digits)
