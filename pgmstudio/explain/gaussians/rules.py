"""The textbook formula for each Gaussian message. Its result always comes from the trace."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.gaussians.words import Form, in_form
from pgmstudio.explain.text import INPUT_TONES, Tone, pretty, symbol
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.gaussian.trace import GaussianStep, Incoming
from pgmstudio.model.gaussian import Addition, Gain, LinearGaussian, Measurement, Source
from pgmstudio.model.gaussian_wiring import output_of
from pgmstudio.model.rules import Equality
from pgmstudio.model.table import Floats

MOMENTS, INFORMATION = Form.MOMENTS, Form.INFORMATION


class Quantity(NamedTuple):
    letter: str
    numbers: Floats
    subscript: str = ""
    tone: Tone = Tone.PLAIN
    power: str = ""

    def raised(self, power: str) -> "Quantity":
        return self if power == "T" and self.numbers.size == 1 else self._replace(power=power)


class Close(NamedTuple):
    """A closing bracket. The power + is the pseudo-inverse."""

    power: str = ""


Expression = list[Quantity | Close | str]
"""Quantities side by side are multiplied; the strings are +, − and an opening bracket."""


class Rule(NamedTuple):
    """What gives the result's vector and its matrix, in this form."""

    form: Form
    vector: Expression
    matrix: Expression


class Heard(NamedTuple):
    """An incoming message, under the subscript and colour that stand for it."""

    incoming: Incoming
    name: str
    tone: Tone

    @property
    def message(self) -> Gaussian:
        return self.incoming.message


def tone_of(number: int) -> Tone:
    return INPUT_TONES[number % len(INPUT_TONES)]


def multiplies(step: GaussianStep) -> bool:
    return not step.to_variable or isinstance(step.factor.kind, Equality)


def quantities(
    density: Gaussian, form: Form, name: str = "", tone: Tone = Tone.RESULT
) -> tuple[Quantity, Quantity] | None:
    if (found := in_form(density, form)) is None:
        return None
    first, second = form.letters
    return Quantity(first, found.vector, name, tone), Quantity(second, found.matrix, name, tone)


def _all_in(heard: Sequence[Heard], form: Form) -> list[tuple[Quantity, Quantity]]:
    """Empty unless every one has that form."""
    found = [quantities(each.message, form, each.name, each.tone) for each in heard]
    return [pair for pair in found if pair] if all(found) else []


def _sum(
    terms: Sequence[Sequence[Quantity | Close | str]], signs: Sequence[str] = ()
) -> Expression:
    signed = zip(signs or "+" * len(terms), terms, strict=True)
    parts = [part for sign, term in signed for part in (sign, *term)]
    return parts[1:] if parts[0] == "+" else parts


def _inverse_of_sum(a: Quantity, b: Quantity, may_be_singular: bool) -> Expression:
    return ["(", a, "+", b, Close("+" if may_be_singular else "−1")]


def _products(heard: Sequence[Heard]) -> list[Rule]:
    heard, rules = [each for each in heard if not each.message.uninformative], []
    if len(heard) > 1 and (pairs := _all_in(heard, INFORMATION)):
        vector, matrix = (_sum([[pair[side]] for pair in pairs]) for side in (0, 1))
        rules.append(Rule(INFORMATION, vector, matrix))
    if len(heard) == 2 and (pairs := _all_in(heard, MOMENTS)):
        (m1, v1), (m2, v2) = pairs
        share = [v1, *_inverse_of_sum(v1, v2, all(h.message.exact_directions for h in heard))]
        rules.append(Rule(MOMENTS, [m1, "+", *share, "(", m2, "−", m1, Close()], [*share, v2]))
    return rules


