"""Freeing large results in portions. Dropping the last reference would do it all in one step."""

import gc
import sys
import threading

from PySide6.QtCore import QObject, QTimer

from pgmstudio.gui.turns import Polite

_DELAY_MILLISECONDS = 50
_MANY, _PORTION = 100, 8
_UNSHARED = 2
"""The references to what only a list holds, as `getrefcount` sees them."""


def free_gradually(held: list[object]) -> None:
    """Empty the list. What nothing else holds is taken apart, and many alike go some at a time."""
    watch = Polite(lambda _done: None)
    while held:
        watch.check()
        parts = gc.get_referents(held[-1]) if sys.getrefcount(held[-1]) == _UNSHARED else []
        held.pop()
        while len(parts) > _MANY:
            watch.check()
            del parts[-_PORTION:]
        held += parts
        del parts


def let_go_later(owner: QObject, outdated: object) -> None:
    """Freeing a large run or figure takes as long as showing the next one, so a worker does it.

    It must hold no widget, nor anything else that belongs to the window's thread.
    """
    freeing = threading.Thread(target=free_gradually, args=([outdated],), daemon=True)
    QTimer.singleShot(_DELAY_MILLISECONDS, owner, lambda: freeing.start())
