"""Judging graphs, for scripts."""

from typing import Any

from pgmstudio.api.data import given_or_saved
from pgmstudio.api.structure import structure_report
from pgmstudio.explain.structure.evaluation import GraphComparison, HeldOut
from pgmstudio.formats.data.sources import Source, as_data
from pgmstudio.i18n import _
from pgmstudio.learning.structure.evaluation import Holding, compared, trial
from pgmstudio.learning.structure.methods import DEFAULT_METHOD
from pgmstudio.learning.structure.networks import network_for, require_plain
from pgmstudio.learning.structure.problem import Missing, Problem
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.watch import UNWATCHED, Watch


def compare_graphs(model: Document, truth: Document) -> GraphComparison:
    """The missing, extra and reversed edges, up to equivalence. Variables are matched by name.

    >>> import pgmstudio as pgm
    >>> compare_graphs(pgm.example("asia"), pgm.example("asia"))
    Equivalent: 8 edges, all right.
    """
    return GraphComparison(compared(model, truth))


def evaluate(
    data: Source,
    model: Document | None = None,
    *,
    method: str | None = None,
    truth: Document | None = None,
    predict: str | None = None,
    held_out: float = Holding.held_out,
    seed: int = Holding.seed,
    pseudo_count: float = Holding.pseudo_count,
    missing: str = Missing.FILL,
    watch: Watch = UNWATCHED,
    **options: Any,
) -> HeldOut:
    """Learn from some of the rows, and report the likelihood of the rest and the accuracy on them.

    A `model` keeps its graph unless there is a `method`, whose `options` are those of
    `learn_structure`. The graph of `truth` is fitted and judged beside it.
    """
    require_plain(model, truth)
    source = given_or_saved(data, model)
    cases = as_data(source, model, watch)
    document = network_for(cases, model)
    drawn = method is None and document is model
    if drawn and options:
        message = _("“{name}” is for learning a graph, so it needs a method.")
        raise ModelError(message.format(name=next(iter(options))))

    def learner(problem: Problem, part: Watch) -> Graph:
        chosen: dict[str, Any] = dict(
            options, method=method or DEFAULT_METHOD, missing=missing, seed=seed
        )
        return structure_report(problem.data, model=document, watch=part, **chosen).found.graph

    holding = Holding(held_out, seed, pseudo_count, predict, missing)
    generating = source.truth if isinstance(source, Dataset) else None
    found = trial(document, cases, None if drawn else learner, holding, truth, generating, watch)
    return HeldOut(found, drawn)
