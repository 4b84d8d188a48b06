"""One calibration for many rows of data at once: the row is one more variable, in every clique.

It comes last in each scope, so the kernel's innermost loops run along the rows.
"""

from collections.abc import Sequence

import numpy as np

from pgmstudio.graphs.clusters import ClusterGraph, Link
from pgmstudio.graphs.structure import Scope, Structure
from pgmstudio.inference.engine.program import Program
from pgmstudio.inference.engine.runner import Runner, Semiring, batches, without_underflow
from pgmstudio.inference.junction.calibration import CalibrationPlan
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

_ROW = -(2**62)


def _with_rows(tree: ClusterGraph, tables: int, findings: Sequence[int]) -> ClusterGraph:
    """A last cluster, of the row alone, joins the tree's parts."""
    root, (order, parent) = len(tree.scopes), tree.rooted()
    links = [Link(a, b, (*sepset, _ROW)) for a, b, sepset in tree.links]
    links += [Link(root, cluster, (_ROW,)) for cluster in order if cluster not in parent]
    homes = (*tree.factor_homes[:tables], *(tree.variable_homes[id] for id in findings), None)
    return ClusterGraph(tuple((*s, _ROW) for s in (*tree.scopes, ())), tuple(links), homes, {})


class BatchedCalibration:
    """The first `shared` tables are the same in every row, and the others have a last axis of rows.

    So have the likelihoods of the variables in `findings`, which follow them.
    """

    def __init__(
        self,
        structure: Structure,
        tree: ClusterGraph,
        shared: int,
        findings: Scope,
        width: int,
        watch: Watch,
    ) -> None:
        own = [s if n < shared else (*s, _ROW) for n, s in enumerate(structure.scopes)]
        scopes = [*own, *((id, _ROW) for id in findings), (_ROW,)]
        tree, root = _with_rows(tree, len(own), findings), len(tree.scopes)
        with_rows = Structure(structure.sizes | {_ROW: width}, scopes)
        plan = CalibrationPlan(with_rows, tree, [root], watch=watch)
        distribute = plan.distribute[: -len(plan.marginals)]
        first, self._totals = len(plan.steps), plan.collected[root]
        # With the rows' weights in place of their probabilities, beliefs become expected counts.
        plan.add([len(scopes) - 1], (_ROW,), into=self._totals)
        self._counts = range(len(plan.scopes), len(plan.scopes) + len(own))
        for scope, home in zip(own, tree.factor_homes, strict=False):
            plan.add([plan.beliefs[home or 0]], scope, normalised=True)
        self._program = Program(plan, watch=watch)
        self._collect = batches(self._program, plan.collect)
        self._distribute = batches(
            self._program, [first, *distribute, *range(first + 1, len(plan.steps))]
        )

    def run(self, tables: Floats, weights: Floats, watch: Watch) -> tuple[Floats, Floats]:
        """ln of each row's weight, and each table's posteriors times the `weights` of the rows."""

        def work(semiring: Semiring) -> tuple[Floats, Floats]:
            runner = Runner(self._program, np.concatenate([tables, weights]), semiring)
            runner.run_all(self._collect, watch)
            logs = runner.read(self._totals).logs
            runner.run_all(self._distribute, watch)
            return logs, weights.sum() * runner.probabilities(self._counts)

        return without_underflow(work)
