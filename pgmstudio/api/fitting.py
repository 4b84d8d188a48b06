"""Fitting a model's tables to data, for scripts."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from pgmstudio.api.data import given_or_saved
from pgmstudio.explain.em.reports import EmReport, PotentialReport
from pgmstudio.explain.parameters.report import FitReport
from pgmstudio.formats.data.sources import Source, as_data
from pgmstudio.i18n import _
from pgmstudio.inference.options import read_options, require_known
from pgmstudio.learning.em.fitting import Em, EmOptions
from pgmstudio.learning.em.sequences import own_observations
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.pooling import Pool
from pgmstudio.learning.potentials import PotentialFit, PotentialOptions
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import state_index
from pgmstudio.model.watch import UNWATCHED, Watch

METHODS = ("auto", "counts", "em", "variational")
ESTIMATES = ("mean", "mode")

PseudoCount: TypeAlias = float | Mapping[str, Mapping[str, float]]
"""One count for every cell, or counts by variable and state."""


class LearningWarning(UserWarning):
    """Part of a fitted model does not come from the data."""


def warn(messages: Iterable[str]) -> None:
    """At the line of the script that called the caller."""
    for message in messages:
        warnings.warn(message, LearningWarning, stacklevel=3)


def _by_state(
    model: Document, name: str, counts: Mapping[str, float]
) -> tuple[int, tuple[float, ...]]:
    variable = model.model.variable(name)
    if not isinstance(counts, Mapping):
        raise ModelError(_("Give the pseudo-counts of {name} by state.").format(name=name))
    given = {state_index(variable, state): count for state, count in counts.items()}
    return variable.id, tuple(given.get(state, 0) for state in range(len(variable.states)))


def _cases(model: Document, data: Source, watch: Watch) -> Data:
    if data is None and model.data is None and model.slices and model.slices.observed:
        return own_observations(model)
    return as_data(given_or_saved(data, model), model, watch)


def fit_report(
    model: Document,
    data: Source = None,
    pseudo_count: PseudoCount = 0,
    *,
    sample_size: float = 0,
    table_weight: float = 0,
    estimate: str = "mean",
    method: str = "auto",
    watch: Watch = UNWATCHED,
    **options: Any,
) -> FitReport | PotentialReport:
    """As `fit`, with the counts, the posteriors and the likelihood beside the model."""
    require_known(estimate, ESTIMATES)
    require_known(method, METHODS)
    model.model.require_discrete()
    if data is not None:
        model = replace(model, data=None)
    named, each = (pseudo_count, 0) if isinstance(pseudo_count, Mapping) else ({}, pseudo_count)
    by_state = tuple(_by_state(model, *pair) for pair in named.items())
    prior = Prior(each, sample_size, table_weight, estimate == "mode", by_state)
    if not model.model.directed:
        if prior or method != "auto":
            message = _("Potentials are fitted by the gradient, and their prior is a `variance`.")
            raise ModelError(message)
        chosen = read_options(PotentialOptions, options)
        return PotentialReport(PotentialFit(model, _cases(model, data, watch), chosen, watch=watch))
    iterating, cases = read_options(EmOptions, options), _cases(model, data, watch)
    pool = Pool(model, cases)
    if method in ("em", "variational") or (method == "auto" and not pool.suffices):
        variational = method == "variational"
        return EmReport(Em(model, cases, prior, iterating, variational=variational, watch=watch))
    how = _("counting") if pool.suffices else _("counting each family's complete rows")
    return FitReport(pool.fit(prior, watch=watch), how, len(cases))


def fit(
    model: Document, data: Source = None, pseudo_count: PseudoCount = 0, **options: Any
) -> Document:
    """A new model with tables learnt from a file, a data frame or the data saved with the model.

    The estimate is that of maximum likelihood, unless there is a prior: a `pseudo_count` for each
    cell, an equivalent `sample_size` for each table, or a `table_weight` for each current row.
    With one it is the posterior's mean, or with `estimate="mode"` its mode.
    Missing values and hidden variables call for EM, which takes the fields of `EmOptions`.
    An undirected model takes those of `PotentialOptions`.
    Given `data`, the new model holds no rows: neither these, nor any that `model` held.

    >>> import pgmstudio as pgm
    >>> coin = pgm.bayesian_network({"Toss": ["H", "T"]}, [("Toss", [0.5, 0.5])])
    >>> pgm.fit(coin, {"Toss": list("HTTHH")}).factors[0].values
    array([0.6, 0.4])
    """
    report = fit_report(model, data, pseudo_count, **options)
    warn(report.warnings)
    return report.model
