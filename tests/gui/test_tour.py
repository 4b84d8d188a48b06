"""The first minute, by doing just what each hint says."""

from PySide6.QtCore import QPoint


def test_following_the_hints_by_mouse_leads_to_messages(user):
    tour = user.window.tour
    assert not tour.isVisible()
    user.window.menus.by_id["tour"].trigger()
    titles = [tour.title.text()]
    for act in [
        lambda: user.add("Rain", 300, 200),
        lambda: (user.drag(user.handle("Rain"), QPoint(620, 330)), user.type("Wet")),
        lambda: user.type_column("Wet", 0, ["0.9"]),
        lambda: user.observe("Wet", "true"),
        lambda: user.press("Step through"),
        lambda: user.keys("Right", "Right", "Right"),
    ]:
        act()
        titles.append(tour.title.text())
        assert user.canvas.rect().contains(tour.geometry())
    assert len(set(titles)) == 7 and titles[-1] == "That is all it takes"
    user.press("Close", tour)
    assert not tour.isVisible() and list(user.model.variables) == ["Rain", "Wet"]


def test_the_keys_that_the_hints_name_are_enough(user):
    user.window.tour.start()
    for name in ("Rain", "Wet"):
        user.keys("Ctrl+Return")
        user.type(name)
    user.keys("Ctrl+]", "Ctrl+K")
    user.type("Wet")
    user.activate()
    user.keys("Ctrl+]", "Ctrl+T")
    user.type("0.9")
    user.keys("F4", "2")
    assert user.shown("Rain") == ["16.7%", "83.3%"]
    user.keys("Ctrl+3", "Right", "Right", "Right")
    assert user.window.tour.title.text() == "That is all it takes"


def test_undo_goes_back_a_hint_and_skipping_leads_to_the_welcome_page(user):
    tour = user.window.tour
    tour.start()
    user.add("Rain", 300, 200)
    user.keys("Ctrl+Z")
    assert tour.title.text() == "Draw"
    user.press("Skip the tour")
    assert user.window.welcome.isVisible() and not tour.on


def test_the_tour_asks_about_unsaved_work_and_ends_with_its_model(user):
    user.example("burglary").observe("J", "true")
    user.answering(user.window.tour.start, "Cancel")
    assert not user.window.tour.on and user.session.document.findings
    user.answering(user.window.tour.start, "Discard")
    assert user.window.tour.isVisible()
    user.example("asia")
    assert not user.window.tour.isVisible()


def test_the_tour_survives_gaussian_nodes_pasted_into_it(user):
    user.example("heights").keys("Ctrl+A", "Ctrl+C")
    user.window.tour.start()
    user.keys("Ctrl+V")
    assert user.model.variables and user.window.tour.title.text() == "Connect"
