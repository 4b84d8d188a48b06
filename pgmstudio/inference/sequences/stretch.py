"""The part of a sequence that is derived: all of it, or a stretch that stands in for the whole.

The forward message into a stretch becomes the tables of the variables that it is about. The
backward message becomes an observed variable, `ELSEWHERE`. So marginals in the stretch are exact.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, lru_cache

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import logs_of
from pgmstudio.inference.sequences.ends import Ends, Passage
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import hard
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import OWN, copy_id, copy_number, normaliser_id, template_of
from pgmstudio.model.model import Model
from pgmstudio.model.slice_edits import slices_of
from pgmstudio.model.table import Floats
from pgmstudio.model.unrolling import copy_at, observations, stretch, unrolled_parts
from pgmstudio.model.variable import Variable

ELSEWHERE = normaliser_id(OWN - 2)
_ITS_TABLE = ELSEWHERE + 1


class _Derived:
    """A conditional table at an end of the stretch, worked out when first read."""

    def __init__(
        self, ends: Callable[[], Ends], rows: Callable[[Ends], Floats], filled: bool
    ) -> None:
        self.ends, self._rows, self.filled = ends, rows, filled

    @cached_property
    def entries(self) -> Floats:
        rows = self._rows(self.ends())
        rows = np.where(rows.any(axis=1, keepdims=True), rows, 1)
        rows /= rows.sum(axis=1, keepdims=True)
        return rows.ravel()

    @cached_property
    def logs(self) -> Floats:
        return logs_of(self.entries)


def log_left_out(model: Model) -> float:
    """What to add to ln Z of a derived model, to have that of its whole sequence."""
    table = model.factor_by_id.get(_ITS_TABLE)
    return table.kind.ends().log_scale if table and isinstance(table.kind, _Derived) else 0.0


def is_stretch(model: Model) -> bool:
    return ELSEWHERE in model.variable_by_id


def require_whole(model: Model) -> None:
    """For questions whose answers on a stretch are not those of its sequence."""
    if is_stretch(model):
        raise ModelError(
            _(
                "This needs all the time slices at once, and the sequence is too long for that. "
                "Shorten it in Query, which also finds its Viterbi path at any length."
            )
        )


class _Question:
    """A document as a cache's key: equal to another that differs only in what no table shows."""

    def __init__(self, document: Document, whole: bool) -> None:
        self.document, slices = document, slices_of(document)
        self._key: list[object] = [
            document.model,
            slices.length,
            slices.transitions,
            slices.outside,
        ]
        self._key += [] if whole else [slices.observed, document.findings]

    def __hash__(self) -> int:
        return hash(self.document.model)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Question) and self._key == other._key


@lru_cache(maxsize=2)
def _passage(question: _Question) -> Passage:
    return Passage(question.document)


@lru_cache(maxsize=4)
def _model(question: _Question, times: range) -> Model:
    model, slices = question.document.model, slices_of(question.document)
    variables, factors = unrolled_parts(model, slices, times)
    if len(times) == slices.length:
        return model.changed(variables.values(), factors)
    carried = slices.carried(model)
    lasting = sum(key in slices.outside for key in carried)
    shape = [len(model.variable_by_id[template_of(key)].states) for key in carried]
    passage, split = _passage(question), (math.prod(shape[:lasting]), math.prod(shape[lasting:]))
    ends = cache(lambda: passage.ends(times, split))

    def scope_and_part(time: int) -> tuple[list[Variable], Callable[[Floats], Floats]]:
        """The copies in the message from this slice, and how to pick out their entries."""
        ages = ((key, time - copy_number(key)) for key in carried)
        ids = [
            key if key in slices.outside else copy_id(template_of(key), [at]) if at >= 0 else None
            for key, at in ages
        ]
        templates = [(id, model.variable_by_id[template_of(id)]) for id in ids if id is not None]
        picks = (*(0 if id is None else slice(None) for id in ids), ...)
        return (
            [v if id in slices.outside else copy_at(v, copy_number(id)) for id, v in templates],
            lambda values: values.reshape(shape)[picks],
        )

    before, part_before = scope_and_part(times.start - 1)
    after, part_after = scope_and_part(times.stop - 1)

    def entering(axis: int) -> Factor:
        variable, count = before[axis], len(before[axis].states)
        rest = tuple(range(axis + 1, len(before)))
        id = copy_id(model.cpt_of[template_of(variable.id)].id, [copy_number(variable.id)])
        kind = _Derived(
            ends, lambda e: part_before(e.entering).sum(rest).reshape(-1, count), passage.filled
        )
        return Factor(normaliser_id(id), tuple(before[: axis + 1]), kind, True)

    def leaving(found: Ends) -> Floats:
        chances = part_after(found.leaving).reshape(math.prod(len(v.states) for v in after), -1)
        return np.column_stack([1 - chances[:, 0], chances[:, 0]])

    if times.stop == slices.length:
        after = after[:lasting]
    name = _("Evidence elsewhere")
    name += "′" * sum(other.startswith(name) for other in model.variables)
    elsewhere = Variable(ELSEWHERE, name, (_("other"), _("as seen")))
    return model.changed(
        [*before[lasting:], *variables.values(), elsewhere],
        [
            *map(entering, range(lasting, len(before))),
            *factors,
            Factor(_ITS_TABLE, (*after, elsewhere), _Derived(ends, leaving, passage.filled), True),
        ],
    )


def unrolled_whole(document: Document) -> Document:
    """As `stretched`, however long it is."""
    model = document.unrolled
    findings = {model.variables[name].id: each for name, each in document.evidence.items()}
    return replace(document, model=model, findings=findings, slices=None, positions={})


def stretched(document: Document) -> Document:
    """A plain document, with the observations of the slices that it holds as findings."""
    slices = slices_of(document)
    times = stretch(document.model, slices)
    model = _model(_Question(document, len(times) == slices.length), times)
    findings = {
        id: finding
        for id, finding in document.findings.items()
        if id in slices.outside or copy_number(id) in times
    }
    if is_stretch(model):
        findings[ELSEWHERE] = hard(model.variable_by_id[ELSEWHERE], 1)
    findings = {**observations(document.model, slices, times), **findings}
    return replace(document, model=model, findings=findings, slices=None)
