"""Fitting a document into what another program's format can hold, and saying what is lost."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from pgmstudio.formats.names import Spelling, printable
from pgmstudio.formats.network import listing
from pgmstudio.i18n import N_, _
from pgmstudio.inference.derived import whole_model
from pgmstudio.model.document import Document, Note
from pgmstudio.model.errors import FileError, TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor, neutral_table
from pgmstudio.model.limits import check_model_size, table_size
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Rule
from pgmstudio.model.slice_edits import with_slices
from pgmstudio.model.slices import Slices
from pgmstudio.model.variable import Variable


class Part(Enum):
    TITLE = auto()
    DESCRIPTION = auto()
    LABELS = auto()
    COMMENTS = auto()
    POSITIONS = auto()
    NOTES = auto()
    UNFILLED = auto()
    LONE_VARIABLES = auto()
    OBSERVED_STATES = auto()


class Capacity(NamedTuple):
    """What a format holds. The last of `kinds` is what any other kind of model becomes.

    Without `names` and `states`, it only numbers them. `remarks` adds the format's own losses.
    """

    parts: Collection[Part]
    kinds: Sequence[Kind] = (Kind.BAYESIAN_NETWORK,)
    names: Spelling | None = None
    states: Spelling | None = None
    holds_rule: Callable[[Factor], bool] = lambda factor: False
    remarks: Callable[[Document], Iterable[str]] = lambda document: ()
    holds_time: Callable[[Document], bool] = lambda document: False


class Fitted(NamedTuple):
    document: Document
    losses: list[str]


def fitted(document: Document, capacity: Capacity, format: str) -> Fitted:
    """A plain document that the format's writer can take as it is. No table is built yet."""
    if document.slices:
        return _fitted_in_time(document, document.slices, capacity, format)
    whole = whole_model(document)
    whole.require_discrete()
    kind = _kind(whole, capacity, format)
    _check_size(whole, capacity, format)
    variables = _respelled(whole, capacity)
    directed = kind is Kind.BAYESIAN_NETWORK
    factors = [
        Factor(f.id, tuple([variables[id] for id in f.ids]), f.kind, directed, f.name, f.normalises)
        for f in whole.factors
    ]
    if not directed and Part.LONE_VARIABLES not in capacity.parts:
        lone = ((v,) for id, v in variables.items() if not whole.factors_of[id])
        factors += (Factor(-1 - v[0].id, v, neutral_table(v, False)) for v in lone)
    plain = Document(
        Model(kind, variables.values(), factors),
        printable(document.title),
        printable(document.description),
        # Copies have no places of their own, and half a layout is no use.
        {} if document.plates else document.positions,
        {id: Note(printable(text), at) for id, (text, at) in document.notes.items()},
        _observed(document) if Part.OBSERVED_STATES in capacity.parts else {},
    )
    sentences = [
        *_structure_losses(document, whole, plain.model, capacity),
        *_naming_losses(whole, plain.model, capacity),
        *_annotation_losses(document, whole, capacity),
        *capacity.remarks(plain),
    ]
    return Fitted(plain, sentences)


def _fitted_in_time(document: Document, slices: Slices, capacity: Capacity, format: str) -> Fitted:
    lost = [_("the simulated truth")] if slices.truth else []
    if capacity.holds_time(document):
        plain, losses = fitted(replace(document, slices=None), capacity, format)
        plain = with_slices(plain, Slices(slices.length, slices.transitions, slices.outside))
        lost += [_("the observed sequences")] if slices.observed else []
        unfilled = [factor.title for _start, factor in slices.transitions if not factor.kind.filled]
        losses += _about(_("What is not filled in is written as uniform: {names}."), unfilled)
    else:
        whole = document.unrolled
        findings = {whole.variables[name].id: found for name, found in document.evidence.items()}
        unrolled = replace(document, model=whole, positions={}, findings=findings, slices=None)
        plain, losses = fitted(unrolled, capacity, format)
        sentence = _("Time is written unrolled, to slice {count:,}, and no table is shared.")
        losses.insert(0, sentence.format(count=slices.length))
    return Fitted(plain, [*losses, *_about(_("Also left out: {names}."), lost)])


def _observed(document: Document) -> Evidence:
    return {id: f for id, f in document.findings.items() if f.state is not None and not f.forced}


def _kind(model: Model, capacity: Capacity, format: str) -> Kind:
    if Kind.BAYESIAN_NETWORK in capacity.kinds and model.has_arrows and not model.potentials:
        return Kind.BAYESIAN_NETWORK
    if capacity.kinds[-1] is Kind.BAYESIAN_NETWORK:
        reason = _("{format} holds only Bayesian networks; save this model as .pgms, .uai or .fg.")
        raise FileError(reason.format(format=format))
    return capacity.kinds[-1]


