"""What a script, the terminal or the panel is told about a finished run."""

from collections.abc import Iterator

import numpy as np

from pgmstudio.explain.numbers import significant
from pgmstudio.explain.parameters.report import FitReport, unseen_rows
from pgmstudio.explain.phrases import iteration_count, row_count
from pgmstudio.explain.text import cut_short, listed
from pgmstudio.i18n import _
from pgmstudio.learning.em.fitting import Em, Run
from pgmstudio.learning.potentials import PotentialFit
from pgmstudio.learning.tables import Fit
from pgmstudio.model.document import Document
from pgmstudio.model.table import Floats

_MOST_NAMED = 4


def method_name(em: Em) -> str:
    if em.variational:
        return _("variational EM")
    return _("Baum-Welch") if em.entries.document.slices else _("EM")


def objective_name(variational: bool, has_prior: bool) -> str:
    if has_prior:
        return _("posterior bound") if variational else _("log-posterior")
    return _("lower bound") if variational else _("log-likelihood")


def proposal(iterations: int, unfinished: bool, name: str, value: str) -> str:
    message = (
        _("After {iterations}, not converged: {name} {value}")
        if unfinished
        else _("After {iterations}: {name} {value}")
    )
    return message.format(iterations=iteration_count(iterations), name=name, value=value)


def _unconverged(iterations: int) -> str:
    message = _("The run had not converged after {iterations}; allow more.")
    return message.format(iterations=iteration_count(iterations))


def unvisited(em: Em, counts: Floats) -> list[str]:
    """The states of hidden variables that no row is expected to have."""
    totals = {v.id: np.zeros(len(v.states)) for v in em.starts.hidden}
    for table in em.entries.tables.values():
        if table.ids[-1] in totals:
            totals[table.ids[-1]] += em.entries.rows(counts, table.id).sum(axis=0)
    return [
        f"{variable.name} = {variable.states[state]}"
        for variable in em.starts.hidden
        for state in np.flatnonzero(totals[variable.id] == 0)
    ]


def start_remarks(em: Em, run: Run) -> Iterator[str]:
    if em.ruled_out:
        yield _("{reason} So EM did not start from the current tables.").format(reason=em.ruled_out)
    if run.symmetric:
        yield _(
            "The start treats states of {names} alike, and EM cannot tell them apart. Start at "
            "random instead."
        ).format(names=listed(run.symmetric))


def count_remarks(em: Em, fit: Fit, counts: Floats, brief: bool = False) -> Iterator[str]:
    if states := unvisited(em, counts):
        yield _("Never visited: {states}.").format(states=listed(states))
    families = [f for f in fit.families.values() if f.unseen and not f.estimate.alphas.any()]
    if families and brief:
        yield _(
            "Some states of the parents of {names} have no expected count. Those rows keep "
            "their old numbers."
        ).format(names=listed(dict.fromkeys(f.current.scope[-1] for f in families), _MOST_NAMED))
    elif families:
        named = cut_short(map(unseen_rows, families), _MOST_NAMED)
        yield "\n  ".join([_("Rows with no expected count keep their old numbers:"), *named])
    if em.starts.uninformed:
        yield _("No data bear on {names}, so EM leaves that part as it was.").format(
            names=listed(variable.name for variable in em.starts.uninformed)
        )


class EmReport(FitReport):
    """`tables` hold expected counts. `runs` has each run's objective after each iteration."""

    def __init__(self, em: Em) -> None:
        super().__init__(em.fit(em.best), method_name(em), len(em.data))
        self._em, self._run = em, em.runs[em.best]
        self.runs = [run.objectives for run in em.runs]
        self.objectives = self._run.objectives
        self.iterations, self.converged = self._run.iterations, self._run.converged
        self.is_bound = em.variational

    @property
    def warnings(self) -> list[str]:
        em, run = self._em, self._run
        found = [*start_remarks(em, run), *count_remarks(em, self.fit, run.iterates[-2].counts)]
        return found + [_unconverged(self.iterations)] * (not self.converged)

    def __str__(self) -> str:
        lines = [
            _("Fitted the tables to {rows} by {method}, in {iterations}.").format(
                rows=row_count(self.rows),
                method=self.method,
                iterations=iteration_count(self.iterations),
            ),
            (
                _("Log-likelihood: at least {value}, by mean field")
                if self.is_bound
                else _("Log-likelihood: {value}")
            ).format(value=significant(self.log_likelihood, 8)),
        ]
        if len(self.runs) > 1:
            ends = listed((significant(run[-1], 8) for run in self.runs), 8)
            lines.append(_("The runs ended at {values}.").format(values=ends))
        return "\n".join([*lines, *self.warnings])

    __repr__ = __str__


def potential_remarks(fit: PotentialFit) -> Iterator[str]:
    surface = fit.surface
    unseen = np.zeros(surface.entries.count, bool)
    unseen[surface.free] = fit.points[-1].in_data[surface.free] == 0
    tables = [
        table.title for table in surface.tables if unseen[surface.entries.places[table.id]].any()
    ]
    if tables and fit.options.variance is None:
        yield _(
            "Some entries of {tables} never occur in the data, so their weights sink towards 0 "
            "for ever. A prior would hold them."
        ).format(tables=listed(tables))
    if surface.hidden:
        yield _("With {names} hidden, another seed may lead to another peak.").format(
            names=listed(variable.name for variable in surface.hidden)
        )


class PotentialReport:
    """`objectives` has the log-likelihood, with the prior's term, after each iteration."""

    def __init__(self, fit: PotentialFit) -> None:
        self.fit, self.rows, self.objectives = fit, fit.surface.rows, fit.objectives
        self.iterations, self.converged = fit.iterations, fit.converged
        self.log_likelihood = fit.log_likelihood
        self.model: Document = fit.applied_to(fit.surface.entries.document)
        self.warnings = list(potential_remarks(fit))
        if not fit.converged:
            self.warnings.append(ending(fit))

    def __str__(self) -> str:
        heading = _("Fitted the potentials to {rows} by the gradient, in {iterations}.").format(
            rows=row_count(self.rows), iterations=iteration_count(self.iterations)
        )
        likelihood = _("Log-likelihood: {value}").format(value=significant(self.log_likelihood, 8))
        return "\n".join([heading, likelihood, *self.warnings])

    __repr__ = __str__


def ending(fit: PotentialFit) -> str:
    if fit.converged:
        return _("The gradient has all but vanished, so the run stops.")
    if fit.iterations == fit.options.iterations:
        return _unconverged(fit.iterations)
    message = _("No step gains any more, though a part of the gradient is still {size}.")
    return message.format(size=significant(fit.points[-1].steepest, 2))


def em_ending(run: Run) -> str:
    if run.converged:
        return _("The gain is negligible, so the run stops.")
    return _unconverged(run.iterations)
