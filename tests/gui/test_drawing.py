import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPainter, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui.canvas.room import as_boxes, crossings, touching
from tests.gui.driver import CTRL, LEFT, MIDDLE, NONE


def scopes(user):
    return sorted("".join(factor.scope) for factor in user.model.factors)


def test_a_cycle_is_explained_while_dragging_and_changes_nothing(user):
    before = user.example("burglary").session.document
    user.hold(user.handle("J"), user.title("B"))
    marks = user.canvas.brush(QPainter()).marks
    assert "J → B → A → J" in marks.banner.text and len(marks.lit_edges) == 2
    QTest.mouseRelease(user.canvas, LEFT, NONE, user.title("B"))
    assert "cycle" in user.notice and user.session.document is before


def test_deleting_a_node_from_the_menu_ends_its_renaming(user):
    user.example("burglary").click(user.title("J"))
    user.keys("F2", "X")
    user.window.menus.by_id["delete"].trigger()
    assert not user.canvas.editor and list(user.model.variables) == [*"BEAM"]


def test_a_duplicate_name_keeps_the_editor_open_and_escape_abandons(user):
    user.example("burglary").add("A", 450, 90)
    assert "already a variable called “A”" in user.notice and user.canvas.editor.is_open
    user.keys("Esc")
    assert not user.canvas.editor.is_open and not user.session.modified


def test_dragging_a_state_moves_the_card_in_one_step_and_computes_nothing(user):
    before = user.example("burglary").session.document
    user.drag(user.state("A", "true"), user.state("A", "true") + QPoint(90, 30))
    after = user.session.document
    assert (
        after.model is before.model and not after.findings and after.positions != before.positions
    )
    user.keys("Ctrl+Z")
    assert user.session.document is before and not user.session.modified


def test_a_drag_snaps_to_a_guide_and_escape_abandons_it(user):
    user.example("burglary")
    start, level = user.title("B"), user.item("B").rect.center()
    user.hold(start, start + QPoint(60, 4))
    assert user.item("B").rect.center().y() == level.y() and user.item("B").rect.center() != level
    user.keys("Esc")
    QTest.mouseRelease(user.canvas, LEFT, NONE, start + QPoint(60, 4))
    assert user.item("B").rect.center() == level and not user.session.modified


def test_rubber_band_arrow_keys_duplicate_delete_and_undo_of_all(user):
    start = user.example("burglary").session.document
    user.drag(QPoint(5, 55), user.title("E"))
    assert [v.name for v in user.session.selection.variables(user.model)] == ["B", "E"]
    user.keys("Down", "Down")
    assert user.session.document.positions[0][1] == start.positions[0][1] + 20
    user.keys("Ctrl+D")
    assert list(user.model.variables)[-2:] == ["B1", "E1"] and user.shown("E1") == ["99.8%", "0.2%"]
    user.click(user.title("A"))
    user.keys("Del")
    assert scopes(user) == ["B", "B1", "E", "E1", "J", "M"]
    end = user.session.document
    user.keys(*["Ctrl+Z"] * 3)
    assert user.session.document is start
    user.keys(*["Ctrl+Y"] * 3)
    assert user.session.document is end


def test_copy_and_paste_between_windows(open_window):
    source = open_window().example("burglary")
    source.keys("Ctrl+A", "Ctrl+C")
    target = open_window()
    target.press("Factor graph")
    target.keys("Ctrl+V")
    assert target.shown("J") == source.shown("J")


def test_markov_edges_bring_potentials_and_a_covered_edge_stays(user):
    user.press("Markov network")
    for name, x, y in (("A", 200, 150), ("B", 700, 150), ("C", 450, 500)):
        user.add(name, x, y)
    for a, b in ("AB", "BC"):
        user.drag(user.handle(a), user.title(b))
    user.keys("Ctrl+A")
    user.press("Add a potential on the selection")
    assert "no edge joins A and C" in user.notice
    user.drag(user.handle("A"), user.title("C"))
    user.press("Add a potential on the selection")
    assert scopes(user) == ["AB", "ABC", "AC", "BC"] and "Z = 8" in user.studio.status.text
    user.click(user.edge("A", "B"))
    user.keys("Del")
    assert "φ₄(A, B, C) covers the edge A–B" in user.notice
    for target in (user.title("φ₄"), user.edge("A", "B")):
        user.click(target)
        user.keys("Del")
    assert scopes(user) == ["AC", "BC"]