def _sums(step: GaussianStep, heard: Sequence[Heard]) -> list[Rule]:
    """Backwards, the other inputs are taken from the output."""
    output, rules = output_of(step.factor), []
    heard = sorted(heard, key=lambda each: each.incoming.variable.id != output)
    signs = ["+", *("+" if step.variable.id == output else "−") * (len(heard) - 1)]
    if pairs := _all_in(heard, MOMENTS):
        means, covariances = ([[pair[side]] for pair in pairs] for side in (0, 1))
        rules.append(Rule(MOMENTS, _sum(means, signs), _sum(covariances)))
    if len(heard) == 2 and (pairs := _all_in(heard, INFORMATION)):
        (x1, w1), (x2, w2) = pairs
        inverse = _inverse_of_sum(w1, w2, not any(each.message.proper for each in heard))
        vector = _sum([[w2, *inverse, x1], [w1, *inverse, x2]], signs)
        rules.append(Rule(INFORMATION, vector, [w1, *inverse, w2]))
    return rules


def _gains(step: GaussianStep, heard: Sequence[Heard], gain: Quantity) -> list[Rule]:
    forwards, rules = step.variable.id == output_of(step.factor), []
    square = gain.numbers.shape[0] == gain.numbers.shape[1]
    undone = square and np.linalg.matrix_rank(gain.numbers) == len(gain.numbers)
    back = gain.raised("−1")
    back_turned = gain.raised("−T" if gain.numbers.size > 1 else "−1")
    for m, v in _all_in(heard, MOMENTS) if forwards or undone else ():
        a, turned = (gain, gain.raised("T")) if forwards else (back, back_turned)
        rules.append(Rule(MOMENTS, [a, m], [a, v, turned]))
    for x, w in _all_in(heard, INFORMATION) if not forwards or undone else ():
        a, turned = (back, back_turned) if forwards else (gain, gain.raised("T"))
        rules.append(Rule(INFORMATION, [turned, x], [turned, w, a]))
    return rules


def _conditionals(step: GaussianStep, heard: Sequence[Heard], kind: LinearGaussian) -> list[Rule]:
    """To a parent goes what is left of the child, once the other parents' parts are taken off."""
    weights = {
        parent.id: Quantity("w", np.array(weight), symbol(parent))
        for parent, weight in zip(step.factor.variables, kind.weights, strict=False)
    }
    offset, noise = Quantity("b", np.array(kind.offset)), Quantity("Q", np.array(kind.covariance))
    means: list[Expression] = [[offset]]
    covariances: list[Expression] = [[noise]]
    if not (pairs := _all_in(heard, MOMENTS)):
        return []
    for each, (m, v) in zip(heard, pairs, strict=True):
        if weight := weights.get(each.incoming.variable.id):
            means.append([weight, m])
            covariances.append([weight, v, weight.raised("T")])
        else:
            means.insert(0, [m])
            covariances.insert(0, [v])
    if (own := weights.get(step.variable.id)) is None:
        return [Rule(MOMENTS, _sum(means), _sum(covariances))]
    # The sum below has an inverse if the noise has one, or else the message from the child.
    from_child = next(each for each in heard if each.incoming.variable.id not in weights)
    if from_child.message.exact_directions and np.linalg.matrix_rank(noise.numbers) < len(
        kind.offset
    ):
        return []
    front: Expression = [own.raised("T"), "(", *_sum(covariances), Close("−1")]
    rest = _sum(means, ["+", *"−" * (len(means) - 1)])
    return [Rule(INFORMATION, [*front, "(", *rest, Close()], [*front, own])]


def rules_of(step: GaussianStep, heard: Sequence[Heard]) -> list[Rule]:
    """In each form that has a formula for these messages. A node's own numbers need none."""
    kind = step.factor.kind
    if multiplies(step):
        rules = _products(heard)
    elif not heard or isinstance(kind, Source | Measurement):
        rules = []
    elif isinstance(kind, Addition):
        rules = _sums(step, heard)
    elif isinstance(kind, Gain):
        rules = _gains(step, heard, Quantity(pretty(step.factor.name), np.array(kind.matrix)))
    else:
        rules = _conditionals(step, heard, kind) if isinstance(kind, LinearGaussian) else []
    return [rule for rule in rules if in_form(step.result, rule.form)]


def conversion(density: Gaussian, form: Form) -> Rule | None:
    """Into this form from the other, if it has both."""
    if (given := quantities(density, form.other)) is None or in_form(density, form) is None:
        return None
    return Rule(form, [given[1].raised("−1"), given[0]], [given[1].raised("−1")])
