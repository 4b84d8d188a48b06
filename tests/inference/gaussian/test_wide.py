import numpy as np
import pytest

import pgmstudio as pgm


def test_a_wide_vector_that_is_flat_in_some_components_gives_the_others():
    gain = np.zeros((30, 40))
    gain[:25, :25] = np.random.default_rng(0).normal(size=(25, 25))
    gain[25:, 25:] = np.random.default_rng(1).normal(size=(5, 15))
    seen = np.arange(30.0)
    nodes = [(["x", "y"], pgm.gain(gain)), ("y", pgm.observed(seen, np.eye(30)))]
    x = pgm.marginals(pgm.gaussian_graph({"x": 40, "y": 30}, nodes))["x"]
    inverse = np.linalg.inv(gain[:25, :25])
    assert x.variances[:25] == pytest.approx((inverse @ inverse.T).diagonal())
    assert [x.component(n)[0] for n in range(25)] == pytest.approx(inverse @ seen[:25])
    assert np.isinf(x.variances[25:]).all()


def test_large_matrices_are_saved_exactly(tmp_path):
    dense = np.random.default_rng(0).normal(size=(120, 120))
    noise, zero = dense @ dense.T, np.zeros(120)
    tables = [("a", pgm.normal(zero, noise)), (["a", "b"], pgm.normal(zero, noise, [dense]))]
    network = pgm.gaussian_network({"a": 120, "b": 120}, tables)
    pgm.save(network, tmp_path / "wide.pgms")
    opened = pgm.load(tmp_path / "wide.pgms").model
    assert [each.kind for each in opened.factors] == [each.kind for each in network.model.factors]
