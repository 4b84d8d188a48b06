"""One encoder's chain in a code's graph, and the passes along its trellis."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmstudio.inference.codes.code import Bits, no_codeword, numbered
from pgmstudio.inference.codes.encoder import Encoder, Indices
from pgmstudio.model.factor import Factor
from pgmstudio.model.limits import table_size
from pgmstudio.model.table import Floats, Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import Watch

MAX_MESSAGE = 10_000
_NODES_A_CHUNK = 2**20


class Pass(NamedTuple):
    """All in costs, by stage and state. `survivors` are the best branches into the next stage.

    Viterbi gives each word's `paths`. BCJR gives each word's `ratios`, by row and stage: first
    the input's extrinsic ratio, then any outputs' posteriors. The rest is of the last word.
    """

    alpha: Floats
    survivors: NDArray[np.uint16]
    beta: Floats
    paths: Indices
    ratios: Floats


def bit_costs(ratios: Floats) -> Floats:
    """A new last axis has the costs of 0 and of 1: nothing for the likelier, else |L|."""
    return np.ascontiguousarray(np.maximum(np.stack([-ratios, ratios], axis=-1), 0))


@dataclass(frozen=True, eq=False)
class Chain:
    """`inputs` and `outputs` are ids, by stage. Its states, then factors, start at `first_id`."""

    encoder: Encoder
    inputs: Indices
    outputs: Indices
    first_id: int

    @property
    def stages(self) -> int:
        return len(self.inputs)

    @property
    def states(self) -> range:
        return range(self.first_id, self.first_id + self.stages + 1)

    @property
    def factors(self) -> range:
        return range(self.states.stop, self.states.stop + self.stages)

    def reachable(self, time: int) -> range:
        """The states that lie on some path from zeros to zeros, after this many stages."""
        memory = self.encoder.memory
        return range(0, 1 << min(memory, self.stages - time), 1 << max(memory - time, 0))

    def write(self, paths: Indices, bits: Bits) -> None:
        """Put each path's inputs and outputs into its row of `bits`, by id."""
        bits[:, self.inputs] = paths & 1
        bits[:, self.outputs] = self.encoder.outputs[paths >> 1, paths & 1]

    def costs(self, ratios: Floats) -> Floats:
        """By word, stage and pattern of outputs, from each word's ratios by id."""
        each, count = bit_costs(ratios[:, self.outputs]), self.outputs.shape[1]
        patterns = np.arange(1 << count)
        parts = (each[:, :, j, patterns >> (count - 1 - j) & 1] for j in range(count))
        return np.ascontiguousarray(functools.reduce(np.add, parts))

    def viterbi(self, costs: Floats, priors: Floats, watch: Watch) -> Pass:
        """`priors` are the inputs' ratios, by word and stage."""
        from pgmstudio.inference.codes.trellis_kernels import viterbi

        encoder, made = self.encoder, self._room(len(costs), 0)
        for words, totals in self._chunks(len(costs), watch):
            given = (encoder.entering, encoder.patterns, costs[words], bit_costs(priors[words]))
            viterbi(*given, made.alpha, made.survivors, made.paths[words], totals)
        return made

    def bcjr(
        self, costs: Floats, priors: Floats, sums: bool, watch: Watch, outputs: bool = True
    ) -> Pass:
        """By sum-product if it `sums`, and otherwise by min-sum."""
        from pgmstudio.inference.codes.trellis_kernels import bcjr

        encoder, branches = self.encoder, 2 * self.encoder.states
        rows = [np.arange(branches) & 1, *encoder.outputs.reshape(branches, -1).T]
        labels = np.array(rows if outputs else rows[:1])
        wiring = (encoder.entering, encoder.following.ravel(), encoder.patterns, labels)
        made = self._room(len(costs), len(labels))
        room = (made.alpha, made.survivors, made.beta, np.empty(branches))
        for words, totals in self._chunks(len(costs), watch):
            given = (*wiring, costs[words], bit_costs(priors[words]), sums, *room)
            bcjr(*given, made.ratios[words], totals)
        return made

    def _room(self, words: int, rows: int) -> Pass:
        stages, states = self.stages, self.encoder.states
        return Pass(
            np.empty((stages + 1, states)),
            np.empty((stages, states), np.uint16),
            np.empty((stages + 1 if rows else 0, states)),
            np.empty((words, 0 if rows else stages), np.intp),
            np.empty((words, rows, stages)),
        )

    def _chunks(self, count: int, watch: Watch) -> Iterator[tuple[slice, Floats]]:
        """Some words, and room for the cost of each, which is checked once it is filled."""
        size = max(1, _NODES_A_CHUNK // (self.stages * self.encoder.states))
        for start in range(0, count, size):
            watch.check()
            totals = np.empty(min(size, count - start))
            yield slice(start, start + size), totals
            if np.isinf(totals).any():
                raise no_codeword()

    def drawn(
        self, bits: Mapping[int, Variable], state_letter: str, factor_letter: str
    ) -> tuple[list[Variable], list[Factor]]:
        """A factor is 1 on the trellis's branches. The first and last states can only be zeros."""
        encoder = self.encoder
        names, outputs = encoder.state_names, len(encoder.generators)
        shape = (encoder.states, 2, 1 << outputs, encoder.states)
        section = np.zeros(table_size(shape, factor_letter)).reshape(-1, *shape[2:])
        section[np.arange(len(section)), encoder.patterns, encoder.following.ravel()] = 1
        tables = {0: Table(section[:2]), self.stages - 1: Table(section[..., :1])}
        usual = Table(section)
        states = [
            numbered(id, state_letter, t, names if 0 < t < self.stages else names[:1])
            for t, id in enumerate(self.states)
        ]
        factors = []
        for t, id in enumerate(self.factors):
            touched = (bits[bit] for bit in (self.inputs[t], *self.outputs[t]))
            scope = (states[t], *touched, states[t + 1])
            name = f"{factor_letter}_{{{t + 1}}}"
            factors.append(Factor(id, scope, tables.get(t, usual), name=name))
        return states, factors

    def positions(self, pitch: float, y: float) -> dict[int, tuple[float, float]]:
        """Stage t's factor is at t · pitch, between its states."""
        states = {id: ((t - 0.5) * pitch, y) for t, id in enumerate(self.states)}
        return states | {id: (t * pitch, y) for t, id in enumerate(self.factors)}
