"""One message sent through one channel. Its model is the code, and its findings what arrived."""

import functools
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.codes.channels import CHANNELS, TYPED
from pgmstudio.inference.codes.code import (
    MAX_ITERATIONS,
    Bits,
    Code,
    Decoder,
    chance_of_one,
    chances,
    spelled,
)
from pgmstudio.inference.codes.families import Settings, code_of, completed
from pgmstudio.inference.options import require_known
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ImpossibleEvidence, ModelError
from pgmstudio.model.evidence import Evidence, Finding
from pgmstudio.model.table import Floats
from pgmstudio.model.template import Template


@dataclass(frozen=True)
class Transmission(Template):
    """A short `message` is filled up with zeros. With no `seed` the channel adds no noise.

    `flips` are the places, from 0, that the user clicked. `likelihoods` are those of 1, for the
    typed channel. An empty `decoder` and 0 `iterations` mean the code's usual ones.
    """

    family: str = "hamming"
    settings: Settings = ()
    message: str = ""
    channel: str = "symmetric"
    noise: float = CHANNELS["symmetric"].usual
    seed: int | None = None
    flips: tuple[int, ...] = ()
    likelihoods: tuple[float, ...] = ()
    decoder: str = ""
    iterations: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", completed(self.family, self.settings))
        code = self.code
        require_known(self.channel, [*CHANNELS, TYPED])
        require_known(self.chosen_decoder.name, list(code.decoders))
        if wrong := re.search("[^01]", self.message):
            message = _("A message has only 0 and 1, but place {place} has “{symbol}”.")
            raise ModelError(message.format(place=wrong.end(), symbol=wrong[0]))
        if len(self.message) > code.dimension:
            message = _("This code carries {most} bits, but the message has {count}.")
            raise ModelError(message.format(most=code.dimension, count=len(self.message)))
        if not all(0 <= place < code.length for place in self.flips):
            raise ModelError(
                _("Only bits 0 to {last} can be flipped.").format(last=code.length - 1)
            )
        if not 0 <= self.iterations <= MAX_ITERATIONS or (self.seed or 0) < 0:
            message = _("Iterations go up to {most:,}, and neither they nor a seed is negative.")
            raise ModelError(message.format(most=MAX_ITERATIONS))
        if self.channel == TYPED:
            self._check_likelihoods()
        else:
            CHANNELS[self.channel].check(self.noise)

    def _check_likelihoods(self) -> None:
        if len(self.likelihoods) != self.code.length:
            message = _("The code has {bits} bits, but there are {count} likelihoods.")
            raise ModelError(message.format(bits=self.code.length, count=len(self.likelihoods)))
        for place, value in enumerate(self.likelihoods, 1):
            if not 0 <= value <= 1:
                message = _("Likelihood {place} is {value:g}; it must be from 0 to 1.")
                raise ModelError(message.format(place=place, value=value))

    @property
    def code(self) -> Code:
        return code_of(self.family, self.settings)

    @property
    def chosen_decoder(self) -> Decoder:
        code = self.code
        return Decoder(
            self.decoder or next(iter(code.decoders)), self.iterations or code.usual_iterations
        )

    @cached_property
    def message_bits(self) -> Bits:
        return np.array(list(self.message.ljust(self.code.dimension, "0")), np.uint8)

    @cached_property
    def sent(self) -> Bits:
        return np.asarray(self.code.encode(self.message_bits[None])[0])

    @cached_property
    def signal(self) -> Floats:
        """What arrived, after the flips. The typed channel has none."""
        channel, clean = CHANNELS[self.channel], 1.0 - 2.0 * self.sent
        signal = clean
        if self.seed is not None:
            random = np.random.default_rng(self.seed)
            signal = channel.disturb(clean, self.noise, self.code.rate, random)
        clicked = np.isin(np.arange(len(clean)), self.flips)
        return np.where(clicked, channel.flipped(signal, clean), signal)

    @cached_property
    def findings(self) -> Evidence:
        if self.channel == TYPED:
            pairs = [(_complement(one), one) for one in self.likelihoods]
        else:
            ratios = CHANNELS[self.channel].ratios(self.signal, self.noise, self.code.rate)
            # Rounded, so that a flip probability of 0.1 is shown and saved as 0.1.
            pairs = [(float(f"{a:.14g}"), float(f"{b:.14g}")) for a, b in chances(ratios).tolist()]
        return {
            id: Finding(pair, pair.index(1) if 0 in pair else None)
            for id, pair in enumerate(pairs)
            if pair[0] != pair[1]
        }

    def flipping(self, place: int) -> "Transmission":
        if self.channel != TYPED:
            return replace(self, flips=tuple(sorted(set(self.flips) ^ {place})))
        values = list(self.likelihoods)
        values[place] = _complement(values[place])
        return replace(self, likelihoods=tuple(values))

    def with_another_message(self) -> "Transmission":
        """Drawn at random, but never the same: a short code would often seem to ignore the wish."""
        random, bits = np.random.default_rng(), self.message_bits
        while np.array_equal(bits, self.message_bits):
            bits = random.integers(2, size=len(bits), dtype=np.uint8)
        return replace(self, message=spelled(bits))

    def decoding_by(self, decoder: str = "", iterations: int = 0) -> "Transmission":
        """What is not given stays."""
        return replace(
            self, decoder=decoder or self.decoder, iterations=iterations or self.iterations
        )

    def over(self, channel: str) -> "Transmission":
        """Typed likelihoods start as those of the channel before."""
        if channel != TYPED:
            noise = CHANNELS[channel].usual
            return replace(self, channel=channel, noise=noise, flips=(), likelihoods=())
        ones = chance_of_one(ratios_in(self.findings, self.code.length))
        likelihoods = tuple(float(f"{one:.4g}") for one in ones)
        return replace(self, channel=channel, flips=(), likelihoods=likelihoods)

    def with_code(self, family: str, settings: Settings = ()) -> "Transmission":
        """The channel stays, and as much of the message as fits."""
        fresh = Transmission(family, settings)
        code, typed = fresh.code, self.channel == TYPED
        fresh = replace(fresh, message=self.message[: code.dimension], seed=self.seed)
        if family == self.family and self.decoder in ("", *code.decoders):
            fresh = replace(fresh, decoder=self.decoder, iterations=self.iterations)
        if typed and code.length == self.code.length:
            return replace(fresh, channel=TYPED, likelihoods=self.likelihoods)
        return (
            fresh.over(TYPED) if typed else replace(fresh, channel=self.channel, noise=self.noise)
        )


def _complement(probability: float) -> float:
    """Rounded, so that 0.9 gives 0.1, but never to a certainty."""
    return round(1 - probability, 15) or 1 - probability


def ratios_in(findings: Evidence, length: int) -> Floats:
    """What decoders start from: the findings on the sent bits, even those made by hand."""
    weights = np.ones((length, 2))
    for id, finding in findings.items():
        if id < length:
            weights[id] = finding.weights
    if len(ruled_out := np.flatnonzero(~weights.any(axis=1))):
        message = _("The evidence rules out both values of bit {place}.")
        raise ImpossibleEvidence(message.format(place=ruled_out[0] + 1))
    return logs_of(weights[:, 0]) - logs_of(weights[:, 1])


@functools.lru_cache(maxsize=4)
def _graph(code: Code) -> Document:
    return code.graph()


def build(transmission: Transmission) -> Document:
    return replace(_graph(transmission.code), findings=transmission.findings)
