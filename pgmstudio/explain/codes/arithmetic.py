"""The arithmetic of one message on a Tanner graph. Its result is always the decoder's own."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.codes.reception import chance_text
from pgmstudio.explain.equations import signed
from pgmstudio.explain.listing import Listing
from pgmstudio.explain.numbers import ProbabilityFormat, from_log, short_of_one
from pgmstudio.explain.text import INPUT_TONES, Formula, Span, Tone
from pgmstudio.i18n import _
from pgmstudio.inference.codes.code import chances

_MOST_TERMS = 4


class Term(NamedTuple):
    """An incoming message. The channel's has no `source` node."""

    name: str
    ratio: float
    source: int | None


class Working(NamedTuple):
    sentence: str
    formula: Formula
    listing: Listing


def term_tone(place: int) -> Tone:
    return INPUT_TONES[place] if place < len(INPUT_TONES) else Tone.PLAIN


class Arithmetic(NamedTuple):
    """How messages are written: as ratios, or as probabilities."""

    ratios: bool
    min_sum: bool
    digits: int

    @property
    def headings(self) -> list[str]:
        return ["L"] if self.ratios else ["P(0)", "P(1)"]

    def cells(self, ratio: float) -> list[str]:
        if self.ratios:
            return [signed(ratio, self.digits)]
        return [chance_text(-ratio, self.digits), chance_text(ratio, self.digits)]

    def value(self, ratio: float) -> str:
        """The ratio, or P(1)."""
        return self.cells(ratio)[-1]

    def short(self, ratio: float) -> str:
        """As `value`, in the room under a bit."""
        if self.ratios:
            return self.value(ratio)
        return ProbabilityFormat(False, self.digits).among(chances(np.asarray(ratio)).tolist())(1)

    def bubble(self, ratio: float) -> list[tuple[float, str]]:
        """One row for the canvas, whose bar is P(1)."""
        return [(math.exp(_log_chance(ratio)), f"{self.headings[-1]}  {self.short(ratio)}")]

    def _symbol(self, letter: str, source: str, target: str, tone: Tone) -> Formula:
        arc = f"{source}→{target}" if source else target
        return [Span(letter, tone), Span(arc, tone, subscript=True)]

    def _joined(
        self, letter: str, terms: Sequence[Term], node: str, form: Sequence[str]
    ) -> Formula:
        """`form` is what stands before, after and between the terms."""
        before, after, between = form
        spans: Formula = []
        for place, term in enumerate(terms[:_MOST_TERMS]):
            name = self._symbol(
                letter, term.name * (term.source is not None), node, term_tone(place)
            )
            spans += [Span(between * bool(place) + before), *name, Span(after)]
        return spans + [Span(f"{between}…")] * (len(terms) > _MOST_TERMS)

    def _table(
        self,
        terms: Sequence[Term],
        extra: dict[str, list[str]],
        middle: Sequence[str],
        result: float,
    ) -> Listing:
        """`extra` has further columns for the terms, and `middle` is the row that combines them."""
        headings = [_("From"), *self.headings, *extra]
        lines = [
            [term.name, *self.cells(term.ratio), *(cells[place] for cells in extra.values())]
            for place, term in enumerate(terms)
        ]
        if middle:
            lines.append([middle[0], *[""] * (len(headings) - len(middle)), *middle[1:]])
        lines.append([_("Message"), *self.cells(result), *[""] * len(extra)])
        tones = {place: term_tone(place) for place in range(min(len(terms), len(INPUT_TONES)))}
        last = len(lines) - 1
        tones[last] = Tone.RESULT
        return Listing.of(headings, lines)._replace(tone=tones.get, focus=last)

    def from_bit(self, bit: str, check: str, terms: Sequence[Term], result: float) -> Working:
        if self.ratios:
            sentence = _("{bit} adds the ratios from the channel and from every check but {check}.")
            formula = [*self._symbol("L", bit, check, Tone.RESULT), Span(" = ")]
            formula += self._joined("L", terms, bit, ("", "", " + "))
            middle = []
        else:
            sentence = _(
                "{bit} multiplies what the channel and every check but {check} say of each value, "
                "and scales the two products to sum to 1."
            )
            formula = [*self._symbol("μ", bit, check, Tone.RESULT), Span(" ∝ ")]
            formula += self._joined("μ", terms, bit, ("", "", " · "))
            logs = (sum(_log_chance(sign * term.ratio) for term in terms) for sign in (-1, 1))
            middle = [_("Product"), *(from_log(log, self.digits) for log in logs)]
        listing = self._table(terms, {}, middle, result)
        return Working(sentence.format(bit=bit, check=check), formula, listing)

    def from_check(self, check: str, bit: str, terms: Sequence[Term], result: float) -> Working:
        rule = self._least if self.min_sum else self._tanh
        working = rule(check, bit, terms, result)
        if not terms:
            sentence = _("{check} has no other bit, so {bit} must be 0.")
            working = Working(sentence, [], self._table(terms, {}, [], result))
        return working._replace(sentence=working.sentence.format(bit=bit, check=check))

    def _leaning(self, value: float) -> str:
        return "−" * (value < 0) + short_of_one(abs(value), self.digits)

    def _tanh(self, check: str, bit: str, terms: Sequence[Term], result: float) -> Working:
        leanings = [math.tanh(term.ratio / 2) for term in terms]
        if self.ratios:
            sentence = _(
                "{check} tells {bit} how likely its other bits are to have an even sum, which "
                "would make {bit} 0. One doubtful bit makes the whole message doubtful."
            )
            heading, name = "tanh(L/2)", self._symbol("L", check, bit, Tone.RESULT)
            product = self._joined("L", terms, check, ("tanh(", "/2)", " · "))
            formula = [*name, Span(" = 2 artanh["), *product, Span("]")]
        else:
            sentence = _(
                "{bit} is 0 if the other bits of {check} have an even sum. With δ = P(0) − P(1) "
                "for each of them, the chance of that is half of 1 plus the product of the δs."
            )
            heading, name = "δ", self._symbol("μ", check, bit, Tone.RESULT)
            product = self._joined("δ", terms, check, ("", "", " · "))
            formula = [*name, Span("(0) = (1 + "), *product, Span(") / 2")]
        extra = {heading: list(map(self._leaning, leanings))}
        middle = [_("Product"), self._leaning(math.prod(leanings))]
        return Working(sentence, formula, self._table(terms, extra, middle, result))

    def _least(self, check: str, bit: str, terms: Sequence[Term], result: float) -> Working:
        least = min((abs(term.ratio) for term in terms), default=math.inf)
        odd = sum(term.ratio < 0 for term in terms) % 2

        def sizes(write: Callable[[float], str]) -> list[str]:
            return [write(abs(t.ratio)) + " ◂" * (abs(t.ratio) == least) for t in terms]

        if self.ratios:
            sentence = _(
                "{check} multiplies the signs of its other bits, and is only as sure of {bit} as "
                "the least sure of them."
            )
            formula = [*self._symbol("L", check, bit, Tone.RESULT), Span(" = ∏ sign · min(")]
            formula += [*self._joined("L", terms, check, ("|", "|", ", ")), Span(")")]
            signs = ["−" if term.ratio < 0 else "+" for term in terms]
            extra = {_("Sign"): signs, "|L|": sizes(self.value)}
            middle = [_("Product, least"), "+−"[odd], signed(least, self.digits)]
        else:
            sentence = _(
                "In probabilities min-sum is max-product. {check} favours the value of {bit} that "
                "makes the likelier values of its other bits even, as surely as the least sure."
            )
            formula = [Span("max "), *self._symbol("μ", check, bit, Tone.RESULT), Span(" = min(")]
            formula += [*self._joined("μ", terms, check, ("max ", "", ", ")), Span(")")]
            likelier = [str(int(term.ratio < 0)) for term in terms]
            extra = {_("Likelier"): likelier, "max": sizes(lambda size: self.value(-size))}
            middle = [_("Sum, least"), str(odd), chance_text(-least, self.digits)]
        return Working(sentence, formula, self._table(terms, extra, middle, result))


def _log_chance(ratio: float) -> float:
    """ln P(1)."""
    return -max(ratio, 0) - math.log1p(math.exp(-abs(ratio)))
