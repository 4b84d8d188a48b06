"""PC-stable, told test by test and arrow by arrow."""

import bisect
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section, paragraphs
from pgmstudio.explain.phrases import edge_count
from pgmstudio.explain.practice.exercise import Blank, Exercise, choice, cut
from pgmstudio.explain.structure import independence, pc_findings
from pgmstudio.explain.structure.independence import names, p_value, set_name
from pgmstudio.explain.structure.story import MOST_EDGES_AT_ONCE, Picture
from pgmstudio.explain.structure.words import edge_name, graph_size
from pgmstudio.explain.text import Span, Tone, clauses
from pgmstudio.graphs.diagrams import Edge
from pgmstudio.graphs.patterns import Pair, unordered
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.structure.moves import arrows_of
from pgmstudio.learning.structure.orienting import Orientation
from pgmstudio.learning.structure.pc import PcOptions, PcRun
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.model.constraints import Constraints
from pgmstudio.model.watch import giving_way

_MOST_UNTESTED_DRAWN = 130
_MOST_WARNINGS = 6


@dataclass(frozen=True)
class ShownPcOptions(PcOptions):
    """Without `every_test`, only the tests that remove an edge are steps."""

    every_test: bool = True


def _test_count(count: int) -> str:
    return ngettext("{count:,} test", "{count:,} tests", count).format(count=count)


