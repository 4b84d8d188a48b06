"""Progress and cancellation for long work, with no knowledge of who is watching."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled

_Item = TypeVar("_Item")


class Watch:
    """Long work calls `check` now and then; any thread may call `cancel`."""

    def __init__(self, progress: Callable[[float], None] | None = None) -> None:
        self._progress = progress
        self.cancelled = False

    def cancel(self) -> None:
        self.cancelled = True

    def check(self, fraction_done: float | None = None) -> None:
        if self.cancelled:
            raise Cancelled(_("Cancelled."))
        if fraction_done is not None and self._progress:
            self._progress(fraction_done)

    def over(self, items: Iterable[_Item]) -> Iterator[_Item]:
        """The items, with a check before each."""
        for item in items:
            self.check()
            yield item

    def part(self, span: tuple[float, float] | None = None) -> "Watch":
        """For a stage of the work, whose progress fills this span, or else goes unreported."""
        return _Part(self, span)


class _Part(Watch):
    def __init__(self, whole: Watch, span: tuple[float, float] | None) -> None:
        super().__init__()
        self._whole, self._span = whole, span

    def check(self, fraction_done: float | None = None) -> None:
        if self._span is None or fraction_done is None:
            self._whole.check()
        else:
            first, last = self._span
            self._whole.check(first + (last - first) * fraction_done)


UNWATCHED = Watch()


class _ThisThread(threading.local):
    pause: Callable[[], None] | None = None


this_thread = _ThisThread()


def give_way() -> None:
    """Between long stretches of code that has no watch: the `pause` of this thread, if any.

    Never within a cached property, whose lock the thread that it gives way to may want.
    """
    if this_thread.pause:
        this_thread.pause()


class _GivingWay(Watch):
    def check(self, fraction_done: float | None = None) -> None:
        give_way()


GIVING_WAY = _GivingWay()
"""For work that is never cancelled."""


def giving_way(items: Iterable[_Item]) -> Iterable[_Item]:
    return GIVING_WAY.over(items) if this_thread.pause else items
