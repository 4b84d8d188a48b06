"""Hidden Markov models and dynamic networks as scripts ask them: by name."""

import copy
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmstudio.api.fitting import fit
from pgmstudio.formats.typed.sequences import read_symbols, unknown_symbol
from pgmstudio.i18n import _
from pgmstudio.inference.options import generator
from pgmstudio.inference.sequences.answers import Messages, SequenceAnswers
from pgmstudio.inference.sequences.simulation import drawn
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.dynamic import hidden_markov
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Observation, finding_for
from pgmstudio.model.slice_edits import slices_of, with_length, with_observed
from pgmstudio.model.table import Floats
from pgmstudio.model.tracks import GAP, States, Track
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

Observed: TypeAlias = str | Sequence[str | int | float | None] | NDArray[Any]
"""Text, or a state's name or index for each slice, with None, NaN or -1 for a gap."""

Indices: TypeAlias = NDArray[np.int64]


def _states(observed: Observed, variable: Variable) -> States:
    if isinstance(observed, str):
        return read_symbols(observed, variable)
    listed = isinstance(observed, list | tuple) and not set(map(type, observed)) <= {int, float}
    array = np.array(observed, object) if listed else np.asarray(observed)
    array = array[:, 0] if array.shape[1:] == (1,) else array
    if array.ndim != 1:
        message = _("{name} takes one observation for each slice, not an array of shape {shape}.")
        raise ModelError(message.format(name=variable.name, shape=array.shape))
    names = {name: state for state, name in enumerate(variable.states)}

    def number(symbol: object) -> float:
        if isinstance(symbol, str):
            return names.get(symbol, GAP if symbol in ("", "?") else np.inf)
        if isinstance(symbol, bool | np.bool_):
            return finding_for(variable, bool(symbol)).state or 0
        return GAP if symbol is None else float(symbol) if isinstance(symbol, Real) else np.inf

    numbers = array if array.dtype.kind in "iuf" else np.fromiter(map(number, array), float)
    if numbers.dtype.kind == "f":
        numbers = np.where(
            np.isnan(numbers), GAP, np.where(numbers == numbers.round(), numbers, np.inf)
        )
    if (strange := (numbers < GAP) | (numbers >= len(names))).any():
        raise unknown_symbol(variable, array[strange.argmax()], int(strange.argmax()) + 1)
    return numbers.astype(np.int16)


def with_sequence(
    model: Document, observed: Mapping[str, Observed | Observation], length: int | None = None
) -> Document:
    """The model with this evidence in place of its own: a sequence for each repeated variable,
    or a finding for one outside time. Its length is that of the longest, unless given."""
    slices, document, sequences = slices_of(model), model.without_findings(), {}
    if not isinstance(observed, Mapping):
        raise ModelError(_("Give the observations as a dict, with a sequence for each variable."))
    for name, given in observed.items():
        variable, value = model.model.variable(name), cast(Any, given)
        if variable.id in slices.outside:
            document = document.with_finding(variable.id, finding_for(variable, value))
        else:
            sequences[variable.id] = _states(value, variable)
    if length is None:
        length = max(map(len, sequences.values()), default=slices.length)
    document = with_observed(document, {id: Track(states) for id, states in sequences.items()}, {})
    return with_length(document, length)


