"""The most probable assignment."""

from collections.abc import Callable, Hashable

from pgmstudio.explain.reports import share_of_evidence
from pgmstudio.explain.text import Tone, pretty
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, button, column, framed, row
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.results import Best
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.watch import Watch


class BestTab(Question[Best]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Most probable assignment"))
        self.on_graph = button(_("Show on the graph"), self.answered.emit)
        self.on_graph.setCheckable(True)
        steps = button(
            _("Step through how"), lambda: studio.steps_wanted.emit(Arithmetic.MAX_PRODUCT)
        )
        self._buttons = framed(row(self.on_graph, steps))
        self.setLayout(
            column(self.caption, self.obstacle, self.grid, self._buttons, STRETCH, spacing=6)
        )

    def work(self) -> tuple[Hashable, Callable[[Watch], Best]] | None:
        document, method = self.studio.session.document, self.studio.answers.method
        if not document.variables:
            return None
        return None, lambda watch: queries.most_probable(
            document.model, document.findings, method=method, watch=watch
        )

    def chosen(self) -> dict[int, int]:
        """The states to mark on the graph."""
        if self.answer is None or not self.on_graph.isChecked():
            return {}
        variables = self.studio.session.model.variables
        return {
            variables[n].id: variables[n].states.index(s) for n, s in self.answer.assignment.items()
        }

    def show_answer(self) -> None:
        best, document, beliefs = (
            self.answer,
            self.studio.session.document,
            self.studio.answers.beliefs,
        )
        self._buttons.setVisible(best is not None)
        if best is None or beliefs is None:
            self.caption.say(
                "" if document.variables else _("The most probable assignment will appear here.")
            )
            return
        if not best.exact:
            self.caption.say(_("A good assignment, by max-product; a better one may exist"))
        else:
            self.caption.say(
                _("The best explanation of the evidence")
                if document.findings
                else _("The most probable assignment")
            )
        findings = document.findings
        free = [
            v
            for id, v in document.model.variable_by_id.items()
            if id not in findings or findings[id].state is None
        ]

        def cell(row: int, column: int) -> Cell:
            if column == 0:
                return Cell(pretty(free[row].title), left=True)
            return Cell(pretty(best.assignment[free[row].name]), wash=Tone.CHOSEN)

        share = share_of_evidence(best, beliefs, self.studio.preferences.probability)
        self.grid.show_sheet(
            Sheet(
                [Cell(_("Probability"), left=True), Cell(share, Tone.CHOSEN, Tone.CHOSEN)],
                len(free),
                cell,
            )
        )
