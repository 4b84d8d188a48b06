import json
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.cli import main
from pgmstudio.formats import files, native, xdsl
from pgmstudio.formats.typed.sequences import read_symbols, track_text
from pgmstudio.model.evidence import soft
from pgmstudio.model.ids import copy_id
from pgmstudio.model.slice_edits import shown_from, with_length
from pgmstudio.model.tracks import Track
from pgmstudio.model.variable import Variable
from tests.sequences import random_dynamic
from tests.support import SHARED_DATA

DOING = Variable(0, "Activity", ("walk", "shop", "clean"))
SAVED = (Path(__file__).parent / "version1" / "time-slices.pgms").read_text("utf-8")
LATCH = SHARED_DATA / "files" / "xdsl" / "RS_Latch.xdsl"
STATES = '<state id="a"/><state id="b"/>'
TEMPORAL = f"""<smile><nodes>
<cpt id="K">{STATES}<probabilities>.5 .5</probabilities></cpt>
<cpt id="I" dynamic="anchor">{STATES}<probabilities>.5 .5</probabilities></cpt>
<cpt id="X" dynamic="plate">{STATES}<parents>I K</parents>
<probabilities>1 0 .9 .1 .8 .2 .7 .3</probabilities></cpt>
<cpt id="E" dynamic="terminal">{STATES}<parents>X</parents>
<probabilities>1 0 0 1</probabilities></cpt>
</nodes><dynamic numslices="4">
<deterministic id="X" order="2"><parents>X</parents>
<resultingstates>a b a a a a a a</resultingstates></deterministic>
<cpt id="X" order="1"><parents>X</parents><probabilities>.1 .9 .2 .8 .3 .7 .4 .6</probabilities>
</cpt>
</dynamic></smile>"""


def read_track(text, variable):
    return Track(read_symbols(text, variable))


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("walk shop clean", [0, 1, 2]),
        ("Walk, shop, and then CLEAN.", [0, 1, 2]),
        ("['walk', 'shop', None, \"clean\"]", [0, 1, -1, 2]),
        ("walk -> shop → clean", [0, 1, 2]),
        ("Activity\r\nwalk\r\n\r\nclean\r\n", [0, -1, 2]),
        ("activity: walk shop\n\nclean walk", [0, 1, 2, 0]),
        ("\twalk\t\tclean\n", [-1, 0, -1, 2]),
        ("walk,\nshop,\n", [0, 1]),
        ("walk; ; ? ; NA; -; shop", [0, -1, -1, -1, -1, 1]),
        ("> a heading\nwsc\n\nW?C", [0, 1, 2, 0, -1, 2]),
        ("walk*2 ?×2 cl × 2 ws*2", [0, 0, -1, -1, 2, 2, 0, 1, 0, 1]),
        ("0 1 -1 2", [0, 1, -1, 2]),
        ("w-s-c w-c", [0, 1, 2, 0, -1, 2]),
        ("1 2 3", [0, 1, 2]),
        ("  \n", []),
    ],
)
def test_sequences_are_read_as_people_write_them(text, states):
    assert read_track(text, DOING).states.tolist() == states


def test_names_come_before_any_other_reading():
    assert read_track("1 2 26", Variable(0, "Die", tuple("123456"))) == Track([0, 1, 1, 5])
    rain = Variable(0, "Rain", ("none", "light", "light rain", "-"))
    assert read_track("light rain light none ? -", rain) == Track([2, 1, 0, -1, 3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("walk ? swim", "“swim”, at position 3, is not a state of Activity: walk, shop, clean"),
        ("wscwsxc", "“x”, at position 6"),
        ("walk*5 claen", "“claen”, at position 6"),
        ("0.0 1.0", "“0.0”, at position 1"),
        ("1 2 1", "“1”, at position 1"),
        ("walk*99999999999", "limit"),
    ],
)
def test_an_unknown_symbol_gives_its_position(text, message):
    with pytest.raises(pgm.Error, match=message):
        read_track(text, DOING)


@given(
    st.lists(st.text("aAb12 ?-,.*(", min_size=1, max_size=3), min_size=1, max_size=4, unique=True),
    st.lists(st.integers(-1, 3), max_size=8),
)
def test_written_sequences_are_read_back(names, states):
    names = tuple(dict.fromkeys(name.strip() or "c" for name in names))
    variable, track = Variable(0, "V", names), Track(np.minimum(states, len(names) - 1))
    assert read_track(track_text(track, variable), variable) == track


