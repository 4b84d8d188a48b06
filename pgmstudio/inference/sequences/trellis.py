"""A plan's stages with their numbers, as the branches of a trellis.

A branch joins an entry of the message before a stage to one of the message after it, for one state
of the stage's variable. Branches of weight 0 are left out.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.structure import Scope
from pgmstudio.inference.arrays import Ints, logs_of
from pgmstudio.inference.engine.program import require_memory
from pgmstudio.inference.sequences.plan import SlicePlan, Stage
from pgmstudio.model.evidence import Evidence, Finding
from pgmstudio.model.factor import Factor
from pgmstudio.model.ids import copy_number, template_of
from pgmstudio.model.table import Floats
from pgmstudio.model.tracks import GAP, Track
from pgmstudio.model.watch import give_way

SILENT = -2
"""In `observed`, a sensor with no finding. It sums to 1, so Viterbi passes it by."""


class Branches(NamedTuple):
    """Those of one table, sorted by state and then by target.

    `entries` has the place of each in `table`, which is None under an intervention.
    """

    table: Factor | None
    states: Ints
    targets: Ints
    sources: Ints
    entries: Ints
    logs: Floats


def _branches(plan: SlicePlan, stage: Stage, table: Factor, finding: Finding | None) -> Branches:
    give_way()
    domain = (stage.variable.id, *stage.before)
    cells = np.arange(plan.width(domain))

    def places(scope: Scope) -> Ints:
        found = np.zeros_like(cells)
        for key in scope:
            found *= plan.width((key,))
            if key in domain:
                found += cells // plan.width(domain[domain.index(key) + 1 :]) % plan.width((key,))
        return found

    states, sources = np.divmod(cells, plan.width(stage.before))
    targets, entries = places(stage.after), places(table.ids)
    forced = finding is not None and finding.forced
    logs = np.zeros(len(cells)) if forced else table.kind.logs[entries]
    if finding:
        logs += logs_of(finding.weights)[states]
    order = np.lexsort((targets, states))
    order = order[logs[order] > -np.inf]
    numbers = (states[order], targets[order], sources[order], entries[order])
    return Branches(None if forced else table, *numbers, logs[order])


class Trellis:
    """Stages repeated for `length` slices, in the arrays that the kernels read.

    Slice t has the `kinds[t]`-th row of `rows`. That gives each stage its first state's place in
    `bundles`, which points to `targets` and `ends`: a run of branches with one state and target.
    """

    def __init__(
        self,
        plan: SlicePlan,
        stages: Sequence[Stage],
        length: int,
        tracks: Mapping[int, Track],
        findings: Evidence,
    ) -> None:
        require_memory(length * (len(stages) + 1))
        self.variables = [stage.variable for stage in stages]
        self.length = length
        widths = [plan.width(stages[0].before), *(plan.width(stage.after) for stage in stages)]
        self.widths = np.array(widths, np.uint64)
        self.entering, self.leaving, self.stride = widths[0], widths[-1], sum(widths[1:])
        self.columns = np.cumsum([0, *(len(v.states) for v in self.variables)]).astype(np.uint64)
        self.cost = plan.entries(stages)
        self.observed = np.full((length, len(stages)), GAP, np.int16)
        position = {variable.id: number for number, variable in enumerate(self.variables)}
        for id in position.keys() & tracks.keys():
            self.observed[:, position[id]] = tracks[id].padded(length)
        self.observed[(self.observed == GAP) & [stage.is_sensor for stage in stages]] = SILENT
        special: dict[tuple[int, int], Finding] = {}
        for id, finding in findings.items():
            if template_of(id) in position and copy_number(id) < length:
                special[copy_number(id), position[template_of(id)]] = finding
                self.observed[copy_number(id), position[template_of(id)]] = GAP

        self.branches: list[Branches] = []
        known: dict[tuple[int, Finding | None], int] = {}
        counts: list[int] = []
        held = 0

        def branches_at(time: int, number: int) -> int:
            nonlocal held
            table = [f for start, f in stages[number].tables if start <= time][-1]
            finding = special.get((time, number))
            if (table.id, finding) not in known:
                require_memory(8 * held)
                known[table.id, finding] = len(self.branches)
                self.branches.append(_branches(plan, stages[number], table, finding))
                held += len(self.branches[-1].logs)
                counts.append(len(self.variables[number].states))
            return known[table.id, finding]

        settled = max(stage.tables[-1].start for stage in stages)
        odd = sorted({*range(min(settled, length)), *(time for time, _number in special)})
        self.kinds = np.zeros(length, np.uint32)
        self.kinds[odd] = np.arange(1, len(odd) + 1)
        times = [max(settled, length), *odd]
        rows = [[branches_at(time, number) for number in range(len(stages))] for time in times]
        self.rows = np.cumsum([0, *counts])[rows].astype(np.uint64)
        self._bundle(counts)

    def _bundle(self, counts: Sequence[int]) -> None:
        firsts = np.cumsum([0, *counts])
        states = np.concatenate([b.states + firsts[n] for n, b in enumerate(self.branches)])
        targets = np.concatenate([b.targets for b in self.branches])
        starts = np.flatnonzero(np.diff(states, prepend=-1) | np.diff(targets, prepend=-1))
        self.bundles = np.searchsorted(states[starts], np.arange(firsts[-1] + 1)).astype(np.uint32)
        self.targets = targets[starts].astype(np.uint32)
        self.ends = np.append(starts, len(states)).astype(np.uint32)
        self.sources = np.concatenate([b.sources for b in self.branches]).astype(np.uint32)
        self.logs = np.concatenate([b.logs for b in self.branches])

    def by_variable(self, beliefs: Floats) -> dict[int, Floats]:
        parts = np.split(beliefs, self.columns[1:-1].tolist(), axis=1)
        return {variable.id: part for variable, part in zip(self.variables, parts, strict=True)}

    def add_counts(self, uses: Floats, counts: Mapping[int, Floats]) -> None:
        """Add each branch's expected uses to the entry of the table that it stands for."""
        ends = np.cumsum([len(branches.logs) for branches in self.branches])
        for branches, own in zip(self.branches, np.split(uses, ends), strict=False):
            if branches.table and branches.table.id in counts:
                np.add.at(counts[branches.table.id].reshape(-1), branches.entries, own)
