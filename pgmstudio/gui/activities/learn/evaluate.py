"""Evaluate: a drawn or learned graph against another, and on held-out rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from pgmstudio.explain import reports
from pgmstudio.explain.structure.story import Picture
from pgmstudio.explain.structure.verdict import Asked, Verdict, verdict
from pgmstudio.formats.apart import load_apart
from pgmstudio.graphs.diagrams import Diagram, Edge
from pgmstudio.graphs.layout import laid_out
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.learn.gate import DataGate
from pgmstudio.gui.activities.learn.more_choices import MoreChoices
from pgmstudio.gui.activities.learn.structure.controls import MissingPicker
from pgmstudio.gui.activities.learn.structure.methods import SHOWN_METHODS
from pgmstudio.gui.activities.learn.structure.search import GraphSearchTopic
from pgmstudio.gui.activities.learn.structure.showing import with_edges
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.derived import DerivedDrawing
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.editors.number_boxes import real_box, seed_box, whole_box
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    Label,
    column,
    form,
    framed,
    row,
    scrolling,
)
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _
from pgmstudio.learning.structure.evaluation import Holding, compared
from pgmstudio.learning.structure.methods import DEFAULT_METHOD, METHODS
from pgmstudio.learning.structure.networks import network_for
from pgmstudio.learning.structure.problem import has_gaps
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch

_DRAWN = "drawn"


class EvaluateTopic(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.job, self._reading = Job(self, _("Evaluating…")), Job(self, _("Opening…"))
        self.verdict: Verdict | None = None
        self._chosen: dict[str, str] = {}
        self._file: tuple[str, Document] | None = None
        self._edges: Sequence[Edge] = []
        self._drawing = DerivedDrawing(studio.canvas)
        self.graph = Picker[str](_("Graph"), lambda key: self._choose("graph", key))
        self.against = Picker[str](_("Against"), self._choose_reference)
        self.predict = Picker[str](_("Predict"), lambda name: self._choose("predict", name))
        self.share = whole_box(1, 99, round(100 * Holding.held_out), self.refresh)
        self.share.setSuffix("%")
        self.seed = seed_box(Holding.seed, self.refresh)
        self.pseudo_count = real_box(0, Holding.pseudo_count, self.refresh)
        self.missing = MissingPicker(self.refresh)
        self.more = MoreChoices(lambda: self._show_rows(studio.data.require()))
        rows: dict[str, QWidget] = {
            _("Held out"): self.share,
            _("Seed"): self.seed,
            _("Pseudo-count"): self.pseudo_count,
            _("Missing values"): self.missing,
        }
        self._rare = list(rows.values())
        self._form = form(
            {
                _("Graph"): self.graph,
                _("Against"): self.against,
                _("Predict"): row(self.predict, self.more.link),
                **rows,
            }
        )
        self.obstacle, self.hint = Obstacle(studio, self.refresh), Label(role="hint")
        self.sections = Sections(studio.preferences)
        content = column(self._form, self.obstacle, self.sections, self.hint, STRETCH)
        page = scrolling(framed(content, margins=PANEL_MARGINS))
        self.panel = self.gate = DataGate(studio, page, self.refresh)
        self.session.changed.connect(self._follow)
        studio.data.changed.connect(self.refresh)
        studio.veil.changed.connect(self._draw)

    def start_afresh(self) -> None:
        self._chosen, self._file = {}, None
        self._reading.drop()
        self.refresh()

    def remembered(self) -> Remembered:
        yield "choices", held(self, "_chosen", dict[str, str])
        yield "held-out", self.share
        yield "seed", self.seed
        yield "pseudo-count", self.pseudo_count
        yield "missing", self.missing

    def enter(self) -> None:
        self.session.select(Selection())
        self.studio.commands.draw_on(self._drawing)
        super().enter()

    def leave(self) -> None:
        super().leave()
        self.job.drop()
        self.verdict, self._edges = None, []
        self.studio.views.pin(None)

    def _follow(self, before: Document) -> None:
        now = self.session.document
        if before.model is not now.model or before.constraints != now.constraints:
            self.refresh()

    def _choose(self, what: str, key: str) -> None:
        self._chosen[what] = key
        self.refresh()

    def _show_rows(self, data: Data) -> None:
        for field in self._rare:
            wanted = field is not self.missing or has_gaps(data)
            self._form.setRowVisible(field, self.more.unfolded and wanted)

    def _choose_reference(self, key: str) -> None:
        if key != "open":
            self._choose("against", key)
            return
        self._offer(self.studio.data.require())
        known = self.studio.preferences.recent_files
        name, _filter = QFileDialog.getOpenFileName(
            self.panel, _("Compare with"), str(known[0].parent if known else Path.cwd())
        )
        if name:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        ours = network_for(self.studio.data.require(), self.session.source)

        def read(watch: Watch) -> Document:
            document = load_apart(path, watch)
            compared(ours, document)  # Refuse it now, and keep the last one.
            return document

        def deliver(outcome: Document | Error) -> None:
            if isinstance(outcome, Error):
                self.session.refused.emit(str(outcome))
            else:
                self._file = path.name, outcome
                self._choose("against", "file")

        self._reading.start(read, deliver)

    def _pick(self, picker: Picker[str], what: str, titles: dict[str, str], usual: str) -> str:
        key = self._chosen[what] if self._chosen.get(what) in titles else usual
        picker.show_pick(titles, key)
        return key

    def _offer(self, data: Data) -> Asked:
        """Bring the choices up to date. The usual ones never compare a graph with itself."""
        source, truth = self.session.source, self.studio.data.truth
        search = self.studio.findChild(GraphSearchTopic)  # There is none until it is first shown.
        references: dict[str, tuple[str, Document | None]] = {}
        if truth and truth.is_plain_network:
            references["truth"] = _("The generating network"), truth
        graphs = {_DRAWN: _("As drawn")} if source.variables else {}
        graphs |= {key: _(each.title) for key, each in SHOWN_METHODS.items()}
        untouched = not source.model.arrows or (truth and truth.model.same_as(source.model))
        usual = (search.setup.key if search else DEFAULT_METHOD) if untouched else _DRAWN
        method = self._pick(self.graph, "graph", graphs, usual)
        if method != _DRAWN and source.model.arrows:
            references[_DRAWN] = _("The model as drawn"), source
        if self._file:
            references["file"] = self._file
        references |= {"none": (_("No other graph"), None), "open": (_("A file…"), None)}
        titles = {key: title for key, (title, _document) in references.items()}
        reference = references[self._pick(self.against, "against", titles, next(iter(titles)))][1]
        names = {v.name: v.title for v in data.variables if data.gaps[v.id] < len(data)}
        target = self._pick(self.predict, "predict", {"": _("No variable"), **names}, "")
        self._show_rows(data)
        self.hint.say(
            _("The method has the settings and constraints of Search.") * (method != _DRAWN)
        )
        holding = Holding(
            self.share.value() / 100,
            self.seed.value(),
            self.pseudo_count.value(),
            target or None,
            self.missing.choice,
        )
        if method == _DRAWN:
            return Asked(source, data, None, None, holding, reference, truth)
        options = search.setup.controls[method].options() if search else METHODS[method].options()
        return Asked(source, data, method, options, holding, reference, truth)

    def refresh(self) -> None:
        if not self.active:
            return
        if (data := self.gate.check()) is None:
            self.job.drop()
            self._show(Error(self.gate.reason.text()))
            return
        asked, scale = self._offer(data), self.studio.preferences.type_scale

        def work(watch: Watch) -> Verdict:
            found = verdict(asked, watch)
            if asked.source.variables:
                return found
            return found._replace(model=laid_out(found.model, scale, watch))

        self.sections.setEnabled(False)
        self.studio.canvas.show_marks(replace(self.studio.canvas.marks, stale=True))
        self.job.start(work, self._show)

    def _diagram(self, document: Document) -> Diagram:
        return with_edges(self.studio, self._edges)

    def _show(self, outcome: Verdict | Error) -> None:
        self.obstacle.show_error(outcome if isinstance(outcome, Error) else None)
        self.verdict = None if isinstance(outcome, Error) else outcome
        self._draw()
        if self.studio.canvas.scene.preview:
            self.studio.canvas.fit()
        self.sections.setEnabled(True)
        self._write()
        status = [reports.obstacle(outcome)] if isinstance(outcome, Error) else outcome.status()
        self.studio.status.say(status, False)

    def _draw(self) -> None:
        if not self.active:
            return
        shown, canvas, source = self.verdict, self.studio.canvas, self.session.source
        drawn = Picture([Edge(a, b, True) for a, b in source.model.arrows])
        picture = shown.picture if shown and not self.studio.veil.is_down else drawn
        self._edges, preview = (
            picture.edges,
            shown.model if shown and not source.variables else None,
        )
        self.studio.views.pin(
            Scene(self._diagram, steps=True, preview=preview) if shown else Scene(steps=True)
        )
        canvas.rebuild()
        legend = [Key(*line) for line in picture.legend]
        marks = Marks(lit_edges=picture.lit, fills=picture.fills, legend=legend)
        canvas.show_marks(replace(marks, stale=self.job.busy))

    def restyle(self) -> None:
        self._write()

    def _write(self) -> None:
        digits = self.studio.preferences.working_digits
        self.sections.show_sections(self.verdict.sections(digits) if self.verdict else [])
