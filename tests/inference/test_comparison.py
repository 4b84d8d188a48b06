import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.inference import comparison
from pgmstudio.model.watch import UNWATCHED
from tests.support import brute_force, marginal


@pytest.fixture(autouse=True)
def one_run_each(monkeypatch):
    monkeypatch.setattr(comparison, "_MOST_RUNS", 1)


def test_errors_are_those_against_enumeration():
    model, evidence = pgm.example("misconception"), {"A": 0}
    joint = brute_force(model, evidence)
    trials = pgm.compare(model, evidence, samples=400, seed=1)
    assert "Bayesian network" in str(trials["rejection"].refusal)
    for method in ("elimination", "belief-propagation", "gibbs", "metropolis", "mean-field"):
        trial = trials[method]
        gaps = np.abs([trial.answer[n] - marginal(model, joint, [n]) / joint.sum() for n in "BCD"])
        assert (trial.error, trial.mean_error) == pytest.approx((gaps.max(), gaps.mean()))


def test_a_search_is_measured_by_its_shortfall():
    ising = pgm.example("ising")
    trials = pgm.compare(ising, most_probable=True, seed=1)
    shortfall = (
        pgm.most_probable(ising).log_weight - pgm.most_probable(ising, method="icm").log_weight
    )
    assert trials["icm"].error == pytest.approx(shortfall) and trials["elimination"].error == 0
    assert isinstance(trials["enumeration"].refusal, pgm.TooLarge)


def test_without_an_exact_answer_the_median_stands_in():
    model = pgm.example("misconception")
    answers = [pgm.marginals(model, method="gibbs", samples=20, seed=seed) for seed in range(3)]
    trials = [comparison.Trial("gibbs", 1, answer) for answer in answers]
    assert comparison.measured(trials[:1], model.model, {})[0].error is None
    middle = np.sort([answer.flat for answer in answers], axis=0)[1]
    errors = [trial.error for trial in comparison.measured(trials, model.model, {})]
    assert errors == pytest.approx([np.abs(answer.flat - middle).max() for answer in answers])


def test_a_slow_method_is_stopped_and_a_faulty_question_raised():
    asia = pgm.example("asia")
    trials = pgm.compare(asia, samples=10**11, seconds=0.02)
    assert isinstance(trials["gibbs"].refusal, comparison.OutOfTime)
    with pytest.raises(pgm.ImpossibleEvidence):
        pgm.compare(asia, {"tub": "yes", "either": "no"})


@pytest.mark.parametrize("maximises", [False, True])
def test_enumeration_keeps_to_the_time_limit(maximises):
    model = pgm.example("asia").model
    trial = comparison.trial("enumeration", maximises, model, {}, {}, 0, UNWATCHED)
    assert isinstance(trial.refusal, comparison.OutOfTime)
