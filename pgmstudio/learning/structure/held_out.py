"""How well a network predicts rows that it was not learnt from."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.flat import places
from pgmstudio.inference.options import require_seed
from pgmstudio.learning.em.entries import Entries
from pgmstudio.learning.em.exact import ExactStep
from pgmstudio.learning.em.rows import Rows
from pgmstudio.model.data import MISSING, Codes, Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import DataError, ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

_TIE = 1e-9


def split(data: Data, share: float, seed: int) -> tuple[Data, Data]:
    """The rows to learn from, and this share of them, chosen at random, to hold out."""
    if not (isinstance(share, Real) and 0 < float(share) < 1):
        message = _("“held_out” is a share between 0 and 1, not {given!r}.")
        raise ModelError(message.format(given=share))
    require_seed(seed, optional=False)
    if len(data) < 2:
        raise DataError(_("Holding rows out takes two rows at least."))
    count = min(max(round(share * len(data)), 1), len(data) - 1)
    held = np.random.default_rng(seed).permutation(len(data)) < count
    return data.take(~held), data.take(held)


class Predictions(NamedTuple):
    """Each row's log-probability; and, where there is a target, its likeliest state given the rest.

    A row whose other values are impossible has `MISSING` for its guess.
    """

    logs: Floats
    guesses: NDArray[np.intp]


def predictions(model: Model, data: Data, target: Variable | None, watch: Watch) -> Predictions:
    """The model has the data's variables, by name and with the same states, and maybe others.

    What a row lacks is summed out exactly.
    """
    columns = {v.name: own for v, own in zip(data.variables, data.codes, strict=True)}
    absent = np.full(len(data), MISSING, np.int16)
    codes = np.array([columns.get(name, absent) for name in model.variables])
    place = places(model)
    aim = model.variables[target.name] if target else None
    whole = codes.min(axis=0) >= 0
    logs, guesses = np.empty(len(data)), np.full(len(data), MISSING, np.intp)
    known = codes[:, whole]
    logs[whole] = _logs(model.factors, known, place)
    if aim:
        # Only the Markov blanket matters.
        near = partial(_logs, model.factors_of[aim.id], place=place)
        guesses[whole] = _likeliest(near, known, place[aim.id], aim, watch.part())
    if not whole.all():
        gapped, share = codes[:, ~whole], 1 / (1 + len(aim.states)) if aim else 1
        logs[~whole] = _summed_out(model, gapped, watch.part((0, share)))
        if aim:
            summed = partial(_summed_out, model, watch=watch.part())
            guesses[~whole] = _likeliest(summed, gapped, place[aim.id], aim, watch.part((share, 1)))
    return Predictions(logs, guesses)


def _logs(factors: Sequence[Factor], codes: Codes, place: Mapping[int, int]) -> Floats:
    total = np.zeros(codes.shape[1])
    for factor in factors:
        cells = np.zeros(codes.shape[1], np.intp)
        for id, size in zip(factor.ids, factor.shape, strict=True):
            cells = cells * size + codes[place[id]]
        total += factor.kind.logs[cells]
    return total


def _likeliest(
    logs_of: Callable[[Codes], Floats], codes: Codes, line: int, aim: Variable, watch: Watch
) -> NDArray[np.intp]:
    """Each state is tried in its `line` of the codes. Of tied ones, the first is taken."""
    best, guesses = np.full(codes.shape[1], -np.inf), np.full(codes.shape[1], MISSING, np.intp)
    for state in range(len(aim.states)):
        watch.check(state / len(aim.states))
        codes[line] = state
        logs = logs_of(codes)
        better = logs > best + _TIE
        best[better], guesses[better] = logs[better], state
    return guesses


def _summed_out(model: Model, codes: Codes, watch: Watch) -> Floats:
    entries, rows = Entries(Document(model)), Rows(model, codes, np.arange(codes.shape[1]))
    return ExactStep(entries, rows, watch.part()).logs(entries.current(), watch)[rows.case_of]
