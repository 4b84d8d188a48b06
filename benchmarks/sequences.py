"""Smoothing and Viterbi against hmmlearn, and their growth with length.

python benchmarks/sequences.py
"""

import tracemalloc

import numpy as np
from hmmlearn.hmm import CategoricalHMM
from timing import fastest, markdown_table, milliseconds, timed, times_as_fast

import pgmstudio as pgm

SYMBOLS = 8
REPEATS = 7


def random_hmm(states: int) -> pgm.HMM:
    rng = np.random.default_rng(states)
    rows = rng.dirichlet(np.ones(states), states + 1)
    return pgm.HMM(rows[0], rows[1:], rng.dirichlet(np.ones(SYMBOLS), states))


def against_hmmlearn(states: int) -> list[list[str]]:
    hmm, peer = random_hmm(states), CategoricalHMM(states, implementation="scaling")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = hmm.start, hmm.transition, hmm.emission
    observed = hmm.sample(100_000, seed=0).observed[:, None]
    assert np.allclose(hmm.smooth(observed), peer.predict_proba(observed))
    assert np.isclose(
        pgm.sequence(hmm.to_model(observed)).best_log_weight, peer.decode(observed)[0]
    )
    rows = []
    for task, *works in [
        ("Smoothing", hmm.smooth, peer.predict_proba),
        ("Viterbi", hmm.viterbi, peer.predict),
    ]:
        ours, theirs = (fastest(REPEATS, work, observed) for work in works)
        times = [milliseconds(ours), milliseconds(theirs), times_as_fast(theirs / ours)]
        rows.append([task, str(states), *times])
    return rows


def growth(states: int, length: int) -> list[str]:
    hmm = random_hmm(states)
    observed = hmm.sample(length, seed=0).observed
    times = [milliseconds(timed(work, observed)[0]) for work in (hmm.smooth, hmm.viterbi)]
    tracemalloc.start()
    hmm.smooth(observed)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{length:,}", str(states), *times, f"{peak / 2**20:.0f}"]


if __name__ == "__main__":
    heading = ["100,000 steps", "States", "pgmstudio, ms", "hmmlearn, ms", "As fast"]
    print(markdown_table(heading, [row for k in (2, 16) for row in against_hmmlearn(k)]), "\n")
    heading = ["Steps", "States", "Smoothing, ms", "Viterbi, ms", "Smoothing's peak, MiB"]
    print(
        markdown_table(heading, [growth(k, n) for k in (2, 16) for n in (10**5, 10**6, 3 * 10**6)])
    )
