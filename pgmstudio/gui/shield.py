"""Keeps an exception in a method that Qt calls from ending the process.

On Python 3.11, PySide6 crashes on an exception that the interpreter has not yet turned into an
object, such as a plain IndexError. Catching it and raising it again makes it one.

While an exception is on its way out, PySide6 also drops a reference to each override that it looks
up, which frees the method under its class. Spare references keep it.
"""

import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand

_SPARE_REFERENCES = 200
_spare: list[object] = []


def _subclasses(base: type) -> Iterator[type]:
    subclass: type
    for subclass in base.__subclasses__():
        yield subclass
        yield from _subclasses(subclass)


def _shielded(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def shielded(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except BaseException:
            raise

    _spare.extend([shielded] * _SPARE_REFERENCES)
    return shielded


def shield_overrides() -> None:
    """Call after importing widgets, and before making them."""
    for ours in {*_subclasses(QObject), *_subclasses(QUndoCommand)}:
        if ours.__module__.startswith("pgmstudio."):
            qt_base = next(base for base in ours.__mro__ if base.__module__.startswith("PySide6"))
            for name, method in list(vars(ours).items()):
                overrides = inspect.isfunction(method) and name[0] != "_" and hasattr(qt_base, name)
                if overrides and not hasattr(method, "__wrapped__"):
                    setattr(ours, name, _shielded(method))
