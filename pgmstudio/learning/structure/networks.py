"""From a learned graph to a Bayesian network with fitted tables."""

import functools
import itertools

from pgmstudio.i18n import _
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.learning.tables import Fit, learned
from pgmstudio.model.axes import average_over
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor, neutral_table
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Rule
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch


def _alone(id: int, variable: Variable) -> Factor:
    return Factor(id, (variable,), neutral_table([variable], True), True)


def require_plain(*documents: Document | None) -> None:
    given = (each for each in documents if each is not None)
    if not all(isinstance(each, Document) and each.is_plain_network for each in given):
        raise ModelError(_("This needs a discrete Bayesian network with no plates or time slices."))


def network_for(data: Data, document: Document | None = None) -> Document:
    """The document. If it has no variables, it gets those of the data, with no edges."""
    if document and document.variables:
        return document
    model = Model(Kind.BAYESIAN_NETWORK, data.variables)
    model = model.changed(factors=map(_alone, itertools.count(model.next_id), data.variables))
    return document.with_model(model) if document else Document(model)


def with_graph(document: Document, problem: Problem, graph: Graph) -> Document:
    """The document with these edges and uniform tables. A variable without values stands alone.

    A noisy or deterministic node stays so if its parents do.
    """
    model = document.model
    rank, spare = dict(zip(model.variable_by_id, itertools.count())), itertools.count(model.next_id)
    factors = []
    for id, variable in model.variable_by_id.items():
        old = model.cpt_of.get(id) or _alone(next(spare), variable)
        if id not in problem.place:
            factors.append(functools.reduce(average_over, old.ids[:-1], old))
            continue
        ids = sorted(
            (problem.variables[p].id for p in graph[problem.place[id]]), key=rank.__getitem__
        )
        family = old.variables
        if set(ids) != set(old.ids[:-1]):
            family = (*(model.variable_by_id[parent] for parent in ids), variable)
        elif isinstance(old.kind, Rule):
            factors.append(old)
            continue
        factors.append(Factor(old.id, family, neutral_table(family, True), True, old.name))
    return document.with_model(model.changed(factors=factors))


def fitted(
    document: Document, problem: Problem, graph: Graph, prior: Prior, watch: Watch = UNWATCHED
) -> Fit:
    """The document with this graph, and tables from the same rows that the graph came from."""
    document = with_graph(document, problem, graph)
    factors = [factor for factor in document.factors if factor.ids[-1] in problem.place]
    families = [[problem.place[id] for id in factor.ids] for factor in factors]
    counts = problem.counter.tables(families, watch.part())
    by_id = {factor.id: own for factor, own in zip(factors, counts, strict=True)}
    return learned(document, by_id, prior, watch)
