"""The page on which a search for a graph is set up."""

from collections.abc import Mapping

from PySide6.QtWidgets import QWidget

from pgmstudio.gui.activities.learn.more_choices import MoreChoices
from pgmstudio.gui.activities.learn.structure.constraining import Constraining
from pgmstudio.gui.activities.learn.structure.controls import Controls, MissingPicker
from pgmstudio.gui.activities.learn.structure.methods import SHOWN_METHODS
from pgmstudio.gui.editors.number_boxes import OnChange, real_box
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.widgets.basics import STRETCH, Label, check_box, column, form, row
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known


class SearchSetup(QWidget):
    def __init__(self, constraining: Constraining, actions: QWidget, on_change: OnChange) -> None:
        super().__init__()
        self.key = next(iter(SHOWN_METHODS))
        self._on_change, self._constraining = on_change, constraining
        self._gaps = self._placed = False
        self.method = Picker[str](_("Method"), self.choose)
        self.controls = {key: each.controls(on_change) for key, each in SHOWN_METHODS.items()}
        self.missing = MissingPicker(on_change)
        self.pseudo_count = real_box(0, 0, on_change)
        self.pseudo_count.setToolTip(_("Added to every count when the tables are fitted."))
        self.lay_out = check_box(_("Arrange for the learned graph"), on_change)
        self.more = MoreChoices(self._show_rows)
        self.about, self.caveats = Label(role="muted"), Label(role="hint")
        self._form = form({})
        self._add({_("Method"): self.method})
        for controls in self.controls.values():
            self._add(controls.common)
        self._add(
            {
                _("Required"): constraining.fields["required"],
                _("Forbidden"): constraining.fields["forbidden"],
                _("Dragging"): constraining.kind,
                _("Most parents"): constraining.limit,
                _("Missing values"): self.missing,
                _("Layout"): self.lay_out,
            }
        )
        for controls in self.controls.values():
            self._add(controls.rare)
        self._add({_("Pseudo-count"): self.pseudo_count})
        last = row(actions, STRETCH, self.more.link)
        self.setLayout(
            column(self._form, constraining.fault, last, self.caveats, self.about, spacing=6)
        )
        self._show_rows()

    @property
    def current(self) -> Controls:
        return self.controls[self.key]

    def _add(self, rows: Mapping[str, QWidget]) -> None:
        for name, field in rows.items():
            field.setAccessibleName(name)
            self._form.addRow(Label(name, wrap=False), field)

    def remembered(self) -> Remembered:
        yield "method", Choice(self.key, str, self.choose)
        yield from self.current.remembered()
        yield "missing", self.missing
        yield "pseudo-count", self.pseudo_count
        yield "arrange", self.lay_out

    def choose(self, key: str) -> None:
        require_known(key, list(SHOWN_METHODS))
        self.key = key
        self._on_change()

    def follow(self, gaps: bool, placed: bool) -> None:
        """Show the rows that bear on the method, on data with `gaps` and on `placed` variables."""
        self._gaps, self._placed = gaps, placed
        self._show_rows()

    def _show_rows(self) -> None:
        self.method.show_pick({key: _(each.title) for key, each in SHOWN_METHODS.items()}, self.key)
        self.about.say(_(SHOWN_METHODS[self.key].about))
        shown: dict[QWidget, bool] = {
            self.missing: self._gaps,
            self.lay_out: self._placed,
            self._constraining.kind: self._placed,
            self.pseudo_count: self.more.unfolded,
        }
        for controls in self.controls.values():
            for rows, wanted in ((controls.common, True), (controls.rare, self.more.unfolded)):
                for field in rows.values():
                    shown[field] = wanted and controls is self.current and controls.applies(field)
        for field, visible in shown.items():
            self._form.setRowVisible(field, visible)
