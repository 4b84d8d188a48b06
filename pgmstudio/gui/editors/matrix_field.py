"""A vector or a matrix, typed or pasted whole, so that it is never judged half changed."""

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtWidgets import QApplication

from pgmstudio.formats.typed.arrays import array_text, read_array, read_vector
from pgmstudio.gui.editors.typed_field import TypedField
from pgmstudio.gui.session import Edit, Session
from pgmstudio.gui.waiting import waited_for
from pgmstudio.gui.widgets.basics import tooltip
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.table import Floats

_MOST_WRITTEN = 2500


def _shape_of(numbers: ArrayLike) -> tuple[int, ...]:
    """Without making an array of a model's matrix, which is a tuple of rows."""
    if isinstance(numbers, tuple) and numbers:
        return len(numbers), *np.shape(numbers[0])
    return np.shape(numbers)


class MatrixField(TypedField):
    """A matrix too large to read here is left out, and is only copied or replaced."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name)
        self._numbers: ArrayLike = ()
        self._shape: tuple[int, ...] = (0,)
        self._change: Callable[[Document, Floats], Document] = lambda source, _numbers: source
        self._erase: Edit | None = None
        self._length = 0
        self.lines.setToolTip(
            tooltip(_("Type or paste numbers. Spaces part them; a semicolon begins a new row."))
        )

    def show_numbers(
        self,
        numbers: ArrayLike,
        change: Callable[[Document, Floats], Document],
        erase: Edit | None = None,
        length: int = 0,
    ) -> None:
        """`change` gets a vector if a vector is shown, else a matrix, and may raise an `Error`.

        With `erase` the field may be left empty; `length` is then that of the vector wanted.
        """
        self._numbers, self._change, self._erase = numbers, change, erase
        self._shape = _shape_of(numbers)
        self._length = length or self._shape[0]
        left_out = _("{rows} × {columns}: copy or paste")
        self.lines.setPlaceholderText(
            left_out.format(rows=self._shape[0], columns=self._shape[-1]) * self._is_large
        )
        self.revert()

    @property
    def _is_large(self) -> bool:
        return math.prod(self._shape) > _MOST_WRITTEN

    def shown_text(self) -> str:
        return "" if self._is_large else array_text(self._numbers)

    def give_copy(self) -> bool:
        if not self._is_large or self.lines.toPlainText():
            return False
        numbers = self._numbers
        with suppress(Cancelled):
            text = waited_for(self, _("Copying…"), lambda _watch: array_text(numbers))
            QApplication.clipboard().setText(text)
        return True

    def take_paste(self, text: str) -> bool:
        if not self._is_large:
            return False
        change = self._change
        self.revert()
        self.session.long_edit(
            self.change_title, lambda source, watch: change(source, read_array(text, watch=watch))
        )
        return True

    def lacks_rows(self) -> bool:
        """Whether a matrix is being typed row by row, and is still shorter than the last."""
        text = self.lines.toPlainText()
        begun = bool(text.rpartition("\n")[2].strip()) and not set(text) & set(";[(")
        return len(self._shape) == 2 and begun and self.lines.blockCount() < self._shape[0]

    def edited(self, text: str) -> Document:
        source, is_vector = self.session.source, len(self._shape) == 1
        if self._is_large and not text.strip():
            return source
        if self._erase and not text.strip():
            return self._erase(source)
        numbers = read_vector(text, self._length) if is_vector else read_array(text)
        return self._change(source, numbers)
