"""The bar that offers what was learnt."""

from PySide6.QtWidgets import QFrame

from pgmstudio.gui.session import Edit
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, button, row
from pgmstudio.i18n import _


class ProposalBar(QFrame):
    """Learning only proposes. This applies the proposal, as one undo step."""

    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = studio.session
        self._offered: tuple[str, Edit] | None = None
        self.summary = Label()
        self.apply = button(_("Apply"), self._apply, role="primary")
        layout = row(self.summary, self.apply, spacing=10)
        layout.setStretch(0, 1)
        layout.setContentsMargins(0, 6, 0, 6)
        self.setLayout(layout)
        self.hide()

    def offer(self, summary: str, undo_text: str, edit: Edit | None) -> None:
        """With no `edit`, the summary says why there is nothing to apply.

        The edit is worked out on another thread, since it may fit every table again.
        """
        self._offered = (undo_text, edit) if edit else None
        self.summary.say(summary)
        self.apply.setEnabled(edit is not None)
        self.show()

    def withdraw(self) -> None:
        self._offered = None
        self.hide()

    def _apply(self) -> None:
        if self._offered is None:
            return
        text, edit = self._offered
        if self._session.long_edit(text, lambda source, _watch: edit(source)):
            self._session.remarked.emit(_("Applied. Undo brings back the model as it was."))
