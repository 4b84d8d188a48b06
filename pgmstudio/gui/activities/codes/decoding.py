"""Step through's topic for a Tanner graph."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pgmstudio.explain.codes.arithmetic import term_tone
from pgmstudio.explain.codes.decoding import DecodingStory
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import Algorithms
from pgmstudio.gui.activities.codes.marking import word_marks
from pgmstudio.gui.activities.codes.retransmitting import flip_at
from pgmstudio.gui.activities.codes.steps import DecoderSteps
from pgmstudio.gui.canvas.marks import Marks, Message
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import show_value
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.codes import exact
from pgmstudio.inference.codes.code import Decoder, chances, decide
from pgmstudio.inference.codes.decoder import SUM_PRODUCT
from pgmstudio.inference.codes.parity import ITERATIVE, ParityCode
from pgmstudio.inference.codes.reception import awaits_sending, is_as_sent, transmission_of
from pgmstudio.inference.codes.stepping import Run
from pgmstudio.inference.codes.transmission import ratios_in
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.watch import Watch

_MOST_EDGES_STEPPED_SINGLY = 30
_MOST_ARROWS = 130


class DecodingTopic(DecoderSteps[DecodingStory]):
    offers_fractions = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Most iterations"))
        rules = {key: _(method.title) for key, method in ITERATIVE.items()}
        self.rule = Segments(_("Rule"), rules, self.decode_by)
        self.singly = Segments(
            _("A step is"), {True: _("A message"), False: _("Half an iteration")}, self._regroup
        )
        self.stops = Segments(
            _("Stop"),
            {True: _("At a codeword"), False: _("When settled")},
            lambda _s: self.refresh(),
        )
        setup = self.setup_page(self.rule, self.ratios, self.singly, self.stops, self.iterations)
        self.assemble(setup, {"details": (_("Progress"), self.details)})
        self.session.changed.connect(self._follow_decoder)

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield "singly", self.singly
        yield "stop-at-codeword", self.stops

    def start_afresh(self) -> None:
        super().start_afresh()
        edges = sum(len(factor.ids) for factor in self.session.model.factors)
        self.singly.show_choice(edges <= _MOST_EDGES_STEPPED_SINGLY)

    def algorithms(self) -> Algorithms:
        return {name: partial(self.decode_by, name) for name in ITERATIVE}

    def enter(self) -> None:
        self.studio.canvas.on_click = self._click
        super().enter()

    def _follow_decoder(self, before: Document) -> None:
        """Another rule keeps the place, so that its messages can be compared."""
        if before.template != self.session.document.template and not self.outdated_by(before):
            self.refresh()

    def _regroup(self, singly: bool, edge: int | None = None, from_checks: bool = False) -> None:
        """Stay in the same half of the same iteration, unless a message is named."""
        if self.story and (self.player.position or edge is not None):
            moment = self.story.moment(max(self.player.position, 1))
            if edge is None:
                edge, from_checks = (moment.edges or [0])[0], moment.from_checks
            self._place = self.story.regrouped(singly).position_of(
                moment.iteration, from_checks, edge
            )
        self.refresh()

    def _click(self, pointer: Pointer) -> bool:
        story = self.story
        if self.practice.click(pointer):
            return True
        if story is None or pointer.node or pointer.edge is None or pointer.control:
            return flip_at(self.session, pointer)
        if (edge := story.edge_between(*pointer.edge.key)) is None:
            return False
        self.singly.show_choice(True)
        self.show_page("step")
        self._regroup(True, edge, story.moment(max(self.player.position, 1)).from_checks)
        return True

    def prepare(self) -> Callable[[Watch], DecodingStory]:
        source = self.session.source
        transmission = transmission_of(source)
        code, (name, iterations) = transmission.code, transmission.chosen_decoder
        assert isinstance(code, ParityCode)
        decoder = Decoder(name if name in ITERATIVE else SUM_PRODUCT, iterations)
        self.rule.show_choice(decoder.name)
        show_value(self.iterations, iterations)
        channel = ratios_in(source.findings, code.length)
        self.received.show_bits(decide(channel), transmission.sent)
        if awaits_sending(source):
            raise ModelError(_("Nothing has been received yet. Send a message in Query."))
        sent = transmission.sent if is_as_sent(source) else None
        stops, singly, ratios = self.stops.choice, self.singly.choice, self.ratios.choice

        def work(watch: Watch) -> DecodingStory:
            run = Run(code, channel, decoder, stops, watch)
            marginals = exact.posteriors(code, channel).ratios if exact.is_short(code) else None
            return DecodingStory(run, source.model, sent, marginals, singly, ratios)

        return work

    def revealed(self) -> list[int]:
        """Failing checks are outlined too, but a long code is best watched whole."""
        return [id for message in self.studio.canvas.marks.messages[-1:] for id in message[:2]]

    def marks(self, story: DecodingStory, position: int) -> Marks:
        run, moment, arithmetic = story.run, story.moment(position), story.arithmetic(3)
        beliefs = run.at(moment.decided).beliefs
        belief = (arithmetic.headings[-1], lambda bit: arithmetic.short(float(beliefs[bit])))
        marks = word_marks(run.code, story.sent, decide(run.channel), decide(beliefs), belief)
        marks = replace(
            marks, beliefs=dict(zip(story.model.variables, chances(beliefs), strict=True))
        )
        few = len(run.code.edges.bits) <= _MOST_ARROWS
        if not (story.singly and moment.edges):
            arcs = (story.arc(edge, moment.from_checks) for edge in moment.edges if few)
            return replace(marks, sent=dict.fromkeys(arcs, Tone.RESULT))
        source, target = story.arc(moment.edges[0], moment.from_checks)
        sent = {story.arc(edge, moment.from_checks): Tone.MUTED for edge in moment.earlier if few}
        inputs = {
            (term.source, source): term_tone(place)
            for place, term in enumerate(story.terms(moment))
            if term.source is not None
        }
        bubble = arithmetic.bubble(float(story.messages(moment)[moment.edges[0]]))
        message = Message(source, target, Tone.RESULT, bubble)
        return replace(marks, sent=sent | inputs, lit_edges=inputs, messages=[message])
