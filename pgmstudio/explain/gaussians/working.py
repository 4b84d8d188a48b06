"""One Gaussian message in words, as a formula, and with its numbers put in."""

from collections.abc import Iterator, Sequence

from pgmstudio.explain.equations import Equation, Written, written
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.gaussians.marginals import form_note, written_out
from pgmstudio.explain.gaussians.nodes import node_equation, node_name
from pgmstudio.explain.gaussians.outlines import chart
from pgmstudio.explain.gaussians.rules import (
    Close,
    Expression,
    Heard,
    Quantity,
    Rule,
    conversion,
    multiplies,
    quantities,
    rules_of,
    tone_of,
)
from pgmstudio.explain.gaussians.words import Form, component_names
from pgmstudio.explain.listing import Section
from pgmstudio.explain.phrases import damping_note
from pgmstudio.explain.practice.gaussians import message_exercise
from pgmstudio.explain.text import Formula, Span, Tone, listed, pretty, symbol
from pgmstudio.i18n import _
from pgmstudio.inference.gaussian.trace import GaussianStep, Incoming
from pgmstudio.model.gaussian import Addition, Gain, LinearGaussian, Measurement
from pgmstudio.model.gaussian_wiring import output_of

MOST_INPUTS = 4
_MOST_TERMS = 8
_RAISED = str.maketrans("T−1+", "ᵀ⁻¹⁺")


def heard_in(step: GaussianStep) -> list[Heard]:
    def name(incoming: Incoming) -> str:
        if step.to_variable:
            return symbol(incoming.variable)
        if incoming.factor is None:
            return _("finding")
        return pretty(incoming.factor.name) or f"P({symbol(incoming.factor.variables[-1])})"

    return [Heard(each, name(each), tone_of(n)) for n, each in enumerate(step.incoming)]


def _symbols(expression: Expression) -> Iterator[Span]:
    for before, part in zip([None, *expression], expression, strict=False):
        if _multiplied(before, part):
            yield Span("\u00a0")
        if isinstance(part, Quantity):
            yield Span(part.letter + part.power.translate(_RAISED), part.tone)
            yield Span(part.subscript, part.tone, subscript=True)
        elif isinstance(part, Close):
            yield Span(")" + part.power.translate(_RAISED))
        else:
            yield Span(part if part == "(" else f" {part} ")


def _multiplied(before: object, part: object) -> bool:
    return isinstance(before, Quantity | Close) and (isinstance(part, Quantity) or part == "(")


def _numbers(expression: Expression, digits: int) -> Iterator[Span | Written]:
    for before, part in zip([None, *expression], expression, strict=False):
        if _multiplied(before, part):
            yield Span("·")
        if isinstance(part, Quantity):
            shown = written(part.numbers, digits, part.tone, part.power)
            bare = part.numbers.size > 1 or part.power or before in (None, "(")
            negative = shown.cells[0][0].startswith("−")
            yield (
                shown._replace(cells=[[f"({shown.cells[0][0]})"]])
                if negative and not bare
                else shown
            )
        else:
            yield Span(")" + part.power.translate(_RAISED) if isinstance(part, Close) else part)


def chosen_rules(step: GaussianStep, form: Form) -> list[Rule]:
    """The rule in the form asked for; failing that in the other, and then the conversion."""
    rules = rules_of(step, heard_in(step)) if len(step.incoming) <= _MOST_TERMS else []
    if step.result.uninformative:
        return []
    if own := [rule for rule in rules if rule.form is form]:
        return own
    turned = conversion(step.result, form)
    is_given = not step.incoming and form is Form.INFORMATION
    return [*rules, turned] if turned and (rules or is_given) and not step.damping else rules


def _formula(rules: Sequence[Rule]) -> Formula:
    lines = (
        [Span(letter, Tone.RESULT), Span(" = "), *_symbols(expression), Span("\n")]
        for rule in rules[:1]
        for letter, expression in zip(rule.form.letters, (rule.vector, rule.matrix), strict=True)
    )
    return [span for line in lines for span in line][:-1]


def _worked(step: GaussianStep, rule: Rule, digits: int) -> Iterator[Equation]:
    """A damped message is not what its rule gives, so that has no result to end on."""
    results = quantities(step.result, rule.form) or ()
    for result, expression in zip(results, (rule.vector, rule.matrix), strict=True):
        ending: list[Span | Written] = [Span("="), written(result.numbers, digits, Tone.RESULT)]
        numbers = _numbers(expression, digits)
        yield [Span(result.letter, Tone.RESULT), Span("="), *numbers, *ending * (not step.damping)]


def _product_sentence(heard: Sequence[Heard]) -> str:
    count = sum(not each.message.uninformative for each in heard)
    if count > 1:
        return _(
            "What came from {senders} is about the same value, so the messages multiply: their "
            "precisions add."
        )
    if count and len(heard) > 1:
        return _("Only {informed} brings any information, and that is passed on as it is.")
    if count:
        return _("What came from {senders} is passed on as it is.")
    return _("Nothing is known from elsewhere, so there is no information to pass on.")


