"""Working out the next step. The player stays where it is, so nothing later is on show."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.practice.checking import Verdict
from pgmstudio.explain.practice.exercise import Blank, Exercise, Measure
from pgmstudio.explain.practice.hiding import without_results
from pgmstudio.explain.practice.routing import Routing
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.canvas.messages import arc_at
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.practice.form import AnswerForm, Preamble
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, framed, tool_button
from pgmstudio.gui.widgets.explanation import ExplanationView
from pgmstudio.gui.widgets.player import Player
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.messages import Arc


class Picking(NamedTuple):
    """`keys` has the canvas's key for each cluster. `queue` adds a message to a run by hand."""

    routing: Routing
    keys: Sequence[int]
    queue: Callable[[Arc], None] = lambda arc: None


class Ahead(NamedTuple):
    """How to look at the step after the player's position."""

    explain: Callable[[], Explanation]
    marks: Callable[[], Marks]
    picking: Callable[[], Picking | None] = lambda: None


def _unanswered(now: Marks, then: Marks) -> Marks:
    """The present picture, with the next step's inputs and a question mark for its result."""
    plain = replace(
        now,
        messages=(),
        chosen=dict(now.chosen.items() & then.chosen.items()),
        outlines={},
        fills={},
        lit_edges={},
        sent={arc: Tone.MUTED for arc, tone in now.sent.items() if tone is not Tone.CHOSEN},
        legend=[key for key in now.legend if key.sample in ("tick", "badge")],
    )
    if not then.messages:
        return plain
    return replace(
        plain,
        messages=[each.concealed() for each in then.messages],
        outlines={each.source: each.tone for each in then.messages if each.tone is Tone.RESULT},
        lit_edges=then.lit_edges,
    )


