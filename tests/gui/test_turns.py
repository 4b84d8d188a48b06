import threading

import pytest

from pgmstudio.gui import turns


@pytest.fixture
def checking(qapp, monkeypatch):
    """Starts a worker that checks its watch, twice."""

    def work():
        watch = turns.Polite(lambda _done: None)
        watch.check()
        checked.set()
        watch.check()

    def start():
        worker.start()
        return worker

    qapp.processEvents()
    monkeypatch.setattr(turns, "_WORKERS_TURN_SECONDS", -1)
    worker, start.checked = threading.Thread(target=work), (checked := threading.Event())
    yield start
    with turns.resting():
        worker.join(20)


def test_a_worker_waits_until_the_window_is_done_with_its_event(qapp, checking, monkeypatch):
    monkeypatch.setattr(turns, "_WINDOWS_TURN_SECONDS", 60)
    checking()
    assert not checking.checked.wait(0.1)
    for _pass in range(2000):
        qapp.processEvents()
        if checking.checked.wait(0.01):
            break
    assert checking.checked.is_set()


def test_a_worker_does_not_wait_for_a_window_that_rests(checking, monkeypatch):
    monkeypatch.setattr(turns, "_WINDOWS_TURN_SECONDS", 60)
    worker = checking()
    with turns.resting():
        worker.join(20)
    assert not worker.is_alive()


def test_a_worker_goes_on_if_the_window_never_answers(checking):
    worker = checking()
    worker.join(20)
    assert not worker.is_alive()
