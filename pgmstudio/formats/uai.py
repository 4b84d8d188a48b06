"""The UAI competition format. It has no names."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from pgmstudio.formats import tables
from pgmstudio.formats.fitting import Capacity, Part
from pgmstudio.formats.pieces import encoded
from pgmstudio.formats.words import Words, numbered_model, numbered_variables
from pgmstudio.i18n import N_, _
from pgmstudio.model.cycles import parents_first
from pgmstudio.model.document import Document
from pgmstudio.model.evidence import Finding, hard
from pgmstudio.model.limits import MAX_TABLE_ENTRIES, check_model_size, table_size
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

SIGNATURE = re.compile(r"(?im)^[ \t]*(BAYES|MARKOV)\s+(\d|#)")
CAPACITY = Capacity(
    {Part.LONE_VARIABLES, Part.OBSERVED_STATES}, (Kind.BAYESIAN_NETWORK, Kind.MARKOV_NETWORK)
)


def read(text: str) -> Document:
    words = Words(text)
    header = words.words[0].upper() if words.words else ""
    if header not in ("BAYES", "MARKOV"):
        raise words.expected(_("BAYES or MARKOV"), 0)
    words.read = 1
    count = words.integer(N_("the number of variables"))
    check_model_size(count, 0)
    states = words.integers(count, N_("a variable's number of states"), least=1)
    variables = numbered_variables(dict(enumerate(states)))
    factors = words.integer(N_("the number of factors"))
    member = N_("a variable's number, from 0 to {last}")
    scopes = [words.scope(member, count, last=count - 1) for _index in range(factors)]
    sizes = [math.prod(map(states.__getitem__, scope)) for scope in scopes]
    for number, size in enumerate(sizes, 1):
        if size > MAX_TABLE_ENTRIES:
            table_size([size], _("factor {number}").format(number=number))
    check_model_size(count, sum(sizes))
    numbers = _numbers(words, sizes)
    words.finish()
    if header == "BAYES" and (model := _bayesian(variables, scopes, sizes, numbers)):
        return Document(model)
    kind = Kind.MARKOV_NETWORK if header == "MARKOV" else Kind.FACTOR_GRAPH
    return Document(numbered_model(kind, variables, scopes, numbers.cut(sizes)))


def _numbers(words: Words, sizes: Sequence[int]) -> Table:
    listing, after_header = tables.Listing(words), words.text.find(words.words[1])
    for size in sizes:
        words.integer(N_("{size}, the size of the next table"), size, size + 1, size=size)
        listing.add(" ".join(words.several(size)), after_header)
    return listing.table()


def _bayesian(
    variables: dict[int, Variable], scopes: Sequence[list[int]], sizes: list[int], numbers: Table
) -> Model | None:
    """None if the tables are not a Bayesian network's, as in pedigrees with evidence built in."""
    parents = {scope[-1]: scope[:-1] for scope in scopes if scope}
    if not len(scopes) == len(parents) == len(variables) == len(parents_first(parents)):
        return None
    rows = tables.Rows(numbers, [len(variables[id].states) for id in parents], sizes)
    if rows.worst_error > tables.ROUNDING:
        return None
    return numbered_model(Kind.BAYESIAN_NETWORK, variables, scopes, rows.rescaled())


def read_evidence(document: Document, text: str) -> Document:
    """Add the findings of an `.evid` file. An older dialect starts with a count of one sample."""
    words = Words(text)
    if not words.words:
        return document
    if len(words.words) % 2 == 0 and words.words[0] == "1":
        words.read = 1
    findings: dict[int, Finding] = {}
    for _finding in range(words.integer(N_("the number of findings"))):
        id = words.integer(N_("a variable's number"), below=len(document.variables))
        variable = document.model.variable_by_id[id]
        state = words.integer(N_("a state of {name}"), 0, len(variable.states), name=variable.name)
        finding = hard(variable, state)
        if findings.setdefault(id, finding) != finding:
            reason = _("{name} is given two findings.").format(name=variable.name)
            raise words.error(reason, words.place(words.read - 1))
    words.finish()
    return replace(document, findings=findings)


def write_evidence(document: Document) -> bytes:
    findings, ids = document.findings, enumerate(document.model.variable_by_id)
    pairs = [f"{number} {findings[id].state}" for number, id in ids if id in findings]
    return f"{' '.join([str(len(pairs)), *pairs])}\n".encode()


def write(document: Document, watch: Watch) -> bytes:
    model = document.model
    number = {id: index for index, id in enumerate(model.variable_by_id)}
    factors = [model.cpt_of[id] for id in number] if model.directed else model.factors
    lines = [
        "BAYES" if model.directed else "MARKOV",
        str(len(number)),
        " ".join(str(len(variable.states)) for variable in model.variables.values()),
        str(len(factors)),
        *(" ".join(map(str, [len(f.ids), *(number[id] for id in f.ids)])) for f in factors),
        *(f"\n{f.size}\n{tables.spelled(f.kind.entries)}" for f in watch.over(factors)),
    ]
    return encoded(lines)
