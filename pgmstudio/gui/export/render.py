"""Exports without a display, from a window that is never shown."""

import gc
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from pgmstudio.formats.atomic import write_atomically
from pgmstudio.graphs.layout import placed
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.export.request import Request
from pgmstudio.gui.export.subjects import SUBJECTS, Subject, run_of
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.shield import shield_overrides
from pgmstudio.gui.views import VIEWS
from pgmstudio.gui.widgets.player import Player
from pgmstudio.gui.window import Window
from pgmstudio.i18n import _
from pgmstudio.inference.options import require_known
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error, ImpossibleEvidence
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import UNWATCHED


@contextmanager
def _hidden_window(theme: str) -> Iterator[Window]:
    """It has settings of its own, so the user's neither affect it nor are changed."""
    shield_overrides()
    if QApplication.instance() is None:
        QApplication(["pgmstudio"])
    # A collection that began in a worker would destroy Qt objects on the wrong thread.
    collecting = gc.isenabled()
    gc.disable()
    with tempfile.TemporaryDirectory() as folder:
        preferences = Preferences(Settings())
        preferences.choose(theme=theme, motion=False)
        window = Window(preferences, Path(folder))
        preferences.setParent(window)
        try:
            yield window
        finally:
            window.studio.session.history.blockSignals(True)
            for job in window.findChildren(Job):
                job.drop()
                job.wait()
            window.deleteLater()
            QApplication.sendPostedEvents(window, QEvent.Type.DeferredDelete)
            if collecting:
                gc.enable()


def _settle(window: Window) -> None:
    while busy := [job for job in window.findChildren(Job) if job.busy]:
        busy[0].wait(0.02)
        QApplication.processEvents()


def _one_of(choice: str, choices: Collection[str]) -> str:
    require_known(choice, list(choices))
    return choice


def _select(window: Window, names: Collection[str]) -> None:
    model = window.studio.session.model
    keys = {factor.name: factor.id for factor in model.factors if factor.name}
    keys |= {name: variable.id for name, variable in model.variables.items()}
    window.studio.session.select(Selection(tuple(keys[_one_of(name, keys)] for name in names)))


def _choose_view(window: Window, view: str) -> None:
    views = window.studio.views
    views.choose(_one_of(view, [key for key in VIEWS if views.title(key)]))
    _settle(window)
    if views.chosen != view:
        raise Error(window.studio.canvas.accessibleDescription())


def _runs(window: Window) -> Iterator[tuple[str, str, str, Callable[[], object]]]:
    """Each run's name, activity, topic and chooser. A topic with only one lends it its own name."""
    for activity, group in window.activities.items():
        if activity not in ("query", "independence"):
            for key in group.offered:
                topic = group.topics[key]
                alone = {key: topic.refresh} if topic.shown_player() else {}
                for name, choose in (topic.algorithms() or alone).items():
                    yield name, activity, key, choose


def _choose_algorithm(window: Window, wanted: str | None) -> None:
    if wanted is None:
        if window.querying.active:
            window.show_activity("steps")
        return
    names = []
    for name, activity, topic, choose in _runs(window):
        if name == wanted:
            window.show_topic(activity, topic)
            choose()
            return
        names.append(name)
    _one_of(wanted, dict.fromkeys(names))


def _choose_arithmetic(window: Window, wanted: str) -> None:
    arithmetics = {each.name.lower().replace("_", "-"): each for each in Arithmetic}
    arithmetic, steps = arithmetics[_one_of(wanted, arithmetics)], window.steps
    if arithmetic is not Arithmetic.SUM_PRODUCT:
        if not (steps.active and steps.method.multiplies_tables):
            raise Error(_("This algorithm has no choice of arithmetic."))
        steps.arithmetic.choose(arithmetic)


def _player(window: Window) -> Player:
    """Or an error with the reason that the panel gives for having no run."""
    _settle(window)
    topics = (each.topic for each in window.activities.values() if each.active)
    for topic in topics:
        if topic.shown_run() is None and (obstacle := topic.panel.findChild(Obstacle)):
            raise Error(obstacle.reason.text())
    return window.shown_run().player


def _start_run(window: Window, request: Request) -> range:
    _choose_algorithm(window, request.algorithm)
    _choose_arithmetic(window, request.arithmetic)
    player = _player(window)
    count = player.length
    first, last, step = (
        count if number is None else number
        for number in (request.first, request.last, request.step)
    )
    if not (first <= last <= count and step <= count):
        raise Error(_("The run's steps go from 0 to {count}.").format(count=count))
    player.seek(step)
    return range(first, last + 1)


def _content(request: Request) -> str:
    """Unless told, the first subject that can be written to such a file."""
    suffix = request.target.suffix.lower()
    whole_run = request.algorithm and request.step is None
    likely = ("run", "picture") if whole_run else ("picture", "run")
    keys = [_one_of(request.content, SUBJECTS)] if request.content else [*likely, "marginals"]
    endings = [s for key in keys for each in SUBJECTS[key].types for s in each.suffixes]
    _one_of(suffix, dict.fromkeys(endings))
    return next(key for key in keys if SUBJECTS[key].type_of(suffix))


def render(document: Document, request: Request) -> None:
    content = _content(request)
    subject: Subject[Any] = SUBJECTS[content]
    if request.nodes:
        circles = request.nodes == "circles"
        style = replace(document.style, circles=circles, circles_in_steps=circles)
        document = replace(document, style=style)
    with _hidden_window(request.theme) as window:
        window.studio.session.open(placed(document))
        _settle(window)
        if isinstance(window.studio.answers.error, ImpossibleEvidence):
            raise window.studio.answers.error
        _choose_view(window, request.view)
        if content == "run":
            subject = run_of(_start_run(window, request))
        elif content == "picture" and (request.algorithm or request.step is not None):
            _start_run(window, request)
        else:
            _select(window, request.select)
        _settle(window)
        file_type = subject.type_of(request.target.suffix)
        assert file_type is not None
        data = file_type.write(subject.take(window, UNWATCHED), UNWATCHED)
    write_atomically(request.target, data)
