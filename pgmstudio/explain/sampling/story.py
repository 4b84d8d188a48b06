"""The first draws of a run, a variable at a time."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.methods import method_heading
from pgmstudio.explain.names import Names
from pgmstudio.explain.numbers import from_log
from pgmstudio.explain.phrases import step_of
from pgmstudio.explain.sampling.draws import Account, Telling
from pgmstudio.explain.sampling.methods import method_summary
from pgmstudio.explain.text import Tone, listed, state_of, symbols
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.results import Beliefs
from pgmstudio.inference.sampling.draws import Draw
from pgmstudio.inference.sampling.options import Method, SamplingOptions
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_USUAL_ROUNDS = 20
_USUAL_STEPS = 400
MOST_RANDOMS = 1000
_MOST_COLUMNS = 40


class Step(NamedTuple):
    """`beliefs` come from the `samples` that have counted once the step is done."""

    draw: Draw
    choice: int
    beliefs: Beliefs | None
    samples: int

    @property
    def variable(self) -> int:
        return self.draw.choices[self.choice].variable

    @property
    def ends_draw(self) -> bool:
        return self.choice == len(self.draw.choices) - 1

    @property
    def rejects(self) -> bool:
        verdict = self.draw.verdict
        return not verdict.accepted if verdict else self.draw.rejected and self.ends_draw

    @property
    def ends_round(self) -> bool:
        return self.ends_draw and self.draw.ends_sweep


class SamplingStory:
    """It follows the first chain for twenty rounds, or until the user's numbers are used up."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        method: Method,
        options: SamplingOptions,
        watch: Watch,
    ) -> None:
        from pgmstudio.inference.sampling.run import Run  # It imports numba.

        self.model, self.method, self._options = model, method, options
        run = Run(model, evidence, method, replace(options, chains=1), watch)
        self._start = dict(run.state) if method.is_chain else {}
        self._blocks = [block for block in run.blocks if len(block) > 1]
        self.steps: list[Step] = []
        beliefs, samples, rounds = None, 0, 0
        while run.randoms_left or (rounds < _USUAL_ROUNDS and len(self.steps) < _USUAL_STEPS):
            watch.check()
            draw = run.step()
            self.steps += [Step(draw, i, beliefs, samples) for i in range(len(draw.choices))]
            if not draw.choices or len(self.steps) > _USUAL_STEPS + 2 * MOST_RANDOMS:
                break
            if draw.counted:
                estimate, samples = run.estimate(), samples + 1
                beliefs = estimate.beliefs if estimate else None
                self.steps[-1] = self.steps[-1]._replace(beliefs=beliefs, samples=samples)
            rounds += draw.ends_sweep

    def _round_name(self) -> str:
        if self.method.is_chain:
            return _("sweep")
        return _("try") if self.method is Method.REJECTION else _("sample")

    def phases(self) -> list[tuple[str, range]]:
        phases, start = [], 0
        for number, steps in itertools.groupby(self.steps, lambda step: step.draw.number):
            stop = start + len(list(steps))
            phases.append((f"{self._round_name()} {number}", range(start, stop)))
            start = stop
        return phases

    def step(self, position: int) -> Step | None:
        return self.steps[position - 1] if position else None

    def states(self, position: int) -> dict[int, int]:
        """In the middle of a block, the variables still to be drawn have no state."""
        step = self.step(position)
        if step is None or step.ends_draw:
            return dict(step.draw.after if step else self._start)
        waiting = {choice.variable for choice in step.draw.choices[step.choice + 1 :]}
        return {id: state for id, state in step.draw.after.items() if id not in waiting}

    def telling(self, position: int, digits: int = 4) -> Telling:
        draw, choice, *_tally = self.steps[position - 1]
        return Telling(self.model, self.method, draw, choice, self.states(position), digits)

    def account(self, position: int, digits: int) -> Account:
        step = self.step(position)
        if step is None:
            hint = _("Press → to make the first draw, or Run to make them all.")
            opening = Explanation(method_heading(self.method), method_summary(self.method))
            return Account(opening, outcome=hint)
        account = self.telling(position, digits).account()
        said = [account.outcome]
        if step.ends_round and not step.draw.rejected:
            said.append(self._ending(step.draw, digits))
        if position == len(self.steps):
            said.append(_("Press Run to go on."))
        return account._replace(outcome=" ".join(said))

    def together(self) -> str:
        """Which variables move as blocks, if any do."""
        variables = self.model.variable_by_id
        blocks = ["{" + symbols((variables[id] for id in b), 5) + "}" for b in self._blocks]
        return _("Moving together: {blocks}.").format(blocks=listed(blocks, 3)) if blocks else ""

    def _ending(self, draw: Draw, digits: int) -> str:
        if self.method is Method.WEIGHTING:
            weight = from_log(draw.log_weight, digits)
            return _("The sample is complete, with weight {weight}.").format(weight=weight)
        if draw.counted:
            return _("The sample is complete, and counts.")
        return _("The sweep is over, and is discarded ({why}).").format(why=self._fate(draw))

    def _fate(self, draw: Draw) -> str:
        if draw.counted or draw.rejected:
            return _("rejected") if draw.rejected else "✓"
        return _("burn-in") if draw.number <= self._options.burn_in else _("thinning")

    def explain(self, position: int, digits: int) -> Explanation:
        return self.account(position, digits).explanation

    def details(self, position: int, digits: int) -> Sequence[Section]:
        draws = [step.draw for step in self.steps[:position] if step.ends_round]
        if not draws:
            return [Section(text=_("Step forward: each finished sample is listed here."))]
        variables = list(self.model.variables.values())[:_MOST_COLUMNS]
        names, weighted = Names(variables), self.method is Method.WEIGHTING

        def cell(row: int, column: int) -> str:
            draw = draws[row]
            if column == 0:
                return str(draw.number)
            if column == 1:
                return from_log(draw.log_weight, digits) if weighted else self._fate(draw)
            variable = variables[column - 2]
            return state_of(variable, draw.after) if variable.id in draw.after else ""

        headings = [self._round_name(), _("weight") if weighted else _("counts")]
        listing = Listing(
            [*headings, *map(names.of, variables)],
            len(draws),
            cell,
            tone=lambda row: Tone.FAULT if draws[row].rejected else None,
            focus=len(draws) - 1,
        )
        cut = len(variables) < len(self.model.variables)
        note = _("The first {count} variables; Save samples has them all.") if cut else ""
        return [
            Section(text=note.format(count=len(variables)), listing=listing),
            Section(text=names.key(variables)),
        ]

    def status(self, position: int) -> Sequence[str]:
        step = self.step(position)
        count = step.samples if step else 0
        counted = ngettext("{count} sample counted", "{count} samples counted", count)
        return [
            _("Approximate ({method})").format(method=method_heading(self.method)),
            step_of(position, len(self.steps)),
            counted.format(count=count),
        ]
