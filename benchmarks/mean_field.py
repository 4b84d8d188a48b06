"""Times mean field beside the same updates in numpy, and says how close its bound comes.

python benchmarks/mean_field.py
"""

import itertools
import statistics

import numpy as np
from shapes import random_pairs
from timing import NETWORKS, markdown_table, milliseconds, timed, times_as_fast
from updates import evidence_sets

import pgmstudio as pgm
from pgmstudio.inference.mean_field.query import Climb, MeanFieldOptions
from pgmstudio.model.document import Document
from pgmstudio.model.evidence import read_evidence
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED

NAMES = ("alarm", "andes", "pathfinder", "munin")
ROUNDS = 3


def in_numpy(model: Document, q: dict[str, Floats]) -> tuple[float, Floats]:
    """The time of `ROUNDS` rounds from `q`, and where they end."""
    tables: dict[str, list[tuple[Floats, list[str]]]] = {name: [] for name in q}
    for factor in model.factors:
        logs = np.maximum(factor.kind.logs, -1e300).reshape(factor.shape)
        for axis, name in enumerate(factor.scope):
            others = [other for other in reversed(factor.scope) if other != name]
            tables[name].append((np.moveaxis(logs, axis, 0), others))

    def rounds() -> Floats:
        for _round, name in itertools.product(range(ROUNDS), tables):
            total = np.zeros(len(q[name]))
            for table, others in tables[name]:
                for other in others:
                    table = table @ q[other]
                total += table
            weights = np.exp(total - total.max())
            q[name] = weights / weights.sum()
        return np.concatenate(list(q.values()))

    return timed(rounds)


def row(name: str, model: Document, cases: list[dict[str, int]], exact: bool) -> list[str]:
    options = MeanFieldOptions()
    climb = Climb(model.model, {}, options)
    climb.start(options, UNWATCHED)
    flat = climb.ascent.marginals
    start = {n: flat[rows] for n, rows in model.model.state_slices.items()}
    ours, (theirs, wanted) = timed(climb.ascent.run, climb.order, ROUNDS)[0], in_numpy(model, start)
    assert np.allclose(climb.ascent.marginals, wanted, atol=1e-9)

    def expected_counts(evidence: dict[str, int]) -> float:
        climb.observe(read_evidence(model.model, evidence))
        bound = climb.optima(options, UNWATCHED)[0].bound
        climb.ascent.counts()
        return bound

    times, bounds = zip(*(timed(expected_counts, case) for case in cases), strict=True)
    gaps = [pgm.marginals(model, c).log_z - b for c, b in zip(cases, bounds, strict=True) if exact]
    return [
        name,
        milliseconds(ours / ROUNDS),
        times_as_fast(theirs / ours),
        milliseconds(statistics.median(times)),
        f"{statistics.median(gaps):.2f}" if gaps else "–",
    ]


def main() -> None:
    pgm.marginals(pgm.example("asia"), method="mean-field")
    rows = [row(f"{side} × {side} grid", random_pairs(side), [{}], False) for side in (100, 316)]
    for name in NAMES:
        file = NETWORKS / f"{name}.bif.gz"
        rows.append(row(name, pgm.load(file), evidence_sets(file)[:9], True))
    headings = ["Model", "One round, ms", "Against numpy", "Findings to counts, ms", "Median KL"]
    print(markdown_table(headings, rows))


if __name__ == "__main__":
    main()
