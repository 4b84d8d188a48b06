"""Sequences of observations, as people type or paste them."""

import functools
import io
import re
from array import array
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from pgmstudio.formats.typed.names import read_findings
from pgmstudio.i18n import _
from pgmstudio.model.document import Document
from pgmstudio.model.errors import ModelError
from pgmstudio.model.ids import copy_number
from pgmstudio.model.slice_edits import slices_of, with_length, with_observed
from pgmstudio.model.slices import MAX_SLICES, check_length
from pgmstudio.model.spelling import some
from pgmstudio.model.tracks import GAP, States, Track
from pgmstudio.model.unrolling import copy_at
from pgmstudio.model.variable import Variable

_GAPS = ("?", "？", "-", "_", "*", "–", "—", "na", "n/a", "nan", "none", "null", "-1")
_JOINING = ("and", "then", "->")
_BETWEEN = r"""\s,;，、；→|()\[\]{}"'“”‘’"""
_ODD = re.compile(rf"[{_BETWEEN}*×]")
_COPY = re.compile(r"\s*(.+?)\[(\d{1,18})\]\s*!?=")
_REPEAT = r"(?:(?: *\*| *× *)(?P<count>\d{1,18}))?"


def unknown_symbol(variable: Variable, symbol: object, position: int) -> ModelError:
    message = _("“{symbol}”, at position {position:,}, is not a state of {name}: {states}.")
    states = some(variable.states)
    return ModelError(
        message.format(
            symbol=str(symbol)[:40], position=position, name=variable.name, states=states
        )
    )


def _spellings(variable: Variable) -> dict[str, int]:
    """Exact names, then any that is clear without case, a gap, or a clear beginning of a name."""

    def clear(pairs: Iterable[tuple[str, int]]) -> dict[str, int]:
        found: dict[str, set[int]] = {}
        for word, state in pairs:
            found.setdefault(word.casefold(), set()).add(state)
        return {word: min(states) for word, states in found.items() if len(states) == 1}

    names = [(name, state) for state, name in enumerate(variable.states)]
    beginnings = (
        (name[:size], state)
        for name, state in names
        for size in range(1, min(len(name), 20))
        if name[:size].isalpha()
    )
    return clear(beginnings) | dict.fromkeys(_GAPS, GAP) | clear(names) | dict(names)


def _numbers(text: str, variable: Variable) -> dict[str, int]:
    """States by number, if the text shows whether it counts from 0 or from 1."""
    count = len(variable.states)
    if any(name.lstrip("+-")[:1].isdigit() for name in variable.states):
        return {}
    digit = r"\d" if count < 10 else r"\d+"
    used = {int(match[0][:9]) for match in re.finditer(digit, re.sub(r"[*×] *\d+|-1", "", text))}
    first = 0 if 0 in used else 1 if count in used else None
    return {} if first is None else {str(first + state): state for state in range(count)}


def _words(text: str, variable: Variable, known: Mapping[str, int]) -> Iterator[re.Match[str]]:
    """Each `word`, or none for an empty cell, with any `count` of repeats."""
    odd = sorted(filter(_ODD.search, variable.states), key=len)
    whole = "".join(rf"{re.escape(state)}(?![^{_BETWEEN}*×])|" for state in reversed(odd))
    cells = {line.strip() for line in io.StringIO(text)} - {""}
    column = all(cell in known or cell.casefold() in known for cell in cells)
    mark = "\n" if column else next((mark for mark in ",;\t" if mark in text), ",")
    empty = rf"(?<![^{mark}]) *(?={mark})"
    word = rf"{whole}[^{_BETWEEN}](?:[^{_BETWEEN}*×]|\*(?!\d))*"
    return re.finditer(rf"(?P<word>{word}){_REPEAT}|{empty}{mark}", text, re.IGNORECASE)


