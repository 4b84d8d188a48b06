import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.inference.codes.channels import CHANNELS
from pgmstudio.inference.codes.code import Decoder, chance_of_one, decide
from pgmstudio.inference.codes.parity import ParityCode, checks_text
from pgmstudio.inference.codes.reception import is_as_sent, transmission_of
from pgmstudio.inference.codes.stepping import Run
from pgmstudio.inference.codes.transmission import ratios_in
from pgmstudio.model.watch import UNWATCHED
from tests.support import ROOT, SHARED_DATA, seeds

ALISTS = sorted((SHARED_DATA / "files" / "alist").glob("*.alist"))


def random_checks(rng):
    """Some are repeated, so the matrix often lacks rank."""
    bits = int(rng.integers(5, 10))
    checks = [sorted(rng.choice(bits, rng.integers(2, 5), replace=False)) for _ in range(4)]
    return bits, [checks[index] for index in rng.integers(4, size=rng.integers(1, 6))]


def codewords(bits, checks):
    words = itertools.product((0, 1), repeat=bits)
    return [w for w in words if all(sum(w[bit] for bit in check) % 2 == 0 for check in checks)]


def random_reception(seed):
    rng = np.random.default_rng(seed)
    bits, checks = random_checks(rng)
    model = pgm.code("checks", checks=checks_text(checks), bits=bits)
    ones = rng.uniform(0.02, 0.98, bits)
    return pgm.transmit(model, likelihoods=ones), ones, codewords(bits, checks)


def run_of(model, rule="sum-product", iterations=50, stops=False):
    code = transmission_of(model).code
    channel = ratios_in(model.findings, code.length)
    return Run(code, channel, Decoder(rule, iterations), stops, UNWATCHED)


def test_mackays_hamming_example():
    model = pgm.example("hamming")
    exact = [0.0615, 0.6738, 0.7460, 0.0615, 0.0615, 0.0615, 0.6594]
    decoded = pgm.decode(model)
    assert (decoded.word, decoded.exact) == ("0110001", True)
    assert_allclose([decoded.codewords[w] for w in ("0110001", "0000000")], [0.6315, 0.2456], 2e-4)
    assert_allclose(decoded.ones, exact, atol=5e-5)
    assert_allclose([p[1] for p in pgm.marginals(model, model.evidence).values()], exact, atol=5e-5)
    run = run_of(model)
    first = [0.1953, 0.8649, 0.7611, 0.1953, 0.1257, 0.1257, 0.5704]
    settled = [0.1379, 0.7716, 0.8856, 0.1379, 0.0839, 0.0839, 0.6371]
    assert_allclose(chance_of_one(run.at(1).beliefs), first, atol=5e-5)
    assert decide(run.at(2).beliefs).tolist() == [0, 1, 1, 0, 0, 0, 0]
    assert run.settled
    assert_allclose(chance_of_one(run.at(run.iterations).beliefs), settled, atol=5e-5)


def test_hamming_mends_any_one_error():
    for message, place in itertools.product(itertools.product((0, 1), repeat=4), range(7)):
        decoded = pgm.decode(pgm.transmit(pgm.code(), message, flips=[place]))
        assert decoded.received != decoded.sent == decoded.word
        assert decoded.message == "".join(map(str, message))


@given(seeds)
def test_the_encoder_gives_each_codeword_once(seed):
    bits, checks = random_checks(np.random.default_rng(seed))
    code = ParityCode(bits, [list(map(int, check)) for check in checks])
    messages = np.array(list(itertools.product((0, 1), repeat=code.dimension)), np.uint8)
    words = code.encode(messages)
    assert sorted(map(tuple, words.tolist())) == codewords(bits, checks)
    assert np.array_equal(words[:, code.carriers], messages)


@given(seeds)
def test_posteriors_agree_with_enumeration(seed):
    model, ones, words = random_reception(seed)
    weights = np.where(words, ones, 1 - ones).prod(axis=1)
    weights /= weights.sum()
    decoded = pgm.decode(model, "most-probable")
    spelled = ["".join(map(str, word)) for word in words]
    assert decoded.codewords == pytest.approx(dict(zip(spelled, weights, strict=True)))
    assert decoded.word == spelled[weights.argmax()]
    assert_allclose(decoded.ones, weights @ words, atol=1e-12)


