"""Mean field in the window."""

import pytest
from PySide6.QtCore import QPoint

import pgmstudio as pgm
from pgmstudio.gui.export.render import render
from pgmstudio.gui.export.request import Request
from pgmstudio.inference.traces import mean_field
from tests.gui.driver import CTRL
from tests.gui.test_stepping import start


@pytest.fixture
def steps(user):
    return start(user, "misconception", "Mean field")


def group(user, *names):
    user.press("Set-up")
    for name in names:
        user.click(user.title(name), CTRL)
    user.press("Group selected")


def go_to(user, position):
    user.window.steps.player.seek(position)
    user.settle()


def test_the_worked_example(user, steps):
    go_to(user, 1)
    sections = steps.explanation.sections
    assert user.listing(sections)[:3] == [
        ["B=0", "0.5", "ln 30", "ln 1"],
        ["B=1", "0.5", "ln 5", "ln 10"],
        ["E ln φ₁(A,B)", "", "2.5053", "1.1513"],
    ]
    assert user.listing(sections, 1)[0] == ["0", "4.8079", "122.5", "0.7948", "0.5", "0.8194"]
    go_to(user, len(steps.narrator))
    assert "ln Z − bound = 15.7898 − 14.1191 = 1.6708" in user.panel_text
    assert "Another start reaches 15.4993" in user.panel_text
    assert user.shown("A") == ["20.3%", "79.7%"]
    assert user.canvas.marks.exact["A"][0] == pytest.approx(0.8194, abs=1e-4)
    chart = sections.plots[2].chart
    assert (chart.series[0].y[-1], chart.levels[0].y) == pytest.approx((14.1191, 15.7898), abs=1e-4)
    user.press("Optima")
    rows = user.listing(steps.details)
    assert rows[0] == ["bound", "15.7898", "15.4993", "14.1191"]
    assert [row[3] for row in rows[4:]] == ["0.7973", "0.0418", "0.0001", "0.9994"]


def test_only_the_controls_that_apply_are_shown(user):
    steps = start(user, "misconception", "Elimination", "Max-product")
    assert not steps.tabs.buttons["idea"].isVisible()
    user.press("Mean field")
    go_to(user, 1)
    assert not steps.arithmetic.isVisible() and not steps.notation.isVisible()
    user.press("Elimination")
    go_to(user, 1)
    assert steps.arithmetic.isVisible() and steps.notation.isVisible()
    assert steps.narrator.trace.arithmetic.maximises


def test_groups_are_made_on_the_canvas_undone_and_saved(user, steps, tmp_path):
    group(user, "A", "D")
    group(user, "B", "C")
    assert "Group 2: B, C" in user.panel_text
    wanted = pgm.marginals(
        user.session.source, method="mean-field", groups=[["A", "D"], ["B", "C"]]
    )
    assert steps.narrator.trace.log_z == pytest.approx(wanted.log_z)
    go_to(user, 1)
    assert len(user.listing(steps.explanation.sections, 1)) == 4
    pgm.save(user.session.source, tmp_path / "grouped.pgms")
    assert pgm.load(tmp_path / "grouped.pgms") == user.session.source
    user.keys("Ctrl+Z")
    assert len(steps.narrator.trace.order) == 3
    group(user, "B", "C", "D")
    assert "Group 1: B, C, D" in user.panel_text and "Group 2" not in user.panel_text
    user.click(user.title("D"))
    user.keys("Delete")
    assert "Group 1: B, C\n" in user.panel_text
    user.press("Ungroup all")
    assert "Fully factorised" in user.panel_text


def test_choosing_the_start_and_the_order(user, steps):
    method = steps.method
    user.pick(method.start_picker, "random 1 → optimum 1, bound 15.4993")
    assert steps.narrator.trace.log_z == pytest.approx(15.4993, abs=1e-4)
    user.pick(method.start_picker, "typed by you")
    user.click(method.typed.rect().center(), widget=method.typed)
    user.type("A=0.9,0.1; B=7")
    assert "no state “7”" in user.panel_text
    user.keys("Backspace")
    user.type("1")
    assert (user.shown("A"), user.shown("B")) == (["90.0%", "10.0%"], ["0%", "100%"])
    for name in "DB":
        user.click(user.title(name), CTRL)
    user.press("Selected first")
    assert method.order.text() == "D, B, A, C"


def test_zeros_and_findings_never_show_nan(user):
    user.example("asia").observe("xray", "yes")
    user.press("Step through")
    user.press("Mean field")
    steps = user.window.steps
    assert "starts certain of one possible assignment" in user.panel_text
    shown = []
    for position in range(1, 8):
        go_to(user, position)
        tables = (user.listing(steps.explanation.sections, number) for number in (0, 1))
        shown += [cell for table in tables for row in table for cell in row]
    assert {"ln 0", "-∞"} <= set(shown) and "nan" not in " ".join([*shown, user.panel_text])


def test_fitting_one_gaussian_to_two_peaks(user, steps):
    user.press("The idea")
    page = steps.method.idea

    def drag_to(x):
        top = QPoint(*map(round, page.picture.drawn.transform.transform((x, 0.4))))
        user.drag(top + QPoint(30, 30), top, widget=page.picture)
        assert page.picture.q == pytest.approx((x, 1), abs=0.03)

    for x, end, kl in ((-2, -2.5, "0.510"), (2, 2.5, "0.915")):
        drag_to(x)
        user.press("Minimise KL(q‖p)")
        assert page.picture.q == pytest.approx((end, 0.7), abs=0.02)
        assert f"KL(q‖p) = {kl}" in user.panel_text
    user.press("Minimise KL(p‖q)")
    assert user.listing(page.record)[2][2] == "-0.50 ± 2.55"
    page.mean.setFocus()
    user.keys("Right")
    assert page.picture.q.mean == -0.45
    user.press("Query")
    assert not page.cover.isVisible()


def test_a_run_is_exported_with_its_arithmetic_and_its_plot(qapp, tmp_path):
    target = tmp_path / "run.html"
    request = Request(
        target, None, "graph", None, "light", (), "mean-field", "sum-product", None, 0, 2
    )
    render(pgm.example("misconception"), request)
    page = target.read_text("utf-8")
    assert "ln 30" in page and "15.7898" in page and page.count("<img") == 3
    with pytest.raises(pgm.Error, match="no choice of arithmetic"):
        render(pgm.example("misconception"), request._replace(arithmetic="max-sum"))


def test_a_far_step_is_replayed_on_a_worker_and_the_next_at_once(user, steps, monkeypatch):
    go_to(user, 3)
    at_once = user.panel_text
    go_to(user, 9)
    monkeypatch.setattr(mean_field, "_COST_OF_A_MOMENT", 1)
    steps.player.seek(3)
    assert steps.player.is_behind() and not steps.explanation.isEnabled()
    user.settle()
    assert user.panel_text == at_once and steps.explanation.isEnabled()
    steps.player.step(1)
    assert not steps.player.is_behind()
