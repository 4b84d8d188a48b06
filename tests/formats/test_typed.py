import pytest

import pgmstudio as pgm
from pgmstudio.formats.typed.cells import write_cells
from pgmstudio.formats.typed.names import read_findings
from pgmstudio.formats.typed.numbers import read_number, read_number_list


@pytest.mark.parametrize(
    "text",
    ["0.25", "0,25", "1/4", "25%", " 25 % ", ".25", "2.5E-1", "¼", "０．２５", "0,250", "+1 / 4"],
)
def test_spellings_of_a_quarter(text):
    assert read_number(text) == 0.25


def test_a_percentage_is_the_same_float_as_its_decimal():
    assert read_number("0.7%") == 0.007


@pytest.mark.parametrize("text", ["", "x", "nan", "1/0", "1.2.3", "1_0", "0.2 5", "10²", "1½"])
def test_what_is_not_a_number(text):
    with pytest.raises(pgm.ModelError, match="not a number"):
        read_number(text)


@pytest.mark.parametrize("text", ["1,000", "1/1,000"])
def test_a_comma_that_may_mark_thousands_is_refused(text):
    with pytest.raises(pgm.ModelError, match=r"1\.000 or 1000"):
        read_number(text)


def test_spaces_round_a_list_do_not_count_towards_its_limit():
    assert read_number_list(" 1 2,5, ", 2) == [1, 2.5]
    with pytest.raises(pgm.ModelError, match="at most 2"):
        read_number_list("1 2 3", 2)


def test_copied_names_are_not_formulas():
    assert write_cells([["=A1", "-2", "@x"]]) == "'=A1\t-2\t'@x\n"


MODEL = pgm.factor_graph({"a=b": ["<=5", "1,2", "z"]}, []).model


@pytest.mark.parametrize(
    ("texts", "weights"),
    [
        (["a=b=<=5"], (1, 0, 0)),
        (["a=b = 1,2"], (0, 1, 0)),
        (["a=b!=z", "a=b!=<=5"], (0, 1, 0)),
        (["a=b=1/4,50%,2"], (0.25, 0.5, 2)),
    ],
)
def test_findings(texts, weights):
    assert read_findings(MODEL, texts)["a=b"].weights == weights
