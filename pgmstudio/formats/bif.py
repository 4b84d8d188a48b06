"""BIF, the Bayesian Interchange Format, with bare or quoted names."""

import itertools
import math
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, TypeAlias

import msgspec
import numpy as np

from pgmstudio.formats import tables
from pgmstudio.formats.fitting import Capacity, Part
from pgmstudio.formats.names import Spelling
from pgmstudio.formats.network import Entry, Family, Network, Node, shape_of, size_of
from pgmstudio.formats.pieces import encoded
from pgmstudio.formats.properties import describe_network, describe_node
from pgmstudio.formats.scanner import Scanner, blank_out
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import FileError
from pgmstudio.model.factor import configuration
from pgmstudio.model.noisy import NoisyMax
from pgmstudio.model.table import FactorKind, Floats, Table
from pgmstudio.model.watch import Watch

SIGNATURE = re.compile(r"(?im)^[ \t]*(network\b[^{;]{0,200}|variable\s[^{;]{1,200})\{")

# An unclosed comment is left in the text, to be refused there.
_COMMENTS = re.compile(r'//[^\n]*|/\*.*?\*/|("[^"\n]*"|/\*.*)', re.DOTALL)
# For `|(?!)`, see statements.py.
_VARIABLE = r'(?i:variable)\s*+("[^"]*"|[^\s{};]++)\s*+\{'
_PROBABILITY = r'(?i:probability)\s*+\(((?:[^(){};"]++|"[^"]*"|(?!))*+)\)\s*+\{'
_NETWORK = r'(?i:network)\b((?:"[^"\n]*"|[^{};]|(?!))*+)\{'
_TYPE = (
    r"(?i:type\s++discrete)\s*+\[\s*+(\d{1,9})\s*+\]\s*+"
    r'\{((?:[^{}"]++|"[^"]*"|(?!))*+)\}\s*+;?'
)
_KEY, _NUMBERS, _END = r'(?:[^()"]++|"[^"]*"|(?!))*+', r"[^;{}()]*+", r"(?:;|(?=\}))"
_ROWS = rf"\({_KEY}\){_NUMBERS}{_END}(?:\s*+\({_KEY}\){_NUMBERS}{_END}|(?!))*+"
_LISTED = rf"(?i:(table|default))\b({_NUMBERS}){_END}"
# A missing semicolon or a stray quote must not swallow the entries that follow.
_NEXT = r"\n[ \t]*+(?:(?i:property|type\s+discrete)\b|(?i:table|default)\s+[\d.]|[(}])"
_QUOTED = rf'"[^"\n]*"|"(?:(?!{_NEXT})[^"]|(?!))*+"'
_PROPERTY = rf'(?i:property)\b((?:[^;"\n]++|{_QUOTED}|(?!{_NEXT})[^;]|(?!))*+);?'
# A block's head, an entry, a property and the closing brace, each if it is there. Any block is a
# series of such pieces, and the usual block is just one.
_PIECE = re.compile(
    rf"\s*+({_VARIABLE}|{_PROBABILITY}|{_NETWORK}|)\s*+({_TYPE}|{_ROWS}|{_LISTED}|)"
    rf"\s*+({_PROPERTY}|)\s*+(\}}\s*+;?|)"
)
_HEAD, _ENTRY, _NOTE, _CLOSE = 1, 5, 10, 12
_ROW = re.compile(rf"\(({_KEY})\)({_NUMBERS})")
_NO_COMMA = re.compile(r"(?<=\d)\s++(?=\d)")
_JSON_ROWS = msgspec.json.Decoder(dict[str, list[Annotated[float, msgspec.Meta(ge=0)]]])
_NAME = re.compile(r'"([^"]*)"|([^\s,|"]+)')
_KEYWORDS = "network variable probability property type discrete table default"
_TITLES = Spelling.identifiers(_KEYWORDS)

_Text: TypeAlias = tuple[str, int]
"""With its place in the file."""


def _names(text: str) -> list[str]:
    if '"' in text:
        return [quoted or bare for quoted, bare in _NAME.findall(text)]
    return text.replace(",", " ").replace("|", " ").split()


def _states(text: str, count: int) -> list[str]:
    """Unquoted states may hold spaces when commas part them."""
    if '"' in text or ("," not in text and count > 1):
        return _names(text)
    return [*filter(None, map(str.strip, text.split(",")))]


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _unquoted(text: str) -> str:
    """JavaBayes quotes a whole property, and others only its value."""
    return text.strip().removesuffix('"').replace('"', "", 1) if text.count('"') == 2 else text


def read(text: str) -> Document:
    return _Reader(text).document()


