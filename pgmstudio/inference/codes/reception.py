"""A document as a transmission: sending through it, and decoding what it holds."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.codes import exact
from pgmstudio.inference.codes.code import Bits, Decoded, decide, sent_bit
from pgmstudio.inference.codes.parity import checks_text
from pgmstudio.inference.codes.transmission import Transmission, ratios_in
from pgmstudio.inference.templates import with_template
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Parity
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


@functools.lru_cache(maxsize=2)
def _is_bare_code(model: Model) -> bool:
    """As an alist file opens. Sending would lose any other graph's names or tables."""
    return (
        model.kind is Kind.FACTOR_GRAPH
        and bool(model.factors)
        and all(isinstance(factor.kind, Parity) and factor.ids for factor in model.factors)
        and all(
            v == (bit := sent_bit(id)) or v == replace(bit, label="")
            for id, v in enumerate(model.variables.values())
        )
    )


def is_code(source: Document) -> bool:
    return not source.frames and (
        isinstance(source.template, Transmission) or _is_bare_code(source.model)
    )


def is_parity_code(source: Document) -> bool:
    return not source.frames and _is_bare_code(source.model)


@functools.lru_cache(maxsize=2)
def _first_over(model: Model) -> Transmission:
    checks = checks_text(factor.ids for factor in model.factors)
    return Transmission("checks", (("checks", checks), ("bits", len(model.variables))))


def transmission_of(source: Document) -> Transmission:
    """A bare code's is the one that would be sent first."""
    if not is_code(source):
        raise ModelError(_("This model is not a code."))
    template = source.template
    return template if isinstance(template, Transmission) else _first_over(source.model)


def is_as_sent(source: Document) -> bool:
    """Whether the findings are the channel's, even if another machine rounded them."""
    found, sent = source.findings, transmission_of(source).findings
    return found.keys() == sent.keys() and np.allclose(
        [found[id].weights for id in sent], [each.weights for each in sent.values()], 1e-10, 0
    )


def awaits_sending(source: Document) -> bool:
    return not source.findings and bool(transmission_of(source).findings)


def sending(source: Document, transmission: Transmission) -> Document:
    after = replace(with_template(source, transmission), findings=transmission.findings)
    if source.template or transmission.code is not transmission_of(source).code:
        return after
    # Checks drawn by hand get new ids, and keep their places.
    old, new = ([*each.model.variable_by_id, *each.model.factor_by_id] for each in (source, after))
    kept = {b: source.positions[a] for a, b in zip(old, new, strict=True) if a in source.positions}
    return after.with_positions(kept)


def decoding_by(source: Document, decoder: str = "", iterations: int = 0) -> Document:
    """Evidence made by hand stays."""
    after = sending(source, transmission_of(source).decoding_by(decoder, iterations))
    return replace(after, findings=source.findings)


class Reception(NamedTuple):
    transmission: Transmission
    ratios: Floats
    decoded: Decoded
    posteriors: exact.Posteriors | None
    source: Document

    @property
    def as_sent(self) -> bool:
        """Whether the findings are still what the channel delivered."""
        return is_as_sent(self.source)

    @property
    def received(self) -> Bits:
        return decide(self.ratios)

    @property
    def word(self) -> Bits:
        return self.decoded.words[0, :]

    @property
    def message(self) -> Bits:
        return self.decoded.messages[0, :]

    @property
    def beliefs(self) -> Floats | None:
        return None if self.decoded.ratios is None else self.decoded.ratios[0]

    @property
    def message_beliefs(self) -> Floats | None:
        return None if self.decoded.message_ratios is None else self.decoded.message_ratios[0]


def receive(source: Document, watch: Watch) -> Reception:
    transmission = transmission_of(source)
    code = transmission.code
    ratios = ratios_in(source.findings, code.length)
    return Reception(
        transmission,
        ratios,
        code.decode(ratios[None], transmission.chosen_decoder, watch),
        exact.posteriors(code, ratios) if exact.is_short(code) else None,
        source,
    )
