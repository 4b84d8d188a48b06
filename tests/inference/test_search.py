import json
import math

import numpy as np
import pytest
from hypothesis import given, settings

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.inference import queries
from pgmstudio.inference.search import record as recording
from pgmstudio.inference.search.options import SearchOptions, Strategy
from pgmstudio.inference.search.record import Record
from pgmstudio.model.evidence import read_evidence
from pgmstudio.model.factor import Factor
from pgmstudio.model.model import Kind, Model
from pgmstudio.model.rules import Piece, Rule
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable
from pgmstudio.model.watch import UNWATCHED
from tests.support import brute_force, possible, seeds, weight_of

SEARCHES = ["icm", "annealing", "genetic"]


@pytest.mark.parametrize("method", SEARCHES)
@settings(max_examples=40)
@given(seed=seeds)
def test_the_answer_is_possible_and_honestly_described(method, seed):
    model, evidence = possible(seed)
    joint, start = brute_force(model, evidence), ("findings", "random")[seed % 2]
    best = pgm.most_probable(model, evidence, method=method, seed=seed, rounds=9, start=start)
    weight = weight_of(model, joint, best.assignment)
    assert not best.exact and weight > 0 and best.log_weight == pytest.approx(math.log(weight))
    nearby = max(
        weight_of(model, joint, {**best.assignment, name: state})
        for name, variable in model.variables.items()
        for state in variable.states
    )
    assert best.convergence.converged == (nearby <= weight * (1 + 1e-9))
    assert best.convergence.converged or method != "icm"


@pytest.mark.parametrize("method", ["annealing", "genetic"])
@pytest.mark.parametrize("seed", range(4))
def test_searches_cross_the_zeros_that_trap_icm(method, seed):
    asia, start = pgm.example("asia"), {"tub": "yes", "lung": "no"}
    exact = pgm.most_probable(asia)
    assert pgm.most_probable(asia, method="icm", start=start).assignment["either"] == "yes"
    assert (
        pgm.most_probable(asia, method=method, start=start, seed=seed).assignment
        == exact.assignment
    )


def test_annealing_finds_the_ising_map_that_icm_misses():
    ising = pgm.example("ising")
    exact = pgm.most_probable(ising).log_weight
    assert pgm.most_probable(ising, method="icm").log_weight < exact - 1
    assert pgm.most_probable(ising, method="annealing", seed=1).log_weight == pytest.approx(exact)


def test_a_large_noisy_or_is_searched_without_its_table():
    causes = [f"c{i}" for i in range(60)]
    chances = [0.99 if name == "c7" else 0.01 for name in causes]
    model = pgm.bayesian_network(
        dict.fromkeys([*causes, "e"], ("false", "true")),
        [*((name, [0.9, 0.1]) for name in causes), ([*causes, "e"], pgm.noisy_or(chances))],
    )
    found = pgm.most_probable(model, {"e": "true"}, method="annealing", seed=0, rounds=200)
    assert [name for name in causes if found.assignment[name] == "true"] == ["c7"]


@pytest.mark.parametrize("strategy", Strategy)
@settings(max_examples=10)
@given(seed=seeds)
def test_a_record_replays_the_query_and_its_best_is_the_best_seen(strategy, seed):
    document, evidence = possible(seed)
    joint, options = brute_force(document, evidence), {"seed": seed, "rounds": 6, "population": 4}
    findings = read_evidence(document.model, evidence)
    record = Record(strategy, document.model, findings, SearchOptions(**options), UNWATCHED)
    assert record.best == pgm.most_probable(document, evidence, method=strategy, **options)
    seen = 0
    for moves in range(record.rounds * record.moves + 1):
        search = record.after(moves).search
        seen = max(seen, *(joint[tuple(member)] for member in search.members))
        assert joint[tuple(search.best)] == pytest.approx(seen)
        assert record.history[moves, 2] == pytest.approx(math.log(seen))


def test_a_long_record_stays_small_and_can_be_entered_anywhere():
    model, options = pgm.example("ising").model, SearchOptions(rounds=700, seed=2)
    record = Record(Strategy.ANNEALING, model, {}, options, UNWATCHED)
    assert len(record.history) < 700 and (np.diff(record.history[:, 2]) >= 0).all()
    for moves, current, _best in record.history[::37]:
        state = record.after(int(moves)).search.current
        assert record.land.log_weight(state) == pytest.approx(current)


def test_a_record_replays_from_where_it_was_last_entered_if_that_is_nearer(monkeypatch):
    monkeypatch.setattr(recording, "_MOST_COPIES", 2)
    monkeypatch.setattr(recording, "_FEW_REPLAYED_STATES", 0)
    model, options = pgm.example("asia").model, SearchOptions(30, seed=2, population=4)
    record = Record(Strategy.GENETIC, model, {}, options, UNWATCHED)
    assert not record.is_near(41)
    record.approach(41)
    assert record.is_near(44) and not record.is_near(45) and not record.is_near(40)
    for moves in (43, 45, 60, 42, 120, 0):
        fresh = Record(Strategy.GENETIC, model, {}, options, UNWATCHED)
        assert np.array_equal(record.after(moves).search.members, fresh.after(moves).search.members)


@pytest.mark.parametrize("method", SEARCHES)
def test_impossible_evidence_and_cancelling_end_a_search(method):
    asia, watch = pgm.example("asia"), pgm.Watch()
    with pytest.raises(pgm.ImpossibleEvidence):
        pgm.most_probable(asia, {"tub": "yes", "either": "no"}, method=method)
    watch.cancel()
    with pytest.raises(pgm.Cancelled):
        pgm.most_probable(asia, method=method, rounds=10**7, watch=watch)


@pytest.mark.parametrize(
    "options",
    [
        {"rounds": 0},
        {"temperature": 0},
        {"final_temperature": 99},
        {"population": 1},
        {"start": "best"},
        {"start": ["a"]},
        {"start": {"xray": "no"}},
        {"start": {"tub": "yes", "either": "no"}},
        {"over": "tub"},
        {"damping": 0.5},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(pgm.ModelError):
        pgm.most_probable(pgm.example("asia"), {"xray": "yes"}, method="annealing", **options)


def test_the_command_line_says_that_a_search_is_not_exact(capsys):
    arguments = ["query", "misconception", "--map", "--method", "genetic", "--seed", "3"]
    assert main(arguments) == 0 and "a better one may exist" in capsys.readouterr().out
    main([*arguments, "--json"])
    answer = json.loads(capsys.readouterr().out)
    assert not answer["exact"] and answer["log_weight"] == pytest.approx(math.log(5_000_000))


def test_a_large_rule_that_the_kernels_do_not_know_is_read_as_its_table():
    class Alternating(Rule):
        def _tabulate(self, size):
            return np.eye(1, size, 0b010101010).ravel()

        def pieces(self, variables, hidden):
            for place, variable in enumerate(variables):
                yield Piece((variable,), Table(np.eye(2)[place % 2]))

    bits = [Variable(id, f"x{id}", ("0", "1")) for id in range(9)]
    model = Model(Kind.FACTOR_GRAPH, bits, [Factor(9, tuple(bits), Alternating((2,) * 9))])
    best = queries.most_probable(model, {}, method="icm")
    assert "".join(best.assignment.values()) == "010101010" and best.log_weight == 0
