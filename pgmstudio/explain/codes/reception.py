"""What became of a transmission."""

import numpy as np

from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import short_of_one
from pgmstudio.explain.phrases import iteration_count
from pgmstudio.explain.text import Tone, symbol
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.codes import exact
from pgmstudio.inference.codes.code import UNKNOWN, Bits, Code, chance_of_one, spelled
from pgmstudio.inference.codes.parity import ParityCode
from pgmstudio.inference.codes.reception import Reception
from pgmstudio.model.model import Model

_MOST_SPELLED_BITS = 20
_MOST_LISTED_WORDS = 64
_ALMOST_ONE = 1 - 1e-12


def chance_text(ratio: float, digits: int) -> str:
    """P(1), which reads 0 or 1 only if it is certain."""
    chance = float(chance_of_one(np.asarray(ratio)))
    if np.isfinite(ratio) and not 1e-300 < chance < _ALMOST_ONE:
        return "≈1" if ratio < 0 else "≈0"
    return short_of_one(chance, digits)


def size_of(code: Code) -> str:
    return _("{carried:,} bits sent as {sent:,}: rate {rate:.3g}").format(
        carried=code.dimension, sent=code.length, rate=code.rate
    )


def damage(word: Bits, truth: Bits, unknown: str) -> str:
    """`unknown` describes the bits with no value, and has a `{count}`."""
    lost = int(np.count_nonzero(word == UNKNOWN))
    wrong = int(np.count_nonzero(word != truth)) - lost
    parts = [_("{count} wrong").format(count=wrong)] * bool(wrong)
    return ", ".join(parts + [unknown.format(count=lost)] * bool(lost)) or _("none wrong")


def verdict(reception: Reception) -> tuple[str, bool]:
    """A sentence, and whether the message came through."""
    sent = reception.transmission
    failing = len(sent.code.unsatisfied(reception.word))
    if np.array_equal(reception.message, sent.message_bits) and not failing:
        return _("The message is recovered."), True
    counts = damage(reception.message, sent.message_bits, _("{count} undecided"))
    if failing:
        text = ngettext(
            "No codeword found: {count} check fails. Message: {damage}.",
            "No codeword found: {count} checks fail. Message: {damage}.",
            failing,
        )
        return text.format(count=failing, damage=counts), False
    return _("The message is not recovered: {damage}.").format(damage=counts), False


def status(reception: Reception) -> list[str]:
    code, taken = reception.transmission.code, reception.decoded.iterations
    method = code.decoders[reception.transmission.chosen_decoder.name]
    text = _("Exact ({method})") if method.exact else _("Approximate ({method})")
    parts = [text.format(method=_(method.title))]
    if taken is not None and method.iterates:
        parts.append(iteration_count(int(taken[0])))
    return [*parts, size_of(code)]


def posterior_sections(reception: Reception, model: Model, digits: int) -> list[Section]:
    posteriors, code = reception.posteriors, reception.transmission.code
    columns = {_("Channel"): reception.ratios}
    method = code.decoders[reception.transmission.chosen_decoder.name]
    if reception.beliefs is not None and not (method.exact and posteriors):
        columns[_("Decoder")] = reception.beliefs
    if posteriors:
        columns[_("Exact")] = posteriors.ratios
    values, sent = list(columns.values()), reception.transmission
    signals = {_("Signal"): sent.signal} if sent.channel == "gaussian" and reception.as_sent else {}

    def cell(row: int, column: int) -> str:
        return [
            symbol(model.variable_by_id[row]),
            *(f"{signal[row]:+.3f}".replace("-", "−") for signal in signals.values()),
            *(chance_text(ratios[row], digits) for ratios in values),
        ][column]

    listing = Listing([_("Bit"), *signals, *columns], code.length, cell, 1 + len(signals))
    bits = Section(_("Probability that each bit is 1"), "", listing)
    tables = [*_message(reception, digits), bits]
    if posteriors:
        return [_codewords(reception, posteriors, digits), *tables]
    text = _("Codewords are listed for up to {carried} message bits and {sent} sent bits.")
    return [*tables, Section("", text.format(carried=exact.MAX_DIMENSION, sent=exact.MAX_LENGTH))]


def _message(reception: Reception, digits: int) -> list[Section]:
    """A parity code's message is among its sent bits, so it needs no table of its own."""
    sent, ratios = reception.transmission, reception.message_beliefs
    if ratios is None or isinstance(sent.code, ParityCode):
        return []

    def cell(row: int, column: int) -> str:
        return (str(row + 1), str(sent.message_bits[row]), chance_text(ratios[row], digits))[column]

    listing = Listing([_("Message bit"), _("Sent"), _("Decoder")], len(ratios), cell)
    return [Section(_("Probability that each message bit is 1"), "", listing)]


def _codewords(reception: Reception, posteriors: exact.Posteriors, digits: int) -> Section:
    words, chances, sent = posteriors.words, posteriors.probabilities, reception.transmission.sent
    short = words.shape[1] <= _MOST_SPELLED_BITS
    names = words if short else posteriors.messages
    distances = np.count_nonzero(words == 1 - reception.received.astype(int), axis=1)

    def is_sent(row: int) -> bool:
        return np.array_equal(words[row], sent)

    def cell(row: int, column: int) -> str:
        name = spelled(names[row]) + " ✓" * is_sent(row)
        return (name, short_of_one(float(chances[row]), digits), str(distances[row]))[column]

    text = _("✓ was sent. Distances are from the received word.")
    nearest = int(distances.argmin())
    if np.count_nonzero(distances == distances[nearest]) == 1 and chances[nearest] < chances[0]:
        hard = _("Hard decisions would pick the nearest, {word}.")
        text += " " + hard.format(word=spelled(names[nearest]))
    listing = Listing(
        [_("Codeword") if short else _("Message"), _("Posterior"), _("Distance")],
        min(len(words), _MOST_LISTED_WORDS),
        cell,
        tone=lambda row: Tone.CHOSEN if is_sent(row) else None,
    )
    return Section(_("Most probable codewords (exact)"), text, listing)
