from pgmstudio.model import watch


def test_work_pauses_for_other_threads_only_if_it_is_watched(monkeypatch):
    pauses = []
    monkeypatch.setattr(watch, "_TURN_SECONDS", -1)
    monkeypatch.setattr(watch.time, "sleep", pauses.append)
    watch.Watch().check(0.5)
    assert not pauses
    watch.Watch(print).part().check()
    assert len(pauses) == 1
