"""The status bar: how the numbers were got, and any work under way."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from pgmstudio.gui.jobs import Job
from pgmstudio.gui.widgets.basics import STRETCH, Label, framed, row, tool_button
from pgmstudio.i18n import _

_TICK_MILLISECONDS = 100


class StatusBar(QStatusBar):
    def __init__(self, window: QObject, clear_evidence: Callable[[], None]) -> None:
        super().__init__()
        self._window = window
        self.setSizeGripEnabled(False)
        self._text = Label(" ", wrap=False)
        self._text.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self._text.setMinimumWidth(1)
        self.clear_evidence = tool_button(_("Clear evidence"), clear_evidence, "link")
        self.clear_evidence.hide()
        self._doing, self._progress = Label(" ", wrap=False), QProgressBar()
        self._progress.setTextVisible(False)
        self._progress.setAccessibleName(_("Progress"))
        self.cancel = tool_button(_("Cancel"), self.cancel_work, "link")
        self._work = framed(row(STRETCH, self._doing, self._progress, self.cancel))
        self.addWidget(self._text)
        self.addWidget(self.clear_evidence)
        self.addPermanentWidget(self._work)
        self._work.hide()
        self._timer = QTimer(self, interval=_TICK_MILLISECONDS)
        self._timer.timeout.connect(self._show_work)
        self._jobs: list[Job] = []
        self._parts: Sequence[str] = ()
        self._concealed = False

    def follow_jobs(self) -> None:
        """Jobs with a description show here once they have lasted a moment."""
        for job in self._window.findChildren(Job):
            if job.description and job not in self._jobs:
                self._jobs.append(job)
                job.busy_changed.connect(self._wake)

    @property
    def text(self) -> str:
        return self._text.text()

    def say(self, parts: Sequence[str], findings: bool = False) -> None:
        self._parts = parts
        self._write()
        self.clear_evidence.setVisible(findings)

    def conceal(self, hidden: bool) -> None:
        """The first part names the method; the figures follow it."""
        self._concealed = hidden
        self._write()

    def _write(self) -> None:
        parts = [*self._parts[:1], _("Results hidden")] if self._concealed else self._parts
        self._text.setText("      ".join(parts))

    def _wake(self) -> None:
        if not any(job.busy for job in self._jobs):
            self._timer.stop()
            self._work.hide()
        elif not self._timer.isActive():
            self._timer.start()

    def _show_work(self) -> None:
        if job := next((job for job in self._jobs if job.busy), None):
            self._doing.setText(job.description)
            self._progress.setRange(0, 100 if job.progress else 0)
            self._progress.setValue(round(100 * (job.progress or 0)))
            self._work.show()

    def cancel_work(self) -> None:
        for job in self._jobs:
            job.cancel()
