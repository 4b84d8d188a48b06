"""The queries as scripts ask them: by name."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.derived import derived, whole_model
from pgmstudio.inference.gaussian import query as gaussian
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.queries import DEFAULT_METHOD
from pgmstudio.inference.ranking import ranked
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence, Observation, read_evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.interventions import intervened
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch

Observations = Mapping[str, Observation] | None
Names = str | Iterable[str]


def ids_of(model: Model, names: Names | None) -> Scope:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    listed = [] if names is None else [*map(str, names)] if several else [str(names)]
    ids = tuple(model.variable(name).id for name in listed)
    if len(set(ids)) < len(ids):
        repeated = next(name for name in listed if listed.count(name) > 1)
        raise ModelError(_("{name} is named twice.").format(name=repeated))
    return ids


def factor_at(model: Document, index: int) -> Factor:
    if not (isinstance(index, Integral) and 0 <= index < len(model.factors)):
        message = _("Factors are numbered from 0 to {last}.")
        raise ModelError(message.format(last=len(model.factors) - 1))
    return model.factors[index]


def edge_ids(model: Model, edge: object) -> tuple[int, int]:
    if not (isinstance(edge, tuple | list) and len(edge) == 2):
        raise ModelError(_("An edge is (parent, child), not {given!r}.").format(given=edge))
    return model.variable(edge[0]).id, model.variable(edge[1]).id


def question(
    document: Document, evidence: Observations, do: Observations = None
) -> tuple[Model, Evidence]:
    """The plain model to ask, and the findings by id."""
    model = whole_model(document)
    findings = read_evidence(model, evidence)
    if do:
        setting = read_evidence(model, do)
        if (
            not all(finding.is_hard for finding in setting.values())
            or setting.keys() & findings.keys()
        ):
            raise ModelError(
                _(
                    "An intervention sets a variable to one state, and that variable takes no "
                    "other finding."
                )
            )
        findings = {
            **findings,
            **{id: finding._replace(forced=True) for id, finding in setting.items()},
        }
    if document.frames and any(frame.closed for frame in document.frames.values()):
        shown = derived(replace(document, findings=findings))
        return shown.model, shown.findings
    return intervened(model, findings), findings


def marginals(
    model: Document,
    evidence: Observations = None,
    *,
    do: Observations = None,
    method: str = DEFAULT_METHOD,
    watch: Watch = UNWATCHED,
    **options: Any,
) -> Beliefs | gaussian.GaussianBeliefs:
    """Every variable's distribution given the evidence, and with the variables in `do` set.

    Belief propagation takes `schedule`, `damping`, `tolerance` and `rounds`. The samplers take
    `samples`, `seed` and the other options of `sample`.

    >>> import pgmstudio as pgm
    >>> pgm.marginals(pgm.example("burglary"), {"J": "true", "M": "true"})["B"].round(3)
    array([0.716, 0.284])
    """
    plain, findings = question(model, evidence, do)
    ask = gaussian.marginals if plain.is_gaussian else queries.marginals
    return ask(plain, findings, method, options, watch)


def joint(
    model: Document,
    variables: Names,
    evidence: Observations = None,
    *,
    do: Observations = None,
    watch: Watch = UNWATCHED,
) -> Factor | Gaussian:
    """The exact distribution of several variables together; `.values` has an axis for each."""
    plain, findings = question(model, evidence, do)
    ask = gaussian.joint if plain.is_gaussian else queries.joint
    return ask(plain, findings, ids_of(plain, variables), watch)


def most_probable(
    model: Document,
    evidence: Observations = None,
    *,
    over: Names | None = None,
    do: Observations = None,
    method: str = DEFAULT_METHOD,
    watch: Watch = UNWATCHED,
    **options: Any,
) -> Best:
    """The best assignment of all variables or, with the rest summed out, of those in `over`."""
    plain, findings = question(model, evidence, do)
    ids = None if over is None else ids_of(plain, over)
    return queries.most_probable(plain, findings, ids, method, options, watch)


def k_best(
    model: Document,
    evidence: Observations = None,
    *,
    k: int,
    do: Observations = None,
    watch: Watch = UNWATCHED,
) -> list[Best]:
    """The `k` most probable assignments, best first; fewer if fewer are possible."""
    if not isinstance(k, Integral) or k < 1:
        raise ModelError(_("k must be a whole number, at least 1."))
    return list(itertools.islice(ranked(*question(model, evidence, do), watch), k))
