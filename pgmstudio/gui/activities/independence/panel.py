"""The Independence panel: the three sets, the verdict, and one way of seeing why."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.notation import FOR_ANSWERS
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    PANEL_MARGINS,
    STRETCH,
    FormulaLabel,
    Label,
    column,
    form,
    framed,
    row,
    scrolling,
    tool_button,
)
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _


class IndependencePanel(QFrame):
    def __init__(
        self, studio: Studio, turn_to: Callable[[str], None], refresh: Callable[[], None]
    ) -> None:
        super().__init__()
        self.sets = {
            "xs": Field(studio.session, "X"),
            "ys": Field(studio.session, "Y"),
            "given": Field(studio.session, _("Given")),
        }
        hints = (
            _("click a node; Shift-click adds"),
            _("Ctrl-click a node; with Shift, adds"),
            _("observe states, or type names here"),
        )
        for field, hint in zip(self.sets.values(), hints, strict=True):
            field.setPlaceholderText(hint)
        self.findings = Label(role="hint")
        self.headline, self.statement, self.advice = (
            Label(role="heading"),
            FormulaLabel(),
            Label(role="muted"),
        )
        self.use_separator = tool_button(_("Use it"), role="link")
        self.topic: Picker[str] = Picker(_("Explain by"), turn_to)
        self.notation = studio.notation.button(*FOR_ANSWERS)
        explaining = row(self.topic, self.notation)
        explaining.setStretch(0, 1)
        levels = {"local": _("Local"), "pairwise": _("Pairwise"), "global": _("Global")}
        self.level = Segments(_("Markov property"), levels, lambda _level: refresh())
        self.rival_starts = {
            "own": tool_button(_("The model's graph")),
            "none": tool_button(_("No edges")),
        }
        self.rival_row = framed(row(*self.rival_starts.values(), STRETCH))
        self.fault, self.sections = Label(role="fault"), Sections(studio.preferences)
        self.more = tool_button(_("Show more"), role="link")
        advice = row(self.advice, self.use_separator)
        advice.setStretch(0, 1)
        self.verdict = framed(column(self.headline, self.statement, advice, spacing=7))
        fields = form(dict(zip(("X", "Y", _("Given")), self.sets.values(), strict=True)))
        self.question = framed(column(fields, self.findings, spacing=7))
        page = column(
            self.question,
            self.verdict,
            form({_("Explain by"): explaining}),
            self.level,
            self.rival_row,
            self.fault,
            self.sections,
            self.more,
            STRETCH,
            spacing=7,
        )
        self.setLayout(row(scrolling(framed(page, margins=PANEL_MARGINS))))
