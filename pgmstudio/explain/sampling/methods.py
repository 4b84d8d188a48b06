"""What each sampler does."""

from pgmstudio.i18n import _
from pgmstudio.inference.sampling.options import Method


def method_summary(method: Method) -> str:
    return {
        Method.FORWARD: _("Draw each variable from its own table, parents first."),
        Method.REJECTION: _(
            "Draw each variable from its own table, parents first, and throw the sample away as "
            "soon as it contradicts the evidence."
        ),
        Method.WEIGHTING: _(
            "Fix the observed variables and draw the others, parents first. Each sample is "
            "weighted by how likely it makes the evidence."
        ),
        Method.GIBBS: _(
            "Start from any state, and redraw one variable after another given its Markov blanket."
        ),
        Method.METROPOLIS: _(
            "Start from any state, propose a change to one variable, and accept it with a chance "
            "that keeps the target distribution."
        ),
    }[method]
