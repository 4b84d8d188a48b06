import time

import pytest
from PySide6.QtCore import QObject
from shiboken6 import delete

import pgmstudio as pgm
from pgmstudio.gui import pacing


@pytest.fixture
def hurried(monkeypatch):
    return lambda: monkeypatch.setattr(pacing, "STRETCH_SECONDS", -1)


def test_stages_pause_and_painting_waits_for_the_last(qapp, hurried):
    def work():
        for number in range(3):
            done.append(number)
            yield

    hurried()
    done, stages = [], pacing.Stages(qapp)
    painting = pacing.Painting(qapp, stages)
    stages.start(work())
    painting.ask(lambda: done.append("paint"))
    assert done == [0]
    while pacing.work_waits():
        qapp.processEvents()
    assert done == [0, 1, 2, "paint"]


def test_painting_is_not_put_off_after_little_work(qapp, monkeypatch):
    monkeypatch.setattr(pacing, "STRETCH_SECONDS", 60)
    done = []
    pacing.Painting(qapp, pacing.Stages(qapp)).ask(lambda: done.append("paint"))
    assert done == ["paint"]


def test_a_change_of_look_that_is_interrupted_ends_as_one_made_at_once(user, hurried):
    user.show(pgm.example("asia"))
    preferences, pictures = user.studio.preferences, []
    for paused in (False, True):
        preferences.choose(theme="light", digits=3)
        user.settle()
        if paused:
            hurried()
        preferences.choose(theme="dark")
        assert preferences.restyling.busy is paused
        preferences.choose(digits=4)
        user.settle()
        pictures.append(user.window.query.panel.grab().toImage())
    assert pictures[0] == pictures[1]


def test_a_graph_that_was_fitted_is_so_again_in_larger_type(user, hurried):
    user.show(pgm.example("asia"))
    hurried()
    user.studio.preferences.choose(type_size=17)
    user.settle()
    zoom = user.canvas.camera.zoom
    user.canvas.fit(animate=False)
    assert user.canvas.camera.zoom == pytest.approx(zoom)


def test_work_that_was_put_off_is_forgotten_with_its_owner(qapp):
    done, owner = [], QObject()
    pacing.after_input(owner, lambda: done.append("gone"))
    pacing.after_input(qapp, lambda: done.append("kept"))
    delete(owner)
    assert pacing.work_waits() and not done
    while pacing.work_waits():
        qapp.processEvents()
    assert done == ["kept"]


def test_work_that_was_put_off_lets_a_turn_pass_after_other_long_work(qapp, monkeypatch):
    done, clock = [], [0.0]
    monkeypatch.setattr(pacing, "STRETCH_SECONDS", 0.5)
    monkeypatch.setattr(pacing.time, "thread_time", lambda: clock[0])
    pacing.after_input(qapp, lambda: done.append("painted"))
    clock[0] += 1
    time.sleep(0.005)
    qapp.processEvents()
    assert not done
    while pacing.work_waits():
        clock[0] += 1  # It is not put off for ever, though.
        qapp.processEvents()
    assert done == ["painted"]
