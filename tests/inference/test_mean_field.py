"""Mean field, against the worked example and against sums over the whole joint."""

import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import integrate, stats

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.inference import enumeration
from pgmstudio.inference.mean_field.query import Climb, MeanFieldOptions
from pgmstudio.inference.mean_field.two_peaks import (
    Gaussian,
    TwoPeaks,
    descend_p_q,
    descend_q_p,
    kl_p_q,
    kl_q_p,
)
from pgmstudio.model.evidence import read_evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.rules import Equality, Parity
from pgmstudio.model.watch import UNWATCHED, Watch
from tests.support import SHARED_DATA, brute_force, grid, marginal, possible, seeds

XOR = pgm.markov_network({"A": 2, "B": 2}, [(["A", "B"], [0, 1, 1, 0])])


def mean_field(model, evidence=None, **options):
    return pgm.marginals(model, evidence, method="mean-field", **options)


def trace(model, evidence=None, **options):
    return pgm.trace(model, evidence, method="mean-field", **options)


def random_options(seed, model):
    rng = np.random.default_rng(seed + 2)
    names = [str(name) for name in rng.permutation(list(model.variables))]
    cuts = sorted(rng.integers(len(names) + 1, size=3))
    groups = [names[a:b] for a, b in itertools.pairwise(cuts)]
    return {"groups": groups, "start": str(rng.choice(["uniform", "random"])), "seed": seed}


def spread(model, factor):
    """A factor with an axis for each of the model's variables."""
    names = list(model.variables)
    axes = np.argsort([names.index(name) for name in factor.scope])
    shape = [len(v.states) if v.name in factor.scope else 1 for v in model.variables.values()]
    return factor.values.transpose(axes).reshape(shape)


def bound_of(q, joint):
    q = np.broadcast_to(q, joint.shape)
    return float(np.sum(q[q > 0] * (np.log(joint[q > 0]) - np.log(q[q > 0]))))


def test_the_misconception_cycle():
    model = pgm.example("misconception")
    q = mean_field(model)
    assert [q[name][1] for name in "ABCD"] == pytest.approx(
        [0.7973, 0.0418, 0.0001, 0.9994], abs=5e-5
    )
    assert q.log_z == pytest.approx(14.1191, abs=5e-5)
    assert q.is_bound and q.converged and not q.exact
    steps = trace(model, compare=True)
    assert steps.gap(steps.log_z) == pytest.approx(15.7898 - 14.1191, abs=1e-4)
    assert np.log(steps[0].inputs[0].values) == pytest.approx(np.log([30 * 5, 10]) / 2)


def test_different_starts_reach_different_optima():
    model = pgm.example("misconception")
    high, low = trace(model).optima()
    assert low.bound == pytest.approx(mean_field(model).log_z)
    assert high.bound == pytest.approx(mean_field(model, start={"B": "1", "D": "0"}).log_z)
    assert high.bound == pytest.approx(mean_field(model, starts=5).log_z)
    assert high.bound == pytest.approx(trace(model, starts=5).log_z)
    assert high.bound > low.bound + 1


def test_zeros_start_from_a_possible_state():
    steps = trace(XOR, compare=True)
    assert not steps.started_as_asked
    assert (steps.log_z, steps.reference.log_z) == pytest.approx((0, math.log(2)))
    assert sorted(optimum.marginals.tolist() for optimum in steps.optima()) == [
        [0, 1, 1, 0],
        [1, 0, 0, 1],
    ]
    assert mean_field(XOR, groups=[["A", "B"]]).log_z == pytest.approx(math.log(2))


@given(seeds)
@settings(max_examples=80)
def test_the_bound_never_falls_and_never_exceeds_ln_z(seed):
    model, evidence = possible(seed, most=6)
    options = random_options(seed, model) | {"rounds": 4}
    steps, joint = trace(model, evidence, **options), brute_force(model, evidence)
    bounds = [steps.bound_at(position).value for position in range(len(steps) + 1)]
    assert np.isfinite(bounds).all()
    assert (np.diff(bounds) > -1e-10).all()
    assert bounds[-1] <= math.log(joint.sum()) + 1e-10
    answer = mean_field(model, evidence, **options)
    assert answer.log_z == pytest.approx(bounds[-1], abs=1e-9) and bounds[-1] == steps.log_z
    assert answer.flat == pytest.approx(steps.beliefs_at(len(steps)).flat, abs=1e-9)


