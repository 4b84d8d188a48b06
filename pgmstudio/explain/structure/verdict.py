"""All that the window shows of one graph's evaluation."""

from typing import NamedTuple

from pgmstudio.explain.listing import Section
from pgmstudio.explain.structure.evaluation import GraphComparison, HeldOut
from pgmstudio.explain.structure.story import Picture
from pgmstudio.explain.text import Tone
from pgmstudio.graphs.diagrams import Edge
from pgmstudio.i18n import _
from pgmstudio.learning.structure.evaluation import Holding, compared, trial
from pgmstudio.learning.structure.methods import learn
from pgmstudio.learning.structure.networks import network_for, with_graph
from pgmstudio.learning.structure.problem import Problem, prepared
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.watch import Watch


class Asked(NamedTuple):
    """With no `method`, the graph is that of `source`."""

    source: Document
    data: Data
    method: str | None
    options: object
    holding: Holding
    reference: Document | None
    generating: Document | None


class Verdict(NamedTuple):
    """`model` has the graph from all the rows. Edges are compared even if `held_out` failed."""

    model: Document
    comparison: GraphComparison | None
    held_out: HeldOut | str

    @property
    def picture(self) -> Picture:
        """Variables go by id."""
        plain = Picture([Edge(a, b, True) for a, b in self.model.model.arrows])
        picture = self.comparison.picture() if self.comparison else plain
        if isinstance(self.held_out, str) or not (target := self.held_out.trial.target):
            return picture
        legend = [*picture.legend, ("fill", Tone.FIRST, _("predicted"))]
        return picture._replace(fills={target.id: Tone.FIRST}, legend=legend)

    def sections(self, digits: int) -> list[Section]:
        edges = self.comparison.sections() if self.comparison else []
        if isinstance(self.held_out, str):
            return [*edges, Section(_("Held-out rows"), self.held_out)]
        return edges + self.held_out.sections(digits)

    def status(self) -> list[str]:
        parts = [self.comparison.summary().rstrip(".。")] if self.comparison else []
        if not isinstance(self.held_out, str):
            parts.append(_("{count:,} rows held out").format(count=self.held_out.trial.held))
        return parts


def verdict(asked: Asked, watch: Watch) -> Verdict:
    source, data, method, options, holding, reference, generating = asked
    model = document = network_for(data, source)

    def learner(problem: Problem, part: Watch) -> Graph:
        constraints = problem.constrained(document.model, document.constraints)
        return learn(str(method), problem, constraints, options, part).graph

    if method:
        problem = prepared(data, holding.missing, watch.part((0, 0.1)))
        model = with_graph(document, problem, learner(problem, watch.part((0.1, 0.4))))
    comparison = GraphComparison(compared(model, reference)) if reference else None
    # The generating network has a line of its own.
    other, rest = (
        None if reference is generating else reference,
        watch.part((0.4 * bool(method), 1)),
    )
    try:
        found = trial(document, data, learner if method else None, holding, other, generating, rest)
    except Cancelled:
        raise
    except Error as error:
        return Verdict(model, comparison, str(error))
    return Verdict(model, comparison, HeldOut(found, not method))
