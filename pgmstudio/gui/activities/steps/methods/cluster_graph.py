"""Propagation on a cluster graph that the user draws, checked as it is drawn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from pgmstudio.explain import faults as wording
from pgmstudio.explain.diagrams import cluster_diagram
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.passing_graphs import PassingGraph, of_clusters
from pgmstudio.explain.text import Tone, cluster_name, factor_symbol, symbol
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs.diagrams import Diagram
from pgmstudio.graphs.sketches import Fault, bethe_sketch, cluster_graph, sketch_of
from pgmstudio.gui.activities.steps.methods.scheduling import Scheduled
from pgmstudio.gui.activities.steps.methods.sketching import SketchDrawing, tree_sketch
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.marks import Banner, Marks
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, button, check_box, column, framed, row
from pgmstudio.gui.widgets.picker import Checklist
from pgmstudio.i18n import N_, _
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.sketch import Sketch
from pgmstudio.model.watch import Watch


def _diagram(document: Document) -> Diagram:
    sketch = sketch_of(document)
    positions = {-number: cluster.position for number, cluster in sketch.clusters.items()}
    return cluster_diagram(
        document.model, cluster_graph(document.model, sketch), list(sketch.clusters), positions
    )


_SCENE = Scene(_diagram, steps=True)


class ClusterGraphMethod(Scheduled):
    title = N_("Cluster graph")

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.drawing = self._sketching = SketchDrawing(studio.canvas)
        self.faults: Sequence[Fault] = ()
        self.run_invalid = check_box(
            _("Run it anyway, to see it go wrong"), lambda: self.changed.emit(0)
        )
        starts = row(
            button(
                _("Bethe graph"),
                lambda: self._start(bethe_sketch),
                _("A cluster for each factor and each variable."),
            ),
            button(
                _("Bethe of these"),
                lambda: self._start(lambda d: bethe_sketch(d, sketch_of(d))),
                _("Keep these clusters, and join them through one for each variable."),
            ),
            button(
                _("Clique tree"),
                lambda: self._start(tree_sketch),
                _("A valid tree, to change into your own."),
            ),
            button(
                _("Clear"),
                lambda: self._start(lambda _document: Sketch()),
                _("Start again from an empty canvas."),
            ),
        )
        self._subject, self._factors_title = Label(role="strong"), Label(role="muted")
        self._hint = Label(
            _(
                "Double-click to add a cluster, and drag from its handles to join it. Select a "
                "cluster or a sepset to edit it here."
            ),
            "hint",
        )
        self.variables = Checklist(_("Variables"), self._tick_variable)
        self.factors = Checklist(_("Factors"), self._tick_factor)
        editor = (self._subject, self.variables, self._factors_title, self.factors, self._hint)
        self.setup = framed(column(self.run_invalid, starts, *editor, self.scheduling, spacing=6))

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield "run-invalid", self.run_invalid

    def start_afresh(self) -> None:
        super().start_afresh()
        self.run_invalid.setChecked(False)

    def _start(self, make: Callable[[Document], Sketch]) -> None:
        self._sketching.edit(_("New cluster graph"), lambda _sketch: make(self._sketching.document))
        self.studio.canvas.fit()

    def withdraw(self) -> None:
        self.faults = ()

    def groundwork(self, document: Document) -> PassingGraph:
        return of_clusters(document)

    def prepare(
        self, document: Document, arithmetic: Arithmetic
    ) -> Callable[[Watch], MessageNarrator[Any]]:
        model, sketch, passing = document.model, sketch_of(document), self.groundwork(document)
        self.faults = found = passing.faults
        self.run_invalid.setVisible(bool(found) and wording.can_run(found))
        anyway = self.run_invalid.isChecked()
        work = self.run(document, arithmetic, passing)
        self.follow_selection()

        def narrate(watch: Watch) -> MessageNarrator[Any]:
            wording.require_runnable(model, sketch, found, anyway)
            return MessageNarrator(work(watch), list(sketch.clusters), not found)

        return narrate

    def _selected(self) -> list[int]:
        """The number of the selected cluster, or those at the ends of the selected sepset."""
        selection = self.session.selection
        numbers = sorted(
            -key for key in (selection.edges[0] if selection.edges else selection.nodes)
        )
        if selection.size != 1 or not numbers or numbers[0] <= 0:
            return []
        sketch = self._sketching.sketch
        return (
            numbers
            if numbers[0] in sketch.clusters
            and (len(numbers) == 1 or tuple(numbers) in sketch.sepsets)
            else []
        )

    def follow_selection(self) -> None:
        numbers = self._selected()
        self._hint.setVisible(not numbers)
        self.variables.setVisible(bool(numbers))
        names, holdable = [cluster_name(number) for number in numbers], {}
        if len(numbers) == 1:
            model, sketch = self._sketching.model, self._sketching.sketch
            scope = sketch.clusters[numbers[0]].variables
            self._subject.say(_("Variables of {name}").format(name=names[0]))
            self.variables.show_ticks(
                {id: symbol(v) for id, v in model.variable_by_id.items()}, scope
            )
            holds = set(scope).issuperset
            holdable = {f.id: factor_symbol(f) for f in model.factors if holds(f.ids)}
            passing = of_clusters(self._sketching.document)
            held = passing.graph.factors_in[passing.cluster_of[-numbers[0]]]
            self.factors.show_ticks(holdable, {model.factors[index].id for index in held})
        elif numbers:
            model, sketch, (a, b) = self._sketching.model, self._sketching.sketch, numbers
            self._subject.say(_("Sepset between {a} and {b}").format(a=names[0], b=names[1]))
            self.variables.show_ticks(
                {id: symbol(model.variable_by_id[id]) for id in sketch.shared(a, b)},
                sketch.sepsets[a, b],
            )
        else:
            self._subject.say("")
        self.factors.setVisible(bool(holdable))
        self._factors_title.say(_("Tick a factor to move it here:") if holdable else "")

    def _tick_variable(self, id: int, ticked: bool) -> None:
        numbers = self._selected()

        def change(sketch: Sketch) -> Sketch:
            if len(numbers) == 2:
                return sketch.with_sepset(
                    numbers[0], numbers[1], set(sketch.sepsets[numbers[0], numbers[1]]) ^ {id}
                )
            cluster = sketch.clusters[numbers[0]]
            return sketch.with_cluster(
                numbers[0], cluster._replace(variables=tuple(set(cluster.variables) ^ {id}))
            )

        self._sketching.edit(_("Edit cluster"), change)

    def _tick_factor(self, id: int, ticked: bool) -> None:
        if ticked:
            self._sketching.edit(
                _("Assign factor"), lambda sketch: sketch.with_home(id, self._selected()[0])
            )
        else:
            self.studio.canvas.notify(
                _("Every factor needs a home. Tick it in another cluster to move it.")
            )

    def scene(self, position: int | None) -> Scene:
        return _SCENE

    def _with_faults(self, marks: Marks, lit: bool) -> Marks:
        if not self.faults:
            return marks
        fault, keys = self.faults[0], self.keys
        marks = replace(
            marks, banner=Banner(wording.headline(self._sketching.model, fault), Tone.FAULT)
        )
        if not lit:
            return marks
        return replace(
            marks,
            outlines={keys[cluster]: Tone.FAULT for cluster in fault.clusters},
            lit_edges={(keys[a], keys[b]): Tone.FAULT for a, b in fault.links},
            badge={
                keys[c]: symbol(self._sketching.model.variable_by_id[fault.subject])[:8]
                for c in fault.clusters
            }.get,
        )

    def idle_marks(self) -> Marks:
        return self._with_faults(Marks(), lit=True)

    def marks(
        self,
        narrator: MessageNarrator[Any],
        position: int,
        explanation: Explanation,
        notation: Notation,
    ) -> Marks:
        return self._with_faults(
            super().marks(narrator, position, explanation, notation), lit=position == 0
        )
