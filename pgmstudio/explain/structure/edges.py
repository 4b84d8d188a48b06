"""What each edge adds to the likelihood: N times a mutual information, which is never negative."""

import itertools
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.structure.scores import ScoreSheet
from pgmstudio.explain.structure.words import edge_name, gain
from pgmstudio.i18n import _
from pgmstudio.learning.structure.moves import arrows_of
from pgmstudio.learning.structure.scores import Score
from pgmstudio.model.constraints import Arrow

_MOST_ABSENT = 60


class Worth(NamedTuple):
    """The graph with this edge less the graph without it, in nats."""

    arrow: Arrow
    drawn: bool
    likelihood: float
    score: float


class EdgeSheet:
    """The drawn edges, and then the best of those that could be added."""

    def __init__(self, sheet: ScoreSheet) -> None:
        import networkx as nx

        self._sheet, graph = sheet, sheet.graph
        scores = np.array(
            [
                [sheet.scorers[score].neighbours(*family) for family in enumerate(graph)]
                for score in (Score.LIKELIHOOD, sheet.score)
            ]
        )
        likelihood, score = scores - scores.diagonal(axis1=1, axis2=2)[:, :, None]
        drawn = [(parent, child) for child in sheet.order for parent in graph[child]]
        self.edges = [Worth((a, b), True, -likelihood[b, a], -score[b, a]) for a, b in drawn]
        paths = nx.DiGraph(arrows_of(graph))
        paths.add_nodes_from(range(len(graph)))
        best_first = np.argsort(
            -np.round(score / sheet.scorers[sheet.score].tolerance), None, "stable"
        )
        absent = (
            Worth((a, b), False, likelihood[b, a], score[b, a])
            for b, a in (divmod(int(at), len(graph)) for at in best_first)
            if np.isfinite(score[b, a]) and a not in graph[b] and not nx.has_path(paths, b, a)
        )
        self.edges += itertools.islice(absent, _MOST_ABSENT)

    def gain(self, nats: float, digits: int | None = None) -> str:
        return gain(nats / self._sheet.base.size, digits or self._sheet.digits)

    def _information(self, worth: Worth) -> str:
        sheet = self._sheet
        nats = worth.likelihood * (worth.likelihood > sheet.scorers[sheet.score].tolerance)
        return significant(nats / sheet.problem.rows / sheet.base.size, sheet.digits)

    def listing(self, chosen: Arrow | None) -> Section:
        sheet = self._sheet

        def cell(row: int, column: int) -> str:
            worth = self.edges[row]
            if column == 0:
                return "+ " * (not worth.drawn) + edge_name(sheet.problem, *worth.arrow)
            if column == 1:
                return self._information(worth)
            return self.gain(worth.likelihood if column == 2 else worth.score)

        headings = [_("Edge"), "I", "N × I", *[sheet.name] * (sheet.score is not Score.LIKELIHOOD)]
        focus = next((row for row, worth in enumerate(self.edges) if worth.arrow == chosen), None)
        return Section(listing=Listing(headings, len(self.edges), cell).at(focus))

    def working(self, worth: Worth) -> list[Section]:
        """The mutual information given the child's other parents, as a sum over the counts."""
        sheet, (parent, child), log = self._sheet, worth.arrow, self._sheet.base.log
        others = [other for other in sheet.graph[child] if other != parent]
        family, scorer = [*others, parent, child], sheet.scorers[sheet.score]
        counts = sheet.problem.counter.flat([family])[0]
        counts = counts.reshape(-1, scorer.sizes[parent], scorer.sizes[child])
        by_parent, by_child = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
        expected = by_parent * by_child / np.maximum(by_child.sum(axis=2, keepdims=True), 1)
        seen = np.flatnonzero(counts)

        def cell(row: int, column: int) -> str:
            at = int(seen[row])
            count, chance = counts.flat[at], expected.flat[at]
            if column == 0:
                return sheet.states_of(family, at)
            if column == 3:
                return self.gain(count * np.log(count / chance))
            return f"{count:.0f}" if column == 1 else significant(chance, sheet.digits + 1)

        given = f" | {sheet.names_of(others)}" * bool(others)
        lines = [
            f"N × I({sheet.names_of([child])}; {sheet.names_of([parent])}{given}) = "
            f"{sheet.problem.rows} × {self._information(worth)} = {sheet.amount(worth.likelihood)}"
        ]
        if sheet.score is Score.BIC:
            more = scorer.parameters(child, family[:-1]) - scorer.parameters(child, others)
            penalty = f"({more:,}/2) {log} {sheet.problem.rows}"
            lines.append(
                f"BIC: {sheet.amount(worth.likelihood)} − {penalty} = {self.gain(worth.score)}"
            )
        lines.append(_("n is a count, and e what independence would make it."))
        headings = [sheet.names_of(family), "n", "e", f"n {log}(n/e)"]
        listing = Listing(headings, len(seen), cell)
        return [Section(edge_name(sheet.problem, parent, child), "\n".join(lines), listing)]
