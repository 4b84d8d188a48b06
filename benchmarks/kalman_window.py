"""Times the window's state-space topics on runs of growing length.

    python benchmarks/kalman_window.py

"Blocked" is the time until the window can respond again, and "done" until all is on screen.
"""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication
from timing import markdown_table, milliseconds, timed
from window import User

import pgmstudio as pgm
from pgmstudio.gui.activities.kalman.query import KalmanQuery
from pgmstudio.gui.activities.kalman.steps import KalmanSteps
from pgmstudio.inference.kalman.solving import simulated
from pgmstudio.inference.templates import built
from pgmstudio.model.state_space import Kalman


def response(app: User, acts: Iterable[Callable[[], object]]) -> str:
    blocked, done = [], []
    for act in acts:
        start = time.perf_counter()
        blocked.append(timed(act)[0])
        app.settle()
        done.append(time.perf_counter() - start)
    return " / ".join(milliseconds(statistics.median(each)) for each in (blocked, done))


def measure(app: User, length: int) -> list[str]:
    tracking = pgm.example("kalman-tracking").template
    assert isinstance(tracking, Kalman)
    app.studio.session.open(built(simulated(replace(tracking, length=length), 1)))
    app.settle()
    query = app.window.querying.topics["kalman"]
    assert isinstance(query, KalmanQuery)
    edits = [partial(query.editor.change, "R", "R", ((r, 0), (0, r))) for r in (3, 5, 4)]
    moves = [partial(query.step.setValue, length * share // 7) for share in range(1, 6)]
    row = [f"{length:,}", response(app, edits), response(app, moves)]
    assert query.readings and app.studio.answers.gaussian
    step, beliefs = query.step.value(), app.studio.answers.gaussian.beliefs
    drawn, whole = beliefs[f"x{step}"].mean, query.readings.run.smoothed.means[step - 1]
    assert drawn is not None and abs(drawn - whole).max() < 1e-5
    app.window.show_activity("steps")
    app.settle()
    steps = app.window.stepping.topics["kalman"]
    assert isinstance(steps, KalmanSteps)
    steps.player.seek(2 * length)
    app.settle()
    return [*row, response(app, [partial(steps.player.step, 1)] * 12)]


def main() -> None:
    QApplication([]).setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        app = User(Path(folder), time.perf_counter)
        rows = [measure(app, length) for length in (1_000, 100_000, 1_000_000)]
    print("Milliseconds, blocked / done, with 4 states and 2 measurements\n")
    print(markdown_table(["Steps", "Edit R", "Move the stretch", "One move of the player"], rows))


if __name__ == "__main__":
    main()
