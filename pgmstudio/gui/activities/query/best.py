"""The k most probable assignments, and those that tie with the best."""

from collections.abc import Callable, Hashable, Sequence

from PySide6.QtCore import QModelIndex

from pgmstudio.explain import reports
from pgmstudio.explain.answers import probability_text
from pgmstudio.explain.methods import method_title
from pgmstudio.explain.numbers import log_text
from pgmstudio.explain.text import Tone, pretty
from pgmstudio.gui.activities.query.estimates import Estimates
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.answers import ESTIMATE_OPTIONS
from pgmstudio.gui.remembering import Choice, Index, Remembered, held
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, button, column, framed, row, spin_box
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.ranking import Ranking, best_with_ties
from pgmstudio.inference.results import Best
from pgmstudio.inference.search.running import SEARCHES
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.errors import ImpossibleEvidence, TooLarge, UnfinishedTable
from pgmstudio.model.watch import Watch

_MOST_RANKED = 100
_MOST_TIED_STATES = 3000
"""Each tie costs a few queries, so a large model lists fewer of them unasked."""
_MOST_COLUMNS = 4
_FIRST_ESTIMATE = "annealing"


class BestTab(Question[Ranking]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Most probable assignments"))
        self._rank = 0
        self._method = queries.DEFAULT_METHOD
        self.estimates = Estimates(_("MAP by"), self._use, maximises=True)
        self.obstacle.estimate = (_("Estimate the MAP"), self._estimate)
        self.offer = button(*self.obstacle.estimate)
        self.count = spin_box(
            _("How many assignments"), 1, _MOST_RANKED, 3, lambda _n: self.refresh()
        )
        self.count.setPrefix(_("best "))
        self.ties = Label(role="strong")
        self._as_rows = False
        self.on_graph = button(
            _("Show on the graph"), self.answered.emit, _("Click another assignment to show it.")
        )
        self.on_graph.setCheckable(True)
        self._steps = button(
            _("Step through how"), lambda: studio.steps_wanted.emit(Arithmetic.MAX_PRODUCT)
        )
        self._buttons = framed(row(self.on_graph, self._steps))
        heading = self.beside_notation(self.caption, "fractions")
        heading.insertWidget(1, self.count)
        parts = (
            self.estimates,
            heading,
            row(self.offer, STRETCH),
            self.obstacle,
            self.ties,
            self.grid,
            self._buttons,
        )
        self.setLayout(column(*parts, STRETCH, spacing=6))
        self.grid.clicked.connect(self._choose)
        studio.session.opened.connect(lambda: self._use(queries.DEFAULT_METHOD, ask=False))

    def remembered(self) -> Remembered:
        yield "map-method", Choice(self._method, str, lambda method: self._use(method, ask=False))
        yield "best", self.count
        yield "rank", held(self, "_rank", Index)
        yield "on-graph", self.on_graph

    def _use(self, method: str, ask: bool = True) -> None:
        self._method = method
        self.estimates.show_method(method)
        if ask:
            self.refresh()

    def _estimate(self) -> None:
        self.on_graph.setChecked(True)
        self._use(_FIRST_ESTIMATE)

    def _marginals_are_out_of_reach(self) -> bool:
        answers = self.studio.answers
        return answers.method != queries.DEFAULT_METHOD or isinstance(answers.error, TooLarge)

    def can_ask(self) -> bool:
        """An exact MAP costs what exact marginals do. An estimate needs no marginals."""
        if self._method == queries.DEFAULT_METHOD:
            return super().can_ask() and not self._marginals_are_out_of_reach()
        return not isinstance(self.studio.answers.error, UnfinishedTable | ImpossibleEvidence)

    def work(self) -> tuple[Hashable, Callable[[Watch], Ranking]] | None:
        document, method, count = self.studio.session.document, self._method, self.count.value()
        model, findings = document.model, document.findings
        if not model.variables:
            return None
        if method != queries.DEFAULT_METHOD:
            return method, lambda watch: Ranking(
                [queries.most_probable(model, findings, None, method, ESTIMATE_OPTIONS, watch)]
            )
        most = min(_MOST_RANKED, _MOST_TIED_STATES // len(model.variables))
        return count, lambda watch: best_with_ties(model, findings, count, most, watch)

    def _choose(self, index: QModelIndex) -> None:
        rank = index.row() if self._as_rows else index.column() - 1
        if rank >= 0:
            self._rank = rank
            self.show_answer()
            self.answered.emit()

    def chosen(self) -> dict[int, int]:
        """The states to mark on the graph."""
        if self.answer is None or not self.on_graph.isChecked():
            return {}
        # After an edit, the canvas is rebuilt before the old answer is dropped.
        return self.answer.found[self._rank].states_in(self.studio.session.model)

    def chosen_title(self) -> str:
        if self.answer and not self.answer.found[0].exact:
            return _("best assignment found")
        if self.answer and self._rank < self.answer.tied:
            return _("most probable assignment")
        return _("assignment ranked {rank}").format(rank=self._rank + 1)

    def show_answer(self) -> None:
        ranking, document = self.answer, self.studio.session.document
        is_exact = self._method == queries.DEFAULT_METHOD
        self._buttons.setVisible(ranking is not None)
        self._steps.setVisible(self._method not in SEARCHES)
        self.count.setVisible(ranking is not None and is_exact)
        self.offer.setVisible(is_exact and self._marginals_are_out_of_reach())
        self.ties.say(_ties_text(ranking) if ranking else "")
        if ranking is None:
            self.caption.say(
                "" if document.variables else _("The most probable assignments will appear here.")
            )
            return
        if not (best := ranking.found[0]).exact:
            self.caption.say(reports.exactness(method_title(self._method, True), best.convergence))
        elif document.findings:
            self.caption.say(_("Best explanations of the evidence"))
        else:
            self.caption.say(_("Most probable assignments"))
        self._rank = min(self._rank, len(ranking.found) - 1)
        self.grid.show_sheet(self._sheet(ranking.found))

    def _sheet(self, found: Sequence[Best]) -> Sheet:
        """A column for each assignment, or a row where that makes the table narrower."""
        document, beliefs = self.studio.session.document, self.studio.answers.beliefs
        observed, lit = hard_states(document.findings), self._rank
        free = [v for id, v in document.model.variable_by_id.items() if id not in observed]
        if beliefs is not None and beliefs.exact:
            title, write = _("Probability"), self.studio.tabled_probability
            texts = [probability_text(best, beliefs, write) for best in found]
        else:
            title, texts = _("ln weight"), [log_text(best.log_weight) for best in found]

        def name(part: int, left: bool = True) -> Cell:
            return Cell(pretty(free[part - 1].title) if part else title, left=left)

        def cell(rank: int, part: int) -> Cell:
            wash = Tone.CHOSEN if rank == lit else None
            if part == 0:
                return Cell(texts[rank], wash=wash, label=True)
            state, first = (found[each].assignment[free[part - 1].name] for each in (rank, 0))
            return Cell(pretty(state), wash=wash, bold=state != first)

        self._as_rows = len(found) > max(len(free), _MOST_COLUMNS)
        if self._as_rows:
            return Sheet([name(part, False) for part in range(len(free) + 1)], len(found), cell)
        return Sheet(
            [name(0), *(cell(rank, 0) for rank in range(len(found)))],
            len(free),
            lambda row, column: cell(column - 1, row + 1) if column else name(row + 1),
        )


def _ties_text(ranking: Ranking) -> str:
    if not ranking.more_tie:
        text = _("{count} assignments tie for first place.") * (ranking.tied > 1)
    elif ranking.tied < _MOST_RANKED:
        text = _("More tie for first place than these. Raise the number to list up to {most}.")
    else:
        text = _("More than {most} tie for first place. Only these are listed.")
    return text.format(count=ranking.tied, most=_MOST_RANKED)
