"""The Qt application around the windows."""

import ctypes
import gc
import importlib
import os
import signal
import sys
import threading
import time
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.bundle import RESOURCES
from pgmstudio.gui.activities import topics
from pgmstudio.gui.shield import shield_overrides
from pgmstudio.gui.window import Window
from pgmstudio.gui.windows import Windows

_COLLECT_MILLISECONDS, _SHOWN_MILLISECONDS = 100, 200
_NEW_OBJECTS, _IDLE_OBJECTS, _PAUSE_SECONDS = 2000, 20, 5
_YOUNG_BEFORE_A_PAUSE, _MOST_YOUNG_COLLECTIONS = 30, 400
_PARTING_SECONDS = 0.3
_M_ARENA_MAX = -8


def collect_everything() -> None:
    gc.collect()
    if sys.platform == "linux":  # glibc keeps freed pages until it is asked for them.
        ctypes.CDLL(None).malloc_trim(0)


class _Collector(QTimer):
    """A collection that began in a worker would destroy Qt objects on the wrong thread.

    Young objects are collected often, so that there are few of them. Looking at all of a large
    model's would hold the window, so that waits for a pause, if one comes.
    """

    def __init__(self, application: QApplication) -> None:
        super().__init__(application, interval=_COLLECT_MILLISECONDS)
        self._new, self._busy_at = 0, time.monotonic()
        self.timeout.connect(self._collect)
        gc.disable()
        self.start()

    def _collect(self) -> None:
        new, _middle, young_collections = gc.get_count()
        if abs(new - self._new) > _IDLE_OBJECTS:
            self._new, self._busy_at = new, time.monotonic()
        paused = time.monotonic() - self._busy_at > _PAUSE_SECONDS
        if young_collections > (_YOUNG_BEFORE_A_PAUSE if paused else _MOST_YOUNG_COLLECTIONS):
            collect_everything()
        elif new > _NEW_OBJECTS:
            gc.collect(1)


def _share_one_heap() -> None:
    """glibc would give each worker a heap of its own, and each would keep what it last freed."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _warm_up() -> None:
    pgm.marginals(pgm.factor_graph({"x": 2}, [("x", [1, 1])]))
    topics.import_all()
    importlib.import_module("pgmstudio.gui.export.asking")
    gc.freeze()


def make_ready(window: Window) -> threading.Thread:
    """What the first model and the first clicks will need. Call it once the window is on screen."""
    window.querying.topics["model"]
    worker = threading.Thread(target=_warm_up, daemon=True)
    worker.start()
    return worker


def _workers_end() -> bool:
    """Their work is cancelled. They get a moment to remove any file that is half written."""
    end = time.monotonic() + _PARTING_SECONDS
    for worker in set(threading.enumerate()) - {threading.current_thread()}:
        worker.join(end - time.monotonic())
    return threading.active_count() == 1


def make_application() -> QApplication:
    _share_one_heap()
    shield_overrides()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("pgmstudio")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(RESOURCES / "icons" / "pgmstudio.svg")))
    _Collector(application)
    # Every call into Qt may hand the interpreter to a busy worker; get it back soon.
    sys.setswitchinterval(0.0002)
    return application


def run(model: str | None) -> int:
    application = make_application()
    settings = QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "pgmstudio", "pgmstudio"
    )
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    windows = Windows(settings, Path(data) / "recovery")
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
    settings.sync()
    if not _workers_end():
        # Compiling cannot be interrupted, and tearing down under it could crash. All is saved.
        sys.stdout.flush()
        os._exit(status)
    return status
