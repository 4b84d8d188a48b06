"""Reading wide Gaussians ahead, as drawing them will. They remember what was slow."""

from pgmstudio.explain.gaussians.outlines import outlines
from pgmstudio.explain.gaussians.words import Form, parameters
from pgmstudio.inference.gaussian.density import MOST_NARROW, Gaussian
from pgmstudio.inference.gaussian.query import GaussianBeliefs
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch


def wide_names(model: Model) -> list[str]:
    return [name for name, each in model.variables.items() if each.dimension > MOST_NARROW]


def warm_up(density: Gaussian, watch: Watch, form: Form = Form.MOMENTS) -> None:
    watch.check()
    outlines([density], small=True)
    watch.check()
    if not parameters(density, form):
        density.equations()
    for number in range(density.dimension):
        watch.check()
        density.component(number)


def warm_up_beliefs(
    model: Model, beliefs: GaussianBeliefs, watch: Watch, form: Form = Form.MOMENTS
) -> None:
    """The first is read whatever its size, so that the kernels are compiled."""
    for name in list(beliefs)[:1]:
        beliefs[name].marginal([0]).component(0)
    for name in wide_names(model):
        warm_up(beliefs[name], watch, form)
