import numpy as np
import pytest

import pgmstudio as pgm


@pytest.mark.parametrize("shape", [(2, 2, 3), (4, 3), (12,)])
def test_a_table_may_be_nested_in_rows_or_flat(shape):
    values = np.arange(12.0).reshape(shape)
    model = pgm.factor_graph({"A": 2, "B": ["x", "y"], "C": 3}, [(["A", "B", "C"], values)])
    values[...] = 0
    assert model.factors[0].values[1, 0, 2] == 8
    assert model.variables["C"].states == ("0", "1", "2")


@pytest.mark.parametrize(
    ("variables", "tables", "words"),
    [
        ({"A": 2, "B": 3}, [(["A", "B"], np.ones((3, 2)))], r"shape \(2, 3\)"),
        ({"A": 2}, [("A", [0.5, 0.6])], "sums to 1.1"),
        ({"A": 2}, [("A", [-1, 2])], r"P\(A\): Entry 1"),
        ({"A": 2}, [("a", [0.5, 0.5])], "Did you mean “A”"),
        ({"A": 2}, [], "exactly one"),
        ({"A": 2}, [([], 1)], "needs a variable"),
        ({"A": 2}, {"A": [0.5, 0.5]}, "pairs"),
        ({"A": 2}, ("A", [0.5, 0.5]), "pairs"),
        ({"A": 2}, [[0.5, 0.5]], "no variable called “0.5”"),
        ({"A": 1, "B": 1}, [(["A", "B"], [1]), (["B", "A"], [1])], "cycle"),
        ({"A": 1, "B": 1}, [({"A", "B"}, [1])], "no order"),
        ({"A": 0}, [], "at least one state"),
        ({"A": "yes"}, [], "list of states"),
        ({"A": {"yes", "no"}}, [], "list of states"),
        ({"A": 2.0}, [], "list of states"),
    ],
)
def test_mistakes_are_named(variables, tables, words):
    with pytest.raises(pgm.ModelError, match=words):
        pgm.bayesian_network(variables, tables)
