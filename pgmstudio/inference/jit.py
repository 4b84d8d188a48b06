"""How loops are compiled. Importing this module imports numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from pgmstudio.model.watch import give_way

_Function = TypeVar("_Function", bound=Callable[..., Any])

# No loop allocates, so counting references to arrays would only cost time.
OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

# Unsigned indices spare numba its test for negative ones.
index = np.uint64


class _GivingWay(event.Listener):  # type: ignore[misc]
    """Compiling is seconds of plain Python, with no check of a watch."""

    def on_start(self, event: object) -> None:
        give_way()

    on_end = on_start


event.register("numba:run_pass", _GivingWay())


def kernel(function: _Function) -> _Function:
    """A loop that only compiled code calls."""
    return cast(_Function, numba.njit(no_cpython_wrapper=True, **OPTIONS)(function))


def inlined(function: _Function) -> _Function:
    """A kernel so short that passing it a tuple of arrays would cost more than running it."""
    return cast(
        _Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **OPTIONS)(function)
    )


def entry_point(function: _Function) -> _Function:
    """A loop that Python calls, cached on disk."""
    try:
        return cast(_Function, numba.njit(cache=True, **OPTIONS)(function))
    except RuntimeError:  # No folder can be written, so nothing can be cached.
        return cast(_Function, numba.njit(**OPTIONS)(function))
