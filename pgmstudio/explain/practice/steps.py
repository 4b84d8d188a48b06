"""The exercise in a step that multiplies tables."""

from collections.abc import Callable, Iterator

import numpy as np

from pgmstudio.explain.practice.exercise import (
    MOST_INPUTS,
    Blank,
    Exercise,
    Measure,
    Slip,
    choice,
    worth_asking,
)
from pgmstudio.explain.practice.slips import Mistakes
from pgmstudio.explain.text import cut_short, listed, symbol
from pgmstudio.explain.worksheet import Worksheet, log_at
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.traces.steps import Action, Arithmetic
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model

_MOST_OPTIONS = 32
_MOST_SEARCHED = 4096
_MOST_HINTED_ROWS = 6


def _arithmetic(sheet: Worksheet, row: int) -> str:
    """The sum behind one result, written out but not worked out."""
    step, states = sheet.step, sheet.result_rows.states(row)
    table = enumeration.product(sheet.factors, sheet.summed, states)
    cases = np.flatnonzero(table.kind.logs > -np.inf)[: _MOST_HINTED_ROWS + 1].tolist() or [0]

    def term(case: int) -> str:
        at = states | enumeration.states_at(table, case)
        numbers = [sheet.notation.write(log_at(f, at), step.arithmetic) for f in sheet.factors]
        return (" + " if sheet.in_logs else " × ").join(cut_short(numbers, MOST_INPUTS, "⋯"))

    terms = cut_short(map(term, cases), _MOST_HINTED_ROWS)
    if not sheet.factors:
        return _("With nothing to multiply, every row is the same.")
    if len(terms) == 1 or not (step.arithmetic.maximises or sheet.in_logs):
        written = "  +  ".join(terms)
    else:
        best = "min" if step.arithmetic is Arithmetic.MIN_SUM else "max"
        written = f"{best if step.arithmetic.maximises else 'logsumexp'}({', '.join(terms)})"
    return f"{sheet.result_label(row)}:  {written}"


def _decision(sheet: Worksheet) -> Exercise:
    """Of very many rows, the options are a block that holds the best."""
    step = sheet.step
    best = sheet.result_rows.row(enumeration.states_at(step.outcome, step.ties[0]))
    first = best - best % _MOST_OPTIONS
    rows = range(sheet.result_rows.count)[first : first + _MOST_OPTIONS]
    ties = [row - first for row in rows if sheet.is_best(row)]
    return choice(_("best row"), list(map(sheet.result_label, rows)), best - first, ties)._replace(
        title=_("Traceback: choose {names}").format(
            names=listed(map(symbol, step.outcome.variables))
        ),
        sentence=_("Combine the inputs in each row, and take the best."),
    )


def table_exercise(
    sheet: Worksheet,
    model: Model,
    evidence: Evidence,
    returned: Callable[[], Factor | None] = lambda: None,
) -> Exercise:
    """`returned` finds the message that comes the other way along the same edge."""
    step = sheet.step
    if step.action is Action.DECIDE:
        return _decision(sheet)
    normalises = step.action is Action.NORMALISE
    result = step.outcome if normalises else sheet.results[0][1]
    searched = range(min(sheet.result_rows.count, _MOST_SEARCHED))
    rows = worth_asking([log_at(result, sheet.result_rows.states(row)) for row in searched])

    def values(table: Factor) -> list[float]:
        return [log_at(table, sheet.result_rows.states(row)) for row in rows]

    def slips() -> Iterator[Slip]:
        for text, table in Mistakes(sheet, model, evidence).all(returned()):
            yield Slip(text, values(table))

    tasks = [
        _("Work it out before damping.") * bool(step.damping),
        _("Work out the new sepset belief, before dividing by the old.") * bool(step.ratio),
        _("Of its {count:,} rows, work out these.").format(count=sheet.result_rows.count)
        * (len(rows) < sheet.result_rows.count),
    ]
    return Exercise(
        list(map(Blank, map(sheet.result_label, rows), values(result))),
        measure=Measure.SHARE if normalises else Measure.WEIGHT,
        log_sign=sheet.notation.log_sign(step.arithmetic),
        task=" ".join(filter(None, tasks)),
        hint=_arithmetic(sheet, rows[0]),
        slips=slips,
        sentence=_("Combine the inputs, and divide each row by the total.") if normalises else None,
    )
