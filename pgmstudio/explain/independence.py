"""A separation verdict in words."""

import itertools
from typing import NamedTuple

from pgmstudio.explain.text import listed, pretty, symbol, symbols
from pgmstudio.graphs.separation import Condition, Influence
from pgmstudio.i18n import _, ngettext
from pgmstudio.model.model import Model


class Verdict(NamedTuple):
    """`separated` is None until both variables are picked."""

    headline: str
    statement: str
    details: list[str]
    separated: bool | None
    trail: list[int]
    influenced: set[int]


def verdict(model: Model, x: int, y: int | None, condition: Condition) -> Verdict:
    variables = model.variable_by_id
    influence = Influence(model, [x], condition)
    influenced = influence.reached - {x}
    count = len(influenced)
    names = {"x": pretty(variables[x].title), "y": "" if y is None else pretty(variables[y].title)}
    reach = ngettext(
        "{x} can influence {count} variable, shaded on the canvas.",
        "{x} can influence {count} variables, shaded on the canvas.",
        count,
    )
    reach = (reach if count else _("{x} can influence no other variable.")).format(
        count=count, **names
    )
    if y is None:
        return Verdict(reach, "", [], None, [], influenced)
    trail = influence.trail_to([y])
    if model.directed:
        headline = _("{x} and {y} are d-connected") if trail else _("{x} and {y} are d-separated")
    else:
        headline = _("{x} and {y} are connected") if trail else _("{x} and {y} are separated")
    statement = f"{symbol(variables[x])} ⊥ {symbol(variables[y])}"
    if condition.observed:
        statement += f" | {symbols(variables[id] for id in sorted(condition.observed))}"
    if trail:
        statement = _("not ({statement})").format(statement=statement)
        details = [
            _("They can depend on each other, along this active trail:"),
            _trail_text(model, trail),
            *_colliders(model, trail, condition),
        ]
    elif known := [pretty(variables[id].title) for id in (x, y) if id in condition.observed]:
        details = [
            _("Nothing more can be learnt about what is observed: {names}.").format(
                names=listed(known)
            )
        ]
    else:
        details = [
            _("No trail between them is active, so they are independent whatever the tables hold.")
        ]
    return Verdict(
        headline.format(**names), statement, [*details, reach], not trail, trail, influenced
    )


def _trail_text(model: Model, trail: list[int]) -> str:
    text = pretty(model.variable_by_id[trail[0]].title)
    for a, b in itertools.pairwise(trail):
        arrow = "—" if not model.directed else "→" if a in model.parents[b] else "←"
        text += f" {arrow} {pretty(model.variable_by_id[b].title)}"
    return text


def _colliders(model: Model, trail: list[int], condition: Condition) -> list[str]:
    sentences = []
    for a, middle, b in zip(trail, trail[1:], trail[2:], strict=False):
        if {a, b} <= set(model.parents[middle]):
            if middle in condition.observed:
                sentence = _("The collider {name} is open because it is observed.")
            elif middle in condition.hinted:
                sentence = _(
                    "The collider {name} is open because its finding acts as an observed child."
                )
            else:
                sentence = _("The collider {name} is open because a descendant has a finding.")
            sentences.append(sentence.format(name=pretty(model.variable_by_id[middle].title)))
    return sentences[:6]
