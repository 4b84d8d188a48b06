"""The Chow-Liu tree, told edge by edge."""

from collections.abc import Sequence

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.structure.climbing import CANDIDATES
from pgmstudio.explain.structure.moves import MovesStory
from pgmstudio.explain.structure.words import amount, edge_name, gain
from pgmstudio.explain.text import Span, listed, symbol
from pgmstudio.i18n import _
from pgmstudio.learning.structure.moves import Move, Search, Step
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Score, Scoring
from pgmstudio.learning.structure.trees import TreeOptions
from pgmstudio.model.constraints import Constraints


class TreeStory(MovesStory):
    def __init__(
        self, problem: Problem, constraints: Constraints, options: TreeOptions, search: Search
    ) -> None:
        super().__init__(problem, Scoring(Score.LIKELIHOOD), search)
        self._chart = self.chart(range(self.last + 1))

    def is_directed(self, position: int) -> bool:
        return position in (0, self.last)

    def phases(self) -> Sequence[tuple[str, range]]:
        return [(_("edges, by mutual information"), range(self.last))]

    def status(self, position: int) -> Sequence[str]:
        return [
            _("Chow-Liu (the likeliest tree)"),
            f"{self.name} = {amount(self.scores[position])}",
        ]

    def _candidates(self, step: Step, digits: int) -> Listing:
        def line(move: Move, note: str) -> list[str]:
            name = edge_name(self.problem, move.parent, move.child, directed=False)
            information = significant(move.gain / self.problem.rows, digits - 1)
            return [name, information, gain(move.gain, digits), note]

        lines = [line(move, _("cycle")) for move in step.barred[:2]]
        chosen = len(lines)
        for move in step.moves[: CANDIDATES - chosen]:
            lines.append(line(move, _("taken") if move is step.moves[0] else ""))
        return Listing.of([_("Heaviest edges"), "I", "N × I", ""], lines, [chosen])

    def _directions(self, step: Step) -> str:
        if {*map(frozenset, step.added)} != {*map(frozenset, step.removed)}:
            return _(
                "No root fits these edges to the constraints. This is the likeliest tree that does "
                "fit them, found by the method of Chu, Liu and Edmonds."
            )
        roots = [
            symbol(v)
            for v, ps in zip(self.problem.variables, self.search.graph, strict=True)
            if not ps
        ]
        return _(
            "The edges point away from {roots}. Any other root would give the same likelihood."
        ).format(roots=listed(roots))

    def explain(self, position: int, digits: int) -> Explanation:
        plot = Section(chart=self._chart._replace(cursor=position))
        total = [Span(f"{self.name} = {amount(self.scores[position], digits)}")]
        if not position:
            sentence = _(
                "An edge adds N × I to the log-likelihood, where I is the mutual information of "
                "its ends, in nats. So the likeliest tree is the heaviest spanning tree."
            )
            return Explanation(_("Before the first edge"), sentence, total, None, [plot])
        step = self.search.steps[position - 1]
        if position == self.last:
            return Explanation(_("Direct the edges"), self._directions(step), total, None, [plot])
        edge = edge_name(self.problem, *step.added[0], directed=False)
        sentence = _("Of the edges that close no cycle, this has the most mutual information, I.")
        title = _("Add {edge}").format(edge=edge)
        return self.moving(title, sentence, self._candidates(step, digits), plot, position, digits)
