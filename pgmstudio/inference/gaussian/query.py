"""Queries of Gaussian models: exact on a clique tree, or by propagation on the factor graph."""

import contextlib
import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.clusters import bethe_graph, clique_tree
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.graphs.triangulation import EliminationGraph, Heuristic
from pgmstudio.i18n import _
from pgmstudio.inference.caching import WatchedCache
from pgmstudio.inference.gaussian import graph_checks
from pgmstudio.inference.gaussian.density import Contradiction, Gaussian
from pgmstudio.inference.gaussian.problem import Problem, check_width, problem_of
from pgmstudio.inference.gaussian.rows import VARIANCE
from pgmstudio.inference.gaussian.runner import GaussianProgram, GaussianRunner
from pgmstudio.inference.loopy import LoopyOptions, Round, iterate
from pgmstudio.inference.messages import LoopyPlan, TreePlan
from pgmstudio.inference.options import Options, read_options
from pgmstudio.inference.results import Answer, Convergence
from pgmstudio.model.errors import Error, ImpossibleEvidence, ModelError, NeedsDiscrete, TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.spelling import some
from pgmstudio.model.watch import UNWATCHED, Watch

METHODS = ("junction-tree", "elimination", "belief-propagation")
_MOST_SUSPECTS = 40
_MOST_SEARCHED = 2000


class GaussianBeliefs(Answer, Mapping[str, Gaussian]):
    """Each variable's marginal. `log_z` is ln of the density of all that was observed.

    It is infinite if some direction stays flat. With loops it is the Bethe estimate.
    """

    convergence: Convergence | None

    def __init__(
        self,
        model: Model,
        read: Callable[[int], Gaussian],
        log_z: float,
        convergence: Convergence | None = None,
    ) -> None:
        self._variables, self._read = model.variables, functools.cache(read)
        self.log_z, self.convergence = log_z, convergence

    def __getitem__(self, name: str) -> Gaussian:
        return self._read(self._variables[name].id)

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables)

    def __len__(self) -> int:
        return len(self._variables)

    def __repr__(self) -> str:
        return f"GaussianBeliefs({dict(self)}, log_z={self.log_z}, exact={self.exact})"


class _Compiled(NamedTuple):
    plan: TreePlan | LoopyPlan
    program: GaussianProgram
    marginals: dict[int, int]


def _clique_plan(problem: Problem, watch: Watch, together: Scope = ()) -> TreePlan:
    """Minimum degree, as for a sparse Cholesky factor. One clique holds all of `together`."""
    check_width(sum(problem.dimensions[id] for id in together))
    structure, steps = problem.structure, []
    joined = Structure(structure.sizes, [*structure.scopes, together])
    for step in EliminationGraph(joined).greedy(Heuristic.MIN_NEIGHBOURS, watch=watch):
        watch.check()
        check_width(sum(problem.dimensions[id] for id in (step.variable, *step.neighbours)))
        steps.append(step)
    plan = TreePlan(structure, clique_tree(structure, steps, watch=watch), watch=watch)
    plan.add_total()
    return plan


def _add_marginals(plan: TreePlan, slot: int, ids: Sequence[int]) -> dict[int, int]:
    """By halves, so that all of a clique's marginals cost little more than one."""
    slot = plan.add([slot], tuple(ids), normalised=True)
    if len(ids) == 1:
        return {ids[0]: slot}
    middle = len(ids) // 2
    return _add_marginals(plan, slot, ids[:middle]) | _add_marginals(plan, slot, ids[middle:])


def _compile(model: Model, propagates: bool, watch: Watch) -> _Compiled:
    problem = problem_of(model)
    plan: TreePlan | LoopyPlan
    if propagates:
        graph = bethe_graph(problem.structure)
        plan = (TreePlan if graph.is_forest else LoopyPlan)(problem.structure, graph, watch=watch)
        if isinstance(plan, TreePlan):
            plan.add_answers(watch=watch)
        slots = dict(zip(problem.dimensions, plan.marginals, strict=True))
    else:
        plan, slots, residents = _clique_plan(problem, watch), {}, defaultdict(list)
        for id in model.variable_by_id:
            residents[plan.graph.variable_homes[id]].append(id)
        for clique, ids in watch.over(residents.items()):
            slots |= _add_marginals(plan, plan.belief(clique), ids)
    watch.check()
    return _Compiled(plan, GaussianProgram(problem, plan, plan.graph.scopes), slots)


_compiled = WatchedCache(_compile, 6)


def run_loops(
    plan: LoopyPlan,
    runner: GaussianRunner,
    options: LoopyOptions,
    watch: Watch,
    after_round: Callable[[Round, float], None] | None = None,
) -> Convergence:
    """Iterate, then read the beliefs.

    A fixed point has the right means only if every belief on or between loops is a distribution.
    A flat one hides what the loop says as a whole: y = x and z = x − y give no message z = 0.
    """
    ending = iterate(plan, runner, options, watch, after_round)
    runner.run_all(plan.read_all, watch)
    if ending.converged and (flat := runner.flat_among(plan.marginals)):
        import networkx as nx

        if not flat.isdisjoint(nx.k_core(nx.Graph(plan.arcs), 2)):
            return ending._replace(converged=False, stalled=True)
    return ending


