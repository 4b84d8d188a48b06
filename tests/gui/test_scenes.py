import itertools
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtTest import QTest

from pgmstudio.formats import native
from pgmstudio.gui.activities.group import Group
from pgmstudio.gui.starters import templates
from pgmstudio.gui.teaching.hiding import Cover
from pgmstudio.gui.teaching.recall import captured
from pgmstudio.model import edits
from pgmstudio.model.scenes import Scene
from pgmstudio.model.selection import Selection, delete
from tests.gui.driver import CTRL


def topics(window):
    for key, activity in window.activities.items():
        for topic in activity.offered if isinstance(activity, Group) else [""]:
            if topic != "compare":
                yield key, topic


@pytest.mark.parametrize(
    "name", ["burglary", "weather", "kalman-scalar", "fusion", "thumbtack", "hamming"]
)
def test_every_topic_comes_back_from_a_file_as_it_was(user, name):
    window, lesson = user.window, user.window.teaching.lesson
    user.show(templates()[name].make()) if name in templates() else user.example(name)
    seen = []
    for key, topic in topics(window):
        window.show_topic(key, topic)
        user.settle()
        user.keys("Right", "Right")
        user.settle()
        lesson.add()
        seen.append(user.studio.status.text)
    saved = native.read(native.write(user.session.source).decode())
    assert saved.scenes == lesson.scenes
    user.session.open(saved)
    for number, scene in enumerate(saved.scenes):
        lesson.show(number)
        user.rest()
        assert replace(captured(window), last=scene.last, area=scene.area) == scene
        assert (user.studio.status.text, list(lesson.lapses)) == (seen[number], [])
    assert not user.session.modified


def press(user, *keys):
    for key in keys:
        user.keys(key)
        user.rest()


def capture(user, caption):
    user.canvas.setFocus()
    user.keys("F7")
    user.type(caption)


def place(user):
    player = user.window.player()
    return user.window.teaching.lesson.number, player and player.position


def captions(user):
    return [scene.caption for scene in user.session.source.scenes]


def reopen(user):
    user.session.open(native.read(native.write(user.session.source).decode()))
    user.rest()


@pytest.fixture
def lecturer(user):
    """Its own evidence is M; the scenes are Query with J, steps 1 to 3, and Independence."""
    window = user.example("burglary").window
    user.observe("M", "true")
    capture(user, "<b>One</b> & all")
    user.observe("M", "true")
    user.observe("J", "true")
    press(user, "Shift+F7", "Ctrl+3")
    window.steps.switch.choose("elimination")
    window.steps.method.order.field.setFocus()
    user.settle()
    user.keys("Ctrl+A")
    user.type("E, A, B")
    user.settle()
    user.canvas.setFocus()
    press(user, "Right")
    capture(user, "Two")
    press(user, "Right", "Right")
    window.menus.by_id["scene-end"].trigger()
    press(user, "Ctrl+2")
    user.click(user.title("B"))
    user.click(user.title("E"), CTRL)
    capture(user, "Three")
    reopen(user)
    return user


def test_a_clicker_walks_through_steps_and_scenes_and_changes_nothing(lecturer):
    user, bar = lecturer, lecturer.window.teaching.bar
    saved = native.write(user.session.source)
    assert bar.caption.isVisible() and bar.caption.text() == "<b>One</b> & all"
    assert bar.caption.textFormat() == Qt.PlainText
    assert list(user.session.source.evidence) == ["J"]
    walk = [(0, None), (1, 1), (1, 2), (1, 3), (2, None)]
    for expected in [*walk[1:], walk[-1]]:
        press(user, "PgDown")
        assert place(user) == expected
    assert "d-connected" in user.window.independence.panel.headline.text()
    for expected in walk[-2::-1]:
        press(user, "PgUp")
        assert place(user) == expected
    assert user.window.steps.method.order.field.text() == "E, A, B"
    user.observe("A", "true")
    assert not user.session.modified and native.write(user.session.source) == saved
    press(user, "Ctrl+Z")
    assert list(user.session.source.evidence) == ["J"]
    user.click(bar.leave.rect().center(), widget=bar.leave)
    assert list(user.session.source.evidence) == ["M"] and not user.session.modified


