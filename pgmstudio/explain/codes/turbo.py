"""Turbo decoding, half an iteration at a time, with the arithmetic of any one bit."""

import functools
from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.codes.branches import Working
from pgmstudio.explain.codes.trellis_story import (
    Arrow,
    Sight,
    TrellisStory,
    bit_formula,
    bit_picture,
    bit_question,
    bit_section,
    soft_minimum_key,
)
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.phrases import step_of
from pgmstudio.explain.practice.exercise import Exercise
from pgmstudio.explain.text import Formula, Span, Tone
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.codes.code import chance_of_one, decide, spelled
from pgmstudio.inference.codes.decoder import SUM_PRODUCT
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.inference.codes.turbo import TurboCode
from pgmstudio.model.document import Document
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

MOST_STEPPED = 2_000_000
"""Message bits times iterations."""


class TurboStory(TrellisStory):
    """`focus` is the message bit whose arithmetic is shown."""

    def __init__(
        self, document: Document, transmission: Transmission, in_logs: bool, watch: Watch
    ) -> None:
        code, decoder = transmission.code, transmission.chosen_decoder
        assert isinstance(code, TurboCode)
        super().__init__(document, transmission, code.length, in_logs)
        if decoder.iterations * self.bits > MOST_STEPPED:
            message = _("A message this long is stepped for up to {most:,} iterations.")
            raise TooLarge(message.format(most=MOST_STEPPED // self.bits))
        self.code, self._sums = code, decoder.name == SUM_PRODUCT
        self.halves = [half for half, _pass in code.halves(self.ratios[None], decoder, watch)]
        self._working = functools.lru_cache(maxsize=1)(self._replay)
        # The most telling bit is one that the decoders overturn.
        overturned = decide(self._beliefs(0)) != decide(self._beliefs(len(self.halves)))
        self.focus = int(overturned.argmax())

    def _beliefs(self, position: int) -> Floats:
        return self.halves[position - 1].posterior[0] if position else self.ratios[: self.bits]

    def _wrong(self, position: int) -> Sequence[int]:
        bits = decide(self._beliefs(position))
        return [] if self.truth is None else np.flatnonzero(bits != self.truth).tolist()

    def _replay(self, position: int) -> Working:
        half, ratios = self.halves[position - 1], self.ratios[None]
        chain = self.code.chains[half.decoder]
        priors = self.code.priors(ratios, half.decoder, half.a_priori)
        made = chain.bcjr(chain.costs(ratios), priors, self._sums, UNWATCHED, outputs=False)
        return Working(chain, made, self.ratios, priors[0], self._sums, self.in_logs)

    def _focused(self, position: int) -> tuple[Working, int]:
        """A decoder's pass, and the stage at which it meets the bit in focus."""
        working = self._working(position)
        return working, int(np.argmax(working.chain.inputs == self.focus))

    def phases(self) -> Sequence[tuple[str, range]]:
        return [
            (str(start // 2 + 1), range(start, start + 2))
            for start in range(0, len(self.halves), 2)
        ]

    def status(self, position: int) -> Sequence[str]:
        method = _("sum-product") if self._sums else _("min-sum")
        parts = [
            _("Approximate (turbo decoding by {method})").format(method=method),
            step_of(position, len(self.halves)),
        ]
        if self.truth is not None:
            count = len(self._wrong(position))
            text = ngettext("{count:,} bit is not as sent", "{count:,} bits are not as sent", count)
            parts.append(text.format(count=count))
        return parts

    def _bit_table(self, position: int, digits: int) -> Listing:
        beliefs, wrong = self._beliefs(position), set(self._wrong(position))
        columns = {_("Channel"): self.ratios}
        if position:
            half = self.halves[position - 1]
            columns |= {_("A priori"): half.a_priori[0], _("Extrinsic"): half.extrinsic[0]}
            columns[_("Posterior")] = beliefs
        values, bits = list(columns.values()), spelled(decide(beliefs))

        def cell(bit: int, column: int) -> str:
            if column == 0:
                return self.name(bit)
            if column > len(values):
                return bits[bit] + " ✗" * (bit in wrong)
            return self.notation(digits).short(float(values[column - 1][bit]))

        def tone(bit: int) -> Tone | None:
            lit = position and bit == self.focus
            return Tone.RESULT if lit else Tone.FAULT if bit in wrong else None

        return Listing(["", *columns, _("Bit")], self.bits, cell, 1, tone, self.focus)

    def _combining(self) -> Formula:
        joiner, sign = (" + ", " = ") if self.in_logs else (" × ", " ∝ ")
        given = joiner.join([_("channel"), _("a priori"), ""])
        return [Span(_("posterior") + sign + given), Span(_("extrinsic"), Tone.RESULT)]

    def explain(self, position: int, digits: int) -> Explanation:
        table = Section(listing=self._bit_table(position, digits))
        key = _("Values are ln P(0)/P(1).") if self.in_logs else _("Values are P(1).")
        if not position:
            sentence = _(
                "Two BCJR decoders take turns. Each works out what its own parity bits say of "
                "every message bit, the extrinsic value, and hands that to the other, across the "
                "interleaver, as its a-priori value. The graph has loops, so this is approximate."
            )
            return Explanation(_("Turbo decoding"), sentence, sections=[table], key=key)
        number = self.halves[position - 1].decoder + 1
        if position == 1:
            sentence = _("Nothing is known a priori yet.")
        else:
            sentence = _("A priori is what decoder {other} just found.").format(other=3 - number)
        title = _("Iteration {iteration}, decoder {number}")
        return Explanation(
            title.format(iteration=(position + 1) // 2, number=number),
            f"{sentence} {key}",
            self._combining(),
            sections=[table, self._trellis(position)],
            closing=self.verdict(decide(self._beliefs(position))) * (position == len(self.halves)),
            exercise=lambda: self._exercise(position, digits),
        )

    def _exercise(self, position: int, digits: int) -> Exercise:
        working, t = self._focused(position)
        extrinsic = float(self.halves[position - 1].extrinsic[0, self.focus])
        return bit_question(working, t, False, extrinsic, digits)._replace(
            task=_("Work out the extrinsic value of {name}.").format(name=self.name(self.focus)),
            sentence=_("Gather the paths through the stage by their input."),
            formula=bit_formula(working, t),
        )

    def _trellis(self, position: int) -> Section:
        working, t = self._focused(position)
        return bit_picture(working, t, lambda stage: self.name(working.chain.inputs[stage]))

    def arithmetic(self, position: int, digits: int) -> Explanation:
        """How the bit in focus got its extrinsic value."""
        if not position:
            return Explanation("", _("Take a step to see how an extrinsic value is worked out."))
        working, t = self._focused(position)
        half, name = self.halves[position - 1], self.name(self.focus)
        value = self.notation(digits).value(float(half.extrinsic[0, self.focus]))
        sentence = _("Its own channel and a-priori values are left out of γ.")
        title = _("Decoder {number} on {name}: extrinsic {value}")
        return Explanation(
            title.format(number=half.decoder + 1, name=name, value=value),
            sentence,
            bit_formula(working, t),
            sections=[self._trellis(position), bit_section(working, t, False, digits)],
            key=f"{self.heard(working.chain, t, digits)} {soft_minimum_key(working)}".strip(),
        )

    @functools.cached_property
    def _progress(self) -> list[Series]:
        positions = range(len(self.halves) + 1)
        iterations = np.array(positions) / 2
        doubts = [chance_of_one(abs(self._beliefs(each))).sum() for each in positions]
        series = [Series(_("expected by the decoder"), Tone.FIRST, iterations, doubts, "dashes")]
        if self.truth is not None:
            wrong = [len(self._wrong(each)) for each in positions]
            series.insert(0, Series(_("not as sent"), Tone.FAULT, iterations, wrong))
        return series

    def details(self, position: int, digits: int) -> Sequence[Section]:
        errors = Chart(self._progress, _("iterations"), _("wrong bits"), cursor=position / 2)
        order = self.code.chains[1].inputs
        interleaver = Listing(
            [_("Stage"), _("Decoder 1"), _("Decoder 2")],
            self.bits,
            lambda t, column: (str(t + 1), self.name(t), self.name(order[t]))[column],
        )
        return [Section(chart=errors), Section(_("Interleaver"), listing=interleaver)]

    def sight(self, position: int, digits: int) -> Sight:
        posteriors = dict(enumerate(self._beliefs(position).tolist()))
        fills = dict.fromkeys(self._wrong(position), Tone.FAULT)
        legend = {Tone.FAULT: _("not as sent")} if fills else {}
        if not position:
            return Sight(posteriors=posteriors, fills=fills, legend=legend)
        half, (working, t) = self.halves[position - 1], self._focused(position)
        bubble = self.notation(digits).bubble
        chain, other = working.chain, self.code.chains[1 - half.decoder]
        factor, rows = chain.factors[t], bubble(float(half.extrinsic[0, self.focus]))
        arrows = [Arrow(factor, self.focus, Tone.RESULT, rows)]
        if position > 1:
            source = other.factors[int(np.argmax(other.inputs == self.focus))]
            rows = bubble(float(half.a_priori[0, self.focus]))
            arrows.append(Arrow(source, self.focus, Tone.THIRD, rows))
        bits = chain.inputs[: self.bits].tolist()
        sent = dict.fromkeys(zip(chain.factors, bits, strict=False), Tone.RESULT)
        fills |= dict.fromkeys(chain.states, Tone.FIRST)
        legend[Tone.FIRST] = _("decoder {number}").format(number=half.decoder + 1)
        return Sight([factor, self.focus], arrows, sent, {}, posteriors, fills, legend)
