import contextlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.formats.typed.blocks import copy_block, paste_block
from pgmstudio.model import edits
from pgmstudio.model.cells import Reading
from tests.support import random_model, seeds

HALVES = [0.5, 0.5]
_, _, CPT, FAMILY = pgm.bayesian_network(
    {"A": ["no", "yes"], "B": ["no", "yes"], "C": ["low", "high"], "D": ["low", "high"]},
    [("A", HALVES), ("B", HALVES), (["A", "C"], HALVES * 2), (["A", "B", "D"], HALVES * 4)],
).factors
_, NUMBERED = pgm.bayesian_network(
    {"A": 2, "B": 2}, [("A", HALVES), (["A", "B"], HALVES * 2)]
).factors
[POTENTIAL] = pgm.markov_network({"A": 2, "B": 2}, [(["A", "B"], [1] * 4)]).factors


def paste(factor, text, row=0, column=0, reading=Reading.VALUE):
    rows, columns = range(row, row + 1), range(column, column + 1)
    return paste_block(factor, reading, text, rows, columns).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "0.1\t0.9\n0.25\t0.75\n",
        "0,1;0,9\r\n0,25;0,75",
        "0.1,0.9\n0.25,0.75",
        '"0,1","0,9"\n"0,25","0,75"',
        "10% 90%\n1/4  3/4",
        "\ufeff\n\t0.1\t0.9\t\n\t\t\t\n\t0.25\t0.75\t\n",
        "My table\t\n0.1\t0.9\n0.25\t0.75",
        "HIGH\tLOW\t\n0.9\t0.1\t\n0.75\t0.25\t",
        "Title\n\nA\tlow\thigh\nYES\t0.25\t0.75\nno\t0.1\t0.9",
        "\tlow\thigh\nyes\t0.25\t0.75\nno\t0.1\t0.9",
        "low high\nyes 0.25 0.75\nno 0.1 0.9",
        "yes\t0.25\t0.75\nｎｏ\t0.1\t0.9",
    ],
)
def test_forms_of_one_block(text):
    assert paste(CPT, text) == [[0.1, 0.9], [0.25, 0.75]]


@pytest.mark.parametrize(
    ("factor", "text", "words"),
    [
        (CPT, "", "no numbers"),
        (CPT, "words", "no numbers"),
        (CPT, "0.1\t0.9\n0.2\tx", "row 2, column 2"),
        (CPT, "0.1\t-0.9", "not negative"),
        (CPT, "0.1\t0.9\n0.2", "same length"),
        (CPT, "0.1\t0.2\t0.7", "does not fit"),
        (CPT, "hot\tcold\n0.1\t0.9", "headings hot, cold"),
        (CPT, "#DIV/0!\n0.3", "#DIV/0!"),
        (CPT, "A\tlow\thigh\nmaybe\t0.1\t0.9", "no state “maybe”"),
        (CPT, "A\tlow\thigh\nno\t0.1\t0.9\nno\t0.2\t0.8", "repeats"),
        (CPT, "low\thigh\n0.1\t0.9\n0.2\t0.8\n0.3\t1.7", "3 rows were pasted"),
        (CPT, "0.1\t0.9\n\t0.8", "row 2, column 1: The cell is empty"),
        (CPT, "A,low,high\nno,0,1,0,9", "does not match"),
        (FAMILY, "B\tZ\tlow\thigh\nno\tyes\t0.1\t0.9", "does not match"),
    ],
)
def test_refusals_name_the_cause(factor, text, words):
    with pytest.raises(pgm.ModelError, match=words):
        paste(factor, text)


def test_headings_choose_columns_and_the_selection_chooses_rows():
    assert paste(CPT, "high\tlow\n0.9\t0.1", row=1) == [HALVES, [0.1, 0.9]]
    assert paste(CPT, "high\n0.9\n0.8") == [[0.5, 0.9], [0.5, 0.8]]


def test_states_called_0_and_1_are_headings_only_in_a_spare_row():
    assert paste(NUMBERED, "1\t0\n0\t1") == [[1, 0], [0, 1]]
    assert paste(NUMBERED, "1\t0\n0.9\t0.1\n0.8\t0.2") == [[0.1, 0.9], [0.2, 0.8]]
    with pytest.raises(pgm.ModelError, match="does not fit"):
        paste(NUMBERED, "1\t0\n0\t1", row=1)


def test_one_number_acts_as_if_typed_or_fills_the_selection():
    assert paste(CPT, "0,2\n", row=1) == [HALVES, [0.2, 0.8]]
    assert paste_block(CPT, Reading.VALUE, "0", range(2), range(1, 2)).tolist() == [[0.5, 0]] * 2


@pytest.mark.parametrize("text", ["1\n2\n3\n4", "1\t2\t3\t4", "1\t2\n3\t4", "value\n1\n2\n3\n4"])
def test_a_potential_as_a_column_row_or_matrix(text):
    assert paste(POTENTIAL, text) == [[1], [2], [3], [4]]


@given(seeds, st.sampled_from(Reading), st.booleans())
def test_a_copy_pastes_back(seed, reading, labelled):
    model = random_model(seed).model
    reading = Reading.VALUE if model.directed else reading
    for factor in model.factors:
        rows, columns = map(range, factor.rows.shape)
        text = copy_block(factor, reading, rows, columns, labelled)
        blank = edits.set_table(model, factor.id, np.full_like(factor.rows, 7)).factor_by_id
        assert_allclose(paste_block(blank[factor.id], reading, text, rows, columns), factor.rows)


@given(st.lists(st.sampled_from([*'\t\t\n\n,;" 01AB', "0.5", "low", "high", "no"]), min_size=6))
def test_any_text_is_pasted_or_refused(pieces):
    for factor in (CPT, FAMILY, NUMBERED, POTENTIAL):
        with contextlib.suppress(pgm.ModelError):
            assert np.shape(paste(factor, "".join(pieces))) == factor.rows.shape
