"""What each row of the data added to one expected count."""

from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.flat import places
from pgmstudio.learning.em.entries import Entries
from pgmstudio.learning.em.exact import ExactStep
from pgmstudio.learning.em.fitting import Em
from pgmstudio.learning.em.rows import Numbers, Rows
from pgmstudio.learning.em.sequences import starts_by_length, unrolled_rows
from pgmstudio.learning.em.variational import MeanFieldStep
from pgmstudio.model.data import Codes
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

MAX_TRACED_SLICES = 2000


class Shares(NamedTuple):
    """A column for each different row or time slice, in order. Copies in a plate are added up.

    `states` has what is known of the table's variables, and `weights` how often the case occurs.
    """

    rows: Numbers
    states: Codes
    weights: Floats
    posteriors: Floats

    @property
    def added(self) -> Floats:
        return self.weights * self.posteriors


def _cases(em: Em) -> list[Rows]:
    document = em.entries.document
    if not document.slices:
        return [Rows.of(document.unrolled, em.data)]
    lengths = starts_by_length(em.data)
    if sum(lengths) > MAX_TRACED_SLICES:
        message = _(
            "These sequences are too long to trace counts in; the limit is {most:,} slices."
        )
        raise TooLarge(message.format(most=MAX_TRACED_SLICES))
    return [unrolled_rows(document, em.data, *group) for group in lengths.items()]


def _posteriors(
    em: Em, rows: Rows, numbers: list[Floats], table: int, cell: int, watch: Watch
) -> Floats:
    """For each copy and case. Mean field is replayed, since each q started from the last."""
    entry = em.entries.places[table].start + cell
    if not em.variational:
        return ExactStep(em.entries, rows, watch, table).shares(numbers[-1], entry, watch)
    step = MeanFieldStep(em.entries, rows)
    for done, earlier in enumerate(numbers[:-1]):
        watch.check(done / len(numbers))
        step.expect(earlier, watch.part())
    return step.shares(numbers[-1], entry, watch)


def shares(em: Em, run: int, iterate: int, table: int, cell: int, watch: Watch) -> Shares:
    """For a recorded run. Uses that add nothing are left out."""
    numbers = [each.numbers for each in em.runs[run].iterates[: iterate + 1]]
    width = len(em.entries.tables[table].ids)
    parts = [Shares(np.empty(0, np.intp), np.empty((width, 0), np.int16), *np.empty((2, 0)))]
    for rows in _cases(em):
        line = places(rows.model)
        copies = [f for f in rows.model.factors if template_of(f.id) == table]
        if not copies:
            continue
        found = _posteriors(em, rows, numbers, table, cell, watch)
        if not em.entries.document.slices:
            copies, found = copies[:1], found.sum(axis=0, keepdims=True)
        for copy, posteriors in zip(copies, found, strict=True):
            used = np.flatnonzero(posteriors)
            states = rows.codes[[line[id] for id in copy.ids]][:, used]
            at = rows.firsts[used] + _time(em.entries, copy)
            parts.append(Shares(at, states, rows.weights[used], posteriors[used]))
    whole = [np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)]
    order = whole[0].argsort(kind="stable")
    return Shares(*(column[..., order] for column in whole))


def _time(entries: Entries, copy: Factor) -> int:
    return max(map(copy_number, copy.ids)) if entries.document.slices else 0