def _node_sentence(step: GaussianStep, heard: Sequence[Heard]) -> str:
    kind, forwards = step.factor.kind, step.variable.id == output_of(step.factor)
    if isinstance(kind, Measurement):
        if kind.covariance:
            return _("An observation sends the value seen, as uncertain as its noise.")
        return _("An exact observation sends the value seen, with no uncertainty.")
    if not heard:
        own = _("A source sends its own distribution.")
        return (
            own
            if not isinstance(kind, LinearGaussian)
            else _("With no parents, it sends its prior.")
        )
    if step.result.uninformative and any(not each.message.proper for each in heard):
        return _("{equation}. Too little is known of {unknown} to say anything about {target}.")
    sentences: dict[tuple[type, bool], str] = {
        (Addition, True): _("{equation}, so the means add, and so do the variances."),
        (Addition, False): _(
            "{equation}. Going back, means are subtracted but variances still add."
        ),
        (Gain, True): _("{equation}, so the gain multiplies the mean once and the variance twice."),
        (Gain, False): _(
            "{equation}. What is known of {senders} is carried back through the gain."
        ),
        (LinearGaussian, True): _("{equation}, and the noise has variance Q."),
        (LinearGaussian, False): _(
            "{equation}, and the noise has variance Q. The part of the child that the rest leaves "
            "unexplained tells of {target}."
        ),
    }
    general = _(
        "Multiply the node by what came from {senders}, and integrate all but {target} out."
    )
    return sentences.get((type(kind), forwards), general)


def _sentence(step: GaussianStep, heard: Sequence[Heard]) -> str:
    text = (_product_sentence(heard) if multiplies(step) else _node_sentence(step, heard)).format(
        equation=node_equation(step.factor),
        target=symbol(step.variable),
        senders=listed(each.name for each in heard),
        informed=listed(each.name for each in heard if not each.message.uninformative),
        unknown=listed(each.name for each in heard if not each.message.proper),
    )
    if any(each.sender is not None and each.step is None for each in step.incoming):
        text += " " + _("A message not yet sent has no information.")
    if step.damping:
        text += " " + damping_note(step.damping)
    return text


def _picture(step: GaussianStep, heard: Sequence[Heard]) -> Section:
    names = component_names([step.variable])[:2]
    beside = [
        (_("from {sender}").format(sender=each.name), each.tone, each.message)
        for each in heard[:MOST_INPUTS]
        if each.message.dimension == step.result.dimension
    ]
    if beside and not multiplies(step):
        names = [_("value")] if len(names) == 1 else [_("first component"), _("second component")]
    title = _("to {target}").format(target=symbol(step.variable)) if step.to_variable else _("sent")
    return Section(chart=chart([(title, Tone.RESULT, step.result), *beside], names))


def _unworked(step: GaussianStep, heard: Sequence[Heard], digits: int, form: Form) -> list[Section]:
    """Where no formula holds the inputs' numbers, they stand by themselves."""
    if multiplies(step) and sum(not each.message.uninformative for each in heard) < 2:
        return []
    return [
        Section(
            text=_("From {sender}:").format(sender=each.name),
            equations=written_out(
                each.message, symbol(each.incoming.variable), digits, form, each.tone
            ),
        )
        for each in heard[:MOST_INPUTS]
        if not step.result.uninformative
    ]


def _general_formula(step: GaussianStep, heard: Sequence[Heard]) -> Formula:
    """The sum-product rule itself, for messages that have no formula in m and V or in ξ and W."""
    target, formula = symbol(step.variable), list[Span]()
    if not multiplies(step):
        formula += [Span(f"∫ δ({node_equation(step.factor)}) ")]
    for each in heard[:_MOST_TERMS]:
        formula += [Span("μ", each.tone), Span(each.name, each.tone, subscript=True), Span(" ")]
    return [
        Span(f"μ({target})", Tone.RESULT),
        Span(" ∝ "),
        *formula,
        Span("…" * (len(heard) > _MOST_TERMS)),
    ]


def explained(step: GaussianStep, number: int, digits: int, form: Form) -> Explanation:
    heard, rules = heard_in(step), chosen_rules(step, form)
    ends = (node_name(step.factor), symbol(step.variable))
    source, target = ends if step.to_variable else ends[::-1]
    title = _("Message {number:,}: {source} to {target}")
    equations = [equation for rule in rules for equation in _worked(step, rule, digits)]
    inputs = [] if rules else _unworked(step, heard, digits, form)
    if not rules or step.damping:
        equations += written_out(step.result, ends[1], digits, form, Tone.RESULT)
    note = form_note(step.result, form) or (_("The message is:") if inputs else "")
    return Explanation(
        title.format(number=number, source=source, target=target),
        _sentence(step, heard),
        _general_formula(step, heard) if inputs else _formula(rules),
        sections=[*inputs, Section(text=note, equations=equations), _picture(step, heard)],
        exercise=lambda: message_exercise(step, rules, inputs, digits, form),
    )
