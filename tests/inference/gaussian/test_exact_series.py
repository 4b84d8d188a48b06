"""Series simulated with singular noises, so that some or all of the state is known exactly."""

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.inference.templates import built
from pgmstudio.model.rows import Rows
from pgmstudio.model.state_space import Kalman


def singular_system(seed):
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 5), random.integers(1, 4)

    def covariance(size, rank):
        root = random.normal(size=(size, rank))
        return root @ root.T

    F = random.normal(size=(n, n))
    F *= random.uniform(0.5, 1.02) / max(abs(np.linalg.eigvals(F)))
    Q, R = covariance(n, random.integers(n)), covariance(m, random.integers(m))
    prior = random.normal(size=n), covariance(n, random.integers(n + 1))
    return pgm.StateSpace(F, random.normal(size=(m, n)), Q, R, *prior)


def covers(means, variances, truth):
    return (abs(means - truth) <= 6 * np.sqrt(variances) + 1e-6 * max(1, abs(truth).max())).all()


def test_estimates_steps_and_graphs_cover_the_simulated_truth():
    for seed in range(66):
        system, length = singular_system(seed), (20, 300, 2000)[seed % 3]
        states, y = system.simulate(length, seed=seed)
        y[np.random.default_rng(seed).random(y.shape) < 0.15 * (seed % 2)] = np.nan
        run, at = system.run(y), length // 4
        for means, covariances in (run.filtered, run.smoothed):
            assert covers(means, np.einsum("tii->ti", covariances), states), seed
        parts = {name: getattr(system, name) for name in ("F", "H", "Q", "R", "mean", "covariance")}
        template = Kalman(**parts, length=length, measurements=Rows(y), first=at)
        for found in (run.step(at).smoothed, pgm.marginals(built(template))[f"x{at + 1}"]):
            assert covers(found.mean, found.variances, states[at]), seed


def test_a_state_that_rounding_hides_is_no_longer_called_exact():
    """y[t] = w[t] + 2 w[t-1], so solving for w doubles the rounding at each step."""
    system = pgm.StateSpace([[0, 0], [1, 0]], [1, 2], np.diag([1, 0]), 0, [0, 0], np.zeros((2, 2)))
    variances = system.filter(system.simulate(200, seed=1)[1]).covariances[:, 0, 0]
    assert not variances[:15].any()
    assert variances[-1] == pytest.approx(1 - 1 / 2**2)


@pytest.mark.parametrize("n", range(3, 8))
def test_a_known_state_that_only_turns_stays_exact(n):
    random, nothing = np.random.default_rng(n), np.zeros((n, n))
    turn = np.linalg.qr(random.normal(size=(n, n)))[0]
    system = pgm.StateSpace(turn, np.ones(n), nothing, 1, random.normal(size=n), nothing)
    assert not system.filter(system.simulate(20_000, seed=1)[1]).covariances.any()


def test_a_small_contradiction_is_found_at_the_end_of_a_long_exact_series():
    turn, nothing = [[0.6, -0.8], [0.8, 0.6]], np.zeros((2, 2))
    system = pgm.StateSpace(turn, [1, 0], nothing, 0, [1, 0], np.eye(2))
    y = system.simulate(50_000, seed=1)[1]
    assert np.isfinite(system.log_likelihood(y))
    y[-1] += 1e-8
    with pytest.raises(pgm.ImpossibleEvidence, match="50,000"):
        system.filter(y)


def test_exact_equations_are_written_simply():
    nodes = [(["X", "Y"], pgm.gain([[1, 0, 0], [1, 1, 1]])), ("Y", pgm.observed([3, 5]))]
    matrix, values, _noise = pgm.marginals(pgm.gaussian_graph({"X": 3, "Y": 2}, nodes))[
        "X"
    ].equations()
    assert matrix.tolist() == [[1, 0, 0], [0, 1, 1]] and values == pytest.approx([3, 2])


def slowly_turning(seed, n, noise):
    random = np.random.default_rng(seed)
    spin = random.normal(size=(n, n)) * 0.002
    turn = np.linalg.solve(np.eye(n) - spin + spin.T, np.eye(n) + spin - spin.T)
    sensor, start = random.normal(size=(len(noise), n)), random.normal(size=n)
    return pgm.StateSpace(turn, sensor, np.zeros((n, n)), noise, start, np.eye(n))


def refuses(estimate, system, length):
    """Whatever is not refused must be right."""
    states, y = system.simulate(length, seed=1)
    try:
        means, covariances = estimate(system, y)
    except pgm.ModelError as error:
        assert "Rounding swamps" in str(error)
        return True
    assert covers(means, np.einsum("tii->ti", covariances), states)
    return False


def test_smoothing_that_rounding_swamps_is_refused_or_right():
    for noise in (0, 1e-6):
        systems = [slowly_turning(seed, 20, [[noise]]) for seed in range(12)]
        refused = sum(refuses(pgm.StateSpace.smooth, each, 1000) for each in systems)
        assert bool(refused) == (not noise)


@pytest.mark.parametrize("noise", [[[0]], [[1e-28]], [[0, 0], [0, 1]], [[1, 2], [2, 4]]])
@pytest.mark.parametrize("estimate", [pgm.StateSpace.filter, lambda s, y: s.run(y).filtered])
def test_filtering_that_rounding_swamps_is_refused_or_right(estimate, noise):
    assert sum(refuses(estimate, slowly_turning(seed, 11, noise), 200) for seed in range(12))


def test_a_likelihood_that_rounding_swamps_is_refused():
    system = slowly_turning(6, 11, [[0]])
    with pytest.raises(pgm.ModelError, match="Rounding swamps"):
        system.log_likelihood(system.simulate(200, seed=1)[1])


def test_a_little_noise_lets_a_barely_observable_state_be_filtered():
    for seed in range(12):
        assert not refuses(pgm.StateSpace.filter, slowly_turning(seed, 11, [[1e-12]]), 200)


def test_the_steady_short_cut_holds_for_inputs_and_a_very_precise_sensor():
    random = np.random.default_rng(0)
    for _ in range(10):
        F, H, root, B = (random.normal(size=(3, width)) for width in (3, 3, 1, 1))
        F *= 0.9 / max(abs(np.linalg.eigvals(F)))
        system = pgm.StateSpace(F, H, root @ root.T, 1e-24 * np.eye(3), [0, 0, 0], np.eye(3), B)
        states, y = system.simulate(300, u := random.normal(size=300), seed=1)
        for estimate in (system.filter, system.smooth):
            assert estimate(y, u).means == pytest.approx(states, abs=1e-9)
