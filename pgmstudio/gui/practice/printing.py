"""Worksheets and their worked solutions, as PDF."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from PySide6.QtCore import QSizeF
from PySide6.QtWidgets import QApplication

from pgmstudio.explain.listing import Section
from pgmstudio.explain.practice.checking import answers
from pgmstudio.explain.practice.exercise import Blank
from pgmstudio.explain.practice.questions import Question, Variant
from pgmstudio.formats.atomic import write_atomically
from pgmstudio.gui.export import devices
from pgmstudio.gui.export.devices import Page
from pgmstudio.gui.practice.blocks import (
    GAP,
    arranged,
    fitted,
    in_rows,
    paragraph,
    poured,
    table,
    text_block,
)
from pgmstudio.gui.practice.drawing import graph_page
from pgmstudio.gui.theme import PAPER
from pgmstudio.gui.waiting import awaited
from pgmstudio.i18n import _
from pgmstudio.model.watch import UNWATCHED, Watch

_A4 = QSizeF(794, 1123)
_MARGIN = 60
_ROOM = QSizeF(_A4.width() - 2 * _MARGIN, _A4.height() - 2 * _MARGIN - 16)
_GRAPH = QSizeF(300, 290)
_GRAPH_ZOOM = 0.62
_LINE = "_" * 14


def _markup(section: Section) -> str:
    listing = table(section.listing) if section.listing else ""
    return paragraph(section.heading, "strong") + paragraph(section.text) + listing


def _section(section: Section) -> Page:
    return text_block(_markup(section), _ROOM.width())


def _blank(blank: Blank, answer: str | None) -> str:
    if answer is not None:
        said = blank.options[int(answer)] if blank.options else answer
        return paragraph(f"{blank.name}:  {said}", "strong")
    space = "  /  ".join(blank.options) or _LINE
    return f'<div style="margin-top: 9px">{paragraph(f"{blank.name}:   {space}")}</div>'


def _question(number: int, question: Question, same_tables: int | None, solved: bool) -> list[Page]:
    exercise = question.exercise
    filled = answers(exercise) if solved else [None] * len(exercise.blanks)
    reference = _("Use the tables of question {number}.") if same_tables else ""
    markup = [
        paragraph(f"{number}. {question.title}", "heading"),
        paragraph(question.text),
        paragraph(f"{question.note} {reference.format(number=same_tables)}".strip(), "note"),
        *(paragraph(section.text) for section in exercise.given),
        *map(_blank, exercise.blanks, filled),
    ]
    solution = question.solution if solved else ()
    if solution and not question.tables:
        markup, solution = [*markup, "<hr>", *map(_markup, solution)], ()
    graph = fitted(graph_page(question.part, PAPER), _GRAPH, _GRAPH_ZOOM)
    left = _ROOM.width() - graph.size.width()
    top = arranged([(0, 0, text_block("".join(markup), left - GAP)), (left, 0, graph)])
    tables = in_rows(map(_section, () if same_tables else question.tables), _ROOM.width())
    return [top, *tables, *map(_section, solution)]


def _pages(title: str, variant: Variant, solved: bool, watch: Watch) -> Iterator[Page]:
    name = _("Variant {seed}").format(seed=variant.seed)
    under = _("Worked solutions") if solved else _("Name:") + " " + _LINE * 3
    heading = paragraph(title, "title") + paragraph(f"{name}        {under}")
    groups, questions = [], variant.questions
    for place, question in enumerate(watch.over(questions)):
        same = (
            number
            for number, earlier in enumerate(questions[:place], 1)
            if earlier.tables and question.tables and earlier.part.factors == question.part.factors
        )
        groups.append(_question(place + 1, question, next(same, None), solved))
    groups[0].insert(0, text_block(heading, _ROOM.width()))
    pages = poured(groups, _ROOM, spacing=14)
    for number, page in enumerate(pages, 1):
        place_text = _("page {number} of {count}").format(number=number, count=len(pages))
        foot = text_block(paragraph(f"{name}, {place_text}", "note"), _ROOM.width())
        yield arranged([(_MARGIN, _MARGIN, page), (_MARGIN, _A4.height() - _MARGIN, foot)], _A4)


def write_sheets(
    path: Path, title: str, variants: Iterable[Variant], solved: bool, watch: Watch = UNWATCHED
) -> list[str]:
    """Each variant begins a page. Returns what had to be left out, and why."""
    if QApplication.instance() is None:
        QApplication(["pgmstudio"])
    omitted: dict[str, None] = {}

    def pages() -> Iterator[Page]:
        for variant in variants:
            omitted.update(dict.fromkeys(variant.omitted))
            for page in _pages(title, variant, solved, watch):
                yield page._replace(watch=watch)

    data = devices.pdf(watch.over(pages()))
    awaited(watch, lambda _watch: write_atomically(path, data), writes=True)
    return list(omitted)
