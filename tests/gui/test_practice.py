"""Working out steps and answering questions in the window, and printing worksheets."""

import shutil
import subprocess
from dataclasses import replace

import pytest

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.explain.practice.checking import answers
from pgmstudio.explain.practice.questions import KINDS, variants
from pgmstudio.explain.text import Tone
from pgmstudio.gui.practice.printing import write_sheets
from pgmstudio.gui.remembering import take
from pgmstudio.learning.drawing import sampled
from pgmstudio.model.watch import Watch

START = "Let me work out the next step"


def edge(user, variable, child):
    ids = user.model.variables
    found = user.canvas.figure.edge_between(ids[variable].id, user.model.cpt_of[ids[child].id].id)
    return user.point(found.along(0.5))


def answer(user, form):
    for field, text in zip(form.fields, answers(form.exercise), strict=True):
        if hasattr(field, "setText"):
            field.setText(text)
        else:
            field.setCurrentIndex(int(text) + 1)
    user.press("Check")


@pytest.fixture
def alarmed(user):
    user.example("burglary")
    user.observe("J", "true")
    user.observe("M", "true")
    user.press("Step through")
    return user


def test_pick_a_message_then_type_its_numbers(alarmed):
    user, steps = alarmed, alarmed.window.steps
    practice = steps.practice
    user.keys(*["Right"] * 6)
    user.press(START)
    user.click(edge(user, "B", "A"))
    assert "still waits to hear from" in user.panel_text
    user.click(edge(user, "J", "J"))
    assert "P(J|A) still waits to hear from A" in user.panel_text
    user.keys("Right", "F6")
    user.click(edge(user, "B", "A"))
    assert "Right: P(A|B,E) → B can go now" in user.panel_text
    [result] = [each for each in user.canvas.marks.messages if each.tone is Tone.RESULT]
    assert result.rows == [(0, "?")] and not practice.view.results.isVisible()
    assert user.cells(practice.view.rows)[5] == ["true", "false", "true", "0.94", "0.998", "0.63"]
    assert list(user.canvas.marks.beliefs["B"]) == [0.5, 0.5]
    user.type("0.716")
    user.type("0.284")
    assert "recipient's own message" in user.panel_text and "✗ B = false" in user.panel_text
    user.press("Hint")
    user.press("Hint")
    assert "sum out everything but B" in user.panel_text and "0.999 × 0.998" in user.panel_text
    user.keys("Ctrl+A")
    user.type("1/397", then="Tab")
    user.type("99.75%")
    assert steps.player.position == 8 and "Right. Here is the working." in user.panel_text
    assert user.cells(steps.explanation.results)[1] == ["B = true", "0.5922"]


def test_enter_checks_a_choice_from_a_list(alarmed):
    alarmed.keys("F6", "Down", "Return")
    form = alarmed.window.steps.practice.form
    assert form.right.text() or "still waits" in form.wrong.text()


def test_by_hand_the_picked_message_is_the_one_worked_out(alarmed):
    user, steps = alarmed, alarmed.window.steps
    user.press("By hand")
    user.press(START)
    assert Tone.CHOSEN not in user.canvas.marks.sent.values()
    user.click(edge(user, "E", "E"))
    assert steps.player.position == 0 and "factor P(E) to E" in user.panel_text
    user.type("998")
    user.type("2")
    assert steps.player.position == steps.player.length == 1
    user.press(START)
    user.keys("Escape")
    assert not user.studio.practice.on and user.button(START).isEnabled()


def test_a_picked_message_that_an_edit_removes_is_picked_afresh(alarmed):
    user = alarmed
    user.press("By hand")
    user.press(START)
    user.click(edge(user, "E", "E"))
    user.click(user.title("E"))
    user.keys("Delete")
    user.press("This step")
    assert "E" not in user.model.variables and "Which message can go next?" in user.panel_text


def test_a_traceback_does_not_give_its_choice_away(alarmed):
    user, steps = alarmed, alarmed.window.steps
    user.press("Max-product")
    steps.player.seek(18)
    user.press(START)
    assert "Traceback: choose B" in user.panel_text and not user.canvas.marks.chosen
    user.pick(steps.practice.form.fields[0], "B = true")
    user.press("Check")
    assert steps.player.position == 18
    user.press("Show me")
    assert "Traceback: B = false" in user.panel_text
    user.keys("End")
    assert not user.button(START).isEnabled()


