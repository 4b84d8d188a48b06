import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtTest import QTest

from pgmstudio import i18n
from pgmstudio.formats.examples import example, lesson_names
from pgmstudio.gui.activities.obstacle import Obstacle
from pgmstudio.gui.canvas.messages import place_bubbles
from pgmstudio.gui.widgets.grid import Grid
from tests.gui import captions

# Its caption asks the student to mend a tree that is drawn wrongly.
INVALID_ON_PURPOSE = ("week-5", 1)
NOT_ON_SHOW = {
    # Values for the student to type.
    "week-8-kalman": {3: {"10", "0.1"}},
    "week-11": {2: {"20"}},
    # Words that are shown a bit at a time.
    "week-6": {3: {"0010"}},
    "week-7-codes": {0: {"0010000"}},
}


@pytest.fixture(params=list(i18n.LANGUAGES))
def student(request, open_window):
    i18n.use_language(request.param)
    yield open_window()
    i18n.use_language("en")


def test_every_week_has_a_lesson():
    assert {f"week-{week}" for week in range(1, 13)} <= set(lesson_names())


def obstacles(user):
    shown = (each for each in user.window.findChildren(Obstacle) if each.isVisible())
    return [each.reason.text() for each in shown]


def test_every_scene_of_every_lesson_plays(student):
    window, studio, lesson = student.window, student.studio, student.window.teaching.lesson
    for name in lesson_names():
        student.example(name)
        assert len(lesson.scenes) >= 3
        for number, scene in enumerate(lesson.scenes):
            student.rest()
            place, player = (name, number), window.player()
            assert (lesson.number, list(lesson.lapses)) == (number, []), place
            assert scene.caption in student.panel_text, place
            assert (studio.veil.is_down, studio.practice.on) == (scene.hidden, scene.practise), (
                place
            )
            assert bool(obstacles(student)) == (place == INVALID_ON_PURPOSE), place
            assert (player.position if player else 0) == scene.step, place
            if player:
                player.seek(lesson.last_step())
                student.rest()
            if studio.veil.is_down:
                lesson.forward()
            lesson.forward()
        assert not student.session.modified, name


@pytest.mark.parametrize(
    ("claim", "text", "expected"),
    [
        ("37.4%", "0.37355", True),
        ("0.444", "44.5%", False),
        ("−1421.17", "1421.17", False),
        ("7,201,840", "7201840", True),
        ("2/3", "0.6667", True),
        ("2/3", "0.7", False),
        ("0010", "10", False),
    ],
)
def test_numbers_agree_up_to_rounding(claim, text, expected):
    assert captions.agrees(claim, text) == expected


@pytest.mark.parametrize("name", lesson_names())
def test_captions_quote_what_their_scenes_show(user, name):
    """At the scene's own step or at the end of its run. A long number may be recalled."""
    english = example(name).scenes
    i18n.use_language("zh_CN")
    chinese = example(name).scenes
    i18n.use_language("en")
    lesson, unfounded, texts = user.example(name).window.teaching.lesson, {}, set()
    for number, scene in enumerate(english):
        claims = captions.quoted(scene.caption)
        assert claims == captions.quoted(chinese[number].caption)
        if not claims:
            continue
        lesson.show(number)
        user.rest()
        user.studio.veil.set_on(False)
        user.studio.practice.switch(False)
        texts = {text for text in texts if len(text) > 7} | captions.shown(user)
        if player := user.window.player():
            player.finish()
            user.rest()
            texts |= captions.shown(user)
        missing = {claim for claim in claims if not any(captions.agrees(claim, t) for t in texts)}
        unfounded |= {number: missing} if missing else {}
    assert unfounded == NOT_ON_SHOW.get(name, {})


def test_present_follows_the_steps_of_a_wide_graph_and_widens_for_a_wide_table(user):
    window, canvas = user.example("week-8-kalman").window, user.canvas
    user.rest()
    window.teaching.present.start()
    window.setWindowState(Qt.WindowNoState)
    window.resize(1366, 768)
    QTest.qWait(100)
    assert canvas.camera.zoom > 1.2
    for name, number in (("week-7-codes", 5), ("week-8-kalman", 0)):
        user.example(name).window.teaching.lesson.show(number)
        user.rest()
        for _step in range(5):
            window.player().step(1)
            assert canvas.camera.zoom > 0.9, name
            for key in canvas.marks.outlines:
                assert canvas.visible_area().contains(canvas.figure.nodes[key].rect), name
    window.teaching.lesson.show(4)
    user.rest()
    QTest.qWait(50)
    assert window.height() == 768
    user.example("week-4").window.teaching.lesson.show(4)
    user.rest()
    QTest.qWait(100)
    grids = [grid for grid in window.findChildren(Grid) if grid.isVisible()]
    assert grids and not any(grid.horizontalScrollBar().maximum() for grid in grids)


def test_a_variable_is_observed_from_its_clique_and_messages_are_reused(user):
    user.example("week-5").window.teaching.lesson.show(4)
    user.rest()
    happy = user.model.variables["H"]
    figure = user.canvas.figure
    [key] = (node.key for node in figure.diagram.nodes if happy.id in node.members)
    user.menu(user.point(figure.nodes[key].rect.center()), happy.title, "Observe happy")
    assert user.session.document.findings[happy.id].state == 1
    assert {"reused", "recomputed"} <= {key.text for key in user.canvas.marks.legend}
    assert not user.session.modified


def test_a_kalman_scene_opens_on_its_own_slice(user):
    user.example("week-8-kalman")
    user.rest()
    seen = user.canvas.visible_area()
    assert not all(seen.contains(item.rect) for item in user.canvas.figure.items)


def test_bubbles_keep_clear_of_the_nodes_of_a_trellis(user):
    user.example("week-7-codes").window.teaching.lesson.show(5)
    user.rest()
    canvas = user.canvas
    for position in range(1, 7):
        user.window.player().seek(position)
        placed = place_bubbles(canvas.figure, canvas.brush(QPainter()))
        assert placed and not any(canvas.figure.nodes_in(bubble) for *_rest, bubble in placed)
