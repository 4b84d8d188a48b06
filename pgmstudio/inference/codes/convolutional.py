"""Convolutional codes with a zero tail, decoded by Viterbi or BCJR."""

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
    sent_bit,
)
from pgmstudio.inference.codes.decoder import MIN_SUM
from pgmstudio.inference.codes.encoder import TIE, Encoder, read_octal
from pgmstudio.inference.codes.trellises import MAX_MESSAGE, Chain, Pass
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.style import Style
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

VITERBI, BCJR = "viterbi", "bcjr"
_OUTPUT_PITCH, _LEAST_PITCH, _RISE = 95.0, 190.0, 150.0


class ConvolutionalCode(Code):
    """The sent bits go stage by stage. The inputs' ids follow theirs."""

    decoders = {  # noqa: RUF012
        VITERBI: Method(N_("Viterbi"), exact=True),
        BCJR: Method(N_("BCJR, sum-product"), exact=True),
        MIN_SUM: Method(N_("BCJR, min-sum")),
    }

    def __init__(self, encoder: Encoder, bits: int) -> None:
        stages = bits + encoder.memory
        self.dimension, self.length = bits, stages * len(encoder.generators)
        inputs, outputs = self.length + np.arange(stages), np.arange(self.length)
        self.chain = Chain(encoder, inputs, outputs.reshape(stages, -1), self.length + stages)

    def encode(self, messages: Bits) -> Bits:
        bits = np.empty((len(messages), self.chain.first_id), np.uint8)
        self.chain.write(self.chain.encoder.branches(messages), bits)
        return bits[:, : self.length]

    def run(self, ratios: Floats, name: str, watch: Watch) -> Pass:
        """`ratios` are of all the bits by id, inputs too."""
        chain = self.chain
        costs, priors = chain.costs(ratios), ratios[:, self.length :]
        if name == VITERBI:
            return chain.viterbi(costs, priors, watch)
        return chain.bcjr(costs, priors, name == BCJR, watch)

    def posteriors(self, ratios: Floats, made: Pass) -> Floats:
        """Of all the bits by id, after BCJR."""
        outputs = made.ratios[:, 1:].transpose(0, 2, 1).reshape(len(ratios), self.length)
        inputs = made.ratios[:, 0] + ratios[:, self.length :]
        return np.hstack([outputs, np.where(abs(inputs) < TIE, 0, inputs)])

    def decode(self, ratios: Floats, decoder: Decoder, watch: Watch) -> Decoded:
        ratios = np.pad(ratios, ((0, 0), (0, self.chain.stages)))
        made = self.run(ratios, decoder.name, watch)
        sent, message = np.s_[:, : self.length], np.s_[:, self.chain.inputs[: self.dimension]]
        if decoder.name == VITERBI:
            bits = np.empty(ratios.shape, np.uint8)
            self.chain.write(made.paths, bits)
            return Decoded(bits[sent], bits[message])
        beliefs = self.posteriors(ratios, made)
        bits = decide(beliefs)
        return Decoded(bits[sent], bits[message], beliefs[sent], message_ratios=beliefs[message])

    def graph(self) -> Document:
        chain = self.chain
        bits = {id: sent_bit(id) for id in range(self.length)}
        bits |= {id: numbered(id, "u", t) for t, id in enumerate(chain.inputs.tolist(), 1)}
        states, factors = chain.drawn(bits, "s", "f")
        model = Model(Kind.FACTOR_GRAPH, [*bits.values(), *states], factors)
        model.check_size()
        count = len(chain.encoder.generators)
        pitch = max(_LEAST_PITCH, count * _OUTPUT_PITCH)
        positions = chain.positions(pitch, 0)
        for t, outputs in enumerate(chain.outputs.tolist()):
            positions[self.length + t] = (t * pitch, -_RISE)
            for place, id in enumerate(outputs):
                positions[id] = (t * pitch + (place - (count - 1) / 2) * _OUTPUT_PITCH, _RISE)
        return Document(model, positions=positions, style=Style(circles=True))


def one_octal(text: str, title: str) -> int:
    """0 for no text."""
    numbers = read_octal(text)
    if len(numbers) > 1:
        raise ModelError(_("{name} is one octal number.").format(name=title))
    return sum(numbers)


def convolutional(generators: str, feedback: str, bits: int) -> ConvolutionalCode:
    encoder = Encoder(read_octal(generators), one_octal(feedback, _("Feedback")))
    return ConvolutionalCode(encoder, bits)


CONVOLUTIONAL = Family(
    N_("Convolutional"),
    convolutional,
    {
        "generators": Setting(N_("Generators"), "7, 5", hint=N_("in octal, such as 7, 5")),
        "feedback": Setting(N_("Feedback"), "", hint=N_("none, or octal for a recursive code")),
        "bits": Setting(N_("Message bits"), 4, 1, MAX_MESSAGE),
    },
)