def test_presses_while_a_run_is_being_made_are_not_lost(lecturer):
    for _press in range(3):
        lecturer.window.teaching.lesson.forward()
    lecturer.rest()
    assert place(lecturer) == (1, 3)


def test_each_edit_of_the_scenes_is_one_undo_step(lecturer):
    user, actions = lecturer, lecturer.window.menus.by_id
    history = [user.session.source.scenes]
    for id in ("scene-later", "scene-hidden", "scene-replace", "scene-delete"):
        if id == "scene-replace":
            user.observe("A", "true")
            user.window.teaching.lesson.show(1)
            press(user, "Ctrl+2")
        steps = user.session.history.index()
        actions[id].trigger()
        user.rest()
        assert user.session.history.index() == steps + 1 and user.session.modified
        assert user.session.source.scenes != history[-1]
        user.session.history.undo()
        assert user.session.source.scenes == history[-1]
        user.session.history.redo()
        history.append(user.session.source.scenes)
    assert captions(user) == ["Two", "Three"]
    press(user, "Ctrl+PgUp", "Ctrl+Z")
    assert len(captions(user)) == 3 and user.window.independence.active
    press(user, "Ctrl+Y")
    actions["scene-caption"].trigger()
    user.type("Abandoned", then="Escape")
    assert captions(user) == ["Two", "Three"]
    for _scene in range(2):
        actions["scene-delete"].trigger()
    assert list(user.session.source.evidence) == ["M"] and not user.window.teaching.bar.isVisible()


def test_undo_from_the_menu_never_puts_a_typed_caption_on_another_scene(lecturer):
    user, actions = lecturer, lecturer.window.menus.by_id
    before = captions(user)
    actions["scene-hidden"].trigger()
    press(user, "Ctrl+PgDown")
    actions["scene-caption"].trigger()
    user.type("Half typed", then="End")
    actions["undo"].trigger()
    assert captions(user) == before
    actions["redo"].trigger()
    assert captions(user) == [before[0], "Half typed", before[2]]


def test_scenes_follow_renames_and_tell_of_deletions(lecturer):
    user, teaching = lecturer, lecturer.window.teaching
    ids = {name: variable.id for name, variable in user.model.variables.items()}
    user.window.show_topic("sample", "samplers")
    user.window.topic().setup.order.setFocus()
    user.type("E, B, A")
    teaching.lesson.add()
    user.session.edit_model("Rename", lambda model: edits.retitle(model, ids["E"], "name", "Quake"))
    user.session.edit("Swap", lambda d: d.with_states(ids["J"], ["rings", "quiet"], [1, 0]))
    reopen(user)
    assert user.session.source.evidence["J"].state == 0
    press(user, "PgDown")
    assert user.window.topic().setup.order.text() == "Quake, B, A"
    press(user, "Ctrl+PgDown")
    assert user.window.steps.method.order.field.text() == "Quake, A, B"
    user.session.edit("Delete", lambda d: delete(d, Selection((ids["J"], ids["E"]))))
    reopen(user)
    for number in range(4):
        teaching.lesson.show(number)
        user.rest()
        assert "Deleted since" in teaching.bar.lapses.text() and "J" in teaching.bar.lapses.text()
    user.session.edit("Delete", lambda d: delete(d, Selection((ids["B"],))))
    assert "B, " in teaching.bar.lapses.text()
    press(user, "Ctrl+Z")
    assert "B, " not in teaching.bar.lapses.text()
    teaching.lesson.leave()
    assert list(user.session.source.evidence) == ["M"] and not teaching.bar.lapses.isVisible()


def test_a_scene_with_choices_that_cannot_be_made_still_opens(user):
    document = user.example("burglary").session.source
    choices = {"algorithm": "oracle", "root": "x", "tolerance": -1, "rounds": 10**30, "page": []}
    scenes = (Scene("", "steps", choices=choices, step=10**6), Scene("", "dance", view="x"))
    user.session.open(replace(document, scenes=scenes))
    user.rest()
    assert place(user) == (0, 18)
    assert all(key in user.window.teaching.bar.lapses.text() for key in choices)
    press(user, "PgDown")
    assert "not on offer" in user.window.teaching.bar.lapses.text() and user.shown("B")


