"""The explanations of the Independence activity."""

import pytest

import pgmstudio as pgm
from tests.gui.driver import CTRL, SHIFT


@pytest.fixture
def student(user):
    user.example("student").press("Independence")
    user.click(user.title("D"))
    user.click(user.title("S"), CTRL)
    return user


def explain(user, topic):
    user.pick(user.window.independence.panel.topic, topic)


def test_a_trail_names_what_blocks_or_opens_it(student):
    assert "collider" in str(student.explained(1)) and "fork" in str(student.explained(1))
    assert "d-separated" in student.canvas.marks.banner.text
    student.observe("L", "weak")
    assert student.explained() == [["D → G ← I → S", "active"]]
    assert "L" in student.explained(1)[0][-1]


def test_no_trail_from_an_observed_variable_is_active(student):
    student.observe("D", "easy")
    assert "starts or ends at what is given" in student.panel_text


def test_a_graph_with_no_reversible_arrow_is_alone_in_its_class(user):
    user.example("burglary").press("Independence")
    explain(user, "The equivalence class")
    assert "alone in its class" in user.panel_text


def test_sets_and_a_minimal_separator(student):
    student.click(student.title("L"), SHIFT)
    assert "d-connected" in student.canvas.marks.banner.text
    student.press(student.window.independence.panel.use_separator.text())
    assert student.window.independence.sets["given"] == (student.item("I").key,)
    assert "d-separated" in student.canvas.marks.banner.text


def test_the_ball_ends_where_x_has_influence(student):
    influenced = set(student.canvas.marks.fills)
    explain(student, "Bayes-ball")
    student.keys("End")
    assert set(student.canvas.marks.fills) == influenced == {student.item(n).key for n in "GL"}


def test_the_moral_ancestral_graph_marries_only_once_a_descendant_is_seen(student):
    explain(student, "The moral ancestral graph")
    d, i = student.item("D").key, student.item("I").key
    assert student.canvas.figure.edge_between(d, i) is None
    explain(student, "Trails")
    student.observe("L", "weak")
    explain(student, "The moral ancestral graph")
    assert student.canvas.figure.edge_between(d, i) is not None


def test_the_numbers_agree_only_while_separated(student):
    explain(student, "The numbers")
    assert all(row[-1] == row[-2] for row in student.explained())
    student.observe("L", "weak")
    assert any(row[-1] != row[-2] for row in student.explained())


def test_a_cycle_is_an_i_map_of_the_example_with_zeros_and_a_path_is_not(user):
    user.example("positivity").press("Independence")
    explain(user, "Testing another graph as an I-map")
    assert "An I-map" in user.panel_text and "does not factorise" in user.panel_text
    user.click(user.edge("A", "B"))
    user.keys("Del")
    assert "Not an I-map" in user.panel_text and len(user.model.edges) == 6


def test_another_graph_is_told_apart_by_skeleton_and_v_structures(student):
    explain(student, "Testing another graph as an I-map")
    assert "Equivalent to the model's graph" in student.panel_text
    student.click(student.edge("D", "G"))
    student.keys("Del")
    assert student.explained(2) == [
        ["skeleton", "D–G", "the model's"],
        ["v-structure", "D → G ← I", "the model's"],
    ]


def test_a_blanket_separates_its_variable_from_the_rest(student):
    explain(student, "Markov blankets")
    assert student.explained()[0] == ["D", "I, G"]
    student.click_cell(student.window.independence.panel.sections.parts[0][2], 0, 1)
    assert student.canvas.marks.banner.text == "Difficulty and {S, L} are d-separated"


def test_long_names_do_not_cut_a_triples_reason(user):
    a, b, c = names = ["Left_ventricular_failure", "Stroke_volume_at_rest", "Hypovolaemia"]
    half = [0.5, 0.5]
    tables = [(a, half), (c, half), ([a, c, b], [[half] * 2] * 2)]
    user.show(pgm.bayesian_network({name: ["no", "yes"] for name in names}, tables))
    user.press("Independence")
    user.click(user.title(a))
    user.click(user.title(c), CTRL)
    assert f"{a} → {b} ← {c}\n    collider · blocked: nothing below" in user.panel_text


def test_cutting_an_edge_of_a_forney_graph_parts_it(user):
    user.example("even-parity").press("Independence")
    explain(user, "Cutting the graph")
    user.click(user.title("mn"))
    fills = user.canvas.marks.fills
    p, q, r, s = (fills[user.item(name).key] for name in "pqrs")
    assert p == q != r == s
