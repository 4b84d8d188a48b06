"""Times loopy propagation beside pyAgrum at equal iterations, and scrubbing a long run.

python benchmarks/loopy.py
"""

import random
import statistics
import tempfile
import tracemalloc
from pathlib import Path

import pyagrum
from engines import Evidence
from shapes import random_pairs
from timing import markdown_table, milliseconds, timed, times_as_fast, unpacked
from updates import evidence_sets

import pgmstudio as pgm

ITERATIONS = {"alarm": 10, "andes": 14, "hepar2": 10, "pathfinder": 10}


def compare(file: Path, iterations: int) -> tuple[float, float]:
    """Median times from new evidence to every belief."""
    model, network = pgm.load(file), pyagrum.loadBN(str(file))

    def ours(evidence: Evidence, rounds: int) -> object:
        beliefs = pgm.marginals(
            model, evidence, method="belief-propagation", rounds=rounds, tolerance=0
        )
        return [beliefs[name] for name in model.variables]

    def theirs(evidence: Evidence) -> int:
        engine = pyagrum.LoopyBeliefPropagation(network)
        engine.setMaxIter(iterations)
        engine.setEpsilon(1e-300)
        engine.setMinEpsilonRate(1e-300)
        engine.setEvidence(evidence)
        engine.makeInference()
        for node in network.nodes():
            engine.posterior(node)
        return int(engine.nbrIterations())

    cases = evidence_sets(file)
    peer = [timed(theirs, evidence) for evidence in cases]
    own = [
        timed(ours, evidence, done)[0] for evidence, (_time, done) in zip(cases, peer, strict=True)
    ]
    return statistics.median(own), statistics.median(time for time, _done in peer)


def scrub_a_grid(side: int = 30, rounds: int = 1000) -> str:
    model = random_pairs(side, strength=2)
    pgm.marginals(pgm.example("asia"))
    tracemalloc.start()
    trace = pgm.trace(model, rounds=rounds, tolerance=0, damping=0.9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    jumps = [timed(trace.__getitem__, random.randrange(len(trace)))[0] for _jump in range(100)]
    return (
        f"{trace.convergence.rounds:,} rounds on a {side} × {side} grid ({len(trace):,} messages): "
        f"{peak / 1e6:.0f} MB, and {milliseconds(statistics.median(jumps))} ms to jump to any one."
    )


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, iterations in ITERATIONS.items():
            file = unpacked(name, scratch)
            ours, theirs = compare(file, iterations)
            rows.append(
                [
                    name,
                    str(iterations),
                    milliseconds(ours),
                    milliseconds(theirs),
                    times_as_fast(theirs / ours),
                ]
            )
    print(markdown_table(["Network", "Iterations", "pgmstudio", "pyAgrum", "Ratio"], rows))
    print(f"\n{scrub_a_grid()}")


if __name__ == "__main__":
    main()
