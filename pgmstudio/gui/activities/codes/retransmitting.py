"""Edits that send the word again, such as a click that flips a bit."""

from collections.abc import Callable

from pgmstudio.gui.canvas.tools.base import Pointer
from pgmstudio.gui.session import Session
from pgmstudio.i18n import _
from pgmstudio.inference.codes.reception import decoding_by, sending, transmission_of
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Error
from pgmstudio.model.watch import Watch


def retransmit(session: Session, text: str, change: Callable[[Transmission], Transmission]) -> bool:
    def edit(source: Document, _watch: Watch) -> Document:
        after = sending(source, change(transmission_of(source)))
        _remembered = transmission_of(after).sent  # A long word is slow to encode.
        return after

    return session.long_edit(text, edit)


def change_decoder(session: Session, name: str, iterations: int) -> None:
    session.long_edit(_("Change the decoder"), lambda d, _watch: decoding_by(d, name, iterations))


def flip(session: Session, place: int) -> None:
    session.finishing_input.emit()
    retransmit(session, _("Flip a bit"), lambda before: before.flipping(place))


def flip_at(session: Session, pointer: Pointer) -> bool:
    """With Ctrl or Shift, a click selects as usual."""
    try:
        bits = range(transmission_of(session.source).code.length)
    except Error:
        return False
    if pointer.node is None or pointer.node.key not in bits or pointer.control or pointer.shift:
        return False
    flip(session, pointer.node.key)
    return True