def _answer(
    model: Model, evidence: Evidence, loopy: LoopyOptions | None, watch: Watch
) -> GaussianBeliefs:
    plan, program, slots = _compiled(model, loopy is not None, watch=watch)
    runner, ending = GaussianRunner(program, evidence), None
    if loopy and isinstance(plan, LoopyPlan):
        ending = run_loops(plan, runner, loopy, watch)
    else:
        runner.run_all(range(len(plan.steps)), watch)
        asked = np.fromiter(slots.values(), np.int64)
        graph_checks.Checks(program, evidence, runner, asked).run(watch.part())
    log_z = runner.log_of(plan.total) + program.problem.log_constant
    return GaussianBeliefs(
        model, lambda id: runner.read(slots[id]), math.inf if math.isnan(log_z) else log_z, ending
    )


def marginals(
    model: Model,
    evidence: Evidence,
    method: str = METHODS[0],
    options: Options = MappingProxyType({}),
    watch: Watch = UNWATCHED,
) -> GaussianBeliefs:
    if method not in METHODS:
        message = _("“{method}” needs discrete variables. For a Gaussian model use {names}.")
        raise NeedsDiscrete(message.format(method=method, names=", ".join(METHODS)))
    loopy = read_options(LoopyOptions, options)
    try:
        return _answer(model, evidence, loopy if method == "belief-propagation" else None, watch)
    except Contradiction:
        raise contradicted(model, evidence, watch) from None


def joint(model: Model, evidence: Evidence, ids: Scope, watch: Watch = UNWATCHED) -> Gaussian:
    """The exact distribution of these variables' components, one variable after another."""
    if not ids:
        raise ModelError(_("Name at least one variable."))
    problem = problem_of(model)
    plan = _clique_plan(problem, watch, ids)
    clique = next(c for c, scope in enumerate(plan.graph.scopes) if set(ids) <= set(scope))
    slot = plan.add([plan.belief(clique)], ids)
    program = GaussianProgram(problem, plan, plan.graph.scopes)
    runner = GaussianRunner(program, evidence)
    try:
        runner.run_all(range(len(plan.steps)), watch)
    except Contradiction:
        raise contradicted(model, evidence, watch) from None
    checks = graph_checks.Checks(program, evidence, runner, np.array([slot]))
    if checks.needed or (checks.has_faint_messages and not model.directed):
        marginals(model, evidence, watch=watch.part())  # The harm may show only in other variables.
        checks.run(watch.part())
    return runner.read(slot)


def _contradict(model: Model, evidence: Evidence, watch: Watch) -> bool:
    plan, program, _slots = _compiled(model, False, watch=watch)
    try:
        GaussianRunner(program, evidence).run_all(range(len(plan.steps)), watch)
    except Contradiction:
        return True
    return False


def _without(model: Model, ids: Sequence[int]) -> Model:
    return model.changed(factors=[factor for factor in model.factors if factor.id not in ids])


def contradicted(model: Model, evidence: Evidence, watch: Watch) -> Error:
    """What to raise when exact equations have disagreed, which rounding alone may have done."""
    with contextlib.suppress(TooLarge):  # Propagation takes models that no clique tree can.
        _plan, program, slots = _compiled(model, False, watch=watch)
        if not graph_checks.truly_at_odds(program, evidence, slots, watch):
            return graph_checks.swamped()
    return _impossible(model, evidence, watch)


def _impossible(model: Model, evidence: Evidence, watch: Watch) -> ImpossibleEvidence:
    """If there are few enough findings and exact nodes, it names a set that cannot all hold."""
    rows = problem_of(model, split=False).rows if len(model.factors) < _MOST_SEARCHED else ()
    fixing = [
        factor.id
        for factor, own in zip(model.factors, rows, strict=False)
        if len(factor.ids) == 1 and not own[:, VARIANCE].all()
    ]
    suspects = [*evidence, *fixing]
    if not rows or not suspects or len(suspects) > _MOST_SUSPECTS:
        return ImpossibleEvidence(_("The exact observations contradict each other or the model."))
    cleared: list[int] = []
    for suspect in suspects:
        rest = {id: found for id, found in evidence.items() if id not in (*cleared, suspect)}
        if _contradict(_without(model, [*cleared, suspect]), rest, watch):
            cleared.append(suspect)
    variables = [model.variable_by_id[id] for id in evidence if id not in cleared]
    named = [evidence[variable.id].describe(variable) for variable in variables]
    named += [model.factor_by_id[id].title for id in fixing if id not in cleared]
    message = _("These exact values cannot all hold in this model: {names}.")
    if len(named) < 2:
        message = (
            _("This model rules out {names}.") if named else _("The model contradicts itself.")
        )
    return ImpossibleEvidence(message.format(names=some(named)), [v.name for v in variables])
