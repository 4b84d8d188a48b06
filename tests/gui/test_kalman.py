import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.explain.text import Tone
from pgmstudio.inference.kalman.solving import solved
from pgmstudio.model.evidence import real


def query(user):
    return user.window.querying.topics["kalman"]


def steps(user):
    return user.window.stepping.topics["kalman"]


def fill(user, **texts):
    for part, text in texts.items():
        user.retype(query(user).editor.fields[part], text)


def advance(user, moves, settle=True):
    """Without waiting for a plot at every move."""
    for _move in range(abs(moves)):
        QTest.keySequence(user.canvas, "Right" if moves > 0 else "Left")
    if settle:
        user.settle()


def estimates(user):
    user.press("Estimates")
    return user.listing(query(user).numbers)


def results(user):
    equations = steps(user).explanation.shown.sections[1].equations
    return {equation[0].text: equation[-1].cells for equation in equations}


def test_the_scalar_example_has_the_worked_numbers(user):
    user.example("kalman-scalar")
    assert "log-likelihood = −5.2076" in user.studio.status.text
    assert estimates(user) == [
        ["1", "1", "0.6667 ± 0.816", "1.1429 ± 0.69"],
        ["2", "2", "1.5 ± 0.791", "1.8571 ± 0.69"],
        ["3", "3", "2.4286 ± 0.787", "2.4286 ± 0.787"],
    ]
    user.press("Step through")
    seen = {}
    for _move in range(17):
        advance(user, 1, settle=False)
        if steps(user).explanation.shown.formula:
            seen |= {name: float(cells[0][0]) for name, cells in results(user).items()}
    wanted = {"K₁": 2 / 3, "K₂": 5 / 8, "K₃": 13 / 21, "P₂": 5 / 8, "m₃": 17 / 7}
    wanted |= {"m₁ˢ": 8 / 7, "m₂ˢ": 13 / 7, "P₁ˢ": 10 / 21, "P₂ˢ": 10 / 21}
    assert {name: seen[name] for name in wanted} == pytest.approx(wanted, abs=6e-5)


def test_the_scalar_example_can_be_worked_in_fractions(user):
    user.example("kalman-scalar").press("Step through")
    user.press("Fractions")
    advance(user, 7)
    assert results(user) == {"K₂": [["5/8"]]}
    assert "(8/3)" in steps(user).explanation.sections.equations[1].text()
    user.press("Fractions")
    assert results(user) == {"K₂": [["0.625"]]}


def test_the_velocity_example_steps_through_the_worked_numbers(user):
    user.example("kalman-velocity")
    assert "log-likelihood = −5.5308" in user.studio.status.text
    brush = user.canvas.brush(QPainter())
    curves = [name for name in user.model.variables if user.item(name).tags(brush)]
    assert curves == ["x1", "x2", "x3"]
    user.pick(query(user).chooser.shown, "velocity")
    assert [row[3].split()[0] for row in estimates(user)] == ["0.9989", "0.6504", "0.3742"]
    user.press("Step through")
    titles = []
    for _move in range(7):
        advance(user, 1, settle=False)
        titles.append(steps(user).explanation.title.text())
    assert titles[:4] == [f"Step 1: {m}" for m in ("predict", "innovation", "gain", "update")]
    assert results(user) == {"K₂": [["0.7604"], ["0.5438"]]}
    user.keys("Right")
    assert results(user)["m₂"] == [["2.7604"], ["1.5438"]]
    [new] = (each for each in user.canvas.marks.messages if each.tone is Tone.RESULT)
    assert new.target == user.model.variables["x2"].id
    assert new.portrait.lines[0] == "m = (2.76, 1.54)"
    assert user.canvas.visible_area().contains(user.item("x2").rect)
    advance(user, 4)
    assert results(user)["P₃"] == [["0.7603", "0.5076"], ["0.5076", "0.9989"]]
    assert "The log-likelihood is −5.5308" in user.panel_text
    user.keys("End")
    assert results(user)["m₁ˢ"] == [["1.2154"], ["0.9989"]]
    user.press("Likelihood")
    terms = [row[3].replace("−", "-") for row in user.listing(steps(user).details)]
    assert sum(map(float, terms)) == pytest.approx(-5.5308, abs=2e-4)
    assert not user.session.modified


def test_the_ill_conditioned_case_is_right_on_screen(user):
    user.command("new-state-space")
    fill(user, Q="0 0; 0 0", R="1e-8", covariance="1e8 0; 0 1e8")
    user.press("Step through")
    advance(user, 12)
    assert results(user)["P₃"] == [["8.333e−09", "5e−09"], ["5e−09", "5e−09"]]
    advance(user, -4)
    assert "square-root form" in user.panel_text


