"""A recorded run of EM. A step is an iteration: expected counts, then new tables."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.em import reports
from pgmstudio.explain.em.cells import Cell, VariableShares, cell_listing, climb, total
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import short_of_one, significant
from pgmstudio.explain.phrases import iteration_of, missing_values, row_count
from pgmstudio.explain.practice.exercise import MOST_BLANKS, Blank, Exercise, cut
from pgmstudio.explain.text import INPUT_TONES, Tone, capitalised, listed, pretty, symbols
from pgmstudio.i18n import _
from pgmstudio.learning.em.fitting import Em, Run
from pgmstudio.learning.em.rows import hidden_in
from pgmstudio.learning.em.starts import Start
from pgmstudio.learning.em.tracing import Shares
from pgmstudio.model.data import Data
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.noisy import NoisyMax
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_MOST_COLUMNS = 5


def start_name(start: Start) -> str:
    return {
        Start.AUTO: _("Automatic"),
        Start.CURRENT: _("Current tables"),
        Start.COUNTS: _("Counts of known values"),
        Start.RANDOM: _("Random tables"),
        Start.UNIFORM: _("Uniform tables"),
    }[start]


def setting(document: Document, data: Data, own: bool = False) -> str:
    """What is known and what is not. `own` data are a sequence's observations."""
    hidden, gaps = hidden_in(document, data), sum(data.gaps.values())
    said = [
        _("The data are this sequence's own observations.")
        if own
        else _("The data have {rows}.").format(rows=row_count(len(data)))
    ]
    if gaps or not hidden:
        said.append(missing_values(gaps))
    if hidden:
        said.append(_("Hidden: {names}.").format(names=listed(v.title for v in hidden)))
    return " ".join(said)


def _count(count: float, digits: int) -> str:
    return total(count, digits - 1) if count >= 10 else significant(count, digits)


