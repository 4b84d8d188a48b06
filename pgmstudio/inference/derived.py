"""From a document as drawn to the plain model that it stands for.

Plates and time slices are unrolled, closed boxes become factors, chain components get their
normalisers, and interventions cut arrows. Derived tables are computed only when read.
"""

import functools
from collections.abc import Collection
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

import numpy as np

from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.graphs.triangulation import triangulate
from pgmstudio.i18n import _
from pgmstudio.inference.elimination import summary
from pgmstudio.inference.engine.runner import Semiring
from pgmstudio.inference.sequences.stretch import stretched
from pgmstudio.model import frames
from pgmstudio.model.cycles import components
from pgmstudio.model.decomposition import decomposed
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.evidence import Evidence, Finding
from pgmstudio.model.factor import Factor
from pgmstudio.model.frames import Frame
from pgmstudio.model.ids import normaliser_id
from pgmstudio.model.interventions import intervened
from pgmstudio.model.limits import MAX_BOX_ENTRIES, MAX_LOG
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import Floats


def too_extreme(logs: Floats) -> bool:
    """Whether some weight would overflow or vanish as a plain number."""
    return bool(np.abs(logs[np.isfinite(logs)]).max(initial=0) > MAX_LOG)


class Summary:
    """Part of a model with all but `scope` summarised away; if `inverted`, one over that."""

    filled = True

    def __init__(
        self,
        part: Model,
        evidence: Evidence,
        scope: Scope,
        name: str,
        maximises: bool = False,
        inverted: bool = False,
    ) -> None:
        self._question = (part, evidence, scope, Semiring(maximises))
        self._name, self._inverted = name, inverted

    @cached_property
    def logs(self) -> Floats:
        logs = summary(*self._question)[0].logs
        if self._inverted and logs.min() == -np.inf:
            message = _(
                "The component {name} has weight 0 for some states of its parents, so it cannot be "
                "normalised."
            )
            raise ModelError(message.format(name=self._name))
        return -logs if self._inverted else logs

    @cached_property
    def entries(self) -> Floats:
        if too_extreme(self.logs):
            raise TooLarge(
                _("The weights in {name} are too extreme for one table; scale its factors.").format(
                    name=self._name
                )
            )
        return np.exp(self.logs)


def _part(model: Model, factors: Collection[Factor]) -> Model:
    ids = sorted({id for factor in factors for id in factor.ids})
    return Model(Kind.FACTOR_GRAPH, (model.variable_by_id[id] for id in ids), factors)


@functools.lru_cache(maxsize=4)
def _with_normalisers(model: Model) -> Model:
    added = []
    for group in components(model):
        potentials = {f.id: f for id in group for f in model.factors_of[id] if not f.conditional}
        if potentials:
            parents = tuple(sorted({parent for id in group for parent in model.parents[id]}))
            part = _part(model, [*(model.cpt_of[id] for id in group), *potentials.values()])
            names = ", ".join(model.variable_by_id[id].name for id in group[:6])
            kind = Summary(part, {}, parents, f"{{{names}}}", inverted=True)
            scope = tuple(model.variable_by_id[id] for id in parents)
            added.append(
                Factor(
                    normaliser_id(model.cpt_of[group[0]].id),
                    scope,
                    kind,
                    name="1/Z",
                    normalises=True,
                )
            )
    return model.changed(factors=[*model.factors, *added])


def _close(model: Model, id: int, box: Frame, inside: set[int], findings: Evidence) -> Model:
    model.require_discrete()
    factors = [factor for factor in model.factors if factor.id in inside]
    part = _part(model, factors)
    inner = {
        v
        for v in part.variable_by_id
        if all(f.id in inside for f in model.factors_of[v])
        and (len(model.factors_of[v]) == 2 or v in box.members)
    }
    scope = tuple(v for v in part.variable_by_id if v not in inner)
    structure = Structure.of(decomposed(part))
    steps = triangulate(structure, [structure.sizes.keys() - scope])
    largest = max([structure.entries(scope), *(step.entries for step in steps)])
    if largest > MAX_BOX_ENTRIES:
        raise TooLarge(
            _(
                "{name} is too large to close: with {count} edges leaving it, that needs a table "
                "of {size:.3g} entries, and the limit is {limit:,}."
            ).format(name=box.name, count=len(scope), size=Decimal(largest), limit=MAX_BOX_ENTRIES)
        )
    kind = Summary(
        part, {v: findings[v] for v in inner if v in findings}, scope, box.name, box.maximises
    )
    closed = Factor(id, tuple(model.variable_by_id[v] for v in scope), kind, name=box.name)
    variables = (variable for v, variable in model.variable_by_id.items() if v not in inner)
    return model.changed(
        variables, [*(factor for factor in model.factors if factor.id not in inside), closed]
    )


@functools.lru_cache(maxsize=4)
def _with_boxes_closed(
    model: Model, boxes: tuple[tuple[int, Frame], ...], findings: tuple[tuple[int, Finding], ...]
) -> Model:
    closed, done = dict(boxes), dict[int, Frame]()
    for id in reversed(frames.outermost_first(closed)):
        box = closed[id]
        inside = {
            *box.members,
            *(other for other, inner in done.items() if inner.members <= box.members),
        }
        model, done[id] = _close(model, id, box, inside, dict(findings)), box
    return model


def whole_model(document: Document) -> Model:
    """With every box open, and no intervention."""
    model = document.unrolled if document.frames or document.slices else document.model
    return _with_normalisers(model) if model.kind is Kind.CHAIN_GRAPH else model


def derived(document: Document) -> Document:
    """The document as it is shown and answered. It raises an error if that cannot be."""
    if document.slices:
        document = stretched(document)
    frames.check(document.frames, document.model)
    model, positions = whole_model(document), document.positions
    if closed := {id: frame for id, frame in document.frames.items() if frame.closed}:
        enclosed = {
            v
            for box in closed.values()
            for id in box.members
            if id in model.factor_by_id
            for v in model.factor_by_id[id].ids
        }
        inner = tuple((id, finding) for id, finding in document.findings.items() if id in enclosed)
        model = _with_boxes_closed(model, tuple(closed.items()), inner)
        for id, box in closed.items():
            drawn = (m for m in box.members if m in document.model.factor_by_id)
            if points := [positions[member] for member in drawn if member in positions]:
                x, y = (sum(axis) / len(points) for axis in zip(*points, strict=True))
                positions = {**positions, id: (x, y)}
    findings = {
        id: finding for id, finding in document.findings.items() if id in model.variable_by_id
    }
    cut = intervened(model, findings)
    if cut is document.model and len(findings) == len(document.findings):
        return document
    return replace(
        document,
        model=cut,
        positions=positions,
        findings=findings,
        frames={},
        unforced=None if cut is model else model,
    )
