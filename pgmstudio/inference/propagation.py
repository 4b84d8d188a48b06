"""Belief propagation on the factor graph, as a query."""

import functools
from typing import NamedTuple

from pgmstudio.graphs.clusters import bethe_graph
from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.engine.program import Program
from pgmstudio.inference.engine.runner import SUM_PRODUCT, Runner, Steps, batches
from pgmstudio.inference.loopy import LoopyOptions, iterate
from pgmstudio.inference.messages import LoopyPlan, TreePlan
from pgmstudio.inference.problem import problem_of
from pgmstudio.inference.results import Beliefs
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.watch import Watch


class _Compiled(NamedTuple):
    plan: TreePlan | LoopyPlan
    program: Program
    last_steps: list[Steps]


@functools.lru_cache(maxsize=8)
def _compile(structure: Structure) -> _Compiled:
    graph = bethe_graph(structure)
    plan = TreePlan(structure, graph) if graph.is_forest else LoopyPlan(structure, graph)
    if isinstance(plan, TreePlan):
        plan.add_answers()
    program = Program(plan)
    last = plan.read_all if isinstance(plan, LoopyPlan) else range(len(plan.steps))
    return _Compiled(plan, program, batches(program, last))


def marginals(model: Model, evidence: Evidence, options: LoopyOptions, watch: Watch) -> Beliefs:
    """Exact on a tree. With loops, `log_z` is the Bethe estimate."""
    problem = problem_of(model)
    plan, program, last_steps = _compile(problem.structure)

    def work(runner: Runner) -> Beliefs:
        ending = iterate(plan, runner, options, watch) if isinstance(plan, LoopyPlan) else None
        runner.run_all(last_steps, watch)
        return Beliefs(
            model,
            runner.probabilities(plan.marginals[: len(model.variables)]),
            runner.log_of(plan.total),
            ending,
        )

    return problem.solve(program, SUM_PRODUCT, evidence, work)
