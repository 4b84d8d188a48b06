"""The small controls that the topics of Learn share."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox, QListView

from pgmstudio.gui.editors.number_boxes import OnChange
from pgmstudio.gui.widgets.basics import tool_button
from pgmstudio.gui.widgets.grid import Cell, Sheet, SheetModel
from pgmstudio.i18n import _


class LongList(QComboBox):
    """A drop-down list whose entries are named only when seen, and do not widen it."""

    def __init__(self, name: str, on_pick: Callable[[int], object]) -> None:
        super().__init__()
        self._entries = SheetModel()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setView(QListView(uniformItemSizes=True))
        self.setModel(self._entries)
        self.activated.connect(on_pick)

    def show_entries(self, count: int, title: Callable[[int], str], current: int) -> None:
        self._entries.show_sheet(Sheet([Cell("")], count, lambda row, _column: Cell(title(row))))
        self.setCurrentIndex(current)
        self.update()


class MoreChoices:
    """A `link` that folds the rare rows of a form in and out."""

    def __init__(self, on_change: OnChange) -> None:
        self.unfolded, self._on_change = False, on_change
        self.link = tool_button(_("More choices"), self._toggle, "link")

    def _toggle(self) -> None:
        self.unfolded = not self.unfolded
        self.link.setText(_("Fewer choices") if self.unfolded else _("More choices"))
        self.link.setAccessibleName(self.link.text())
        self._on_change()
