"""A plan lowered to the kernel's operations, with a place in the arena for every table."""

import itertools
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.graphs.structure import Scope
from pgmstudio.i18n import _
from pgmstudio.inference.arrays import in_parts
from pgmstudio.inference.engine.operations import (
    DIVIDE,
    GATHER,
    LOAD,
    MULTIPLY,
    NORMALISE,
    OPERATION,
    SCATTER_FIRST,
    SCATTER_SECOND,
    SUM,
    SUMMARISE,
    UPDATE,
)
from pgmstudio.inference.engine.plan import Answer, Plan, Send, Step, Update
from pgmstudio.model import limits
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.watch import UNWATCHED, Watch

_NAMED = 4
"""The fields of an operation that lowering gives: its code and three slots."""
_STARTING_COST = 10
_SCATTERS = (SCATTER_FIRST, SCATTER_SECOND)


class Terms(NamedTuple):
    """Those of a message that keeps only some entries, in the form that operations read."""

    ends: NDArray[np.uint32]
    pairs: NDArray[np.uint32]
    total: int
    shift: int


def require_memory(entries: int, at_least: bool = False) -> None:
    if entries * limits.ENTRY_BYTES > limits.MAX_INFERENCE_BYTES:
        size = limits.format_bytes(entries * limits.ENTRY_BYTES)
        raise TooLarge(
            _(
                "An exact answer would need {size} of tables ({entries} numbers); the limit is "
                "{limit}. Observe more variables, or use an approximate method: "
                "belief-propagation, gibbs or mean-field, or for a MAP, annealing, icm or genetic."
            ).format(
                size=_("over {size}").format(size=size) if at_least else size,
                entries=f"{Decimal(entries):.2g}",
                limit=limits.format_bytes(limits.MAX_INFERENCE_BYTES),
            )
        )


def domain_of(plan: Plan, step: Step) -> Scope:
    """The variables of a step's product: its largest input's first, then the rest."""
    scopes = [plan.scopes[slot] for slot in step.inputs]
    ordered = [max(scopes, key=len, default=()), *scopes, plan.scopes[step.output]]
    return tuple(dict.fromkeys([id for scope in ordered for id in scope]))


class Program:
    """`terms` has those of each `Send`, by its output.

    Step numbers are the plan's, followed by two that take in the tables and the evidence.
    """

    def __init__(
        self, plan: Plan, terms: Mapping[int, Terms] | None = None, watch: Watch = UNWATCHED
    ) -> None:
        self.plan = plan
        self._scopes = [*plan.scopes, ()]
        self.ones = len(plan.scopes)
        self._ops: list[int] = []
        self._scratch: dict[Scope, int] = {}
        self._normalised: list[int] = []
        starts = [0]
        for step in plan.steps:
            if isinstance(step, Step):
                self._lower(step)
            elif isinstance(step, Update):
                self._ops += (UPDATE, step.output, 0, step.proposal)
                self._normalised.append(step.output)
            else:
                code = GATHER if isinstance(step, Send) else _SCATTERS[step.side]
                self._ops += (code, step.output, *step.inputs)
            starts.append(len(self._ops))
            if not len(starts) % 256:
                watch.check()
        tables = len(plan.structure.scopes)
        for slots in ([*range(tables), self.ones], range(tables, plan.given)):
            for slot in slots:
                self._ops += (LOAD, slot, 0, 0)
            starts.append(len(self._ops))
        self.load_tables, self.load_evidence = len(plan.steps), len(plan.steps) + 1
        self.starts = np.array(starts, np.int64) // _NAMED
        self._place_tables(terms or {}, watch)
        self._place_maps(terms or {}, watch)
        visits = self.ops["rows"].astype(np.int64) * self.ops["width"] * self.ops["run"]
        work = np.concatenate([[0], (visits + _STARTING_COST).cumsum()])[self.starts]
        self.step_costs = work[1:] - work[:-1]
        """Entries that each step visits."""
        self.cost = work.item(-1)
        del self._ops

    def _lower(self, step: Step) -> None:
        inputs, out, divisor, normalised, summed = step
        scopes, ops = self._scopes, self._ops
        variables = set(scopes[out])
        for slot in inputs:
            variables.update(scopes[slot])
        if len(inputs) == 1 and len(variables) == len(scopes[inputs[0]]):
            product = inputs[0]
        else:
            product = out if len(variables) == len(scopes[out]) else self._scratch_for(step)
            left = -1
            if len(inputs) > 1 and scopes[inputs[0]] == scopes[product]:
                left, inputs = inputs[0], inputs[1:]
            for right in inputs or (self.ones,):
                ops += (MULTIPLY, product, left, right)
                left = product
        if product != out and (divisor is None or scopes[product] != scopes[out]):
            ops += (SUM if summed else SUMMARISE, out, 0, product)
            product = out
        if divisor is not None:
            ops += (DIVIDE, out, product, divisor)
        if normalised:
            ops += (NORMALISE, out, 0, 0)
            self._normalised.append(out)

    def _scratch_for(self, step: Step) -> int:
        domain = domain_of(self.plan, step)
        if domain not in self._scratch:
            self._scratch[domain] = len(self._scopes)
            self._scopes.append(domain)
        return self._scratch[domain]

    def _place_tables(self, terms: Mapping[int, Terms], watch: Watch) -> None:
        sizes: list[int] = []
        for scopes in in_parts(self._scopes, watch):
            sizes += map(self.plan.structure.entries, scopes)
        for step in self.plan.steps if terms else ():
            if isinstance(step, Send):
                sizes[step.output] = len(terms[step.output].ends)
            elif isinstance(step, Answer):
                sizes[step.inputs[0]] = sizes[step.sent]
        self.offsets = [0, *itertools.accumulate(sizes[: self.ones + 1])]
        stored = self.offsets[-1]
        self.arena_size = stored + max(sizes[self.ones + 1 :], default=0)
        require_memory(self.arena_size)
        self.slots = np.zeros((len(sizes), 3), np.uint64)
        """Each slot's offset, its size and whether it is normalised. Scratch slots overlap."""
        self.slots[:, 0] = self.offsets[:-1] + [stored] * len(self._scratch)
        self.slots[:, 1] = sizes
        self.slots[self._normalised, 2] = 1

    def _place_maps(self, terms: Mapping[int, Terms], watch: Watch) -> None:
        from pgmstudio.inference.engine.indexing import axes_of, dense_maps

        fields = np.zeros((len(self._ops) // _NAMED, OPERATION.itemsize // 4), np.int32)
        named = np.concatenate([np.array(part, np.int32) for part in in_parts(self._ops, watch)])
        fields[:, :_NAMED] = named.reshape(-1, _NAMED)
        self.ops = fields.view(OPERATION).ravel()
        self.maps = dense_maps(self.ops, axes_of(self.plan.structure.sizes, self._scopes, watch))
        watch.check()
        if not terms:
            return
        lists = [each for listed in terms.values() for each in (listed.ends, listed.pairs)]
        places = itertools.accumulate(map(len, lists), initial=len(self.maps))
        maps = {
            sent: (next(places), 1, next(places), t.total, 1, t.shift) for sent, t in terms.items()
        }
        for number, step in enumerate(self.plan.steps):
            if isinstance(step, Send | Answer):
                sent = step.output if isinstance(step, Send) else step.sent
                fields[self.starts[number], _NAMED:] = (*maps[sent], sent)
        self.maps = np.concatenate([self.maps, *lists])
