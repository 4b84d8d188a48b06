"""Sharing the interpreter between the window's thread and the workers.

The window lets go of it in each call to Qt, and waits to get it back from a busy worker. So
painting would take many times as long, if the workers did not stand aside.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from PySide6.QtCore import QObject, QTimer

from pgmstudio.model.watch import Watch

_WORKERS_TURN_SECONDS, _WINDOWS_TURN_SECONDS, _PAUSE_SECONDS = 0.01, 0.15, 0.0001
_LONG_TURN_SECONDS = 0.03
_turns: list[tuple[threading.Event, float]] = []
"""The window's turns under way: what is set when each ends, and when it lapses."""
_worked_long = threading.Event()


@contextmanager
def windows_turn() -> Iterator[None]:
    """It lapses, since the window may go on to wait for the user or for a worker."""
    began, ended = time.monotonic(), threading.Event()
    _turns.append(turn := (ended, began + _WINDOWS_TURN_SECONDS))
    try:
        yield
    finally:
        _turns.remove(turn)
        ended.set()
        if time.monotonic() > began + _LONG_TURN_SECONDS:
            _worked_long.set()


def paint_in_turn(window: QObject, paint: Callable[[], object]) -> None:
    """After a long turn, the clicks and keys that have been waiting are served first."""
    turn = ExitStack()
    turn.enter_context(windows_turn())

    def finish() -> None:
        with turn:
            paint()
        _worked_long.clear()

    if _worked_long.is_set():
        QTimer.singleShot(0, window, finish)
    else:
        finish()


class Polite(Watch):
    """For a worker, which stands aside at its checks."""

    def __init__(self, progress: Callable[[float], None]) -> None:
        super().__init__(progress)
        self._pause_at = time.monotonic() + _WORKERS_TURN_SECONDS

    def check(self, fraction_done: float | None = None) -> None:
        if time.monotonic() > self._pause_at:
            # Many of numpy's calls let go of the interpreter for an instant. A loop of them keeps
            # restarting the window's wait, which then never gets as far as asking for its turn.
            time.sleep(_PAUSE_SECONDS)
            for ended, lapses in _turns[-1:]:
                ended.wait(lapses - time.monotonic())
            self._pause_at = time.monotonic() + _WORKERS_TURN_SECONDS
        super().check(fraction_done)
