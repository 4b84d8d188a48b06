"""The queries as scripts ask them: by name."""

from collections.abc import Iterable, Mapping
from typing import Any

from pgmstudio.graphs.clusters import bethe_graph
from pgmstudio.graphs.separation import Condition, Influence
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.queries import DEFAULT_METHOD, DEFAULT_OPTIONS
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.inference.traces.passing import propagate
from pgmstudio.inference.traces.steps import Arithmetic, Trace
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Observation, read_evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.watch import UNWATCHED, Watch

Observations = Mapping[str, Observation] | None
Names = str | Iterable[str]


def _ids(model: Document, names: Names) -> Scope:
    listed = [names] if isinstance(names, str) else list(names)
    if len(set(listed)) < len(listed):
        repeated = next(name for name in listed if listed.count(name) > 1)
        raise ModelError(_("{name} is named twice.").format(name=repeated))
    return tuple(model.model.variable(name).id for name in listed)


def marginals(
    model: Document,
    evidence: Observations = None,
    *,
    method: str = DEFAULT_METHOD,
    watch: Watch = UNWATCHED,
    **loopy: Any,
) -> Beliefs:
    """Every variable's distribution given the evidence.

    Belief propagation takes `schedule`, `damping`, `tolerance` and `rounds`.

    >>> import pgmstudio as pgm
    >>> pgm.marginals(pgm.example("burglary"), {"J": "true", "M": "true"})["B"].round(3)
    array([0.716, 0.284])
    """
    options = LoopyOptions(**loopy) if loopy else DEFAULT_OPTIONS
    return queries.marginals(
        model.model, read_evidence(model.model, evidence), method, options, watch
    )


def joint(
    model: Document, variables: Names, evidence: Observations = None, *, watch: Watch = UNWATCHED
) -> Factor:
    """The exact distribution of several variables together; `.values` has an axis for each."""
    findings = read_evidence(model.model, evidence)
    return queries.joint(model.model, findings, _ids(model, variables), watch)


def most_probable(
    model: Document,
    evidence: Observations = None,
    *,
    over: Names | None = None,
    method: str = DEFAULT_METHOD,
    watch: Watch = UNWATCHED,
    **loopy: Any,
) -> Best:
    """The best assignment of all variables or, with the rest summed out, of those in `over`."""
    findings = read_evidence(model.model, evidence)
    ids = None if over is None else _ids(model, over)
    return queries.most_probable(model.model, findings, ids, method, LoopyOptions(**loopy), watch)


def separated(model: Document, xs: Names, ys: Names, given: Names = ()) -> bool:
    """Whether the graph makes `xs` independent of `ys` once `given` is observed."""
    influence = Influence(model.model, _ids(model, xs), Condition(set(_ids(model, given))))
    return influence.reached.isdisjoint(_ids(model, ys))


def trace(
    model: Document,
    evidence: Observations = None,
    *,
    method: str = "belief-propagation",
    arithmetic: str = "sum-product",
    root: str | None = None,
    watch: Watch = UNWATCHED,
    **loopy: Any,
) -> Trace:
    """The steps of an algorithm, each with its `inputs` and its `result`."""
    queries.require_known(method, ["belief-propagation"])
    queries.require_known(arithmetic, list(Arithmetic))
    graph = bethe_graph(Structure.of(model.model))
    roots = [graph.variable_homes[id] for id in _ids(model, root or ())]
    findings = read_evidence(model.model, evidence)
    return propagate(
        model.model, findings, Arithmetic(arithmetic), graph, roots, LoopyOptions(**loopy), watch
    )