@pytest.mark.parametrize(
    ("rule", "arithmetic"), [("sum-product", "sum-product"), ("min-sum", "max-product")]
)
@settings(max_examples=15)
@given(seed=seeds)
def test_messages_are_those_of_general_belief_propagation(rule, arithmetic, seed):
    model, _ones, _words = random_reception(seed)
    trace = pgm.trace(model, model.evidence, arithmetic=arithmetic, rounds=3, tolerance=0)
    assume(not trace.exact)
    run, bits = run_of(model, rule, 3), len(model.variables)
    pairs = list(zip(run.code.edges.bits, run.code.edges.checks + bits, strict=True))
    sent = Counter()
    for step in (each for each in trace if each.source is not None):
        arc = (step.source, step.target)
        sent[arc] += 1
        iteration = run.at(min(sent[arc], run.iterations))
        messages = iteration.to_checks if step.source < bits else iteration.to_bits
        if sent[arc] <= run.iterations:
            values = step.result.values
            ratio = messages[pairs.index(tuple(sorted(arc)))]
            assert chance_of_one(ratio) == pytest.approx(values[1] / values.sum())
    assert len(sent) == 2 * len(pairs)


@pytest.mark.parametrize("rule", ["sum-product", "min-sum"])
@pytest.mark.parametrize("channel", list(CHANNELS))
def test_stepping_ends_where_decoding_does(rule, channel):
    code = pgm.code("ldpc", bits=96, bits_per_check=6)
    for seed in range(5):
        model = pgm.transmit(code, "1101", channel, seed=seed)
        run, decoded = run_of(model, rule, stops=True), pgm.decode(model, rule)
        assert np.array_equal(chance_of_one(run.at(run.iterations).beliefs), decoded.ones)
        assert run.iterations == decoded.iterations or run.settled


def test_a_check_of_many_bits_is_never_a_table():
    ones = np.random.default_rng(1).uniform(0.001, 0.05, 60)
    model = pgm.transmit(pgm.code("checks", checks=checks_text([range(60)])), likelihoods=ones)
    others = np.prod(1 - 2 * ones) / (1 - 2 * ones)
    odd = ones * (1 - others)
    assert_allclose(pgm.decode(model).ones, odd / (odd + (1 - ones) * (1 + others)))
    assert "entries" not in vars(model.factors[0].kind)


def test_sure_messages_stay_finite_and_right():
    code = ParityCode(3, [[0, 1, 2]])
    sure = code.decode(np.array([[0.0, 300, -300]]), Decoder("sum-product", 1), UNWATCHED)
    assert sure.ratios[0, 0] == pytest.approx(math.log(2) - 300)
    surer = code.decode(np.array([[0.0, 900, -900]]), Decoder("sum-product", 1), UNWATCHED)
    assert -900 < surer.ratios[0, 0] < -600


@pytest.mark.parametrize("decoder", ["most-probable", "sum-product", "min-sum"])
def test_erasures_are_filled_or_left_open_and_contradictions_are_named(decoder):
    def decoded(flips):
        return pgm.decode(pgm.transmit(pgm.code(), "1011", "erasure", flips=flips), decoder)

    assert (decoded([0, 2]).received, decoded([0, 2]).word) == ("?0?1001", "1011001")
    assert decoded([0, 4, 6]).word == "?011?0?"
    with pytest.raises(pgm.ImpossibleEvidence, match="No codeword"):
        pgm.decode(pgm.transmit(pgm.code(), likelihoods=[1, 0, 0, 0, 0, 0, 0]), decoder)


@pytest.mark.parametrize("channel", list(CHANNELS))
def test_a_channel_errs_as_often_as_its_formula_and_its_ratios_say(channel):
    medium = CHANNELS[channel]
    signal = medium.disturb(np.ones(200_000), medium.usual, 1, np.random.default_rng(1))
    ratios = medium.ratios(signal, medium.usual, 1)
    wrong = np.mean(ratios < 0) + np.mean(ratios == 0) / 2
    assert wrong == pytest.approx(medium.uncoded(medium.usual), 0.04)
    assert chance_of_one(np.abs(ratios)).mean() == pytest.approx(wrong, 0.04)


def test_hammings_error_rate_is_that_of_two_flips_or_more():
    [seen] = pgm.error_rates(pgm.code(), noise=0.1)
    assert seen.word_error_rate == pytest.approx(1 - 0.9**7 - 7 * 0.1 * 0.9**6, 0.25)


