"""The story of a decoder on a Tanner graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.codes.arithmetic import Arithmetic, Term
from pgmstudio.explain.codes.reception import damage
from pgmstudio.explain.explanation import Explanation
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.practice.codes import tanner_exercise
from pgmstudio.explain.practice.exercise import Exercise
from pgmstudio.explain.text import Tone, listed, pretty, symbol
from pgmstudio.i18n import _, ngettext
from pgmstudio.inference.codes.code import UNKNOWN, Bits, decide, spelled
from pgmstudio.inference.codes.decoder import MIN_SUM
from pgmstudio.inference.codes.parity import ITERATIVE
from pgmstudio.inference.codes.stepping import Run
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats

_MOST_SPELLED = 32


class Moment(NamedTuple):
    """A step sends the messages on `edges`, after those `earlier` in its half of the iteration.

    `decided` is the iteration whose beliefs stand once it is done.
    """

    iteration: int
    from_checks: bool
    edges: Sequence[int]
    earlier: Sequence[int]
    decided: int


class DecodingStory:
    """`sent` is None where the findings are not the channel's, and `exact` in a long code."""

    def __init__(
        self,
        run: Run,
        model: Model,
        sent: Bits | None,
        exact: Floats | None,
        singly: bool,
        ratios: bool,
    ) -> None:
        self.run, self.model, self.sent, self.exact = run, model, sent, exact
        self.singly, self._ratios = singly, ratios
        self._edges = edges = run.code.edges
        self._orders = (edges.by_bit.tolist(), list(range(len(edges.bits))))
        self.each = 2 * len(edges.bits) + 1 if singly else 2
        """The steps of one iteration."""

    def arithmetic(self, digits: int) -> Arithmetic:
        return Arithmetic(self._ratios, self.run.decoder.name == MIN_SUM, digits)

    def phases(self) -> list[tuple[str, range]]:
        return [
            (
                _("iteration {number}").format(number=n + 1),
                range(n * self.each, (n + 1) * self.each),
            )
            for n in range(self.run.iterations)
        ]

    def moment(self, position: int) -> Moment:
        done, step = divmod(position - 1, self.each)
        if not self.singly and position:
            return Moment(done + 1, bool(step), self._orders[step], (), done + step)
        if step == self.each - 1:
            return Moment(done + 1, True, (), (), done + 1)
        half, place = divmod(step, len(self._edges.bits))
        order = self._orders[half]
        return Moment(done + 1, bool(half), order[place : place + 1], order[:place], done)

    def position_of(self, iteration: int, from_checks: bool, edge: int) -> int:
        within = len(self._edges.bits) * from_checks + self._orders[from_checks].index(edge)
        return (iteration - 1) * self.each + 1 + (within if self.singly else from_checks)

    def regrouped(self, singly: bool) -> "DecodingStory":
        return DecodingStory(self.run, self.model, self.sent, self.exact, singly, self._ratios)

    def edge_between(self, a: int, b: int) -> int | None:
        edges = (e for e in self._orders[True] if self.arc(e, False) in ((a, b), (b, a)))
        return next(edges, None)

    def arc(self, edge: int, from_checks: bool) -> tuple[int, int]:
        """The ids of a message's sender and receiver."""
        bit, check = int(self._edges.bits[edge]), self.model.factors[self._edges.checks[edge]].id
        return (check, bit) if from_checks else (bit, check)

    def name(self, id: int) -> str:
        variable = self.model.variable_by_id.get(id)
        return symbol(variable) if variable else pretty(self.model.factor_by_id[id].name)

    def messages(self, moment: Moment) -> Floats:
        iteration = self.run.at(moment.iteration)
        return iteration.to_bits if moment.from_checks else iteration.to_checks

    def terms(self, moment: Moment) -> list[Term]:
        """What the step's first message is made from."""
        edges, edge, from_checks = self._edges, moment.edges[0], moment.from_checks
        if from_checks:
            terms, incoming = [], self.run.at(moment.iteration).to_checks
            others = np.flatnonzero(edges.checks == edges.checks[edge])
        else:
            terms = [Term(_("channel"), float(self.run.channel[edges.bits[edge]]), None)]
            incoming = self.run.at(moment.iteration - 1).to_bits
            others = np.flatnonzero(edges.bits == edges.bits[edge])
        for other in others[others != edge].tolist():
            source = self.arc(other, not from_checks)[0]
            terms.append(Term(self.name(source), float(incoming[other]), source))
        return terms

    def _exercise(self, moment: Moment, arithmetic: Arithmetic) -> Exercise:
        """Of a step with many messages the first is asked, and of a decision the first bit's."""
        run, edge = self.run, (moment.edges or [0])[0]
        source, target = self.arc(edge, moment.from_checks)
        if not moment.edges:
            onward = moment._replace(
                iteration=moment.iteration + 1, from_checks=False, edges=[edge]
            )
            last = Term(self.name(source), float(run.at(moment.iteration).to_bits[edge]), source)
            belief = float(run.at(moment.iteration).beliefs[target])
            task = _("Work out the belief of {name}.").format(name=self.name(target))
            terms = [*self.terms(onward), last]
            return tanner_exercise(arithmetic, terms, belief, False, 0)._replace(task=task)
        before = run.at(moment.iteration - (not moment.from_checks))
        returned = float((before.to_checks if moment.from_checks else before.to_bits)[edge])
        result, terms = float(self.messages(moment)[edge]), self.terms(moment)
        task = _("Work out the message from {source} to {target}.")
        return tanner_exercise(arithmetic, terms, result, moment.from_checks, returned)._replace(
            task=task.format(source=self.name(source), target=self.name(target)) * (not self.singly)
        )

    def explain(self, position: int, digits: int) -> Explanation:
        moment, arithmetic = self.moment(position), self.arithmetic(digits)
        if not position:
            return self._opening(arithmetic)
        told = self._step(moment, arithmetic)
        return told._replace(exercise=lambda: self._exercise(moment, arithmetic))

    def _step(self, moment: Moment, arithmetic: Arithmetic) -> Explanation:
        if self.singly and moment.edges:
            source, target = map(self.name, self.arc(moment.edges[0], moment.from_checks))
            rule = arithmetic.from_check if moment.from_checks else arithmetic.from_bit
            result = float(self.messages(moment)[moment.edges[0]])
            sentence, formula, listing = rule(source, target, self.terms(moment), result)
            if moment.iteration == 1 and not moment.from_checks:
                sentence += " " + _("No check has said anything yet.")
            title = _("Message from {source} to {target}").format(source=source, target=target)
            return Explanation(title, sentence, formula, sections=[Section(listing=listing)])
        if not moment.from_checks:
            return Explanation(
                _("Iteration {number}: bits to checks").format(number=moment.iteration),
                _("Each bit tells each of its checks what the channel and its other checks say."),
                sections=[self._all_messages(moment, arithmetic)],
            )
        title = _("Iteration {number}: checks to bits")
        sentence = _("Each check tells each of its bits what the others imply for it.") + " "
        if self.singly:
            title, sentence = _("Iteration {number}: decide"), ""
        sentence += _(
            "Each bit combines the channel with all its checks, and takes the likelier value."
        )
        sections = [self._decisions(moment.decided), self._beliefs(moment.decided, arithmetic)]
        return Explanation(
            title.format(number=moment.iteration),
            sentence,
            sections=sections + [self._all_messages(moment, arithmetic)] * (not self.singly),
            closing=self._closing() if moment.iteration == self.run.iterations else "",
        )

    def _opening(self, arithmetic: Arithmetic) -> Explanation:
        sentence = _(
            "An iteration sends every message from bits to checks, then every one back. "
            "The syndrome has a 1 for each check that the bits' likelier values fail."
        )
        if self._ratios:
            sentence += " " + _("A message is L = ln P(0) / P(1), so a positive one favours 0.")
        sections = [self._decisions(0), self._beliefs(0, arithmetic)]
        return Explanation(_("What the channel says"), sentence, sections=sections)

    def _closing(self) -> str:
        run = self.run
        if run.stopped:
            text = _("Every check holds, so the decoder stops.")
        elif run.settled:
            text = _("The messages have settled.")
        else:
            text = _("The last iteration allowed is done.")
        word = decide(run.at(run.iterations).beliefs)
        if run.failing[-1]:
            return text + " " + _("It has not found a codeword.")
        if self.sent is None:
            return text
        right = np.array_equal(word, self.sent)
        outcome = _("This is the word that was sent.") if right else _("Another word was sent.")
        return f"{text} {outcome}"

    def _decisions(self, iteration: int) -> Section:
        word = decide(self.run.at(iteration).beliefs)
        syndrome, lines = self.run.code.syndrome(word), []
        if len(word) <= _MOST_SPELLED:
            lines.append(_("Word: {bits}").format(bits=spelled(word)))
        if len(syndrome) <= _MOST_SPELLED:
            lines.append(_("Syndrome: {bits}").format(bits=spelled(syndrome)))
        if self.sent is not None:
            counts = damage(word, self.sent, _("{count} undecided"))
            lines.append(_("Bits: {damage}").format(damage=counts))
        names = [self.name(self.model.factors[c].id) for c in np.flatnonzero(syndrome == 1)]
        if names:
            heading = ngettext(
                "{count} check is unsatisfied: {names}",
                "{count} checks are unsatisfied: {names}",
                len(names),
            ).format(count=len(names), names=listed(names, 4))
        elif waiting := np.count_nonzero(syndrome == UNKNOWN):
            heading = ngettext(
                "{count} check has an undecided bit",
                "{count} checks have undecided bits",
                int(waiting),
            ).format(count=waiting)
        else:
            heading = _("Every check is satisfied")
        return Section(heading, "\n".join(lines))

    def _beliefs(self, iteration: int, arithmetic: Arithmetic) -> Section:
        beliefs = self.run.at(iteration).beliefs
        columns = {_("Channel"): self.run.channel}
        columns |= {_("Belief"): beliefs} if iteration else {}
        columns |= {_("Exact"): self.exact} if iteration and self.exact is not None else {}
        values, word = list(columns.values()), spelled(decide(beliefs))

        def cell(row: int, column: int) -> str:
            if 0 < column <= len(values):
                return arithmetic.value(float(values[column - 1][row]))
            return word[row] if column else self.name(row)

        listing = Listing([_("Bit"), *columns, _("Value")], len(beliefs), cell)
        heading = _("Each bit's ratio") if self._ratios else _("Probability that each bit is 1")
        return Section(heading, listing=listing)

    def _all_messages(self, moment: Moment, arithmetic: Arithmetic) -> Section:
        messages = self.messages(moment)

        def cell(row: int, column: int) -> str:
            edge = moment.edges[row]
            names = map(self.name, self.arc(edge, moment.from_checks))
            return [*names, *arithmetic.cells(float(messages[edge]))][column]

        headings = [_("From"), _("To"), *arithmetic.headings]
        text = _("Click an edge on the graph for its message's arithmetic.")
        return Section(_("Messages"), text, Listing(headings, len(moment.edges), cell, labels=2))

    def details(self, position: int, digits: int) -> list[Section]:
        decided, failing = self.moment(position).decided, self.run.failing
        series = Series("", Tone.FAULT, range(len(failing)), failing)
        chart = Chart(
            [series],
            _("Iteration"),
            _("Checks not satisfied"),
            y_range=(0, max(*failing, 1) * 1.1),
            height=160,
            cursor=decided,
        )
        beliefs = self._beliefs(decided, self.arithmetic(digits))
        return [self._decisions(decided)._replace(chart=chart), beliefs]

    def status(self, position: int) -> list[str]:
        method = _(ITERATIVE[self.run.decoder.name].title)
        place = _("Iteration {number} of {count}")
        return [
            _("Approximate ({method})").format(method=method),
            place.format(number=self.moment(position).iteration, count=self.run.iterations),
        ]
