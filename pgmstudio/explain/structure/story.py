"""What the window needs to play any method of learning a graph."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section
from pgmstudio.explain.text import Tone
from pgmstudio.graphs.diagrams import Edge
from pgmstudio.model.constraints import Arrow

MOST_EDGES_AT_ONCE = 1500


class Picture(NamedTuple):
    """The canvas at one step. Variables go by their place in `Problem.variables`.

    `arriving` edges grow as the step plays. A line of the `legend` is (sample, tone, text).
    """

    edges: Sequence[Edge]
    lit: Mapping[Arrow, Tone] = {}
    arriving: Collection[Arrow] = ()
    outlines: Mapping[int, Tone] = {}
    fills: Mapping[int, Tone] = {}
    legend: Sequence[tuple[str, Tone, str]] = ()


class GraphStory(Protocol):
    """Position 0 is before the first step, and `last` after the last."""

    last: int
    is_slow: bool
    """Whether a step may take too long to work out and draw between two frames."""

    def phases(self) -> Sequence[tuple[str, range]]: ...

    def explain(self, position: int, digits: int) -> Explanation: ...

    def picture(self, position: int, digits: int) -> Picture: ...

    def question(self, position: int) -> Picture:
        """The picture while the step's result is hidden."""

    def status(self, position: int) -> Sequence[str]: ...

    def result(self, digits: int) -> Sequence[Section]:
        """What the whole run found."""

    def summary(self, digits: int) -> str:
        """One short line, to stand beside the button that applies the result."""
