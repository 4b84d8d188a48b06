"""Hill climbing, told move by move."""

import bisect
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.structure.moves import MovesStory
from pgmstudio.explain.structure.words import (
    amount,
    edge_name,
    gain,
)
from pgmstudio.explain.text import Span, Tone, listed, symbol
from pgmstudio.i18n import _
from pgmstudio.learning.structure.climbing import ClimbOptions
from pgmstudio.learning.structure.moves import Change, Move, Reason, Search, Step
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Score
from pgmstudio.model.constraints import Constraints

CANDIDATES = 5


class ClimbStory(MovesStory):
    def __init__(
        self, problem: Problem, constraints: Constraints, options: ClimbOptions, search: Search
    ) -> None:
        super().__init__(problem, options, search)
        self._options = options
        self._restarts = [at for at, s in enumerate(search.steps) if s.reason is Reason.RESTART]
        self._best = np.maximum.accumulate(self.scores)
        self._first_climb = self._restarts[0] if self._restarts else self.last

    def phases(self) -> Sequence[tuple[str, range]]:
        first = self._first_climb
        both = (_("first climb"), range(first)), (_("restarts"), range(first, self.last))
        return [phase for phase in both if phase[1]]

    def status(self, position: int) -> Sequence[str]:
        return [
            _("Hill climbing (may miss the best graph)"),
            f"{self.name} = {amount(self.scores[position])}",
            _("best so far {score}").format(score=amount(self._best[position])),
        ]

    @cached_property
    def _charts(self) -> tuple[Chart, Chart]:
        """The first climb would dwarf the differences between peaks, so those have their own."""
        later = range(self._first_climb, self.last + 1)
        best = Series(_("best so far"), Tone.CHOSEN, np.array(later), self._best[later], "steps")
        low, high = self._best[self._first_climb], self._best[-1]
        margin = max(high - low, np.median(high - self.scores[later]), 1)
        peaks = self.chart(later, best)._replace(y_range=(low - margin, high + margin / 4))
        return self.chart(range(self._first_climb + 1)), peaks

    def _move_name(self, move: Move) -> str:
        wording = {
            Change.ADD: _("Add {edge}"),
            Change.REMOVE: _("Remove {edge}"),
            Change.REVERSE: _("Reverse {edge}"),
        }
        return wording[move.change].format(edge=edge_name(self.problem, move.parent, move.child))

    def _candidates(self, step: Step, digits: int) -> Listing:
        """A tabu move is listed where it would otherwise have been made."""
        barred = [move for move in step.barred if move.gain > step.moves[0].gain][:2]
        lines = [[self._move_name(m), gain(m.gain, digits), _("tabu")] for m in barred]
        for move in step.moves[: CANDIDATES - len(barred)]:
            note = _("made") if move is step.moves[0] else ""
            lines.append([self._move_name(move), gain(move.gain, digits), note])
        return Listing.of([_("Best moves"), _("Gain"), ""], lines, [len(barred)])

    def _why(self, step: Step) -> str:
        best, *others = step.moves
        if step.reason is Reason.TABU:
            return _(
                "No allowed move gains, so the least bad is made in the hope of a way up. Its pair "
                "of variables is then tabu for {count} moves."
            ).format(count=self._options.tabu)
        changed = [best.child, best.parent][: 1 + (best.change is Change.REVERSE)]
        names = listed(symbol(self.problem.variables[place]) for place in changed)
        sentence = _("This gains most. It changes only the terms of {names}.").format(names=names)
        if others and best.gain - others[0].gain <= self._scorer.tolerance:
            sentence += " " + _("The next is just as good, so the choice is arbitrary.")
        return sentence

    def explain(self, position: int, digits: int) -> Explanation:
        chart = self._charts[position > self._first_climb]._replace(cursor=position)
        plot = Section(chart=chart)
        total = [Span(f"{self.name} = {amount(self.scores[position], digits)}")]
        if not position:
            start = _("The search starts from the required edges.")
            start = start if self.search.start else _("The search starts with no edges.")
            rule = _("Each move adds, removes or reverses the one edge that gains most.")
            return Explanation(_("Before the first move"), f"{start} {rule}", total, None, [plot])
        step = self.search.steps[position - 1]
        if step.reason is Reason.FINISH:
            found = int(np.argmax(self._best >= self._best[-1] - self._scorer.tolerance))
            sentence = _(
                "It was first reached at step {step:,}. No single allowed move improves it, "
                "though a better graph may exist."
            ).format(step=found)
            if self._options.score == Score.LIKELIHOOD:
                sentence += " " + _("Likelihood never falls when an edge is added, so it overfits.")
            return Explanation(_("The best graph found"), sentence, total, None, [plot])
        if step.reason is Reason.RESTART:
            number = bisect.bisect_left(self._restarts, position)
            title = _("Restart {number} of {count}").format(
                number=number, count=len(self._restarts)
            )
            sentence = _(
                "Go back to the best graph so far, take away the edges of {names}, chosen at "
                "random, and climb again."
            ).format(names=listed((symbol(self.problem.variables[at]) for at in step.shaken), 8))
            return Explanation(title, sentence, total, None, [plot])
        title, candidates = self._move_name(step.moves[0]), self._candidates(step, digits)
        return self.moving(title, self._why(step), candidates, plot, position, digits)
