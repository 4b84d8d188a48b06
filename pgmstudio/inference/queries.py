"""The queries, by method. Each refuses impossible evidence."""

import functools
import math
import sys
from collections.abc import Callable
from dataclasses import replace
from types import MappingProxyType

from pgmstudio.graphs.clusters import bethe_graph
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.i18n import _
from pgmstudio.inference import elimination, enumeration, propagation
from pgmstudio.inference.conflicts import impossible
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.mean_field import query as mean_field
from pgmstudio.inference.options import Options, read_options, require_known
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.inference.sampling import query as sampling
from pgmstudio.inference.sampling.options import Method
from pgmstudio.inference.search.running import SEARCHES as SEARCHES
from pgmstudio.inference.traces.propagation import propagate
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.decomposition import sums_hidden, traceable
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.watch import UNWATCHED, Watch

DEFAULT_METHOD = "junction-tree"
NO_OPTIONS: Options = MappingProxyType({})

METHODS: dict[str, Callable[[Model, Evidence, Options, Watch], Beliefs]] = {
    "junction-tree": lambda m, e, _, watch: Beliefs(m, *junction_tree(m).marginals(e, watch)),
    "enumeration": lambda m, e, _, watch: Beliefs(m, *enumeration.marginals(m, e, watch)),
    "elimination": lambda m, e, _, watch: Beliefs(m, *elimination.marginals(m, e, watch)),
    "belief-propagation": lambda m, e, options, watch: propagation.marginals(
        m, e, read_options(LoopyOptions, options), watch
    ),
    **{method.value: functools.partial(sampling.marginals, method) for method in Method},
    "mean-field": mean_field.marginals,
}
EXACT_METHODS = ("junction-tree", "enumeration", "elimination")

MAP_METHODS = (*EXACT_METHODS, "belief-propagation", *SEARCHES)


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
    if options and method in EXACT_METHODS:
        read_options(LoopyOptions, options)  # A misspelt option is still a mistake.
    beliefs = METHODS[method](model, evidence, options, watch)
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
    if method in METHODS and method not in MAP_METHODS:
        message = _("“{method}” gives only marginals. For a most probable assignment use {names}.")
        raise ModelError(message.format(method=method, names=", ".join(MAP_METHODS)))
    require_known(method, MAP_METHODS)
    if method in SEARCHES:
        if over is not None:
            raise ModelError(_("A search cannot find a marginal MAP."))
        return SEARCHES[method](model, evidence, options, watch)
    loopy = read_options(LoopyOptions, options)
    wanted = tuple(model.variable_by_id) if over is None else over
    if method == "belief-propagation":
        if over is not None:
            raise ModelError(_("Belief propagation cannot find a marginal MAP."))
        model.require_finished()
        plain = traceable(model, maximises=True)
        graph = bethe_graph(Structure.of(plain))
        best = propagate(plain, evidence, Arithmetic.MAX_PRODUCT, graph, (), loopy, watch).best
        assert best is not None
        return replace(best, assignment={name: best.assignment[name] for name in model.variables})
    if method == "enumeration":
        variables = [model.variable_by_id[id] for id in wanted]
        states, log_weight = enumeration.most_probable(model, evidence, variables, watch)
    elif method == "elimination" or over is not None or sums_hidden(model):
        states, log_weight = elimination.most_probable(model, evidence, wanted, watch)
    else:
        states, log_weight = junction_tree(model).most_probable(evidence, watch)
    if log_weight == -math.inf:
        raise impossible(model, evidence, watch)
    return Best.of(model, states, log_weight)
