"""Edits that can multiply a model, such as a paste or a plate, and so may take a while."""

from PySide6.QtWidgets import QWidget

from pgmstudio.gui.session import Edit, Session
from pgmstudio.gui.waiting import awaited, progress
from pgmstudio.inference.derived import derived
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.watch import Watch


def long_edit(parent: QWidget, session: Session, text: str, edit: Edit) -> bool:
    """`Session.edit` with progress and Cancel. `edit` runs on another thread, away from widgets."""
    before = session.source

    def work(_watch: Watch) -> Document:
        derived(after := edit(before))
        return after

    if not session.takes_edits:
        return False
    with progress(parent, f"{text}…") as watch:
        try:
            with session.announcing():
                after = awaited(watch, work)
        except Error as error:
            if not isinstance(error, Cancelled):
                session.refused.emit(str(error))
            return False
        # A file that was being opened may have taken the document's place.
        return session.source is before and session.edit(text, lambda _before: after)
