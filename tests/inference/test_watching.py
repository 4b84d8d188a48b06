"""Setting a method up is watched too, since the window waits for a worker's next check."""

import contextlib
import sys

import pytest

import pgmstudio as pgm
from pgmstudio.inference import queries
from pgmstudio.inference.caching import WatchedCache
from pgmstudio.model.watch import UNWATCHED, Watch


class Pacing(Watch):
    """Counts the calls of the engine's functions between checks, which no busy machine changes."""

    def __init__(self):
        super().__init__()
        self.stretches = [0]

    def check(self, fraction_done=None):
        self.stretches.append(0)

    def _count(self, frame, event, _argument):
        module = frame.f_globals.get("__name__", "")
        self.stretches[-1] += event == "call" and module.startswith("pgmstudio.inference")

    @contextlib.contextmanager
    def counting(self):
        before = sys.getprofile()
        sys.setprofile(self._count)
        try:
            yield
        finally:
            sys.setprofile(before)


@pytest.mark.parametrize(
    ("length", "ask", "method", "options"),
    [
        (41, queries.marginals, "junction-tree", {}),
        (42, queries.marginals, "belief-propagation", {"rounds": 1}),
        (43, queries.marginals, "mean-field", {"rounds": 1}),
        (44, queries.marginals, "gibbs", {"samples": 4, "burn_in": 0}),
        (45, queries.most_probable, "elimination", {}),
        (46, queries.most_probable, "belief-propagation", {"rounds": 1}),
    ],
)
def test_most_of_a_set_up_lies_between_checks(length, ask, method, options):
    """Each has a shape of its own, so that no plan is waiting in a cache."""
    ask(pgm.ising(3).model, {}, method=method, options=options)
    model, watch = pgm.ising(5, length).model, Pacing()
    with watch.counting():
        ask(model, {}, method=method, options=options, watch=watch)
    assert max(watch.stretches) < sum(watch.stretches) / 3


def test_a_cache_keeps_finished_work_whoever_watched_it():
    def make(key, watch):
        watch.check()
        return [key]

    cache, cancelled = WatchedCache(make, most=2), Watch()
    cancelled.cancel()
    with pytest.raises(pgm.Cancelled):
        cache("a", watch=cancelled)
    first = cache("a", watch=UNWATCHED)
    assert first == ["a"] and cache("a", watch=cancelled) is first
    assert cache("b", watch=UNWATCHED) == ["b"]
