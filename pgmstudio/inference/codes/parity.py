"""Codes given by parity checks, on their Tanner graph."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from pgmstudio.graphs.tanner import tanner_graph
from pgmstudio.i18n import N_, _
from pgmstudio.inference.codes import exact
from pgmstudio.inference.codes.code import (
    UNKNOWN,
    Bits,
    Code,
    Decoded,
    Decoder,
    Family,
    Method,
    Setting,
    decide,
    sent_bit,
)
from pgmstudio.inference.codes.decoder import MIN_SUM, SUM_PRODUCT, Edges, decode
from pgmstudio.model.document import Document
from pgmstudio.model.edits import potential_names
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Parity
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

MAX_LENGTH = 20_000
MAX_EDGES = 1_000_000
LISTING = "most-probable"
ITERATIVE = {
    SUM_PRODUCT: Method(N_("Sum-product"), iterates=True),
    MIN_SUM: Method(N_("Min-sum"), iterates=True),
}
_MOST_LISTED_FIRST = 8
"""So short a graph is all tight loops: sum-product can miss even one error in a Hamming code."""


class ParityCode(Code):
    """Each check lists its bits, from 0. Checks may depend on one another."""

    def __init__(self, length: int, checks: Iterable[Iterable[int]]) -> None:
        self.length, self.checks = length, tuple(map(tuple, checks))
        if max(length, len(self.checks)) > MAX_LENGTH or sum(map(len, self.checks)) > MAX_EDGES:
            message = _("A code may have {most:,} bits, as many checks, and {edges:,} edges.")
            raise TooLarge(message.format(most=MAX_LENGTH, edges=MAX_EDGES))
        self.edges = Edges.of(length, self.checks)
        self._solved = _triangular(self.checks)
        self.carriers = np.array([bit for bit in range(length) if bit not in self._solved], int)
        """The places where a codeword repeats its message."""
        self.dimension = len(self.carriers)
        if not self.dimension:
            raise ModelError(_("These checks allow only the word of zeros, so no message fits."))

    @property
    def decoders(self) -> Mapping[str, Method]:
        listing = {LISTING: Method(N_("Most probable codeword"), exact=True)}
        if self.length <= _MOST_LISTED_FIRST:
            return listing | ITERATIVE
        return ITERATIVE | listing if exact.is_short(self) else ITERATIVE

    @cached_property
    def _rows(self) -> list[tuple[int, Bits]]:
        size = -(-self.length // 8)
        return [
            (bit, np.frombuffer(row.to_bytes(size, "little"), np.uint8)[: bit // 8 + 1])
            for bit, row in sorted(self._solved.items())
        ]

    def encode(self, messages: Bits) -> Bits:
        words = np.zeros((len(messages), self.length), np.uint8)
        words[:, self.carriers] = messages
        packed = np.packbits(words, axis=1, bitorder="little")
        for bit, row in self._rows:
            odd = np.bitwise_count(np.bitwise_xor.reduce(packed[:, : len(row)] & row, axis=1)) & 1
            packed[:, bit // 8] |= odd << bit % 8
        return np.unpackbits(packed, axis=1, count=self.length, bitorder="little")

    def decode(self, ratios: Floats, decoder: Decoder, watch: Watch) -> Decoded:
        if decoder.name == LISTING:
            (words, beliefs), taken = exact.most_probable(self, ratios, watch), None
        else:
            beliefs, taken = decode(self.edges, ratios, decoder, watch)
            words = decide(beliefs)
        return Decoded(words, words[:, self.carriers], beliefs, taken, beliefs[:, self.carriers])

    def syndrome(self, word: Bits) -> Bits:
        """For each check: 0 if it holds, 1 if it fails, and `UNKNOWN` if one of its bits is."""
        values, count = word[self.edges.bits], len(self.checks)
        ones, unknown = (
            np.bincount(self.edges.checks[values == value], minlength=count)
            for value in (1, UNKNOWN)
        )
        return np.where(unknown, UNKNOWN, ones % 2).astype(np.uint8)

    def unsatisfied(self, word: Bits) -> Sequence[int]:
        return [self.length + check for check in np.flatnonzero(self.syndrome(word) == 1).tolist()]

    def graph(self) -> Document:
        bits = [sent_bit(id) for id in range(self.length)]
        names = potential_names(Kind.FACTOR_GRAPH)
        factors = [
            Factor(id, tuple(bits[b] for b in check), Parity((2,) * len(check)), name=next(names))
            for id, check in enumerate(self.checks, self.length)
        ]
        return tanner_graph(Model(Kind.FACTOR_GRAPH, bits, factors))


def _triangular(checks: Sequence[Sequence[int]]) -> dict[int, int]:
    """Sums of checks, as masks, each of which gives its last bit from the earlier ones."""
    solved: dict[int, int] = {}
    for check in checks:
        row = sum(1 << bit for bit in check)
        while (last := row.bit_length() - 1) in solved:
            row ^= solved[last]
        if row:
            solved[last] = row
    return solved


def checks_text(checks: Iterable[Iterable[int]]) -> str:
    return "; ".join(" ".join(str(bit + 1) for bit in check) for check in checks)


def from_text(checks: str, bits: int = 0) -> ParityCode:
    """Bits count from 1. There are as many as the checks name, and at least `bits`."""
    rows = []
    for number, text in enumerate(re.split("[;；]", checks), 1):
        words = re.findall(r"[^\s,]+", text)
        for word in words:
            if not (word.isdecimal() and len(word) < 10 and int(word)):
                message = _("Check {number} has “{word}”, which is not a bit's number from 1 up.")
                raise ModelError(message.format(number=number, word=word[:20]))
        row = [int(word) - 1 for word in words]
        if len(set(row)) < len(row):
            raise ModelError(_("Check {number} names a bit twice.").format(number=number))
        if row:
            rows.append(row)
    if not rows:
        raise ModelError(_("Give at least one check, such as 1 2 3."))
    return ParityCode(max(bits, 1 + max(map(max, rows))), rows)


_HAMMING_CHECKS = "1 2 3 5; 2 3 4 6; 1 3 4 7"
HAMMING = Family(N_("Hamming (7,4)"), lambda: from_text(_HAMMING_CHECKS))
GIVEN = Family(
    N_("Given parity checks"),
    from_text,
    {
        "checks": Setting(N_("Checks"), _HAMMING_CHECKS, hint=N_("such as 1 2 3; 3 4 5")),
        "bits": Setting(N_("Bits (at least)"), 0, 0, MAX_LENGTH),
    },
)
