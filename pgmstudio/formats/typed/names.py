"""Variables, states and findings as people type them."""

import re
from collections.abc import Iterable

from pgmstudio.formats.typed.numbers import read_number
from pgmstudio.i18n import _
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Finding, finding_for, soft, state_index
from pgmstudio.model.model import Model
from pgmstudio.model.variable import Variable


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
    for variable in model.variables.values() if text else ():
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
