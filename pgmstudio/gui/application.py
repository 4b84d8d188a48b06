"""The Qt application around the window."""

import gc
import os
import signal
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.bundle import RESOURCES
from pgmstudio.formats.examples import names_example
from pgmstudio.gui.crash_report import CrashReport
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.shield import shield_overrides
from pgmstudio.gui.window import Window

_COLLECT_MILLISECONDS = 1000


def _collect_on_this_thread(application: QApplication) -> None:
    """A collection that began in a worker would destroy Qt objects on the wrong thread."""
    gc.disable()
    gc.freeze()

    def collect() -> None:
        due = [age for age, count in enumerate(gc.get_count()) if count > gc.get_threshold()[age]]
        if due:
            gc.collect(due[-1])

    timer = QTimer(application, interval=_COLLECT_MILLISECONDS)
    timer.timeout.connect(collect)
    timer.start()


def _warm_up() -> None:
    pgm.marginals(pgm.factor_graph({"x": 2}, [("x", [1, 1])]))


def run(model: str | None) -> int:
    shield_overrides()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("pgmstudio")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "pgmstudio.svg")))
    settings = QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "pgmstudio", "pgmstudio"
    )
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    window = Window(Preferences(settings, application), Path(data) / "recovery")
    sys.excepthook = CrashReport(window).catch
    signal.signal(signal.SIGINT, lambda *_ignored: QTimer.singleShot(0, window.close))
    _collect_on_this_thread(application)
    # Every call into Qt may hand the interpreter to a busy worker; get it back soon.
    sys.setswitchinterval(0.0002)
    window.show()

    def begin() -> None:
        if not window.files.offer_recovery() and model:
            if names_example(model):
                window.files.open_example(model)
            else:
                window.files.open(Path(model))
        threading.Thread(target=_warm_up, daemon=True).start()

    QTimer.singleShot(0, begin)
    status = application.exec()
    settings.sync()
    if threading.active_count() > 1:
        # Compiling cannot be interrupted, and tearing down under it could crash. All is saved.
        sys.stdout.flush()
        os._exit(status)
    return status
