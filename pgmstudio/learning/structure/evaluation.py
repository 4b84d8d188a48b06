"""Judging a graph: by its edges against another's, and by rows that its learning never saw."""

import contextlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from pgmstudio.graphs.patterns import Differences, Pattern, differences, pattern_of
from pgmstudio.i18n import _
from pgmstudio.learning.em.fitting import Em, EmOptions
from pgmstudio.learning.em.starts import Start
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.structure.held_out import predictions, split
from pgmstudio.learning.structure.networks import fitted, require_plain
from pgmstudio.learning.structure.problem import Missing, Problem, prepared
from pgmstudio.learning.structure.scores import Graph
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import DataError, ModelError, TooLarge
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

Learner: TypeAlias = Callable[[Problem, Watch], Graph]


class Comparison(NamedTuple):
    """Two classes on the `variables` that share a name, by their place there."""

    variables: Sequence[Variable]
    found: Pattern
    true: Pattern
    differences: Differences
    left_out: Sequence[str]


def _pattern(model: Model, shared: Sequence[str]) -> Pattern:
    """Other variables still help to direct the edges between these."""
    names = dict.fromkeys([*shared, *model.variables])
    place = {model.variables[name].id: at for at, name in enumerate(names)}
    whole = pattern_of([[place[parent] for parent in model.parents[id]] for id in place])
    return Pattern(*(frozenset(e for e in edges if max(e) < len(shared)) for edges in whole))


def compared(document: Document, truth: Document) -> Comparison:
    require_plain(document, truth)
    ours, theirs = document.model, truth.model
    shared = [name for name in ours.variables if name in theirs.variables]
    if not shared:
        raise ModelError(_("The two networks have no variable's name in common."))
    found, true = _pattern(ours, shared), _pattern(theirs, shared)
    left_out = sorted(ours.variables.keys() ^ theirs.variables.keys())
    variables = [ours.variables[name] for name in shared]
    return Comparison(variables, found, true, differences(found, true), left_out)


@dataclass(frozen=True)
class Holding:
    """This share of the rows is `held_out`. The pseudo-count keeps new cases possible."""

    held_out: float = 0.2
    seed: int = 0
    pseudo_count: float = 1.0
    predict: str | None = None
    missing: str = Missing.FILL


class Performance(NamedTuple):
    """Mean log-likelihoods of a row, and the share of held-out values that were predicted."""

    training: float
    held_out: float
    standard_error: float
    accuracy: float | None


class Trial(NamedTuple):
    """`problem` has the training rows. `asked` of the `held` rows have a value of the target.

    The `reference` graph has tables from the same rows; the `generating` network keeps its own.
    """

    problem: Problem
    held: int
    target: Variable | None
    asked: int
    model: Document
    ours: Performance
    edgeless: Performance
    reference: Performance | None
    generating: Performance | None


def _performance(
    model: Model, training: Data, held: Data, target: Variable | None, watch: Watch
) -> Performance:
    seen = predictions(model, training, None, watch.part((0, 0.8))).logs
    logs, guesses = predictions(model, held, target, watch.part((0.8, 1)))
    accuracy = None
    if target:
        values = held.column(target.id)
        accuracy = float(np.mean((guesses == values)[values >= 0]))
    varies = len(logs) > 1 and np.isfinite(logs).all()
    error = float(logs.std(ddof=1)) / math.sqrt(len(logs)) if varies else math.nan
    return Performance(float(seen.mean()), float(logs.mean()), error, accuracy)


def _reference_graph(truth: Model, problem: Problem) -> Graph | None:
    place = {variable.name: at for at, variable in enumerate(problem.variables)}
    if place.keys() != truth.variables.keys():
        return None
    tables = (truth.cpt_of[truth.variables[name].id] for name in place)
    return tuple(tuple(sorted(place[v.name] for v in table.parents)) for table in tables)


def _reads(truth: Model, data: Data) -> bool:
    own = truth.variables
    return all(v.name in own and own[v.name].states == v.states for v in data.variables)


def trial(
    document: Document,
    data: Data,
    learner: Learner | None,
    holding: Holding,
    reference: Document | None,
    generating: Document | None,
    watch: Watch,
) -> Trial:
    """The rows are parted first, so that not even the filling of gaps sees the held-out ones.

    With no `learner`, the document keeps its graph.
    """
    prior, target = Prior(holding.pseudo_count), None
    training, held = split(data, holding.held_out, holding.seed)
    if holding.predict is not None:
        target = document.model.variable(holding.predict)
        if held.gaps.get(target.id, len(held)) == len(held):
            raise DataError(_("No held-out row has a value of {name}.").format(name=target.name))
    problem = prepared(training, holding.missing, watch.part((0, 0.1)))

    def with_tables(graph: Graph) -> Document:
        return fitted(document, problem, graph, prior, watch).document

    learning = watch.part((0.1, 0.6))
    if learner is None and any(a not in problem.place for a, _b in document.model.arrows):
        # From random tables, since the user's may have been fitted to the held-out rows.
        em = Em(document, training, prior, EmOptions(start=Start.RANDOM), watch=learning)
        ours = em.fit(em.best).document
    else:
        ours = with_tables(learner(problem, learning) if learner else problem.graph(document.model))

    def judged(model: Document, turn: int) -> Performance:
        span = (0.6 + turn / 10, 0.7 + turn / 10)
        return _performance(model.model, training, held, target, watch.part(span))

    own, edgeless = judged(ours, 0), judged(with_tables(((),) * len(problem.variables)), 1)
    refitted = true = None
    # These two are only yardsticks, so the answer need not fail with them.
    with contextlib.suppress(TooLarge):
        if reference and (graph := _reference_graph(reference.model, problem)):
            refitted = judged(with_tables(graph), 2)
    with contextlib.suppress(TooLarge):
        if generating and generating.is_plain_network and _reads(generating.model, data):
            true = judged(generating, 3)
    asked = len(held) - held.gaps[target.id] if target else 0
    return Trial(problem, len(held), target, asked, ours, own, edgeless, refitted, true)
