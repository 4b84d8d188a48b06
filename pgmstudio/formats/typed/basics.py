"""Numbers, blocks of cells and findings as people type or paste them."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterable

from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Finding, finding_for, soft, state_index
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable

_DECIMAL = r"[+-]?(?:\d++[.,]?\d*+|[.,]\d+)(?:e[+-]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL}|[+-]?inf)(?:\s*/\s*({_DECIMAL}))?\s*(%?)")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# Normalising would run these together, making 102 of 10² and 11/2 of 1½.
_RAISED = re.compile(r"[²³¹⁰-₉]|\d[¼-¾⅐-⅞]")
_LOOKALIKES = str.maketrans({"−": "-", "⁄": "/", "∞": "inf", "。": "."})
_WIDE_MARKS = str.maketrans("，、；＝？（）【】", ",,;=?()[]")


def narrowed(text: str) -> str:
    """With plain marks in place of those that a Chinese input method types."""
    return text.translate(_WIDE_MARKS)


def _number_match(text: str) -> re.Match[str] | None:
    plain = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
    return None if _RAISED.search(text) else _NUMBER.fullmatch(plain.strip().lower())


def is_number(text: str) -> bool:
    return _number_match(text) is not None


def read_number(text: str) -> float:
    """
    >>> [read_number(text) for text in ("0.25", "0,25", "1/4", "25%")]
    [0.25, 0.25, 0.25, 0.25]
    """
    match = _number_match(text)
    if match is None:
        raise ModelError(_("“{text}” is not a number.").format(text=text.strip()[:40]))
    for part in (match[1], match[2] or ""):
        if _THOUSANDS.fullmatch(part) and not match[3]:
            raise ModelError(
                _("“{text}” could mean {small} or {large}; type the one that you mean.").format(
                    text=part, small=part.replace(",", "."), large=part.replace(",", "")
                )
            )
    above, below = (float(part.replace(",", ".")) for part in (match[1], match[2] or "1"))
    if below == 0 or math.isinf(below):
        raise ModelError(_("“{text}” is not a number.").format(text=text.strip()[:40]))
    # Fifteen digits make 0.7% the same float as 0.007.
    return float(f"{above / below / 100:.15g}") if match[3] else above / below


def read_cells(text: str, width: int) -> list[list[str]]:
    """Rows of cells from the clipboard, for a table `width` numbers wide. Empty rows are left out.

    Spreadsheets part cells with tabs. Otherwise a comma parts them only where it cannot be a
    decimal comma: `0,25` is one cell, while `0.2,0.8` and `0, 1` are two.
    """
    text = "\n".join(text.lstrip("\ufeff").splitlines())
    separator = next((mark for mark in "\t;" if mark in text), None)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    spaced = all(is_number(word) for line in lines for word in line.split())
    if separator is None and "," in text and not spaced:
        separator = ","
    if separator is None and width == 2 and len(lines) > 1 and set(lines) <= {"0,1", "1,0"}:
        separator = ","
    try:
        split = csv.reader(io.StringIO(text), delimiter=separator or "\t", skipinitialspace=True)
        rows = [
            row if separator or is_number("".join(row)) else "".join(row).split() for row in split
        ]
    except csv.Error as error:
        raise ModelError(
            _("This is not a block of cells: {reason}.").format(reason=error)
        ) from None
    return [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]


def write_cells(rows: Iterable[Iterable[str]]) -> str:
    """Tab-separated text in which no name can act as a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(inert, row) for row in rows)
    return text.getvalue()


def inert(cell: str) -> str:
    return f"'{cell}" if cell.lstrip()[:1] in tuple("=+-@") and not is_number(cell) else cell


def read_findings(model: Model, texts: Iterable[str]) -> dict[str, Finding]:
    """Findings by name, from `VAR=STATE`, `VAR!=STATE` or `VAR=0.2,0.8`."""
    findings: dict[str, Finding] = {}
    for text in texts:
        variable, negative, value = _split_finding(model, text)
        earlier = findings.get(variable.name)
        if variable.dimension:
            if negative:
                message = _("{name} is real, so a finding on it is a value.")
                raise ModelError(message.format(name=variable.name))
            finding = finding_for(variable, value)
        elif negative:
            ruled_out = state_index(variable, value)
            weights = earlier.weights if earlier else (1.0,) * len(variable.states)
            finding = soft(variable, (w * (s != ruled_out) for s, w in enumerate(weights)))
        elif value not in variable.states and "," in value:
            finding = soft(variable, map(read_number, value.split(",")))
        else:
            finding = finding_for(variable, value)
        if earlier and finding != earlier and not (negative and earlier.is_negative):
            raise ModelError(_("{name} is given two findings.").format(name=variable.name))
        findings[variable.name] = finding
    return findings


def read_states(model: Model, text: str) -> dict[str, str | int]:
    """States by name, from `A=1, B=0`."""
    pairs = [
        pair
        for part in re.split("[,;，、；]", re.sub(r"\s*[=＝]\s*", "=", text))
        for pair in (part.split() if part.count("=") > 1 else [part.strip()])
    ]
    states = {name: f.state for name, f in read_findings(model, filter(None, pairs)).items()}
    if None in states.values():
        raise ModelError(_("Give each variable one state, as in A=1, B=0."))
    return {name: state for name, state in states.items() if state is not None}


def _split_finding(model: Model, text: str) -> tuple[Variable, bool, str]:
    """Names and states may hold `=` themselves, so the split that names a variable wins."""
    signs = list(re.finditer("!?=", text))
    if not signs:
        raise ModelError(_("Write the finding “{text}” as VAR=STATE.").format(text=text))
    sign = next((s for s in signs if text[: s.start()].strip() in model.variables), signs[0])
    return model.variable(text[: sign.start()].strip()), sign[0] == "!=", text[sign.end() :].strip()


def read_variables(model: Model, text: str) -> list[Variable]:
    """Variables by name or label, parted by commas or spaces; one-letter names may run together."""
    folded: dict[str, list[Variable]] = {}
    for variable in model.variables.values():
        for spelling in {variable.name.casefold(), variable.title.casefold()}:
            folded.setdefault(spelling, []).append(variable)

    def known(word: str) -> list[Variable]:
        if word in model.variables:
            return [model.variables[word]]
        matches = folded.get(word.casefold(), [])
        return matches if len(matches) == 1 else []

    def read(part: str) -> list[Variable]:
        if found := known(part):
            return found
        if all(letter in model.variables for letter in part):
            return [model.variables[letter] for letter in part]
        return [model.variable(part)]

    parts = [text.strip()] if known(text.strip()) else re.split(r"[,;，、；→]|->", text)
    words = (
        word for part in map(str.strip, parts) for word in ([part] if known(part) else part.split())
    )
    return [variable for word in words for variable in read(word)]


def read_number_list(text: str, most: int) -> list[float]:
    """A comma is a decimal comma only between digits, and where there are no decimal points."""
    text = narrowed(text).replace("。", ".")
    between = r"[\s;,]+" if re.search("[./]", text) else r",?[\s;]+|,$"
    words = [word for word in re.split(between, text) if word]
    if len(words) > most:
        raise ModelError(_("Type at most {count:,} numbers.").format(count=most))
    return [read_number(word) for word in words]
