"""Dynamic networks written down whole: by a script, a file or the New menu."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.model import edits
from pgmstudio.model.build import States, Tables, bayesian_network, checked_pairs, factor_over
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.model import Model
from pgmstudio.model.slice_edits import with_slices
from pgmstudio.model.slices import Role, Slices, Transition, check_lag, earlier
from pgmstudio.model.variable import Variable, spoken_states

_EARLIER = re.compile(r"(.*?) ?\[ *t *[-−] *(\d{1,9}) *\]", re.DOTALL)
_COLUMN = [(0.0, 0.0), (0.0, 200.0)]


def variable_in_time(model: Model, name: str) -> Variable:
    """One of the model's variables, or the one that a name such as `Rain[t-1]` stands for."""
    if name not in model.variables and (match := _EARLIER.fullmatch(name)):
        check_lag(int(match[2]))
        return replace(earlier(model.variable(match[1]), int(match[2])), name=name)
    return model.variable(name)


def with_transitions(
    document: Document, length: int, later: Sequence[Factor], outside: Mapping[int, Role]
) -> Document:
    """Each later table holds from the first slice in which all its parents exist.

    A parent in the same slice that only some of a variable's tables name is given to them all.
    """
    model, given = document.model, dict[tuple[int, int], Factor]()
    for factor in later:
        if not factor.conditional or copy_number(factor.ids[-1]):
            message = _("{title} must be the table of a variable in the current slice.")
            raise ModelError(message.format(title=factor.title))
        start, child = max(1, *map(copy_number, factor.ids)), factor.ids[-1]
        if given.setdefault((start, child), factor) is not factor:
            message = _("{name} has two tables for slice {number}.")
            raise ModelError(message.format(name=factor.scope[-1], number=start + 1))
        for parent in factor.ids[:-1]:
            if outside.get(parent) is Role.INITIAL:
                message = _("{title} has an initial parent, which only the first slice can.")
                raise ModelError(message.format(title=factor.title))
            if parent == template_of(parent) and parent not in model.parents[child]:
                model = edits.connect(model, parent, child)
    ids = [*model.variable_by_id, *model.factor_by_id, *document.frames, *(f.id for f in later)]
    if len(set(ids)) < len(ids):
        raise ModelError(_("Two variables or factors have the same id."))
    transitions = tuple(Transition(start, given[start, child]) for start, child in sorted(given))
    document = with_slices(replace(document, model=model), Slices(length, transitions, outside))
    assert document.slices
    needed = {(start, factor.ids[-1]) for start, factor in document.slices.transitions}
    for start, child in sorted(needed ^ given.keys()):
        message = (
            _("{name} needs a table for slice {number}, over the parents that exist by then.")
            if (start, child) in needed
            else _("A later table of {name} needs an earlier parent, such as {name}[t-1].")
        )
        raise ModelError(message.format(name=model.variable_by_id[child].name, number=start + 1))
    return document


def dynamic_network(
    variables: States,
    first: Tables,
    later: Tables,
    length: int = 10,
    *,
    static: Iterable[str] = (),
    initial: Iterable[str] = (),
    terminal: Iterable[str] = (),
) -> Document:
    """`first` has each variable's table, as in `bayesian_network`. Every slice shares it, unless
    `later` has another, in which `Rain[t-1]` is Rain one slice before.

    >>> dynamic_network(
    ...     {"Rain": 2}, [("Rain", [0.5, 0.5])], [(["Rain[t-1]", "Rain"], [[0.7, 0.3], [0.3, 0.7]])]
    ... ).unrolled.factors[2].title
    'P(Rain[3] | Rain[2])'
    """
    later = checked_pairs(later, _("Give the later tables as a list of (scope, values) pairs."))
    document = bayesian_network(variables, first)
    model, outside = document.model, dict[int, Role]()
    for role, names in {
        Role.STATIC: static,
        Role.INITIAL: initial,
        Role.TERMINAL: terminal,
    }.items():
        for name in [names] if isinstance(names, str) else names:
            if outside.setdefault(model.variable(name).id, role) is not role:
                raise ModelError(_("{name} is named twice.").format(name=name))
    factors = [
        factor_over(partial(variable_in_time, model), id, True, "", scope, values)
        for id, (scope, values) in enumerate(later, model.next_id)
    ]
    document = with_transitions(document, length, factors, outside)
    document.all_tables.require_finished()
    return document


def hidden_markov(
    start: ArrayLike,
    transition: ArrayLike,
    emission: ArrayLike,
    states: Sequence[str] | None = None,
    symbols: Sequence[str] | None = None,
    length: int = 10,
    names: tuple[str, str] = ("State", "Symbol"),
) -> Document:
    """`start` is the distribution of the first hidden state; matrices have a row for each state."""
    shapes = _shapes({"start": start, "transition": transition, "emission": emission})
    count, (hidden, seen) = shapes["start"][0] if shapes["start"] else 0, names
    if len(shapes["start"]) != 1 or not count:
        message = _("start needs one probability for each state, but its shape is {given}.")
        raise ModelError(message.format(given=shapes["start"]))
    width = shapes["emission"][-1] if len(shapes["emission"]) == 2 else "M"
    for name, columns in {"transition": count, "emission": width}.items():
        if shapes[name] != (count, columns):
            message = _(
                "start has {count} states, so {name} needs the shape {wanted}, not {given}."
            )
            wanted = f"({count}, {columns})"
            raise ModelError(
                message.format(count=count, name=name, wanted=wanted, given=shapes[name])
            )
    variables: dict[str, int | Sequence[str]] = {}
    for name, given, size in [(hidden, states, count), (seen, symbols, int(width))]:
        variables[name] = size if given is None else list(given)
        if given is not None and len(given) != size:
            message = _("{name} has {size} states in the tables, but {count} names.")
            raise ModelError(message.format(name=name, size=size, count=len(given)))
    document = dynamic_network(
        variables,
        [(hidden, start), ([hidden, seen], emission)],
        [([f"{hidden}[t-1]", hidden], transition)],
        length,
    )
    return document.with_positions(dict(zip(document.model.variable_by_id, _COLUMN, strict=False)))


def _shapes(arrays: Mapping[str, ArrayLike]) -> dict[str, tuple[int, ...]]:
    shapes = {}
    for name, array in arrays.items():
        try:
            shapes[name] = np.asarray(array, float).shape
        except (TypeError, ValueError):
            message = _("{name} holds only numbers, in rows of equal length.")
            raise ModelError(message.format(name=name)) from None
    return shapes


def blank_hmm() -> Document:
    """Two sticky states and a noisy view of them, to edit."""
    sticky, noisy = [[0.9, 0.1], [0.1, 0.9]], [[0.8, 0.2], [0.2, 0.8]]
    return hidden_markov([0.5, 0.5], sticky, noisy, ["s1", "s2"], ["a", "b"], names=("X", "Y"))


def blank_dynamic() -> Document:
    """One variable, linked to itself in the next slice."""
    document = dynamic_network(
        {"X1": spoken_states()},
        [("X1", [0.5, 0.5])],
        [(["X1[t-1]", "X1"], [[0.5, 0.5], [0.5, 0.5]])],
        length=5,
    )
    return document.with_positions({0: _COLUMN[0]})
