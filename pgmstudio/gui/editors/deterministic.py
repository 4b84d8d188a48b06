"""The editor of a deterministic node. Single outcomes are chosen in the table below it."""

import functools

from pgmstudio.gui.editors.rule_editor import RuleEditor
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import Label, framed, row, tool_button, tooltip
from pgmstudio.i18n import _
from pgmstudio.model.factor import Factor
from pgmstudio.model.noisy_edits import Gate, as_gate


class DeterministicEditor(RuleEditor):
    _factor: Factor

    def __init__(self, session: Session, preferences: Preferences) -> None:
        super().__init__(session, preferences)
        gates = {
            Gate.OR: (_("OR"), _("Present if any parent is.")),
            Gate.AND: (_("AND"), _("Present if every parent is.")),
            Gate.XOR: (_("XOR"), _("Present if an odd number of the parents are.")),
        }
        buttons = row(spacing=0)
        for gate, (text, tip) in gates.items():
            link = tool_button(text, functools.partial(self._fill, text, gate), "link")
            link.setToolTip(tooltip(tip))
            buttons.addWidget(link)
        self._gates = framed(buttons)
        layout = row(Label(_("Click each row's outcome."), "muted"), self._gates)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def show_factor(self, factor: Factor) -> None:
        self._factor = factor
        self._gates.setVisible(bool(factor.parents) and set(factor.shape) == {2})

    def _fill(self, text: str, gate: Gate) -> None:
        self.session.edit_tables(text, lambda model: model.with_factor(as_gate(self._factor, gate)))
