"""What a script or the terminal is told about a learned graph."""

import itertools
from collections.abc import Iterable
from functools import cached_property

from pgmstudio.explain.parameters.report import FitReport
from pgmstudio.explain.phrases import edge_count, row_count
from pgmstudio.explain.structure import pc_findings
from pgmstudio.explain.structure.averaging import oversized_note, probability_lines
from pgmstudio.explain.structure.words import amount, caveats, lost_rules, score_name
from pgmstudio.graphs.patterns import pattern_of, unordered
from pgmstudio.i18n import _
from pgmstudio.learning.structure.averaging import Average
from pgmstudio.learning.structure.bootstrap import Bootstrap
from pgmstudio.learning.structure.methods import Found
from pgmstudio.learning.structure.moves import arrows_of
from pgmstudio.learning.structure.pc import PcRun
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Scorer, Scoring
from pgmstudio.learning.tables import Fit
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Model


class StructureReport:
    """`found` is the method's own record, in which variables go by place in `problem.variables`."""

    def __init__(
        self, method: str, problem: Problem, scoring: Scoring, found: Found, fit: Fit, before: Model
    ) -> None:
        self.method, self.problem, self.scoring, self.found = method, problem, scoring, found
        self.tables = FitReport(fit, _("counting"), problem.rows)
        self._before = before

    @property
    def model(self) -> Document:
        return self.tables.model

    @property
    def edges(self) -> list[tuple[str, str]]:
        return self.problem.named(self.found.graph)

    @cached_property
    def score(self) -> float:
        return Scorer(self.problem.counter, self.scoring).total(self.found.graph)

    @property
    def warnings(self) -> list[str]:
        found, lines = self.found, caveats(self.problem, self.model.model)
        lines += lost_rules(self._before, self.model.model)
        if isinstance(found, PcRun):
            lines += pc_findings.warnings(self.problem, found)
        elif isinstance(found, Average):
            lines += oversized_note(found)
        return lines

    @property
    def undirected(self) -> list[tuple[str, str]]:
        """The `edges` whose direction is open: in PC's result, or else in the graph's class."""
        found = self.found
        pattern = found.pattern if isinstance(found, PcRun) else pattern_of(found.graph)
        pairs = zip(arrows_of(found.graph), self.edges, strict=True)
        return [edge for arrow, edge in pairs if unordered(*arrow) in pattern.links]

    @property
    def separating_sets(self) -> dict[frozenset[str], list[str]]:
        """From PC: for each pair with no edge, what made it look independent."""
        if not isinstance(self.found, PcRun):
            raise ModelError(_("Only the method “pc” finds separating sets."))
        return {
            frozenset(self._names(pair)): self._names(separation.given)
            for pair, separation in self.found.skeleton.separations.items()
        }

    @property
    def edge_probabilities(self) -> dict[tuple[str, str], float]:
        """By (parent, child), for every ordered pair."""
        edges, names = self._averaged.edges, [v.name for v in self.problem.variables]
        pairs = itertools.permutations(range(len(names)), 2)
        return {(names[a], names[b]): float(edges[a, b]) for a, b in pairs}

    @property
    def best_graphs(self) -> list[tuple[list[tuple[str, str]], float]]:
        """Each one's edges, and its probability or its class's share of the resamples."""
        return [(self.problem.named(each.graph), each.share) for each in self._averaged.best]

    @property
    def _averaged(self) -> Average | Bootstrap:
        if not isinstance(self.found, Average | Bootstrap):
            raise ModelError(_("Only the methods “averaging” and “bootstrap” weigh many graphs."))
        return self.found

    def _names(self, columns: Iterable[int]) -> list[str]:
        return [self.problem.variables[column].name for column in columns]

    def _particulars(self) -> list[str]:
        found = self.found
        if isinstance(found, PcRun):
            open_edges = set(self.undirected)
            return [f"  {a} {'--' if (a, b) in open_edges else '->'} {b}" for a, b in self.edges]
        if isinstance(found, Average | Bootstrap):
            return probability_lines(self.problem, found)
        return []

    def __str__(self) -> str:
        heading = _("Learned a graph of {edges} from {rows} by {method}.").format(
            edges=edge_count(len(self.edges)), rows=row_count(self.problem.rows), method=self.method
        )
        score = f"{score_name(self.scoring.score)}: {amount(self.score)}".replace("−", "-")
        return "\n".join(
            [heading, score, *self._particulars(), *self.warnings, *self.tables.warnings]
        )

    __repr__ = __str__