class PcStory:
    def __init__(
        self, problem: Problem, constraints: Constraints, options: ShownPcOptions, run: PcRun
    ) -> None:
        self.problem, self.run = problem, run
        self._removals = [(s.test, pair) for pair, s in run.skeleton.separations.items()]
        self._going = [each for each in self._removals if each[1] not in run.barred]
        self._tests: Sequence[int] = (
            range(run.round_starts[-1]) if options.every_test else [t for t, _p in self._removals]
        )
        self.last = len(self._tests) + len(run.orientations) + 1
        self._hides_untested = math.comb(len(problem.variables), 2) > _MOST_UNTESTED_DRAWN
        self._first_round = run.round_starts[min(1, len(run.round_starts) - 1)]
        self.is_slow = self._edges_left(self._first_round) > MOST_EDGES_AT_ONCE
        self._required = {unordered(*arrow) for arrow in constraints.required}
        self._conflicts = pc_findings.all_conflicts(problem, run)
        self._notes = paragraphs(pc_findings.warnings(problem, run, _MOST_WARNINGS))

    def phases(self) -> Sequence[tuple[str, range]]:
        bounds = [bisect.bisect_left(self._tests, start) for start in self.run.round_starts]
        phases = [
            (_("tests given {size}").format(size=size) if size else _("pairs"), range(*ends))
            for size, ends in enumerate(itertools.pairwise(bounds))
        ]
        steps = enumerate(self.run.orientations, len(self._tests))
        meek = next((at for at, step in steps if step.rule in pc_findings.MEEK), self.last - 1)
        phases.append((_("colliders"), range(len(self._tests), meek)))
        phases.append((_("Meek's rules"), range(meek, self.last - 1)))
        phases.append((_("class"), range(self.last - 1, self.last)))
        return [phase for phase in phases if phase[1]]

    def _test_at(self, position: int) -> int | None:
        return self._tests[position - 1] if 0 < position <= len(self._tests) else None

    def _orientations_by(self, position: int) -> Sequence[Orientation]:
        return self.run.orientations[: max(position - len(self._tests), 0)]

    def _tests_done(self, position: int) -> int:
        if position > len(self._tests):
            return self.run.round_starts[-1]
        return self._tests[position - 1] + 1 if position else 0

    def _gone(self, tests: int) -> int:
        return bisect.bisect_left(self._going, (tests,))

    def _edges_left(self, tests: int) -> int:
        return len(self.run.skeleton.edges) + len(self._going) - self._gone(tests)

    def _pairs_left(self, tests: int) -> list[Pair]:
        later = (pair for _test, pair in giving_way(self._going[self._gone(tests) :]))
        return [*self.run.skeleton.edges, *later]

    def status(self, position: int) -> Sequence[str]:
        options, done = self.run.options, self._tests_done(position)
        test = _("G-test") if options.test == "g" else _("χ² test")
        return [
            _("PC-stable ({test} at level {alpha:g})").format(test=test, alpha=options.alpha),
            _test_count(done),
            edge_count(self._edges_left(done)),
        ]

    def summary(self, digits: int) -> str:
        parts = [graph_size(self.run.graph)]
        if links := len(self.run.pattern.links):
            parts.append(_("{count:,} with a direction chosen for you").format(count=links))
        if count := len(self._conflicts):
            parts.append(
                ngettext("{count} conflict", "{count} conflicts", count).format(count=count)
            )
        if self.run.doubtful:
            parts.append(_("determinism in the data"))
        return clauses(parts)

    def picture(self, position: int, digits: int) -> Picture:
        if position > len(self._tests):
            return self._oriented(position)
        number = self._test_at(position)
        question, verdict = ([-1, -1], None) if number is None else self.run.test(number)
        *given, x, y = question
        if self._hides_untested and (number is None or number < self._first_round):
            survivors = self._pairs_left(self._first_round)
            pairs = [pair for pair in survivors if pair <= (x, y) or pair in self._required]
        else:
            pairs = self._pairs_left(self._tests_done(position))
        edges = [Edge(*pair) for pair in giving_way(sorted(pairs)) if pair != (x, y)]
        if verdict is None:
            return Picture(edges)
        goes = bool(verdict["p"] > self.run.options.alpha) or (x, y) in self.run.barred
        tone = Tone.FAULT if goes else Tone.RESULT
        legend = [("dashes", tone, _("removed")) if goes else ("line", tone, _("tested"))]
        return Picture(
            [*edges, Edge(x, y, dashed=goes)],
            {(x, y): tone},
            outlines={x: tone, y: tone},
            fills=dict.fromkeys(given, Tone.FIRST),
            legend=legend + [("fill", Tone.FIRST, _("given"))] * bool(given),
        )

    def question(self, position: int) -> Picture:
        if position > len(self._tests):
            return Picture(self._oriented(position - 1).edges)
        shown = self.picture(position, 0)
        return Picture(
            [edge._replace(dashed=False) for edge in shown.edges],
            dict.fromkeys(shown.lit, Tone.RESULT),
            outlines=dict.fromkeys(shown.outlines, Tone.RESULT),
            fills=shown.fills,
        )

    def _oriented(self, position: int) -> Picture:
        steps, disputed = self._orientations_by(position), set[Pair]()
        edges = {pair: Edge(*pair) for pair in self.run.skeleton.edges}
        for step in steps:
            edges |= {unordered(a, b): Edge(a, b, True) for a, b in step.made}
            disputed.update(itertools.starmap(unordered, step.disputed))
        edges |= {pair: Edge(*pair, label="?") for pair in disputed}
        lit = dict.fromkeys(disputed, Tone.FAULT)
        legend = [("line", Tone.FAULT, _("? conflict"))] * bool(disputed)
        if position == self.last or not steps:
            return Picture(list(edges.values()), lit, legend=legend)
        step = steps[-1]
        lit |= {a: Tone.RESULT for a in step.arrows if unordered(*a) not in disputed}
        lit |= {(b, a): Tone.FAULT for (a, b), _rival in step.clashes}
        ends = {column for arrow in step.arrows for column in arrow}
        outlines = dict.fromkeys(step.because, Tone.SECOND) | dict.fromkeys(ends, Tone.RESULT)
        return Picture(list(edges.values()), lit, step.made, outlines, legend=legend)

    def explain(self, position: int, digits: int) -> Explanation:
        if not position:
            return self._opening()
        if (number := self._test_at(position)) is not None:
            return self._testing(number, digits)
        if position == self.last:
            return Explanation(_("The equivalence class"), self._class(), sections=self._notes)
        step = self._orientations_by(position)[-1]
        sections = paragraphs(pc_findings.conflicts(self.problem, step))
        if not (sections or step.made):
            sections.append(Section(text=_("An earlier step has drawn this already.")))
        title = pc_findings.orientation_title(self.problem, step)
        return Explanation(
            title,
            pc_findings.reason(self.problem, self.run, step),
            (),
            None,
            sections,
            exercise=lambda: self._directing(step),
        )

    def _directing(self, step: Orientation) -> Exercise | None:
        if step.rule not in pc_findings.MEEK or not step.made:
            return None
        arrows = sorted([step.made[0], step.made[0][::-1]])
        options = [edge_name(self.problem, *arrow) for arrow in arrows]
        return choice(_("arrow"), options, arrows.index(step.made[0]))._replace(
            title=_("Which way must this edge point?"),
            sentence=_("It may make no new collider, and close no cycle."),
        )

    def _opening(self) -> Explanation:
        sentence = _(
            "Every pair starts joined. An edge goes once some set of its ends' neighbours makes "
            "them look independent. Smaller sets are tried first, and the neighbours are fixed for "
            "each size, so the order of the tests changes no edge."
        )
        note = _("There are too many edges to draw: each appears when it survives its first test.")
        return Explanation(
            _("The complete graph"), sentence, sections=[Section(text=note)] * self._hides_untested
        )

    def _testing(self, number: int, digits: int) -> Explanation:
        problem, run, options = self.problem, self.run, self.run.options
        question, verdict = run.test(number)
        title, (*given, x, y) = f"{independence.statement(problem, question)} ?", question
        if math.isnan(verdict["p"]):
            return Explanation(title, _("This table is too large to test, so the edge stays."))
        if verdict["p"] > options.alpha:
            sentence = _("Independence is not rejected: {edge} goes, with separating set {given}.")
        else:
            sentence = _("Independence is rejected, so {edge} stays for now.")
        if (x, y) in run.barred:
            sentence = _(
                "{edge} is forbidden. The test only looks for a separating set, which will be "
                "needed to find colliders."
            )
        listing, rough = independence.counts_table(problem, run.tester, question, digits)
        warning = pc_findings.determinism(problem, run, number) or rough
        return Explanation(
            title,
            sentence.format(edge=edge_name(problem, x, y, False), given=set_name(problem, given)),
            independence.outcome(verdict, options.test, options.alpha, digits),
            sections=[Section(text=warning, listing=listing), Section(text=self._key(given))],
            exercise=lambda: Exercise(
                [Blank(independence.statistic_name(options.test), float(verdict["statistic"]))],
                [cut(listing, 1)],
                sentence=self._key(given),
                formula=[Span(independence.definition(options.test))],
            ),
        )

    def _key(self, given: Sequence[int]) -> str:
        key = _(
            "O is the count, and E = row total × column total / total is what independence expects."
        )
        if given:
            within = _("Totals are within each configuration of {names}.")
            key += " " + within.format(names=names(self.problem, given))
        if self.run.options.freedom == "seen":
            key += " " + _("Empty rows and columns add no degrees of freedom.")
        return key

    def _class(self) -> str:
        links = self.run.pattern.links
        chosen = [arrow for arrow in arrows_of(self.run.graph) if unordered(*arrow) in links]
        if not chosen:
            return _("No edge is left undirected, so the class has one graph, which is proposed.")
        return _(
            "Independence alone cannot direct the edges that have no arrow. The proposal is one "
            "graph of the class, with {edges}."
        ).format(edges=pc_findings.edge_list(self.problem, chosen))

    def result(self, digits: int) -> Sequence[Section]:
        problem, run = self.problem, self.run
        making = {unordered(*arrow): step for step in run.orientations for arrow in step.made}
        edges = sorted(run.pattern.edges.items())

        def edge(row: int, column: int) -> str:
            pair, arrow = edges[row]
            if not column:
                return edge_name(problem, *(arrow or pair), arrow is not None)
            if pair in run.disputed:
                return _("conflict")
            return pc_findings.rule_name(making[pair].rule) if arrow else _("either way")

        def removal(row: int, column: int) -> str:
            (*given, x, y), verdict = run.test(self._removals[row][0])
            p = p_value(float(verdict["p"]), digits - 1, run.options.alpha)
            return (names(problem, [x, y]), set_name(problem, given), p)[column]

        directions = Listing([_("Edge"), _("Direction")], len(edges), edge)
        sets = Listing([_("Pair"), _("Separated by"), "p"], len(self._removals), removal)
        return [
            Section(_("The equivalence class"), self._class(), directions if edges else None),
            *self._notes,
            *[Section(_("Separating sets"), listing=sets)] * bool(self._removals),
        ]
