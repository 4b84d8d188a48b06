"""The numbers that a caption quotes, and those that the window shows."""

import re
from fractions import Fraction
from xml.etree import ElementTree

from PySide6.QtWidgets import QComboBox, QLineEdit

from pgmstudio.gui.export.picture import page_of
from pgmstudio.gui.export.svg import svg
from pgmstudio.gui.widgets.grid import Grid

NUMBER = re.compile(r"[−-]?\d+(?:/\d+|(?:,\d{3})*(?:\.\d+)?(?:e-?\d+)?%?)")


def quoted(caption):
    """A single digit would be found anywhere."""
    return {text for text in NUMBER.findall(caption) if len(text) > 1}


def shown(user):
    def visible(kind):
        return (each for each in user.window.findChildren(kind) if each.isVisible())

    texts = [
        user.panel_text.replace(user.window.teaching.lesson.scene.caption, ""),
        *ElementTree.fromstring(svg(page_of(user.canvas))).itertext(),
        *(cell for grid in visible(Grid) for row in user.cells(grid) for cell in row),
        *(cell.text for grid in visible(Grid) for cell in grid.sheet.headings),
        *(str(grid.sheet.rows) for grid in visible(Grid)),
        *map(QComboBox.currentText, visible(QComboBox)),
        *map(QLineEdit.text, visible(QLineEdit)),
    ]
    return set(NUMBER.findall(" ".join(texts)))


def _value(text):
    return Fraction(re.sub("[,%]", "", text.replace("−", "-"))) / (100 if "%" in text else 1)


def _rounding(text):
    places = len(re.search(r"\.(\d+)|$", text)[1] or "")
    return Fraction(1, 2 * 10 ** (places + 2 * ("%" in text))) if places else 0


def agrees(claim, text):
    """A decimal is a rounding of what is shown; a fraction is shown to three places or more."""
    if claim.isdigit():
        return claim == text
    slack = min(_rounding(text), Fraction(1, 2000)) if "/" in claim else _rounding(claim)
    return abs(_value(claim) - _value(text)) <= slack
