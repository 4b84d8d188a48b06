"""Narrating variable elimination, and comparing orders."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.narrator import Narrator, arithmetic_name
from pgmstudio.explain.numbers import count_text
from pgmstudio.explain.text import Tone, cut_short, edge_symbols, listed, symbol, symbols_of
from pgmstudio.explain.worksheet import Notation, Worksheet
from pgmstudio.graphs.diagrams import filled_diagram
from pgmstudio.graphs.triangulation import EliminationGraph, Heuristic
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.orders import Cost
from pgmstudio.inference.traces.eliminating import EliminationTrace
from pgmstudio.inference.traces.steps import Action, Origin, Term, TraceStep
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model

_MOST_ZEROED_ROWS = 100_000
_MOST_NAMED_FACTORS = 24


def heuristic_name(heuristic: Heuristic) -> str:
    return {
        Heuristic.MIN_NEIGHBOURS: _("min-neighbours"),
        Heuristic.MIN_FILL: _("min-fill"),
        Heuristic.MIN_WEIGHT: _("min-weight"),
        Heuristic.WEIGHTED_MIN_FILL: _("weighted min-fill"),
    }[heuristic]


def candidate_list(
    model: Model, graph: EliminationGraph, candidates: Sequence[int], following: int | None
) -> Listing:
    """Each candidate's cost by all four heuristics; the least of each, and any ties, are marked."""
    costs = {heuristic: [graph.cost(id, heuristic) for id in candidates] for heuristic in Heuristic}
    least = [min(column, default=0) for column in costs.values()]
    columns = list(costs.values())

    def cell(row: int, column: int) -> str:
        if column == 0:
            return symbol(model.variable_by_id[candidates[row]])
        cost = columns[column - 1][row]
        return count_text(cost) + " ◂" * (cost == least[column - 1])

    headings = [_("next"), _("neighbours"), _("fill"), _("weight"), _("weighted fill")]
    lit = None if following is None else candidates.index(following)
    return Listing(headings, len(candidates), cell).at(lit)


def order_list(costs: Mapping[str, Cost]) -> Listing:
    lines = [
        [
            name,
            *(
                ("" if cost.complete else "≥ ") + count_text(n)
                for n in (cost.width, cost.largest, cost.fill)
            ),
        ]
        for name, cost in costs.items()
    ]
    return Listing.of([_("order"), _("width"), _("largest table"), _("fill edges")], lines, lit=[0])


