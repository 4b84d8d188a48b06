"""Netica's DNET format."""

import contextlib
import functools
import itertools
import re
from collections.abc import Sequence

import numpy as np

from pgmstudio.formats import network, tables
from pgmstudio.formats.network import (
    Entry,
    Family,
    Network,
    Node,
    intervals,
    point,
    shape_of,
    size_of,
    state_names,
)
from pgmstudio.formats.scanner import Scanner, blank_out
from pgmstudio.formats.statements import ANY_STRING, Block, parse
from pgmstudio.i18n import N_, _
from pgmstudio.model.document import Document, Note, Point
from pgmstudio.model.errors import ModelError, TooLarge
from pgmstudio.model.limits import check_state_count
from pgmstudio.model.noisy import Deterministic
from pgmstudio.model.table import FactorKind, Table

SIGNATURE = re.compile(r"~->\[DNET-1\]->~|(?m:^[ \t]*bnet\s+\w+\s*\{)")

# An unclosed comment is left in the text, to be refused there.
_COMMENTS = re.compile(rf"//[^\n]*|/\*.*?\*/|({ANY_STRING}|/\*.*)", re.DOTALL)
_ONCE = frozenset({"states", "parents", "probs", "functable"})
_NODE = re.compile(r"(define\s+)?node\s+(\w+)\s*(?:\(([\w\s,]*)\))?")
_UNDEFINED = frozenset({"*", "@undef", "@imposs"})
_MOST_INHERITED = 2**21
_BEYOND = {
    "DECISION": network.DECISION,
    "UTILITY": network.UTILITY,
    "DISCONNECTED": N_("disconnected nodes"),
}


def read(text: str) -> Document:
    source = Scanner(blank_out(_COMMENTS, text))
    nets = [block for block in parse(source, _ONCE).blocks if block.head.startswith("bnet")]
    if not nets:
        raise source.expected(_("“bnet NAME {”"), 0)
    if len(nets) > 1:
        raise source.error(_("The file holds a second network."), nets[1].at)
    title = nets[0].text("title") or nets[0].head.removeprefix("bnet").strip()
    found = Network(source, title, nets[0].text("comment"))
    classes: dict[str, Block] = {}
    inherited = 0
    for block in nets[0].blocks:
        if head := _NODE.fullmatch(block.head.rstrip()):
            for name in (head[3] or "").replace(",", " ").split()[::-1]:
                if name not in classes:
                    raise source.error(_("{name} is not declared.").format(name=name), block.at)
                block.fields = classes[name].fields | block.fields
                inherited += sum(
                    field.end(2) - field.start(1) for field in classes[name].fields.values()
                )
                if inherited > _MOST_INHERITED + len(text):
                    raise TooLarge(_("The nodes inherit too much from their classes."))
            if head[1]:
                classes[head[2]] = block
            else:
                _node(found, block, head[2])
        elif block.head.split()[0] == "node":
            raise source.expected(_("“node NAME {”"), block.at)
    return found.document()


def _node(found: Network, block: Block, name: str) -> None:
    kind = block.text("kind").upper() or "NATURE"
    centres = (point(inner.raw("center")) for inner in block.blocks)
    position = next(filter(None, centres), None)
    if kind in ("CONSTANT", "ASSUME"):
        found.notes.append(_caption(block, name, position or (0, 60.0 * len(found.notes))))
        return
    states = _states(block, name)
    tabled = "probs" in block.fields or "functable" in block.fields
    if kind != "NATURE":
        found.refuse(_BEYOND.get(kind, network.UNKNOWN), name, block.at)
    elif set(block.items("delays")) - {"0"}:
        found.refuse(network.TEMPORAL, name, block.at)
    elif block.text("equation") and not tabled:
        found.refuse(network.EQUATION, name, block.at)
    elif not states and _continuous(block):
        found.refuse(network.CONTINUOUS, name, block.at)
    else:
        node = Node(block.at, name, states, block.text("title"), _comment(block, states), position)
        node.finding = _finding(found.source, block, states)
        found.add(node)
        found.define(name, _entry(found.source, block))


