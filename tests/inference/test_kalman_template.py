from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.formats.typed.series import read_series, series_text
from pgmstudio.inference.gaussian import query
from pgmstudio.inference.gaussian.trace import GaussianTrace
from pgmstudio.inference.kalman.solving import simulated, solved
from pgmstudio.inference.kalman.stepping import Move, Schedule, Working
from pgmstudio.inference.templates import built, refilled
from pgmstudio.model.rows import Rows
from pgmstudio.model.state_space import Kalman, LeastSquares, constant_velocity, straight_line

VERSION_1 = Path(__file__).parents[1] / "formats" / "version1" / "state-space.pgms"


def random_template(seed, length=6):
    """Some have an input, a singular Q, a flat prior or changing regressors; all have gaps."""
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 4), 1 if seed % 4 == 3 else random.integers(1, 3)

    def covariance(size, rank):
        root = random.normal(size=(size, rank))
        return root @ root.T

    y = random.normal(size=(length, m))
    y[1:][random.random((length - 1, m)) < 0.2] = np.nan
    shared = {
        "mean": random.normal(size=n),
        "covariance": None if seed % 5 == 4 else covariance(n, n + 1),
        "R": covariance(m, m + 1),
        "length": length,
        "measurements": Rows(y),
    }
    if seed % 4 == 3:
        return LeastSquares(**shared, regressors=Rows(random.normal(size=(length, n))))
    pushed = {"B": random.normal(size=(n, 2)), "inputs": Rows(random.normal(size=(3, 2)))}
    return Kalman(
        **shared,
        **(pushed if seed % 2 else {}),
        F=random.normal(size=(n, n)),
        H=random.normal(size=(m, n)),
        Q=covariance(n, random.integers(1, n + 1)),
    )


def same(found, wanted):
    assert (found.flat_directions, found.exact_directions) == (
        wanted.flat_directions,
        wanted.exact_directions,
    )
    parts = ("mean", "covariance") if wanted.proper else ("weighted_mean", "precision")
    for part in parts:
        assert_allclose(getattr(found, part), getattr(wanted, part), rtol=1e-6, atol=1e-8)


def general_messages(template):
    model = built(template).model
    arcs = {}
    for step in GaussianTrace(model, {}):
        ends = step.factor.id, step.variable.id
        arcs[ends if step.to_variable else ends[::-1]] = step.result
    return arcs


@pytest.mark.parametrize("seed", range(12))
def test_every_lit_message_is_that_of_general_message_passing(seed):
    """The filter's are those of the graph that ends at its step."""
    template = replace(random_template(seed), drawn=6)
    run, schedule, whole = solved(template), Schedule(template), general_messages(template)
    so_far = [general_messages(replace(template, length=t + 1)) for t in template.steps]
    for index in range(schedule.count):
        move, step = schedule[index]
        for passed in Working(template, run, step).messages(move, template):
            same(passed.message, (so_far[step] if move is Move.INNOVATE else whole)[passed[:2]])


@pytest.mark.parametrize("seed", range(12))
def test_a_stretch_answers_as_the_whole_graph_does(seed):
    template = random_template(seed, length=8)
    whole = query.marginals(built(replace(template, drawn=8)).model, {})
    assert whole.log_z == pytest.approx(solved(template).log_likelihood)
    for first, drawn in ((0, 1), (2, 3), (6, 2)):
        part = query.marginals(built(replace(template, first=first, drawn=drawn)).model, {})
        assert part.log_z == pytest.approx(whole.log_z)
        for name, belief in part.items():
            same(belief, whole[name])


def test_a_long_run_builds_a_small_graph_without_running(monkeypatch, tmp_path):
    template = simulated(replace(constant_velocity(), length=100_000, first=70_000), 1, 0.1)
    with monkeypatch.context() as patch:
        patch.setattr(pgm.StateSpace, "run", None)
        document = built(template)
        pgm.save(document, tmp_path / "long.pgms")
        assert pgm.load(tmp_path / "long.pgms") == document
    assert len(document.factors) < 30
    belief = pgm.marginals(document)["x70002"]
    assert_allclose(belief.mean, solved(template).smoothed.means[70_001], rtol=1e-9)


def test_a_stretch_edited_by_hand_keeps_its_ends_in_a_file(tmp_path):
    document = built(replace(random_template(1), first=2, drawn=2))
    pgm.save(replace(document, template=None), tmp_path / "cut.pgms")
    found, wanted = pgm.marginals(pgm.load(tmp_path / "cut.pgms")), pgm.marginals(document)
    same(found["x3"], wanted["x3"])
    assert found.log_z == pytest.approx(wanted.log_z)


def test_dragged_nodes_stay_when_the_stretch_moves():
    template = random_template(0)
    document = built(template)
    node = next(factor.id for factor in document.factors if factor.name == "Q")
    moved = refilled(document.with_positions({node: (5, -400)}), replace(template, first=3))
    assert moved.positions[node] == (5, -400)
    assert "x6" in moved.variables and "x1" not in moved.variables


@pytest.mark.parametrize("prior", [None, 0.5])
def test_recursive_least_squares_ends_at_the_batch_fit(prior):
    covariance = prior and prior * np.eye(3)
    template = simulated(LeastSquares(mean=(0, 0, 0), covariance=covariance, length=25), 2)
    x, y = template.regressors.array, template.measurements.array[:, 0]
    normal = x.T @ x + np.eye(3) * (1 / prior if prior else 0)
    means, covariances = solved(template).filtered
    assert_allclose(means[-1], np.linalg.solve(normal, x.T @ y))
    assert_allclose(covariances[-1], np.linalg.inv(normal))


