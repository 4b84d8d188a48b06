"""Search: a graph learned from the data, step by step, and proposed with its tables."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from pgmstudio.explain.parameters.report import FitReport
from pgmstudio.explain.structure.story import MOST_EDGES_AT_ONCE
from pgmstudio.explain.structure.words import caveats, lost_rules
from pgmstudio.graphs.diagrams import Diagram, Edge
from pgmstudio.graphs.layout import laid_out
from pgmstudio.gui.activities.activity import Algorithms
from pgmstudio.gui.activities.learn.structure.constraining import Constraining
from pgmstudio.gui.activities.learn.structure.methods import SHOWN_METHODS
from pgmstudio.gui.activities.learn.structure.run import Asked, Run
from pgmstudio.gui.activities.learn.structure.setup import SearchSetup
from pgmstudio.gui.activities.learn.structure.showing import with_edges
from pgmstudio.gui.activities.learn.walkthrough import LearningWalkthrough
from pgmstudio.gui.activities.walkthrough import THE_END, StepWork
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.session import MOST_VARIABLES_AT_ONCE, LongEdit
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import button, framed, row
from pgmstudio.i18n import _
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.structure.methods import learn
from pgmstudio.learning.structure.networks import fitted, network_for
from pgmstudio.learning.structure.problem import has_gaps, prepared
from pgmstudio.model.document import Document, Point
from pgmstudio.model.errors import Error
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch

_CLOSER = (0.8, 0.55)
_FEW_NODES = 10
"""A layout has room for cards, which circles do not need. A few keep it for their edges' labels."""


