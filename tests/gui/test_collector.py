import gc
import weakref

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from pgmstudio.gui import collector


class Loop:
    def __init__(self):
        self.itself = self


@pytest.fixture
def tick(qapp):
    timer = collector.Collector(qapp)
    timer.stop()
    gc.collect(1)
    yield timer.tick
    timer.deleteLater()
    gc.unfreeze()
    gc.enable()


def test_young_garbage_waits_for_a_tick(tick):
    gone = [weakref.ref(Loop()) for _each in range(3000)]
    assert all(each() for each in gone)
    tick()
    assert not any(each() for each in gone)


def test_a_burst_is_frozen_until_the_user_is_away(tick, monkeypatch):
    def pause(state):
        monkeypatch.setattr(QApplication, "applicationState", lambda: state)
        for _each in range(3):
            tick()

    monkeypatch.setattr(collector, "_PAUSE_SECONDS", -1)
    burst = [Loop() for _each in range(60_000)]
    first = weakref.ref(burst[0])
    tick()
    del burst
    pause(Qt.ApplicationActive)
    assert first()
    pause(Qt.ApplicationInactive)
    assert not first()
