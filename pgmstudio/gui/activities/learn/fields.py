"""The small controls that the topics of Learn share."""

from collections.abc import Callable
from typing import TypeAlias

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QListView, QSpinBox

from pgmstudio.gui.widgets.basics import spin_box, tool_button
from pgmstudio.i18n import _

OnChange: TypeAlias = Callable[[], object]


def whole_box(
    least: int, most: int, value: int, on_change: OnChange, special: str = ""
) -> QSpinBox:
    """`special` is shown in place of the least value."""
    box = spin_box("", least, most, value, lambda _value: on_change())
    box.setSpecialValueText(special)
    return box


def real_box(
    least: float, value: float, on_change: OnChange, most: float = 1e6, decimals: int = 2
) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, minimum=least, maximum=most, value=value)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(lambda: on_change())
    return box


def narrow_list(name: str) -> QComboBox:
    """A drop-down list that its longest entry does not widen."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setView(QListView(uniformItemSizes=True))
    return box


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
