"""Forward-backward and Viterbi on the unrolled time slices."""

from collections.abc import Callable
from dataclasses import replace

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.sequences.narrator import SliceNarrator
from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs.diagrams import Diagram, Edge, Node, Shape, drawn_diagram, factor_diagram
from pgmstudio.gui.activities.steps.methods.marking import bubble
from pgmstudio.gui.activities.steps.methods.method import Method
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column, framed
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import N_, _
from pgmstudio.inference.traces.slices import SliceTrace
from pgmstudio.inference.traces.steps import Action, Arithmetic, Origin
from pgmstudio.model.document import Document
from pgmstudio.model.ids import copy_id
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.slices import Link
from pgmstudio.model.watch import Watch

_END = -1


class ForwardBackward(Method[SliceNarrator]):
    """Messages between slices are drawn along the first of the shortest links."""

    title, details_title = N_("Sequence"), N_("Trellis")
    drop_observed = True
    runs_on_source = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.on_factors = Segments(
            _("Drawn as"),
            {False: _("Directed"), True: _("Factor graph")},
            lambda _choice: self.changed.emit(None),
        )
        hint = _("Sum-product is forward-backward. Max-product, max-sum and min-sum are Viterbi.")
        self.setup = framed(column(self.on_factors, Label(hint, "hint")))
        self._scenes = {
            False: Scene(lambda document: self._ended(drawn_diagram(document), document), True),
            True: Scene(lambda document: self._ended(factor_diagram(document), document), True),
        }

    def remembered(self) -> Remembered:
        yield "on-factors", self.on_factors

    @staticmethod
    def applies(source: Document) -> bool:
        return source.slices is not None

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], SliceNarrator]:
        source = self.session.source
        return lambda watch: SliceNarrator(SliceTrace(source, arithmetic, watch))

    def scene(self, position: int | None) -> Scene:
        return self._scenes[self.on_factors.choice]

    @property
    def _link(self) -> Link | None:
        slices = self.session.source.slices
        links = slices.links if slices else ()
        return min(links, key=lambda link: (link.lag, link.parent != link.child), default=None)

    def _ended(self, diagram: Diagram, document: Document) -> Diagram:
        """The last forward message needs somewhere to go."""
        source, link = self.session.source, self._link
        last = copy_id(link.parent, [slices_of(source).length - 1]) if link else None
        if last is None or last not in document.model.variable_by_id:
            return diagram
        return replace(
            diagram,
            nodes=[*diagram.nodes, Node(_END, Shape.CLUSTER, (last,), ("", _("end"), ""))],
            edges=[*diagram.edges, Edge(last, _END, dashed=True, faint=True)],
        )

    def _arc(self, narrator: SliceNarrator, index: int) -> tuple[int, int]:
        """The edge that a step's message travels along, in its direction."""
        trace, link = narrator.trace, self._link
        if link is None:
            return _END, _END
        time, source = trace.time_of(index), trace.source
        ahead = copy_id(link.child, [time + link.lag])
        if time == trace.slices.length - 1:
            ahead = _END
        elif self.on_factors.choice:
            table = trace.slices.table_at(source.model, link.child, time + link.lag)
            ahead = copy_id(table.id, [time + link.lag])
        here = copy_id(link.parent, [time])
        return (ahead, here) if narrator.letter(index) == "β" else (here, ahead)

    def marks(
        self, narrator: SliceNarrator, position: int, explanation: Explanation, notation: Notation
    ) -> Marks:
        trace, sheet = narrator.trace, explanation.worksheet
        sent = (self._arc(narrator, index) for index in trace.sending[:position])
        marks = Marks(
            None if trace.arithmetic.maximises else trace.beliefs_reached(position),
            bars_by_circles=not trace.arithmetic.maximises,
            chosen=trace.decided_at(position),
            sent=dict.fromkeys(sent, Tone.MUTED),
            of_sequence=True,
        )
        if sheet is None:
            return marks
        step, index = sheet.step, position - 1
        named: list[tuple[int, Tone, int | None]] = []
        if step.action is Action.SEND:
            named.append((index, Tone.RESULT, None))
        for heading in sheet.headings:
            term = None if heading.term is None else step.terms[heading.term]
            if term and term.origin is Origin.MESSAGE and term.step is not None:
                named.append((term.step, heading.tone, heading.term))
        messages = [
            bubble(sheet, *self._arc(narrator, sent_at), tone, term)._replace(
                name=narrator.result_symbol(sent_at)
            )
            for sent_at, tone, term in named
        ]
        tone = Tone.CHOSEN if step.action is Action.DECIDE else Tone.RESULT
        return replace(marks, messages=messages, outlines=dict.fromkeys(step.outcome.ids, tone))
