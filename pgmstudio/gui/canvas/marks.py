"""What an activity shows on the canvas, apart from the model itself."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pgmstudio.explain.text import Tone
from pgmstudio.model.table import Floats


class Message(NamedTuple):
    """An arrow along an edge, with a bubble of (share, text) rows. The result's arrow travels."""

    source: int
    target: int
    tone: Tone
    rows: Sequence[tuple[float, str]]
    cut_short: bool = False


class Key(NamedTuple):
    """A line of the legend. `sample` is "tick", "line" or "fill"."""

    sample: str
    tone: Tone
    text: str


class Banner(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Marks:
    """`beliefs` and `prior` go by variable name, and all the rest by node key."""

    beliefs: Mapping[str, Floats] | None = None
    prior: Mapping[str, Floats] | None = None
    stale: bool = False
    bars_by_circles: bool = False
    chosen: Mapping[int, int] = field(default_factory=dict)
    outlines: Mapping[int, Tone] = field(default_factory=dict)
    fills: Mapping[int, Tone] = field(default_factory=dict)
    badges: Mapping[int, str] = field(default_factory=dict)
    lit_edges: Mapping[tuple[int, int], Tone] = field(default_factory=dict)
    messages: Sequence[Message] = ()
    sent: Collection[tuple[int, int]] = ()
    banner: Banner | None = None
    legend: Sequence[Key] = ()
