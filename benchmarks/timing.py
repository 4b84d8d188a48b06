"""What the benchmarks share: their files, timing a call, and tabulating the results."""

import gzip
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import TypeVar

Result = TypeVar("Result")
BLANK = "–"
MEAN = "Geometric mean"
NETWORKS = Path(
    os.environ.get("PGMSTUDIO_NETWORKS") or Path(__file__).parents[2] / "shared/data/networks"
)
"""The folder of public networks, as `.bif.gz` files."""


def unpacked(network: str, folder: str | Path) -> Path:
    """A public network as a plain file, which peers can read."""
    file = Path(folder) / f"{network}.bif"
    file.write_bytes(gzip.decompress((NETWORKS / f"{network}.bif.gz").read_bytes()))
    return file


def drop_mark(cases: Path) -> None:
    """pyAgrum would take a CSV file's byte-order mark for part of a name."""
    cases.write_text(cases.read_text("utf-8-sig"), "utf-8")


def timed(work: Callable[..., Result], *arguments: object) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def fastest(runs: int, work: Callable[..., object], *arguments: object) -> float:
    return min(timed(work, *arguments)[0] for _run in range(runs))


def _three_figures(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def milliseconds(seconds: float | None) -> str:
    return BLANK if seconds is None else _three_figures(1000 * seconds)


def times_as_fast(ratio: float | None) -> str:
    return BLANK if ratio is None else f"{_three_figures(ratio)}×"


def mean_ratio(ratios: Iterable[float | None]) -> float | None:
    """The geometric mean of those that were measured."""
    measured = [ratio for ratio in ratios if ratio is not None]
    return geometric_mean(measured) if measured else None


def markdown_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["---:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [heading, rule, *rows])
