"""Error-correcting codes, for scripts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmstudio.i18n import _
from pgmstudio.inference.codes import error_rates as simulation
from pgmstudio.inference.codes.channels import CHANNELS, TYPED
from pgmstudio.inference.codes.code import MAX_ITERATIONS, chance_of_one, spelled
from pgmstudio.inference.codes.reception import receive, sending, transmission_of
from pgmstudio.inference.codes.transmission import Transmission
from pgmstudio.inference.options import require_known, require_seed, require_whole
from pgmstudio.inference.templates import built
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_MOST = 2**63 - 1


class Decoding(NamedTuple):
    """Words are text, with `?` for an erased or undecided bit.

    `ones` and `message_ones` have the decoder's P(1) for each sent bit and each message bit.
    `codewords` has a short code's exact posteriors.
    """

    sent: str
    received: str
    word: str
    message: str
    ones: Floats | None
    message_ones: Floats | None
    iterations: int | None
    exact: bool
    codewords: dict[str, float] | None


def code(family: str = "hamming", **settings: int | str) -> Document:
    """A code's model, with a word of zeros received.

    >>> code("ldpc", bits=96, checks_per_bit=3, bits_per_check=6)
    <factor-graph: 96 variables, 48 factors>
    """
    plain = {name: int(v) if isinstance(v, np.integer) else v for name, v in settings.items()}
    return built(Transmission(family, tuple(plain.items())))


def _numbers(values: ArrayLike, name: str) -> tuple[float, ...]:
    try:
        return tuple(np.asarray(values, float).ravel().tolist())
    except (TypeError, ValueError):
        raise ModelError(_("“{name}” takes numbers.").format(name=name)) from None


def transmit(
    model: Document,
    message: str | Iterable[int] = "",
    channel: str = "symmetric",
    noise: float | None = None,
    seed: int | None = None,
    flips: Iterable[int] = (),
    likelihoods: ArrayLike | None = None,
) -> Document:
    """The model with what arrived as its evidence. With no `seed`, the channel adds no noise.

    `flips` count from 0. `likelihoods` of 1, one for each bit, stand in for the channel.
    """
    require_known(channel, list(CHANNELS))
    before, flips = transmission_of(model), list(flips)
    require_seed(seed)
    for place in flips:
        require_whole("flips", place, 0, before.code.length - 1)
    levels = _numbers(CHANNELS[channel].usual if noise is None else noise, "noise")
    if len(levels) != 1:
        raise ModelError(_("A transmission's noise is one number."))
    after = replace(
        before,
        message="".join(map(str, message)),
        channel=channel if likelihoods is None else TYPED,
        noise=levels[0],
        seed=None if seed is None else int(seed),
        flips=(),
        likelihoods=() if likelihoods is None else _numbers(likelihoods, "likelihoods"),
    )
    for place in set(flips):
        after = after.flipping(int(place))
    return sending(model, after)


def _with_decoder(model: Document, decoder: str | None, iterations: int | None) -> Transmission:
    if iterations is not None:
        require_whole("iterations", iterations, 1, MAX_ITERATIONS)
    return transmission_of(model).decoding_by(decoder or "", int(iterations or 0))


def decode(
    model: Document,
    decoder: str | None = None,
    iterations: int | None = None,
    watch: Watch = UNWATCHED,
) -> Decoding:
    """Decode the model's evidence.

    >>> decode(transmit(code("hamming"), "1011", flips=[2])).message
    '1011'
    """
    chosen = _with_decoder(model, decoder, iterations)
    reception = receive(replace(model, template=chosen), watch)
    beliefs, taken, listed = reception.beliefs, reception.decoded.iterations, reception.posteriors
    carried = reception.message_beliefs
    return Decoding(
        spelled(chosen.sent),
        spelled(reception.received),
        spelled(reception.word),
        spelled(reception.message),
        None if beliefs is None else chance_of_one(beliefs),
        None if carried is None else chance_of_one(carried),
        None if taken is None else int(taken[0]),
        chosen.code.decoders[chosen.chosen_decoder.name].exact,
        listed
        and dict(zip(map(spelled, listed.words), listed.probabilities.tolist(), strict=True)),
    )


def error_rates(
    model: Document,
    channel: str = "symmetric",
    noise: Sequence[float] | float | None = None,
    decoder: str | None = None,
    iterations: int | None = None,
    bits: int = simulation.USUAL_BITS,
    seed: int = 1,
    watch: Watch = UNWATCHED,
) -> list[simulation.ErrorRate]:
    """An estimate for each level of noise; by default from the worst down to one with no errors."""
    require_known(channel, list(CHANNELS))
    require_whole("bits", bits, 1, _MOST)
    require_whole("seed", seed, 0, _MOST)
    chosen, medium = _with_decoder(model, decoder, iterations), CHANNELS[channel]
    rows: list[list[simulation.ErrorRate]] = []
    for level in medium.sweep if noise is None else _numbers(noise, "noise"):
        rows.append(
            simulation.error_rates_at(
                chosen.code, medium, level, [chosen.chosen_decoder], bits, seed, watch
            )
        )
        if noise is None and simulation.is_clear(rows):
            break
    return [row[0] for row in rows]
