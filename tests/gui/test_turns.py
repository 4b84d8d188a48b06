import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pgmstudio.gui import turns
from pgmstudio.gui.jobs import outcome_of
from pgmstudio.model.watch import give_way, giving_way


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


def test_code_without_a_watch_gives_way_on_a_worker_and_is_not_cancelled(qapp, monkeypatch):
    pauses, watch = [], turns.Polite(lambda _done: None)
    monkeypatch.setattr(watch, "pause", lambda: pauses.append(None))

    def work(_watch):
        watch.cancel()
        return list(giving_way("abc"))

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(outcome_of, work, watch).result() == ["a", "b", "c"]
    give_way()
    assert len(pauses) == 1 + 3
