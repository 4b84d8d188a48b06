"""Equations with matrices, as HTML that both Qt and browsers lay out."""

import html
from collections.abc import Iterator, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from pgmstudio.explain.equations import Equation, Written
from pgmstudio.explain.text import Span
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.theme import Theme
from pgmstudio.gui.widgets.basics import Label

_GAP = 3
_INDENT = 22
_Part = Span | Written


def _is_matrix(part: Written) -> bool:
    return len(part.cells) > 1 or len(part.cells[0]) > 1


def _text(part: _Part) -> str:
    if isinstance(part, Span):
        return part.text
    if _is_matrix(part):
        return "[" + "; ".join(map(" ".join, part.cells)) + "]"
    [[number]] = part.cells
    return f"({number})" if part.power and ("−" in number or "/" in number) else number


def _width(parts: Equation, measure: QFontMetrics) -> int:
    def one(part: _Part) -> int:
        if isinstance(part, Span) or not _is_matrix(part):
            return measure.horizontalAdvance(_text(part))
        columns = zip(*part.cells, strict=True)
        return 10 + sum(
            max(map(measure.horizontalAdvance, each)) + 2 * _GAP + 5 for each in columns
        )

    powers = "".join(part.power for part in parts if isinstance(part, Written))
    return sum(one(part) + 2 * _GAP + 1 for part in parts) + measure.horizontalAdvance(powers)


def _runs(parts: Equation, starts: Sequence[bool]) -> list[list[_Part]]:
    runs: list[list[_Part]] = []
    for part, starts_run in zip(parts, starts, strict=True):
        if starts_run or not runs:
            runs.append([])
        runs[-1].append(part)
    return runs


def _lines(equation: Equation, measure: QFontMetrics, width: int) -> Iterator[list[_Part]]:
    """Each side of an equals sign stays on one line, unless it is too long for any."""
    line: list[_Part] = []
    for side in _runs(equation, [_text(part).startswith("=") for part in equation]):
        fits = _width([*line[:1], *side], measure) <= width - _INDENT
        for run in [side] if fits else _runs(side, [True] * len(side)):
            if len(line) > 1 and _width([*line, *run], measure) > width - _INDENT:
                yield line
                line = []
            line += run
    yield line


def _cells(part: _Part, theme: Theme) -> str:
    colour = theme.tones[part.tone].name()

    def cell(content: str, style: str = "", more: str = 'valign="middle"') -> str:
        style = f"border:none; color:{colour}; white-space:pre; padding:0 {_GAP}px; {style}"
        return f'<td {more} style="{style}">{content}</td>'

    power = f"<sup>{html.escape(part.power)}</sup>" if isinstance(part, Written) else ""
    if isinstance(part, Span) or not _is_matrix(part):
        return cell(html.escape(_text(part)) + power)
    columns = ("<br>".join(map(html.escape, each)) for each in zip(*part.cells, strict=True))
    numbers = "".join(
        cell(each, f"padding-left:{_GAP + 5 * bool(index)}px", 'align="right"')
        for index, each in enumerate(columns)
    )
    left, right = (
        cell(
            "&nbsp;",
            "padding:0; font-size:9px;"
            + "".join(f"border-{edge}:1px solid {colour};" for edge in ("top", side, "bottom")),
        )
        for side in ("left", "right")
    )
    matrix = (
        f'<table style="border-collapse:collapse; margin:0"><tr>{left}{numbers}{right}</tr></table>'
    )
    return cell(matrix) + cell(power, "padding:0", 'valign="top"') * bool(part.power)


def equations_html(
    equations: Sequence[Equation], theme: Theme, measure: QFontMetrics, width: int
) -> str:
    return "".join(
        f'<table cellspacing="0" style="margin:3px 0 3px {_INDENT * bool(number)}px"><tr>'
        f"{''.join(_cells(part, theme) for part in line)}</tr></table>"
        for equation in equations
        for number, line in enumerate(_lines(equation, measure, width))
    )


class EquationsLabel(Label):
    """It breaks its own lines. Qt's wrapping would lay the nested tables out at many widths."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__(wrap=False)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setTextFormat(Qt.TextFormat.RichText)
        self._preferences = preferences
        self._equations: Sequence[Equation] = ()

    def write(self, equations: Sequence[Equation]) -> None:
        self._equations, theme = equations, self._preferences.theme
        self.say(equations_html(equations, theme, self.fontMetrics(), self.width()))
        self.setAccessibleName("\n".join(" ".join(map(_text, each)) for each in equations))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._equations and event.size().width() != event.oldSize().width():
            self.write(self._equations)
        super().resizeEvent(event)
