"""The document: a model with everything else that the user made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple, TypeAlias

from pgmstudio.model import edits
from pgmstudio.model.evidence import Evidence, Finding, hard
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.sketch import Sketch
from pgmstudio.model.variable import Variable

Point: TypeAlias = tuple[float, float]
"""Canvas units, y growing down."""


class Note(NamedTuple):
    text: str
    position: Point


@dataclass(frozen=True)
class Style:
    """How this document's nodes are drawn."""

    circles: bool = False
    circles_in_steps: bool = True
    tables: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """What scripts call a model. Moving a node keeps `model` itself, so nothing is recomputed.

    `positions` holds the centres of variables and factors by id, and may lack any of them.
    """

    model: Model
    title: str = ""
    description: str = ""
    positions: Mapping[int, Point] = field(default_factory=dict)
    notes: Mapping[int, Note] = field(default_factory=dict)
    findings: Evidence = field(default_factory=dict)
    style: Style = Style()
    sketch: Sketch | None = None

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self.model.variables

    @property
    def factors(self) -> tuple[Factor, ...]:
        return self.model.factors

    @property
    def evidence(self) -> dict[str, Finding]:
        """The saved findings by name, ready to pass to a query."""
        return {self.model.variable_by_id[id].name: f for id, f in self.findings.items()}

    def __repr__(self) -> str:
        return repr(self.model)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Document)
            and all(
                getattr(self, part.name) == getattr(other, part.name)
                for part in fields(self)
                if part.name != "model"
            )
            and self.model.same_as(other.model)
        )

    def __hash__(self) -> int:
        return hash(tuple(self.variables))

    def with_model(self, model: Model) -> "Document":
        """Positions and findings of whatever the new model lacks go with it."""
        if model.same_as(self.model):
            return self
        model.check_size()
        variables, factors = model.variable_by_id, model.factor_by_id
        positions = {id: p for id, p in self.positions.items() if id in variables or id in factors}
        findings = {id: finding for id, finding in self.findings.items() if id in variables}
        sketch = self.sketch and self.sketch.within(model)
        return replace(self, model=model, positions=positions, findings=findings, sketch=sketch)

    def with_positions(self, positions: Mapping[int, Point]) -> "Document":
        return replace(self, positions={**self.positions, **positions})

    def with_finding(self, id: int, finding: Finding | None) -> "Document":
        findings = {other: kept for other, kept in self.findings.items() if other != id}
        return replace(self, findings=findings | {id: finding} if finding else findings)

    @property
    def next_note_id(self) -> int:
        return 1 + max(self.notes, default=-1)

    def with_note(self, id: int, note: Note | None) -> "Document":
        notes = {other: kept for other, kept in self.notes.items() if other != id}
        return replace(self, notes=notes | {id: note} if note else notes)

    def with_states(
        self, id: int, states: Sequence[str], sources: Sequence[int | None]
    ) -> "Document":
        """Add, rename, reorder and remove states; `sources` has each one's old index or None."""
        variable = replace(self.model.variable_by_id[id], states=tuple(states))
        document = self.with_model(edits.replace_variable(self.model, variable, sources))
        finding = self.findings.get(id)
        if finding is None:
            return document
        if finding.state is not None:
            kept = finding.state in sources
            moved = hard(variable, sources.index(finding.state)) if kept else None
            return document.with_finding(id, moved)
        weights = tuple(1.0 if source is None else finding.weights[source] for source in sources)
        return document.with_finding(
            id, None if set(weights) in ({0.0}, {1.0}) else Finding(weights)
        )
