"""Times reading a CSV file and fitting tables beside pyAgrum, then a million rows in the window.

python benchmarks/data.py

Both sides start from the file with imports warm, and take turns. pyAgrum runs on one thread and as
it comes, and the faster median counts: where cores are shared, its threads can slow it.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from timing import drop_mark, markdown_table, milliseconds, timed, times_as_fast, unpacked

import pgmstudio as pgm

RUNS = {"alarm": 41, "andes": 9}


def compare(file: Path, runs: int) -> tuple[float, float]:
    import pyagrum

    model, network, cases = pgm.load(file), pyagrum.loadBN(str(file)), file.with_suffix(".csv")
    pgm.save_data(pgm.sample_data(model, 20_000), cases)
    drop_mark(cases)

    def theirs(threads: int) -> object:
        learner = pyagrum.BNLearner(str(cases), network)
        learner.setNumberOfThreads(threads)
        learner.useSmoothingPrior(1)
        return learner.learnParameters(network.dag())

    times = []
    for _run in range(runs + 1):
        ours, fitted = timed(lambda: pgm.fit(model, cases, pseudo_count=1))
        other, learnt = timed(theirs, 1)
        times.append((ours, other, timed(theirs, pyagrum.getNumberOfThreads())[0]))
    for factor in fitted.factors:
        table = learnt.cpt(factor.scope[-1]).reorganize(list(factor.scope[::-1]))
        assert np.allclose(table.toarray(), factor.values)
    ours, *others = (statistics.median(each) for each in zip(*times[1:], strict=True))
    return ours, min(others)


def in_the_window(file: Path, cases: Path) -> None:
    """In a process of its own, so that the peak of memory is its own."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    from pgmstudio.gui.application import make_application
    from pgmstudio.gui.preferences import Preferences
    from pgmstudio.gui.settings import Settings
    from pgmstudio.gui.window import Window

    application = make_application()
    window = Window(Preferences(Settings()), file.parent)
    window.resize(1366, 768)
    window.show()
    session = window.studio.session
    window.files.open(file)
    while not window.studio.answers.beliefs:
        application.processEvents()
    topic, pauses, start = window.shown_data(), [], time.perf_counter()
    topic.open(cases)
    while not session.source.data or window.studio.data.job.busy:
        pauses.append(timed(application.processEvents)[0])
        time.sleep(0.005)
    loading = time.perf_counter() - start
    fitting = timed(lambda: pgm.fit(session.source, window.studio.data.require()))[0]
    application.processEvents()
    bar, frames = topic.table.verticalScrollBar(), []
    for row in range(0, bar.maximum(), 9973):
        bar.setValue(row)
        frames.append(timed(topic.table.viewport().repaint)[0])
    saving = timed(pgm.save, session.source, file.with_suffix(".pgms"))[0]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"A million rows ({cases.stat().st_size / 1e6:.0f} MB): loaded in {loading:.1f} s, with "
        f"the window held for {milliseconds(max(pauses))} ms at most; fitted in {fitting:.2f} s; "
        f"{milliseconds(statistics.median(frames))} ms a frame of scrolling; saved in "
        f"{saving:.1f} s as {file.with_suffix('.pgms').stat().st_size / 1e6:.0f} MB; "
        f"{peak:.0f} MiB at the peak."
    )
    window.files.autosave.discard()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = []
        for name, runs in RUNS.items():
            file = unpacked(name, folder)
            ours, theirs = compare(file, runs)
            rows.append([name, *map(milliseconds, (ours, theirs)), times_as_fast(theirs / ours)])
        print(markdown_table(["20,000 rows", "Ours, ms", "pyAgrum, ms", "Ratio"], rows), flush=True)
        alarm, cases = Path(folder) / "alarm.bif", Path(folder) / "million.csv"
        pgm.save_data(pgm.sample_data(pgm.load(alarm), 1_000_000), cases)
        subprocess.run([sys.executable, __file__, alarm, cases], check=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        in_the_window(*map(Path, sys.argv[1:]))
    else:
        main()