def test_a_zoomed_scene_shows_the_same_part_in_any_window(user):
    canvas = user.example("asia").canvas
    canvas.zoom(2.5, QPointF(user.title("smoke")))
    user.window.teaching.lesson.add()
    area = QRectF(*user.session.source.scenes[0].area)
    user.window.resize(1100, 600)
    reopen(user)
    seen = canvas.visible_area()
    assert seen.contains(area) and seen.height() < 1.4 * area.height()
    assert not seen.contains(user.item("xray").rect)


def test_present_keeps_to_the_same_time_slices_and_keeps_nodes_apart(user):
    canvas, teaching = user.example("weather").canvas, user.window.teaching
    press(user, "Ctrl+U")
    canvas.show_slice(14)
    teaching.lesson.add()
    teaching.present.start()
    teaching.lesson.show(0)
    assert canvas.reel.centre == 14
    user.session.history.setClean()
    user.example("positivity")
    cards = [user.item(name).rect for name in user.model.variables]
    assert not any(a.intersects(b) for a, b in itertools.combinations(cards, 2))


def test_hidden_results_wait_for_the_clicker(user):
    window = user.example("burglary").window
    user.observe("J", "true")
    press(user, "F8")
    assert user.canvas.marks.beliefs is None and "0.05" not in user.studio.status.text
    assert isinstance(window.query.best.grid.childAt(30, 30), Cover)
    capture(user, "Predict")
    press(user, "Ctrl+3", "Right", "Right", "Right")
    capture(user, "Steps")
    reopen(user)
    assert user.canvas.marks.beliefs is None
    press(user, "PgDown")
    assert place(user) == (0, None) and user.canvas.marks.beliefs["B"][1] == pytest.approx(
        0.0163, 0.01
    )
    user.observe("M", "true")
    assert user.canvas.marks.beliefs is None
    press(user, "PgDown", "PgDown")
    for step in (3, 4):
        assert place(user) == (1, step) and not window.steps.explanation.results.isVisible()
        assert user.canvas.marks.messages[0].rows[0][1] == "?"
        press(user, "PgDown")
        assert place(user) == (1, step) and window.steps.explanation.results.isVisible()
        press(user, "PgDown")


def test_a_scene_switches_practice_on(lecturer):
    press(lecturer, "PgDown")
    lecturer.window.menus.by_id["scene-practise"].trigger()
    press(lecturer, "Ctrl+PgUp")
    assert not lecturer.studio.practice.on
    press(lecturer, "PgDown")
    assert lecturer.studio.practice.on and place(lecturer) == (1, 1)


def test_present_comes_and_goes_without_touching_the_settings(user):
    window, preferences = user.example("burglary").window, user.studio.preferences
    settings, label = preferences.settings.kept.choices, window.query.best.caption
    press(user, "F5")
    user.activate()
    assert window.isFullScreen() and label.font().pixelSize() == 20
    assert not window.bar.tools.isVisible() and not window.menuBar().isVisible()
    preferences.choose(digits=preferences.choices.digits)
    assert preferences.settings.kept.choices == settings
    user.double_click(QPoint(20, 90))
    user.click(user.title("B"))
    press(user, "Del")
    assert not user.session.modified
    QTest.mouseMove(window.windowHandle(), QPoint(200, 300))
    assert window.teaching.present.halo.geometry().center() == QPoint(200, 300)
    press(user, "Esc")
    assert not window.isFullScreen() and label.font().pixelSize() == 14
    assert window.bar.tools.isVisible() and not window.teaching.present.halo.isVisible()


@pytest.mark.parametrize(
    ("answer", "findings"), [("Capture a scene", [0, 1]), ("Leave them out", [0])]
)
def test_saving_asks_about_what_was_only_tried_in_a_scene(user, tmp_path, answer, findings):
    user.example("burglary").window.teaching.lesson.add()
    user.click(user.state("J", "true"))
    user.answering(user.window.files.save, tmp_path / "tried.pgms", answer)
    scenes = native.read((tmp_path / "tried.pgms").read_text()).scenes
    assert [len(scene.setting.findings) for scene in scenes] == findings


def test_a_scene_puts_back_a_button_that_has_been_pressed_since(user):
    lesson, button = (
        user.example("burglary").window.teaching.lesson,
        user.window.query.best.on_graph,
    )
    user.keys("F7", "Return")
    user.press(button.text())
    lesson.show(0)
    user.rest()
    assert not button.isChecked() and not user.canvas.marks.chosen
