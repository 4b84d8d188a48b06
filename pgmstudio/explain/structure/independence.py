"""One test of independence: its statement, its counts and its arithmetic."""

import math
from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.listing import Listing
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.text import Span, Tone, row_states, symbol, symbols
from pgmstudio.i18n import _, ngettext
from pgmstudio.learning.structure.independence import Tester
from pgmstudio.learning.structure.problem import Problem

_SMALLEST_P = 1e-300
_FEW_EXPECTED = 5
_LARGEST_SPARSE_SHARE = 0.2


def names(problem: Problem, columns: Sequence[int]) -> str:
    return symbols(problem.variables[column] for column in columns)


def set_name(problem: Problem, columns: Sequence[int]) -> str:
    return f"{{{names(problem, columns)}}}" if columns else "∅"


def statement(problem: Problem, question: Sequence[int]) -> str:
    *given, x, y = question
    pair = f"{names(problem, [x])} ⊥ {names(problem, [y])}"
    return f"{pair} | {names(problem, given)}" if given else pair


def p_value(p: float, digits: int, alpha: float) -> str:
    """With more digits where it would look equal to the level."""
    while digits < 12 and p != alpha and significant(p, digits) == significant(alpha, digits):
        digits += 1
    return f"<{_SMALLEST_P:g}" if p < _SMALLEST_P else significant(p, digits)


def statistic_name(test: str) -> str:
    return "G" if test == "g" else "χ²"


def definition(test: str) -> str:
    return "G = Σ 2 O ln(O / E)" if test == "g" else "χ² = Σ (O − E)² / E"


def outcome(verdict: np.void, test: str, alpha: float, digits: int) -> list[Span]:
    freedom, p = int(verdict["freedom"]), float(verdict["p"])
    degrees = ngettext("{count:,} degree of freedom", "{count:,} degrees of freedom", freedom)
    shown = p_value(p, digits, alpha)
    statistic = significant(round(float(verdict["statistic"]), 9), digits + 1)
    return [
        Span(f"{definition(test)} = {statistic}\n{degrees.format(count=freedom)}\n"),
        Span(f"p < {shown[1:]}" if shown[0] == "<" else f"p = {shown}", Tone.RESULT),
        Span(
            (_(", above {level:g}") if p > alpha else _(", not above {level:g}")).format(
                level=alpha
            )
        ),
    ]


def counts_table(
    problem: Problem, tester: Tester, question: list[int], digits: int
) -> tuple[Listing, str]:
    """The cells of each configuration that occurs of the given variables, and any warning."""
    counts, expected, terms = tester.cells(question)
    variables = [problem.variables[column] for column in question]
    each = math.prod(counts.shape[1:])
    seen = np.flatnonzero(counts.any(axis=(1, 2)))

    def cell(row: int, column: int) -> str:
        at = int(seen[row // each]) * each + row % each
        if column < len(variables):
            return row_states(variables, at)[column]
        number = (counts, expected, terms)[column - len(variables)].flat[at]
        if column == len(variables):
            return f"{number:.0f}"
        return significant(round(float(number), 9), digits).replace("-", "−")

    headings = [*map(symbol, variables), "O", "E", _("term")]
    few, possible = (
        int(((expected > 0) & (expected < most)).sum()) for most in (_FEW_EXPECTED, np.inf)
    )
    warning = _("{few:,} of {cells:,} cells expect fewer than 5 rows, so the p-value is rough.")
    return (
        Listing(headings, len(seen) * each, cell, len(variables)),
        warning.format(few=few, cells=possible) * (few > _LARGEST_SPARSE_SHARE * possible),
    )
