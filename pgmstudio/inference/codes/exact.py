"""Exact posteriors of a short code, from a list of all its codewords."""

import functools
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.codes.code import Bits, Code, chance_of_one, decide, no_codeword
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

MAX_DIMENSION = 16
MAX_LENGTH = 128
_TIE_DIGITS = 9
_ENTRIES_AT_A_TIME = 2**20


class Posteriors(NamedTuple):
    """Every codeword with its message, most probable first; and each sent bit's ratio."""

    messages: Bits
    words: Bits
    probabilities: Floats
    ratios: Floats

    @property
    def ones(self) -> Floats:
        """Each sent bit's probability of being 1."""
        return chance_of_one(self.ratios)


def is_short(code: Code) -> bool:
    return code.dimension <= MAX_DIMENSION and code.length <= MAX_LENGTH


@functools.lru_cache(maxsize=2)
def _listed(code: Code) -> tuple[Bits, Bits]:
    if not is_short(code):
        message = _("Codewords are listed for up to {carried} message bits and {sent} sent bits.")
        raise TooLarge(message.format(carried=MAX_DIMENSION, sent=MAX_LENGTH))
    numbers = np.arange(2**code.dimension)[:, None]
    messages = (numbers >> np.arange(code.dimension)[::-1] & 1).astype(np.uint8)
    return messages, code.encode(messages)


def _log_weights(words: Floats, ratios: Floats) -> Floats:
    """A row for each received word and a column for each codeword, in which the best has 0."""
    certain = np.isinf(ratios)
    logs = np.where(certain, 0, -ratios) @ words.T
    if certain.any():
        signs = np.sign(ratios) * certain
        logs[signs @ words.T + (signs < 0).sum(axis=1, keepdims=True) > 0] = -np.inf
    best = logs.max(axis=1, keepdims=True)
    if np.isinf(best).any():
        raise no_codeword()
    return np.asarray(logs - best)


def posteriors(code: Code, ratios: Floats) -> Posteriors:
    messages, words = _listed(code)
    logs = _log_weights(words.astype(float), ratios[None])[0]
    order = np.argsort(-logs.round(_TIE_DIGITS), kind="stable")
    weights, words = np.exp(logs[order]), words[order]
    return Posteriors(messages[order], words, weights / weights.sum(), _bit_ratios(words, weights))


def _bit_ratios(words: Bits | Floats, weights: Floats) -> Floats:
    return logs_of(weights @ (1 - words)) - logs_of(weights @ words)


def most_probable(code: Code, ratios: Floats, watch: Watch) -> tuple[Bits, Floats]:
    """The best codewords, `UNKNOWN` where those that tie differ, and each bit's exact ratio."""
    ones = _listed(code)[1].astype(float)
    zeros, chunk = 1 - ones, _ENTRIES_AT_A_TIME // len(ones)
    words, beliefs = np.empty(ratios.shape, np.uint8), np.empty(ratios.shape)
    for start in range(0, len(ratios), chunk):
        watch.check()
        part = slice(start, start + chunk)
        logs = _log_weights(ones, ratios[part])
        best = logs.round(_TIE_DIGITS) == 0
        words[part] = decide(np.sign(best @ zeros) - np.sign(best @ ones))
        beliefs[part] = _bit_ratios(ones, np.exp(logs))
    return words, beliefs
