"""The switch between a table, a noisy-OR or noisy-MAX, and a deterministic function."""

from collections.abc import Callable

from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import tooltip
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.decomposition import tabulated
from pgmstudio.model.factor import Factor
from pgmstudio.model.limits import table_size
from pgmstudio.model.model import Model
from pgmstudio.model.noisy import Deterministic, NoisyMax
from pgmstudio.model.noisy_edits import as_deterministic, as_noisy_max
from pgmstudio.model.table import Table

_CONVERTERS: dict[type, Callable[[Factor], Factor]] = {
    Table: tabulated,
    NoisyMax: as_noisy_max,
    Deterministic: as_deterministic,
}


class DefinitionSwitch(Segments[type]):
    def __init__(self, session: Session) -> None:
        titles = {Table: _("Table"), NoisyMax: _("Noisy-OR"), Deterministic: _("Deterministic")}
        super().__init__(_("Define this node by"), titles, self._convert)
        self._session, self._id = session, 0
        tips = {
            Table: _("A distribution for each combination of the parents' states."),
            NoisyMax: _("Each parent is a cause that acts on its own, so few numbers are needed."),
            Deterministic: _("The parents' states decide this node's state."),
        }
        for kind, tip in tips.items():
            self.buttons[kind].setToolTip(tooltip(tip))

    def show_factor(self, factor: Factor | None) -> None:
        self.setVisible(factor is not None and factor.conditional)
        if factor and factor.conditional:
            self._id = factor.id
            self.show_choice(type(factor.kind))
            text = _("Noisy-OR") if factor.shape[-1] == 2 else _("Noisy-MAX")
            self.buttons[NoisyMax].setText(text)
            self.buttons[NoisyMax].setAccessibleName(text)

    def _convert(self, kind: type) -> None:
        def converted(model: Model) -> Model:
            factor = model.factor_by_id[self._id]
            if type(factor.kind) is kind:
                return model
            table_size(factor.shape, factor.title)
            return model.with_factor(_CONVERTERS[kind](factor))

        self._session.finishing_input.emit()
        self._session.long_edit_tables(_("Change definition"), converted)
        self.show_factor(self._session.source.all_tables.factor_by_id[self._id])
