"""Long work on the window's own thread, with waiting clicks and keys served in between."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from shiboken6 import isValid

STRETCH_SECONDS, _MOST_DELAYS = 0.02, 2
_put_off = list[QTimer]()


def after_input(owner: QObject, work: Callable[[], object]) -> None:
    """`singleShot(0)` would post the call, and Qt takes those before any waiting click or key."""
    asked_at, chances = time.thread_time(), _MOST_DELAYS

    def take_turn() -> None:
        nonlocal asked_at, chances
        if chances and time.thread_time() > asked_at + STRETCH_SECONDS:
            asked_at, chances = time.thread_time(), chances - 1
            timer.start()  # Other work has had this turn.
            return
        timer.deleteLater()
        work()
        for other in filter(_is_running, _put_off):
            other.start()  # Else all that are due would run in one go.

    timer = QTimer(owner, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(take_turn)
    timer.start(1)
    _put_off[:] = [*filter(_is_running, _put_off), timer]


def _is_running(timer: QTimer) -> bool:
    return isValid(timer) and timer.isActive()


def work_waits() -> bool:
    """Whether anything, such as painting, has been put off until `after_input`."""
    return any(map(_is_running, _put_off))


class Stages(QObject):
    """Runs a generator, which yields wherever the window may be used. A new one ends the last."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._left: Iterator[None] = iter(())
        self._resuming = QTimer(self, singleShot=True, interval=0)
        self._resuming.timeout.connect(lambda: self._go_on())
        self.busy = False

    def start(self, stages: Iterator[None]) -> None:
        self._left = stages
        self._go_on()

    def finish(self) -> None:
        self._go_on(math.inf)

    def _go_on(self, extra_seconds: float = 0) -> None:
        self._resuming.stop()
        stages, end = self._left, time.monotonic() + STRETCH_SECONDS + extra_seconds
        self.busy = any(time.monotonic() > end for _stage in stages)
        self.busy |= stages is not self._left  # A stage has started others.
        if self.busy:
            self._resuming.start()


class Painting:
    """A window's painting waits for the end of its `Stages`, and follows input after long work."""

    def __init__(self, window: QObject, stages: Stages) -> None:
        self._window, self._stages, self._painted_at = window, stages, time.thread_time()

    def ask(self, paint: Callable[[], object], waited: bool = False) -> None:
        worked_long = time.thread_time() > self._painted_at + STRETCH_SECONDS
        if self._stages.busy or (worked_long and not waited):
            after_input(self._window, partial(self.ask, paint, not self._stages.busy))
        else:
            paint()
            self._painted_at = time.thread_time()
