"""The bundled codes."""

from dataclasses import replace

from pgmstudio.i18n import _
from pgmstudio.inference.codes.channels import TYPED
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.inference.templates import built
from pgmstudio.model.document import Document


def hamming_example() -> Document:
    sent = Transmission(
        message="0110", channel=TYPED, likelihoods=(0.1, 0.4, 0.9, 0.1, 0.1, 0.1, 0.3)
    )
    description = _(
        "MacKay's soft decoding of the (7,4) code. The best codeword is 0110001, though the "
        "nearest to the hard decisions is 0000000."
    )
    return replace(built(sent), description=description)


def ldpc_example() -> Document:
    sent = Transmission("ldpc", (("seed", 2),), "1011", flips=(7, 13, 14))
    description = _(
        "Three of 16 bits arrive flipped, and sum-product finds them in a few iterations."
    )
    return replace(built(sent), description=description)


def long_ldpc_example() -> Document:
    settings = (("bits", 1008), ("bits_per_check", 6))
    sent = Transmission("ldpc", settings, "1101000" * 72, noise=0.06, seed=1)
    description = _("Watch the failing checks die out, then plot the error rate against noise.")
    return replace(built(sent), description=description)


def convolutional_example() -> Document:
    return replace(
        built(Transmission("convolutional", message="1011", noise=0.1, flips=(2, 7))),
        description=_("The (7, 5) code sends 1011, and Viterbi or BCJR mends two flipped bits."),
    )


def turbo_example() -> Document:
    sending = Transmission(
        "turbo", message="101100", channel="gaussian", noise=1.0, seed=61, iterations=4
    )
    return replace(
        built(sending),
        description=_(
            "Two decoders mend three of six bits between them. Lengthen the message to 1,000 bits "
            "to see the error rate fall steeply."
        ),
    )
