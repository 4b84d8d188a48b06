import math

import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.model import cells
from pgmstudio.model.cells import Reading
from pgmstudio.model.factor import Factor
from pgmstudio.model.table import Table
from pgmstudio.model.variable import Variable


def table(rows, conditional=True):
    parent = Variable(0, "A", tuple("abc"[: len(rows)]))
    child = Variable(1, "B", tuple("abc"[: len(rows[0])]))
    return Factor(2, (parent, child), Table(rows), conditional)


@pytest.mark.parametrize(
    ("row", "entry", "kept", "expected"),
    [
        ([0.6, 0.1, 0.3], 0.2, (), [0.2, 0.2, 0.6]),
        ([0.6, 0.1, 0.3], 0.2, (1,), [0.2, 0.1, 0.7]),
        ([1, 0, 0], 0.5, (), [0.5, 0.25, 0.25]),
        ([0.6, 0.1, 0.3], 0.95, (1,), [0.95, 0.1, 0.3]),
        ([0.6, 0.1, 0.3], 0.2, (1, 2), [0.2, 0.1, 0.3]),
    ],
)
def test_cells_not_typed_absorb_the_remainder(row, entry, kept, expected):
    assert_allclose(cells.with_entry(table([row, row]), 1, 0, entry, kept), [row, expected])


def test_the_remainder_is_a_round_decimal():
    assert cells.with_entry(table([[0.5, 0.5]]), 0, 0, 0.999).tolist() == [[0.999, 0.001]]


def test_a_potential_absorbs_nothing():
    assert cells.with_entry(table([[1, 2]], False), 0, 0, 0.5).tolist() == [[0.5], [2]]


@pytest.mark.parametrize("rows", [(0, 1), [0, 1], range(2)])
def test_row_commands_touch_only_their_rows(rows):
    factor = table([[1, 3], [2, 0], [5, 5]])
    assert cells.normalised(factor, rows).tolist() == [[0.25, 0.75], [1, 0], [5, 5]]
    assert cells.uniform(factor, rows).tolist() == [[0.5, 0.5], [0.5, 0.5], [5, 5]]
    random = cells.randomised(factor, rows, seed=0)
    assert_allclose(random.sum(axis=1), [1, 1, 10])
    assert random.all()


def test_a_potential_is_normalised_whole_without_overflow():
    assert cells.normalised(table([[1e308, 1e308]], False), [0]).tolist() == [[0.5], [0.5]]


def test_zeros_cannot_be_normalised():
    with pytest.raises(pgm.ModelError, match="Zeros"):
        cells.normalised(table([[0, 0]]), [0])


def test_logs_and_energies():
    assert (Reading.LOG.shown(math.e), Reading.ENERGY.shown(math.e)) == (1, -1)
    assert Reading.ENERGY.entry(Reading.ENERGY.shown(0)) == 0
    assert Reading.ENERGY.entry(2) == math.exp(-2)
    with pytest.raises(pgm.ModelError, match="out of range"):
        Reading.ENERGY.entry(800)
