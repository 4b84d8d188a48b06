"""The compiled forward pass. Importing this module imports numba."""

import math
from typing import Any

from pgmstudio.inference.flat import TABLE
from pgmstudio.inference.flat_kernels import add_part, log_factor, normalise, pick, table_entry
from pgmstudio.inference.jit import entry_point, index


@entry_point
def forward(
    flat: Any, plan: Any, randoms: Any, tries: int, rows: Any, log_weights: Any, work: Any
) -> tuple[int, int, int]:
    """Make passes until `tries` are made, `rows` is full or `randoms` may run short.

    Return the passes made, the rows filled and the numbers used. After a single try, `work` says
    how each variable that the pass reached got its state.
    """
    state, used, filled = work.state, 0, 0
    for done in range(tries):
        if filled == len(rows) or used + plan.most_randoms > len(randoms):
            return done, filled, used
        log_weight = 0.0
        for turn in range(len(plan.order)):
            variable = index(plan.order[turn])
            factor, size = plan.tables[variable], flat.sizes[variable]
            first = flat.state_start[variable]
            state[variable] = 0
            chances, at = plan.entries, 0
            if flat.kinds[index(factor)] == TABLE:
                at = table_entry(flat, factor, state)
            else:
                chances = work.chances
                for k in range(size):
                    chances[k] = 0.0
                add_part(flat, flat.edge_start[factor + 1] - 1, state, chances)
                normalise(chances, size)
            random = test = math.nan
            if plan.set_to[variable] >= 0:
                drawn = state[variable] = plan.set_to[variable]
                gain = log_factor(flat, factor, state)
            else:
                random, gain = randoms[index(used)], 0.0
                drawn = state[variable] = pick(chances, at, size, random)
                used += 1
            gain += plan.log_likelihoods[index(first + drawn)]
            rows[index(filled), variable] = drawn
            if plan.rejects and -math.inf < gain < 0:
                test = randoms[index(used)]
                used += 1
            if tries == 1:
                for k in range(size):
                    work.drawn_from[first + k] = chances[at + k]
                work.randoms[variable], work.tests[variable] = random, test
                work.log_gains[variable] = gain
                work.last[0] = variable
            if not plan.rejects:
                log_weight += gain
            elif gain < 0 and not test < math.exp(gain):
                break
        else:
            log_weights[filled] = log_weight
            filled += 1
    return tries, filled, used