def read_symbols(text: str, variable: Variable) -> States:
    """States parted by spaces, commas or lines, with `?` or an empty cell for a gap.

    >>> activity = Variable(0, "Activity", ("walk", "shop", "clean"))
    >>> read_symbols("Walk, shop,, clean*2", activity).tolist()
    [0, 1, -1, 2, 2]
    >>> read_symbols("ws?c", activity).tolist()
    [0, 1, -1, 2]
    """
    known = _spellings(variable)
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff"))
    titles = "|".join(re.escape(t) for t in (variable.name, variable.title) if t not in known)
    if heading := re.match(rf"\s*(?:>[^\n]*\n|(?:{titles or '(?!)'}) *[:=\n])", text, re.I):
        text = text if heading[0].strip() in known else text[heading.end() :]
    known = {"": GAP} | _numbers(text, variable) | known

    def state_of(word: str) -> int | None:
        return known.get(word, known.get(word.casefold()))

    def spelled(word: str) -> "array[int]":
        if state_of(word) is None and word.casefold() in _JOINING:
            return array("h")
        word = word.removesuffix(".") if state_of(word) is None else word
        if (state := state_of(word)) is not None:
            return array("h", [state])
        if len(word) > 3 and set(word[1::2]) == {"-"}:
            word = word[::2]
        letters = {letter: state_of(letter) for letter in set(word)}
        strange = [letter for letter, state in letters.items() if state is None]
        # Letters may run together, but a misspelt name is better quoted whole.
        if 4 * sum(map(word.count, strange)) > len(word):
            raise unknown_symbol(variable, word, len(states) + 1)
        if strange:
            at = min(map(word.index, strange))
            raise unknown_symbol(variable, word[at], len(states) + at + 1)
        return array("h", (letters[letter] or 0 for letter in word))

    states, spelled_once = array("h"), functools.lru_cache(4096)(spelled)
    for match in _words(text, variable, known):
        more, count = spelled_once(match["word"] or ""), int(match["count"] or 1)
        if len(states) + len(more) * count > MAX_SLICES:
            check_length(len(states) + len(more) * count)
        states += more * count
    return np.array(states, np.int16)


def track_text(track: Track, variable: Variable) -> str:
    """Text that `read_symbols` reads back."""
    known = _spellings(variable)
    words = [*variable.states, next((mark for mark in _GAPS if known[mark] == GAP), "")]
    if any(map(_ODD.search, words)):
        words = [f'"{word}"' for word in words]
    return " ".join(np.array(words, object)[track.states])


def with_typed(document: Document, texts: Iterable[str], length: int | None = None) -> Document:
    """Add findings such as `Activity=walk,shop`, `Weather[3]!=Rainy` or `Make=sturdy`."""
    model, slices = document.model, slices_of(document)
    sequences, copies, others = dict[int, States](), dict[str, Variable](), list[str]()
    for text in texts:
        name, sign, value = (part.strip() for part in text.partition("="))
        variable, copy = model.variables.get(name), _COPY.match(text)
        if sign and variable and variable.id not in slices.outside:
            if variable.id in sequences:
                raise ModelError(_("{name} is given two findings.").format(name=name))
            sequences[variable.id] = read_symbols(value, variable)
            continue
        others.append(text)
        if (
            copy
            and (variable := model.variables.get(copy[1]))
            and variable.id not in slices.outside
        ):
            if not int(copy[2]):
                raise ModelError(
                    _("Slices are numbered from 1, as in {name}[1].").format(name=copy[1])
                )
            check_length(int(copy[2]))
            variable = copy_at(variable, int(copy[2]) - 1)
            copies[variable.name] = variable
    if length is None:
        reached = [slices.length] if slices.observed or not sequences else []
        times = (copy_number(variable.id) + 1 for variable in copies.values())
        length = max([*reached, *map(len, sequences.values()), *times])
    document = with_observed(document, {id: Track(states) for id, states in sequences.items()})
    firsts = [copy_at(model.variable_by_id[id], 0) for id in slices.repeated(model)]
    once = [model.variable_by_id[id] for id in slices.outside]
    named = model.changed(({v.name: v for v in (*firsts, *once)} | copies).values(), ())
    for name, finding in read_findings(named, others).items():
        document = document.with_finding(named.variables[name].id, finding)
    return with_length(document, length)
