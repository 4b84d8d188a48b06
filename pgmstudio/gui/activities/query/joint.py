"""The joint distribution of the selected variables."""

import functools
from collections.abc import Callable, Hashable

from pgmstudio.explain.answers import is_certain, scaled_entries
from pgmstudio.explain.text import state_of, symbol, symbols
from pgmstudio.explain.worksheet import Rows
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.notation import FOR_ANSWERS
from pgmstudio.gui.session import Session
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, column
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import Watch


def selected_ids(session: Session) -> tuple[int, ...]:
    """A selected factor or edge stands for its variables."""
    return _ids_in(session.model, session.selection)


@functools.lru_cache(maxsize=1)
def _ids_in(model: Model, selection: Selection) -> tuple[int, ...]:
    keys = [*selection.nodes, *(key for edge in selection.edges for key in edge)]
    members = (
        model.factor_by_id[key].ids if key in model.factor_by_id else (key,)
        for key in keys
        if key in model.factor_by_id or key in model.variable_by_id
    )
    return tuple(dict.fromkeys(id for group in members for id in group))


class JointTab(Question[Factor]):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio, _("Joint distribution"))
        heading = self.beside_notation(self.caption, *FOR_ANSWERS)
        self.setLayout(column(heading, self.obstacle, self.grid, STRETCH, spacing=6))

    def work(self) -> tuple[Hashable, Callable[[Watch], Factor]] | None:
        document, ids = self.studio.session.document, selected_ids(self.studio.session)
        if not ids:
            return None
        return ids, lambda watch: queries.joint(document.model, document.findings, ids, watch)

    def _selected_potential(self) -> Factor | None:
        selection, model = self.studio.session.selection, self.studio.session.model
        if selection.size != 1 or selection.notes:
            return None
        keys = selection.nodes or selection.edges[0]
        return next(
            (
                f
                for f in model.potentials
                if f.id == keys[0] or (len(keys) == 2 and set(f.ids) == set(keys))
            ),
            None,
        )

    def show_answer(self) -> None:
        if self.answer is None:
            hint = _(
                "Select variables, with Ctrl-click or a rubber band, to see their joint "
                "distribution."
            )
            self.caption.say("" if selected_ids(self.studio.session) else hint)
            return
        joint, write = self.answer, self.studio.tabled_probability
        variables, columns, certain = joint.variables, [joint.kind.entries], is_certain(joint)
        headings = [*(Cell(symbol(v)) for v in variables), Cell(_("probability"))]
        text = _("P({names} | evidence)") if self.studio.session.document.findings else "P({names})"
        caption = text.format(names=symbols(variables))
        if potential := self._selected_potential():
            columns.append(scaled_entries(potential, variables))
            headings.append(Cell(_("potential, scaled")))
            caption = _("A potential is not a marginal: the other factors have their say too.")
        self.caption.say(caption)
        rows = Rows(variables, {}, self.studio.notation.chosen.first_fastest)

        def cell(row: int, column: int) -> Cell:
            if column < len(variables):
                return Cell(state_of(variables[column], rows.states(row)), label=True)
            share = columns[column - len(variables)].item(rows.entry(row))
            return Cell(write(share, certain or column > len(variables)), bar=share)

        self.grid.show_sheet(Sheet(headings, len(columns[0]), cell))
