"""Edge probabilities, from exact averaging or the bootstrap, and the best graphs."""

from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section, paragraphs
from pgmstudio.explain.numbers import ProbabilityFormat, from_log
from pgmstudio.explain.structure.story import Picture
from pgmstudio.explain.structure.words import amount, edge_name, graph_size, score_name
from pgmstudio.explain.text import Span, Tone, listed
from pgmstudio.graphs.diagrams import Edge
from pgmstudio.graphs.patterns import Pair, pattern_of, unordered
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.structure.averaging import Average, AveragingOptions, Listed
from pgmstudio.learning.structure.bootstrap import (
    CLEAR_DIRECTION,
    Bootstrap,
    BootstrapOptions,
    frequencies,
)
from pgmstudio.learning.structure.moves import arrows_of
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import MAX_SEARCHED_ENTRIES, Graph, Score
from pgmstudio.model.constraints import Constraints
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import giving_way

LEAST_DRAWN = 0.1
_LEAST_LISTED = 0.0005
_MOST_COLUMNS_AT_ONCE = 100


def likely_pairs(edges: Floats, least: float) -> list[Pair]:
    """The likeliest first, each in its likelier direction."""
    either = (edges + edges.T).round(9)
    pairs = np.argwhere(np.triu(either >= least))
    a, b = pairs[np.argsort(-either[*pairs.T], kind="stable")].T
    first, second = np.where(edges[b, a] > edges[a, b] + 1e-9, (b, a), (a, b)).tolist()
    return list(zip(first, second, strict=True))


def oversized_note(average: Average) -> list[str]:
    message = _("Graphs in which a table would have more than {most:,} entries are left out.")
    return [message.format(most=MAX_SEARCHED_ENTRIES)] * bool(average.oversized)


def bootstrap_note(resamples: int) -> str:
    return _(
        "These are shares of {count:,} resamples, and only approximate probabilities: each has a "
        "standard error of up to {error:.2g}."
    ).format(count=resamples, error=0.5 / resamples**0.5)


def _against(problem: Problem, graph: Graph, best: Graph, most: int = 5) -> str:
    """The edges that tell a graph from the best."""
    ours, theirs = set(arrows_of(graph)), set(arrows_of(best))
    changes = [
        (_("{edge} instead") if (b, a) in theirs else _("{edge} added"), a, b)
        for a, b in sorted(ours - theirs)
    ]
    changes += [(_("{edge} gone"), a, b) for a, b in sorted(theirs - ours) if (b, a) not in ours]
    return listed([text.format(edge=edge_name(problem, a, b)) for text, a, b in changes], most)


def probability_lines(problem: Problem, found: Average | Bootstrap) -> list[str]:
    """For the terminal."""
    edges, names, shown = found.edges, [v.name for v in problem.variables], ProbabilityFormat(False)
    lines = [
        _("Probability of each edge (and of -> and <-), from {least:g} up:").format(
            least=LEAST_DRAWN
        )
    ]
    for a, b in likely_pairs(edges, LEAST_DRAWN):
        either, forth, back = (
            shown(p) for p in (edges[a, b] + edges[b, a], edges[a, b], edges[b, a])
        )
        lines.append(f"  {names[a]} -- {names[b]}  {either} ({forth}, {back})")
    lines.append(_("The best graphs: score, probability, and changes from the graph learned:"))
    for rank, (graph, score, share) in enumerate(found.best, 1):
        changes = _against(problem, graph, found.graph) if graph != found.graph else _("none")
        lines.append(
            f"  {rank}. {score:.4f}  {shown(max(share, 1e-15))}  {changes}".replace("→", "->")
        )
    return lines + ([bootstrap_note(len(found.graphs))] if isinstance(found, Bootstrap) else [])