def test_a_factor_graph_by_the_tools(user):
    user.press("Factor graph")
    user.press("Variable")
    user.click(QPoint(200, 200))
    user.type("A")
    user.click(user.title("A"), CTRL)
    user.press("Factor")
    user.click(QPoint(450, 200))
    user.press("Connect")
    user.drag(user.title("f₁"), user.title("A"))
    user.drag(user.title("f₁"), QPoint(700, 200))
    user.type("B")
    assert scopes(user) == ["AB"]
    user.keys("Esc")
    user.type_column("f₁", 0, "1234")
    assert user.shown("A") == ["30.0%", "70.0%"]


def test_notes_are_written_moved_and_deleted(user):
    user.example("burglary").press("Note")
    user.click(QPoint(130, 330))
    user.type("<b>why?</b>")
    [note] = user.session.document.notes.values()
    assert note.text == "<b>why?</b>"
    user.keys("Esc")
    user.drag(QPoint(130, 330), QPoint(160, 280))
    assert user.session.document.notes[0].position != note.position
    user.keys("Del")
    assert not user.session.document.notes


def test_a_model_by_the_keyboard_alone(user):
    user.keys("Ctrl+N")
    for name in "AB":
        user.keys("Ctrl+Return")
        user.type(name)
    user.keys("Ctrl+[", "Ctrl+K")
    user.type("B")
    user.activate()
    user.keys("Ctrl+T")
    user.type("0.2", then="Tab")
    user.canvas.setFocus()
    user.keys("F2")
    user.type("Cause")
    assert scopes(user) == ["Cause", "CauseB"] and user.shown("Cause") == ["20.0%", "80.0%"]


def test_panning_zooming_at_the_pointer_and_fitting(user):
    fitted = user.example("asia").title("smoke")
    user.drag(QPoint(400, 60), QPoint(450, 90), MIDDLE)
    QTest.keyPress(user.canvas, Qt.Key_Space)
    user.drag(user.title("smoke"), user.title("smoke") + QPoint(10, 10))
    QTest.keyRelease(user.canvas, Qt.Key_Space)
    at = user.title("smoke")
    assert at == fitted + QPoint(60, 40) and not user.session.modified
    zoom, wheel = (
        user.canvas.camera.zoom,
        (QPoint(), QPoint(0, 240), Qt.NoButton, CTRL, Qt.NoScrollPhase, False),
    )
    QApplication.sendEvent(user.canvas, QWheelEvent(QPointF(at), QPointF(at), *wheel))
    assert user.canvas.camera.zoom > zoom and (user.title("smoke") - at).manhattanLength() <= 1
    user.keys("Ctrl+0")
    assert user.title("smoke") == fitted


def test_lay_out_is_undoable_and_the_canvas_copies_as_a_picture(user):
    before = user.example("asia").session.document
    user.keys("Ctrl+L", "Ctrl+Shift+C")
    assert user.session.document.positions != before.positions
    image = QApplication.clipboard().image()
    colours = {
        image.pixel(x, y) for x in range(0, image.width(), 9) for y in range(0, image.height(), 9)
    }
    assert user.studio.preferences.theme.accent.rgb() in colours
    user.keys("Ctrl+Z")
    assert user.session.document is before


@pytest.mark.parametrize("name", pgm.example_names())
def test_no_label_of_an_example_meets_another_a_node_or_an_edge(user, name):
    user.example(name)
    for keys in ((), ("Ctrl+3",)):
        user.keys(*keys)
        figure = user.canvas.figure
        tags = [tag.rect for tag in figure.tags.placed(figure.items, user.canvas.brush(QPainter()))]
        rects = [*tags, *(item.rect for item in figure.items)]
        boxes, lines = as_boxes(rects), figure.tags.avoided_lines()
        for index, rect in enumerate(rects):
            near = touching(boxes[:index], rect).nonzero()[0]
            assert not any(rect.intersects(rects[other]) for other in near)
        assert not crossings(as_boxes(tags), lines).any()
