"""A Bayesian network's tables from counts. Noisy and deterministic nodes stay what they are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pgmstudio.learning.counts import Codes
from pgmstudio.learning.estimates import Estimate, Prior, log_likelihood
from pgmstudio.learning.noisy_fit import fit_noisy
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.noisy import Deterministic, NoisyMax
from pgmstudio.model.slice_edits import edit_tables
from pgmstudio.model.table import FactorKind, Floats, Table
from pgmstudio.model.watch import UNWATCHED, Watch, giving_way


class Cases(NamedTuple):
    """Counts without the zeros: each variable's states in a line, and a weight for each column."""

    states: Codes
    weights: Floats


class Family(NamedTuple):
    """One table, as it is and as proposed. A noisy node's estimate has a row for each cause.

    So its counts do not give its `likelihoods`, proposed and current, and it brings them along.
    """

    current: Factor
    kind: FactorKind
    estimate: Estimate
    likelihoods: tuple[float, float] | None = None

    @property
    def log_likelihood(self) -> float:
        if self.likelihoods:
            return self.likelihoods[0]
        return log_likelihood(self.estimate.counts.ravel(), self.kind.entries)

    @property
    def current_log_likelihood(self) -> float:
        """NaN for a table that is not finished."""
        if self.likelihoods:
            return self.likelihoods[1]
        if not self.current.kind.filled or self.current.faulty_rows.size:
            return math.nan
        return log_likelihood(self.estimate.counts.ravel(), self.current.kind.entries)

    @property
    def proposed(self) -> Factor:
        return replace(self.current, kind=self.kind)

    @property
    def unseen(self) -> list[int]:
        """The estimate's rows that had to be filled in without data."""
        return [] if isinstance(self.kind, Deterministic) else self.estimate.unseen.tolist()

    @property
    def contradictions(self) -> float:
        """How many cases a deterministic node rules out."""
        if not isinstance(self.kind, Deterministic):
            return 0.0
        return float(self.estimate.counts.ravel()[self.kind.entries == 0].sum())


@dataclass(frozen=True, eq=False)
class Fit:
    """`families` go by the id of a factor in `source.all_tables`."""

    source: Document
    families: Mapping[int, Family]

    @cached_property
    def document(self) -> Document:
        return self.applied_to(self.source)

    def applied_to(self, document: Document) -> Document:
        """For a document that has the source's tables, though its nodes may have moved since."""
        new = {id: family.proposed for id, family in giving_way(self.families.items())}
        return edit_tables(
            document, lambda model: model.changed(factors=[new.get(f.id, f) for f in model.factors])
        )

    @property
    def estimates(self) -> dict[int, Estimate]:
        return {id: family.estimate for id, family in self.families.items()}

    @property
    def log_likelihood(self) -> float:
        """Of the counts. Expected ones give EM's expected log-likelihood, not that of the data."""
        return math.fsum(family.log_likelihood for family in giving_way(self.families.values()))


def learned(
    document: Document, counts: Mapping[int, Floats | Cases], prior: Prior, watch: Watch = UNWATCHED
) -> Fit:
    """`counts` go by factor id and may be expected ones. A table that has none is kept."""
    factors = document.all_tables.factor_by_id
    families = {id: family(factors[id], counts[id], prior, watch) for id in watch.over(counts)}
    return Fit(document, families)


def family(
    factor: Factor, counts: Floats | Cases, prior: Prior, watch: Watch = UNWATCHED
) -> Family:
    """Only a noisy node, whose table may be far too large to list, takes `Cases`."""
    kind = factor.kind
    if isinstance(kind, NoisyMax):
        if not isinstance(counts, Cases):
            seen = np.flatnonzero(counts)
            counts = Cases(np.array(np.unravel_index(seen, factor.shape)), counts.ravel()[seen])
        kind, estimate, after, before = fit_noisy(factor, *counts, prior, watch)
        return Family(factor, kind, estimate, (after, before))
    assert not isinstance(counts, Cases)
    if isinstance(kind, Deterministic):
        estimate = Prior().estimate(factor, counts)
        kind = _completed(kind, estimate.counts)
    else:
        estimate = prior.estimate(factor, counts)
        kind = Table(estimate.rows)
    return Family(factor, kind, estimate)


def _completed(rule: Deterministic, counts: Floats) -> Deterministic:
    """An outcome not chosen yet is taken from the data, if they agree on one."""
    if rule.filled:
        return rule
    shown = np.where(np.count_nonzero(counts, axis=1) == 1, counts.argmax(axis=1), -1).tolist()
    pairs = zip(rule.outcomes, shown, strict=True)
    return replace(rule, outcomes=tuple(s if o is None and s >= 0 else o for o, s in pairs))
