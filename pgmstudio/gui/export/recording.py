"""A run, recorded by stepping the window through it, so that exports show what it shows."""

import base64
import html
import re
import time
from collections import defaultdict
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QCoreApplication, QEventLoop, QRectF, QSize
from PySide6.QtGui import QImage, QPainter

from pgmstudio.explain.charts import Chart
from pgmstudio.explain.text import Tone
from pgmstudio.gui.activities.activity import ShownRun
from pgmstudio.gui.canvas.stage import Stage
from pgmstudio.gui.export.devices import Page, as_png
from pgmstudio.gui.export.picture import Shot
from pgmstudio.gui.freeing import let_go_later
from pgmstudio.gui.theme import Theme
from pgmstudio.gui.waiting import awaited
from pgmstudio.gui.widgets.basics import html_element
from pgmstudio.gui.widgets.charting import Drawn, Look, drawn, fingerprint
from pgmstudio.gui.widgets.equations import equations_html
from pgmstudio.gui.widgets.explanation import ExplanationView
from pgmstudio.gui.widgets.grid import Cell, Grid
from pgmstudio.gui.widgets.trellis import TrellisView
from pgmstudio.gui.widgets.trellis_painting import TrellisPicture
from pgmstudio.i18n import _, ngettext
from pgmstudio.model.errors import Error, TooLarge
from pgmstudio.model.watch import Watch

MOST_STEPS = 1000
_MOST_ROWS = 16
_MOST_CHARTED_STEPS = 100
_CHART_WIDTH = 440
_POLL_SECONDS = 0.005
_Space = tuple[object, ...]


class Slide(NamedTuple):
    """`words` is HTML that both browsers and Qt can lay out."""

    picture: Page
    words: str
    place: str


class Run(NamedTuple):
    title: str
    theme: Theme
    slides: list[Slide]


