"""BCJR decoding of a convolutional code: forward, backward, and then each bit's posterior."""

from collections.abc import Sequence

from pgmstudio.explain.codes.branches import Term, Working
from pgmstudio.explain.codes.trellis_story import (
    Arrow,
    Sight,
    TrellisStory,
    bit_arrows,
    bit_formula,
    bit_picture,
    bit_question,
    bit_section,
    sent_along,
    soft_minimum_key,
)
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.phrases import step_of
from pgmstudio.explain.practice.codes import stage_exercise
from pgmstudio.explain.text import Span, Tone, lowered
from pgmstudio.i18n import _
from pgmstudio.inference.codes.code import decide, spelled
from pgmstudio.inference.codes.convolutional import BCJR, ConvolutionalCode
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch


class BcjrStory(TrellisStory):
    def __init__(
        self, document: Document, transmission: Transmission, in_logs: bool, watch: Watch
    ) -> None:
        code, name = transmission.code, transmission.chosen_decoder.name
        assert isinstance(code, ConvolutionalCode)
        self.chain = chain = code.chain
        super().__init__(document, transmission, chain.first_id, in_logs)
        made, priors = code.run(self.ratios[None], name, watch), self.ratios[chain.inputs]
        self.posteriors = code.posteriors(self.ratios[None], made)[0, chain.inputs[: self.bits]]
        self.working = Working(chain, made, self.ratios, priors, name == BCJR, in_logs)
        self._passes = 2 * chain.stages

    def phases(self) -> Sequence[tuple[str, range]]:
        return [
            (_("forward"), range(self.chain.stages)),
            (_("backward"), range(self.chain.stages, self._passes)),
            (_("bits"), range(self._passes, self._passes + self.bits)),
        ]

    def status(self, position: int) -> Sequence[str]:
        return [
            _("Exact (BCJR)") if self.working.sums else _("Approximate (BCJR by min-sum)"),
            step_of(position, self._passes + self.bits),
        ]

    def _stage(self, position: int) -> tuple[int, bool]:
        """The stage of a step in either pass, and whether that runs backward."""
        backward = position > self.chain.stages
        return (self._passes - position if backward else position - 1), backward

    def explain(self, position: int, digits: int) -> Explanation:
        working = self.working
        if position > self._passes:
            return self._bit(position - self._passes - 1, digits)
        if position:
            return self._pass(*self._stage(position), digits)
        sentence = _(
            "A forward pass weighs the paths into each state, α, and a backward pass those out "
            "of it, β. Where they meet, they give each message bit's posterior."
        )
        if not working.sums:
            sentence += " " + _("Min-sum weighs only the best path, so that is an approximation.")
        picture = working.picture(lambda time: None if time else working.alpha(0), 0, "")
        return Explanation(_("BCJR decoding"), sentence, sections=[Section(trellis=picture)])

    def _pass(self, t: int, backward: bool, digits: int) -> Explanation:
        working, gamma = self.working, Span(f"γ{lowered(t + 1)}(s, s′)")
        if backward:
            time, letter, metrics, known = t, "β", working.beta, range(t, self.chain.stages + 1)
            terms = [working.gamma(t), working.after(t)]
            parts = [gamma, Span(f"β{lowered(t + 1)}(s′)", Tone.SECOND)]
            title = _("Backward, stage {number}: received {bits}")
            sentence = _("Each state gathers the branches that leave it; then normalise.")
        else:
            time, letter, metrics, known = t + 1, "α", working.alpha, range(t + 2)
            terms = [working.before("α", t, working.alpha(t)), working.gamma(t)]
            parts = [Span(f"α{lowered(t)}(s)", Tone.FIRST), gamma]
            title = _("Forward, stage {number}: received {bits}")
            sentence = _("Each state gathers the branches that enter it; then normalise.")
        groups: dict[int, list[int]] = {state: [] for state in self.chain.reachable(time)}
        for branch in working.branches(t):
            groups[branch >> 1 if backward else working.target(branch)].append(branch)
        results = metrics(time)
        new = Term(f"{letter}{lowered(time)}", lambda state: float(results[state]))
        picture = working.picture(
            lambda at: metrics(at) if at in known else None,
            time,
            _("States show {letter}.").format(letter=letter),
            backward,
        )
        own, other = ("s", "s′") if backward else ("s′", "s")
        return Explanation(
            title.format(number=t + 1, bits=working.received(t)),
            sentence,
            working.formula(f"{letter}{lowered(time)}({own})", other, parts, equal=False),
            sections=[
                Section(trellis=picture, listing=working.gathering(terms, groups, new, digits))
            ],
            key=f"{self.heard(self.chain, t, digits)} {soft_minimum_key(working)}".strip(),
            exercise=lambda: stage_exercise(working, terms, groups, new.heading, digits),
        )

    def _bit(self, t: int, digits: int) -> Explanation:
        working, name, bits = self.working, self.name(self.chain.inputs[t]), decide(self.posteriors)
        value = self.notation(digits).value(float(self.posteriors[t]))
        decided = spelled(bits[: t + 1])
        return Explanation(
            f"L({name}) = {value}" if self.in_logs else f"P({name} = 1) = {value}",
            _("Gather the paths through the stage by their input."),
            bit_formula(working, t),
            sections=[
                bit_picture(working, t, lambda stage: decided[stage : stage + 1]),
                bit_section(working, t, True, digits),
            ],
            closing=self.verdict(bits) if t == self.bits - 1 else "",
            exercise=lambda: bit_question(
                working, t, True, float(self.posteriors[t]), digits
            )._replace(title=_("The posterior of {name}").format(name=name)),
        )

    def details(self, position: int, digits: int) -> Sequence[Section]:
        working, stages, sections = self.working, self.chain.stages, []
        if position > self._passes:
            bits = spelled(decide(self.posteriors))

            def cell(t: int, column: int) -> str:
                value = self.notation(digits).value(float(self.posteriors[t]))
                return (self.name(self.chain.inputs[t]), value, bits[t])[column]

            headings = [_("Bit"), "L" if self.in_logs else "P(1)", _("Decided")]
            listing = Listing(headings, position - self._passes, cell)
            sections.append(Section(_("Posteriors"), listing=listing))
        forward = working.history("α", range(min(position, stages) + 1), working.alpha, digits)
        sections.append(Section(_("Forward"), listing=forward))
        if position > stages:
            times = range(max(self._passes - position, 0), stages + 1)
            backward = working.history("β", times, working.beta, digits)
            sections.append(Section(_("Backward"), listing=backward))
        return sections

    def sight(self, position: int, digits: int) -> Sight:
        chain, working, stages = self.chain, self.working, self.chain.stages
        if not position:
            return Sight()
        sent = sent_along(chain, range(min(position, stages)))
        sent |= sent_along(chain, range(max(self._passes - position, 0), stages), backward=True)
        if position > self._passes:
            t = position - self._passes - 1
            factor, inputs = chain.factors[t], chain.inputs[: t + 1].tolist()
            rows = self.notation(digits).bubble(float(working.made.ratios[0, 0, t]))
            arrows = [Arrow(factor, inputs[t], Tone.RESULT, rows), *bit_arrows(working, t, digits)]
            posteriors = dict(zip(inputs, self.posteriors.tolist(), strict=False))
            return Sight([factor], arrows, sent, posteriors=posteriors)
        t, backward = self._stage(position)
        time, metrics = (t, working.beta) if backward else (t + 1, working.alpha)
        factor, rows = chain.factors[t], working.bars(metrics(time), time, digits)
        result = Arrow(factor, chain.states[time], Tone.RESULT, rows)
        return Sight([factor], [result, bit_arrows(working, t, digits)[backward]], sent)
