from dataclasses import replace

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.formats.data.sources import as_data
from pgmstudio.learning import drawing
from pgmstudio.learning.variables import with_reading, with_variables
from pgmstudio.model import edits
from pgmstudio.model.dataset import Reading
from pgmstudio.model.document import Document
from pgmstudio.model.model import Kind, Model
from tests.data import model_of, rows_of

LEVELS = model_of(A=["low", "high"], B=["x", "y"])


def holding(document, columns, **choices):
    return replace(document, data=pgm.read_data(columns, **choices))


def rows(document):
    return rows_of(as_data(document.data, document))


def renamed(document, old, new):
    return document.with_model(
        edits.retitle(document.model, document.variables[old].id, "name", new)
    )


def test_a_share_to_hide_that_is_no_number_is_named():
    with pytest.raises(pgm.ModelError, match="“hide” is a number"):
        pgm.sample_data(pgm.example("asia"), 5, hide="x")


def test_states_go_by_name_not_by_order():
    data = as_data({"A": ["high", "high", "high", "low"]}, LEVELS)
    assert np.bincount(data.codes[0]).tolist() == [1, 3]


@pytest.mark.filterwarnings("ignore:Row")
def test_suggested_states_do_not_depend_on_the_order_of_rows():
    for values in (["s10", "s2", "-1", "10", "9"], ["9", "10", "s2", "-1", "s10"]):
        assert as_data({"A": values}).variables[0].states == ("-1", "9", "10", "s2", "s10")


def test_the_user_says_what_is_missing_and_whether_case_matters():
    columns = {"A": ["NA", "-9", "Aa", "AA"]}
    data = as_data(pgm.read_data(columns, missing=["-9"], match_case=True))
    assert rows_of(data) == [("NA",), (None,), ("Aa",), ("AA",)]


def test_columns_follow_renames_even_swaps():
    document = holding(LEVELS, {"a": ["low", "high"], "B": ["y", "y"]})
    swapped = renamed(renamed(renamed(document, "A", "C"), "B", "A"), "C", "B")
    assert rows(swapped) == rows(document) == [("low", "y"), ("high", "y")]


def test_cells_follow_edits_of_states():
    document = holding(LEVELS, {"A": ["LOW", "high", "high"]})
    id = document.variables["A"].id
    assert rows(document.with_states(id, ["high", "low"], [0, 1])) == [("high",), *[("low",)] * 2]
    moved = document.with_states(id, ["new", "top", "low"], [None, 1, 0])
    assert rows(moved) == [("low",), ("top",), ("top",)]
    with pytest.raises(pgm.DataError, match="Row 2, column “A”: “high”"):
        rows(moved.with_states(id, ["new", "low"], [0, 2]))


def test_the_generating_model_and_plates_follow_too():
    source = pgm.example("plates")
    document = replace(source, data=pgm.sample_data(source, 20))
    before = as_data(document.data, document).codes
    for name, variable in source.variables.items():
        states = [f"{state}!" for state in variable.states]
        document = renamed(document, name, f"{name}2")
        document = document.with_states(variable.id, states, range(len(states)))
    assert np.array_equal(as_data(document.data, document).codes, before)
    assert dict(document.data.truth.variables) == dict(document.variables)


def test_bins_and_a_model_that_remembers_them():
    ages = [str(age) for age in range(10, 40)]
    empty = holding(Document(Model(Kind.BAYESIAN_NETWORK)), {"Age": [*ages, "?"]})
    made = with_variables(empty, ["Age"])
    assert made.variables["Age"].states == ("below 20", "20 to 30", "30 or more")
    fresh = as_data({"Age": ["19,9", 20, 1e9, None]}, made)
    assert fresh.codes.tolist() == [[0, 1, 2, -1]]
    recut = with_reading(made, "Age", Reading(cuts=(12.5,)))
    assert rows(recut)[2:4] == [("below 12.5",), ("12.5 or more",)]
    with pytest.raises(pgm.DataError, match="“old”"):
        as_data({"Age": ["old"]}, made)


def test_as_many_bins_as_states_are_taken_in_order():
    document = holding(LEVELS, {"A": [9, 1]})
    assert rows(with_reading(document, "A", Reading(cuts=(5,)))) == [("high",), ("low",)]


def test_equal_widths_and_ties():
    [column] = pgm.read_data({"A": [0] * 20 + [1, 2, 9]}).sheet.columns
    assert column.cuts(3, equal_counts=False) == (3, 6)
    assert len(column.cuts(4)) == 1


def check_sample(document, count=20_000):
    data = pgm.sample_data(document, count, seed=3)
    codes = as_data(data, document)
    names = [variable.name for variable in codes.variables][-4:]
    exact = pgm.joint(document.without_findings(), names).values
    seen = np.zeros(exact.shape)
    np.add.at(seen, tuple(codes.codes[-4:]), 1 / count)
    assert seen == pytest.approx(exact, abs=0.015)
    assert not seen[exact == 0].any()
    return data


@pytest.mark.parametrize("name", ["asia", "misconception", "chain-graph", "even-parity", "plates"])
def test_samples_have_the_models_distribution(name):
    assert check_sample(pgm.example(name)).sheet.notes == ()


@pytest.mark.filterwarnings("ignore:The rows are approximate")
def test_gibbs_samples_say_that_they_are_approximate(monkeypatch):
    monkeypatch.setattr(drawing, "_EXACT_BUDGET", 0)
    assert "approximate" in check_sample(pgm.ising(2, 2)).sheet.notes[0]


def test_hiding_leaves_the_other_values_as_they_were():
    asia = pgm.example("asia")
    whole = as_data(pgm.sample_data(asia, 4000), asia)
    part = as_data(pgm.sample_data(asia, 4000, hide=0.25, hidden=["dysp"]), asia)
    assert part.variables == whole.variables[:-1]
    assert (part.codes < 0).mean() == pytest.approx(0.25, abs=0.01)
    assert ((part.codes == whole.codes[:-1]) | (part.codes < 0)).all()


def test_sequences_survive_a_file(tmp_path):
    weather = pgm.example("weather")
    drawn = pgm.sample_data(weather, 5, sequences=3, hide=0.6)
    pgm.save_data(drawn, tmp_path / "days.csv")
    data = as_data(tmp_path / "days.csv", weather)
    assert data.sequences == [slice(0, 5), slice(5, 10), slice(10, 15)]
    assert np.array_equal(data.codes, as_data(drawn, weather).codes)


def test_a_model_with_no_distribution_gives_no_sample():
    model = pgm.markov_network({"A": 2, "B": 2}, [("A", [1, 0]), (["A", "B"], [0, 0, 1, 1])])
    with pytest.raises(pgm.ImpossibleEvidence, match="no distribution"):
        pgm.sample_data(model, 3)
