"""Vectors too wide to be inverted or written out on the window's thread."""

import itertools
import re
import threading

import numpy as np
import pytest
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.formats.typed.arrays import array_text, read_array
from pgmstudio.gui.export.recording import record
from pgmstudio.inference.gaussian import kernels
from pgmstudio.model.watch import UNWATCHED
from tests.gui.driver import CTRL
from tests.gui.test_gaussians import field

WIDTH = 60
WEIGHT = np.random.default_rng(0).normal(size=(WIDTH, WIDTH))
SPREAD = WEIGHT @ WEIGHT.T / WIDTH


@pytest.fixture
def wide(user):
    zero, unit = np.zeros(WIDTH), np.eye(WIDTH)
    prior, child = pgm.normal(zero, SPREAD), pgm.normal(zero, unit, weights=[WEIGHT])
    user.show(pgm.gaussian_network({"a": WIDTH, "b": WIDTH}, [("a", prior), (["a", "b"], child)]))
    return user


@pytest.fixture
def steps(wide):
    wide.press("Step through")
    return wide.window.stepping.topic


def weight(user):
    return np.array(user.model.cpt_of[user.model.variable("b").id].kind.weights[0])


def test_a_large_matrix_is_copied_and_replaced_whole(wide):
    wide.click(wide.title("b"))
    lines = field(wide, "Weight of a").lines
    assert (lines.toPlainText(), lines.placeholderText()) == ("", "60 × 60: copy or paste")
    wide.click(lines.rect().center(), widget=lines.viewport())
    wide.keys("Ctrl+C")
    assert np.array_equal(read_array(QApplication.clipboard().text()), WEIGHT)
    QApplication.clipboard().setText(array_text(2 * WEIGHT))
    wide.keys("Ctrl+V")
    assert np.array_equal(weight(wide), 2 * WEIGHT)
    QApplication.clipboard().setText("1 2\n3 4")
    wide.keys("Ctrl+V")
    assert "change the dimension" in wide.notice
    wide.keys("X", "Backspace", "Return")
    assert not field(wide, "Weight of a").fault.text()
    wide.keys("Ctrl+Z")
    assert np.array_equal(weight(wide), WEIGHT)


def test_steps_are_worked_out_off_the_window_s_thread(wide, steps, monkeypatch):
    threads = set()

    def noting(kernel):
        return lambda *given: threads.add(threading.current_thread()) or kernel(*given)

    for name in ("moments", "summarise"):
        monkeypatch.setattr(kernels, name, noting(getattr(kernels, name)))
    wide.keys("Right", "Right", "End")
    wide.press("Beliefs")
    wide.canvas.repaint()
    deviation = np.sqrt(1 + WEIGHT[0] @ SPREAD @ WEIGHT[0])
    name, _mean, shown = wide.listing(steps.details)[WIDTH]
    assert (name, float(shown)) == ("b[1]", pytest.approx(deviation, rel=1e-3))
    assert threads
    assert threading.main_thread() not in threads


def test_the_last_step_is_greyed_until_the_next_is_ready(wide, steps):
    wide.keys("Right")
    steps.player.step(1)
    assert not steps.explanation.isEnabled()
    assert steps.player.is_behind()
    wide.studio.status.cancel_work()
    wide.settle()
    assert steps.player.position == 1
    assert steps.explanation.isEnabled()
    assert steps.explanation.title.text().startswith("Message 1:")


def test_an_exported_run_waits_for_each_step(wide, steps):
    run = record(wide.window.shown_run(), wide.canvas, range(1, 4), "", UNWATCHED)
    titles = [re.search(r"Message (\d+):", slide.words)[1] for slide in run.slides]
    assert titles == ["1", "2", "3"]


def test_no_number_of_a_wide_joint_is_cut_short(wide):
    wide.click(wide.title("a"))
    wide.click(wide.title("b"), CTRL)
    grid = wide.window.query.real_joint.sections.parts[1][2]
    grid.repaint()
    wide.settle()
    measure = QFontMetrics(grid._cell_font(bold=False))
    for row, column in itertools.product(range(grid.rowAt(80)), range(grid.columnAt(250))):
        text = grid.sheet.cell(row, column).text
        assert measure.horizontalAdvance(text) <= grid.columnWidth(column) - 4
