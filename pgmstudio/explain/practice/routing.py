"""Which message can go next."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from pgmstudio.explain.practice.checking import Verdict
from pgmstudio.explain.text import listed
from pgmstudio.graphs.clusters import ClusterGraph
from pgmstudio.i18n import _
from pgmstudio.inference.messages import Arc, final_arcs, waits_for

_MOST_OFFERED = 300


class Routing:
    """`planned` is the run's next message, or None where messages are sent by hand.

    `relays` hand a message on without taking a step.
    """

    def __init__(
        self,
        graph: ClusterGraph,
        sent: Iterable[Arc],
        planned: Arc | None,
        name: Callable[[int], str],
        relays: Collection[int] = (),
    ) -> None:
        self.graph, self.planned, self._name, self._relays = graph, planned, name, relays
        # A planned run sends nothing too early.
        self.sent = set(sent) if planned else final_arcs(graph, sent)

    def _arcs(self) -> Iterable[Arc]:
        around = enumerate(self.graph.sepsets)
        return ((a, b) for a, others in around if a not in self._relays for b in others)

    def _lacking(self, arc: Arc) -> Iterator[int]:
        """The neighbours that its sender has yet to hear from."""
        waiting = (each for each in waits_for(self.graph, arc) if each not in self.sent)
        return (a for a, b in waiting if a not in self._relays or self._waits((a, b)))

    def _waits(self, arc: Arc) -> bool:
        return next(self._lacking(arc), None) is not None

    def is_ready(self, arc: Arc) -> bool:
        return arc not in self.sent and not self._waits(arc)

    def first_ready(self) -> Arc | None:
        return self.planned or next(filter(self.is_ready, self._arcs()), None)

    def title(self, arc: Arc) -> str:
        return f"{self._name(arc[0])} → {self._name(arc[1])}"

    def offered(self) -> Sequence[Arc]:
        """The messages not yet sent; of very many, some that include one that is ready."""
        unsent = (arc for arc in self._arcs() if arc not in self.sent)
        ready = filter(None, [self.first_ready()])
        return sorted({*itertools.islice(unsent, _MOST_OFFERED), *ready})

    def meant(self, nearer: Arc) -> Arc:
        """Of a clicked edge's two directions, one that is ready, or else one still to go."""
        return min(
            (nearer, nearer[::-1]),
            key=lambda arc: (
                arc[0] in self._relays,
                not self.is_ready(arc),
                arc in self.sent,
                arc != self.planned,
            ),
        )

    def judge(self, arc: Arc) -> Verdict:
        words = {"message": self.title(arc), "sender": self._name(arc[0])}
        if arc in self.sent:
            return Verdict(False, _("{message} has been sent already.").format(**words))
        if lacking := list(self._lacking(arc)):
            text = _("Not {message} yet: {sender} still waits to hear from {names}.")
            return Verdict(False, text.format(names=listed(map(self._name, lacking)), **words))
        if self.planned in (None, arc):
            return Verdict(True, _("Right: {message} can go now.").format(**words))
        assert self.planned
        text = _("Right: {message} can go now. So can {planned}, which this run sends first.")
        return Verdict(True, text.format(planned=self.title(self.planned), **words))

    @staticmethod
    def rule() -> str:
        return _(
            "A node may send to a neighbour once it has heard from all its other neighbours. A "
            "leaf has no others."
        )
