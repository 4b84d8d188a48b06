"""What the stories of hill climbing and of the Chow-Liu tree share."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.practice.exercise import Exercise, choice
from pgmstudio.explain.structure.story import MOST_EDGES_AT_ONCE, Picture
from pgmstudio.explain.structure.words import (
    amount,
    family_name,
    gain,
    graph_size,
    score_name,
)
from pgmstudio.explain.text import Formula, Span, Tone, clauses, listed
from pgmstudio.graphs.diagrams import Edge
from pgmstudio.i18n import _, pgettext
from pgmstudio.learning.structure.moves import Change, Search
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Scorer, Scoring

_RUNNERS_UP_DRAWN = 2


class MovesStory:
    """The picture of a move, the plot of the score, and the result."""

    def __init__(self, problem: Problem, scoring: Scoring, search: Search) -> None:
        self.problem, self.search, self.name = problem, search, score_name(scoring.score)
        self.last = len(search.steps)
        self.is_slow = sum(map(len, search.graph)) > MOST_EDGES_AT_ONCE
        self.scores = np.array([*map(search.score_at, range(self.last + 1))])
        self._scorer = scorer = Scorer(problem.counter, scoring)
        self._families = [scorer.family(*family) for family in enumerate(search.graph)]

    def is_directed(self, position: int) -> bool:
        return True

    def _change(self, position: int, digits: int) -> Formula:
        before, after = self.scores[position - 1 : position + 1]
        moves = self.search.steps[position - 1].moves
        step = moves[0].gain if moves else after - before
        return [
            Span(f"{amount(before, digits)} "),
            Span(f"{'−' if step < -1e-8 else '+'} {amount(abs(step), digits)}", Tone.RESULT),
            Span(f" = {amount(after, digits)}"),
        ]

    def moving(
        self, title: str, why: str, candidates: Listing, plot: Section, position: int, digits: int
    ) -> Explanation:
        sections, change = [Section(listing=candidates), plot], self._change(position, digits)
        exercise = partial(self._choosing, candidates)
        return Explanation(title, why, change, None, sections, exercise=exercise)

    def _choosing(self, table: Listing) -> Exercise:
        """The candidates by name, without their notes. Moves that tie with the one made will do."""
        made = next(row for row in range(table.rows) if table.tone(row))
        order = sorted(range(table.rows), key=lambda row: table.cell(row, 0))
        lines = [[table.cell(row, at) for at in range(len(table.headings) - 1)] for row in order]
        gains = [line[-1] for line in lines]
        right = order.index(made)
        ties = [at for at, row in enumerate(order) if row > made and gains[at] == gains[right]]
        barred = [table.cell(row, 0) for row in range(made)] if self.is_directed(1) else []
        return choice(_("move"), [line[0] for line in lines], right, ties)._replace(
            given=[Section(listing=Listing.of(table.headings[:-1], lines))],
            task=_("Tabu: {moves}.").format(moves=listed(barred)) if barred else "",
            title=_("Which move comes next?"),
            sentence=_("Of the moves that are allowed and close no cycle, the best is made."),
            formula=(),
        )

    def chart(self, steps: range, *more: Series) -> Chart:
        series = Series("", Tone.RESULT, np.array(steps), self.scores[steps])
        return Chart([series, *more], pgettext("noun", "Step"), self.name)

    def picture(self, position: int, digits: int) -> Picture:
        directed = self.is_directed(position)
        edges = {arrow: Edge(*arrow, directed) for arrow in sorted(self.search.arrows_at(position))}
        if position in (0, self.last):
            return Picture(list(edges.values()))
        step, legend = self.search.steps[position - 1], []
        lit = dict.fromkeys(step.added if step.moves else (), Tone.RESULT)
        if lit:
            legend.append(("line", Tone.RESULT, _("this move, and its gain")))
        for a, b in step.removed:
            if (b, a) not in edges and (step.moves or {a, b} & {*step.shaken}):
                edges[a, b], lit[a, b] = Edge(a, b, directed, dashed=True), Tone.FAULT
        if Tone.FAULT in lit.values():
            legend.append(("dashes", Tone.FAULT, _("removed")))
        marked = set[frozenset[int]]()
        for move in step.moves:
            ends = move.parent, move.child
            if frozenset(ends) in marked or len(marked) > _RUNNERS_UP_DRAWN:
                continue
            edge = edges.get(ends) or edges.get(ends[::-1]) or Edge(*ends, directed, dashed=True)
            sign = {Change.ADD: "", Change.REMOVE: "✕ ", Change.REVERSE: "⇄ "}[move.change]
            edges[edge[:2]] = edge._replace(label=sign + gain(move.gain, 2))
            marked.add(frozenset(ends))
        if any(edge.dashed and arrow not in lit for arrow, edge in edges.items()):
            legend.append(("dashes", Tone.MUTED, _("could be added instead")))
        ends_of_move = step.moves[0][1:3] if step.moves else step.shaken
        outlines = dict.fromkeys(ends_of_move, Tone.RESULT)
        return Picture(list(edges.values()), lit, step.added, outlines, legend=legend)

    def question(self, position: int) -> Picture:
        before = max(position - 1, 0)
        arrows = sorted(self.search.arrows_at(before))
        return Picture([Edge(*arrow, self.is_directed(before)) for arrow in arrows])

    def summary(self, digits: int) -> str:
        edges = graph_size(self.search.graph)
        return clauses([edges, f"{self.name} {amount(self.scores[-1], digits)}"])

    def result(self, digits: int) -> Sequence[Section]:
        graph = self.search.graph

        def cell(row: int, column: int) -> str:
            if column == 0:
                return family_name(self.problem, row, graph[row])
            free = f"{self._scorer.parameters(row, graph[row]):,}"
            return free if column == 1 else amount(self._families[row], digits)

        listing = Listing([_("Family"), "k", self.name], len(graph), cell)
        return [Section(self.summary(digits), _("k counts a table's free parameters."), listing)]
