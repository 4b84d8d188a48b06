"""The editor of a plate or a box."""

from PySide6.QtWidgets import QWidget

from pgmstudio.explain.text import factor_symbol, symbol
from pgmstudio.gui.canvas.commands import Commands
from pgmstudio.gui.widgets.basics import Label, button, column, framed, row, show_value, spin_box
from pgmstudio.gui.widgets.picker import Checklist
from pgmstudio.gui.widgets.segments import Segments
from pgmstudio.i18n import _
from pgmstudio.model.limits import MAX_VARIABLES


class FrameEditor(QWidget):
    def __init__(self, commands: Commands) -> None:
        super().__init__()
        self._commands, self._session, self._id = commands, commands.session, 0
        self.count = spin_box(_("Copies"), 1, MAX_VARIABLES, 1, lambda n: self._change(count=n))
        self.unroll = button(_("Unroll"), commands.toggle_plates)
        self._plate = framed(row(Label(_("Copies"), wrap=False), self.count, self.unroll))
        self.summary = Segments(
            _("Inner variables"),
            {False: _("Sum out"), True: _("Maximise out")},
            lambda chosen: self._change(maximises=chosen),
        )
        self.closing = button("", lambda: commands.toggle_box(self._id))
        self._box = framed(row(self.summary, self.closing))
        self.members = Checklist(_("Inside"), self._tick)
        self.setLayout(
            column(self._plate, self._box, Label(_("Inside it:"), "muted"), self.members, spacing=5)
        )

    def _change(self, **changes: object) -> None:
        if not self._commands.change_frame(self._id, **changes):
            self.show_frame(self._id)

    def _tick(self, id: int, _ticked: bool) -> None:
        self._change(members=self._session.source.frames[self._id].members ^ {id})

    def show_frame(self, id: int) -> None:
        source, self._id = self._session.source, id
        frame, model = source.frames[id], source.model
        self._plate.setVisible(bool(source.plates))
        self._box.setVisible(not source.plates)
        show_value(self.count, frame.count)
        self.unroll.setText(_("Fold") if source.style.unrolled else _("Unroll"))
        self.summary.show_choice(frame.maximises)
        self.closing.setText(_("Reopen") if frame.closed else _("Close the box"))
        if source.plates:
            titles = {key: symbol(variable) for key, variable in model.variable_by_id.items()}
        else:
            titles = {factor.id: factor_symbol(factor) for factor in model.factors}
        self.members.show_ticks(titles, frame.members)
