"""A finished search, which remembers the step that a worker has last worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section, paragraphs
from pgmstudio.explain.structure.story import GraphStory
from pgmstudio.graphs.diagrams import Edge
from pgmstudio.gui.activities.learn.structure.showing import on_canvas
from pgmstudio.gui.canvas.marks import Marks
from pgmstudio.i18n import _
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.constraints import Constraints
from pgmstudio.model.document import Document, Point
from pgmstudio.model.watch import Watch


class Asked(NamedTuple):
    position: int
    digits: int
    page: str
    hidden: bool


def _drawing(
    told: GraphStory, problem: Problem, constraints: Constraints, asked: Asked
) -> tuple[list[Edge], Marks]:
    position, digits, page, hidden = asked
    picture = told.question(position) if hidden else told.picture(position, digits)
    return on_canvas(picture, problem, constraints, page == "setup")


@dataclass
class Run:
    """A method's story with its result. `layout` is empty where the nodes stay where they are."""

    told: GraphStory
    problem: Problem
    graph: Graph
    prior: Prior
    proposal: Document
    layout: Mapping[int, Point]
    caveats: Sequence[str]
    unfitted: Sequence[str]

    def __post_init__(self) -> None:
        told, constraints = self.told, self.proposal.constraints
        self.drawing = lru_cache(1)(partial(_drawing, told, self.problem, constraints))
        self._explain, self._result = lru_cache(2)(told.explain), lru_cache(1)(told.result)

    def work_out(self, asked: Asked, watch: Watch) -> None:
        """For a worker: what the page and the canvas show, and the step that practice asks for."""
        self.drawing(asked)
        if asked.page == "details":
            self._result(asked.digits)
        elif asked.page == "step":
            following = min(asked.position + 1, self.told.last)
            for position in watch.over(range(asked.position, following + 1)):
                self._explain(position, asked.digits)

    def phases(self) -> Sequence[tuple[str, range]]:
        return self.told.phases()

    def explain(self, position: int, digits: int) -> Explanation:
        return self._explain(position, digits)

    def details(self, position: int, digits: int) -> Sequence[Section]:
        return [*self._result(digits), *paragraphs([*self.caveats, *self.unfitted])]

    def status(self, position: int) -> Sequence[str]:
        gaps = _("missing values: see Set-up")
        return [*self.told.status(position), *[gaps] * bool(self.problem.gaps)]