@pytest.mark.parametrize("seed", range(20))
def test_a_saved_network_comes_back_whole(seed):
    document = random_dynamic(seed)
    assert native.read(native.write(document).decode()) == document


def test_a_finding_far_along_is_saved():
    document = shown_from(with_length(pgm.example("weather"), 10**6), 500)
    document = document.with_finding(copy_id(1, [250_000]), soft(DOING, [1, 2, 3]))
    assert native.read(native.write(document).decode()) == document


def test_the_first_version_still_opens():
    document = native.read(SAVED)
    assert document.unrolled.factors[-2].title == "P(Y[5] | Kind, X[5])"
    assert {name: f.state for name, f in document.evidence.items()} == {
        "Y[1]": 1,
        "Y[2]": 2,
        "Y[3]": 2,
        "Y[5]": 2,
        "X[3]": None,
        "End": 1,
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[1, 2, 2, -1, 2]", "[1, 7]", "“7”, at position 2"),
        ('"observed": {"Y"', '"observed": {"Q"', "“Q”"),
        ('"length": 5', '"length": 0', "at least 1"),
        ('"id": 10,', '"id": 9,', "same id"),
        ("X[t−2]", "X[t−0]", "line 24: A link"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "m.pgms").write_text(SAVED.replace(old, new), "utf-8")
    with pytest.raises(pgm.FileError, match=message):
        pgm.load(path)


def test_genies_kinds_of_node_and_orders_of_arc():
    tables = {f.title: f.values for f in xdsl.read(TEMPORAL).unrolled.factors}
    assert tables["P(X[1] | I, K)"][1, 0, 0] == 0.8
    assert tables["P(X[2] | K, X[1])"][1, 0, 0] == 0.3
    assert tables["P(X[4] | K, X[3], X[2])"][0, 0, 1, 1] == 1
    assert "P(E | X[4])" in tables


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [('order="2"', 'order="two"', 9), (".4 .6", ".4", 11), ('"X" order="1"', '"Z" order="1"', 11)],
)
def test_a_temporal_fault_gives_its_line(old, new, line):
    with pytest.raises(pgm.FileError) as caught:
        xdsl.read(TEMPORAL.replace(old, new))
    assert caught.value.line == line


@pytest.mark.skipif(not LATCH.exists(), reason="needs the public files")
def test_the_latch_remembers():
    answers = pgm.sequence(pgm.load(LATCH), {"R": "F*7 T F F", "S": "F F F T F*6"})
    assert answers.smoothed["NOR1"][:, 0].tolist() == [0, 0, 0, 1, 1, 1, 1, 0, 0, 0]


@pytest.mark.parametrize("ending", ["xdsl", "bif"])
@pytest.mark.parametrize("seed", [*range(12), None])
def test_exports_keep_time_or_say_so(tmp_path, seed, ending):
    document = pgm.example("machine") if seed is None else random_dynamic(seed)
    path = tmp_path / f"m.{ending}"
    said = " ".join(files.losses(document, path))
    with warnings.catch_warnings(action="ignore"):
        pgm.save(document, path)
    again = pgm.load(path)
    assert bool(again.slices) != ("unrolled" in said)
    assert again.slices or seed is not None or ending == "bif"
    before, after = (
        {"".join(filter(str.isalnum, name)): p for name, p in pgm.marginals(model).items()}
        for model in (document, again)
    )
    for name, expected in before.items():
        assert_allclose(after[name], expected)


def test_the_command_line(capsys):
    def ask(*words):
        assert main(["query", *words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert np.exp(ask("weather", "-e", "Activity=walk,shop,clean")["log_z"]) == pytest.approx(
        0.033612
    )
    assert len(ask("weather", "--saved-evidence", "--length", "3", "--map")["assignment"]) == 6
    long = ["machine", "-e", "Heat=hot*150 n*160", "-e", "Noise=q*310", "-e", "Wear[9]!=good"]
    streamed, plain = ask(*long), ask(*long, "--method", "belief-propagation")
    exact = pgm.with_sequence(pgm.example("machine"), {"Heat": "hot*150 n*160", "Noise": "q*310"})
    exact = pgm.marginals(exact, exact.evidence | {"Wear[9]": [0, 1, 1]})
    assert streamed["marginals"].keys() == plain["marginals"].keys() == exact.keys()
    assert streamed["log_z"] == pytest.approx(exact.log_z)
    assert_allclose(list(streamed["marginals"]["Load[150]"].values()), exact["Load[150]"])
    assert ask(*long, "--map")["assignment"]["Heat[310]"] == "normal"
