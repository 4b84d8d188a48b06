"""What a variable's two looks share."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor

from pgmstudio.explain.gaussians.portraits import Portrait
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.text import Tone, pretty
from pgmstudio.graphs.geometry import MOST_ROWS
from pgmstudio.gui.canvas.brush import Brush
from pgmstudio.gui.canvas.items.node import NodeItem
from pgmstudio.i18n import _
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable


class VariableItem(NodeItem):
    def __init__(self, variable: Variable, width: float, height: float) -> None:
        super().__init__(variable.id, width, height)
        self.variable = variable
        self.answers_to = variable.name
        """Its name in the beliefs: in a folded plate, that of its first copy."""

    def numbers(self, beliefs: Mapping[str, Floats] | None) -> list[float] | None:
        """This variable's part of some beliefs, which may date from before an edit."""
        found = beliefs.get(self.answers_to) if beliefs else None
        return (
            found.tolist()
            if found is not None and len(found) == len(self.variable.states)
            else None
        )

    def portrait(self, brush: Brush) -> Portrait | None:
        return brush.marks.portraits.get(self.answers_to) if self.variable.dimension else None

    def bar_colour(self, brush: Brush) -> QColor:
        finding, theme = brush.findings.get(self.key), brush.theme
        colour = theme.ink if finding and finding.is_hard else theme.accent
        return theme.wash(colour, 0.45) if brush.marks.stale else colour

    def describe(self, brush: Brush, point: QPointF) -> str:
        variable = self.variable
        lines = [f"{pretty(variable.label)} ({variable.name})" if variable.label else variable.name]
        beliefs = None if brush.marks.stale else self.numbers(brush.marks.beliefs)
        prior, pointed = self.numbers(brush.marks.prior), self.state_at(point)
        exact = self.numbers(brush.marks.exact)
        key = next((each for each in brush.marks.legend if each[:2] == ("tick", Tone.THIRD)), None)
        if not brush.marks.stale and (portrait := self.portrait(brush)):
            lines += portrait.details
        for state in range(min(len(variable.states), MOST_ROWS)) if pointed is None else [pointed]:
            if beliefs:
                line = f"{pretty(variable.states[state])}: {significant(beliefs[state], 6)}"
                if prior:
                    line += " " + _("(before the evidence: {value})").format(
                        value=significant(prior[state], 6)
                    )
                if exact and key:
                    line += f" ({key.text}: {significant(exact[state], 6)})"
                lines.append(line)
        if finding := brush.findings.get(self.key):
            lines.append(_("Finding: {finding}").format(finding=finding.describe(variable)))
        if pointed is not None and variable.dimension:
            lines.append(_("Click to type a value to observe."))
        elif pointed is not None:
            lines.append(_("Click to observe; Shift-click to rule out."))
        return "\n".join([*lines, variable.comment]).strip()