class EmStory:
    """`shown` is the number of the run that is played, and `focus` the cell that is explained.

    `exact` is the true log-likelihood at the end of the best variational run, if it was affordable.
    """

    def __init__(self, em: Em, exact: float | None, watch: Watch) -> None:
        if not em.starts.free:
            raise ModelError(_("There is no table that these data could change."))
        self.em, self.shown, self.exact, self.tables = em, em.best, exact, em.starts.free
        gapped = {id for id, gaps in em.data.gaps.items() if gaps}
        unknown = gapped | {variable.id for variable in em.starts.hidden}
        telling = (t for t in self.tables if unknown.intersection(t.ids[:-1]))
        self.focus = Cell(next(telling, self.tables[0]))
        self._name = reports.objective_name(em.variational, bool(em.prior))
        self._shares = VariableShares(em.entries)
        self._last_remarks = [
            list(reports.count_remarks(em, em.fit(number), run.iterates[-2].counts, brief=True))
            for number, run in enumerate(watch.over(em.runs))
        ]
        """For each run. They take an M step over every table."""

    @property
    def run(self) -> Run:
        return self.em.runs[self.shown]

    def phases(self) -> Sequence[tuple[str, range]]:
        return [(_("Iterations"), range(self.run.iterations))]

    def status(self, position: int) -> Sequence[str]:
        method = reports.method_name(self.em)
        how = (
            _("{method}, with mean field: approximate")
            if self.em.variational
            else _("{method}, with an exact E step")
        )
        return [how.format(method=capitalised(method)), iteration_of(position, self.run.iterations)]

    def summary(self, position: int, digits: int) -> str:
        """At the start, what is proposed is the end of the run."""
        last = self.run.iterations
        position = position or last
        return reports.proposal(
            position,
            position == last and not self.run.converged,
            reports.objective_name(self.em.variational, False),
            total(self.run.iterates[position].log_likelihood, digits),
        )

    def applied(self, position: int, document: Document) -> Document:
        return self.em.fit(self.shown, position or None).applied_to(document)

    def completed(self, position: int) -> dict[int, Floats]:
        """Each variable's distribution in the data as the latest E step completed them."""
        return self._shares.of(self.run.iterates[max(0, position - 1)].counts)

    def _of_focus(self, numbers: Floats) -> Floats:
        return numbers[self.em.entries.places[self.focus.table.id]]

    def explain(self, position: int, digits: int) -> Explanation:
        run = self.run
        plot = Section(chart=climb(run.objectives, self._name, position))
        if not position:
            return self._opening(plot, digits)
        before, after = run.iterates[position - 1 : position + 1]
        counts, old, new = map(self._of_focus, (before.counts, before.numbers, after.numbers))
        columns: dict[str, Callable[[int], str]] = {
            _("old"): lambda cell: short_of_one(old[cell], digits),
            _("expected"): lambda cell: _count(counts[cell], digits),
            _("new"): lambda cell: short_of_one(new[cell], digits),
        }
        unvisited = ~counts.reshape(-1, self.focus.table.shape[-1]).any(axis=1)
        listing = cell_listing(self.focus, columns, set(np.flatnonzero(unvisited).tolist()))
        sentence = _(
            "E step: the old tables give expected counts. M step: these give new tables. "
            "The {name} rises by {gain}, to {value}."
        ).format(
            name=self._name,
            gain=significant(max(0.0, after.objective - before.objective), digits),
            value=total(after.objective, digits),
        )
        if position == run.iterations:
            counted = self._last_remarks[self.shown]
            sentence = _("The {name} ends at {value}.").format(
                name=self._name, value=total(after.objective, digits)
            )
            sentence = " ".join([reports.em_ending(run), sentence, *self._gap(digits)])
            plot = plot._replace(text="\n".join([*reports.start_remarks(self.em, run), *counted]))
        sections = [plot, Section(text=self._arithmetic(position, digits), listing=listing)]
        title = _("Iteration {number:,}").format(number=position)
        exercise = partial(self._exercise, listing, counts, new)
        return Explanation(title, sentence, sections=sections, exercise=exercise)

    def _exercise(self, listing: Listing, counts: Floats, new: Floats) -> Exercise | None:
        """The M step for the row in focus, where that is a plain ratio."""
        table, width = self.focus.table, self.focus.table.shape[-1]
        first = self.focus.number - self.focus.number % width
        cells = range(first, first + width)
        if isinstance(table.kind, NoisyMax) or not counts[cells].any():
            return None
        imagined = self.em.prior.alphas(table).ravel()[cells] - self.em.prior.mode
        hint = _("Divide each expected count by the total for its parents' states.")
        task = _("The E step gave these expected counts. Work out the M step.")
        if self.em.prior.alphas(table).any():
            added = listed(map(significant, imagined), MOST_BLANKS)
            task += " " + _("The prior adds {counts} to them.").format(counts=added)
        blanks = [Blank(Cell(table, at).probability, new[at]) for at in cells[:MOST_BLANKS]]
        return Exercise(blanks, [cut(listing, 1)], task=task, hint=hint, sentence="")

    def _gap(self, digits: int) -> list[str]:
        if self.exact is None or self.shown != self.em.best:
            return []
        message = _("The exact log-likelihood is {exact}, which is {gap} above the bound.")
        gap = max(0.0, self.exact - self.run.iterates[-1].log_likelihood)
        return [message.format(exact=total(self.exact, digits), gap=total(gap, digits))]

    def _opening(self, plot: Section, digits: int) -> Explanation:
        run, numbers = self.run, self._of_focus(self.run.iterates[0].numbers)
        sentence = {
            Start.CURRENT: _("EM starts from the current tables. Without a prior, a 0 stays 0."),
            Start.COUNTS: _(
                "EM starts from the counts of known values, plus 1. Tables with a hidden variable "
                "start at random, since uniform ones would never change."
            ),
            Start.RANDOM: _("EM starts from random tables."),
            Start.UNIFORM: _("EM starts from uniform tables."),
        }[run.start]
        value = _("The {name} is {value}.").format(
            name=self._name, value=total(run.objectives[0], digits)
        )
        listing = cell_listing(
            self.focus, {_("start"): lambda at: short_of_one(numbers[at], digits)}
        )
        remarks = "\n".join(reports.start_remarks(self.em, run))
        return Explanation(
            _("The start"),
            f"{sentence} {value}",
            sections=[plot, Section(text=remarks, listing=listing)],
        )

    def _arithmetic(self, position: int, digits: int) -> str:
        table, (row, state) = (
            self.focus.table,
            divmod(self.focus.number, self.focus.table.shape[-1]),
        )
        new = self._of_focus(self.run.iterates[position].numbers)[self.focus.number]
        name, result = self.focus.probability, short_of_one(new, digits)
        if isinstance(table.kind, NoisyMax):
            message = _("{name} = {result}, from the noisy node that fits these counts best.")
            return message.format(name=name, result=result)
        estimate = self.em.maximised(table, self.run.iterates[position - 1].counts).estimate
        counts, imagined = estimate.counts[row], estimate.alphas[row] - estimate.use_mode
        if not estimate.posterior[row].any():
            message = _("{name} stays {result}: these parents are never visited.")
            return message.format(name=name, result=result)
        if not (counts + imagined).any():
            return f"{name} = 1 / {len(counts)}"

        def side(count: float, extra: float) -> str:
            shown = _count(count, digits)
            return f"({shown} + {significant(extra, digits)})" if imagined.any() else shown

        ratio = f"{side(counts[state], imagined[state])} / {side(counts.sum(), imagined.sum())}"
        return f"{name} = " + f"{ratio} = {result}".replace(" ", "\u00a0")

    def behind(self, shares: Shares, position: int, digits: int) -> Sequence[Section]:
        """The rows of data that make up the expected count of the cell in focus."""
        data, document, added = self.em.data, self.em.entries.document, shares.added
        narrow = len(data.variables) <= _MOST_COLUMNS
        whole = document.plates or (narrow and not document.slices)
        variables = data.variables[:_MOST_COLUMNS] if whole else self.focus.table.variables
        states = data.codes[:_MOST_COLUMNS, shares.rows] if whole else shares.states

        def cell(line: int, column: int) -> str:
            known = zip(variables, states[:, line].tolist(), strict=True)
            return [
                f"{data.number(int(shares.rows[line])):,}",
                ", ".join("?" if state < 0 else pretty(v.states[state]) for v, state in known),
                f"{shares.weights[line]:,.0f}",
                short_of_one(shares.posteriors[line], digits),
                _count(added[line], digits),
            ][column]

        posterior = "q" if self.em.variational else _("posterior")
        known = symbols(data.variables if whole else variables, 2 if document.plates else 5)
        headings = [_("Row"), known, "×", _("each") if document.plates else posterior, _("adds")]
        text = _(
            "In iteration {number:,}, each row adds the probability of {cell}, given all that is "
            "known. × counts identical rows."
        ).format(number=max(1, position), cell=listed(self.focus.terms, 9))
        if document.plates:
            text += " " + _("A row adds it for each copy in a plate.")
        heading = _("Expected count: {count}").format(count=_count(added.sum(), digits))
        return [
            Section(heading, text, Listing(headings, len(added), cell, 2) if len(added) else None)
        ]

    def details(self, position: int, digits: int) -> Sequence[Section]:
        """The runs side by side."""
        runs, best = self.em.runs, self.em.best
        series = [
            Series(
                _("run {number}").format(number=n + 1) if len(runs) <= 5 or n == self.shown else "",
                Tone.RESULT
                if n == self.shown
                else INPUT_TONES[(n - (n > self.shown)) % 4]
                if len(runs) <= 5
                else Tone.MUTED,
                range(1, len(run.objectives)),
                run.objectives[1:],
                "points" if run.iterations == 1 else "line" if n == self.shown else "dashes",
            )
            for n, run in enumerate(runs)
        ]
        starts = {
            Start.CURRENT: _("current"),
            Start.COUNTS: _("counts"),
            Start.UNIFORM: _("uniform"),
        }
        lines = [
            [
                f"{n + 1}" + " ★" * (n == best and len(runs) > 1),
                starts.get(run.start, _("random")),
                f"{run.iterations:,}" + "…" * (not run.converged),
                total(run.objectives[-1], digits),
            ]
            for n, run in enumerate(runs)
        ]
        text = (
            _(
                "EM climbs the nearest peak. ★ marks the best run and … an unfinished one; click a "
                "run to play it. Runs that end level may have a hidden variable's states swapped."
            )
            if len(runs) > 1
            else _("EM climbs the nearest peak. Ask for restarts in Set-up to look for others.")
        )
        listing = Listing.of(
            [_("Run"), _("start"), _("iterations"), _("ends at")], lines, [self.shown]
        )
        chart = Chart(series, _("iteration"), self._name, cursor=position or None)
        return [Section(chart=chart), Section(listing=listing), Section(text=text)]
