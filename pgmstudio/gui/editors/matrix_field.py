"""A vector or a matrix, typed or pasted whole, so that it is never judged half changed."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.formats.typed.arrays import array_text, read_array, read_vector
from pgmstudio.gui.editors.typed_field import TypedField
from pgmstudio.gui.session import Edit, Session
from pgmstudio.gui.widgets.basics import tooltip
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.table import Floats


class MatrixField(TypedField):
    def __init__(self, session: Session, name: str) -> None:
        super().__init__(session, name)
        self._numbers: Floats = np.empty(0)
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
        self._numbers, self._change, self._erase = np.asarray(numbers, float), change, erase
        self._length = length or len(self._numbers)
        self.revert()

    def shown_text(self) -> str:
        return array_text(self._numbers)

    def lacks_rows(self) -> bool:
        """Whether a matrix is being typed row by row, and is still shorter than the last."""
        text = self.lines.toPlainText()
        begun = bool(text.rpartition("\n")[2].strip()) and not set(text) & set(";[(")
        return self._numbers.ndim == 2 and begun and self.lines.blockCount() < len(self._numbers)

    def edited(self, text: str) -> Document:
        source, shown = self.session.source, self._numbers
        if self._erase and not text.strip():
            return self._erase(source)
        numbers = read_vector(text, self._length) if shown.ndim == 1 else read_array(text)
        return self._change(source, numbers)
