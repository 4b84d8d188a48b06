from dataclasses import replace

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats.typed.edges import read_arrows, written_arrows
from pgmstudio.learning.drawing import sampled
from pgmstudio.model import selection
from pgmstudio.model.constraints import names_of
from tests.support import SHARED_DATA

STUDENT = pgm.example("student")


@pytest.fixture(scope="module")
def columns():
    return {name: list(own) for name, own in pgm.sample(STUDENT, samples=4000, seed=1).items()}


def edges(document):
    return set(names_of(document.model, document.model.arrows))


def test_the_generating_graph_comes_back_with_its_tables(columns):
    learned = pgm.learn_structure(columns, score="bic", model=STUDENT)
    assert pgm.compare_graphs(learned, STUDENT).distance == 0
    assert learned.positions == STUDENT.positions
    for ours, refitted in zip(learned.factors, pgm.fit(learned, columns).factors, strict=True):
        assert ours.values == pytest.approx(refitted.values)


@pytest.mark.parametrize("method", ["hill-climbing", "chow-liu"])
def test_the_order_of_columns_and_rows_changes_nothing(columns, method):
    turned = {name: columns[name][::-1] for name in reversed(columns)}
    first, second = (pgm.learn_structure(each, method=method) for each in (columns, turned))
    assert edges(first) == edges(second) and list(second.variables) == list(turned)


def test_constraints_are_kept_saved_and_follow_their_variables(columns, tmp_path):
    learned = pgm.learn_structure(columns, required=[("L", "D")], forbidden="G -- I", max_parents=1)
    pgm.save(learned, tmp_path / "m.pgms")
    loaded = pgm.load(tmp_path / "m.pgms")
    assert loaded == learned
    again = pgm.learn_structure(columns, model=loaded)
    assert ("L", "D") in edges(again) and not {("G", "I"), ("I", "G")} & edges(again)
    assert max(len(factor.parents) for factor in again.factors) == 1
    fewer = selection.delete(loaded, selection.Selection((loaded.variables["G"].id,)))
    assert fewer.constraints.required and not fewer.constraints.forbidden


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"required": "D -> G", "forbidden": "G -- D"}, "D → G cannot be both"),
        ({"required": "D -> G -> L -> D"}, "cycle: G → L → D → G"),
        ({"required": "D -> G <- I", "max_parents": 1}, "D → G, I → G cannot all"),
        ({"required": "D -> G <- I", "method": "chow-liu"}, "In a tree"),
        ({"forbidden": "D -> D"}, "itself"),
        ({"required": "D ->"}, "Write each edge"),
        ({"required": "D, G"}, "Write each edge"),
        ({"required": ["D", "G"]}, "Write each edge"),
        ({"required": "D -> Q"}, "no variable called “Q”"),
        ({"max_parents": -1}, "whole number"),
        ({"score": "aic"}, "not one of bic"),
        ({"score": "bdeu", "sample_size": 0}, "sample_size"),
        ({"restart": 3}, "not one of"),
        ({"missing": "drop"}, "not one of fill"),
        ({"model": pgm.example("misconception")}, "Bayesian network"),
    ],
)
def test_mistakes_are_named(columns, options, reason):
    with pytest.raises(pgm.ModelError, match=reason):
        pgm.learn_structure(columns, **options)


def test_names_that_hold_signs_can_be_typed():
    names = ["a, b", "x->y", "blood type"]
    model = pgm.bayesian_network(dict.fromkeys(names, 2), [(n, [0.5, 0.5]) for n in names]).model
    arrows = ((0, 1), (1, 2), (2, 0))
    assert read_arrows(model, written_arrows(model, arrows)) == arrows


