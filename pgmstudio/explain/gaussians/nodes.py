"""What each Gaussian node says about its edges."""

from pgmstudio.explain.text import cut_short, factor_symbol, pretty, symbol
from pgmstudio.i18n import _
from pgmstudio.model.factor import Factor
from pgmstudio.model.gaussian import Addition, Gain, LinearGaussian, Measurement, Source
from pgmstudio.model.gaussian_wiring import inputs_of, output_of
from pgmstudio.model.rules import Equality

_MOST_TERMS = 8


def node_name(factor: Factor) -> str:
    """Nodes that are all called + or = go by their kind."""
    if factor.name in ("+", "="):
        return _("the addition") if factor.name == "+" else _("the equality")
    return pretty(factor.name) or factor_symbol(factor)


def _joined(terms: list[str], sign: str) -> str:
    return f" {sign} ".join(cut_short(terms, _MOST_TERMS))


def node_equation(factor: Factor) -> str:
    """Edges not yet drawn are written as a question mark."""
    names: dict[int | None, str] = {variable.id: symbol(variable) for variable in factor.variables}
    output = names.get(output_of(factor), "?")
    inputs = [names[id] for id in inputs_of(factor)]
    match factor.kind:
        case Source():
            return f"{output} ~ N(m, V)"
        case Measurement(covariance=noise):
            seen = _("{edge} + noise") if noise else "{edge}"
            return f"{pretty(factor.name)} = {seen.format(edge=inputs[0] if inputs else '?')}"
        case Gain():
            return f"{output} = {pretty(factor.name)} {inputs[0] if inputs else '?'}"
        case Addition():
            return f"{output} = {_joined(inputs or ['?'], '+')}"
        case LinearGaussian():
            terms = _joined(["b", *(f"w·{name}" for name in inputs)], "+")
            return _("{output} = {terms} + noise").format(output=output, terms=terms)
        case Equality():
            return _joined([*names.values(), "?", "?"][: max(len(names), 2)], "=")
    return ""


def node_meaning(factor: Factor) -> str:
    meanings: dict[type, str] = {
        Source: _("A Gaussian source: a prior, or noise."),
        Measurement: _("An observation: exact, unless it is given noise."),
        Gain: _("A gain: the output is a matrix times the input."),
        Addition: _("An addition: the output is the sum of the inputs."),
        Equality: _("An equality: its edges carry the same value."),
    }
    meaning = meanings.get(type(factor.kind), "")
    if factor.kind.filled:
        return meaning
    return (meaning + " " + _("Drag from its handles to draw its edges.")).strip()
