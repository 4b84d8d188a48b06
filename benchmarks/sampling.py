"""Times likelihood weighting and Gibbs beside pyAgrum, at equal samples and variable updates.

python benchmarks/sampling.py
"""

import statistics
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pyagrum
from engines import Evidence
from timing import markdown_table, milliseconds, timed, times_as_fast, unpacked
from updates import evidence_sets

import pgmstudio as pgm

NAMES = ("alarm", "hepar2", "andes")
SAMPLES, SWEEPS, CASES = 10_000, 2_000, 3


def peer(file: Path, method: str, evidence: Evidence) -> tuple[float, dict[str, Any]]:
    network = pyagrum.loadBN(str(file))

    def work() -> dict[str, Any]:
        if method == "gibbs":
            engine = pyagrum.GibbsSampling(network)
            engine.setBurnIn(0)
            engine.setDrawnAtRandom(False)
            engine.setNbrDrawnVar(network.size() - len(evidence))
        else:
            engine = pyagrum.WeightedSampling(network)
        engine.setMaxIter(SWEEPS if method == "gibbs" else SAMPLES)
        engine.setEpsilon(1e-300)
        engine.setMinEpsilonRate(1e-300)
        engine.setMaxTime(3600)
        engine.setEvidence(evidence)
        engine.makeInference()
        assert engine.nbrIterations() >= engine.maxIter(), engine.messageApproximationScheme()
        return {name: engine.posterior(name).toarray() for name in network.names()}

    return timed(work)


def compare(file: Path, method: str) -> list[str]:
    """Median times from new evidence to every belief, and the mean error of the beliefs."""
    model = pgm.load(file)
    options: dict[str, Any] = {"samples": SAMPLES}
    if method == "gibbs":
        options = {"samples": SWEEPS, "chains": 1, "burn_in": 0, "blocks": "single"}

    def ours(evidence: Evidence) -> dict[str, Any]:
        return dict(pgm.marginals(model, evidence, method=method, seed=0, **options))

    ours({})
    times, errors = [], []
    for evidence in evidence_sets(file)[:CASES]:
        exact = pgm.marginals(model, evidence)
        runs = timed(ours, evidence), peer(file, method, evidence)
        times.append([time for time, _beliefs in runs])
        errors.append([np.mean([abs(b[n] - exact[n]).max() for n in exact]) for _time, b in runs])
    own, theirs = map(statistics.median, zip(*times, strict=True))
    figures = [milliseconds(own), milliseconds(theirs), times_as_fast(theirs / own)]
    return [file.stem, method, *figures, *(f"{error:.3f}" for error in np.mean(errors, axis=0))]


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in NAMES:
            file = unpacked(name, scratch)
            rows += [compare(file, method) for method in ("likelihood-weighting", "gibbs")]
    heading = ["Network", "Method", "pgmstudio", "pyAgrum", "Ratio", "Error", "pyAgrum's error"]
    print(markdown_table(heading, rows))


if __name__ == "__main__":
    main()
