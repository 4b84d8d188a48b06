"""Writes a document as a `.pgms` file."""

from dataclasses import asdict, fields
from typing import Any

import msgspec
import numpy as np

from pgmstudio.formats.native.data import saved_data
from pgmstudio.formats.native.lines import one_record_a_line
from pgmstudio.formats.native.records import (
    ALL_RULES,
    FORMAT_VERSION,
    SavedCluster,
    SavedFactor,
    SavedFile,
    SavedFinding,
    SavedFrame,
    SavedNote,
    SavedSepset,
    SavedState,
    SavedTemplate,
    SavedVariable,
)
from pgmstudio.formats.native.scenes import saved_scene
from pgmstudio.formats.native.slices import saved_slices
from pgmstudio.inference.staging import own
from pgmstudio.inference.templates import dragged, template_name
from pgmstudio.model.constraints import names_of
from pgmstudio.model.document import Document, groups_where
from pgmstudio.model.evidence import Finding
from pgmstudio.model.factor import Factor
from pgmstudio.model.gaussian import GaussianRule
from pgmstudio.model.ids import copy_indices, copy_number, template_of
from pgmstudio.model.rules import Rule
from pgmstudio.model.watch import UNWATCHED, Watch, giving_way

_MOST_LISTED = 100


def write(document: Document, watch: Watch = UNWATCHED) -> bytes:
    return one_record_a_line(_fields(document, watch), watch)


def _fields(document: Document, watch: Watch) -> dict[str, object]:
    document = own(document)
    model, positions = document.model, document.positions
    record = SavedFile(
        format_version=FORMAT_VERSION,
        kind=model.kind,
        title=document.title,
        description=document.description,
        next_id=model.next_id,
        style=document.style,
        real=document.real or None,
        variables=[
            SavedVariable(id, v.name, v.states, v.label, v.comment, positions.get(id), v.dimension)
            for id, v in watch.over(model.variable_by_id.items())
        ],
        factors=[
            _saved_factor(f, document)
            for f in watch.over(() if document.template else model.factors)
        ],
        findings=[_finding(document, id, finding) for id, finding in document.findings.items()],
        frames=[
            SavedFrame(id, f.name, sorted(f.members), f.count, f.closed, f.maximises)
            for id, f in document.frames.items()
        ]
        or None,
        rival=None
        if document.rival is None
        else [
            (model.variable_by_id[a].name, "->" if arrow else "--", model.variable_by_id[b].name)
            for a, b, arrow in document.rival
        ],
        required=names_of(model, document.constraints.required) or None,
        forbidden=names_of(model, document.constraints.forbidden) or None,
        max_parents=document.constraints.max_parents,
        notes=[SavedNote(id, *note) for id, note in document.notes.items()],
        scenes=list(map(saved_scene, document.scenes)) or None,
    )
    if slices := document.slices:
        record.transitions = [_saved_factor(factor, document) for _at, factor in slices.transitions]
        record.slices = saved_slices(document)
    elif document.groups:
        copies = document.unrolled.variable_by_id
        groups = groups_where(document.groups, copies.__contains__)
        record.groups = [[copies[id].name for id in group] for group in groups]
    if sketch := document.sketch:

        def names(ids: tuple[int, ...]) -> list[str]:
            return [model.variable_by_id[id].name for id in ids]

        homes: dict[int, list[int]] = {}
        for factor_id, home in sketch.homes.items():
            homes.setdefault(home, []).append(factor_id)
        record.clusters = [
            SavedCluster(n, names(c.variables), c.position, homes.get(n, []))
            for n, c in sketch.clusters.items()
        ]
        record.sepsets = [SavedSepset(link, names(ids)) for link, ids in sketch.sepsets.items()]
    if chain := document.chain:
        numbers = chain.matrix, chain.start.entries, chain.target.entries
        record.chain = list(map(SavedState, chain.states, chain.positions, *numbers))
    if template := document.template:
        record.template = SavedTemplate(
            template_name(template), asdict(template), dragged(document)
        )
        record.variables = []
    if data := document.data:
        record.data = saved_data(data, _fields(data.truth, watch) if data.truth else None)
    parts = msgspec.structs.asdict(record)
    return {name: part for name, part in parts.items() if part is not None}


def _saved_factor(factor: Factor, document: Document) -> SavedFactor:
    return SavedFactor(
        id=factor.id,
        name=factor.name,
        scope=list(factor.scope),
        conditional=factor.conditional,
        position=document.positions.get(factor.id),
        filled=factor.kind.filled,
        **_numbers(factor),
    )


def _numbers(factor: Factor) -> dict[str, Any]:
    if not isinstance(factor.kind, Rule):
        return {"values": factor.kind.entries}
    name = next(name for name, rule in ALL_RULES.items() if isinstance(factor.kind, rule))
    parameters = {field.name: getattr(factor.kind, field.name) for field in fields(factor.kind)[1:]}
    if isinstance(factor.kind, GaussianRule) and max(factor.kind.shape, default=0) > _MOST_LISTED:
        parameters = {key: _matrices_as_arrays(value) for key, value in parameters.items()}
    return {"rule": name, "parameters": parameters}


def _matrices_as_arrays(value: Any) -> object:
    """Those are spelled in pieces."""
    match value:
        case [[[*_], *_], *_]:
            return list(map(_matrices_as_arrays, giving_way(value)))
        case [[*_], *_]:
            return np.array(value)
    return value


def _finding(document: Document, id: int, finding: Finding) -> SavedFinding:
    variable = document.model.variable_by_id[template_of(id)]
    copy = [copy_number(id)] if document.slices else copy_indices(id)
    value = finding.weights if finding.state is None else variable.states[finding.state]
    return SavedFinding(variable.name, finding.value or value, copy, finding.forced)
