"""A tab of the Query panel that asks the engine a question of its own."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import Label, row
from pgmstudio.gui.widgets.grid import Grid
from pgmstudio.i18n import _
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch

_Answer = TypeVar("_Answer")


class Question(QWidget, Generic[_Answer]):
    """It waits for the marginals, which come first, and greys out its old answer meanwhile."""

    answered = Signal()

    def __init__(self, studio: Studio, name: str) -> None:
        super().__init__()
        self.studio = studio
        self.answer: _Answer | None = None
        self._asked: Hashable = None
        self._job = Job(self, _("Computing…"))
        self.caption = Label(role="muted")
        self.grid = Grid(name, studio.preferences)
        self.view: QWidget = self.grid
        """What shows the answer."""
        self.obstacle = Obstacle(studio, self._ask_again)

    def beside_notation(self, label: Label, *names: str) -> QHBoxLayout:
        """A line above the answer, with these choices of notation at its end."""
        more = self.studio.notation.button(*names)
        more.hide()
        self.answered.connect(lambda: more.setVisible(self.answer is not None))
        line = row(label, more)
        line.setStretch(0, 1)
        return line

    def work(self) -> tuple[Hashable, Callable[[Watch], _Answer]] | None:
        """What the question depends on besides the model and evidence, and how to answer it."""
        raise NotImplementedError

    def show_answer(self) -> None:
        raise NotImplementedError

    def can_ask(self) -> bool:
        return self.studio.answers.beliefs is not None

    def _ask_again(self) -> None:
        self._asked = None
        self.refresh()

    def rest(self) -> None:
        self._job.drop()
        self._asked, self.answer = None, None

    def refresh(self) -> None:
        answers, document = self.studio.answers, self.studio.session.document
        work = self.work()
        if work is None or not self.can_ask():
            self.rest()
            self._deliver(None)
            return
        asked = (work[0], document.model, tuple(document.findings.items()), answers.method)
        if asked != self._asked:
            self.rest()
            self.view.setEnabled(False)
            if not answers.stale:
                self._asked = asked
                self._job.start(work[1], self._deliver)
        elif self.answer is not None:
            self.show_answer()

    def _deliver(self, outcome: _Answer | Error | None) -> None:
        self.answer = None if isinstance(outcome, Error) else outcome
        self.obstacle.show_error(outcome if isinstance(outcome, Error) else None)
        self.view.setEnabled(True)
        self.view.setVisible(self.answer is not None)
        self.show_answer()
        self.answered.emit()
