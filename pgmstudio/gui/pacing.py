"""Long work on the window's own thread, with waiting clicks and keys served in between."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, QTimer

STRETCH_SECONDS = 0.02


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
        self.is_put_off = False

    def ask(self, paint: Callable[[], object], waited: bool = False) -> None:
        worked_long = time.thread_time() > self._painted_at + STRETCH_SECONDS
        self.is_put_off = self._stages.busy or (worked_long and not waited)
        if self.is_put_off:
            QTimer.singleShot(0, self._window, partial(self.ask, paint, not self._stages.busy))
        else:
            paint()
            self._painted_at = time.thread_time()