def test_values_missing_because_of_others_do_not_bias_the_result(columns):
    """G is mostly blank where L takes its first state, so the complete rows are no fair sample."""
    chance, first = np.random.default_rng(0), STUDENT.variables["L"].states[0]
    lost = (np.array(columns["L"]) == first) & (chance.random(4000) < 0.8)
    gapped = columns | {
        "G": [None if gone else g for g, gone in zip(columns["G"], lost, strict=True)]
    }
    with pytest.warns(pgm.LearningWarning, match=f"{lost.sum():,} missing values were drawn"):
        filled = pgm.learn_structure(gapped, model=STUDENT)
    with pytest.warns(pgm.LearningWarning, match=f"{4000 - lost.sum():,} of 4,000"):
        dropped = pgm.learn_structure(gapped, model=STUDENT, missing="complete-rows")
    true = pgm.marginals(STUDENT)["G"]
    assert pgm.compare_graphs(filled, STUDENT).distance == 0
    assert abs(pgm.marginals(filled)["G"] - true).max() < 0.03
    assert abs(pgm.marginals(dropped)["G"] - true).max() > 0.1


def test_odd_data():
    assert not edges(pgm.learn_structure({"A": ["x"], "B": ["y"]}, "likelihood"))
    assert not edges(pgm.learn_structure({"A": ["x", "y"]}, method="chow-liu"))
    with pytest.raises(pgm.Error, match="No row of the data is complete"):
        pgm.learn_structure({"A": ["x", None], "B": [None, "y"]}, missing="complete-rows")


def test_a_hidden_variable_is_set_apart():
    with pytest.warns(pgm.LearningWarning, match="Left out.*G"):
        learned = pgm.learn_structure(sampled(STUDENT, 500, hidden=["G"]), model=STUDENT)
    assert all("G" not in edge for edge in edges(learned))
    assert pgm.marginals(learned)["G"].sum() == pytest.approx(1)


def test_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pgm.sample(STUDENT, samples=500, seed=0).save("cases.csv")
    assert not main(["learn", "cases.csv", "-o", "out.bif"])
    score = pgm.score(pgm.load("out.bif"), "cases.csv")
    assert f"BIC: {score:.2f}" in capsys.readouterr().out
    line = "learn cases.csv -o out.pgms --model student --search chow-liu --required L->D"
    assert not main(line.split())
    assert ("L", "D") in edges(pgm.load("out.pgms"))
    assert main(["learn", "cases.csv", "-o", "no.pgms", "--model", "student", "--score", "k2"]) == 2
    assert "add --search" in capsys.readouterr().err and not (tmp_path / "no.pgms").exists()


@pytest.mark.skipif(not SHARED_DATA.exists(), reason="needs the public networks")
def test_on_alarm_the_score_is_no_worse_than_pyagrum_s(tmp_path):
    peer = pytest.importorskip("pyagrum")
    file = tmp_path / "alarm.csv"
    pgm.sample(pgm.load(SHARED_DATA / "networks" / "alarm.bif.gz"), samples=20_000, seed=11).save(
        file
    )
    file.write_text(file.read_text("utf-8-sig"))
    learner = peer.BNLearner(str(file))
    learner.setNumberOfThreads(1)
    learner.useGreedyHillClimbing().useScoreBIC().useNoPrior()
    arcs = {tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()}
    others = [
        (a, b) for a in learner.names() for b in learner.names() if a != b and (a, b) not in arcs
    ]
    theirs = pgm.structure_report(file, required=arcs, forbidden=others)
    assert set(theirs.edges) == arcs
    assert pgm.score(pgm.learn_structure(file), file) >= theirs.score


def test_a_rule_lasts_while_its_parents_do():
    states = {name: ["no", "yes"] for name in "AB"}
    rule = pgm.noisy_max([[[1, 0], [0.2, 0.8]]], [0.9, 0.1])
    model = pgm.bayesian_network(states, [("A", [0.5, 0.5]), (["A", "B"], rule)])
    data = pgm.sample_data(model, 200)
    kept = pgm.structure_report(data, model=model, required="A -> B")
    assert type(kept.model.factors[1].kind) is type(model.factors[1].kind) and not kept.warnings
    with pytest.warns(UserWarning, match="plain table: B"):
        pgm.learn_structure(data, model=model, forbidden="A -> B")


def test_a_model_learnt_from_other_data_holds_no_rows(columns):
    private = replace(STUDENT, data=pgm.sample_data(STUDENT, 5))
    assert pgm.fit(private, columns).data is None
    assert pgm.learn_structure(columns, model=private).data is None
