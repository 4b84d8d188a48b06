"""Turbo codes: two recursive encoders see the same message, the second in another order."""

import itertools
import random
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import N_, _
from pgmstudio.inference.codes.code import (
    Bits,
    Code,
    Decoded,
    Decoder,
    Family,
    Method,
    Setting,
    decide,
    numbered,
)
from pgmstudio.inference.codes.convolutional import one_octal
from pgmstudio.inference.codes.decoder import MIN_SUM, SUM_PRODUCT
from pgmstudio.inference.codes.encoder import TIE, Encoder
from pgmstudio.inference.codes.trellises import MAX_MESSAGE, Chain, Pass
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.style import Style
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

_PITCH, _RISE, _INTERLEAVER = 150.0, 110.0, 290.0
_LETTERS = (("u", "p", "s", "f"), ("v", "q", "r", "g"))
"""Of each encoder's tail inputs, parity bits, states and factors."""


class Half(NamedTuple):
    """One decoder's turn. Its ratios are by word and bit, in the message's order."""

    decoder: int
    channel: Floats
    a_priori: Floats
    extrinsic: Floats

    @property
    def posterior(self) -> Floats:
        total = self.channel + self.a_priori + self.extrinsic
        return np.where(abs(total) < TIE, 0, total)


class TurboCode(Code):
    """It sends the message, the first encoder's tail and parity bits, then the second's.

    The second encoder's input at stage t is bit `order[t]` of the message.
    """

    decoders = {  # noqa: RUF012
        SUM_PRODUCT: Method(N_("Sum-product"), iterates=True),
        MIN_SUM: Method(N_("Min-sum"), iterates=True),
    }
    usual_iterations = 8

    def __init__(self, encoder: Encoder, order: Sequence[int]) -> None:
        self.dimension = bits = len(order)
        memory = encoder.memory
        stages, own = bits + memory, bits + 2 * memory
        self.length = bits + 2 * own

        def chain(number: int, message: Sequence[int]) -> Chain:
            ids = bits + number * own + np.arange(own)
            first_id = self.length + number * (2 * stages + 1)
            return Chain(encoder, np.append(message, ids[:memory]), ids[memory:, None], first_id)

        self.chains = (chain(0, range(bits)), chain(1, order))

    def encode(self, messages: Bits) -> Bits:
        words = np.empty((len(messages), self.length), np.uint8)
        for chain in self.chains:
            chain.write(chain.encoder.branches(messages[:, chain.inputs[: self.dimension]]), words)
        return words

    def priors(self, ratios: Floats, number: int, a_priori: Floats) -> Floats:
        """What a decoder knows of its inputs, by stage: the channel's word and the other's."""
        inputs = self.chains[number].inputs
        priors = ratios[:, inputs]
        priors[:, : self.dimension] += a_priori[:, inputs[: self.dimension]]
        return priors

    def halves(self, ratios: Floats, decoder: Decoder, watch: Watch) -> Iterator[tuple[Half, Pass]]:
        """The decoders take turns. Only the last iteration works out the parity bits too."""
        bits, turns = self.dimension, 2 * decoder.iterations
        costs = [chain.costs(ratios) for chain in self.chains]
        a_priori = np.zeros((len(ratios), bits))
        for turn, number in zip(range(turns), itertools.cycle((0, 1))):
            chain, priors = self.chains[number], self.priors(ratios, number, a_priori)
            sums, last = decoder.name == SUM_PRODUCT, turn >= turns - 2
            made = chain.bcjr(costs[number], priors, sums, watch, outputs=last)
            extrinsic = np.empty_like(a_priori)
            extrinsic[:, chain.inputs[:bits]] = made.ratios[:, 0, :bits]
            yield Half(number, ratios[:, :bits], a_priori, extrinsic), made
            a_priori = extrinsic

    def decode(self, ratios: Floats, decoder: Decoder, watch: Watch) -> Decoded:
        beliefs, bits = ratios.copy(), self.dimension
        for half, made in deque(self.halves(ratios, decoder, watch), maxlen=2):
            chain = self.chains[half.decoder]
            beliefs[:, :bits] = half.posterior
            beliefs[:, chain.inputs[bits:]] += made.ratios[:, 0, bits:]
            beliefs[:, chain.outputs[:, 0]] = made.ratios[:, 1]
        words, taken = decide(beliefs), np.full(len(ratios), decoder.iterations)
        return Decoded(words, words[:, :bits], beliefs, taken, beliefs[:, :bits])

    def compared(self, decoder: Decoder) -> Sequence[Decoder]:
        counts = [count for count in (1, 2, 4) if count < decoder.iterations]
        return [*(decoder._replace(iterations=count) for count in counts), decoder]

    def graph(self) -> Document:
        """The message lies between the chains; its edges to the second are the interleaver."""
        count = self.dimension
        bits = {id: numbered(id, "u", id + 1) for id in range(count)}
        positions = {id: (id * _PITCH, 0.0) for id in bits}
        states: list[Variable] = []
        factors = []
        # Deep enough that the interleaver's longest edges clear the neighbouring bits.
        depth = max(_INTERLEAVER, count * _PITCH / 3)
        for chain, letters, y in zip(self.chains, _LETTERS, (-_RISE, depth), strict=True):
            outward = _RISE if y > 0 else -_RISE
            for t, id in enumerate(chain.inputs[count:].tolist(), count):
                bits[id], positions[id] = numbered(id, letters[0], t + 1), (t * _PITCH, y - outward)
            for t, id in enumerate(chain.outputs[:, 0].tolist()):
                bits[id], positions[id] = numbered(id, letters[1], t + 1), (t * _PITCH, y + outward)
            own_states, own_factors = chain.drawn(bits, *letters[2:])
            states += own_states
            factors += own_factors
            positions |= chain.positions(_PITCH, y)
        model = Model(Kind.FACTOR_GRAPH, [*bits.values(), *states], factors)
        model.check_size()
        return Document(model, positions=positions, style=Style(circles=True))


def _order(interleaver: str, bits: int, seed: int) -> list[int]:
    words = interleaver.replace(",", " ").split()
    if not words:
        # Only `random` is promised to give the same numbers in every Python, and files hold seeds.
        source = random.Random(seed)
        return sorted(range(bits), key=lambda _bit: source.random())
    if sorted(words) != sorted(str(bit + 1) for bit in range(bits)):
        message = _(
            "The interleaver lists each of the numbers 1 to {count} once, or is left empty."
        )
        raise ModelError(message.format(count=bits))
    return [int(word) - 1 for word in words]


def turbo(generator: str, feedback: str, bits: int, seed: int, interleaver: str) -> TurboCode:
    taps = one_octal(generator, _("Parity generator")), one_octal(feedback, _("Feedback"))
    if not taps[1]:
        raise ModelError(_("A turbo code's encoders are recursive, so give a feedback, such as 7."))
    return TurboCode(Encoder(taps[:1], taps[1]), _order(interleaver, bits, seed))


TURBO = Family(
    N_("Turbo"),
    turbo,
    {
        "generator": Setting(N_("Parity generator"), "5", hint=N_("in octal, such as 5")),
        "feedback": Setting(N_("Feedback"), "7", hint=N_("in octal, such as 7")),
        "bits": Setting(N_("Message bits"), 6, 1, MAX_MESSAGE),
        "seed": Setting(N_("Interleaver's seed"), 1),
        "interleaver": Setting(N_("Interleaver"), "", hint=N_("random, or such as 3 1 4 2")),
    },
)
