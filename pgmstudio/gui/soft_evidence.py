"""A small form on the canvas for typing a variable's likelihoods."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QFormLayout, QFrame, QLineEdit

from pgmstudio.explain.text import pretty
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, framed, row, scrolling
from pgmstudio.i18n import _
from pgmstudio.model.errors import Error
from pgmstudio.model.evidence import soft
from pgmstudio.model.variable import Variable

_MOST_ROWS_IN_VIEW = 8


class SoftEvidence(QFrame):
    def __init__(self, commands: Commands, variable: Variable, at: QPoint) -> None:
        super().__init__(commands.canvas)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._commands, self._variable = commands, variable
        finding = commands.session.document.findings.get(variable.id)
        weights = finding.weights if finding else (1.0,) * len(variable.states)
        self.fields = [QLineEdit(f"{weight:.15g}") for weight in weights]
        form = QFormLayout()
        for state, field in zip(variable.states, self.fields, strict=True):
            field.setAccessibleName(state)
            field.returnPressed.connect(self._apply)
            form.addRow(Label(pretty(state)[:24], wrap=False), field)
        self.fault = Label(role="fault")
        layout = column(
            Label(_("Soft evidence on {name}").format(name=pretty(variable.title)), "strong"),
            Label(
                _(
                    "How likely is what you saw, in each state? Only the ratios affect the "
                    "marginals."
                ),
                "hint",
            ),
            scrolling(framed(form)) if len(weights) > _MOST_ROWS_IN_VIEW else form,
            self.fault,
            row(
                STRETCH,
                button(_("Cancel"), self.close),
                button(_("Apply"), self._apply, role="primary"),
            ),
        )
        layout.setContentsMargins(12, 10, 12, 10)
        self.setLayout(layout)
        self.setFixedWidth(round(290 * commands.canvas.preferences.type_scale))
        self.adjustSize()
        room = commands.canvas.size() - self.size()
        self.move(max(0, min(at.x(), room.width() - 6)), max(0, min(at.y(), room.height() - 60)))
        commands.session.changed.connect(self.close)
        commands.session.selection_changed.connect(self.close)
        self.show()
        self.fields[0].setFocus()
        self.fields[0].selectAll()

    def _apply(self) -> None:
        try:
            finding = soft(self._variable, [read_number(field.text()) for field in self.fields])
        except Error as error:
            self.fault.say(str(error))
            self.adjustSize()
            return
        self._commands.set_finding(
            self._variable.id, None if set(finding.weights) == {1} else finding
        )
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.isAncestorOf(QApplication.focusWidget() or self):
            self._commands.canvas.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.close()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on the form must not reach the canvas behind it."""
