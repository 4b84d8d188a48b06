"""Times hill climbing with BIC beside pyAgrum's, and compares the scores of the graphs found.

python benchmarks/structure.py [NETWORK[:SAMPLES] ...]

Each network is sampled that many times. Ours includes fitting the tables; pyAgrum's does not.
On andes, pyAgrum can take minutes.
"""

import itertools
import statistics
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pyagrum
from timing import NETWORKS, drop_mark, markdown_table, milliseconds, timed, times_as_fast

import pgmstudio as pgm
from pgmstudio.formats.data.sources import as_data
from pgmstudio.model.document import Document

USUAL = ("alarm:3", "insurance:3", "hepar2", "andes")
ROWS = 20_000
PATIENCE = 10
"""pyAgrum runs on one thread and, if that takes fewer seconds than this, as it comes too.

The faster counts: where cores are shared, its threads can slow it tenfold.
"""

Arcs = set[tuple[str, str]]


class Run(NamedTuple):
    searching: float
    reading: float
    arcs: Arcs


def _whole(run: Run) -> float:
    return run.searching + run.reading


def arcs_of(model: Document) -> Arcs:
    return {(parent, factor.scope[-1]) for factor in model.factors for parent in factor.scope[:-1]}


def ours(file: Path) -> Run:
    reading, data = timed(as_data, file)
    searching, model = timed(pgm.learn_structure, data)
    return Run(searching, reading, arcs_of(model))


def peer(file: Path, threads: int) -> Run:
    reading, learner = timed(pyagrum.BNLearner, str(file))
    learner.setNumberOfThreads(threads)
    learner.useGreedyHillClimbing().useScoreBIC().useNoPrior()
    searching, graph = timed(learner.learnDAG)
    name = learner.nameFromId
    return Run(searching, reading, {(name(a), name(b)) for a, b in graph.arcs()})


def trial(name: str, seed: int, file: Path) -> tuple[Run, Run, list[float]]:
    """Both runs, and how far our BIC lies above that of pyAgrum's graph and of the true one."""
    model = pgm.load(NETWORKS / f"{name}.bif.gz")
    pgm.sample(model, samples=ROWS, seed=seed).save(file)
    drop_mark(file)
    own, theirs = min((ours(file) for _run in range(3)), key=_whole), peer(file, 1)
    if theirs.searching < PATIENCE:
        again = (peer(file, threads) for threads in (1, pyagrum.getNumberOfThreads()))
        theirs = min(theirs, *again, key=_whole)

    def bic(arcs: Arcs) -> float:
        others = set(itertools.permutations(model.variables, 2)) - arcs
        return pgm.structure_report(file, required=arcs, forbidden=others, restarts=0).score

    score = bic(own.arcs)
    return own, theirs, [score - bic(arcs) for arcs in (theirs.arcs, arcs_of(model))]


def line(job: str, file: Path) -> list[str]:
    name, _colon, count = job.partition(":")
    *sides, margins = zip(
        *(trial(name, seed, file) for seed in range(int(count or 1))), strict=True
    )
    own, theirs = (statistics.median(run.searching for run in side) for side in sides)
    whole, other = (statistics.median(map(_whole, side)) for side in sides)
    return [
        name,
        str(len(margins)),
        *map(milliseconds, (own, theirs)),
        *map(times_as_fast, (theirs / own, other / whole)),
        *(f"{min(each):+.0f} to {max(each):+.0f}" for each in zip(*margins, strict=True)),
    ]


if __name__ == "__main__":
    heading = ["Network", "Samples", "Search, ms", "pyAgrum, ms", "Ratio", "With reading the file"]
    heading += ["BIC over pyAgrum's", "Over the true graph's"]
    with tempfile.TemporaryDirectory() as folder:
        lines = [line(job, Path(folder) / "cases.csv") for job in sys.argv[1:] or USUAL]
    print(markdown_table(heading, lines))