def _check_size(model: Model, capacity: Capacity, format: str) -> None:
    tabled = (factor for factor in model.factors if not capacity.holds_rule(factor))
    try:
        check_model_size(len(model.variables), sum(table_size(f.shape, f.title) for f in tabled))
    except TooLarge as error:
        reason = _("{format} needs this model's tables in full. {reason}")
        raise FileError(reason.format(format=format, reason=error)) from None


def _respelled(model: Model, capacity: Capacity) -> dict[int, Variable]:
    if capacity.names is None or capacity.states is None:
        return model.variable_by_id
    names = capacity.names.respelled(list(model.variables))
    return {
        v.id: Variable(
            v.id,
            name,
            tuple(capacity.states.respelled(v.states)),
            printable(v.label or ("" if name == v.name else v.name)),
            printable(v.comment),
        )
        for v, name in zip(model.variables.values(), names, strict=True)
    }


def _about(sentence: str, names: Sequence[str]) -> list[str]:
    return [sentence.format(names=listing(names))] if names else []


def _structure_losses(
    document: Document, whole: Model, plain: Model, capacity: Capacity
) -> Iterator[str]:
    if whole.has_arrows and not plain.directed:
        yield _("Directions are lost: the model is written as a product of factors.")
    elif whole.kind is not plain.kind:
        yield {
            Kind.BAYESIAN_NETWORK: _("The model is written as a Bayesian network."),
            Kind.MARKOV_NETWORK: _("The model is written as a Markov network."),
            Kind.FACTOR_GRAPH: _("The model is written as a factor graph."),
        }[plain.kind]
    frames = [frame.name for frame in document.frames.values()]
    if document.plates:
        yield from _about(_("Plates are written unrolled: {names}."), frames)
    else:
        yield from _about(_("Boxes are left out, and their contents kept: {names}."), frames)
    rules = [f for f in whole.factors if isinstance(f.kind, Rule) and not capacity.holds_rule(f)]
    yield from _about(_("Rules are written as full tables: {names}."), [f.title for f in rules])
    unfilled = [factor.title for factor in whole.factors if not factor.kind.filled]
    if Part.UNFILLED in capacity.parts:
        yield from _about(
            _("Unfinished rules are written with no table: {names}."),
            [factor.title for factor in rules if not factor.kind.filled],
        )
    else:
        yield from _about(_("What is not filled in is written as uniform: {names}."), unfilled)
    if len(plain.factors) > len(whole.factors):
        lone = [v.name for id, v in whole.variable_by_id.items() if not whole.factors_of[id]]
        yield from _about(_("Variables with no factor get a factor of ones: {names}."), lone)


def _naming_losses(whole: Model, plain: Model, capacity: Capacity) -> Iterator[str]:
    old = list(whole.variables.values())
    if capacity.names is None:
        renamed = [f"{v.name} → x{i}" for i, v in enumerate(old) if v.name != f"x{i}"]
        yield from _about(_("Variables are numbered, not named: {names}."), renamed)
        named = [v.name for v in old if v.states != tuple(map(str, range(len(v.states))))]
        yield from _about(_("States are numbered from 0, not named, in {names}."), named)
    else:
        pairs = list(zip(old, plain.variables.values(), strict=True))
        renamed = [f"{a.name} → {b.name}" for a, b in pairs if a.name != b.name]
        yield from _about(_("Variables are renamed: {names}."), renamed)
        states = [
            f"{was} → {now} ({a.name})"
            for a, b in pairs
            for was, now in zip(a.states, b.states, strict=True)
            if was != now
        ]
        yield from _about(_("States are renamed: {names}."), states)
    given = [f.name for f in whole.potentials]
    if any(name and name[1:].strip("₀₁₂₃₄₅₆₇₈₉") for name in given):
        yield _("The names of factors are left out.")


def _annotation_losses(document: Document, whole: Model, capacity: Capacity) -> Iterator[str]:
    variables, findings = whole.variables.values(), document.findings.values()
    present: list[tuple[object, Part | None, str]] = [
        (document.title, Part.TITLE, N_("the title")),
        (document.description, Part.DESCRIPTION, N_("the description")),
        (any(variable.label for variable in variables), Part.LABELS, N_("labels")),
        (any(variable.comment for variable in variables), Part.COMMENTS, N_("comments")),
        (document.positions, None if document.plates else Part.POSITIONS, N_("positions")),
        (document.notes, Part.NOTES, N_("notes")),
        (_observed(document), Part.OBSERVED_STATES, N_("findings")),
        (any(f.state is None for f in findings), None, N_("soft and negative findings")),
        (any(f.forced for f in findings), None, N_("interventions")),
        (document.scenes, None, N_("the scenes")),
        (document.sketch, None, N_("the drawn cluster graph")),
        (document.chain, None, N_("the Markov chain")),
        (document.constraints, None, N_("the constraints on learning")),
        (document.data, None, N_("the data")),
        (document.rival, None, N_("the graph to compare with")),
    ]
    lost = [_(words) for has, part, words in present if has and part not in capacity.parts]
    yield from _about(_("Left out: {names}."), lost)
