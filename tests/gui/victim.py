"""The application in a process of its own, made to work until it is killed or quits."""

import itertools
import os
import sys
import time
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QSpinBox

from pgmstudio.formats.atomic import write_atomically
from pgmstudio.gui import application
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.windows import Windows

EDIT_MILLISECONDS = 100


def _run(path, home, begin):
    """`begin` is given the window once the file is open."""
    os.environ.update(dict.fromkeys(["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "APPDATA"], home))

    class Watched(Windows):
        def __init__(self, settings, _recovery_folder):
            super().__init__(settings, Path(home, "recovery"))

        def begin(self, model):
            window = self.front
            window.studio.session.ready.connect(lambda: QTimer.singleShot(0, lambda: begin(window)))
            super().begin(model)

    application.Windows = Watched
    sys.exit(application.run(path))


def numbered(document, count):
    return replace(document, title=str(count))


def edit_for_ever(path, home, saving, report):
    """The title counts the edits. Each count is reported once it is made, and saved if need be."""
    counts = itertools.count(1)

    def begin(window):
        def edit():
            count = next(counts)
            window.studio.session.edit("", lambda document: numbered(document, count))
            if saving:
                window.menus.by_id["save"].trigger()
            report.send(count)

        QTimer(window, interval=0 if saving else EDIT_MILLISECONDS, timeout=edit).start()

    _run(path, home, begin)


def _endless(watch):
    while True:
        watch.check()
        time.sleep(0.01)
        yield b"0\n"


def quit_while_working(path, home, activity, key):
    """Prints whether the topic was still at work, and the time."""

    def begin(window):
        window.show_topic(activity, key)
        topic = window.topic()
        if key == "samplers":
            window.studio.preferences.choose(motion=False)
            topic.count.setValue(topic.count.maximum())
            QTimer.singleShot(200, topic.run_button.click)
        if (activity, key) == ("sample", "search"):
            topic.algorithms()["genetic"]()  # The usual search ends at once, on the nearest peak.
        for box in topic.panel.findChildren(QSpinBox):
            if box.accessibleName() in ("Restarts", "Rounds", "Population"):
                box.setValue(box.maximum())

        if key == "model":
            # With nothing cached, the window is still compiling. Meanwhile a file is exported.
            target = Path(home, "endless.csv")
            Job(window, "").start(lambda watch: write_atomically(target, _endless(watch)), print)

        def leave():
            jobs = (window.studio.answers if key == "model" else topic).findChildren(Job)
            print(any(job.busy for job in jobs), time.time(), flush=True)
            QApplication.closeAllWindows()

        QTimer.singleShot(int(os.environ.get("PGMSTUDIO_QUIT_AFTER", 800)), leave)

    _run(path, home, begin)


if __name__ == "__main__":
    quit_while_working(*sys.argv[1:])
