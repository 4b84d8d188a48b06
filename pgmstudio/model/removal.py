"""Deleting variables, potentials and edges."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Iterable

from pgmstudio.i18n import _
from pgmstudio.model import axes
from pgmstudio.model.edits import with_potentials
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.watch import UNWATCHED, Watch


def remove(
    model: Model,
    nodes: Collection[int] = (),
    edges: Iterable[tuple[int, int]] = (),
    watch: Watch = UNWATCHED,
) -> Model:
    """Delete variables, potentials and edges (as in `Model.edges`) in one step.

    A table that loses a variable is averaged over it.
    """
    gone = set(nodes)
    cut = [edge for edge in edges if gone.isdisjoint(edge)]
    dropped: defaultdict[int, set[int]] = defaultdict(set)
    links = []
    for a, b in cut:
        if model.draws_factors:
            dropped[a].add(b)
        elif model.has_arrows and a in model.cpt_of[b].ids:
            dropped[model.cpt_of[b].id].add(a)
        else:
            links.append((a, b))
    factors = []
    for factor in watch.over(model.factors):
        if factor.id not in dropped and factor.id not in gone and gone.isdisjoint(factor.ids):
            factors.append(factor)
        elif not _goes_too(model, factor, gone):
            for id in sorted(dropped[factor.id] | gone.intersection(factor.ids)):
                factor = axes.average_over(factor, id)
            factors.append(factor)
    result = model.changed([v for v in model.variables.values() if v.id not in gone], factors)
    if model.draws_factors or model.directed:
        return result
    # Deleting a clique's potential should not rub out the clique's edges.
    cliques = [f.ids for f in model.potentials if f.id in gone and len(f.ids) > 2]
    if pairs := {p for ids in cliques for p in itertools.combinations(sorted(set(ids) - gone), 2)}:
        result = with_potentials(result, sorted(pairs - set(result.edges)))
    return _cut_markov_edges(result, links) if links else result


def _goes_too(model: Model, factor: Factor, gone: set[int]) -> bool:
    if factor.conditional:
        return factor.ids[-1] in gone
    remaining = sum(id not in gone for id in factor.ids)
    needed = {Kind.FACTOR_GRAPH: 1, Kind.FORNEY_GRAPH: 0}.get(model.kind, 2)
    return factor.id in gone or remaining < min(needed, len(factor.ids))


def _cut_markov_edges(model: Model, edges: Iterable[tuple[int, int]]) -> Model:
    pairwise = set()
    for a, b in edges:
        touching = min(model.factors_of[a], model.factors_of[b], key=len)
        for factor in (f for f in touching if not f.conditional and {a, b} <= {*f.ids}):
            if len(factor.ids) > 2:
                raise ModelError(
                    _("{title} covers the edge {a}–{b}. Delete that potential first.").format(
                        title=factor.title,
                        a=model.variable_by_id[a].name,
                        b=model.variable_by_id[b].name,
                    )
                )
            pairwise.add(factor.id)
    return model.changed(factors=[f for f in model.factors if f.id not in pairwise])
