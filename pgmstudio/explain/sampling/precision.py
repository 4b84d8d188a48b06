"""How many samples a precision needs, and what rare evidence does to that."""

import math

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.numbers import from_log, significant
from pgmstudio.explain.sampling.running import Snapshot
from pgmstudio.explain.text import Tone
from pgmstudio.i18n import _
from pgmstudio.inference.sampling.precision import hoeffding, rejection_tries, samples_needed

_USUAL_RAREST = 1e-6
_RAREST, _RAREST_PLOTTED = 1e-250, 1e-100


def _count(count: float) -> str:
    return f"{math.ceil(count):,}" if count < 1e12 else significant(count, 3)


def precision_sections(
    precision: float, snapshot: Snapshot | None, log_evidence: float | None
) -> list[Section]:
    """`log_evidence` is ln P(evidence), where there is evidence and that is known."""
    needed = samples_needed(precision)
    lines = [
        [_("Independent samples"), _count(needed)],
        [_("By Hoeffding's bound"), _count(hoeffding(precision, 0.95))],
    ]
    if snapshot and snapshot.sampled.converged:
        name = _("Sweeps") if snapshot.method.is_chain else _("Tries")
        title = _("{rounds}, going by this run").format(rounds=name)
        lines.append([title, _count(snapshot.estimate.tries_needed(precision))])
    text = _("Rejection keeps only a share P(evidence) of its tries.")
    rarest, here = _USUAL_RAREST, []
    if log_evidence is not None:
        text += " " + _("Here that is {value}.").format(value=from_log(log_evidence, 3))
        if (chance := min(math.exp(log_evidence), 1)) > _RAREST:
            tries = rejection_tries(needed, chance)
            lines.append([_("Rejection's tries, with this evidence"), _count(tries)])
        if chance > _RAREST_PLOTTED:
            rarest = min(rarest, chance / 10)
            here = [Series(_("this evidence"), Tone.RESULT, [chance], [tries], "points")]
    chances = np.geomspace(rarest, 1, 40)
    curve = [float(rejection_tries(needed, chance)) for chance in chances]
    series = [Series(_("tries needed"), Tone.FIRST, chances, curve), *here]
    return [
        Section(listing=Listing.of([_("With 95% confidence"), _("needed")], lines)),
        Section(
            text=text, chart=Chart(series, _("P(evidence)"), log_x=True, log_y=True, height=165)
        ),
    ]
