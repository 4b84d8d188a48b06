"""Enumeration: the joint, a row at a time."""

from collections.abc import Callable

from pgmstudio.explain.enumerating import EnumerationNarrator
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Notation
from pgmstudio.gui.activities.steps.methods.method import Method
from pgmstudio.gui.activities.steps.methods.query_choice import QueryChoice
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import form, framed
from pgmstudio.i18n import N_, _
from pgmstudio.inference.traces.enumerating import EnumerationTrace
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch


class Enumeration(Method[EnumerationNarrator]):
    title, details_title = N_("Enumeration"), N_("Joint")

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.query = QueryChoice(lambda: self.changed.emit(None), by_default=True)
        self.setup = framed(form({_("Ask about"): self.query}))

    def remembered(self) -> Remembered:
        yield from self.query.remembered()

    def start_afresh(self) -> None:
        self.query.chosen = None

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], EnumerationNarrator]:
        query = self.query.query(document)
        return lambda watch: EnumerationNarrator(
            EnumerationTrace(document.model, document.findings, arithmetic, query, watch)
        )

    def marks(
        self,
        narrator: EnumerationNarrator,
        position: int,
        explanation: Explanation,
        notation: Notation,
    ) -> Marks:
        trace = narrator.trace
        in_rows = 0 < position <= trace.rows
        return Marks(
            chosen=narrator.rows(notation).states(position - 1)
            if in_rows
            else trace.decided_at(position),
            fills=dict.fromkeys(trace.query, Tone.THIRD),
            legend=[Key("fill", Tone.THIRD, _("asked about"))] if trace.query else [],
        )
