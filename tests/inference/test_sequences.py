import math
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.explain import reports
from pgmstudio.explain.numbers import from_log
from pgmstudio.inference import queries
from pgmstudio.inference.derived import derived
from pgmstudio.inference.sequences import matrices, passes
from pgmstudio.inference.sequences.answers import SequenceAnswers
from pgmstudio.inference.sequences.plan import slice_plan
from pgmstudio.inference.sequences.simulation import simulated
from pgmstudio.inference.sequences.stretch import log_left_out
from pgmstudio.model import unrolling
from pgmstudio.model.ids import copy_id, copy_number, template_of
from pgmstudio.model.slice_edits import shown_from, with_length, with_observed
from pgmstudio.model.tracks import Track
from tests.sequences import random_dynamic

WEATHER = pgm.HMM(
    [0.6, 0.4],
    [[0.7, 0.3], [0.4, 0.6]],
    [[0.1, 0.4, 0.5], [0.6, 0.3, 0.1]],
    states=["Rainy", "Sunny"],
    symbols=["walk", "shop", "clean"],
)
STUCK = pgm.HMM([0.5, 0.5], np.eye(2), [[0.9, 0.1, 0], [0.1, 0.8, 0.1]])


def test_the_weather_example_by_hand():
    answers = pgm.sequence(pgm.example("weather"), length=3)
    messages = answers.messages()
    assert_allclose(
        np.exp(messages.log_alpha), [[0.06, 0.24], [0.0552, 0.0486], [0.02904, 0.004572]]
    )
    assert_allclose(np.exp(messages.log_beta), [[0.1298, 0.1076], [0.38, 0.26], [1, 1]])
    assert_allclose(
        np.exp(messages.log_delta), [[0.06, 0.24], [0.0384, 0.0432], [0.01344, 0.002592]]
    )
    assert messages.back[1:].tolist() == [[1, 1], [0, 1]]
    assert_allclose(np.exp(answers.log_scales), [0.3, 0.1038 / 0.3, 0.033612 / 0.1038])
    assert math.exp(answers.best_log_weight) == pytest.approx(0.01344)
    for seen in ([0, 1, 2], "walk, shop, clean", ["walk", "shop", "clean"], np.c_[[0, 1, 2]]):
        assert_allclose(WEATHER.smooth(seen)[:, 0], [0.2317, 0.6241, 0.8640], atol=5e-5)
        assert_allclose(WEATHER.filter(seen)[:, 0], [0.2, 0.5318, 0.8640], atol=5e-5)
        assert WEATHER.viterbi(seen).tolist() == [1, 0, 0]
        assert math.exp(WEATHER.log_likelihood(seen)) == pytest.approx(0.033612)


def test_prediction_and_gaps():
    now = WEATHER.filter([0, 1, 2])[-1]
    ahead = [now @ np.linalg.matrix_power(WEATHER.transition, n) for n in (1, 2)]
    assert_allclose(WEATHER.predict([0, 1, 2], 2), ahead)
    for gaps in ([0, 1, 2, None, -1], np.array([0, 1, 2, np.nan, np.nan]), "w s c ? ?"):
        assert_allclose(WEATHER.smooth(gaps)[3:], ahead)
    assert_allclose(WEATHER.predict([]), [WEATHER.start])
    assert (WEATHER.smooth([]).shape, WEATHER.log_likelihood([])) == ((0, 2), 0)


def test_viterbi_sums_over_a_gap_rather_than_guessing_its_symbol():
    hmm = pgm.HMM([0.6, 0.4], np.eye(2), [[0.5, 0.5], [1, 0]])
    assert hmm.viterbi([None]).tolist() == [0]


def enumerated(document, until=None):
    """The joint with the evidence up to a slice, straight from the unrolled tables."""
    model = document.unrolled
    axes = {id: axis for axis, id in enumerate(model.variable_by_id)}
    joint = np.ones([len(v.states) for v in model.variables.values()])
    findings = {model.variables[name].id: f for name, f in document.evidence.items()}
    for factor in model.factors:
        child = factor.ids[-1]
        finding, parts = findings.get(child), [(factor.values, factor.ids)]
        last = document.slices.role(template_of(child)) == "terminal"
        if finding and (until is None or (copy_number(child) <= until and not last)):
            parts = [*parts[finding.forced :], (finding.weights, [child])]
        for values, ids in parts:
            whole = list(axes.values())
            joint = np.einsum(joint, whole, values, [axes[id] for id in ids], whole)
    return joint, lambda table, ids: np.einsum(table, list(axes.values()), [axes[i] for i in ids])


