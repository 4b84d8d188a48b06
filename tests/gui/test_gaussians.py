"""Gaussian models drawn, edited, queried and stepped through with the mouse and keys."""

import csv

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from pgmstudio.formats import native
from pgmstudio.gui.editors.matrix_field import MatrixField
from pgmstudio.gui.export.subjects import SUBJECTS
from pgmstudio.gui.views import VIEWS
from pgmstudio.model.gaussian_wiring import output_of
from pgmstudio.model.watch import UNWATCHED
from tests.gui.driver import CTRL


def shown(user, name):
    return list(user.canvas.marks.portraits[name].lines)


def field(user, name):
    fields = user.window.findChildren(MatrixField)
    return next(f for f in fields if f.isVisible() and f.accessibleName() == name)


def fill(user, name, *lines):
    editor = field(user, name).lines
    user.click(editor.rect().center(), widget=editor.viewport())
    user.keys("Ctrl+A", "Del")
    for line in lines:
        user.type(line)
    return field(user, name).fault.text()


def steps_of(user, example):
    user.example(example).press("Step through")
    return user.window.stepping.topic


def bubbles(user):
    return [list(message.portrait.lines) for message in user.canvas.marks.messages]


def equations(view):
    return "\n".join(each.accessibleName() for each in view.sections.equations if each.isVisible())


def test_a_factor_graph_is_drawn_and_edited(user):
    user.press("Gaussian factor graph")
    for kind, x, y in (
        ("Source", 120, 330),
        ("Source", 540, 150),
        ("Gain", 330, 330),
        ("Addition", 540, 330),
        ("Observation", 780, 330),
    ):
        user.press(kind)
        user.double_click(QPoint(x, y))
    assert "N₁ has no edge yet" in user.panel_text
    # The last two are dragged against the flow, which a source and an observation decide.
    for start, end, name in (
        ("N₁", "A₁", "x"),
        ("A₁", "+", "u"),
        ("y₁", "+", "z"),
        ("+", "N₂", "n"),
    ):
        user.drag(user.handle(start), user.title(end))
        user.type(name)
    adder, z = user.item("+").factor, user.model.variables["z"]
    assert output_of(adder) == z.id
    arrows = {
        key[1]: edge.edge for key, edge in user.canvas.figure.edges.items() if key[0] == adder.id
    }
    assert [id for id, edge in arrows.items() if edge.directed and not edge.backwards] == [z.id]

    user.click(user.title("A₁"))
    fill(user, "Gain", "2")
    user.click(user.title("y₁"))
    fill(user, "Value", "5")
    assert shown(user, "x") == ["2 ± 0.447"]
    user.press("Seen through noise")
    fill(user, "Noise variance", "3")
    assert shown(user, "x") == ["1.25 ± 0.707"]
    user.click(user.title("+"))
    user.pick(user.window.query.inspector.real_node.output, "u")
    assert output_of(user.item("+").factor) == user.model.variables["u"].id
    assert shown(user, "n") == ["−0.625 ± 0.935"]
    assert native.read(native.write(user.session.source).decode()) == user.session.source


def test_bad_matrices_stay_in_their_field_with_the_reason(user):
    user.example("fusion").click(user.title("N"))
    box = user.window.query.inspector.real_node.dimensions[0]
    box.setFocus()
    user.keys("Up")
    assert {variable.dimension for variable in user.model.variables.values()} == {2}
    before = user.session.source
    assert "not positive semi-definite" in fill(user, "Covariance V", "1 2", "2 1")
    assert "not symmetric" in fill(user, "Covariance V", "2 1; 0 2")
    assert "x has dimension 2" in fill(user, "Mean m", "1 2 3")
    assert "“one” is not a number" in fill(user, "Mean m", "one 2")
    assert field(user, "Mean m").lines.toPlainText() == "one 2"
    user.keys("Esc")
    assert field(user, "Mean m").lines.toPlainText() == "20  0"
    assert user.session.source is before

    fill(user, "Covariance V")
    QApplication.clipboard().setText("4\t2\r\n2\t1\r\n")
    user.keys("Ctrl+V", "Return")
    assert user.item("N").factor.kind.covariance == ((4, 2), (2, 1))
    user.click(user.title("x"))
    assert "exact in 1 direction, so V is singular" in user.panel_text
    user.keys("Ctrl+Z")
    assert user.session.source is before


def test_a_network_is_drawn_observed_and_asked_for_a_joint(user):
    user.press("Linear Gaussian network")
    user.add("A", 300, 150)
    user.drag(user.handle("A"), QPoint(300, 420))
    user.type("B")
    fill(user, "Weight of A", "2")
    fill(user, "Offset b", "1")
    assert shown(user, "B") == ["1 ± 2.24"]
    user.click(user.title("A"))
    user.click(user.title("B"), CTRL)
    assert "The correlation of A and B is 0.8944." in user.panel_text
    grid = user.window.query.real_joint.sections.parts[1][2]
    assert user.cells(grid) == [["A", "0", "1", "2"], ["B", "1", "2", "5"]]

    user.click(user.point(user.item("B").rect.center()))
    user.type("1 2")
    assert "B has dimension 1" in user.notice
    user.keys("Ctrl+A")
    user.type("6")
    assert shown(user, "A") == ["2 ± 0.447"]
    user.click(user.title("B"))
    user.menu(user.title("B"), "Intervene…")
    user.type("6")
    assert shown(user, "A") == ["0 ± 1"]
    user.click(user.title("B"))
    fill(user, "Observed value", "")
    assert not user.session.source.findings


