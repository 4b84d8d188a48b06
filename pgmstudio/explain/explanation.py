"""What is said of one step, by any story."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pgmstudio.explain.listing import Section
from pgmstudio.explain.practice.exercise import Exercise
from pgmstudio.explain.text import Span
from pgmstudio.explain.worksheet import Worksheet


class Explanation(NamedTuple):
    """`key` says what the abbreviations stand for. `exercise` makes the step one to work out."""

    title: str
    sentence: str
    formula: Sequence[Span] = ()
    worksheet: Worksheet | None = None
    sections: Sequence[Section] = ()
    closing: str = ""
    key: str = ""
    exercise: Callable[[], Exercise | None] = lambda: None