@pytest.mark.parametrize("seed", range(80))
def test_random_networks_agree_with_enumeration(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(passes, "_CHUNK_ENTRIES", 1)
    if seed % 3 == 0:
        monkeypatch.setattr(passes, "LEAST", 1)  # Every table then needs logarithms.
    document = random_dynamic(seed)
    if math.prod(len(v.states) for v in document.unrolled.variables.values()) > 30_000:
        document = with_length(document, 2)
    model, answers = document.unrolled, pgm.sequence(document)
    joint, marginal = enumerated(document)
    if not joint.any():
        for answer in ("smoothed", "filtered", "best", "log_likelihood"):
            with pytest.raises(pgm.ImpossibleEvidence):
                getattr(answers, answer)
        return
    assert answers.log_likelihood == pytest.approx(math.log(joint.sum()), abs=1e-10)
    so_far = [enumerated(document, time)[0] for time in range(document.slices.length)]
    path, counts = [], {f.title: np.zeros(f.shape) for f in document.all_tables.factors}
    for id, copy in model.variable_by_id.items():
        name, time = document.model.variable_by_id[template_of(id)].name, copy_number(id)
        assert_allclose(answers.smoothed[name][time], marginal(joint, [id]) / joint.sum())
        if template_of(id) not in document.slices.outside:
            expected = marginal(so_far[time], [id])
            assert_allclose(answers.filtered[name][time], expected / expected.sum())
        path.append(answers.best[name][time])
        table, finding = model.cpt_of[id], document.evidence.get(copy.name)
        if not (finding and finding.forced):
            shared = document.all_tables.factor_by_id[template_of(table.id)]
            counts[shared.title] += marginal(joint, table.ids) / joint.sum()
    for title, expected in counts.items():
        assert_allclose(answers.counts[title], expected, atol=1e-12)
    decoded = marginal(
        joint, [id for id, s in zip(model.variable_by_id, path, strict=True) if s >= 0]
    )
    assert decoded[tuple(s for s in path if s >= 0)] == pytest.approx(decoded.max())
    assert answers.best_log_weight == pytest.approx(math.log(decoded.max()), abs=1e-10)


@pytest.mark.parametrize("seed", range(30))
def test_a_stretch_answers_as_the_whole_sequence_does(seed, monkeypatch):
    monkeypatch.setattr(unrolling, "MOST_DERIVED_VARIABLES", 6)
    monkeypatch.setattr(passes, "_CHUNK_ENTRIES", 2 ** (seed % 8))
    document = random_dynamic(seed, 9, zeros=seed % 4 == 0)
    for start in (4, 0, 9, 1):
        shown = derived(shown_from(document, start))
        assert len(shown.variables) < len(document.unrolled.variables) + 1
        try:
            whole = pgm.marginals(document, document.evidence)
        except pgm.ImpossibleEvidence:
            with pytest.raises(pgm.ImpossibleEvidence):
                queries.marginals(shown.model, shown.findings)
            continue
        part = queries.marginals(shown.model, shown.findings)
        assert part.log_z + log_left_out(shown.model) == pytest.approx(whole.log_z, abs=1e-10)
        for name in part.keys() - {"Evidence elsewhere"}:
            assert_allclose(part[name], whole[name], atol=1e-12)


def test_matrices_answer_as_the_trellis_does(monkeypatch):
    monkeypatch.setattr(matrices, "_CHUNK_ENTRIES", 2**12)
    multiplied_out = 0
    for seed in range(150):
        bare = random_dynamic(seed, 1).without_findings()
        if bare.slices.outside:
            continue
        seen = list(bare.model.variable_by_id)[: seed % 3 + 1]
        document = simulated(with_length(bare, 600), seed, seen, gap_share=0.3)
        if chain := matrices.matrix_chain(document, pgm.Watch()):
            multiplied_out += 1
            quick = SequenceAnswers(document)
            with monkeypatch.context() as patch:
                patch.setattr(matrices, "_SHORTEST", math.inf)
                slow = SequenceAnswers(document)
            assert quick.log_likelihood == pytest.approx(slow.log_likelihood, abs=1e-9)
            assert quick.best.log_weight == pytest.approx(slow.best.log_weight, abs=1e-9)
            path = with_observed(document, {id: Track(s) for id, s in quick.best.states.items()})
            assert SequenceAnswers(path).log_likelihood == pytest.approx(
                slow.best.log_weight, abs=1e-9
            )
            for id in chain.carried:
                assert_allclose(quick.beliefs_of(id), slow.smoothed[id])
                assert_allclose(quick.beliefs_of(id, filtered=True), slow.filtered[id])
    assert multiplied_out > 10


def test_a_long_chain_does_not_underflow():
    half = np.full((2, 2), 0.5)
    hmm, seen = pgm.HMM(half[0], half, half), [0] * 1100
    assert hmm.log_likelihood(seen) == pytest.approx(-762.4619, abs=1e-4)
    assert_allclose(hmm.smooth(seen), 0.5)
    shown = derived(hmm.to_model(seen))
    beliefs = queries.marginals(shown.model, shown.findings)
    assert reports.normaliser(shown.model, beliefs, 1) == [
        f"P(evidence) = {from_log(-762.4619, 3)}"
    ]


def test_a_state_that_scaling_alone_would_lose_comes_back():
    seen = [0] * 2000 + [2]
    assert_allclose(STUCK.smooth(seen)[0], [0, 1])
    assert STUCK.log_likelihood(seen) == pytest.approx(math.log(0.5) + 2001 * math.log(0.1))
    assert set(STUCK.viterbi(seen)) == {1}
    assert_allclose(STUCK.smooth(seen[::-1])[-1], [0, 1])
    tiny = pgm.HMM([1, 1e-200], np.eye(2), [[1, 0], [1, 1e-200]])
    assert tiny.log_likelihood([1]) == pytest.approx(-400 * math.log(10))


def test_a_stretch_refuses_what_its_tables_cannot_hold():
    calm = derived(shown_from(STUCK.to_model([0] * 3000), 1500))
    assert queries.marginals(calm.model, calm.findings)["State[1600]"][0] == 1
    torn = derived(shown_from(STUCK.to_model([0] * 2999 + [2]), 1500))
    with pytest.raises(pgm.TooLarge, match="1,501 to 2,000"):
        queries.marginals(torn.model, torn.findings)


def test_a_million_slices_are_not_a_million_objects():
    pgm.sequence(simulated(WEATHER.to_model(), 0)).smoothed  # noqa: B018
    tracemalloc.start()
    document = simulated(WEATHER.to_model(length=10**6), seed=0)
    shown = derived(shown_from(document, 700_000))
    smoothed = pgm.sequence(document).smoothed["State"]
    blocks = len(tracemalloc.take_snapshot().traces)
    tracemalloc.stop()
    assert blocks < 50_000
    beliefs = queries.marginals(shown.model, shown.findings)
    assert_allclose(beliefs["State[700001]"], smoothed[700_000])
    assert copy_id(1, [700_000]) in shown.findings


@pytest.mark.parametrize("states", [2, 7])
def test_hmmlearn_agrees(states):
    peer = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(states, n_features=4)
    rng = np.random.default_rng(states)
    tables = [
        rng.dirichlet(np.ones(n), rows)
        for n, rows in [(states, None), (states, states), (4, states)]
    ]
    peer.startprob_, peer.transmat_, peer.emissionprob_ = tables
    hmm = pgm.HMM(*tables)
    seen = hmm.sample(3000, seed=1).observed[:, None]
    assert_allclose(hmm.smooth(seen), peer.predict_proba(seen), atol=1e-9)
    assert hmm.log_likelihood(seen) == pytest.approx(peer.score(seen))
    # Paths can tie, so it is their weights that must agree.
    path = hmm.viterbi(seen)
    steps = [
        hmm.start[path[:1]],
        hmm.transition[path[:-1], path[1:]],
        hmm.emission[path, seen[:, 0]],
    ]
    assert np.log(np.concatenate(steps)).sum() == pytest.approx(peer.decode(seen)[0], abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_simulated_runs_follow_the_tables(seed):
    document = random_dynamic(seed, 4).without_findings()
    runs = [pgm.simulate(document, seed=n) for n in range(400)]
    for name, expected in pgm.sequence(document).smoothed.items():
        drawn = np.array([run[name] for run in runs])[..., None] == np.arange(expected.shape[1])
        assert_allclose(drawn.mean(axis=0), expected, atol=0.1)
        assert not drawn[:, expected == 0].any()


def test_a_simulation_is_seeded_and_keeps_its_truth():
    document = with_length(pgm.example("machine"), 2000)
    run = simulated(document, 5, gap_share=0.25)
    assert run == simulated(document, 5, gap_share=0.25) != simulated(document, 6, gap_share=0.25)
    assert [run.model.variable_by_id[id].name for id in run.slices.observed] == ["Heat", "Noise"]
    for id, track in run.slices.observed.items():
        assert not track.contradicts(run.slices.truth[id])
        assert (track.states < 0).mean() == pytest.approx(0.25, abs=0.04)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: WEATHER.smooth([0, 1, 3]), "“3”, at position 3, is not a state of Symbol"),
        (lambda: WEATHER.smooth([0, 0.5]), "“0.5”, at position 2"),
        (lambda: WEATHER.viterbi(["walk", None, "swim"]), "“swim”, at position 3"),
        (lambda: WEATHER.smooth(np.zeros((3, 2), int)), r"shape \(3, 2\)"),
        (lambda: WEATHER.predict([0], 0), "steps"),
        (lambda: WEATHER.sample(10**9), "limit is 10,000,000"),
        (lambda: WEATHER.sample(5, seed=-1), "seed"),
        (
            lambda: pgm.HMM([1, 0], np.eye(3), np.eye(2)),
            r"transition needs the shape \(2, 2\), not \(3, 3\)",
        ),
        (
            lambda: pgm.HMM([1, 0], np.eye(2), np.eye(3)),
            r"emission needs the shape \(2, 3\), not \(3, 3\)",
        ),
        (lambda: pgm.HMM(np.eye(2), np.eye(2), np.eye(2)), "start needs"),
        (lambda: pgm.HMM([1, 0], [[1, 0], [1]], np.eye(2)), "transition holds only numbers"),
        (lambda: pgm.HMM([1, 0], [[1, 0], [1, 1]], np.eye(2)), r"State\[t−1\] = 1 sums to 2"),
        (
            lambda: pgm.HMM([1, 0], np.eye(2), np.eye(2)).smooth([0, 0, 1, 0]),
            r"position 3: Symbol\[3\] = 1",
        ),
        (lambda: STUCK.viterbi([0] * 900 + [3]), "position 901"),
        (lambda: pgm.HMM([1, 0], np.eye(2), np.eye(2)).viterbi([0] * 900 + [1]), "position 901"),
        (lambda: pgm.HMM([1, 0], np.eye(2), np.eye(2)).smooth([0] * 900 + [1]), "position 901"),
        (lambda: pgm.sequence(pgm.example("asia")), "no time slices"),
    ],
)
def test_bad_input_names_its_place(ask, message):
    with pytest.raises(pgm.Error, match=message):
        ask()


