"""The open windows. Each has a model of its own; they share settings and recent files."""

from functools import partial
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, QPoint, QTimer
from PySide6.QtWidgets import QApplication

from pgmstudio.formats.examples import names_example
from pgmstudio.gui.crash_report import CrashReport
from pgmstudio.gui.files import Files
from pgmstudio.gui.language import Handover, speak
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.waiting import progress
from pgmstudio.gui.window import Window
from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled

_CASCADE = QPoint(32, 32)
_TITLE_BAR = 32


class Windows(QObject):
    def __init__(self, settings: Settings, recovery_folder: Path) -> None:
        super().__init__()
        self._settings, self._recovery_folder = settings, recovery_folder
        self.all: list[Window] = []
        self._language = settings.kept.choices.language
        speak(self._language)

    def open(self) -> Window:
        return self._show(self._make())

    def _make(self) -> Window:
        # Preferences of its own, since one window may present while another does not.
        preferences = Preferences(self._settings)
        window = Window(preferences, self._recovery_folder)
        preferences.setParent(window)
        preferences.stored.connect(self._share)
        window.another_wanted.connect(self.open)
        window.closed.connect(partial(self._forget, window))
        return window

    def _show(self, window: Window) -> Window:
        if self.all and not (front := self.front).isFullScreen():
            window.resize(front.size())
            window.move(front.pos() + _CASCADE)
        self.all.append(window)
        if window.height() + _TITLE_BAR > window.screen().availableSize().height():
            window.showMaximized()
        else:
            window.show()
        return window

    @property
    def front(self) -> Window:
        return next((window for window in self.all if window.isActiveWindow()), self.all[-1])

    def begin(self, model: str | None) -> None:
        """Each piece of recovered work, and the model asked for, gets a window."""
        first = self.front
        unused = [first]

        def home() -> Files:
            return (unused.pop() if unused else self.open()).files

        first.files.offer_recovery(home)
        if model and names_example(model):
            home().open_example(model)
        elif model:
            home().open(Path(model))
        elif unused and not first.tour.was_offered:
            first.tour.start()

    def _share(self) -> None:
        for window in self.all:
            window.studio.preferences.reload()
        # Later, since the menu that asked for it belongs to a window that will go.
        QTimer.singleShot(0, self, self._follow_language)

    def _follow_language(self) -> None:
        front = self.front
        if (chosen := front.studio.preferences.choices.language) == self._language:
            return
        handovers = [Handover(each) for each in sorted(self.all, key=lambda each: each is front)]
        before, self._language, made = self._language, chosen, list[Window]()
        with progress(front, _("Changing the language…"), patience=0, everywhere=True) as watch:
            try:
                watch.check()
                speak(chosen)
                for handover in handovers:
                    made.append(self._make())
                    handover.prepare(made[-1], watch)
            except Cancelled:
                for window in made:
                    window.deleteLater()
                speak(before)
                self._language = before
                front.studio.preferences.choose(language=before)
                return
            for handover, window in zip(handovers, made, strict=True):
                handover.finish(self._show(window))

    def _forget(self, window: Window) -> None:
        """The last one stays, since the application ends with it."""
        if len(self.all) > 1:
            self.all.remove(window)
            window.deleteLater()

    def report(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """For `sys.excepthook`. However many windows meet a fault, there is one report."""
        reports = (each for each in QApplication.topLevelWidgets() if isinstance(each, CrashReport))
        shown = next((each for each in reports if each.isVisible()), None)
        report = shown or self.front.findChild(CrashReport) or CrashReport(self.front)
        report.catch(kind, error, trace)
