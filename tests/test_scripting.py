"""Slips in calling the public functions are named, not misread."""

import numpy as np
import pytest

import pgmstudio as pgm

ASIA = pgm.example("asia")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pgm.with_plate(ASIA, "N", 2.7, "xray"), "2.7"),
        (lambda: pgm.is_i_map(ASIA, arrows=("tub", "lung")), "An edge is"),
        (lambda: pgm.close_box(pgm.convert(ASIA, "forney"), ["tub"]), "numbered from 0"),
        (lambda: pgm.trace(ASIA, method="cluster-graph", options=None), "compare, schedule"),
        (lambda: pgm.marginals(ASIA, "tub=yes"), "a mapping"),
        (lambda: pgm.read_data({"Age": [20, 30]}, sheet="first"), "Only a file"),
    ],
)
def test_a_slip_is_named(call, words):
    with pytest.raises(pgm.ModelError, match=words):
        call()


def test_a_count_of_bins_may_come_from_numpy():
    data = pgm.read_data({"Age": [20, 30, 40, 50]}, bins={"Age": np.int64(2)})
    assert len(pgm.learn_structure(data).variables["Age"].states) == 2


@pytest.mark.parametrize("bins", [2.5, "12"])
def test_what_is_no_count_of_bins_is_refused(bins):
    with pytest.raises(pgm.DataError, match="2 to 100 bins"):
        pgm.read_data({"Age": [20, 30, 40, 50]}, bins={"Age": bins})
