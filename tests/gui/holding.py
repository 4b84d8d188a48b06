"""Holding a worker, to see what the window does meanwhile."""

import threading
from contextlib import contextmanager

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from pgmstudio.gui import waiting
from tests.gui.driver import LEFT


@contextmanager
def held(owner, name):
    """Calls on a worker wait until the block ends, or the event is set."""
    may_go, usual = threading.Event(), getattr(owner, name)

    def slowly(*arguments):
        assert threading.current_thread() is not threading.main_thread() and may_go.wait(20)
        return usual(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(owner, name, slowly)
        try:
            yield may_go
        finally:
            may_go.set()


@contextmanager
def at_progress(act):
    """Does `act` with the dialog of progress, which must appear."""
    seen = []

    def look():
        if not seen and (dialog := QApplication.activeModalWidget()):
            seen.append(dialog)
            act(dialog)

    timer = QTimer(interval=0, timeout=look)
    timer.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(waiting, "PATIENCE_SECONDS", 0)
        yield
    timer.stop()
    assert seen


def cancel(dialog):
    QTest.mouseClick(dialog.findChild(QPushButton), LEFT)
