import errno
import os

import pytest
from PySide6.QtWidgets import QApplication

import pgmstudio as pgm
from pgmstudio.gui.crash_report import CrashReport

COIN = """network coin {}
variable C { type discrete [2] {h, t}; }
probability (C) { table 0.3, 0.7; }
"""


@pytest.fixture
def saved(user, tmp_path):
    path = tmp_path / "asia.pgms"
    pgm.save(pgm.example("asia"), path)
    user.drop(path)
    user.observe("smoke", "yes")
    return path


def test_closing_asks_and_each_answer_is_honoured(user, saved):
    user.answering(lambda: user.keys("Ctrl+Q"), "Cancel")
    assert user.window.isVisible() and user.session.modified
    user.answering(lambda: user.keys("Ctrl+N"), "Save")
    assert list(pgm.load(saved).evidence) == ["smoke"] and not user.model.variables
    user.add("A", 300, 300)
    user.answering(lambda: user.keys("Ctrl+Q"), "Discard")
    assert not user.window.isVisible()


def test_a_number_still_being_typed_is_saved(user, saved):
    user.click(user.title("smoke"))
    user.click_cell(user.table, 0, 0)
    user.type("0.25", then="Ctrl+S")
    assert pgm.load(saved).factors[2].values.tolist() == [0.25, 0.75]


def test_a_broken_file_gives_its_line_and_keeps_the_work(user, saved, tmp_path):
    (tmp_path / "bad.bif").write_text(COIN.replace("0.7", "oops"))
    [message] = user.answering(lambda: user.drop(tmp_path / "bad.bif"), "OK")
    assert "line 3" in message and "oops" in message and user.session.document.findings


def test_saving_an_imported_file_never_overwrites_it(user, tmp_path):
    (tmp_path / "coin.bif").write_text(COIN)
    user.drop(tmp_path / "coin.bif")
    user.answering(lambda: user.keys("Ctrl+S"), "coin.pgms")
    assert (tmp_path / "coin.bif").read_text() == COIN
    assert pgm.load(tmp_path / "coin.pgms").positions


def test_a_file_changed_elsewhere_is_not_replaced_unasked(user, saved):
    pgm.save(pgm.example("student"), saved)
    user.answering(lambda: user.keys("Ctrl+S"), "Cancel")
    assert pgm.load(saved).title == "Student" and user.session.modified


def test_a_failed_save_says_so_and_keeps_the_work_unsaved(user, saved):
    user.window.files.path = saved.parent / "gone" / "asia.pgms"
    [message] = user.answering(lambda: user.keys("Ctrl+S"), "OK")
    assert "not saved" in message and user.session.modified


def test_autosaved_work_is_offered_only_after_its_window_has_died(user, saved, open_window, qtbot):
    folder = user.window.files.autosave.folder
    qtbot.waitUntil(lambda: any(folder.glob("*.pgms")))
    user.settle()
    next_run = open_window()
    next_run.answering(next_run.offer_recovery)
    user.window.files.autosave._lock.unlock()
    [question] = next_run.answering(next_run.offer_recovery, "Recover")
    assert "asia.pgms" in question and next_run.session.modified
    assert next_run.session.document == user.session.document
    next_run.keys("Ctrl+S")
    assert list(pgm.load(saved).evidence) == ["smoke"] and not list(folder.glob("*.pgms"))


def test_recovered_work_does_not_replace_what_was_saved_elsewhere_before_the_crash(
    user, saved, open_window
):
    pgm.save(pgm.example("student"), saved)
    os.utime(saved, (0, 0))
    user.window.files.autosave.write()
    user.settle()
    user.window.files.autosave._lock.unlock()
    next_run = open_window()
    next_run.answering(next_run.offer_recovery, "Recover")
    [question] = next_run.answering(lambda: next_run.keys("Ctrl+S"), "Cancel")
    assert "changed by another program" in question and pgm.load(saved).title == "Student"


def test_a_full_disk_is_named_and_stops_the_quitting(user, saved, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    user.window.files.autosave.write()
    user.settle()
    assert "Autosave failed" in user.notice and "No space left" in user.notice
    _question, message = user.answering(lambda: user.keys("Ctrl+Q"), "Save", "OK")
    assert "not saved" in message and "No space left" in message
    assert user.window.isVisible() and user.session.modified
    assert saved.read_bytes() == before and not any(saved.parent.rglob("*.tmp"))


def test_a_read_only_folder_is_named_and_another_takes_the_work(user, saved, tmp_path_factory):
    before, elsewhere = saved.read_bytes(), tmp_path_factory.mktemp("elsewhere") / "asia.pgms"
    saved.parent.chmod(0o500)
    try:
        if os.access(saved.parent, os.W_OK):
            pytest.skip("This user may write anywhere.")
        [message] = user.answering(lambda: user.keys("Ctrl+S"), "OK")
    finally:
        saved.parent.chmod(0o700)
    assert "Permission denied" in message and saved.read_bytes() == before
    user.answering(lambda: user.keys("Ctrl+Shift+S"), elsewhere)
    assert list(pgm.load(elsewhere).evidence) == ["smoke"]


def test_a_newer_versions_file_asks_for_an_update_and_keeps_the_work(user, saved, tmp_path):
    (tmp_path / "new.pgms").write_text('{"format_version": 2, "holograms": []}')
    [message] = user.answering(lambda: user.drop(tmp_path / "new.pgms"), "OK")
    assert "newer pgmstudio" in message and user.window.files.path == saved
    assert user.session.modified and user.session.document.findings


@pytest.mark.parametrize("name", ["hamming", "kalman-scalar"])
def test_a_plate_or_box_on_a_template_is_saved(user, tmp_path, name):
    user.example(name).keys("Ctrl+A" if name == "kalman-scalar" else "Ctrl+]", "Ctrl+G")
    pgm.save(user.session.source, tmp_path / "framed.pgms")
    assert pgm.load(tmp_path / "framed.pgms").frames == user.session.source.frames != {}


def test_an_unexpected_exception_gives_a_report_to_copy_and_keeps_the_document(user, saved):
    report = CrashReport(user.window)
    report.catch(ValueError, ValueError("<b>odd</b>"), None)
    user.press("Copy the report", report)
    assert "ValueError: <b>odd</b>" in QApplication.clipboard().text()
    assert not report.isModal() and user.session.document.findings
