"""What an activity shows on the canvas, apart from the model itself."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pgmstudio.explain.gaussians.portraits import Portrait
from pgmstudio.explain.text import Span, Tone
from pgmstudio.model.table import Floats


class Message(NamedTuple):
    """An arrow along an edge, with a bubble of (share, text) rows. The result's arrow travels."""

    source: int
    target: int
    tone: Tone
    rows: Sequence[tuple[float, str]]
    cut_short: bool = False
    name: str = ""
    portrait: Portrait | None = None
    """A Gaussian message has this in place of rows."""

    def concealed(self) -> "Message":
        """A step's result becomes a question mark; its inputs stay."""
        blank = self._replace(rows=[(0, "?")], cut_short=False, portrait=None)
        return blank if self.tone is Tone.RESULT else self


class Key(NamedTuple):
    """A line of the legend. `sample` is "tick", "line", "dashes", "fill" or "badge"."""

    sample: str
    tone: Tone
    text: str


class Banner(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Marks:
    """`beliefs`, `prior` and `exact` go by variable name, and all the rest by node key.

    `faded` nodes lose their edges. `leaving` fades, and `arriving` edges grow, as a step plays.
    Marks `of_sequence` come from every time slice, not only from those that are derived.
    """

    beliefs: Mapping[str, Floats] | None = None
    prior: Mapping[str, Floats] | None = None
    exact: Mapping[str, Floats] | None = None
    stale: bool = False
    portraits: Mapping[str, Portrait] = field(default_factory=dict)
    """The beliefs about real variables, by name."""
    bars_by_circles: bool = False
    chosen: Mapping[int, int] = field(default_factory=dict)
    outlines: Mapping[int, Tone] = field(default_factory=dict)
    fills: Mapping[int, Tone] = field(default_factory=dict)
    badge: Callable[[int], str | None] = lambda key: None
    captions: Callable[[int], Sequence[Span]] | None = None
    """Lines under a circle, or after a factor's name. They stand in for findings."""
    lit_edges: Mapping[tuple[int, int], Tone] = field(default_factory=dict)
    messages: Sequence[Message] = ()
    sent: Mapping[tuple[int, int], Tone] = field(default_factory=dict)
    balls: Sequence[tuple[int, int]] = ()
    faded: Collection[int] = ()
    leaving: int | None = None
    absent_edges: Collection[tuple[int, int]] = ()
    arriving_edges: Collection[tuple[int, int]] = ()
    banner: Banner | None = None
    legend: Sequence[Key] = ()
    of_sequence: bool = False
    telling: Collection[str] = ()
    """The names of further fields that give the result away."""
    given_captions: Callable[[int], Sequence[Span]] | None = None
    """The captions less their results, if they have any."""

    def concealed(self) -> "Marks":
        """With the inputs of a step, but no result."""
        results = ("beliefs", "prior", "exact", "portraits", "banner", "legend")
        return replace(
            self,
            captions=self.given_captions or self.captions,
            chosen={id: s for id, s in self.chosen.items() if self.fills.get(id) is Tone.FIRST},
            messages=[each.concealed() for each in self.messages],
            **{name: getattr(Marks(), name) for name in (*results, *self.telling)},
        )

    @property
    def hides_edges(self) -> bool:
        return bool(self.faded or self.absent_edges)

    def shows(self, edge: tuple[int, int]) -> bool:
        return not (edge in self.absent_edges or edge[0] in self.faded or edge[1] in self.faded)
