"""Time saving, loading and editing at two sizes: python benchmarks/editing.py [SHAPE[:SIZE]...]

Each model is timed at a tenth of its size too, so a growth near 10 is linear.
"""

import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from shapes import SHAPES
from timing import markdown_table, milliseconds

import pgmstudio as pgm
from pgmstudio.formats.files import writable_formats
from pgmstudio.model import edits
from pgmstudio.model.document import Document
from pgmstudio.model.model import Model
from pgmstudio.model.removal import remove
from pgmstudio.model.selection import Selection, delete, insert

USUAL = ("chain", "grid", "star:5000", "many_states:40")


def seconds(work: Callable[[], object]) -> float:
    """Processor time, the best of as many runs as fit in a twentieth of a second."""
    times: list[float] = []
    while sum(times) < 0.05:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def edit_times(document: Document) -> Iterator[tuple[str, float]]:
    model = document.model
    first, *_others, before, last = model.variable_by_id
    table = model.cpt_of[last]
    parent = next(id for id in (first, before) if id not in table.ids)
    changes: dict[str, Callable[[Model], Model]] = {
        "Table edit": lambda m: edits.set_table(m, table.id, table.kind.entries[::-1]),
        "New variable": lambda m: edits.add_variable(m, "new"),
        "New edge": lambda m: edits.connect(m, parent, last),
        "Rename": lambda m: edits.retitle(m, last, "name", "new"),
        "Rename the root": lambda m: edits.retitle(m, first, "name", "new"),
        "Remove": lambda m: remove(m, [last]),
    }

    def edited(change: Callable[[Model], Model]) -> Document:
        return document.with_model(change(model))

    for name, change in changes.items():
        yield name, seconds(partial(edited, change))
    yield "Remove all edges", seconds(lambda: delete(document, Selection(edges=model.edges)))
    yield "Paste all", seconds(lambda: insert(document, document, (0, 0)))


def file_times(document: Document) -> Iterator[tuple[str, float]]:
    def save(path: Path) -> None:
        path.unlink(missing_ok=True)
        pgm.save(document, path)

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        for format in writable_formats():
            path = Path(folder, f"model{format.suffixes[0]}")
            yield f"Save {path.suffix}", seconds(partial(save, path))
            yield f"Load {path.suffix}", seconds(partial(pgm.load, path))


def times(shape: str, size: int) -> dict[str, float]:
    document = SHAPES[shape](size)
    places = {id: (300.0 * (id % 100), 300.0 * (id // 100)) for id in document.model.variable_by_id}
    document = replace(document, positions=places)
    return dict([*edit_times(document), *file_times(document)])


def main() -> None:
    shapes = sys.argv[1:] or USUAL
    rows: dict[str, list[str]] = {}
    for argument in shapes:
        shape, _colon, given = argument.partition(":")
        size = int(given or 10_000)
        small, large = times(shape, size // 10), times(shape, size)
        for task, time_taken in large.items():
            cell = f"{milliseconds(time_taken)} ({time_taken / small[task]:.0f}×)"
            rows.setdefault(task, [task]).append(cell)
    print("Milliseconds, and the growth from a tenth of the size.\n")
    print(markdown_table(["Task", *shapes], rows.values()))


if __name__ == "__main__":
    main()
