import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.formats.typed.matrices import read_matrix
from pgmstudio.model import chain_edits
from pgmstudio.model.chain import chain_of

ROWS = [[0.25, 0, 0.75], [0, 0.7, 0.3], [0.5, 0.5, 0]]


def random_matrix(rng, density):
    size = rng.integers(1, 7)
    matrix = rng.uniform(0.2, 1, (size, size)) * (rng.random((size, size)) < density)
    matrix[np.arange(size), rng.integers(size, size=size)] += 0.5
    return matrix / matrix.sum(axis=1, keepdims=True)


def test_the_bundled_chain():
    chain = pgm.example("markov-chain")
    assert_allclose(pgm.evolve(chain, 2), [[1, 0, 0], [0.25, 0, 0.75], [0.4375, 0.375, 0.1875]])
    run = pgm.long_run(chain)
    assert_allclose(run.stationary, [0.2, 0.5, 0.3])
    assert run.unique and run.reached and run.balanced
    assert_allclose(run.flows[[0, 2, 1, 2], [2, 0, 2, 1]], 0.15)
    made = pgm.metropolis_chain(chain)
    assert_allclose(made.chain.matrix, [[0.8, 0, 0.2], [0, 0.7, 0.3], [0.5, 0.45, 0.05]])
    assert_allclose(pgm.long_run(made).stationary, [0.5, 0.3, 0.2])


def test_the_long_run_agrees_with_powers_of_the_matrix():
    rng, kinds = np.random.default_rng(0), set()
    for _ in range(150):
        matrix = random_matrix(rng, rng.choice([0, 0.1, 0.5]))
        size, start = len(matrix), rng.dirichlet(np.ones(len(matrix)))
        run = pgm.long_run(pgm.markov_chain(matrix), start=start)
        powers = [np.linalg.matrix_power(matrix, n) for n in range(1, 61)]
        far = np.linalg.matrix_power(matrix, 2**16)
        assert_allclose(run.stationary, start @ far @ np.mean(powers, axis=0), atol=1e-8)
        assert run.unique == (np.linalg.matrix_rank(matrix - np.eye(size), 1e-9) == size - 1)
        assert run.reached == np.allclose(far, run.stationary, atol=1e-8)
        for each in run.classes:
            state = each.states[0]
            assert each.period == math.gcd(*(n for n, p in enumerate(powers, 1) if p[state, state]))
        kinds.add((run.unique, run.reached, run.balanced))
    assert len(kinds) == 6


def test_rare_transitions_keep_their_digits():
    run = pgm.long_run(pgm.markov_chain([[1, 1e-30], [3e-30, 1]]))
    assert_allclose(run.stationary, [0.75, 0.25])
    ruin = pgm.markov_chain([[1, 1e-20, 4e-20], [0, 1, 0], [0, 0, 1]])
    assert_allclose(pgm.long_run(ruin).stationary, [0, 0.2, 0.8])


def test_a_walker_follows_the_arrows_and_its_seed():
    chain = pgm.markov_chain(ROWS, "abc", start="b")
    path = pgm.walk(chain, 30_000, seed=1)
    assert path[0] == "b" and path[:101] == pgm.walk(chain, 100, seed=1) != pgm.walk(
        chain, 100, seed=2
    )
    counts = np.zeros((3, 3))
    for a, b in itertools.pairwise(path):
        counts["abc".index(a), "abc".index(b)] += 1
    assert ((counts > 0) == (np.array(ROWS) > 0)).all()
    assert_allclose(counts / counts.sum(axis=1, keepdims=True), ROWS, atol=0.02)


def test_metropolis_hastings_balances_any_target():
    rng = np.random.default_rng(1)
    for _ in range(100):
        proposal = random_matrix(rng, 0.6)
        target = rng.integers(0, 4, len(proposal)) + np.eye(len(proposal))[0]
        matrix = pgm.metropolis_chain(pgm.markov_chain(proposal), target).chain.matrix
        offered, flows = target[:, None] * proposal, target[:, None] * matrix
        apart = ~np.eye(len(matrix), dtype=bool)
        assert_allclose(flows[apart], np.minimum(offered, offered.T)[apart])
        assert_allclose(matrix.sum(axis=1), 1)


