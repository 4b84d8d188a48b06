"""Time reading each format beside pyAgrum: python benchmarks/readers.py [NETWORK...]

Each network is written in every format, and both libraries read that same file in turn.
"""

import sys
import tempfile
from pathlib import Path

import pyagrum
from timing import NETWORKS, markdown_table, milliseconds, timed, times_as_fast

import pgmstudio as pgm
from pgmstudio.formats.files import export

SUFFIXES = (".bif", ".bifxml", ".net", ".xdsl", ".uai")
USUAL = ("asia", "alarm", "hepar2", "andes", "pathfinder", "munin")
SECONDS = 1.0


def best_times(path: Path) -> tuple[float, float]:
    """Ours and pyAgrum's. The readings alternate, so that a busy machine slows both alike."""
    ours, theirs = [], []
    while len(ours) < 3 or sum(ours) + sum(theirs) < SECONDS:
        ours.append(timed(pgm.load, path)[0])
        theirs.append(timed(pyagrum.loadBN, str(path))[0])
    return min(ours), min(theirs)


def row(network: str, folder: Path) -> list[str]:
    document = pgm.load(NETWORKS / f"{network}.bif.gz")
    cells = [network, f"{len(document.variables):,}"]
    for suffix in SUFFIXES:
        export(document, path := folder / f"{cells[0]}{suffix}")
        ours, theirs = best_times(path)
        cells.append(f"{milliseconds(ours)} ({times_as_fast(theirs / ours)})")
    return cells


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = [row(name, Path(folder)) for name in sys.argv[1:] or USUAL]
    print("Milliseconds to read, and how many times as fast as pyAgrum that is.\n")
    print(markdown_table(["Network", "Variables", *SUFFIXES], rows))


if __name__ == "__main__":
    main()
