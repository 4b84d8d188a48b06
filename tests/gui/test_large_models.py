"""Past a few hundred nodes, items are made only when seen, and long work can be cancelled."""

import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPen
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QStyledItemDelegate, QStyleOptionViewItem

import pgmstudio as pgm
from pgmstudio.explain.text import pretty
from pgmstudio.formats import files
from pgmstudio.graphs.spacing import rings
from pgmstudio.gui import session, waiting
from pgmstudio.gui.canvas.brush import around
from pgmstudio.gui.canvas.bulk import draw_boxes, draw_kept_segments, draw_segments
from pgmstudio.gui.canvas.items.card import CardItem
from pgmstudio.gui.canvas.room import free_spot, touching
from pgmstudio.gui.export.picture import page_of
from pgmstudio.gui.export.svg import svg
from pgmstudio.gui.widgets.grid import Cell, Grid, Sheet
from pgmstudio.gui.widgets.picker import Checklist, Picker
from pgmstudio.model import selection
from tests.gui.holding import at_progress, cancel

COPY = [[0.9, 0.1], [0.2, 0.8]]


def tree(size=600):
    tables = [([f"x{(n - 1) // 3}", f"x{n}"], COPY) for n in range(1, size)]
    return pgm.bayesian_network({f"x{n}": 2 for n in range(size)}, [("x0", [0.5, 0.5]), *tables])


def close_up(user, name):
    user.canvas.reveal([user.model.variables[name].id])
    user.canvas.repaint()


def test_only_the_cards_near_the_view_are_made_and_they_can_be_used(user, monkeypatch):
    made, usual = [], CardItem.__init__
    monkeypatch.setattr(CardItem, "__init__", lambda *both: (made.append(1), usual(*both))[1])
    user.show(tree(1200)).canvas.repaint()
    assert not made
    close_up(user, "x900")
    user.observe("x900", "1")
    assert user.shown("x900") == ["0%", "100%"] and 0 < len(made) < 600


def test_selecting_and_moving_every_node_makes_no_card_for_those_unseen(user, monkeypatch):
    user.show(tree(1200))
    close_up(user, "x900")
    made, usual = [], CardItem.__init__
    monkeypatch.setattr(CardItem, "__init__", lambda *both: (made.append(1), usual(*both))[1])
    before, session = user.session.source.positions, user.session
    user.keys("Ctrl+A")
    user.drag(user.title("x900"), user.title("x900") + QPoint(0, 60))
    shifts = np.subtract([session.source.positions[id] for id in before], list(before.values()))
    assert len(session.selection.nodes) == 1200 and len(made) < 600
    assert shifts[0, 1] > 30 and np.allclose(shifts, shifts[0], atol=0.11)


@pytest.mark.parametrize("meanwhile", ["nothing", "cancel", "open"])
def test_a_long_edit_shows_progress_and_applies_only_to_its_own_document(
    user, monkeypatch, meanwhile
):
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0)
    user.show(tree(5)).keys("Ctrl+A")
    may_end, usual = threading.Event(), selection.insert

    def slowly(*arguments):
        assert may_end.wait(20)
        return usual(*arguments)

    def act():
        if dialog := QApplication.activeModalWidget():
            timer.stop()
            if meanwhile == "cancel":
                cancel(dialog)
                return
            if meanwhile == "open":
                user.show(tree(7))
            may_end.set()

    monkeypatch.setattr(selection, "insert", slowly)
    timer = QTimer(interval=0, timeout=act)
    timer.start()
    user.keys("Ctrl+D")
    may_end.set()
    assert len(user.model.variables) == {"nothing": 10, "cancel": 5, "open": 7}[meanwhile]
    assert user.session.takes_edits and user.session.modified == (meanwhile == "nothing")
    assert QApplication.activeModalWidget() is None


@pytest.fixture
def all_large(monkeypatch):
    monkeypatch.setattr(session, "MOST_VARIABLES_AT_ONCE", 0)


def test_a_large_figure_arrives_later_unless_it_is_asked_for(user, all_large):
    canvas, last = user.show(tree(9)).canvas, user.model.variables["x8"].id
    user.click(user.title("x8"))
    QTest.keyClick(canvas, Qt.Key_Delete)
    assert "x8" not in user.model.variables and last in canvas.shown_figure.nodes
    user.settle()
    assert last not in canvas.shown_figure.nodes
    user.session.undo()
    assert last not in canvas.shown_figure.nodes and last in canvas.figure.nodes


def test_a_large_models_run_waits_for_its_graph_and_can_be_cancelled_there(user, all_large):
    user.show(tree(9)).window.show_activity("steps")
    steps = user.window.steps
    steps.job.cancel()
    user.settle()
    assert steps.story is None
    user.press("Compute again")
    assert steps.player.length == 2 * 17
    user.press("Cluster graph")
    user.press("Clique tree", steps.panel)
    assert len(user.session.source.sketch.clusters) == 8 and steps.player.length == 2 * 7


