"""The Markov chains topic of Sample."""

from collections.abc import Callable

from pgmstudio.explain.chains.making import gibbs_origin, metropolis_origin
from pgmstudio.explain.chains.story import ChainStory, Origin
from pgmstudio.explain.chains.watching import Balance, Evolution, Walking
from pgmstudio.explain.numbers import short_of_one
from pgmstudio.explain.text import Tone, symbol
from pgmstudio.graphs.diagrams import Diagram
from pgmstudio.graphs.state_diagram import (
    MOST_LABELS,
    has_too_many_arrows,
    state_diagram,
    state_key,
)
from pgmstudio.gui.activities.activity import with_faults
from pgmstudio.gui.activities.sample.chains.drawing import ChainDrawing, MadeChainDrawing
from pgmstudio.gui.activities.sample.chains.setup import ChainSetup
from pgmstudio.gui.activities.walkthrough import Walkthrough
from pgmstudio.gui.canvas.building import Scene
from pgmstudio.gui.canvas.marks import Banner, Key, Marks
from pgmstudio.gui.remembering import Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.i18n import _
from pgmstudio.inference.markov import samplers
from pgmstudio.model.chain import Chain
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_MOST_KERNELS = 16


class ChainsActivity(Walkthrough[ChainStory]):
    offers_fractions = True

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._drawing = ChainDrawing(studio.canvas)
        self._made_drawing = MadeChainDrawing(studio.canvas)
        self._drawn: ChainStory | None = None
        """The story whose numbers are on the arrows, unless they are the user's own."""
        self._drawn_as: object = None
        self.setup = ChainSetup(self._drawing, self.restart, self._adopt)
        self.assemble(self.setup, {"details": (_("Long run"), self.details)})

    def remembered(self) -> Remembered:
        yield from super().remembered()
        yield from self.setup.remembered()

    @property
    def _is_own(self) -> bool:
        return self.setup.source.choice == "own"

    def start_afresh(self) -> None:
        super().start_afresh()
        document, setup = self.session.source, self.setup
        setup.source.show_choice("gibbs" if document.variables and not document.chain else "own")
        setup.way.show_choice("distribution")
        setup.kernel, setup.gibbs_start, self._drawn = "in-order", 0, None

    def leave(self) -> None:
        super().leave()
        self._drawn = None
        self.studio.views.pin(None)

    def outdated_by(self, before: Document) -> bool:
        if self.setup.source.choice == "gibbs":
            return super().outdated_by(before)
        return not self._drawing.chain.same_numbers(before.chain or Chain())

    def _label(self, number: float) -> str:
        return short_of_one(number, type(self.digits)(self.digits - 1))

    def _own_diagram(self, document: Document) -> Diagram:
        chain, story = document.chain or Chain(), self._drawn
        if story and story.chain.same_numbers(chain):
            return state_diagram(chain, lambda a, b: self._label(story.arrow_number(a, b)))
        return state_diagram(chain, lambda a, b: self._label(chain.matrix[a, b]))

    def _made_diagram(self, document: Document) -> Diagram:
        if story := self._drawn:
            return state_diagram(
                story.chain, lambda a, b: self._label(story.arrow_number(a, b)), True
            )
        return state_diagram(Chain(), transient=True)

    def prepare(self) -> Callable[[Watch], ChainStory]:
        setup, document, own = self.setup, self.session.document, self._drawing.chain
        free = samplers.free_variables(document.model, document.findings)
        setup.refresh({variable.id: symbol(variable) for variable in free[:_MOST_KERNELS]})
        self.studio.commands.draw_on(self._drawing if self._is_own else self._made_drawing)
        self.studio.views.pin(Scene(self._own_diagram if self._is_own else self._made_diagram))
        source, way, seed = setup.source.choice, setup.way.choice, setup.seed.value()
        steps = setup.steps[way].value() if way in setup.steps else 0
        kernel, start = setup.kernel, setup.gibbs_start

        def work(watch: Watch) -> ChainStory:
            if source == "gibbs":
                origin = gibbs_origin(document, kernel, start, watch)
            else:
                origin = metropolis_origin(own) if source == "metropolis" else Origin(own)
            if way == "walker":
                return Walking(origin, steps, seed, watch)
            return Balance(origin, watch) if way == "balance" else Evolution(origin, steps, watch)

        return work

    def _draw(self, story: ChainStory | None) -> None:
        """Rebuilding ends any gesture, so it is done only if the picture changes."""
        canvas, fresh, self._drawn = self.studio.canvas, story is not self._drawn, story
        shown, wanted = canvas.figure.diagram, canvas.scene.diagram(self.session.document)
        if shown.edges != wanted.edges or (fresh and wanted.transient):
            canvas.rebuild(animate=False)
            if shown.nodes != wanted.nodes:
                canvas.fit(animate=False)
            elif wanted.transient:
                canvas.fit_if_cut_off()

    def show(self, travel_milliseconds: float = 0) -> None:
        story, notation = self.story, (self.digits, self.in_fractions)
        if story and (story is not self._drawn or self._drawn_as != notation):
            self._drawn_as = notation
            self._draw(story)
            self.setup.show_made(story.names, story.origin.sections(story, self.digits))
        super().show(travel_milliseconds)

    def show_failure(self, error: Error) -> None:
        super().show_failure(error)
        self._draw(None)
        self.setup.show_made([], [])
        chain = self._drawing.chain
        if self.setup.source.choice != "gibbs" and not chain.states:
            self.obstacle.show_error(None)
        elif self._is_own:
            faulty = [*map(state_key, chain.faulty_rows)]
            self.studio.canvas.show_marks(with_faults(Marks(), faulty))

    def marks(self, story: ChainStory, position: int) -> Marks:
        picture = story.picture(position)

        def by_name(numbers: Floats) -> dict[str, Floats]:
            return dict(zip(story.chain.states, numbers[:, None], strict=True))

        arrows = {(state_key(a), state_key(b)): tone for (a, b), tone in picture.arrows.items()}
        walker = {} if picture.walker is None else {state_key(picture.walker): Tone.RESULT}
        caption = [picture.caption, story.origin.caption]
        legend = [Key("tick", Tone.THIRD, story.limit_name)]
        if has_too_many_arrows(story.chain):
            legend.insert(0, Key("line", Tone.MUTED, _("too many arrows to draw")))
        elif len(self.studio.canvas.figure.edges) > MOST_LABELS:
            legend.insert(0, Key("line", Tone.MUTED, _("click a state to read its arrows")))
        return Marks(
            by_name(picture.numbers),
            exact=by_name(story.long_run.stationary),
            outlines=walker,
            fills=walker,
            lit_edges=arrows,
            balls=list(arrows) if walker else [],
            banner=Banner(". ".join(filter(None, caption))),
            legend=legend,
        )

    def _adopt(self) -> None:
        if story := self.story:
            self._drawing.edit(_("Make it my chain"), lambda _old: story.chain)
            self.setup.source.choose("own")