class Practice(QStackedWidget):
    """It stands in for an activity's page "step", and `bar` goes at the foot of the panel.

    The activity calls `follow` whenever it has shown a position.
    """

    def __init__(self, activity: Activity, player: Player, tabs: Segments[str], page: QWidget):
        super().__init__()
        self._activity, self._player, self._tabs = activity, player, tabs
        self._canvas, self._switch = activity.studio.canvas, activity.studio.practice
        self._ahead: Ahead | None = None
        self._picking: Picking | None = None
        self._now = Marks()
        self._picked, self._hints = False, 0
        self.view = ExplanationView(activity.studio.preferences)
        self.form = AnswerForm(activity.studio.preferences)
        self.form.buttons.addWidget(tool_button(_("Stop"), self.stop, "link"))
        self.form.checked.connect(self._checked)
        self.form.hint_wanted.connect(self._hint)
        self.form.answer_wanted.connect(self._give_up)
        self.addWidget(page)
        self.addWidget(framed(column(Preamble(self.view), self.form, STRETCH, spacing=8)))
        self.praise = Label(role="done")
        self.button = button(_("Let me work out the next step"), self.start)
        self.button.setEnabled(False)
        self.bar = framed(column(self.praise, self.button, spacing=4))
        self._switch.changed.connect(self._switched)
        player.moved.connect(self.stop)

    @property
    def asking(self) -> bool:
        return self._switch.on and self._ahead is not None and self._tabs.choice == "step"

    def start(self) -> None:
        self._switch.switch(True)
        if self._tabs.choice != "step":
            self._tabs.choose("step")
        self.form.focus()

    def stop(self) -> None:
        self.praise.say("")
        self._switch.switch(False)

    def _switched(self) -> None:
        if self.isAncestorOf(self.window().focusWidget() or self.window()):
            self._canvas.setFocus()
        self._picked, self._hints = False, 0
        self.form.clear()
        self.praise.say("")
        if self._activity.active:
            self._player.pause()
            has_steps = self._tabs.buttons["step"].isEnabled()
            self._tabs.choose("step" if self._switch.on and has_steps else self._tabs.choice)
            if self.asking:
                self.form.focus()

    def follow(self, ahead: Ahead | None) -> None:
        """With None, there is no next step."""
        self._ahead, self._now = ahead, self._canvas.marks
        # An edit may have taken away the message that was picked.
        self._picked &= self._player.position < self._player.length
        self.button.setEnabled(ahead is not None)
        # Present leaves its room to the working; the key remains.
        self.button.setHidden(self._canvas.preferences.presenting)
        self.bar.setVisible(not self.asking)
        self.setCurrentIndex(self.asking)
        self._ask()

    def _ask(self) -> None:
        if not (self._ahead and self.asking):
            self._picking = None
            return
        self._picking = None if self._picked else self._ahead.picking()
        if self._picking:
            self._ask_for_message(self._picking)
        else:
            self._ask_for_numbers(self._ahead)

    def _ask_for_message(self, picking: Picking) -> None:
        routing = picking.routing
        arcs = routing.offered()
        # The form lets every option through, since the routing has more to say of a wrong one.
        blank = Blank(_("Message"), 0, list(map(routing.title, arcs)), range(len(arcs)))
        how = _("Click its edge on the graph, or choose it here. Grey arrows have been sent.")
        self.view.show_explanation(Explanation(_("Which message can go next?"), how))
        self.form.ask(Exercise([blank], measure=Measure.COUNT))
        self.form.hint.say(routing.rule() * bool(self._hints))
        self.form.hint_button.setEnabled(not self._hints)
        keys = picking.keys
        sent = {(keys[a], keys[b]): Tone.MUTED for a, b in routing.sent}
        self._canvas.show_marks(replace(_unanswered(self._now, Marks()), sent=sent))

    def _ask_for_numbers(self, ahead: Ahead) -> None:
        step = ahead.explain()
        exercise = step.exercise()
        shown = without_results(step, exercise)
        if exercise is None:
            task = _("This step has no numbers to work out. Say what you expect, and then look.")
            exercise = Exercise((), measure=Measure.COUNT, task=task)
        has_rule = bool(shown.sentence or shown.formula)
        self.view.show_explanation(
            shown if self._hints else shown._replace(sentence="", formula=())
        )
        self.form.ask(exercise)
        self.form.hint.say(exercise.hint * (self._hints > has_rule))
        self.form.hint_button.setEnabled(self._hints < has_rule + bool(exercise.hint))
        marks = _unanswered(self._now, ahead.marks())
        self._canvas.show_marks(marks)
        self._canvas.reveal([key for message in marks.messages for key in message[:2]])

    def _hint(self) -> None:
        self._hints += 1
        self.form.focus()
        self._ask()

    def click(self, pointer: Pointer) -> bool:
        """Edges are only for picking messages, while the next step is asked for."""
        if not (self.asking and pointer.edge) or pointer.node:
            return False
        if picking := self._picking:
            source, target = map(picking.keys.index, arc_at(pointer.edge, pointer.at))
            self._pick(picking, picking.routing.meant((source, target)))
        return True

    def _pick(self, picking: Picking, arc: Arc, verdict: Verdict | None = None) -> None:
        verdict = verdict or picking.routing.judge(arc)
        if verdict.right:
            self._picked, self._hints = True, 0
            if picking.routing.planned:
                self._ask()
            else:
                self._picking = None
                picking.queue(arc)
            self.form.focus()
        self.form.tell(verdict)

    def _checked(self, verdict: Verdict) -> None:
        if verdict.right and (picking := self._picking):
            self._pick(picking, picking.routing.offered()[int(self.form.texts[0])])
        elif verdict.right:
            self._player.step(1)
            self.praise.say("✓ " + _("Right. Here is the working."))

    def _give_up(self) -> None:
        if (picking := self._picking) and (arc := picking.routing.first_ready()):
            said = _("{message} can go now.").format(message=picking.routing.title(arc))
            self._pick(picking, arc, Verdict(True, said))
        else:
            self._player.step(1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.asking and event.key() == Qt.Key.Key_Escape:
            self.stop()
        else:
            super().keyPressEvent(event)
