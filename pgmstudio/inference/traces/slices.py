"""Forward-backward and Viterbi: the messages of a clique tree with a cluster for each slice."""

import functools
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from pgmstudio.graphs.clusters import ClusterGraph, Link
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.derived import derived
from pgmstudio.inference.messages import TreePlan
from pgmstudio.inference.problem import hard_states, problem_of
from pgmstudio.inference.sequences.answers import SequenceAnswers
from pgmstudio.inference.traces.listed import ListedTrace
from pgmstudio.inference.traces.steps import (
    Action,
    Arithmetic,
    Origin,
    Stage,
    Term,
    TraceStep,
    decision,
)
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.limits import table_size
from pgmstudio.model.model import Model
from pgmstudio.model.slice_edits import slices_of, with_length
from pgmstudio.model.slices import Role, Slices
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.unrolling import stretch
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch


def _without_gaps(source: Document, unrolled: Document) -> Model:
    """A sensor that saw nothing sums to 1, so it takes no part. Rules become their tables."""
    model, silent = unrolled.model, set(slices_of(source).sensors(source.model))
    model.require_finished()
    tabulated = functools.cache(lambda id: Table(source.all_tables.factor_by_id[id].kind.entries))
    kept = {
        id: variable
        for id, variable in model.variable_by_id.items()
        if template_of(id) not in silent or id in unrolled.findings
    }
    factors = (
        f if isinstance(f.kind, Table) else replace(f, kind=tabulated(template_of(f.id)))
        for f in model.factors
        if f.ids[-1] in kept
    )
    return model.changed(kept.values(), factors)


def _chain(model: Model, slices: Slices) -> ClusterGraph:
    """A variable stays from its own slice to the last that could need it.

    One more cluster, which holds nothing, receives the last forward message.
    """
    end = slices.length
    homes = {
        id: end - 1 if slices.role(id) is Role.TERMINAL else copy_number(id)
        for id in model.variable_by_id
    }
    scopes: list[list[int]] = [[] for _each in range(end + 1)]
    for id, home in homes.items():
        lags = (link.lag for link in slices.links if link.parent == template_of(id))
        needed = [home + max(lags, default=0), *(homes[child] for child in model.children[id])]
        last = end if slices.role(id) is Role.STATIC else min(max(needed), end)
        for time in range(home, last + 1):
            scopes[time].append(id)
    for scope in scopes:
        table_size((len(model.variable_by_id[id].states) for id in scope), _("one slice"))
    links = (
        Link(time, time + 1, tuple(id for id in here if id in after))
        for time, (here, after) in enumerate(itertools.pairwise(scopes))
    )
    factor_homes = tuple(homes[factor.ids[-1]] for factor in model.factors)
    return ClusterGraph(tuple(map(tuple, scopes)), tuple(links), factor_homes, homes)


class _Only(Mapping[str, Floats]):
    def __init__(self, beliefs: Mapping[str, Floats], names: set[str]) -> None:
        self._beliefs, self._names = beliefs, names

    def __getitem__(self, name: str) -> Floats:
        if name not in self._names:
            raise KeyError(name)
        return self._beliefs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


