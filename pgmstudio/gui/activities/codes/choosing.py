"""Choosing the code, the channel and the decoder."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from pgmstudio.gui.activities.codes.retransmitting import change_decoder, retransmit
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.jobs import Job
from pgmstudio.gui.session import Session
from pgmstudio.gui.widgets.basics import Label, column, form, framed, row, show_value, spin_box
from pgmstudio.gui.widgets.picker import Picker
from pgmstudio.i18n import _, pgettext
from pgmstudio.inference.codes.channels import CHANNELS, TYPED
from pgmstudio.inference.codes.code import MAX_ITERATIONS, Family
from pgmstudio.inference.codes.families import FAMILIES, Settings
from pgmstudio.inference.codes.reception import transmission_of
from pgmstudio.inference.codes.transmission import Transmission, build
from pgmstudio.model.errors import Cancelled, Error
from pgmstudio.model.watch import Watch

LONGEST_TEXT = 2**24
_NARROWEST = 58


class _Settings(QWidget):
    """One family's. Numbers go two to a row."""

    def __init__(
        self, session: Session, family: Family, on_choice: Callable[[str, int | str], bool]
    ) -> None:
        super().__init__()
        self._on_choice, grid, place = on_choice, QGridLayout(self), 0
        grid.setContentsMargins(0, 0, 0, 0)
        self.fields: dict[str, Field | QSpinBox] = {}
        for name, setting in family.settings.items():
            title, wide = _(setting.title), isinstance(setting.usual, str)
            field: Field | QSpinBox
            if wide:
                field = Field(session, title)
                field.setMaxLength(LONGEST_TEXT)
                field.setPlaceholderText(setting.hint and _(setting.hint))
                field.setToolTip(field.placeholderText())
            else:
                least, most = setting.least, setting.most
                field = spin_box(title, least, most, least, partial(on_choice, name))
                field.setMinimumWidth(_NARROWEST)
            line, side = divmod(place + wide * (place % 2), 2)
            grid.addWidget(Label(title, "muted", wrap=False), line, 2 * side)
            grid.addWidget(field, line, 2 * side + 1, 1, 3 if wide else 1)
            grid.setColumnStretch(2 * side + 1, 1)
            self.fields[name], place = field, 2 * line + side + 1 + wide

    def show_settings(self, settings: Settings) -> None:
        for name, value in settings:
            field = self.fields[name]
            if isinstance(field, Field):
                field.show_text(str(value), partial(self._on_choice, name))
            else:
                show_value(field, int(value))


class Choices(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job = Job(self, _("Building the code…"))
        self.family: Picker[str] = Picker(_("Code"), self._use_family)
        self.settings = {key: _Settings(session, f, self._set) for key, f in FAMILIES.items()}
        self.channel: Picker[str] = Picker(_("Channel"), self._use_channel)
        self.decoder: Picker[str] = Picker(_("Decoder"), lambda key: self._decode(decoder=key))
        self.iterations = spin_box(
            _("Iterations allowed"),
            1,
            MAX_ITERATIONS,
            1,
            lambda count: self._decode(iterations=count),
        )
        self.iterations.setSuffix(" " + pgettext("after a number", "iterations"))
        self._settings = framed(column(*self.settings.values(), spacing=0))
        decoding = row(self.decoder, self.iterations)
        decoding.setStretch(0, 1)
        self._form = form(
            {_("Code"): self.family, _("Channel"): self.channel, _("Decoder"): decoding}
        )
        self._form.insertRow(1, self._settings)
        self.setLayout(self._form)
        session.changed.connect(self._job.drop)

    def show_transmission(self, shown: Transmission) -> None:
        self._shown = shown
        self.family.show_pick({key: _(f.title) for key, f in FAMILIES.items()}, shown.family)
        for key, each in self.settings.items():
            each.setVisible(key == shown.family)
        self.settings[shown.family].show_settings(shown.settings)
        self._form.setRowVisible(self._settings, bool(shown.settings))
        channels = {key: _(channel.title) for key, channel in CHANNELS.items()}
        self.channel.show_pick(channels | {TYPED: _("Typed likelihoods")}, shown.channel)
        methods, decoder = shown.code.decoders, shown.chosen_decoder
        self.decoder.show_pick({key: _(m.title) for key, m in methods.items()}, decoder.name)
        self.iterations.setVisible(methods[decoder.name].iterates)
        show_value(self.iterations, decoder.iterations)

    def _use_family(self, family: str) -> None:
        if family != self._shown.family or self._job.busy:
            self._build(family, ())

    def _use_channel(self, channel: str) -> None:
        if channel != self._shown.channel:
            self._change(_("Change the channel"), lambda before: before.over(channel))

    def _change(self, text: str, change: Callable[[Transmission], Transmission]) -> None:
        if not retransmit(self._session, text, change):
            self.show_transmission(self._shown)

    def _decode(self, decoder: str = "", iterations: int = 0) -> None:
        change_decoder(self._session, decoder, iterations)

    def _set(self, name: str, value: int | str) -> bool:
        """Settings that are still being built on are kept, so that two quick edits both count."""
        shown = self._shown.family, self._shown.settings
        family, settings = self._wanted if self._job.busy else shown
        self._build(family, tuple((dict(settings) | {name: value}).items()))
        return True

    def _build(self, family: str, settings: Settings) -> None:
        """A long code takes seconds, so it is made on another thread; the edit finds it cached."""
        before, self._wanted = transmission_of(self._session.source), (family, settings)

        def work(watch: Watch) -> Transmission:
            after = before.with_code(family, settings)
            build(after)
            return after

        def deliver(outcome: Transmission | Error) -> None:
            if isinstance(outcome, Transmission):
                self._change(_("Change the code"), lambda _before: outcome)
                return
            if not isinstance(outcome, Cancelled):
                self._session.refused.emit(str(outcome))
            self.show_transmission(self._shown)

        self._job.start(work, deliver)
