"""Step through for Gaussian models: belief propagation, message by message."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pgmstudio.explain.gaussians.portraits import Portraits, portraits
from pgmstudio.explain.gaussians.rules import tone_of
from pgmstudio.explain.gaussians.story import GaussianStory
from pgmstudio.explain.gaussians.warming import warm_up_beliefs
from pgmstudio.explain.gaussians.words import Form
from pgmstudio.explain.gaussians.working import MOST_INPUTS
from pgmstudio.explain.passing_graphs import of_factors
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Algorithms
from pgmstudio.gui.activities.gaussians.tabs import selected_variable
from pgmstudio.gui.activities.steps.methods.propagation import SCENES
from pgmstudio.gui.activities.steps.methods.schedule_choices import ScheduleChoices
from pgmstudio.gui.activities.walkthrough import StepWork, Walkthrough
from pgmstudio.gui.canvas.marks import Key, Marks, Message
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.practice.stepping import Picking
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column, framed, tooltip
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.trace import GaussianStep, GaussianTrace
from pgmstudio.model.errors import ModelError
from pgmstudio.model.watch import Watch


class GaussianSteps(Walkthrough[GaussianStory]):
    offers_fractions = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.form = Segments(
            _("Form of the messages"),
            {Form.MOMENTS: _("Mean and covariance"), Form.INFORMATION: _("Information form")},
            lambda _form: self.show(),
        )
        self.form.buttons[Form.INFORMATION].setToolTip(
            tooltip(_("The precision W = V⁻¹ and the weighted mean ξ = W m."))
        )
        self.scheduling = ScheduleChoices(studio.canvas)
        self.scheduling.changed.connect(self.rerun_at)
        about = _(
            "Sum-product on real variables: every message is a Gaussian, and each kind of node has "
            "a formula for it."
        )
        start = self.start_buttons()
        self.assemble(
            framed(column(Label(about, "muted"), self.scheduling, start, spacing=10)),
            {"details": (_("Beliefs"), self.details)},
        )
        self.parts.insertWidget(0, self.form)
        self.session.selection_changed.connect(self.show)

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield "form", self.form
        yield from self.scheduling.remembered()

    def algorithms(self) -> Algorithms:
        return {"belief-propagation": self.restart}

    def start_afresh(self) -> None:
        super().start_afresh()
        self.scheduling.start_afresh()

    def enter(self) -> None:
        studio = self.studio
        studio.views.pin(SCENES[studio.views.is_wired])
        studio.commands.draw_on(None)
        studio.canvas.on_click = self._click
        super().enter()

    def leave(self) -> None:
        super().leave()
        self.studio.views.pin(None)

    def _click(self, pointer: Pointer) -> bool:
        return self.story is not None and (
            self.practice.click(pointer) or self.scheduling.click(pointer)
        )

    def picking(self, story: GaussianStory, position: int) -> Picking | None:
        return self.scheduling.picking(story.routing(position), position)

    def groundwork(self) -> Callable[[], object]:
        return partial(of_factors, self.session.model)

    def prepare(self) -> Callable[[Watch], GaussianStory]:
        model, evidence = self.session.model, self.session.document.findings
        # A document opened meanwhile may be drawn in another style.
        self.studio.views.pin(SCENES[self.studio.views.is_wired])
        roots, arcs = self.scheduling.plan(of_factors(model))
        if not model.variables:
            raise ModelError(_("Draw a model, and its messages can be stepped through here."))
        options = self.scheduling.options

        def work(watch: Watch) -> GaussianStory:
            trace = GaussianTrace(model, evidence, roots, options, arcs, watch, compare=True)
            warm_up_beliefs(model, trace.beliefs, watch)
            return GaussianStory(trace, by_hand=arcs is not None)

        return work

    def show(self, travel_milliseconds: float = 0) -> None:
        if story := self.story:
            story.form, story.subject = self.form.choice, selected_variable(self.studio)
            if story.by_hand:
                ready = story.trace.ready(self.player.position)
                self.scheduling.offer(story.trace.graph, ready, story.name)
        super().show(travel_milliseconds)

    def _shows_beliefs(self, story: GaussianStory, position: int) -> bool:
        return self.page == "details" or (position == len(story) and story.trace.exact)

    def step_work(self, story: GaussianStory, position: int) -> StepWork | None:
        if not story.is_wide:
            return None
        asked = position, self.digits, self.form.choice, self._shows_beliefs(story, position)
        return StepWork((asked, self.in_fractions), partial(story.work_out, *asked))

    def _bubbles(self, step: GaussianStep) -> list[Message]:
        keys, digits = self.scheduling.keys, self.studio.preferences.choices.digits
        routes = [(step.source, step.target, Tone.RESULT, step.result)] + [
            (each.sender, step.source, tone_of(number), each.message)
            for number, each in enumerate(step.incoming[:MOST_INPUTS])
            if each.sender is not None
        ]
        drawn = portraits([route[3] for route in routes], digits, self.form.choice)
        return [
            Message(keys[source], keys[target], tone, (), portrait=portrait)
            for (source, target, tone, _message), portrait in zip(routes, drawn, strict=True)
        ]

    def marks(self, story: GaussianStory, position: int) -> Marks:
        trace, keys, sent = story.trace, self.scheduling.keys, story.sent(position)
        marks = Marks(sent={(keys[a], keys[b]): Tone.MUTED for a, b in trace.arcs_sent(sent)})
        step = story.step(position)
        if step and self.page != "details":
            outlines = {keys[step.source]: Tone.RESULT}
            marks = replace(marks, messages=self._bubbles(step), outlines=outlines)
        if self._shows_beliefs(story, position):
            digits, exact = self.studio.preferences.choices.digits, trace.reference
            marks = replace(
                marks,
                portraits=Portraits(story.beliefs(position), digits, {Tone.THIRD: exact}),
                bars_by_circles=True,
                legend=[Key("dashes", Tone.THIRD, _("exact"))] * bool(exact),
            )
        if story.by_hand:
            marks = self.scheduling.with_ready(marks, trace.ready(position), position)
        return marks
