"""One variable's draw in words, as arithmetic, and as a random number falling in an interval."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.names import SMALL_MODEL, Names
from pgmstudio.explain.numbers import from_log, quotient, short_of_one
from pgmstudio.explain.practice import sampling as exercises
from pgmstudio.explain.practice.exercise import Exercise
from pgmstudio.explain.text import Span, Tone, assigned, cut_short, listed, pretty, symbol
from pgmstudio.i18n import _
from pgmstudio.inference.sampling.draws import Draw, Part, Verdict
from pgmstudio.inference.sampling.options import Method
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats

_MOST_WRITTEN = 6
_SHORT_NAME = 6


class Ruler(NamedTuple):
    """The numbers from 0 to 1 shared out among outcomes. `random` falls to the `chosen` one."""

    names: Sequence[str]
    chances: Sequence[float]
    chosen: int
    random: float
    caption: str
    tone: Tone = Tone.CHOSEN


class Account(NamedTuple):
    explanation: Explanation
    rulers: Sequence[Ruler] = ()
    outcome: str = ""


class Telling:
    """The `index`th choice of a draw. `known` has the states that it depends on."""

    def __init__(
        self,
        model: Model,
        method: Method,
        draw: Draw,
        index: int,
        known: Mapping[int, int],
        digits: int,
    ) -> None:
        self._model, self._method, self._draw, self._index = model, method, draw, index
        self._choice = choice = draw.choices[index]
        self._variable = model.variable_by_id[choice.variable]
        self._known = {id: state for id, state in known.items() if id != choice.variable}
        self._digits = digits
        self._states = [pretty(state) for state in self._variable.states]
        self._concerned = [model.variable_by_id[id] for id in self._ids()]
        everything = model.variables.values()
        if len(everything) <= SMALL_MODEL:
            self._names = Names(everything)
        else:
            # Numbered initials would be mistaken for names such as x3_4.
            longest = max(len(symbol(variable)) for variable in self._concerned)
            self._names = Names(self._concerned, abbreviate=longest > _SHORT_NAME)
        self._name = self._names.of(self._variable)

    def _ids(self) -> list[int]:
        factors = self._model.factor_by_id
        scopes = (
            p.summed if p.factor is None else factors[p.factor].ids for p in self._choice.parts
        )
        written = self.given()[:_MOST_WRITTEN]
        ids = [self._choice.variable, *(id for scope in scopes for id in scope), *written]
        return list(dict.fromkeys(ids))

    def given(self) -> list[int]:
        """The variables whose states shape this draw."""
        if not self._method.is_chain:
            return list(self._model.parents.get(self._choice.variable, ()))
        drawn = (choice.variable for choice in self._draw.choices[: self._index])
        return [*self._draw.blanket, *drawn]

    def account(self) -> Account:
        if self._draw.verdict:
            return self._proposal(self._draw.verdict)
        return self._update() if self._method.is_chain else self._forward()

    def _number(self, value: float) -> str:
        return short_of_one(value, self._digits)

    def _weight(self, log: float) -> str:
        return from_log(log, self._digits)

    def _is(self, state: int) -> str:
        return assigned(self._variable, state)

    def _conditional(self) -> str:
        variables = self._model.variable_by_id
        named = (self._names.assigned(variables[id], self._known) for id in self.given())
        terms = cut_short(named, _MOST_WRITTEN)
        return f"P({self._name} | {', '.join(terms)})" if terms else f"P({self._name})"

    def _label(self, part: Part) -> str:
        if part.factor is not None:
            return self._names.factor(self._model.factor_by_id[part.factor], self._known)
        if part.summed:
            variables = self._model.variable_by_id
            summed = (variables[id] for id in part.summed)
            return _("sum over {names}").format(names=self._names.all(summed, 3))
        return _("finding {name}").format(name=self._name)

    def _log_products(self) -> list[float]:
        logs = sum((part.logs for part in self._choice.parts), np.zeros(len(self._states)))
        return [float(log) for log in logs]

    def _products(self, states: Sequence[int], lit: int) -> Section:
        parts, products = self._choice.parts, self._log_products()
        logs = [*(part.logs for part in parts), np.array(products)]

        def cell(row: int, column: int) -> str:
            state = states[row]
            return self._weight(logs[column - 1][state]) if column else self._states[state]

        headings = [self._name, *map(self._label, parts), _("product")]
        if len(parts) > 2 and len(states) <= len(parts):
            rows = range(len(states))
            first, *turned = ([h, *(cell(row, n) for row in rows)] for n, h in enumerate(headings))
            return Section(listing=Listing.of(first, turned, [len(parts)]))
        # One factor is its own product.
        listing = Listing(headings[: 2 if len(parts) == 1 else None], len(states), cell)
        return Section(listing=listing.at(states.index(lit)))

    def _intervals(self, share: Callable[[int], str] | None = None) -> Section:
        """`share` gives a state's chance as a quotient, before it is worked out."""
        choice = self._choice
        ends = [0.0, *np.minimum(np.cumsum(choice.chances), 1).round(15).tolist()]

        def cell(state: int, column: int) -> str:
            chance, (start, end) = choice.chances[state], map(self._number, ends[state : state + 2])
            return [
                self._states[state],
                (f"{share(state)} = " if share else "") + self._number(chance),
                f"[{start}, {end})" if chance else "",
            ][column]

        listing = Listing([self._name, _("probability"), _("interval")], len(self._states), cell)
        return Section(listing=listing.at(choice.state))

    def _ruler(self, names: Sequence[str], chances: Sequence[float], at: int, u: float) -> Ruler:
        return Ruler(names, chances, at, u, f"u = {short_of_one(u, max(int(self._digits), 6))}")

    def _falling(self, state: int) -> list[Ruler]:
        chances, random = self._choice.chances.tolist(), self._choice.random
        return [] if random is None else [self._ruler(self._states, chances, state, random)]

    def _testing(self, chance: float, accepted: bool, random: float) -> Ruler:
        names = [_("accept"), _("reject")]
        ruler = self._ruler(names, [chance, 1 - chance], int(not accepted), random)
        return ruler if accepted else ruler._replace(tone=Tone.FAULT)

    def _explanation(
        self, title: str, sentence: str, formula: Sequence[Span], sections: Sequence[Section]
    ) -> Explanation:
        if self._draw.scan_random is not None and not self._index:
            picked = _("The random number {value} picked this update.")
            sentence = f"{picked.format(value=self._number(self._draw.scan_random))} {sentence}"
        title = title.format(number=self._draw.number, name=pretty(self._variable.title))
        key = self._names.key(self._concerned)
        return Explanation(
            title, sentence, formula, sections=sections, key=key, exercise=self._exercise
        )

    def _exercise(self) -> Exercise | None:
        choice, states, digits = self._choice, self._states, self._digits
        parts = [(self._label(part), part.logs) for part in choice.parts]
        if verdict := self._draw.verdict:
            return exercises.acceptance(states, parts, verdict, digits)
        if self._method.is_chain:
            return exercises.conditional(states, parts, digits)
        if choice.random is not None:
            return exercises.falling(states, choice.chances, choice.random, choice.state)
        if self._method is Method.WEIGHTING:
            return exercises.weighing(states, parts, choice.state, self._log_weights(), digits)
        return None

    def _forward(self) -> Account:
        choice, draw, weighs = self._choice, self._draw, self._method is Method.WEIGHTING
        is_set, rulers = choice.random is None, self._falling(choice.state)
        outcome = [f"{self._is(choice.state)}."]
        if not is_set and (choice.test is not None or (weighs and choice.weight != 1)):
            soft = _("The finding gives this state a likelihood of {value}.")
            outcome.append(soft.format(value=self._number(choice.weight)))
        rejected = draw.rejected and self._index == len(draw.choices) - 1
        if choice.test is not None:
            rulers.append(self._testing(choice.weight, not rejected, choice.test))
        if rejected:
            outcome.append(_("The evidence rejects this, so the sample is thrown away."))
        elif weighs and (is_set or choice.weight != 1):
            outcome.append(self._reweighting())
        return Account(self._setting() if is_set else self._drawing(), rulers, " ".join(outcome))

    def _drawing(self) -> Explanation:
        rejects = self._method is Method.REJECTION
        return self._explanation(
            _("Try {number}: draw {name}") if rejects else _("Sample {number}: draw {name}"),
            _("Take its row of the table, and see which interval the random number is in."),
            [Span(self._name, Tone.RESULT), Span(f" ~ {self._conditional()}")],
            [self._intervals()],
        )

    def _setting(self) -> Explanation:
        title = _("{name} is not drawn")
        if self._method is not Method.WEIGHTING:
            return self._explanation(title, _("An intervention sets its state."), [], [])
        return self._explanation(
            title,
            _("Its state is given, and the weight is multiplied by that state's probability."),
            [Span(f"w ← w × {self._conditional()}")],
            [self._products(range(len(self._states)), self._choice.state)],
        )

    def _log_weights(self) -> Floats:
        weights = np.array([choice.weight for choice in self._draw.choices[: self._index + 1]])
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(weights))

    def _reweighting(self) -> str:
        logs = self._log_weights()
        return _("The weight becomes {before} × {factor} = {after}.").format(
            before=self._weight(logs[:-1].sum()),
            factor=self._weight(logs[-1]),
            after=self._weight(logs.sum()),
        )

    def _update(self) -> Account:
        choice, draw, products = self._choice, self._draw, self._log_products()
        sentence = _("Multiply the factors that mention it, with its Markov blanket held fixed.")
        if len(draw.choices) > 1:
            block = (symbol(self._model.variable_by_id[each.variable]) for each in draw.choices)
            sentence = _(
                "{names} move as a block: each is drawn given the blanket and those before it, "
                "with the rest of the block summed out."
            ).format(names=listed(block, 3))
        # A word joiner keeps each factor on one line.
        labels = (self._label(part).replace("|", "|\u2060") for part in choice.parts)
        written = " · ".join(cut_short(labels, _MOST_WRITTEN, "⋯"))
        formula = [Span(self._conditional(), Tone.RESULT), Span(f" ∝ {written or 1}")]
        total = self._weight(float(np.logaddexp.reduce(products)))
        sections = [
            self._products(range(len(products)), choice.state),
            self._intervals(lambda state: quotient(self._weight(products[state]), total)),
        ]
        stays = draw.before.get(choice.variable) == choice.state
        outcome = _("{state}, as before.") if stays else _("Now {state}.")
        return Account(
            self._explanation(_("Sweep {number}: redraw {name}"), sentence, formula, sections),
            self._falling(choice.state),
            outcome.format(state=self._is(choice.state)),
        )

    def _proposal(self, verdict: Verdict) -> Account:
        current, proposed, products = verdict.current, verdict.proposed, self._log_products()
        chance = math.exp(min(verdict.log_ratio, 0))
        old, new = self._states[current], self._states[proposed]
        above = f"{self._weight(products[proposed])} × {self._number(verdict.backward)}"
        below = f"{self._weight(products[current])} × {self._number(verdict.forward)}"
        formula = [
            Span("r", Tone.RESULT),
            Span(f" = (p({new}) q({old} | {new})) / (p({old}) q({new} | {old}))"),
        ]
        ratio = f"r = ({above}) / ({below}) = {self._weight(verdict.log_ratio)}"
        sentence = _(
            "The first random number draws {new} from the proposal q. The second accepts it if it "
            "is below the ratio r, where p is the product of the factors."
        ).format(new=self._is(proposed))
        sections = [
            self._products(list(dict.fromkeys([current, proposed])), proposed),
            Section(ratio),
        ]
        outcome = _("Accepted: {state}.") if verdict.accepted else _("Rejected: still {state}.")
        return Account(
            self._explanation(_("Sweep {number}: propose for {name}"), sentence, formula, sections),
            [*self._falling(proposed), self._testing(chance, verdict.accepted, verdict.random)],
            outcome.format(state=self._is(proposed if verdict.accepted else current)),
        )
