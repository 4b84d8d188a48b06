"""Three ways to watch a chain: its distribution, one walker, and the flows between its states."""

from collections.abc import Callable, Sequence

import numpy as np

from pgmstudio.explain.chains.story import ChainStory, Origin, Picture
from pgmstudio.explain.charts import Chart, Level, Series
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import short_of_one
from pgmstudio.explain.practice.exercise import Exercise, cut, named
from pgmstudio.explain.practice.sampling import evolution, falling
from pgmstudio.explain.text import INPUT_TONES, Span, Tone, cut_short, lowered
from pgmstudio.i18n import _
from pgmstudio.inference.markov import running
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_MOST_TERMS = 8
_MOST_POINTS = 500


def _chart(story: ChainStory, curve: Callable[[int], Floats], y_title: str) -> Chart:
    """The states that are likeliest in the long run, each with a dashed line at its limit."""
    stationary, series, levels = story.long_run.stationary, [], []
    likeliest = np.argsort(-stationary, kind="stable")[: len(INPUT_TONES)]
    for state, tone in zip(sorted(likeliest), INPUT_TONES, strict=False):
        values = curve(state)
        # Neighbouring times are kept together, so that an oscillation stays in sight.
        times = np.flatnonzero(np.arange(len(values)) // 2 % (1 + len(values) // _MOST_POINTS) == 0)
        series.append(Series(story.names[state], tone, times, values[times]))
        levels.append(Level("", tone, stationary[state]))
    return Chart(series, _("step"), y_title, levels, height=175)


def _plotted(story: ChainStory, chart: Chart, position: int) -> Section:
    some = len(story.names) > len(chart.series)
    return Section(
        text=_("The states that are likeliest in the long run:") if some else "",
        chart=chart._replace(cursor=position),
    )


class Evolution(ChainStory):
    def __init__(self, origin: Origin, steps: int, watch: Watch) -> None:
        super().__init__(origin, watch)
        self.rows = running.distributions(self.chain, steps, watch)
        self._chart = _chart(self, lambda state: self.rows[:, state], _("probability"))

    def phases(self) -> Sequence[tuple[str, range]]:
        return [(_("Steps of the distribution"), range(len(self.rows) - 1))]

    def picture(self, position: int) -> Picture:
        return Picture(
            _("The distribution at step {step}").format(step=position), self.rows[position]
        )

    def explain(self, position: int, digits: int) -> Explanation:
        now = self.rows[position]
        gap = running.distance(now, self.long_run.stationary)
        apart = _("Total variation distance from π: {distance}").format(
            distance=short_of_one(gap, digits) if gap > 1e-12 else _("below 1e-12")
        )
        plot, name = _plotted(self, self._chart, position), f"p{lowered(position)}"
        if not position:
            return Explanation(
                _("The start"),
                _("Press Play, or → to send each state's probability along its arrows."),
                sections=[
                    Section(listing=self.by_state({name: now}, digits)),
                    plot,
                    Section(text=apart),
                ],
            )
        before, matrix = self.rows[position - 1], self.chain.matrix

        def cell(row: int, column: int) -> str:
            if column != 1:
                return short_of_one(now[row], digits) if column else self.names[row]
            terms = (
                f"{short_of_one(before[x], digits)}×{short_of_one(matrix[x, row], digits)}"
                for x in np.flatnonzero(before * matrix[:, row])
            )
            return " + ".join(cut_short(terms, _MOST_TERMS)) or "0"

        table = Listing(["y", _("what flows in"), f"{name}(y)"], len(now), cell)
        return Explanation(
            _("Step {step}").format(step=position),
            _("Each state gathers what its incoming arrows carry."),
            [
                Span(f"{name}(y)", Tone.RESULT),
                Span(" = Σ"),
                Span("x", subscript=True),
                Span(f" p{lowered(position - 1)}(x) T(x→y)"),
            ],
            sections=[Section(listing=table), plot, Section(text=apart)],
            exercise=lambda: evolution(self.names, before, matrix, digits),
        )


class Walking(ChainStory):
    def __init__(self, origin: Origin, steps: int, seed: int, watch: Watch) -> None:
        super().__init__(origin, watch)
        self.walk = running.walk(self.chain, steps, seed, watch)
        self._chart = _chart(self, self.walk.shares, _("share of visits"))

    def phases(self) -> Sequence[tuple[str, range]]:
        return [(_("Steps of the walker"), range(len(self.walk.path) - 1))]

    def exactness(self) -> str:
        return _("Estimate, from one walker's visits")

    def _shares(self, position: int) -> Floats:
        return self.walk.visits(position, len(self.names)) / (position + 1)

    def picture(self, position: int) -> Picture:
        before, here = self.walk.path[[position - 1, position]].tolist()
        caption = _("The walker's share of visits up to step {step}").format(step=position)
        arrows = {(before, here): Tone.RESULT} if position else {}
        return Picture(caption, self._shares(position), arrows, here)

    def explain(self, position: int, digits: int) -> Explanation:
        before, here = self.walk.path[[position - 1, position]].tolist()
        row = self.chain.matrix[before] if position else self.chain.start.entries
        limits, possible = [0.0, *running.thresholds(row)], np.flatnonzero(row).tolist()

        def cell(line: int, column: int) -> str:
            state = possible[line]
            low, high = (short_of_one(limit, digits) for limit in limits[state : state + 2])
            return (self.names[state], short_of_one(row[state], digits), f"{low} ≤ u < {high}")[
                column
            ]

        picked = possible.index(here)
        headings = [_("to"), _("probability"), _("picked if")]
        choice = Listing(headings, len(possible), cell).at(picked)
        if not position:
            title = _("The walker starts at {to}")
        else:
            title = (
                _("Step {step}: stay at {to}") if here == before else _("Step {step}: {at} → {to}")
            )
        shares = {_("share of visits"): self._shares(position), "π": self.long_run.stationary}
        return Explanation(
            title.format(step=position, at=self.names[before], to=self.names[here]),
            _("The random number is u = {number}.").format(
                number=short_of_one(self.walk.numbers[position], digits)
            ),
            sections=[
                Section(listing=choice),
                _plotted(self, self._chart, position),
                Section(listing=self.by_state(shares, digits)),
            ],
            exercise=lambda: falling(
                [self.names[state] for state in possible],
                row[possible],
                self.walk.numbers[position],
                picked,
            )._replace(
                title=_("Step {step}: from {at}").format(step=position, at=self.names[before]),
                sentence="",
            ),
        )


class Balance(ChainStory):
    """A step for each pair of states."""

    def phases(self) -> Sequence[tuple[str, range]]:
        return [(_("Pairs of states"), range(len(self.pairs)))] if len(self.pairs) else []

    def arrow_number(self, source: int, target: int) -> float:
        return float(self.long_run.flows[source, target])

    def picture(self, position: int) -> Picture:
        arrows = {}
        if position:
            a, b = self.pairs[position - 1].tolist()
            arrows = {(a, b): Tone.RESULT, (b, a): Tone.SECOND}
        caption = _("π in the states, and the flow π(x) T(x→y) on each arrow")
        return Picture(caption, self.long_run.stationary, arrows)

    def explain(self, position: int, digits: int) -> Explanation:
        if not position:
            return Explanation(
                _("Flows"),
                _(
                    "A flow is the probability of being in one state and then moving to another, "
                    "in the long run. Press → to compare each with the flow back."
                ),
                sections=[self.balance(digits)],
            )
        a, b = self.pairs[position - 1].tolist()
        run = self.long_run

        def line(x: int, y: int) -> list[str]:
            numbers = (run.stationary[x], self.chain.matrix[x, y], run.flows[x, y])
            return [
                f"{self.names[x]} → {self.names[y]}",
                *(short_of_one(n, digits) for n in numbers),
            ]

        table = Listing.of(["x → y", "π(x)", "T(x→y)", _("flow")], [line(a, b), line(b, a)])
        equal = run.balances(a, b)
        return Explanation(
            f"{self.names[a]} ⇄ {self.names[b]}",
            _("The two flows are equal.") if equal else _("The two flows differ."),
            [
                Span("π(x) T(x→y)", Tone.RESULT),
                Span(" = " if equal else " ≠ "),
                Span("π(y) T(y→x)", Tone.SECOND),
            ],
            sections=[
                Section(listing=table._replace(tone=(Tone.RESULT, Tone.SECOND).__getitem__)),
                self.balance(digits, position - 1),
            ],
            exercise=lambda: Exercise(
                named({line(x, y)[0]: run.flows[x, y] for x, y in ((a, b), (b, a))}),
                [cut(table, 1)],
                task=_("Work out the flow each way."),
                sentence="",
                formula=[Span(_("flow") + " = π(x) T(x→y)")],
            ),
        )
