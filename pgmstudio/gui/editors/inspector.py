"""The editor of whatever is selected: a variable with its table, a factor, or the document."""

from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from pgmstudio.explain.summary import edit_hint, model_summary
from pgmstudio.explain.text import Span, factor_symbol
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.editors.states import StateChips
from pgmstudio.gui.editors.table import TableEditor
from pgmstudio.gui.widgets.basics import (
    FormulaLabel,
    Label,
    button,
    column,
    framed,
    literal,
    row,
    tool_button,
    tooltip,
)
from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind
from pgmstudio.model.selection import Selection
from pgmstudio.model.variable import Variable


class Inspector(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        session, preferences = commands.session, commands.canvas.preferences
        self._session, self._preferences = session, preferences
        self._choices: list[Factor] = []
        self._preferred: int | None = None
        self.heading = Field(session, _("Name"), "heading")
        self.second = Field(session, _("Label"), "muted")
        self.second.setMaximumWidth(130)
        self.states = StateChips(session)
        self.add_state = tool_button(_("+ State"), self.states.add, "link")
        self._states_row = framed(row(self.states, self.add_state, spacing=0))
        self._formula = FormulaLabel()
        self.factor_choice = QComboBox()
        self.factor_choice.setAccessibleName(_("Potential to edit"))
        self.factor_choice.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.factor_choice.activated.connect(self._prefer)
        self.editor = TableEditor(session, preferences, self.states)
        self._summary, self._hint = Label(), Label(role="muted")
        self.add_potential = button(_("Add a potential"), commands.add_factor)
        parts = (
            self._states_row,
            self._formula,
            self.factor_choice,
            self.editor,
            self._summary,
            self._hint,
        )
        self.setLayout(
            column(row(self.heading, self.second), *parts, self.add_potential, spacing=5)
        )
        session.changed.connect(self._follow)
        session.selection_changed.connect(self.refresh)
        preferences.changed.connect(self.refresh)
        self.refresh()

    def _follow(self, before: Document) -> None:
        now = self._session.document
        if before.model is not now.model or (before.title, before.description) != (
            now.title,
            now.description,
        ):
            self.refresh()

    def _subject(self) -> tuple[Variable | None, list[Factor]]:
        """The variable to edit, if any, and the factors on offer."""
        model, selection = self._session.model, self._session.selection
        if selection.size != 1 or selection.notes:
            return None, []
        key = selection.nodes[0] if selection.nodes else selection.edges[0][0]
        if key < 0:
            return None, []
        if factor := model.factor_by_id.get(key):
            return factor.child, [factor]
        if model.directed:
            cpt = model.cpt_of[selection.edges[0][1] if selection.edges else key]
            return cpt.child, [cpt]
        ends = set(selection.edges[0] if selection.edges else selection.nodes)
        factors = sorted(
            (f for f in model.factors_of[key] if ends <= set(f.ids)), key=lambda f: len(f.ids)
        )
        return (None if selection.edges else model.variable_by_id[key]), factors

    def refresh(self) -> None:
        session = self._session
        variable, self._choices = self._subject()
        ids = [factor.id for factor in self._choices]
        index = ids.index(self._preferred) if self._preferred in ids else 0
        factor = self._choices[index] if ids else None
        self._show_names(variable, factor)
        self._states_row.setVisible(variable is not None)
        if variable:
            self.states.show_variable(variable)
        self.factor_choice.clear()
        self.factor_choice.addItems([factor_symbol(each) for each in self._choices])
        self.factor_choice.setCurrentIndex(index)
        self.factor_choice.setVisible(len(ids) > 1)
        self._formula.write(
            [Span(factor_symbol(factor))] if factor and len(ids) == 1 else [],
            self._preferences.theme,
        )
        self.editor.setVisible(factor is not None)
        if factor:
            self.editor.show_factor(factor)
        else:
            self.editor.table.factor = None
        self._summary.say("" if variable or factor else model_summary(session.document))
        self._hint.say(
            edit_hint(session.model, session.selection) if not factor or not factor.ids else ""
        )
        chosen = session.selection.variables(session.model)
        self.add_potential.setVisible(bool(chosen) and not session.model.directed)
        markov = session.model.kind is Kind.MARKOV_NETWORK
        self.add_potential.setText(
            _("Add a potential on the selection") if markov else _("Add a factor on the selection")
        )

    def _show_names(self, variable: Variable | None, factor: Factor | None) -> None:
        session = self._session

        def show(field: Field, owner: Variable, part: str) -> None:
            field.show_text(
                getattr(owner, part),
                lambda text: session.edit_model(
                    _("Rename"), lambda m: edits.retitle(m, owner.id, part, text)
                ),
            )

        self.second.setVisible(variable is not None)
        self.heading.setPlaceholderText(_("Name") if variable or factor else _("Untitled"))
        if variable:
            show(self.heading, variable, "label" if variable.label else "name")
            show(self.second, variable, "name" if variable.label else "label")
            self.second.setPlaceholderText(_("add a label"))
            self.second.setToolTip(
                tooltip(
                    _("The name, used in formulas, files and scripts.")
                    if variable.label
                    else _(
                        "A longer title for the card. The name stays in formulas, files and "
                        "scripts."
                    )
                )
            )
        elif factor:
            self.heading.show_text(
                factor.name,
                lambda text: session.edit_model(
                    _("Rename"), lambda m: edits.rename_factor(m, factor.id, text)
                ),
            )
        else:
            self.heading.show_text(
                session.document.title,
                lambda text: session.edit(_("Rename"), lambda d: replace(d, title=text)),
            )

    def _prefer(self, index: int) -> None:
        self._preferred = self._choices[index].id
        self.refresh()

    def has_table(self) -> bool:
        return bool(self._choices)

    def fill_menu(self, menu: QMenu) -> None:
        variable, factors = self._subject()
        if factors:
            self.editor.fill_menu(menu)
            menu.addSeparator()
        if variable:
            for index, state in enumerate(variable.states[:30]):
                title = _("State “{state}”").format(state=literal(state))
                self.states.fill_menu(menu.addMenu(title), index)
        if menu.isEmpty():
            menu.addAction(_("Select one node first")).setEnabled(False)

    def edit_row(self, factor_id: int, row: int) -> None:
        factor = self._session.model.factor_by_id[factor_id]
        self._session.select(Selection((factor.child.id if factor.child else factor.id,)))
        self.editor.view.go_to(row)
