import itertools
import re

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.model import edits, noisy_edits
from pgmstudio.model.decomposition import tabulated
from pgmstudio.model.noisy import Deterministic, NoisyMax
from pgmstudio.model.removal import remove

EFFECTS = [[[1, 0, 0], [0.5, 0.25, 0.25]], [[0.25, 0, 0.75], [1, 0, 0], [0.5, 0.5, 0]]]
NOISY = pgm.noisy_max(EFFECTS, [0.75, 0.125, 0.125])
FUNCTION = pgm.deterministic(lambda a, b: (int(a) + int(b)) % 3)
A, B, C, D = range(4)


def network(values, states=3):
    return pgm.bayesian_network(
        {"A": 2, "B": states, "C": states, "D": 2},
        [("A", [0.5] * 2), ("B", [1 / states] * states), ("D", [0.5] * 2), (list("ABC"), values)],
    )


def table(model):
    return model.cpt_of[C].values


@pytest.mark.parametrize("absent, most_severe", [(0, max), (2, min)])
def test_the_child_takes_the_most_severe_draw(absent, most_severe):
    leak, expected = [0.75, 0.125, 0.125], np.zeros((2, 3, 3))
    for a, b, x, y, z in itertools.product(range(2), *[range(3)] * 4):
        expected[a, b, most_severe(x, y, z)] += EFFECTS[0][a][x] * EFFECTS[1][b][y] * leak[z]
    assert table(network(pgm.noisy_max(EFFECTS, leak, absent)).model) == pytest.approx(expected)


def test_a_noisy_or_may_have_its_absent_state_last_and_keeps_tiny_numbers():
    first, last = (network(pgm.noisy_or([0.5, 0.75], 1e-30, end), 2).model for end in (0, 1))
    assert table(first)[..., 1].tolist() == [[1e-30, 0.75], [0.5, 0.875]]
    assert (table(last) == np.flip(table(first))).all() and last.cpt_of[C].kind.has_inactive_states


def test_the_inert_state_is_found_wherever_it_is():
    assert network(NOISY).model.cpt_of[C].kind.strengths == ((1, 0), (2, 0, 1))


@pytest.mark.parametrize("values, rule", [(NOISY, NoisyMax), (FUNCTION, Deterministic)])
def test_edits_keep_the_numbers_and_the_rule_is_saved(values, rule, tmp_path):
    document = network(values)
    model, before = document.model, table(document.model)
    wider = edits.connect(model, D, C)
    turned = edits.reorder_scope(wider, model.cpt_of[C].id, [B, D, A])
    assert table(wider) == pytest.approx(before[:, :, None].repeat(2, axis=2))
    assert table(turned) == pytest.approx(table(wider).transpose(1, 2, 0, 3))
    assert table(remove(turned, [D])) == pytest.approx(before.transpose(1, 0, 2))
    assert table(remove(model, edges=[(A, C)])) == pytest.approx(before[0])
    both = edits.set_states(model, [B, C], "zxy", [2, 0, 1])
    assert table(both) == pytest.approx(before[:, [2, 0, 1]][..., [2, 0, 1]])
    assert table(edits.set_states(model, [B], "xz", [0, 2])) == pytest.approx(before[:, [0, 2]])
    longer = edits.set_states(model, [C], "wxyz", [None, 0, 1, 2])
    assert table(longer) == pytest.approx(np.insert(before, 0, 0, axis=2))
    for edited in (both, edits.set_states(turned, [B], "wxyz", [0, 1, 2, None])):
        pgm.save(document.with_model(edited), tmp_path / "saved.pgms")
        loaded = pgm.load(tmp_path / "saved.pgms").model
        assert isinstance(loaded.cpt_of[C].kind, rule) and loaded.same_as(edited)


def test_the_absent_state_takes_what_a_noisy_child_loses():
    model = network(NOISY).model
    assert edits.set_states(model, [C], "xz", [0, 2]).cpt_of[C].kind.leak == (0.875, 0.125)
    assert edits.set_states(model, [C], "zy", [2, 1]).cpt_of[C].kind.leak == (0.125, 0.875)


@pytest.mark.parametrize("id, sources", [(C, [0, 1]), (B, [0, 1, 2, None])])
def test_an_outcome_is_never_guessed(id, sources):
    document = network(FUNCTION)
    edited = edits.set_states(document.model, [id], "wxyz"[: len(sources)], sources)
    assert edited.cpt_of[C].kind.outcomes.count(None) == 2
    with pytest.raises(pgm.ModelError, match="not filled in"):
        pgm.marginals(document.with_model(edited))


@pytest.mark.parametrize(
    "values, states, words",
    [
        (pgm.noisy_or([0.5, 0.5]), 3, "two states"),
        (pgm.noisy_or([0.5]), 2, "one strength for each parent"),
        (pgm.noisy_or([0.5, 1.5]), 2, "from 0 to 1"),
        (pgm.noisy_or([0.5, float("nan")]), 2, "finite"),
        (pgm.noisy_or([0.5, 0.5], absent="no"), 2, "no state “no”"),
        (pgm.noisy_max(EFFECTS[:1]), 3, "a row for each state"),
        (pgm.noisy_max([0.5, 0.5]), 3, "a list of rows"),
        (pgm.noisy_max(EFFECTS, [1, 0]), 3, "3 numbers, not 2"),
        (pgm.noisy_max(EFFECTS, [1, 0, 0.5]), 3, "sums to 1.5"),
        (pgm.noisy_max(EFFECTS, absent=1), 3, "first or its last"),
        (pgm.deterministic([0, 1]), 3, "6 outcomes, not 2"),
        (pgm.deterministic(lambda a, b: None), 3, "neither a state"),
    ],
)
def test_bad_parameters_name_their_node(values, states, words):
    with pytest.raises(pgm.ModelError, match=re.escape("P(C | A, B): ") + f".*{words}"):
        network(values, states)


@pytest.mark.parametrize("absent", [0, 2])
def test_a_table_that_is_a_noisy_max_is_recognised(absent):
    inert = np.eye(3)[absent]
    effects = [[[0.5, 0.25, 0.25], inert], [[0.25, 0.5, 0.25], inert, [0.5, 0.1, 0.4]]]
    document = pgm.bayesian_network(
        {"A": ["p", "q"], "B": list("xyz"), "C": list("uvw")},
        [
            ("A", [1, 0]),
            ("B", [1, 0, 0]),
            (list("ABC"), pgm.noisy_max(effects, [0.4, 0.2, 0.4], absent)),
        ],
    )
    factor = document.factors[2]
    fitted = noisy_edits.as_noisy_max(tabulated(factor))
    assert fitted.values == pytest.approx(factor.values) and fitted.kind.severity[0] == absent


@pytest.mark.parametrize("seed", range(20))
def test_any_table_gives_a_valid_noisy_max(seed):
    model = network(NOISY).model
    cells = np.random.default_rng(seed).integers(3, size=18) * (seed > 0)
    factor = edits.set_table(model, model.cpt_of[C].id, cells).cpt_of[C]
    assert noisy_edits.as_noisy_max(factor).kind.has_inactive_states