class SliceTrace(ListedTrace):
    """Summing, it sends α forwards and β back, then multiplies the two in each slice.

    Maximising, it sends δ forwards and traces back. Of a sequence too long to derive whole, it
    covers the first `length` slices.
    """

    def __init__(self, source: Document, arithmetic: Arithmetic, watch: Watch) -> None:
        self.source, self.slices = source, slices_of(source)
        self.length = len(stretch(source.model, self.slices))
        short = with_length(source, self.length)
        # This names the position where a sequence becomes impossible.
        self.total = SequenceAnswers(short, watch).log_likelihood
        unrolled = derived(short)
        model = _without_gaps(source, unrolled)
        graph = _chain(model, slices_of(short))
        plan = TreePlan(problem_of(model).structure, graph, [self.length], watch)
        super().__init__(model, unrolled.findings, arithmetic, graph, plan.rooted)
        sent = self.length * (1 if arithmetic.maximises else 2)
        self._follow(plan, plan.arcs[:sent], plan.messages[:sent], watch)
        self.add_phase(Stage.COLLECT, self.length)
        if arithmetic.maximises:
            self._add_traceback(watch)
        else:
            self.add_phase(Stage.DISTRIBUTE, self.length)
            self.add_phase(Stage.ANSWER, self.length)

    def carried(self, time: int) -> list[Variable]:
        """What the messages between this slice and the next are about."""
        return [self.model.variable_by_id[id] for id in self.graph.links[time].sepset]

    def time_of(self, index: int) -> int:
        """The slice whose α, β, δ or γ a step finds, or whose states it decides."""
        if index >= self.traceback_start:
            return max((self[index].target or 0) - 1, 0)
        lap, time = divmod(index, self.length)
        return self.length - 1 - time if lap == 1 else time

    def backward_step(self, time: int) -> int:
        return 2 * self.length - 1 - time

    def forward(self, time: int) -> Factor:
        return self._progress.factor(self._slots[time])

    def backward(self, time: int) -> Factor:
        return self._progress.factor(self._slots[self.backward_step(time)])

    def smoothed(self, time: int) -> Factor:
        both = [self.forward(time), self.backward(time)]
        return enumeration.normalised(enumeration.product(both, self.carried(time)))

    def beliefs_reached(self, position: int) -> Mapping[str, Floats]:
        """None before α has reached a slice, then the filtered one, and after β the smoothed."""
        homes = self.graph.variable_homes
        names = {name for name, v in self.model.variables.items() if homes[v.id] < position}
        return _Only(self.beliefs_at(position), names)

    def log_likelihood(self, count: int) -> float:
        """Of the evidence in the first `count` slices."""
        return enumeration.log_total(self.forward(count - 1)) if count else 0.0

    def log_scale(self, time: int) -> float:
        """ln c, the probability of this slice's evidence given all before it."""
        return self.log_likelihood(time + 1) - self.log_likelihood(time)

    def scaled_backward(self, time: int) -> Factor:
        """β over the later scaling constants."""
        later = self.total - self.log_likelihood(time + 1)
        return enumeration.from_logs(self.carried(time), self.backward(time).kind.logs - later)

    def branches(self, time: int) -> Floats:
        """ln of the weight from each row of the message into this slice to each of that out."""
        before, after = self.carried(time - 1), self.carried(time)
        both = list(dict.fromkeys([*before, *after]))
        held = enumeration.product((t.factor for t in self._held(time)), self.variables(time))
        logs = enumeration.summarise(held, both, self.arithmetic.maximises).kind.logs
        states = dict(zip(both, np.indices([len(v.states) for v in both]), strict=True))
        rows, columns = (
            np.ravel_multi_index([states[v] for v in side], [len(v.states) for v in side])
            for side in (before, after)
        )
        weights = np.full((self.forward(time - 1).size, self.forward(time).size), -np.inf)
        weights[np.ravel(rows), np.ravel(columns)] = logs
        return weights

    def survivors(self, time: int, branches: Floats) -> list[int | None]:
        """For each row of this slice's δ, the row of the last that leads to it, if any does."""
        paths = self.forward(time - 1).kind.logs[:, None] + branches
        return [
            enumeration.best_rows(enumeration.from_logs(self.carried(time - 1), ways))[0]
            if ways.max() > -np.inf
            else None
            for ways in paths.T
        ]

    def _step(self, index: int) -> TraceStep:
        if index in self.sending:
            return super()._step(index)
        time = self.time_of(index)
        terms = (
            Term(self.forward(time), Origin.MESSAGE, time, time),
            Term(self.backward(time), Origin.MESSAGE, time + 1, self.backward_step(time)),
        )
        return TraceStep(
            Action.NORMALISE, self.arithmetic, terms, self.smoothed(time), time, normalised=True
        )

    def _deciding(self) -> Iterator[tuple[int, list[Variable]]]:
        observed = hard_states(self.evidence)
        for cluster, free in super()._deciding():
            if unknown := [variable for variable in free if variable.id not in observed]:
                yield cluster, unknown

    def _decide(self) -> Iterator[TraceStep]:
        chosen = hard_states(self.evidence)
        for cluster, free in self._deciding():
            terms = self.terms(cluster, self.sending.stop)
            yield replace(decision(self.arithmetic, terms, free, chosen), target=cluster)
