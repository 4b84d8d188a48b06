"""The edits that only Gaussian models have. Connecting and removing are as for any model."""

from dataclasses import replace

from pgmstudio.i18n import _
from pgmstudio.model import axes, edits
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.forney import equal_to
from pgmstudio.model.gaussian import Addition, Block, Gain, Measurement, Source
from pgmstudio.model.ids import template_of
from pgmstudio.model.model import Model
from pgmstudio.model.rules import Equality


def set_output(model: Model, factor_id: int, variable_id: int | None) -> Model:
    """Choose the edge that an addition or a gain computes; None makes them all inputs."""
    factor = model.factor_by_id[factor_id]
    if not isinstance(factor.kind, Block):
        raise ModelError(_("Only an addition or a gain has an output to choose."))
    output = None if variable_id is None else factor.ids.index(variable_id)
    turned = replace(factor, kind=replace(factor.kind, output=output))
    return model.with_factor(axes.refit(turned, factor.variables))


def set_dimension(document: Document, id: int, dimension: int) -> Document:
    """Edges tied by equalities and additions follow, and matrices are cut short or continued.

    Findings that no longer fit are dropped.
    """
    model = document.model
    if dimension < 1 or not model.variable_by_id[id].dimension:
        raise ModelError(_("Only a real variable has a dimension, and it is at least 1."))
    tied = equal_to(model, id, (Equality, Addition))
    new = {other: replace(model.variable_by_id[other], dimension=dimension) for other in tied}
    resized = edits.swapped(
        model, new, lambda factor, variables: axes.refit(factor, variables, {id: ()})
    )
    findings = {
        key: finding
        for key, finding in document.findings.items()
        if template_of(key) not in tied or len(finding.value) == dimension
    }
    return replace(document.with_model(resized), findings=findings)


def wanted_dimension(factor: Factor, as_output: bool = False) -> int:
    """The dimension that suits a new edge of this node."""
    match factor.kind:
        case Gain(matrix=matrix):
            return len(matrix) if as_output else len(matrix[0])
        case Source(mean=vector) | Measurement(value=vector):
            return len(vector)
    return max((variable.dimension for variable in factor.variables), default=1)
