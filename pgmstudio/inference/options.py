"""Checking the options that scripts give by name."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError

Options: TypeAlias = Mapping[str, Any]
_Chosen = TypeVar("_Chosen")

_ALWAYS_ALLOWED = ("samples", "seed")


def require_known(name: str, known: Sequence[str]) -> None:
    if name not in known:
        message = _("“{name}” is not one of {names}.")
        raise ModelError(message.format(name=name, names=", ".join(known)))


def require_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        message = _("“{name}” is a whole number from {least} to {most:,}, not {value}.")
        raise ModelError(message.format(name=name, least=least, most=most, value=repr(value)))


def require_number(name: str, value: object) -> None:
    if not isinstance(value, Real):
        message = _("“{name}” is a number, not {value}.")
        raise ModelError(message.format(name=name, value=repr(value)))


def require_seed(seed: object, optional: bool = True) -> None:
    if seed is not None or not optional:
        require_whole("seed", seed, 0, 2**64 - 1)


def seed_or_fresh(seed: int | None) -> int:
    """A fresh one is short enough to type again."""
    return random.SystemRandom().randrange(10**6) if seed is None else int(seed)


def generator(seed: int | None) -> "np.random.Generator":
    require_seed(seed)
    return np.random.default_rng(seed)


def read_options(kind: type[_Chosen], options: Options) -> _Chosen:
    """Fill in a dataclass. Any method may be given `samples` and `seed`, needed or not."""
    known = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - _ALWAYS_ALLOWED:
        require_known(name, known)
    return kind(**{name: value for name, value in given.items() if name in known})
