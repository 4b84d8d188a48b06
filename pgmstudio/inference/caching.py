"""Caching work that is long enough to be watched."""

import functools
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from pgmstudio.model.watch import Watch

_Made = TypeVar("_Made")


class WatchedCache(Generic[_Made]):
    """The latest results of `make(*key, watch)`, by key alone. Cancelled work leaves none."""

    def __init__(self, make: Callable[..., _Made], most: int) -> None:
        self._make = make
        self._kept = functools.lru_cache(most)(lambda *_key: list[_Made]())

    def __call__(self, *key: Hashable, watch: Watch) -> _Made:
        kept = self._kept(*key)
        if not kept:
            kept.append(self._make(*key, watch))
        return kept[0]
