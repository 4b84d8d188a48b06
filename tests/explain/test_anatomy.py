import pgmstudio as pgm
from pgmstudio.explain.anatomy import parameters


def test_a_gaussian_joint_is_counted_by_its_means_and_covariances():
    [section] = parameters(pgm.example("heights")).sections
    assert section.heading == "11 free parameters; the full joint has 14"
    assert "entries" not in section.text and section.listing.cell(0, 1) == "–"
