"""The compiled loops that score families. Importing this module imports numba."""

import math
from typing import Any

# Importing a submodule by name would break numba if another thread were importing it too.
import numba
import numpy as np

from pgmstudio.inference.jit import entry_point, index, kernel


@numba.extending.intrinsic  # type: ignore[untyped-decorator]
def _ones(context: Any, word: Any) -> Any:
    """The number of set bits, as one instruction."""
    return word(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


@kernel
def _table_score(counts: Any, states: Any, terms: Any, n_log_n: Any) -> float:
    """`terms` has the penalty for each parameter, the pseudo-count and the sample size."""
    rows = len(counts) // states
    alpha = terms[1] + terms[2] / len(counts)
    of_cell, of_row = (math.lgamma(alpha), math.lgamma(alpha * states)) if alpha else (0.0, 0.0)
    score = -terms[0] * rows * (states - 1)
    for row in range(rows):
        total = 0.0
        for state in range(states):
            count = counts[index(row * states + state)]
            total += count
            if not alpha:
                score += n_log_n[index(count)]
            elif count:
                score += math.lgamma(alpha + count) - of_cell
        if not alpha:
            score -= n_log_n[index(total)]
        elif total:
            score += of_row - math.lgamma(alpha * states + total)
    return float(score)


@entry_point
def score_tables(
    counts: Any, starts: Any, states: Any, terms: Any, n_log_n: Any, scores: Any
) -> None:
    """Score tables of whole counts that lie end to end, each with `states` columns."""
    for table in range(len(scores)):
        own = counts[starts[table] : starts[table + 1]]
        scores[table] = _table_score(own, states, terms, n_log_n)


@kernel
def _count_within(mask: Any, by_word: Any, used: Any, counts: Any) -> Any:
    """Count each state among the mask's rows, and return how many rows those are.

    Most cells of a table are rare, so the words in which the mask has no row are passed over.
    """
    found = rows = index(0)
    for word in range(index(len(mask))):
        rows += _ones(mask[word])
    for word in range(index(len(mask) if rows else 0)):
        used[found] = word
        found += index(mask[word] != 0)
    # Four words are taken at a time. The last has no rows, and makes up the number.
    for spare in range(index(3)):
        used[found + spare] = len(mask) - 1
    for state in range(index(len(counts))):
        counts[state] = 0
    for at in range(index(0), found, index(4)):
        a, b, c, d = used[at], used[at + index(1)], used[at + index(2)], used[at + index(3)]
        in_a, in_b, in_c, in_d = mask[a], mask[b], mask[c], mask[d]
        for state in range(index(len(counts))):
            counts[state] += (
                _ones(by_word[a, state] & in_a)
                + _ones(by_word[b, state] & in_b)
                + _ones(by_word[c, state] & in_c)
                + _ones(by_word[d, state] & in_d)
            )
    return rows


@kernel
def _split(bits: Any, family: Any) -> int:
    """Make a mask of the rows in each cell of the family's table. Return their number, or 0."""
    cells, masks = 1, bits.masks
    for word in range(index(masks.shape[1])):
        masks[0, word] = ~index(0)
    for column in family:
        first, size = bits.firsts[column], bits.sizes[column]
        if first < 0 or cells * size > len(masks):
            return 0
        # Backwards, so that no mask is overwritten before it is read.
        for cell in range(cells * size - 1, -1, -1):
            old, new, having = masks[cell // size], masks[cell], bits.by_state[first + cell % size]
            for word in range(index(len(new))):
                new[word] = old[word] & having[word]
        cells *= size
    return cells


@entry_point
def score_neighbours(bits: Any, family: Any, scores: Any) -> bool:
    """Score the family (child last) as it is, without each parent, and with each other column.

    What is better counted row by row is left as NaN; the result says whether all was scored.
    """
    sizes, terms, n_log_n, within = bits.sizes, bits.terms, bits.n_log_n, bits.within
    for column in range(len(scores)):
        scores[column] = np.nan
    cells, child = _split(bits, family), family[-1]
    if not cells:
        return False
    own, table, states = bits.tables[0, :cells], bits.tables[1], sizes[child]
    for cell in range(cells):
        own[cell] = _count_within(bits.masks[cell], bits.by_word, bits.used, within[cell])
    scores[child] = _table_score(own, states, terms, n_log_n)
    stride = cells
    for parent in family[:-1]:
        size, block = sizes[parent], stride
        stride //= size
        for cell in range(cells // size):
            table[cell] = 0
        for cell in range(cells):
            table[cell // block * stride + cell % stride] += own[cell]
        scores[parent] = _table_score(table[: cells // size], states, terms, n_log_n)
    whole, first = True, 0
    for column in range(len(sizes)):
        if bits.firsts[column] < 0:
            whole = False
            continue
        last = sizes[column] - 1
        if math.isnan(scores[column]):
            for cell in range(index(cells)):
                table[index(last * cells) + cell] = own[cell]
            for state in range(last):
                for cell in range(index(cells)):
                    count = np.int64(within[cell, index(first + state)])
                    table[index(state * cells) + cell] = count
                    table[index(last * cells) + cell] -= count
            scores[column] = _table_score(table[: (last + 1) * cells], states, terms, n_log_n)
        first += last
    return whole
