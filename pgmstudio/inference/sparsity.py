"""A speed-up: leave out the entries that are zero whatever the evidence."""

import numpy as np

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference.calibration import CalibrationPlan
from pgmstudio.inference.indexing import Indices
from pgmstudio.inference.program import Program
from pgmstudio.inference.runner import MAX_PRODUCT, Runner, batches
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch


def possible_entries(
    plan: CalibrationPlan, program: Program, tables: Floats, watch: Watch
) -> dict[Scope, Indices]:
    """For each clique and sepset, the entries that some assignment of positive weight has.

    Maximising over tables of zeros and ones finds them exactly, since nothing can underflow.
    """
    runner = Runner(program, (tables > 0).astype(np.float64), MAX_PRODUCT)
    runner.observe({})
    runner.run_all(batches(program, range(len(plan.steps))), watch)
    calibrated = {plan.scopes[s]: s for s in [*plan.beliefs.values(), *plan.downward.values()]}
    return {
        scope: np.flatnonzero(runner.stored(slot) > 0).astype(np.uint32)
        for scope, slot in calibrated.items()
        if scope
    }
