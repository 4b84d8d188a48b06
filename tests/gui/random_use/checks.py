"""What must hold whatever the user has done."""

import json
import re
from dataclasses import fields, replace

import numpy as np
from PySide6.QtWidgets import QLabel

import pgmstudio as pgm
from pgmstudio.explain.gaussians.words import belief_lines
from pgmstudio.formats import native
from pgmstudio.gui.activities.learn.structure.search import GraphSearchTopic
from pgmstudio.gui.activities.sample.samplers.activity import Samplers
from pgmstudio.gui.activities.steps.methods.two_peaks import TwoPeaksPage
from pgmstudio.gui.answers import same_question
from pgmstudio.gui.practice.topic import QuestionsTopic
from pgmstudio.gui.widgets.grid import Grid
from pgmstudio.inference import queries
from pgmstudio.inference.staging import own
from pgmstudio.inference.templates import refilled
from pgmstudio.model.ends import End
from pgmstudio.model.state_space import Estimation
from tests.gui.random_use.moves import usable

MOST_CHECKED_VARIABLES = 80


def canvas_matches_model(user):
    canvas, session = user.canvas, user.session
    if canvas.scene.preview or canvas.scene.steps or not user.window.has_model():
        return
    assert canvas.figure.document.model is session.model
    plain = not (session.source.frames or session.source.slices or user.studio.views.pinned)
    if plain and user.studio.views.chosen == "graph":
        drawn = {node.key for node in canvas.figure.diagram.nodes}
        assert set(session.model.variable_by_id) <= drawn
        assert drawn <= {*session.model.variable_by_id, *session.model.factor_by_id}


def live_numbers_are_current(user):
    """Numbers that are not greyed are those of the document as it is now."""
    window, document, marks = user.window, user.session.document, user.canvas.marks
    live = window.query.active or window.independence.active
    if marks.stale or not live or len(document.variables) > MOST_CHECKED_VARIABLES:
        return
    if user.studio.answers.method != queries.DEFAULT_METHOD:
        return
    if marks.beliefs:
        expected = queries.marginals(document.model, document.findings)
        np.testing.assert_allclose(marks.beliefs.flat, expected.flat, atol=1e-12)
    if marks.portraits and not user.session.source.template:
        source, digits = user.session.source, user.studio.preferences.choices.digits
        for variable, belief in pgm.marginals(source, source.evidence).items():
            assert marks.portraits[variable].lines == belief_lines(belief, digits)


def _untimed(text):
    return re.sub(r"[\d.,]+ m?s\b", "", text or "")


def _shown(user):
    panel, beliefs = user.window.panels, user.canvas.marks.beliefs
    models = [grid.model() for grid in usable(panel, Grid)]
    return {
        "bars": {name: np.round(beliefs[name], 9).tolist() for name in list(beliefs or ())[:20]},
        "status": user.studio.status.text,
        "labels": [_untimed(label.text()) for label in usable(panel, QLabel)],
        "cells": [
            [
                _untimed(m.index(r, c).data())
                for r in range(min(m.rowCount(), 6))
                for c in range(min(m.columnCount(), 6))
            ]
            for m in models
        ],
    }


def nothing_shown_is_stale(user, wait):
    """In any topic, working everything out again changes nothing on the screen."""
    user.window.pause()
    user.session.finishing_input.emit()
    if not (user.window.has_model() and wait()):
        return
    before, topic = _shown(user), user.window.topic()
    # A quiz would take back its hints, and the picture of two peaks moves by itself.
    if isinstance(topic, QuestionsTopic) or usable(topic.panel, TwoPeaksPage):
        return
    # A long run would begin again, at a pace that can be watched.
    if isinstance(topic, Samplers) and topic.live.request:
        assert same_question(topic.live.request.document, user.session.document)
        return
    # Refused text gives way to what is in force, and its reason goes with it.
    before["labels"] = [text for text in before["labels"] if "is not in force" not in text]
    was_hidden = user.studio.veil.is_down
    topic.refresh()
    # Revealed results are hidden again once they are marked under other choices.
    if user.studio.veil.is_down and not was_hidden:
        return
    if wait() and not any("Cancelled" in text for text in [before["status"], *before["labels"]]):
        after = _shown(user)
        # A new run at another size of type proposes another arrangement.
        if isinstance(topic, GraphSearchTopic) and topic.setup.lay_out.isChecked():
            for shown in before, after:
                shown["labels"] = [text.replace("Applied", "Proposed") for text in shown["labels"]]
        changed = {key: (before[key], after[key]) for key in before if before[key] != after[key]}
        assert not changed, f"{type(topic).__name__} was stale: {changed}"


def _parts(document):
    """Sheets compare by identity, so here they are spelt out."""
    data = document.data
    return replace(document, data=None), data and (
        replace(data, sheet=None, truth=None),
        [(column.name, [column.texts[c] for c in column.cells]) for column in data.sheet.columns],
    )


def assert_same(found, expected):
    (one, its_data), (other, data) = _parts(found), _parts(expected)
    assert its_data == data
    assert one == other, [
        (part.name, getattr(one, part.name), getattr(other, part.name))
        for part in fields(one)
        if getattr(one, part.name) != getattr(other, part.name)
    ]


def saving_and_opening_gives_the_same(user):
    source = user.session.source
    written = native.write(source)
    reopened = native.read(written.decode())
    assert json.loads(native.write(reopened)) == json.loads(written)
    # Until it is saved, the end of a filter's stretch compares by where it came from.
    if not any(isinstance(factor.kind, End) for factor in source.factors):
        assert_same(reopened, own(source))


def _unscrolled(source):
    """Which steps of a filter are drawn is saved, but like scrolling it is no step to undo."""
    if isinstance(source.template, Estimation):
        source = refilled(source, replace(source.template, first=0))
    return json.loads(native.write(source))


def _assert_written_alike(session, expected):
    found, history = _unscrolled(session.source), session.history
    parts = {key: (found.get(key), expected.get(key)) for key in found | expected}
    different = {key: pair for key, pair in parts.items() if pair[0] != pair[1]}
    steps = [history.text(step) for step in range(history.count())]
    assert not different, f"At step {history.index()} of {steps}: {str(different)[:3000]}"


def undo_restores_the_start_and_redo_the_end(user, start):
    session, history = user.session, user.session.history
    session.finishing_input.emit()
    index, steps, end = history.index(), history.count(), _unscrolled(session.source)
    history.setIndex(0)
    assert (history.index(), history.count()) == (0, steps), "Undoing made an edit."
    _assert_written_alike(session, _unscrolled(start))
    history.setIndex(index)
    _assert_written_alike(session, end)
