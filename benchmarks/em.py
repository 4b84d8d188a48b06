"""Times EM beside pyAgrum's and Baum-Welch beside hmmlearn's, from the same start.

python benchmarks/em.py
"""

import tempfile
import warnings
from pathlib import Path

import numpy as np
import pyagrum as gum
from hmmlearn.hmm import CategoricalHMM
from timing import NETWORKS, drop_mark, markdown_table, milliseconds, timed, times_as_fast

import pgmstudio as pgm
from pgmstudio.formats.data.writing import write_csv
from pgmstudio.learning.drawing import sampled
from pgmstudio.model.document import Document

CASES = (("asia", 2000), ("insurance", 500), ("alarm", 500), ("hepar2", 200), ("andes", 50))
ITERATIONS = 3
MISSING = 0.1


def line(name: str, ours: float, theirs: float, difference: float) -> list[str]:
    times = [milliseconds(ours), milliseconds(theirs), times_as_fast(theirs / ours)]
    return [name, *times, f"{difference:.0e}"]


def network_row(file: Path, rows: int, scratch: Path) -> list[str]:
    """Both read the file, start from nearly uniform tables, and use a pseudo-count of 1."""
    model, bif, cases = pgm.load(file), scratch / "model.bif", scratch / "cases.csv"
    write_csv(cases, sampled(model, rows, hide=MISSING).sheet)
    drop_mark(cases)
    # From the true tables, pyAgrum's own measure falls, and it hands back its start.
    model = pgm.fit(model, cases, 1000, start="random", iterations=1, restarts=0)
    pgm.save(model, bif)
    start = gum.loadBN(str(bif))

    def peer(iterations: int) -> gum.BayesNet:
        learner = gum.BNLearner(str(cases), start, ["?", ""])
        learner.useSmoothingPrior(1)
        learner.useEM(1e-300, 0)
        learner.EMsetMaxIter(iterations)
        network = learner.learnParameters(start, False)
        assert learner.EMnbrIterations() == iterations
        return network

    def own(iterations: int) -> Document:
        return pgm.fit(model, cases, 1, iterations=iterations, start="current")

    theirs, ours = timed(peer, ITERATIONS)[0], timed(own, ITERATIONS)[0]
    # After more iterations, pyAgrum may return the tables of an earlier one.
    network, fitted = peer(1), own(1)
    difference = max(
        np.abs(network.cpt(f.scope[-1]).reorganize(f.scope[::-1]).toarray() - f.values).max()
        for f in fitted.factors
    )
    return line(f"{file.name.partition('.')[0]}, {rows:,} rows", ours, theirs, difference)


def sequence_row(states: int, count: int, length: int) -> list[str]:
    rng = np.random.default_rng(0)
    start, *tables = (
        rng.dirichlet([2] * n, rows) for n, rows in [(states, None), (states, states), (8, states)]
    )
    hmm = pgm.HMM(start, *tables)
    sequences = hmm.sample(count * length, seed=0).observed.reshape(count, length)
    peer = CategoricalHMM(states, n_iter=10, tol=0, init_params="", implementation="scaling")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = start, *tables
    theirs, _peer = timed(peer.fit, sequences.reshape(-1, 1), [length] * count)
    ours, fitted = timed(lambda: hmm.fit(*sequences, iterations=10, tolerance=0))
    difference = np.abs(fitted.transition - peer.transmat_).max()
    return line(f"HMM, {states} states, {count:,} × {length:,} steps", ours, theirs, difference)


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        network_row(NETWORKS / "asia.bif.gz", 20, Path(scratch))
        rows = [network_row(NETWORKS / f"{n}.bif.gz", count, Path(scratch)) for n, count in CASES]
    for states in (2, 4, 16):
        sequence_row(states, 1, 1000)
    rows += [
        sequence_row(*size)
        for size in [(2, 1, 100_000), (16, 1, 100_000), (4, 2000, 20), (4, 100, 1000)]
    ]
    print(markdown_table(["Case", "Ours, ms", "Peer, ms", "Speed", "Largest difference"], rows))


if __name__ == "__main__":
    main()
