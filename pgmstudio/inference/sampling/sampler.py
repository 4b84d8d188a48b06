"""What the two kinds of sampler have in common."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.inference.flat import places
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats

States: TypeAlias = NDArray[np.int16]

_MOST_AT_ONCE = 2**15


class Batch(NamedTuple):
    """Samples that count."""

    rows: States
    """By chain, sample and variable."""
    log_weights: Floats
    """By sample."""

    @property
    def in_turn(self) -> States:
        """Every chain's first sample, then every chain's second, and so on."""
        chains, samples, variables = self.rows.shape
        return self.rows.swapaxes(0, 1).reshape(chains * samples, variables)


class Randoms:
    """The user's numbers and then the generator's, the same however many are asked for at once."""

    def __init__(self, generator: "np.random.Generator", given: Sequence[float] = ()) -> None:
        self._generator = generator
        self._ready = np.array(given, np.float64)
        self.given_left = len(given)

    def peek(self, needed: int, wanted: int) -> Floats:
        if len(self._ready) < needed:
            left = self._ready
            self._ready = np.empty(len(left) + max(needed, min(wanted, _MOST_AT_ONCE)))
            self._ready[: len(left)] = left
            self._generator.random(out=self._ready[len(left) :])
        return self._ready

    def use(self, count: int) -> None:
        self._ready = self._ready[count:]
        self.given_left = max(self.given_left - count, 0)


def numbered(model: Model, names: str | Iterable[str]) -> list[int]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    numbers: dict[int, None] = {}
    for name in map(str, listed):
        number = places(model)[model.variable(name).id]
        if number in numbers:
            raise ModelError(_("{name} is named twice.").format(name=name))
        numbers[number] = None
    return list(numbers)
