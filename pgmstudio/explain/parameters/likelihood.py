"""The likelihood, split by family."""

import math

from pgmstudio.explain.listing import Listing
from pgmstudio.explain.numbers import from_log, significant
from pgmstudio.explain.parameters.moment import Focus, Moment, amount
from pgmstudio.explain.parameters.report import kept_tables
from pgmstudio.explain.text import Formula, Span, Tone, factor_symbol
from pgmstudio.i18n import _
from pgmstudio.learning.tables import Family
from pgmstudio.model.noisy import NoisyMax
from pgmstudio.model.watch import giving_way

_MOST_TERMS = 12


def _marginal(family: Family) -> float:
    """A noisy node's has no closed form, and a deterministic one has nothing to average over."""
    if isinstance(family.kind, NoisyMax):
        return math.nan
    estimate = family.estimate
    return estimate.log_marginal_likelihood if estimate.alphas.any() else family.log_likelihood


def by_family(moment: Moment, focus: Focus, digits: int) -> Listing:
    """The total, and then a line for each table in order."""
    families = list(moment.fit.families.values())
    logs = {
        _("current"): [family.current_log_likelihood for family in giving_way(families)],
        _("proposed"): [family.log_likelihood for family in giving_way(families)],
    }
    if moment.prior:
        logs[_("marginal")] = list(map(_marginal, giving_way(families)))
    columns = [[sum(column), *column] for column in logs.values()]
    lit = 1 + list(moment.rows).index(focus.table)

    def cell(line: int, column: int) -> str:
        if not column:
            return factor_symbol(families[line - 1].current) if line else _("Total")
        value = columns[column - 1][line]
        return "–" if math.isnan(value) else significant(value, digits + 2)

    return Listing([_("ln likelihood"), *logs], len(families) + 1, cell).at(lit)


def terms(moment: Moment, focus: Focus, digits: int) -> Formula:
    """One family's share, as count × ln probability for each cell that has a count."""
    rows = moment.rows[focus.table]
    counts, total = rows.family.estimate.counts.ravel(), rows.family.log_likelihood
    seen = [] if rows.causes else counts.nonzero()[0].tolist()
    formula = [Span(factor_symbol(rows.family.current) + ": ")]
    for number, cell in enumerate(seen[:_MOST_TERMS]):
        probability = significant(rows.proposed.flat[cell], digits)
        count = Span(amount(counts[cell]), Tone.SECOND)
        formula += [Span(" + " * bool(number)), count, Span(f"\u00a0ln\u00a0{probability}")]
    formula.append(Span(" + …" * (len(seen) > _MOST_TERMS) + " = " * bool(len(seen))))
    return [*formula, Span(significant(total, digits + 2), Tone.RESULT)]


def totals(moment: Moment, digits: int) -> str:
    said = [
        _(
            "The likelihood of the proposed tables is {value}. It is a product with a factor for "
            "each family, so each table is fitted on its own."
        ).format(value=from_log(moment.fit.log_likelihood, digits))
        if moment.pool.suffices
        else _("Each family counts only its own complete rows, so the total is no likelihood."),
        _("The marginal likelihood averages over the prior instead.") if moment.prior else "",
        kept_tables(moment.fit),
    ]
    return " ".join(filter(None, said))
