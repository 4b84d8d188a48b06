"""The error rate against noise, simulated one point at a time."""

from PySide6.QtWidgets import QProgressBar, QWidget

from pgmstudio.explain.codes.curves import curve_sections
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.preferences import Preferences
from pgmstudio.gui.widgets.basics import Label, button, column, row
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.gui.widgets.sections import Sections
from pgmstudio.i18n import _
from pgmstudio.inference.codes.channels import CHANNELS
from pgmstudio.inference.codes.error_rates import USUAL_BITS, ErrorRate, error_rates_at, is_clear
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.model.errors import Cancelled, Error

_EFFORTS = (USUAL_BITS // 10, USUAL_BITS, USUAL_BITS * 10, USUAL_BITS * 100)
_SEED = 1


class Curve(QWidget):
    """It is forgotten when the code, the channel or the decoder changes."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.job = Job(self, _("Simulating…"))
        self.rows: list[list[ErrorRate]] = []
        self._subject: object = None
        self.run = button(_("Simulate"), self._toggle, role="primary")
        self.effort: Picker[int] = Picker(
            _("Most bits for each point"), lambda _bits: self._forget()
        )
        titles = {n: _("up to {count:,} bits a point").format(count=n) for n in _EFFORTS}
        self.effort.show_pick(titles, USUAL_BITS)
        self.progress = QProgressBar(textVisible=False)
        self.progress.setAccessibleName(_("Points simulated"))
        self.sections, self._note = Sections(preferences), Label(role="hint")
        controls = row(self.run, self.effort, self.progress)
        controls.setStretch(1, 1)
        self.setLayout(column(controls, self._note, self.sections))

    def show_transmission(self, shown: Transmission) -> None:
        subject = (shown.code, shown.channel, shown.chosen_decoder)
        if subject != self._subject:
            self._subject, self._code, self._channel = (
                subject,
                shown.code,
                CHANNELS.get(shown.channel),
            )
            self._decoders = shown.code.compared(shown.chosen_decoder)
            self._forget()

    def _forget(self) -> None:
        self.job.drop()
        self.rows = []
        self._show(_("Simulate sends random messages at each level of noise, and counts errors."))

    def _show(self, note: str = "") -> None:
        channel, busy = self._channel, self.job.busy
        self.run.setEnabled(channel is not None)
        self.run.setText(_("Stop") if busy else _("Simulate"))
        self.progress.setVisible(busy)
        self._note.say(note if channel else _("Choose a channel that has a level of noise."))
        self.sections.show_sections(
            curve_sections(self._code, channel, self._decoders, self.rows) if channel else []
        )

    def _toggle(self) -> None:
        if self.job.busy:
            self.job.cancel()
        else:
            self.rows = []
            self._go_on()

    def _go_on(self) -> None:
        code, channel, decoders, rows = self._code, self._channel, self._decoders, self.rows
        if channel and len(rows) < len(channel.sweep) and not is_clear(rows):
            noise, bits = channel.sweep[len(rows)], _EFFORTS[self.effort.currentIndex()]
            self.progress.setRange(0, len(channel.sweep))
            self.progress.setValue(len(rows))
            self.job.start(
                lambda watch: error_rates_at(code, channel, noise, decoders, bits, _SEED, watch),
                self._take,
            )
        self._show()

    def _take(self, outcome: list[ErrorRate] | Error) -> None:
        if isinstance(outcome, Error):
            self._show(_("Stopped early.") if isinstance(outcome, Cancelled) else str(outcome))
        else:
            self.rows.append(outcome)
            self._go_on()
