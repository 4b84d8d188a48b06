"""Ending the application's process at bad moments. PGMSTUDIO_KILLS is the number of kills."""

import multiprocessing
import os
import random
import subprocess
import sys
import time
from dataclasses import replace

import pytest

import pgmstudio as pgm
from pgmstudio.graphs.layout import placed
from pgmstudio.inference.staging import own
from pgmstudio.learning.drawing import sampled
from tests.gui import victim
from tests.gui.random_use.checks import assert_same
from tests.support import ROOT

KILLS = int(os.environ.get("PGMSTUDIO_KILLS", 3))
WITH_SCENES_DATA_OR_TEMPLATES = [
    "week-12",
    "week-7-codes",
    "week-8-kalman",
    "two-coins",
    "weather",
    "markov-chain",
    "ldpc",
]
MOST_LOST_EDITS = 4000 // victim.EDIT_MILLISECONDS


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")
    context.set_forkserver_preload(["tests.gui.victim", "numba"])
    return context


def killed(processes, path, saving, moment):
    """Kill a new process at work on the file when `moment` returns; give its number of edits."""
    counts, report = processes.Pipe(duplex=False)
    process = processes.Process(
        target=victim.edit_for_ever, args=(str(path), str(path.parent), saving, report)
    )
    process.start()
    try:
        assert counts.poll(60)
        moment()
        assert process.is_alive()
    finally:
        process.kill()
        process.join()
    while counts.poll():
        count = counts.recv()
    return count


def until_there_is(folder, pattern, pause):
    end = time.monotonic() + 20
    while not any(folder.glob(pattern)):
        assert time.monotonic() < end
        time.sleep(pause)


@pytest.mark.parametrize("number", range(KILLS))
def test_a_kill_leaves_the_file_whole_and_the_work_to_recover(
    processes, open_window, tmp_path, number
):
    name = WITH_SCENES_DATA_OR_TEMPLATES[number % len(WITH_SCENES_DATA_OR_TEMPLATES)]
    path, start, rng = tmp_path / "work.pgms", placed(pgm.example(name)), random.Random(number)
    pgm.save(start, path)
    before, saving = path.read_bytes(), number % 2 == 1

    def while_a_file_is_written():
        time.sleep(rng.uniform(0, 0.1))
        until_there_is(tmp_path, "*.tmp", 0)

    def some_time_after_an_autosave():
        until_there_is(tmp_path, "recovery/*.pgms", 0.02)
        time.sleep(rng.uniform(0, 1.7) * (KILLS > 3))

    if saving:
        count = killed(processes, path, saving, while_a_file_is_written)
        found = pgm.load(path)
        assert int(found.title) in (count, count + 1)
    else:
        count = killed(processes, path, saving, some_time_after_an_autosave)
        assert path.read_bytes() == before
        user = open_window()
        [question] = user.answering(user.offer_recovery, "Recover")
        assert "work.pgms" in question and user.session.modified
        user.keys("Ctrl+S")
        found = pgm.load(path)
        assert_same(found, own(user.session.source))
        assert count - MOST_LOST_EDITS <= int(found.title) <= count + 1
        assert not any(tmp_path.glob("recovery/*.pgms"))
    assert_same(found, victim.numbered(start, found.title))


FIRST_QUERY = ("query", "model")
RUNS = [
    FIRST_QUERY,
    ("sample", "samplers"),
    ("learn", "em"),
    ("learn", "search"),
    ("sample", "search"),
]


@pytest.mark.parametrize("run", RUNS if KILLS > 3 else RUNS[:2], ids="-".join)
def test_quitting_does_not_wait_for_a_long_run_and_is_clean(tmp_path, monkeypatch, run):
    if run == FIRST_QUERY:
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    path, model = tmp_path / "work.pgms", pgm.example("extended-student")
    pgm.save(replace(model, data=sampled(model, 20_000, hide=0.3 * ("em" in run))), path)
    command = [sys.executable, "-m", "tests.gui.victim", str(path), str(tmp_path), *run]
    ended = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    busy, asked = ended.stdout.split()
    print(f"It ended {time.time() - float(asked):.2f} s after it was asked to.")
    assert (busy, ended.returncode) == ("True", 0)
    assert "Traceback" not in ended.stderr and not any(tmp_path.glob("recovery/*"))
    assert not any(tmp_path.glob("*.tmp"))
