"""The bars that EM and the gradient show on the canvas."""

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.explain.em.cells import VariableShares
from pgmstudio.learning.em.entries import Entries


def test_a_variables_shares_come_from_the_first_table_with_counts():
    scopes = [("ab", 6), ("bc", 6), ("ac", 4), ("d", 2)]
    document = pgm.markov_network(
        {"a": 2, "b": 3, "c": 2, "d": 2}, [(list(scope), [1] * size) for scope, size in scopes]
    )
    counts = np.array([1, 2, 3, 4, 5, 5, *[0] * 6, 1, 0, 2, 1, 0, 0], float)
    shares = VariableShares(Entries(document)).of(counts)
    assert {document.model.variable_by_id[id].name: row for id, row in shares.items()} == {
        "a": pytest.approx([0.3, 0.7]),
        "b": pytest.approx([0.25, 0.35, 0.4]),
        "c": pytest.approx([0.75, 0.25]),
    }
