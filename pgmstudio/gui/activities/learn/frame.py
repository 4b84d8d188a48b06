"""What the topics of Learn share: waiting for data, and proposing an edit."""

from typing import TypeVar

from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from pgmstudio.gui.activities.walkthrough import THE_END, Pages, Story, Walkthrough
from pgmstudio.gui.session import Edit
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import PANEL_MARGINS, STRETCH, Label, button, column, framed, row
from pgmstudio.i18n import _
from pgmstudio.model.data import Data
from pgmstudio.model.errors import Error

_Story = TypeVar("_Story", bound=Story)


class DataGate(QStackedWidget):
    """Shows `content` while there are usable data, and otherwise how to get some."""

    def __init__(self, studio: Studio, content: QWidget) -> None:
        super().__init__()
        self._data = studio.data
        self.reason = Label()
        self.remedy = button(_("Go to Data"), lambda: self._data.topic_wanted.emit("data"))
        advice = Label(_("Open a file, paste from a spreadsheet or sample from the model."), "hint")
        self.addWidget(content)
        empty = column(self.reason, advice, row(self.remedy, STRETCH), STRETCH)
        self.addWidget(framed(empty, margins=PANEL_MARGINS))

    def check(self) -> Data | None:
        """Show the page that fits, and return the data if they are usable."""
        try:
            data = self._data.require()
        except Error as error:
            self.reason.say(str(error))
            self.setCurrentIndex(1)
            return None
        self.setCurrentIndex(0)
        return data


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
        """With no `edit`, the summary says why there is nothing to apply."""
        self._offered = (undo_text, edit) if edit else None
        self.summary.say(summary)
        self.apply.setEnabled(edit is not None)
        self.show()

    def withdraw(self) -> None:
        self._offered = None
        self.hide()

    def _apply(self) -> None:
        if self._offered and self._session.edit(*self._offered):
            self._session.remarked.emit(_("Applied. Undo brings back the model as it was."))


class LearningWalkthrough(Walkthrough[_Story]):
    """A run on the current data. `prepare` may count on `studio.data.require()`."""

    sends_messages = False

    def __init__(self, studio: Studio, title: str) -> None:
        super().__init__(studio, title)
        self.proposal = ProposalBar(studio)
        studio.data.changed.connect(self.restart)

    def covered(self) -> list[QWidget]:
        return [*super().covered(), self.proposal.summary]

    def assemble(self, setup: QWidget, later: Pages) -> None:
        super().assemble(setup, later)
        self.parts.addWidget(self.proposal)
        self.panel = self.gate = DataGate(self.studio, self.panel)

    def refresh(self) -> None:
        if self.active:
            self.proposal.withdraw()
            self.gate.check()
        super().refresh()

    def run_to_end(self) -> None:
        """The run may still be on its way, after a field was just edited."""
        self.session.finishing_input.emit()
        if not (self.story or self.job.busy):
            return
        self._place = THE_END
        self.show_page("step")
        if self.story:
            self.player.finish()
            self.show()

    def revealed(self) -> list[int]:
        """The whole graph stays in view."""
        return []
