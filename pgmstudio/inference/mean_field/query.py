"""Mean field as a query: its options, its starts, and the optima that they lead to."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints
from pgmstudio.inference.loopy import LoopyOptions
from pgmstudio.inference.mean_field.ascent import Ascent
from pgmstudio.inference.mean_field.starts import begin
from pgmstudio.inference.options import Options, read_options, require_seed, require_whole
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.results import Beliefs, Convergence
from pgmstudio.inference.sampling.support import OutOfBudget
from pgmstudio.model.decomposition import traceable
from pgmstudio.model.errors import ModelError
from pgmstudio.model.evidence import Evidence, Observation, read_evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

MAX_STARTS = 10_000
_SAME_OPTIMUM = 1e-3


def _are_names(names: object) -> bool:
    return isinstance(names, list | tuple | set | frozenset) and all(
        isinstance(name, str) for name in names
    )


@dataclass(frozen=True)
class MeanFieldOptions:
    """`start` is "uniform", "random", or states and weights by name. `order` names who goes first.

    With several `starts` the others are random, and the one that ends highest is kept.
    """

    groups: Sequence[Iterable[str]] = ()
    start: str | Mapping[str, Observation] = "uniform"
    seed: int = 0
    starts: int = 1
    order: Sequence[str] = ()
    tolerance: float = 1e-8
    rounds: int = 1000

    def __post_init__(self) -> None:
        LoopyOptions(tolerance=self.tolerance, rounds=self.rounds)
        if not (isinstance(self.groups, list | tuple) and all(map(_are_names, self.groups))):
            raise ModelError(_("Groups are lists of names, such as [['A', 'B'], ['C', 'D']]."))
        if not _are_names(self.order):
            raise ModelError(_("The order is a list of names."))
        if not isinstance(self.start, Mapping) and str(self.start) not in ("uniform", "random"):
            raise ModelError(_("The start is uniform, random, or states and weights by name."))
        require_seed(self.seed, optional=False)
        require_whole("starts", self.starts, 1, MAX_STARTS)

    def each_start(self) -> list["MeanFieldOptions"]:
        first = replace(self, starts=1)
        seeds = range(self.seed + 1, self.seed + self.starts)
        return [first, *(replace(first, start="random", seed=seed) for seed in seeds)]


class Optimum(NamedTuple):
    """`starts` all led here; `bound`, `marginals` and `convergence` are those of the first."""

    bound: float
    marginals: Floats
    convergence: Convergence
    starts: list[MeanFieldOptions]


class Climb:
    """One question, ready to be started. `order` has the groups that a round updates."""

    def __init__(
        self, model: Model, evidence: Evidence, options: MeanFieldOptions, watch: Watch = UNWATCHED
    ) -> None:
        groups = [tuple(sorted(model.variable(n).id for n in names)) for names in options.groups]
        self.ascent = Ascent(model, [group for group in groups if group], watch)
        first = [model.variable(name).id for name in options.order]
        self._ids = [*first, *self.ascent.model.variable_by_id]
        self.observe(evidence)

    def observe(self, evidence: Evidence) -> None:
        """Replace the findings, as for the next row of some data. A `start` must follow."""
        self.ascent.observe(evidence)
        group_of, observed = self.ascent.layout.group_of, hard_states(evidence)
        free = dict.fromkeys(group_of[id] for id in self._ids if id not in observed)
        self.order: Ints = np.fromiter(free, np.int64, len(free))

    def start(self, options: MeanFieldOptions, watch: Watch) -> bool:
        """False if zeros forced a start from one possible assignment instead."""
        if isinstance(options.start, Mapping):
            return begin(self.ascent, read_evidence(self.ascent.model, options.start), None, watch)
        return begin(self.ascent, {}, options.seed if options.start == "random" else None, watch)

    def optima(self, options: MeanFieldOptions, watch: Watch) -> list[Optimum]:
        """Where the starts end, highest first. They stop early if another is too hard to find."""
        ascent, found = self.ascent, list[Optimum]()
        for each in options.each_start():
            try:
                self.start(each, watch)
            except OutOfBudget:
                if not found:
                    raise
                break
            ending = ascent.run(self.order, each.rounds, each.tolerance, watch)
            reached = Optimum(ascent.bound(), ascent.marginals, ending, [])
            same = next((other for other in found if _alike(other, reached)), reached)
            if same is reached:
                found.append(reached)
            same.starts.append(each)
        return sorted(found, key=lambda optimum: -round(optimum.bound, 9))


def _alike(one: Optimum, other: Optimum) -> bool:
    return math.isclose(one.bound, other.bound, rel_tol=1e-9, abs_tol=1e-6) and np.allclose(
        one.marginals, other.marginals, rtol=0, atol=_SAME_OPTIMUM
    )


def marginals(model: Model, evidence: Evidence, options: Options, watch: Watch) -> Beliefs:
    chosen = read_options(MeanFieldOptions, options)
    climb = Climb(traceable(model, maximises=False), evidence, chosen, watch)
    best = climb.optima(chosen, watch)[0]
    own_states = sum(len(variable.states) for variable in model.variables.values())
    return Beliefs(model, best.marginals[:own_states], best.bound, best.convergence, is_bound=True)
