"""Times the canvas on a short sequence and on long ones, in milliseconds.

    python benchmarks/scrolling.py

It needs no display. Each figure is the window's own work, until its picture is painted.
"""

import random
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication
from timing import markdown_table, milliseconds
from window import User

from pgmstudio.inference.sequences.simulation import simulated
from pgmstudio.model.dynamic import blank_hmm
from pgmstudio.model.slice_edits import with_length
from pgmstudio.model.style import Style

LENGTHS = (400, 10_000, 1_000_000)


def spans(user: User, act: Callable[[], object], times: int) -> list[float]:
    user.settle()
    found = []
    for _turn in range(times):
        start = time.perf_counter()
        act()
        QApplication.processEvents()
        found.append(time.perf_counter() - start)
    return found


def measure(user: User, length: int) -> list[str]:
    source = simulated(with_length(blank_hmm(), length), seed=1)
    user.studio.session.open(replace(source, style=Style(unrolled=True)))
    canvas, places = user.canvas, random.Random(0)
    pans = spans(user, lambda: canvas.pan(QPointF(-80, 0)), 800)
    jumps = spans(user, lambda: canvas.show_slice(places.randrange(length)), 30)
    times = (
        statistics.median(pans),
        statistics.quantiles(pans, n=100)[-1],
        statistics.median(jumps),
    )
    return [f"{length:,}", str(len(canvas.figure.items)), *map(milliseconds, times)]


def main() -> None:
    QApplication([]).setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        user = User(Path(folder), time.perf_counter)
        rows = [measure(user, length) for length in LENGTHS]
        heading = ["Slices", "Nodes built", "Pan, median", "Pan, 99th percentile", "Jump, median"]
        print(markdown_table(heading, rows))
        user.window.close()


if __name__ == "__main__":
    main()
