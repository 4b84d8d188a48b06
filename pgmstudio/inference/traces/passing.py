"""What all traces of messages on a cluster graph share."""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from pgmstudio.graphs.clusters import ClusterGraph, Rooted
from pgmstudio.inference import enumeration
from pgmstudio.inference.messages import Arc
from pgmstudio.inference.traces.steps import (
    Arithmetic,
    Origin,
    Stage,
    Term,
    Trace,
    TraceStep,
    decision,
    operations,
)
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

_NEIGHBOURS_OF_A_HUB = 50
_LARGE_TABLE = 4096


class MessageTrace(Trace):
    """`sending` numbers the steps that are messages."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        arithmetic: Arithmetic,
        graph: ClusterGraph,
        rooted: Rooted,
    ) -> None:
        super().__init__(model, evidence, arithmetic)
        self.graph, self.rooted = graph, rooted
        self.sending = range(0)
        self._latest_belief: tuple[int, int, Factor] | None = None
        self._hub_beliefs: dict[int, tuple[int, Factor]] = {}
        """The latest of each, with its position: the canvas and every cell of a page ask for it."""
        self._half_beliefs: dict[tuple[int, int], tuple[int, Factor]] = {}

    @abstractmethod
    def _received(self, cluster: int, senders: Sequence[int], position: int) -> list[Term]:
        """The latest messages from these senders by then."""

    @abstractmethod
    def arcs_sent(self, position: int) -> Sequence[Arc]:
        """The messages sent by then; with loops, those of the current round."""

    def may_have_heard(self, cluster: int, position: int) -> bool:
        """False only if no message has reached it by then."""
        return True

    def variables(self, cluster: int) -> list[Variable]:
        return [self.model.variable_by_id[id] for id in self.graph.scopes[cluster]]

    def _entries(self, scope: Sequence[int]) -> int:
        return math.prod(len(self.model.variable_by_id[id].states) for id in scope)

    def _is_hub(self, cluster: int) -> bool:
        return len(self.graph.sepsets[cluster]) >= _NEIGHBOURS_OF_A_HUB

    def _held(self, cluster: int) -> list[Term]:
        graph, model = self.graph, self.model
        tables = [Term(model.factors[index], Origin.TABLE) for index in graph.factors_in[cluster]]
        found = filter(self.evidence.__contains__, graph.findings_in[cluster])
        mentioned = {id for term in tables for id in term.factor.ids}
        lone = [
            id
            for id in graph.scopes[cluster]
            if id not in mentioned
            and id not in self.evidence
            and not any(id in s for s in graph.sepsets[cluster].values())
        ]
        tables += [
            Term(enumeration.product([], [model.variable_by_id[id]]), Origin.ONES) for id in lone
        ]
        return tables + [
            Term(enumeration.finding_factor(model, self.evidence, id), Origin.FINDING)
            for id in found
        ]

    def terms(self, cluster: int, position: int, but: int | None = None) -> tuple[Term, ...]:
        """What a cluster holds, and what it has received by then."""
        senders = [sender for sender in self.graph.sepsets[cluster] if sender != but]
        return (*self._held(cluster), *self._received(cluster, senders, position))

    def message(self, source: int, target: int, position: int) -> Factor | None:
        """The latest along this arc by then, if there has been one."""
        return next((term.factor for term in self._received(target, [source], position)), None)

    def belief(self, cluster: int, position: int) -> Factor:
        """The product of all that a cluster has by then, not normalised."""
        if not self._is_hub(cluster):
            latest = self._latest_belief
            if latest is None or latest[:2] != (cluster, position):
                factors = (term.factor for term in self.terms(cluster, position))
                product = enumeration.product(factors, self.variables(cluster))
                latest = self._latest_belief = cluster, position, product
            return latest[2]
        known = self._hub_beliefs.get(cluster)
        if known is None or known[0] != position:
            by_scope: dict[tuple[int, ...], list[Factor]] = defaultdict(list)
            for term in self.terms(cluster, position):
                by_scope[term.factor.ids].append(term.factor)
            products = map(enumeration.product_of_alike, by_scope.values())
            known = position, enumeration.product(products, self.variables(cluster))
            self._hub_beliefs[cluster] = known
        return known[1]

    def summary(self, cluster: int, scope: Sequence[int], position: int) -> Factor:
        """A cluster's belief about some of its variables: their marginal, or max-marginal."""
        variables = [self.model.variable_by_id[id] for id in scope]
        return enumeration.summarise(
            self.belief(cluster, position), variables, self.arithmetic.maximises
        )

    def variable_belief(self, id: int, position: int) -> Factor:
        """Not normalised. A large table is summed once for each half of its variables."""
        home, variable = self.graph.variable_homes[id], self.model.variable_by_id[id]
        scope, maximises = self.graph.scopes[home], self.arithmetic.maximises
        if len(scope) == 1 or self._entries(scope) < _LARGE_TABLE:
            return self.summary(home, (id,), position)
        middle = len(scope) // 2
        half = scope[:middle] if id in scope[:middle] else scope[middle:]
        known = self._half_beliefs.get((home, half[0]))
        if known is None or known[0] != position:
            known = self._half_beliefs[home, half[0]] = position, self.summary(home, half, position)
        return enumeration.summarise(known[1], [variable], maximises)

    def beliefs_at(self, position: int) -> Mapping[str, Floats]:
        """Each variable's belief from the messages that have arrived, scaled to sum to 1."""
        return _BeliefsSoFar(self, position)

    @cached_property
    def beliefs(self) -> Mapping[str, Floats]:
        return self.beliefs_at(len(self))

    def _held_count(self, cluster: int) -> int:
        findings = sum(id in self.evidence for id in self.graph.findings_in[cluster])
        return len(self.graph.factors_in[cluster]) + findings

    def _message_operations(self, arc: Arc) -> int:
        graph, (source, target) = self.graph, arc
        rows, results = map(self._entries, (graph.scopes[source], graph.sepsets[source][target]))
        return operations(rows, self._held_count(source) + len(graph.sepsets[source]) - 1, results)

    def _deciding(self) -> Iterator[tuple[int, list[Variable]]]:
        """From the root outwards, each cluster that has variables still to fix."""
        fixed: set[int] = set()
        for cluster in self.rooted.order:
            if free := [
                variable for variable in self.variables(cluster) if variable.id not in fixed
            ]:
                fixed.update(self.graph.scopes[cluster])
                yield cluster, free

    def _add_traceback(self, watch: Watch) -> None:
        if self.arithmetic.maximises:
            self.add_phase(Stage.TRACEBACK, sum(1 for _each in watch.over(self._deciding())))

    def _decide(self) -> Iterator[TraceStep]:
        chosen: dict[int, int] = {}
        for cluster, free in self._deciding():
            parent = self.rooted.parent.get(cluster)
            step = decision(
                self.arithmetic, self.terms(cluster, self.sending.stop, but=parent), free, chosen
            )
            yield replace(step, source=parent, target=cluster)


class _BeliefsSoFar(Mapping[str, Floats]):
    """Only the variables that are looked at are worked out."""

    def __init__(self, trace: MessageTrace, position: int) -> None:
        self._trace, self._position = trace, position
        self._known: dict[str, Floats] = {}

    def __getitem__(self, name: str) -> Floats:
        if name not in self._known:
            self._known[name] = self._worked_out(self._trace.model.variables[name])
        return self._known[name]

    def _worked_out(self, variable: Variable) -> Floats:
        trace, id = self._trace, variable.id
        home = trace.graph.variable_homes[id]
        if not trace.graph.is_factor_graph or trace.may_have_heard(home, self._position):
            return enumeration.normalised(trace.variable_belief(id, self._position)).kind.entries
        # A picture asks for thousands of variables that still have only their findings.
        finding = trace.evidence.get(id)
        weights = finding.weights if finding else (1.0,) * len(variable.states)
        top = max(weights)
        total = sum([weight / top for weight in weights])
        return np.array([weight / top / total for weight in weights])

    def __contains__(self, name: object) -> bool:
        return name in self._trace.model.variables

    def __iter__(self) -> Iterator[str]:
        return iter(self._trace.model.variables)

    def __len__(self) -> int:
        return len(self._trace.model.variables)