def test_simulation_follows_the_seed_the_model_and_the_share_of_gaps():
    template = replace(constant_velocity(), length=4000, R=((9,),))
    once = simulated(template, 5, 0.25)
    assert once == simulated(template, 5, 0.25) != simulated(template, 6, 0.25)
    noise = once.measurements.array[:, 0] - once.truth.array[:, 0]
    assert np.isnan(noise).mean() == pytest.approx(0.25, abs=0.03)
    assert np.nanstd(noise) == pytest.approx(3, abs=0.15)


def test_the_truth_outlasts_a_gap_but_not_other_data():
    template = simulated(replace(constant_velocity(), length=10), 1)
    y = template.measurements.array.copy()
    y[3:6], y[8] = np.nan, 99
    assert template.with_measurements(Rows(y)).truth == template.truth
    assert not template.with_measurements(Rows(y + 1)).truth
    assert not template.with_measurements(Rows([np.nan] * 7 + [1, 2, 3])).truth


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("F", np.eye(3), "F is 3 × 3, but the state has dimension 2, so it must be 2 × 2"),
        ("H", [[1], [0]], "H is 2 × 1, .* must be 1 × 2"),
        ("R", np.eye(2), "R is 2 × 2, but the measurement has dimension 1"),
        ("B", [[1]], "B is 1 × 1, .* must be 2 × 1"),
        ("mean", [1, 2, 3], "prior mean has length 3"),
        ("Q", [[1, 2], [2, 1]], "Q is not positive semi-definite"),
        ("covariance", [[1, 0.5], [0, 1]], "prior covariance is not symmetric"),
        ("measurements", Rows([[1, 2]]), "rows of length 2, but their dimension is 1"),
        ("length", 10**7, "the limit is 1,000,000"),
        ("names", ("a", "b", "c"), "There are 3 names"),
    ],
)
def test_bad_parts_are_refused_by_name(part, value, message):
    with pytest.raises(pgm.Error, match=message):
        constant_velocity().with_part(part, value)


def test_regressors_have_no_gaps_and_cover_the_measurements():
    with pytest.raises(pgm.Error, match="Step 4 has a measurement, but the regressors have 3"):
        straight_line().with_measurements(Rows([1, 2, 3, 4]))
    with pytest.raises(pgm.Error, match="gap at step 2"):
        straight_line().with_part("regressors", Rows([[1, 0], [1, None], [1, 2]]))


@pytest.mark.parametrize(
    ("text", "width", "rows"),
    [
        ("1 2 ? 4", 1, [1, 2, None, 4]),
        ("1,2,,4", 1, [1, 2, None, 4]),
        ("1,5\r\n\r\n2,5\r\n", 1, [1.5, None, 2.5]),
        ("[1,2]", 1, [1, 2]),
        ("1\t\n\t2,5\n", 2, [[1, None], [None, 2.5]]),
        ("[[1, 2],\n [NaN, 4]]", 2, [[1, 2], [None, 4]]),
        ("1,2\n3,\n", 2, [[1, 2], [3, None]]),
        ("1 2; -; 3 1e-3", 2, [[1, 2], [None, None], [3, 0.001]]),
        (" ", 2, []),
    ],
)
def test_series_are_read_as_typed_and_written_back(text, width, rows):
    assert read_series(text, width) == Rows(rows)
    assert read_series(series_text(Rows(rows)), width) == Rows(rows)


def test_a_faulty_series_names_the_step():
    with pytest.raises(pgm.Error, match="Step 3: “x” is not a number"):
        read_series("1 2 x", 1)
    with pytest.raises(pgm.Error, match="Step 2 has a row of length 3"):
        read_series("1 2; 1 2 3", 2)


def test_a_version_1_file_keeps_opening():
    document = pgm.load(VERSION_1)
    template = document.template
    assert (document.title, template.names) == ("A cart", ("position", "velocity"))
    cart = pgm.StateSpace(
        [[1, 1], [0, 1]], [1, 0], [[0.25, 0.5], [0.5, 1]], 1, [0, 1], np.eye(2), [[0.5], [1]]
    )
    wanted = cart.smooth([1, 3, None, 6.5, 11], [0, 1, 1, 1, 1]).means
    assert_allclose(pgm.marginals(document)["x3"].mean, wanted[2])
    assert "x4" not in document.variables


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("6.5", '"six"', "only real numbers"),
        ("6.5", "[6, 5]", "rows of equal length"),
        ('"inputs": [0.0, 1.0]', '"inputs": null', "A series is a list"),
        ('"length": 5', '"length": 5000000000', "the limit is 1,000,000"),
        ('"drawn": 2', '"drawn": 0', "1 to 50 slices"),
        ('"H": [[1.0, 0.0]]', '"H": []', "H must be"),
    ],
)
def test_a_faulty_file_is_refused_plainly(tmp_path, old, new, message):
    (tmp_path / "bad.pgms").write_text(VERSION_1.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(pgm.Error, match=message):
        pgm.load(tmp_path / "bad.pgms")


def test_a_noise_so_small_that_it_counts_as_none_is_refused_plainly():
    template = replace(pgm.example("least-squares").template, R=((1e-300,),))
    with pytest.raises(pgm.ModelError, match="too little noise"):
        pgm.marginals(built(template))