@given(seeds)
@settings(max_examples=60)
def test_each_update_and_bound_is_that_of_the_whole_joint(seed):
    model, evidence = possible(seed, most=5)
    steps = trace(model, evidence, rounds=2, **random_options(seed, model))
    joint, start = brute_force(model, evidence), steps.beliefs_at(0)
    terms = {step.result.scope: spread(model, step.previous) for step in steps[: len(steps.order)]}
    for axis, name in enumerate(model.variables):
        if not any(name in scope for scope in terms):
            terms[(name,)] = np.expand_dims(
                start[name], [a for a in range(joint.ndim) if a != axis]
            )
    for position, step in enumerate(steps, 1):
        scope = step.result.scope
        others = math.prod((q for s, q in terms.items() if s != scope), start=np.ones(joint.shape))
        logs = np.log(joint, out=np.full(joint.shape, -np.inf), where=joint > 0)
        wanted = np.exp(marginal(model, others * np.where(others > 0, logs, 0), scope))
        assert step.result.values == pytest.approx(wanted / wanted.sum(), abs=1e-9)
        inputs = math.prod((spread(model, f) for f in step.inputs), start=np.ones(joint.shape))
        product = marginal(model, inputs, scope)
        assert step.result.values == pytest.approx(product / product.sum(), abs=1e-9)
        terms[scope] = spread(model, step.result)
        q = math.prod(terms.values())
        assert steps.bound_at(position).value == pytest.approx(bound_of(q, joint), abs=1e-9)


@given(seeds)
@settings(max_examples=30)
def test_one_group_is_exact_and_so_are_its_counts(seed):
    model, evidence = possible(seed, most=5)
    options, joint = MeanFieldOptions(groups=[list(model.variables)]), brute_force(model, evidence)
    climb = Climb(model.model, {}, options)
    climb.observe(read_evidence(model.model, evidence))
    [found] = climb.optima(options, UNWATCHED)
    assert found.bound == pytest.approx(math.log(joint.sum()), abs=1e-9)
    counts = np.split(climb.ascent.counts(), np.cumsum([f.size for f in model.factors], dtype=int))
    counts.pop()
    for factor, count in zip(model.factors, counts, strict=True):
        assert count == pytest.approx(marginal(model, joint / joint.sum(), factor.scope).ravel())


@pytest.mark.parametrize("rule", [Parity, Equality])
@pytest.mark.parametrize("size", [3, 10])
@pytest.mark.parametrize("start", ["uniform", "random"])
def test_rules_whole_and_in_pieces(rule, size, start):
    rng, names = np.random.default_rng(size), [f"x{i}" for i in range(size)]
    document = pgm.factor_graph(dict.fromkeys(names, 2), [([n], rng.random(2)) for n in names])
    model = document.model
    check = Factor(model.next_id, tuple(model.variables.values()), rule((2,) * size))
    document = document.with_model(model.changed(factors=[*model.factors, check]))
    options = {"start": start, "groups": [names[1:3]]}
    bounds = list(trace(document, {"x0": 1}, **options).bounds.values())
    assert np.isfinite(bounds).all() and (np.diff(bounds) > -1e-10).all()
    answer = mean_field(document, {"x0": 1}, **options)
    assert list(answer) == names and len(answer.flat) == 2 * size
    assert answer.log_z == pytest.approx(bounds[-1], abs=1e-9)
    assert answer.log_z <= pgm.marginals(document, {"x0": 1}).log_z + 1e-10


def test_a_model_with_zeros_that_is_too_large_for_exact_inference():
    side, rng = 24, np.random.default_rng(0)
    cells = list(itertools.product(range(side), repeat=2))
    pairs = [((r, c), (r + down, c + 1 - down)) for r, c in cells for down in (0, 1)]
    unlike = [
        ([str(a), str(b)], rng.random((4, 4)) * (1 - np.eye(4))) for a, b in pairs if max(b) < side
    ]
    q = mean_field(pgm.markov_network(dict.fromkeys(map(str, cells), 4), unlike))
    assert math.isfinite(q.log_z)
    assert all(q[a] @ q[b] == 0 for (a, b), _table in unlike)


def test_a_long_run_is_replayed_in_any_order(monkeypatch):
    monkeypatch.setattr("pgmstudio.inference.traces.mean_field._MOST_CHECKPOINTS", 3)
    model = grid(5)
    steps = trace(model, rounds=23, tolerance=0)
    for rounds in (22, 3, 17, 18, 1, 23):
        wanted = mean_field(model, rounds=rounds, tolerance=0)
        assert steps.beliefs_at(25 * rounds).flat.tolist() == wanted.flat.tolist()
        assert steps.bounds[25 * rounds] == wanted.log_z


def test_resting_settled_regions_changes_no_answer():
    model = grid(15, strength=0.7)
    answer, every_update = mean_field(model), trace(model)
    assert answer.convergence.rounds == every_update.convergence.rounds > 30
    assert answer.flat == pytest.approx(every_update.beliefs_at(-1).flat, abs=1e-9)


