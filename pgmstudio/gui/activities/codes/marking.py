"""A word on the canvas."""

from collections.abc import Callable

import numpy as np

from pgmstudio.explain.text import Span, Tone
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.i18n import _
from pgmstudio.inference.codes.code import Bits, Code, spelled


def word_marks(
    code: Code,
    sent: Bits | None,
    received: Bits,
    word: Bits,
    belief: tuple[str, Callable[[int], str]] | None,
) -> Marks:
    """`belief` has the name of the number to write under each bit, and gives it."""
    failing = set(code.unsatisfied(word))
    arrived, decided = spelled(received), spelled(word)
    damaged, wrong = (
        set() if sent is None else set(np.flatnonzero(each != sent).tolist())
        for each in (received, word)
    )

    def captions(key: int) -> list[Span]:
        if not 0 <= key < code.length:
            return [Span("✗", Tone.FAULT)] * (key in failing)
        text = _("got {bit}").format(bit=arrived[key])
        first = Span(f"{text} ✗", Tone.FAULT) if key in damaged else Span(text, Tone.MUTED)
        if arrived[key] == "?":
            first = Span(_("erased"), Tone.RESULT)
        return [first, Span(belief[1](key))] if belief else [first]

    def badge(key: int) -> str | None:
        return decided[key] if 0 <= key < code.length else None

    text = (
        _("decided bit; below, {belief}").format(belief=belief[0]) if belief else _("decided bit")
    )
    legend = [Key("badge", Tone.MUTED, text)]
    if mended := damaged - wrong:
        legend.append(Key("fill", Tone.CHOSEN, _("mended")))
    if failing or wrong:
        legend.append(Key("badge", Tone.FAULT, _("wrong or unsatisfied")))
    return Marks(
        outlines=dict.fromkeys([*failing, *wrong], Tone.FAULT),
        fills=dict.fromkeys(mended, Tone.CHOSEN),
        badge=badge,
        captions=captions,
        telling=("outlines", "fills", "badge"),
        given_captions=lambda key: captions(key)[: 0 <= key < code.length],
        legend=legend,
    )
