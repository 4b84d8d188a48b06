"""Typing the value of a real variable on the canvas."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from pgmstudio.explain.text import symbol
from pgmstudio.formats.typed.arrays import array_text, read_vector
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.i18n import _
from pgmstudio.model.errors import Error
from pgmstudio.model.evidence import Finding, real
from pgmstudio.model.variable import Variable

_Enter = Callable[[int, Finding | None], None]


def ask_value(canvas: Canvas, enter: _Enter, variable: Variable, forced: bool = False) -> None:
    """No text retracts the finding."""
    finding = canvas.session.document.findings.get(variable.id)

    def commit(text: str) -> bool:
        try:
            value = real(variable, read_vector(text, variable.dimension)) if text else None
        except Error as error:
            canvas.session.refused.emit(str(error))
            return False
        enter(variable.id, value and value._replace(forced=forced))
        return True

    canvas.reveal([variable.id])
    canvas.settle()
    item = canvas.figure.nodes.get(variable.id)
    prompt = _("value of {name}") if variable.dimension == 1 else _("{count} values of {name}")
    editor = canvas.type_at(
        around(item.rect.center() if item else canvas.visible_area().center(), 170, 30),
        prompt.format(name=symbol(variable), count=variable.dimension),
        array_text(finding.value) if finding else "",
        commit,
    )
    # An edit from elsewhere may remove or resize the variable.
    canvas.session.changed.connect(editor.close)


def add_value_entries(menu: QMenu, canvas: Canvas, enter: _Enter, variable: Variable) -> None:
    ask = partial(ask_value, canvas, enter, variable)
    menu.addAction(_("Observe a value…"), lambda: ask())
    if canvas.session.model.directed:
        menu.addAction(_("Intervene…"), lambda: ask(forced=True))
