"""Belief propagation on a Tanner graph, in ratios."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.codes.code import Decoder, no_codeword
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

SUM_PRODUCT, MIN_SUM = "sum-product", "min-sum"
_MESSAGES_AT_A_TIME = 2**22


class Edges(NamedTuple):
    """Numbered check by check. `by_bit` lists them bit by bit; the starts cut up each list."""

    bits: NDArray[np.uint32]
    checks: NDArray[np.uint32]
    check_starts: NDArray[np.uint32]
    by_bit: NDArray[np.uint32]
    bit_starts: NDArray[np.uint32]

    @classmethod
    def of(cls, length: int, checks: Sequence[Sequence[int]]) -> "Edges":
        bits, sizes = np.array([bit for check in checks for bit in check]), list(map(len, checks))
        parts = (
            bits,
            np.repeat(np.arange(len(checks)), sizes),
            np.cumsum([0, *sizes]),
            np.argsort(bits, kind="stable"),
            np.cumsum([0, *np.bincount(bits, minlength=length)]),
        )
        return cls(*(part.astype(np.uint32) for part in parts))


def decode(
    edges: Edges, ratios: Floats, decoder: Decoder, watch: Watch
) -> tuple[Floats, NDArray[np.int64]]:
    """Each word's beliefs, and its iterations: they stop at the first that gives a codeword."""
    from pgmstudio.inference.codes.decoder_kernels import decode_words

    ratios = np.require(ratios, np.float64, ["C", "W"])
    beliefs, taken = np.empty_like(ratios), np.zeros(len(ratios), np.int64)
    work, min_sum = np.empty((3, len(edges.bits))), decoder.name == MIN_SUM
    chunk = max(1, _MESSAGES_AT_A_TIME // (len(edges.bits) * decoder.iterations))
    for start in range(0, len(ratios), chunk):
        watch.check()
        part = slice(start, start + chunk)
        decode_words(
            edges, ratios[part], beliefs[part], taken[part], work, decoder.iterations, min_sum
        )
    if np.isnan(beliefs).any():
        raise no_codeword()
    return beliefs, taken
