"""The choices for sampling data from the model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QSpinBox, QWidget

from pgmstudio.gui.editors.number_boxes import grouped_box
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, form, row
from pgmstudio.gui.widgets.picker import Checklist
from pgmstudio.i18n import _
from pgmstudio.learning.drawing import MAX_SEQUENCES, sampled
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.sheet import MAX_ROWS
from pgmstudio.model.watch import Watch


class SamplingForm(QWidget):
    def __init__(
        self, session: Session, load: Callable[[Callable[[Watch], Dataset]], None]
    ) -> None:
        super().__init__()
        self._session, self._load = session, load
        self.unseen: set[int] = set()
        self.rows = grouped_box(_("Rows"), 1, MAX_ROWS, 1000)
        self.rows.setStepType(QSpinBox.StepType.AdaptiveDecimalStepType)
        self.sequences = grouped_box(_("Sequences"), 1, MAX_SEQUENCES, 1)
        self.seed = grouped_box(_("Seed"), 0, 999_999, 1)
        self.share = grouped_box(_("Share of values to hide"), 0, 99, 0, _("% at random"))
        self.variables = Checklist(_("Variables to hide"), self._tick)
        self._form = form(
            {
                _("Rows"): self.rows,
                _("Sequences"): self.sequences,
                _("Seed"): self.seed,
                _("Hide values"): self.share,
            }
        )
        self._about = Label(role="hint")
        self.draw = button(_("Draw the sample"), self._draw, role="primary")
        hiding = Label(_("Hide whole variables"))
        parts = self._form, hiding, self.variables, self._about, row(self.draw, STRETCH)
        self.setLayout(column(Label(_("Sample from this model"), "strong"), *parts, spacing=6))

    def _tick(self, id: int, ticked: bool) -> None:
        self.unseen = self.unseen | {id} if ticked else self.unseen - {id}
        self.refresh()

    def refresh(self) -> None:
        source = self._session.source
        self._form.setRowVisible(self.sequences, bool(source.slices))
        names = {id: variable.name for id, variable in source.model.variable_by_id.items()}
        self.variables.show_ticks(names, self.unseen)
        about = _("Findings are not used. The model is kept, to compare with what is learnt.")
        timed = _("A row is a time step, and each sequence has that many.") + " "
        self._about.say(timed + about if source.slices else about)

    def _draw(self) -> None:
        source = self._session.source
        hidden = [name for name, variable in source.variables.items() if variable.id in self.unseen]
        count = self.sequences.value() if source.slices else 1
        choices = self.rows.value(), self.seed.value(), self.share.value() / 100, hidden, count
        self._load(partial(sampled, source, *choices))
