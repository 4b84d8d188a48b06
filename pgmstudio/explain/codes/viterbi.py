"""Viterbi decoding of a convolutional code, stage by stage and then back along the survivors."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.codes.branches import Term, Working
from pgmstudio.explain.codes.trellis_story import Arrow, Sight, TrellisStory, sent_along
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section
from pgmstudio.explain.numbers import from_log
from pgmstudio.explain.phrases import step_of
from pgmstudio.explain.practice.codes import stage_exercise
from pgmstudio.explain.practice.exercise import choice, cut
from pgmstudio.explain.text import Span, Tone, lowered
from pgmstudio.explain.trellis import Role, Trellis
from pgmstudio.i18n import _
from pgmstudio.inference.codes.convolutional import BCJR, VITERBI, ConvolutionalCode
from pgmstudio.inference.codes.encoder import TIE
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.model.document import Document
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


class ViterbiStory(TrellisStory):
    def __init__(
        self, document: Document, transmission: Transmission, in_logs: bool, watch: Watch
    ) -> None:
        code = transmission.code
        assert isinstance(code, ConvolutionalCode)
        self.chain = chain = code.chain
        super().__init__(document, transmission, chain.first_id, in_logs)
        made, summed = (code.run(self.ratios[None], name, watch) for name in (VITERBI, BCJR))
        self.path = made.paths[0]
        self._log_posterior = min(0.0, summed.alpha[-1, 0] - made.alpha[-1, 0])
        sizes = abs(self.ratios[self.ratios != 0])
        # Where every bit is equally reliable, a cost is that many disagreements.
        self._counts = in_logs and bool(sizes.size) and sizes.max() < sizes.min() + TIE
        unit = float(sizes[0]) if self._counts else 1.0
        priors = self.ratios[chain.inputs]
        self.working = Working(chain, made, self.ratios, priors, False, in_logs, unit)
        self._shifts = np.cumsum([0, *self.working.shifts.sum(axis=1)])

    def phases(self) -> Sequence[tuple[str, range]]:
        stages = self.chain.stages
        return [(_("forward"), range(stages)), (_("traceback"), range(stages, 2 * stages))]

    def status(self, position: int) -> Sequence[str]:
        return [_("Exact (Viterbi)"), step_of(position, 2 * self.chain.stages)]

    def _delta(self, time: int) -> Floats:
        return np.asarray(self.working.made.alpha[time] + self._shifts[time])

    def _terms(self, t: int) -> list[Term]:
        return [self.working.before("δ", t, self._delta(t)), self.working.gamma(t)]

    def _survives(self, t: int, branch: int) -> bool:
        made, target = self.working.made, self.working.target(branch)
        return bool(made.survivors[t, target] == branch) and made.alpha[t + 1, target] < math.inf

    def _table(self, t: int, branches: Sequence[int], tone: Tone, digits: int) -> Section:
        kept = [branch for branch in branches if self._survives(t, branch)]
        tones = dict.fromkeys(kept, tone)
        return Section(
            listing=self.working.table(self._terms(t), branches, digits, tones.get, kept)
        )

    def _picture(self, position: int) -> Trellis:
        stages = self.chain.stages
        reached, traced = min(position, stages), 2 * stages - position

        def role(t: int, branch: int) -> Role:
            if t >= reached:
                return Role.OPEN
            if t >= traced and self.path[t] == branch:
                return Role.PATH
            return Role.SURVIVOR if self._survives(t, branch) else Role.DISCARDED

        def chosen(time: int) -> int | None:
            if position <= stages or time < traced:
                return None
            return int(self.path[time]) >> 1 if time < stages else 0

        def decided(t: int) -> str:
            bit = str(self.path[t] & 1)
            return "" if t < traced else bit if t < self.bits else f"({bit})"

        return self.working.picture(
            lambda time: self._delta(time) if time <= reached else None,
            min(position, traced),
            _("Thick branches survive.") if position else "",
            position > stages,
            role,
            chosen,
            decided,
        )

    def explain(self, position: int, digits: int) -> Explanation:
        picture, stages = Section(trellis=self._picture(position)), self.chain.stages
        if position > stages:
            return self._traceback(2 * stages - position, picture, digits)
        if position:
            return self._forward(position - 1, picture, digits)
        sentence = _(
            "Each path from zeros to zeros is a codeword. Going forward, each state keeps only "
            "its best path, the survivor. Going back along the survivors gives the best codeword."
        )
        return Explanation(_("Viterbi decoding"), sentence, sections=[picture])

    def _forward(self, t: int, picture: Section, digits: int) -> Explanation:
        working = self.working
        parts = [Span(f"δ{lowered(t)}(s)", Tone.FIRST), Span(f"γ{lowered(t + 1)}(s, s′)")]
        if t >= self.bits:
            sentence = _("The tail shifts in a zero, so half of the states fall away.")
        elif self._counts:
            sentence = _("γ counts differing bits. The least sum into a state survives.")
        elif self.in_logs:
            sentence = _("Add each branch to its start. The least into a state survives.")
        else:
            sentence = _("Multiply each branch by its start. The greatest into a state survives.")
        branches = sorted(working.branches(t), key=working.target)
        return Explanation(
            _("Stage {number}: received {bits}").format(number=t + 1, bits=working.received(t)),
            sentence,
            working.formula(f"δ{lowered(t + 1)}(s′)", "s", parts, equal=True),
            sections=[picture, self._table(t, branches, Tone.FIRST, digits)],
            key="" if self._counts else self.heard(self.chain, t, digits),
            exercise=lambda: stage_exercise(
                working,
                self._terms(t),
                {
                    state: list(group)
                    for state, group in itertools.groupby(branches, working.target)
                },
                f"δ{lowered(t + 1)}",
                digits,
            ),
        )

    def _traceback(self, t: int, picture: Section, digits: int) -> Explanation:
        working, branch, names = self.working, int(self.path[t]), self.chain.encoder.state_names
        target, terms = working.target(branch), self._terms(t)
        rivals = [b for b in working.branches(t) if working.target(b) == target]
        sentence = _("The survivor into {target} comes from {source}, on input {bit}.").format(
            target=names[target], source=names[branch >> 1], bit=branch & 1
        )
        costs = [working.merged(terms, [rival]) for rival in rivals]
        if len(costs) > 1 and abs(costs[0] - costs[1]) < TIE:
            sentence += " " + _("The other branch ties with it, so another message is as likely.")
        if t >= self.bits:
            sentence += " " + _("That input is the tail's, and no part of the message.")
        title = _("Traceback: {chosen}").format(
            chosen=f"{self.name(self.chain.inputs[t])} = {branch & 1}"
        )
        posterior = _("Its posterior probability is {probability}.").format(
            probability=from_log(self._log_posterior, digits)
        )
        message = (self.path[: self.bits] & 1).astype(np.uint8)
        return Explanation(
            title,
            sentence,
            sections=[picture, self._table(t, rivals, Tone.CHOSEN, digits)],
            closing="" if t else f"{self.verdict(message)} {posterior}",
            exercise=lambda: choice(
                _("comes from"),
                [names[rival >> 1] for rival in rivals],
                rivals.index(branch),
                [place for place, cost in enumerate(costs) if cost < min(costs) + TIE],
            )._replace(
                given=[cut(working.table(terms, rivals, digits), 1)],
                title=_("Traceback: the survivor into {target}").format(target=names[target]),
                sentence=_("Combine the inputs in each row, and take the best."),
            ),
        )

    def details(self, position: int, digits: int) -> Sequence[Section]:
        times = range(min(position, self.chain.stages) + 1)
        listing = self.working.history("δ", times, self._delta, digits)
        return [Section(_("Path metrics so far"), listing=listing._replace(focus=times[-1]))]

    def sight(self, position: int, digits: int) -> Sight:
        chain, working, stages = self.chain, self.working, self.chain.stages
        if position > stages:
            first, chosen = 2 * stages - position, {chain.states[-1]: 0}
            for t, branch in enumerate(self.path[first:].tolist(), first):
                chosen |= {chain.states[t]: branch >> 1, int(chain.inputs[t]): branch & 1}
            return Sight([chain.factors[first]], chosen=chosen)
        if not position:
            return Sight()
        t, factor = position - 1, chain.factors[position - 1]
        before, after = (working.bars(self._delta(time), time, digits) for time in (t, t + 1))
        arrows = [
            Arrow(factor, chain.states[t + 1], Tone.RESULT, after),
            Arrow(chain.states[t], factor, Tone.FIRST, before),
        ]
        return Sight([factor], arrows, sent_along(chain, range(t)))
