"""The exercise in counting one more row of data."""

from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.parameters.moment import Moment, amount
from pgmstudio.explain.practice.exercise import MOST_BLANKS, Blank, Exercise, Slip
from pgmstudio.explain.text import listed, pretty, symbol
from pgmstudio.i18n import _


def next_count(now: Moment, table: int) -> Explanation:
    """The estimate for the row of this table that the next row of data falls in."""
    then = Moment(now.pool, now.prior, now.taken + 1)
    title = _("Row {number:,} of {count:,}").format(number=then.taken, count=len(now.pool.data))
    if not (cells := then.latest_cells(table)):
        return Explanation(title, "")
    rows, row = now.rows[table], cells[0][0]
    before, after = rows.family.estimate, then.rows[table].family.estimate
    names, asked = list(map(pretty, rows.child.states)), range(min(rows.width, MOST_BLANKS))
    lines = [
        [name, amount(before.alphas[row, state]), amount(before.counts[row, state])]
        for state, name in enumerate(names)
    ]
    wrong = {
        _("You left out the new row."): before.rows,
        _("You left out the prior."): after.most_likely,
        _("That is the posterior's mean."): after.mean,
        _("That is the posterior's mode."): after.mode,
    }
    exercise = Exercise(
        [Blank(rows.probability(row, state), after.rows[row, state]) for state in asked],
        [Section(listing=Listing.of([symbol(rows.child), _("prior"), _("count so far")], lines))],
        task=_("It adds {states}. Work out the new estimate. ({method})").format(
            states=listed((names[state] for at, state in cells if at == row), MOST_BLANKS),
            method=now.method,
        ),
        slips=lambda: [Slip(text, each[row, asked].tolist()) for text, each in wrong.items()],
    )
    rule = (
        _("Add each state's prior and count, less 1, and divide by the total.")
        if after.use_mode
        else _("Add each state's prior and count, and divide by the total.")
    )
    return Explanation(title, rule, exercise=lambda: exercise)
