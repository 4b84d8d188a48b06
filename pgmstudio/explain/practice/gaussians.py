"""The exercise in a Gaussian message."""

from collections.abc import Iterator, Sequence

import numpy as np

from pgmstudio.explain.equations import Equation, written
from pgmstudio.explain.gaussians.marginals import written_out
from pgmstudio.explain.gaussians.rules import Quantity, Rule
from pgmstudio.explain.gaussians.words import Form, in_form, parameters
from pgmstudio.explain.listing import Section
from pgmstudio.explain.phrases import damping_note
from pgmstudio.explain.practice.exercise import Blank, Exercise, Slip, named
from pgmstudio.explain.text import Span, Tone, symbol
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.trace import GaussianStep
from pgmstudio.model.table import Floats


def _blanks(form: Form, vector: Floats, matrix: Floats) -> list[Blank]:
    return named(dict(zip(form.letters, (vector, matrix), strict=True)), form.letters[1:])


def _quantities(rule: Rule, digits: int) -> list[Equation]:
    parts = (part for part in (*rule.vector, *rule.matrix) if isinstance(part, Quantity))
    distinct = {(part.letter, part.subscript): part for part in parts}
    return [
        [
            Span(letter + f"({subscript})" * bool(subscript), part.tone),
            Span("="),
            written(part.numbers, digits, part.tone),
        ]
        for (letter, subscript), part in sorted(distinct.items(), key=lambda pair: pair[0][1])
    ]


def message_exercise(
    step: GaussianStep, rules: Sequence[Rule], inputs: Sequence[Section], digits: int, form: Form
) -> Exercise | None:
    """`inputs` stand in where there is no rule. A message with no information is not asked."""
    found = None if step.result.uninformative else parameters(step.result, form)
    if found is None:
        return None
    given = [*inputs, *(Section(equations=_quantities(rule, digits)) for rule in rules[:1])]
    if not given:
        name = symbol(step.variable)
        given = [
            Section(equations=written_out(each, name, digits, form, Tone.FIRST))
            for each in step.inputs
            if not each.uninformative
        ] or [Section(text=_("Read the numbers from its node on the graph."))]
    if step.damping:
        old = written_out(step.previous, symbol(step.variable), digits, form, Tone.MUTED)
        given.append(Section(text=damping_note(step.damping), equations=old))

    def slips() -> Iterator[Slip]:
        if other := in_form(step.result, found.form.other):
            text = _("These are {0} and {1}, the other form.").format(*other.form.letters)
            yield Slip(text, [blank.value for blank in _blanks(*other)])
        if found.form is Form.MOMENTS and found.matrix.size == 1:
            text = _("That is the standard deviation; V is its square.")
            yield Slip(text, [found.vector.item(), float(np.sqrt(found.matrix.item()))])

    return Exercise(_blanks(*found), given, slips=slips)
