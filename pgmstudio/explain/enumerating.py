"""Narrating enumeration."""

import math
from collections.abc import Mapping, Sequence

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.narrator import Narrator, arithmetic_name
from pgmstudio.explain.numbers import count_text
from pgmstudio.explain.practice.exercise import Blank, Exercise, Measure
from pgmstudio.explain.text import Span, Tone, cut_short, state_of, symbols
from pgmstudio.explain.worksheet import Notation, Rows, Scale, Worksheet, log_at
from pgmstudio.i18n import _
from pgmstudio.inference.traces.enumerating import EnumerationTrace
from pgmstudio.inference.traces.steps import Action, Term

_MOST_FACTORS_WRITTEN = 14


class EnumerationNarrator(Narrator[EnumerationTrace]):
    def method(self) -> str:
        return _("{name} by enumeration: exact").format(name=arithmetic_name(self.trace.arithmetic))

    def opening(self) -> Explanation:
        return Explanation(
            _("The joint has {count} rows").format(count=count_text(self.trace.rows)),
            _(
                "Each row is the product of one entry from every table. The answer comes from the "
                "rows that agree with the evidence."
            ),
        )

    def effort(self, position: int) -> str:
        return _("Operations: {done} so far, {all} in all").format(
            done=count_text(self.trace.operations_at(position)),
            all=count_text(self.trace.operations_at(len(self))),
        )

    def rows(self, notation: Notation) -> Rows:
        return Rows(self.trace.joint.variables, {}, notation.first_fastest)

    def explain(self, position: int, notation: Notation) -> Explanation:
        if not 0 < position <= self.trace.rows:
            return super().explain(position, notation)
        trace, states = self.trace, self.rows(notation).states(position - 1)
        step, names = trace.row(states), self.names(trace.joint.variables, notation)
        sign = " + " if notation.log_sign(trace.arithmetic) else " × "
        entries = [
            notation.write(log_at(factor, states), trace.arithmetic)
            for factor in self.model.factors
        ]
        written = sign.join(cut_short(entries, _MOST_FACTORS_WRITTEN, "⋯"))
        product = notation.write(log_at(step.outcome, states), trace.arithmetic)
        titles = (names.factor(factor, states) for factor in self.model.factors)
        sentence = sign.join(cut_short(titles, _MOST_FACTORS_WRITTEN, "⋯"))

        def inputs() -> list[list[str]]:
            pairs = zip(self.model.factors, entries, strict=True)
            return [[names.factor(factor, states), entry] for factor, entry in pairs]

        return Explanation(
            _("Row {number:,} of {count:,}").format(number=position, count=trace.rows),
            sentence,
            [Span(f"{written or 1} = "), Span(product, Tone.RESULT)],
            sections=[
                Section(
                    listing=self._joint(self.rows(notation), position, notation).at(position - 1)
                )
            ],
            key=names.key(trace.joint.variables),
            exercise=lambda: Exercise(
                [Blank(_("joint"), log_at(step.outcome, states))],
                [Section(listing=Listing.of(["", _("entry")], inputs()))],
                Measure.SHARE,
                notation.log_sign(trace.arithmetic),
                formula=(),
            ),
        )

    def _joint(self, rows: Rows, done: int, notation: Notation) -> Listing:
        """Only the first `done` of these rows have been worked out."""
        trace, everything = self.trace, self.rows(notation)
        variables, arithmetic = trace.joint.variables, trace.arithmetic

        def is_kept(states: Mapping[int, int]) -> bool:
            return all(finding.weights[states[id]] for id, finding in trace.evidence.items())

        numbers = {_("joint"): trace.joint}
        if notation.scale is Scale.NORMALISED and not arithmetic.log_sign:
            numbers[_("normalised")] = trace.normalised
        tables = list(numbers.values())

        def cell(row: int, column: int) -> str:
            states, number = rows.states(row), column - len(variables)
            if number < 0:
                return state_of(variables[column], states)
            if number == len(tables):
                return "✓" * is_kept(states)
            return notation.write(log_at(tables[number], states), arithmetic) * (row < done)

        names = map(self.names(variables, notation).of, variables)
        return Listing(
            [*names, *numbers, *[_("kept")] * bool(trace.evidence)],
            rows.count,
            cell,
            len(variables),
            leads_to=lambda row: everything.row(rows.states(row)) + 1,
        )

    def position_of(self, term: Term, states: Mapping[int, int], notation: Notation) -> int | None:
        if term.factor is self.trace.joint:
            return self.rows(notation).row(states) + 1
        return super().position_of(term, states, notation)

    def result_symbol(self, index: int | None) -> str:
        return _("joint") if index is None else super().result_symbol(index - self.trace.rows)

    def words(self, index: int, sheet: Worksheet) -> tuple[str, str]:
        step = sheet.step
        if step.action is Action.NORMALISE:
            return self.normalising_words(sheet)
        if step.action is Action.OBSERVE:
            kept = math.prod(
                sum(map(bool, self.trace.evidence[v.id].weights))
                if v.id in self.trace.evidence
                else len(v.states)
                for v in step.outcome.variables
            )
            sentence = _(
                "{kept:,} of the {count:,} rows agree with the evidence; the others get weight 0."
            )
            return _("Apply the evidence"), sentence.format(kept=kept, count=self.trace.rows)
        title = (
            _("Group the rows by {names}") if step.outcome.variables else _("All the rows together")
        )
        return title.format(names=symbols(step.outcome.variables)), self.rule(sheet)

    def closing(self, notation: Notation) -> str:
        return super().closing(notation) or _("Done. {total}.").format(
            total=self.total_text(self.trace.log_z, notation)
        )

    def details(self, position: int, notation: Notation, clusters: Sequence[int]) -> list[Section]:
        total = self.total_text(self.trace.log_z, notation)
        fixed = self.observed if notation.drop_observed else {}
        rows = Rows(self.trace.joint.variables, fixed, notation.first_fastest)
        text = f"{total}\n" + _("Click a row to see its arithmetic.")
        return [Section(_("The whole joint"), text, self._joint(rows, rows.count, notation))]
