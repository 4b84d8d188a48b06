"""Joining many nodes to one, in time that grows with their number and not its square."""

from collections.abc import Iterable

from pgmstudio.model import axes, edits
from pgmstudio.model.gaussian_wiring import as_dragged
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.walks import breadth_first
from pgmstudio.model.watch import Watch


def join(model: Model, sources: Iterable[int], target: int, arrow: bool, watch: Watch) -> Model:
    """As if an edge were dragged from each in turn."""
    sources, variables = list(dict.fromkeys(sources)), model.variable_by_id
    if len(sources) > 1 and all(id in variables for id in (*sources, target)):
        if model.directed:
            return _with_parents(model, sources, target)
        if model.kind in (Kind.MARKOV_NETWORK, Kind.FACTOR_GRAPH):
            for source in watch.over(sources):
                edits.check_edge(model, source, target)
            return edits.with_potentials(model, ((id, target) for id in watch.over(sources)))
    for done, source in enumerate(sources):
        watch.check(done / len(sources))
        model = as_dragged(model, edits.connect(model, source, target, arrow), source, target)
    return model


def _with_parents(model: Model, parents: list[int], child: int) -> Model:
    below = (id for id, _above in breadth_first([child], model.children.__getitem__))
    refused = {*below, *model.parents[child]}
    for parent in filter(refused.__contains__, parents):
        edits.check_edge(model, parent, child)
    added = (model.variable_by_id[id] for id in parents)
    return model.with_factor(axes.repeat_over(model.cpt_of[child], *added))
