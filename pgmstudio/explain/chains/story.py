"""What every way of watching a chain shares: its names, its long run, and its picture."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import short_of_one
from pgmstudio.explain.text import Tone, listed, pretty
from pgmstudio.i18n import _
from pgmstudio.inference.markov.long_run import LongRun, StateClass, linked_pairs, long_run
from pgmstudio.model.chain import Chain
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


class Picture(NamedTuple):
    """For the diagram: each state's number and what it means, and what stands out."""

    caption: str
    numbers: Floats
    arrows: Mapping[tuple[int, int], Tone] = {}
    walker: int | None = None


class Origin(NamedTuple):
    """A chain, and for a sampler's, how it was made. `sections` takes the story and the digits."""

    chain: Chain
    caption: str = ""
    sections: Callable[["ChainStory", int], Sequence[Section]] = lambda story, digits: ()


class ChainStory:
    def __init__(self, origin: Origin, watch: Watch) -> None:
        self.origin = origin
        self.chain = chain = origin.chain
        self.names = [pretty(state) for state in chain.states]
        self.long_run: LongRun = long_run(chain, watch)
        self.pairs = linked_pairs(chain)
        self.balanced = self.long_run.balanced

    def phases(self) -> Sequence[tuple[str, range]]:
        raise NotImplementedError

    def explain(self, position: int, digits: int) -> Explanation:
        raise NotImplementedError

    def picture(self, position: int) -> Picture:
        raise NotImplementedError

    def arrow_number(self, source: int, target: int) -> float:
        return float(self.chain.matrix[source, target])

    def exactness(self) -> str:
        return _("Exact")

    def status(self, position: int) -> Sequence[str]:
        run = self.long_run
        if run.reached:
            verdict = _("One stationary distribution, reached from every start")
        elif run.unique:
            verdict = _("One stationary distribution, but the chain is periodic")
        else:
            verdict = _("Many stationary distributions")
        return [self.exactness(), _("States: {count}").format(count=len(self.names)), verdict]

    @property
    def limit_name(self) -> str:
        return _("stationary") if self.long_run.unique else _("long run from this start")

    def details(self, position: int, digits: int) -> Sequence[Section]:
        stationary = self.long_run.stationary
        table = self.by_state({"π": stationary}, digits)
        return [
            Section(_("Stationary distribution"), self._verdict(), table),
            self._classes(),
            self.balance(digits),
        ]

    def by_state(self, columns: Mapping[str, Floats], digits: int) -> Listing:
        numbers = list(columns.values())
        return Listing(
            [_("state"), *columns],
            len(self.names),
            lambda row, column: (
                short_of_one(numbers[column - 1][row], digits) if column else self.names[row]
            ),
        )

    def _verdict(self) -> str:
        run = self.long_run
        if run.reached:
            return _("π is unique, and is reached from every start.")
        if run.unique:
            return _(
                "π is unique, but is not reached from every start: with period {period}, the "
                "distribution can cycle for ever. Its average over time does tend to π."
            ).format(period=run.closed[0].period)
        text = _(
            "π is not unique: each of the {count} closed classes has its own, and any mixture of "
            "those is stationary too. This is the mixture that the chosen start leads to."
        ).format(count=len(run.closed))
        if any(each.period > 1 for each in run.closed):
            return " ".join(
                [text, _("In a periodic class, only the average over time tends to it.")]
            )
        return text

    def _classes(self) -> Section:
        classes = self.long_run.classes
        if len(classes) == 1:
            period = classes[0].period
            return Section(
                _("Irreducible and aperiodic") if period == 1 else _("Irreducible and periodic"),
                _("Every state leads to every other. The period is {period}.").format(
                    period=period
                ),
            )

        def line(each: StateClass) -> list[str]:
            names = (self.names[state] for state in each.states)
            return [
                listed(f"({name})" if " " in name else name for name in names),
                _("closed") if each.closed else _("transient"),
                str(each.period or "–"),
            ]

        return Section(
            _("Reducible"),
            _(
                "States that lead to one another form a class. A closed class is never left; a "
                "transient one is left for good."
            ),
            Listing.of([_("class"), _("kind"), _("period")], [line(each) for each in classes]),
        )

    def balance(self, digits: int, lit: int | None = None) -> Section:
        run = self.long_run

        def cell(row: int, column: int) -> str:
            a, b = self.pairs[row]
            return (
                f"{self.names[a]} ⇄ {self.names[b]}",
                short_of_one(run.flows[a, b], digits),
                "=" if run.balances(a, b) else "≠",
                short_of_one(run.flows[b, a], digits),
            )[column]

        def tone(row: int) -> Tone | None:
            return None if run.balances(*self.pairs[row]) else Tone.FAULT

        headings = ["x ⇄ y", "π(x) T(x→y)", "", "π(y) T(y→x)"]
        table = Listing(headings, len(self.pairs), cell, tone=tone)
        table = table if lit is None else table.at(lit)
        return Section(
            _("Detailed balance holds") if self.balanced else _("Detailed balance fails"),
            _("Between any two states the flow is the same both ways: the chain is reversible.")
            if self.balanced
            else _("Some flows differ, so probability circulates. π is stationary all the same."),
            table if len(self.pairs) else None,
        )
