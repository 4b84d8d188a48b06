"""Narrating messages on a cluster graph."""

import math
from typing import TypeVar

from pgmstudio.explain.beliefs import ClusterNarrator
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Section
from pgmstudio.explain.names import Names
from pgmstudio.explain.narrator import arithmetic_name, phase_name
from pgmstudio.explain.phrases import damping_note, message_of
from pgmstudio.explain.practice.routing import Routing
from pgmstudio.explain.reports import ending
from pgmstudio.explain.text import Formula, Span, Tone
from pgmstudio.explain.worksheet import Notation, Worksheet
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.traces.listed import ListedTrace, PickedTrace
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.steps import Action, Origin, Phase, Term
from pgmstudio.model.factor import Factor

_Trace = TypeVar("_Trace", bound=MessageTrace, covariant=True)

_MOST_LISTED_ENTRIES = 12


def by_hand_opening() -> Explanation:
    return Explanation(
        _("Send the messages yourself"),
        _(
            "Click an arrow or an edge to send that message. Green arrows are ready: their "
            "senders have heard from all their other neighbours."
        ),
    )


class MessageNarrator(ClusterNarrator[_Trace]):
    message_symbol = "δ"

    def phase_name(self, phase: Phase) -> str:
        return phase_name(phase, self.name)

    def method(self) -> str:
        trace = self.trace
        words = {
            "name": arithmetic_name(trace.arithmetic),
            "ending": trace.convergence and ending(trace.convergence),
        }
        if not self.valid:
            return _("{name} on an invalid cluster graph: not to be trusted").format(**words)
        if trace.convergence:
            return _("{name} with loops: approximate, {ending}").format(**words)
        return (
            _("{name} on a tree: exact") if trace.exact else _("{name} by hand: not exact yet")
        ).format(**words)

    def routing(self, position: int) -> Routing | None:
        """Which message can follow this position. With loops, any can."""
        trace, index = self.trace, position - self.lead
        if not (isinstance(trace, ListedTrace) and trace.graph.is_forest):
            return None
        sent = trace.arcs_sent(index)
        if isinstance(trace, PickedTrace):
            return Routing(trace.graph, sent, None, self.name) if trace.ready(index) else None
        planned = trace.arcs[len(sent)] if index in trace.sending else None
        return planned and Routing(trace.graph, sent, planned, self.name)

    def progress(self, position: int) -> str:
        sending = self.trace.sending
        if position - self.lead not in range(sending.start + bool(sending.start), sending.stop + 1):
            return super().progress(position)
        return message_of(position - self.lead - sending.start, len(sending))

    def opening(self) -> Explanation:
        trace = self.trace
        if isinstance(trace, PickedTrace):
            return by_hand_opening()
        if not trace.sending:
            return Explanation(_("No messages to pass"), _("This graph has no edge."))
        if trace.exact:
            sentence = _(
                "This graph has no loop, so two passes are exact. Messages flow from the leaves to "
                "the root, then back. A node sends once it has heard from all its other neighbours."
            )
        else:
            sentence = _(
                "Every message starts uniform and is sent again each round, until none changes. "
                "The beliefs are approximate."
            )
            if not trace.graph.is_forest:
                sentence = (
                    _("With loops, no node can wait for all its neighbours.") + " " + sentence
                )
        count = len(trace.sending)
        return Explanation(
            ngettext("{count:,} message to pass", "{count:,} messages to pass", count).format(
                count=count
            ),
            sentence,
        )

    def closing(self, notation: Notation) -> str:
        trace = self.trace
        if best := super().closing(notation):
            return best
        if trace.convergence:
            return _("Stopped: {ending}. The beliefs are approximate.").format(
                ending=ending(trace.convergence)
            )
        return _("Done. Each belief, normalised, is now the exact marginal.") if trace.exact else ""

    def label(self, term: Term, names: Names) -> str:
        if term.origin is Origin.MESSAGE and term.sender is not None:
            return _("from {sender}").format(sender=self.name(term.sender, names))
        return super().label(term, names)

    def term_formula(self, term: Term, names: Names, tone: Tone) -> Formula:
        if term.origin is not Origin.MESSAGE or term.sender is None:
            return super().term_formula(term, names, tone)
        sender = (
            self.name(term.sender, names)
            if self.trace.graph.is_factor_graph
            else str(self.numbers[term.sender])
        )
        return [
            Span(self.message_symbol, tone),
            Span(sender, tone, subscript=True),
            Span(f"({names.all(term.factor.variables)})", tone),
        ]

    def result_formula(self, index: int, sheet: Worksheet) -> Formula:
        step, tone = sheet.step, Tone.RESULT
        if step.action is not Action.SEND or step.source is None or step.target is None:
            return super().result_formula(index, sheet)
        route = (
            ""
            if self.trace.graph.is_factor_graph
            else f"{self.numbers[step.source]}→{self.numbers[step.target]}"
        )
        letter = "σ" if step.ratio else self.message_symbol
        return [
            Span(letter, tone),
            Span(route, tone, subscript=True),
            Span(f"({sheet.names.all(step.outcome.variables)})", tone),
        ]

    def words(self, index: int, sheet: Worksheet) -> tuple[str, str]:
        step = sheet.step
        assert step.source is not None and step.target is not None
        title, sentence = self.message_words(
            index - self.trace.sending.start + 1, step.source, step.target, sheet
        )
        heard = sum(t.step is not None and t.origin is Origin.MESSAGE for t in sheet.all_terms)
        if not step.ratio and heard < len(self.trace.graph.sepsets[step.source]) - 1:
            sentence += " " + _("A message not yet sent counts as uniform.")
        if step.damping:
            sentence += " " + damping_note(step.damping)
        return title, sentence

    def message_words(
        self, number: int, source: int, target: int, sheet: Worksheet
    ) -> tuple[str, str]:
        title = _("Message {number:,}: {source} to {target}")
        whole = _("The sepset keeps every variable, so this goes as it is.")
        sentence = self.rule(sheet) or (
            whole
            if sheet.factors
            else _("The sender knows nothing yet, so its message favours no state.")
        )
        return title.format(
            number=number, source=self.name(source), target=self.name(target)
        ), sentence

    def _entries(self, factor: Factor, notation: Notation) -> str:
        """Nothing, if they are too many for a line."""
        table, last = self.table([("", factor)], notation), len(factor.variables)
        rows = range(table.rows if table.rows <= _MOST_LISTED_ENTRIES else 0)
        return ", ".join(table.cell(row, last) for row in rows)

    def sections(self, index: int, sheet: Worksheet) -> list[Section]:
        trace, step, lines = self.trace, sheet.step, []
        if step.action is not Action.SEND or step.source is None or step.target is None:
            return []
        name, variables = self.name(step.target, sheet.names), trace.variables(step.target)
        is_plain = isinstance(trace, ListedTrace) and not step.ratio
        back = trace.message(step.target, step.source, index) if is_plain else None
        if back and (entries := self._entries(back, sheet.notation)):
            text = _("Left out, since it came from {name}: ({entries})")
            lines.append(text.format(name=name, entries=entries))
        size = math.prod(len(variable.states) for variable in variables)
        if not trace.graph.is_factor_graph and size <= _MOST_LISTED_ENTRIES:
            belief = trace.belief(step.target, index + 1)
            entries = self._entries(belief, sheet.notation)
            text = _("{name} now believes β({scope}) = ({entries})")
            lines.append(text.format(name=name, scope=sheet.names.all(variables), entries=entries))
        return [Section(text="\n".join(lines))] if lines else []
