"""Unrolling time slices. The copy in slice t, counting from 0, has the id `copy_id(id, [t])`."""

import itertools
import operator
from dataclasses import replace

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.model import axes
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence, Finding, hard
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_id, copy_number, template_of
from pgmstudio.model.limits import check_model_size
from pgmstudio.model.model import Model
from pgmstudio.model.slices import Role, Slices
from pgmstudio.model.table import Table
from pgmstudio.model.tracks import GAP
from pgmstudio.model.variable import Variable

MOST_DERIVED_VARIABLES = 1000
_MOST_DERIVED_ENTRIES = 2**24
_FEWEST_DERIVED_SLICES = 3
_WIDEST_CUT = 2**16


def _entries(model: Model, slices: Slices) -> int:
    """In the tables of one slice."""
    latest = {**model.cpt_of, **{factor.ids[-1]: factor for _start, factor in slices.transitions}}
    tables = map(latest.__getitem__, slices.repeated(model))
    return sum(table.size for table in tables if isinstance(table.kind, Table))


def _too_wide_to_cut(model: Model, slices: Slices) -> bool:
    counts = (len(model.variable_by_id[template_of(key)].states) for key in slices.carried(model))
    return any(size > _WIDEST_CUT for size in itertools.accumulate(counts, operator.mul))


def stretch(model: Model, slices: Slices) -> range:
    """The slices that are derived for the window: all, unless they are too many.

    Large slices get a larger allowance, and ones joined too widely to cut between are never cut.
    """
    if slices.length <= _FEWEST_DERIVED_SLICES or _too_wide_to_cut(model, slices):
        return range(slices.length)
    most, each = MOST_DERIVED_VARIABLES, max(2, len(model.variables) - len(slices.outside))
    count = max(most // each, min(most // 40, 10 * most // each))
    if count > _FEWEST_DERIVED_SLICES:
        count = min(count, _MOST_DERIVED_ENTRIES // max(1, _entries(model, slices)))
    count = max(_FEWEST_DERIVED_SLICES, count)
    start = max(0, min(slices.shown_from, slices.length - count))
    return range(start, min(start + count, slices.length))


def copy_at(variable: Variable, time: int) -> Variable:
    """Names count slices from 1, as those of plates do."""
    label = variable.label and f"{variable.label}[{time + 1}]"
    name = f"{variable.name}[{time + 1}]"
    return replace(variable, id=copy_id(variable.id, [time]), name=name, label=label)


def window(model: Model, slices: Slices, times: range) -> Model:
    """These slices for drawing: tables are averaged over parents that lie before them."""
    variables, factors = unrolled_parts(model, slices, times)
    for number, factor in enumerate(factors):
        for id in set(factor.ids).difference(variables):
            factors[number] = axes.average_over(factors[number], id)
    return model.changed(variables.values(), factors)


def unrolled_parts(
    model: Model, slices: Slices, times: range
) -> tuple[dict[int, Variable], list[Factor]]:
    """The variables of these slices and their tables, which share their template's numbers.

    Static and initial variables come first; terminal ones follow the last slice.
    """
    repeated = {id: slices.tables(model, id) for id in slices.repeated(model)}
    try:
        check_model_size(len(times) * len(repeated), len(times) * _entries(model, slices))
    except TooLarge as error:
        message = _("{reason} Shorten it, or use pgm.sequence, which does not unroll it.")
        raise TooLarge(message.format(reason=error)) from None
    variables: dict[int, Variable] = {}
    factors: list[Factor] = []

    def placed(id: int, time: int) -> Variable:
        if id in slices.outside:
            return model.variable_by_id[id]
        template, time = model.variable_by_id[template_of(id)], time - copy_number(id)
        return variables.get(copy_id(template.id, [time])) or copy_at(template, time)

    def add(tables: list[Factor], time: int, number: int) -> None:
        variables.update((v.id, v) for v in [placed(table.ids[-1], time) for table in tables])
        factors.extend(
            replace(f, id=copy_id(f.id, [number]), variables=tuple(placed(v, time) for v in f.ids))
            for f in tables
        )

    def outside(*roles: Role) -> list[Factor]:
        return [model.cpt_of[id] for id in model.variable_by_id if slices.role(id) in roles]

    add(outside(Role.STATIC, Role.INITIAL), 0, 0)
    for time in times:
        add([[f for at, f in tables if at <= time][-1] for tables in repeated.values()], time, time)
    if times.stop == slices.length:
        add(outside(Role.TERMINAL), slices.length - 1, 0)
    return variables, factors


def observations(model: Model, slices: Slices, times: range) -> Evidence:
    """What was observed in these slices, as findings on their copies."""
    findings: dict[int, Finding] = {}
    for id, track in slices.observed.items():
        states = track.states[times.start : times.stop]
        for at in np.flatnonzero(states != GAP).tolist():
            state = int(states[at])
            findings[copy_id(id, [times.start + at])] = hard(model.variable_by_id[id], state)
    return findings
