"""What a script or the terminal is told about a fit."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from pgmstudio.explain.numbers import significant
from pgmstudio.explain.parameters.rows import Rows
from pgmstudio.explain.phrases import row_count
from pgmstudio.explain.text import cut_short, listed
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.estimates import Estimate
from pgmstudio.learning.tables import Family, Fit
from pgmstudio.model.document import Document

_MOST_NAMED_ROWS = 3
_MOST_NAMED_TABLES = 8


def unseen_rows(family: Family) -> str:
    rows, unseen = Rows(family), family.unseen
    named = [rows.condition(row) or _("any state") for row in unseen[:_MOST_NAMED_ROWS]]
    if rest := len(unseen) - len(named):
        named.append(_("and {count:,} more").format(count=rest))
    return f"{family.current.title}: {'; '.join(named)}"


def contradicted(family: Family) -> str:
    count = round(family.contradictions)
    return ngettext(
        "{name} is deterministic and is kept so, though {count:,} case contradicts it.",
        "{name} is deterministic and is kept so, though {count:,} cases contradict it.",
        count,
    ).format(name=family.current.scope[-1], count=count)


def kept_tables(fit: Fit) -> str:
    kept = [f.title for f in fit.source.all_tables.factors if f.id not in fit.families]
    message = _("Kept as it was, for lack of a column in the data: {tables}.")
    return message.format(tables=listed(kept)) if kept else ""


class FitReport:
    """`model` is the fitted model. The mappings go by a table's title, such as `P(B | A)`."""

    def __init__(self, fit: Fit, method: str, rows: int, remarks: Sequence[str] = ()) -> None:
        self.fit, self.method, self.rows, self._remarks = fit, method, rows, remarks

    @property
    def model(self) -> Document:
        return self.fit.document

    @property
    def log_likelihood(self) -> float:
        return self.fit.log_likelihood

    @cached_property
    def tables(self) -> dict[str, Estimate]:
        return {family.current.title: family.estimate for family in self.fit.families.values()}

    @cached_property
    def unseen(self) -> dict[str, list[dict[str, str]]]:
        """The configurations of the parents that no row of the data has."""
        return {
            family.current.title: list(map(Rows(family).named, family.unseen))
            for family in self.fit.families.values()
            if family.unseen
        }

    def _unseen(self, with_prior: bool) -> Iterator[str]:
        families = [
            family
            for family in self.fit.families.values()
            if family.unseen and family.estimate.alphas.any() == with_prior
        ]
        if count := sum(len(family.unseen) for family in families):
            lines = [
                ngettext(
                    "{count:,} configuration of parents never occurs in the data.",
                    "{count:,} configurations of parents never occur in the data.",
                    count,
                ).format(count=count)
                + " "
                + (_("Such rows follow the prior.") if with_prior else _("Such rows are uniform.")),
                *cut_short(map(unseen_rows, families), _MOST_NAMED_TABLES),
            ]
            yield "\n  ".join(lines)

    @property
    def warnings(self) -> list[str]:
        """Where the numbers are not what the data and the prior say."""
        families = self.fit.families.values()
        found = [*self._remarks, *self._unseen(with_prior=False), kept_tables(self.fit)]
        found += [contradicted(family) for family in families if round(family.contradictions)]
        return list(filter(None, found))

    def __str__(self) -> str:
        count = len(self.fit.families)
        heading = ngettext(
            "Fitted {count:,} table to {rows} by {method}.",
            "Fitted {count:,} tables to {rows} by {method}.",
            count,
        ).format(count=count, rows=row_count(self.rows), method=self.method)
        likelihood = _("Log-likelihood: {value}").format(value=significant(self.log_likelihood, 8))
        return "\n".join([heading, likelihood, *self._unseen(with_prior=True), *self.warnings])

    __repr__ = __str__
