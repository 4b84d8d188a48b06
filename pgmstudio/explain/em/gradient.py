"""A recorded fit of potentials. Each position shows the gradient that the next step follows."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from pgmstudio.explain.em import reports
from pgmstudio.explain.em.cells import Cell, VariableShares, cell_listing, climb, total
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.phrases import iteration_of
from pgmstudio.explain.practice.exercise import Blank, Exercise, cut
from pgmstudio.explain.text import factor_symbol
from pgmstudio.i18n import _
from pgmstudio.learning.potentials import PotentialFit
from pgmstudio.model.document import Document
from pgmstudio.model.table import Floats

_MOST_ASKED = 4


def _share(value: float, digits: int) -> str:
    return f"{value:.{digits}f}" if abs(value) >= 10**-digits else significant(value, 1)


class GradientStory:
    """`focus` is the cell that is explained."""

    def __init__(self, fit: PotentialFit) -> None:
        self.fit, self.tables, self._entries = fit, fit.surface.tables, fit.surface.entries
        self.focus, self._shares = Cell(self.tables[0]), VariableShares(self._entries)
        self._has_prior = fit.options.variance is not None
        self._name = reports.objective_name(False, self._has_prior)

    def phases(self) -> Sequence[tuple[str, range]]:
        return [(_("Iterations"), range(self.fit.iterations))] if self.fit.iterations else []

    def status(self, position: int) -> Sequence[str]:
        return [
            _("The gradient, with exact expectations"),
            iteration_of(position, self.fit.iterations),
        ]

    def summary(self, position: int, digits: int) -> str:
        """At the start, what is proposed is the end of the run."""
        last = self.fit.iterations
        position = position or last
        return reports.proposal(
            position,
            position == last and not self.fit.converged,
            reports.objective_name(False, False),
            total(self.fit.points[position].log_likelihood, digits),
        )

    def applied(self, position: int, document: Document) -> Document:
        return self.fit.applied_to(document, position or -1)

    def marginals(self, position: int) -> tuple[dict[int, Floats], dict[int, Floats]]:
        """The model's and the data's."""
        point = self.fit.points[position]
        return self._shares.of(point.in_model), self._shares.of(point.in_data)

    def explain(self, position: int, digits: int) -> Explanation:
        fit, point = self.fit, self.fit.points[position]
        place = self._entries.places[self.focus.table.id]

        def shares(numbers: Floats) -> Callable[[int], str]:
            return lambda cell: _share(numbers[place][cell], digits)

        columns: dict[str, Callable[[int], str]] = {
            _("weight"): lambda cell: significant(point.numbers[place][cell], digits),
            _("data"): shares(point.in_data),
            _("model"): shares(point.in_model),
            **({_("prior"): shares(point.pull)} if self._has_prior else {}),
            _("gradient"): shares(point.gradient),
        }
        rule = (
            _("For each θ = ln weight, the gradient is data − model − θ/(Nσ²).")
            if self._has_prior
            else _(
                "For each θ = ln weight, the gradient is its share in the data less the model's."
            )
        )
        value = _("The {name} is {value}.").format(
            name=self._name, value=total(point.objective, digits)
        )
        listing = cell_listing(self.focus, columns)
        sections = [
            Section(chart=climb(fit.objectives, self._name, position)),
            Section(text=self._arithmetic(position, digits), listing=listing),
        ]
        if position == fit.iterations:
            rule = reports.ending(fit)
            sections[0] = sections[0]._replace(text="\n".join(reports.potential_remarks(fit)))
        title = _("Iteration {number:,}").format(number=position) if position else _("The start")
        exercise = partial(self._exercise, listing, point.gradient[place])
        return Explanation(title, f"{rule} {value}", sections=sections, exercise=exercise)

    def _exercise(self, listing: Listing, gradient: Floats) -> Exercise:
        blanks = [
            Blank(", ".join(Cell(self.focus.table, at).terms), slope)
            for at, slope in enumerate(gradient[:_MOST_ASKED].tolist())
        ]
        return Exercise(blanks, [cut(listing, 1)], task=_("Work out the gradient for each entry."))

    def _arithmetic(self, position: int, digits: int) -> str:
        fit, point = self.fit, self.fit.points[position]
        at = self._entries.places[self.focus.table.id].start + self.focus.number
        name = ", ".join(self.focus.terms)
        if not point.numbers[at]:
            return _("{cell}: a weight of 0 is kept.").format(cell=name)
        data, model, slope = (
            _share(n[at], digits) for n in (point.in_data, point.in_model, point.gradient)
        )
        pull = point.pull[at]
        prior = f" {'+' if pull > 0 else '−'} {_share(abs(pull), digits)}" * self._has_prior
        line = f"{name}: {data} − {model}{prior} = {slope}"
        if position == fit.iterations:
            return line
        old, new = (
            _share(math.log(p.numbers[at]), digits) for p in fit.points[position : position + 2]
        )
        if not fit.steps:
            step = _("Next, L-BFGS takes θ from {old} to {new}.").format(old=old, new=new)
        else:
            sign = "−" if slope.startswith("-") else "+"
            working = f"{old} {sign} {fit.steps[position]:g} × {slope.lstrip('-')} = {new}"
            step = _("Next θ = {working}").format(working=working)
        return f"{line}\n{step}"

    def details(self, position: int, digits: int) -> Sequence[Section]:
        """The objective's terms, and how far each table is from its peak."""
        point, places, tables = self.fit.points[position], self._entries.places, self.tables
        terms = [[_("log-likelihood"), total(point.log_likelihood, digits)]]
        if self._has_prior:
            terms.append([_("ln prior = −Σθ² / 2σ²"), total(point.log_prior, digits)])
            terms.append([_("their sum, the log-posterior"), total(point.objective, digits)])

        def cell(line: int, column: int) -> str:
            table = tables[line]
            steepest = abs(point.gradient[places[table.id]]).max()
            return _share(steepest, digits) if column else factor_symbol(table)

        text = _(
            "The tables are tied together by Z, so none can be counted on its own. At a peak of "
            "the likelihood, the model expects each entry as often as the data have it. Many "
            "weights give that same distribution; a prior picks the smallest θ."
        )
        listing = Listing(
            [_("Potential"), _("largest gradient")],
            len(tables),
            cell,
        )
        return [
            Section(listing=Listing.of([_("Term"), _("over all rows")], terms)),
            Section(text=text, listing=listing),
        ]
