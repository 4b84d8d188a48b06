import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given

import pgmstudio as pgm
from pgmstudio.graphs.geometry import card_size
from pgmstudio.graphs.layout import laid_out
from tests.support import grid, random_model, seeds


def assert_no_cards_overlap(document):
    cards = [(document.positions[v.id], card_size(v)) for v in document.variables.values()]
    for (a, a_size), (b, b_size) in itertools.combinations(cards, 2):
        assert any(abs(a[axis] - b[axis]) >= (a_size[axis] + b_size[axis]) / 2 for axis in (0, 1))


@given(seeds)
def test_cards_never_overlap_arrows_point_down_and_layout_repeats(seed):
    model = random_model(seed, most=25)
    document = laid_out(model)
    assert_no_cards_overlap(document)
    assert document.positions == laid_out(model).positions
    for parent, child in model.model.edges if model.model.directed else ():
        assert document.positions[parent][1] < document.positions[child][1]


def test_a_grid_comes_out_as_a_grid():
    document = laid_out(grid(6))
    for a, b in document.model.edges:
        across, down = sorted(
            abs(p - q) for p, q in zip(document.positions[a], document.positions[b], strict=True)
        )
        assert across < down / 4


def network(parents):
    tables = [
        ([f"x{n}" for n in (*own, child)], np.full([2] * (len(own) + 1), 0.5))
        for child, own in enumerate(parents)
    ]
    return pgm.bayesian_network({f"x{n}": 2 for n in range(len(parents))}, tables)


@pytest.mark.parametrize("seed", range(3))
def test_a_large_network_points_down_without_overlaps(seed):
    chance = random.Random(seed)
    document = laid_out(network([chance.sample(range(n), min(n, 1 + n % 2)) for n in range(300)]))
    assert_no_cards_overlap(document)
    assert all(document.positions[a][1] < document.positions[b][1] for a, b in document.model.edges)


def test_no_edges_of_a_large_tree_cross():
    chance = random.Random(0)
    document = laid_out(network([chance.sample(range(n), min(n, 1)) for n in range(400)]))
    lines = [[document.positions[end] for end in edge] for edge in document.model.edges]
    for (a, b), (c, d) in itertools.combinations(lines, 2):
        assert a[1] != c[1] or (a[0] - c[0]) * (b[0] - d[0]) >= 0


def test_the_leaves_of_a_long_chain_stay_beside_it():
    document = laid_out(network([[n - 2 + n % 2] if n else [] for n in range(2000)]))
    assert max(math.dist(*map(document.positions.get, e)) for e in document.model.edges) < 500
