"""Times PC-stable beside pyAgrum's, from a CSV file, and compares the skeleton with pgmpy's.

python benchmarks/pc.py [NETWORK[:pgmpy] ...]

All use the G-test at level 0.05, given at most three variables. Ours includes fitting the tables.
pgmpy is slow, so it runs only where it is named. pyAgrum takes minutes on hepar2.
"""

import sys
import tempfile
from pathlib import Path

import pyagrum
from timing import BLANK, NETWORKS, drop_mark, markdown_table, milliseconds, timed, times_as_fast

import pgmstudio as pgm

USUAL = ("survey:pgmpy", "asia", "alarm:pgmpy", "insurance")
ROWS, ALPHA, MOST_GIVEN = 20_000, 0.05, 3

Skeleton = set[frozenset[str]]


def ours(file: Path) -> Skeleton:
    report = pgm.structure_report(file, method="pc", alpha=ALPHA, max_given=MOST_GIVEN)
    return set(map(frozenset, report.edges))


def by_pyagrum(file: Path) -> Skeleton:
    learner = pyagrum.BNLearner(str(file))
    learner.usePC()
    learner.useG2Test()
    learner.setPCStable(True)
    learner.setPCAlpha(ALPHA)
    learner.setPCMaxCondSetSize(MOST_GIVEN)
    graph = learner.learnPDAG()
    return {frozenset(map(learner.nameFromId, edge)) for edge in (*graph.arcs(), *graph.edges())}


def by_pgmpy(file: Path) -> Skeleton:
    import pandas
    from pgmpy.causal_discovery import PC

    learner = PC(
        "stable", "g_sq", significance_level=ALPHA, max_cond_vars=MOST_GIVEN, show_progress=False
    )
    learner.fit(pandas.read_csv(file, dtype=str, keep_default_na=False))
    return set(map(frozenset, learner.skeleton_.edges))


def line(job: str, file: Path) -> list[str]:
    name, _colon, with_pgmpy = job.partition(":")
    model = pgm.load(NETWORKS / f"{name}.bif.gz")
    pgm.save_data(pgm.sample_data(model, ROWS), file)
    drop_mark(file)
    true = {frozenset((p, factor.scope[-1])) for factor in model.factors for p in factor.scope[:-1]}
    own, found = min(timed(ours, file) for _run in range(3))
    other, theirs = timed(by_pyagrum, file)
    cells = [name, milliseconds(own), milliseconds(other), times_as_fast(other / own)]
    cells += [str(len(each ^ true)) for each in (found, theirs)]
    if not with_pgmpy:
        return [*cells, BLANK, BLANK]
    slow, agreed = timed(by_pgmpy, file)
    return [*cells, milliseconds(slow), str(len(agreed ^ found))]


if __name__ == "__main__":
    heading = ["Network", "Ours, ms", "pyAgrum, ms", "Ratio", "Our wrong edges", "pyAgrum's"]
    heading += ["pgmpy, ms", "Its edges unlike ours"]
    with tempfile.TemporaryDirectory() as folder:
        lines = [line(job, Path(folder) / "cases.csv") for job in sys.argv[1:] or USUAL]
    print(markdown_table(heading, lines))
