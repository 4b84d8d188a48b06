"""The editor of a real variable: its dimension, and the value observed."""

from PySide6.QtWidgets import QSpinBox, QWidget

from pgmstudio.gui.editors.matrix_field import MatrixField
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import Label, row, show_value
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.evidence import real
from pgmstudio.model.gaussian_edits import set_dimension
from pgmstudio.model.limits import MAX_DIMENSION
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable


class DimensionBox(QSpinBox):
    def __init__(self, session: Session) -> None:
        super().__init__(minimum=1, maximum=MAX_DIMENSION)
        self._session, self._variable = session, Variable(0, "x")
        self.setKeyboardTracking(False)
        self.valueChanged.connect(self._resize)

    def show_variable(self, variable: Variable) -> None:
        self._variable = variable
        self.setAccessibleName(_("Dimension of {name}").format(name=variable.name))
        show_value(self, variable.dimension)

    def _resize(self, dimension: int) -> None:
        id = self._variable.id
        if id in self._session.source.model.variable_by_id:
            self._session.long_edit(
                _("Change dimension"), lambda d, _watch: set_dimension(d, id, dimension)
            )
        self.show_variable(self._variable)


class RealVariableEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._id = session, 0
        self.dimension = DimensionBox(session)
        self.value = MatrixField(session, _("Observed value"))
        self.value.lines.setPlaceholderText(_("none"))
        self._observed = Label(_("Observed"), wrap=False)
        self.setLayout(
            row(Label(_("Dimension"), wrap=False), self.dimension, self._observed, self.value)
        )
        session.changed.connect(self._show_value)

    def show_variable(self, variable: Variable | None, selected: int | None) -> None:
        """`selected` is the copy of the variable that a value would go to, if there is just one."""
        self.setVisible(bool(variable and variable.dimension))
        if variable and variable.dimension:
            self.dimension.show_variable(variable)
        self._id = -1 if selected is None else selected
        self._show_value()

    def _show_value(self) -> None:
        id, variable = self._id, self._session.model.variable_by_id.get(self._id)
        for part in (self._observed, self.value):
            part.setVisible(variable is not None)
        if not (variable and variable.dimension):
            return
        finding = self._session.source.findings.get(id)

        def observe(source: Document, numbers: Floats) -> Document:
            forced = bool(finding and finding.forced)
            return source.with_finding(id, real(variable, numbers)._replace(forced=forced))

        self.value.show_numbers(
            finding.value if finding else (),
            observe,
            lambda source: source.with_finding(id, None),
            variable.dimension,
        )
