"""Freeing large results in portions. Dropping the last reference would do it all in one step."""

import gc
import sys
import threading

from PySide6.QtCore import QObject, QTimer

_DELAY_MILLISECONDS = 50
_MANY, _PORTION, _DEEPEST = 200, 8, 12
_UNSHARED = 2
"""The references to what only a list holds, as `getrefcount` sees them."""


def free_gradually(held: list[object], depth: int = 0) -> None:
    """Empty the list. What nothing else holds is taken apart, and many alike go some at a time."""
    are_many = len(held) > _MANY
    while held and are_many:
        del held[-_PORTION:]
    while held:
        is_ours = depth < _DEEPEST and sys.getrefcount(held[-1]) == _UNSHARED
        parts = gc.get_referents(held[-1]) if is_ours else []
        held.pop()
        free_gradually(parts, depth + 1)


def let_go_later(owner: QObject, outdated: object) -> None:
    """Freeing a large run or figure takes as long as showing the next one, so a worker does it.

    It must hold no widget, nor anything else that belongs to the window's thread.
    """
    freeing = threading.Thread(target=free_gradually, args=([outdated],), daemon=True)
    QTimer.singleShot(_DELAY_MILLISECONDS, owner, lambda: freeing.start())
