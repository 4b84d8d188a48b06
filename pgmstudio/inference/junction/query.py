"""The junction tree as a query method."""

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference import elimination
from pgmstudio.inference.junction.tree import junction_tree
from pgmstudio.inference.results import Found
from pgmstudio.model.decomposition import sums_hidden
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


def marginals(model: Model, evidence: Evidence, watch: Watch) -> tuple[Floats, float]:
    return junction_tree(model).marginals(evidence, watch)


def most_probable(model: Model, evidence: Evidence, over: Scope | None, watch: Watch) -> Found:
    """A calibration treats all variables alike, so elimination answers where some are summed."""
    if over is not None or sums_hidden(model):
        return elimination.most_probable(model, evidence, over, watch)
    return junction_tree(model).most_probable(evidence, watch)
