"""What a model is made of: its factorisation, parameters, relatives and cliques."""

import itertools
import math
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from pgmstudio.explain.independence import set_text, statement_text
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import count_text
from pgmstudio.explain.text import (
    Formula,
    Span,
    cut_short,
    edge_symbols,
    factor_symbol,
    symbols,
    symbols_of,
)
from pgmstudio.graphs.cliques import maximal_cliques
from pgmstudio.graphs.moral import moral_graph
from pgmstudio.graphs.separation import ancestors, onward_from
from pgmstudio.graphs.statements import lost_by_moralising, markov_blanket
from pgmstudio.i18n import _
from pgmstudio.model.cycles import ordered_components
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.frames import around
from pgmstudio.model.model import Model
from pgmstudio.model.rules import Rule
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST_TERMS = 40
_MOST_CLIQUES = 2000
_MOST_LOST = 100


class Anatomy(NamedTuple):
    """`nodes` gives the ids to light for a row of the first section, or a formula's link."""

    sections: Sequence[Section]
    nodes: Callable[[int], Collection[int]] = lambda row: ()
    formula: Sequence[Span] = ()


def _lit_by(factor: Factor) -> list[int]:
    return [factor.id, *factor.ids]


def factorisation(document: Document) -> Anatomy:
    """From the document as drawn, so that a plate is a product sign."""
    model, plates = document.model, document.plates
    nests = around(plates)
    terms: list[list[int]] = []
    formula: Formula = [
        Span(f"P({symbols(model.variables.values(), 6)}) = "),
        Span("" if model.has_arrows else "1/Z "),
    ]

    def add(factor: Factor) -> None:
        for plate in dict.fromkeys(plate for id in factor.ids for plate in nests.get(id, ())):
            formula.extend([Span("∏"), Span(plates[plate].name, subscript=True), Span("\u00a0")])
        formula.extend([Span(factor_symbol(factor), link=len(terms)), Span(" ")])
        terms.append(_lit_by(factor))

    groups = ordered_components(model) if model.has_arrows else []
    for group in groups[:_MOST_TERMS]:
        potentials = {f.id: f for id in group for f in model.factors_of[id] if not f.conditional}
        if potentials:
            parents = sorted({parent for id in group for parent in model.parents[id]})
            formula += [
                Span("["),
                Span(f"1/Z({symbols_of(model, parents)})", link=len(terms)),
                Span(" "),
            ]
            terms.append(parents)
        factors = [*(model.cpt_of[id] for id in group), *potentials.values()]
        for factor in factors[:_MOST_TERMS]:
            add(factor)
        formula[-1] = Span(" ⋯" * (len(factors) > _MOST_TERMS) + ("] " if potentials else " "))
    for factor in () if groups else model.factors[:_MOST_TERMS]:
        add(factor)
    formula += [Span("⋯")] * (len(groups or model.factors) > _MOST_TERMS)
    sections = [Section(text=_("Point at a term to light its nodes."))]
    if groups:
        order = ", ".join(cut_short((set_text(model, group) for group in groups), 200))
        heading = (
            _("Topological order")
            if model.directed
            else _("Chain components, each normalised given its parents")
        )
        sections.append(Section(heading, order))
    return Anatomy(sections, terms.__getitem__, formula)


def _free_parameters(factor: Factor) -> tuple[str, int]:
    if isinstance(factor.kind, Rule):
        return _("by its rule"), factor.kind.free_parameters
    if not factor.conditional:
        return f"{' × '.join(map(str, factor.shape)) or 1} − 1", factor.size - 1
    *parents, own = factor.shape
    return " × ".join([*map(str, parents), f"({own} − 1)"]), math.prod(parents) * (own - 1)


