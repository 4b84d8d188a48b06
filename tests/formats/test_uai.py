import math

import pytest

import pgmstudio as pgm

MARKOV = "MARKOV\n2\n2 3\n1\n2 0 1\n6\n1 2 3\n4 5 6\n"
BAYES = "BAYES # child first\n2\n2 2\n2\n2 1 0\n1 1\n4 0.9 0.1 0.3 0.7\n2 2e-1 0.8\n"


def test_the_last_variable_changes_fastest(load):
    beliefs = pgm.marginals(load(MARKOV))
    assert beliefs.log_z == pytest.approx(math.log(21))
    assert beliefs["x0"] == pytest.approx([2 / 7, 5 / 7])


def test_an_unsorted_scope_keeps_its_order(load):
    assert pgm.marginals(load(MARKOV.replace("2 0 1", "2 1 0")))["x0"][0] == pytest.approx(9 / 21)


def test_bayes_has_the_child_last(load):
    document = load(BAYES)
    assert document.factors[0].title == "P(x0 | x1)"
    assert pgm.marginals(document)["x0"][1] == pytest.approx(0.58)


@pytest.mark.parametrize("row", [[0, 0], [0.333, 0.666]])
def test_bayes_rows_are_never_rescaled(load, row):
    document = load(BAYES.replace("0.3 0.7", f"{row[0]} {row[1]}"))
    assert document.model.kind == "factor-graph"
    assert document.factors[0].values[1].tolist() == row


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("5 6", "5,5 6", 8, "“5,5”"),
        ("5 6", "-5 6", 8, "“-5”"),
        ("5 6", "5", 8, "file ends"),
        ("5 6", "5 6\n7", 9, "end of the file"),
        ("\n6\n", "\n5\n", 6, "6, the size"),
        ("2 0 1", "2 1 2", 5, "from 0 to 1"),
        ("2 0 1", "2 0 0", 5, "twice"),
        ("2\n2 3", "2\n0 3", 3, "number of states"),
    ],
)
def test_a_broken_file_gives_the_line(refusal, old, new, line, words):
    error = refusal(MARKOV.replace(old, new))
    assert words in error.reason
    assert error.line == line


@pytest.mark.parametrize(
    "body",
    ["999999999999", "1 999999999", "3 9999 9999 9999 1 3 0 1 2", "2 4000 4000 5" + " 2 0 1" * 5],
)
def test_oversized_declarations_are_refused(load, body):
    with pytest.raises(pgm.TooLarge):
        load("MARKOV " + body)


@pytest.mark.parametrize(
    ("text", "states"), [("1 1 2", {1: 2}), ("1\n2 0 1 1 0", {0: 1, 1: 0}), ("0", {}), ("", {})]
)
def test_evidence_beside_the_model(load, tmp_path, text, states):
    (tmp_path / "m.uai.evid").write_text(text)
    assert {id: f.state for id, f in load(MARKOV, "m.uai").findings.items()} == states


@pytest.mark.parametrize("text", ["1\n1 3", "1\n2 0", "2 0 0\n0 1", "2\n0 0"])
def test_broken_evidence_names_its_own_file(refusal, tmp_path, text):
    (tmp_path / "m.uai.evid").write_text(text)
    error = refusal(MARKOV, "m.uai")
    assert error.path.endswith(".evid")
    assert error.line == 2
