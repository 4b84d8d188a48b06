"""The sentence and the formula for each step of message passing."""

import itertools
from typing import NamedTuple

from pgmstudio.explain.numbers import from_log, significant
from pgmstudio.explain.reports import ending
from pgmstudio.explain.text import (
    INPUT_TONES,
    Formula,
    Span,
    Tone,
    factor_symbol,
    listed,
    pretty,
    symbol,
    symbols,
)
from pgmstudio.explain.worksheet import Heading, Notation, Worksheet
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference import enumeration
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.steps import (
    Action,
    Arithmetic,
    Origin,
    Phase,
    Stage,
    Term,
    TraceStep,
)

_MOST_TERMS = 5


class Explanation(NamedTuple):
    title: str
    sentence: str
    formula: Formula
    worksheet: Worksheet | None = None
    closing: str = ""


def arithmetic_name(arithmetic: Arithmetic) -> str:
    return {
        Arithmetic.SUM_PRODUCT: _("Sum-product"),
        Arithmetic.MAX_PRODUCT: _("Max-product"),
        Arithmetic.MAX_SUM: _("Max-sum"),
        Arithmetic.MIN_SUM: _("Min-sum"),
    }[arithmetic]


class MessageNarrator:
    def __init__(self, trace: MessageTrace) -> None:
        self.trace = trace
        self._variables = list(trace.model.variables.values())

    def name(self, cluster: int) -> str:
        if cluster < len(self._variables):
            return symbol(self._variables[cluster])
        factor = self.trace.model.factors[cluster - len(self._variables)]
        return pretty(factor.name) if factor.name else factor_symbol(factor).replace(" ", "")

    def phase_name(self, phase: Phase) -> str:
        if phase.stage is Stage.ROUND:
            return _("round {number}").format(number=phase.subject)
        if phase.stage is Stage.TRACEBACK:
            return _("traceback")
        if phase.subject is None:
            return _("collect") if phase.stage is Stage.COLLECT else _("distribute")
        text = (
            _("collect to {root}") if phase.stage is Stage.COLLECT else _("distribute from {root}")
        )
        return text.format(root=self.name(phase.subject))

    def method(self) -> str:
        name, convergence = arithmetic_name(self.trace.arithmetic), self.trace.convergence
        if convergence is None:
            return _("{name} on a tree: exact").format(name=name)
        return _("{name} with loops: approximate, {ending}").format(
            name=name, ending=ending(convergence)
        )

    def progress(self, position: int) -> str:
        sent = self.trace.message_count
        if position <= sent:
            return _("Message {number:,} of {count:,}").format(number=position, count=sent)
        return _("Traceback {number:,} of {count:,}").format(
            number=position - sent, count=len(self.trace) - sent
        )

    def explain(self, position: int, notation: Notation) -> Explanation:
        """The step that ends at this position; at 0, what is about to happen."""
        if position == 0:
            return self._opening()
        step = self.trace[position - 1]
        tones = itertools.cycle(INPUT_TONES)
        labels = [
            self._label(index, term, next(tones) if term.origin is Origin.MESSAGE else Tone.PLAIN)
            for index, term in enumerate(step.terms)
        ]
        sheet = Worksheet(step, labels, notation, hard_states(self.trace.evidence))
        if step.action is Action.DECIDE:
            title, sentence = self._decision_words(step)
        else:
            title, sentence = self._message_words(position, step, sheet)
        closing = self._closing() if position == len(self.trace) else ""
        return Explanation(title, sentence, self._formula(step, labels, sheet), sheet, closing)

    def _opening(self) -> Explanation:
        trace = self.trace
        if not len(trace):
            return Explanation(
                _("No messages to pass"), _("No factor is joined to a variable."), []
            )
        if trace.exact:
            sentence = _(
                "This factor graph has no loop, so two passes are exact. Messages flow from the "
                "leaves to the root, then back. A node sends once it has heard from all its other "
                "neighbours."
            )
        else:
            sentence = _(
                "This factor graph has a loop, so no node can wait for all its neighbours. Every "
                "message starts uniform and is sent again each round, until none changes. The "
                "beliefs are approximate."
            )
        count = trace.message_count
        title = ngettext("{count:,} message to pass", "{count:,} messages to pass", count)
        return Explanation(
            title.format(count=count), sentence, [], None, _("Press Play, or → for one step.")
        )

    def _closing(self) -> str:
        trace = self.trace
        if trace.best:
            variables = trace.model.variables
            states = (
                f"{symbol(variables[n])} = {pretty(s)}" for n, s in trace.best.assignment.items()
            )
            sign = trace.arithmetic.log_sign
            weight = (
                significant(sign * trace.best.log_weight)
                if sign
                else from_log(trace.best.log_weight)
            )
            text = {
                0: _("Done: {assignment}, with weight {weight}."),
                1: _("Done: {assignment}, with score {weight}."),
                -1: _("Done: {assignment}, with energy {weight}."),
            }[sign].format(assignment=listed(states, 12), weight=weight)
            return (
                text if trace.exact else f"{text} {_('With loops, a better assignment may exist.')}"
            )
        if trace.convergence:
            return _("Stopped: {ending}. The beliefs are approximate.").format(
                ending=ending(trace.convergence)
            )
        return _(
            "Done. Each belief is the product of the messages that arrived, normalised: the exact "
            "marginal."
        )

    def _label(self, index: int, term: Term, tone: Tone) -> Heading:
        if term.sender is not None:
            return Heading(_("from {sender}").format(sender=self.name(term.sender)), tone, index)
        if term.origin is Origin.FINDING:
            return Heading(_("finding"), tone, index)
        return Heading(factor_symbol(term.factor).replace(" ", ""), tone, index)

    def _message_words(self, position: int, step: TraceStep, sheet: Worksheet) -> tuple[str, str]:
        assert step.source is not None and step.target is not None
        senders = [self.name(term.sender) for term in step.terms if term.sender is not None]
        words = {
            "number": position,
            "source": self.name(step.source),
            "target": self.name(step.target),
            "senders": listed(senders) if senders else "",
        }
        adds = sheet.in_logs
        if step.source >= len(self._variables):
            title = _("Message {number:,}: factor {source} to {target}")
            if not senders:
                sentence = _("This factor has no other neighbour, so it sends its own table.")
            elif step.arithmetic is Arithmetic.MIN_SUM:
                sentence = _(
                    "Add the factor's energies to what arrived from {senders}, then keep the least "
                    "for each state of {target}."
                )
            elif step.arithmetic.maximises and adds:
                sentence = _(
                    "Add the factor's logarithms to what arrived from {senders}, then keep the "
                    "largest for each state of {target}."
                )
            elif step.arithmetic.maximises:
                sentence = _(
                    "Multiply the factor by what arrived from {senders}, then keep the largest for "
                    "each state of {target}."
                )
            elif adds:
                sentence = _(
                    "Add the factor's logarithms to what arrived from {senders}, then log-sum out "
                    "everything but {target}."
                )
            else:
                sentence = _(
                    "Multiply the factor by what arrived from {senders}, then sum out everything "
                    "but {target}."
                )
        else:
            title = _("Message {number:,}: {source} to factor {target}")
            if not step.terms:
                sentence = _(
                    "{source} has no other neighbour and no finding, so its message favours no "
                    "state."
                )
            elif not senders:
                sentence = _("{source} has no other neighbour, so it sends its finding.")
            elif len(step.terms) == 1:
                sentence = _(
                    "{source} passes on what arrived from {senders}, its only other neighbour."
                )
            elif len(senders) < len(step.terms):
                sentence = _(
                    "Combine the finding on {source} with what arrived from {senders}, leaving out "
                    "what {target} sent."
                )
            elif adds:
                sentence = _("Add what arrived from {senders}, leaving out what {target} sent.")
            else:
                sentence = _(
                    "Multiply what arrived from {senders}, leaving out what {target} sent."
                )
        sentence = sentence.format(**words)
        if any(term.sender is not None and term.step is None for term in step.terms):
            sentence += " " + _("A message not yet sent counts as uniform.")
        return title.format(**words), sentence

    def _decision_words(self, step: TraceStep) -> tuple[str, str]:
        variables = self.trace.model.variable_by_id

        def assignment(states: dict[int, int]) -> str:
            return listed(
                f"{symbol(variables[id])} = {pretty(variables[id].states[s])}"
                for id, s in states.items()
            )

        chosen = assignment(enumeration.states_at(step.outcome, step.ties[0]))
        if step.given:
            sentence = _(
                "With {given} already fixed, look up which row gave the best value: {chosen}."
            )
        else:
            sentence = _("Start at the root: all its messages together are best for {chosen}.")
        sentence = sentence.format(
            given=assignment(dict(step.given)) if step.given else "", chosen=chosen
        )
        if len(step.ties) > 1:
            tie = _(
                "{count} rows tie. Any would do, so the first is taken and later choices follow it."
            )
            sentence += " " + tie.format(count=len(step.ties))
        return _("Traceback: {chosen}").format(chosen=chosen), sentence

    def _formula(self, step: TraceStep, labels: list[Heading], sheet: Worksheet) -> Formula:
        kept = symbols(step.outcome.variables)
        best = "min" if step.arithmetic is Arithmetic.MIN_SUM else "max"
        if step.action is Action.DECIDE:
            formula = [
                Span(kept, Tone.RESULT),
                Span(f" = arg{best}"),
                Span(kept, subscript=True),
                Span(" "),
            ]
        else:
            proportional = step.normalised or len(sheet.results) > 1
            formula = [Span(f"μ({kept})", Tone.RESULT), Span(" ∝ " if proportional else " = ")]
            if others := [v for v in sheet.rows.variables if v not in step.outcome.variables]:
                operator = (
                    best if step.arithmetic.maximises else "logsumexp" if sheet.in_logs else "Σ"
                )
                formula += [Span(operator), Span(symbols(others), subscript=True), Span(" ")]
        parts = [
            self._term_formula(step, step.terms[i], labels[i].tone, sheet)
            for i in range(min(len(labels), _MOST_TERMS))
        ]
        if len(labels) > _MOST_TERMS:
            parts.append([Span("⋯")])
        body = [span for part in parts for span in [Span(" + " if sheet.in_logs else " "), *part]][
            1:
        ]
        if sheet.in_logs and len(parts) > 1 and formula[-1].text == " ":
            body = [Span("["), *body, Span("]")]
        return formula + (body or [Span("0" if sheet.in_logs else "1")])

    def _term_formula(self, step: TraceStep, term: Term, tone: Tone, sheet: Worksheet) -> Formula:
        scope = f"({symbols(term.factor.variables)})"
        if term.sender is not None:
            return [
                Span("μ", tone),
                Span(self.name(term.sender), tone, subscript=True),
                Span(scope, tone),
            ]
        text = f"λ{scope}" if term.origin is Origin.FINDING else factor_symbol(term.factor)
        if step.arithmetic is Arithmetic.MIN_SUM:
            return [Span(f"(−ln {text})")]
        return [Span(f"ln {text}" if sheet.in_logs else text)]
