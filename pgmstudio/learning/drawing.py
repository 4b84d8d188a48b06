"""Making data by sampling from a model."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from pgmstudio.graphs.structure import Structure
from pgmstudio.graphs.triangulation import Elimination, triangulate
from pgmstudio.i18n import _, pgettext
from pgmstudio.inference import queries
from pgmstudio.inference.derived import whole_model
from pgmstudio.inference.options import generator, require_number, require_whole
from pgmstudio.inference.sampling.options import Method, SamplingOptions
from pgmstudio.inference.sequences.simulation import drawn
from pgmstudio.model.data import MISSING, Codes
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError, NeedsDiscrete
from pgmstudio.model.ids import template_of
from pgmstudio.model.matching import SEQUENCE_COLUMN
from pgmstudio.model.model import Model
from pgmstudio.model.sheet import MAX_ROWS, Column, Sheet, check_size
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_SEQUENCES = 100_000
_EXACT_BUDGET = 10**8
_COST_OF_A_STEP = 2000
_SWEEPS_APART = 10


def sampled(
    document: Document,
    rows: int,
    seed: int | None = 0,
    hide: float = 0.0,
    hidden: Collection[str] = (),
    sequences: int = 1,
    watch: Watch = UNWATCHED,
) -> Dataset:
    """Rows from the model without its findings. With time slices, `rows` steps of each sequence.

    A share `hide` of the values is missing at random, and `hidden` variables have no column.
    """
    require_whole("rows", rows, 1, MAX_ROWS)
    require_whole("sequences", sequences, 1, MAX_SEQUENCES if document.slices else 1)
    require_number("hide", hide)
    if not 0 <= hide <= 1:
        raise ModelError(_("The share of gaps is from 0 to 1."))
    if document.is_gaussian:
        raise NeedsDiscrete
    truth = replace(document.without_findings(), data=None, notes={})
    model = truth.model if truth.slices else whole_model(truth)
    unseen = {truth.model.variable(name).id for name in hidden}
    if not truth.model.variable_by_id.keys() - unseen:
        raise ModelError(_("There is no variable to sample that is not hidden."))
    check_size(rows * sequences, len(model.variables))
    model.require_finished()
    random, notes = generator(seed), list[str]()
    if truth.slices:
        codes = _sequences(truth, rows, sequences, random, watch)
    elif model.directed:
        codes = _by_sampler(model, Method.FORWARD, rows, random, watch)
    elif steps := _affordable_steps(model, watch):
        codes = _by_elimination(model, steps, rows, random, watch)
    else:
        codes = _by_sampler(model, Method.GIBBS, rows, random, watch)
        note = _("The rows are approximate: Gibbs sampling drew them, {count} sweeps apart.")
        notes.append(note.format(count=_SWEEPS_APART))
    columns = []
    for variable, cells in zip(model.variables.values(), codes, strict=True):
        watch.check()
        if hide:
            cells[random.random(len(cells)) < hide] = MISSING
        if template_of(variable.id) not in unseen:
            columns.append(Column.of(variable.name, [*variable.states, ""], cells, declared=True))
    if sequences > 1:
        if any(name.casefold() == SEQUENCE_COLUMN for name in model.variables):
            raise ModelError(_("The name “sequence” is needed for the column that numbers them."))
        numbers = map(str, range(1, sequences + 1))
        columns.insert(0, Column.of(SEQUENCE_COLUMN, numbers, np.arange(sequences).repeat(rows)))
    name = (
        pgettext("noun", "Sample")
        if seed is None
        else _("Sample with seed {seed}").format(seed=seed)
    )
    return Dataset(Sheet(tuple(columns), notes=tuple(notes)), name, truth=truth)


def _sequences(
    document: Document, length: int, count: int, random: np.random.Generator, watch: Watch
) -> Codes:
    """A variable outside time has its one state on every row of its sequence."""
    document = replace(document, slices=replace(slices_of(document), length=length))
    codes = np.empty((len(document.variables), count, length), np.int16)
    for number in range(count):
        tracks = drawn(document, random, watch.part((number / count, (number + 1) / count)))
        for row, states in zip(codes, tracks.values(), strict=True):
            row[number] = states
    return codes.reshape(len(codes), -1)


def _by_sampler(
    model: Model, method: Method, rows: int, random: np.random.Generator, watch: Watch
) -> Codes:
    from pgmstudio.inference.sampling.run import Run

    options = SamplingOptions(rows, int(random.integers(2**63)), thin=_SWEEPS_APART)
    codes, done = np.empty((len(model.variables), rows), np.int16), 0
    for batch in Run(model, {}, method, options, watch, keeps_history=False).batches(watch):
        fresh = batch.in_turn[: rows - done]
        codes[:, done : done + len(fresh)] = fresh.T
        done += len(fresh)
    return codes


def _affordable_steps(model: Model, watch: Watch) -> list[Elimination]:
    """An elimination order, if it is cheap enough to run once for each variable."""
    count = len(model.variables)
    if _COST_OF_A_STEP * count**2 > _EXACT_BUDGET:
        return []
    steps = triangulate(Structure.of(model), watch=watch)
    cheap = len(steps) == count and count * sum(step.entries for step in steps) <= _EXACT_BUDGET
    return steps if cheap else []


def _by_elimination(
    model: Model, steps: Sequence[Elimination], rows: int, random: np.random.Generator, watch: Watch
) -> Codes:
    """Exact: in reverse order, a variable depends only on the neighbours that it had."""
    codes = np.zeros((len(model.variables), rows), np.int16)
    cells = dict(zip(model.variable_by_id, codes, strict=True))
    for done, step in enumerate(reversed(steps)):
        watch.check(done / len(steps))
        scope = (*step.neighbours, step.variable)
        *sizes, size = (len(model.variable_by_id[id].states) for id in scope)
        joint = queries.joint(model, {}, scope, watch.part()).kind.entries
        running = joint.reshape(math.prod(sizes), size).cumsum(axis=1)
        given = np.zeros(rows, np.int64)
        for id, states in zip(step.neighbours, sizes, strict=True):
            given = given * states + cells[id]
        chance = random.random(rows) * running[given, -1]
        for state in range(size - 1):
            cells[step.variable] += chance >= running[given, state]
    return codes
