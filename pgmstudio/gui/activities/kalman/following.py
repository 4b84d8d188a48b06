"""Which documents these topics serve, and moving the drawn stretch."""

from dataclasses import replace

from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.inference.templates import refilled
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.state_space import Estimation


def template_in(source: Document) -> Estimation:
    if not isinstance(source.template, Estimation):
        raise ModelError(_("This graph no longer follows its template."))
    return source.template


def question_in(source: Document) -> Estimation:
    """The template, provided that it says all that is known."""
    if source.findings:
        raise ModelError(
            _(
                "The filter uses only the template's measurements, and the graph has findings of "
                "its own. Clear the evidence, or choose the other topic above."
            )
        )
    return template_in(source)


def draw_from(session: Session, first: int) -> None:
    """Like scrolling, this changes no answer and is no step to undo."""
    template = question_in(session.source)
    if (moved := replace(template, first=first)).first != template.first:
        session.swap(refilled(session.source, moved))
