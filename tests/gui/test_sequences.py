"""Time slices in the window: drawing, observing, asking, scrolling and stepping."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtWidgets import QApplication

from pgmstudio.explain.trellis import Role
from pgmstudio.formats import native
from pgmstudio.model.ids import copy_number
from pgmstudio.model.slices import Link
from tests.gui.driver import MIDDLE


def panel(user):
    return user.window.querying.topics["sequence"]


def observe(user, text):
    user.fill(panel(user).observing.field.lines, text)


def typed(user):
    return panel(user).observing.field.lines.toPlainText()


def column(user, number):
    return [row[number] for row in user.cells(panel(user).results.grid)]


def drawn_slices(user):
    return sorted({copy_number(key) + 1 for key in user.canvas.figure.nodes if key >= 0})


def right_handle(user, name):
    return user.point(user.item(name).handles()[1])


@pytest.fixture
def three_days(user):
    user.example("weather")
    user.studio.preferences.choose(digits=4, percent=False)
    observe(user, "walk shop clean")
    return user


@pytest.fixture
def long(user):
    user.example("weather")
    user.studio.commands.restyle(unrolled=True)
    user.fill(panel(user).observing.length, "100000")
    return user


def test_the_worked_example_in_query(three_days):
    user = three_days
    assert column(user, 2) == ["0.2317", "0.6241", "0.8640"]
    assert "Likelihood 0.033612," in user.panel_text
    assert user.shown("Weather[2]")[0] == "0.6241"
    user.press("Filter")
    assert column(user, 2) == ["0.2000", "0.5318", "0.8640"]
    assert user.shown("Weather[2]")[0] == "0.5318"
    user.press("Viterbi")
    assert column(user, 2) == ["Sunny", "Rainy", "Rainy"]
    assert "probability 0.01344." in user.panel_text
    assert user.canvas.marks.chosen[user.item("Weather[1]").key] == 1
    user.press("Predict")
    user.fill(panel(user).results.ahead, "2")
    moves = np.array([[0.7, 0.3], [0.4, 0.6]])
    rainy = (np.array([0.02904, 0.004572]) / 0.033612 @ moves @ moves)[0]
    assert f"In slice 5: Rainy {rainy:.4f}" in user.panel_text
    assert user.session.source.slices.length == 3


def test_the_worked_example_step_by_step(three_days):
    user, steps = three_days, three_days.window.steps
    user.studio.preferences.choose(digits=3)
    user.press("Step through how")
    user.keys("Right", "Right")
    view = steps.explanation
    assert view.formula.accessibleName() == "α₂(W₂) = ΣW₁ P(W₂|W₁) P(A₂=shop|W₂) α₁(W₁)"
    assert user.cells(view.rows)[1] == ["Rainy", "Sunny", "0.4", "0.4", "0.24", "0.0384"]
    assert "c₂ = 0.346" in user.panel_text
    assert [(m.name, m.rows[0][1]) for m in user.canvas.marks.messages] == [
        ("α₂", "0.0552"),
        ("α₁", "0.06"),
    ]
    assert all(user.canvas.figure.edge_between(*m[:2]) for m in user.canvas.marks.messages)
    user.click_cell(view.rows, 1, 4)
    assert view.title.text() == "Forward: α₁"
    user.keys("End")
    assert "The likelihood is 0.033612" in user.panel_text
    user.press("Trellis")
    assert user.listing(steps.details, 1) == [
        ["1 walk", "Rainy", "0.06", "0.3", "0.1298", "0.2317"],
        ["", "Sunny", "0.24", "", "0.1076", "0.7683"],
        ["2 shop", "Rainy", "0.0552", "0.346", "0.38", "0.6241"],
        ["", "Sunny", "0.0486", "", "0.26", "0.3759"],
        ["3 clean", "Rainy", "0.02904", "0.3238", "1", "0.864"],
        ["", "Sunny", "0.004572", "", "1", "0.136"],
    ]
    user.press("This step")
    user.press("Max-product")
    trellis = view.shown.sections[0].trellis
    stages = [trellis.stage(time) for time in range(3)]
    assert [s.metrics for s in stages[1:]] == [["0.0384", "0.0432"], ["0.01344", "0.002592"]]
    assert [s.chosen for s in stages] == [1, 0, 0]
    assert [b.role for b in stages[2].branches] == [
        Role.PATH,
        Role.DISCARDED,
        Role.DISCARDED,
        Role.SURVIVOR,
    ]


def test_every_message_has_an_edge_on_the_factor_graph(three_days):
    user = three_days
    user.press("Step through how")
    user.press("Factor graph", user.window.steps.method.setup)
    for _step in range(9):
        user.keys("Right")
        messages = user.canvas.marks.messages
        assert messages and all(user.canvas.figure.edge_between(*m[:2]) for m in messages)


def test_a_half_typed_length_is_saved(three_days, tmp_path):
    user, path = three_days, tmp_path / "days.pgms"
    user.window.files.choose_target = lambda *_asked: path
    panel(user).observing.length.setFocus()
    user.keys("Ctrl+A")
    user.type("12", then="Ctrl+S")
    assert native.read(path.read_text("utf-8")).slices.length == 12


def test_clicks_and_text_agree(three_days):
    user = three_days
    user.observe("Activity[2]", "shop")
    assert typed(user) == "walk ? clean"
    user.observe("Activity[2]", "clean")
    assert typed(user) == "walk clean clean"
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert typed(user) == "walk shop clean"
    user.press("Clear evidence")
    assert typed(user) == "" and user.shown("Weather[1]")[0] == "0.6000"


def test_an_unknown_symbol_stays_to_be_mended(three_days):
    user, before = three_days, three_days.session.source
    observe(user, "walk ? swim")
    assert "“swim”, at position 3" in user.panel_text
    assert typed(user) == "walk ? swim" and user.session.source is before


def test_a_shared_table_and_an_impossible_sequence(three_days):
    user = three_days
    user.type_column("Weather[2]", 0, ["1", "0"])
    assert "Slices 2 to 3 share this table." in user.panel_text
    assert user.model.cpt_of[user.model.variables["Weather[3]"].id].rows.tolist() == [
        [1, 0],
        [0, 1],
    ]
    assert user.model.cpt_of[user.item("Weather[1]").key].rows.tolist() == [[0.6, 0.4]]
    user.observe("Weather[1]", "Rainy")
    user.observe("Weather[2]", "Sunny")
    assert "impossible at position 2" in user.panel_text and user.shown("Weather[1]") is None
    user.press("Retract the finding on Weather[2]")
    assert user.shown("Weather[2]") == ["1", "0"]


def test_drawing_a_dynamic_network(user):
    user.command("new-dynamic")
    below = user.point(user.item("X1[2]").rect.center() + QPointF(0, 170))
    user.drag(user.handle("X1[2]"), below)
    user.type("Y")
    source = user.session.source
    x, y = (source.variables[name].id for name in ("X1", "Y"))
    assert source.model.arrows == ((x, y),)
    assert source.positions[y][0] == pytest.approx(source.positions[x][0], abs=2)
    user.drag(right_handle(user, "Y[1]"), user.title("X1[2]"))
    assert set(user.session.source.slices.links) == {Link(x, x), Link(y, x)}
    user.drag(right_handle(user, "Y[2]"), user.title("Y[1]"))
    assert "back in time" in user.notice
    user.click(user.edge("X1[1]", "X1[2]"))
    user.keys("Del")
    assert user.session.source.slices.links == (Link(y, x),)
    user.press("Unroll")
    user.drag(right_handle(user, "X1[1]"), user.title("X1[3]"))
    assert Link(x, x, 2) in user.session.source.slices.links
    user.drag(user.title("Y[3]"), user.title("Y[3]") + QPoint(0, 40))
    assert user.item("Y[1]").rect.y() == user.item("Y[3]").rect.y()
    assert user.session.source.positions[y][1] > source.positions[y][1] + 30
    user.pick(panel(user).role, "once, after the last slice")
    assert "cannot have a link" in user.notice
    assert native.read(native.write(user.session.source).decode()) == user.session.source


def test_simulation_sets_the_answer_against_the_truth(user):
    user.command("new-hmm")
    observing = panel(user).observing
    user.fill(observing.length, "40")
    user.fill(observing.gaps, "30")
    user.press("Simulate")
    slices = user.session.source.slices
    truth = slices.truth[user.session.source.variables["X"].id].states
    assert "?" in typed(user) and len(slices.observed) == 1
    posterior, crosses = panel(user).results.plot.chart.series
    assert list(crosses.y) == list(truth == 0)
    right = int(((np.array(posterior.y) >= 0.5) == (truth == 0)).sum())
    assert f"in {right} of 40 slices" in user.panel_text
    user.press("Simulate")
    assert observing.seed.value() == 2 and user.session.source.slices.truth != slices.truth


def test_only_the_slices_in_view_are_built(long):
    user = long
    QApplication.clipboard().setText("walk shop clean " * 5000)
    panel(user).observing.field.setFocus()
    user.keys("Ctrl+V")
    assert typed(user) == "" and "15,000 findings" in user.studio.status.text
    steps = user.session.history.count()
    user.fill(user.studio.slice_bar.number, "70000")
    assert 70_000 in drawn_slices(user) and len(drawn_slices(user)) < 16
    assert user.session.history.count() == steps
    assert user.shown("Weather[70000]")[0] == "57.1%"
    user.observe("Activity[70000]", "walk")
    assert user.shown("Weather[70000]")[0] == "18.2%"
    user.keys("Ctrl+Z")
    assert user.shown("Weather[70000]")[0] == "57.1%"
    user.canvas.zoom(0.001)
    assert len(drawn_slices(user)) < 100


def test_a_pan_goes_on_across_new_slices(long):
    user, start = long, long.canvas.camera.origin.x()
    user.drag(QPoint(800, 90), QPoint(-9200, 90), MIDDLE)
    assert user.canvas.camera.origin.x() == pytest.approx(start - 10_000)
    assert drawn_slices(user)[0] > 30
    user.fill(panel(user).observing.length, "3")
    assert drawn_slices(user) == [1, 2, 3]
    assert user.canvas.figure.nodes_in(user.canvas.visible_area())


def test_a_long_sequence_says_what_other_activities_cover(long):
    user = long
    assert user.window.querying.offered == ["sequence"]
    user.press("Step through how")
    assert "first 500 slices only" in user.studio.status.text
    player = user.window.steps.player
    player.seek(499)
    user.keys("Right", "Right")
    assert player.position == 501 and 501 in drawn_slices(user)
    user.press("Independence")
    assert "These answers cover slices" in user.panel_text


def test_other_views_of_slices(user):
    user.example("machine")
    user.studio.commands.restyle(unrolled=True)
    for view in ("Moral", "Factor graph", "Forney", "Clique tree"):
        user.press(view)
        user.canvas.pan(QPointF(-500, 0))
        assert user.canvas.figure.edges and user.canvas.reel.scrolls == (view != "Clique tree")


def test_ticking_a_sensor_keeps_the_observations_that_are_being_typed(user):
    user.example("weather")
    observing = panel(user).observing
    observing.field.lines.selectAll()
    observing.field.lines.insertPlainText("? ?")
    observing.sensors.clicked.emit(observing.sensors.model().index(0))
    assert typed(user) == "? ?"


def test_a_copy_dragged_during_elimination_moves_its_template(three_days):
    user = three_days
    user.keys("Ctrl+3")
    user.press("Elimination")
    before, id = user.session.source.positions, user.session.source.variables["Weather"].id
    user.drag(user.title("Weather[2]"), user.title("Weather[2]") - QPoint(0, 40))
    after = user.session.source.positions
    assert after.keys() == before.keys() and after[id][1] < before[id][1]


def test_the_observations_come_to_rest_at_every_width(user):
    user.example("weather").studio.preferences.choose(type_size=12)
    user.settle()
    lines, changes = panel(user).observing.field.lines, []
    lines.verticalScrollBar().rangeChanged.connect(lambda *_range: changes.append(lines.width()))
    lines.setPlainText(
        "clean clean shop walk shop clean clean shop clean clean walk walk "
        "shop walk shop clean walk shop clean shop clean clean walk walk"
    )
    for width in range(340, 420):
        lines.setFixedWidth(width)
        for _turn in range(6):
            changes.clear()
            QApplication.processEvents()
        if restless := list(changes):
            break
    lines.clear()
    assert not restless
