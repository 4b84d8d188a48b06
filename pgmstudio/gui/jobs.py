"""Work off the window's thread. A new request cancels the last, whose answer is dropped."""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from pgmstudio.gui.freeing import free_gradually
from pgmstudio.gui.pacing import work_waits
from pgmstudio.gui.turns import Polite, resting
from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled, Error, TooLarge
from pgmstudio.model.watch import Watch, this_thread

_Result = TypeVar("_Result")
_LONGEST_PAINTING_SECONDS = 0.2


def outcome_of(work: Callable[[Watch], _Result], watch: Polite) -> _Result | Error:
    this_thread.pause = watch.pause
    try:
        watch.check()
        return work(watch)
    except MemoryError:
        return TooLarge(_("This computer has too little free memory for that."))
    except Error as error:
        unfinished: list[object] = [error.__traceback__, error.__context__]
        outcome = error.detached()
    free_gradually(unfinished)
    return outcome


class _Request(NamedTuple):
    work: Callable[[Watch], Any]
    deliver: Callable[[Any], None]
    watch: Polite
    painted: threading.Event


class Job(QObject):
    """One line of requests. `deliver` gets the result, or the `Error`, on the window's thread."""

    busy_changed = Signal()
    _finished = Signal(object, object)

    def __init__(self, parent: QObject, description: str, eager: bool = False) -> None:
        """`eager` work begins beside the event that asks for it, to be in the next painting."""
        super().__init__(parent)
        self.description, self._eager = description, eager
        self.progress: float | None = None
        self._latest: _Request | None = None
        self._waiting: _Request | None = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        # Unlike `singleShot(0)`, this fires after the painting that is due.
        self._painting = QTimer(self, singleShot=True)
        self._painting.timeout.connect(self._begin_once_painted)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._latest is not None

    def start(
        self,
        work: Callable[[Watch], _Result],
        deliver: Callable[[_Result | Error], None],
        after_painting: bool = False,
    ) -> None:
        """Work in plain Python halves the window's speed, so it may wait until `after_painting`."""
        self._forget()
        watch = Polite(self._note_progress, self._eager and not after_painting)
        self._latest = _Request(work, deliver, watch, threading.Event())
        self._painting.start(0) if after_painting else self._let_begin()
        with self._lock:
            self._waiting = self._latest
            if self._thread is None:
                self._thread = threading.Thread(target=self._serve, daemon=True)
                self._thread.start()
        self.busy_changed.emit()

    def _begin_once_painted(self) -> None:
        is_waiting = self._latest and not self._latest.painted.is_set()
        self._painting.start(1) if is_waiting and work_waits() else self._let_begin()

    def _let_begin(self) -> None:
        if self._latest:
            self._latest.painted.set()

    def drop(self) -> None:
        """Cancel, and deliver nothing."""
        if self._forget():
            self.busy_changed.emit()

    def cancel(self) -> None:
        """Cancel, and deliver `Cancelled` at once."""
        if request := self._latest:
            self.drop()
            request.deliver(Cancelled(_("Cancelled.")))

    def wait(self, seconds: float | None = None) -> None:
        if thread := self._thread:
            with resting():
                thread.join(seconds)

    def _forget(self) -> bool:
        request, self._latest, self.progress = self._latest, None, None
        if request:
            request.watch.cancel()
            request.painted.set()
        return request is not None

    def _note_progress(self, fraction: float) -> None:
        self.progress = fraction

    def _serve(self) -> None:
        while request := self._next():
            request.painted.wait(_LONGEST_PAINTING_SECONDS)
            try:
                outcome = outcome_of(request.work, request.watch)
            except Exception as error:
                outcome = error
            if not request.watch.cancelled:
                self._finished.emit(request, outcome)

    def _next(self) -> _Request | None:
        with self._lock:
            request, self._waiting = self._waiting, None
            if request is None:
                self._thread = None
            return request

    def _deliver(self, request: _Request, outcome: object) -> None:
        if self._latest is None or request.watch is not self._latest.watch:
            return
        self._latest = None
        self.busy_changed.emit()
        if isinstance(outcome, Exception) and not isinstance(outcome, Error):
            request.deliver(Error(_("This could not be computed, because of an internal error.")))
            raise outcome
        request.deliver(outcome)
