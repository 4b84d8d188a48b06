"""Steps the decoder of a convolutional or turbo code."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from PySide6.QtCore import QModelIndex, QSignalBlocker

from pgmstudio.explain.codes.bcjr import BcjrStory
from pgmstudio.explain.codes.branches import BUBBLE_ROWS
from pgmstudio.explain.codes.turbo import TurboStory
from pgmstudio.explain.codes.viterbi import ViterbiStory
from pgmstudio.explain.text import Span, Tone
from pgmstudio.gui.activities.activity import Algorithms
from pgmstudio.gui.activities.codes.marking import word_marks
from pgmstudio.gui.activities.codes.retransmitting import flip_at
from pgmstudio.gui.activities.codes.steps import DecoderSteps
from pgmstudio.gui.canvas.marks import Key, Marks, Message
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import column, form, framed, show_value, spin_box
from pgmstudio.gui.widgets.explanation import ExplanationView
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.inference.codes.code import chances, decide, spelled
from pgmstudio.inference.codes.convolutional import VITERBI
from pgmstudio.inference.codes.reception import transmission_of
from pgmstudio.inference.codes.transmission import ratios_in
from pgmstudio.inference.codes.trellises import MAX_MESSAGE
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch

_Story: TypeAlias = ViterbiStory | BcjrStory | TurboStory


class TrellisSteps(DecoderSteps[_Story]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Iterations"))
        self.decoder: Picker[str] = Picker(_("Decoder"), self.decode_by)
        self.ratios.show_choice(True)
        self.bit = spin_box(
            _("Message bit"), 1, MAX_MESSAGE, 1, lambda count: self._focus_on(count - 1)
        )
        self.arithmetic = ExplanationView(studio.preferences)
        self.explanation.sections.parts[0][2].clicked.connect(self._open_bit)
        self.assemble(
            self.setup_page(self.decoder, self.ratios, self.iterations),
            {
                "bit": (
                    _("One bit"),
                    framed(column(form({_("Message bit"): self.bit}), self.arithmetic)),
                ),
                "details": (_("Progress"), self.details),
            },
        )

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield "bit", self.bit

    def algorithms(self) -> Algorithms:
        names = transmission_of(self.session.source).code.decoders
        return {name: partial(self.decode_by, name) for name in names}

    def enter(self) -> None:
        super().enter()
        self.studio.canvas.on_click = self._click

    def outdated_by(self, before: Document) -> bool:
        return super().outdated_by(before) or before.template != self.session.document.template

    def _click(self, pointer: Pointer) -> bool:
        """A sent bit flips, and a turbo decoder's factor brings its bit into focus."""
        if isinstance(story := self.story, TurboStory) and pointer.node and self.player.position:
            for chain in story.code.chains:
                if pointer.node.key in chain.factors[: story.bits]:
                    self._focus_on(int(chain.inputs[chain.factors.index(pointer.node.key)]))
                    return True
        return flip_at(self.session, pointer)

    def _open_bit(self, index: QModelIndex) -> None:
        if isinstance(self.story, TurboStory) and self.player.position:
            self.show_page("bit")
            self._focus_on(index.row())

    def _focus_on(self, bit: int) -> None:
        if isinstance(self.story, TurboStory):
            self.story.focus = bit
            self.show()
            self.studio.canvas.reveal(self.revealed())

    def prepare(self) -> Callable[[Watch], _Story]:
        document, sent = self.session.document, transmission_of(self.session.source)
        chosen, methods, in_logs = sent.chosen_decoder, sent.code.decoders, self.ratios.choice
        turbo = methods[chosen.name].iterates
        self.decoder.show_pick({key: _(m.title) for key, m in methods.items()}, chosen.name)
        show_value(self.iterations, chosen.iterations)
        self.received.show_bits(decide(ratios_in(document.findings, sent.code.length)), sent.sent)
        with QSignalBlocker(self.bit):
            self.bit.setMaximum(sent.code.dimension)
        self.form.setRowVisible(self.iterations, turbo)
        self.tabs.buttons["bit"].setVisible(turbo)
        if self.page == "bit" and not turbo:
            self.show_page("setup")
        story = TurboStory if turbo else ViterbiStory if chosen.name == VITERBI else BcjrStory
        return lambda watch: story(document, sent, in_logs, watch)

    def show(self, travel_milliseconds: float = 0) -> None:
        if isinstance(story := self.story, TurboStory) and self.page == "bit":
            show_value(self.bit, story.focus + 1)
            self.arithmetic.show_explanation(story.arithmetic(self.player.position, self.digits))
        super().show(travel_milliseconds)

    def marks(self, story: _Story, position: int) -> Marks:
        sight, variables = story.sight(position, self.digits), story.model.variable_by_id
        sent, notation = story.transmission, story.notation(self.digits - 1)
        received = decide(story.ratios[: sent.code.length])
        arrival = word_marks(sent.code, sent.sent, received, received, None).captions
        assert arrival is not None

        def captions(key: int) -> list[Span]:
            known = key in sight.posteriors
            return [Span(notation.short(sight.posteriors[key]))] if known else list(arrival(key))

        ratios = np.array(list(sight.posteriors.values()))
        beliefs, decided = chances(ratios), spelled(decide(ratios))
        legend = [Key("fill", tone, text) for tone, text in sight.legend.items()]
        if decided:
            text = _("decided bit, with {belief}").format(belief=notation.headings[-1])
            legend.append(Key("badge", Tone.MUTED, text))
        return Marks(
            {variables[id].name: pair for id, pair in zip(sight.posteriors, beliefs, strict=True)},
            captions=captions,
            badge=dict(zip(sight.posteriors, decided, strict=True)).get,
            chosen=sight.chosen,
            outlines=dict.fromkeys(sight.working, Tone.RESULT),
            fills=sight.fills,
            messages=[
                Message(source, target, tone, rows[:BUBBLE_ROWS], len(rows) > BUBBLE_ROWS)
                for source, target, tone, rows in sight.arrows
            ],
            sent=sight.sent,
            legend=legend,
        )
