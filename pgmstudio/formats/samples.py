"""Samples as CSV: a row for each, with states by name."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from pgmstudio.formats.atomic import write_atomically
from pgmstudio.formats.typed.cells import inert
from pgmstudio.inference.sampling.options import Method
from pgmstudio.inference.sampling.sampler import Batch
from pgmstudio.model.model import Model


def write_samples(path: Path, model: Model, method: Method, batches: Iterable[Batch]) -> None:
    """Chains add a column that numbers them; weighted samples add their weight and its ln."""
    write_atomically(path, _pieces(model, method, batches))


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def _pieces(model: Model, method: Method, batches: Iterable[Batch]) -> Iterator[bytes]:
    weighted = method is Method.WEIGHTING
    heading = list(model.variables)
    for extra in ["chain"] if method.is_chain else ["weight", "log_weight"] if weighted else []:
        while extra in model.variables:
            extra += "_"
        heading.append(extra)
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    yield codecs.BOM_UTF8 + csv_bytes([map(inert, heading)])
    names = np.array([inert(s) for v in model.variables.values() for s in v.states], object)
    firsts = np.array([states.start for states in model.state_slices.values()], np.int64)
    for batch in batches:
        columns = [names[batch.in_turn + firsts]]
        if method.is_chain:
            columns.append(np.arange(len(columns[0])) % len(batch.rows) + 1)
        elif weighted:
            with np.errstate(over="ignore"):
                columns += [np.exp(batch.log_weights), batch.log_weights]
        yield csv_bytes(np.column_stack(columns).tolist())
