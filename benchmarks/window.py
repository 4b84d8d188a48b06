"""Times the window's actions: the longest hold of its thread, and the time to the painted answer.

    python benchmarks/window.py [--cpu] [--wait SECONDS] [--only WORD]... [MODEL]...

A MODEL is a public network, an example, a file, or a shape and a size such as `grid:1000`.
It needs no display: events are sent to the real window, which paints into memory.
"""

import argparse
import itertools
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QProgressDialog
from shapes import KINDS
from timing import NETWORKS, markdown_table

import pgmstudio as pgm
from pgmstudio.formats.examples import example_or_file
from pgmstudio.gui.application import make_application, make_ready
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.pacing import work_waits
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.settings import Settings
from pgmstudio.gui.window import Window
from pgmstudio.model.selection import Selection

MODELS = [
    *("burglary", "alarm", "munin", "many_states:100"),
    *("grid:1000", "tree:1000", "star:5001", "comb:10000", "tree:10000"),
]
WAIT_SECONDS, SETTLING_MILLISECONDS = 5, 1000
LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Action(NamedTuple):
    name: str
    act: Callable[[], object]
    times: int = 1


class Beat(NamedTuple):
    time: float
    work: float
    under_dialog: bool


class Hold(NamedTuple):
    """`work` is processor time: with little, the machine stalled. A dialog has Cancel."""

    seconds: float
    work: float
    under_dialog: bool


def file_of(model: str, folder: Path) -> Path:
    if (network := NETWORKS / f"{model}.bif.gz").exists():
        return network
    shape, _colon, size = model.partition(":")
    document = KINDS[shape](int(size)) if size and shape in KINDS else example_or_file(model)
    pgm.save(document, folder / "model.pgms")
    return folder / "model.pgms"


def dismiss() -> None:
    """A menu, question or refusal, but not a dialog of progress."""
    opened = QApplication.activePopupWidget() or QApplication.activeModalWidget()
    if opened and not isinstance(opened, QProgressDialog):
        opened.close()