class _Averaged:
    """What both stories share. An exact probability reads as 0 or 1 only by a constraint."""

    exact: bool

    def __init__(self, problem: Problem, constraints: Constraints, score: str) -> None:
        self.problem, self.constraints, self.name = problem, constraints, score_name(score)
        self.is_slow = len(problem.variables) > _MOST_COLUMNS_AT_ONCE

    def _chance(self, edges: Floats, arrows: Sequence[Pair], digits: int) -> str:
        chance = sum(float(edges[arrow]) for arrow in arrows)
        required, forbidden = self.constraints.required, self.constraints.forbidden
        possible = (a for a in arrows if a not in forbidden and a[::-1] not in required)
        if self.exact and not any(arrow in required for arrow in arrows) and any(possible):
            chance = min(max(chance, 1e-15), 1 - 1e-15)
        return ProbabilityFormat(False, digits)(round(chance, 15))

    def _picture(self, edges: Floats, graph: Graph | None, name: str = "") -> Picture:
        """With a `graph`, its own arrows are lit."""
        own = {unordered(*arrow): arrow for arrow in arrows_of(graph or ())}
        shown = {unordered(*pair): pair for pair in likely_pairs(edges, LEAST_DRAWN)} | own
        drawn = []
        for pair, (a, b) in giving_way(sorted(shown.items())):
            either = min(float(edges[a, b] + edges[b, a]), 1)
            directed = pair in own or bool(edges[a, b] > CLEAR_DIRECTION * either)
            label, dashed = (
                self._chance(edges, [(a, b), (b, a)], 2),
                bool(graph) and pair not in own,
            )
            drawn.append(Edge(a, b, directed, dashed, label, weight=either))
        meaning = _("probability of an edge") if self.exact else _("share of resamples")
        legend = [("line", Tone.RESULT, name)] * bool(graph)
        legend.append(
            ("dashes" if graph else "line", Tone.MUTED, _("not in it") if graph else meaning)
        )
        return Picture(drawn, dict.fromkeys(own.values(), Tone.RESULT), legend=legend)

    def question(self, position: int) -> Picture:
        return Picture([])

    def _edge_table(self, edges: Floats, digits: int) -> Listing | None:
        pairs = likely_pairs(edges, _LEAST_LISTED)

        def cell(row: int, column: int) -> str:
            a, b = pairs[row]
            if not column:
                return edge_name(self.problem, a, b, directed=False)
            return self._chance(
                edges, ([(a, b), (b, a)], [(a, b)], [(b, a)])[column - 1], digits - 1
            )

        return Listing([_("Edge"), _("joined"), "→", "←"], len(pairs), cell) if pairs else None

    @staticmethod
    def _key() -> str:
        return _(
            "Edges under {least:g} are not drawn. An edge has an arrow where one direction has "
            "over {share:.0%} of its weight."
        ).format(least=LEAST_DRAWN, share=CLEAR_DIRECTION)

    def _graph_table(self, best: Sequence[Listed], digits: int, lit: int | None = None) -> Listing:
        patterns = [pattern_of(each.graph) for each in giving_way(best)]

        def cell(rank: int, column: int) -> str:
            graph, score, share = best[rank]
            if column < 3:
                chance = ProbabilityFormat(False, digits - 1)(max(share, 1e-15))
                return (str(rank + 1), amount(score, digits), chance)[column]
            if not rank:
                return graph_size(graph)
            if (first := patterns.index(patterns[rank])) < rank:
                return _("equivalent to {rank}").format(rank=first + 1)
            return _against(self.problem, graph, best[0].graph, most=1)

        headings = [_("Graph"), self.name, "P" if self.exact else _("share"), _("against the best")]
        return Listing(headings, len(best), cell).at(lit)

    def _graph(self, best: Sequence[Listed], rank: int, formula: str, digits: int) -> Explanation:
        if not rank:
            sentence = _("No graph scores higher.") if self.exact else _("The best of those found.")
        else:
            changes = _against(self.problem, best[rank].graph, best[0].graph)
            sentence = _("As graph 1, but with {changes}.").format(changes=changes)
        table = Section(listing=self._graph_table(best, digits, rank))
        title = _("Graph {rank}").format(rank=rank + 1)
        return Explanation(title, sentence, [Span(formula)], sections=[table])


