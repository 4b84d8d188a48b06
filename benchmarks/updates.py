"""Time exact marginals beside pyAgrum and compiled-knowledge, and print a Markdown table.

Update: new evidence on a tenth of the variables, from a forward sample, then every marginal is
read; the median over six different sets. First answer: from an uncompressed file to every
marginal, with imports done and kernels loaded. Each pyAgrum time is that of its faster engine.
compiled-knowledge takes part where it is installed, which needs Python 3.12.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from graphlib import TopologicalSorter
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from capped import Caps, Unfinished, run_capped
from engines import CIRCUIT, PYAGRUM_ENGINES, WARM_UP_NETWORK, Answer, Evidence, answers
from timing import MEAN, NETWORKS, markdown_table, mean_ratio, milliseconds, times_as_fast, unpacked

import pgmstudio as pgm

SUFFIX = ".bif.gz"
COMPILED_IN_TIME = ("alarm", "andes", "hepar2", "munin2", "pathfinder")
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
    circuit: Race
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
    file, warm_up = unpacked(archive.name.removesuffix(SUFFIX), scratch), scratch / "warm-up.bif"
    warm_up.write_text(WARM_UP_NETWORK)
    updates = evidence_sets(file)
    runs, unfinished = {}, {}
    circuit = [CIRCUIT] if file.stem in COMPILED_IN_TIME and find_spec("ck") else []
    for engine in ("pgmstudio", *PYAGRUM_ENGINES, *circuit):
        print(f"{file.stem}: {engine}", file=sys.stderr)
        try:
            patient = caps._replace(seconds=caps.seconds * (4 if engine == CIRCUIT else 1))
            runs[engine] = run_capped(partial(answers, engine, warm_up, file, updates), patient)
        except Unfinished as reason:
            unfinished[engine] = str(reason)
    ours = runs.pop("pgmstudio", None)
    peers = [runs[engine] for engine in PYAGRUM_ENGINES if engine in runs]
    update = median_update(ours) if ours else None
    return Comparison(
        file.stem,
        Race(update, min(map(median_update, peers), default=None)),
        max(answer.seconds for answer in ours[1:]) if ours else None,
        Race(ours[0].seconds if ours else None, min((p[0].seconds for p in peers), default=None)),
        Race(update, median_update(runs[CIRCUIT]) if CIRCUIT in runs else None),
        largest_difference(ours, [*runs.values()]) if ours and runs else None,
        unfinished,
    )


def tables(comparisons: list[Comparison]) -> str:
    def mean(races: Iterable[Race]) -> str:
        return times_as_fast(mean_ratio(race.ratio for race in races))

    updates = [[c.network, *c.update.cells(), *c.circuit.cells()[1:]] for c in comparisons]
    means = mean(c.update for c in comparisons), mean(c.circuit for c in comparisons)
    heading = ["Update", "pgmstudio", "pyAgrum", "Ratio", CIRCUIT, "Its ratio"]
    first = markdown_table(heading, [*updates, [MEAN, "", "", means[0], "", means[1]]])
    rows = [
        [c.network, *c.first_answer.cells(), milliseconds(c.slowest_update)] for c in comparisons
    ]
    rows.append([MEAN, "", "", mean(c.first_answer for c in comparisons), ""])
    heading = ["First answer", "pgmstudio", "pyAgrum", "Ratio", "Our slowest update"]
    return f"{first}\n\n{markdown_table(heading, rows)}"


def read_options() -> tuple[list[Path], Caps]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", help="such as: alarm andes")
    parser.add_argument("--seconds", type=float, default=40, help="cap for each engine's run (40)")
    parser.add_argument("--gigabytes", type=float, default=8, help="memory cap, on Linux (8)")
    options = parser.parse_args()
    archives = []
    for name in options.networks or ["*"]:
        if not (found := sorted(NETWORKS.glob(name + SUFFIX))):
            parser.error(f"there is no {name}{SUFFIX} in {NETWORKS}")
        archives += found
    return archives, Caps(options.seconds, options.gigabytes)


def main() -> None:
    archives, caps = read_options()
    peer_version = version("pyagrum")
    with tempfile.TemporaryDirectory() as scratch:
        comparisons = [compare(archive, Path(scratch), caps) for archive in archives]
    print(f"Milliseconds, beside pyAgrum {peer_version}.\n\n{tables(comparisons)}\n")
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
