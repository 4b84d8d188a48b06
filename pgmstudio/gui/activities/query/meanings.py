"""Three meanings of "most likely", side by side."""

from collections.abc import Callable, Hashable

from pgmstudio.explain.reports import share_text
from pgmstudio.explain.text import Tone, pretty
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, Label, column
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.i18n import _
from pgmstudio.inference.ranking import Meanings, meanings
from pgmstudio.model.watch import Watch


class MeaningsTab(Question[Meanings]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Meanings of most likely"))
        key = Label(
            _(
                "MAP is the best assignment of everything. Marginal MAP sums the unselected "
                "variables out first. Each alone takes every variable's own likeliest state."
            ),
            "hint",
        )
        heading = self.beside_notation(self.caption, "fractions")
        self.setLayout(column(heading, self.obstacle, self.grid, key, STRETCH, spacing=6))

    def work(self) -> tuple[Hashable, Callable[[Watch], Meanings]] | None:
        document = self.studio.session.document
        chosen = self.studio.session.selection.variables(document.model)
        ids = tuple(sorted(variable.id for variable in chosen)) or tuple(
            document.model.variable_by_id
        )
        return (
            (ids, lambda watch: meanings(document.model, document.findings, ids, watch))
            if ids
            else None
        )

    def show_answer(self) -> None:
        readings, model = self.answer, self.studio.session.model
        if readings is None:
            self.caption.say("")
            return
        variables = [model.variables[name] for name in readings.whole.assignment]
        everything = len(variables) == len(model.variables)
        self.caption.say(
            _("Select some variables for their marginal MAP.")
            if everything
            else _("For the selected variables")
        )
        write = self.studio.tabled_probability

        def cell(row: int, column: int) -> Cell:
            if row == 0:
                text = (
                    share_text(readings[column - 1].log_probability, write)
                    if column
                    else _("Probability")
                )
                return Cell(text, wash=Tone.CHOSEN, bold=True, left=not column)
            variable = variables[row - 1]
            if column == 0:
                return Cell(pretty(variable.title), left=True)
            state = readings[column - 1].assignment[variable.name]
            return Cell(pretty(state), bold=state != readings.whole.assignment[variable.name])

        headings = [
            Cell("", left=True),
            Cell(_("MAP")),
            Cell(_("marginal MAP")),
            Cell(_("each alone")),
        ]
        self.grid.show_sheet(Sheet(headings, len(variables) + 1, cell))
