"""Query's topic for a code: send a message, damage it, and see what is decoded."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from pgmstudio.explain import reports
from pgmstudio.explain.codes import reception as words
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.codes.choosing import Choices
from pgmstudio.gui.activities.codes.curve import Curve
from pgmstudio.gui.activities.codes.marking import word_marks
from pgmstudio.gui.activities.codes.retransmitting import flip_at, retransmit
from pgmstudio.gui.activities.codes.sending import Sending
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    Label,
    button,
    column,
    framed,
    row,
    scrolling,
)
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.codes.code import chances
from pgmstudio.inference.codes.reception import (
    Reception,
    awaits_sending,
    is_as_sent,
    receive,
    transmission_of,
)
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error


class CodeTopic(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.job = Job(self, _("Decoding…"))
        self.reception: Reception | None = None
        self._fitted_length = 0
        self.choices, self.sending = Choices(self.session), Sending(studio)
        self.posteriors, self.curve = Sections(studio.preferences), Curve(studio.preferences)
        self._pages = {
            "words": self.sending,
            "posteriors": framed(column(self.posteriors)),
            "curve": self.curve,
        }
        self.tabs = Segments(
            _("Page"),
            {"words": _("Words"), "posteriors": _("Posteriors"), "curve": _("Error rate")},
            lambda _page: self._show(),
        )
        self.obstacle = Obstacle(studio, self.refresh)
        self._unsent_text = Label(role="muted")
        send = button(_("Send"), self._send, role="primary")
        self._unsent = framed(row(self._unsent_text, send))
        send.setMaximumWidth(90)
        self._body = framed(column(self.choices, self.tabs, self._unsent, *self._pages.values()))
        layout = column(self.obstacle, self._body, STRETCH)
        pages = scrolling(framed(layout, margins=(PANEL_MARGINS[0], 8)))
        self.sending.verdict.setContentsMargins(PANEL_MARGINS[0], 4, PANEL_MARGINS[0], 8)
        self.panel = framed(column(pages, self.sending.verdict, spacing=0))
        self.session.changed.connect(self._follow)

    def covered(self) -> list[QWidget]:
        return [*super().covered(), *self.sending.outcome]

    def remembered(self) -> Remembered:
        yield "page", self.tabs

    def start_afresh(self) -> None:
        self._fitted_length = 0
        self.tabs.choose("words")

    def enter(self) -> None:
        self.studio.canvas.on_click = lambda pointer: flip_at(self.session, pointer)
        super().enter()

    def leave(self) -> None:
        super().leave()
        self.reception = None
        self.job.drop()
        self.curve.job.cancel()

    def _send(self) -> None:
        retransmit(self.session, _("Send"), lambda same: same)

    def _follow(self, before: Document) -> None:
        now = self.session.document
        if (before.model, before.findings, before.template) != (
            now.model,
            now.findings,
            now.template,
        ):
            self.refresh()

    def refresh(self) -> None:
        if not self.active:
            return
        source, before, self.reception = self.session.source, self.reception, None
        try:
            transmission = transmission_of(source)
        except Error as error:
            self.job.drop()
            self._body.hide()
            self._take(error)
            return
        self._body.show()
        for part in (self.choices, self.sending, self.curve):
            part.show_transmission(transmission)
        self._unsent.setHidden(is_as_sent(source))
        self._unsent_text.say(
            _("The evidence was changed by hand. What it says of the sent bits is decoded.")
            if source.findings
            else _("Nothing has been received yet.")
        )
        if awaits_sending(source):
            self.job.drop()
            self._take(None)
            self.studio.status.say([words.size_of(transmission.code)])
            return
        self.posteriors.setEnabled(False)
        same_code = before is not None and before.transmission.code is transmission.code
        marks = self.studio.canvas.marks if same_code else Marks()
        self.studio.canvas.show_marks(replace(marks, stale=True))
        self.job.start(lambda watch: receive(source, watch), self._take)
        self._show()

    def restyle(self) -> None:
        self._show()

    def _take(self, outcome: Reception | Error | None) -> None:
        error = outcome if isinstance(outcome, Error) else None
        self.reception = None if isinstance(outcome, Error) else outcome
        self.obstacle.show_error(error)
        self.sending.show_reception(self.reception)
        self.posteriors.setEnabled(True)
        if self.reception is None:
            self.posteriors.show_sections([])
            self.studio.canvas.show_marks(Marks())
        if error:
            self.studio.status.say([reports.obstacle(error)])
        self._show()

    def _show(self) -> None:
        for key, page in self._pages.items():
            page.setVisible(key == self.tabs.choice)
        self.sending.verdict.setVisible(self.tabs.choice == "words")
        reception, preferences = self.reception, self.studio.preferences
        if reception is None or not self.active:
            return
        if self.tabs.choice == "posteriors":
            digits = preferences.working_digits
            self.posteriors.show_sections(
                words.posterior_sections(reception, self.session.model, digits)
            )
        self.studio.canvas.show_marks(self._marks(reception))
        self.studio.status.say(words.status(reception))
        # A new graph was last fitted without the captions under its bits.
        if self._fitted_length != len(reception.ratios):
            self._fitted_length = len(reception.ratios)
            self.studio.canvas.fit(animate=False)

    def _marks(self, reception: Reception) -> Marks:
        sent, ratios = reception.transmission, reception.beliefs
        if ratios is None:
            return word_marks(sent.code, sent.sent, reception.received, reception.word, None)
        pairs, written = chances(ratios), self.studio.preferences.probability
        belief = ("P(1)", lambda bit: written.among(pairs[bit].tolist())(1))
        marks = word_marks(sent.code, sent.sent, reception.received, reception.word, belief)
        variables = self.session.model.variable_by_id
        names = [variables[bit].name for bit in range(len(pairs))]
        return replace(marks, beliefs=dict(zip(names, pairs, strict=True)))
