"""The UAI competition format. It has no names, and its numbers are never rescaled."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from dataclasses import replace

from pgmstudio.formats.scanner import Scanner, blank_out
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.edits import potential_names
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Finding, hard
from pgmstudio.model.factor import Factor
from pgmstudio.model.limits import check_model_size, check_state_count, table_size
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import Table
from pgmstudio.model.validity import checked
from pgmstudio.model.variable import Variable

SIGNATURE = re.compile(r"(?im)^[ \t]*(BAYES|MARKOV)\s+(\d|#)")

_COMMENTS = re.compile(r"#[^\n]*")
_WORD = re.compile(r"\S+")


class _Words(Scanner):
    """Splitting is far faster than scanning, so places are worked out only for errors."""

    def __init__(self, text: str) -> None:
        super().__init__(blank_out(_COMMENTS, text))
        self.words = self.text.split()
        self.read = 0

    def places(self, first: int) -> Iterator[int]:
        return (word.start() for word in itertools.islice(_WORD.finditer(self.text), first, None))

    def place(self, word: int) -> int:
        return next(self.places(word), len(self.text))

    def integer(self, wanted: str, least: int = 0, below: int = 10**18) -> int:
        word = self.words[self.read] if self.read < len(self.words) else ""
        if not (word.isdecimal() and len(word) < 19 and least <= int(word) < below):
            raise self.expected(wanted, self.place(self.read))
        self.read += 1
        return int(word)

    def table(self, size: int) -> Table:
        self.integer(_("{size}, the size of the next table").format(size=size), size, size + 1)
        words = self.words[self.read : self.read + size]
        if len(words) < size:
            raise self.expected(_("more table entries"), len(self.text))
        table = Table(self.entries(words, self.places(self.read)))
        self.read += size
        return table

    def finish(self) -> None:
        if self.read < len(self.words):
            raise self.expected(_("the end of the file"), self.place(self.read))


def read(text: str) -> Document:
    words = _Words(text)
    header = words.words[0].upper() if words.words else ""
    if header not in ("BAYES", "MARKOV"):
        raise words.expected(_("BAYES or MARKOV"), 0)
    words.read = 1
    count = words.integer(_("the number of variables"))
    check_model_size(count, 0)
    sizes = [words.integer(_("a variable's number of states"), least=1) for _id in range(count)]
    for id, size in enumerate(sizes):
        check_state_count(size, f"x{id}")
    check_model_size(count, sum(sizes))
    scopes = [_scope(words, count) for _index in range(words.integer(_("the number of factors")))]
    entries = [
        table_size((sizes[id] for id in scope), _("factor {number}").format(number=number))
        for number, scope in enumerate(scopes, 1)
    ]
    check_model_size(count, sum(entries))
    states = tuple(map(str, range(max(sizes, default=0))))
    variables = [Variable(id, f"x{id}", states[:size]) for id, size in enumerate(sizes)]
    kind = Kind.MARKOV_NETWORK if header == "MARKOV" else Kind.FACTOR_GRAPH
    factors = [
        Factor(id, tuple(variables[member] for member in scope), words.table(size), name=name)
        for id, scope, size, name in zip(
            itertools.count(count), scopes, entries, potential_names(kind)
        )
    ]
    words.finish()
    model = Model(kind, variables, factors)
    return Document(_directed_if_possible(model) if header == "BAYES" else model)


def _scope(words: _Words, count: int) -> list[int]:
    wanted = _("a variable's number, from 0 to {last}").format(last=count - 1)
    length = words.integer(_("the size of a scope"), below=count + 1)
    scope = [words.integer(wanted, below=count) for _position in range(length)]
    if len(set(scope)) < length:
        raise words.error(_("This scope names a variable twice."), words.place(words.read - 1))
    return scope


def _directed_if_possible(model: Model) -> Model:
    """A BAYES file whose rows do not sum to 1, as in pedigrees, stays a factor graph."""
    if not all(factor.variables for factor in model.factors):
        return model
    cpts = [replace(factor, conditional=True, name="") for factor in model.factors]
    if not any(cpt.faulty_rows.size for cpt in cpts):
        with contextlib.suppress(ModelError):
            return checked(Model(Kind.BAYESIAN_NETWORK, model.variables.values(), cpts))
    return model


def read_evidence(document: Document, text: str) -> Document:
    """Add the findings of an `.evid` file. An older dialect starts with a count of one sample."""
    words = _Words(text)
    if not words.words:
        return document
    if len(words.words) % 2 == 0 and words.words[0] == "1":
        words.read = 1
    findings: dict[int, Finding] = {}
    for _finding in range(words.integer(_("the number of findings"))):
        id = words.integer(_("a variable's number"), below=len(document.variables))
        variable = document.model.variable_by_id[id]
        wanted = _("a state of {name}").format(name=variable.name)
        finding = hard(variable, words.integer(wanted, below=len(variable.states)))
        if findings.setdefault(id, finding) != finding:
            reason = _("{name} is given two findings.").format(name=variable.name)
            raise words.error(reason, words.place(words.read - 1))
    words.finish()
    return replace(document, findings=findings)