class AverageStory(_Averaged):
    """The best graphs one by one, and then the average of all."""

    exact = True

    def __init__(
        self, problem: Problem, constraints: Constraints, options: AveragingOptions, found: Average
    ) -> None:
        super().__init__(problem, constraints, options.score)
        self.found, self.last = found, len(found.best) + 1
        self._approximates = options.score == Score.BIC

    def phases(self) -> Sequence[tuple[str, range]]:
        return [(_("the best graphs"), range(self.last))]

    def status(self, position: int) -> Sequence[str]:
        if self._approximates:
            return [_("Every graph is averaged; BIC only approximates its weight")]
        return [_("Exact average over every graph ({score})").format(score=self.name)]

    def picture(self, position: int, digits: int) -> Picture:
        if position in (0, self.last):
            return self._picture(self.found.edges, None)
        name = _("graph {rank}").format(rank=position)
        return self._picture(self.found.edges, self.found.best[position - 1].graph, name)

    def explain(self, position: int, digits: int) -> Explanation:
        found = self.found
        if position in (0, self.last):
            sentence = _(
                "Every acyclic graph that fits the constraints is as likely as another beforehand. "
                "An edge's probability is that of all the graphs that have it."
            )
            formula = [
                Span("P(G | D) = exp score(G) / Z\nP(A → B | D) = Σ"),
                Span("G ∋ A → B", subscript=True),
                Span(" P(G | D)"),
            ]
            notes = [Section(text=note) for note in (self._key(), *oversized_note(found))]
            sections = [Section(listing=self._edge_table(found.edges, digits)), *notes]
            return Explanation(_("The average of all graphs"), sentence, formula, None, sections)
        score = found.best[position - 1].score
        terms = f"{amount(score, digits + 2)} + {amount(-found.log_total, digits + 2)}"
        chance = from_log(min(score - found.log_total, 0), digits)
        working = f"P(G | D) = exp({self.name} − ln Z)\n= exp({terms}) = {chance}"
        return self._graph(found.best, position - 1, working, digits)

    def result(self, digits: int) -> Sequence[Section]:
        best = self.found.best
        held = ProbabilityFormat()(min(sum(each.share for each in best), 1), certain=False)
        text = _("These hold {share} of the probability. Each is a step.").format(share=held)
        return [
            Section(_("Edge probabilities"), listing=self._edge_table(self.found.edges, digits)),
            Section(_("The best graphs"), text, self._graph_table(best, digits)),
            *paragraphs(oversized_note(self.found)),
        ]

    def summary(self, digits: int) -> str:
        best = self.found.best[0]
        return _("the most probable graph, with {edges} and probability {chance}").format(
            edges=graph_size(best.graph),
            chance=from_log(min(best.score - self.found.log_total, 0), digits - 1),
        )


class BootstrapStory(_Averaged):
    """Each resample, then the best graphs, and then the shares of all the resamples."""

    exact = False

    def __init__(
        self,
        problem: Problem,
        constraints: Constraints,
        options: BootstrapOptions,
        found: Bootstrap,
    ) -> None:
        super().__init__(problem, constraints, options.score)
        self.found, self.count = found, len(found.graphs)
        self.last = self.count + len(found.best) + 1

    def phases(self) -> Sequence[tuple[str, range]]:
        return [
            (_("resamples"), range(self.count)),
            (_("the best graphs"), range(self.count, self.last)),
        ]

    def status(self, position: int) -> Sequence[str]:
        done = min(position or self.count, self.count)
        resamples = ngettext("{count:,} resample", "{count:,} resamples", done).format(count=done)
        return [_("Approximate (bootstrap, {score})").format(score=self.name), resamples]

    def _edges(self, position: int) -> Floats:
        if 0 < position < self.count:
            return frequencies(self.found.patterns[:position], len(self.problem.variables))
        return self.found.edges

    def picture(self, position: int, digits: int) -> Picture:
        edges, rank = self._edges(position), position - self.count
        if position in (0, self.last):
            return self._picture(edges, None)
        if rank <= 0:
            return self._picture(edges, self.found.graphs[position - 1], _("this resample's graph"))
        return self._picture(
            edges, self.found.best[rank - 1].graph, _("graph {rank}").format(rank=rank)
        )

    def explain(self, position: int, digits: int) -> Explanation:
        rank = position - self.count - 1
        if 0 <= rank < len(self.found.best):
            score = f"{self.name} = {amount(self.found.best[rank].score, digits)}"
            return self._graph(self.found.best, rank, score, digits)
        table = Section(listing=self._edge_table(self._edges(position), digits))
        if position in (0, self.last):
            sentence = _(
                "Hill climbing ran on each resample of the rows. An edge that the data do not "
                "direct counts half each way."
            )
            notes = [Section(text=bootstrap_note(self.count)), Section(text=self._key())]
            return Explanation(_("All the resamples"), sentence, sections=[table, *notes])
        sentence = _(
            "From {rows:,} rows drawn with replacement, hill climbing finds a graph of {edges}. "
            "The shares are of the resamples so far."
        ).format(rows=self.problem.rows, edges=graph_size(self.found.graphs[position - 1]))
        return Explanation(
            _("Resample {number}").format(number=position), sentence, sections=[table]
        )

    def result(self, digits: int) -> Sequence[Section]:
        text = _(
            "One graph of each class found, by its score on all the rows, with the share of "
            "resamples that gave its class. The last steps show each."
        )
        edges = self._edge_table(self.found.edges, digits)
        return [
            Section(_("Edge probabilities"), bootstrap_note(self.count), edges),
            Section(_("The best graphs"), text, self._graph_table(self.found.best, digits)),
        ]

    def summary(self, digits: int) -> str:
        edges = graph_size(self.found.graph)
        return _("{edges}, each found in over half of the resamples").format(edges=edges)
