"""Work that the user waits for, such as saving. If it lasts, it shows progress and Cancel."""

import itertools
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar, runtime_checkable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressBar, QProgressDialog, QWidget

from pgmstudio.gui.jobs import outcome_of
from pgmstudio.gui.turns import Polite, resting
from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.model import Model
from pgmstudio.model.table import Table
from pgmstudio.model.watch import Watch

_Result = TypeVar("_Result")
PATIENCE_SECONDS, _FRAME_SECONDS = 0.04, 0.03
_BAR_STEPS = 1000
_MOST_QUICK_ENTRIES, _ENTRIES_A_VARIABLE = 2**18, 200


_waits_began: list[float] = []
"""Those of the event in hand, which share the user's patience."""


@runtime_checkable
class _ShowsModel(Protocol):
    def shown_model(self) -> Model: ...


def _patience_in(window: QWidget) -> float:
    """What comes before and after work on a large model is slow too, so little is left."""
    if not isinstance(window, _ShowsModel):
        return 1
    model = window.shown_model()
    tables = (each.kind.entries.size for each in model.factors if isinstance(each.kind, Table))
    sizes = itertools.accumulate(tables, initial=_ENTRIES_A_VARIABLE * len(model.variables))
    return 0.2 if any(size > _MOST_QUICK_ENTRIES for size in sizes) else 1


class _Shown(Watch):
    def __init__(self, parent: QWidget, doing: str, patience: float, everywhere: bool) -> None:
        super().__init__()
        self._parent, self._doing, self._everywhere = parent, doing, everywhere
        _waits_began.append(time.monotonic())
        QTimer.singleShot(0, _waits_began.clear)
        self._due = _waits_began[0] + patience * _patience_in(parent.window()) * PATIENCE_SECONDS
        self._steps: int | None = None
        self.dialog: QProgressDialog | None = None

    def check(self, fraction_done: float | None = None) -> None:
        if fraction_done is not None:
            self._steps = round(_BAR_STEPS * fraction_done)
        if time.monotonic() >= self._due and not self.cancelled:
            self._show()
            self._due = time.monotonic() + _FRAME_SECONDS
        super().check()

    def _show(self) -> None:
        self.dialog = self.dialog or self._open()
        self.dialog.setMaximum(0 if self._steps is None else _BAR_STEPS)
        self.dialog.setValue(self._steps or 0)
        QApplication.processEvents()

    def _open(self) -> QProgressDialog:
        dialog = QProgressDialog(self._doing, _("Cancel"), 0, 0, self._parent)
        dialog.setWindowTitle("pgmstudio")
        modal = Qt.WindowModality
        dialog.setWindowModality(modal.ApplicationModal if self._everywhere else modal.WindowModal)
        dialog.setBar(QProgressBar(textVisible=False))
        dialog.setAutoReset(False)
        dialog.canceled.connect(self.cancel)
        dialog.show()
        return dialog


@contextmanager
def progress(
    parent: QWidget, doing: str, patience: float = 1, everywhere: bool = False
) -> Iterator[_Shown]:
    """For work on the window's thread, as painting is. Its checks keep the window alive.

    `patience` is a share of the usual time without a dialog. That may be over windows `everywhere`.
    """
    watch = _Shown(parent, doing, patience, everywhere)
    try:
        yield watch
    finally:
        if watch.dialog:
            watch.dialog.reset()
            watch.dialog.hide()
            watch.dialog.deleteLater()


def _ends(future: futures.Future[Any], seconds: float | None) -> bool:
    with resting():
        return bool(futures.wait([future], seconds).done)


def awaited(watch: Watch, work: Callable[[Watch], _Result], writes: bool = False) -> _Result:
    """For work with long stretches between its checks: it runs on another thread.

    Cancel leaves it behind at once, unless it `writes` a file and may have done so.
    """
    done: float | None = None

    def note(fraction: float) -> None:
        nonlocal done
        done = fraction

    own, pool = Polite(note), futures.ThreadPoolExecutor(1)
    future = pool.submit(outcome_of, work, own)
    pool.shutdown(wait=False)
    try:
        while not _ends(future, _FRAME_SECONDS / 6):
            watch.check(done)
    except Cancelled:
        own.cancel()
        if not writes:
            raise
        _ends(future, None)
    if isinstance(outcome := future.result(), Error):
        raise outcome
    return outcome


def waited_for(
    parent: QWidget,
    doing: str,
    work: Callable[[Watch], _Result],
    patience: float = 1,
) -> _Result:
    with progress(parent, doing, patience) as watch:
        result = awaited(watch, work)
        if watch.dialog:
            QApplication.processEvents()  # Showing the result will take a while too.
            watch.check()
        return result
