"""Each formula shown, worked out from the numbers shown in it, gives the message that was sent."""

import itertools

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.explain.gaussians.outlines import chart, outlines
from pgmstudio.explain.gaussians.portraits import Portraits, portraits
from pgmstudio.explain.gaussians.rules import Close, Quantity, quantities
from pgmstudio.explain.gaussians.story import GaussianStory
from pgmstudio.explain.gaussians.words import Form, belief_lines
from pgmstudio.explain.gaussians.working import chosen_rules
from pgmstudio.explain.text import Tone
from pgmstudio.formats.typed.arrays import array_text, read_array, read_vector
from pgmstudio.inference.gaussian.trace import GaussianTrace
from pgmstudio.inference.loopy import LoopyOptions, Schedule
from pgmstudio.model.evidence import read_evidence

POWERS = {
    "": lambda a: a,
    "T": np.transpose,
    "−1": np.linalg.inv,
    "−T": lambda a: np.linalg.inv(a).T,
    "+": lambda a: np.linalg.pinv(a, 1e-10),
}


def evaluate(expression):
    parts, values = [], []
    opened = []
    for part in expression:
        if (isinstance(part, Quantity) or part == "(") and parts and parts[-1][-1] == ")":
            parts.append("@")
        if isinstance(part, Quantity):
            values.append(POWERS[part.power](part.numbers.reshape(len(part.numbers), -1)))
            parts.append(f"(values[{len(values) - 1}])")
        elif isinstance(part, Close):
            parts[opened.pop()] = f"POWERS[{part.power!r}]("
            parts.append(")")
        else:
            opened += [len(parts)] * (part == "(")
            parts.append(part.replace("−", "-"))
    return eval(" ".join(parts), {"POWERS": POWERS, "values": values})


def covariance(rng, n):
    root = rng.integers(-2, 3, (n, rng.choice([n + 1, n + 1, 1]))).astype(float)
    return root @ root.T


def random_graph(rng):
    """A tree in which any source may be missing or singular."""
    n, m = rng.integers(1, 4, 2).tolist()
    nodes = [
        (["x", "u", "s"], "addition"),
        (["s", "p", "q"], "equality"),
        (["p", "y"], pgm.gain(rng.integers(-2, 3, (m, n)))),
    ]
    for name, size in (("x", n), ("u", n), ("q", n), ("y", m)):
        if rng.random() < 0.75:
            nodes.append((name, pgm.normal(rng.normal(size=size), covariance(rng, size))))
    return pgm.gaussian_graph({**dict.fromkeys("xuspq", n), "y": m}, nodes), {}


def random_network(rng):
    sizes = dict(zip("ABCD", rng.integers(1, 3, 4).tolist(), strict=True))
    nodes = []
    for *parents, child in ("A", "B", "ABC", "CD"):
        n = sizes[child]
        weights = [rng.normal(size=(n, sizes[parent])) for parent in parents]
        node = pgm.normal(rng.normal(size=n), covariance(rng, n), weights)
        nodes.append(([*parents, child], node))
    seen = rng.choice(["C", "D"])
    return pgm.gaussian_network(sizes, nodes), {seen: rng.normal(size=sizes[seen])}


def check_formulas(story):
    checked = 0
    for story.form in Form:
        for position in range(1, len(story) + 1):
            step = story.step(position)
            assert story.explain(position, 4).sections[-1].chart
            for rule in chosen_rules(step, story.form):
                for expression, sent in zip(
                    rule[1:], quantities(step.result, rule.form), strict=True
                ):
                    found = evaluate(expression).reshape(sent.numbers.shape)
                    np.testing.assert_allclose(found, sent.numbers, rtol=1e-6, atol=1e-7)
                    checked += 1
    return checked


@pytest.mark.parametrize("make", [random_graph, random_network])
def test_formulas_give_the_messages(make):
    checked = 0
    for seed in range(20):
        document, seen = make(np.random.default_rng(seed))
        try:
            trace = GaussianTrace(document.model, read_evidence(document.model, seen))
        except pgm.ImpossibleEvidence:
            continue
        checked += check_formulas(GaussianStory(trace))
    assert checked > 150


@pytest.mark.parametrize("schedule", Schedule)
def test_formulas_hold_in_every_round_of_a_loop(schedule):
    model = pgm.example("gaussian-loop").model
    trace = GaussianTrace(model, {}, options=LoopyOptions(schedule, rounds=8), compare=True)
    story = GaussianStory(trace)
    assert check_formulas(story) > 50
    assert "cannot be trusted" in story.explain(len(story), 4).closing
    assert story.phases()[-1][1].stop == len(story)


