"""The queries as scripts ask them: by name."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from pgmstudio.graphs.separation import Condition, Influence
from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.queries import DEFAULT_METHOD, DEFAULT_OPTIONS
from pgmstudio.inference.ranking import ranked
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Observation, read_evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.watch import UNWATCHED, Watch

Observations = Mapping[str, Observation] | None
Names = str | Iterable[str]


def ids_of(model: Document, names: Names) -> Scope:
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
    return queries.joint(model.model, findings, ids_of(model, variables), watch)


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
    ids = None if over is None else ids_of(model, over)
    return queries.most_probable(model.model, findings, ids, method, LoopyOptions(**loopy), watch)


def separated(model: Document, xs: Names, ys: Names, given: Names = ()) -> bool:
    """Whether the graph makes `xs` independent of `ys` once `given` is observed."""
    influence = Influence(model.model, ids_of(model, xs), Condition(set(ids_of(model, given))))
    return influence.reached.isdisjoint(ids_of(model, ys))


def k_best(
    model: Document, evidence: Observations = None, *, k: int, watch: Watch = UNWATCHED
) -> list[Best]:
    """The `k` most probable assignments, best first; fewer if fewer are possible."""
    if k < 1:
        raise ModelError(_("k must be at least 1."))
    return list(
        itertools.islice(ranked(model.model, read_evidence(model.model, evidence), watch), k)
    )