def test_refused_numbers_stay_and_are_taken_once_they_fit(user):
    user.command("new-state-space")
    editor, before = query(user).editor, user.session.source
    fill(user, Q="1 2; 2 1", F="1 1 0; 0 1 1; 0 0 1")
    assert "Q is not positive semi-definite" in user.panel_text
    assert "F is 3 × 3, but the state has dimension 2" in user.panel_text
    assert user.session.source is before
    user.retype(editor.sizes["states"], "3")
    assert user.session.source.template.F == ((1, 1, 0), (0, 1, 1), (0, 0, 1))
    assert user.session.source.template.Q == ((0.25, 0.5, 0), (0.5, 1, 0), (0, 0, 1))
    assert editor.fields["Q"].lines.toPlainText() == "1 2; 2 1"
    user.canvas.setFocus()
    user.keys("Ctrl+Z", "Ctrl+Z")
    assert user.session.source == before and editor.sizes["states"].value() == 2


def test_inputs_and_pasted_measurements_with_gaps_are_saved(user, tmp_path):
    user.example("kalman-scalar")
    editor = query(user).editor
    user.retype(editor.sizes["controls"], "1")
    user.press("Data")
    fill(user, inputs="10")
    QApplication.clipboard().setText("12\n\n33\n")
    user.click(QPoint(8, 8), widget=editor.fields["measurements"].lines.viewport())
    user.keys("Ctrl+A", "Ctrl+V", "Return")
    user.retype(editor.length, "4")
    assert "From step 4 on, nothing is measured" in user.panel_text
    wanted = pgm.StateSpace(1, 1, 1, 1, 0, 1, B=1).filter([12, None, 33, None], [10] * 4).means
    shown = estimates(user)
    assert [row[1] for row in shown] == ["12", "–", "33", "–"]
    assert [float(row[2].split()[0]) for row in shown] == pytest.approx(wanted.ravel(), abs=1e-4)
    pgm.save(user.session.source, tmp_path / "mine.pgms")
    assert pgm.load(tmp_path / "mine.pgms") == user.session.source


def test_least_squares_without_a_prior_is_the_ordinary_fit(user):
    user.command("new-least-squares")
    user.click(QPoint(8, 8), widget=query(user).editor.fields["covariance"].lines.viewport())
    user.keys("Ctrl+A", "Backspace", "Return")
    user.press("Data")
    fill(user, measurements="1 3 4 8")
    assert "Step 4 has a measurement, but the regressors have 3 rows" in user.panel_text
    fill(user, regressors="1 0; 1 1; 1 2; 1 3")
    user.pick(query(user).chooser.shown, "slope")
    assert [row[2].split()[0] for row in estimates(user)] == ["unknown", "2", "1.5", "2.2"]
    user.press("Step through")
    user.keys("End")
    assert results(user)["m₄"] == [["0.7"], ["2.2"]]


def test_a_long_run_is_simulated_and_its_stretch_follows_the_plot_and_the_player(user):
    user.example("kalman-scalar")
    topic = query(user)
    user.press("Data")
    user.retype(topic.editor.length, "100000")
    user.press("Simulate")
    edits, template = user.session.history.count(), user.session.source.template
    assert topic.plot.chart.series[0].name == "truth"
    user.click(topic.plot.drawn.axes.center().toPoint(), widget=topic.plot)
    step = topic.step.value()
    assert 49_000 < step < 51_000 and len(user.model.factors) < 30
    belief = user.canvas.marks.portraits[f"x{step}"].details[0].replace("−", "-")
    mean = solved(template).smoothed.means[step - 1, 0]
    assert float(belief.split()[0]) == pytest.approx(mean, rel=1e-5)
    user.press("Step through")
    user.retype(steps(user).jump, "77777")
    user.press("Go there")
    assert steps(user).explanation.title.text() == "Step 77,777: predict"
    advance(user, 8)
    assert user.canvas.marks.messages[0].target == user.model.variables["x′77779"].id
    assert "77,778 to 77,780 are drawn" in user.studio.status.text
    assert user.session.history.count() == edits


def test_a_finding_or_an_impossible_measurement_stops_the_numbers(user):
    user.example("kalman-scalar")
    variable = user.model.variables["x2"]
    user.session.edit("", lambda source: source.with_finding(variable.id, real(variable, 5)))
    user.settle()
    assert "only the template's measurements" in user.panel_text
    assert not query(user).plot.isVisible()
    user.press("Clear evidence")
    assert query(user).plot.isVisible()
    fill(user, Q="0", R="0")
    assert "Measurement 2 contradicts" in user.panel_text
    user.press("Step through")
    assert "Measurement 2 contradicts" in user.panel_text


def test_editing_the_graph_leaves_the_template_until_undone(user):
    user.example("kalman-tracking")
    user.click(user.title("y_{2}"))
    user.keys("Delete")
    assert user.window.querying.offered == ["model"]
    assert user.studio.answers.gaussian.beliefs["x3"].proper
    user.keys("Ctrl+Z")
    assert query(user).plot.isVisible()


def test_a_filter_opens_over_a_run_whose_marks_name_the_same_ids(user):
    user.example("convolutional").keys("Ctrl+3")
    user.window.player().seek(9)
    assert user.canvas.marks.chosen
    user.example("kalman-velocity")
    assert user.window.querying.active and not user.canvas.marks.chosen


def test_turning_the_page_may_finish_an_edit_that_unties_the_template(user):
    user.example("kalman-scalar").keys("Ctrl+]", "F2")
    user.type("z", then="End")
    assert user.session.source.template
    user.button("Large plot").click()
    assert not user.session.source.template
