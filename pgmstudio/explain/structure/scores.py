"""The score of the graph as drawn: family by family, with each term's arithmetic."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.structure.words import amount, family_name, score_name
from pgmstudio.explain.text import Formula, Span, Tone, row_states, symbol
from pgmstudio.i18n import _
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Graph, Score, Scorer, Scoring
from pgmstudio.model.watch import Watch


class Base(NamedTuple):
    """A base of logarithms: its function's name, its unit, and its natural logarithm."""

    log: str
    unit: str
    size: float


def bases() -> list[Base]:
    return [
        Base("ln", _("nats"), 1.0),
        Base("log₂", _("bits"), math.log(2)),
        Base("log₁₀", _("hartleys"), math.log(10)),
    ]


class ScoreSheet:
    """Families go in the model's order. Scores are computed when they are first asked for."""

    def __init__(
        self,
        problem: Problem,
        graph: Graph,
        scoring: Scoring,
        base: Base,
        digits: int,
        watch: Watch,
    ) -> None:
        self.problem, self.graph, self.base, self.digits = problem, graph, base, digits
        self.score, self.name = Score(scoring.score), score_name(scoring.score)
        self.scorers = {
            score: Scorer(problem.counter, Scoring(score, scoring.sample_size), watch.part())
            for score in Score
        }
        self.order = [problem.place[v.id] for v in problem.data.variables if v.id in problem.place]
        self.log_likelihood = f"{base.log} L"
        self.symbol = self.log_likelihood if self.score is Score.LIKELIHOOD else self.name

    def amount(self, nats: float) -> str:
        return amount(nats / self.base.size, self.digits)

    def _by_family(self, score: Score) -> list[float]:
        return [self.scorers[score].family(*family) for family in enumerate(self.graph)]

    @cached_property
    def scores(self) -> list[float]:
        return self._by_family(self.score)

    @cached_property
    def likelihoods(self) -> list[float]:
        return self._by_family(Score.LIKELIHOOD)

    @property
    def total(self) -> float:
        return math.fsum(self.scores)

    def _parameters(self, graph: Graph) -> list[int]:
        return [self.scorers[self.score].parameters(*family) for family in enumerate(graph)]

    def _bic(self, likelihood: float, parameters: int) -> str:
        penalty = f"({parameters:,}/2) {self.base.log} {self.problem.rows}".replace(" ", "\u00a0")
        return f"{self.amount(likelihood)} − {penalty}"

    def headline(self) -> Formula:
        total = Span(self.amount(self.total), Tone.RESULT)
        if self.score is Score.BIC:
            terms = self._bic(math.fsum(self.likelihoods), sum(self._parameters(self.graph)))
            return [Span("BIC = "), total, Span(f" = {terms}", Tone.MUTED)]
        return [Span(f"{self.symbol} = "), total]

    def families(self, chosen: int | None) -> Section:
        free, penalty = self._parameters(self.graph), self.scorers[Score.BIC].penalty
        columns = {self.log_likelihood: self.likelihoods}
        if self.score is Score.BIC:
            columns[_("Penalty")] = [penalty * count for count in free]
        if self.score is not Score.LIKELIHOOD:
            columns[self.name] = self.scores
        numbers = list(columns.values())

        def cell(row: int, column: int) -> str:
            if column == 0:
                child = self.order[row]
                return family_name(self.problem, child, self.graph[child])
            if column == 1:
                return f"{free[self.order[row]]:,}"
            return self.amount(numbers[column - 2][self.order[row]])

        focus = None if chosen is None else self.order.index(chosen)
        headings = [_("Family"), "k", *columns]
        return Section(listing=Listing(headings, len(self.order), cell).at(focus))

    def states_of(self, parents: Sequence[int], row: int) -> str:
        variables = [self.problem.variables[parent] for parent in parents]
        return ", ".join(row_states(variables, row))

    def names_of(self, parents: Sequence[int]) -> str:
        return ", ".join(symbol(self.problem.variables[parent]) for parent in parents)

    def _term(self, count: float, total: float, alpha: float) -> tuple[str, float]:
        log = self.base.log
        if not alpha:
            return f"{count:.0f} {log}({count:.0f}/{total:.0f})", count * math.log(count / total)
        above, below = (alpha + count, alpha) if count else (alpha, alpha + total)
        ratio = f"Γ({significant(above, 7)})/Γ({significant(below, 7)})"
        return f"{log}[{ratio}]", math.lgamma(above) - math.lgamma(below)

    def family(self, child: int) -> list[Section]:
        """One family's score, with a term for each count. A prior adds one for each row."""
        scorer, parents = self.scorers[self.score], self.graph[child]
        family, states, alpha = [*parents, child], scorer.sizes[child], scorer.alpha(child, parents)
        counts = self.problem.counter.flat([family])[0].reshape(-1, states)
        totals = counts.sum(axis=1)
        terms = np.argwhere(np.column_stack([counts, totals * alpha]))

        def cell(line: int, column: int) -> str:
            row, state = terms[line].tolist()
            if column == 0 and state < states:
                return self.states_of(family, row * states + state)
            if column == 0:
                return ", ".join(filter(None, [self.states_of(parents, row), _("all")]))
            if state < states:
                text, value = self._term(counts[row, state], totals[row], alpha)
            else:
                text, value = self._term(0, totals[row], alpha * states)
            return text if column == 1 else self.amount(value)

        result = self.amount(self.scores[child])
        if self.score is Score.BIC:
            free = scorer.parameters(child, parents)
            text = f"k = {len(counts):,} × ({states} − 1) = {free:,}\n"
            text += f"BIC = {self._bic(self.likelihoods[child], free)} = {result}"
        elif alpha:
            text = _(
                "With α = {alpha}, a count n gives Γ(α + n)/Γ(α), and each row's total t gives "
                "Γ({states}α)/Γ({states}α + t). The logarithms add up to {sum}."
            ).format(alpha=significant(alpha, self.digits), states=states, sum=result)
        else:
            text = _("Each count n adds n {log}(n / its row's total), making {sum}.")
            text = text.format(log=self.base.log, sum=result)
        if unseen := int(np.count_nonzero(counts == 0)):
            text += "\n" + _("Counts of 0, which add nothing: {count:,}.").format(count=unseen)
        headings = [self.names_of(family), _("Term"), self.name if alpha else self.log_likelihood]
        listing = Listing(headings, len(terms), cell)
        return [Section(family_name(self.problem, child, parents), text, listing)]

    def compared(self, graphs: Mapping[Graph, str]) -> list[Section]:
        """Every score of several graphs, by their names. A star marks the best in each column."""
        kinds = (Score.LIKELIHOOD, Score.BIC, Score.BDEU, Score.K2)
        totals = np.array([[self.scorers[kind].total(graph) for kind in kinds] for graph in graphs])
        best = (totals >= totals.max(axis=0) - self.scorers[self.score].tolerance) & (
            len(graphs) > 1
        )
        lines = [
            [name, f"{sum(self._parameters(graph)):,}"]
            + [
                self.amount(total) + "*" * star
                for total, star in zip(own, stars.tolist(), strict=True)
            ]
            for (graph, name), own, stars in zip(graphs.items(), totals, best, strict=True)
        ]
        headings = [_("Graph"), "k", self.log_likelihood, *map(score_name, kinds[1:])]
        lit = [list(graphs).index(self.graph)]
        halves = (
            Listing.of(
                [headings[c] for c in columns], [[line[c] for c in columns] for line in lines], lit
            )
            for columns in ((0, 1, 2, 3), (0, 4, 5))
        )
        return [Section(listing=half) for half in halves]
