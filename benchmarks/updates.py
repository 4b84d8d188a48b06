"""Time exact marginals beside pyAgrum, and print a Markdown table.

Update: new evidence on a tenth of the variables, from a forward sample, then every marginal is
read; the median over six different sets. First answer: from an uncompressed file to every
marginal, with imports done and kernels loaded. Each pyAgrum time is that of its faster engine.
"""

import argparse
import gzip
import sys
import tempfile
from functools import partial
from graphlib import TopologicalSorter
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from capped import Caps, Unfinished, run_capped
from engines import PYAGRUM_ENGINES, WARM_UP_NETWORK, Answer, Evidence, answers
from timing import markdown_table, mean_ratio, milliseconds, times_as_fast

import pgmstudio as pgm

NETWORKS = Path(__file__).resolve().parents[2] / "shared" / "data" / "networks"
SUFFIX = ".bif.gz"
UPDATES = 6
TOLERANCE = 1e-6


class Race(NamedTuple):
    ours: float | None
    peer: float | None

    @property
    def ratio(self) -> float | None:
        return self.peer / self.ours if self.ours and self.peer else None

    def cells(self) -> list[str]:
        return [milliseconds(self.ours), milliseconds(self.peer), times_as_fast(self.ratio)]


class Comparison(NamedTuple):
    network: str
    update: Race
    slowest_update: float | None
    first_answer: Race
    difference: float | None
    unfinished: dict[str, str]


def evidence_sets(file: Path) -> list[Evidence]:
    model = pgm.load(file)
    tables = {factor.scope[-1]: factor for factor in model.factors}
    order = list(TopologicalSorter({n: f.scope[:-1] for n, f in tables.items()}).static_order())
    rng = np.random.default_rng(0)
    sets: list[Evidence] = []
    for _attempt in range(100 * UPDATES):
        sample: Evidence = {}
        for name in order:
            row = tables[name].values[tuple(sample[parent] for parent in tables[name].scope[:-1])]
            sample[name] = int(rng.choice(len(row), p=row / row.sum()))
        observed = rng.choice(len(order), max(1, len(order) // 10), replace=False)
        evidence = {order[index]: sample[order[index]] for index in observed}
        if evidence not in sets:
            sets.append(evidence)
        if len(sets) == UPDATES:
            return sets
    sys.exit(f"{file.stem} is too small to give {UPDATES} different sets of evidence.")


def largest_difference(ours: list[Answer], peers: list[list[Answer]]) -> float:
    differences = [
        np.abs(marginal - theirs.marginals[name]).max()
        for peer in peers
        for mine, theirs in zip(ours, peer, strict=True)
        for name, marginal in mine.marginals.items()
    ]
    return float(np.max(differences))  # Unlike the built-in, this keeps a NaN.


def median_update(run: list[Answer]) -> float:
    return median(answer.seconds for answer in run[1:])


def compare(archive: Path, scratch: Path, caps: Caps) -> Comparison:
    file, warm_up = scratch / archive.stem, scratch / "warm-up.bif"
    file.write_bytes(gzip.decompress(archive.read_bytes()))
    warm_up.write_text(WARM_UP_NETWORK)
    updates = evidence_sets(file)
    runs, unfinished = {}, {}
    for engine in ("pgmstudio", *PYAGRUM_ENGINES):
        print(f"{file.stem}: {engine}", file=sys.stderr)
        try:
            runs[engine] = run_capped(partial(answers, engine, warm_up, file, updates), caps)
        except Unfinished as reason:
            unfinished[engine] = str(reason)
    ours = runs.pop("pgmstudio", None)
    peers = list(runs.values())
    return Comparison(
        file.stem,
        Race(median_update(ours) if ours else None, min(map(median_update, peers), default=None)),
        max(answer.seconds for answer in ours[1:]) if ours else None,
        Race(ours[0].seconds if ours else None, min((p[0].seconds for p in peers), default=None)),
        largest_difference(ours, peers) if ours and peers else None,
        unfinished,
    )


def table(comparisons: list[Comparison]) -> str:
    heading = ["Network", "Update", "pyAgrum", "Ratio", "Our slowest update"]
    heading += ["First answer", "pyAgrum", "Ratio"]
    rows = [
        [c.network, *c.update.cells(), milliseconds(c.slowest_update), *c.first_answer.cells()]
        for c in comparisons
    ]
    update = times_as_fast(mean_ratio(c.update.ratio for c in comparisons))
    first = times_as_fast(mean_ratio(c.first_answer.ratio for c in comparisons))
    count = sum(c.update.ratio is not None for c in comparisons)
    means = [f"Geometric mean of {count}", "", "", update, "", "", "", first]
    return markdown_table(heading, [*rows, means])


def read_options() -> tuple[list[Path], Caps]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=NETWORKS, help=f"of *{SUFFIX}")
    parser.add_argument("--only", nargs="+", metavar="NETWORK", help="such as: alarm andes")
    parser.add_argument("--seconds", type=float, default=40, help="cap for each engine's run (40)")
    parser.add_argument("--gigabytes", type=float, default=8, help="memory cap, on Linux (8)")
    options = parser.parse_args()
    archives = []
    for name in options.only or ["*"]:
        if not (found := sorted(options.folder.glob(name + SUFFIX))):
            parser.error(f"there is no {name}{SUFFIX} in {options.folder}")
        archives += found
    return archives, Caps(options.seconds, options.gigabytes)


def main() -> None:
    archives, caps = read_options()
    try:
        peer_version = version("pyagrum")
    except PackageNotFoundError:
        sys.exit("pyAgrum is missing. Install with: python3 scripts/environment.py benchmark")
    with tempfile.TemporaryDirectory() as scratch:
        comparisons = [compare(archive, Path(scratch), caps) for archive in archives]
    print(f"Milliseconds, beside pyAgrum {peer_version}.\n\n{table(comparisons)}\n")
    for comparison in comparisons:
        for engine, reason in comparison.unfinished.items():
            print(f"- {comparison.network}, {engine}: {reason}")
    differences = {c.network: c.difference for c in comparisons if c.difference is not None}
    if wrong := [f"{name} ({d:.1e})" for name, d in differences.items() if not d <= TOLERANCE]:
        sys.exit(f"Marginals differ by more than {TOLERANCE:g} on {', '.join(wrong)}.")
    if not differences:
        sys.exit("No network was answered by both.")
    print(f"\nThe marginals agree within {max(differences.values()):.1e}.")


if __name__ == "__main__":
    main()
