"""A question of independence, and its verdict in words."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pgmstudio.explain.text import listed, pretty, symbols, symbols_of
from pgmstudio.graphs.moral import minimal_separator
from pgmstudio.graphs.separation import Condition, Influence
from pgmstudio.graphs.statements import Statement
from pgmstudio.i18n import _, ngettext
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model


class Question(NamedTuple):
    """`given` variables count as observed, though they have no finding."""

    model: Model
    evidence: Evidence
    xs: tuple[int, ...]
    ys: tuple[int, ...]
    given: tuple[int, ...]

    @property
    def condition(self) -> Condition:
        return Condition.of(self.evidence, self.given)

    @property
    def complete(self) -> bool:
        return bool(self.xs and self.ys)


class Verdict(NamedTuple):
    """Until both sets are picked there is no `statement`, and the headline gives X's reach."""

    headline: str
    statement: str
    trail: list[int]
    influenced: set[int]


def set_text(model: Model, ids: Iterable[int], most: int = 8) -> str:
    variables = [model.variable_by_id[id] for id in sorted(ids)]
    return symbols(variables) if len(variables) == 1 else f"{{{symbols(variables, most)}}}"


def statement_text(model: Model, statement: Statement, holds: bool = True) -> str:
    text = f"{set_text(model, statement.xs)} ⊥ {set_text(model, statement.ys)}"
    if statement.given:
        text += f" | {symbols_of(model, statement.given)}"
    return text if holds else _("not ({statement})").format(statement=text)


def trail_text(
    model: Model, trail: Sequence[int], lettered: Mapping[int, str] | None = None
) -> str:
    """`lettered` variables go by those letters."""
    text, *names = ((lettered or {}).get(id) or set_text(model, [id]) for id in trail)
    for (a, b), name in zip(itertools.pairwise(trail), names, strict=True):
        arrow = "→" if a in model.parents[b] else "←" if b in model.parents[a] else "—"
        text += f" {arrow} {name}"
    return text


def verdict(question: Question) -> Verdict:
    model, condition = question.model, question.condition
    influence = Influence(model, question.xs, condition)
    influenced = influence.reached.difference(question.xs)

    def name(ids: Sequence[int]) -> str:
        return (
            pretty(model.variable_by_id[ids[0]].title) if len(ids) == 1 else set_text(model, ids, 4)
        )

    if not question.ys:
        count = len(influenced)
        reach = ngettext(
            "{x} can influence {count:,} variable", "{x} can influence {count:,} variables", count
        )
        return Verdict(reach.format(x=name(question.xs), count=count), "", [], influenced)
    trail = influence.trail_to(question.ys)
    if model.directed:
        headline = _("{x} and {y} are d-connected") if trail else _("{x} and {y} are d-separated")
    else:
        headline = _("{x} and {y} are connected") if trail else _("{x} and {y} are separated")
    statement = statement_text(
        model, Statement.of(question.xs, question.ys, condition.observed), not trail
    )
    return Verdict(
        headline.format(x=name(question.xs), y=name(question.ys)), statement, trail, influenced
    )


def separator_text(question: Question) -> tuple[str, set[int]]:
    """A minimal separator in words, and its variables."""
    model, observed = question.model, question.condition.observed
    if known := [set_text(model, [id]) for id in (*question.xs, *question.ys) if id in observed]:
        return _("Nothing more can be learnt about what is observed: {names}.").format(
            names=listed(known)
        ), set()
    alone = minimal_separator(model, question.xs, question.ys)
    if alone is None:
        return _("No set of variables separates them."), set()
    if not alone:
        return _(
            "The empty set is a minimal separator: with nothing given, they are independent."
        ), set()
    return _("A minimal separator is {names}.").format(names=set_text(model, alone, 12)), alone
