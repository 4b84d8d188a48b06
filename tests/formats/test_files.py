import contextlib
import errno
import gzip
import os
import random
import re

import pytest

import pgmstudio as pgm
from pgmstudio.formats import text
from pgmstudio.model.validity import checked
from tests.formats.test_bif import DIALECTS, PLAIN
from tests.formats.test_native import SMOKING
from tests.formats.test_uai import BAYES, MARKOV

WESTERN = ["é", "Größe", "año", "Fièvre", "£5", "°C", "naïve"]
CHINESE = ["吸烟", "是", "肺癌", "地震", "成绩A", "体温过高"]
ENCODED = [(name, "latin-1") for name in WESTERN] + [(name, "gbk") for name in CHINESE]
ENCODED += [
    (name, encoding)
    for name in [*WESTERN[:2], "吸烟", "喫煙", "Рак", "ÃÂ" * 40]
    for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-32"]
]


@pytest.mark.parametrize(("name", "encoding"), ENCODED)
def test_names_in_a_very_short_file(load, name, encoding):
    content = f"variable {name} {{type discrete [1] {{a}};}}".encode(encoding)
    assert list(load(content).variables) == [name]


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_line_endings_count_alike(refusal, newline):
    assert refusal(PLAIN.replace("0.7", "x").replace("\n", newline)).line == 7


@pytest.mark.parametrize("content", [PLAIN, MARKOV, SMOKING], ids=["bif", "uai", "pgms"])
def test_content_decides_the_format_and_the_packing(load, content):
    assert load(gzip.compress(content.encode()), "wrong.uai") == load(content, "wrong.bif")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b" \n", "empty"),
        (b"a,b\n1,2\n", "known format"),
        (bytes(range(256)), "UTF-8"),
        (gzip.compress(PLAIN.encode(), mtime=0)[:-12], "cut short"),
    ],
    ids=["empty", "csv", "binary", "cut gzip"],
)
def test_what_is_not_a_model(refusal, content, words):
    assert words in refusal(content).reason


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_counts_unpacked_bytes(load, monkeypatch, pack):
    monkeypatch.setattr(text, "MAX_FILE_BYTES", len(PLAIN))
    assert len(load(pack(PLAIN.encode())).variables) == 2
    with pytest.raises(pgm.TooLarge):
        load(pack(PLAIN.encode() + b" "))


@pytest.mark.parametrize(
    "sample", [PLAIN, DIALECTS["quoted"], MARKOV, BAYES, SMOKING], ids=range(5)
)
def test_mutated_files_raise_only_our_errors(load, sample):
    rng, tokens = random.Random(0), re.findall(r"\w+|\W", sample)
    pool = [*tokens, "", "", '"', "/*", "-1", "1e999", "9" * 30, "null", "\0", "²", "[" * 5000]
    for _ in range(300):
        mutant = tokens[: rng.choice([None, None, None, rng.randrange(1, len(tokens))])]
        for _ in range(rng.randint(1, 3)):
            mutant[rng.randrange(len(mutant))] = rng.choice(pool)
        with contextlib.suppress(pgm.FileError, pgm.TooLarge):
            checked(load("".join(mutant)).model)


@pytest.mark.parametrize("step", ["fsync", "replace"])
def test_a_failed_save_leaves_the_old_file_alone(tmp_path, monkeypatch, step):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "model.pgms"
    path.write_text("old")
    monkeypatch.setattr(os, step, fail)
    with pytest.raises(pgm.FileError, match="No space"):
        pgm.save(pgm.example("asia"), path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_saving_keeps_a_link_and_the_mode(tmp_path):
    target, link = tmp_path / "model.pgms", tmp_path / "link.pgms"
    target.touch(0o600)
    link.symlink_to(target)
    pgm.save(pgm.example("asia"), link)
    assert pgm.load(target) == pgm.example("asia")
    assert target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("name", "words"), [("m.txt", ".pgms"), ("no/m.pgms", "Cannot write")])
def test_saving_where_it_cannot_go(tmp_path, name, words):
    with pytest.raises(pgm.FileError, match=words):
        pgm.save(pgm.example("asia"), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_numbers_are_read_to_the_last_bit_in_any_spelling(load):
    rng = random.Random(0)
    usual = [
        f"{rng.random() * 10 ** rng.randint(-320, 300):.{rng.randint(1, 25)}g}" for _ in range(500)
    ]
    for words in (usual, [*usual, ".5", "1.", "+2", "007", "1E+2"]):
        [factor] = load(f"MARKOV 1 {len(words)} 1 1 0 {len(words)} {' '.join(words)}").factors
        assert factor.values.tolist() == list(map(float, words))
        assert not factor.values.flags.writeable


def test_a_model_file_that_cannot_be_opened_is_not_replaced(tmp_path):
    path = tmp_path / "choice.net"
    path.write_text(original := 'net { } decision D { states = ("go" "stay"); }')
    with pytest.raises(pgm.FileError, match="Another program"):
        pgm.save(pgm.example("asia"), path)
    assert path.read_text() == original
