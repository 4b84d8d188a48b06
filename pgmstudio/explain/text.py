"""Text with roles instead of markup, so that users' names stay text in every renderer."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple, TypeAlias

from pgmstudio.i18n import _, pgettext
from pgmstudio.model.factor import Factor, configuration, factor_title
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable


class Tone(Enum):
    """What a colour means. It is the same on the canvas, in a formula and in a table."""

    PLAIN = auto()
    MUTED = auto()
    RESULT = auto()
    FIRST = auto()
    SECOND = auto()
    THIRD = auto()
    FOURTH = auto()
    CHOSEN = auto()
    FAULT = auto()


INPUT_TONES = (Tone.FIRST, Tone.SECOND, Tone.THIRD, Tone.FOURTH)


class Span(NamedTuple):
    text: str
    tone: Tone = Tone.PLAIN
    subscript: bool = False
    link: int | None = None


Formula: TypeAlias = list[Span]

_GREEK = re.compile(r"\\([A-Za-z][a-z]+)")
_SUBSCRIPT = re.compile(r"_\{([^{}]+)\}|(?<=^\w)_(\d+|\w)$")
_UNMARKED = str.maketrans("", "", "_{}")
_LOWERED = str.maketrans("0123456789+-=()aehijklmnoprstuvx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ,")


@functools.lru_cache(maxsize=50_000)
def pretty(name: str) -> str:
    r"""A name as shown: Greek letters by name, and subscripts in braces or after one letter.

    >>> [pretty(name) for name in ("x_1", r"\theta_{t-1}", "light_on", "$a_$")]
    ['x₁', 'θₜ₋₁', 'light_on', '$a_$']
    """

    if "_" not in name and "\\" not in name:
        return name

    def greek(match: re.Match[str]) -> str:
        case = "CAPITAL" if match[1][0].isupper() else "SMALL"
        try:
            return unicodedata.lookup(
                f"GREEK {case} LETTER {match[1].upper().replace('MBD', 'MD')}"
            )
        except KeyError:
            return match[0]

    def subscript(match: re.Match[str]) -> str:
        script = match[1] or match[2]
        return lowered(script) if all(ord(c) in _LOWERED for c in script) else match[0]

    return _SUBSCRIPT.sub(subscript, _GREEK.sub(greek, name))


def lowered(text: int | str) -> str:
    return str(text).translate(_LOWERED)


def cluster_name(number: int) -> str:
    return f"C{lowered(number)}"


def symbol(variable: Variable) -> str:
    """The name for formulas and circles; a label that spells it with a subscript is preferred."""
    spelled = variable.label and variable.label.translate(_UNMARKED) == variable.name
    return pretty(variable.label if spelled else variable.name)


def assigned(variable: Variable, state: int) -> str:
    return f"{symbol(variable)} = {pretty(variable.states[state])}"


def state_of(variable: Variable, states: Mapping[int, int]) -> str:
    """`states` go by id."""
    return pretty(variable.states[states[variable.id]])


def row_states(variables: Sequence[Variable], row: int) -> list[str]:
    """The states in one row of a table over these, the last changing fastest."""
    pairs = zip(variables, configuration(variables, row), strict=True)
    return [pretty(variable.states[state]) for variable, state in pairs]


def symbols(variables: Iterable[Variable], most: int = 8) -> str:
    names = [symbol(variable) for variable in itertools.islice(variables, most + 1)]
    return ", ".join(names if len(names) <= most else [*names[: most - 1], "…"])


def symbols_of(model: Model, ids: Iterable[int], most: int = 8) -> str:
    return symbols((model.variable_by_id[id] for id in ids), most)


def edge_symbols(model: Model, edges: Iterable[tuple[int, int]]) -> list[str]:
    return ["–".join(symbol(model.variable_by_id[id]) for id in edge) for edge in edges]


def factor_symbol(factor: Factor) -> str:
    return factor_title(
        [symbol(v) for v in factor.variables], factor.conditional, pretty(factor.name)
    )


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def clauses(parts: Iterable[str]) -> str:
    """Parted by the language's own comma, unlike symbols."""
    return pgettext("between clauses", ", ").join(parts)


def cut_short(texts: Iterable[str], most: int, mark: str = "…") -> list[str]:
    """The first few, and a mark if there are more. The rest are never made.

    >>> cut_short("abc", 2), cut_short("abc", 3)
    (['a', 'b', '…'], ['a', 'b', 'c'])
    """
    first = list(itertools.islice(texts, most + 1))
    return first if len(first) <= most else [*first[:most], mark]


def listed(names: Iterable[str], most: int = 5) -> str:
    """
    >>> listed("ABC"), listed([])
    ('A, B and C', '')
    """
    *first, last = shown = cut_short(names, most) or [""]
    if len(shown) > most:
        return ", ".join(shown)
    return _("{most} and {last}").format(most=", ".join(first), last=last) if first else last
