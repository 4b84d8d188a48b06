"""The fit after some of the rows, with one cell of one table picked out."""

from typing import NamedTuple

import numpy as np

from pgmstudio.explain.numbers import significant
from pgmstudio.explain.parameters.rows import Rows
from pgmstudio.explain.phrases import missing_values, row_count
from pgmstudio.explain.text import factor_symbol, listed, symbol
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.estimates import Prior
from pgmstudio.learning.pooling import Pool
from pgmstudio.model.ids import copy_id, copy_number, template_of
from pgmstudio.model.watch import UNWATCHED, Watch


class Focus(NamedTuple):
    """`merged` are further states, taken as one with `state`."""

    table: int
    row: int = 0
    state: int = 0
    merged: tuple[int, ...] = ()


def amount(count: float) -> str:
    """A count, which may be an imagined or an expected one.

    >>> amount(12000.0), amount(0.125), amount(2000.125)
    ('12,000', '0.125', '2,000.125')
    """
    return f"{count:,.4f}".rstrip("0").rstrip(".") if count >= 1 else significant(count)


def gaps(pool: Pool) -> str:
    """Why counting does not suffice."""
    said = []
    if pool.hidden:
        names = listed(map(symbol, pool.hidden))
        said.append(_("The data have no column for {names}.").format(names=names))
    if count := sum(pool.data.gaps.values()):
        said.append(missing_values(count))
    advice = _(
        "Counting would waste the rest of each incomplete family, and can be biased. EM uses "
        "everything that was seen."
    )
    return " ".join([*(said or [_("Some copies in plates have no column.")]), advice])


class Moment:
    """`taken` rows of the data have been counted."""

    def __init__(self, pool: Pool, prior: Prior, taken: int, watch: Watch = UNWATCHED) -> None:
        self.pool, self.prior, self.taken = pool, prior, taken
        self.fit = pool.fit(prior, taken, watch)
        families = self.fit.families
        self.rows = {id: Rows(families[id]) for id in watch.over(families)}
        counted = watch.over(families if taken else ())
        self.unseen = {id: count for id in counted if (count := len(families[id].unseen))}
        """How many rows have no data, for each table that has any such."""
        self.changes = sum(each.kind != each.current.kind for each in watch.over(families.values()))
        """How many tables differ from the current ones."""

    @property
    def complete(self) -> bool:
        return self.taken == len(self.pool.data)

    def valid(self, focus: Focus | None) -> Focus:
        """This cell if it still exists, and otherwise the nearest."""
        if focus is None or focus.table not in self.rows:
            return Focus(next(iter(self.rows)))
        rows = self.rows[focus.table]
        fits = focus.row < rows.count and max((focus.state, *focus.merged)) < rows.width
        return focus if fits else Focus(focus.table)

    @property
    def method(self) -> str:
        if not self.prior:
            return _("Maximum likelihood")
        return _("Posterior mode") if self.prior.mode else _("Posterior mean")

    @property
    def extent(self) -> str:
        everything = row_count(len(self.pool.data))
        part = _("{taken:,} of {rows}").format(taken=self.taken, rows=everything)
        return everything if self.complete else part

    def name(self, table: int) -> str:
        name, count = factor_symbol(self.pool.tables[table]), self.unseen.get(table)
        return _("{table} · {count:,} unseen").format(table=name, count=count) if count else name

    def next_unseen(self, focus: Focus) -> Focus:
        """The first unseen row after this one, going on through the tables and round again."""
        order = list(self.rows)
        at = order.index(focus.table)
        later = [row for row in self.fit.families[focus.table].unseen if row > focus.row]
        if later:
            return Focus(focus.table, later[0])
        table = next(id for id in order[at + 1 :] + order[: at + 1] if id in self.unseen)
        return Focus(table, self.fit.families[table].unseen[0])

    def table_of(self, node: int) -> int | None:
        """The fitted table of a variable or of any copy of it, or the factor itself."""
        model, slices, id = self.pool.document.model, self.pool.document.slices, template_of(node)
        if id in model.variable_by_id:
            id = (slices.table_at(model, id, copy_number(node)) if slices else model.cpt_of[id]).id
        return id if id in self.rows else None

    def node_of(self, table: int) -> int:
        """The first variable or copy that has this table."""
        document, child = self.pool.document, self.rows[table].child.id
        tables = document.slices.tables(document.model, child) if document.slices else []
        return next((copy_id(child, [start]) for start, f in tables if f.id == table), child)

    def summary(self) -> str:
        if not self.taken:
            return _("No rows are counted yet.")
        if not self.changes:
            return _("The model has these tables already.")
        return ngettext(
            "Change {count:,} table, from {rows}.",
            "Change {count:,} tables, from {rows}.",
            self.changes,
        ).format(count=self.changes, rows=self.extent)

    def status(self) -> list[str]:
        likelihood = significant(self.fit.log_likelihood, 6)
        parts = [self.method, self.extent, _("ln likelihood = {value}").format(value=likelihood)]
        if not self.pool.suffices:
            parts[0] = _("Approximate: incomplete families are skipped")
        if count := sum(self.unseen.values()):
            message = ngettext("{count:,} table row unseen", "{count:,} table rows unseen", count)
            parts.append(message.format(count=count))
        return parts

    def latest(self) -> dict[int, int]:
        """The states in the row that was counted last, by the id of a variable or of its copy."""
        data, slices, row = self.pool.data, self.pool.document.slices, self.taken - 1
        if row < 0:
            return {}
        time = row - data.starts[np.searchsorted(data.starts, row, "right") - 1]
        return {
            copy_id(id, [time]) if slices and id not in slices.outside else id: state
            for id, state in zip(data.index, data.codes[:, row].tolist(), strict=True)
            if state >= 0
        }

    def latest_cells(self, table: int) -> list[tuple[int, int]]:
        """The row and state of each count that the last row added to a table."""
        rows = self.rows[table]
        if not self.taken or rows.causes:
            return []
        states = self.pool.uses(table, self.taken - 1, self.taken).states
        whole = states[:, (states >= 0).all(axis=0)]
        cells = np.ravel_multi_index(tuple(whole), rows.family.current.shape)
        return [divmod(cell, rows.width) for cell in cells.tolist()]
