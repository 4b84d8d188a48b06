"""Models in which rounding could decide the answer: each must be answered rightly or refused."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.inference.templates import built
from pgmstudio.model.rows import Rows
from pgmstudio.model.state_space import Kalman
from tests.inference.gaussian.oracles import flat_components, partly_unseen, tenths
from tests.inference.gaussian.test_exact_series import covers, refuses, slowly_turning

STEPS = 40
MIXING = [[0.7, 0.3], [0.3, 0.7]]


def drawn(system, y, **stretch):
    parts = {name: getattr(system, name) for name in ("F", "H", "Q", "R", "mean", "covariance")}
    stretch = stretch or {"drawn": len(y)}
    return built(Kalman(**parts, length=len(y), measurements=Rows(y), **stretch))


def flat_case(seed, extra_sensor_at=None):
    """A system, its measurements, and which components are flat when filtered and smoothed."""
    (F, H), random = partly_unseen(seed), np.random.default_rng([seed, 2])
    n = len(F)
    if extra_sensor_at:
        H = np.vstack([H, tenths(random, 1, n)])
    y = random.normal(size=(STEPS, len(H)))
    if extra_sensor_at:
        y[np.setdiff1d(range(STEPS), extra_sensor_at), -1] = np.nan
    root = random.normal(size=(n, random.integers(n + 2)))
    noises = root @ root.T, np.eye(len(H))
    system = pgm.StateSpace(F.astype(float), H.astype(float), *noises, np.zeros(n), None)
    return system, y, *flat_components(F, H, y)


def is_nan(estimates):
    return np.isnan(estimates.means).all(axis=1).tolist()


def test_the_sum_that_is_seen_is_estimated_as_if_it_were_the_whole_state():
    system = pgm.StateSpace(MIXING, [1, 1], np.diag([1, 2]), 1, [0, 0], None, [1, 2])
    alone, (y, u) = pgm.StateSpace(1, 1, 3, 1, 0, None, 3), np.sin(np.arange(600)).reshape(2, -1)
    run, wanted = system.run(y, u), alone.run(y, u)
    assert all(is_nan(run.filtered) + is_nan(run.smoothed)) and run.log_likelihood == np.inf
    for t in (0, 20, 150, 299):
        for part in ("filtered", "smoothed"):
            matrix, *numbers = getattr(run.step(t), part).equations()
            assert_allclose(matrix, [[1, 1]])
            assert_allclose(np.ravel(numbers), getattr(wanted.step(t), part).component(0))


@pytest.mark.parametrize("seed", [1, 7, 8, 11, 12, 15, 26, 63])
def test_a_mixture_that_no_output_sees_stays_flat(seed):
    system, y, filtered, smoothed = flat_case(seed)
    assert is_nan(system.filter(y)) == filtered.any(axis=1).tolist()
    assert is_nan(system.smooth(y)) == smoothed.any(axis=1).tolist()
    beliefs = pgm.marginals(drawn(system, y, first=20))
    assert np.isinf(beliefs["x22"].variances).tolist() == smoothed[21].tolist()


@pytest.mark.parametrize("seed", [1, 7, 8, 70, 115, 132, 178])
def test_a_mixture_stays_flat_until_a_late_sensor_sees_it(seed):
    system, y, filtered, _smoothed = flat_case(seed, range(30, STEPS))
    assert is_nan(system.filter(y)) == filtered.any(axis=1).tolist()


def test_a_late_sensor_gives_the_estimates_and_likelihood_of_a_vague_prior():
    y, vague = np.random.default_rng(0).normal(size=(12, 2)), 1e20
    y[:6, 1] = np.nan
    flat, wanted = (
        pgm.StateSpace(MIXING, [[1, 1], [1, 0]], np.eye(2), np.eye(2), [0, 0], prior).run(y)
        for prior in (None, vague * np.eye(2))
    )
    for found, right in zip(flat.smoothed, wanted.smoothed, strict=True):
        assert_allclose(found, right, rtol=1e-6)
    assert flat.log_likelihood == pytest.approx(wanted.log_likelihood + np.log(2 * np.pi * vague))


@pytest.mark.parametrize("seed", [7, 22, 33, 45, 46])
def test_what_a_sensor_that_reported_once_left_flat_is_flat_or_refused(seed):
    system, y, filtered, _smoothed = flat_case(seed, [1])
    try:
        assert is_nan(system.filter(y)) == filtered.any(axis=1).tolist()
    except pgm.ModelError as error:
        assert "give it a prior" in str(error)


def test_a_component_that_is_seen_has_its_moments_beside_a_flat_mixture():
    system, y, *_flat = flat_case(22)
    y[::2] = np.nan
    beliefs, run = pgm.marginals(drawn(system, y, first=20)), system.run(y)
    for t in range(19, 23):
        assert np.isfinite(beliefs[f"x{t + 1}"].variances).tolist() == [0, 1, 0, 0, 0]
        assert_allclose(beliefs[f"x{t + 1}"].component(1), run.step(t).smoothed.component(1))


def test_regressors_that_add_up_to_another_leave_the_fit_flat():
    random = np.random.default_rng(0)
    x = random.normal(size=(500, 3)) @ [[1, 0, 0, 0.1], [0, 1, 0, 0.7], [0, 0, 1, 0.3]]
    system = pgm.StateSpace(np.eye(4), x[:, None], np.zeros((4, 4)), 1, np.zeros(4), None)
    run = system.run(random.normal(size=500))
    assert all(is_nan(run.filtered)) and run.step(-1).filtered.flat_directions == 1


def test_a_flat_prior_on_slow_seasons_is_not_refused():
    F = np.zeros((13, 13))
    F[-1, -1] = 1
    for k, angle in enumerate(2 * np.pi * np.arange(1, 7) / 365):
        c, s = np.cos(angle), np.sin(angle)
        F[2 * k : 2 * k + 2, 2 * k : 2 * k + 2] = [[c, s], [-s, c]]
    parts = F, [1, 0] * 6 + [1], 1e-3 * np.eye(13), 1, np.zeros(13)
    flat, vague = pgm.StateSpace(*parts, None), pgm.StateSpace(*parts, 1e12 * np.eye(13))
    y = flat.simulate(500, seed=1)[1]
    assert_allclose(flat.filter(y).means[-1], vague.filter(y).means[-1], atol=1e-6)


def test_an_unseen_mixture_is_refused_once_it_has_outgrown_the_digits():
    F, H = (each.astype(float) for each in partly_unseen(2))
    F *= 1.5 / max(abs(np.linalg.eigvals(F)))
    one, y = np.eye(len(F)), np.ones((120, len(H)))
    system = pgm.StateSpace(F, H, one, np.eye(len(H)), np.zeros(len(F)), one)
    variances = system.filter(y[:30]).variances.max(axis=1)
    assert variances[-1] / variances[-2] == pytest.approx(1.5**2, rel=1e-3)
    with pytest.raises(pgm.ModelError, match="Observe it"):
        system.filter(y)


@pytest.mark.parametrize("ask", [pgm.marginals, pgm.trace, lambda model: pgm.joint(model, ["x40"])])
@pytest.mark.parametrize("seed", [1, 11])
def test_a_long_drawn_graph_that_loses_its_flat_direction_is_refused(seed, ask):
    system, y, _filtered, smoothed = flat_case(seed)
    assert smoothed.any(axis=1).all()
    with pytest.raises(pgm.ModelError, match="give it a prior"):
        ask(drawn(system, y))


@pytest.mark.parametrize(
    ("seed", "n", "noise"), [(1, 9, 0), (2, 10, 0), (7, 15, 0), (0, 14, 1e-25)]
)
def test_a_drawn_graph_that_rounding_swamps_is_refused_and_not_called_impossible(seed, n, noise):
    system = slowly_turning(seed, n, [[noise]])
    with pytest.raises(pgm.ModelError, match="Rounding swamps"):
        pgm.marginals(drawn(system, system.simulate(STEPS, seed=1)[1]))


def test_a_drawn_graph_without_noise_that_is_well_observed_is_answered():
    system = slowly_turning(0, 3, np.zeros((2, 2)))
    states, y = system.simulate(STEPS, seed=1)
    belief = pgm.marginals(drawn(system, y))["x1"]
    assert covers(belief.mean, belief.variances, states[0])
    y[20] += 1e-4
    with pytest.raises(pgm.ImpossibleEvidence):
        pgm.marginals(drawn(system, y))


@pytest.mark.parametrize(("seed", "n", "noise"), [(0, 14, 6.3e-25), (4, 13, 1.2e-26)])
def test_smoothing_with_next_to_no_noise_is_refused_or_right(seed, n, noise):
    assert refuses(pgm.StateSpace.smooth, slowly_turning(seed, n, [[noise]]), 150)


def test_exact_measurements_that_are_at_odds_only_by_rounding_are_not_called_impossible():
    """The sum that is seen decays, while the rounding of the difference stays."""
    nothing = np.zeros((2, 2))
    system = pgm.StateSpace([[0.7, -0.3], [-0.3, 0.7]], [1, 1], nothing, 0, [1, 2], np.eye(2))
    with pytest.raises(pgm.ModelError, match="Rounding swamps"):
        system.filter(system.simulate(60, seed=1)[1])
