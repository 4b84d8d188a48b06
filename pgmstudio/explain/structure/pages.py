"""The pages of the Scores topic."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from pgmstudio.explain.listing import Section
from pgmstudio.explain.phrases import edge_count, row_count
from pgmstudio.explain.structure.edges import EdgeSheet
from pgmstudio.explain.structure.scores import Base, ScoreSheet
from pgmstudio.explain.structure.words import caveats, edge_name, gain
from pgmstudio.explain.text import Formula
from pgmstudio.i18n import _
from pgmstudio.learning.structure.moves import arrows_of, graph_of
from pgmstudio.learning.structure.problem import Problem
from pgmstudio.learning.structure.scores import Graph, Scoring
from pgmstudio.model.constraints import Arrow, names_of
from pgmstudio.model.limits import MAX_TABLE_ENTRIES
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_MOST_NAMED_CHANGES = 2
_MOST_LABELS = 60


class Asked(NamedTuple):
    """Everything goes by id. `earlier` graphs were drawn before this one, the latest last."""

    model: Model
    scoring: Scoring
    base: Base
    digits: int
    page: str
    variable: int | None = None
    edge: Arrow | None = None
    earlier: Sequence[Collection[Arrow]] = ()
    truth: Model | None = None


class Page(NamedTuple):
    """`subjects` has the variable or edge of each row of the first table. `labels` go on edges."""

    headline: Formula
    change: str
    status: Sequence[str]
    sections: Sequence[Section] = ()
    hint: str = ""
    subjects: Sequence[int | Arrow] = ()
    parents: Sequence[int] = ()
    labels: Mapping[Arrow, str] = {}
    legend: str = ""


def _graph(sheet: ScoreSheet, arrows: Iterable[Arrow]) -> Graph | None:
    """None if it cannot be scored on these data."""
    place, arrows = sheet.problem.place, list(arrows)
    if not all(id in place for arrow in arrows for id in arrow):
        return None
    graph = graph_of(len(place), ((place[a], place[b]) for a, b in arrows))
    entries = sheet.scorers[sheet.score].entries
    fits = all(entries([*own, child]) <= MAX_TABLE_ENTRIES for child, own in enumerate(graph))
    return graph if fits else None


def _difference(problem: Problem, old: Graph, new: Graph) -> str:
    before, after = set(arrows_of(old)), set(arrows_of(new))
    added, removed = sorted(after - before), sorted(before - after)
    if len(added) + len(removed) > _MOST_NAMED_CHANGES:
        return ""
    parts = [(_("with {edge}"), arrow) for arrow in added]
    parts += [(_("without {edge}"), (a, b)) for a, b in removed if (b, a) not in added]
    return ", ".join(wording.format(edge=edge_name(problem, *arrow)) for wording, arrow in parts)


def _families(sheet: ScoreSheet, asked: Asked, page: Page) -> Page:
    problem = sheet.problem
    id = asked.edge[1] if asked.edge else asked.variable
    child = None if id is None else problem.place.get(id)
    subjects = [problem.variables[place].id for place in sheet.order]
    page = page._replace(sections=[sheet.families(child)], subjects=subjects)
    if child is None:
        hint = _(
            "The score is a sum over families, and k counts their free parameters. Click one for "
            "its arithmetic. Draw or delete edges, and the score follows."
        )
        return page._replace(hint=hint)
    parents = [problem.variables[parent].id for parent in sheet.graph[child]]
    return page._replace(sections=[*page.sections, *sheet.family(child)], parents=parents)


def _edges(sheet: ScoreSheet, asked: Asked, page: Page) -> Page:
    edges = EdgeSheet(sheet)
    by_ids = dict(zip(sheet.problem.ids(e.arrow for e in edges.edges), edges.edges, strict=True))
    chosen = by_ids.get(asked.edge) if asked.edge else None
    few = len(asked.model.arrows) <= _MOST_LABELS
    labels = {
        ids: edges.gain(worth.likelihood, 2)
        for ids, worth in by_ids.items()
        if (worth.drawn and few) or worth is chosen
    }
    hint = _(
        "An edge raises the log-likelihood by N × I, where I is the mutual information of its "
        "ends given the child's other parents. I is never negative, so likelihood alone wants "
        "every edge, and overfits. Edges marked + are not drawn. Click one for its arithmetic."
    )
    return page._replace(
        sections=[
            edges.listing(chosen and chosen.arrow),
            *(edges.working(chosen) if chosen else ()),
        ],
        hint="" if chosen else hint,
        subjects=list(by_ids),
        labels=labels,
        legend=_("N × I, the gain in log-likelihood"),
    )


def _graphs(sheet: ScoreSheet, asked: Asked, page: Page) -> Page:
    problem, model, truth = sheet.problem, asked.model, asked.truth
    graphs = {sheet.graph: _("As drawn")}
    if truth and truth.directed and truth.variables.keys() <= model.variables.keys():
        named = names_of(truth, truth.arrows)
        true = _graph(sheet, ((model.variables[a].id, model.variables[b].id) for a, b in named))
        if true:
            graphs.setdefault(true, _("Generating network"))
    graphs.setdefault(graph_of(len(sheet.graph), ()), _("No edges"))
    for arrows in reversed(asked.earlier):
        if graph := _graph(sheet, arrows):
            name = _difference(problem, sheet.graph, graph)
            graphs.setdefault(
                graph, name or _("Earlier, {edges}").format(edges=edge_count(len(arrows)))
            )
    hint = _("* marks the best in its column. Each graph that you draw here joins the list.")
    return page._replace(sections=sheet.compared(graphs), hint=hint)


def page(problem: Problem, asked: Asked, watch: Watch) -> Page:
    graph = problem.graph(asked.model)
    sheet = ScoreSheet(problem, graph, asked.scoring, asked.base, asked.digits, watch)
    notes = caveats(problem, asked.model)
    if asked.earlier and (last := _graph(sheet, asked.earlier[-1])):
        change = (sheet.total - sheet.scorers[sheet.score].total(last)) / asked.base.size
        how = _difference(problem, last, graph) or _("since the last change")
        notes.insert(0, f"{gain(change, asked.digits)} {how}")
    status = [
        _("Estimated from filled-in data") if problem.is_filled else _("Exact"),
        f"N = {row_count(problem.rows)}",
        _("{score} in {unit}; higher is better").format(score=sheet.symbol, unit=asked.base.unit),
    ]
    make = {"families": _families, "edges": _edges, "graphs": _graphs}[asked.page]
    return make(sheet, asked, Page(sheet.headline(), "\n".join(notes), status))
