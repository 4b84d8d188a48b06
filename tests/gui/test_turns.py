import threading

from pgmstudio.gui import turns


def checking(monkeypatch):
    monkeypatch.setattr(turns, "_WORKERS_TURN_SECONDS", -1)
    worker = threading.Thread(target=turns.Polite(lambda _done: None).check)
    worker.start()
    return worker


def test_a_worker_waits_until_the_windows_turn_ends(monkeypatch):
    monkeypatch.setattr(turns, "_WINDOWS_TURN_SECONDS", 60)
    with turns.windows_turn():
        worker = checking(monkeypatch)
        worker.join(0.05)
        assert worker.is_alive()
    worker.join(20)
    assert not worker.is_alive()


def test_the_window_can_wait_for_a_worker_in_its_own_turn(monkeypatch):
    with turns.windows_turn():
        worker = checking(monkeypatch)
        worker.join(20)
        assert not worker.is_alive()


def test_painting_waits_for_the_next_pass_only_after_a_long_turn(qapp, monkeypatch):
    painted = []
    monkeypatch.setattr(turns, "_LONG_TURN_SECONDS", -1)
    with turns.windows_turn():
        pass
    turns.paint_in_turn(qapp, lambda: painted.append("late"))
    assert not painted
    qapp.processEvents()
    turns.paint_in_turn(qapp, lambda: painted.append("at once"))
    assert painted == ["late", "at once"]
