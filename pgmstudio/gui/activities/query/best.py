"""The k most probable assignments."""

import itertools
from collections.abc import Callable, Hashable

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QSpinBox

from pgmstudio.explain.reports import share_text
from pgmstudio.explain.text import Tone, pretty
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, button, column, framed, row
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.ranking import ranked
from pgmstudio.inference.results import Best
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.watch import Watch

_MOST_RANKED = 100


class BestTab(Question[list[Best]]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Most probable assignments"))
        self._rank = 0
        self.count = QSpinBox(minimum=1, maximum=_MOST_RANKED, value=3, prefix=_("best "))
        self.count.setAccessibleName(_("How many assignments"))
        self.count.setKeyboardTracking(False)
        self.count.valueChanged.connect(lambda: self.refresh())
        self.on_graph = button(
            _("Show on the graph"), self.answered.emit, _("Click a column to show another.")
        )
        self.on_graph.setCheckable(True)
        steps = button(
            _("Step through how"), lambda: studio.steps_wanted.emit(Arithmetic.MAX_PRODUCT)
        )
        self._buttons = framed(row(self.on_graph, steps))
        heading = row(self.caption, self.count)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self.obstacle, self.grid, self._buttons, STRETCH, spacing=6))
        self.grid.clicked.connect(self._choose)
        self.grid.activated.connect(self._choose)

    def work(self) -> tuple[Hashable, Callable[[Watch], list[Best]]] | None:
        document, method, count = (
            self.studio.session.document,
            self.studio.answers.method,
            self.count.value(),
        )
        model, findings = document.model, document.findings
        if not model.variables:
            return None
        if method != queries.DEFAULT_METHOD:
            return None, lambda watch: [
                queries.most_probable(model, findings, method=method, watch=watch)
            ]
        return count, lambda watch: list(itertools.islice(ranked(model, findings, watch), count))

    def _choose(self, index: QModelIndex) -> None:
        if index.column():
            self._rank = index.column() - 1
            self.show_answer()
            self.answered.emit()

    def chosen(self) -> dict[int, int]:
        """The states to mark on the graph."""
        if self.answer is None or not self.on_graph.isChecked():
            return {}
        variables = self.studio.session.model.variables
        return {
            variables[n].id: variables[n].states.index(s)
            for n, s in self.answer[self._rank].assignment.items()
            # After an edit, the canvas is rebuilt before the old answer is dropped.
            if n in variables and s in variables[n].states
        }

    def chosen_title(self) -> str:
        if self._rank == 0:
            return _("most probable assignment")
        return _("assignment ranked {rank}").format(rank=self._rank + 1)

    def show_answer(self) -> None:
        ranking, document, beliefs = (
            self.answer,
            self.studio.session.document,
            self.studio.answers.beliefs,
        )
        self._buttons.setVisible(ranking is not None)
        self.count.setVisible(ranking is not None and ranking[0].exact)
        if ranking is None or beliefs is None:
            self.caption.say(
                "" if document.variables else _("The most probable assignments will appear here.")
            )
            return
        if not ranking[0].exact:
            self.caption.say(_("A good assignment, by max-product; a better one may exist"))
        else:
            self.caption.say(
                _("Best explanations of the evidence")
                if document.findings
                else _("Most probable assignments")
            )
        observed = hard_states(document.findings)
        free = [
            variable for id, variable in document.model.variable_by_id.items() if id not in observed
        ]
        self._rank = lit = min(self._rank, len(ranking) - 1)

        def cell(row: int, column: int) -> Cell:
            if column == 0:
                return Cell(pretty(free[row].title), left=True)
            state, first = (ranking[rank].assignment[free[row].name] for rank in (column - 1, 0))
            return Cell(
                pretty(state), wash=Tone.CHOSEN if column - 1 == lit else None, bold=state != first
            )

        write, mark = self.studio.preferences.probability, "" if beliefs.exact else "≈ "
        headings = [
            Cell(
                mark + share_text(best.log_weight - beliefs.log_z, write),
                wash=Tone.CHOSEN if rank == lit else None,
            )
            for rank, best in enumerate(ranking)
        ]
        self.grid.show_sheet(Sheet([Cell(_("Probability"), left=True), *headings], len(free), cell))
