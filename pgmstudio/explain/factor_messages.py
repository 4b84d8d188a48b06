"""Narrating messages on a factor graph, where each is from a variable or from a factor."""

from pgmstudio.explain.names import Names
from pgmstudio.explain.passing import MessageNarrator
from pgmstudio.explain.text import listed, pretty
from pgmstudio.explain.worksheet import Worksheet
from pgmstudio.i18n import _
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.rules import Equality, Observation, Parity

_LONGEST_TITLE = 20


class FactorGraphNarrator(MessageNarrator[MessageTrace]):
    message_symbol = "μ"

    def name(self, cluster: int, names: Names | None = None) -> str:
        names, factor = names or Names(()), cluster - len(self.model.variables)
        if factor < 0:
            return names.of(self.trace.variables(cluster)[0])
        return pretty(self.model.factors[factor].name) or names.factor(self.model.factors[factor])

    def message_words(
        self, number: int, source: int, target: int, sheet: Worksheet
    ) -> tuple[str, str]:
        def brief(cluster: int) -> str:
            name = self.name(cluster)
            return name if len(name) <= _LONGEST_TITLE else self.name(cluster, sheet.names)

        senders = [term.sender for term in sheet.all_terms if term.sender is not None]
        if source >= len(self.model.variables):
            title, sentence = (
                _("Message {number:,}: factor {source} to {target}"),
                _from_factor(sheet, senders),
            )
            if senders:
                sentence += " " + _("Any message from {target} is left out.")
        else:
            title, sentence = (
                _("Message {number:,}: {source} to factor {target}"),
                _from_variable(sheet, senders),
            )
        words = {
            "number": number,
            "source": brief(source),
            "target": brief(target),
            "senders": listed(map(brief, senders)),
        }
        return title.format(**words), sentence.format(**words)


def _from_factor(sheet: Worksheet, senders: list[int]) -> str:
    arithmetic = sheet.step.arithmetic
    kind = sheet.step.terms[0].factor.kind
    if isinstance(kind, Observation):
        return _("An observation sends how likely each state makes what was seen.")
    if senders and isinstance(kind, Equality):
        return _(
            "An equality node combines what arrived from {senders} state by state: only rows that "
            "agree count."
        )
    if senders and isinstance(kind, Parity):
        return _(
            "A parity node sends, for each value of {target}, the weight that {senders} make the "
            "total even: only those rows count."
        )
    if not senders:
        return (
            _("Summarise the factor down to {target}.")
            if sheet.summed
            else _("This factor has no other neighbour, so it sends its own table.")
        )
    if arithmetic is Arithmetic.MIN_SUM:
        return _(
            "Add the factor's energies to what arrived from {senders}, then keep the least for "
            "each state of {target}."
        )
    if arithmetic.maximises and sheet.in_logs:
        return _(
            "Add the factor's logarithms to what arrived from {senders}, then keep the largest for "
            "each state of {target}."
        )
    if arithmetic.maximises:
        return _(
            "Multiply the factor by what arrived from {senders}, then keep the largest for each "
            "state of {target}."
        )
    if sheet.in_logs:
        return _(
            "Add the factor's logarithms to what arrived from {senders}, then log-sum out "
            "everything but {target}."
        )
    return _(
        "Multiply the factor by what arrived from {senders}, then sum out everything but {target}."
    )


def _from_variable(sheet: Worksheet, senders: list[int]) -> str:
    if not sheet.factors:
        return _("{source} has no finding and nothing to pass on, so its message favours no state.")
    if not senders:
        return _("{source} has nothing to pass on but its finding.")
    if len(sheet.factors) == 1:
        return _("{source} passes on what arrived from {senders}.")
    if len(senders) < len(sheet.all_terms):
        return _(
            "Combine the finding on {source} with what arrived from {senders}, leaving out what "
            "{target} sent."
        )
    if sheet.in_logs:
        return _("Add what arrived from {senders}, leaving out what {target} sent.")
    return _("Multiply what arrived from {senders}, leaving out what {target} sent.")
