"""What topics do while they are hidden, restyled, or left behind by another document."""

import gc
import threading
import weakref
from dataclasses import replace

import pytest

import pgmstudio as pgm
from pgmstudio.explain.text import Tone
from pgmstudio.gui import session
from pgmstudio.gui.activities import walkthrough
from pgmstudio.gui.activities.steps.methods import cluster_graph
from pgmstudio.gui.jobs import Job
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
def test_a_run_is_freed_when_another_document_is_opened(user, qtbot, place):
    asia = pgm.example("asia")
    user.show(replace(asia, data=pgm.sample_data(asia, 20)))
    story = play(user, *place).story
    run = weakref.ref(story.narrator.trace if place[0] == "steps" else story)
    del story
    user.example("burglary")
    qtbot.waitUntil(lambda: gc.collect() >= 0 and run() is None, timeout=60_000)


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


def is_in_plain_ink(user, formula):
    return user.studio.preferences.theme.tones[Tone.PLAIN].name() in formula.text()


def test_a_statement_of_independence_follows_the_theme(user):
    user.example("asia").window.show_activity("independence")
    topic, (x, y, *_rest) = user.window.independence, user.model.variable_by_id
    topic.pick(xs=(x,), ys=(y,))
    user.settle()
    user.studio.preferences.choose(theme="dark")
    assert is_in_plain_ink(user, topic.panel.statement)


def test_a_change_of_theme_computes_nothing_again(user):
    asia, window = pgm.example("asia"), user.window
    user.show(replace(asia, data=pgm.sample_data(asia, 20)))

    def restyles_at_once(theme, owner, formula):
        user.settle()
        user.studio.preferences.choose(theme=theme)
        waits = any(job.busy and job.description for job in owner.findChildren(Job))
        return not waits and is_in_plain_ink(user, formula)

    window.query.tabs.choose("model")
    assert restyles_at_once("dark", window.query.model, window.query.model.formula)
    window.show_topic("learn", "scores")
    scores = window.topic()
    assert restyles_at_once("light", scores, scores.headline)
    before = scores.headline.text()
    user.studio.preferences.choose(digits=5)
    user.settle()
    assert scores.headline.text() != before


def test_a_scene_is_recalled_whole_after_a_quantity_was_unticked(user):
    user.example("asia").window.show_topic("sample", "samplers")
    samplers, lesson = user.window.topic(), user.window.teaching.lesson
    user.press("Run")
    samplers.run_page.views.choose("expectation")
    for _tick_then_untick in range(2):
        user.tick(samplers.run_page.quantity.over, 0)
    lesson.add()
    lesson.show(0)
    while lesson.recall.under_way:
        user.settle()
    assert not lesson.lapses


def test_a_starting_q_that_is_still_being_typed_is_taken_with_other_input(user):
    steps = user.example("misconception").window.steps
    steps.switch.choose("mean-field")
    user.window.show_activity("steps")
    user.settle()
    user.pick(steps.method.start_picker, "typed by you")
    name = next(iter(user.model.variables))
    steps.method.typed.insert(f"{name}=0.9,0.1")
    user.session.finishing_input.emit()
    user.settle()
    assert steps.narrator.trace.beliefs_at(0)[name] == pytest.approx([0.9, 0.1])
