from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgmstudio as pgm
from pgmstudio.formats import files, native, pieces
from pgmstudio.formats.native import lines
from pgmstudio.inference.templates import with_template
from pgmstudio.model import edits
from pgmstudio.model.document import Note
from pgmstudio.model.evidence import hard, soft, toggle_ruled_out
from pgmstudio.model.frames import Frame
from pgmstudio.model.sketch import Cluster, Sketch
from pgmstudio.model.style import Style
from pgmstudio.model.table import Table
from tests.support import random_model, seeds

VERSION_1 = Path(__file__).parent / "version1"
SMOKING = (VERSION_1 / "bayesian-network.pgms").read_text("utf-8")
ODD_NAMES = [
    "<b>x</b>",
    "吸烟",
    "喫煙",
    "blood type",
    "ÃÂ" * 40,
    "coding: cp1251 é",
    '"\\\r\n',
    "🙂",
]
names = st.sampled_from(ODD_NAMES) | st.text().filter(str.strip)


def decorated(seed, name):
    rng, document = np.random.default_rng(seed), random_model(seed)
    model = document.model
    for id in model.variable_by_id:
        model = edits.retitle(model, id, "name", f"{name}#{id}")
        model = edits.retitle(model, id, str(rng.choice(["label", "comment"])), name)
    for factor in model.factors:
        entries = factor.kind.entries * rng.choice([1, 1e-7])
        table = Table(entries, filled=bool(rng.integers(2)))
        model = model.with_factor(replace(factor, kind=table))
    document = replace(
        document,
        model=model,
        title=name,
        description=name * 2,
        positions={id: tuple(rng.normal(size=2)) for id in range(0, model.next_id, 2)},
        notes={3: Note(name, (0.0, 0.0))},
        style=Style(*map(bool, rng.integers(2, size=3))),
    )
    for id, variable in model.variable_by_id.items():
        likelihoods = soft(variable, rng.random(len(variable.states)))
        findings = [None, hard(variable, 0), toggle_ruled_out(variable, None, 0), likelihoods]
        document = document.with_finding(id, findings[rng.integers(4)])
    return document


@given(seed=seeds, name=names, ending=st.sampled_from([".pgms", ".pgms.gz"]))
def test_everything_survives_saving(tmp_path, seed, name, ending):
    document, path = decorated(seed, name), tmp_path / f"model{ending}"
    pgm.save(document, path)
    assert pgm.load(path) == document


def test_version_1_bayesian_network():
    document = pgm.load(VERSION_1 / "bayesian-network.pgms")
    smoker = document.variables["吸烟"]
    assert (document.title, document.description) == ("Smoking", "Two variables.")
    assert (smoker.states, smoker.label, smoker.comment) == (("no", "yes"), "Smoker", "Ever")
    assert document.positions == {0: (0, -20.5)}
    assert document.notes == {0: Note("First\nSecond", (5, 6))}
    assert document.style == Style(circles=True, circles_in_steps=False, tables=True)
    assert document.model.next_id == 9
    assert pgm.marginals(document, document.evidence)["吸烟"] == pytest.approx([0.4, 0.6])


def test_version_1_markov_network():
    document = pgm.load(VERSION_1 / "markov-network.pgms")
    assert document.model.kind == "markov-network"
    assert document.factors[0].title == "φ₁(A, B)"
    assert document.factors[0].values.tolist() == [[1, 2, 3], [4, 5, 6]]
    assert document.evidence["A"].weights == (0.5, 2)
    assert document.evidence["B"].is_negative


def test_version_1_factor_graph():
    document = pgm.load(VERSION_1 / "factor-graph.pgms")
    assert document.model.kind == "factor-graph"
    assert document.positions == {1: (40, 0)}
    assert [(f.name, f.kind.filled, f.values.tolist()) for f in document.factors] == [
        ("prior", True, [1e-7, 3]),
        ("later", False, [1, 1]),
        ("scale", True, 2),
    ]


def test_version_1_forney_graph_with_a_closed_box():
    document = pgm.load(VERSION_1 / "forney-graph.pgms")
    assert document.model.kind == "forney-graph"
    assert document.frames == {7: Frame("g", frozenset({3, 4, 5}), closed=True, maximises=True)}
    observation, box = pgm.convert(document, "forney").factors
    assert observation.values == pytest.approx([0.1, 0.9])
    assert box.scope == ("C",)
    assert box.values == pytest.approx([3 * 5, 3 * 2])


def test_version_1_chain_graph():
    document = pgm.load(VERSION_1 / "chain-graph.pgms")
    assert document.model.kind == "chain-graph"
    assert document.rival == ((0, 1, True), (1, 2, False))
    beliefs = pgm.marginals(document)
    assert beliefs["A"] == pytest.approx([0.25, 0.75])
    assert beliefs["B"] == pytest.approx([5 / 12, 7 / 12])