def test_many_symbols_cost_no_memory_for_each_slice():
    hmm = pgm.HMM([0.5, 0.5], np.eye(2), np.full((2, 10_000), 1e-4))
    assert_allclose(hmm.smooth(np.arange(50_000) % 10_000), 0.5)


def test_a_slice_too_wide_is_refused():
    names = [f"x{i}" for i in range(30)]
    later = [([f"{name}[t-1]", name], np.eye(2)) for name in names]
    wide = pgm.dynamic_network(dict.fromkeys(names, 2), [(n, [1, 0]) for n in names], later, 10**5)
    with pytest.raises(pgm.TooLarge, match="One slice"):
        pgm.sequence(wide)
    shown = derived(with_length(wide, 50))
    assert queries.marginals(shown.model, shown.findings)["x0[50]"].tolist() == [1, 0]


def test_a_pass_can_be_cancelled():
    watch = pgm.Watch()
    watch.cancel()
    with pytest.raises(pgm.Cancelled):
        pgm.sequence(pgm.example("weather"), watch=watch).smoothed  # noqa: B018


def test_a_slice_of_many_variables_is_planned_or_refused_without_a_search_of_them_all():
    def planned(parent_of):
        copy = [[0.9, 0.1], [0.2, 0.8]]
        tables = [([f"x{parent_of(n)}", f"x{n}"], copy) for n in range(1, 5000)]
        network = pgm.bayesian_network(
            {f"x{n}": 2 for n in range(5000)}, [("x0", [0.5, 0.5]), *tables]
        )
        document = with_length(network, 2)
        return slice_plan(document.model, document.slices)

    star = planned(lambda n: 0)
    assert len(star.repeated) == 5000 and max(len(stage.after) for stage in star.repeated) == 1
    with pytest.raises(pgm.TooLarge, match="One slice would need at least"):
        planned(lambda n: (n - 1) // 3)
