"""A clique tree: built, calibrated and queried."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import replace

from pgmstudio.explain.cliques import CliqueTreeNarrator
from pgmstudio.explain.diagrams import tree_diagram
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.text import Tone
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.graphs.construction import Construction, Task
from pgmstudio.graphs.diagrams import Diagram
from pgmstudio.graphs.structure import Structure
from pgmstudio.gui.activities.steps.methods.marking import (
    message_marks,
    selected_clusters,
    with_ready,
)
from pgmstudio.gui.activities.steps.methods.method import Method, scene_for
from pgmstudio.gui.activities.steps.methods.ordering import UNFILLED, OrderChoice, elimination_marks
from pgmstudio.gui.activities.steps.methods.query_choice import QueryChoice
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.derived import DerivedDrawing
from pgmstudio.gui.canvas.marks import Banner, Key, Marks
from pgmstudio.gui.freeing import let_go_later
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.practice.stepping import Picking
from pgmstudio.gui.remembering import Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import button, column, form, framed
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import N_, _
from pgmstudio.inference.orders import affordable, eliminations
from pgmstudio.inference.traces.cliques import CliqueTreeTrace
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

_MOST_SHOWN_READY = 400


class CliqueTree(Method[CliqueTreeNarrator]):
    title, details_title = N_("Clique tree"), N_("Beliefs")

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.drawing = DerivedDrawing(studio.canvas)
        self.order = OrderChoice(studio, lambda: self.changed.emit(0))
        self.query = QueryChoice(lambda: self.changed.emit(None), by_default=False)
        self.induced = Segments(
            _("Construction"),
            {False: _("Join cliques"), True: _("From elimination")},
            lambda _choice: self.changed.emit(0),
        )
        self.division = Segments(
            _("Form"),
            {False: _("Sum-product"), True: _("Division")},
            lambda _choice: self.changed.emit(None),
        )
        self.root_picker: Picker[tuple[int, ...]] = Picker(_("Root"), self._choose_root)
        self.skip = button(_("Skip to the calibration"), self._skip)
        rows = form(
            {
                _("Heuristic"): self.order.picker,
                _("Order"): self.order.field,
                _("Tree"): self.induced,
                _("Root"): self.root_picker,
                _("Messages"): self.division,
                _("Ask about"): self.query,
            }
        )
        self.setup = framed(column(rows, self.skip))
        self._narrator: CliqueTreeNarrator | None = None
        self._scenes: dict[str, Scene] = {}
        self._job = Job(self, "")
        self._keys: list[int] = []
        self._root: tuple[int, ...] = ()
        self._history: tuple[Model, Evidence, Evidence | None] | None = None
        """The model and evidence of the last run, and the evidence before that."""

    def remembered(self) -> Remembered:
        yield "from-elimination", self.induced
        yield "division", self.division
        yield "root", held(self, "_root", tuple[int, ...], nodes=True)
        yield from self.query.remembered()
        yield from self.order.remembered()

    def start_afresh(self) -> None:
        self.query.chosen, self._root, self._history = None, (), None
        self.order.begin_with(())

    def forget_run(self) -> None:
        self._job.drop()
        let_go_later(self._job, (self._narrator, self._scenes))
        self._narrator, self._scenes = None, {}

    def follow_elimination(self, order: Sequence[int]) -> None:
        self.order.begin_with(order)
        self.induced.show_choice(True)

    def _choose_root(self, scope: tuple[int, ...]) -> None:
        self._root = scope
        self.changed.emit(None)

    def _skip(self) -> None:
        if narrator := self._narrator:
            self.changed.emit(narrator.lead + narrator.trace.sending.start)

    def _earlier_evidence(self, document: Document) -> Evidence | None:
        earlier = None
        if self._history and self._history[0] is document.model:
            earlier = (
                self._history[2] if self._history[1] == document.findings else self._history[1]
            )
        self._history = (document.model, document.findings, earlier)
        return earlier

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], CliqueTreeNarrator]:
        model, order, query, root = (
            document.model,
            self.order.order(),
            self.query.query(document),
            self._root,
        )
        induced, division, earlier = (
            self.induced.choice,
            self.division.choice,
            self._earlier_evidence(document),
        )

        def work(watch: Watch) -> CliqueTreeNarrator:
            built = Construction(
                model,
                affordable(model, eliminations(model, Structure.of(model), order), watch),
                induced,
            )
            roots = [
                built.tree.scopes.index(root)
                if root in built.tree.scopes
                else len(built.tree.scopes) - 1
            ]
            trace = CliqueTreeTrace(
                model, document.findings, arithmetic, built.tree, roots, division, query, watch
            )
            return CliqueTreeNarrator(
                trace, built, None if earlier is None else trace.reused(earlier)
            )

        return work

    def adopt(self, narrator: CliqueTreeNarrator) -> None:
        built, model = narrator.construction, narrator.model
        self._narrator = narrator
        self.order.adopt(built.eliminations)
        scopes = built.tree.scopes
        self.root_picker.show_pick(narrator.titles, scopes[narrator.trace.rooted.order[0]])
        self._keys = [-number for number in narrator.numbers]
        trees: list[Callable[[], Diagram]] = []

        def clusters(
            graph: Callable[[], ClusterGraph],
            numbers: Callable[[], Sequence[int]],
            with_factors: bool,
        ) -> Scene:
            trees.append(
                functools.cache(lambda: tree_diagram(model, graph(), numbers(), with_factors))
            )
            return scene_for(model, trees[-1])

        def unmerged_numbers() -> list[int]:
            """The maximal clusters keep the numbers that they will have as cliques."""
            spare = iter(range(len(scopes) + 1, len(built.unmerged.scopes) + 2))
            pairs = zip(built.unmerged.scopes, built.absorber, strict=True)
            return [
                clique + 1 if scopes[clique] == scope else next(spare) for scope, clique in pairs
            ]

        self._scenes = {
            "moral": scene_for(model, lambda: narrator.moral),
            "filled": scene_for(model, lambda: narrator.filled),
            "unmerged": clusters(lambda: built.unmerged, unmerged_numbers, False),
            "cliques": clusters(lambda: built.tree, lambda: narrator.numbers, False),
            "tree": clusters(lambda: built.tree, lambda: narrator.numbers, True),
        }
        # A large tree takes a while to lay out, so it is made ready before the steps reach it.
        wanted = trees if self.induced.choice else trees[1:]
        self._job.start(
            lambda watch: [tree() for tree in watch.over(wanted)],
            lambda _done: None,
            after_painting=True,
        )

    def scene(self, position: int | None) -> Scene:
        narrator = self._narrator
        if position is None or narrator is None:
            return UNFILLED
        built = narrator.construction
        if position <= built.first_on_tree:
            return self._scenes["moral" if position < built.first_elimination else "filled"]
        if position > narrator.lead:
            return self._scenes["tree"]
        return self._scenes[
            "unmerged" if built.moves[position - 1].task is Task.INDUCE else "cliques"
        ]

    def marks(
        self,
        narrator: CliqueTreeNarrator,
        position: int,
        explanation: Explanation,
        notation: Notation,
    ) -> Marks:
        if position <= narrator.lead:
            return self._construction_marks(narrator.construction, position)
        keys, reused = self._keys, narrator.reused
        marks = message_marks(narrator, keys, position, explanation.worksheet)
        if reused is not None:
            sent = {
                (keys[a], keys[b]): Tone.CHOSEN if (a, b) in reused else Tone.THIRD
                for a, b in narrator.trace.arcs
            }
            legend = [
                Key("line", Tone.CHOSEN, _("reused")),
                Key("line", Tone.THIRD, _("recomputed")),
            ]
            marks = replace(
                marks, sent=sent, legend=legend, banner=Banner(narrator.reuse_summary())
            )
        elif (
            position - narrator.lead in (sending := narrator.trace.sending)
            and len(sending) <= _MOST_SHOWN_READY
        ):
            marks = with_ready(marks, keys, narrator.trace.ready(position - narrator.lead))
        if len(ends := self.selected_clusters()) == 2:
            sides = zip((ends, ends[::-1]), (Tone.FIRST, Tone.FOURTH), strict=True)
            marks = replace(
                marks,
                fills={
                    keys[c]: tone for arc, tone in sides for c in narrator.trace.graph.side(*arc)
                },
            )
        homes = narrator.trace.graph.variable_homes
        with_findings = {keys[homes[id]]: "e" for id in narrator.trace.evidence}
        legend = [
            *marks.legend,
            *[Key("badge", Tone.MUTED, _("holds a finding"))] * bool(with_findings),
        ]
        return replace(marks, badge=with_findings.get, legend=legend)

    def _construction_marks(self, built: Construction, position: int) -> Marks:
        if built.first_elimination <= position <= built.first_on_tree:
            done = position - built.first_elimination
            return elimination_marks(built.eliminations, done, current=done > 0)
        on_tree = position > built.first_on_tree

        def drawn(edges: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
            return [(self._keys[a], self._keys[b]) for a, b in edges] if on_tree else list(edges)

        later = built.moves[position : None if on_tree else built.first_elimination]
        move = built.moves[position - 1] if position else None
        fresh = drawn(move.edges) if move else []
        touched = (
            [move.subject]
            if move and move.task is Task.MARRY
            else [key for edge in fresh for key in edge]
        )
        return Marks(
            outlines=dict.fromkeys(touched, Tone.RESULT),
            lit_edges=dict.fromkeys(fresh, Tone.RESULT),
            arriving_edges=fresh,
            absent_edges={edge for each in later for edge in drawn(each.edges)},
        )

    def picking(self, narrator: CliqueTreeNarrator, position: int) -> Picking | None:
        routing = narrator.routing(position)
        return Picking(routing, self._keys) if routing else None

    def selected_clusters(self) -> list[int]:
        return selected_clusters(self.session.selection, self._keys)