@pytest.mark.parametrize(
    ("example", "activity", "topic", "position", "texts"),
    [
        ("fusion", "steps", "gaussian", 6, ["21.6", "4/5"]),
        ("kalman-velocity", "steps", "kalman", 4, ["2", "1", "3.173", "2.269", "2.308"]),
        ("hamming", "steps", "decoder", 14, ["0.564", "0.436"]),
        ("convolutional", "steps", "trellis", 2, ["2", "2", "1", "2"]),
    ],
)
def test_other_steps_take_numbers_worked_on_paper(user, example, activity, topic, position, texts):
    shown = user.example(example).go_to(activity, topic)
    shown.player.seek(position)
    user.press(START)
    if "Which message" in user.panel_text:
        user.press("Show me")
    for text in ["77", *texts[1:]]:
        user.type(text)
    assert shown.player.position == position and "Not yet" in user.panel_text
    user.type(texts[0])
    assert shown.player.position == position + 1


@pytest.mark.parametrize(
    ("example", "activity", "topic"),
    [
        ("sprinkler", "sample", "samplers"),
        ("sprinkler", "sample", "search"),
        ("markov-chain", "sample", "chains"),
        ("weather", "steps", "model"),
        ("thumbtack", "learn", "tables"),
    ],
)
def test_every_kind_of_run_can_be_worked_through(user, example, activity, topic):
    shown = user.example(example).go_to(activity, topic)
    shown.player.seek(0)
    for position in (1, 2):
        user.press(START)
        practice = shown.practice
        user.press("Check")
        assert "Fill in" in user.panel_text
        answer(user, practice.form)
        assert shown.player.position == position
    user.press(START)
    user.press("Query")
    assert not user.studio.practice.on


def text_of(path):
    """Without pdftotext the rest of the test is skipped, so call this last."""
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    return " ".join(subprocess.check_output(["pdftotext", "-raw", path, "-"]).decode().split())


def test_questions_are_answered_and_printed(user, tmp_path):
    user.example("burglary").command("questions")
    topic = user.window.learn.topic
    user.pick(topic.kind, "A posterior")
    first = topic.text.text()
    assert user.listing(topic.cover.tables) == [["0.999", "0.001"]]
    assert "Add the rows" not in user.panel_text
    answer(user, topic.form)
    assert "✓ Right." in user.panel_text and "Add the rows" in user.panel_text
    user.press("Another")
    assert topic.text.text() != first and topic.form.texts == ["", ""]
    user.press("Print for a class")
    topic.count.setValue(2)
    user.answering(lambda: user.press("Save solutions…"), tmp_path / "out.pdf")
    second = topic.text.text()
    user.press("Query")
    assert not topic.cover.isVisible()
    text = "".join(text_of(tmp_path / "out.pdf").split())
    assert all("".join(each.split()) in text for each in (first, second, "Variant 2"))


def test_the_command_line_prints_names_as_text(qapp, tmp_path, capsys):
    name, sheet, solved = "<b>雨&amp;", tmp_path / "a.pdf", tmp_path / "b.pdf"
    tables = [(name, [0.3, 0.7]), ([name, "{x}"], [[0.9, 0.1], [0.2, 0.8]])]
    pgm.save(pgm.bayesian_network({name: 2, "{x}": 2}, tables), model := tmp_path / "m.pgms")
    assert main(["worksheet", str(model), str(sheet), "--solutions", str(solved)]) == 0
    assert "“Independence” is left out" in capsys.readouterr().err
    assert main(["worksheet", str(model), str(sheet), "--solutions", str(sheet)]) == 1
    assert main(["worksheet", str(model), str(model)]) == 1
    questions, solutions = text_of(sheet), text_of(solved)
    assert "<b>" in questions and "&amp;" in questions and "{x}" in questions
    assert "Add the rows" in solutions and "Add the rows" not in questions


def test_a_cancelled_export_leaves_no_file(qapp, tmp_path):
    watch = Watch(lambda share: share and watch.cancel())
    sheets = variants(pgm.example("burglary"), list(KINDS), range(1, 50), watch)
    with pytest.raises(pgm.Cancelled):
        write_sheets(tmp_path / "a.pdf", "", sheets, solved=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("method", ["hill-climbing", "chow-liu"])
def test_a_search_keeps_its_next_edge_off_the_canvas(user, method):
    asia = pgm.example("asia")
    user.show(replace(asia, data=sampled(asia, 500))).window.show_topic("learn", "search")
    topic = user.window.learn.topic
    assert not take(topic.remembered(), {"method": method}, {}, running=True)
    user.settle()
    topic.player.seek(1)
    edges = set(user.canvas.figure.edges)
    user.press(START)
    assert set(user.canvas.figure.edges) == edges and "Which move comes next?" in user.panel_text
    answer(user, topic.practice.form)
    assert topic.player.position == 2
