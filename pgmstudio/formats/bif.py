"""BIF, the Bayesian Interchange Format, with bare or quoted names."""

import itertools
import re
from typing import NamedTuple

import numpy as np

from pgmstudio.formats.scanner import Scanner, blank_out
from pgmstudio.formats.tables import rescaled_rows
from pgmstudio.graphs.layout import with_room_for_cards
from pgmstudio.i18n import _
from pgmstudio.model.document import Document, Point
from pgmstudio.model.errors import CycleError
from pgmstudio.model.factor import Factor, configuration, factor_title, neutral_table
from pgmstudio.model.limits import check_model_size, table_size
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import Floats
from pgmstudio.model.validity import checked
from pgmstudio.model.variable import Variable


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


SIGNATURE = re.compile(r"(?im)^[ \t]*(network\b[^{;]{0,200}|variable\s[^{;]{1,200})\{")

# An unclosed comment is left in the text, to be refused there.
_COMMENTS = re.compile(r'//[^\n]*|/\*.*?\*/|("[^"\n]*"|/\*.*)', re.DOTALL)
_NETWORK = _pattern(r"network\b((?:\"[^\"\n]*\"|[^{};])*+)\{")
_VARIABLE = _pattern(r'variable\s*("[^"]*"|[^\s{};]+)\s*\{')
_PROBABILITY = _pattern(r'probability\s*\(((?:"[^"]*"|[^(){};"])*+)\)\s*\{')
_TYPE = _pattern(r'type\s+discrete\s*\[\s*(\d{1,9})\s*\]\s*\{((?:"[^"]*"|[^{}"])*+)\}\s*;?')
# A missing semicolon or a stray quote must not swallow the entries that follow.
_NEXT_ENTRY = r"\n[ \t]*+(?:(?:property|type\s+discrete)\b|(?:table|default)\s+[\d.]|[(}])"
_PROPERTY = _pattern(
    rf'property\b((?:"[^"\n]*"|"(?:(?!{_NEXT_ENTRY})[^"])*+"|(?!{_NEXT_ENTRY})[^;])*+);?'
)
_LISTED = _pattern(r"(table|default)\b([^;{}()]*)(?:;|(?=\}))")
_ROW = re.compile(r'\(((?:"[^"]*"|[^()"]++)*+)\)([^;{}()]*)(?:;|(?=\}))\s*')
_CLOSE = re.compile(r"\}\s*;?")
_NAME = re.compile(r'"([^"]*)"|([^\s,|"]+)')
_NUMBER = re.compile(r"[^\s,]+")
_POSITION = _pattern(r"position\s*=\s*\(\s*(-?\d{1,9}(?:\.\d*)?)\s*,\s*(-?\d{1,9}(?:\.\d*)?)\s*\)")


class _Block(NamedTuple):
    """A probability block, kept until every variable is known."""

    at: int
    names: list[str]
    rows: list[re.Match[str]]
    listed: dict[str, re.Match[str]]
    noisy: bool


def _names(text: str) -> list[str]:
    if '"' in text:
        return [quoted or bare for quoted, bare in _NAME.findall(text)]
    return text.replace(",", " ").replace("|", " ").split()


def _states(text: str, count: int) -> list[str]:
    """Unquoted states may hold spaces when commas part them."""
    if '"' in text or ("," not in text and count > 1):
        return _names(text)
    return [name for part in text.split(",") if (name := part.strip())]


def read(text: str) -> Document:
    return _Reader(text).document()


