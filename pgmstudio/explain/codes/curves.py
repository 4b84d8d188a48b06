"""Error rates against noise, as a plot and a table."""

from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import significant
from pgmstudio.explain.phrases import iteration_count
from pgmstudio.explain.text import INPUT_TONES, Tone
from pgmstudio.i18n import _
from pgmstudio.inference.codes.channels import Channel
from pgmstudio.inference.codes.code import Code, Decoder
from pgmstudio.inference.codes.error_rates import ErrorRate

_TONES = (*INPUT_TONES, Tone.RESULT)


def _name(code: Code, decoder: Decoder, decoders: Sequence[Decoder]) -> str:
    if len({each.name for each in decoders}) == len(decoders):
        return _(code.decoders[decoder.name].title)
    return iteration_count(decoder.iterations)


def curve_sections(
    code: Code, channel: Channel, decoders: Sequence[Decoder], rows: Sequence[Sequence[ErrorRate]]
) -> list[Section]:
    """Each row has one level of noise, with an entry for each decoder."""
    levels = np.linspace(min(channel.sweep), max(channel.sweep), 40)
    uncoded = [channel.uncoded(noise) for noise in levels]
    series = [Series(_("uncoded"), Tone.MUTED, levels, uncoded, "dashes")]
    for place, decoder in enumerate(decoders):
        seen = [row[place] for row in rows if row[place].failures]
        x, y = [each.noise for each in seen], [each.bit_error_rate for each in seen]
        notes = [str(decoder.iterations) * (at == x[-1]) for at in x] if len(decoders) > 1 else []
        tone = _TONES[place % len(_TONES)]
        series.append(Series(_name(code, decoder, decoders), tone, x, y, notes=notes))
    chart = Chart(series, _(channel.noise_title), _("Bit error rate"), log_y=True, height=250)
    if not rows:
        return [Section(chart=chart)]
    last = [row[-1] for row in rows]
    lines = [
        [
            f"{each.noise:g}",
            significant(each.uncoded, 2),
            significant(each.bit_error_rate, 2) if each.failures else _("none seen"),
            f"{each.failures:,} / {each.words:,}",
        ]
        for each in last
    ]
    text = _("Estimates from random messages: a point with few failed words is rough.")
    if not last[-1].failures:
        text += " " + _("The curve ends where no error was seen.")
    headings = [channel.noise_symbol, _("Uncoded"), _("Coded"), _("Failed words")]
    heading = _name(code, decoders[-1], decoders) if len(decoders) > 1 else ""
    return [Section(chart=chart), Section(heading, text, Listing.of(headings, lines))]
