"""A proposed table beside the current one, and each cell traced to its counts and its data."""

from collections.abc import Callable

import numpy as np

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import short_of_one
from pgmstudio.explain.parameters.moment import Focus, Moment, amount
from pgmstudio.explain.parameters.report import contradicted
from pgmstudio.explain.text import Formula, Span, Tone, pretty, symbol, symbols
from pgmstudio.i18n import _
from pgmstudio.model.noisy import Deterministic


def comparison(moment: Moment, focus: Focus, digits: int) -> Listing:
    """A line for each cell, in the table's order."""
    rows = moment.rows[focus.table]
    counts, filled = rows.family.estimate.counts, rows.family.current.kind.filled
    latest = [] if moment.complete else moment.latest_cells(focus.table)
    fixed = isinstance(rows.family.kind, Deterministic)

    def given(row: int) -> str:
        if rows.causes:
            return rows.condition(row)
        return ", ".join(map(pretty, rows.named(row).values()))

    def count(row: int, state: int) -> str:
        if not (fixed or counts[row].any()):
            return _("unseen")
        if rows.causes:
            return f"{counts[row, state]:,.1f}"
        added = latest.count((row, state))
        return amount(counts[row, state]) + f" (+{added})" * bool(added)

    columns: list[tuple[str, Callable[[int, int], str]]] = [
        (_("Cause") if rows.causes else symbols(rows.parents), lambda row, _state: given(row)),
        (symbol(rows.child), lambda _row, state: pretty(rows.child.states[state])),
        (_("expected") if rows.causes else _("count"), count),
        (_("current"), lambda *at: short_of_one(rows.current[at], digits) if filled else "–"),
        (_("proposed"), lambda *at: short_of_one(rows.proposed[at], digits)),
    ]
    columns = columns[0 if rows.parents else 1 :]

    def tone(line: int) -> Tone | None:
        row, state = divmod(line, rows.width)
        if (row, state) == (focus.row, focus.state):
            return Tone.RESULT
        if (row, state) in latest:
            return Tone.CHOSEN
        return None if fixed or counts[row].any() else Tone.FAULT

    return Listing(
        [heading for heading, _text in columns],
        counts.size,
        lambda line, column: columns[column][1](*divmod(line, rows.width)),
        len(columns) - 3,
        tone,
        focus.row * rows.width + focus.state,
    )


def _ratio(moment: Moment, focus: Focus) -> Formula:
    """Counts and imagined counts, in the colours that the plot gives likelihood and prior."""
    estimate, row, state = moment.rows[focus.table].family.estimate, focus.row, focus.state
    counts, alphas, posterior = estimate.counts[row], estimate.alphas[row], estimate.posterior[row]
    if not posterior.any():
        return [Span(f"1 / {len(counts)}")]
    by_mode = estimate.use_mode and (posterior > 1).any()
    if by_mode and (posterior < 1).any():
        excess = np.maximum(posterior - 1, 0)
        return [Span(f"{amount(excess[state])} / {amount(excess.sum())}")]

    def side(count: float, alpha: float, ones: int) -> Formula:
        seen = Span(amount(count), Tone.SECOND)
        if not alphas.any():
            return [seen]
        end = f"\u00a0−\u00a0{ones})" if by_mode else ")"
        return [Span("("), seen, Span("\u00a0+\u00a0"), Span(amount(alpha), Tone.FIRST), Span(end)]

    above = side(counts[state], alphas[state], 1)
    return [*above, Span("\u00a0/\u00a0"), *side(counts.sum(), alphas.sum(), len(counts))]


def arithmetic(moment: Moment, focus: Focus, digits: int) -> Formula:
    rows = moment.rows[focus.table]
    name = Span(rows.probability(focus.row, focus.state) + " = ")
    result = Span(short_of_one(rows.proposed[focus.row, focus.state], digits), Tone.RESULT)
    if isinstance(rows.family.kind, Deterministic):
        return [name, result]
    return [name, *_ratio(moment, focus), Span(" ≈ " if rows.causes else " = "), result]


def remarks(moment: Moment, focus: Focus) -> str:
    """What there is to know about this cell beyond its arithmetic."""
    rows, pool = moment.rows[focus.table], moment.pool
    family, said = rows.family, []
    if isinstance(family.kind, Deterministic):
        kept = _("A deterministic node keeps its function.")
        return contradicted(family) if family.contradictions else kept
    if rows.causes:
        said.append(_("A noisy node stays one. EM gives the expected count of each cause's draws."))
    if not family.estimate.counts[focus.row].any():
        said.append(
            _("No row has these parents, so the estimate is the prior's.")
            if family.estimate.alphas.any()
            else _("No row has these parents. The estimate 0/0 is undefined, so it is uniform.")
            if rows.parents
            else _("Nothing is counted yet, so the estimate is uniform.")
        )
    elif family.estimate.use_mode and (family.estimate.posterior[focus.row] < 1).any():
        said.append(_("A parameter below 1 makes the density unbounded at the edge."))
    elif family.estimate.alphas.any():
        said.append(_("Each bracket adds imagined counts to real ones."))
    document, slices = pool.document, pool.document.slices
    table = document.all_tables.factor_by_id.get(focus.table)
    if slices and table and len(slices.sharing(document.model, table)) > 1:
        said.append(_("The time slices that share this table pool their counts."))
    elif (copies := pool.copies(focus.table)) > 1:
        said.append(_("Its {count:,} copies in plates pool their counts.").format(count=copies))
    return " ".join(said)


def behind(moment: Moment, focus: Focus, number: Callable[[int], int]) -> Section:
    """The rows with this cell's parents. Those that count for the cell come first, ticked."""
    rows, uses = moment.rows[focus.table], moment.pool.uses(focus.table, stop=moment.taken)
    matches = (uses.states >= 0).all(axis=0)
    for place, state in rows.given(focus.row).items():
        matches &= uses.states[place] == state
    if not matches.any():
        return Section()
    counted, variables = matches & (uses.states[-1] == focus.state), rows.family.current.variables
    hits, others = np.flatnonzero(counted), np.flatnonzero(matches ^ counted)

    def cell(line: int, column: int) -> str:
        use = hits[line] if line < len(hits) else others[line - len(hits)]
        if not column:
            return f"{number(int(uses.rows[use])):,}"
        state = pretty(variables[column - 1].states[uses.states[column - 1, use]])
        return state + " ✓" * (column == len(variables) and line < len(hits))

    count = len(hits) + len(others)
    heading = _("The data behind it: {hits:,} of {count:,}").format(hits=len(hits), count=count)
    listing = Listing(
        [_("Row"), *map(symbol, variables)],
        count,
        cell,
        tone=lambda line: Tone.SECOND if line < len(hits) else None,
    )
    return Section(heading, listing=listing)