def _table(grid: Grid, theme: Theme, focus: int | None = None) -> str:
    """A long table is cut to its first rows, or to those around `focus`."""
    if grid.isHidden():
        return ""

    def markup(cell: Cell) -> str:
        style = f"color:{theme.tones[cell.tone].name()};background:{cell.behind(theme).name()}"
        tag, align = "th" if cell.bold else "td", "left" if cell.left else "center"
        return f'<{tag} align="{align}" style="{style}">{html.escape(cell.text)}</{tag}>'

    sheet = grid.sheet
    first = max(0, min((focus or 0) - _MOST_ROWS // 2, sheet.rows - _MOST_ROWS))
    shown = range(sheet.rows)[first : first + _MOST_ROWS]
    lines = [[sheet.cell(row, column) for column in range(len(sheet.headings))] for row in shown]
    if not grid.horizontalHeader().isHidden():
        lines.insert(0, [cell._replace(bold=True, label=True) for cell in sheet.headings])
    rows = "".join(f"<tr>{''.join(map(markup, line))}</tr>" for line in lines)
    rest = sheet.rows - len(shown)
    note = ngettext("{count} more row is not shown.", "{count} more rows are not shown.", rest)
    return f'<table width="100%">{rows}</table>' + html_element(
        note.format(count=rest) * bool(rest)
    )


def _image(image: QImage, name: str) -> str:
    source = f"data:image/png;base64,{base64.b64encode(as_png(image)).decode()}"
    return f'<p><img src="{source}" width="{_CHART_WIDTH}" alt="{html.escape(name)}"></p>'


def _trellis(view: TrellisView, theme: Theme) -> str:
    if view.trellis is None:
        return ""
    image = TrellisPicture(view.trellis, _CHART_WIDTH, 15).image(theme)
    return _image(image, _("Trellis")) + html_element(view.trellis.key)


class _Charts:
    """A run's charts mostly differ only in their cursors, so each is drawn once."""

    def __init__(self, theme: Theme, watch: Watch) -> None:
        self._theme, self._watch = theme, watch
        self._drawn: dict[bytes, Drawn] = {}

    def markup(self, chart: Chart) -> str:
        key, size = fingerprint(chart), QSize(_CHART_WIDTH, chart.height)
        if key not in self._drawn:
            look = Look(size, 2, self._theme, 15)
            self._drawn[key] = awaited(self._watch, partial(drawn, chart, look))
        picture = self._drawn[key]
        image = picture.image.copy()
        if chart.cursor is not None:
            with QPainter(image) as painter:
                painter.fillRect(picture.cursor_at(chart.cursor), self._theme.ink)
        return _image(image, ", ".join(series.name for series in chart.series))


def _words(view: ExplanationView, theme: Theme, charts: _Charts | None) -> str:
    explanation = view.shown
    formula = re.sub(r' href="\d+"', "", view.formula.text())
    parts = [
        html_element(explanation.title, "h2"),
        html_element(explanation.sentence),
        f'<p class="formula">{formula}</p>' * bool(explanation.formula),
        html_element(explanation.key),
        _table(view.rows, theme),
        _table(view.results, theme),
        html_element(explanation.closing, "h3"),
    ]
    shown = zip(explanation.sections, view.sections.parts, view.sections.trellises, strict=False)
    for section, (*_labels, grid), trellis in shown:
        focus = section.listing.focus if section.listing else None
        parts += [html_element(section.heading, "h3"), html_element(section.text)]
        parts.append(equations_html(section.equations, theme, view.fontMetrics(), _CHART_WIDTH))
        parts += [_trellis(trellis, theme) if charts else "", _table(grid, theme, focus)]
        if charts and section.chart:
            parts.append(charts.markup(section.chart))
    return "".join(parts)


def words_style(theme: Theme) -> str:
    return (
        f"h2, h3, p {{color: {theme.ink.name()}; margin: 0 0 10px 0; white-space: pre-wrap}}"
        "h2 {font-size: 24px} h3 {font-size: 17px} .formula {font-size: 20px}"
        "table {border-collapse: collapse; margin: 8px 0 12px 0}"
        f"td, th {{border: 1px solid {theme.line.name()}; padding: 2px 7px; font-size: 15px}}"
        f".place {{color: {theme.tones[Tone.MUTED].name()}; font-size: 14px}}"
    )


def _go_to(run: ShownRun, position: int, watch: Watch) -> None:
    """A slow step is shown only once a worker has worked it out."""
    run.player.seek(position)
    while run.player.is_behind():
        time.sleep(_POLL_SECONDS)
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        watch.check()
    if run.player.position != position or not run.view.isEnabled():
        raise Error(_("Step {number} could not be worked out.").format(number=position))


def record(run: ShownRun, stage: Stage, positions: range, title: str, watch: Watch) -> Run:
    """The player is put back where it was."""
    player, last = run.player, run.player.length
    if len(positions) - 1 > MOST_STEPS:
        message = _("The run has {count} steps and a file takes {most}; use --first and --last.")
        raise TooLarge(message.format(count=last, most=MOST_STEPS))
    was_at, was_on = player.position, run.tabs.choice
    theme = Shot.of(stage).brush.theme
    charts = _Charts(theme, watch)
    taken: list[tuple[Shot, _Space, str, str]] = []
    # Steps in the same coordinates share one frame, so that nothing jumps between them.
    frames: dict[_Space, QRectF] = defaultdict(QRectF)
    try:
        run.tabs.choose("step")
        for position in positions:
            watch.check(len(taken) / len(positions))
            _go_to(run, position, watch)
            shot = Shot.of(stage)
            # A strip of time slices has a frame for each part of it that is shown.
            space = (shot.figure.diagram.space, shot.across)
            frames[space] = frames[space].united(shot.area())
            watch.check()
            place = _("Step {number} of {count}").format(number=position, count=last)
            charted = len(positions) <= _MOST_CHARTED_STEPS or position == positions[-1]
            words = _words(run.view, theme, charts if charted else None)
            taken.append((shot, space, words, place))
    finally:
        player.seek(was_at)
        run.tabs.choose(was_on)
        let_go_later(stage, taken)
    slides = [Slide(shot.page(frames[space]), words, place) for shot, space, words, place in taken]
    return Run(f"{title} · {run.title}", theme, slides)
