import os
import threading
from pathlib import Path

import pytest

from pgmstudio.gui.settings import Choices, Kept, Settings


def test_two_running_copies_keep_each_other_s_changes(tmp_path):
    path = tmp_path / "new" / "settings.json"
    first, second = Settings(path), Settings(path)
    first.keep(choices=Choices(theme="dark"))
    first.finish_writing()
    second.keep(toured=True, geometry=b"\xff\x00")
    second.finish_writing()
    assert Settings(path).kept == Kept(Choices(theme="dark"), geometry=b"\xff\x00", toured=True)


@pytest.mark.parametrize("text", [b"", b"[", b'"\xff"', b'{"choices": {"type_size": -3}}'])
def test_damaged_settings_give_the_defaults(tmp_path, text):
    (path := tmp_path / "settings.json").write_bytes(text)
    assert Settings(path).kept == Kept()


def test_a_recent_file_whose_name_is_not_text_is_remembered(run):
    odd = Path(os.fsdecode(b"/caf\xe9.pgms"))
    run()[1].studio.preferences.remember(odd)
    assert run()[1].studio.preferences.recent_files == [odd]


def test_the_window_goes_on_while_the_disk_is_busy(run, monkeypatch):
    _windows, user = run()
    disk, waits = threading.Event(), []
    monkeypatch.setattr(os, "fsync", lambda _file: waits.append(disk.wait(5)))
    session, autosave = user.studio.session, user.window.files.autosave
    user.window.files.new(lambda: session.source)
    session.history.resetClean()
    user.studio.preferences.choose(theme="dark")
    autosave.write()
    while not list(autosave.folder.glob(".*.tmp")):
        disk.wait(0.001)
    autosave.discard()
    disk.set()
    user.settle()
    user.studio.preferences.settings.finish_writing()
    assert waits
    assert all(waits)
    assert not list(autosave.folder.iterdir())