def test_version_1_nested_plates_with_an_intervention():
    document = pgm.load(VERSION_1 / "plates.pgms")
    assert document.frames == {
        6: Frame("N", frozenset({1, 2}), 2),
        7: Frame("M", frozenset({2}), 3),
    }
    assert {name: (each.state, each.forced) for name, each in document.evidence.items()} == {
        "Coin[2]": (1, True),
        "Toss[1,3]": (1, False),
    }
    beliefs = pgm.marginals(document, document.evidence)
    assert beliefs["Factory"] == pytest.approx([9 / 22, 13 / 22])
    assert beliefs["Toss[2,1]"] == pytest.approx([0.1, 0.9])


def test_a_newer_file_asks_for_an_update(refusal):
    assert "newer pgmstudio" in refusal('{"plates": [], "format_version": 2}').reason


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ('"Smoking",', '"Smoking"', 5, "malformed"),
        ('"value"', '"valeu"', 20, "valeu"),
        ('"value": "bad"', '"value": "awful"', 20, "no state “awful”"),
        ('"mild"', '"none"', 10, "two states"),
        ("0.8, 0.2]", '0.8, "x"]', 13, "float"),
        ("0.8, 0.2]", "0.8, -0.2]", 13, "not negative"),
        ("0.3, 0.6]", "0.3]", 14, "needs 6 numbers"),
        ('"Cough"]', '"Couhg"]', 14, "Did you mean “Cough”"),
        ("  ]\n}", "  ]", 21, "truncated"),
        ('"id": 3', '"id": 2', None, "same id"),
        ('"notes": [', '"notes": [{"id": 0, "text": "", "position": [0, 0]},', None, "same id"),
        ('"notes": [', '"notes": [1], "notes": [], "notes": 0, "x": [', None, "object"),
    ],
)
def test_a_broken_file_gives_the_line(refusal, old, new, line, words):
    error = refusal(SMOKING.replace(old, new))
    assert words in error.reason
    assert error.line == line


def test_a_code_that_follows_its_template_again_opens_as_it_was(tmp_path):
    code = pgm.example("hamming")
    places = {id: code.positions[id] for id in code.model.variable_by_id}
    tied = with_template(replace(code, template=None, positions=places), code.template)
    pgm.save(tied, tmp_path / "code.pgms")
    assert pgm.load(tmp_path / "code.pgms") == tied


def test_a_cluster_without_variables_does_not_keep_a_file_from_opening(tmp_path):
    sketch = Sketch({1: Cluster((), (0, 0)), 2: Cluster((0,), (90, 0))})
    pgm.save(replace(pgm.example("burglary"), sketch=sketch), tmp_path / "empty.pgms")
    assert pgm.load(tmp_path / "empty.pgms").sketch == sketch.without([1])


@pytest.fixture
def tiny_pieces(monkeypatch):
    def shrink():
        for module in (lines, pieces):
            monkeypatch.setattr(module, "PIECE_NUMBERS", 3)
        monkeypatch.setattr(lines, "_PIECE_BYTES", 7)

    return shrink


@pytest.mark.parametrize(
    "name", ["student", "weather", "markov-chain", "kalman-tracking", "week-8", "overfitting"]
)
def test_long_lists_are_written_and_read_in_pieces_like_short_ones(name, tiny_pieces):
    document = replace(pgm.example(name), title='"\\/"', description="\\/")
    whole = native.write(document)
    tiny_pieces()
    assert native.write(document) == whole
    assert native.write(native.read(whole.decode())) == whole


@pytest.mark.parametrize(
    ("values", "words"), [('[0.125, 0.125, "x"]', "$[2]"), ('"0.8000000, 0.2"', "got `str`")]
)
def test_a_fault_in_a_long_list_is_placed_in_the_whole(refusal, tiny_pieces, values, words):
    tiny_pieces()
    error = refusal(SMOKING.replace("[0.8, 0.2]", values))
    assert words in error.reason and error.line == 13


def test_a_file_too_large_to_open_does_not_replace_one_that_opens(tmp_path, monkeypatch):
    path, small = tmp_path / "model.pgms", pgm.example("burglary")
    pgm.save(small, path)
    monkeypatch.setattr(files, "MAX_FILE_BYTES", path.stat().st_size)
    with pytest.raises(pgm.FileError, match="could not be opened again"):
        pgm.save(pgm.ising(9), path)
    assert pgm.load(path) == small


@pytest.mark.parametrize(
    "make",
    [
        lambda asia: pgm.with_plate(asia, np.str_("N"), 2, "xray"),
        lambda asia: pgm.with_clusters(asia, [["tub"]] * 2, {tuple(np.arange(1, 3)): ["tub"]}),
    ],
    ids=["text", "whole numbers"],
)
def test_what_a_script_took_from_numpy_is_saved_as_its_own_type(make):
    document = make(pgm.example("asia"))
    assert native.read(native.write(document).decode()) == document
