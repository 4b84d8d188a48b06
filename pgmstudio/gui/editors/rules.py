"""Editors for factors that a rule defines, by the rule's own few parameters."""

from pgmstudio.explain.text import pretty
from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.gui.editors.deterministic import DeterministicEditor
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.editors.noisy import NoisyEditor
from pgmstudio.gui.editors.rule_editor import RuleEditor
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import Label, column, row
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.factor import Factor
from pgmstudio.model.noisy import Deterministic, NoisyMax
from pgmstudio.model.rules import Equality, Observation, Parity, Rule


class ConstraintEditor(RuleEditor):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, preferences)
        self._meaning = Label(role="muted")
        self.setLayout(column(self._meaning))

    def show_factor(self, factor: Factor) -> None:
        equal = isinstance(factor.kind, Equality)
        self._meaning.say(
            _("Equality: 1 if all its variables agree, otherwise 0.")
            if equal
            else _("Even parity: 1 if an even number of its bits are 1, otherwise 0.")
        )


class ObservationEditor(RuleEditor):
    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, preferences)
        self._id = 0
        self.state: Picker[int] = Picker(_("State seen"), self._see)
        self.reliability = Field(session, _("Reliability"))
        self.reliability.setMaximumWidth(80)
        self.setLayout(
            row(
                Label(_("Seen"), wrap=False),
                self.state,
                Label(_("with reliability"), wrap=False),
                self.reliability,
            )
        )

    def _see(self, state: int) -> None:
        self.session.edit_tables(
            _("Change observation"), lambda model: edits.set_rule(model, self._id, state=state)
        )

    def show_factor(self, factor: Factor) -> None:
        rule, self._id = factor.kind, factor.id
        assert isinstance(rule, Observation)
        self.state.show_pick(
            dict(enumerate(map(pretty, factor.variables[0].states))) if factor.variables else {},
            rule.state,
        )

        def commit(text: str) -> bool:
            return self.session.edit_tables(
                _("Change observation"),
                lambda model: edits.set_rule(model, factor.id, reliability=read_number(text)),
            )

        self.reliability.show_text(f"{rule.reliability:.15g}", commit)


RULE_EDITORS: dict[type[Rule], type[RuleEditor]] = {
    Equality: ConstraintEditor,
    Parity: ConstraintEditor,
    Observation: ObservationEditor,
    NoisyMax: NoisyEditor,
    Deterministic: DeterministicEditor,
}
