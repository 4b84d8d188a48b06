"""Times start-up beside an empty PySide6 window, each in a new process.

    python benchmarks/startup.py [--cpu] [REPEATS]

Windows paint into memory unless QT_QPA_PLATFORM names a display's platform, such as xcb.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from timing import markdown_table, milliseconds

# Ends the process as soon as a window has painted what `shown` asks for.
_WATCH = """
import os, sys
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QMainWindow

class Watch(QObject):
    def eventFilter(self, window, event):
        if event.type() in (QEvent.Type.Expose, QEvent.Type.UpdateRequest) and shown():
            window.event(event)
            os._exit(0)
        return False

def run(*_application, usual=QApplication.exec):
    global window
    [window] = (w for w in QApplication.topLevelWidgets() if isinstance(w, QMainWindow))
    for part in (window, window.windowHandle()):
        part.installEventFilter(Watch(window))
    return usual()

QApplication.exec = run
shown = lambda: window.windowHandle().isExposed()
"""
_EMPTY = _WATCH + "a = QApplication([]); w = QMainWindow(); w.resize(1366, 768); w.show(); a.exec()"
_COMMAND = "import sys; from pgmstudio.cli import main; sys.exit(main(sys.argv[1:]))"
# The command imports these before Qt, which slows every import that follows it.
_OURS = "import gc; gc.set_threshold(100_000); import pgmstudio.cli.opening\n" + _WATCH
_BARS = _OURS + "shown = lambda: window.has_model() and window.studio.canvas.marks.beliefs\n"

CASES = {
    "An empty PySide6 window": [_EMPTY],
    "`pgmstudio`, to the window": [_OURS + _COMMAND],
    "`pgmstudio asia`, to the bars": [_BARS + _COMMAND, "asia"],
    "`pgmstudio --help`": [_COMMAND, "--help"],
    "`pgmstudio query asia`": [_COMMAND, "query", "asia"],
}
FIRST_RUN = "`pgmstudio asia` after installing, to the bars"


def seconds(
    case: list[str], folder: Path, clock: Callable[[], float], kernels: str = "warm"
) -> float:
    """Byte code is kept, as it is in an installation."""
    environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "PYTHONDONTWRITEBYTECODE": ""}
    environment |= dict.fromkeys(["XDG_CONFIG_HOME", "XDG_DATA_HOME"], str(folder))
    environment["NUMBA_CACHE_DIR"] = str(folder / kernels)
    start = clock()
    subprocess.run([sys.executable, "-c", *case], env=environment, check=True, capture_output=True)
    return clock() - start


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("repeats", nargs="?", type=int, default=5)
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    asked = parser.parse_args()
    clock = (lambda: sum(os.times()[2:4])) if asked.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as name:
        folder, bars = Path(name), CASES["`pgmstudio asia`, to the bars"]
        (folder / "pgmstudio").mkdir()
        (folder / "pgmstudio" / "pgmstudio.ini").write_text("[General]\ntoured=true\n")
        seconds(bars, folder, clock)
        rounds = [
            [seconds(case, folder, clock) for case in CASES.values()] for _ in range(asked.repeats)
        ]
        best = dict(zip(CASES, map(min, zip(*rounds, strict=True)), strict=True))
        best[FIRST_RUN] = seconds(bars, folder, clock, "empty")
    empty = next(iter(best.values()))
    rows = [[name, milliseconds(each), f"{each / empty:.1f}"] for name, each in best.items()]
    print(markdown_table(["Start-up", "ms", "Empty windows"], rows))


if __name__ == "__main__":
    main()
