import itertools

from hypothesis import given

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
