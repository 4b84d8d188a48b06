"""Step through: prediction, innovation, gain and update, then the smoother's way back."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QRectF

from pgmstudio.explain.gaussians.portraits import Portrait, Portraits, portraits
from pgmstudio.explain.gaussians.words import Form
from pgmstudio.explain.kalman import wording
from pgmstudio.explain.kalman.plots import Choice
from pgmstudio.explain.kalman.story import KalmanStory
from pgmstudio.explain.kalman.sums import TONES
from pgmstudio.explain.text import Tone
from pgmstudio.graphs.diagrams import Diagram, drawn_diagram
from pgmstudio.gui.activities.kalman.chooser import Chooser
from pgmstudio.gui.activities.kalman.following import draw_from, question_in, template_in
from pgmstudio.gui.activities.walkthrough import Walkthrough
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.derived import DerivedDrawing
from pgmstudio.gui.canvas.marks import Key, Marks, Message
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, form, framed, row, spin_box
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _, pgettext
from pgmstudio.inference.kalman.graph import Part, key
from pgmstudio.inference.kalman.stepping import Move, Place, Role
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.state_space import Estimation
from pgmstudio.model.watch import Watch

_BUBBLE_DIGITS = 3
_WIDER, _LOWER = 1.65, 0.92
_ROOM_ASIDE, _ROOM_GOING_BACK, _ROOM_ABOVE = (230, 120), (340, 40), 30


def _roomy_diagram(document: Document) -> Diagram:
    """Bubbles need longer edges than fit a whole stretch into the window."""
    positions = {id: (x * _WIDER, y * _LOWER) for id, (x, y) in document.positions.items()}
    return replace(drawn_diagram(document), positions=positions, transient=True)


def _lettered(portrait: Portrait) -> Portrait:
    """The filter's formulas call a covariance P."""
    return portrait._replace(lines=[line.replace("V =", "P =") for line in portrait.lines])


class KalmanSteps(Walkthrough[KalmanStory]):
    offers_fractions = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.chooser, self.preview = Chooser(self.show), Plot(studio.preferences)
        self._drawing = DerivedDrawing(studio.canvas)
        self._watched: tuple[int, bool, bool] | None = None
        forms = {Form.MOMENTS: _("Mean, covariance"), Form.INFORMATION: _("Information")}
        self.form = Segments(_("Messages"), forms, lambda _form: self.show())
        self.jump = spin_box(pgettext("noun", "Step"), 1, 1, 1)
        hint = _(
            "Press → or Play to begin. The matrices and the measurements are edited in Query. The "
            "graph moves along with a long run."
        )
        setup = column(
            Label(hint, "muted"),
            self.chooser,
            self.preview,
            form({_("Messages"): self.form}),
            row(
                Label(pgettext("noun", "Step"), wrap=False),
                self.jump,
                button(_("Go there"), self._go),
                STRETCH,
            ),
        )
        self.assemble(framed(setup), {"details": (_("Likelihood"), self.details)})

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield "plot", held(self.chooser, "choice", Choice)
        yield "form", self.form

    def start_afresh(self) -> None:
        super().start_afresh()
        self.chooser.choice = Choice()
        self.preview.show_chart(None)

    def prepare(self) -> Callable[[Watch], KalmanStory]:
        template = question_in(self.session.source)
        self.chooser.choice_for(template)
        self.jump.setMaximum(template.length)
        self._watched = None
        return lambda watch: KalmanStory(template, watch)

    def outdated_by(self, before: Document) -> bool:
        was, now = before.template, self.session.source.template
        if not isinstance(was, Estimation) or not isinstance(now, Estimation):
            return True
        moved = replace(was, first=now.first)
        return moved != now or before.findings != self.session.document.findings

    def _go(self) -> None:
        if self.story:
            self.player.seek(int(self.story.schedule.starts[self.jump.value() - 1]) + 1)
            self.tabs.choose("step")

    def enter(self) -> None:
        self.studio.commands.draw_on(self._drawing)
        self.studio.views.pin(Scene(_roomy_diagram))
        super().enter()

    def leave(self) -> None:
        super().leave()
        self.studio.views.pin(None)

    def show(self, travel_milliseconds: float = 0) -> None:
        if story := self.story:
            place = story.place(self.player.position)
            story.choice = self.chooser.choice_for(story.template)
            self._go_along(place or Place(Move.PREDICT, 0))
            if self.page == "setup":
                self.preview.show_chart(story.overview())
        super().show(travel_milliseconds)
        if story:
            drawn = template_in(self.session.source)
            self.studio.status.say(wording.status(drawn, story.readings.run.log_likelihood))

    def _go_along(self, place: Place) -> None:
        """Keep this slice in the middle of the stretch, and its messages in the window."""
        draw_from(self.session, place.slice - template_in(self.session.source).drawn // 2)
        drawn, canvas = template_in(self.session.source), self.studio.canvas
        # A scene shows the whole graph before it seeks its step, so leaving the start counts too.
        watched = place.slice - drawn.first, place.slice > place.step, self.player.position > 0
        followed = self.studio.preferences.presenting and self.player.position > 0
        if watched != self._watched and not followed:
            self._watched, area = watched, QRectF()
            canvas.settle()
            for part in set(Part) - {Part.END}:
                if node := canvas.figure.nodes.get(key(drawn, place.slice, part)):
                    area |= node.rect
            left, right = _ROOM_GOING_BACK if watched[1] else _ROOM_ASIDE
            canvas.look_at(area.adjusted(-left, -_ROOM_ABOVE, right, 0))

    def revealed(self) -> list[int]:
        """A whole slice is too small for Present."""
        return super().revealed() if self.studio.preferences.presenting else []

    def show_failure(self, error: Error) -> None:
        super().show_failure(error)
        self.preview.show_chart(None)

    def marks(self, story: KalmanStory, position: int) -> Marks:
        drawn, place = template_in(self.session.source), story.place(position)
        if place is None:
            return Marks()
        working, model = story.working(place.step), self.session.model
        passed = [
            each
            for each in working.messages(place.move, drawn)
            if self.studio.canvas.figure.edge_between(each.source, each.target)
        ]
        shown = Form.INFORMATION if place.move is Move.RETURN else self.form.choice
        pictures = portraits([each.message for each in passed], _BUBBLE_DIGITS, shown)
        messages = [
            Message(each.source, each.target, TONES[each.role], (), portrait=_lettered(picture))
            for each, picture in zip(passed, pictures, strict=True)
        ]
        outlines = {each.source: Tone.RESULT for each in passed if each.role is Role.RESULT}
        beliefs = {}
        if place.move in (Move.TURN, Move.SMOOTH):
            state = key(drawn, place.step, Part.STATE)
            outlines[state] = Tone.RESULT
            if state in model.variable_by_id:
                beliefs[model.variable_by_id[state].name] = working.own.smoothed
        names = {
            Role.FORWARD: _("from the past"),
            Role.BACKWARD: _("from the future"),
            Role.MEASURED: _("given"),
            Role.NOISE: _("noise"),
            Role.RESULT: _("new"),
        }
        roles = {each.role for each in passed}
        return Marks(
            messages=messages,
            outlines=outlines,
            portraits=Portraits(beliefs, _BUBBLE_DIGITS),
            sent=dict.fromkeys(story.schedule.sent(drawn, position), Tone.MUTED),
            legend=[
                Key("line", TONES[role], name) for role, name in names.items() if role in roles
            ],
        )
