"""Tables and answers as CSV and LaTeX."""

import csv
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from pgmstudio.explain.numbers import from_log, short_of_one
from pgmstudio.explain.sequence_reports import pieces
from pgmstudio.explain.text import pretty
from pgmstudio.formats.typed.blocks import exact_text, value_headers
from pgmstudio.formats.typed.cells import inert
from pgmstudio.gui.export.tex import escaped, fragment
from pgmstudio.i18n import _
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.inference.sequences.answers import SequenceAnswers
from pgmstudio.model.cells import Reading
from pgmstudio.model.document import Document
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.factor import Factor, configuration
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch

MOST_LATEX_ROWS = 1000
_LATEX_DIGITS = 4
_CELLS_BETWEEN_CHECKS = 1000


class Log(NamedTuple):
    """A probability that may be too small for a float."""

    value: float


Value = str | float | Log


class Records(NamedTuple):
    """The first `labels` columns name a row; the others hold numbers."""

    headings: Sequence[str]
    labels: int
    length: int
    rows: Iterable[Sequence[Value]]


def _probability_heading(exact: bool) -> str:
    return _("probability") if exact else _("approximate probability")


def _factor_records(factor: Factor, headings: Sequence[str], reading: Reading) -> Records:
    variables, entries = factor.row_variables, factor.rows

    def rows() -> Iterator[list[Value]]:
        for row, numbers in enumerate(entries):
            states = zip(variables, configuration(variables, row), strict=True)
            yield [
                *(variable.states[state] for variable, state in states),
                *(reading.shown(n) if factor.kind.filled else "" for n in numbers.tolist()),
            ]

    return Records([*(v.name for v in variables), *headings], len(variables), len(entries), rows())


def of_table(factor: Factor, reading: Reading) -> Records:
    return _factor_records(factor, value_headers(factor, reading), reading)


def of_joint(joint: Factor) -> Records:
    return _factor_records(joint, [_probability_heading(exact=True)], Reading.VALUE)


def of_marginals(model: Model, beliefs: Beliefs) -> Records:
    rows = [
        (name, state, probability)
        for name, variable in model.variables.items()
        for state, probability in zip(variable.states, beliefs[name].tolist(), strict=True)
    ]
    headings = [_("variable"), _("state"), _probability_heading(beliefs.exact)]
    return Records(headings, 2, len(rows), rows)


def of_sequence(document: Document, watch: Watch) -> Records:
    """The marginals of every time slice, without unrolling them."""
    smoothed = SequenceAnswers(document, watch).smoothed
    rows = (
        (name, state, probability)
        for piece in pieces(document, smoothed)
        for name, marginal in piece.items()
        for state, probability in marginal.items()
    )
    headings = [_("variable"), _("state"), _probability_heading(exact=True)]
    return Records(headings, 2, sum(each.size for each in smoothed.values()), rows)


def of_ranking(model: Model, ranking: Sequence[Best], beliefs: Beliefs) -> Records:
    names = list(model.variables)
    rows: list[list[Value]] = [
        [*(best.assignment[name] for name in names), Log(best.log_weight - beliefs.log_z)]
        for best in ranking
    ]
    return Records([*names, _probability_heading(beliefs.exact)], len(names), len(rows), rows)


def _lines(
    records: Records, watch: Watch, name: Callable[[str], str], number: Callable[[float], str]
) -> Iterator[list[str]]:
    def text(value: Value) -> str:
        if isinstance(value, Log):
            share = math.exp(min(value.value, 0))
            return number(share) if share > 1e-300 else from_log(value.value)
        return name(value) if isinstance(value, str) else number(value)

    yield [name(heading) for heading in watch.over(records.headings)]
    rows_between_checks = 1 + _CELLS_BETWEEN_CHECKS // len(records.headings)
    for done, row in enumerate(records.rows):
        if done % rows_between_checks == 0:
            watch.check(done / records.length)
        yield list(map(text, row if rows_between_checks > 1 else watch.over(row)))


def as_csv(records: Records, watch: Watch) -> bytes:
    data = io.BytesIO()
    # Without the byte-order mark, Excel takes UTF-8 for the local code page.
    with io.TextIOWrapper(data, "utf-8-sig", newline="", write_through=True) as text:
        csv.writer(text).writerows(_lines(records, watch, inert, exact_text))
        return data.getvalue()


def as_latex(records: Records, watch: Watch) -> bytes:
    if records.length > MOST_LATEX_ROWS:
        message = _("This table has {count} rows, and LaTeX is given {most} at most. Use CSV.")
        raise TooLarge(message.format(count=records.length, most=MOST_LATEX_ROWS))
    lines = _lines(
        records,
        watch,
        lambda name: escaped(pretty(name)),
        lambda number: escaped(short_of_one(number, _LATEX_DIGITS).replace("-", "−")),
    )
    heading, *body = (" & ".join(line) + r" \\" for line in lines)
    columns = "l" * records.labels + "r" * (len(records.headings) - records.labels)
    start, rule = rf"\begin{{tabular}}{{{columns}}}", r"\hline"
    return fragment([start, rule, heading, rule, *body, rule, r"\end{tabular}"])