class EliminationNarrator(Narrator[EliminationTrace]):
    def __init__(self, trace: EliminationTrace) -> None:
        super().__init__(trace)
        fill = [edge for step in trace.eliminations for edge in step.fill]
        self.diagram = filled_diagram(trace.part, fill)

    def method(self) -> str:
        return _("{name} by elimination: exact").format(name=arithmetic_name(self.trace.arithmetic))

    def opening(self) -> Explanation:
        trace = self.trace
        sentence = _(
            "Each step multiplies the factors that mention one variable, and removes it. Click a "
            "node to eliminate it next; its badge is its cost."
        )
        if pruned := self.model.variable_by_id.keys() - trace.part.variable_by_id.keys():
            sentence += " " + _("Pruned as barren: {names}.").format(
                names=symbols_of(self.model, sorted(pruned))
            )
        if trace.query:
            title = _("Eliminate all but {names}").format(names=symbols_of(self.model, trace.query))
        else:
            title = (
                _("Eliminate every variable, for MAP")
                if trace.arithmetic.maximises
                else _("Eliminate every variable, for Z")
            )
        return Explanation(title, sentence, sections=[self._left(0, Notation(drop_observed=True))])

    def shown_step(self, index: int, notation: Notation) -> TraceStep:
        """The engine drops the rows that evidence rules out; some books keep them, as zeros."""
        step = self.trace[index]
        reduced = {id for term in step.terms for id in term.reduced}
        variables = self.model.variable_by_id
        rows = math.prod(
            len(variables[id].states) for id in reduced.union(*(t.factor.ids for t in step.terms))
        )
        if (
            notation.drop_observed
            or not reduced
            or step.action is Action.DECIDE
            or rows > _MOST_ZEROED_ROWS
        ):
            return step

        def zeroed(factor: Factor, ids: Iterable[int]) -> Factor:
            findings = [
                enumeration.finding_factor(self.model, self.trace.evidence, id) for id in ids
            ]
            scope = [variables[id] for id in sorted({*factor.ids, *ids})]
            return replace(enumeration.product([factor, *findings], scope), id=factor.id)

        terms = tuple(
            t._replace(factor=zeroed(t.factor, t.reduced), reduced=()) if t.reduced else t
            for t in step.terms
        )
        return replace(step, terms=terms, outcome=zeroed(step.outcome, reduced))

    def words(self, index: int, sheet: Worksheet) -> tuple[str, str]:
        if sheet.step.action is Action.NORMALISE:
            return self.normalising_words(sheet)
        if sheet.step.action is Action.COMBINE:
            return _("Combine what is left"), self.rule(sheet) or _("Only one factor is left.")
        step = self.trace.eliminations[index]
        title = _("Step {number}: eliminate {name}").format(
            number=index + 1, name=symbols_of(self.model, [step.variable])
        )
        size = _("The product has {count} entries.").format(count=count_text(sheet.rows.count))
        sentence = f"{self.rule(sheet)} {size}"
        if step.fill:
            edges = listed(edge_symbols(self.model, step.fill))
            sentence += " " + _("The graph gains {edges}.").format(edges=edges)
        return title, sentence

    def _left(self, position: int, notation: Notation) -> Section:
        slots = self.trace.left_at(position)
        terms = [self.trace.term(slot) for slot in slots[-_MOST_NAMED_FACTORS:]]
        names = self.names((v for term in terms for v in term.factor.variables), notation)

        def text(term: Term) -> str:
            if not notation.drop_observed and term.origin is Origin.RESULT:
                ids = sorted({*term.factor.ids, *term.reduced})
                scope = names.all(self.model.variable_by_id[id] for id in ids)
                return f"{self.result_symbol(term.step)}({scope})"
            shown = term if notation.drop_observed else term._replace(reduced=())
            return self.term_formula(shown, names, Tone.PLAIN)[0].text

        texts = ["…"] * (len(slots) > len(terms)) + list(map(text, terms))
        return Section(_("Factors left: {count}").format(count=len(slots)), "   ".join(texts))

    def sections(self, index: int, sheet: Worksheet) -> list[Section]:
        return (
            [self._left(index + 1, sheet.notation)] if sheet.step.action is Action.ELIMINATE else []
        )

    def closing(self, notation: Notation) -> str:
        return super().closing(notation) or _("Done. {total}.").format(
            total=self.total_text(self.trace.log_z, notation)
        )

    def details(self, position: int, notation: Notation, clusters: Sequence[int]) -> list[Section]:
        steps = self.trace.eliminations

        def cell(row: int, column: int) -> str:
            step = steps[row]
            fill = " ".join(cut_short(edge_symbols(self.model, step.fill[:5]), 4))
            scope = symbols_of(self.model, sorted((step.variable, *step.neighbours)))
            after = step.entries // self.trace.structure.sizes[step.variable]
            return [
                symbols_of(self.model, [step.variable]),
                scope,
                count_text(step.entries),
                count_text(after),
                fill,
            ][column]

        cost = Cost.of(steps)
        heading = _("Induced width {width}, largest table {entries}").format(
            width=cost.width, entries=count_text(cost.largest)
        )
        headings = ["", _("product over"), _("entries"), _("after"), _("fill")]
        current = position - 1 if 0 < position <= len(steps) else None
        listing = Listing(headings, len(steps), cell, leads_to=lambda row: row + 1)
        return [Section(heading, _("Click a row to see its arithmetic."), listing.at(current))]
