"""Belief propagation on the factor graph, as a query."""

from dataclasses import replace
from typing import NamedTuple

from pgmstudio.graphs.clusters import bethe_graph
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.i18n import _
from pgmstudio.inference.caching import WatchedCache
from pgmstudio.inference.engine.program import Program
from pgmstudio.inference.engine.runner import SUM_PRODUCT, Runner, Steps, batches
from pgmstudio.inference.loopy import LoopyOptions, iterate
from pgmstudio.inference.messages import LoopyPlan, TreePlan
from pgmstudio.inference.options import Options, read_options
from pgmstudio.inference.problem import problem_of
from pgmstudio.inference.results import Beliefs, Best
from pgmstudio.inference.traces.propagation import propagate
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.decomposition import traceable
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch


class _Compiled(NamedTuple):
    plan: TreePlan | LoopyPlan
    program: Program
    last_steps: list[Steps]


def _compile(structure: Structure, watch: Watch) -> _Compiled:
    graph = bethe_graph(structure)
    watch.check()
    plan: TreePlan | LoopyPlan
    if graph.is_forest:
        plan = TreePlan(structure, graph, watch=watch)
        plan.add_answers(watch)
    else:
        plan = LoopyPlan(structure, graph, watch)
    program = Program(plan, watch=watch)
    last = plan.read_all if isinstance(plan, LoopyPlan) else range(len(plan.steps))
    return _Compiled(plan, program, batches(program, last))


_compiled = WatchedCache(_compile, most=8)


def marginals(model: Model, evidence: Evidence, options: Options, watch: Watch) -> Beliefs:
    """Exact on a tree. With loops, `log_z` is the Bethe estimate."""
    chosen, problem = read_options(LoopyOptions, options), problem_of(model)
    plan, program, last_steps = _compiled(problem.structure, watch=watch)

    def work(runner: Runner) -> Beliefs:
        ending = iterate(plan, runner, chosen, watch) if isinstance(plan, LoopyPlan) else None
        runner.run_all(last_steps, watch)
        return Beliefs(
            model,
            runner.probabilities(plan.marginals[: len(model.variables)]),
            runner.log_of(plan.total),
            ending,
        )

    return problem.solve(program, SUM_PRODUCT, evidence, work)


def most_probable(
    model: Model, evidence: Evidence, over: Scope | None, options: Options, watch: Watch
) -> Best:
    """Max-product, then a traceback. With loops it may end on an assignment of weight 0."""
    chosen = read_options(LoopyOptions, options)
    if over is not None:
        raise ModelError(_("Belief propagation cannot find a marginal MAP."))
    model.require_finished()
    plain = traceable(model, maximises=True)
    graph = bethe_graph(Structure.of(plain))
    trace = propagate(plain, evidence, Arithmetic.MAX_PRODUCT, graph, (), chosen, watch)
    trace.finish(watch)
    best = trace.best
    assert best is not None
    return replace(best, assignment={name: best.assignment[name] for name in model.variables})
