"""The marginals of a Gaussian document, with those that they are compared to."""

import contextlib
import functools
from typing import NamedTuple

from pgmstudio.explain.gaussians.portraits import Portraits
from pgmstudio.explain.gaussians.warming import warm_up_beliefs
from pgmstudio.explain.text import Tone
from pgmstudio.gui.canvas.marks import Key, Marks
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian import query
from pgmstudio.inference.gaussian.query import GaussianBeliefs
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ImpossibleEvidence
from pgmstudio.model.interventions import merely_seen
from pgmstudio.model.watch import Watch


class GaussianAnswer(NamedTuple):
    """`others` are the marginals before the evidence, and had interventions only been seen."""

    beliefs: GaussianBeliefs
    others: dict[Tone, tuple[str, GaussianBeliefs]]

    def marks(self, digits: int, stale: bool) -> Marks:
        others = {tone: beliefs for tone, (_title, beliefs) in self.others.items()}
        return Marks(
            portraits=Portraits(self.beliefs, digits, others),
            stale=stale,
            legend=[Key("dashes", tone, title) for tone, (title, _each) in self.others.items()],
        )


def gaussian_answer(document: Document, method: str, watch: Watch) -> GaussianAnswer:
    ask = functools.partial(query.marginals, method=method, watch=watch)
    beliefs, others = ask(document.model, document.findings), {}
    with contextlib.suppress(ImpossibleEvidence):
        if document.findings:
            others[Tone.RESULT] = (
                _("before the evidence"),
                ask(document.unforced or document.model, {}),
            )
        if document.unforced:
            others[Tone.THIRD] = (
                _("if only seen"),
                ask(document.unforced, merely_seen(document.findings)),
            )
    for each in (beliefs, *(other for _title, other in others.values())):
        warm_up_beliefs(document.model, each, watch)
    return GaussianAnswer(beliefs, others)