def test_a_large_picture_keeps_every_name_as_svg(user):
    user.show(tree(300))
    root = ElementTree.fromstring(svg(page_of(user.canvas)))
    texts = {each.text for each in root.iter("{http://www.w3.org/2000/svg}text")}
    assert {pretty(name) for name in user.model.variables} <= texts


def test_a_dragged_node_takes_its_factor_and_its_edges_along(user):
    user.show(tree()).press("Factor graph")
    figure, key = user.canvas.figure, user.model.variables["x599"].id
    factor = user.model.cpt_of[key].id
    close_up(user, "x599")
    before = figure.nodes[factor].rect.center()
    user.hold(
        user.title("x599"), user.title("x599") + user.point(QPointF(0, 120)) - user.point(QPointF())
    )
    after = figure.nodes[factor].rect.center()
    line = figure.edges.segments()[figure.edges.order.index((factor, key))]
    assert after.y() > before.y() + 30
    assert (QPointF(*line[:2]), QPointF(*line[2:])) == (after, figure.nodes[key].rect.center())
    assert figure.node_at(after).key == factor


def test_factors_stand_clear_of_the_cards(user):
    user.show(tree()).press("Factor graph")
    figure = user.canvas.figure
    for factor in user.model.factors:
        near = figure.nodes_in(figure.nodes[factor.id].rect)
        assert not any(isinstance(item, CardItem) for item in near)


def test_a_large_clique_tree_arrives_from_another_thread_and_follows_edits(user):
    user.show(tree()).studio.views.choose("clique-tree")
    assert not user.canvas.figure.nodes
    user.settle()
    assert len(user.canvas.figure.nodes) == 599
    assert user.canvas.visible_area().contains(user.canvas.figure.bounds())
    user.session.edit("", lambda _document: tree(700))
    user.settle()
    assert len(user.canvas.figure.nodes) == 699


def test_a_clique_tree_that_is_too_large_or_cancelled_gives_way_to_the_graph(user):
    user.show(pgm.ising(40)).press("Clique tree")
    assert user.studio.views.chosen == "graph" and "too large" in user.notice
    user.show(tree()).studio.views.choose("clique-tree")
    user.studio.status.cancel_work()
    assert user.studio.views.chosen == "graph" and len(user.canvas.figure.nodes) == 600


@pytest.fixture
def when_waiting(user, monkeypatch, tmp_path):
    """Runs a command at once with progress, and `act` on its dialog while the file is encoded."""
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0)
    seen, usual = threading.Event(), files.Export.encoded

    def slowly(export, watch):
        assert seen.wait(20)
        while acts[0] is cancel and not watch.cancelled:
            seen.wait(0.001)
        return usual(export, watch)

    def look():
        if not seen.is_set() and (dialog := QApplication.activeModalWidget()):
            acts[0](dialog)
            seen.set()

    def run(command, name, act):
        acts.append(act)
        monkeypatch.setattr(user.window.files, "choose_target", lambda *_asked: tmp_path / name)
        timer = QTimer(interval=0)
        timer.timeout.connect(look)
        timer.start()
        user.window.menus.by_id[command].trigger()
        timer.stop()
        assert seen.is_set() and QApplication.activeModalWidget() is None
        return tmp_path / name

    acts = []
    monkeypatch.setattr(files.Export, "encoded", slowly)
    return run


def test_a_cancelled_save_keeps_the_old_file_and_the_work(user, when_waiting, tmp_path):
    (tmp_path / "old.pgms").write_text("old")
    user.example("asia").observe("smoke", "yes")
    user.window.files.autosave.discard()
    assert when_waiting("save-as", "old.pgms", cancel).read_text() == "old"
    assert user.session.modified and user.window.files.path is None


def test_an_edit_that_lands_during_a_save_is_saved_too(user, when_waiting):
    smoke = user.example("asia").model.variables["smoke"].id
    path = when_waiting(
        "save-as", "new.pgms", lambda _dialog: user.studio.commands.observe(smoke, 0)
    )
    assert list(pgm.load(path).evidence) == ["smoke"] and not user.session.modified


@pytest.mark.parametrize("ending", ["png", "svg", "pdf", "tex"])
def test_a_cancelled_picture_writes_nothing(user, when_waiting, ending):
    user.example("asia")
    assert not when_waiting("export-picture", f"asia.{ending}", cancel).exists()


def test_shapes_drawn_in_bulk_are_those_drawn_one_by_one(qapp, monkeypatch):
    monkeypatch.setattr("pgmstudio.gui.canvas.bulk._BATCH", 3)
    corners = np.array([[3, 20, 9, 30], [4, 25, 11, 2], [17, 35, 14, 38], [12, 31, 30, 9]]).T
    bulk, single = pictures = [QImage(40, 40, QImage.Format_RGB32) for _each in range(2)]
    for picture in pictures:
        picture.fill("white")
    with QPainter(bulk) as painter:
        for rows in (corners, corners[:0]):
            draw_segments(painter, rows)
            draw_boxes(painter, rows)
    with QPainter(single) as painter:
        for x1, y1, x2, y2 in corners.tolist():
            painter.drawLine(QPointF(x1, y1), QPointF(x2, y2))
            painter.drawRect(QRectF(QPointF(x1, y1), QPointF(x2, y2)))
    assert bulk == single


