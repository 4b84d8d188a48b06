"""Reads a `.pgms` file, and checks all of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from pgmstudio.formats.native.data import restored_data
from pgmstudio.formats.native.lines import read_numbers
from pgmstudio.formats.native.places import blaming, line_of
from pgmstudio.formats.native.records import (
    ALL_RULES,
    FORMAT_VERSION,
    REAL_RULES,
    SavedFactor,
    SavedFile,
    SavedState,
    SavedTemplate,
    SavedVariable,
    SavedVersion,
)
from pgmstudio.formats.native.scenes import read_scene, read_template
from pgmstudio.formats.native.slices import with_saved_slices
from pgmstudio.graphs.equivalence import graph_only
from pgmstudio.i18n import _
from pgmstudio.inference.derived import derived
from pgmstudio.inference.templates import TEMPLATES, built
from pgmstudio.model.chain import Chain
from pgmstudio.model.constraints import Constraints, arrows_named
from pgmstudio.model.document import Document, Note
from pgmstudio.model.dynamic import variable_in_time
from pgmstudio.model.errors import FileError, ModelError
from pgmstudio.model.evidence import Finding, finding_for
from pgmstudio.model.factor import Factor
from pgmstudio.model.frames import Frame, Frames
from pgmstudio.model.ids import copy_id
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.sketch import Cluster, Sketch
from pgmstudio.model.table import FactorKind, Table
from pgmstudio.model.validity import checked
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import give_way, giving_way

SIGNATURE = re.compile(r"\A\s*\{")


def read(text: str) -> Document:
    try:
        return _document(_record(text), text)
    except RecursionError:
        raise FileError(_("The JSON is nested too deeply.")) from None
    except msgspec.DecodeError as error:
        raise FileError(
            _("Not a valid model: {reason}.").format(reason=error), line=line_of(text, error)
        ) from None


def _record(text: str) -> SavedFile:
    try:
        give_way()
        record = msgspec.json.decode(text, type=SavedFile)
    except msgspec.ValidationError:
        _check_version(msgspec.json.decode(text, type=SavedVersion).format_version)
        raise
    _check_version(record.format_version)
    return record


def _check_version(version: int) -> None:
    if version > FORMAT_VERSION:
        reason = _("A newer pgmstudio saved this file (format {version}); update to open it.")
        raise FileError(reason.format(version=version))


def _drawn(record: SavedFile, text: str) -> Document:
    variables, factors = [], []
    for index, saved in enumerate(giving_way(record.variables)):
        with blaming(text, "variables", index):
            variables.append(
                Variable(
                    saved.id, saved.name, saved.states, saved.label, saved.comment, saved.dimension
                )
            )
    model = Model(record.kind, variables, next_id=record.next_id)
    for index, factor in enumerate(giving_way(record.factors)):
        with blaming(text, "factors", index):
            factors.append(_factor(model.variable, factor))
    placed: list[SavedVariable | SavedFactor] = [*record.variables, *record.factors]
    positions = {node.id: node.position for node in placed if node.position}
    return Document(checked(model.changed(factors=factors)), positions=positions)


def _from_template(record: SavedFile, saved: SavedTemplate) -> Document:
    if saved.name not in TEMPLATES or record.variables or record.factors:
        message = _("A template is one of {names}, and stands in for all variables and factors.")
        raise ModelError(message.format(names=", ".join(TEMPLATES)))
    document = built(read_template(saved.name, saved.choices))
    return replace(document, positions={**document.positions, **saved.moved})


def _document(record: SavedFile, text: str) -> Document:
    drawn = _from_template(record, record.template) if record.template else _drawn(record, text)
    model, findings = drawn.model, dict[int, Finding]()
    if len({note.id for note in record.notes}) < len(record.notes):
        raise FileError(_("Two notes have the same id."))
    for index, found in enumerate(record.findings):
        with blaming(text, "findings", index):
            variable = model.variable(found.variable)
            finding = finding_for(variable, found.value)
            if found.forced and not finding.is_hard:
                raise ModelError(_("An intervention sets a variable to one state."))
            findings[copy_id(variable.id, found.copy)] = finding._replace(forced=found.forced)
    scenes = []
    for index, scene in enumerate(record.scenes or ()):
        with blaming(text, "scenes", index):
            scenes.append(read_scene(scene))
    document = Document(
        model,
        record.title,
        record.description,
        drawn.positions,
        {note.id: Note(note.text, note.position) for note in record.notes},
        findings,
        record.style,
        None if record.clusters is None else _sketch(model, record, text),
        _frames(model, record),
        None
        if record.rival is None
        else tuple(
            (model.variable(a).id, model.variable(b).id, edge == "->")
            for a, edge, b in record.rival
        ),
        chain=None if record.chain is None else _chain(record.chain),
        real=bool(record.real),
        constraints=Constraints(
            arrows_named(model, record.required or ()),
            arrows_named(model, record.forbidden or ()),
            record.max_parents,
        ).checked(model.variable_by_id),
        template=drawn.template,
        scenes=tuple(scenes),
    )
    graph_only(model, document.rival or ())
    later = []
    for index, table in enumerate(record.transitions or ()):
        with blaming(text, "transitions", index):
            later.append(_factor(partial(variable_in_time, model), table))
    document = with_saved_slices(document, record.slices, later)
    derived(document)
    if saved := record.data:
        truth = read(bytes(saved.truth).decode()) if saved.truth else None
        document = replace(document, data=restored_data(saved, truth))
    if not record.groups:
        return document
    with blaming(text, "groups", 0):
        named = (map(document.unrolled.variable, names) for names in record.groups)
        return replace(document, groups=tuple(tuple(v.id for v in group) for group in named))


def _chain(states: list[SavedState]) -> Chain:
    return Chain(
        tuple(state.name for state in states),
        tuple(state.position for state in states),
        Table([np.array(read_numbers(state.to), float) for state in states]),
        Table([state.start for state in states]),
        Table([state.target for state in states]),
    )


def _frames(model: Model, record: SavedFile) -> Frames:
    saved = record.frames or []
    frames = {
        f.id: Frame(f.name, frozenset(f.members), f.count, f.closed, f.maximises) for f in saved
    }
    taken = model.variable_by_id.keys() | model.factor_by_id.keys()
    if len(frames) < len(saved) or any(id in taken or id >= model.next_id for id in frames):
        raise ModelError(_("Each plate or box needs an id of its own, below next_id."))
    boxes = model.kind is Kind.FORNEY_GRAPH
    if any(
        not f.members <= (taken if boxes else model.variable_by_id.keys())
        or (f.closed and not boxes)
        for f in frames.values()
    ):
        raise ModelError(
            _("A plate holds variables of the model, and only a Forney graph has boxes.")
        )
    return frames


def _sketch(model: Model, record: SavedFile, text: str) -> Sketch:
    def ids(names: list[str]) -> tuple[int, ...]:
        return tuple(sorted({model.variable(name).id for name in names}))

    clusters: dict[int, Cluster] = {}
    sepsets: dict[tuple[int, int], tuple[int, ...]] = {}
    for index, cluster in enumerate(record.clusters or ()):
        with blaming(text, "clusters", index):
            if cluster.number in clusters:
                raise ModelError(_("A cluster needs a number of its own."))
            clusters[cluster.number] = Cluster(ids(cluster.variables), cluster.position)
    sketch = Sketch(
        clusters, sepsets, {f: c.number for c in record.clusters or () for f in c.factors}
    )
    for index, sepset in enumerate(record.sepsets or ()):
        with blaming(text, "sepsets", index):
            a, b = sorted(sepset.between)
            if a not in clusters or b not in clusters:
                raise ModelError(_("This sepset names a cluster that the file does not have."))
            sketch.check_link(a, b)
            sepsets[a, b] = sketch.checked_sepset(a, b, ids(sepset.variables))
    return sketch.within(model)


def _factor(named: Callable[[str], Variable], record: SavedFactor) -> Factor:
    if record.conditional and not record.scope:
        raise ModelError(_("A conditional table needs a variable."))
    variables = tuple(map(named, record.scope))
    try:
        kind = _kind(record, variables)
    except msgspec.ValidationError as error:
        raise ModelError(str(error)) from None
    return Factor(record.id, variables, kind, record.conditional, record.name)


def _kind(record: SavedFactor, variables: Sequence[Variable]) -> FactorKind:
    values = read_numbers(record.values) if record.values else None
    if values is not None and not record.rule:
        return Table(values, filled=record.filled)
    if values is None and record.rule in ALL_RULES:
        real = record.rule in REAL_RULES
        shape = [v.dimension if real else len(v.states) for v in variables]
        listed = giving_way(record.parameters.items())
        parameters = {name: msgspec.json.decode(raw) for name, raw in listed}
        return msgspec.convert({**parameters, "shape": shape}, ALL_RULES[record.rule])
    message = _("A factor has either values or one of the rules {names}.")
    raise ModelError(message.format(names=", ".join(ALL_RULES)))
