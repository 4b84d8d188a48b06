"""A few states of a long run, from which any of its rounds can be replayed."""

from collections.abc import Callable
from typing import Generic, TypeVar

_State = TypeVar("_State")


class Checkpoints(Generic[_State]):
    """They are evenly spaced. When there are more than `most`, every other one goes.

    >>> kept = Checkpoints("0", most=3)
    >>> for rounds in range(1, 10):
    ...     kept.offer(rounds, rounds.__str__)
    >>> kept.before(7), kept.before(8)
    ((4, '4'), (8, '8'))
    """

    def __init__(self, start: _State, most: int) -> None:
        self._states, self._most, self._spacing = [start], most, 1

    def offer(self, rounds: int, copy: Callable[[], _State]) -> None:
        """To be called after each round. The state is copied only if it is kept."""
        if rounds % self._spacing == 0:
            self._states.append(copy())
        if len(self._states) > self._most:
            self._states, self._spacing = self._states[::2], 2 * self._spacing

    def before(self, rounds: int) -> tuple[int, _State]:
        """The last one kept by then, with the rounds that led to it."""
        place = rounds // self._spacing
        return place * self._spacing, self._states[place]