class GraphSearchTopic(LearningWalkthrough[Run]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.constraining = Constraining(studio.canvas, self._adopting)
        self.adopt = button(
            _("Keep the variables"),
            lambda: self.session.long_edit(_("Make variables"), self._adopting()),
            _("Put them in the model, so that they can be moved and edges dragged between them."),
        )
        actions = row(button(_("Run to the end"), self.run_to_end), self.adopt)
        self.setup = SearchSetup(self.constraining, framed(actions), self.restart)
        self.assemble(self.setup, {"details": (_("Result"), self.details)})
        self._last: Run | None = None
        self._edges: Sequence[Edge] = []
        self._layout: Mapping[int, Point] = {}
        self.session.changed.connect(self._offer)
        studio.veil.changed.connect(self.show)

    def algorithms(self) -> Algorithms:
        return {key: partial(self.setup.choose, key) for key in SHOWN_METHODS}

    def remembered(self) -> Remembered:
        yield from self.setup.remembered()
        yield from super().remembered()

    def start_afresh(self) -> None:
        super().start_afresh()
        self._last = None
        self.refresh()

    def enter(self) -> None:
        self.session.select(Selection())
        super().enter()

    def leave(self) -> None:
        super().leave()
        self._last, self._edges, self._layout = None, [], {}
        self.studio.views.pin(None)

    def outdated_by(self, before: Document) -> bool:
        return before.constraints != self.session.source.constraints

    def restart(self) -> None:
        """A run that was at its end shows its new end."""
        at_end = self._place == THE_END or 0 < self.player.length == self._place
        super().restart()
        self._place = THE_END * at_end

    def _adopting(self) -> LongEdit:
        data, scale = self.studio.data.require(), self.studio.preferences.type_scale
        layout = self._last.layout if self._last else {}

        def adopt(document: Document, watch: Watch) -> Document:
            grown = network_for(data, document)
            if layout.keys() == grown.model.variable_by_id.keys():
                return grown.with_positions(layout)
            return laid_out(grown, scale, watch)

        return adopt

    def prepare(self) -> Callable[[Watch], Run]:
        source, setup, data = self.session.source, self.setup, self.studio.data.require()
        setup.follow(has_gaps(data), bool(source.variables))
        setup.caveats.say("")
        self.studio.commands.draw_on(self.constraining)
        self.adopt.setVisible(not source.variables)
        self.constraining.show_constraints()
        if self._last and self._last.problem.data is not data:
            self._draw([], None)
        key, options, missing = setup.key, setup.current.options(), setup.missing.choice
        prior, scale = Prior(setup.pseudo_count.value()), self.studio.preferences.type_scale
        arranges = setup.lay_out.isChecked() or not source.variables

        def work(watch: Watch) -> Run:
            problem = prepared(data, missing, watch)
            document = network_for(data, source)
            constraints = problem.constrained(document.model, document.constraints)
            found = learn(key, problem, constraints, options, watch)
            fit = fitted(document, problem, found.graph, prior, watch)
            return Run(
                SHOWN_METHODS[key].story(problem, constraints, options, found),
                problem,
                found.graph,
                prior,
                fit.document,
                laid_out(fit.document, scale, watch).positions if arranges else {},
                caveats(problem, document.model),
                FitReport(fit, "", problem.rows).warnings,
            )

        return work

    def show_failure(self, error: Error) -> None:
        super().show_failure(error)
        self._draw([], None)
        if self.gate.check() is None:
            self.studio.views.pin(None)

    def _diagram(self, document: Document) -> Diagram:
        canvas, layout = self.studio.canvas, self._layout
        if canvas.scene.preview and canvas.circles and len(layout) > _FEW_NODES:
            layout = {id: (x * _CLOSER[0], y * _CLOSER[1]) for id, (x, y) in layout.items()}
        return replace(
            with_edges(self.studio, self._edges), positions=layout, transient=bool(layout)
        )

    def _draw(self, edges: Sequence[Edge], run: Run | None) -> None:
        """The camera stays where the user put it, unless the nodes move."""
        canvas, layout = self.studio.canvas, run.layout if run else {}
        preview = run.proposal if run and not self.session.source.variables else None
        changed = edges != self._edges
        moved = layout != self._layout or bool(preview) != bool(canvas.scene.preview)
        self._edges, self._layout = edges, layout
        canvas.builder.moved, scene = {} if moved else canvas.builder.moved, canvas.scene
        large = len(edges) > MOST_EDGES_AT_ONCE or len(layout) > MOST_VARIABLES_AT_ONCE
        self.studio.views.pin(Scene(self._diagram, steps=True, preview=preview, large=large))
        if (changed or moved) and canvas.scene is scene:
            canvas.rebuild()
        if moved:
            canvas.fit()

    def marks(self, story: Run, position: int) -> Marks:
        edges, marks = story.drawing(self._asked(position))
        self._draw(edges, story)
        return marks

    def _asked(self, position: int) -> Asked:
        return Asked(position, self.digits, self.page, self.studio.veil.is_down)

    def step_work(self, story: Run, position: int) -> StepWork | None:
        asked = self._asked(position)
        return StepWork(asked, partial(story.work_out, asked)) if story.told.is_slow else None

    def show(self, travel_milliseconds: float = 0) -> None:
        super().show(travel_milliseconds)
        if self.story and self.story is not self._last:
            self._last, self._place = self.story, self.player.position
            self.setup.caveats.say(" ".join(self.story.caveats))
            self._offer()

    def restyle(self) -> None:
        super().restyle()
        self._offer()

    def _offer(self, before: Document | None = None) -> None:
        run, model = self._last, self.session.source.model
        if run is None or not self.active:
            return
        applied = model.same_as(run.proposal.model)
        if applied and before and before.model is not model:
            self.run_to_end()
        if run is self.story:
            placed = self.session.source.positions
            done = applied and all(placed.get(id) == point for id, point in run.layout.items())
            edit = None if done else lambda document: self._applied(run, document)
            wording = _("Applied: {result}") if done else _("Proposed: {result}")
            summary = wording.format(result=run.told.summary(self.digits))
            summary = "\n".join([summary, *lost_rules(model, run.proposal.model)])
            self.proposal.offer(summary, _("Apply learned graph"), edit)

    def _applied(self, run: Run, document: Document) -> Document:
        """The document may have been edited since the run, so the tables are fitted again."""
        document = network_for(run.problem.data, document)
        document = fitted(document, run.problem, run.graph, run.prior).document
        moved = self.studio.canvas.builder.moved if run.layout else {}
        return document.with_positions({**run.layout, **moved})
