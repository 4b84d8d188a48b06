"""A Bayesian network as its readers find it, and the one way from there to a document."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from pgmstudio.formats import tables
from pgmstudio.formats.scanner import Scanner
from pgmstudio.graphs.layout import with_room_for_cards
from pgmstudio.i18n import N_, _
from pgmstudio.model.cycles import ordered_components
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import CycleError, ModelError
from pgmstudio.model.evidence import finding_for
from pgmstudio.model.factor import Factor, factor_title, neutral_table
from pgmstudio.model.limits import MAX_TABLE_ENTRIES, check_model_size, table_size
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import FactorKind
from pgmstudio.model.variable import Variable

Family: TypeAlias = tuple[Variable, ...]
"""The parents, then the child."""

DECISION = N_("decision nodes")
UTILITY = N_("utility nodes")
CONTINUOUS = N_("continuous nodes")
EQUATION = N_("equations with no table")
TEMPORAL = N_("temporal nodes")
UNKNOWN = N_("nodes of an unknown kind")

_COORDINATE = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_FARTHEST = 1e8
_MOST_NAMED = 12


@dataclass(slots=True)
class Entry:
    """What a file says of one node's distribution. `at` is its place in the text.

    `numbers` gives a table's words, the child fastest, or a finished table. `rule` gives a rule,
    whose table may be of any size. With neither, the table is not filled in.
    """

    at: int
    parents: Sequence[str] = ()
    numbers: Callable[[Family], list[str] | FactorKind] | None = None
    rule: Callable[[Family], FactorKind] | None = None


@dataclass(slots=True)
class Node:
    at: int
    name: str
    states: Sequence[str] = ()
    label: str = ""
    comment: str = ""
    position: Point | None = None
    finding: int | Sequence[float] | None = None


def shape_of(family: Family) -> tuple[int, ...]:
    return tuple([len(variable.states) for variable in family])


def coordinates(text: str) -> list[float]:
    """The numbers in a position. A damaged one gives none: it costs only the layout."""
    numbers = list(map(float, _COORDINATE.findall(text)))
    return numbers if max(map(abs, numbers), default=0) < _FARTHEST else []


def point(text: str) -> Point | None:
    numbers = coordinates(text)
    return (numbers[0], numbers[1]) if len(numbers) == 2 else None


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMED])
    more = len(names) - _MOST_NAMED
    return _("{names} and {count:,} more").format(names=shown, count=more) if more > 0 else shown


def state_names(count: int, *candidates: Sequence[str]) -> Sequence[str]:
    """The first candidate that tells all the states apart, or else their numbers."""
    for names in candidates:
        if len(names) == len({name for name in names if name.strip()}) == count:
            return names
    return [str(state) for state in range(count)]


def intervals(bounds: Sequence[str]) -> list[str]:
    pairs = itertools.pairwise(bounds)
    return [low if low == high else f"{low}..{high}" for low, high in pairs]


@dataclass
class Network:
    source: Scanner
    title: str = ""
    description: str = ""
    notes: list[Note] = field(default_factory=list)
    nodes: dict[str, Node] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    _beyond: dict[str, dict[str, int]] = field(default_factory=dict)

    def add(self, node: Node) -> None:
        if self.nodes.setdefault(node.name, node) is not node:
            raise self.source.error(_("{name} is declared twice.").format(name=node.name), node.at)
        check_model_size(len(self.nodes), 0)

    def define(self, name: str, entry: Entry) -> None:
        if self.entries.setdefault(name, entry) is not entry:
            raise self.source.error(_("{name} has a second table.").format(name=name), entry.at)

    def refuse(self, what: str, name: str, at: int) -> None:
        """Note a node that no model can hold. `document` names them all."""
        self._beyond.setdefault(what, {}).setdefault(name, at)

    def document(self) -> Document:
        self._check_representable()
        variables = self._variables()
        families = self._families(variables)
        kinds = self._kinds(families)
        factors = [
            Factor(id, family, kinds[name], conditional=True)
            for id, (name, family) in enumerate(families.items(), len(families))
        ]
        model = Model(Kind.BAYESIAN_NETWORK, variables.values(), factors)
        self._check_acyclic(model)
        positions, findings = {}, {}
        for node, variable in zip(self.nodes.values(), variables.values(), strict=True):
            if node.position:
                positions[variable.id] = node.position
            if node.finding is not None:
                with self.source.blaming(node.at):
                    findings[variable.id] = finding_for(variable, node.finding)
        document = Document(model, self.title, self.description, positions, findings=findings)
        if positions:
            document = with_room_for_cards(document)
        if not self.notes:
            return document
        scale = max(_extent(document.positions) / _extent(positions), 1)
        notes = (Note(text, (x * scale, y * scale)) for text, (x, y) in self.notes)
        return replace(document, notes=dict(enumerate(notes)))

    def _check_representable(self) -> None:
        if self._beyond:
            parts = (f"{_(what)} ({listing([*names])})" for what, names in self._beyond.items())
            reason = _("This model has what pgmstudio cannot represent: {parts}.")
            first = min(min(places.values()) for places in self._beyond.values())
            raise self.source.error(reason.format(parts="; ".join(parts)), first)

    def _variables(self) -> dict[str, Variable]:
        variables = {}
        for id, (name, node) in enumerate(self.nodes.items()):
            label = "" if node.label == name else node.label
            try:
                variables[name] = Variable(id, name, tuple(node.states), label, node.comment)
            except ModelError as error:
                raise self.source.error(str(error), node.at) from None
        return variables

    def _families(self, variables: Mapping[str, Variable]) -> dict[str, Family]:
        families: dict[str, Family] = {name: (v,) for name, v in variables.items()}
        for child, entry in self.entries.items():
            names = (*entry.parents, child)
            try:
                families[child] = tuple([variables[name] for name in names])
            except KeyError as error:
                reason = _("{name} is not declared.").format(name=error.args[0])
                raise self.source.error(reason, entry.at) from None
            if len(set(names)) < len(names):
                reason = _("{title} names a variable twice.")
                raise self.source.error(reason.format(title=factor_title(names, True)), entry.at)
        return families

    def _sizes(self, families: Mapping[str, Family]) -> dict[str, int]:
        sizes = {}
        for name, family in families.items():
            if not (name in self.entries and self.entries[name].rule):
                shape = shape_of(family)
                sizes[name] = math.prod(shape)
                if sizes[name] > MAX_TABLE_ENTRIES:
                    table_size(shape, factor_title([v.name for v in family], True))
        check_model_size(len(families), sum(sizes.values()))
        return sizes

    def _kinds(self, families: Mapping[str, Family]) -> dict[str, FactorKind]:
        """All the listed tables are converted in one go, since numpy's calls cost more than a
        small table's numbers."""
        sizes = self._sizes(families)
        kinds: dict[str, FactorKind] = {}
        listed: dict[str, list[str]] = {}
        for name, family in families.items():
            entry = self.entries.get(name)
            if not (entry and (read := entry.rule or entry.numbers)):
                kinds[name] = neutral_table(family, True, filled=False)
                continue
            try:
                given = read(family)
            except ModelError as error:
                raise self.source.error(f"{name}: {error}", entry.at) from None
            if not isinstance(given, list):
                kinds[name] = given
            elif len(given) == sizes[name]:
                listed[name] = given
            else:
                raise self.source.miscount(sizes[name], len(given), entry.at)
        places = (self.entries[name].at for name in listed)
        numbers = tables.entries(self.source, list(listed.values()), places)
        widths = [len(families[name][-1].states) for name in listed]
        counts = [sizes[name] for name in listed]
        cut = tables.cut(tables.rescaled(numbers, widths, counts), counts)
        return kinds | dict(zip(listed, cut, strict=True))

    def _check_acyclic(self, model: Model) -> None:
        try:
            check_acyclic(model)
        except CycleError as error:
            last = max(self.entries[model.variable_by_id[id].name].at for id in error.cycle)
            raise self.source.error(str(error), last) from None


def check_acyclic(model: Model) -> None:
    waiting = {id: len(parents) for id, parents in model.parents.items()}
    ready = [id for id, count in waiting.items() if not count]
    for id in ready:
        for child in model.children[id]:
            waiting[child] -= 1
            if not waiting[child]:
                ready.append(child)
    if len(ready) < len(waiting):
        # The general search is several times slower, so it is used only to name the cycle.
        ordered_components(model)


def _extent(positions: Mapping[int, Point]) -> float:
    return sum(max(axis) - min(axis) for axis in zip(*positions.values(), strict=True)) or 1
