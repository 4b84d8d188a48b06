"""Independence: pick X and Y, and see whether the findings separate them."""

import itertools
from dataclasses import replace

from PySide6.QtWidgets import QFormLayout

from pgmstudio.explain.independence import Verdict, verdict
from pgmstudio.explain.text import Span, Tone, pretty
from pgmstudio.graphs.separation import Condition
from pgmstudio.gui.activities.activity import Activity
from pgmstudio.gui.canvas.marks import Banner, Key
from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    FormulaLabel,
    Label,
    column,
    framed,
    scrolling,
)
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _
from pgmstudio.model.selection import Selection

_MOST_LISTED = 12


class IndependenceActivity(Activity):
    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.title = _("Independence")
        self.x: int | None = None
        self.y: int | None = None
        self.x_picker: Picker[int | None] = Picker("X", lambda id: self.pick(id, self.y))
        self.y_picker: Picker[int | None] = Picker("Y", lambda id: self.pick(self.x, id))
        self._given = Label()
        form = QFormLayout()
        for name, field in (("X", self.x_picker), ("Y", self.y_picker), (_("Given"), self._given)):
            form.addRow(Label(name, "strong", wrap=False), field)
        self.headline, self._statement = Label(role="heading"), FormulaLabel()
        self._details, self._hint = Label(), Label(role="muted")
        parts = (form, self.headline, self._statement, self._details, self._hint, STRETCH)
        self.panel = scrolling(framed(column(*parts, spacing=12), margins=PANEL_MARGINS))
        studio.answers.changed.connect(self.refresh)
        studio.preferences.changed.connect(self.refresh)
        studio.views.changed.connect(self.refresh)
        self.session.opened.connect(lambda: self.pick(None, None))

    def enter(self) -> None:
        chosen = [variable.id for variable in self.session.selection.variables(self.session.model)]
        if len(chosen) == 2:
            self.x, self.y = chosen
        self.session.select(Selection())
        self.studio.canvas.on_click = self._click
        super().enter()

    def _click(self, pointer: Pointer) -> bool:
        if pointer.node is None or pointer.node.key not in self.session.model.variable_by_id:
            return False
        id = pointer.node.key
        if pointer.control:
            self.pick(self.x, None if id == self.y else id)
        else:
            self.pick(id, self.y)
        self.session.select(Selection())
        return True

    def pick(self, x: int | None, y: int | None) -> None:
        """Picking one variable as both swaps them."""
        self.x, self.y = (self.y, self.x) if x == y is not None else (x, y)
        self.refresh()

    def refresh(self) -> None:
        if not self.active:
            return
        model, findings = self.session.model, self.session.document.findings
        self.x, self.y = (id if id in model.variable_by_id else None for id in (self.x, self.y))
        titles: dict[int | None, str] = {
            id: pretty(variable.title) for id, variable in model.variable_by_id.items()
        }
        self.x_picker.show_pick({None: _("click a node"), **titles}, self.x)
        self.y_picker.show_pick({None: _("Ctrl-click a node"), **titles}, self.y)
        given = [finding.describe(model.variable_by_id[id]) for id, finding in findings.items()]
        listed = "; ".join(given[:_MOST_LISTED] + ["…"] * (len(given) > _MOST_LISTED))
        self._given.say(listed or _("nothing yet: click a state to observe it"))
        condition = Condition.of(findings)
        found = None if self.x is None else verdict(model, self.x, self.y, condition)
        self.headline.say(found.headline if found and found.statement else "")
        self._statement.write(
            [Span(found.statement)] if found and found.statement else [],
            self.studio.preferences.theme,
        )
        self._details.say("\n\n".join(found.details or [found.headline]) if found else "")
        hints = []
        if self.x is None:
            hints.append(
                _("Click a node's title to pick X, and see everything that it can influence.")
            )
        if self.y is None:
            hints.append(
                _("Ctrl-click another node to pick Y, and see whether the two are independent.")
            )
        if condition.hinted:
            hints.append(
                _(
                    "Only a hard finding blocks a trail. A soft or negative one acts as an "
                    "observed child."
                )
            )
        self._hint.say("\n\n".join(hints))
        self._mark(found)
        self.show_live_status()

    def _mark(self, found: Verdict | None) -> None:
        marks = replace(self.live_marks(), prior=None, legend=[])
        picked = {id: name for id, name in ((self.x, "X"), (self.y, "Y")) if id is not None}
        marks = replace(
            marks,
            outlines={**marks.outlines, **dict.fromkeys(picked, Tone.FIRST)},
            badge=picked.get,
        )
        if found:
            legend = [Key("line", Tone.RESULT, _("active trail"))] if found.trail else []
            marks = replace(
                marks,
                fills=dict.fromkeys(found.influenced, Tone.RESULT),
                lit_edges=dict.fromkeys(self._trail_edges(found.trail), Tone.RESULT),
                banner=Banner(found.headline, Tone.RESULT if found.trail else Tone.CHOSEN)
                if found.statement
                else None,
                legend=[*legend, Key("fill", Tone.RESULT, _("X can influence"))],
            )
        self.studio.canvas.show_marks(marks)

    def _trail_edges(self, trail: list[int]) -> list[tuple[int, int]]:
        """The trail's edges as drawn, and through a factor for the factor graph."""
        model, edges = self.session.model, list(itertools.pairwise(trail))
        for a, b in itertools.pairwise(trail):
            shared = [factor for factor in model.factors_of[a] if b in factor.ids]
            factor = next(f for f in shared if not f.conditional or f.ids[-1] in (a, b))
            edges += [(factor.id, a), (factor.id, b)]
        return edges
