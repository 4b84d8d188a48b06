"""libDAI's factor graphs: sparse tables whose first variable changes fastest."""

import re
from typing import NamedTuple

import numpy as np

from pgmstudio.formats import tables
from pgmstudio.formats.fitting import Capacity
from pgmstudio.formats.pieces import encoded
from pgmstudio.formats.words import Words, numbered_model, numbered_variables
from pgmstudio.i18n import N_, _
from pgmstudio.model.document import Document
from pgmstudio.model.limits import check_model_size, table_size
from pgmstudio.model.model import Kind
from pgmstudio.model.table import Table
from pgmstudio.model.watch import Watch, giving_way

SIGNATURE = re.compile(r"\A(?:\s|#[^\n]*+)*+\d++[ \t]*+\n(?:\s|#[^\n]*+)*+\d++[ \t]*+\n")
CAPACITY = Capacity(set(), (Kind.FACTOR_GRAPH,))


class _Sparse(NamedTuple):
    scope: list[int]
    size: int
    indices: list[int]
    values: list[str]


def read(text: str) -> Document:
    words = Words(text)
    states: dict[int, int] = {}
    count = words.integer(N_("the number of factors"))
    factors = [_factor(words, states, number + 1) for number in range(count)]
    words.finish()
    check_model_size(len(states), sum(factor.size for factor in factors))
    variables = numbered_variables(states)
    listing = tables.Listing(words)
    for factor in giving_way(factors):
        listing.add(" ".join(factor.values), 0)
    numbers, start, kinds = listing.table().entries, 0, []
    for factor in factors:
        entries = np.zeros(factor.size)
        entries[factor.indices] = numbers[start : start + len(factor.indices)]
        start += len(factor.indices)
        kinds.append(Table(entries))
    scopes = (reversed(factor.scope) for factor in factors)
    return Document(numbered_model(Kind.FACTOR_GRAPH, variables, scopes, kinds))


def _factor(words: Words, states: dict[int, int], number: int) -> _Sparse:
    scope = words.scope(N_("a variable's number"))
    shape = words.integers(len(scope), N_("a variable's number of states"), least=1)
    for label, count in zip(scope, shape, strict=True):
        if states.setdefault(label, count) != count:
            reason = _("Variable {number} had {before} states before, and has {now} here.")
            raise words.error(
                reason.format(number=label, before=states[label], now=count),
                words.place(words.read - 1),
            )
    size = table_size(shape, _("factor {number}").format(number=number))
    count = words.integer(N_("the number of entries, at most {size}"), below=size + 1, size=size)
    first, wanted = words.read - 1, N_("an entry's index, below {size}")
    indices, values = [], []
    for _entry in range(count):
        indices.append(words.integer(wanted, below=size, size=size))
        values += words.several(1)
    if len(set(indices)) < count:
        raise words.error(_("This factor gives an entry twice."), words.place(first))
    return _Sparse(scope, size, indices, values)


def write(document: Document, watch: Watch) -> bytes:
    model = document.model
    number = {id: index for index, id in enumerate(model.variable_by_id)}
    lines = [str(len(model.factors))]
    for factor in watch.over(model.factors):
        listed = [f"{i} {value!r}" for i, value in enumerate(factor.kind.entries.tolist()) if value]
        lines += [
            "",
            str(len(factor.ids)),
            " ".join(str(number[id]) for id in reversed(factor.ids)),
            " ".join(map(str, reversed(factor.shape))),
            str(len(listed)),
            *["\n".join(listed)] * bool(listed),
        ]
    return encoded(lines)