def test_a_long_checklist_has_room_for_its_widest_entry_and_shows_the_latest_ticks(qtbot):
    wishes, titles = [], {key: f"x{key}" for key in range(1200)} | {7: "A much longer name"}
    qtbot.addWidget(ticks := Checklist("", lambda *wish: wishes.append(wish)))
    ticks.show()
    ticks.show_ticks(titles, {3, 900})
    ticks.show_ticks(titles, {4, 1100})
    entries = [ticks.model().index(row) for row in titles]
    checked = [e.row() for e in entries if Qt.CheckState(e.data(Qt.CheckStateRole)) == Qt.Checked]
    assert checked == [4, 1100]
    assert ticks.visualRect(entries[7]).width() > ticks.fontMetrics().horizontalAdvance(titles[7])
    ticks.scrollTo(entries[1100])
    qtbot.mouseClick(ticks.viewport(), Qt.LeftButton, pos=ticks.visualRect(entries[1100]).center())
    assert wishes == [(1100, False)]


def test_a_long_drop_down_list_opens_at_its_choice_and_scrolls(user, qtbot):
    picks = []
    qtbot.addWidget(picker := Picker("", picks.append))
    picker.show_pick({-key: f"x{key}" for key in range(1200)}, -900)
    user.studio.preferences.dress(picker)
    picker.show()
    picker.showPopup()
    view = picker.view()
    assert view.verticalScrollBar().isVisible()
    assert view.viewport().rect().contains(view.visualRect(view.currentIndex()).center())
    qtbot.keyClick(view, Qt.Key_Down)
    qtbot.keyClick(view, Qt.Key_Return)
    assert picks == [-901] and picker.currentText() == "x901"


def test_every_row_of_a_long_table_is_copied_unless_that_is_cancelled(user):
    grid, clipboard = Grid("rows", user.studio.preferences), QApplication.clipboard()
    grid.setParent(user.window)
    grid.show_sheet(Sheet([Cell("n")], 200_001, lambda row, _column: Cell(str(row))))
    grid.selectAll()
    clipboard.setText("before")
    with at_progress(cancel):
        grid.copy()
    assert clipboard.text() == "before"
    grid.copy()
    assert clipboard.text().split() == list(map(str, range(200_001)))


def test_cancel_counts_even_as_the_work_ends(user, monkeypatch):
    def ended(watch, _work):
        watch.check()
        QTimer.singleShot(0, lambda: cancel(watch.dialog))

    monkeypatch.setattr(waiting, "awaited", ended)
    with pytest.raises(pgm.Cancelled):
        waiting.waited_for(user.window, "Working", lambda _watch: None, patience=0)


def test_kept_lines_follow_the_nodes_the_view_and_the_colour(qapp):
    def picture(draw, segments, shift, colour):
        image = QImage(120, 80, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(2)
        image.fill(0xFFFFFF)
        with QPainter(image) as painter:
            painter.translate(shift, 0)
            painter.setPen(QPen(QColor(colour), 0))
            draw(painter, segments)
            painter.drawLine(0, 0, 9, 9)
        return image

    first, second = np.random.default_rng(0).uniform(0, 40, (2, 9, 4))
    for case in (first, 0, "red"), (second, 0, "red"), (second, 7, "red"), (second, 7, "blue"):
        assert picture(draw_kept_segments, *case) == picture(draw_segments, *case)


def test_a_checklist_gives_each_name_its_own_width_in_any_type(qapp):
    ticks = Checklist("names", print)
    ticks.show_ticks({1: "a", 2: "a much longer name"}, ())
    for size in (12, 30):
        ticks.setStyleSheet(f"QListView {{font-size: {size}px}} ::item {{padding: {size}px}}")
        ticks.ensurePolished()
        ticks.initViewItemOption(option := QStyleOptionViewItem())
        for index in map(ticks.model().index, range(2)):
            gap = ticks.sizeHintForIndex(index) - QStyledItemDelegate().sizeHint(option, index)
            assert abs(gap.width()) <= 1 and gap.height() == 0


def test_the_free_spot_is_the_nearest_that_no_box_covers():
    rng, middle = np.random.default_rng(1), QPointF(35, -20)
    corners = rng.uniform(-1500, 1500, (400, 2))
    boxes = np.hstack([corners, corners + rng.uniform(20, 300, (400, 2))])
    spots = (middle + QPointF(240 * across, 150 * down) for across, down in rings(0, 0))
    nearest = next(spot for spot in spots if not touching(boxes, around(spot, 230, 120)).any())
    assert free_spot(boxes, middle) == nearest != middle
