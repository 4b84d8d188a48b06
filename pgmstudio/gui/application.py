"""The Qt application around the windows."""

import gc
import importlib
import os
import signal
import sys
import threading
import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.bundle import RESOURCES
from pgmstudio.gui.activities import topics
from pgmstudio.gui.collector import Collector, share_one_heap
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.menus.documents import read_example_titles
from pgmstudio.gui.pacing import Stages
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.shield import shield_overrides
from pgmstudio.gui.turns import resting
from pgmstudio.gui.window import Window
from pgmstudio.gui.windows import Windows

_SHOWN_MILLISECONDS = 200
_PARTING_SECONDS = 0.3


def _warm_up() -> None:
    pgm.marginals(pgm.factor_graph({"x": 2}, [("x", [1, 1])]))
    topics.import_all()
    for module in ("pgmstudio.gui.export.asking", "numpy.random", "scipy.special"):
        importlib.import_module(module)
    read_example_titles()
    gc.freeze()


def make_ready(window: Window) -> threading.Thread:
    """What the first model and the first clicks will need. Call it once the window is on screen."""
    Stages(window).start(window.querying.making_ready("model"))
    worker = threading.Thread(target=_warm_up, daemon=True)
    worker.start()
    _prepare_panels(window, worker)
    return worker


def _prepare_panels(window: Window, warming: threading.Thread) -> None:
    """At the first quiet moment: the largest panels, and those that a model may open in."""
    if warming.is_alive() or any(job.busy for job in window.findChildren(Job)):
        QTimer.singleShot(_SHOWN_MILLISECONDS, window, partial(_prepare_panels, window, warming))
    else:
        first = [
            (window.stepping, "model"),
            *((window.querying, key) for key in topics.QUERY),
            (window.activities["sample"], "samplers"),
        ]
        Stages(window).start(stage for group, key in first for stage in group.making_ready(key))


def _workers_end() -> bool:
    """Their work is cancelled. They get a moment to remove any file that is half written."""
    end = time.monotonic() + _PARTING_SECONDS
    for worker in set(threading.enumerate()) - {threading.current_thread()}:
        with resting():
            worker.join(end - time.monotonic())
    return threading.active_count() == 1


def make_application() -> QApplication:
    share_one_heap()
    shield_overrides()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("pgmstudio")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "pgmstudio.svg")))
    Collector(application)
    # Every call into Qt may hand the interpreter to a busy worker; get it back soon.
    sys.setswitchinterval(0.00002)
    return application


def run(model: str | None) -> int:
    application = make_application()
    places, folder = QStandardPaths.StandardLocation, QStandardPaths.writableLocation
    settings = Settings(Path(folder(places.AppConfigLocation), "settings.json"))
    windows = Windows(settings, Path(folder(places.AppLocalDataLocation), "recovery"))
    windows.open()
    sys.excepthook = windows.report
    signal.signal(
        signal.SIGINT, lambda *_ignored: QTimer.singleShot(0, application.closeAllWindows)
    )
    # What exists by now lasts, so collections need not look at it.
    gc.freeze()

    QTimer.singleShot(0, lambda: windows.begin(model))
    QTimer.singleShot(_SHOWN_MILLISECONDS, lambda: make_ready(windows.front))
    status = application.exec()
    settings.finish_writing()
    if not _workers_end():
        # Compiling cannot be interrupted, and tearing down under it could crash. All is saved.
        sys.stdout.flush()
        os._exit(status)
    return status