def test_the_order_and_observed_variables():
    steps = trace(pgm.example("misconception"), {"B": "1"}, order=["D", "B"])
    assert [step.result.scope for step in steps[:4]] == [("D",), ("A",), ("C",), ("D",)]
    everything = trace(XOR, {"A": 0, "B": 1})
    assert (len(everything), everything.log_z) == (0, 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"groups": [["A", "B"], ["B"]]}, "B is in the groups twice"),
        ({"groups": ["A", "B"]}, "lists of names"),
        ({"groups": [["A", "Z"]]}, "Z"),
        ({"start": "best"}, "uniform, random"),
        ({"start": {"A": [0, 0]}}, "gives A no state"),
        ({"start": {"A": 0, "B": 0}}, "start allows has probability 0"),
        ({"starts": 0}, "starts"),
        ({"rounds": 0}, "rounds"),
        ({"damping": 0.5}, "damping"),
    ],
)
def test_bad_options_are_named(options, words):
    for ask in (mean_field, trace):
        with pytest.raises(pgm.Error, match=words):
            ask(XOR, **options)


def test_refusals():
    for options in ({}, {"start": "random"}, {"start": {"A": 0}}):
        with pytest.raises(pgm.ImpossibleEvidence):
            mean_field(XOR, {"A": 0, "B": 0}, **options)
    model = grid(5)
    with pytest.raises(pgm.TooLarge, match="group"):
        mean_field(model, groups=[list(model.variables)])
    with pytest.raises(pgm.Error, match="sum-product"):
        trace(XOR, arithmetic="max-product")
    watch = Watch()
    watch.cancel()
    with pytest.raises(pgm.Error, match="Cancelled"):
        mean_field(model, watch=watch)


def test_the_command_line_calls_it_a_bound(capsys):
    assert main(["query", "misconception", "--method", "mean-field", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["log_z"] == pytest.approx(14.1191, abs=5e-5)
    assert main(["query", "misconception", "--method", "mean-field"]) == 0
    assert "Z ≥" in capsys.readouterr().out


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the public networks")
def test_a_public_network_full_of_zeros():
    model = pgm.load(SHARED_DATA / "networks" / "pathfinder.bif.gz")
    q = mean_field(model, starts=3)
    assert pgm.most_probable(model).log_weight <= q.log_z <= 0 and q.converged


@pytest.mark.parametrize("q", [Gaussian(1, 1), Gaussian(-4, 0.55), Gaussian(0, 4.5)])
def test_both_divergences_against_quadrature(q):
    def log_p(x):
        return np.logaddexp(*(np.log([0.6, 0.4]) + stats.norm.logpdf(x, [-2.5, 2.5], 0.7)))

    def kl(a, b):
        return integrate.quad(lambda x: np.exp(a(x)) * (a(x) - b(x)), -40, 40, points=[-4, 0, 3])[0]

    log_q = stats.norm(*q).logpdf
    assert kl_q_p(q, TwoPeaks()) == pytest.approx(kl(log_q, log_p), abs=1e-5)
    assert kl_p_q(q, TwoPeaks()) == pytest.approx(kl(log_p, log_q), abs=1e-5)


@pytest.mark.parametrize("p", [TwoPeaks(), TwoPeaks(0), TwoPeaks(8, 0.05), TwoPeaks(2.5, 0.5)])
@pytest.mark.parametrize("start", [Gaussian(1, 1), Gaussian(-7, 0.55), Gaussian(7, 4.5)])
@pytest.mark.parametrize(("descend", "kl"), [(descend_q_p, kl_q_p), (descend_p_q, kl_p_q)])
def test_descent_only_falls_and_ends_at_a_minimum(p, start, descend, kl):
    path = descend(start, p)
    values = [kl(q, p) for q in path]
    assert (np.diff(values) < 1e-9).all()
    for nudge in 0.01 * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)]):
        assert kl(Gaussian(*(path[-1] + nudge)), p) > values[-1]


def test_an_update_counts_its_cases_and_totals_its_inputs():
    evidence = {"xray": [0.2, 0.9], "smoke": "yes"}
    groups = [["lung", "xray", "tub"], ["bronc", "dysp"]]
    trace = pgm.trace(pgm.example("asia"), evidence, method="mean-field", groups=groups)
    for index, step in enumerate(trace):
        revision = trace.revision(index)
        total = enumeration.product(step.inputs, step.result.variables)
        assert revision.total.kind.logs == pytest.approx(total.kind.logs)
        for each in revision.expectations:
            allowed = [np.isfinite(q.kind.logs).sum() for q in each.others]
            assert each.cases == (np.prod(allowed) if allowed else 0)