def parameters(document: Document) -> Anatomy:
    factors = document.all_tables.factors
    counts = [_free_parameters(factor) for factor in factors]
    variables, is_gaussian = document.unrolled.variables.values(), document.is_gaussian
    said = []
    if is_gaussian:
        size = sum(variable.dimension for variable in variables)
        joint = size * (size + 3) // 2  # A mean and a symmetric covariance.
    else:
        joint = math.prod(len(variable.states) for variable in variables) - 1
        text = _("The tables hold {entries} entries, and the full joint {rows}.")
        entries = sum(factor.size for factor in factors)
        said.append(text.format(entries=count_text(entries), rows=count_text(joint + 1)))
    heading = _("{free} free parameters; the full joint has {joint}").format(
        free=count_text(sum(count for _sum, count in counts)), joint=count_text(joint)
    )
    if document.model.potentials:
        said.append(
            _(
                "A potential's scale does not matter, and overlapping ones can trade more, so this "
                "is an upper bound."
            )
        )
    if document.plates:
        said.append(_("Copies in a plate share one table."))
    if document.slices:
        said.append(_("Time slices share their tables."))

    def cell(row: int, column: int) -> str:
        factor, (working, free) = factors[row], counts[row]
        held = "–" if is_gaussian else count_text(factor.size)
        return [factor_symbol(factor), held, working, count_text(free)][column]

    listing = Listing([_("table"), _("entries"), "", _("free")], len(factors), cell)
    return Anatomy([Section(heading, " ".join(said), listing)], lambda row: _lit_by(factors[row]))


def relatives(model: Model, id: int | None) -> Anatomy:
    if id is None:
        return Anatomy(
            [Section(text=_("Select one variable to see its relatives and its Markov blanket."))]
        )
    groups: dict[str, Collection[int]] = {}
    if model.has_arrows:
        groups = {
            _("parents"): model.parents[id],
            _("children"): model.children[id],
            _("ancestors"): ancestors(model, [id]) - {id},
            _("descendants"): onward_from(model, model.children[id]),
        }
    if not model.directed:
        groups[_("neighbours")] = model.linked[id]
    groups[_("Markov blanket")] = markov_blanket(model, id)
    lines = [[name, symbols_of(model, sorted(ids), 30) or "–"] for name, ids in groups.items()]
    listing = Listing.of([_("Point at a row"), set_text(model, [id])], lines)
    return Anatomy([Section(listing=listing)], list(groups.values()).__getitem__)


def cliques(model: Model, watch: Watch = UNWATCHED) -> Anatomy:
    found = sorted(itertools.islice(maximal_cliques(moral_graph(model), watch), _MOST_CLIQUES + 1))
    heading = _("Maximal cliques of the moral graph") if model.has_arrows else _("Maximal cliques")
    text = (
        _("Only the first {count:,} are listed.").format(count=_MOST_CLIQUES)
        if len(found) > _MOST_CLIQUES
        else ""
    )
    listing = Listing(
        [_("Point at a row")],
        min(len(found), _MOST_CLIQUES),
        lambda row, _column: set_text(model, found[row], 20),
        0,
    )
    return Anatomy([Section(heading, text, listing)], found.__getitem__)


def _lost_independences(model: Model) -> Section:
    lost = list(itertools.islice(lost_by_moralising(model), _MOST_LOST + 1))
    if not lost:
        return Section(_("Moralising adds no edge, and loses no independence"))
    edges = edge_symbols(model, ((each.xs[0], each.ys[0]) for each in lost))
    lines = [[edge, statement_text(model, each)] for edge, each in zip(edges, lost, strict=True)]
    cut = _("Only the first {count:,} are listed.").format(count=_MOST_LOST)
    return Section(
        _("Parents of one child are joined"),
        cut * (len(lost) > _MOST_LOST),
        Listing.of([_("added edge"), _("independence lost")], lines[:_MOST_LOST]),
    )


def moralising(model: Model) -> Anatomy:
    """Each table becomes a potential on a maximal clique that holds its variables."""
    graph = moral_graph(model)

    def home(row: int) -> list[int]:
        clique = list(model.factors[row].ids)
        common = set.intersection(*sorted((graph[id] for id in clique), key=len) or [set()])
        while common:
            clique.append(min(common))
            common &= graph[clique[-1]]
        return clique

    def cell(row: int, column: int) -> str:
        return set_text(model, home(row), 12) if column else factor_symbol(model.factors[row])

    homes = Listing([_("table"), _("goes to the clique")], len(model.factors), cell)
    return Anatomy([Section(listing=homes), _lost_independences(model)], home)
