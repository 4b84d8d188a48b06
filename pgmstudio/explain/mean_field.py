"""Narrating mean field."""

from collections.abc import Sequence

from pgmstudio.explain import reports
from pgmstudio.explain.charts import Chart, Level, Series
from pgmstudio.explain.expectations import MOST_COLUMNS, Update
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section
from pgmstudio.explain.narrator import Narrator
from pgmstudio.explain.numbers import log_text
from pgmstudio.explain.optima import compared
from pgmstudio.explain.text import Span, Tone, cut_short, symbols
from pgmstudio.explain.worksheet import Notation
from pgmstudio.i18n import _
from pgmstudio.inference.enumeration import DERIVED
from pgmstudio.inference.mean_field.query import Optimum
from pgmstudio.inference.traces.mean_field import MeanFieldTrace
from pgmstudio.model.factor import Factor
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable

_MOST_GROUPS_WRITTEN = 8
_MOST_POINTS = 1000
_DIGITS = 4


class MeanFieldNarrator(Narrator[MeanFieldTrace]):
    def __init__(self, trace: MeanFieldTrace, optima: Sequence[Optimum]) -> None:
        super().__init__(trace)
        self.optima = optima
        points = list(trace.bounds.items())
        points = [*points[: -1 : 1 + len(points) // _MOST_POINTS], points[-1]]
        self._chart = Chart(
            [Series(_("bound"), Tone.RESULT, [x for x, _y in points], [y for _x, y in points])],
            _("updates"),
            levels=[Level("ln Z", Tone.THIRD, trace.reference.log_z)] if trace.reference else [],
            height=150,
        )

    def method(self) -> str:
        return reports.exactness(_("mean field"), self.trace.convergence)

    def effort(self, position: int) -> str:
        bound = self.trace.bound_at(position).value
        return f"ln Z ≥ {log_text(bound, _DIGITS)}"

    def _variables(self, group: int) -> list[Variable]:
        return [self.model.variable_by_id[id] for id in self.trace.layout.scopes[group]]

    def opening(self) -> Explanation:
        order = self.trace.order.tolist()
        if not order:
            return Explanation(_("Nothing to update"), _("Every variable is observed."))
        sentence = _(
            "Approximate the distribution by a product q. Each update makes one of its terms as "
            "good as it can be, which raises a lower bound on ln Z."
        )
        if not self.trace.started_as_asked:
            sentence += " " + _(
                "Zeros in the tables would make the bound -∞ at the chosen start, so q starts "
                "certain of one possible assignment."
            )
        terms = (f"q({symbols(self._variables(group), 5)})" for group in order)
        product = " ".join(cut_short(terms, _MOST_GROUPS_WRITTEN, "⋯"))
        return Explanation(
            _("Mean field"), sentence, [Span("q", Tone.RESULT), Span(f" = {product}")]
        )

    def explain(self, position: int, notation: Notation) -> Explanation:
        trace, bound = self.trace, self._bound(position, notation.digits)
        closing = self.closing(notation) if position == len(self) else ""
        if position == 0:
            return self.opening()._replace(sections=[bound], closing=closing)
        revision = trace.revision(position - 1)
        updated, factors = revision.new.variables, (each.factor for each in revision.expectations)
        variables = [*updated, *(variable for factor in factors for variable in factor.variables)]
        names = self.names(variables, notation)
        update = Update(revision, names, notation)
        exact = None
        if trace.reference and len(updated) == 1:
            exact = Factor(DERIVED, updated, Table(trace.reference[updated[0].name]))
        cut = _("The first {most} of {count:,} joint states have a column here.").format(
            most=MOST_COLUMNS, count=update.rows.count
        )
        return Explanation(
            _("Round {number}: update {names}").format(
                number=(position - 1) // len(trace.order) + 1, names=symbols(updated, 5)
            ),
            ""
            if closing
            else _(
                "Average each factor's logarithm over the others' q. Add the averages, "
                "exponentiate and normalise."
            ),
            update.formula(),
            sections=[
                Section(text=cut * (update.rows.count > MOST_COLUMNS), listing=update.averages()),
                Section(listing=update.result(exact)),
                bound,
            ],
            closing=closing,
            key=names.key(variables),
            exercise=update.exercise,
        )

    def _bound(self, position: int, digits: int) -> Section:
        trace, now = self.trace, self.trace.bound_at(position)
        energy, entropy, bound = (log_text(value, digits) for value in (*now, now.value))
        text = _("Bound = E ln weight + entropy = {energy} + {entropy} = {bound}").format(
            energy=energy, entropy=entropy, bound=bound
        )
        gap = trace.gap(now.value)
        if trace.reference and gap is not None:
            second = _("KL(q‖p) = ln Z − bound = {log_z} − {bound} = {gap}").format(
                log_z=log_text(trace.reference.log_z, digits),
                bound=f"({bound})" if bound.startswith("-") else bound,
                gap=log_text(gap, digits),
            )
        else:
            second = _("The model is too large for a quick exact ln Z, so the KL gap is unknown.")
        return Section(text=f"{text}\n{second}", chart=self._chart._replace(cursor=position))

    def closing(self, notation: Notation) -> str:
        trace = self.trace
        if not trace.convergence.converged:
            return _("Stopped while q was still moving. Allow more rounds.")
        if self.optima[0].bound > trace.log_z + 10.0**-notation.digits:
            return _("Done: a local optimum. Another start reaches {bound}; see Optima.").format(
                bound=log_text(self.optima[0].bound, notation.digits)
            )
        return _("Done: no single update raises the bound.")

    def details(self, position: int, notation: Notation, clusters: Sequence[int]) -> list[Section]:
        return compared(self.trace, self.optima, notation.digits)
