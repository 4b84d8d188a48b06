import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.explain.sequences.timeline import Timeline
from pgmstudio.inference.sequences.readings import Asked, reading
from pgmstudio.model.slice_edits import with_observed
from pgmstudio.model.tracks import GAP, Track
from pgmstudio.model.watch import UNWATCHED


@pytest.mark.parametrize(
    ("asked", "crosses"), [(Asked.SMOOTH, [1, np.nan, 0]), (Asked.VITERBI, [0, np.nan, 1])]
)
def test_a_slice_whose_truth_is_unknown_has_no_cross(asked, crosses):
    weather = pgm.example("weather")
    hidden = next(iter(weather.variables.values()))
    source = with_observed(weather, {}, {hidden.id: Track([0, GAP, 1])})
    chart = Timeline(reading(source, asked, 0, UNWATCHED), hidden, 0).chart(0, None)
    np.testing.assert_array_equal(chart.series[-1].y, crosses)
