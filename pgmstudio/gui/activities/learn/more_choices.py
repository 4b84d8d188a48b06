"""Folding away the rare choices of a form."""

from pgmstudio.gui.editors.number_boxes import OnChange
from pgmstudio.gui.widgets.basics import tool_button
from pgmstudio.i18n import _


class MoreChoices:
    """A `link` that folds the rare rows of a form in and out."""

    def __init__(self, on_change: OnChange) -> None:
        self.unfolded, self._on_change = False, on_change
        self.link = tool_button(_("More choices"), self._toggle, "link")

    def _toggle(self) -> None:
        self.unfolded = not self.unfolded
        self.link.setText(_("Fewer choices") if self.unfolded else _("More choices"))
        self.link.setAccessibleName(self.link.text())
        self._on_change()
