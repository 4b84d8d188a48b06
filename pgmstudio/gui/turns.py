"""Sharing the interpreter between the window's thread and the workers.

The window lets go of it in each call to Qt, and waits to get it back from a busy worker. So
whatever it does would take many times as long, if the workers did not stand aside.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Qt, Signal

from pgmstudio.model.watch import Watch

_WORKERS_TURN_SECONDS, _WINDOWS_TURN_SECONDS, _PAUSE_SECONDS = 0.01, 0.15, 0.0001


class _Bell(QObject):
    """Workers ring it. The window answers once it is done with the event in hand."""

    _rung = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.answered, self.window_rests, self._lapses = threading.Event(), False, 0.0
        self.answered.set()
        self._rung.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    def _answer(self) -> None:
        self.answered.set()

    def stand_aside(self) -> None:
        """The wait lapses, since the window may be waiting for this very worker."""
        if self.answered.is_set() and not self.window_rests:
            self._lapses = time.monotonic() + _WINDOWS_TURN_SECONDS
            self.answered.clear()
            self._rung.emit()
        self.answered.wait(self._lapses - time.monotonic())


_bell = _Bell()


@contextmanager
def resting() -> Iterator[None]:
    """Around the window's own wait for a worker."""
    _bell.window_rests = True
    _bell.answered.set()
    try:
        yield
    finally:
        _bell.window_rests = False


class Polite(Watch):
    """For a worker, which stands aside at its checks: unless it is `eager`, at the very first."""

    def __init__(self, progress: Callable[[float], None], eager: bool = False) -> None:
        super().__init__(progress)
        self._pause_at = time.monotonic() + _WORKERS_TURN_SECONDS if eager else 0

    def check(self, fraction_done: float | None = None) -> None:
        self.pause()
        super().check(fraction_done)

    def pause(self) -> None:
        if time.monotonic() > self._pause_at:
            # Many of numpy's calls let go of the interpreter for an instant. A loop of them keeps
            # restarting the window's wait, which then never gets as far as asking for its turn.
            time.sleep(_PAUSE_SECONDS)
            _bell.stand_aside()
            self._pause_at = time.monotonic() + _WORKERS_TURN_SECONDS