def test_messages_are_stepped_in_both_forms(user):
    steps = steps_of(user, "fusion")
    user.keys(*["Right"] * 7)
    assert steps.explanation.title.text() == "Message 7: the equality to x"
    assert bubbles(user) == [["m = 21.6", "V = 0.8"], ["m = 24", "V = 4"], ["m = 21", "V = 1"]]
    user.press("Information form")
    assert bubbles(user)[0] == ["ξ = 27", "W = 1.25"]
    assert equations(steps.explanation) == "ξ = 6 + 21 = 27\nW = 0.25 + 1 = 1.25"
    user.keys("End")
    assert "exact marginal" in user.panel_text
    assert shown(user, "x") == ["21.52 ± 0.873"]


def test_flat_and_exact_messages_say_what_they_are(user):
    steps = steps_of(user, "plane-fix")
    user.keys("Right", "Right")
    assert bubbles(user)[0] == ["ξ = (1, −1)", "W = [1  −1; −1  1]", "flat in 1 direction"]
    assert "V does not exist" in user.panel_text
    user.keys("End")
    assert "No information" in user.panel_text
    steps = steps_of(user, "fusion")
    user.press("Information form")
    user.keys("Right")
    assert bubbles(user) == [["m = 21", "V = 0", "known exactly"]]
    assert "W does not exist" in user.panel_text
    assert steps.story.trace.exact


def test_a_loop_reports_convergence_beside_the_exact_answer(user):
    steps = steps_of(user, "gaussian-loop")
    assert "approximate, converged after" in user.studio.status.text
    user.keys("End")
    user.press("Beliefs")
    assert user.listing(steps.details, 1)[0] == ["a", "1.471", "0.6965", "1.471", "0.5941"]
    user.press("Set-up")
    steps.scheduling.rounds.setValue(3)
    user.settle()
    assert "not converged in 3 rounds" in user.studio.status.text


def test_messages_are_sent_by_hand(user):
    steps_of(user, "fusion")
    user.press("By hand")
    user.click(user.edge("N", "x"))
    user.click(user.edge("=", "x"))
    assert bubbles(user) == [["m = 20", "V = 16"]] * 2
    assert "not exact yet" in user.studio.status.text


def test_an_observed_value_opens_and_blocks_trails(user):
    def numbers(x, y):
        user.click(user.title(x))
        user.click(user.title(y), CTRL)
        user.pick(panel.topic, "The numbers")
        return panel.statement.accessibleName(), user.explained()[0][1]

    panel = user.example("heights").window.independence.panel
    user.press("Independence")
    assert numbers("Mother", "Father") == ("Mother ⊥ Father", "0")
    user.click(user.point(user.item("Son").rect.center()))
    user.type("190")
    # −(0.4 × 36)(0.4 × 49) / 43.6
    assert numbers("Mother", "Father")[1] == "−6.473"
    assert numbers("Mother", "Grandson") == ("Mother ⊥ Grandson | Son", "0")


@pytest.mark.parametrize("name", ["plane-fix", "heights"])
def test_views_and_other_activities_work_or_say_why_not(user, name):
    user.example(name).press("Model")
    query, independence = user.window.query, user.window.independence
    for view in filter(user.studio.views.title, VIEWS):
        user.press(user.studio.views.title(view))
        assert user.canvas.figure.items and not user.notice
    user.studio.views.choose("graph")
    for row in range(query.model.picker.count()):
        user.pick(query.model.picker, query.model.picker.itemText(row))
        assert query.model.sections.isVisible()
    user.press("Independence")
    first, *_others, last = user.model.variables
    user.click(user.title(first))
    user.click(user.title(last), CTRL)
    for row in range(independence.panel.topic.count()):
        user.pick(independence.panel.topic, independence.panel.topic.itemText(row))
        assert not independence.panel.fault.isVisible()
    user.press("Sample")
    assert "need discrete variables" in user.panel_text
    user.example("asia").press("Step through")
    assert user.window.steps.active


def test_tables_pictures_and_runs_are_exported(user, tmp_path):
    def export(key, name):
        user.answering(user.window.menus.by_id[f"export-{key}"].trigger, tmp_path / name)
        return (tmp_path / name).read_text("utf-8-sig")

    def table(key):
        return list(csv.reader(export(key, f"{key}.csv").splitlines()))

    user.example("plane-fix").click(user.title("B"))
    assert table("table")[1] == ["Gain", "1", "-1"]
    name, *numbers = table("marginals")[1]
    assert (name, list(map(float, numbers))) == ("p[1]", pytest.approx([2, 0.3125]))
    assert table("joint")[0] == ["variable", "mean", "p″[1]", "p″[2]", "v"]
    assert "0.559" in export("picture", "graph.svg")
    assert "0.559" in export("picture", "graph.tex")
    user.press("Step through")
    run = SUBJECTS["run"].take(user.window, UNWATCHED)
    assert len(run.slides) == 10 and "the equality to p" in run.slides[5].words
    assert "0.3125" in run.slides[5].words


@pytest.mark.parametrize("name", ["Noise variance", "Label"])
def test_unfinished_text_is_not_tried_on_a_node_that_has_gone(user, name):
    user.example("heights").click(user.title("Son"))
    widgets = user.window.findChildren(QWidget)
    next(w for w in widgets if w.isVisible() and w.accessibleName() == name).setFocus()
    QTest.keyClicks(QApplication.focusWidget(), "9")
    user.studio.commands.drawing.delete()
    assert "Son" not in user.session.model.variables
    assert user.session.history.count() == 1


def test_refused_text_is_not_tried_on_the_next_document(user):
    user.example("heights").click(user.title("Son"))
    assert fill(user, "Noise variance", "-1")
    user.window.close_model()
    user.example("asia").keys("Ctrl+2")
    assert not user.session.modified
