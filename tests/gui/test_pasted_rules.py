"""Rules of a Bayesian network, pasted where they are potentials."""

import pgmstudio as pgm
from pgmstudio.model.selection import Selection


def test_a_deterministic_node_pasted_into_a_factor_graph_is_shown_and_edited(user):
    tables = [("A", [0.5, 0.5]), (["A", "B"], pgm.deterministic([1, 0]))]
    user.show(pgm.bayesian_network({"A": 2, "B": 2}, tables))
    user.keys("Ctrl+A", "Ctrl+C")
    user.show(pgm.factor_graph({}, []))
    user.keys("Ctrl+V")
    user.session.select(Selection((user.model.factors[-1].id,)))
    user.settle()
    assert [line[-1] for line in user.cells(user.table)] == ["0", "1", "1", "0"]
    user.click_cell(user.table, 3, 2)
    assert user.model.factors[-1].kind.outcomes == (1, 1)
