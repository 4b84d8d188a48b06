"""Times each feature through Python and the command line, on models of many shapes and sizes.

python benchmarks/wide.py [MODEL...]

A generated model is timed at a tenth of its size too. How many times as long the whole takes is in
brackets, so linear growth shows as 10.
"""

import functools
import gc
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from shapes import SHAPES
from timing import NETWORKS, markdown_table, milliseconds, timed

import pgmstudio as pgm
from pgmstudio.model.document import Document

SIZES = {"chain": 10_000, "tree": 10_000, "grid": 10_000, "star": 5_000, "many_states": 500}
REAL = {
    "burglary": lambda: pgm.example("burglary"),
    "munin": lambda: pgm.load(NETWORKS / "munin.bif.gz"),
}


def command(*arguments: object) -> None:
    environment = {**os.environ, "QT_QPA_PLATFORM": "offscreen"}
    line = [sys.executable, "-m", "pgmstudio", *map(str, arguments)]
    ended = subprocess.run(line, env=environment, capture_output=True, text=True)
    if ended.returncode:
        raise pgm.Error(ended.stderr)


def features(model: Document, folder: Path) -> dict[str, Callable[[], object]]:
    """In the order in which they are run."""
    first, middle, last = ([*model.variables][i] for i in (0, len(model.variables) // 2, -1))
    seen, native, bif = {last: 0}, folder / "model.pgms", folder / "model.bif"
    cases = functools.cache(lambda: pgm.sample_data(model, 200))

    def by(method: str, **options: object) -> Callable[[], object]:
        return lambda: pgm.marginals(model, seen, method=method, **options)

    return {
        "First answer": lambda: pgm.marginals(model),
        "Second, which tunes": lambda: pgm.marginals(model, seen),
        "Update": lambda: pgm.marginals(model, {middle: 0}),
        "MAP": lambda: pgm.most_probable(model, seen),
        "Five best": lambda: pgm.k_best(model, seen, k=5),
        "Joint of two": lambda: pgm.joint(model, [first, middle], seen),
        "Separation": lambda: pgm.separated(model, [first], [last], given=[middle]),
        "Elimination's last step": lambda: pgm.trace(model, seen, method="elimination")[-1].result,
        "Clique tree's last step": lambda: (
            pgm.trace(model, seen, method="junction-tree")[-1].result
        ),
        "Propagation": by("belief-propagation", rounds=10),
        "Weighting, 1,000 samples": by("likelihood-weighting", samples=1000),
        "Gibbs, 100 sweeps": by("gibbs", samples=100),
        "Mean field": by("mean-field"),
        "Annealed MAP": lambda: pgm.most_probable(model, seen, method="annealing"),
        "Sample 200 rows": cases,
        "Fit them": lambda: pgm.fit(model, cases(), pseudo_count=1),
        "Save": lambda: pgm.save(model, native),
        "Load": lambda: pgm.load(native),
        "`convert` to BIF": lambda: command("convert", native, bif),
        "`query`": lambda: command("query", bif, "--json"),
        "`render` as SVG": lambda: command("render", bif, folder / "model.svg"),
    }


def times(model: Document) -> dict[str, float | None]:
    """None where the model is refused."""
    found: dict[str, float | None] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, work in features(model, Path(folder)).items():
            gc.collect()
            try:
                found[name] = timed(work)[0]
            except pgm.Error as error:
                print(f"{name}: {error}", file=sys.stderr)
                found[name] = None
    return found


def column(name: str) -> tuple[str, list[str]]:
    if name in REAL:
        return name, [
            "refused" if t is None else milliseconds(t) for t in times(REAL[name]()).values()
        ]
    small, large = (times(SHAPES[name](size)).values() for size in (SIZES[name] // 10, SIZES[name]))
    cells = [
        f"{milliseconds(whole)} ({whole / tenth:.0f})" if tenth and whole else "refused"
        for tenth, whole in zip(small, large, strict=True)
    ]
    return f"{name.replace('_', ' ')}, {SIZES[name]:,}", cells


def main() -> None:
    titles = list(times(SHAPES["grid"](100)))  # This also loads every kernel.
    headings, columns = zip(*map(column, sys.argv[1:] or [*REAL, *SIZES]), strict=True)
    print(markdown_table(["Milliseconds", *headings], zip(titles, *columns, strict=True)))


if __name__ == "__main__":
    main()
