"""A Bayesian network as its readers find it, and the one way from there to a document."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from msgspec import Struct

from pgmstudio.formats import tables
from pgmstudio.formats.scanner import Scanner
from pgmstudio.graphs.layout import WithRoomForCards
from pgmstudio.i18n import N_, _
from pgmstudio.model.cycles import check_acyclic
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import CycleError, FileError, ModelError
from pgmstudio.model.evidence import Finding, finding_for
from pgmstudio.model.factor import Factor, factor_title, neutral_table
from pgmstudio.model.limits import MAX_TABLE_ENTRIES, MAX_VARIABLES, check_model_size, table_size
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

_FARTHEST = 1e8
_MOST_NAMED = 12


class Entry(Struct):
    """What a file says of one node's distribution. `at` is its place in the text.

    `numbers` is a table's text, the child fastest, or makes that, checked numbers or a finished
    table. `rule` makes a rule, whose table may be of any size. With neither, it is not filled in.
    """

    at: int
    parents: Sequence[str] = ()
    numbers: str | Callable[[Family], str | list[float] | FactorKind] | None = None
    rule: Callable[[Family], FactorKind] | None = None


_UNDEFINED = Entry(0)
_Sized: TypeAlias = tuple[Entry, Family, int]


class Node(Struct):
    at: int
    name: str
    states: Sequence[str] = ()
    label: str = ""
    comment: str = ""
    position: Point | None = None
    finding: int | Sequence[float] | None = None
    dimension: int = 0


def shape_of(family: Family) -> tuple[int, ...]:
    return tuple([len(variable.states) for variable in family])


def size_of(family: Family) -> int:
    size = 1
    for variable in family:
        size *= len(variable.states)
    return size


def within_reach(x: float, y: float) -> Point | None:
    """A damaged position is passed over: it costs only the layout."""
    return (x, y) if abs(x) + abs(y) < _FARTHEST else None


def point(text: str) -> Point | None:
    try:
        x, y = text.replace(",", " ").strip(' \t\n"()[]{};').split()
        return within_reach(float(x), float(y))
    except ValueError:
        return None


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


class Network(Struct):
    source: Scanner
    title: str = ""
    description: str = ""
    notes: list[Note] = []
    nodes: dict[str, Node] = {}
    entries: dict[str, Entry] = {}
    _beyond: dict[str, dict[str, int]] = {}

    def add(self, node: Node) -> None:
        if self.nodes.setdefault(node.name, node) is not node:
            raise self.source.error(_("{name} is declared twice.").format(name=node.name), node.at)
        if len(self.nodes) > MAX_VARIABLES:
            check_model_size(len(self.nodes), 0)

    def define(self, name: str, entry: Entry) -> None:
        if self.entries.setdefault(name, entry) is not entry:
            raise self.source.error(_("{name} has a second table.").format(name=name), entry.at)

    def refuse(self, what: str, name: str, at: int) -> None:
        """Note a node that no model can hold. `document` names them all."""
        self._beyond.setdefault(what, {}).setdefault(name, at)

    def document(self) -> Document:
        if self._beyond:
            raise self._refusal()
        variables = self._variables()
        families = self._families(variables)
        kinds = self._kinds(families)
        factors = [
            Factor(id, family, kind, True)
            for id, (_entry, family, _size), kind in zip(
                itertools.count(len(families)), families, kinds
            )
        ]
        model = Model(Kind.BAYESIAN_NETWORK, variables.values(), factors)
        try:
            check_acyclic(model)
        except CycleError as error:
            names = {model.variable_by_id[id].name for id in error.cycle}
            *_earlier, last = (entry for name, entry in self.entries.items() if name in names)
            raise self.source.error(str(error), last.at) from None
        positions, notes = self._drawing(model)
        findings = self._findings(variables)
        return Document(model, self.title, self.description, positions, notes, findings)

    def _drawing(self, model: Model) -> tuple[Mapping[int, Point], dict[int, Note]]:
        drawn = {id: node.position for id, node in enumerate(self.nodes.values()) if node.position}
        # Positions that are all the same say nothing.
        telling = len(drawn) == 1 or len(set(drawn.values())) > 1
        positions: Mapping[int, Point] = WithRoomForCards(drawn, model) if telling else {}
        if not self.notes:
            return positions, {}
        scale = max(_extent(positions) / _extent(drawn), 1)
        notes = (Note(text, (x * scale, y * scale)) for text, (x, y) in self.notes)
        return positions, dict(enumerate(notes))

    def _findings(self, variables: Mapping[str, Variable]) -> dict[int, Finding]:
        findings = {}
        for name, node in self.nodes.items():
            if node.finding is not None:
                with self.source.blaming(node.at):
                    findings[variables[name].id] = finding_for(variables[name], node.finding)
        return findings

    def _refusal(self) -> FileError:
        parts = (f"{_(what)} ({listing([*names])})" for what, names in self._beyond.items())
        reason = _("This model has what pgmstudio cannot represent: {parts}.")
        first = next(at for places in self._beyond.values() for at in places.values())
        return self.source.error(reason.format(parts="; ".join(parts)), first)

    def _undeclared(self, name: str) -> FileError:
        at = next(e.at for child, e in self.entries.items() if name in (child, *e.parents))
        return self.source.error(_("{name} is not declared.").format(name=name), at)

    def _variables(self) -> dict[str, Variable]:
        variables: dict[str, Variable] = {}
        try:
            for name, node in self.nodes.items():
                label = "" if node.label == name else node.label
                variables[name] = Variable(
                    len(variables), name, tuple(node.states), label, node.comment, node.dimension
                )
        except ModelError as error:
            raise self.source.error(str(error), node.at) from None
        return variables

    def _families(self, variables: Mapping[str, Variable]) -> list[_Sized]:
        """Sizes are checked here, before any table is made."""
        families, total = [], 0
        for name in self.nodes | self.entries:
            entry, family, size = self.entries.get(name, _UNDEFINED), [], 1
            names = (*entry.parents, name)
            for member in names:
                if member not in variables:
                    raise self._undeclared(member)
                family.append(variable := variables[member])
                size *= len(variable.states)
            if len(set(names)) < len(names):
                reason = _("{title} names a variable twice.")
                raise self.source.error(reason.format(title=factor_title(names, True)), entry.at)
            if not entry.rule:
                total += size
                if size > MAX_TABLE_ENTRIES:
                    table_size([size], factor_title(names, True))
            families.append((entry, tuple(family), size))
        check_model_size(len(families), total)
        return families

    def _kinds(self, families: Sequence[_Sized]) -> list[FactorKind]:
        listing = tables.Listing(self.source)
        made: dict[int, FactorKind] = {}
        widths, sizes = [], []
        for number, (entry, family, size) in enumerate(families):
            read = entry.rule or entry.numbers
            try:
                given = read(family) if callable(read) else read
            except ModelError as error:
                raise self.source.error(f"{family[-1].name}: {error}", entry.at) from None
            if not isinstance(given, (str, list)):
                made[number] = given or neutral_table(family, True, filled=False)
            elif (count := listing.add(given, entry.at)) == size:
                widths.append(len(family[-1].states))
                sizes.append(size)
            else:
                raise self.source.miscount(size, count, entry.at)
        listed = iter(tables.Rows(listing.table(), widths, sizes).rescaled())
        return [made.get(number) or next(listed) for number in range(len(families))]


def _extent(positions: Mapping[int, Point]) -> float:
    return sum(max(axis) - min(axis) for axis in zip(*positions.values(), strict=True)) or 1
