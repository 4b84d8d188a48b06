"""The long run of random use: python -m tests.gui.random_use --moves 100000"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor

import click

from tests.gui.random_use.moves import MOVE

ALLOWED_GROWTH = {"Python objects": 0.02, "Qt objects": 0.02, "widgets": 0.02, "resident MB": 0.05}
FEWEST_READINGS = 20
"""With fewer, topics are still being built and libraries loaded."""
LINES_OF_CONTEXT = 40
MOST_CRASHES = 20


class Share:
    """One core's moves. They are made in one process, unless that crashes."""

    def __init__(self, seed, wanted):
        self.seed, self.wanted = seed, wanted
        self.moves, self.crashes, self.failures, self.readings = 0, 0, Counter(), []

    def run(self):
        while self.moves < self.wanted and self.crashes < MOST_CRASHES:
            with tempfile.TemporaryDirectory() as folder:
                self._sit(folder)

    def _sit(self, folder):
        sitting = ["-m", "tests.gui.random_use.sitting", f"{self.seed}/{self.crashes}", folder]
        with subprocess.Popen(
            [sys.executable, "-u", "-X", "utf8", "-X", "faulthandler", *sitting],
            env={**os.environ, "QT_QPA_PLATFORM": "offscreen", "LANGUAGE": "en"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                self._follow(process.stdout)
            finally:
                process.kill()

    def _follow(self, lines):
        recent, self.readings, turn = deque(maxlen=5 * LINES_OF_CONTEXT), [], ""
        for line in lines:
            kind, _space, details = line.partition(" ")
            if kind == "failure:":
                self._fail(json.loads(details), turn, list(recent)[-LINES_OF_CONTEXT:])
            elif kind == "memory:":
                self.readings.append(json.loads(details))
                self._say(details.strip())
                if self.moves >= self.wanted:
                    return
            else:
                recent.append(line)
                self.moves += kind == MOVE
                turn = details.strip() if kind == "turn:" else turn
        self.crashes += 1
        self._say(f"CRASHED or hung in a turn on {turn}\n{''.join(recent)}")

    def _fail(self, trace, turn, recent):
        """Each fault is printed in full once."""
        places = re.findall(r"^  (File .*)", trace, re.MULTILINE)
        errors = re.findall(r"^(\w[\w.]*(?:: \S+)?)", trace, re.MULTILINE)
        fault = " ".join(errors[-1:] + places[-1:])
        self.failures[fault] += 1
        if self.failures[fault] == 1:
            self._say(f"FAILED in a turn on {turn}\n{''.join(recent)}{trace}")

    def _say(self, text):
        print(f"[{self.seed}] after {self.moves:,} moves: {text}", flush=True)

    def memory_is_steady(self):
        """The first half is warm-up. The medians of the last two quarters are compared."""
        if len(self.readings) < FEWEST_READINGS:
            self._say("too short to judge memory")
            return True
        quarter, steady = len(self.readings) // 4, True
        for name, allowed in ALLOWED_GROWTH.items():
            sizes = [reading[name] for reading in self.readings]
            before = statistics.median_low(sizes[-2 * quarter : -quarter])
            after = statistics.median_low(sizes[-quarter:])
            grew = after > before * (1 + allowed)
            self._say(f"{name} {before:,}, then {after:,}{' GREW' * grew}")
            steady &= not grew
        return steady


@click.command(context_settings={"show_default": True})
@click.option("--moves", default=100_000, help="In all.")
@click.option("--processes", default=2, type=click.IntRange(1))
@click.option("--seed", default="1")
def main(moves, processes, seed):
    began = time.monotonic()
    shares = [Share(f"{seed}.{number}", moves / processes) for number in range(processes)]
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(Share.run, shares))
    grew = [share for share in shares if not share.memory_is_steady()]
    failures = sum((share.failures for share in shares), Counter())
    crashes = sum(share.crashes for share in shares)
    for fault, count in failures.items():
        print(f"{count} × {fault}")
    print(
        f"{sum(share.moves for share in shares):,} moves in {time.monotonic() - began:.0f} s: "
        f"{failures.total()} failures, {crashes} crashes, memory grew in {len(grew)} processes"
    )
    sys.exit(bool(failures or crashes or grew))


if __name__ == "__main__":
    main()
