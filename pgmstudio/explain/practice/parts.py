"""Small pieces of any model, each a model in its own right, for a person to work on."""

import random
import string
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pgmstudio.explain.listing import Section
from pgmstudio.explain.practice.exercise import Exercise
from pgmstudio.explain.text import symbol
from pgmstudio.graphs.layout import laid_out, placed
from pgmstudio.inference import enumeration
from pgmstudio.inference.derived import derived
from pgmstudio.model.document import Document
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.slice_edits import with_length
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable

_SLICES = 3
_LONGEST_NAME = 11
_MOST_READ = 2**16
_MOST_NEIGHBOURS_TRIED = 30


class Draft(NamedTuple):
    """A question on `model`. Of several, that with the most `merit` is asked; 1 is enough.

    `solve` is left until then, and gives the exercise and its worked solution.
    """

    model: Model
    text: str
    solve: Callable[[], tuple[Exercise, Sequence[Section]]]
    merit: float = 1


class Quarry:
    """A document without its findings. Of a sequence, the first few slices are enough."""

    def __init__(self, source: Document) -> None:
        self.is_plain = not (source.slices or source.plates)
        plain = source.without_findings()
        self._document = derived(with_length(plain, _SLICES) if source.slices else plain)
        self.model = self._document.model
        self._ids = list(self.model.variable_by_id)

    def grown(
        self, rng: random.Random, most: int, fits: Callable[[set[int]], bool] = lambda ids: True
    ) -> set[int]:
        """Up to `most` connected variables, with a liking for those that close loops."""
        if len(self._ids) <= most and fits(set(self._ids)):
            return set(self._ids)
        ids = {rng.choice(self._ids)}
        while len(ids) < most:
            near = [other for id in sorted(ids) for other in sorted(self.model.adjacent(id) - ids)]
            near += (
                [other for other in near if near.count(other) > 1] * 3 if len(near) < 200 else []
            )
            tried = rng.sample(near, min(len(near), _MOST_NEIGHBOURS_TRIED))
            if (added := next((id for id in tried if fits(ids | {id})), None)) is None:
                break
            ids.add(added)
        return ids

    def factors_in(self, ids: Collection[int]) -> list[Factor]:
        """Their own tables, and the potentials that join them or concern nothing else."""
        touching = {f.id: f for id in sorted(ids) for f in self.model.factors_of[id]}

        def belongs(factor: Factor) -> bool:
            inside = sum(id in ids for id in factor.ids)
            return (
                factor.ids[-1] in ids if factor.conditional else inside >= min(2, len(factor.ids))
            )

        return list(filter(belongs, touching.values()))

    def _part(self, variables: Sequence[Variable], factors: Sequence[Factor]) -> Model:
        kind = Kind.FACTOR_GRAPH if self.model.draws_factors else self.model.kind
        if max(len(symbol(variable)) for variable in variables) > _LONGEST_NAME:
            pairs = zip(variables, string.ascii_uppercase, strict=False)
            short = {v.id: replace(v, name=letter, label="") for v, letter in pairs}
            variables = list(short.values())
            factors = [replace(f, variables=tuple(short[id] for id in f.ids)) for f in factors]
        return Model(kind, variables, factors)

    def key(self, part: Model) -> str:
        """What the letters stand for, where they have replaced names too long to draw."""
        pairs = ((v, self.model.variable_by_id[id]) for id, v in part.variable_by_id.items())
        return ",  ".join(f"{a.name}:\u00a0{symbol(b)}" for a, b in pairs if a.name != b.name)

    def outline(self, ids: Collection[int]) -> Model:
        """Only the graph: every variable has two states, and no number means anything."""
        own = (self.model.variable_by_id[id] for id in sorted(ids))
        variables = {v.id: Variable(v.id, v.name, label=v.label) for v in own}

        def blank(factor: Factor) -> Factor:
            scope = tuple(variables[id] for id in factor.ids if id in variables)
            return replace(factor, variables=scope, kind=Table(np.full(2 ** len(scope), 0.5)))

        factors = [blank(factor) for factor in self.factors_in(ids) if not factor.normalises]
        return self._part(list(variables.values()), factors)

    def with_tables(self, ids: Collection[int], rng: random.Random) -> Model | None:
        """Other variables in the tables are held at random states. None if one is too large."""
        factors = self.factors_in(ids)
        if any(factor.size > _MOST_READ for factor in factors):
            return None
        outside = {v.id: v for f in factors for v in f.variables if v.id not in ids}
        held = {id: rng.randrange(len(variable.states)) for id, variable in outside.items()}

        def reduced(factor: Factor) -> Factor:
            scope = tuple(variable for variable in factor.variables if variable.id in ids)
            entries = enumeration.product([factor], scope, held).kind.entries
            return replace(factor, variables=scope, kind=Table(entries))

        variables = [self.model.variable_by_id[id] for id in sorted(ids)]
        return self._part(variables, list(map(reduced, factors)))

    def is_whole(self, part: Model) -> bool:
        return len(part.variables) == len(self._ids)

    def drawn(self, part: Model) -> Document:
        """A whole model keeps the user's layout."""
        if self.is_whole(part) and self.is_plain and part.kind is self.model.kind:
            return placed(Document(part, positions=self._document.positions))
        return laid_out(Document(part))
