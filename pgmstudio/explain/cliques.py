"""Narrating a clique tree: its construction, its calibration and a query on it."""

import itertools
from collections.abc import Collection, Iterable

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.names import Names
from pgmstudio.explain.narrator import arithmetic_name
from pgmstudio.explain.numbers import count_text
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.practice.exercise import Blank, Exercise, Measure
from pgmstudio.explain.text import Formula, Span, Tone, edge_symbols, listed, lowered, symbols_of
from pgmstudio.explain.worksheet import Notation, Worksheet
from pgmstudio.graphs.construction import Construction, Move, Task
from pgmstudio.graphs.diagrams import filled_diagram, moral_diagram
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.messages import Arc
from pgmstudio.inference.traces.cliques import CliqueTreeTrace
from pgmstudio.inference.traces.steps import Action, Origin, Term
from pgmstudio.model.factor import Factor


class CliqueTreeNarrator(MessageNarrator[CliqueTreeTrace]):
    """`reused` are the messages that the last change of evidence left alone, if there was one."""

    def __init__(
        self,
        trace: CliqueTreeTrace,
        construction: Construction,
        reused: Collection[Arc] | None = None,
    ) -> None:
        super().__init__(trace)
        self.construction, self.reused = construction, reused
        self.lead = len(construction.moves)
        self.titles = {
            scope: f"{self.name(clique)}: {symbols_of(self.model, scope)}"
            for clique, scope in enumerate(construction.tree.scopes)
        }
        self.moral = moral_diagram(self.model, arrows=True)
        fill = [edge for step in construction.eliminations for edge in step.fill]
        self.filled = filled_diagram(self.model, fill)

    def method(self) -> str:
        return _("{name} on a clique tree: exact").format(
            name=arithmetic_name(self.trace.arithmetic)
        )

    def phases(self) -> list[tuple[str, range]]:
        built = self.construction
        bounds = itertools.pairwise([0, built.first_elimination, built.first_on_tree, self.lead])
        named = zip(
            (
                _("moralise") if self.model.has_arrows else _("graph"),
                _("triangulate"),
                _("cliques"),
            ),
            itertools.starmap(range, bounds),
            strict=True,
        )
        return [(name, steps) for name, steps in named if steps] + super().phases()

    def opening(self) -> Explanation:
        return Explanation(
            _("Build a clique tree, then calibrate it"),
            _(
                "Moralise, triangulate, find the maximal cliques, join them in a tree and give "
                "each factor a home. Two passes of messages then give every marginal exactly."
            )
            if self.model.has_arrows
            else _(
                "Triangulate, find the maximal cliques, join them in a tree and give each factor "
                "a home. Two passes of messages then give every marginal exactly."
            ),
        )

    def _scope(self, ids: Iterable[int]) -> str:
        return symbols_of(self.model, ids, 10)

    def _edges(self, edges: Iterable[tuple[int, int]]) -> str:
        return listed(edge_symbols(self.model, edges))

    def explain(self, position: int, notation: Notation) -> Explanation:
        if not 0 < position <= self.lead:
            return super().explain(position, notation)
        move = self.construction.moves[position - 1]
        title, sentence = self._move_words(move)
        if move.task in (Task.MARRY, Task.UNDIRECT):
            return Explanation(title, sentence)
        listing = (
            self._clique_list(move)
            if move.task in (Task.JOIN, Task.MERGE)
            else self._elimination_list(move)
        )
        told = Explanation(title, sentence, sections=[Section(listing=listing)])
        if move.task is not Task.ELIMINATE:
            return told
        fill = Exercise(
            [Blank(_("fill edges"), len(move.edges))],
            measure=Measure.COUNT,
            task=_("How many edges does that add?"),
            sentence=_("Its remaining neighbours must all be joined to one another."),
        )
        return told._replace(exercise=lambda: fill)

    def _move_words(self, move: Move) -> tuple[str, str]:
        built = self.construction
        if move.task is Task.MARRY:
            sentence = _(
                "Its table mentions all its parents together, so they must share a clique. This "
                "adds {edges}."
            )
            return _("Moralise: marry the parents of {child}").format(
                child=self._scope([move.subject])
            ), sentence.format(edges=self._edges(move.edges))
        if move.task is Task.UNDIRECT:
            title = (
                _("Moralise: drop the arrows")
                if self.model.has_arrows
                else _("The graph of the factors")
            )
            return title, _("Two variables are now joined exactly when some factor mentions both.")
        if move.task is Task.ELIMINATE:
            step = built.eliminations[move.subject]
            if move.edges:
                sentence = _(
                    "Its remaining neighbours, {neighbours}, must all be joined. That fills in "
                    "{edges}."
                )
            elif step.neighbours:
                sentence = _("Its remaining neighbours, {neighbours}, need no new edge.")
            else:
                sentence = _("It has no neighbour left.")
            words = {
                "neighbours": self._scope(step.neighbours),
                "edges": self._edges(move.edges),
            }
            return _("Triangulate: take away {name}").format(
                name=self._scope([step.variable])
            ), sentence.format(**words)
        if move.task is Task.JOIN:
            a, b = move.edges[0]
            sentence = _(
                "Largest sepsets go first, as long as no loop forms. These two share {sepset}."
            )
            return _("Join {a} and {b}").format(a=self.name(a), b=self.name(b)), sentence.format(
                sepset=self._scope(built.tree.sepsets[a][b])
            )
        return {
            Task.FIND_CLIQUES: (
                _("Find the maximal cliques"),
                _(
                    "Each variable left a clique behind: itself and its neighbours. Those inside a "
                    "larger one are dropped."
                ),
            ),
            Task.INDUCE: (
                _("The tree that elimination induces"),
                _(
                    "Each step's product is a cluster. Its result is a message to the later step "
                    "that uses it."
                ),
            ),
            Task.MERGE: (
                _("Merge clusters that are not maximal"),
                _(
                    "A cluster that lies inside its neighbour adds nothing, so the neighbour takes "
                    "over its edges."
                ),
            ),
        }[move.task]

    def _elimination_list(self, move: Move) -> Listing:
        built, running = self.construction, move.task is Task.ELIMINATE

        def cell(row: int, column: int) -> str:
            step = built.eliminations[row]
            scope = tuple(sorted((step.variable, *step.neighbours)))
            if column < 2:
                return self._scope(scope if column else [step.variable])
            if running:
                return self._edges(step.fill)
            clique = built.absorber[row]
            return (
                self.name(clique)
                if built.tree.scopes[clique] == scope
                else _("inside {name}").format(name=self.name(clique))
            )

        headings = [_("variable"), _("clique"), _("fill") if running else _("maximal")]
        if not running:
            return Listing(headings, len(built.eliminations), cell)
        return Listing(headings, move.subject + 1, cell).at(move.subject)

    def _clique_list(self, move: Move) -> Listing:
        built, lit = self.construction, move.edges[0] if move.edges else ()

        def cell(row: int, column: int) -> str:
            scope = built.tree.scopes[row]
            return [self.name(row), self._scope(scope), count_text(built.structure.entries(scope))][
                column
            ]

        return Listing(
            ["", _("clique"), _("entries")],
            len(built.tree.scopes),
            cell,
            1,
            lambda row: Tone.RESULT if row in lit else None,
            min(lit, default=None),
        )

    def result_symbol(self, index: int | None) -> str:
        return super().result_symbol(None if index is None else index - self.trace.sending.stop)

    def term_formula(self, term: Term, names: Names, tone: Tone) -> Formula:
        if term.sender is None or term.origin not in (Origin.BELIEF, Origin.INVERSE):
            return super().term_formula(term, names, tone)
        letter = f"β{lowered(term.sender + 1)}" if term.origin is Origin.BELIEF else "μ⁻¹"
        return [Span(f"{letter}({names.all(term.factor.variables)})", tone)]

    def result_formula(self, index: int, sheet: Worksheet) -> Formula:
        if sheet.step.action is Action.ASSIGN:
            return [
                Span(
                    f"ψ{lowered(index + 1)}({sheet.names.all(sheet.step.outcome.variables)})",
                    Tone.RESULT,
                )
            ]
        return super().result_formula(index, sheet)

    def words(self, index: int, sheet: Worksheet) -> tuple[str, str]:
        step = sheet.step
        if step.action is Action.NORMALISE:
            return self.normalising_words(sheet)
        assert step.source is not None
        name = self.name(step.source)
        if step.action is Action.ASSIGN:
            sentence = _(
                "Each factor and finding goes to one clique that holds all its variables. Their "
                "product is the clique's initial potential."
            )
            return _("Assign factors to {name}").format(name=name), sentence if step.terms else _(
                "No factor lives here, so this clique starts as all ones."
            )
        if step.action is Action.ELIMINATE:
            if step.target is not None:
                title, reason = (
                    _("Query across cliques: {name}"),
                    _(
                        "No clique holds the whole query. Dividing by the sepset's belief, μ, "
                        "keeps it from counting twice."
                    ),
                )
            elif len(step.terms) > 1:
                title, reason = (
                    _("Query across cliques: {name}"),
                    _("The rest of the query's variables have been brought here."),
                )
            else:
                title, reason = (
                    _("Query within {name}"),
                    _("This calibrated clique already holds them, so no more messages are needed."),
                )
            return title.format(name=name), f"{reason} {self.rule(sheet)}"
        title, sentence = super().words(index, sheet)
        if step.ratio:
            sentence += " " + _(
                "The receiver multiplies its belief by new / old, where old is what this sepset "
                "held before and 0/0 is 0."
            )
        if self.reused is not None:
            kept = (step.source, step.target) in self.reused
            title = (_("{message} (reused)") if kept else _("{message} (recomputed)")).format(
                message=title
            )
        return title, sentence

    def messages_between(self, a: int, b: int, position: int) -> list[tuple[str, Factor]]:
        """In the division form a link keeps only the sepset's belief."""
        return [] if self.trace.division else super().messages_between(a, b, position)

    def closing(self, notation: Notation) -> str:
        if self.trace.best or not self.trace.query:
            return super().closing(notation)
        return _("Done: this is the exact answer.")

    def reuse_summary(self) -> str:
        if self.reused is None:
            return ""
        count = len(self.trace.arcs)
        text = ngettext(
            "New evidence: {reused} of {count} message reused",
            "New evidence: {reused} of {count} messages reused",
            count,
        )
        return text.format(reused=len(self.reused), count=count)