class User:
    def __init__(self, folder: Path, clock: Callable[[], float], wait: int = WAIT_SECONDS) -> None:
        preferences = Preferences(Settings(folder / "settings.json"))
        preferences.choose(motion=False)
        self.window, self.folder, self.clock = Window(preferences, folder / "copy"), folder, clock
        self.window.resize(1366, 768)
        self.window.show()
        warming = make_ready(self.window)
        while warming.is_alive():
            QApplication.processEvents()
            warming.join(0.01)
        QTest.qWait(SETTLING_MILLISECONDS)
        self.studio, self.canvas = self.window.studio, self.window.studio.canvas
        # A timer that should fire every millisecond is late by as long as the window is held.
        self._beats: list[Beat] = []
        self._heart = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(self._beat)
        self._heart.start()
        # Work that shows its progress may take as long as it needs, but is not waited for.
        self._patience = QTimer(interval=1000 * wait)
        self._patience.timeout.connect(self._give_up)
        self._dismissing = QTimer(interval=20)
        self._dismissing.timeout.connect(dismiss)
        self._dismissing.start()

    def _beat(self) -> None:
        under_dialog = isinstance(QApplication.activeModalWidget(), QProgressDialog)
        self._beats.append(Beat(self.clock(), time.process_time(), under_dialog))

    def holds(self) -> Iterator[Hold]:
        """Those of the last action."""
        for a, b in itertools.pairwise(self._beats):
            yield Hold(b.time - a.time, b.work - a.work, a.under_dialog and b.under_dialog)

    def _give_up(self) -> None:
        self.studio.status.cancel_work()
        for job in self._jobs():
            job.drop()
        for dialog in self.window.findChildren(QProgressDialog):
            dialog.canceled.emit()

    def _wait(self, matters: Callable[[Job], object]) -> None:
        self._patience.start()
        QApplication.processEvents()
        while jobs := [job for job in self._jobs() if job.busy and matters(job)]:
            while any(job.busy for job in jobs):
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            QApplication.processEvents()
        while self.studio.preferences.restyling.busy or work_waits():
            QApplication.processEvents()
        self._patience.stop()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def settle(self) -> None:
        self._wait(lambda _job: True)

    def _jobs(self) -> list[Job]:
        return self.window.findChildren(Job)

    def time(self, action: Action) -> tuple[float, float]:
        """The longest hold, background work included, and the median time to finish."""
        self._beats, spans = [], []
        self._beat()
        for _turn in range(action.times):
            start = self.clock()
            self._patience.start()
            action.act()
            self._wait(lambda job: job.description or job.parent() is self.canvas)
            spans.append(self.clock() - start)
            self._beat()
            self.settle()
        self._beat()
        return max(self.holds()).seconds, statistics.median(spans)

    def opening(self, path: Path) -> Iterator[Action]:
        self.studio.session.history.setClean()
        yield Action("Open", partial(self.window.files.open, path))
        yield Action("Lay out", self.studio.commands.drawing.lay_out)
        yield Action("Pan, all in view", partial(self.canvas.pan, QPointF(3, 1)), 9)

    def editing(self) -> Iterator[Action]:
        session, canvas, model = self.studio.session, self.canvas, self.studio.session.model
        hub = max(model.children, key=lambda id: len(model.children[id]))
        canvas.camera.look(canvas.figure.nodes[hub].rect.center(), QPointF(450, 330), 0.8)

        def title_of_hub() -> QPoint:
            middle = canvas.figure.nodes[hub].title_rect().center()
            return canvas.camera.to_window(middle).toPoint() - QPoint(30, 0)

        title = title_of_hub()
        yield Action("Pan, close up", partial(canvas.pan, QPointF(0.2, 0)), 9)
        yield Action("Zoom", partial(canvas.zoom, 0.999), 9)
        click = partial(QTest.mouseClick, canvas, LEFT, PLAIN)
        yield Action("Click a state", partial(click, title + QPoint(0, 20)), 6)
        QTest.mousePress(canvas, LEFT, PLAIN, title)
        places = (title + QPoint(far, 30) for far in itertools.count(9))
        yield Action("Drag a node", lambda: QTest.mouseMove(canvas, next(places)), 9)
        yield Action("Drop it", partial(QTest.mouseRelease, canvas, LEFT, PLAIN, title))
        table = self.window.query.inspector.editor.table
        session.select(Selection((hub,)))
        yield Action("Edit a table", lambda: table.setData(table.index(0, table.first_value), ".3"))
        leaves = [id for id, children in model.children.items() if not children]
        first = leaves[0] if leaves[1:] else next(iter(model.variable_by_id))
        yield Action("New edge", partial(self.studio.commands.drawing.join, [first], leaves[-1]))
        yield Action("Undo", session.undo)
        yield Action("Select all", self.studio.commands.select_all)
        title = title_of_hub()
        QTest.mousePress(canvas, LEFT, PLAIN, title)
        yield Action("Drag all", lambda: QTest.mouseMove(canvas, next(places)), 3)
        yield Action("Drop them", partial(QTest.mouseRelease, canvas, LEFT, PLAIN, title))
        session.select(Selection())

    def switching(self) -> Iterator[Action]:
        window, views = self.window, self.studio.views
        for key in ("moral", "factor", "forney", "clique-tree", "graph"):
            yield Action(f"View: {views.title(key)}", partial(views.choose, key))
        for key in ("independence", "sample", "learn"):
            yield Action(window.activities[key].title, partial(window.show_activity, key))

    def stepping(self) -> Iterator[Action]:
        steps, rng = self.window.steps, random.Random(0)
        player = steps.player

        def begin(key: str) -> None:
            steps.switch.choose(key)
            self.window.show_activity("steps")

        for key in ("belief-propagation", "elimination", "junction-tree"):
            title = steps.methods[key].title
            yield Action(f"{title}: begin", partial(begin, key))
            yield Action(f"{title}: seek", lambda: player.seek(rng.randint(0, player.length)), 2)
            yield Action(f"{title}: step", partial(player.step, 1), 3)
        yield Action("Query", partial(self.window.show_activity, "query"))

    def writing(self) -> Iterator[Action]:
        files = self.window.files

        def write(command: str, name: str) -> None:
            files.choose_target = lambda *_asked: self.folder / name
            self.window.menus.by_id[command].trigger()

        yield Action("Autosave", files.autosave.write)
        yield Action("Save", partial(write, "save-as", "saved.pgms"))
        yield Action("Export a PNG", partial(write, "export-picture", "picture.png"))
        yield Action("Export an SVG", partial(write, "export-picture", "picture.svg"))
        yield Action("Export marginals", partial(write, "export-marginals", "marginals.csv"))

    def measure(self, model: str, only: list[str]) -> dict[str, str]:
        opening = self.opening(file_of(model, self.folder))
        parts = opening, self.editing(), self.switching(), self.stepping(), self.writing()
        cells = {}
        for action in itertools.chain(*parts):
            if action.name == "Open" or any(word in action.name for word in only):
                hold, finish = self.time(action)
                cells[action.name] = f"{1000 * hold:,.0f} / {1000 * finish:,.0f}"
        return cells


@contextmanager
def sitting(usual_models: list[str]) -> Iterator[tuple[User, list[str], list[str]]]:
    """A user at a new window, with the models and the words that the command line names."""
    parser = argparse.ArgumentParser()
    parser.add_argument("models", nargs="*", default=usual_models)
    parser.add_argument("--only", action="append", help="the actions with this word")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    parser.add_argument("--wait", type=int, default=WAIT_SECONDS, help="seconds until Cancel")
    asked = parser.parse_args()
    make_application()
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder), time.process_time if asked.cpu else time.perf_counter, asked.wait)
        yield user, asked.models, asked.only or [""]
        user.studio.session.history.setClean()
        user.window.close()
        user.studio.preferences.settings.finish_writing()


def main() -> None:
    with sitting(MODELS) as (user, models, only):
        # The first also builds the panels.
        columns = [user.measure(model, only) for model in ["asia", *models]]
    rows = [[name, *(column.get(name, "") for column in columns)] for name in columns[0]]
    print(markdown_table(["Longest hold / finished, ms", "asia, first use", *models], rows))


if __name__ == "__main__":
    main()
