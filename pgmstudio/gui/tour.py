"""A first minute: one hint at a time on the canvas, each giving way when it has been followed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QWidget

from pgmstudio.explain.text import pretty
from pgmstudio.gui.focus import Ring
from pgmstudio.gui.widgets.basics import STRETCH, Label, column, row, tool_button
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import Table

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window

_WIDTH, _MARGIN, _ABOVE_LEGEND = 340, 14, 36
_STEPS_TO_TAKE = 3


class Hint(NamedTuple):
    title: str
    text: str
    keys: str = ""
    followed: Callable[[], object] = lambda: False
    target: QWidget | None = None


class Tour(QFrame):
    """The hint is the first that the model has not followed, so Undo goes back through them."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window.studio.canvas)
        self._window, self._studio = window, window.studio
        self.setObjectName("tour")
        self.setAccessibleName(_("Tour"))
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.on = self._finished = False
        self.title, self._count = Label(" ", "strong", wrap=False), Label(" ", "hint", wrap=False)
        self.text, self._keys = Label(" "), Label("", "hint")
        self._leave = tool_button(_("Skip the tour"), self._skip, "link")
        self._ring = Ring(window, self._studio.preferences, hint=True)
        layout = column(
            row(self.title, self._count, STRETCH, self._leave), self.text, self._keys, spacing=5
        )
        layout.setContentsMargins(14, 10, 10, 12)
        self.setLayout(layout)
        self.hide()
        self._studio.session.opened.connect(self.stop)
        self._studio.canvas.resized.connect(self.follow)
        self._studio.canvas.marked.connect(self.follow)

    @property
    def was_offered(self) -> bool:
        return self._studio.preferences.settings.kept.toured

    def start(self) -> None:
        if self._window.files.new(lambda: Document(Model(Kind.BAYESIAN_NETWORK))):
            self._window.teaching.present.stop()
            self._studio.preferences.settings.keep(toured=True)
            self.on, self._finished = True, False
            self.show()
            self.follow()

    def stop(self) -> None:
        self.on = False
        self._ring.surround(None)
        self.hide()

    def _skip(self) -> None:
        self._studio.canvas.setFocus()
        self.stop()
        if not self._studio.session.modified:
            self._window.close_model()

    def _hints(self) -> list[Hint]:
        window, session = self._window, self._studio.session
        model, inspector, player = session.model, window.query.inspector, window.player()
        tables = [f for f in model.factors if len(f.ids) > 1 and isinstance(f.kind, Table)]
        name = pretty(model.variable_by_id[tables[0].ids[-1]].title) if tables else ""
        return [
            Hint(
                _("Draw"),
                _("Double-click the empty canvas, type Rain and press Enter."),
                _("By keyboard: Ctrl+Enter."),
                lambda: model.variables,
            ),
            Hint(
                _("Connect"),
                _(
                    "Drag from one of the dots on the card's edge to an empty place. Type Wet and "
                    "press Enter."
                ),
                _("By keyboard: Ctrl+Enter adds Wet, Ctrl+] selects Rain and Ctrl+K connects it."),
                lambda: tables,
            ),
            Hint(
                _("Give it numbers"),
                _(
                    "With {name} selected, click the first number of its table, on the right. "
                    "Type 0.9 and press Enter."
                ).format(name=name),
                _("By keyboard: Ctrl+] until it is selected, then Ctrl+T."),
                lambda: any((each.rows != each.rows[0]).any() for each in tables),
                inspector.editor.view,
            ),
            Hint(
                _("Observe"),
                _("Click “true” on the card {name}, and watch the other card change.").format(
                    name=name
                ),
                _("By keyboard: F4 back to the canvas, then 2 for the second state."),
                lambda: session.document.findings,
            ),
            Hint(
                _("Ask how"),
                _("Click “Step through”, at the top, to see how that was worked out."),
                _("By keyboard: Ctrl+3."),
                lambda: window.stepping.active,
                window.bar.activities.buttons["steps"],
            ),
            Hint(
                _("Step"),
                _("Press → three times. Each step sends a message, which the panel works out."),
                "",
                lambda: player and player.position >= _STEPS_TO_TAKE,
                player.buttons["chevron-right"] if player else None,
            ),
        ]

    def follow(self) -> None:
        if not self.on:
            return
        hints = self._hints()
        place = next((at for at, hint in enumerate(hints) if not hint.followed()), len(hints))
        self._finished |= place == len(hints)
        closing = _("The Examples menu has larger models. F3 finds any command; F1 lists the keys.")
        hint = Hint(_("That is all it takes"), closing) if self._finished else hints[place]
        count = _("{number} of {count}").format(number=place + 1, count=len(hints))
        self.title.say(hint.title)
        self._count.say("" if self._finished else count)
        self.text.say(hint.text)
        self._keys.say(hint.keys)
        self._leave.setText(_("Close") if self._finished else _("Skip the tour"))
        self._leave.setAccessibleName(self._leave.text())
        self.setAccessibleDescription(hint.text)
        self._ring.surround(hint.target)
        self._place()

    def _place(self) -> None:
        canvas = self._studio.canvas
        width = round(_WIDTH * self._studio.preferences.type_scale)
        self.setFixedWidth(min(width, canvas.width() - 2 * _MARGIN))
        self.adjustSize()
        self.move(_MARGIN, canvas.height() - self.height() - _ABOVE_LEGEND)

    def event(self, event: QEvent) -> bool:
        """Its words wrap only once they have their width."""
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest:
            self._place()
        return handled
