"""The document: a model with everything else that the user made."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple, TypeAlias

from pgmstudio.i18n import _
from pgmstudio.model import edits, frames
from pgmstudio.model.chain import Chain
from pgmstudio.model.constraints import Constraints
from pgmstudio.model.dataset import Dataset
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence, Finding
from pgmstudio.model.factor import Factor
from pgmstudio.model.following import after_renames, after_restating
from pgmstudio.model.forney import equal_to, midpoints
from pgmstudio.model.frames import Frame, Frames
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.plates import unrolled
from pgmstudio.model.scenes import Scene, Visit
from pgmstudio.model.sketch import Sketch
from pgmstudio.model.slices import Slices, fitted
from pgmstudio.model.style import Style
from pgmstudio.model.template import Template
from pgmstudio.model.tracks import GAP, Track
from pgmstudio.model.unrolling import observations, window
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED, Watch

Point: TypeAlias = tuple[float, float]
"""Canvas units, y growing down."""

Groups: TypeAlias = tuple[tuple[int, ...], ...]
"""The ids of variables that mean field keeps together."""


def groups_where(groups: Groups, kept: Callable[[int], bool]) -> Groups:
    rest = (tuple(filter(kept, group)) for group in groups)
    return tuple(group for group in rest if len(group) > 1)


class Note(NamedTuple):
    text: str
    position: Point


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """What scripts call a model. Moving a node keeps `model` itself, so nothing is recomputed.

    `positions` holds the centres of variables and factors by id, and may lack any of them.
    `rival` is another graph on the same variables, to test as an I-map: (a, b, whether an arrow).
    `constraints` bind the learning of a graph.
    `template` is what the model was built from, until it is edited by hand.
    With `slices`, the model is the first time slice, and hard findings on its copies lie there.
    `data` is what learning reads; its columns follow renames of variables and states.
    `unforced` is set only on a derived document: the model before interventions cut it.
    `real` marks a document begun as a Gaussian model, which may still be empty.
    During a `visit` to one of the `scenes`, its evidence stands in for the user's own.
    """

    model: Model
    title: str = ""
    description: str = ""
    positions: Mapping[int, Point] = field(default_factory=dict)
    notes: Mapping[int, Note] = field(default_factory=dict)
    findings: Evidence = field(default_factory=dict)
    style: Style = Style()
    sketch: Sketch | None = None
    frames: Frames = field(default_factory=dict)
    rival: tuple[tuple[int, int, bool], ...] | None = None
    unforced: Model | None = None
    chain: Chain | None = None
    groups: Groups = ()
    real: bool = False
    template: Template | None = None
    slices: Slices | None = None
    data: Dataset | None = None
    constraints: Constraints = Constraints()
    scenes: tuple[Scene, ...] = ()
    visit: Visit | None = None

    @classmethod
    def of_chain(cls, chain: Chain) -> "Document":
        return cls(Model(Kind.BAYESIAN_NETWORK), chain=chain)

    @property
    def only_chain(self) -> Chain | None:
        """The Markov chain, if there is no model beside it."""
        return None if self.variables else self.chain

    @property
    def is_gaussian(self) -> bool:
        return self.model.is_gaussian or (self.real and not self.variables)

    @property
    def is_plain_network(self) -> bool:
        """A discrete Bayesian network with no plates or time slices, whose graph can be learnt."""
        special = self.is_gaussian or self.only_chain or self.plates or self.slices
        return self.model.directed and not special

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self.model.variables

    @property
    def factors(self) -> tuple[Factor, ...]:
        return self.model.factors

    @property
    def evidence(self) -> dict[str, Finding]:
        """The saved findings by name, ready to pass to a query."""
        variables, found = self.unrolled.variable_by_id, self.findings
        if self.slices:
            found = {**observations(self.model, self.slices, range(self.slices.length)), **found}
        return {variables[id].name: finding for id, finding in found.items() if id in variables}

    @property
    def all_tables(self) -> Model:
        """The model with the tables of its later time slices, if it has any."""
        return self.slices.all_tables(self.model) if self.slices else self.model

    @property
    def plates(self) -> Frames:
        return {} if self.model.kind is Kind.FORNEY_GRAPH else self.frames

    @functools.cached_property
    def _all_slices(self) -> Model:
        assert self.slices
        return window(self.model, self.slices, range(self.slices.length))

    @property
    def unrolled(self) -> Model:
        if self.slices:
            return self._all_slices
        return _unrolled(self.model, tuple(self.frames.items())) if self.plates else self.model

    def __repr__(self) -> str:
        chain = self.only_chain
        return f"<Markov chain: {len(chain.states)} states>" if chain else repr(self.model)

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

    def with_model(self, model: Model, watch: Watch = UNWATCHED) -> "Document":
        """Positions and findings of whatever the new model lacks go with it."""
        if model.same_as(self.model):
            return self
        model.check_size()
        model, slices = fitted(self.slices, model, watch=watch) if self.slices else (model, None)
        variables, factors = model.variable_by_id, model.factor_by_id
        # A Forney edge that loses an end stays where it was.
        placed = {**self.positions, **midpoints(self.model, self.positions)}
        positions = {id: p for id, p in placed.items() if id in variables or id in factors}
        return replace(
            self,
            model=model,
            template=None,
            data=after_renames(self, model),
            slices=slices,
            positions=positions | midpoints(model, positions),
            findings={id: f for id, f in self.findings.items() if template_of(id) in variables},
            sketch=self.sketch and self.sketch.within(model),
            frames=frames.within(self.frames, model),
            groups=groups_where(self.groups, lambda id: template_of(id) in variables),
            constraints=self.constraints.among(variables),
            rival=self.rival
            and tuple(edge for edge in self.rival if edge[0] in variables and edge[1] in variables),
        )

    def with_frame(self, id: int, frame: Frame) -> "Document":
        """A new frame's id is `model.next_id`."""
        if self.slices:
            raise ModelError(_("A model cannot have both plates and time slices."))
        model = (
            self.model
            if id in self.frames
            else Model(self.model.kind, self.variables.values(), self.factors, id + 1)
        )
        return replace(self, model=model, template=None).with_frames({**self.frames, id: frame})

    def with_frames(self, new: Frames) -> "Document":
        """Copies that go take their findings along."""
        frames.check(new, self.model)
        document = replace(self, frames=new)
        copies = document.unrolled.variable_by_id
        return replace(
            document,
            findings={key: f for key, f in self.findings.items() if key in copies},
            groups=groups_where(self.groups, copies.__contains__),
        )

    def with_positions(self, positions: Mapping[int, Point]) -> "Document":
        moved = {**self.positions, **positions}
        return replace(self, positions=moved | midpoints(self.model, moved))

    def with_finding(self, id: int, finding: Finding | None) -> "Document":
        findings = {other: kept for other, kept in self.findings.items() if other != id}
        slices, variable = self.slices, template_of(id)
        if slices and variable not in self.model.variable_by_id:
            raise ModelError(_("This node is derived from others, so it takes no finding."))
        if slices and variable not in slices.outside:
            state = None if finding is None or finding.forced else finding.state
            track = slices.observed.get(variable, Track())
            track = track.with_state(copy_number(id), GAP if state is None else state)
            slices, finding = slices.seeing({variable: track}), finding if state is None else None
        findings = findings | {id: finding} if finding else findings
        return replace(self, findings=findings, slices=slices)

    def without_findings(self) -> "Document":
        return replace(self, findings={}, slices=self.slices and replace(self.slices, observed={}))

    @property
    def next_note_id(self) -> int:
        return 1 + max(self.notes, default=-1)

    def with_note(self, id: int, note: Note | None) -> "Document":
        notes = {other: kept for other, kept in self.notes.items() if other != id}
        return replace(self, notes=notes | {id: note} if note else notes)

    def with_states(
        self,
        id: int,
        states: Sequence[str],
        sources: Sequence[int | None],
        watch: Watch = UNWATCHED,
    ) -> "Document":
        """Add, rename, reorder and remove states; `sources` has each one's old index or None."""
        tied = equal_to(self.model, id)
        slices = self.slices and self.slices.restated(self.model, id, states, sources, watch)
        model = edits.set_states(self.model, tied, states, sources, watch)
        data = after_restating(self, tied, states, sources, watch)
        findings = {
            key: kept
            for key, finding in self.findings.items()
            if (kept := finding.restated(sources) if template_of(key) in tied else finding)
        }
        change = tied, len(self.model.variable_by_id[id].states), sources
        return replace(
            self,
            slices=slices,
            data=data,
            findings=findings,
            scenes=tuple(replace(s, setting=s.setting.restated(*change)) for s in self.scenes),
            visit=self.visit and self.visit._replace(aside=self.visit.aside.restated(*change)),
        ).with_model(model, watch)


@functools.lru_cache(maxsize=4)
def _unrolled(model: Model, plates: tuple[tuple[int, Frame], ...]) -> Model:
    return unrolled(model, dict(plates))
