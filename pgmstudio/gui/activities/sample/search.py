"""MAP search: iterated conditional modes, annealing or a genetic search, move by move."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox

from pgmstudio.explain.answers import certain_beliefs
from pgmstudio.explain.methods import method_heading
from pgmstudio.explain.searching import SearchStory
from pgmstudio.explain.text import Tone
from pgmstudio.formats.typed.names import read_states
from pgmstudio.graphs.statements import markov_blanket
from pgmstudio.gui.activities.activity import Algorithms
from pgmstudio.gui.activities.walkthrough import StepWork, Walkthrough
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.gui.editors.fields import OptionField
from pgmstudio.gui.editors.number_boxes import real_box, seed_box, whole_box
from pgmstudio.gui.remembering import Choice, Remembered
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, column, form, framed, show_value
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.inference.results import Best
from pgmstudio.inference.search.options import MAX_POPULATION, SearchOptions, Start, Strategy
from pgmstudio.inference.search.record import Record, exact_if_affordable
from pgmstudio.inference.sequences.stretch import require_whole
from pgmstudio.model.errors import ModelError
from pgmstudio.model.watch import Watch

_MOST_ROUNDS = 10_000
"""So that the moves of the largest model can be counted by a slider."""
_MOST_STEPPED_SINGLY = 40
_ROUNDS_OF_A_SMALL_MODEL = 100


class SearchTopic(Walkthrough[SearchStory]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        usual = SearchOptions()
        self.method = QComboBox()
        self.method.addItems([method_heading(strategy) for strategy in Strategy])
        self.method.currentIndexChanged.connect(lambda: self.restart())
        self._about = Label(role="muted")
        self.start = Segments(
            _("Start"),
            {Start.FINDINGS: _("From the findings"), Start.RANDOM: _("At random")},
            lambda _start: self.restart(),
        )
        example = _("states to start with, such as A=1, B=0")
        self.given = OptionField(self.session, example, self.restart)
        self.by_rounds = Segments(_("A step is"), {False: "", True: ""}, lambda _by: self.restart())
        self.rounds = whole_box(1, _MOST_ROUNDS, usual.rounds, self.restart)
        self.seed = seed_box(1, self.restart)
        self.population = whole_box(2, MAX_POPULATION, usual.population, self.restart)
        self.hot, self.cold = (
            real_box(0.001, value, self.restart, most=10_000, decimals=3)
            for value in (usual.temperature, usual.final_temperature)
        )
        self.hot.setSingleStep(0.5)
        self.cold.setSingleStep(0.01)
        fields = {
            _("Method"): self.method,
            _("Start"): self.start,
            _("With"): self.given,
            _("A step is"): self.by_rounds,
            _("Rounds"): self.rounds,
            _("First temperature"): self.hot,
            _("Final temperature"): self.cold,
            _("Population"): self.population,
            _("Seed"): self.seed,
        }
        self._form = form(fields)
        self.assemble(
            framed(column(self._form, self._about, self.start_buttons(to_end=True), spacing=10)),
            {"details": (_("Best found"), self.details)},
        )

    def remembered(self) -> Remembered:
        yield from super().remembered()
        strategies = list(Strategy)
        yield (
            "method",
            Choice(
                self.strategy, Strategy, lambda s: self.method.setCurrentIndex(strategies.index(s))
            ),
        )
        yield "start", self.start
        yield "with", self.given
        yield "by-rounds", self.by_rounds
        yield "rounds", self.rounds
        yield "seed", self.seed
        yield "population", self.population
        yield "first-temperature", self.hot
        yield "final-temperature", self.cold

    @property
    def strategy(self) -> Strategy:
        return list(Strategy)[self.method.currentIndex()]

    def algorithms(self) -> Algorithms:
        choose = self.method.setCurrentIndex
        return {each: partial(choose, index) for index, each in enumerate(Strategy)}

    def start_afresh(self) -> None:
        super().start_afresh()
        free = len(self.session.model.variables) - len(self.session.document.findings)
        large = free > _MOST_STEPPED_SINGLY
        self.by_rounds.show_choice(large)
        show_value(self.rounds, SearchOptions.rounds if large else _ROUNDS_OF_A_SMALL_MODEL)
        self.given.start_afresh()

    def _show_setup(self, strategy: Strategy) -> None:
        breeds = strategy is Strategy.GENETIC
        for box in (self.hot, self.cold):
            self._form.setRowVisible(box, strategy is Strategy.ANNEALING)
        self._form.setRowVisible(self.population, breeds)
        self._form.setRowVisible(self.given, self.start.choice is Start.FINDINGS)
        steps = (_("A child"), _("A generation")) if breeds else (_("A variable"), _("A sweep"))
        for each, text in zip(self.by_rounds.buttons.values(), steps, strict=True):
            each.setText(text)
            each.setAccessibleName(text)
        about = {
            Strategy.ICM: _(
                "Each variable in turn takes its best state given the others, until a sweep "
                "changes nothing. It is quick, and stops on the nearest peak."
            ),
            Strategy.ANNEALING: _(
                "Each variable in turn tries another state. A loss is sometimes accepted, less "
                "often as the temperature falls, so the search can leave a low peak."
            ),
            Strategy.GENETIC: _(
                "A population of assignments breeds. A child mixes two good members, mutates, and "
                "replaces the worst member if it is better."
            ),
        }
        self._about.say(about[strategy])

    def prepare(self) -> Callable[[Watch], SearchStory]:
        strategy, by_rounds, document = self.strategy, self.by_rounds.choice, self.session.document
        self._show_setup(strategy)
        if not document.variables:
            raise ModelError(_("Add some variables, and a search will look for their best states."))
        require_whole(document.model)
        given = self.given.text() if self.start.choice is Start.FINDINGS else ""
        options = SearchOptions(
            self.rounds.value(),
            self.seed.value(),
            read_states(document.model, given) or self.start.choice,
            population=self.population.value(),
        )
        if strategy is Strategy.ANNEALING:
            options = replace(
                options, temperature=self.hot.value(), final_temperature=self.cold.value()
            )

        def work(watch: Watch) -> SearchStory:
            exact = exact_if_affordable(document.model, document.findings, watch)
            record = Record(strategy, document.model, document.findings, options, watch)
            story = SearchStory(record, exact, by_rounds)
            story.approach(self._place, watch)
            return story

        return work

    def step_work(self, story: SearchStory, position: int) -> StepWork | None:
        if story.is_near(position):
            return None
        return StepWork(position, partial(story.approach, position))

    def _beside_exact(self, marks: Marks, exact: Best) -> Marks:
        """A grid gets a second picture, and any other model a badge on each difference."""
        model = self.session.model
        right = exact.states_in(model)
        if self.studio.pixels.has_grid:
            return replace(marks, exact=certain_beliefs(model, right))
        wrong = {id: "≠" for id, state in right.items() if marks.chosen[id] != state}
        key = [Key("badge", Tone.MUTED, _("≠ differs from the exact MAP"))] if wrong else []
        return replace(marks, badge=wrong.get, legend=[*marks.legend, *key])

    def marks(self, story: SearchStory, position: int) -> Marks:
        moment, variables = story.moment(position), story.variables
        single = bool(position) and not story.by_rounds
        shows_best = (
            self.page == "details" or position == story.steps or (story.breeds and not single)
        )
        states = moment.search.best if shows_best else moment.search.current
        name = _("best so far") if shows_best else _("the child") if story.breeds else _("current")
        marks = Marks(
            chosen={v.id: state for v, state in zip(variables, states.tolist(), strict=True)},
            legend=[Key("fill", Tone.CHOSEN, name)],
        )
        if story.exact:
            marks = self._beside_exact(marks, story.exact)
        if shows_best or not single:
            return marks
        if story.breeds:
            crossed = {variables[place].id: Tone.FIRST for place in moment.birth.crossed}
            legend = [*marks.legend, Key("fill", Tone.FIRST, _("from the second parent"))]
            return replace(marks, fills=crossed, legend=legend)
        id = variables[moment.visit.variable].id
        blanket = dict.fromkeys(markov_blanket(self.session.model, id), Tone.FIRST)
        legend = [*marks.legend, Key("fill", Tone.FIRST, _("Markov blanket"))]
        return replace(marks, outlines={id: Tone.RESULT}, fills=blanket, legend=legend)
