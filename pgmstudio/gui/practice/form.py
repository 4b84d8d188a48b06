"""The blanks of an exercise, and the buttons that check them."""

import itertools

from PySide6.QtCore import QEvent, QObject, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QScrollArea, QSizePolicy, QWidget

from pgmstudio.explain.practice.checking import Verdict, answers, check, instruction
from pgmstudio.explain.practice.exercise import Blank, Exercise
from pgmstudio.gui.dressing import set_look
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import ENTER_KEYS, STRETCH, Label, button, column, row
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _

_LONGEST_NUMBER = 60
_SHORT_NAME = 8
"""In ems. Blanks with shorter names fit two to a line."""


class Preamble(QScrollArea):
    """What is to be read above a form: no taller than it needs, and scrolling before the form."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.setWidgetResizable(True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setWidget(content)
        content.installEventFilter(self)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 1)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().eventFilter(watched, event)


class AnswerForm(QWidget):
    """What was typed stays for as long as the blanks do."""

    checked = Signal(object)
    """Carries the verdict."""
    hint_wanted = Signal()
    answer_wanted = Signal()

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.exercise = Exercise(())
        self.fields: list[QLineEdit | Picker[int]] = []
        self._names: list[Label] = []
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(4)
        self.task, self._how = Label(role="strong"), Label(role="hint")
        self.hint, self.wrong, self.right = Label(), Label(role="fault"), Label(role="done")
        self.check_button = button(_("Check"), self.check, role="primary")
        self.hint_button = button(_("Hint"), self.hint_wanted.emit)
        self.show_button = button(_("Show me"), self.answer_wanted.emit)
        self.buttons = row(self.check_button, self.hint_button, self.show_button, STRETCH)
        parts = (self.right, self.task, self._grid, self._how, self.hint, self.wrong, self.buttons)
        self.setLayout(column(*parts, spacing=6))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def ask(self, exercise: Exercise, with_focus: bool = True) -> None:
        before, self.exercise = self.exercise, exercise
        self.task.say(exercise.task)
        self._how.say(instruction(exercise))
        self.check_button.setVisible(bool(exercise.blanks))
        if list(before.blanks) != list(exercise.blanks):
            self._lay_out()
            if with_focus:
                self.focus()

    def clear(self) -> None:
        self.ask(Exercise(()), with_focus=False)
        self.hint.say("")
        self.tell(None)

    def _lay_out(self) -> None:
        for old in (*self._names, *self.fields):
            self._grid.removeWidget(old)
            old.hide()
            old.deleteLater()
        blanks = self.exercise.blanks
        room = _SHORT_NAME * self._preferences.choices.type_size
        short = all(self.fontMetrics().horizontalAdvance(each.name) <= room for each in blanks)
        self._names = [Label(blank.name, wrap=not short) for blank in blanks]
        self.fields = list(map(self._field, blanks))
        across = 2 if short and len(blanks) > 4 else 1
        for place, pair in enumerate(zip(self._names, self.fields, strict=True)):
            for side, widget in enumerate(pair):
                self._grid.addWidget(widget, place // across, 2 * (place % across) + side)
        for side, stretch in enumerate((0, 1, 0, across - 1) if short else (3, 2, 0, 0)):
            self._grid.setColumnStretch(side, stretch)
        order = [*self.fields, self.check_button, self.hint_button, self.show_button]
        for first, second in itertools.pairwise(order):
            self.setTabOrder(first, second)
        self.wrong.say("")

    def _field(self, blank: Blank) -> QLineEdit | Picker[int]:
        if blank.options:
            picker: Picker[int] = Picker(blank.name, lambda _option: self._unmark())
            picker.show_pick(dict(enumerate([_("choose"), *blank.options], -1)), -1)
            return picker
        field = QLineEdit(maxLength=_LONGEST_NUMBER)
        field.setAccessibleName(blank.name)
        field.textEdited.connect(self._unmark)
        return field

    @property
    def texts(self) -> list[str]:
        return [
            field.text()
            if isinstance(field, QLineEdit)
            else str(field.currentIndex() - 1) * (field.currentIndex() > 0)
            for field in self.fields
        ]

    def focus(self) -> None:
        (self.fields[0] if self.fields else self.show_button).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter goes on to the next empty blank, and checks after the last."""
        place = next((at for at, field in enumerate(self.fields) if field.hasFocus()), None)
        if place is None or event.key() not in ENTER_KEYS:
            super().keyPressEvent(event)
            return
        empty = [later for later, text in enumerate(self.texts) if later > place and not text]
        if empty:
            self.fields[empty[0]].setFocus()
        else:
            self.check()

    def check(self) -> None:
        verdict = check(self.exercise, self.texts)
        self.tell(verdict)
        self.checked.emit(verdict)

    def fill_in(self) -> None:
        digits = self._preferences.working_digits
        for field, text in zip(self.fields, answers(self.exercise, digits), strict=True):
            if isinstance(field, QLineEdit):
                field.setText(text)
            else:
                field.setCurrentIndex(int(text) + 1)
        self.tell(None)

    def _unmark(self) -> None:
        for name, field, blank in zip(self._names, self.fields, self.exercise.blanks, strict=True):
            name.setText(blank.name)
            set_look(field, "wrong", False)

    def tell(self, verdict: Verdict | None) -> None:
        self._unmark()
        self.right.say(f"✓ {verdict.text}" if verdict and verdict.right else "")
        self.wrong.say(verdict.text if verdict and not verdict.right else "")
        if verdict and verdict.place is not None:
            name, field = self._names[verdict.place], self.fields[verdict.place]
            name.setText(f"✗ {name.text()}")
            set_look(field, "wrong", True)
            field.setFocus()
            if isinstance(field, QLineEdit):
                field.selectAll()
