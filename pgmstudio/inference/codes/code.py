"""What every code offers.

A *ratio* is a log-likelihood ratio, ln P(0) / P(1): positive favours 0, and certainty is infinite.
Arrays of words have one word in each row.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

Bits: TypeAlias = NDArray[np.uint8]

UNKNOWN = 2
"""Stands for a bit that is erased, or as likely 0 as 1."""
MAX_ITERATIONS = 1000


def decide(ratios: Floats) -> Bits:
    return np.asarray((ratios < 0) + np.uint8(UNKNOWN) * (ratios == 0), np.uint8)


def chance_of_one(ratios: Floats) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, ratios)))


def chances(ratios: Floats) -> Floats:
    """P(0) and P(1), along a last axis."""
    return chance_of_one(np.stack([-ratios, ratios], axis=-1))


def spelled(bits: Bits) -> str:
    return np.frombuffer(b"01?", np.uint8)[bits.astype(np.intp)].tobytes().decode()


def no_codeword() -> ImpossibleEvidence:
    return ImpossibleEvidence(_("No codeword agrees with all the bits that are certain."))


def numbered(id: int, letter: str, number: int, states: tuple[str, ...] = ("0", "1")) -> Variable:
    return Variable(id, f"{letter}{number}", states, f"{letter}_{{{number}}}")


def sent_bit(id: int) -> Variable:
    return numbered(id, "x", id + 1)


class Decoder(NamedTuple):
    """`name` is a key of `Code.decoders`."""

    name: str
    iterations: int


class Method(NamedTuple):
    """A way to decode. `title` is marked with `N_`; `exact` is whether its answers are."""

    title: str
    iterates: bool = False
    exact: bool = False


class Decoded(NamedTuple):
    """`ratios` are the words' posteriors, and `iterations` how many each took, where known."""

    words: Bits
    messages: Bits
    ratios: Floats | None = None
    iterations: NDArray[np.int64] | None = None
    message_ratios: Floats | None = None


class Code(ABC):
    """A binary linear code that sends `dimension` bits as `length`."""

    length: int
    dimension: int
    usual_iterations: ClassVar[int] = 50

    @property
    @abstractmethod
    def decoders(self) -> Mapping[str, Method]:
        """The first is the usual one."""

    @property
    def rate(self) -> float:
        return self.dimension / self.length

    @abstractmethod
    def encode(self, messages: Bits) -> Bits: ...

    @abstractmethod
    def decode(self, ratios: Floats, decoder: Decoder, watch: Watch) -> Decoded:
        """Raises `ImpossibleEvidence` if infinite ratios are found to rule out every codeword."""

    @abstractmethod
    def graph(self) -> Document:
        """The laid-out model with no channel. Variable i, with states 0 and 1, is sent bit i."""

    def compared(self, decoder: Decoder) -> Sequence[Decoder]:
        """The decoders that get a curve of error rates when this one is chosen."""
        return [decoder]

    def unsatisfied(self, word: Bits) -> Sequence[int]:
        """The ids of the graph's factors that a word fails."""
        return ()


class Setting(NamedTuple):
    """A whole number from `least` to `most`, or else text. `title` and `hint` are `N_` marked."""

    title: str
    usual: int | str
    least: int = 0
    most: int = 2**31 - 1
    hint: str = ""


class Family(NamedTuple):
    """`make` takes the settings by name, and refuses bad ones with a `ModelError`."""

    title: str
    make: Callable[..., Code]
    settings: Mapping[str, Setting] = {}