@pytest.mark.parametrize(
    ("channel", "levels"),
    [("symmetric", [0.12, 0.05]), ("erasure", [0.55, 0.35]), ("gaussian", [0, 2.5])],
)
def test_the_ldpc_curve_falls_steeply_below_the_uncoded_one(channel, levels):
    bad, good = pgm.error_rates(pgm.example("ldpc-1008"), channel, levels, bits=25_000)
    assert bad.bit_error_rate > bad.uncoded / 2
    assert good.bit_error_rate < good.uncoded / 100
    assert good.uncoded > bad.uncoded / 3


def test_a_simulation_can_be_cancelled():
    watch = pgm.Watch(lambda _done: watch.cancel())
    with pytest.raises(pgm.Cancelled):
        pgm.error_rates(pgm.code(), noise=1e-6, bits=10**12, watch=watch)


def test_a_random_code_is_regular_and_has_no_loops_of_four():
    checks = pgm.code("ldpc", bits=204, bits_per_check=6).template.code.checks
    assert {len(set(check)) for check in checks} == {6}
    assert Counter(itertools.chain(*checks)) == dict.fromkeys(range(204), 3)
    assert max(len(set(a) & set(b)) for a, b in itertools.combinations(checks, 2)) == 1


@pytest.mark.parametrize("bits", [8, 20, 24, 56, 60, 1008])
def test_no_two_nodes_touch(bits):
    at = np.array([complex(*point) for point in pgm.code("ldpc", bits=bits).positions.values()])
    assert len(at) == bits + bits * 3 // 4
    assert np.abs(at[:, None] - at)[np.triu_indices(len(at), 1)].min() > 50


@pytest.mark.parametrize("path", ALISTS, ids=lambda path: path.stem)
def test_alist_codes_carry_a_message(path):
    opened = pgm.load(path)
    message = np.random.default_rng(1).integers(2, size=transmission_of(opened).code.dimension)
    decoded = pgm.decode(pgm.transmit(opened, message, "erasure", flips=[0]))
    assert decoded.message == "".join(map(str, message))
    for factor in opened.factors:
        assert sum(decoded.word[bit] == "1" for bit in factor.ids) % 2 == 0


def test_a_saved_transmission_keeps_its_graph_and_its_word(tmp_path):
    saved = pgm.load(ROOT / "tests" / "formats" / "version1" / "code.pgms")
    assert [f.ids for f in saved.factors[:3]] == [(0, 2, 7, 11), (0, 3, 4, 9), (0, 5, 8, 10)]
    assert pgm.decode(saved)[:2] == ("110101100001", "100111101000")
    assert saved.positions[0] == (1, 2) and is_as_sent(saved)
    pgm.save(saved, tmp_path / "again.pgms")
    assert pgm.load(tmp_path / "again.pgms") == saved


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: pgm.code("golay"), "not one of hamming"),
        (lambda: pgm.code("ldpc", bits=10**6), "from 4 to 20,000"),
        (lambda: pgm.code("ldpc", checks_per_bit=4), "more than checks per bit"),
        (lambda: pgm.code("checks", checks="1 2; 2 x"), "Check 2 has “x”"),
        (lambda: pgm.code("checks", checks="1 2 1"), "twice"),
        (lambda: pgm.code("checks", checks="1 2; 2"), "no message fits"),
        (lambda: pgm.code("checks", checks="1 999999999"), "20,000 bits"),
        (lambda: pgm.transmit(pgm.code(), "1021"), "place 3"),
        (lambda: pgm.transmit(pgm.code(), "10110"), "carries 4 bits"),
        (lambda: pgm.transmit(pgm.code(), noise=0.7), "to 0.5"),
        (lambda: pgm.transmit(pgm.code(), noise=[]), "one number"),
        (lambda: pgm.transmit(pgm.code(), flips=[7]), "from 0 to 6"),
        (lambda: pgm.transmit(pgm.code(), likelihoods=[0.5] * 6), "6 likelihoods"),
        (lambda: pgm.transmit(pgm.code(), likelihoods=[math.nan] * 7), "Likelihood 1"),
        (lambda: pgm.decode(pgm.code(), "viterbi"), "not one of"),
        (lambda: pgm.decode(pgm.example("asia")), "not a code"),
    ],
)
def test_bad_input_is_named(call, reason):
    with pytest.raises(pgm.Error, match=reason):
        call()


def test_a_likelihood_next_to_one_is_not_taken_for_certain():
    model = pgm.transmit(pgm.code(), likelihoods=[math.nextafter(1, 0), *[0.5] * 6])
    assert 36 < -ratios_in(model.findings, 7)[0] < 37
