"""Scoring and learning graphs, for scripts."""

import math
from collections.abc import Iterable
from dataclasses import fields, replace
from numbers import Real
from typing import Any, TypeAlias

from pgmstudio.api.asking import edge_ids
from pgmstudio.api.data import given_or_saved
from pgmstudio.api.fitting import warn
from pgmstudio.explain.structure.report import StructureReport
from pgmstudio.explain.structure.words import caveats
from pgmstudio.formats.data.sources import Source, as_data
from pgmstudio.formats.typed.edges import read_arrows
from pgmstudio.i18n import _
from pgmstudio.inference.options import read_options, require_known
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.structure.methods import DEFAULT_METHOD, METHODS, learn
from pgmstudio.learning.structure.networks import fitted, network_for, require_plain
from pgmstudio.learning.structure.problem import Missing, Problem, prepared
from pgmstudio.learning.structure.scores import Scorer, Scoring
from pgmstudio.model.constraints import Arrow, Constraints
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch

Edges: TypeAlias = str | Iterable[str | tuple[str, str]]
"""Pairs of (parent, child), or text such as "A -> B, B -> C"."""


def _problem(data: Source, model: Document | None, missing: str, watch: Watch) -> Problem:
    require_known(missing, list(Missing))
    require_plain(model)
    return prepared(as_data(given_or_saved(data, model), model, watch), missing, watch)


def _arrows(model: Model, edges: Edges) -> tuple[Arrow, ...]:
    arrows: list[Arrow] = []
    for edge in [edges] if isinstance(edges, str) else edges:
        arrows += read_arrows(model, edge) if isinstance(edge, str) else [edge_ids(model, edge)]
    return tuple(arrows)


def structure_report(
    data: Source,
    score: str | None = None,
    *,
    method: str = DEFAULT_METHOD,
    model: Document | None = None,
    required: Edges = (),
    forbidden: Edges = (),
    max_parents: int | None = None,
    missing: str = Missing.FILL,
    sample_size: float = 1.0,
    pseudo_count: float = 0,
    watch: Watch = UNWATCHED,
    **options: Any,
) -> StructureReport:
    """As `learn_structure`, with the score and the record of the search beside the model."""
    require_known(method, list(METHODS))
    kind, prior = METHODS[method].options, Prior(pseudo_count)
    scoring = Scoring(
        getattr(kind, "score", Scoring.score) if score is None else score, sample_size
    )
    known = {field.name for field in fields(kind)}
    scored = {name: value for name, value in vars(scoring).items() if name in known}
    chosen: object = read_options(kind, scored | options)
    problem = _problem(data, model, missing, watch)
    document = network_for(problem.data, model)
    if data is not None:
        document = replace(document, data=None)
    saved = document.constraints
    constraints = Constraints(
        saved.required + _arrows(document.model, required),
        saved.forbidden + _arrows(document.model, forbidden),
        saved.max_parents if max_parents is None else max_parents,
    ).checked(document.model.variable_by_id)
    found = learn(method, problem, problem.constrained(document.model, constraints), chosen, watch)
    fit = fitted(replace(document, constraints=constraints), problem, found.graph, prior, watch)
    return StructureReport(method, problem, scoring, found, fit, document.model)


def learn_structure(data: Source, score: str | None = None, **options: Any) -> Document:
    """A fitted Bayesian network from a file or a data frame. `structure_report` lists the options.

    Hill climbing is the usual method, and "bic" its usual score.
    A `model` brings its variables, states, layout and constraints, but not its edges.

    >>> rows = {"Rain": list("yyyynnnn") * 9, "Wet": list("yyyynnny") * 9}
    >>> [factor.title for factor in learn_structure(rows, required="Rain -> Wet").factors]
    ['P(Rain)', 'P(Wet | Rain)']
    """
    report = structure_report(data, score, **options)
    warn(report.warnings)
    return report.model


def family_scores(
    model: Document,
    data: Source = None,
    score: str = "bic",
    *,
    sample_size: float = 1.0,
    base: float = math.e,
    missing: str = Missing.FILL,
    watch: Watch = UNWATCHED,
) -> dict[str, float]:
    """The score of each variable given its parents. The model's own tables play no part."""
    scoring = Scoring(score, sample_size)
    if not (isinstance(base, Real) and 1 < base < math.inf):
        raise ModelError(_("“base” is a number above 1, not {given!r}.").format(given=base))
    problem = _problem(data, model, missing, watch)
    graph, scorer = problem.graph(model.model), Scorer(problem.counter, scoring, watch)
    warn(caveats(problem, model.model))
    return {
        name: scorer.family(place, graph[place]) / math.log(base)
        for name, variable in model.variables.items()
        if (place := problem.place.get(variable.id)) is not None
    }


def score(model: Document, data: Source = None, score: str = "bic", **options: Any) -> float:
    """The graph's "bic", "bdeu", "k2" or "likelihood": the sum of its `family_scores`."""
    return math.fsum(family_scores(model, data, score, **options).values())
