"""What an E step reads and returns. Identical rows are merged."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.model.data import MISSING, Codes, Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import DataError
from pgmstudio.model.ids import template_of
from pgmstudio.model.model import Model
from pgmstudio.model.spelling import some
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

Numbers: TypeAlias = NDArray[np.intp]

NEGLIGIBLE = 1e-12
"""EM drives some numbers towards 0 for ever. Left to underflow, they would need logarithms."""


class Expected(NamedTuple):
    """`counts` are laid out as `Entries` are. Under mean field, `log_likelihood` is a bound."""

    counts: Floats
    log_likelihood: float


class EStep(Protocol):
    def forget(self) -> None:
        """A new run begins."""

    def expect(self, numbers: Floats, watch: Watch) -> Expected: ...


class ImpossibleRows(DataError):
    """`rows` count from 0, and the message gives their `number`. Of a sequence, one is given."""

    def __init__(
        self, rows: Sequence[int], in_time: bool, number: Callable[[int], int] = int
    ) -> None:
        self.rows = tuple(sorted(rows))
        if in_time:
            one = _("The sequence with row {rows} of the data has probability 0 under the model.")
            many = _("{count:,} sequences have probability 0 under the model: see rows {rows}.")
        else:
            one = _("Row {rows} of the data has probability 0 under the model.")
            many = _("{count:,} rows of the data have probability 0 under the model: {rows}.")
        named = some([str(number(row)) for row in self.rows[:9]])
        super().__init__((one if len(rows) == 1 else many).format(count=len(rows), rows=named))


def hidden_in(document: Document, data: Data) -> list[Variable]:
    """The variables of which no copy has any value."""
    seen = {template_of(id) for id, gaps in data.gaps.items() if gaps < len(data)}
    return [variable for variable in document.variables.values() if variable.id not in seen]


class Rows:
    """Cases of an unrolled `model`: rows of data, or sequences of one length.

    `codes` has a line for each variable and a column for each different case, in order of first
    appearance. `weights` says how often each occurs, and `firsts` where it first does.
    `case_of` has the case of each row that was given.
    """

    def __init__(self, model: Model, codes: Codes, numbers: Numbers, in_time: bool = False) -> None:
        self.model, self._numbers, self._in_time = model, numbers, in_time
        cases = np.ascontiguousarray(codes.T).view(f"V{codes.itemsize * len(codes)}").ravel()
        _cases, firsts, same, weights = np.unique(
            cases, return_index=True, return_inverse=True, return_counts=True
        )
        order = firsts.argsort()
        self.codes: Codes = np.ascontiguousarray(codes[:, firsts[order]])
        self.weights: Floats = weights[order].astype(np.float64)
        self.firsts: Numbers = numbers[firsts[order]]
        self.case_of = order.argsort()[same]

    @classmethod
    def of(cls, model: Model, data: Data) -> "Rows":
        codes = np.array([data.column(id) for id in model.variable_by_id])
        return cls(model, codes, np.arange(len(data)))

    @classmethod
    def blank(cls, model: Model) -> "Rows":
        """One row with no value, whose expectations are the model's own."""
        return cls(model, np.full((len(model.variables), 1), MISSING, np.int16), np.arange(1))

    def __len__(self) -> int:
        return len(self.weights)

    def impossible(self, cases: Sequence[int] | Numbers) -> ImpossibleRows:
        return ImpossibleRows(self._numbers[np.isin(self.case_of, cases)].tolist(), self._in_time)
