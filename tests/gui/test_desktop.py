"""Several windows, and what is remembered between runs."""

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtWidgets import QApplication, QWidget

import pgmstudio as pgm
from pgmstudio.gui.crash_report import CrashReport
from tests.gui.driver import At


def another(windows, user):
    user.activate()
    user.keys("Ctrl+Alt+N")
    return At(windows.all[-1])


def test_only_a_first_start_without_a_model_meets_the_tour(run):
    for model, expected in [("asia", False), (None, True), (None, False)]:
        windows, user = run()
        windows.begin(model)
        user.settle()
        assert user.window.tour.isVisible() == expected


def test_a_window_that_leaves_no_room_for_its_title_bar_is_maximised(run):
    windows, user = run()
    assert not user.window.isMaximized()
    user.window.resize(user.window.screen().availableSize())
    assert another(windows, user).window.isMaximized()


def test_the_window_and_its_panel_come_back_as_they_were_left(run):
    _windows, user = run()
    user.example("asia").window.resize(1300, 700)
    user.settle()
    handle, before = user.window.splitter.handle(1), user.window.panels.width()
    user.drag(QPoint(0, 99), QPoint(-30, 99), widget=handle)
    width = user.window.panels.width()
    user.keys("Ctrl+Shift+W")
    _windows, user = run()
    user.window.resize(1300, user.window.height())  # The test's screen is narrower.
    assert user.example("asia").window.panels.width() == width > before
    assert user.window.height() == 700


def test_windows_share_settings_and_recent_files_but_not_present(run, tmp_path):
    windows, first = run()
    second = another(windows, first)
    pgm.save(pgm.example("asia"), tmp_path / "asia.pgms")
    first.window.files.open(tmp_path / "asia.pgms")
    first.activate()
    first.settle()
    assert second.window.welcome.recent[0].text() == "asia.pgms"
    first.keys("F5")
    second.window.menus.by_id["theme-dark"].trigger()
    first.window.menus.by_id["digits-5"].trigger()
    choices = [user.studio.preferences.choices for user in (first, second)]
    assert [(each.theme, each.digits, each.type_size) for each in choices] == [
        ("dark", 5, 20),
        ("dark", 5, 14),
    ]


def test_two_windows_on_one_file_lose_nothing(run, tmp_path):
    pgm.save(pgm.example("burglary"), path := tmp_path / "one.pgms")
    windows, first = run()
    second = another(windows, first)
    for user, name in [(second, "J"), (first, "M")]:
        user.window.files.open(path)
        user.activate()
        user.settle()
        user.observe(name, "true")
    first.keys("Ctrl+S")
    second.activate()
    second.answering(lambda: second.keys("Ctrl+S"), "Cancel")
    assert list(pgm.load(path).evidence) == ["M"]
    assert second.session.modified and list(second.session.document.evidence) == ["J"]


def test_quit_asks_about_each_window_and_stops_at_a_cancel(run):
    windows, first = run()
    first.example("burglary").observe("J", "true")
    second = another(windows, first)
    second.example("asia").observe("smoke", "yes")
    second.answering(lambda: second.keys("Ctrl+Q"), "Cancel")
    assert first.window.isVisible() and second.window.isVisible()
    quit, second.window = second.window.menus.by_id["quit"], QWidget()  # The driver outlives it.
    second.answering(quit.trigger, "Discard", "Discard")
    assert not any(window.isVisible() for window in windows.all)


def test_every_piece_of_crashed_work_and_the_model_asked_for_get_a_window(run, tmp_path):
    (folder := tmp_path / "recovery").mkdir()
    for name in ("asia", "student"):
        pgm.save(pgm.example(name), folder / f"{name}.pgms")
    windows, user = run()
    user.answering(lambda: windows.begin("burglary"), "Recover", "Recover")
    users = [At(window) for window in windows.all]
    assert sorted(len(each.model.variables) for each in users) == [5, 5, 8]
    assert [each.session.modified for each in users] == [True, True, False]
    # Their copies are now those of living windows, which another start leaves alone.
    windows, user = run()
    user.answering(lambda: windows.begin("burglary"))


def test_a_fault_is_reported_once_even_after_the_first_window_has_gone(run):
    windows, first = run()
    second = another(windows, first)
    third = another(windows, second)
    first.window.close()
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    for user in (second, third):
        user.activate()
        windows.report(ValueError, ValueError("odd"), None)
    assert [len(w.findChildren(CrashReport)) for w in windows.all] == [1, 0]
    third.window.menus.by_id["theme-dark"].trigger()
    assert second.studio.preferences.choices.theme == "dark"


def test_a_window_too_narrow_for_the_bars_icons_comes_to_rest(user):
    class Counter(QObject):
        resizes = 0

        def eventFilter(self, watched, event):
            self.resizes += event.type() == QEvent.Type.Resize
            return False

    user.example("asia").window.resize(860, 700)
    for _pass in range(10):
        user.settle()
    user.canvas.installEventFilter(counter := Counter())
    for _pass in range(10):
        user.settle()
    assert not user.window.bar.shortcuts["layout"].isVisible()
    assert counter.resizes == 0
