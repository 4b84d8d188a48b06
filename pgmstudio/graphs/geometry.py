"""How much room nodes take, in canvas units. Layout and the canvas share these sizes."""

import functools
import unicodedata
from typing import TypeAlias

from pgmstudio.model.variable import Variable

Size: TypeAlias = tuple[float, float]

TITLE_HEIGHT = 30
ROW_HEIGHT = 22
CARD_FOOT = 6
MOST_ROWS = 12
"""A variable with more states is drawn as a histogram."""
HISTOGRAM_HEIGHT = 80
CURVE_HEIGHT = 74
FACTOR_SIDE = 26
CIRCLE_DIAMETER = 56
WIDEST_CLUSTER_TEXT = 190


@functools.lru_cache(maxsize=10_000)
def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "MWmw":
        return 15
    return 5 if character in " ,.|()ijlt" else 10.5 if character.isupper() else 9


def text_width(text: str) -> float:
    """A generous guess at 15-unit type, so that a layout does not depend on the fonts installed."""
    return sum(map(_character_width, text[:80]))


@functools.lru_cache(maxsize=1000)
def state_column_width(states: tuple[str, ...]) -> float:
    return min(max(map(text_width, states[:MOST_ROWS]), default=0) * 0.95, 110)


def card_size(variable: Variable) -> Size:
    return _card_size(variable.label or variable.name, variable.states)


@functools.lru_cache(maxsize=50_000)
def _card_size(title: str, states: tuple[str, ...]) -> Size:
    width = max(190, text_width(title) * 1.05 + 22, state_column_width(states) + 146)
    body = ROW_HEIGHT * len(states) if len(states) <= MOST_ROWS else HISTOGRAM_HEIGHT
    return 2 * round(min(width, 280) / 2), TITLE_HEIGHT + (body or CURVE_HEIGHT) + CARD_FOOT


def cluster_size(name: str, variables: str, factors: str) -> Size:
    """A guess from the lengths of its texts."""
    first = 8 * len(name) + 7 + min(9 * len(variables), WIDEST_CLUSTER_TEXT)
    return max(first, min(6 * len(factors), WIDEST_CLUSTER_TEXT)) + 26, 54 if factors else 42
