"""Step through: one player and one panel for every algorithm."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, cast

from pgmstudio.explain import reports
from pgmstudio.explain.diagrams import for_stepping
from pgmstudio.explain.narrator import Narrator, arithmetic_name
from pgmstudio.explain.passing_graphs import of_factors
from pgmstudio.explain.worksheet import Rows
from pgmstudio.gui.activities.activity import Algorithms
from pgmstudio.gui.activities.steps.methods.clique_tree import CliqueTree
from pgmstudio.gui.activities.steps.methods.elimination import Elimination
from pgmstudio.gui.activities.steps.methods.table import METHODS, method_titles, offered_methods
from pgmstudio.gui.activities.steps.narration import Narration
from pgmstudio.gui.activities.walkthrough import THE_END, StepWork, Walkthrough
from pgmstudio.gui.answers import same_question
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.notation import NotationBar
from pgmstudio.gui.practice.stepping import Picking
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.waiting import waited_for
from pgmstudio.gui.widgets.basics import Label, column, framed
from pgmstudio.gui.widgets.segments import FoldingRow, FoldingSegments
from pgmstudio.i18n import _
from pgmstudio.inference.sequences.stretch import require_whole
from pgmstudio.inference.traces.steps import Arithmetic, Origin, Term
from pgmstudio.model.decomposition import require_no_hidden_sum, with_small_sums_tabulated
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch

_MOST_OF_WINDOW = 0.41


def _wiring(document: Document) -> object:
    """What must stay the same for a place in a run to keep its meaning."""
    sketch, model = document.sketch, document.model
    clusters = sketch and (dict(sketch.wiring.clusters), sketch.sepsets)
    return model.factor_edges, len(model.factors), list(model.variable_by_id), clusters


class StepsActivity(Walkthrough[Narration]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.methods = {key: method(studio) for key, method in METHODS.items()}
        self.method = self.methods["belief-propagation"]
        self._make_panel()
        self.switch = FoldingSegments(_("Algorithm"), method_titles(), self._use)
        self.switch.setParent(studio.canvas)
        self.switch.move(12, 10)
        self.switch.hide()
        studio.canvas.resized.connect(self._fit_switch)
        for each in self.methods.values():
            each.changed.connect(self.rerun_at)
        cast(Elimination, self.methods["elimination"]).tree_wanted.connect(self._show_tree)
        self.explanation.source_wanted.connect(self._go_to_source)
        self.session.selection_changed.connect(self._follow_selection)

    def _make_panel(self) -> None:
        self.arithmetic = FoldingSegments(
            _("Arithmetic"),
            {each: arithmetic_name(each) for each in Arithmetic},
            lambda _choice: self.refresh(),
        )
        self._arithmetic_row = FoldingRow(self.arithmetic, _MOST_OF_WINDOW)
        self.notation = NotationBar(self.studio.notation)
        self.opening_title, self.opening = Label(role="heading"), Label(role="muted")
        methods = self.methods.values()
        ideas = column(*(each.idea for each in methods if each.idea))
        self.earlier_pages = {"idea": (_("The idea"), framed(ideas))}
        setups = column(self.opening_title, self.opening, *(m.setup for m in methods), spacing=7)
        self.assemble(framed(setups), {"details": ("", self.details)})
        self.parts.insertWidget(0, self._arithmetic_row)
        self.parts.insertWidget(self.parts.count() - 1, self.notation)
        self._show_controls()
        self.show_page("setup")

    @property
    def narrator(self) -> Narrator[Any] | None:
        return None if self.story is None else self.story.narrator

    def remembered(self) -> Remembered:
        yield (
            "algorithm",
            Choice(self.switch.choice, Literal[tuple(self.switch.offered)], self.switch.choose),
        )
        yield "arithmetic", self.arithmetic
        yield from self.method.remembered()
        yield "scale", self.notation.scale
        yield from self.studio.notation.remembered()
        yield from super().remembered()

    def algorithms(self) -> Algorithms:
        return {key: partial(self.switch.choose, key) for key in self.switch.offered}

    def enter(self) -> None:
        self.switch.show()
        self._fit_switch()
        self.studio.canvas.on_click = self._click
        super().enter()

    def leave(self) -> None:
        super().leave()
        self.switch.hide()
        self.studio.commands.draw_on(None)
        self.studio.views.pin(None)

    def restyle(self) -> None:
        super().restyle()
        self._fit_switch()

    def _fit_switch(self) -> None:
        self.switch.fit_into(self.studio.canvas.width() - 24)
        self.switch.adjustSize()
        if not self.switch.isHidden():
            self.studio.canvas.switch_width = self.switch.width()

    def begin(self, arithmetic: Arithmetic) -> None:
        """Make ready to show how the exact MAP is found."""
        self.arithmetic.show_choice(arithmetic)
        if self.session.source.slices:
            self.switch.choose("forward-backward")
            return
        model = self.session.model
        with suppress(Cancelled):
            graph = waited_for(
                self.studio.canvas, self.job.description, lambda _watch: of_factors(model)
            )
            self.switch.choose("belief-propagation" if graph.takes_two_passes else "elimination")

    def _show_tree(self, order: Sequence[int]) -> None:
        cast(CliqueTree, self.methods["junction-tree"]).follow_elimination(order)
        self.switch.choose("junction-tree")

    def _use(self, key: str) -> None:
        if self.active:
            self.studio.canvas.notify("")
            self._fit_switch()
        self.session.finishing_input.emit()
        self.method.drop_observed = self.studio.notation.chosen.drop_observed
        self.method = self.methods[key]
        self.story = None
        self.player.pause()
        self.studio.notation.choose(drop_observed=self.method.drop_observed)
        self.show_page("setup")
        if self.active:
            self.session.select(Selection())
            self.studio.views.pin(self.method.scene(None))
        self.rerun_at(0)

    def start_afresh(self) -> None:
        for each in self.methods.values():
            each.start_afresh()
        self.arithmetic.show_choice(Arithmetic.SUM_PRODUCT)
        self._offer(afresh=True)

    def forget_run(self) -> None:
        super().forget_run()
        for each in self.methods.values():
            each.forget_run()

    def _offer(self, afresh: bool = False) -> None:
        moves = self.switch.offer(offered_methods(self.session.source))
        if moves or afresh:
            self.switch.choose(self.switch.offered[0])

    def _follow(self, before: Document) -> None:
        self._offer()
        now = self.session.document
        has_no_place = not (self.active or self._place)
        if has_no_place or (self.session.only_scrolled and self.method.runs_on_source):
            return
        if before.groups != now.groups:
            self.rerun_at(0)
            return
        if same_question(before, now) and before.sketch is now.sketch:
            return
        rewired = _wiring(before) != _wiring(now)
        homes = [document.sketch and document.sketch.homes for document in (before, now)]
        if rewired or homes[0] != homes[1] or not same_question(before, now):
            self.rerun_at(0 if rewired else None)

    def _show_controls(self) -> None:
        for each in self.methods.values():
            for part in filter(None, (each.setup, each.idea)):
                part.setVisible(each is self.method)

    def _show_method(self) -> None:
        method, tabs = self.method, self.tabs.buttons
        self._show_controls()
        tabs["idea"].setVisible(method.idea is not None)
        tabs["details"].setText(_(method.details_title))
        tabs["details"].setAccessibleName(tabs["details"].text())
        self._arithmetic_row.setVisible(method.multiplies_tables)
        self.studio.commands.draw_on(method.drawing)
        if self.studio.views.pinned is None:
            self.studio.views.pin(method.scene(None))

    def show_page(self, page: str) -> None:
        super().show_page(page)
        self.notation.setVisible(self.method.multiplies_tables and page != "setup")

    def _findings(self) -> str:
        return reports.findings_on(self.session.model, len(self.session.document.findings))

    def refresh(self) -> None:
        if self.active:
            self._show_method()
            self.method.withdraw()
        super().refresh()

    def groundwork(self) -> Callable[[], object]:
        method, document = self.method, self.session.document
        return lambda: method.groundwork(for_stepping(document))

    def prepare(self) -> Callable[[Watch], Narration]:
        method, document, findings = self.method, self.session.document, self._findings()
        arithmetic = self.arithmetic.choice if method.multiplies_tables else Arithmetic.SUM_PRODUCT
        run = method.prepare(for_stepping(document), arithmetic)

        def work(watch: Watch) -> Narration:
            if arithmetic.maximises and not method.runs_on_source:
                require_whole(document.model)
            if arithmetic.maximises:
                require_no_hidden_sum(with_small_sums_tabulated(document.model))
            return Narration(run(watch), findings, watch)

        return work

    def _load(self, outcome: Narration | Error) -> None:
        narrator = None if isinstance(outcome, Error) else outcome.narrator
        opening = None if isinstance(outcome, Error) else outcome.opening
        self.opening_title.say(opening.title if opening else "")
        self.opening.say(opening.sentence if opening else "")
        if narrator is not None:
            self.method.adopt(narrator)
        advancing = self._advancing
        super()._load(outcome)
        if narrator is not None and not advancing:
            self.studio.canvas.fit_if_cut_off()

    def show_failure(self, error: Error) -> None:
        self.studio.views.pin(self.method.scene(None))
        self.studio.canvas.show_marks(self.method.idle_marks())
        self.show_status([reports.obstacle(error), self._findings()])

    def moved(self, forward: bool) -> None:
        super().moved(forward)
        if self.story and 0 < self._place == self.player.length:
            self._place = THE_END

    def leaves_setup(self, before: int) -> bool:
        is_midway = before > 0 and 1 < self.player.position < self.player.length
        return not (is_midway and self.method.steps_in_setup)

    def revealed(self) -> list[int]:
        return [*super().revealed(), *(each.target for each in self.studio.canvas.marks.messages)]

    def _follow_selection(self) -> None:
        if self.active:
            self.method.follow_selection()
        if self.story:
            if self.page == "step" and self.method.selected_clusters():
                self.show_page("details")
            self.show()

    def _click(self, pointer: Pointer) -> bool:
        return self.narrator is not None and (
            self.practice.click(pointer)
            or self.method.click(self.narrator, self.player.position, pointer)
        )

    def show(self, travel_milliseconds: float = 0) -> None:
        if story := self.story:
            story.notation, story.clusters = (
                self.studio.notation.chosen,
                self.method.selected_clusters(),
            )
            self.studio.views.pin(self.method.scene(self.player.position))
            if self.page == "setup":
                self.method.show_setup(story.narrator, self.player.position)
        super().show(travel_milliseconds)

    def step_work(self, story: Narration, position: int) -> StepWork | None:
        return self.method.step_work(story.narrator, position)

    def marks(self, story: Narration, position: int) -> Marks:
        explanation = story.explain(position, self.digits)
        return self.method.marks(story.narrator, position, explanation, story.notation)

    def picking(self, story: Narration, position: int) -> Picking | None:
        return self.method.picking(story.narrator, position)

    def _go_to_source(self, term: Term, states: dict[int, int]) -> None:
        if self.narrator is None:
            return
        if position := self.narrator.position_of(term, states, self.studio.notation.chosen):
            self.player.seek(position)
            self.explanation.light_states(states)
        elif term.origin is Origin.TABLE:
            table = self.narrator.model.factor_by_id[term.factor.id]
            row = Rows(table.row_variables, {}, first_fastest=False).row(
                {**self.narrator.observed, **states}
            )
            self.studio.row_wanted.emit(table.id, row)
        elif term.origin is Origin.BELIEF and term.sender is not None:
            self.session.select(Selection((-term.sender - 1,)))
