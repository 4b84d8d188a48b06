"""A model as the engine sees it: a structure and one array of numbers."""

import functools
import math
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple, TypeVar

import numpy as np

from pgmstudio.graphs.separation import ancestors
from pgmstudio.graphs.structure import Structure
from pgmstudio.inference.engine.program import Program
from pgmstudio.inference.engine.runner import Runner, Semiring, without_underflow
from pgmstudio.model.decomposition import decomposed
from pgmstudio.model.evidence import Evidence, Finding
from pgmstudio.model.limits import check_model_size
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import giving_way

_Result = TypeVar("_Result")


class Problem(NamedTuple):
    structure: Structure
    tables: Floats

    def solve(
        self,
        program: Program,
        semiring: Semiring,
        evidence: Evidence,
        work: Callable[[Runner], _Result],
    ) -> _Result:
        """Do `work` on a fresh runner, and again in logarithms if it underflows."""
        return without_underflow(lambda used: work(self.runner(program, used, evidence)), semiring)

    def runner(self, program: Program, semiring: Semiring, evidence: Evidence) -> Runner:
        runner = Runner(program, self.tables, semiring)
        runner.observe(evidence)
        return runner

    def sliced(self, observed: Mapping[int, int]) -> "Problem":
        """The problem over the other variables: the entries that agree with `observed`."""
        sizes = self.structure.sizes
        parts, at = [np.empty(0)], 0
        for scope in self.structure.scopes:
            table = self.tables[at : at + self.structure.entries(scope)]
            at += len(table)
            for axis, id in enumerate(scope):
                if id in observed:
                    after = math.prod([sizes[later] for later in scope[axis + 1 :]])
                    table = table.reshape(-1, sizes[id], after)[:, observed[id]]
            parts.append(table.ravel())
        return Problem(self.structure.without(observed), np.concatenate(parts))


@functools.lru_cache(maxsize=8)
def problem_of(model: Model) -> Problem:
    """Hidden variables of decomposed rules come after the model's own."""
    model.require_finished()
    model = decomposed(model)
    check_model_size(0, sum(factor.size for factor in model.factors))
    tables = [factor.kind.entries for factor in giving_way(model.factors)]
    return Problem(Structure.of(model), np.concatenate([np.empty(0), *tables]))


def hard_states(evidence: Evidence) -> dict[int, int]:
    return {id: finding.state for id, finding in evidence.items() if finding.state is not None}


def with_hidden_findings(model: Model, evidence: Evidence) -> Evidence:
    """Also rule out the hidden states that the findings do: an absent effect had no cause."""
    findings = dict(evidence)
    # Pieces form chains that end at the child, so one pass backwards carries its finding along.
    for piece in reversed(decomposed(model).factors):
        if piece.id in model.factor_by_id:
            continue
        possible = np.argwhere(piece.values)
        for axis, id in enumerate(piece.ids):
            if id in findings:
                possible = possible[np.array(findings[id].weights)[possible[:, axis]] > 0]
        for axis, id in enumerate(piece.ids):
            if id not in model.variable_by_id:
                allowed = np.bincount(possible[:, axis], minlength=piece.shape[axis]) > 0
                state = int(allowed.argmax()) if allowed.sum() == 1 else None
                findings[id] = Finding(tuple(allowed.astype(float).tolist()), state)
    return findings


def without_barren(model: Model, wanted: Collection[int]) -> Model:
    """Drop variables that sum to 1 whatever the `wanted` ones are. Not for maximising."""
    if not model.directed:
        return model
    model.require_finished()
    kept = ancestors(model, wanted)
    return model.changed(
        [variable for id, variable in model.variable_by_id.items() if id in kept],
        [factor for factor in model.factors if factor.ids[-1] in kept],
    )
