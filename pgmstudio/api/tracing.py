"""`trace`, and the table of the algorithms that it can follow."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any, NamedTuple

from pgmstudio.api.asking import Names, Observations, factor_at, ids_of, question
from pgmstudio.explain.faults import require_runnable
from pgmstudio.graphs.clusters import ClusterGraph, bethe_graph, clique_tree
from pgmstudio.graphs.sketches import bethe_sketch, cluster_graph, faults, sketch_of
from pgmstudio.graphs.structure import Structure
from pgmstudio.graphs.triangulation import Heuristic
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.trace import GaussianTrace
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.mean_field.query import MeanFieldOptions
from pgmstudio.inference.options import require_known
from pgmstudio.inference.orders import Order, affordable, eliminations
from pgmstudio.inference.traces.cliques import CliqueTreeTrace
from pgmstudio.inference.traces.eliminating import EliminationTrace
from pgmstudio.inference.traces.enumerating import EnumerationTrace
from pgmstudio.inference.traces.listed import PickedTrace
from pgmstudio.inference.traces.mean_field import MeanFieldTrace
from pgmstudio.inference.traces.propagation import propagate
from pgmstudio.inference.traces.steps import Arithmetic, Trace
from pgmstudio.model.decomposition import traceable
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.sketch import Cluster, Sketch
from pgmstudio.model.watch import UNWATCHED, Watch


class _Run(NamedTuple):
    document: Document
    model: Model
    hidden: tuple[int, ...]
    evidence: Evidence
    arithmetic: Arithmetic
    watch: Watch


def _order(run: _Run, order: str | Sequence[str]) -> Order:
    if isinstance(order, str):
        require_known(order, list(Heuristic))
        return Order((), Heuristic(order))
    listed = [run.model.variable(name).id for name in order]
    return Order((*listed, *(id for id in run.hidden if id not in listed)), None)


def _enumeration(run: _Run, query: Names = ()) -> Trace:
    return EnumerationTrace(
        run.model, run.evidence, run.arithmetic, ids_of(run.model, query), run.watch
    )


def _elimination(
    run: _Run,
    query: Names | None = None,
    order: str | Sequence[str] = "min-fill",
    prune: bool = False,
) -> Trace:
    chosen, asked = _order(run, order), ids_of(run.model, query)
    if query is None and chosen.heuristic is None:
        settled = {
            *chosen.first,
            *(id for id, found in run.evidence.items() if found.state is not None),
        }
        asked = tuple(id for id in run.model.variable_by_id if id not in settled)
    return EliminationTrace(
        run.model, run.evidence, run.arithmetic, asked, chosen, prune, run.watch
    )


def _junction_tree(
    run: _Run,
    query: Names = (),
    order: str | Sequence[str] = "min-fill",
    root: Names = (),
    division: bool = False,
) -> Trace:
    structure = Structure.of(run.model)
    steps = affordable(run.model, eliminations(run.model, structure, _order(run, order)), run.watch)
    tree, inside = clique_tree(structure, steps), ids_of(run.model, root)
    roots = [clique for clique, scope in enumerate(tree.scopes) if set(inside) <= set(scope)][:1]
    if not roots:
        raise ModelError(_("No clique holds all the variables of the root."))
    asked = ids_of(run.model, query)
    return CliqueTreeTrace(
        run.model, run.evidence, run.arithmetic, tree, roots, division, asked, run.watch
    )


def _passing(
    run: _Run,
    graph: ClusterGraph,
    roots: list[int],
    send: list[tuple[int, int]] | None,
    loopy: LoopyOptions,
    compare: bool,
    valid: bool = True,
) -> Trace:
    asked = run.model, run.evidence, run.arithmetic, graph
    if send is not None:
        return PickedTrace(*asked, send, run.watch, valid)
    return propagate(*asked, roots, loopy, run.watch, valid=valid, compare=compare)


def _belief_propagation(
    run: _Run,
    root: Names = (),
    send: Iterable[tuple[str | int, str | int]] | None = None,
    compare: bool = False,
    *,
    options: LoopyOptions,
) -> Trace | GaussianTrace:
    graph = bethe_graph(Structure.of(run.model))

    def cluster(node: str | int) -> int:
        if isinstance(node, str):
            return graph.variable_homes[run.model.variable(node).id]
        return len(run.model.variables) + node if node >= 0 else -1

    arcs = None if send is None else [(cluster(source), cluster(target)) for source, target in send]
    roots = [graph.variable_homes[id] for id in ids_of(run.model, root)]
    if run.model.is_gaussian:
        return GaussianTrace(run.model, run.evidence, roots, options, arcs, run.watch, compare)
    return _passing(run, graph, roots, arcs, options, compare)


def _cluster_graph(
    run: _Run,
    root: int | None = None,
    send: Iterable[tuple[int, int]] | None = None,
    allow_invalid: bool = False,
    compare: bool = False,
    *,
    options: LoopyOptions,
) -> Trace:
    sketch = sketch_of(run.document)
    graph, index = cluster_graph(run.model, sketch), {n: i for i, n in enumerate(sketch.clusters)}
    found = faults(run.model, graph)
    if root is not None and root not in index:
        raise ModelError(_("There is no cluster numbered {number}.").format(number=root))
    require_runnable(run.model, sketch, found, allow_invalid)
    arcs = (
        None
        if send is None
        else [(index.get(source, -1), index.get(target, -1)) for source, target in send]
    )
    roots = [] if root is None else [index[root]]
    return _passing(run, graph, roots, arcs, options, compare, valid=not found)


def _mean_field(run: _Run, compare: bool = False, *, options: MeanFieldOptions) -> Trace:
    if run.arithmetic.maximises:
        raise ModelError(_("Mean field approximates sums, so its arithmetic is sum-product."))
    return MeanFieldTrace(run.model, run.evidence, options, run.watch, compare)


TRACERS: dict[str, Callable[..., Trace | GaussianTrace]] = {
    "belief-propagation": _belief_propagation,
    "elimination": _elimination,
    "junction-tree": _junction_tree,
    "cluster-graph": _cluster_graph,
    "enumeration": _enumeration,
    "mean-field": _mean_field,
}
"""Each takes its options by name, and the fields of a dataclass if it has `options`."""


def _arguments(tracer: Callable[..., object], given: dict[str, Any]) -> dict[str, Any]:
    _run, *parameters = inspect.signature(tracer).parameters.values()
    own = {each.name: each.annotation for each in parameters}
    kind = own.pop("options", None)
    shared = [field.name for field in fields(kind)] if kind else []
    for name in given:
        require_known(name, [*own, *shared])
    arguments = {name: given[name] for name in own if name in given}
    if kind:
        arguments["options"] = kind(**{name: given[name] for name in shared if name in given})
    return arguments


def trace(
    model: Document,
    evidence: Observations = None,
    *,
    do: Observations = None,
    method: str = "belief-propagation",
    arithmetic: str = "sum-product",
    watch: Watch = UNWATCHED,
    **options: Any,
) -> Trace | GaussianTrace:
    """The steps of an algorithm, each with its `inputs` and its `result`.

    >>> import pgmstudio as pgm
    >>> steps = pgm.trace(pgm.example("student"), method="elimination", order=list("DISL"))
    >>> steps[0].result.scope, steps[-1].result.values
    (('I', 'G'), array([0.362 , 0.2884, 0.3496]))
    """
    require_known(method, list(TRACERS))
    require_known(arithmetic, list(Arithmetic))
    arguments = _arguments(TRACERS[method], options)
    asked, findings = question(model, evidence, do)
    if (method, arithmetic) != ("belief-propagation", Arithmetic.SUM_PRODUCT):
        asked.require_discrete()
    plain = asked if asked.is_gaussian else traceable(asked, Arithmetic(arithmetic).maximises)
    hidden = tuple(plain.variable_by_id)[len(asked.variables) :]
    run = _Run(replace(model, model=plain), plain, hidden, findings, Arithmetic(arithmetic), watch)
    return TRACERS[method](run, **arguments)


def with_clusters(
    model: Document,
    clusters: Sequence[Iterable[str]],
    sepsets: Mapping[tuple[int, int], Iterable[str]] | None = None,
    homes: Mapping[int, int] | None = None,
) -> Document:
    """The model with a cluster graph. Clusters count from 1; `homes` maps a factor's index to one.

    Without `sepsets`, the clusters are joined as a Bethe graph.
    """
    sketch, clusters = Sketch(), list(clusters)
    for number, names in enumerate(clusters, 1):
        turn = 2 * math.pi * number / len(clusters)
        place = (
            round(65 * len(clusters) * math.sin(turn)),
            round(-45 * len(clusters) * math.cos(turn)),
        )
        sketch = sketch.with_cluster(number, Cluster(ids_of(model.model, list(names)), place))
    numbers = [*(number for link in sepsets or () for number in link), *(homes or {}).values()]
    if not sketch.clusters.keys() >= set(numbers) or any(a == b for a, b in sepsets or ()):
        raise ModelError(
            _("A sepset joins two clusters, numbered from 1 to {count}.").format(
                count=len(clusters)
            )
        )
    for (a, b), names in (sepsets or {}).items():
        sketch = sketch.with_sepset(a, b, ids_of(model.model, list(names)))
    for index, home in (homes or {}).items():
        factor = factor_at(model, index)
        if not set(factor.ids) <= set(sketch.clusters[home].variables):
            raise ModelError(
                _("Cluster {number} cannot hold {title}.").format(number=home, title=factor.title)
            )
        sketch = sketch.with_home(factor.id, home)
    return replace(model, sketch=bethe_sketch(model, sketch) if sepsets is None else sketch)