class _Probability(msgspec.Struct):
    """A probability block, kept until every variable is known. `runs` are of unbroken rows."""

    source: Scanner
    at: int
    names: list[str]
    runs: list[_Text] = []
    listed: dict[str, _Text] = {}
    noisy: bool = False

    def numbers(self, family: Family) -> str | list[float] | Table:
        if len(self.runs) + len(self.listed) == 1:
            if "table" in self.listed:
                return self._table(family)
            if self.runs and (numbers := _sorted_rows(self.runs[0][0], family)):
                return numbers
        return self._merged(family)

    def _table(self, family: Family) -> str:
        text, at = self.listed["table"]
        words, size = _words(text), size_of(family)
        if len(words) != size:
            raise self.source.miscount(size, len(words), at)
        return " ".join(
            tables.child_fastest(words, len(family[-1].states)) if family[1:] else words
        )

    def _merged(self, family: Family) -> Table:
        """Rows lie over the table, and that over the default."""
        *counts, width = shape_of(family)
        rows = np.full((math.prod(counts), width), np.nan)
        if default := self.listed.get("default"):
            rows[:] = self._distributions([default], width)
        if table := self.listed.get("table"):
            words = self._table(family).split()
            rows[:] = tables.distributions(tables.entries(self.source, words, table[1]), width)
        strides = [math.prod(counts[axis + 1 :]) for axis in range(len(counts))]
        given = self._rows(family)
        numbers = [sum(map(operator.mul, key, strides)) for key in given]
        rows[numbers] = self._distributions(given.values(), width)
        if (missing := np.flatnonzero(np.isnan(rows[:, 0]))).size:
            raise self._no_row(family, configuration(family[:-1], int(missing[0])))
        return Table(rows)

    def noisy_max(self, family: Family) -> FactorKind:
        """Every variable's first state is its absent one, and a cause's row excludes the leak."""
        *counts, width = shape_of(family)
        given = self._rows(family)
        if len(given) == math.prod(counts):
            return self._merged(family)
        numbers = map(tuple, self._distributions(given.values(), width).tolist())
        rows = dict(zip(given, numbers, strict=True))
        absent, inert = (0,) * len(counts), (1.0,) + (0.0,) * (width - 1)

        def row(key: tuple[int, ...]) -> tuple[float, ...]:
            if key not in rows:
                raise self._no_row(family, key)
            return rows.pop(key)

        leak = row(absent)
        effects = tuple(
            (inert, *(row((*absent[:axis], s, *absent[axis + 1 :])) for s in range(1, count)))
            for axis, count in enumerate(counts)
        )
        if rows:
            raise self.source.error(_("A noisy-max row has at most one active parent."), self.at)
        strengths = tuple(tuple(reversed(range(count))) for count in counts)
        return NoisyMax(shape_of(family), effects, leak, tuple(range(width)), strengths)

    def _no_row(self, family: Family, key: Sequence[int]) -> FileError:
        row = ", ".join(parent.states[state] for parent, state in zip(family, key, strict=False))
        reason = (
            _("The noisy-max node {name} has no row for ({row}).")
            if self.noisy
            else _("The table of {name} has no row for ({row}).")
        )
        return self.source.error(reason.format(name=family[-1].name, row=row), self.at)

    def _distributions(self, rows: Iterable[_Text], width: int) -> Floats:
        listing = tables.Listing(self.source)
        for text, at in rows:
            if (count := listing.add(" ".join(_words(text)), at)) != width:
                raise self.source.miscount(width, count, at)
        return tables.distributions(listing.table().entries, width)

    def _rows(self, family: Family) -> dict[tuple[int, ...], _Text]:
        """Each row's numbers, by the indices of its parents' states."""
        parents, error = family[:-1], self.source.error
        indices = [{state: i for i, state in enumerate(parent.states)} for parent in parents]
        rows: dict[tuple[int, ...], _Text] = {}
        found = ((row, at + row.start()) for run, at in self.runs for row in _ROW.finditer(run))
        for row, at in found:
            states = _states(row[1], len(parents))
            if len(states) != len(parents):
                reason = _("This row names {found} states for {wanted} parents.")
                raise error(reason.format(found=len(states), wanted=len(parents)), at)
            for parent, index, state in zip(parents, indices, states, strict=True):
                if state not in index:
                    reason = _("{name} has no state “{state}”.")
                    raise error(reason.format(name=parent.name, state=state), at)
            key = tuple(map(operator.getitem, indices, states))
            if rows.setdefault(key, (row[2], at))[1] != at:
                raise error(_("This row is given twice."), at)
        return rows


def _decoded_rows(run: str) -> dict[str, list[float]]:
    """Three changes make rows a JSON object, whose decoder is far faster than any loop."""
    members = run.replace("(", '"').replace(")", '":[').replace(";", "],").removesuffix(",")
    try:
        return _JSON_ROWS.decode(f"{{{members}}}")
    except msgspec.DecodeError:
        run, added = _NO_COMMA.subn(", ", run)
        return _decoded_rows(run) if added else {}


def _sorted_rows(run: str, family: Family) -> list[float] | None:
    """The numbers in a table's order, if each row is there once and is spelt in the usual way."""
    rows, width = _decoded_rows(run), len(family[-1].states)
    numbers: list[float] = []
    for states in itertools.product(*[parent.states for parent in family[:-1]]):
        row = rows.get(", ".join(states), ())
        if len(row) != width:
            return None
        numbers += row
    return numbers if len(numbers) == width * len(rows) == width * run.count(";") else None