class SequenceResult:
    """A dynamic network's answers by name, each worked out when first read.

    Arrays have a row for each slice, or a single row for a variable outside time.
    """

    def __init__(self, document: Document, watch: Watch) -> None:
        self._answers, self._model = SequenceAnswers(document, watch), document.all_tables
        self._length = slices_of(document).length

    def _named(self, by_id: Mapping[int, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        return {v.name: by_id[id] for id, v in self._model.variable_by_id.items() if id in by_id}

    @property
    def filtered(self) -> dict[str, Floats]:
        return self._named(self._answers.filtered)

    @property
    def smoothed(self) -> dict[str, Floats]:
        return self._named(self._answers.smoothed)

    @property
    def log_likelihood(self) -> float:
        return self._answers.log_likelihood

    @property
    def log_scales(self) -> Floats:
        """ln of the probability of each slice's evidence, given what came before."""
        return self._answers.log_scales

    @property
    def best(self) -> dict[str, States]:
        """The Viterbi path, as state indices. A sensor's gaps are summed out, and stay -1."""
        return self._named(self._answers.best.states)

    @property
    def best_log_weight(self) -> float:
        return self._answers.best.log_weight

    @property
    def counts(self) -> dict[str, Floats]:
        """By the title of each shared table, its entries' expected counts over all slices."""
        return {self._model.factor_by_id[id].title: n for id, n in self._answers.counts.items()}

    def messages(self, start: int = 0, stop: int | None = None) -> Messages:
        return self._answers.messages(range(self._length)[start:stop])


def sequence(
    model: Document,
    observed: Mapping[str, Observed | Observation] | None = None,
    *,
    length: int | None = None,
    watch: Watch = UNWATCHED,
) -> SequenceResult:
    """Filter, smooth or decode, given `observed` as in `with_sequence` or the model's own evidence.

    >>> import pgmstudio as pgm
    >>> sequence(pgm.example("weather"), {"Activity": "walk shop clean"}).best["Weather"].tolist()
    [1, 0, 0]
    """
    slices_of(model)
    if observed is not None:
        model = with_sequence(model, observed, length)
    return SequenceResult(model if length is None else with_length(model, length), watch)


def simulate(
    model: Document, length: int | None = None, *, seed: int | None = None, watch: Watch = UNWATCHED
) -> dict[str, States]:
    """The index of each variable's state in each slice of one run, drawn without any evidence."""
    slices_of(model)
    states = drawn(model if length is None else with_length(model, length), generator(seed), watch)
    return {model.model.variable_by_id[id].name: own for id, own in states.items()}


class Simulated(NamedTuple):
    states: Indices
    observed: Indices


class HMM:
    """A hidden Markov model: `start` (K,), `transition` (K, K) and `emission` (K, M), by rows.

    `start` is the distribution of the hidden state at the first observed step.

    >>> hmm = HMM([0.6, 0.4], [[0.7, 0.3], [0.4, 0.6]], [[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]])
    >>> hmm.viterbi([0, 1, 2]).tolist(), hmm.smooth([0, 1, 2])[:, 0].round(4).tolist()
    ([1, 0, 0], [0.2317, 0.6241, 0.864])
    """

    def __init__(
        self,
        start: ArrayLike,
        transition: ArrayLike,
        emission: ArrayLike,
        *,
        states: Sequence[str] | None = None,
        symbols: Sequence[str] | None = None,
    ) -> None:
        self._document = hidden_markov(start, transition, emission, states, symbols)
        self._hidden, self._seen = self._document.variables.values()

    @property
    def start(self) -> Floats:
        return self._document.model.cpt_of[self._hidden.id].values

    @property
    def transition(self) -> Floats:
        return slices_of(self._document).transitions[0].factor.values

    @property
    def emission(self) -> Floats:
        return self._document.model.cpt_of[self._seen.id].values

    def __repr__(self) -> str:
        return f"<HMM: {len(self._hidden.states)} states, {len(self._seen.states)} symbols>"

    def to_model(self, observed: Observed | None = None, length: int | None = None) -> Document:
        """A dynamic network of `State` and `Symbol`, to save, draw or ask anything else."""
        return with_sequence(
            self._document, {} if observed is None else {self._seen.name: observed}, length
        )

    def _asked(self, observed: Observed, ahead: int = 0) -> tuple[SequenceAnswers, int]:
        """With the number of observations, which may be 0 though a model has at least one slice."""
        states = _states(observed, self._seen)
        document = with_length(self._document, max(1, len(states) + ahead))
        answers = SequenceAnswers(with_observed(document, {self._seen.id: Track(states)}))
        return answers, len(states)

    def filter(self, observed: Observed) -> Floats:
        """(T, K): each hidden state given the observations up to it."""
        answers, count = self._asked(observed)
        return answers.beliefs_of(self._hidden.id, filtered=True)[:count]

    def smooth(self, observed: Observed) -> Floats:
        """(T, K): each hidden state given all the observations."""
        answers, count = self._asked(observed)
        return answers.beliefs_of(self._hidden.id)[:count]

    def predict(self, observed: Observed, steps: int = 1) -> Floats:
        """(steps, K): the hidden states that follow. Multiply by `emission` for the symbols."""
        if not isinstance(steps, Integral) or steps < 1:
            raise ModelError(_("steps must be a whole number, at least 1."))
        answers, count = self._asked(observed, steps)
        return answers.beliefs_of(self._hidden.id, filtered=True)[count:].copy()

    def viterbi(self, observed: Observed) -> Indices:
        """(T,): the most probable sequence of hidden states."""
        answers, count = self._asked(observed)
        return answers.best.states[self._hidden.id][:count].astype(np.int64)

    def log_likelihood(self, observed: Observed) -> float:
        return self._asked(observed)[0].log_likelihood

    def fit(self, *sequences: Observed, **options: Any) -> "HMM":
        """A new HMM, by Baum-Welch from this one. The options are those of `pgm.fit`."""
        parts = [part for each in sequences if len(part := _states(each, self._seen))]
        if not parts:
            raise ModelError(_("Give at least one sequence of observations."))
        starts = np.cumsum([0, *map(len, parts[:-1])]).tolist()
        data = Data((self._seen,), np.concatenate(parts)[None], tuple(starts))
        fitted = copy.copy(self)
        fitted._document = fit(self._document, data, **options)
        return fitted

    def sample(self, length: int, seed: int | None = None) -> Simulated:
        run = simulate(self._document, length, seed=seed)
        return Simulated(*(states.astype(np.int64) for states in run.values()))
