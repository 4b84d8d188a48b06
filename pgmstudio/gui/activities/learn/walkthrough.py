"""A walkthrough that waits for data, and proposes what its run has learnt."""

from typing import TypeVar

from PySide6.QtWidgets import QWidget

from pgmstudio.gui.activities.learn.gate import DataGate
from pgmstudio.gui.activities.learn.proposal import ProposalBar
from pgmstudio.gui.activities.walkthrough import Pages, Story, Walkthrough
from pgmstudio.gui.studio import Studio
from pgmstudio.model.errors import Error

_Story = TypeVar("_Story", bound=Story)


class LearningWalkthrough(Walkthrough[_Story]):
    """A run on the current data. `prepare` may count on `studio.data.require()`."""

    sends_messages = False

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self.proposal = ProposalBar(studio)
        studio.data.changed.connect(self.restart)

    def covered(self) -> list[QWidget]:
        return [*super().covered(), self.proposal.summary]

    def assemble(self, setup: QWidget, later: Pages) -> None:
        super().assemble(setup, later)
        self.parts.addWidget(self.proposal)
        self.panel = self.gate = DataGate(self.studio, self.panel, self.refresh)

    def forget_run(self) -> None:
        super().forget_run()
        self.proposal.withdraw()

    def refresh(self) -> None:
        if not self.active:
            return
        self.proposal.withdraw()
        self.gate.check()
        if not self.gate.waits:
            super().refresh()
            return
        # Not as a failure, which would turn the page that is to come back.
        self.story = None
        self.job.drop()
        self.player.load([], 0)
        self.practice.follow(None)
        self.show_failure(Error(self.gate.reason.text()))

    def revealed(self) -> list[int]:
        """The whole graph stays in view."""
        return []