class _Reader(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(blank_out(_COMMENTS, text) if "/" in text else text)
        self.network = Network(self)

    def document(self) -> Document:
        block: Node | _Probability | None = None
        inside_network = False
        for piece in _PIECE.finditer(self.text):
            head, name, family, title, entry, count, states, keyword, numbers, note, said, close = (
                piece.groups()
            )
            if head:
                if block or (inside_network and title is not None):
                    raise self._unexpected(block, piece.start(_HEAD))
                if name:
                    block = Node(piece.start(_HEAD), name.strip('"'))
                elif title is None:
                    block = _Probability(self, piece.start(_HEAD), _names(family))
                else:
                    title, inside_network = title.strip(' \t\n"'), True
                    self.network.title = "" if title == "unknown" else title
            if count and isinstance(block, Node):
                block.states = _states(states, int(count))
                if len(block.states) != int(count):
                    raise self._misdeclared(block, count, piece.start(_ENTRY))
            elif entry:
                at = piece.start(_ENTRY)
                if count or not isinstance(block, _Probability):
                    raise self._unexpected(block, at)
                if not keyword:
                    block.runs.append((entry, at))
                elif block.listed.setdefault(keyword.lower(), (numbers, at))[1] != at:
                    raise self.error(_("This entry is given twice."), at)
            if note:
                if not (block or inside_network):
                    raise self._unexpected(block, piece.start(_NOTE))
                self._describe(block, said)
            if close and block:
                self._add(block)
                block = None
            elif close and inside_network:
                inside_network = False
            elif close or not (head or entry or note):
                self.at = piece.start(_CLOSE)
                break
        if block or inside_network or self.at < len(self.text):
            raise self._unexpected(block, self.at)
        network = self.network
        del self.network  # It refers to this reader, and a cycle would outlast the reading.
        return network.document()

    def _unexpected(self, block: Node | _Probability | None, at: int) -> FileError:
        if self.text.startswith("/*", at):
            return self.error(_("This comment is never closed."), at)
        if isinstance(block, Node):
            return self.expected(_("“type discrete [n] {…};”, a property or “}”"), at)
        if block:
            return self.expected(_("a row or table ending in “;”, or “}”"), at)
        return self.expected(_("a network, variable or probability block"), at)

    def _misdeclared(self, node: Node, count: str, at: int) -> FileError:
        reason = _("{name} declares {declared} states but lists {listed}.")
        return self.error(
            reason.format(name=node.name, declared=count, listed=len(node.states)), at
        )

    def _describe(self, block: Node | _Probability | None, text: str) -> None:
        if isinstance(block, Node):
            describe_node(block, _unquoted(text))
        elif block:
            block.noisy |= text.lower().split() == ["function", "max"]
        else:
            describe_network(self.network, _unquoted(text))

    def _add(self, block: Node | _Probability) -> None:
        if isinstance(block, Node):
            if not block.states:
                reason = _("{name} has no list of states.")
                raise self.error(reason.format(name=block.name), block.at)
            self.network.add(block)
            return
        if not block.names:
            raise self.expected(_("a variable's name"), self.text.index("(", block.at) + 1)
        entry = Entry(block.at, block.names[1:])
        if block.noisy and block.runs and not block.listed:
            entry.rule = block.noisy_max
        elif block.runs or block.listed:
            entry.numbers = block.numbers
        self.network.define(block.names[0], entry)


def _remarks(document: Document) -> Iterator[str]:
    if document.title and (title := _TITLES.nearest(document.title)) != document.title:
        yield _("The title becomes {title}.").format(title=title)


# Other programs read neither quoted names nor free text in properties reliably.
CAPACITY = Capacity(
    {Part.TITLE, Part.POSITIONS, Part.UNFILLED},
    names=Spelling.identifiers(_KEYWORDS),
    states=Spelling.identifiers(_KEYWORDS, initial="s", numbers=True),
    remarks=_remarks,
)


def write(document: Document, watch: Watch) -> bytes:
    model = document.model
    lines = [f"network {_TITLES.nearest(document.title or 'unknown')} {{", "}"]
    for id, variable in watch.over(model.variable_by_id.items()):
        lines.append(f"variable {variable.name} {{")
        lines.append(
            f"  type discrete [ {len(variable.states)} ] {{ {', '.join(variable.states)} }};"
        )
        if position := document.positions.get(id):
            lines.append(f"  property position = ({round(position[0])}, {round(position[1])});")
        lines.append("}")
    for id in watch.over(model.variable_by_id):
        factor = model.cpt_of[id]
        *parents, child = factor.scope
        lines.append(f"probability ( {child}{' | ' if parents else ''}{', '.join(parents)} ) {{")
        if factor.kind.filled:
            keys = itertools.product(*(parent.states for parent in factor.parents))
            for key, row in zip(keys, tables.spelled_rows(factor.rows, ", "), strict=True):
                head = f"({', '.join(key)})" if key else "table"
                lines.append(f"  {head} {row};")
        lines.append("}")
    return encoded(lines)
