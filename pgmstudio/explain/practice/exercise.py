"""Something to work out: named blanks with their right values."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.text import Span
from pgmstudio.i18n import _

MOST_BLANKS = 12
MOST_INPUTS = 12
"""Nobody works out a step with more by hand, so its slips are not looked for."""


class Measure(Enum):
    NUMBER = auto()
    COUNT = auto()
    """Exact, with no allowance for rounding."""
    WEIGHT = auto()
    """Values are natural logarithms, and any common factor will do."""
    SHARE = auto()
    """Values are natural logarithms, and the scale matters."""


class Blank(NamedTuple):
    """With `options`, the value is the number of the right one, and `ties` are as right."""

    name: str
    value: float
    options: Sequence[str] = ()
    ties: Collection[int] = ()


class Slip(NamedTuple):
    """The values that a usual mistake leads to."""

    text: str
    values: Sequence[float]


class Exercise(NamedTuple):
    """`given` is what the working needs, and `hint` starts it off.

    `title`, `sentence` and `formula` replace a step's own where those give the answer away.
    With a `log_sign`, weights are typed as logarithms (1) or as energies (-1).
    """

    blanks: Sequence[Blank]
    given: Sequence[Section] = ()
    measure: Measure = Measure.NUMBER
    log_sign: int = 0
    task: str = ""
    hint: str = ""
    slips: Callable[[], Iterable[Slip]] = tuple
    title: str | None = None
    sentence: str | None = None
    formula: Sequence[Span] | None = None


def named(numbers: Mapping[str, ArrayLike], symmetric: Collection[str] = ()) -> list[Blank]:
    """A blank for each entry of these numbers, vectors and matrices, or for the first few.

    >>> [blank.name for blank in named({"m": [1], "V": [[2, 0], [0, 2]]}, symmetric=["V"])]
    ['m', 'V[1,1]', 'V[1,2]', 'V[2,2]']
    """
    blanks = []
    for name, each in numbers.items():
        array = np.squeeze(np.asarray(each, float))
        places = (
            place
            for place in np.ndindex(array.shape)
            if name not in symmetric or list(place) == sorted(place)
        )
        for place, _count in zip(places, range(max(MOST_BLANKS // len(numbers), 1)), strict=False):
            index = f"[{','.join(str(at + 1) for at in place)}]" if place else ""
            blanks.append(Blank(name + index, float(array[place])))
    return blanks


def factors_left_out(parts: Sequence[tuple[str, ArrayLike]]) -> Iterator[Slip]:
    """Each part is a factor's name, and its logarithm for each blank."""
    logs = np.array([each for _name, each in parts])
    for place, (name, _logs) in enumerate(parts):
        rest = np.delete(logs, place, axis=0).sum(axis=0)
        yield Slip(_("You left out a factor: {name}.").format(name=name), rest.tolist())


def choice(name: str, options: Sequence[str], right: int, ties: Collection[int] = ()) -> Exercise:
    return Exercise([Blank(name, right, options, ties)], measure=Measure.COUNT)


def cut(listing: Listing, columns: int) -> Section:
    """A table without its last columns, which hold the answer, and with no row lit."""
    return Section(listing=Listing(listing.headings[:-columns], *listing[1:4]))


def worth_asking(logs: Sequence[float]) -> list[int]:
    """Every row of a short table; of a long one, the first few that are not zero."""
    if len(logs) <= MOST_BLANKS:
        return list(range(len(logs)))
    return np.flatnonzero(np.asarray(logs) > -np.inf)[: MOST_BLANKS // 2].tolist() or [0]


def weights(names: Sequence[str], logs: Sequence[float]) -> list[Blank]:
    return [Blank(names[row], float(logs[row])) for row in worth_asking(logs)]