@pytest.mark.parametrize("name", ["sprinkler", "misconception"])
def test_gibbs_kernels_are_the_conditionals_and_combine(name):
    model = pgm.example(name)
    *free, seen = model.variables
    evidence = {seen: model.variables[seen].states[1]}
    kernels = [pgm.gibbs_chain(model, evidence, variables=v).chain for v in free]
    states = [dict(zip(free, state.split(", "), strict=True)) for state in kernels[0].states]
    for variable, kernel in zip(free, kernels, strict=True):
        for row, state in zip(kernel.matrix, states, strict=True):
            rest = {v: value for v, value in state.items() if v != variable}
            given = pgm.marginals(model, evidence | rest)[variable]
            values = model.variables[variable].states
            expected = [given[values.index(s[variable])] * (s | rest == s) for s in states]
            assert_allclose(row, expected, atol=1e-12)
    matrices, posterior = [k.matrix for k in kernels], pgm.joint(model, free, evidence).values
    for scan, expected in (
        ("in-order", np.linalg.multi_dot(matrices)),
        ("random", np.mean(matrices, 0)),
    ):
        chain = pgm.gibbs_chain(model, evidence, scan=scan)
        assert_allclose(chain.chain.matrix, expected, atol=1e-12)
        run = pgm.long_run(chain)
        assert_allclose(run.stationary, posterior[posterior > 0])
        assert run.reached and run.balanced == (scan == "random")


def test_asias_deterministic_table_splits_its_gibbs_chain():
    run = pgm.long_run(pgm.gibbs_chain(pgm.example("asia")))
    assert sorted(len(each.states) for each in run.closed) == [32, 96]


def test_drawing_keeps_every_row_summing_to_one():
    rng, chain = np.random.default_rng(2), chain_of(np.eye(4))
    for _ in range(300):
        source, target = rng.integers(4, size=2).tolist()
        probability = float(rng.choice([0, 0.1, 0.35, 0.9, 1]))
        if source == target and chain.matrix[source, source] == 1:
            continue
        chain = chain_edits.with_probability(chain, source, target, probability)
        assert chain.matrix[source, target] == probability and not chain.faulty_rows
        chain_edits.without_states(chain, {source}).require_finished()


@pytest.mark.parametrize(
    "text",
    [
        "0.25\t0\t0.75\n0\t0.7\t0.3\n0.5\t0.5\t0\n",
        "1/4 0 3/4\n0 70% 30%\n0,5 0,5 0",
        "(.25,0,.75) (0,.7,.3) (.5,.5,0)",
        "[.25 0 .75; 0 .7 .3; .5 .5 0]",
        "from\t0\t1\t2\n0\t.25\t0\t.75\n1\t0\t.7\t.3\n2\t.5\t.5\t0",
        "\ta\tb\tc\na\t.25\t0\t.75\nb\t0\t.7\t.3\nc\t.5\t.5\t0",
        str(np.array(ROWS)),
    ],
)
def test_a_matrix_is_read_as_people_write_it(text):
    assert read_matrix(text)[0].tolist() == ROWS


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        (lambda: pgm.markov_chain([[0.5, 0.4], [0, 1]], "ab"), "leaving a sum to 0.9"),
        (lambda: pgm.markov_chain([[0.5, 0.5]]), "square"),
        (lambda: pgm.markov_chain([[1.5, -0.5], [0, 1]]), "not negative"),
        (lambda: pgm.markov_chain(ROWS, "aab"), "two states called"),
        (lambda: pgm.markov_chain(ROWS, start="z"), "no state “z”"),
        (lambda: pgm.markov_chain(np.eye(1025)), "limit is 1,024"),
        (lambda: pgm.evolve(pgm.markov_chain(ROWS), 10**12), "at most"),
        (lambda: pgm.evolve(pgm.example("asia"), 1), "no Markov chain"),
        (lambda: pgm.metropolis_chain(pgm.markov_chain(ROWS), [0, 0, 0]), "above 0"),
        (lambda: pgm.metropolis_chain(pgm.markov_chain(ROWS), [1, 2]), "3 target weights"),
        (
            lambda: pgm.gibbs_chain(pgm.example("asia"), {"lung": "yes", "either": "no"}),
            "impossible",
        ),
        (lambda: pgm.gibbs_chain(pgm.markov_chain(ROWS)), "needs a model"),
        (lambda: read_matrix("1 0 0\n0 1 0"), "square"),
        (lambda: read_matrix("hello"), "square"),
    ],
)
def test_mistakes_are_named(act, reason):
    with pytest.raises(pgm.Error, match=reason):
        act()
