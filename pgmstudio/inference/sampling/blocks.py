"""How a chain redraws each block of variables, exactly, given all the others.

A block's variables are summed out one by one, each in a bucket that passes a table on to a later
one, and are then drawn in the opposite order. A single variable is a block of one bucket.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.structure import Structure
from pgmstudio.graphs.triangulation import Elimination, triangulate
from pgmstudio.i18n import _
from pgmstudio.inference.arrays import Ints, joined, starts
from pgmstudio.inference.flat import (
    TABLE,
    Term,
    flatten,
    pack,
    places,
    table_term,
    terms_of,
    with_findings,
)
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.rules import Rule
from pgmstudio.model.spelling import some
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

MAX_ENTRIES_ONCE = 2**26
MAX_ENTRIES_A_SWEEP = 2**18
NO_MESSAGE = -1
_MOST_JOINED_BY_A_RULE = 3


class Buckets(NamedTuple):
    block_start: Ints
    variables: Ints
    edge_start: Ints
    edges: Ints
    messages: Ints
    """The factor that holds each bucket's sum."""
    varies: Ints
    """Whether that sum depends on variables outside the block. If not, it is worked out once."""


class _Bucket(NamedTuple):
    variable: int
    factors: list[int]
    message: int = NO_MESSAGE
    varies: bool = False


class BlockPlan:
    """`flat` is the model followed by the blocks' sums and the pieces of the rules in them."""

    def __init__(
        self,
        model: Model,
        evidence: Evidence,
        blocks: Sequence[Sequence[int]],
        moving: Collection[int],
        cheap: Collection[tuple[int, ...]],
        watch: Watch,
    ) -> None:
        """Only `moving` variables ever change. `cheap` blocks count towards no limit."""
        self._model, self._moving, self._cheap = model, moving, cheap
        self._base = self.flat = flatten(model, evidence, watch)
        self._sizes: list[int] = self._base.sizes.tolist()
        self._terms = terms_of(model, watch) if any(len(block) > 1 for block in blocks) else []
        self._entries_once = self._limited_entries = self.entries_a_sweep = 0
        self.origins: dict[int, int] = {}
        """The number of the rule that each piece, or sum over a hidden variable, stands for."""
        self.summed: dict[int, int] = {}
        """The id of the variable that each other message sums out."""
        self._ids = list(model.variable_by_id)
        self._rule_hiding: dict[int, int] = {}
        planned = [self._buckets(block, watch) for block in blocks]
        if self._terms:
            self.flat = with_findings(pack(self._sizes, self._terms, watch), model, evidence)
        buckets = [bucket for block in planned for bucket in block]
        edges = [self._edges(bucket) for bucket in watch.over(buckets)]
        self.buckets = Buckets(
            starts(map(len, planned)),
            np.array([bucket.variable for bucket in buckets], np.int64),
            starts(map(len, edges)),
            joined(edges),
            np.array([bucket.message for bucket in buckets], np.int64),
            np.array([bucket.varies for bucket in buckets], np.int64),
        )

    def _factors_at(self, variable: int) -> list[int]:
        return list(self._base.edge_factor[self._base.edges_at(variable)].tolist())

    def _edges(self, bucket: _Bucket) -> list[int]:
        edges = self.flat.edges_at(bucket.variable)
        edge_of = dict(zip(self.flat.edge_factor[edges].tolist(), edges.tolist(), strict=True))
        return [edge_of[factor] for factor in bucket.factors]

    def _buckets(self, block: Sequence[int], watch: Watch) -> list[_Bucket]:
        watch.check()
        if len(block) == 1:
            return [_Bucket(block[0], self._factors_at(block[0]))]
        inside = set(block)
        touching = sorted({factor for variable in block for factor in self._factors_at(variable)})
        factors = [piece for factor in touching for piece in self._pieces(factor, inside)]
        scopes = {f: tuple(v for v in self._terms[f].scope if v in inside) for f in factors}
        # Ties go to the lowest key, so that with keys negated the first variable is drawn first.
        structure = Structure(
            {-v: self._sizes[v] for v in sorted(inside, reverse=True)},
            (tuple(-v for v in scope) for scope in scopes.values()),
        )
        steps = triangulate(structure, watch=watch)
        if tuple(block) in self._cheap:
            return list(self._filled(steps, scopes))
        self._entries_once += sum(step.entries for step in steps)
        self._require(self._entries_once <= MAX_ENTRIES_ONCE, block)
        before, buckets = self.entries_a_sweep, list(self._filled(steps, scopes))
        self._limited_entries += self.entries_a_sweep - before
        self._require(self._limited_entries <= MAX_ENTRIES_A_SWEEP, block)
        return buckets

    def _filled(
        self, steps: Sequence[Elimination], scopes: dict[int, tuple[int, ...]]
    ) -> Iterator[_Bucket]:
        turn = {-step.variable: number for number, step in enumerate(steps)}
        contents: list[list[int]] = [[] for _step in steps]
        varies = [False] * len(steps)
        for factor, scope in scopes.items():
            if scope:
                first = min(map(turn.__getitem__, scope))
                contents[first].append(factor)
                outside = (v for v in self._terms[factor].scope if v not in turn)
                varies[first] |= any(v in self._moving for v in outside)
        for number, step in enumerate(steps):
            message, later = NO_MESSAGE, [-v for v in step.neighbours]
            if later:
                shape = [self._sizes[v] for v in later]
                message = self._add(table_term(later, shape, np.zeros(math.prod(shape))))
                if -step.variable in self._rule_hiding:
                    self.origins[message] = self._rule_hiding[-step.variable]
                else:
                    self.summed[message] = self._ids[-step.variable]
                receiver = min(map(turn.__getitem__, later))
                contents[receiver].append(message)
                varies[receiver] |= varies[number]
                self.entries_a_sweep += step.entries * varies[number]
            yield _Bucket(-step.variable, contents[number], message, bool(later) and varies[number])

    def _pieces(self, number: int, inside: set[int]) -> list[int]:
        """A rule that joins much of a block is split, and its hidden variables join the block."""
        term, factor = self._terms[number], self._model.factors[number]
        if term.kind == TABLE or len(inside.intersection(term.scope)) <= _MOST_JOINED_BY_A_RULE:
            return [number]
        assert isinstance(factor.kind, Rule)
        place = {id: places(self._model)[id] for id in factor.ids}

        def hidden(states: Sequence[str]) -> Variable:
            variable = Variable(-len(self._sizes), "hidden", tuple(states))
            place[variable.id] = len(self._sizes)
            inside.add(len(self._sizes))
            self._rule_hiding[len(self._sizes)] = number
            self._sizes.append(len(states))
            return variable

        pieces = []
        for variables, kind in factor.kind.pieces(factor.variables, hidden):
            scope = [place[variable.id] for variable in variables]
            pieces.append(self._add(table_term(scope, [self._sizes[v] for v in scope], kind.logs)))
        self.origins |= dict.fromkeys(pieces, number)
        return pieces

    def _add(self, term: Term) -> int:
        self._terms.append(term)
        return len(self._terms) - 1

    def _require(self, fits: bool, block: Sequence[int]) -> None:
        if not fits:
            message = _(
                "{count:,} variables would have to move together, and their block is too large "
                "to draw exactly: {names}. Use smaller blocks or single variables, which zeros "
                "may trap, or another method."
            )
            names = list(self._model.variables)
            raise TooLarge(message.format(count=len(block), names=some([names[v] for v in block])))
