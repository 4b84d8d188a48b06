"""All the messages of a run on time slices so far: as a trellis, and as one table."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from pgmstudio.explain.listing import Listing
from pgmstudio.explain.numbers import from_log
from pgmstudio.explain.text import Tone, row_states, state_of
from pgmstudio.explain.trellis import MOST_STATES, Branch, Role, Stage, Trellis
from pgmstudio.explain.worksheet import Notation, Rows, Scale
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration
from pgmstudio.inference.problem import hard_states
from pgmstudio.inference.traces.slices import SliceTrace
from pgmstudio.model.factor import Factor
from pgmstudio.model.variable import Variable

_MOST_LABELLED_BRANCHES = 4


def _state_name(variables: Sequence[Variable], row: int) -> str:
    return ", ".join(row_states(variables, row))


class Ledger:
    def __init__(self, trace: SliceTrace) -> None:
        self._trace, self._observed = trace, hard_states(trace.evidence)
        self._weights = functools.lru_cache(maxsize=64)(trace.branches)

    def seen(self, time: int) -> str:
        found = filter(self._observed.__contains__, self._trace.graph.findings_in[time])
        variables = self._trace.model.variable_by_id
        return ", ".join(state_of(variables[id], self._observed) for id in found) or "?"

    def _messages(self, time: int, position: int) -> list[Factor | None]:
        """α, β and γ, or δ alone; None for what is still to come."""
        trace = self._trace
        forward = trace.forward(time) if position > time else None
        if trace.arithmetic.maximises:
            return [forward]
        return [
            forward,
            trace.backward(time) if position > trace.backward_step(time) else None,
            trace.smoothed(time) if position > 2 * trace.length + time else None,
        ]

    def _texts(self, message: Factor | None, notation: Notation) -> list[str]:
        if message is None:
            return []
        shown = enumeration.normalised(message) if notation.scale is Scale.NORMALISED else message
        return [notation.write(log, self._trace.arithmetic) for log in shown.kind.logs.tolist()]

    def _on_path(self, time: int, decided: dict[int, int]) -> int | None:
        carried = self._trace.carried(time)
        known = all(variable.id in decided for variable in carried)
        return Rows(carried, {}, first_fastest=False).row(decided) if known else None

    def _decided(self, position: int) -> dict[int, int]:
        trace = self._trace
        ended = trace.arithmetic.maximises and position >= min(trace.length + 1, len(trace))
        return self._observed | trace.decided_at(position) if ended else {}

    def _runs_back(self, position: int) -> bool:
        trace = self._trace
        return trace.length < position and (
            trace.arithmetic.maximises or position <= 2 * trace.length
        )

    def trellis(self, position: int, notation: Notation) -> Trellis | None:
        trace, carried = self._trace, self._trace.carried(0)
        count = math.prod(len(variable.states) for variable in carried)
        far = any(link.lag > 1 for link in trace.slices.links)
        uneven = len(trace.carried(trace.length - 1)) != len(carried)
        if far or uneven or not carried or count > MOST_STATES:
            return None
        maximises, decided = trace.arithmetic.maximises, self._decided(position)
        lap = 0 if maximises else max(position - 1, 0) // trace.length

        def stage(time: int) -> Stage:
            message, chosen = self._messages(time, position)[lap], self._on_path(time, decided)
            path = (self._on_path(time - 1, decided), chosen) if time else None
            return Stage(
                str(time + 1),
                self.seen(time),
                self._texts(message, notation),
                self._branches(time, position, path, notation) if path else (),
                chosen,
            )

        key = (
            _("States show δ. Bold branches survive, and the boldest are the best path.")
            if maximises
            else _("States show {letter}. A branch weighs its transition and the evidence.")
        )
        return Trellis(
            [_state_name(carried, row) for row in range(count)],
            trace.length,
            stage,
            trace.time_of(position - 1) if position else None,
            backward=self._runs_back(position),
            key=key.format(letter="αβγ"[lap]),
        )

    def _branches(
        self, time: int, position: int, path: tuple[int | None, int | None], notation: Notation
    ) -> list[Branch]:
        trace, weights = self._trace, self._weights(time)
        roles = np.full(weights.shape, Role.OPEN)
        if trace.arithmetic.maximises and position > time:
            roles[:] = Role.DISCARDED
            for target, source in enumerate(trace.survivors(time, weights)):
                if source is not None:
                    roles[source, target] = Role.SURVIVOR
        pairs = np.argwhere(weights > -np.inf).tolist()
        labelled = len(pairs) <= _MOST_LABELLED_BRANCHES
        return [
            Branch(
                source,
                target,
                notation.write(weights[source, target], trace.arithmetic) if labelled else "",
                Role.PATH if (source, target) == path else Role(roles[source, target]),
            )
            for source, target in pairs
        ]

    def listing(self, position: int, notation: Notation) -> Listing:
        """A row for each state of each slice."""
        trace, decided = self._trace, self._decided(position)
        sizes = [math.prod(len(v.states) for v in trace.carried(t)) for t in range(trace.length)]
        starts = np.cumsum([0, *sizes])
        current = trace.time_of(position - 1) if position else None
        maximises = trace.arithmetic.maximises

        def place(row: int) -> tuple[int, int]:
            time = int(np.searchsorted(starts, row, "right")) - 1
            return time, row - int(starts[time])

        @functools.cache
        def columns(time: int) -> list[list[str]]:
            forward, *rest = (self._texts(m, notation) for m in self._messages(time, position))
            if maximises:
                return [forward]
            scale = [from_log(trace.log_scale(time), notation.digits)] if forward else []
            return [forward, scale, *rest]

        def cell(row: int, column: int) -> str:
            time, state = place(row)
            if column == 0:
                return "" if state else f"{time + 1} {self.seen(time)}"
            if column == 1:
                on_path = bool(decided) and self._on_path(time, decided) == state
                return _state_name(trace.carried(time), state) + " ◂" * on_path
            return "".join(columns(time)[column - 2][state : state + 1])

        def tone(row: int) -> Tone | None:
            time, state = place(row)
            if decided and self._on_path(time, decided) == state:
                return Tone.CHOSEN
            return Tone.RESULT if time == current else None

        headings = [_("slice"), _("state"), *("δ" if maximises else "αcβγ")]
        onward = not self._runs_back(position)
        focus = 0 if current is None else int(starts[current + onward]) - onward
        return Listing(headings, int(starts[-1]), cell, 2, tone, focus)
