import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm

PLAIN = """network unknown {}
variable A { type discrete [ 2 ] { a0, a1 }; }
variable B { type discrete [ 2 ] { b0, b1 }; }
probability ( A ) { table 0.2, 0.8; }
probability ( B | A ) {
  (a0) 0.9, 0.1;
  (a1) 0.3, 0.7;
}
"""
ROWS = "(a0) 0.9, 0.1;\n  (a1) 0.3, 0.7;"
DIALECTS = {
    "rows reordered": PLAIN.replace(ROWS, "(a1) 0.3, 0.7; (a0) 0.9, 0.1;"),
    "table, child slowest": PLAIN.replace(ROWS, "table 0.9 0.3 0.1 0.7;"),
    "default": PLAIN.replace("(a1)", "default"),
    "quoted": PLAIN.replace("B | A", '"B" "A"').replace("a0, a1", '"a0" "a1"'),
    "nested": PLAIN.replace("{}", "{") + "}",
    "comments": "/* a\n{ */" + PLAIN.replace(";\n", '; // "b; /*\n'),
    "capitals": PLAIN.replace("variable", "VARIABLE").replace("table", "Table"),
    "exponents": PLAIN.replace("0.2", "2E-1"),
    "no commas": PLAIN.replace("0.9, 0.1", "0.9 0.1").replace("0.3, 0.7", "0.3\t0.7"),
    "no leading zeros": PLAIN.replace(" 0.", " ."),
    "spaced rows": PLAIN.replace("(a0)", "( a0 )"),
    "trailing comma": PLAIN.replace("a1 }", "a1, }"),
    "no last semicolon": PLAIN.replace("0.7;", "0.7"),
    "property holding marks": PLAIN.replace("(a0)", 'property "a; } // b";(a0)'),
    "property over two lines": PLAIN.replace("(a0)", 'property "a;\n b";(a0)'),
    "property without semicolon": PLAIN.replace("(a0)", "property note\n(a0)"),
    "stray quotes": PLAIN.replace("(a", 'property size = 5";\n(a'),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects_agree(load, dialect):
    document = load(DIALECTS[dialect])
    assert document == load(PLAIN)
    assert pgm.marginals(document)["B"][1] == pytest.approx(0.58)


def test_the_last_parent_changes_fastest(load):
    text = PLAIN + "variable C { type discrete [2] {c0, c1}; }\n"
    document = load(text + "probability (C | A, B) { table .1 .2 .3 .4 .9 .8 .7 .6; }")
    assert document.factors[2].scope == ("A", "B", "C")
    assert_allclose(document.factors[2].values[..., 0], [[0.1, 0.2], [0.3, 0.4]])


@pytest.mark.parametrize("state", ["1st_Choice", "1.0", "_35_45]", "very low", "<5", "a/b"])
def test_bare_state_names(load, state):
    assert load(PLAIN.replace("a0", state)).variables["A"].states == (state, "a1")


def test_positions_keep_their_directions(load):
    text = PLAIN.replace("a1 };", "a1 }; property position = (0, 0);")
    document = load(text.replace("b1 };", 'b1 }; property "position = (-500, 900.5)";'))
    (ax, ay), (bx, by) = document.positions[0], document.positions[1]
    assert bx < ax and by > ay


def test_only_rounded_rows_are_rescaled(load):
    document = load(PLAIN.replace("0.1;", "0.09996;").replace("0.7;", "0.69;"))
    assert document.factors[1].faulty_rows.tolist() == [1]
    assert document.factors[1].rows[1].tolist() == [0.3, 0.69]


def test_a_missing_table_is_unfilled(load):
    document = load(PLAIN.replace("probability ( A ) { table 0.2, 0.8; }", ""))
    assert [factor.kind.filled for factor in document.factors] == [False, True]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("0.7", "-0.7", 7, "“-0.7;”"),
        ("0.7", "nan", 7, "“nan;”"),
        ("0.7", "O.7", 7, "“O.7;”"),
        ("0.3, 0.7", "0,3 0,7", 7, "2 numbers here, but found 4"),
        ("0.1;\n  (a1) 0.3,", "0.1, 0.3;\n  (a1)", 6, "2 numbers here, but found 3"),
        ("0.7;", "0.7; (a1) 0.3, 0.7;", 7, "twice"),
        ("0.7;", "0.7; (a2) 0.3, 0.7;", 7, "no state “a2”"),
        ("a1 }; }", "a1 }; (a0) 1; }", 2, "type discrete"),
        ("0.8; }", "0.8;", 5, "a row or table"),
        ("(a1)", "(a2)", 7, "no state “a2”"),
        ("(a1)", "(a0)", 7, "twice"),
        ("(a1)", "(a1, b0)", 7, "2 states for 1"),
        ("(a1) 0.3, 0.7;", "", 5, "no row for (a1)"),
        ("(a1) 0.3, 0.7;", "property function max;", 5, "noisy-max"),
        ("0.1;", "0.1", 6, "“;”"),
        ("B | A", "B | C", 5, "C is not declared"),
        ("variable B", "variable A", 3, "twice"),
        ("b0, b1", "b0 b1 b2", 3, "lists 3"),
        ("[ 2 ] { b0, b1", "[ 3 ] { very low, high", 3, "lists 2"),
        ("( A ) { table 0.2, 0.8;", "( A | B ) { default 0.2, 0.8;", 5, "cycle"),
        ("probability ( B", "/* probability ( B", 5, "never closed"),
        ("0.7;\n}", "0.7;", 7, "file ends"),
    ],
)
def test_a_broken_file_gives_the_line(refusal, old, new, line, words):
    error = refusal(PLAIN.replace(old, new))
    assert words in error.reason
    assert error.line == line


def test_forty_parents_are_refused_with_the_size(load):
    names = [f"v{i}" for i in range(41)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}\n" for name in names)
    with pytest.raises(pgm.TooLarge, match="16 TiB"):
        load(text + f"probability ({' '.join(names)}) {{ default 0.5 0.5; }}")
