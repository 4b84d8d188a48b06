"""Sharing the interpreter between the window's thread and the workers.

The window lets go of it in each call to Qt, and waits to get it back from a busy worker. So
painting would take many times as long, if the workers did not stand aside.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pgmstudio.model.watch import Watch

_WORKERS_TURN_SECONDS, _WINDOWS_TURN_SECONDS, _PAUSE_SECONDS = 0.01, 0.15, 0.0001
_turns: list[tuple[threading.Event, float]] = []
"""The window's turns under way: what is set when each ends, and when it lapses."""


@contextmanager
def windows_turn() -> Iterator[None]:
    """It lapses, since the window may go on to wait for the user or for a worker."""
    _turns.append((ended := threading.Event(), time.monotonic() + _WINDOWS_TURN_SECONDS))
    try:
        yield
    finally:
        _turns.pop()
        ended.set()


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
