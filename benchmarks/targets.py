"""The lead that is wanted over each peer, and the ratios of one run beside it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from timing import MEAN, markdown_table, times_as_fast


class Target(NamedTuple):
    """Its ratios are the `column`s of those rows that match `rows`, in the table headed `table`."""

    work: str
    peer: str
    script: str
    table: str
    column: str
    each: float | None
    mean: float | None = None
    rows: str = ""

    def ratios(self, printed: str) -> list[float]:
        found = []
        for block in printed.strip().split("\n\n"):
            if block.startswith(f"| {self.table} |"):
                heading, _rule, *lines = re.findall(r"(?m)^\|.*", block)
                for line in lines:
                    if re.search(self.rows, line) and MEAN not in line:
                        cells = zip(heading.split(" | "), line.rstrip().split(" | "), strict=True)
                        wanted = " ".join(c for title, c in cells if re.match(self.column, title))
                        found += re.findall(r"([\d.,]+)×", wanted)
        return [float(ratio.replace(",", "")) for ratio in found]

    def is_met(self, ratios: Sequence[float]) -> bool:
        return min(ratios) >= (self.each or 0) and geometric_mean(ratios) >= (self.mean or 0)


TARGETS = [
    Target("Exact update", "pyAgrum", "updates", "Update", "Ratio", 2, 30),
    Target("Exact update", "compiled-knowledge", "updates", "Update", "Its ratio", None, 2),
    Target("First answer", "pyAgrum", "updates", "First answer", "Ratio", 1, 2),
    Target("Reading a model", "pyAgrum", "readers", "Network", r"\.", 1),
    Target("Loopy propagation", "pyAgrum", "loopy", "Network", "Ratio", 20),
    Target(
        "Likelihood weighting", "pyAgrum", "sampling", "Network", "Ratio", 100, rows="weighting"
    ),
    Target("Gibbs sampling", "pyAgrum", "sampling", "Network", "Ratio", 50, rows="gibbs"),
    Target("Reading data and fitting", "pyAgrum", "data", "20,000 rows", "Ratio", 2),
    Target("Hill climbing", "pyAgrum", "structure", "Network", "Ratio", 10),
    Target("HMM smoothing, Viterbi", "hmmlearn", "sequences", "100,000 steps", "As fast", 2),
    Target("Kalman smoothing", "filterpy", "kalman", "10,000 steps, 4 states", "Speed", 20),
]


def summary(ratios: Mapping[Target, Sequence[float]]) -> str:
    def row(target: Target, found: Sequence[float]) -> list[str]:
        figures = (geometric_mean(found), target.mean, min(found), target.each)
        met = "yes" if target.is_met(found) else "**no**"
        return [target.work, target.peer, *map(times_as_fast, figures), met]

    heading = ["Work", "Peer", "Mean", "Wanted", "Least", "Wanted", "Met"]
    return markdown_table(heading, [row(*each) for each in ratios.items()])


def plot(ratios: Mapping[Target, Sequence[float]], file: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 1.4 + 0.34 * len(ratios)), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.axvline(1, color="0.3", linewidth=1)
    for row, (target, found) in enumerate(ratios.items()):
        marks = [
            axes.scatter(found, [row] * len(found), 22, "tab:blue", alpha=0.55, linewidths=0),
            axes.scatter(geometric_mean(found), row, 55, "none", "D", edgecolors="black"),
            axes.scatter(target.mean or target.each, row, 220, "tab:red", "|"),
        ]
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.set_xlabel("How many times as fast as the peer")
    axes.set_yticks(range(len(ratios)), [f"{t.work} ({t.peer})" for t in ratios])
    axes.invert_yaxis()
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    names = ["One case", "Geometric mean", "Target"]
    figure.legend(marks, names, loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(file)
