"""libDAI factor graphs, parity-check matrices and DAGitty diagrams."""

import pytest

import pgmstudio as pgm
from pgmstudio.model.rules import Parity

FG = "# one factor\n1\n\n2\n7 3\n2 3\n3\n0 1.5\n1 2\n5 6\n"
ALIST = "3 2\n2 2\n1 2 1\n2 2\n1 0\n1 2\n2 0\n1 2\n2 3\n"
DAG = """See the diagram:
dag { bb="0,0,1,1"
"a b" [exposure,pos="0.1,0.2"]; Y [pos="0.9,0.8"]
"a b" -> M -> {Y Z} <- W [beta="0.2"]
Y <-> "a\xa0b"
} and that is all.
"""


def test_fg_has_its_first_variable_fastest_and_zeros_unlisted(load):
    [factor] = load(FG).factors
    assert factor.scope == ("x3", "x7")
    assert factor.values.tolist() == [[1.5, 2], [0, 0], [0, 6]]


@pytest.mark.parametrize(
    "text",
    [ALIST, ALIST.replace(" 0", ""), "2 3\n2 2\n2 2\n1 2 1\n1 2\n2 3\n1\n1 2\n2\n"],
    ids=["padded", "unpadded", "checks first"],
)
def test_alist_checks_are_rules(load, text):
    checks = [(factor.scope, factor.kind) for factor in load(text).factors]
    assert checks == [(("x1", "x2"), Parity((2, 2))), (("x2", "x3"), Parity((2, 2)))]


def test_dagitty_chains_groups_and_hidden_causes(load):
    document = load(DAG)
    assert {f.child.name: set(f.scope[:-1]) for f in document.factors if f.parents} == {
        "a b": {"U(Y, a b)"},
        "M": {"a b"},
        "Y": {"M", "W", "U(Y, a b)"},
        "Z": {"M", "W"},
    }
    assert not any(factor.kind.filled for factor in document.factors)
    assert document.variables["a b"].comment == "exposure"
    assert document.positions[1][1] - document.positions[0][1] > 100


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (FG.replace("5 6", "6 6"), 10, "below 6"),
        (FG.replace("5 6", "5 -6"), 10, "“-6”"),
        (FG.replace("5 6", "1 6"), 7, "twice"),
        (FG.replace("\n1\n", "\n2\n") + "1\n7\n3\n0\n", 13, "2 states before"),
        (ALIST.replace("2 3\n", "1 3\n"), 8, "disagree"),
        (ALIST.replace("2 3\n", "2 4\n"), 9, "from 1 to 3"),
        (ALIST.replace("3 2\n", "3 2 16\n"), 1, "only binary codes"),
        (DAG.replace("<->", "--"), 5, "(Y -- a b)"),
        (DAG.replace("<->", "->"), 5, "cycle"),
        (DAG.partition("Y <->")[0], 4, "file ends"),
    ],
)
def test_a_fault_gives_its_line(refusal, text, line, words):
    error = refusal(text)
    assert words in error.reason
    assert error.line == line


@pytest.mark.parametrize(
    "text",
    [
        "1\n3\n0 1 2\n9999 9999 9999\n0",
        "9\n" + "2\n0 1\n4000 4000\n0\n" * 9,
        "999999999 5\n3 3\n",
        "dag { {" + " ".join(f"p{i}" for i in range(40)) + "} -> C }",
    ],
    ids=["fg table", "fg model", "alist", "dagitty"],
)
def test_oversized_declarations_are_refused(load, text):
    with pytest.raises(pgm.TooLarge):
        load(text)
