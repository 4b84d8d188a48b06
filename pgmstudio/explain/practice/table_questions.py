"""Questions that need the tables: a posterior, and the most probable assignment."""

import math
import random
from collections.abc import Callable, Sequence

import numpy as np

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.names import Names
from pgmstudio.explain.numbers import from_log
from pgmstudio.explain.practice.exercise import Blank, Exercise, Measure, Slip
from pgmstudio.explain.practice.parts import Draft, Quarry
from pgmstudio.explain.practice.steps import table_exercise
from pgmstudio.explain.text import factor_symbol, listed, pretty, state_of, symbol
from pgmstudio.explain.worksheet import Notation, Rows, Worksheet, log_at
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.traces.steps import Action, Arithmetic, Origin, Term, TraceStep
from pgmstudio.model.evidence import hard
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable

_MOST_VARIABLES = 5
_MOST_TABLES = 9
_ENTRIES = (48, 48, 48, 200)
_USUAL_ROWS, _MOST_ROWS = 16, 36
_MOST_COLUMNS = 8
_DIGITS = 4


def table_section(factor: Factor) -> Section:
    """With the last variable's states across the top, if they fit."""
    last = factor.variables[-1]
    across = len(last.states) <= _MOST_COLUMNS
    rows = Rows(factor.variables[: len(factor.ids) - across], {}, first_fastest=False)
    named = [f"{symbol(last)} = {pretty(state)}" for state in last.states]
    if len("".join(named)) > 30:
        named = list(map(pretty, last.states))

    def cell(row: int, column: int) -> str:
        states, state = rows.states(row), column - len(rows.variables)
        if state < 0:
            return state_of(rows.variables[column], states)
        return from_log(log_at(factor, {last.id: state} | states), _DIGITS)

    headings = [*map(symbol, rows.variables), *(named if across else [_("value")])]
    listing = Listing(headings, rows.count, cell, len(rows.variables))
    return Section(factor_symbol(factor), listing=listing)


class _Setting:
    """A part with its tables, some findings, and the joint of the rest."""

    def __init__(self, model: Model, seen: dict[int, int]) -> None:
        self.model, self.seen = model, seen
        self.evidence = {id: hard(model.variable_by_id[id], state) for id, state in seen.items()}
        self.free = [v for id, v in model.variable_by_id.items() if id not in seen]
        self.joint = enumeration.product(model.factors, self.free, seen)

    @classmethod
    def drawn(cls, quarry: Quarry, rng: random.Random) -> "_Setting | None":
        """Variables are observed until few enough rows are left."""
        most, variables = rng.choice(_ENTRIES), quarry.model.variable_by_id

        def size(ids: Sequence[int]) -> int:
            return math.prod(len(variables[id].states) for id in ids)

        def fits(ids: set[int]) -> bool:
            scopes = [[id for id in f.ids if id in ids] for f in quarry.factors_in(ids)]
            return len(scopes) <= _MOST_TABLES and sum(map(size, scopes)) <= most

        ids = quarry.grown(rng, _MOST_VARIABLES, fits)
        if not fits(ids) or (model := quarry.with_tables(ids, rng)) is None or not model.factors:
            return None
        free, seen = rng.sample(sorted(ids), len(ids)), dict[int, int]()
        wanted = min(rng.choice([1, 1, 2]), len(free) - 2) or len(free) - 1
        while len(free) > 1 and (len(seen) < wanted or size(free) > _USUAL_ROWS):
            id = free.pop()
            seen[id] = rng.randrange(len(variables[id].states))
        if size(free) > _MOST_ROWS:
            return None
        setting = cls(model, dict(sorted(seen.items())))
        return setting if setting.joint.kind.logs.max() > -math.inf else None

    def assignment(self, states: dict[int, int]) -> str:
        variables = self.model.variable_by_id
        return ", ".join(
            f"{symbol(variables[id])}\u00a0=\u00a0{state_of(variables[id], states)}"
            for id in states
        )

    def marginal(self, variable: Variable) -> Factor:
        return enumeration.normalised(enumeration.summarise(self.joint, [variable]))

    def sheet(self, outcome: Factor) -> Worksheet:
        """Enumeration as one step, with the observed variables' other rows dropped."""
        model = self.model
        found = [enumeration.finding_factor(model, self.evidence, id) for id in self.seen]
        terms = (
            *(Term(factor, Origin.TABLE) for factor in model.factors),
            *(Term(factor, Origin.FINDING) for factor in found),
        )
        step = TraceStep(Action.NORMALISE, Arithmetic.SUM_PRODUCT, terms, outcome, normalised=True)
        notation = Notation(drop_observed=True)
        return Worksheet(step, lambda t: factor_symbol(t.factor), Names(()), notation, self.seen)

    def products(self, first: Sequence[Variable], lit: Callable[[dict[int, int]], bool]) -> Section:
        order = [*first, *(variable for variable in self.free if variable not in first)]
        rows, factors = Rows(order, {}, first_fastest=False), self.model.factors
        every = [rows.states(row) | self.seen for row in range(rows.count)]
        lines = [
            [
                *(state_of(v, states) for v in order),
                " × ".join(from_log(log_at(factor, states), _DIGITS) for factor in factors),
                from_log(log_at(self.joint, states), _DIGITS) + " ◂" * lit(states),
            ]
            for states in every
        ]
        headings = [*map(symbol, order), _("entries"), _("product")]
        text = _("Each row that agrees with the evidence takes one entry from each of {tables}.")
        unbroken = (
            factor_symbol(f).replace(" ", "\u00a0").replace("|", "|\u2060") for f in factors
        )
        text = text.format(tables=listed(unbroken, _MOST_TABLES))
        return Section(text=text, listing=Listing.of(headings, lines)._replace(labels=len(order)))

    @property
    def merit(self) -> float:
        """Enough to work out, and not mostly zeros."""
        possible = np.count_nonzero(self.joint.kind.logs > -math.inf)
        return min(possible / 4, 1) * (1 if self.joint.size <= _USUAL_ROWS else 0.8)


