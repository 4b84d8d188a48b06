"""A chosen part of a document, and deleting, copying and pasting it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from pgmstudio.i18n import _
from pgmstudio.model import axes, edits
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import ModelError
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import template_of
from pgmstudio.model.model import Model
from pgmstudio.model.removal import remove
from pgmstudio.model.validity import checked
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch


class Selection(NamedTuple):
    """Node ids in the order picked, edges of the graph or factor graph, and notes."""

    nodes: tuple[int, ...] = ()
    edges: tuple[tuple[int, int], ...] = ()
    notes: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        return sum(map(len, self))

    def variables(self, model: Model) -> list[Variable]:
        return [model.variable_by_id[id] for id in self.nodes if id in model.variable_by_id]

    def includes(self, other: "Selection") -> bool:
        return all(set(theirs) <= set(ours) for ours, theirs in zip(self, other, strict=True))

    def plus(self, other: "Selection") -> "Selection":
        return Selection(
            tuple(dict.fromkeys(self.nodes + other.nodes)),
            tuple(dict.fromkeys(self.edges + other.edges)),
            tuple(dict.fromkeys(self.notes + other.notes)),
        )

    def toggled(self, other: "Selection") -> "Selection":
        if not self.includes(other):
            return self.plus(other)
        nodes, edges, notes = set(other.nodes), set(other.edges), set(other.notes)
        return Selection(
            tuple(id for id in self.nodes if id not in nodes),
            tuple(edge for edge in self.edges if edge not in edges),
            tuple(id for id in self.notes if id not in notes),
        )

    def within(self, document: Document) -> "Selection":
        """What is still there. Clusters, whose keys are negative, are the canvas's to check."""
        model = document.model
        edges = (
            {*model.edges, *model.factor_edges, *(edge[:2] for edge in document.rival or ())}
            | {*document.constraints.required, *document.constraints.forbidden}
            if self.edges
            else set()
        )
        return Selection(
            tuple(
                id
                for id in self.nodes
                if id < 0
                or id in document.frames
                or id in model.variable_by_id
                or id in model.factor_by_id
            ),
            tuple(edge for edge in self.edges if edge[0] < 0 or edge in edges),
            tuple(id for id in self.notes if id in document.notes),
        )


def delete(document: Document, selection: Selection, watch: Watch = UNWATCHED) -> Document:
    """Deleting a copy deletes its template. Deleting a plate or a box leaves what is in it."""
    model, gone = document.model, set(map(template_of, selection.nodes))
    picked = [(template_of(a), template_of(b)) for a, b in selection.edges]
    known = {*model.edges, *model.factor_edges} if picked else set()
    if any(edge not in known and edge[::-1] not in known for edge in picked):
        raise ModelError(_("This edge is derived from the model, so it cannot be deleted here."))
    if not gone.isdisjoint(document.frames):
        kept = {id: frame for id, frame in document.frames.items() if id not in gone}
        document = document.with_frames(kept)
    for factor in (model.factor_by_id[id] for id in gone if id in model.factor_by_id):
        if factor.child and factor.child.id not in gone:
            raise _needs_its_table(factor)
    edges = [_as_drawn(model, edge) for edge in picked if gone.isdisjoint(edge)]
    notes = {id: note for id, note in document.notes.items() if id not in selection.notes}
    return replace(document.with_model(remove(model, gone, edges, watch), watch), notes=notes)


def _needs_its_table(factor: Factor) -> ModelError:
    message = _("{name} cannot be without its table, {title}.")
    return ModelError(message.format(name=factor.scope[-1], title=factor.title))


def _as_drawn(model: Model, edge: tuple[int, int]) -> tuple[int, int]:
    """The model's own edge, for one picked in any view."""
    factor = model.factor_by_id.get(edge[0])
    if factor is None or model.draws_factors:
        return edge
    if factor.child is None:
        raise ModelError(_("Delete the potential, or its edge in the undirected view."))
    if factor.child.id == edge[1]:
        raise _needs_its_table(factor)
    return edge[1], factor.child.id


def excerpt(document: Document, selection: Selection, watch: Watch = UNWATCHED) -> Document:
    """The selected part as a document. Tables are averaged over the variables left behind."""
    model, nodes = document.model, set(map(template_of, selection.nodes))
    variables = [variable for id, variable in model.variable_by_id.items() if id in nodes]
    factors = []
    for factor in watch.over(model.factors):
        picked = factor.id in nodes and model.draws_factors
        members = factor.ids[-1:] if factor.conditional else factor.ids
        if picked or (members and nodes.issuperset(members)):
            for id in sorted(set(factor.ids) - nodes):
                factor = axes.average_over(factor, id)
            factors.append(factor)
    notes = {id: document.notes[id] for id in selection.notes}
    part = document.with_model(model.changed(variables, factors), watch)
    return replace(part, notes=notes, frames={}, rival=None, data=None, scenes=(), visit=None)


def insert(document: Document, part: Document, offset: Point) -> tuple[Document, Selection]:
    """Add a copy of `part`, renaming where names clash. Return it and what was added."""
    model = document.model
    if (
        model.has_arrows
        and part.variables
        and not (part.model.directed or part.model.kind is model.kind)
    ):
        raise ModelError(
            _(
                "An undirected model's potentials cannot go into a Bayesian network or a chain "
                "graph."
            )
        )
    old_ids = [
        *part.model.variable_by_id,
        *(f.id for f in part.factors if f.ids or not model.has_arrows),
    ]
    new_id = {old: new for new, old in enumerate(old_ids, model.next_id)}
    taken, variables = {*model.variables, *part.variables}, {}
    fresh: dict[str, Iterator[str]] = {}
    for id, variable in part.model.variable_by_id.items():
        if variable.name in model.variables:
            stem = variable.name.rstrip("0123456789") or variable.name
            new_name = next(fresh.setdefault(stem, edits.unused_names(taken, stem)))
            taken.add(new_name)
            variable = replace(variable, name=new_name, label="")
        variables[id] = replace(variable, id=new_id[id])
    used = {factor.name for factor in model.factors}
    kept = {f.name for f in part.factors if part.model.kind is model.kind} - used
    names = edits.potential_names(model.kind, used | kept)

    def name(factor: Factor) -> str:
        if model.has_arrows and factor.conditional:
            return edits.family_name(model.kind)
        return (
            factor.name
            if factor.name in kept or factor.name in edits.RULE_SIGNS.values()
            else next(names)
        )

    factors = [
        Factor(
            new_id[factor.id],
            tuple(variables[id] for id in factor.ids),
            factor.kind,
            model.has_arrows and factor.conditional,
            name(factor),
        )
        for factor in part.factors
        if factor.id in new_id
    ]

    def shifted(point: Point) -> Point:
        return point[0] + offset[0], point[1] + offset[1]

    notes = {
        id: Note(note.text, shifted(note.position))
        for id, note in enumerate(part.notes.values(), document.next_note_id)
    }
    grown = model.changed(
        [*model.variables.values(), *variables.values()], [*model.factors, *factors]
    )
    positions = {new_id[id]: shifted(point) for id, point in part.positions.items() if id in new_id}
    result = document.with_model(checked(grown)).with_positions(positions)
    drawn = variables.keys() | (part.model.factor_by_id if model.draws_factors else ())
    added = Selection(tuple(new_id[id] for id in sorted(drawn)), notes=tuple(notes))
    return replace(result, notes={**document.notes, **notes}), added
