"""The state of a run of messages: what variables, clusters and the ends of a link believe."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from pgmstudio.explain.convergence import Curve, convergence_section
from pgmstudio.explain.listing import Listing, Section
from pgmstudio.explain.names import Names
from pgmstudio.explain.narrator import Narrator
from pgmstudio.explain.numbers import AsFractions, short_of_one, significant
from pgmstudio.explain.text import Tone, assigned, cluster_name, symbols, symbols_of
from pgmstudio.explain.worksheet import Notation
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.traces.passing import MessageTrace
from pgmstudio.inference.traces.rounds import LoopyTrace
from pgmstudio.model.factor import Factor
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable

_Trace = TypeVar("_Trace", bound=MessageTrace, covariant=True)


class ClusterNarrator(Narrator[_Trace]):
    """`numbers` are the clusters' own, where those do not simply count from 1."""

    def __init__(self, trace: _Trace, numbers: Sequence[int] = (), valid: bool = True) -> None:
        super().__init__(trace)
        self.numbers = numbers or range(1, len(trace.graph.scopes) + 1)
        self.valid = valid

    def name(self, cluster: int, names: Names | None = None) -> str:
        return cluster_name(self.numbers[cluster])

    def details(self, position: int, notation: Notation, clusters: Sequence[int]) -> list[Section]:
        position = max(position - self.lead, 0)
        if len(clusters) == 1:
            return self._cluster_details(clusters[0], position, notation)
        # An edge that was selected in another view may not be one of this graph's.
        if len(clusters) == 2 and clusters[1] in self.trace.graph.sepsets[clusters[0]]:
            return self._link_details(clusters[0], clusters[1], position, notation)
        hint = Section(text=_("Click a node for its belief, or an edge for its two messages."))
        return [
            *self._convergence(position, notation),
            self._variable_beliefs(position, notation),
            hint,
        ]

    def _cluster_details(self, cluster: int, position: int, notation: Notation) -> list[Section]:
        belief = self.trace.belief(cluster, position)
        heading = _("Belief of {name}").format(name=self.name(cluster))
        text = _("The product of what it holds and every message that has reached it so far.")
        if self.trace.arithmetic.maximises:
            text += " " + _("Once all have, this is its max-marginal.")
        columns = [("β", belief), (_("normalised"), enumeration.normalised(belief))]
        return [
            Section(
                heading,
                text,
                self.table(columns[: 1 if self.trace.arithmetic.log_sign else 2], notation),
            )
        ]

    def _link_details(self, a: int, b: int, position: int, notation: Notation) -> list[Section]:
        trace, sepset = self.trace, self.trace.graph.sepsets[a][b]
        views = [trace.summary(cluster, sepset, position) for cluster in (a, b)]
        shares = [enumeration.normalised(view) for view in views]
        names = {"a": self.name(a), "b": self.name(b), "sepset": symbols(views[0].variables)}
        if np.allclose(shares[0].kind.entries, shares[1].kind.entries, atol=1e-7, rtol=0):
            text = _("{a} and {b} agree on {sepset}.")
        else:
            text = _("{a} and {b} do not agree on {sepset} yet.")
        columns = list(
            zip((names["a"], names["b"]), views if trace.graph.is_forest else shares, strict=True)
        )
        sections = [
            Section(
                _("Sepset {sepset}").format(**names),
                text.format(**names),
                self.table(columns, notation),
            )
        ]
        if sent := self.messages_between(a, b, position):
            sections.append(Section(_("Its messages"), listing=self.table(sent, notation)))
        left, right = self._sides(a, b)
        if left and right:
            sides = [symbols_of(self.model, side, 12) for side in (left, right)]
            reason = _(
                "Every path from one side of this edge to the other goes through its sepset."
            )
            sections.append(
                Section(f"{{{sides[0]}}} ⊥ {{{sides[1]}}} | {{{names['sepset']}}}", reason)
            )
        return sections

    def messages_between(self, a: int, b: int, position: int) -> list[tuple[str, Factor]]:
        return [
            (f"{self.name(source)} → {self.name(target)}", message)
            for source, target in ((a, b), (b, a))
            if (message := self.trace.message(source, target, position))
        ]

    def _sides(self, a: int, b: int) -> tuple[list[int], list[int]]:
        """The variables that a tree's sepset separates."""
        graph = self.trace.graph
        if not (graph.is_forest and self.valid):
            return [], []
        left, right = (
            sorted(
                {id for cluster in graph.side(*arc) for id in graph.scopes[cluster]}
                - set(graph.sepsets[a][b])
            )
            for arc in ((a, b), (b, a))
        )
        return left, right

    def _convergence(self, position: int, notation: Notation) -> list[Section]:
        trace = self.trace
        if not isinstance(trace, LoopyTrace) or trace.convergence is None or not trace.residuals:
            return []
        text = _("Last residual {residual}.").format(
            residual=significant(trace.convergence.residual, 2)
        )
        if not trace.arithmetic.maximises:
            text += " " + _("Bethe estimate of ln Z: {value}.").format(
                value=significant(round(trace.log_z, 9), notation.digits + 2)
            )
            if trace.reference:
                text += " " + _("Exact: {value}.").format(
                    value=significant(round(trace.reference.log_z, 9), notation.digits + 2)
                )
        if trace.reference is None:
            text += " " + _("The exact answer is too costly to compare with.")
        curves: list[Curve] = [
            (_("residual"), Tone.FIRST, trace.residuals, "line"),
            (_("error against exact"), Tone.RESULT, trace.errors, "dashes"),
        ]
        done, beyond = trace.locate(position)
        cursor = done + (beyond / len(trace.phases[done].steps) if beyond else 0)
        return [convergence_section(trace.convergence, text, curves, cursor)]

    def _variable_beliefs(self, position: int, notation: Notation) -> Section:
        """Raw messages give raw beliefs too. Loopy ones may have the exact answer beside them."""
        trace, digits = self.trace, notation.digits + 1
        digits = AsFractions(digits) if notation.fractions else digits

        @functools.cache
        def logs(id: int) -> Floats:
            return trace.variable_belief(id, position).kind.logs

        def raw(variable: Variable, state: int) -> str:
            return notation.write(float(logs(variable.id)[state]), trace.arithmetic)

        def shares(beliefs: Mapping[str, Floats]) -> Callable[[Variable, int], str]:
            return lambda variable, state: short_of_one(
                float(beliefs[variable.name][state]), digits
            )

        scaled = shares(trace.beliefs_at(position))
        if isinstance(trace, LoopyTrace):
            columns = {_("belief"): scaled}
            columns |= {_("exact"): shares(trace.reference)} if trace.reference else {}
        else:
            columns = {"β": raw, _("normalised"): scaled}
        writers = [assigned, *columns.values()]
        rows = [(v, state) for v in self.model.variables.values() for state in range(len(v.states))]
        return Section(
            _("Max-marginals so far") if trace.arithmetic.maximises else _("Beliefs so far"),
            listing=Listing(
                ["", *columns], len(rows), lambda row, column: writers[column](*rows[row])
            ),
        )
