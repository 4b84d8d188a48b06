"""Collecting garbage on the window's thread, a few milliseconds at a time."""

import ctypes
import gc
import sys
import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

_TICK_MILLISECONDS = 100
_IDLE_OBJECTS, _NEW_OBJECTS, _BURST_OBJECTS = 20, 2000, 50_000
_LONG_SECONDS, _PAUSE_SECONDS = 0.01, 5
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """glibc would give each worker a heap of its own, and each would keep what it last freed."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def return_free_pages() -> None:
    """glibc keeps them until it is asked."""
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)


def _seconds_to_collect(generation: int) -> float:
    start = time.perf_counter()
    gc.collect(generation)
    return time.perf_counter() - start


class Collector(QTimer):
    """A collection that began in a worker would destroy Qt objects on the wrong thread.

    One look at all of a large model's objects would hold the window. So survivors are frozen
    once they take long to look at, or come in a burst. Counting references still frees them. Those
    on a cycle, as a closed window's are, wait until the user is in another application.
    """

    def __init__(self, application: QApplication) -> None:
        super().__init__(application, interval=_TICK_MILLISECONDS)
        self._new, self._busy_at = 0, time.monotonic()
        self._young_seconds = 0.0
        """Spent since the last full collection, and so a measure of what the next will take."""
        self._untidy = self._has_frozen = False
        self.timeout.connect(self.tick)
        gc.disable()
        self.start()

    def tick(self) -> None:
        new = gc.get_count()[0]
        if abs(new - self._new) > _IDLE_OBJECTS:
            self._new, self._busy_at = new, time.monotonic()
        if new > _BURST_OBJECTS:
            self._freeze()
        elif self._young_seconds > _LONG_SECONDS / 2:
            self._collect_unfrozen()
        elif new > _NEW_OBJECTS:
            self._young_seconds += _seconds_to_collect(1)
            self._untidy = True
        elif time.monotonic() - self._busy_at > _PAUSE_SECONDS:
            self._use_pause()

    def _collect_unfrozen(self) -> None:
        self._young_seconds = 0
        if _seconds_to_collect(2) > _LONG_SECONDS:
            self._freeze()

    def _freeze(self) -> None:
        gc.freeze()
        self._young_seconds, self._untidy, self._has_frozen = 0, True, True

    def _use_pause(self) -> None:
        is_away = QApplication.applicationState() != Qt.ApplicationState.ApplicationActive
        if is_away and self._has_frozen:
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        elif self._untidy:
            self._collect_unfrozen()
        else:
            return
        self._untidy, self._has_frozen = False, self._has_frozen and not is_away
        return_free_pages()
