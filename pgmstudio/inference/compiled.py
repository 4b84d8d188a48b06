"""Calibrations ready to run, and the caches that let them outlive edits."""

import functools

from pgmstudio.graphs.clusters import clique_tree, in_elimination_order, with_hubs
from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.calibration import CalibrationPlan
from pgmstudio.inference.elimination import affordable_order
from pgmstudio.inference.program import Program, Terms
from pgmstudio.inference.pairing import PairwisePlan, paired
from pgmstudio.inference.runner import (
    batches,
)
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_SPARSE_PAYS_BELOW = 0.75
# With fewer entries than this to an operation, the time goes on starting the operations.
_TUNING_PAYS_ABOVE = 50
LARGEST_KEPT_ARENA = 2**25
_LARGEST_FOLDED_ARENA = 2**21


class Compiled:
    """A calibration ready to run."""

    def __init__(
        self, plan: CalibrationPlan, watch: Watch, terms: dict[int, Terms] | None = None
    ) -> None:
        self.plan = plan
        self.program = Program(plan, terms, watch)
        self.setup = batches(self.program, plan.setup)
        self.collect = batches(self.program, [self.program.load_evidence, *plan.collect])
        self.both_passes = batches(
            self.program, [self.program.load_evidence, *plan.collect, *plan.distribute]
        )
        self.cost = int(self.program.step_costs[plan.setup.stop :].sum())


def _compile(structure: Structure, watch: Watch) -> Compiled:
    steps = affordable_order(structure, watch=watch)
    tree = with_hubs(structure, in_elimination_order(clique_tree(structure, steps), steps))
    return Compiled(CalibrationPlan(structure, tree), watch)


def for_reuse(dense: Compiled, tables: Floats, watch: Watch) -> Compiled:
    """The same tree with its tables multiplied out ahead and its zeros left out, if that pays."""
    if dense.cost < _TUNING_PAYS_ABOVE * len(dense.program.ops):
        return dense
    structure = dense.plan.structure
    from pgmstudio.inference.annealing import annealed
    from pgmstudio.inference.sparsity import listed_terms
    pairing = annealed(structure, paired(structure, dense.plan.tree), watch)
    plan = PairwisePlan(structure, pairing)
    terms = listed_terms(plan, tables, watch)
    return Compiled(plan, watch, terms) if terms else dense


class _Planned:
    """A structure's dense calibration, or the reason that it has none."""

    def __init__(self, structure: Structure) -> None:
        self._structure = structure
        self._outcome: Compiled | str | None = None

    def dense(self, watch: Watch) -> Compiled:
        if self._outcome is None:
            try:
                self._outcome = _compile(self._structure, watch)
            except TooLarge as error:
                self._outcome = str(error)
        if isinstance(self._outcome, str):
            raise TooLarge(self._outcome)
        return self._outcome


class Tuning:
    """What is known about one structure with one pattern of zeros."""

    def __init__(self) -> None:
        self.spent = 0
        self.tuned: Compiled | None = None


planned = functools.lru_cache(maxsize=16)(_Planned)


@functools.lru_cache(maxsize=4)
def tuning(structure: Structure, zeros: bytes) -> Tuning:
    return Tuning()
