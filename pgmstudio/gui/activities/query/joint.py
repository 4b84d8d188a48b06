"""The joint distribution of the selected variables."""

from collections.abc import Callable, Hashable

import numpy as np

from pgmstudio.explain.text import pretty, symbol, symbols
from pgmstudio.explain.worksheet import Rows
from pgmstudio.gui.activities.query.question import Question
from pgmstudio.gui.notation import FOR_ANSWERS
from pgmstudio.gui.session import Session
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import STRETCH, column
from pgmstudio.gui.widgets.grid import Cell, Sheet
from pgmstudio.i18n import _
from pgmstudio.inference import queries
from pgmstudio.inference.enumeration import normalised, product
from pgmstudio.model.factor import Factor
from pgmstudio.model.watch import Watch


def selected_ids(session: Session) -> tuple[int, ...]:
    """A selected factor or edge stands for its variables."""
    model, selection = session.model, session.selection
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
        model = document.model
        return (
            (ids, lambda watch: queries.joint(model, document.findings, ids, watch))
            if ids
            else None
        )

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
        joint, write = self.answer, self.studio.tabled_probability
        if joint is None:
            waiting = self.work() is None
            self.caption.say(
                _(
                    "Select variables, with Ctrl-click or a rubber band, to see their joint "
                    "distribution."
                )
                * waiting
            )
            return
        text = _("P({names} | evidence)") if self.studio.session.document.findings else "P({names})"
        self.caption.say(text.format(names=symbols(joint.variables)))
        variables, entries = joint.variables, joint.kind.entries
        certain = np.count_nonzero(entries) == 1

        potential = self._selected_potential()
        scaled = [normalised(product([potential], variables)).kind.entries] if potential else []
        if potential:
            self.caption.say(
                _("A potential is not a marginal: the other factors have their say too.")
            )

        rows = Rows(variables, {}, self.studio.notation.chosen.first_fastest)

        def cell(row: int, column: int) -> Cell:
            if column < len(variables):
                variable = variables[column]
                return Cell(pretty(variable.states[rows.states(row)[variable.id]]), label=True)
            is_joint = column == len(variables)
            share = (entries if is_joint else scaled[0]).item(rows.entry(row))
            return Cell(write(share, bool(certain) or not is_joint), bar=share)

        self.grid.show_sheet(
            Sheet(
                [
                    *(Cell(symbol(v)) for v in variables),
                    Cell(_("probability")),
                    *[Cell(_("potential, scaled"))] * len(scaled),
                ],
                len(entries),
                cell,
            )
        )
