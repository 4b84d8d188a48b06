import json
import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

import pgmstudio as pgm
from pgmstudio.cli import main

CALLS = ["query", "burglary", "-e", "J=true", "-e", "M=true"]


@pytest.fixture
def output(capsys):
    def output(*arguments):
        assert main(list(map(str, arguments))) == 0
        return capsys.readouterr().out

    return output


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_text(output):
    text = output(*CALLS)
    assert "true: 0.284172" in text
    assert "Exact" in text


def test_json(output):
    answer = json.loads(output(*CALLS, "--json"))
    assert list(answer) == ["marginals", "log_z", "exact"]
    assert answer["marginals"]["B"] == pytest.approx({"false": 0.716, "true": 0.284}, abs=1e-3)
    assert answer["log_z"] == pytest.approx(math.log(0.0020841), abs=1e-4)
    assert answer["exact"] is True


def test_map(output):
    answer = json.loads(output(*CALLS, "--map", "--json"))
    assert [answer["assignment"][name] for name in "BEA"] == ["false", "false", "true"]
    assert math.exp(answer["log_weight"]) == pytest.approx(0.999 * 0.998 * 0.001 * 0.9 * 0.7)


def test_an_approximate_answer_says_so(output):
    assert "Approximate" in output("query", "misconception", "--method", "belief-propagation")


def test_saved_findings_apply_only_on_request(output, tmp_path):
    path = tmp_path / "m.uai"
    path.write_text("MARKOV 1 2 1 1 0 2 1 3")
    (tmp_path / "m.uai.evid").write_text("1 0 0")
    assert "--saved-evidence" in output("query", path)
    answer = json.loads(output("query", path, "--saved-evidence", "--json"))
    assert answer["marginals"] == {"x0": {"0": 1, "1": 0}}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "MODEL"),
        ("missing.bif", "missing.bif: Cannot read"),
        (".", "Cannot read"),
        ("broken.uai", "broken.uai, line 2"),
        ("huge.uai", "limit"),
        ("unfilled.bif", "not filled in"),
        ("burglary -e J", "VAR=STATE"),
        ("burglary -e j=true", "Did you mean “J”"),
        ("burglary -e J=maybe", "false, true"),
        ("burglary -e J=1,2,3", "2 likelihoods"),
        ("burglary -e J=-1,2", "not negative"),
        ("burglary -e J=true -e J=false", "two findings"),
        ("burglary -e J!=true -e J!=false", "mpossible"),
        ("burglary --method magic", "junction-tree"),
        ("burglary --jsn", "--json"),
    ],
)
def test_a_mistake_gives_one_line(capsys, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.uai").write_text("MARKOV 1\nx")
    (tmp_path / "huge.uai").write_text("MARKOV 99999999")
    (tmp_path / "unfilled.bif").write_text("variable A { type discrete [2] {a, b}; }")
    assert main(["query", *arguments.split()]) != 0
    captured = capsys.readouterr()
    [line] = captured.err.splitlines()
    assert words in line
    assert not captured.out


def test_a_markov_chain_gives_no_file_of_empty_samples(capsys, tmp_path):
    assert main(["sample", "markov-chain", str(tmp_path / "drawn.csv")]) == 1
    assert "no variables" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_names_that_the_terminal_cannot_show(tmp_path):
    path = tmp_path / "m.pgms"
    pgm.save(pgm.factor_graph({"吸": 2}, []), path)
    arguments = ["-m", "pgmstudio", "query", path, "--method", "enumeration"]
    assert "\\u5438" in python(*arguments, PYTHONIOENCODING="cp1252")


def test_importing_loads_no_heavy_library():
    loaded = python("-c", "import sys, pgmstudio.cli; print(*sys.modules)").split()
    assert not {"PySide6", "numba", "scipy", "matplotlib"} & set(loaded)


def test_convert_says_what_is_lost_on_stderr(tmp_path, capsys):
    assert main(["convert", "asia", str(tmp_path / "asia.uai")]) == 0
    printed = capsys.readouterr()
    assert "asia → x0" in printed.err and not printed.out
    assert len(pgm.load(tmp_path / "asia.uai").variables) == 8


def test_convert_refuses_to_replace_its_source(tmp_path, capsys):
    pgm.save(pgm.example("asia"), path := tmp_path / "asia.pgms")
    assert main(["convert", str(path), str(tmp_path / "." / "asia.pgms")]) == 1
    assert "being converted" in capsys.readouterr().err


def test_converting_back_does_not_replace_the_original(tmp_path):
    original, native = tmp_path / "m.net", tmp_path / "m.pgms"
    original.write_text(text := 'net { HR_Grid_X = "10"; } node A { states = ("a" "b"); }')
    assert main(["convert", str(original), str(native)]) == 0
    assert main(["convert", str(native), str(original)]) == 1
    assert original.read_text() == text


def test_a_closed_box_hides_its_inner_variables(output):
    path = Path(__file__).parent / "formats" / "version1" / "forney-graph.pgms"
    assert list(json.loads(output("query", path, "--json"))["marginals"]) == ["C"]
