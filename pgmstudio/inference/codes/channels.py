"""Channels. What arrives is a signal: +1 for a clear 0, -1 for a clear 1, and 0 for an erasure."""

import math
from abc import ABC, abstractmethod

import numpy as np

from pgmstudio.i18n import N_, _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats


class Channel(ABC):
    """`noise` is the channel's one number, and `rate` the code's."""

    title: str
    noise_title: str
    noise_symbol: str
    usual: float
    least: float
    most: float
    sweep: tuple[float, ...]
    """The levels of noise for a curve, worst first."""

    def check(self, noise: float) -> None:
        if not self.least <= noise <= self.most:
            message = _("{name} must be from {least:g} to {most:g}.")
            raise ModelError(
                message.format(name=_(self.noise_title), least=self.least, most=self.most)
            )

    @abstractmethod
    def disturb(
        self, signal: Floats, noise: float, rate: float, random: "np.random.Generator"
    ) -> Floats: ...

    @abstractmethod
    def ratios(self, signal: Floats, noise: float, rate: float) -> Floats: ...

    @abstractmethod
    def uncoded(self, noise: float) -> float:
        """The bit error rate with no code."""

    def flipped(self, signal: Floats, clean: Floats) -> Floats:
        """What a click makes of a signal."""
        return -signal


class Symmetric(Channel):
    title, noise_title, noise_symbol = N_("Binary symmetric"), N_("Flip probability"), "p"
    usual, least, most = 0.05, 1e-6, 0.5
    sweep = (0.16, 0.14, 0.12, 0.1, 0.09, 0.08, 0.07, 0.06, 0.05, 0.04, 0.03, 0.02, 0.01)

    def disturb(
        self, signal: Floats, noise: float, rate: float, random: "np.random.Generator"
    ) -> Floats:
        return np.where(random.random(signal.shape) < noise, -signal, signal)

    def ratios(self, signal: Floats, noise: float, rate: float) -> Floats:
        return signal * math.log((1 - noise) / noise)

    def uncoded(self, noise: float) -> float:
        return noise


class Erasure(Channel):
    title, noise_title, noise_symbol = N_("Erasure"), N_("Erasure probability"), "ε"
    usual, least, most = 0.3, 0.0, 1.0
    sweep = (0.7, 0.65, 0.6, 0.55, 0.5, 0.45, 0.4, 0.375, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05)

    def disturb(
        self, signal: Floats, noise: float, rate: float, random: "np.random.Generator"
    ) -> Floats:
        return np.where(random.random(signal.shape) < noise, 0.0, signal)

    def ratios(self, signal: Floats, noise: float, rate: float) -> Floats:
        return np.where(signal == 0, 0.0, np.copysign(np.inf, signal))

    def uncoded(self, noise: float) -> float:
        """An erased bit is guessed, and half of the guesses are right."""
        return noise / 2

    def flipped(self, signal: Floats, clean: Floats) -> Floats:
        return np.where(signal == 0, clean, 0.0)


class Gaussian(Channel):
    """Its noise is given as Eb/N0 in decibels, so that codes of any rate spend equal energy."""

    title, noise_title, noise_symbol = N_("Gaussian"), N_("Eb/N₀ in dB"), "dB"
    usual, least, most = 2.5, -20.0, 15.0
    sweep = (-1.0, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0, 5.0, 6.0, 7.0, 8.0)

    @staticmethod
    def variance(noise: float, rate: float) -> float:
        return 1 / (2 * rate * math.pow(10, noise / 10))

    def disturb(
        self, signal: Floats, noise: float, rate: float, random: "np.random.Generator"
    ) -> Floats:
        return random.normal(signal, math.sqrt(self.variance(noise, rate)))

    def ratios(self, signal: Floats, noise: float, rate: float) -> Floats:
        return 2 * signal / self.variance(noise, rate)

    def uncoded(self, noise: float) -> float:
        return math.erfc(math.pow(10, noise / 20)) / 2


CHANNELS: dict[str, Channel] = {
    "symmetric": Symmetric(),
    "erasure": Erasure(),
    "gaussian": Gaussian(),
}
TYPED = "typed"
"""In place of a channel: the user gives each bit's likelihood of 1."""
