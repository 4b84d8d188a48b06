"""A run of the Tanner graph's decoder that can be read at any iteration."""

import functools
import math
from typing import NamedTuple

import numpy as np

from pgmstudio.inference.codes.code import Decoder, decide, no_codeword
from pgmstudio.inference.codes.decoder import MIN_SUM
from pgmstudio.inference.codes.parity import ParityCode
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

SETTLED = 1e-7
"""The largest change in a settled message's probability."""


class Iteration(NamedTuple):
    """Its messages by edge, and the beliefs after it, as ratios. `following` opens the next."""

    to_checks: Floats
    to_bits: Floats
    beliefs: Floats
    following: Floats


class Run:
    """It keeps a few iterations and replays between them. Iteration 0 is the channel alone."""

    def __init__(
        self, code: ParityCode, channel: Floats, decoder: Decoder, stops: bool, watch: Watch
    ) -> None:
        """One that `stops` does so at a codeword. Any run ends once its messages have settled."""
        from pgmstudio.inference.codes import decoder_kernels

        self._kernels = decoder_kernels
        self.code, self.channel, self.decoder = code, channel, decoder
        self._stride = math.isqrt(decoder.iterations)
        self.at = functools.lru_cache(maxsize=4)(self._replay)
        silence = np.zeros(len(code.edges.bits))
        now = Iteration(silence, silence, channel, channel[code.edges.bits])
        self._kept, self.failing = [now], [self._failing(now)]
        self.settled = self.stopped = False
        while self.iterations < decoder.iterations and not (self.settled or self.stopped):
            watch.check(self.iterations / decoder.iterations)
            before, now = now, self._next(now)
            if np.isnan(now.beliefs).any():
                raise no_codeword()
            self.failing.append(self._failing(now))
            if self.iterations % self._stride == 0:
                self._kept.append(now)
            self.stopped = stops and decoder_kernels.is_codeword(code.edges, now.beliefs)
            change = np.abs(np.tanh(now.to_bits / 2) - np.tanh(before.to_bits / 2)).max() / 2
            # A message that looks certain may still be outweighed, so a failed run goes on.
            self.settled = np.array_equal(now.to_bits, before.to_bits) or (
                change < SETTLED and not self.failing[-1]
            )

    @property
    def iterations(self) -> int:
        return len(self.failing) - 1

    def _failing(self, iteration: Iteration) -> int:
        """The checks that fail, or have an undecided bit."""
        return int(np.count_nonzero(self.code.syndrome(decide(iteration.beliefs))))

    def _next(self, last: Iteration) -> Iteration:
        edges, to_checks = self.code.edges, last.following
        to_bits, following = np.empty_like(to_checks), np.empty_like(to_checks)
        beliefs, min_sum = np.empty_like(self.channel), self.decoder.name == MIN_SUM
        self._kernels.from_checks(edges, to_checks, to_bits, following, min_sum)
        self._kernels.from_bits(edges, self.channel, to_bits, following, beliefs)
        return Iteration(to_checks, to_bits, beliefs, following)

    def _replay(self, number: int) -> Iteration:
        iteration = self._kept[number // self._stride]
        for _step in range(number % self._stride):
            iteration = self._next(iteration)
        return iteration
