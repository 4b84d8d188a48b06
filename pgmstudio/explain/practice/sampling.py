"""Exercises in drawing a state, by a sampler or by a walker."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import from_log, short_of_one
from pgmstudio.explain.practice.exercise import (
    MOST_INPUTS,
    Blank,
    Exercise,
    Measure,
    Slip,
    choice,
    factors_left_out,
    weights,
    worth_asking,
)
from pgmstudio.i18n import _
from pgmstudio.inference.sampling.draws import Verdict
from pgmstudio.model.table import Floats

_Parts = Sequence[tuple[str, Floats]]
"""Named factors, each as its logarithm for every state."""


def falling(states: Sequence[str], chances: Floats, random: float, state: int) -> Exercise:
    """Which state a random number picks. Six digits leave little doubt near a boundary."""
    lines = [[name, short_of_one(chance, 6)] for name, chance in zip(states, chances, strict=True)]
    return choice(_("state"), states, state)._replace(
        given=[Section(listing=Listing.of([_("state"), _("probability")], lines))],
        task=_("Which state does the random number u = {number} pick?").format(
            number=short_of_one(random, 6)
        ),
        hint=_("Add the probabilities from the top, until the total passes u."),
    )


def _factors(states: Mapping[int, str], parts: _Parts, digits: int) -> Section:
    lines = [[name, *(from_log(logs[s], digits) for s in states)] for name, logs in parts]
    return Section(listing=Listing.of(["", *states.values()], lines))


def conditional(states: Sequence[str], parts: _Parts, digits: int) -> Exercise:
    """A variable's distribution given the others."""
    total = sum((logs for _name, logs in parts), np.zeros(len(states)))
    rows = worth_asking(total.tolist())

    def slips() -> Iterator[Slip]:
        if len(parts) <= MOST_INPUTS:
            yield from factors_left_out([(name, logs[rows]) for name, logs in parts])

    return Exercise(
        weights(states, total.tolist()),
        [_factors(dict(enumerate(states)), parts, digits)],
        Measure.WEIGHT,
        task=_("Work out the distribution that it is drawn from."),
        slips=slips,
    )


def acceptance(states: Sequence[str], parts: _Parts, verdict: Verdict, digits: int) -> Exercise:
    task = _("From {old}, {new} is proposed with q = {forward}; going back has q = {backward}.")
    slips = [
        Slip(_("The ratio is upside down: the proposed state goes on top."), [-verdict.log_ratio]),
        Slip(_("You left out the proposal's probabilities."), [verdict.log_target_ratio]),
        Slip(_("That is the chance of accepting, min(1, r)."), [min(verdict.log_ratio, 0)]),
    ]
    return Exercise(
        [Blank("r", verdict.log_ratio)],
        [_factors({s: states[s] for s in (verdict.current, verdict.proposed)}, parts, digits)],
        Measure.SHARE,
        task=task.format(
            old=states[verdict.current],
            new=states[verdict.proposed],
            forward=short_of_one(verdict.forward, digits),
            backward=short_of_one(verdict.backward, digits),
        ),
        slips=lambda: slips,
    )


def weighing(
    states: Sequence[str], parts: _Parts, state: int, logs: Floats, digits: int
) -> Exercise:
    """`logs` are the sample's weight in parts, of which this step gives the last."""
    task = _("The state is {state}, and the weight so far is {weight}.")
    forgotten = Slip(_("You left out the weight so far."), [float(logs[-1])])
    return Exercise(
        [Blank(_("new weight"), float(logs.sum()))],
        [_factors(dict(enumerate(states)), parts, digits)],
        Measure.SHARE,
        task=task.format(state=states[state], weight=from_log(logs[:-1].sum(), digits)),
        slips=lambda: [forgotten],
    )


def evolution(states: Sequence[str], before: Floats, matrix: Floats, digits: int) -> Exercise:
    with np.errstate(divide="ignore"):
        after, turned = np.log(before @ matrix), np.log(matrix @ before)
    rows = worth_asking(after.tolist())

    def cell(row: int, column: int) -> str:
        numbers = [before[row], *matrix[row, rows]]
        return short_of_one(numbers[column - 1], digits) if column else states[row]

    headings = ["x", "p(x)", *(f"T(x→{states[row]})" for row in rows)]
    transposed = Slip(_("You read the transition matrix transposed."), turned[rows].tolist())
    return Exercise(
        weights(states, after.tolist()),
        [Section(listing=Listing(headings, len(states), cell))],
        Measure.WEIGHT,
        slips=lambda: [transposed],
    )
