"""The queries, by method. Each refuses impossible evidence."""

import functools
import math
import sys
from collections.abc import Callable
from types import MappingProxyType
from typing import NamedTuple

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference import elimination, enumeration, propagation
from pgmstudio.inference.conflicts import impossible
from pgmstudio.inference.junction import query as junction
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.mean_field import query as mean_field
from pgmstudio.inference.options import Options, read_options, require_known
from pgmstudio.inference.results import Beliefs, Best, Found
from pgmstudio.inference.sampling import query as sampling
from pgmstudio.inference.sampling.options import Method
from pgmstudio.inference.search.running import SEARCHES as SEARCHES
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

DEFAULT_METHOD = "junction-tree"
NO_OPTIONS: Options = MappingProxyType({})


class QueryMethod(NamedTuple):
    """A way to find marginals, and perhaps a MAP. One that finds only a MAP is in `SEARCHES`."""

    marginals: Callable[[Model, Evidence, Options, Watch], Beliefs]
    most_probable: Callable[[Model, Evidence, Scope | None, Options, Watch], Best] | None = None
    exact: bool = False


def _exact(
    sums: Callable[[Model, Evidence, Watch], tuple[Floats, float]],
    maximises: Callable[[Model, Evidence, Scope | None, Watch], Found],
) -> QueryMethod:
    """It needs no options, but a misspelt one is still a mistake."""

    def beliefs(model: Model, evidence: Evidence, options: Options, watch: Watch) -> Beliefs:
        if options:
            read_options(LoopyOptions, options)
        return Beliefs(model, *sums(model, evidence, watch))

    def best(
        model: Model, evidence: Evidence, over: Scope | None, options: Options, watch: Watch
    ) -> Best:
        read_options(LoopyOptions, options)
        states, log_weight = maximises(model, evidence, over, watch)
        if log_weight == -math.inf:
            raise impossible(model, evidence, watch)
        return Best.of(model, states, log_weight)

    return QueryMethod(beliefs, best, exact=True)


METHODS: dict[str, QueryMethod] = {
    DEFAULT_METHOD: _exact(junction.marginals, junction.most_probable),
    "enumeration": _exact(enumeration.marginals, enumeration.most_probable),
    "elimination": _exact(elimination.marginals, elimination.most_probable),
    "belief-propagation": QueryMethod(propagation.marginals, propagation.most_probable),
    **{each.value: QueryMethod(functools.partial(sampling.marginals, each)) for each in Method},
    "mean-field": QueryMethod(mean_field.marginals),
}
EXACT_METHODS = tuple(name for name, method in METHODS.items() if method.exact)
MAP_METHODS = (*(name for name, method in METHODS.items() if method.most_probable), *SEARCHES)


def engine_is_ready() -> bool:
    """False until the kernel is loaded, which after installing means a few seconds' compiling."""
    kernels = sys.modules.get("pgmstudio.inference.engine.kernels")
    # Another thread may be half-way through importing it.
    return bool(getattr(kernels, "is_loaded", lambda: False)())


def marginals(
    model: Model,
    evidence: Evidence,
    method: str = DEFAULT_METHOD,
    options: Options = NO_OPTIONS,
    watch: Watch = UNWATCHED,
) -> Beliefs:
    if method in SEARCHES:
        message = _("“{method}” finds a most probable assignment, not marginals.")
        raise ModelError(message.format(method=method))
    if method not in METHODS:
        require_known(method, list(METHODS))
    beliefs = METHODS[method].marginals(model, evidence, options, watch)
    if beliefs.log_z == -math.inf:
        raise impossible(model, evidence, watch)
    return beliefs


def joint(model: Model, evidence: Evidence, query: Scope, watch: Watch = UNWATCHED) -> Factor:
    table, log_z = elimination.joint(model, evidence, query, watch)
    if log_z == -math.inf:
        raise impossible(model, evidence, watch)
    return table


def most_probable(
    model: Model,
    evidence: Evidence,
    over: Scope | None = None,
    method: str = DEFAULT_METHOD,
    options: Options = NO_OPTIONS,
    watch: Watch = UNWATCHED,
) -> Best:
    """MAP, or with `over` marginal MAP."""
    if method in SEARCHES:
        if over is not None:
            raise ModelError(_("A search cannot find a marginal MAP."))
        return SEARCHES[method](model, evidence, options, watch)
    if method not in METHODS:
        require_known(method, MAP_METHODS)
    if (find := METHODS[method].most_probable) is None:
        message = _("“{method}” gives only marginals. For a most probable assignment use {names}.")
        raise ModelError(message.format(method=method, names=", ".join(MAP_METHODS)))
    return find(model, evidence, over, options, watch)
