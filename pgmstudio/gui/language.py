"""Changing language. Widgets take their text when built, so a new window takes over the work."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtWidgets import QApplication

from pgmstudio import i18n
from pgmstudio.formats.examples import example_to_show
from pgmstudio.formats.wording import reworded, words
from pgmstudio.gui.teaching.recall import captured
from pgmstudio.model.document import Document
from pgmstudio.model.watch import Watch

if TYPE_CHECKING:
    from pgmstudio.gui.window import Window


def speak(choice: str) -> None:
    """Our own text, and Qt's in its stock dialogs and menus."""
    i18n.use_language(choice)
    application = QApplication.instance()
    assert application
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if translator.load(f"qtbase_{i18n.language()}", folder):
        application.installTranslator(translator)


class Handover:
    """Made in the old language, and finished in the new."""

    def __init__(self, window: "Window") -> None:
        self._old = window
        self._words = self._bundled_words()

    def _bundled_words(self) -> list[tuple[str, str]]:
        name = self._old.files.example
        return words(example_to_show(name)) if name else []

    def _rewording(self) -> Callable[[Document], Document]:
        """An example's words change with the language, unless the user has replaced them."""
        if not self._words:
            return lambda document: document
        new = dict(
            zip(self._words, (text for _context, text in self._bundled_words()), strict=True)
        )
        return partial(reworded, say=lambda context, text: new.get((context, text), text))

    def prepare(self, window: "Window", watch: Watch) -> None:
        """The slow part, which may still be cancelled: it leaves the old window as it is."""
        watch.check()
        if self._old.has_model():
            key = self._old.bar.activities.choice
            shown = key, self._old.activities[key].switch.choice
            for activity, topic in (("query", "model"), shown):
                for _stage in window.activities[activity].making_ready(topic):
                    watch.check()
        watch.check()

    def finish(self, window: "Window") -> None:
        old, session, lesson = self._old, window.studio.session, window.teaching.lesson
        scene, presenting = old.has_model() and captured(old), old.teaching.present.on
        old.teaching.present.stop_at_once()
        window.setGeometry(old.normalGeometry())
        window.setWindowState(old.windowState())
        if scene:
            rewording = self._rewording()
            session.open(rewording(old.studio.session.source))
            if (number := old.teaching.lesson.number) is not None:
                lesson.show(number)
            lesson.recall.abandon()
            window.show_activity(None)
            session.take_over(old.studio.session, rewording)
            window.files.take_over(old.files)
            [scene] = rewording(replace(old.studio.session.source, scenes=(scene,))).scenes
            lesson.recall.set_up(scene)
            if presenting:
                window.teaching.present.start()
        old.studio.session.history.setClean()
        old.close()
