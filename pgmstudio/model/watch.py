"""Progress and cancellation for long work, with no knowledge of who is watching."""

from collections.abc import Callable

from pgmstudio.i18n import _
from pgmstudio.model.errors import Cancelled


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


UNWATCHED = Watch()