def marginal(dimension, *nodes):
    variables = {"x": dimension, "y": 1} if len(nodes) > 1 else {"x": dimension}
    return pgm.marginals(pgm.gaussian_graph(variables, nodes))["x"]


def test_the_ellipse_holds_95_per_cent():
    mean, spread = np.array([1.0, -2.0]), np.array([[4.0, 1.5], [1.5, 1.0]])
    [outline], _frame = outlines([marginal(2, ("x", pgm.normal(mean, spread)))], small=False)
    offsets = outline.points - mean
    distances = np.einsum("ni,ij,nj->n", offsets, np.linalg.inv(spread), offsets)
    np.testing.assert_allclose(1 - np.exp(-distances / 2), 0.95)


def test_a_flat_direction_is_a_band_between_two_lines():
    band = marginal(2, (["x", "y"], pgm.gain([[1, 1]])), ("y", pgm.observed(3, 0.25)))
    [outline], _frame = outlines([band], small=False)
    sums = sorted(side.sum(axis=1).tolist() for side in outline.sides)
    np.testing.assert_allclose(sums, [[2.02] * 2, [3.98] * 2])
    [portrait] = portraits([band], 3, Form.MOMENTS)
    assert portrait.lines == ["ξ = (12, 12)", "W = [4  4; 4  4]", "flat in 1 direction"]
    assert belief_lines(band, 3) == ["unknown", "unknown"]


@pytest.mark.parametrize(
    ("mean", "variance", "text"),
    [(1e6 + 0.5, 1e-6, "1000000.5 ± 0.001"), (-2, 0, "−2"), (1e90, 1e-90, "1e+90 ± 1e−45")],
)
def test_extreme_beliefs_are_written_and_drawn(mean, variance, text):
    portrait = Portraits({"x": marginal(1, ("x", pgm.normal(mean, variance)))}, 3)["x"]
    assert portrait.lines == [text]
    assert (portrait.outline.points >= 0).all() and (portrait.outline.points <= 1).all()


def test_a_loop_that_diverges_beyond_any_float_is_still_written_and_drawn():
    nodes = [(name, pgm.normal(mean, 100)) for mean, name in enumerate("abcd", 1)]
    for value, inputs in enumerate(itertools.combinations("abcd", 3)):
        total = "stuv"[value]
        nodes += [([*inputs, total], "addition"), (total, pgm.observed(value, 0.01))]
    sums = pgm.gaussian_graph(dict.fromkeys("abcdstuv", 1), nodes)
    beliefs = pgm.marginals(sums, method="belief-propagation", schedule="parallel", rounds=2200)
    portrait = Portraits(beliefs, 3)["a"]
    assert portrait.lines == ["unknown ± 0.686"]
    assert np.isfinite(portrait.outline.points).all()
    drawn = chart([("", Tone.FIRST, beliefs["a"])], ["a"])
    assert np.isfinite(drawn.x_range).all()


@pytest.mark.parametrize(
    "text", ["1 0.5; -2 3", "1\t0,5\r\n−2\t3\r\n", "[[1,0.5],\n [-2,3]]", "1, 1 / 2\n-2, 3"]
)
def test_matrices_are_read_as_typed_or_pasted(text):
    assert read_array(text).tolist() == [[1, 0.5], [-2, 3]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [("1 2; 3", "row 2 has 1"), ("1 x", "not a number"), ("inf", "finite"), ("1 2; 3 4", "matrix")],
)
def test_bad_numbers_are_refused(text, reason):
    with pytest.raises(pgm.Error, match=reason):
        read_vector(text)


def test_written_numbers_read_back_exactly():
    numbers = np.random.default_rng(0).normal(size=(3, 3)) * [1e-30, 1, 1e30]
    assert (read_array(array_text(numbers)) == numbers).all()


def test_independence_in_the_numbers():
    heights = pgm.example("heights")
    assert pgm.independent(heights, "Mother", "Father")
    assert not pgm.independent(heights, "Mother", "Father", ["Grandson"])
    assert pgm.independent(heights, "Mother", "Grandson", ["Son"])
    links = [("Mother", "Son"), ("Father", "Son"), ("Son", "Grandson")]
    assert not pgm.is_i_map(heights, links=links)
    assert pgm.is_i_map(heights, links=[*links, ("Mother", "Father")])
    cancelling = pgm.gaussian_network(
        dict.fromkeys("ABC", 1),
        [
            ("A", pgm.normal(1, 2)),
            (["A", "B"], pgm.normal(0, 1, [0.3])),
            (["A", "B", "C"], pgm.normal(0, 1, [-0.9, 3])),
        ],
    )
    assert pgm.independent(cancelling, "A", "C") and not pgm.separated(cancelling, "A", "C")
