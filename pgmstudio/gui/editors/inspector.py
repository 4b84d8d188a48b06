"""The editor of whatever is selected: a variable with its table, a factor, or the document."""

from dataclasses import replace

from PySide6.QtWidgets import QMenu, QWidget

from pgmstudio.explain.gaussians.nodes import node_equation
from pgmstudio.explain.numbers import count_text
from pgmstudio.explain.summary import edit_hint, model_summary, sharing_note
from pgmstudio.explain.text import Span, factor_symbol
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.editors.definition_switch import DefinitionSwitch
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.editors.frames import FrameEditor
from pgmstudio.gui.editors.gaussian_node import GaussianNodeEditor
from pgmstudio.gui.editors.gaussian_variable import RealVariableEditor
from pgmstudio.gui.editors.rules import RULE_EDITORS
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
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.factor import Factor
from pgmstudio.model.gaussian import GaussianRule
from pgmstudio.model.ids import copy_id, copy_number, template_of
from pgmstudio.model.rules import Rule
from pgmstudio.model.selection import Selection
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable

_LARGEST_BUILT = 2**16


class Inspector(QWidget):
    def __init__(self, commands: Commands, only_slices: bool = False) -> None:
        super().__init__()
        self._only_slices, self._had_slices = only_slices, True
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
        self._formula, self._sharing = FormulaLabel(), Label(role="hint")
        self.factor_choice = Picker[int](_("Potential to edit"), self._prefer)
        self.editor = TableEditor(session, preferences, self.states)
        self._summary, self._hint = Label(), Label(role="muted")
        self.add_potential = button(_("Add a potential"), commands.add_factor)
        self._commands, self.frame_editor = commands, FrameEditor(commands)
        self.rule_editors = {
            kind: kind(session, preferences) for kind in dict.fromkeys(RULE_EDITORS.values())
        }
        self.definition, self._table_note = DefinitionSwitch(session), Label(role="muted")
        self.real_variable, self.real_node = (
            RealVariableEditor(session),
            GaussianNodeEditor(session),
        )
        parts = (
            self._states_row,
            self.real_variable,
            self.frame_editor,
            self._formula,
            self._sharing,
            self.factor_choice,
            self.real_node,
            self.definition,
            *self.rule_editors.values(),
            self._table_note,
            self.editor,
            self._summary,
            self._hint,
        )
        self.setLayout(
            column(row(self.heading, self.second), *parts, self.add_potential, spacing=5)
        )
        session.changed.connect(self._follow)
        session.selection_changed.connect(self.editor.view.finish_typing)
        session.selection_changed.connect(self.refresh)
        preferences.changed.connect(self.refresh)
        self.refresh()

    def _follow(self, before: Document) -> None:
        was, now = self._shown, self._session.source
        if (
            was.model is not now.model
            or before.model is not self._session.model
            or (was.title, was.frames, was.style) != (now.title, now.frames, now.style)
        ):
            self.refresh()

    def _frame(self) -> int | None:
        nodes = self._session.selection.nodes
        return nodes[0] if len(nodes) == 1 and nodes[0] in self._session.source.frames else None

    def _subject(self) -> tuple[Variable | None, list[Factor]]:
        """The variable to edit, if any, and the factors on offer. Copies are their template."""
        model, selection = self._session.source.model, self._session.selection
        if selection.size != 1 or selection.notes:
            return None, []
        keys = [*map(template_of, selection.nodes or selection.edges[0])]
        if self._session.source.slices:
            return self._sliced_subject()
        if factor := model.factor_by_id.get(keys[0]):
            return factor.child, [factor]
        if not model.variable_by_id.keys() >= set(keys):
            return None, []
        own = (
            [model.cpt_of[keys[-1]]]
            if model.has_arrows and (len(keys) == 1 or keys[0] in model.parents[keys[1]])
            else []
        )
        potentials = (
            f for f in model.factors_of[keys[0]] if set(keys) <= set(f.ids) and not f.conditional
        )
        variable = model.variable_by_id[keys[-1]] if own or len(keys) == 1 else None
        return variable, own + sorted(potentials, key=lambda f: len(f.ids))

    def _sliced_subject(self) -> tuple[Variable | None, list[Factor]]:
        """The table that the selected copy shares with those of other time slices."""
        source, selection = self._session.source, self._session.selection
        first, *_rest, last = 2 * (selection.nodes or selection.edges[0])
        table = self._session.model.factor_by_id.get(first)
        copy = table.ids[-1] if table else last
        variable = source.model.variable_by_id.get(template_of(copy))
        if variable is None or source.slices is None:
            return None, []
        return variable, [source.slices.table_at(source.model, variable.id, copy_number(copy))]

    def _is_real(self, factor: Factor) -> bool:
        if factor.variables:
            return bool(factor.variables[0].dimension)
        return isinstance(factor.kind, GaussianRule) or self._session.source.is_gaussian

    def _show_numbers(self, factor: Factor | None) -> None:
        """A rule's own editor stands above its table, which only a small rule has built."""
        real = factor is not None and self._is_real(factor)
        self.real_node.show_factor(factor if real else None)
        factor = None if real else factor
        wanted = (
            RULE_EDITORS.get(type(factor.kind))
            if factor and isinstance(factor.kind, Rule)
            else None
        )
        for kind, editor in self.rule_editors.items():
            editor.setVisible(kind is wanted)
            if factor and kind is wanted:
                editor.show_factor(factor)
        self.definition.show_factor(factor)
        self._table_note.say(
            _("The full table is not shown: it would have {count} numbers.").format(
                count=count_text(factor.size)
            )
            if factor and wanted and factor.size > _LARGEST_BUILT
            else ""
        )
        if factor and not isinstance(factor.kind, Table):
            try:
                factor = (
                    factor if factor.size <= _LARGEST_BUILT and factor.kind.entries.size else None
                )
            except Error:
                factor = None
        self.editor.setVisible(factor is not None)
        if factor:
            self.editor.show_factor(factor)
        else:
            self.editor.table.factor = None

    def refresh(self) -> None:
        session, frame = self._session, self._frame()
        if self._only_slices and not (session.source.slices or self._had_slices):
            return
        self._had_slices = bool(session.source.slices)
        self._shown = session.source
        variable, self._choices = self._subject()
        self.variable = variable
        if frame in session.model.factor_by_id and frame is not None:
            self._choices = [session.model.factor_by_id[frame]]
        preferred = (each for each in self._choices if each.id == self._preferred)
        factor = next(preferred, self._choices[0] if self._choices else None)
        self._show_names(variable, factor)
        self.frame_editor.setVisible(frame is not None)
        if frame is not None:
            self.frame_editor.show_frame(frame)
            self.heading.show_text(
                session.source.frames[frame].name,
                lambda name: self._commands.change_frame(frame, name=name),
            )
        self._states_row.setVisible(bool(variable and variable.states))
        chosen = session.selection.variables(session.model)
        is_one_copy = len(chosen) == 1 and not session.folded
        self.real_variable.show_variable(variable, chosen[0].id if is_one_copy else None)
        if variable and variable.states:
            self.states.show_variable(variable)
        titles = {each.id: factor_symbol(each) for each in self._choices}
        self.factor_choice.show_pick(titles, self._preferred)
        self.factor_choice.setVisible(len(titles) > 1)
        formula = factor_symbol(factor) if factor and len(titles) == 1 else ""
        formula = node_equation(factor) if factor and self._is_real(factor) else formula
        self._formula.write([Span(formula)] * bool(formula), self._preferences.theme)
        self._sharing.say(sharing_note(session.source, factor) if factor else "")
        self._show_numbers(factor)
        self._summary.say(
            "" if variable or factor or frame is not None else model_summary(session.source)
        )
        self._hint.say(
            edit_hint(session.model, session.selection)
            if frame is None and not (factor and (factor.ids or self._is_real(factor)))
            else ""
        )
        self.add_potential.setVisible(
            bool(chosen) and not (session.model.directed or session.model.is_gaussian)
        )
        markov = not session.model.draws_factors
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

    def _prefer(self, id: int) -> None:
        self._preferred = id
        self.refresh()

    def has_table(self) -> bool:
        return bool(self._choices)

    def fill_menu(self, menu: QMenu) -> None:
        variable, factors = self._subject()
        if factors and self.real_node.isHidden():
            self.editor.fill_menu(menu)
            menu.addSeparator()
        if variable:
            for index, state in enumerate(variable.states[:30]):
                title = _("State “{state}”").format(state=literal(state))
                self.states.fill_menu(menu.addMenu(title), index)
        if menu.isEmpty():
            menu.addAction(_("Select one node that has a table")).setEnabled(False)

    def edit_row(self, factor_id: int, row: int) -> None:
        source = self._session.source
        factor = source.all_tables.factor_by_id.get(
            template_of(factor_id), self._session.model.factor_by_id.get(factor_id)
        )
        if factor is None:
            return
        self._preferred = factor.id
        first = source.slices.sharing(source.model, factor).start if source.slices else 0
        self._session.select(
            Selection((copy_id(factor.child.id, [first]) if factor.child else factor.id,))
        )
        if self.real_node.isHidden():
            self.editor.view.go_to(row)

    def focus_numbers(self) -> None:
        if not self.real_node.isHidden():
            self.real_node.focus_numbers()
        elif self.editor.view.isVisibleTo(self):
            self.editor.view.setFocus()
        elif self.frame_editor.count.isVisibleTo(self):
            self.frame_editor.count.setFocus()
            self.frame_editor.count.selectAll()
