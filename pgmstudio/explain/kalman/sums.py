"""Each move's formulas, and the same with the numbers put in.

m and P are a filtered mean and covariance, m⁻ and P⁻ predicted, and mˢ and Pˢ smoothed.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.equations import Equation, Written, written
from pgmstudio.explain.gaussians.words import Form, in_form, nature, parameters
from pgmstudio.explain.kalman.wording import located
from pgmstudio.explain.listing import Section
from pgmstudio.explain.practice.exercise import Blank, Exercise, Slip, named
from pgmstudio.explain.text import Formula, Span, Tone, lowered
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.density import Gaussian
from pgmstudio.inference.kalman.stepping import Move, Role, Working
from pgmstudio.model.state_space import Kalman
from pgmstudio.model.table import Floats

TONES = {
    Role.FORWARD: Tone.SECOND,
    Role.BACKWARD: Tone.FIRST,
    Role.MEASURED: Tone.THIRD,
    Role.NOISE: Tone.FOURTH,
    Role.RESULT: Tone.RESULT,
}
_MOST_SPELLED = 2
_POWERS = {"'": ("ᵀ", "T"), "^": ("⁻¹", "−1")}


class Term(NamedTuple):
    name: str
    value: Floats | None
    role: Role | None = None

    @property
    def tone(self) -> Tone:
        return TONES[self.role] if self.role else Tone.PLAIN

    @property
    def size(self) -> int:
        return int(max(np.asarray(self.value).shape))

    def numbers(self, digits: int) -> Written:
        value = np.asarray(self.value)
        return (located if value.ndim == 1 else written)(value, digits, self.tone)


class Sums(NamedTuple):
    formula: Formula
    equations: Sequence[Equation]
    exercise: Callable[[], Exercise | None] = lambda: None


def _exercise(lines: Sequence[str], terms: Mapping[str, Term], digits: int) -> Exercise:
    made = [line.split()[0] for line in lines]
    results = {word: terms[word] for word in made if terms[word].role is Role.RESULT}
    given: list[Equation] = [
        [Span(term.name, term.tone), Span("="), term.numbers(digits)]
        for word, term in terms.items()
        if word not in made and word != "I"
    ]
    symmetric = [term.name for word, term in results.items() if word[0] in "PSW"]

    def blanks(less: Mapping[str, Floats | None]) -> list[Blank]:
        numbers = {
            term.name: np.subtract(np.asarray(term.value), np.asarray(less.get(word, 0)))
            for word, term in results.items()
        }
        return named(numbers, symmetric)

    slips = [
        Slip(
            _("You left out the noise, {name}.").format(name=line[-1]),
            [blank.value for blank in blanks({word: terms[line[-1]].value})],
        )
        for word, line in zip(made, lines, strict=True)
        if line.endswith(("+ Q", "+ R"))
    ]
    return Exercise(blanks({}), [Section(equations=given)], slips=lambda: slips)


def _ends_factor(parts: Sequence[Span | Written]) -> bool:
    return bool(parts) and (isinstance(parts[-1], Written) or parts[-1].text == ")")


def _spelled(lines: Sequence[str], terms: Mapping[str, Term], digits: int) -> Sums:
    """A line is words parted by spaces, the result first. A term's ' transposes, and ^ inverts.

    Large matrices are not put into the formula, where they would not fit.
    """
    formula: Formula = []
    equations = []
    small = all(term.size <= _MOST_SPELLED for term in terms.values())
    scalar = all(term.size == 1 for term in terms.values())
    for line in lines:
        formula += [Span("\n")] * bool(formula)
        parts: list[Span | Written] = []
        for word in line.split():
            term, (raised, power) = terms.get(word.rstrip("'^")), _POWERS.get(word[-1], ("", ""))
            if term is None:
                spaced = f" {word} " if word in "=+−" else word if word == "(" else f"{word}\u2009"
                formula.append(Span(spaced))
                parts += [Span("×")] * (word == "(" and scalar and _ends_factor(parts))
                parts.append(Span(word))
                continue
            name = f"({term.name})" if raised and "⁻" in term.name else term.name
            formula.append(Span(f"{name}{raised}\u2009", term.tone))
            numbers = term.numbers(digits)
            if term.size == 1:
                parts += [Span("×")] * _ends_factor(parts)
                power, text = power.replace("T", ""), numbers.cells[0][0]
                if text.startswith("−") and len(parts) > 2 and not power:
                    numbers = numbers._replace(cells=[[f"({text})"]])
            parts.append(numbers._replace(power=power))
        result = terms[line.split()[0]]
        working = parts[1:] if small else []
        equations.append([Span(result.name, result.tone), *working, Span("="), parts[0]])
    return Sums(formula, equations, lambda: _exercise(lines, terms, digits))


def stated(name: str, message: Gaussian, role: Role, digits: int, form: Form) -> list[Equation]:
    """A message in that form if it has it, or else in the other."""
    tone = TONES[role]
    if message.uninformative or (found := parameters(message, form)) is None:
        return [[Span(f"{name}: {nature(message)}", tone)]]
    letters = ("m", "P") if found.form is Form.MOMENTS else found.form.letters
    vector: Equation = [Span(f"{name}:  {letters[0]} =", tone), located(found.vector, digits, tone)]
    matrix: Equation = [Span(f"{letters[1]} =", tone), written(found.matrix, digits, tone)]
    return [vector, matrix] if message.dimension > _MOST_SPELLED else [[*vector, *matrix]]


def _moments(mark: str, step: int, state: Gaussian, role: Role | None) -> tuple[Term, Term]:
    found, below = in_form(state, Form.MOMENTS), lowered(step + 1)
    mean, covariance = found[1:] if found else (None, None)
    return Term(f"m{below}{mark}", mean, role), Term(f"P{below}{mark}", covariance, role)


def _information(mark: str, step: int, message: Gaussian, role: Role | None) -> tuple[Term, Term]:
    found, below = in_form(message, Form.INFORMATION), lowered(step + 1)
    vector, matrix = found[1:] if found else (None, None)
    return Term(f"ξ{below}{mark}", vector, role), Term(f"W{below}{mark}", matrix, role)


def _model_terms(working: Working) -> dict[str, Term]:
    (moving, noise), below = working.dynamics, lowered(working.step + 1)
    terms = {
        "F": Term("F", moving),
        "Q": Term("Q", noise, Role.NOISE),
        "H": Term("H" if isinstance(working.template, Kalman) else f"φ{below}", working.H),
        "R": Term("R", working.R, Role.NOISE),
        "y": Term(f"y{below}", working.y, Role.MEASURED),
        "I": Term("I", np.eye(len(moving))),
    }
    if control := working.control:
        terms |= {"B": Term("B", control[0]), "u": Term(f"u{below}", control[1], Role.MEASURED)}
    return terms


def _filtering(working: Working, move: Move) -> tuple[list[str], dict[str, Term]]:
    own, step, terms = working.own, working.step, _model_terms(working)

    def role(maker: Move, usual: Role | None = None) -> Role | None:
        return Role.RESULT if move is maker else usual

    terms["m0"], terms["P0"] = _moments("", step - 1, own.previous, Role.FORWARD)
    terms["m1"], terms["P1"] = (
        _moments("⁻", step, own.predicted, role(Move.PREDICT, Role.FORWARD))
        if isinstance(working.template, Kalman)
        else (terms["m0"], terms["P0"])
    )
    terms["m"], terms["P"] = _moments("", step, own.filtered, Role.RESULT)
    for name, value, maker in (
        ("e", own.innovation, Move.INNOVATE),
        ("S", own.innovation_covariance, Move.INNOVATE),
        ("K", own.gain, Move.WEIGH),
    ):
        terms[name] = Term(name + lowered(step + 1), value, role(maker))
    lines = {
        Move.PREDICT: ["m1 = F m0" + " + B u" * ("B" in terms), "P1 = F P0 F' + Q"],
        Move.INNOVATE: ["e = y − H m1", "S = H P1 H' + R"],
        Move.WEIGH: ["K = P1 H' S^"],
        Move.UPDATE: ["m = m1 + K e", "P = P1 − K S K'"],
    }
    return lines.get(move, []), terms


def _returning(working: Working) -> tuple[list[str], dict[str, Term]]:
    later = working.next
    terms, measured = _model_terms(later), bool(later.own.seen)
    terms["x1"], terms["W1"] = _information("", later.step, later.own.backward, Role.BACKWARD)
    terms["x2"], terms["W2"] = (
        _information("′", later.step, later.gathered, None)
        if measured
        else (terms["x1"], terms["W1"])
    )
    terms["x"], terms["W"] = _information("", working.step, working.own.backward, Role.RESULT)
    terms["A"] = Term("A", working.passage)
    pushed = "( x2 − W2 B u )" if "B" in terms else "x2"
    lines = ["x2 = x1 + H' R^ y", "W2 = W1 + H' R^ H"] * measured
    return [*lines, "A = F' ( I + W2 Q )⁻¹", f"x = A {pushed}", "W = A W2 F"], terms


def _smoothing(working: Working) -> tuple[list[str], dict[str, Term]]:
    own, later, step = working.own, working.next.own, working.step
    terms = _model_terms(working)
    terms["m"], terms["P"] = _moments("", step, own.filtered, Role.FORWARD)
    terms["m1"], terms["P1"] = _moments("⁻", step + 1, later.predicted, None)
    terms["m2"], terms["P2"] = _moments("ˢ", step + 1, later.smoothed, None)
    terms["ms"], terms["Ps"] = _moments("ˢ", step, own.smoothed, Role.RESULT)
    terms["G"] = Term("G", working.smoother_gain)
    return ["G = P F' P1^", "ms = m + G ( m2 − m1 )", "Ps = P + G ( P2 − P1 ) G'"], terms


def sums(working: Working, move: Move, digits: int) -> Sums | None:
    """None if some term would be infinite, so that only the messages can be stated."""
    if move is Move.RETURN:
        lines, terms = _returning(working)
    elif move is Move.SMOOTH:
        lines, terms = _smoothing(working)
    else:
        lines, terms = _filtering(working, move)
    words = {word.rstrip("'^") for line in lines for word in line.split()}
    used = {word: term for word, term in terms.items() if word in words}
    if not lines or any(term.value is None for term in used.values()):
        return None
    return _spelled(lines, used, digits)
