"""What topics do while they are hidden, restyled, or left behind by another document."""

import gc
import threading
import weakref
from dataclasses import replace

import pytest

import pgmstudio as pgm
from pgmstudio.gui import session
from pgmstudio.gui.activities import walkthrough
from pgmstudio.gui.activities.steps.methods import cluster_graph
from pgmstudio.model.selection import Selection


def test_selecting_a_clique_builds_no_cluster_graph(user, monkeypatch):
    steps = user.example("asia").window.steps
    steps.switch.choose("junction-tree")
    user.window.show_activity("steps")
    user.settle()
    steps.player.finish()
    built, usual = [], cluster_graph.of_clusters
    monkeypatch.setattr(cluster_graph, "of_clusters", lambda d: built.append(d) or usual(d))
    user.session.select(Selection((-1,)))
    assert steps.page == "details" and not built


def play(user, activity, topic, algorithm=None):
    """To the second step, with every page seen."""
    user.window.show_topic(activity, topic)
    shown = user.window.topic()
    if algorithm:
        shown.algorithms()[algorithm]()
    user.settle()
    shown.player.seek(2)
    for page in ("details", "step"):
        shown.tabs.choose(page)
        user.settle()
    return shown


@pytest.mark.parametrize(
    "place",
    [
        ("steps", "model", "belief-propagation"),
        ("steps", "model", "elimination"),
        ("steps", "model", "junction-tree"),
        ("sample", "samplers"),
        ("sample", "search"),
        ("learn", "em"),
    ],
    ids=lambda place: place[-1],
)
def test_a_run_is_freed_when_another_document_is_opened(user, place):
    asia = pgm.example("asia")
    user.show(replace(asia, data=pgm.sample_data(asia, 20)))
    story = play(user, *place).story
    run = weakref.ref(story.narrator.trace if place[0] == "steps" else story)
    del story
    user.example("burglary")
    gc.collect()
    assert run() is None


def test_a_worker_frees_a_large_models_run(user, monkeypatch, qtbot):
    monkeypatch.setattr(session, "MOST_VARIABLES_AT_ONCE", 6)
    threads = []
    story = play(user.example("asia"), "steps", "model").story
    weakref.finalize(story, lambda: threads.append(threading.current_thread()))
    del story
    user.example("burglary")
    qtbot.waitUntil(lambda: bool(threads), timeout=60_000)
    assert threads != [threading.main_thread()]


def test_no_worker_is_started_to_free_a_small_run(user, monkeypatch):
    handed = []
    monkeypatch.setattr(walkthrough, "let_go_later", lambda _owner, run: handed.append(run))
    steps = play(user.example("asia"), "steps", "model")
    steps.restart()
    user.settle()
    assert steps.story and not handed
