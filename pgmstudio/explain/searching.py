"""A search for the most probable assignment, in words, tables and a plot."""

from collections.abc import Sequence

import numpy as np

from pgmstudio.explain import reports
from pgmstudio.explain.charts import Chart, Level, Series
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.methods import method_title
from pgmstudio.explain.numbers import from_log, log_text, significant
from pgmstudio.explain.practice.exercise import Blank, Exercise, choice
from pgmstudio.explain.text import Tone, factor_symbol, pretty, symbol, symbols
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.comparison import is_as_good
from pgmstudio.inference.results import Best
from pgmstudio.inference.search.options import Strategy
from pgmstudio.inference.search.record import Birth, Moment, Record, Visit
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

_MOST_PHASES = 9
_MOST_FACTOR_COLUMNS = 4
_MOST_SPELLED = 10


class SearchStory:
    """A step is one move, or with `by_rounds` a whole sweep or generation."""

    def __init__(self, record: Record, exact: Best | None, by_rounds: bool) -> None:
        self.record, self.exact, self.by_rounds = record, exact, by_rounds
        self.variables = list(record.model.variables.values())
        self.breeds = record.strategy is Strategy.GENETIC
        self._moves_a_step = record.moves if by_rounds else 1
        self.steps = record.rounds if by_rounds else record.rounds * record.moves
        self._latest = (0, record.after(0))

    def is_near(self, position: int) -> bool:
        return position == self._latest[0] or self.record.is_near(position * self._moves_a_step)

    def approach(self, position: int, watch: Watch) -> None:
        """Afterwards the position `is_near`."""
        self.record.approach(min(position, self.steps) * self._moves_a_step, watch)

    def moment(self, position: int) -> Moment:
        if self._latest[0] != position:
            self._latest = (position, self.record.after(position * self._moves_a_step))
        return self._latest[1]

    def _round_title(self, number: int) -> str:
        title = _("Generation {number}") if self.breeds else _("Sweep {number}")
        return title.format(number=number)

    def phases(self) -> Sequence[tuple[str, range]]:
        rounds, moves = self.record.rounds, self.record.moves
        if self.by_rounds or rounds > _MOST_PHASES:
            name = _("Generations") if self.breeds else _("Sweeps")
            return [(f"{name} 1–{rounds}", range(self.steps))]
        return [
            (self._round_title(r + 1), range(r * moves, (r + 1) * moves)) for r in range(rounds)
        ]

    def status(self, position: int) -> Sequence[str]:
        return [
            _("Approximate ({method})").format(method=method_title(self.record.strategy)),
            reports.finding_count(len(self.record.evidence)),
            _("best ln weight so far {value}").format(
                value=log_text(self.moment(position).search.best_log)
            ),
        ]

    def explain(self, position: int, digits: int) -> Explanation:
        moment = self.moment(position)
        if not position:
            told = self._opening()
        elif self.by_rounds:
            told = self._round(moment, digits)
        elif self.breeds:
            told = self._birth(moment, moment.birth, digits)
        else:
            told = self._visit(moment, moment.visit, digits)
        progress = Section(text=self._standing(moment, digits), chart=self._chart(position))
        return told._replace(
            sections=[*told.sections, progress],
            closing=self._verdict(digits) if position == self.steps else "",
        )

    def _opening(self) -> Explanation:
        if self.record.land.restarted:
            sentence = _(
                "The start asked for has weight 0, so a random assignment of positive weight "
                "stands in for it."
            )
        else:
            sentence = _("The search starts from the assignment on the graph.")
        if self.breeds:
            sentence += " " + _("The other members are copies with ever more of it redrawn.")
        return Explanation(_("The start"), sentence)

    def _round(self, moment: Moment, digits: int) -> Explanation:
        search, count = moment.search, moment.changes
        if self.breeds:
            sentence = _("{count} of {moves} children took the place of the worst member.")
        elif self.record.strategy is Strategy.ANNEALING:
            sentence = _(
                "At temperature {heat}, {count} of {moves} proposed changes were accepted."
            )
        else:
            sentence = _("Each variable took its best state in turn; {count} of {moves} changed.")
        heat = significant(self.record.options.temperature_in(moment.round), digits)
        return Explanation(
            self._round_title(moment.round + 1),
            sentence.format(count=count, moves=search.moves, heat=heat),
        )

    def _visit(self, moment: Moment, visit: Visit, digits: int) -> Explanation:
        variable = self.variables[visit.variable]
        names = {
            "name": symbol(variable),
            "old": pretty(variable.states[visit.old]),
            "new": pretty(variable.states[visit.new]),
        }
        if self.record.strategy is Strategy.ANNEALING:
            sentence = self._proposal(moment, visit, digits)
        elif visit.taken:
            sentence = _(
                "With the others fixed, {new} has the largest product, so {name} changes from "
                "{old}."
            )
        else:
            sentence = _(
                "With the others fixed, no state has a larger product, so {name} stays {old}."
            )
        products = self._products(moment, variable, visit, digits)

        def exercise() -> Exercise | None:
            states = list(map(pretty, variable.states))
            inputs = products.headings[: max(len(products.headings) - 1, 2)]
            table = Listing(
                inputs, len(states), lambda r, c: products.cell(r, c) if c else states[r]
            )
            if self.record.strategy is not Strategy.ANNEALING:
                best = choice(symbol(variable), states, visit.new if visit.taken else visit.old)
                task = _("It is {old}. Which state does it take?").format(**names)
                rule = _("Combine the inputs in each row, and take the best.")
                return best._replace(given=[Section(listing=table)], task=task, sentence=rule)
            task = _("Try {name} = {new} in place of {old}.").format(**names)
            rule = _("Δ is the logarithm of the new product over the old.")
            gain = Exercise(
                [Blank("Δ", visit.gain)], [Section(listing=table)], task=task, sentence=rule
            )
            return None if visit.meets_zero else gain

        return Explanation(
            f"{self._round_title(moment.round + 1)}: {symbol(variable)}",
            sentence.format(**names),
            sections=[Section(listing=products)],
            exercise=exercise,
        )

    def _proposal(self, moment: Moment, visit: Visit, digits: int) -> str:
        """With `name`, `old` and `new` still to be filled in."""
        parts = [_("Try {name} = {new} in place of {old}.")]
        if visit.meets_zero:
            parts.append(
                _("A zero counts here as a small number, so that the search can cross it.")
            )
        if visit.gain >= 0:
            verdict = _("ln weight changes by Δ = {gain}, which is no loss: accepted.")
        elif visit.taken:
            verdict = _(
                "ln weight changes by Δ = {gain}. At T = {heat}, exp(Δ/T) = {chance}, and the "
                "random number {random} is below it: accepted."
            )
        else:
            verdict = _(
                "ln weight changes by Δ = {gain}. At T = {heat}, exp(Δ/T) = {chance}, and the "
                "random number {random} is not below it: rejected."
            )
        heat = self.record.options.temperature_in(moment.round)
        figures = {"gain": visit.gain, "heat": heat, "chance": visit.chance, "random": visit.random}
        written = {name: significant(value, digits) for name, value in figures.items()}
        return " ".join([*parts, verdict.format(**written)])

    def _products(self, moment: Moment, variable: Variable, visit: Visit, digits: int) -> Listing:
        """The variable's factors and their product, for each of its states."""
        parts, factors = moment.parts(visit.variable), self.record.model.factors
        total = parts.logs.sum(axis=0) + parts.finding
        inputs: list[tuple[int | None, Floats]] = [*zip(parts.factors, parts.logs, strict=True)]
        inputs += [(None, parts.finding)] if parts.finding.any() else []

        def heading(place: int | None) -> str:
            if place is None:
                return _("finding")
            factor = factors[place]
            if factor.child and factor.parents:
                return f"P({symbol(factor.child)}|…)"
            return pretty(factor.name) or factor_symbol(factor)

        shown = inputs if len(inputs) <= _MOST_FACTOR_COLUMNS else ()
        columns = [*((heading(place), logs) for place, logs in shown), (_("product"), total)]
        lit = visit.new if visit.taken else visit.old

        def cell(row: int, column: int) -> str:
            if column:
                return from_log(float(columns[column - 1][1][row]), digits)
            return pretty(variable.states[row]) + " ◂" * (row == lit)

        headings = [symbol(variable), *(name for name, _logs in columns)]
        return Listing(headings, len(variable.states), cell).at(lit, Tone.CHOSEN)

    def _birth(self, moment: Moment, birth: Birth, digits: int) -> Explanation:
        crossed = [self.variables[place] for place in birth.crossed]
        sentence = (
            _(
                "Members {first} and {second} each won a contest of two. The child has {names} "
                "from the second and the rest from the first, and then up to three are redrawn."
            )
            if crossed
            else _(
                "Member {first} won a contest of two. The child is its copy, with up to three "
                "variables redrawn."
            )
        )
        if birth.replaced is None:
            fate = _("It is dropped: it beats no member, or has the same weight as one.")
        else:
            fate = _("It replaces the worst member, {number}.").format(number=birth.replaced + 1)
        sentence = sentence.format(
            first=birth.first + 1, second=birth.second + 1, names=symbols(crossed, 5)
        )
        family = [
            (_("member {number}").format(number=birth.first + 1), birth.states[0]),
            (_("member {number}").format(number=birth.second + 1), birth.states[1]),
            (_("child"), birth.states[2]),
        ]
        free: list[int] = self.record.land.free.tolist()
        free = free if len(free) <= _MOST_SPELLED else []
        lines = [
            [
                name,
                log_text(self.record.land.log_weight(states), digits - 1),
                *(pretty(self.variables[place].states[states[place]]) for place in free),
            ]
            for name, states in family
        ]
        headings = ["", _("ln weight"), *(symbol(self.variables[place]) for place in free)]
        title = _("{generation}: child {number}").format(
            generation=self._round_title(moment.round + 1), number=len(moment.trail)
        )
        return Explanation(
            title,
            f"{sentence} {fate}",
            sections=[Section(listing=Listing.of(headings, lines, [2]))],
        )

    def _standing(self, moment: Moment, digits: int) -> str:
        search = moment.search
        best = log_text(search.best_log, digits - 1)
        if self.record.strategy is Strategy.ANNEALING:
            now = log_text(search.land.log_weight(search.current), digits - 1)
            text = _("ln weight: now {now}, best so far {best}").format(now=now, best=best)
        else:
            text = _("ln weight: best so far {best}").format(best=best)
        if self.exact:
            exact = log_text(self.exact.log_weight, digits - 1)
            return _("{standing}, exact MAP {exact}.").format(standing=text, exact=exact)
        return _("{standing}. The exact MAP is too costly to set beside it.").format(standing=text)

    def _chart(self, position: int) -> Chart | None:
        record = self.record
        if not record.rounds:
            return None
        moves, current, best = record.history.T
        rounds = moves / record.moves
        series = [Series(_("best"), Tone.CHOSEN, rounds, best)]
        if record.strategy is Strategy.ANNEALING:
            shown = np.where(np.isfinite(current), current, np.nan)
            series.insert(0, Series(_("current"), Tone.MUTED, rounds, shown, "steps"))
        return Chart(
            series,
            _("generation") if self.breeds else _("sweep"),
            _("ln weight"),
            [Level(_("exact MAP"), Tone.THIRD, self.exact.log_weight)] if self.exact else [],
            height=210,
            cursor=position * self._moves_a_step / record.moves,
        )

    def _verdict(self, digits: int) -> str:
        found = self.record.best
        if self.exact and is_as_good(found.log_weight, self.exact.log_weight):
            return _("The search found a most probable assignment, though it cannot know that.")
        assert found.convergence is not None
        if found.convergence.converged:
            text = _("No change of one variable improves the best found.")
        else:
            text = _("The rounds ran out while changing one variable would still help.")
        if self.exact is None:
            return text + " " + _("A better assignment may exist.")
        ratio = from_log(self.exact.log_weight - found.log_weight, digits)
        return text + " " + _("The exact MAP is {ratio} times as probable.").format(ratio=ratio)

    def details(self, position: int, digits: int) -> Sequence[Section]:
        """The best so far, beside the exact MAP."""
        search, exact = self.moment(position).search, self.exact
        free = search.land.free.tolist()
        best = search.best.tolist()
        columns = [[self.variables[place].states[best[place]] for place in free]]
        headings, weights, differing = ["", _("best so far")], [search.best_log], set()
        text = _("The exact MAP is too costly to set beside it.")
        if exact:
            columns.append([exact.assignment[self.variables[place].name] for place in free])
            headings, weights = [*headings, _("exact MAP")], [*weights, exact.log_weight]
            differing = {row for row, (a, b) in enumerate(zip(*columns, strict=True), 1) if a != b}
            text = ngettext(
                "{count} variable, marked ≠, differs from the exact MAP.",
                "{count} variables, marked ≠, differ from the exact MAP.",
                len(differing),
            ).format(count=len(differing))

        def cell(row: int, column: int) -> str:
            if row == 0:
                return log_text(weights[column - 1], digits - 1) if column else _("ln weight")
            if column:
                return pretty(columns[column - 1][row - 1])
            return pretty(self.variables[free[row - 1]].title) + " ≠" * (row in differing)

        listing = Listing(
            headings,
            len(free) + 1,
            cell,
            tone=lambda row: Tone.RESULT if row in differing else None,
        )
        return [Section(text=text, listing=listing)]
