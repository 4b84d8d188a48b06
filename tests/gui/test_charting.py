"""Charts are drawn for as long as a run lasts, so they must leave little behind."""

import gc

import numpy as np
import pytest
from PySide6.QtCore import QPointF, QSize

from pgmstudio.explain.charts import Chart, Series
from pgmstudio.explain.text import Tone
from pgmstudio.gui.theme import LIGHT
from pgmstudio.gui.widgets.charting import Look, drawn
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.watch import Watch


def test_a_chart_leaves_little_garbage_and_still_maps_its_points(user):
    x = np.logspace(0, 4, 20)
    chart = Chart([Series("error", Tone.FIRST, x, 1 / x)], "samples", log_x=True, log_y=True)
    look = Look(QSize(400, 240), 1, LIGHT, 14)
    drawn(chart, look)
    gc.collect()
    picture = drawn(chart, look)
    assert gc.collect() < 5000
    pixel = QPointF(*picture.transform.transform((100, 0.01)))
    assert picture.axes.contains(pixel) and picture.data_at(pixel) == pytest.approx((100, 0.01))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("largest", [1e250, 1e300, np.inf])
def test_a_logarithmic_axis_takes_the_largest_numbers(user, largest):
    chart = Chart([Series("", Tone.FIRST, [1, 2, 3], [1, 1e9, largest])], "round", log_y=True)
    picture = drawn(chart, Look(QSize(400, 165), 1, LIGHT, 14))
    assert picture.axes.contains(QPointF(*picture.transform.transform((2, 1e9))))


class Countdown(Watch):
    def __init__(self, checks):
        super().__init__()
        self.left = checks

    def check(self, fraction_done=None):
        self.left -= 1
        self.cancelled = self.left < 0
        super().check()


@pytest.mark.parametrize("checks", [1, 5, 20, 60, 120])
def test_a_chart_can_be_cancelled_part_of_the_way(user, capsys, checks):
    chart = Chart([Series("error", Tone.FIRST, [1, 2, 3], [3, 1, 2])], "round")
    with pytest.raises(Cancelled):
        drawn(chart, Look(QSize(400, 240), 1, LIGHT, 14), Countdown(checks))
    assert not capsys.readouterr().err
