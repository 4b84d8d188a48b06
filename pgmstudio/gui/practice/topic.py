"""Questions on the model: answered here, or printed for a class."""

from functools import partial
from typing import Literal

from PySide6.QtWidgets import QStackedWidget, QWidget

from pgmstudio.explain.practice.checking import Verdict
from pgmstudio.explain.practice.parts import Quarry
from pgmstudio.explain.practice.questions import KINDS, MOST_VARIANTS, Question, question, variants
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.files import Files
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.practice.drawing import Cover, show_in_full
from pgmstudio.gui.practice.form import AnswerForm, Preamble
from pgmstudio.gui.practice.printing import write_sheets
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.waiting import progress, waited_for
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    Label,
    button,
    check_box,
    column,
    form,
    framed,
    row,
    scrolling,
    spin_box,
)
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.selection import Selection

_MOST_SEED = 999_999


class QuestionsTopic(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.question: Question | None = None
        self._key = next(iter(KINDS))
        self.job = Job(self, _("Making a question…"))
        self.cover, self.obstacle = Cover(studio), Obstacle(studio, self.refresh)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._answering_page())
        self._stack.addWidget(scrolling(self._printing_page()))
        pages = {False: _("Answer here"), True: _("Print for a class")}
        self.tabs = Segments(_("Page"), pages, self._stack.setCurrentIndex)
        self.tabs.setObjectName("tabs")
        self.panel = framed(column(self.tabs, self._stack), margins=(PANEL_MARGINS[0], 6))
        self.session.changed.connect(self.refresh)

    def _answering_page(self) -> QWidget:
        preferences = self.studio.preferences
        self.kind: Picker[str] = Picker(_("Kind of question"), self._choose)
        self.kind.show_pick({key: _(each.title) for key, each in KINDS.items()}, self._key)
        self.seed = spin_box(_("Seed"), 1, _MOST_SEED, 1, lambda _seed: self.refresh())
        self.seed.setPrefix(_("seed") + " ")
        self.text, self.note = Label(role="strong"), Label(role="muted")
        self.given, self.form = Sections(preferences), AnswerForm(preferences)
        self.form.buttons.addWidget(button(_("Another"), self.seed.stepUp))
        self.form.checked.connect(self._checked)
        self.form.hint_wanted.connect(lambda: self.form.hint.say(self.form.exercise.hint))
        self.form.answer_wanted.connect(self._give_up)
        self._preamble = Preamble(framed(column(self.note, self.given, spacing=6)))
        self._asked = framed(column(self.text, self._preamble, self.form, STRETCH, spacing=6))
        layout = column(row(self.kind, self.seed), self.obstacle, self._asked)
        layout.setStretch(2, 1)
        layout.addStretch(0)
        return framed(layout)

    def _printing_page(self) -> QWidget:
        self.ticks = {key: check_box(_(each.title), lambda: None) for key, each in KINDS.items()}
        for tick in self.ticks.values():
            tick.setChecked(True)
        self.count = spin_box(_("Variants"), 1, MOST_VARIANTS, 1)
        self.first = spin_box(_("First seed"), 1, _MOST_SEED - MOST_VARIANTS, 1)
        self.saved, self.failed = Label(role="done"), Label(role="fault")
        about = _(
            "Each variant has one question of every ticked kind, and is named by its seed. The "
            "same seed gives the same questions in the worksheets, in the solutions and here."
        )
        buttons = row(
            button(_("Save worksheets…"), partial(self._export, False), role="primary"),
            button(_("Save solutions…"), partial(self._export, True)),
            STRETCH,
        )
        numbers = form({_("Variants"): self.count, _("First seed"): self.first})
        choices = column(Label(about, "muted"), *self.ticks.values(), numbers)
        return framed(column(choices, buttons, self.saved, self.failed, STRETCH))

    def _choose(self, key: str) -> None:
        self._key = key
        self.kind.setCurrentIndex(list(KINDS).index(key))
        self.refresh()

    def remembered(self) -> Remembered:
        yield "kind", Choice(self._key, Literal[tuple(KINDS)], self._choose)
        yield "seed", self.seed

    def covered(self) -> list[QWidget]:
        """A question hides its own answer."""
        return []

    def enter(self) -> None:
        self.session.select(Selection())
        super().enter()

    def leave(self) -> None:
        super().leave()
        self.job.drop()
        self.cover.show_question(None)

    def refresh(self) -> None:
        if not self.active:
            return
        source, key, seed = self.session.source, self._key, self.seed.value()
        self._asked.setEnabled(False)
        self.saved.say("")
        self.failed.say("")
        self.studio.canvas.show_marks(Marks())
        self.studio.status.say([_("Quiz"), _("The model's own findings play no part")])
        self.job.start(lambda watch: question(Quarry(source), key, seed, watch), self._load)

    def _load(self, outcome: Question | Error) -> None:
        self.question = asked = None if isinstance(outcome, Error) else outcome
        self.obstacle.show_error(outcome if isinstance(outcome, Error) else None)
        self.cover.show_question(asked)
        self._asked.setVisible(asked is not None)
        self._asked.setEnabled(True)
        self.form.clear()
        if asked:
            self.text.say(asked.text)
            self.note.say(asked.note)
            self.given.show_sections(asked.exercise.given)
            choosing = self.kind.hasFocus() or self.seed.hasFocus()
            self.form.ask(asked.exercise, with_focus=not choosing)

    def _checked(self, verdict: Verdict) -> None:
        if verdict.right:
            self._show_solution()

    def _give_up(self) -> None:
        self.form.fill_in()
        self._show_solution()

    def _show_solution(self) -> None:
        if asked := self.question:
            self.form.hint.say("")
            show_in_full(self.given, [*asked.exercise.given, *asked.solution])
            self._preamble.verticalScrollBar().setValue(0)

    def _export(self, solved: bool) -> None:
        window = self.panel.window()
        for box in (self.first, self.count):
            box.interpretText()
        keys = [key for key, tick in self.ticks.items() if tick.isChecked()]
        seeds = range(self.first.value(), self.first.value() + self.count.value())
        sheets = partial(variants, self.session.source, keys, seeds)
        self.saved.say("")
        self.failed.say("")
        try:
            # Nobody should name a file only to hear that there are no questions.
            waited_for(window, self.job.description, lambda watch: next(sheets(watch)))
            files = window.findChild(Files)
            assert files
            ending = _("solutions") if solved else _("worksheets")
            if path := files.choose_target(_("Export"), {"PDF": [".pdf"]}, f" {ending}"):
                with progress(window, _("Exporting…")) as watch:
                    omitted = write_sheets(path, files.name, sheets(watch), solved, watch)
                self.saved.say("\n".join([_("Saved {name}.").format(name=path.name), *omitted]))
        except Cancelled:
            self.failed.say(_("Cancelled."))
        except Error as error:
            self.failed.say(str(error))
