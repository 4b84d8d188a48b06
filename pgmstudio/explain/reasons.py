"""Ways to see why a verdict of independence is what it is. Each makes a `Page`."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pgmstudio.explain.gaussians.marginals import covariation_listing
from pgmstudio.explain.independence import Question, set_text, trail_text
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import ProbabilityFormat, significant
from pgmstudio.explain.text import Tone, pretty, state_of, symbol
from pgmstudio.explain.worksheet import Notation, Rows
from pgmstudio.graphs.geometry import text_width
from pgmstudio.graphs.moral import moral_graph, moral_path
from pgmstudio.graphs.separation import Influence, Visit
from pgmstudio.graphs.statements import Statement
from pgmstudio.graphs.trails import Shape, Triple, trails, triples
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.gaussian.independence import Covariation
from pgmstudio.inference.independence import Comparison, compare
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_WIDEST_ROW = 465
"""In the units of `text_width`, about what the panel has room for."""


class Page(NamedTuple):
    """Sections to read, and what to light on the canvas. `more` says that a list goes on."""

    sections: Sequence[Section]
    path: Sequence[int] = ()
    path_is_active: bool = True
    outlines: Mapping[int, Tone] = {}
    fills: Mapping[int, Tone] | None = None
    lit_edges: Sequence[tuple[int, int]] = ()
    faded: frozenset[int] = frozenset()
    statements: Sequence[Statement] = ()
    more: bool = False


def _triple_row(model: Model, triple: Triple) -> list[str]:
    because = "" if triple.because is None else set_text(model, [triple.because])
    if triple.shape is not Shape.COLLIDER:
        reason = _("open") if triple.active else _("blocked: {name} is given")
    elif not triple.active:
        reason = _("blocked: nothing below is given")
    else:
        reason = (
            _("opened by {name}")
            if triple.because in triple.nodes[1:-1]
            else _("opened by {name} below")
        )
    shapes = {
        Shape.CHAIN: _("chain"),
        Shape.FORK: _("fork"),
        Shape.COLLIDER: _("collider"),
        Shape.UNDIRECTED: _("undirected"),
    }
    return [trail_text(model, triple.nodes), shapes[triple.shape], reason.format(name=because)]


def _triples_section(model: Model, judged: Sequence[Triple]) -> Section:
    """A table or, where long names would make that too wide, lines that can wrap."""
    lines = [_triple_row(model, triple) for triple in judged]
    if not lines:
        return Section(text=_("An edge joins them, so nothing can block it."))
    if sum(max(map(text_width, column)) for column in zip(*lines, strict=True)) > _WIDEST_ROW:
        return Section(text="\n".join("{}\n    {} · {}".format(*line) for line in lines))
    return Section(listing=Listing.of([_("triple"), _("kind"), ""], lines))


def trails_page(question: Question, chosen: int | None, most: int, watch: Watch) -> Page:
    """Until the user has `chosen` a row, the first active trail is shown."""
    model, condition = question.model, question.condition
    xs, ys = (
        [id for id in ids if id not in condition.observed] for ids in (question.xs, question.ys)
    )
    if not (xs and ys):
        return Page([Section(text=_("No trail is active if it starts or ends at what is given."))])
    searched = list(itertools.islice(trails(model, xs, ys, watch), most + 1))
    found = [trail for trail in searched[:most] if trail]
    if not found:
        text = (
            _("The trails are too many to search.")
            if searched
            else _("No trail joins them at all.")
        )
        return Page([Section(text=text)])
    judged = [triples(model, trail, condition) for trail in found]
    active = [all(triple.active for triple in each) for each in judged]
    row = chosen if chosen is not None and chosen < len(found) else active.index(max(active))
    # Long trails are cut in the middle, and ends that they all share would hide how they differ.
    is_long = len(xs) == len(ys) == 1 and text_width(trail_text(model, found[-1])) > _WIDEST_ROW
    ends = {xs[0]: "X", ys[0]: "Y"} if is_long else None
    lines = [
        [trail_text(model, trail, ends), _("active") if is_active else _("blocked")]
        for trail, is_active in zip(found, active, strict=True)
    ]
    heading = (
        ngettext("{count} trail", "{count} trails", len(found))
        if len(searched) == len(found)
        else _("The {count} shortest trails")
    )
    remark = (
        _("A run of undirected edges counts as one node. The moral graph has the last word.")
        if model.has_arrows and model.potentials
        else ""
    )
    listing = Listing.of([_("trail"), ""], lines)._replace(labels=0).at(row)
    blockers = {
        t.nodes[len(t.nodes) // 2] if t.because is None else t.because: Tone.FAULT
        for t in judged[row]
        if not t.active
    }
    openers = {t.because: Tone.RESULT for t in judged[row] if t.active and t.because is not None}
    sections = [
        Section(heading.format(count=len(found)), remark, listing),
        _triples_section(model, judged[row]),
    ]
    return Page(sections, found[row], active[row], openers | blockers, more=len(searched) > most)


class BallWave(NamedTuple):
    arcs: list[tuple[int, int]]
    listing: Listing


def ball_waves(question: Question) -> list[BallWave]:
    """Where the Bayes-ball arrives after each move, and what each node does with it."""
    model = question.model
    influence = Influence(model, question.xs, question.condition, literal=True)
    depth: dict[Visit, int] = {}
    waves: list[list[tuple[Visit, Visit]]] = []

    def is_stop(visit: Visit) -> bool:
        return model.draws_factors or visit.node in model.variable_by_id

    for visit, before in influence.came_from.items():
        depth[visit] = 0 if before is None else depth[before] + is_stop(visit)
        origin = before if before is None or is_stop(before) else influence.came_from[before]
        if origin is not None and is_stop(visit) and origin.node != visit.node:
            waves += [[] for _missing in range(depth[visit] - len(waves))]
            waves[depth[visit] - 1].append((origin, visit))

    def name(id: int) -> str:
        return (
            symbol(model.variable_by_id[id])
            if id in model.variable_by_id
            else pretty(model.factor_by_id[id].name)
        )

    def fate(visit: Visit) -> str:
        if visit.node in model.factor_by_id or not (visit.met or visit.along_arrow):
            return _("passes it on in every direction")
        if visit.met:
            return _("given: bounces it back up") if visit.along_arrow else _("given: stops it")
        return (
            _("passes it on, and bounces it")
            if visit.node in question.condition.hinted
            else _("passes it on, but not upwards")
        )

    return [
        BallWave(
            [(a.node, b.node) for a, b in wave],
            Listing.of(
                [_("at"), _("from"), ""], [[name(b.node), name(a.node), fate(b)] for a, b in wave]
            ),
        )
        for wave in waves
        if wave
    ]


def moral_page(question: Question) -> Page:
    model, (observed, hinted) = question.model, question.condition
    graph = moral_graph(model, [*question.xs, *question.ys, *observed, *hinted])
    path = moral_path(graph, question.xs, question.ys, observed)
    method = _(
        "Keep X, Y, whatever is given, and their ancestors. Join the parents of each child "
        "(dashed), drop the arrows, and take out what is given."
    )
    if path:
        outcome = _("A path is left, so they are not separated: {path}.").format(
            path=" — ".join(set_text(model, [id]) for id in path)
        )
    else:
        outcome = _("No path is left between them, so they are separated.")
    faded = frozenset(model.variable_by_id.keys() - graph.keys()).union(observed)
    return Page(
        [Section(_("The moral ancestral graph"), method), Section(text=outcome)],
        path,
        fills={},
        faded=faded,
    )


def comparison_listing(
    model: Model, found: Comparison | Covariation, notation: Notation
) -> Listing:
    if isinstance(found, Covariation):
        return covariation_listing(model, found)
    xs, ys, given = found.statement
    variables = [model.variable_by_id[id] for id in (*given, *xs, *ys)]
    rows = Rows(variables, {}, notation.first_fastest)
    worst = found.worst_row
    if worst is not None:
        worst = rows.row(Rows(variables, {}, first_fastest=False).states(worst))
    write = ProbabilityFormat(fractions=notation.fractions)

    def cell(row: int, column: int) -> str:
        if column < len(variables):
            return state_of(variables[column], rows.states(row))
        value = (found.together, found.apart)[column - len(variables)].item(rows.entry(row))
        return "–" if math.isnan(value) else write.fraction(value) or significant(value, 5)

    headings = ["P(x,y|z)", "P(x|z)P(y|z)"] if given else ["P(x,y)", "P(x)P(y)"]
    return Listing(
        [*map(symbol, variables), *headings], found.together.size, cell, len(variables)
    ).at(worst, Tone.FAULT)


def numbers_page(question: Question, separated: bool, notation: Notation, watch: Watch) -> Page:
    given = [
        id
        for id in question.given
        if id not in question.evidence or not question.evidence[id].is_hard
    ]
    found = compare(
        question.model, question.evidence, Statement.of(question.xs, question.ys, given), watch
    )
    if not found.holds:
        heading, text = (
            _("Dependent in these numbers"),
            _("The two columns differ, most of all in the marked row."),
        )
    elif separated:
        heading, text = (
            _("Independent in these numbers"),
            _("The two columns agree, as the graph promises for any tables."),
        )
    else:
        heading, text = (
            _("Independent, though the graph does not show it"),
            _("The two columns agree because of these particular numbers."),
        )
    if isinstance(found, Covariation):
        text = _(
            "Gaussians are independent just when their covariances, given the condition, are 0."
        )
    elif question.evidence:
        text += " " + _("Both are conditional on the findings.")
    return Page([Section(heading, text, comparison_listing(question.model, found, notation))])
