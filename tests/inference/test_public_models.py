"""Public models against an independent solver's answers. Skipped where the files are absent."""

import gzip
import json

import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from tests.support import SHARED_DATA

ANSWERS = SHARED_DATA / "expected.json.gz"
EXPECTED = json.loads(gzip.decompress(ANSWERS.read_bytes())) if ANSWERS.exists() else {}
SOLVED = [name for name, facts in EXPECTED.items() if facts.get("cases")]


@pytest.mark.parametrize("name", SOLVED)
def test_marginals_log_z_and_map_weight(name):
    model = pgm.load(SHARED_DATA / name)
    assert len(model.variables) == EXPECTED[name]["variables"]
    for case in EXPECTED[name]["cases"]:
        beliefs = pgm.marginals(model, case["evidence"])
        assert beliefs.log_z == pytest.approx(case["log_z"], abs=1e-6)
        for variable, expected in case["marginals"].items():
            assert_allclose(beliefs[variable], expected, atol=1e-6)
        best = pgm.most_probable(model, case["evidence"])
        assert best.log_weight == pytest.approx(case["map_log_weight"], abs=1e-6)
