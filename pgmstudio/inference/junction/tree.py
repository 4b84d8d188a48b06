"""The default engine: exact calibration of a junction tree, made faster as it is reused.

A first query runs on dense tables. For later ones the tree is tuned: rearranged, and without the
entries that are always zero. Where even that leaves a query costly, a tree is also planned for the
evidence, with the observed variables sliced out.
"""

import contextlib
import functools
import itertools
from collections.abc import Mapping

import numpy as np

from pgmstudio.inference.junction.calibrator import Calibrator, Workspace
from pgmstudio.inference.junction.compiled import LARGEST_KEPT_ARENA, Tuning, planned, tuned, tuning
from pgmstudio.inference.problem import hard_states, problem_of
from pgmstudio.inference.results import Found
from pgmstudio.model.decomposition import require_no_hidden_sum
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import Watch

# Planning for one variable takes about as long as the kernel takes to visit this many entries.
_PLANNING_COST = 200_000
_AFFORDABLE_COST = 300_000_000


class JunctionTree:
    """Answers queries on one model, each by the calibration that suits it. Threads may share it."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._problem = problem = problem_of(model)
        self._planned = planned(problem.structure)
        self._worth_slicing = 3 * _PLANNING_COST * len(model.variables)
        sizes = problem.structure.sizes.values()
        self._own_states = sum(itertools.islice(sizes, len(model.variables)))
        self._hides_nothing = len(sizes) == len(model.variables)
        self._workspace = Workspace()
        """For the dense tree and its slices. The tuned one has its own, as a ranking uses both."""
        self._dense: Calibrator | None = None
        self._tuned: Calibrator | None = None
        self._settled: Calibrator | None = None
        """The one that suits every sum, once there is nothing left to choose."""

    def marginals(self, evidence: Evidence, watch: Watch) -> tuple[Floats, float]:
        """Every variable's marginal, one after another, and ln Z."""
        if self._settled:
            return self._settled.marginals(evidence, watch)
        self._tune_if_due(watch)
        calibrator = self._settled or self._choose(evidence, watch)
        flat, log_z = calibrator.marginals(evidence, watch)
        if not self._settled:
            self._tuning.asked = True
        return self._with_observed(flat, calibrator, evidence), log_z

    def max_marginals(self, evidence: Evidence, watch: Watch) -> Floats:
        """For each state of each variable, ln of its best weight, less a constant per variable."""
        require_no_hidden_sum(self._model)
        calibrator = self._choose(evidence, watch)
        logs = calibrator.max_marginals(evidence, watch)
        possible = self._with_observed(np.ones(len(logs)), calibrator, evidence) > 0
        return np.where(possible, self._with_observed(logs, calibrator, evidence), -np.inf)

    def log_z(self, evidence: Evidence, watch: Watch) -> float:
        return self._choose(evidence, watch).log_z(evidence, watch)

    def most_probable(self, evidence: Evidence, watch: Watch) -> Found:
        """The best state of every variable, and ln of their weight.

        Dense tables are always used, so the winner of a tie does not depend on earlier queries.
        """
        require_no_hidden_sum(self._model)
        return self._choose(evidence, watch, dense=True).most_probable(evidence, watch)

    def is_affordable(self, evidence: Evidence, watch: Watch) -> bool:
        """Whether an exact answer takes well under a second."""
        try:
            return self._choose(evidence, watch).compiled.cost <= _AFFORDABLE_COST
        except TooLarge:
            return False

    def tune(self, watch: Watch) -> None:
        """Do now what later queries would come to; for idle time."""
        with contextlib.suppress(TooLarge):
            if self._planned.dense(watch).program.arena_size <= LARGEST_KEPT_ARENA:
                self._tune_if_due(watch)

    def _dense_calibrator(self, watch: Watch) -> Calibrator:
        if self._dense is None:
            self._dense = Calibrator(self._problem, self._planned.dense(watch), self._workspace)
        return self._dense

    @functools.cached_property
    def _tuning(self) -> Tuning:
        return tuning(self._problem.structure, np.packbits(self._problem.tables > 0).tobytes())

    def _tune_if_due(self, watch: Watch) -> None:
        """From the second query on, also of an earlier model with the same zeros."""
        if self._tuned:
            return
        with contextlib.suppress(TooLarge):
            best = self._dense_calibrator(watch)
            if best.compiled.is_worth_tuning:
                known = self._tuning
                if not known.asked:
                    return
                if not known.tried:
                    known.tuned = tuned(best.compiled, self._problem.tables, watch)
                    known.tried = True
                if known.tuned:
                    best = Calibrator(self._problem, known.tuned, Workspace())
            self._tuned = best
            if best.compiled.cost <= self._worth_slicing and self._hides_nothing:
                self._settled = best

    def _choose(self, evidence: Evidence, watch: Watch, dense: bool = False) -> Calibrator:
        observed = hard_states(evidence)
        try:
            general = self._tuned if self._tuned and not dense else self._dense_calibrator(watch)
        except TooLarge:
            if not observed:
                raise
            return self._sliced(observed, watch)
        if observed and general.compiled.cost > self._worth_slicing:
            with contextlib.suppress(TooLarge):
                return min(
                    general, self._sliced(observed, watch), key=lambda each: each.compiled.cost
                )
        return general

    def _sliced(self, observed: Mapping[int, int], watch: Watch) -> Calibrator:
        problem = self._problem.sliced(observed)
        return Calibrator(problem, planned(problem.structure).dense(watch), self._workspace)

    def _with_observed(self, flat: Floats, calibrator: Calibrator, evidence: Evidence) -> Floats:
        """Put back the variables that were sliced out, and leave out the hidden ones."""
        if calibrator.problem is self._problem:
            return flat[: self._own_states]
        sizes, solved = self._problem.structure.sizes, calibrator.problem.structure.sizes
        computed = np.repeat([id in solved for id in sizes], list(sizes.values()))
        whole = np.empty(len(computed))
        whole[computed] = flat
        whole[~computed] = [w for id in sizes if id not in solved for w in evidence[id].weights]
        return whole[: self._own_states]


junction_tree = functools.lru_cache(maxsize=3)(JunctionTree)
