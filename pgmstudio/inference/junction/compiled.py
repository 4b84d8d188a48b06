"""Calibrations ready to run, and the caches that let them outlive edits."""

import functools
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from pgmstudio.graphs.clusters import ClusterGraph, quickest_tree
from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.elimination import affordable_order
from pgmstudio.inference.engine.program import Program
from pgmstudio.inference.engine.runner import Group, Listed, batches
from pgmstudio.inference.junction.calibration import CalibrationPlan
from pgmstudio.inference.junction.pairing import PairwisePlan, centred, paired
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

# So small a joint is quicker as one clique than as a tree.
_ONE_CLIQUE_ENTRIES = 64
# With fewer entries than this to an operation, the time goes on starting the operations. The call
# from Python takes as long as some hundreds more of them.
_TUNING_PAYS_ABOVE = 50
_OPERATIONS_IN_A_CALL = 500
_TWO_THREADS_PAY_ABOVE = 2_000_000
LARGEST_KEPT_ARENA = 2**25

_Plan = TypeVar("_Plan", CalibrationPlan, PairwisePlan, covariant=True)


class Compiled(NamedTuple, Generic[_Plan]):
    """Both `collect` and `both_passes` begin by taking in the evidence."""

    plan: _Plan
    program: Program
    setup: Sequence[Group]
    collect: Sequence[Group]
    both_passes: Sequence[Group]
    cost: int

    @property
    def is_worth_tuning(self) -> bool:
        operations = len(self.program.ops) + _OPERATIONS_IN_A_CALL
        return self.plan.given > 1 and self.cost >= _TUNING_PAYS_ABOVE * operations


def _tree(structure: Structure, watch: Watch) -> ClusterGraph:
    ids = tuple(structure.sizes)
    if len(ids) <= 8 and structure.entries(ids) <= _ONE_CLIQUE_ENTRIES:
        return ClusterGraph((ids,), (), (0,) * len(structure.scopes), dict.fromkeys(ids, 0))
    return quickest_tree(structure, affordable_order(structure, watch=watch), watch)


def _dense(structure: Structure, watch: Watch) -> Compiled[CalibrationPlan]:
    plan = CalibrationPlan(structure, _tree(structure, watch), watch=watch)
    program = Program(plan, watch=watch)
    collect = [program.load_evidence, *plan.collect]
    both_passes = batches(program, [*collect, *plan.distribute])
    return Compiled(plan, program, (), batches(program, collect), both_passes, program.cost)


def tuned(
    dense: Compiled[CalibrationPlan], tables: Floats, watch: Watch
) -> Compiled[PairwisePlan] | None:
    """The tree in pairs, rearranged and with its zeros left out, unless its terms are too many."""
    from pgmstudio.inference.junction.rearranging import annealed
    from pgmstudio.inference.junction.sparsity import listed_terms

    structure = dense.plan.structure
    pairing = annealed(structure, paired(structure, dense.plan.tree), watch)
    plan = PairwisePlan(structure, centred(structure, pairing))
    terms = listed_terms(plan, tables, watch)
    if terms is None:
        return None
    program = Program(plan, terms, watch)
    cost = int(program.step_costs[plan.setup.stop :].sum())

    def listed(*parts: range) -> Listed:
        return Listed(*(batches(program, part) for part in parts))

    setup: list[Group] = [*batches(program, plan.start), listed(plan.setup)]
    collect: list[Group] = [*batches(program, [program.load_evidence])]
    both_passes, middle = collect.copy(), plan.across_root
    if cost > _TWO_THREADS_PAY_ABOVE:
        collect += [listed(*plan.inwards), listed(middle[:1])]
        both_passes += [listed(*plan.inwards), listed(middle), listed(*plan.outwards)]
    else:
        collect.append(listed(range(plan.setup.stop, middle.start + 1)))
        both_passes.append(listed(range(plan.setup.stop, plan.read_marginals.start)))
    both_passes += batches(program, plan.read_marginals)
    return Compiled(plan, program, setup, collect, both_passes, cost)


class _Planned:
    """A structure's dense calibration, or the reason that it has none."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._outcome: Compiled[CalibrationPlan] | str | None = None

    def dense(self, watch: Watch) -> Compiled[CalibrationPlan]:
        if self._outcome is None:
            try:
                self._outcome = _dense(self._structure, watch)
            except TooLarge as error:
                self._outcome = str(error)
        if isinstance(self._outcome, str):
            raise TooLarge(self._outcome)
        return self._outcome


class Tuning:
    """What is known about one structure with one pattern of zeros."""

    def __init__(self) -> None:
        self.asked = False
        self.tried = False
        self.tuned: Compiled[PairwisePlan] | None = None


planned = functools.lru_cache(maxsize=16)(_Planned)


@functools.lru_cache(maxsize=4)
def tuning(structure: Structure, zeros: bytes) -> Tuning:
    return Tuning()
