"""The message and the noise, and the words that were sent, received and decoded."""

import re
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from pgmstudio.explain.codes.reception import damage, verdict
from pgmstudio.formats.typed.cells import read_cells
from pgmstudio.formats.typed.numbers import narrowed, read_number
from pgmstudio.gui.activities.codes.choosing import LONGEST_TEXT
from pgmstudio.gui.activities.codes.retransmitting import flip, retransmit
from pgmstudio.gui.editors.fields import Field
from pgmstudio.gui.editors.number_boxes import MOST_IN_A_BOX
from pgmstudio.gui.studio import Studio
from pgmstudio.gui.widgets.basics import (
    Label,
    button,
    column,
    form,
    framed,
    row,
    show_value,
    spin_box,
)
from pgmstudio.gui.widgets.bits import Word
from pgmstudio.i18n import _
from pgmstudio.inference.codes.channels import CHANNELS, TYPED
from pgmstudio.inference.codes.code import decide, spelled
from pgmstudio.inference.codes.reception import Reception, awaits_sending
from pgmstudio.inference.codes.transmission import Transmission, ratios_in
from pgmstudio.model.errors import ImpossibleEvidence


class Sending(QWidget):
    def __init__(self, studio: Studio) -> None:
        super().__init__()
        self._session = session = studio.session
        self.message, self.noise, self.likelihoods = (
            Field(session, name) for name in (_("Message"), _("Noise"), _("Likelihoods of 1"))
        )
        for field in (self.message, self.likelihoods):
            field.setMaxLength(LONGEST_TEXT)
        self.seed = spin_box(_("Noise's seed"), -1, MOST_IN_A_BOX, -1, self._use_seed)
        self.seed.setSpecialValueText(_("no noise"))
        self.seed.setPrefix(_("seed") + " ")
        self.seed.setMinimumWidth(96)
        self._noise_title = Label(" ", wrap=False)
        self._noise = framed(row(self._noise_title, self.noise, self.seed))
        self._form = form(
            {
                _("Message"): row(self.message, button(_("Random"), self._invent_message)),
                _("Likelihoods of 1"): self.likelihoods,
            }
        )
        self._form.addRow(self._noise)
        self._buttons = framed(
            row(
                button(_("Send with new noise"), lambda: self._send_again(noisy=True)),
                button(_("Send without noise"), lambda: self._send_again(noisy=False)),
            )
        )
        self.sent = Word(studio.preferences, _("Sent"))
        self.received = Word(studio.preferences, _("Received"), lambda place: flip(session, place))
        self.decoded = Word(studio.preferences, _("Decoded"))
        self.success, self.failure = Label(role="done"), Label(role="fault")
        self.verdict = framed(column(self.success, self.failure, spacing=0))
        """Its owner places it, where long words cannot push it out of sight."""
        self.outcome = (self.success, self.failure, self.decoded)
        words = (self.sent, self.received, self.decoded)
        self.setLayout(column(self._form, self._buttons, *words, spacing=4))

    def show_transmission(self, shown: Transmission) -> None:
        """What was decoded is greyed until `show_reception`."""
        typed = shown.channel == TYPED
        self.message.show_text(spelled(shown.message_bits), self._take_message)
        self._form.setRowVisible(self.likelihoods, typed)
        self._form.setRowVisible(self._noise, not typed)
        self._buttons.setHidden(typed)
        self.likelihoods.show_text(
            " ".join(f"{v:.15g}" for v in shown.likelihoods), self._take_typed
        )
        if not typed:
            self._noise_title.setText(_(CHANNELS[shown.channel].noise_title))
            self.noise.show_text(f"{shown.noise:g}", self._take_noise)
            show_value(self.seed, -1 if shown.seed is None else shown.seed)
        self.sent.show_bits(shown.sent, shown.sent)
        try:
            received = decide(ratios_in(self._session.source.findings, shown.code.length))
        except ImpossibleEvidence:
            self.received.hide()
        else:
            hint = _("click to erase") if shown.channel == "erasure" else _("click to flip")
            counts = damage(received, shown.sent, _("{count} erased"))
            self.received.show_bits(received, shown.sent, f"{counts} · {hint}")
            self.received.setHidden(awaits_sending(self._session.source))
        for part in self.outcome:
            part.setEnabled(False)

    def show_reception(self, reception: Reception | None) -> None:
        for part in self.outcome:
            part.setEnabled(True)
            part.setVisible(reception is not None)
        if reception:
            word, sent = reception.word, reception.transmission.sent
            self.decoded.show_bits(word, sent, damage(word, sent, _("{count} undecided")))
            text, recovered = verdict(reception)
            self.success.say(text if recovered else "")
            self.failure.say("" if recovered else text)

    def _set(self, text: str, change: Callable[[Transmission], Transmission]) -> bool:
        return retransmit(self._session, text, change)

    def _take_message(self, text: str) -> bool:
        bits = re.sub(r"[\s,]", "", narrowed(text))
        return self._set(_("Change the message"), lambda t: replace(t, message=bits))

    def _invent_message(self) -> None:
        self._set(_("Change the message"), Transmission.with_another_message)

    def _take_noise(self, text: str) -> bool:
        return self._set(_("Change the noise"), lambda t: replace(t, noise=read_number(text)))

    def _take_typed(self, text: str) -> bool:
        def change(before: Transmission) -> Transmission:
            rows = read_cells(narrowed(text).strip("()[]"), before.code.length)
            return replace(before, likelihoods=tuple(read_number(c) for row in rows for c in row))

        return self._set(_("Change the likelihoods"), change)

    def _send_again(self, noisy: bool) -> None:
        self._use_seed(self.seed.value() + 1 if noisy else -1)

    def _use_seed(self, seed: int) -> None:
        chosen = None if seed < 0 else seed % (MOST_IN_A_BOX + 1)
        self._set(_("Send again"), lambda t: replace(t, seed=chosen, flips=()))