class _Reader(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(blank_out(_COMMENTS, text) if "/" in text else text)
        self.variables: dict[str, Variable] = {}
        self.positions: dict[int, Point] = {}
        self.blocks: dict[str, _Block] = {}

    def document(self) -> Document:
        title, inside_network = "", False
        while inside_network or not self.finished:
            if match := self.take(_VARIABLE):
                self._variable(match)
            elif match := self.take(_PROBABILITY):
                self._probability(match)
            elif not inside_network and (match := self.take(_NETWORK)):
                title, inside_network = match[1].strip(' \t\n"'), True
            elif inside_network and self.take(_CLOSE):
                inside_network = False
            elif self.text.startswith("/*", self.at):
                raise self.error(_("This comment is never closed."))
            elif not (inside_network and self.take(_PROPERTY)):
                raise self.expected(_("a network, variable or probability block"))
        model = self._model()
        title = "" if title == "unknown" else title
        return with_room_for_cards(Document(model, title, positions=self.positions))

    def _variable(self, head: re.Match[str]) -> None:
        name, id, declared = head[1].strip('"'), len(self.variables), None
        while not self.take(_CLOSE):
            if match := self.take(_PROPERTY):
                if position := _POSITION.search(match[1]):
                    self.positions[id] = (float(position[1]), float(position[2]))
            else:
                declared = self.expect(_TYPE, _("“type discrete [n] {…};”, a property or “}”"))
        if name in self.variables:
            raise self.error(_("{name} is declared twice.").format(name=name), head.start())
        if declared is None:
            raise self.error(_("{name} has no list of states.").format(name=name), head.start())
        states = _states(declared[2], int(declared[1]))
        if len(states) != int(declared[1]):
            reason = _("{name} declares {declared} states but lists {listed}.")
            raise self.error(
                reason.format(name=name, declared=declared[1], listed=len(states)), declared.start()
            )
        with self.blaming(declared.start()):
            self.variables[name] = Variable(id, name, tuple(states))

    def _probability(self, head: re.Match[str]) -> None:
        names, rows, listed, noisy = _names(head[1]), [], {}, False
        if not names:
            raise self.expected(_("a variable's name"), head.start(1))
        while not self.take(_CLOSE):
            if match := self.take(_LISTED):
                if match[1].lower() in listed:
                    raise self.error(_("This entry is given twice."), match.start())
                listed[match[1].lower()] = match
            elif match := self.take(_PROPERTY):
                noisy |= match[1].lower().split() == ["function", "max"]
            else:
                row: re.Match[str] | None = self.expect(
                    _ROW, _("a row or table ending in “;”, or “}”")
                )
                while row:
                    rows.append(row)
                    row = _ROW.match(self.text, row.end())
                self.at = rows[-1].end()
        if names[0] in self.blocks:
            raise self.error(_("{name} has a second table.").format(name=names[0]), head.start())
        self.blocks[names[0]] = _Block(head.start(), names, rows, listed, noisy)

    def _model(self) -> Model:
        families = {name: [variable] for name, variable in self.variables.items()}
        for child, block in self.blocks.items():
            for name in block.names:
                if name not in self.variables:
                    raise self.error(_("{name} is not declared.").format(name=name), block.at)
            families[child] = [self.variables[name] for name in [*block.names[1:], child]]
        sizes = [
            table_size(
                (len(v.states) for v in family), factor_title([v.name for v in family], True)
            )
            for family in families.values()
        ]
        check_model_size(len(families), sum(sizes))
        factors = []
        for id, (name, size) in enumerate(zip(families, sizes, strict=True), len(families)):
            family, given = families[name], self.blocks.get(name)
            with self.blaming(given.at if given else 0):
                if given and (given.rows or given.listed):
                    table = rescaled_rows(self._rows(given, family, size))
                else:
                    table = neutral_table(family, True, filled=False)
                factors.append(Factor(id, tuple(family), table, conditional=True))
        try:
            return checked(Model(Kind.BAYESIAN_NETWORK, self.variables.values(), factors))
        except CycleError as error:
            names = list(self.variables)
            raise self.error(
                str(error), max(self.blocks[names[id]].at for id in error.cycle)
            ) from None

    def _rows(self, block: _Block, family: list[Variable], size: int) -> Floats:
        *parents, child = family
        width = len(child.states)
        rows = np.full((size // width, width), np.nan)
        if default := block.listed.get("default"):
            rows[:] = self._numbers([default], width)
        if table := block.listed.get("table"):
            rows[:] = self._numbers([table], size).reshape(width, -1).T
        if block.rows:
            rows[self._row_numbers(block.rows, parents)] = self._numbers(block.rows, width)
        if (missing := np.flatnonzero(np.isnan(rows[:, 0]))).size:
            states = zip(parents, configuration(parents, int(missing[0])), strict=True)
            reason = (
                _("{name} is a noisy-max node, which cannot be read yet.")
                if block.noisy
                else _("The table of {name} has no row for ({row}).")
            )
            row = ", ".join(parent.states[state] for parent, state in states)
            raise self.error(reason.format(name=child.name, row=row), block.at)
        return rows

    def _numbers(self, matches: list[re.Match[str]], width: int) -> Floats:
        rows = [match[2].replace(",", " ").split() for match in matches]
        places = (word.start() for m in matches for word in _NUMBER.finditer(self.text, *m.span(2)))
        numbers = self.entries(list(itertools.chain.from_iterable(rows)), places)
        for match, row in zip(matches, rows, strict=True):
            if len(row) != width:
                reason = _("Expected {wanted:,} numbers here, but found {found:,}.")
                raise self.error(reason.format(wanted=width, found=len(row)), match.start())
        return numbers.reshape(-1, width)

    def _row_numbers(self, matches: list[re.Match[str]], parents: list[Variable]) -> list[int]:
        indices = [{state: i for i, state in enumerate(parent.states)} for parent in parents]
        numbers: dict[int, None] = {}
        for match in matches:
            states, number = _states(match[1], len(parents)), 0
            if len(states) != len(parents):
                reason = _("This row names {found} states for {wanted} parents.")
                raise self.error(
                    reason.format(found=len(states), wanted=len(parents)), match.start()
                )
            for parent, index, state in zip(parents, indices, states, strict=True):
                if state not in index:
                    reason = _("{name} has no state “{state}”.")
                    raise self.error(reason.format(name=parent.name, state=state), match.start())
                number = number * len(index) + index[state]
            if number in numbers:
                raise self.error(_("This row is given twice."), match.start())
            numbers[number] = None
        return list(numbers)
