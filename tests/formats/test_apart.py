import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import pgmstudio as pgm
from pgmstudio import i18n
from pgmstudio.formats import apart, native
from pgmstudio.formats.examples import bundled_files
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.watch import UNWATCHED, Watch

VERSION_1 = sorted(Path(__file__).parent.glob("version1/*.pgms"))


@pytest.fixture
def path(tmp_path, monkeypatch):
    """Of a file that counts as large."""
    monkeypatch.setattr(apart, "_MOST_NATIVE_BYTES", 0)
    pgm.save(pgm.example("asia"), tmp_path / "asia.pgms")
    return tmp_path / "asia.pgms"


@pytest.fixture
def readers(monkeypatch):
    started, start = [], subprocess.Popen

    def noted(*given, **named):
        started.append(start(*given, **named))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", noted)
    return started


def test_a_large_file_is_read_elsewhere_and_no_module_beside_it_is_run(path, readers, monkeypatch):
    monkeypatch.chdir(path.parent)
    monkeypatch.setattr(sys, "path", [each for each in sys.path if each not in ("", ".")])
    Path("numpy.py").write_text("raise SystemExit(1)")
    document = apart.load_apart(Path(path.name), UNWATCHED)
    assert len(readers) == 1
    assert document == pgm.load(path)
    assert not document.model.factors[0].kind.entries.flags.writeable


def saved_data(document):
    return json.loads(native.write(document)).get("data")


@pytest.mark.parametrize("file", [*bundled_files().values(), *VERSION_1], ids=lambda f: f.name)
def test_every_kind_of_document_comes_across_whole(file):
    document = pgm.load(file)
    copy = pickle.loads(pickle.dumps(document, pickle.HIGHEST_PROTOCOL))
    assert replace(copy, data=None) == replace(document, data=None)
    assert saved_data(copy) == saved_data(document)


def test_a_fault_keeps_its_place_and_language(path):
    path.write_text('{\n"format_version": 1,\n]')
    i18n.use_language("zh_CN")
    try:
        with pytest.raises(pgm.FileError) as here:
            pgm.load(path)
        with pytest.raises(pgm.FileError) as elsewhere:
            apart.load_apart(path, UNWATCHED)
    finally:
        i18n.use_language("en")
    assert vars(elsewhere.value) == vars(here.value)
    assert here.value.line == 3


def test_cancelling_ends_the_reader(path, readers):
    (watch := Watch()).cancel()
    with pytest.raises(Cancelled):
        apart.load_apart(path, watch)
    assert readers[0].returncode


def test_a_reader_that_is_killed_gives_an_error(path, readers):
    class Killing(Watch):
        def check(self, fraction_done=None):
            readers[0].kill()

    with pytest.raises(pgm.FileError, match="Reading was stopped"):
        apart.load_apart(path, Killing())
