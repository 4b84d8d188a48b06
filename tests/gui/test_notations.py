"""Forney graphs, boxes, chain graphs, plates, views and interventions, by mouse."""

import pytest
from PySide6.QtCore import QPoint, QPointF

import pgmstudio as pgm
from pgmstudio.gui.editors.rules import ObservationEditor
from pgmstudio.model.model import Kind
from pgmstudio.model.rules import Equality


def new(user, kind):
    user.window.welcome.new_buttons[kind].click()
    user.settle()


def centre(user, id):
    return user.point(user.canvas.figure.nodes[id].rect.center())


def put(user, kind, x, y):
    user.press(kind)
    before = set(user.model.factor_by_id)
    user.double_click(QPoint(x, y))
    [id] = set(user.model.factor_by_id) - before
    return id


def wire(user, source, target, name=None):
    user.click(centre(user, source))
    user.drag(user.point(user.canvas.figure.nodes[source].handles()[0]), centre(user, target))
    if name:
        user.type(name)


def belief(user, name):
    return list(user.canvas.marks.beliefs[name])


def enclose(user, tool, ids):
    first, *others = (user.canvas.figure.nodes[id].rect for id in ids)
    for rect in others:
        first = first.united(rect)
    user.press(tool)
    margin = QPointF(9, 9)
    user.drag(user.point(first.topLeft() - margin), user.point(first.bottomRight() + margin))
    user.press("Select")


def test_the_even_parity_code_drawn_by_mouse(user):
    new(user, Kind.FORNEY_GRAPH)
    m, n = put(user, "Parity", 280, 340), put(user, "Parity", 620, 340)
    wire(user, m, n, "mn")
    sensors = {}
    for bit, check, x, y in (
        ("p", m, 280, 130),
        ("q", m, 280, 550),
        ("r", n, 620, 130),
        ("s", n, 620, 550),
    ):
        sensors[bit] = put(user, "Observation", x, y)
        wire(user, check, sensors[bit], bit)

    def see(bit, state):
        user.click(centre(user, sensors[bit]))
        [editor] = [e for e in user.window.findChildren(ObservationEditor) if e.isVisible()]
        user.pick(editor.state, state)
        user.retype(editor.reliability, "0.9")

    for bit, state in zip("pqrs", "0010", strict=True):
        see(bit, state)
    assert user.shown("mn") == ["50.0%", "50.0%"]
    see("q", "1")
    assert belief(user, "mn") == pytest.approx([0.0460, 0.9540], abs=5e-5)
    assert user.shown("mn") == ["4.6%", "95.4%"]
    user.press("Step through")
    user.keys("End")
    assert belief(user, "mn") == pytest.approx([0.0460, 0.9540], abs=5e-5)


def test_a_third_use_of_a_variable_inserts_an_equality_node(user):
    user.example("even-parity")
    third = put(user, "Table", 450, 130)
    wire(user, third, user.item("mn").key)
    assert [len(f.ids) for f in user.model.factors if isinstance(f.kind, Equality)] == [3]
    assert max(map(len, user.model.factors_of.values())) == 2
    assert belief(user, "r") == pytest.approx([0.2561, 0.7439], abs=5e-5)


def test_boxes_close_nest_reopen_and_are_saved(user, tmp_path):
    user.example("even-parity")
    m, _n, p, q, *_others = (factor.id for factor in user.model.factors)
    enclose(user, "Box", [m, p])
    user.press("Close the box")
    assert "p" not in user.model.variables
    [inner] = user.session.source.frames
    enclose(user, "Box", [inner, q])
    user.press("Close the box")
    assert list(user.model.variables) == ["r", "s", "mn"]
    assert belief(user, "r") == pytest.approx([0.2561, 0.7439], abs=5e-5)
    pgm.save(user.session.source, tmp_path / "boxes.pgms")
    assert pgm.load(tmp_path / "boxes.pgms") == user.session.source
    user.press("Maximise out")
    assert belief(user, "mn") == pytest.approx([0.81 * 0.18 / 0.2196, 0.09 * 0.82 / 0.2196])
    assert list(pgm.marginals(user.session.source)["mn"]) == pytest.approx(belief(user, "mn"))
    user.press("Reopen")
    assert list(user.model.variables) == ["q", "r", "s", "mn"]


def test_a_chain_graph_refuses_a_partly_directed_cycle(user):
    new(user, Kind.CHAIN_GRAPH)
    for name, x, y in (("A", 200, 160), ("B", 200, 460), ("C", 600, 460)):
        user.add(name, x, y)
    user.press("Connect")
    user.drag(user.title("A"), user.title("B"))
    user.press("— Undirected")
    user.drag(user.title("B"), user.title("C"))
    user.press("→ Directed")
    user.drag(user.title("C"), user.title("A"))
    assert "cycle" in user.notice
    assert (len(user.model.arrows), len(user.model.edges)) == (1, 2)


def test_a_plate_is_drawn_unrolled_and_one_copy_observed(user):
    user.example("student")
    enclose(user, "Plate", [user.item("L").key])
    user.press("Unroll")
    user.observe("L[1]", "weak")
    expected = pgm.marginals(pgm.example("student"), {"L": "weak"})
    assert belief(user, "G") == pytest.approx(list(expected["G"]))
    weak = sum(g * p for g, p in zip(expected["G"], (0.1, 0.4, 0.99), strict=True))
    assert belief(user, "L[2]")[0] == pytest.approx(weak)


def test_a_new_plate_takes_its_number_of_copies_from_the_keyboard(user):
    user.example("student")
    enclose(user, "Plate", [user.item("L").key])
    user.type("7")
    assert [plate.count for plate in user.session.source.plates.values()] == [7]


def test_a_plate_that_an_arrow_would_leave_is_refused(user):
    user.example("student")
    enclose(user, "Plate", [user.item("G").key])
    assert "G → L would leave the plate" in user.notice and not user.session.source.frames


@pytest.mark.parametrize("view", ["Moral", "Factor graph", "Forney", "Clique tree"])
def test_a_view_keeps_the_evidence_and_becomes_a_model(user, view):
    user.example("student").observe("L", "weak")
    before = belief(user, "I")
    user.press(view)
    assert belief(user, "I") == before
    user.session.history.setClean()
    user.press("Make it a model")
    assert user.model.kind is not Kind.BAYESIAN_NETWORK and user.session.modified
    assert belief(user, "I") == pytest.approx(before)


def test_the_model_tab_counts_parameters_and_lights_relatives(user):
    user.example("five-ternary").press("Model")
    tab = user.window.query.model
    user.pick(tab.picker, "Free parameters")
    assert "34 free parameters; the full joint has 242" in user.panel_text
    user.click(user.title("x1"))
    user.pick(tab.picker, "Relatives and Markov blanket")
    user.click_cell(tab.sections.parts[0][2], 4, 1)
    assert set(tab.lit) == {user.item("x2").key, user.item("x3").key}


def test_doing_is_shown_beside_seeing(user):
    user.example("sprinkler")
    user.menu(user.title("Sprinkler"), "Intervene", "do(true)")
    assert belief(user, "Cloudy") == pytest.approx([0.5, 0.5])
    assert list(user.canvas.marks.exact["Cloudy"]) == pytest.approx([5 / 6, 1 / 6])
    assert len(user.session.source.model.arrows) == 4