def _is_looked_up(setting: _Setting, asked: Variable) -> bool:
    """Whether the answer is simply a row of its table."""
    parents = setting.model.parents[asked.id]
    if not (setting.model.directed and setting.seen.keys() >= set(parents)):
        return False
    row = enumeration.product([setting.model.cpt_of[asked.id]], [asked], setting.seen)
    return bool(np.allclose(row.kind.entries, setting.marginal(asked).kind.entries, atol=0.01))


def posterior(quarry: Quarry, rng: random.Random) -> Draft | None:
    """By choice, one that the evidence moves, and that is not nearly certain."""
    if (setting := _Setting.drawn(quarry, rng)) is None:
        return None
    asked = rng.choice(setting.free)
    answer, prior = setting.marginal(asked), _Setting(setting.model, {}).marginal(asked)
    moved = float(np.abs(answer.kind.entries - prior.kind.entries).max())
    merit = setting.merit * (0.2 + 0.8 * min(moved / 0.05, 1))
    merit *= 0.3 if answer.kind.entries.max() > 0.99 or _is_looked_up(setting, asked) else 1
    given = f" | {setting.assignment(setting.seen)}" * bool(setting.seen)
    name = f"P({symbol(asked)}{given})"

    def solve() -> tuple[Exercise, Sequence[Section]]:
        sums = enumeration.summarise(setting.joint, [asked])
        total = from_log(enumeration.log_total(sums), _DIGITS)
        lines = [
            [pretty(state), *(from_log(each.kind.logs[s], _DIGITS) for each in (sums, answer))]
            for s, state in enumerate(asked.states)
        ]
        text = _("Add the rows for each state of {name}, and divide by the total, {total}.")
        result = Listing.of([symbol(asked), _("sum"), _("posterior")], lines)
        exercise = table_exercise(setting.sheet(answer), setting.model, setting.evidence)
        hint = _("Sum the products for each state, and then normalise. For {first}")
        return exercise._replace(hint=hint.format(first=exercise.hint)), [
            setting.products([asked], lambda states: False),
            Section(name, text.format(name=symbol(asked), total=total), result),
        ]

    return Draft(setting.model, _("Work out {name}.").format(name=name), solve, merit)


def most_probable(quarry: Quarry, rng: random.Random) -> Draft | None:
    """By choice, one with a clear winner that is not each variable's likeliest state."""
    if (setting := _Setting.drawn(quarry, rng)) is None:
        return None
    logs = setting.joint.kind.logs
    if np.count_nonzero(logs > logs.max() - 0.01) > 1:
        return None
    best = enumeration.states_at(setting.joint, int(logs.argmax()))
    marginals = list(map(setting.marginal, setting.free))
    singly = [int(each.kind.logs.argmax()) for each in marginals]
    apart, together = enumeration.product(marginals, setting.free), setting.joint
    independent = np.allclose(apart.kind.entries, enumeration.normalised(together).kind.entries)
    merit = setting.merit * (0.1 if len(best) == 1 else 0.3 if independent else 1)
    # Where only one question is tricky, every seed would otherwise end on it.
    merit *= 1 if singly != list(best.values()) or rng.random() < 0.25 else 0.9

    def solve() -> tuple[Exercise, Sequence[Section]]:
        text = _("Those are the likeliest states one at a time, but not the likeliest together.")
        exercise = Exercise(
            [Blank(symbol(v), best[v.id], list(map(pretty, v.states))) for v in setting.free],
            measure=Measure.COUNT,
            hint=_("Multiply out each row that agrees with the evidence, and take the largest."),
            slips=lambda: [Slip(text, singly)],
        )
        share = from_log(logs.max() - enumeration.log_total(setting.joint), _DIGITS)
        remark = _("It has the largest product. Its posterior probability is {share}.")
        return exercise, [
            setting.products([], lambda states: best.items() <= states.items()),
            Section(setting.assignment(best), remark.format(share=share)),
        ]

    text = (
        _("Given {evidence}, which assignment of {names} is the most probable?")
        if setting.seen
        else _("Which assignment of {names} is the most probable?")
    ).format(evidence=setting.assignment(setting.seen), names=listed(map(symbol, setting.free)))
    return Draft(setting.model, text, solve, merit)
