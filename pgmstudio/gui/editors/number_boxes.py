"""Boxes for the numbers that set up a run. `on_change` hears a typed one once it is finished."""

from collections.abc import Callable
from typing import TypeAlias

from PySide6.QtWidgets import QDoubleSpinBox, QSpinBox

from pgmstudio.gui.widgets.basics import spin_box
from pgmstudio.i18n import _

OnChange: TypeAlias = Callable[[], object]

MOST_IN_A_BOX = 2**31 - 1


def whole_box(
    least: int, most: int, value: int, on_change: OnChange, special: str = ""
) -> QSpinBox:
    """`special` is shown in place of the least value."""
    box = spin_box("", least, most, value, lambda _value: on_change())
    box.setSpecialValueText(special)
    return box


def seed_box(value: int, on_change: OnChange) -> QSpinBox:
    return spin_box(_("Seed"), 0, MOST_IN_A_BOX, value, lambda _value: on_change())


def grouped_box(
    name: str, least: int, most: int, value: int, suffix: str = "", least_width: int = 0
) -> QSpinBox:
    """Its thousands are parted."""
    box = spin_box(name, least, most, value)
    box.setSuffix(suffix)
    box.setGroupSeparatorShown(True)
    box.setMinimumWidth(least_width)
    return box


def real_box(
    least: float, value: float, on_change: OnChange, most: float = 1e6, decimals: int = 2
) -> QDoubleSpinBox:
    box = QDoubleSpinBox(decimals=decimals, minimum=least, maximum=most, value=value)
    box.setKeyboardTracking(False)
    box.valueChanged.connect(lambda: on_change())
    return box
