"""What stepping any decoder has: its notation, its iterations and the word that it got."""

from typing import TypeVar

from PySide6.QtWidgets import QWidget

from pgmstudio.gui.activities.codes.retransmitting import change_decoder, flip
from pgmstudio.gui.activities.walkthrough import Story, Walkthrough
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column, form, framed, spin_box
from pgmstudio.gui.widgets.bits import Word
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.codes.code import MAX_ITERATIONS

_Story = TypeVar("_Story", bound=Story)


class DecoderSteps(Walkthrough[_Story]):
    def __init__(self, studio: Studio, iterations_title: str) -> None:
        super().__init__(studio)
        self.ratios = Segments(
            _("Messages as"),
            {False: _("Probabilities"), True: _("Log ratios")},
            lambda _ratios: self.refresh(),
        )
        self.iterations = spin_box(
            iterations_title, 1, MAX_ITERATIONS, 1, lambda count: self.decode_by("", count)
        )
        self.received = Word(studio.preferences, _("Received"), lambda at: flip(self.session, at))

    def setup_page(self, *fields: QWidget) -> QWidget:
        self.form = form({field.accessibleName(): field for field in fields})
        hint = _(
            "Click a bit to flip it, here or on the graph. Query has the code and the channel."
        )
        start = self.start_buttons()
        return framed(column(self.form, self.received, Label(hint, "muted"), start, spacing=10))

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield "log-ratios", self.ratios

    def decode_by(self, name: str, iterations: int = 0) -> None:
        change_decoder(self.session, name, iterations)
