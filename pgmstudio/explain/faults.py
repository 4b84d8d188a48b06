"""What is wrong with a cluster graph, in words."""

from collections.abc import Sequence

from pgmstudio.explain.text import cluster_name, cut_short, symbol
from pgmstudio.graphs.sketches import Fault, Flaw
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.model import Model
from pgmstudio.model.sketch import Sketch


def describe(model: Model, sketch: Sketch, fault: Fault) -> str:
    if fault.flaw is Flaw.HOMELESS_FACTOR:
        text = _("Family preservation fails: no cluster holds all the variables of {title}.")
        return text.format(title=model.factor_by_id[fault.subject].title)
    numbers = list(sketch.clusters)
    clusters = ", ".join(cut_short((cluster_name(numbers[each]) for each in fault.clusters), 8))
    return {
        Flaw.MISSING_VARIABLE: _("No cluster holds {name}."),
        Flaw.CYCLE: _(
            "Running intersection fails: {name} goes round the cycle {clusters}, so it is counted "
            "again and again."
        ),
        Flaw.DISCONNECTED: _(
            "Running intersection fails: sepsets with {name} do not connect {clusters}, so they "
            "need not agree on it."
        ),
    }[fault.flaw].format(name=symbol(model.variable_by_id[fault.subject]), clusters=clusters)


def headline(model: Model, fault: Fault) -> str:
    if fault.flaw is Flaw.HOMELESS_FACTOR:
        return _("Invalid: {name} has no cluster").format(
            name=model.factor_by_id[fault.subject].title
        )
    return {
        Flaw.MISSING_VARIABLE: _("Invalid: {name} has no cluster"),
        Flaw.CYCLE: _("Invalid: {name} goes round a cycle"),
        Flaw.DISCONNECTED: _("Invalid: {name} is disconnected"),
    }[fault.flaw].format(name=symbol(model.variable_by_id[fault.subject]))


def can_run(faults: Sequence[Fault]) -> bool:
    """Even on purpose, a graph that lacks a variable cannot."""
    return all(fault.flaw is not Flaw.MISSING_VARIABLE for fault in faults)


def require_runnable(
    model: Model, sketch: Sketch, faults: Sequence[Fault], allow_invalid: bool
) -> None:
    if faults and not (allow_invalid and can_run(faults)):
        raise ModelError(describe(model, sketch, faults[0]))