def _caption(block: Block, name: str, position: Point) -> Note:
    heading = block.text("title") or name
    if value := block.text("value") or block.text("evidence"):
        heading += f" = {value}"
    return Note("\n".join(filter(None, [heading, block.text("comment")])), position)


def _continuous(block: Block) -> bool:
    return block.text("discrete").upper() == "FALSE"


def _states(block: Block, name: str) -> Sequence[str]:
    if states := block.items("states"):
        return states
    titles, levels = block.items("statetitles"), block.items("levels")
    values = intervals(levels) if _continuous(block) else levels
    declared = block.text("numstates")
    count = int(declared[:18]) if declared.isdecimal() else len(values) or len(titles)
    check_state_count(count, name)
    return state_names(count, titles, values)


def _comment(block: Block, states: Sequence[str]) -> str:
    """States have no titles of their own here, so the comment lists them."""
    titles = [title for title in block.items("statetitles") if title not in states]
    listed = _("State titles: {titles}").format(titles="; ".join(titles)) if any(titles) else ""
    return "\n".join(filter(None, [block.text("comment"), listed]))


def _state(block: Block, states: Sequence[str], word: str) -> int:
    """A state is given by name, by index as `#0`, or by a value that it stands for."""
    if word in states:
        return states.index(word)
    with contextlib.suppress(ValueError):
        if word.startswith("#") and 0 <= int(word[1:]) < len(states):
            return int(word[1:])
        value, levels = float(word), [float(level) for level in block.items("levels")]
        if not _continuous(block):
            return levels[: len(states)].index(value)
        spans = [sorted(pair) for pair in itertools.pairwise(levels[: len(states) + 1])]
        holding = [i for i, (low, high) in enumerate(spans) if low <= value <= high]
        # An interval leaves out its upper end, unless no other has that value.
        return min(holding, key=lambda i: spans[i][0] < value == spans[i][1])
    raise ModelError(_("There is no state “{state}”.").format(state=word))


def _finding(source: Scanner, block: Block, states: Sequence[str]) -> int | list[float] | None:
    if (word := block.text("evidence") or block.text("value")) and word not in _UNDEFINED:
        with source.blaming(block.place("evidence")):
            return _state(block, states, word)
    if words := block.items("likelihood"):
        return list(tables.entries(source, words, block.place("likelihood")))
    return None


def _entry(source: Scanner, block: Block) -> Entry:
    key = "probs" if "probs" in block.fields else "functable"
    entry, words = Entry(block.place(key), block.items("parents")), block.items(key)
    if _UNDEFINED.issuperset(words):
        return entry
    if key == "probs":
        entry.numbers = functools.partial(_probabilities, source, " ".join(words), entry.at)
    else:
        entry.numbers = functools.partial(_function, block, words)
    return entry


def _probabilities(source: Scanner, text: str, at: int, family: Family) -> str | FactorKind:
    """An undefined row becomes zeros, which the editor marks."""
    words = text.split()
    width, undefined = len(family[-1].states), not _UNDEFINED.isdisjoint(words)
    if undefined:
        words = ["0" if word in _UNDEFINED else word for word in words]
    if undefined or len(words) != size_of(family[:-1]) * (width - 1):
        return " ".join(words)
    # The oldest files leave out each row's last number.
    given = tables.entries(source, words, at).reshape(-1, width - 1)
    with np.errstate(over="ignore"):
        rest = np.maximum(1 - given.sum(axis=1), 0).round(15)
    return Table(tables.distributions(np.column_stack([given, rest]), width))


def _function(block: Block, words: list[str], family: Family) -> Deterministic:
    states = family[-1].states
    index = {w: _state(block, states, w) for w in dict.fromkeys(words) if w not in _UNDEFINED}
    return Deterministic(shape_of(family), tuple(map(index.get, words)))
