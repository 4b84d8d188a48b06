"""The bar on the canvas that scrolls through unrolled time slices."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QFrame, QScrollBar, QSpinBox

from pgmstudio.gui.canvas.canvas import Canvas
from pgmstudio.gui.canvas.overlays import legend_width
from pgmstudio.gui.widgets.basics import Label, column, row, show_value
from pgmstudio.i18n import _

_STOPS_A_SLICE = 32
_SHARE_OF_WIDTH = 0.56


class SliceBar(QFrame):
    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.number = QSpinBox(minimum=1, prefix=_("Slice") + " ")
        self.number.setAccessibleName(_("Go to slice"))
        self.number.setKeyboardTracking(False)
        self.number.setGroupSeparatorShown(True)
        self.number.valueChanged.connect(lambda number: self._go_to(number - 1))
        self.bar = QScrollBar(Qt.Orientation.Horizontal)
        self.bar.setSingleStep(_STOPS_A_SLICE)
        self.bar.setObjectName("time")
        self.bar.setAccessibleName(_("Time"))
        self.bar.valueChanged.connect(lambda stop: self._go_to(stop / _STOPS_A_SLICE))
        self.note, self._asked = Label(role="hint", wrap=False), False
        controls = row(self.number, self.bar)
        controls.setStretch(1, 1)
        self.setLayout(column(self.note, controls, spacing=2))
        for signal in (canvas.looked, canvas.rebuilt, canvas.marked):
            signal.connect(self._follow)
        canvas.resized.connect(self._follow)
        self.hide()

    def _go_to(self, time: float) -> None:
        self._asked = True
        self._canvas.show_slice(time)
        self._asked = False
        self._show_place(time)

    def _show_place(self, time: float) -> None:
        show_value(self.number, round(time + 1))
        show_value(self.bar, round(time * _STOPS_A_SLICE))

    def _follow(self) -> None:
        canvas, reel = self._canvas, self._canvas.reel
        self.setVisible(reel.strip is not None and (reel.scrolls or self._in_part()))
        if reel.strip is None:
            return
        length, derived = reel.strip.length, canvas.session.derived_slices
        note = _("These answers cover slices {first:,} to {last:,} only.")
        self.note.say(note.format(first=derived.start + 1, last=derived.stop) * self._in_part())
        for each, most in ((self.number, length), (self.bar, (length - 1) * _STOPS_A_SLICE)):
            with QSignalBlocker(each):
                each.setMaximum(most)
            each.setVisible(reel.scrolls)
        self.bar.setPageStep(max(len(reel.in_view()) - 1, 1) * _STOPS_A_SLICE)
        if not self._asked and reel.offset_to(self.number.value() - 1).manhattanLength() > 1:
            self._show_place(reel.place)
        height = self.sizeHint().height()
        legend = legend_width(canvas.marks.legend, canvas.preferences.choices.type_size)
        width = round(min(canvas.width() * _SHARE_OF_WIDTH, canvas.width() - legend - 12))
        width = max(width, self.minimumSizeHint().width())
        self.setGeometry(12, canvas.height() - height - 6, width, height)

    def _in_part(self) -> bool:
        strip, derived = self._canvas.reel.strip, self._canvas.session.derived_slices
        long = strip is not None and len(derived) < strip.length
        return long and not self._canvas.marks.of_sequence
