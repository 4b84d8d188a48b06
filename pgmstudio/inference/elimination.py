"""Variable elimination: for a joint marginal, Z, MAP or marginal MAP."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.graphs.triangulation import HOPELESS_ENTRIES, Elimination, total_entries, triangulate
from pgmstudio.i18n import _
from pgmstudio.inference.engine.plan import Plan
from pgmstudio.inference.engine.program import Program, require_memory
from pgmstudio.inference.engine.runner import (
    MAX_PRODUCT,
    SUM_PRODUCT,
    Computed,
    Runner,
    Semiring,
    batches,
)
from pgmstudio.inference.enumeration import DERIVED
from pgmstudio.inference.fronts import best_assignments
from pgmstudio.inference.problem import (
    Problem,
    hard_states,
    problem_of,
    with_hidden_findings,
    without_barren,
)
from pgmstudio.inference.results import Found
from pgmstudio.model.decomposition import sums_hidden
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.limits import ENTRY_BYTES, MAX_INFERENCE_BYTES, table_size
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.watch import UNWATCHED, Watch

_CHEAP_ENTRIES = 2**23


def affordable_order(
    structure: Structure,
    stages: Sequence[Collection[int] | None] = (None,),
    watch: Watch = UNWATCHED,
) -> list[Elimination]:
    watch.check()
    steps = triangulate(structure, stages, watch)
    largest = max((step.entries for step in steps), default=1)
    if largest > HOPELESS_ENTRIES:
        require_memory(largest, at_least=True)
    return steps


class EliminationPlan(Plan):
    """One step for each variable of `order`, then the product of what is left, over `query`.

    Only the likelihoods of `findings` take part. The variables in `summed` are summed even when
    the run maximises. The products of those in `remembered` are kept, for a traceback.
    """

    def __init__(
        self,
        structure: Structure,
        order: Sequence[int],
        query: Scope,
        findings: Collection[int],
        summed: Collection[int] = (),
        remembered: Collection[int] = (),
        watch: Watch = UNWATCHED,
    ) -> None:
        super().__init__(structure)
        when = {id: index for index, id in enumerate(order)}
        buckets: list[list[int]] = [[] for _ in range(len(order) + 1)]

        def file(slot: int) -> None:
            turns = (when.get(id, len(order)) for id in self.scopes[slot])
            buckets[min(turns, default=len(order))].append(slot)

        for slot in watch.over(range(len(structure.scopes))):
            file(slot)
        mentioned = {id for scope in structure.scopes for id in scope}
        for id, slot in self.likelihood.items():
            # A variable that no factor mentions still counts its states in Z.
            if id in findings or id not in mentioned:
                file(slot)
        self.first = [slot for bucket in buckets for slot in bucket]
        self.products: dict[int, int] = {}
        for id, inputs in zip(watch.over(order), buckets, strict=False):
            scope = tuple(sorted({other for slot in inputs for other in self.scopes[slot]} - {id}))
            if id in remembered:
                self.products[id] = self.add(inputs, (*scope, id))
                inputs = [self.products[id]]
            file(self.add(inputs, scope, summed=id in summed))
        self.result = self.add(buckets[-1], query)
        self.total = self.add([self.result], ())
        self.answer = self.add([self.result], query, normalised=True)


def summary(
    model: Model, evidence: Evidence, query: Scope, semiring: Semiring, watch: Watch = UNWATCHED
) -> tuple[Computed, Computed, float]:
    """The model summed or maximised down to `query`: as it is, normalised, and ln of its total."""
    table_size((len(model.variable_by_id[id].states) for id in query), _("the joint"))
    observed = {id: state for id, state in hard_states(evidence).items() if id not in query}
    problem = problem_of(model).sliced(observed)
    others = problem.structure.sizes.keys() - query
    hidden_first = semiring.maximises and sums_hidden(model)
    summed = others - model.variable_by_id.keys() if hidden_first else set()
    steps = affordable_order(problem.structure, [summed, others - summed], watch)
    order = [step.variable for step in steps]
    plan = EliminationPlan(problem.structure, order, query, evidence, summed, watch=watch)
    program = Program(plan, watch=watch)

    def work(runner: Runner) -> tuple[Computed, Computed, float]:
        runner.run_all(batches(program, range(len(plan.steps))), watch)
        return runner.read(plan.result), runner.read(plan.answer), runner.log_of(plan.total)

    return problem.solve(program, semiring, evidence, work)


def joint(
    model: Model, evidence: Evidence, query: Scope, watch: Watch = UNWATCHED
) -> tuple[Factor, float]:
    """The distribution of these variables together, and ln Z."""
    _raw, answer, log_z = summary(
        without_barren(model, [*query, *evidence]), evidence, query, SUM_PRODUCT, watch
    )
    return Factor(
        DERIVED, tuple(model.variable_by_id[id] for id in query), Table(answer.entries)
    ), log_z


def marginals(model: Model, evidence: Evidence, watch: Watch = UNWATCHED) -> tuple[Floats, float]:
    """One run for each variable, which is what a junction tree saves."""
    ids = watch.over(model.variable_by_id)
    parts = [joint(model, evidence, (id,), watch)[0].kind.entries for id in ids]
    return np.concatenate([np.empty(0), *parts]), joint(model, evidence, (), watch)[1]


def most_probable(model: Model, evidence: Evidence, over: Scope | None, watch: Watch) -> Found:
    """The best states of `over`, or else of all, with the other variables summed out."""
    over = tuple(model.variable_by_id) if over is None else over
    model = without_barren(model, [*over, *evidence])
    if sums_hidden(model):
        return _with_hidden_sums(model, evidence, over, watch)
    observed = hard_states(evidence)
    problem = problem_of(model).sliced(observed)
    free = problem.structure.sizes.keys()
    # Hidden variables follow from the others, so when none of those is summed they need not be.
    summed = free - over if model.variable_by_id.keys() - over - observed.keys() else set()
    return _sum_then_maximise(problem, evidence, over, summed, watch)


def _sum_then_maximise(
    problem: Problem,
    evidence: Evidence,
    over: Collection[int],
    summed: Collection[int],
    watch: Watch,
) -> Found:
    maximised = problem.structure.sizes.keys() - summed
    order = [s.variable for s in affordable_order(problem.structure, [summed, maximised], watch)]
    plan = EliminationPlan(problem.structure, order, (), evidence, summed, maximised, watch)
    program = Program(plan, watch=watch)

    def work(runner: Runner) -> Found:
        runner.run_all(batches(program, range(len(plan.steps))), watch)
        chosen = _observed_among(over, evidence)
        for slot in watch.over(reversed(plan.products.values())):
            chosen |= runner.best_states(slot, chosen)
        return chosen, runner.log_of(plan.total)

    return problem.solve(program, MAX_PRODUCT, evidence, work)


def _with_hidden_sums(
    model: Model, evidence: Evidence, over: Collection[int], watch: Watch
) -> Found:
    """Summing first rebuilds a noisy-MAX's table, so fronts are tried where that is costly."""
    findings = with_hidden_findings(model, evidence)
    problem = problem_of(model).sliced(hard_states(findings))
    summed = problem.structure.sizes.keys() - over
    cost = total_entries(triangulate(problem.structure, [summed, None], watch))
    if cost > _CHEAP_ENTRIES:
        try:
            return next(iter(best_by_fronts(model, evidence, over, 1, watch)), ({}, -math.inf))
        except TooLarge:
            if cost > MAX_INFERENCE_BYTES // ENTRY_BYTES:
                raise
    return _sum_then_maximise(problem, findings, over, summed, watch)


def best_by_fronts(
    model: Model, evidence: Evidence, over: Collection[int], count: int, watch: Watch
) -> list[Found]:
    """The `count` best states of `over`, with the others and every hidden variable summed out."""
    findings = with_hidden_findings(model, evidence)
    problem = problem_of(model).sliced(hard_states(findings))
    order = [step.variable for step in affordable_order(problem.structure, watch=watch)]
    found = best_assignments(problem, findings, order, set(over), count, watch)
    return [(_observed_among(over, evidence) | states, log) for states, log in found]


def _observed_among(over: Collection[int], evidence: Evidence) -> dict[int, int]:
    observed = hard_states(evidence)
    return {id: observed[id] for id in over if id in observed}
