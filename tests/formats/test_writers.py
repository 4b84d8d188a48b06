import contextlib
import random
import re
import warnings
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.formats.files import export, losses, writable_formats
from pgmstudio.model.document import Note
from pgmstudio.model.evidence import hard
from pgmstudio.model.noisy import Deterministic, NoisyMax
from pgmstudio.model.validity import checked
from tests.formats.test_bif import PLAIN
from tests.formats.test_graphs import ALIST, DAG
from tests.formats.test_networks import DNE, NOISY, OLD_XMLBIF
from tests.support import brute_force, marginal, random_chain_graph, random_model

NAMED = [".bif", ".bifxml", ".net", ".xdsl"]
NUMBERED = [".uai", ".fg"]
ODD = ["<b>x</b>", "$a_$", "50% & up", "=1+1", "吸烟", "喫煙", "blood type", "blood_type", "table"]


@pytest.fixture
def through(tmp_path):
    """The document as it is read back from that format, and what was said to be lost."""

    def through(document, suffix):
        lost = losses(document, path := tmp_path / f"m{suffix}")
        export(document, path)
        return pgm.load(path), " ".join(lost)

    return through


def tables(document):
    return {factor.scope: factor.values.tolist() for factor in document.factors}


def with_rule(parents, rule):
    names = [f"p{i}" for i in range(parents)]
    roots = [([name], [0.9, 0.1]) for name in [*names, "C"]]
    after = (["C", "D"], [[0.3, 0.7], [0.6, 0.4]])
    document = pgm.bayesian_network(dict.fromkeys([*names, "C", "D"], 2), [*roots, after])
    family = tuple(document.variables[name] for name in [*names, "C"])
    factors = [
        replace(f, variables=family, kind=rule) if f.scope == ("C",) else f
        for f in document.factors
    ]
    return document.with_model(document.model.changed(factors=factors))


def noisy_or(parents):
    effects = tuple(((1, 0), (0.5 + i / 100, 0.5 - i / 100)) for i in range(parents))
    rule = NoisyMax((2,) * (parents + 1), effects, (0.9, 0.1), (0, 1), ((1, 0),) * parents)
    return with_rule(parents, rule)


def test_every_writer_is_tested():
    assert all({".pgms", *NAMED, *NUMBERED} & set(f.suffixes) for f in writable_formats())


@pytest.mark.parametrize("suffix", NAMED)
def test_networks_come_back_digit_for_digit(through, suffix):
    for seed in range(40):
        document = random_model(seed, "bayesian")
        assert tables(through(document, suffix)[0]) == tables(document)


@pytest.mark.parametrize("suffix", NUMBERED)
def test_any_model_comes_back_digit_for_digit(through, suffix):
    for seed in range(80):
        document = random_model(seed)
        again = through(document, suffix)[0]
        assert_allclose(brute_force(again), brute_force(document), rtol=1e-14)
        written = [factor.values.tolist() for factor in again.factors]
        assert all(factor.values.tolist() in written for factor in document.factors)


@pytest.mark.parametrize("suffix", NUMBERED)
def test_a_chain_graph_keeps_its_normalisers(through, suffix):
    for seed in range(10):
        document = random_chain_graph(seed)[0]
        again, expected = through(document, suffix)[0], pgm.marginals(document)
        joint = brute_force(again)
        for old, new in zip(document.variables, again.variables, strict=True):
            assert_allclose(marginal(again, joint, [new]), expected[old])


@pytest.mark.parametrize("suffix", NAMED + NUMBERED)
def test_odd_names_are_restored_or_reported(through, suffix):
    rows = [1e-7, 0.5, 0.5 - 1e-7]
    states = {name: [name, "1.5", 'a"\\'] for name in ODD}
    document = pgm.bayesian_network(states, [([name], rows) for name in ODD])
    again, lost = through(document, suffix)
    assert [factor.values.tolist() for factor in again.factors] == [rows] * len(ODD)
    for old, new in zip(document.variables.values(), again.variables.values(), strict=True):
        assert old.name == new.name or f"{old.name} → {new.name}" in lost
        assert old.states == new.states or "States are" in lost
        assert new.title == old.name or suffix in (".bif", *NUMBERED)


@pytest.mark.parametrize("suffix", NAMED + NUMBERED)
def test_each_annotation_is_restored_or_reported(through, suffix):
    asia, text = pgm.example("asia"), "50% <b>é</b>;\n$\\nu$ }"
    first, *others = asia.variables.values()
    first = replace(first, comment=text)
    factors = [
        replace(f, variables=tuple(first if v.id == first.id else v for v in f.variables))
        for f in asia.factors
    ]
    document = replace(
        asia,
        model=asia.model.changed([first, *others], factors),
        description=text,
        notes={0: Note(text, (0, 0))},
        findings={first.id: hard(first, 0)},
    )
    again, lost = through(document, suffix)
    read = next(iter(again.variables.values()))
    kept = {
        "the title": again.title == asia.title,
        "the description": again.description == text,
        "labels": read.label == first.label,
        "comments": read.comment == text,
        "positions": bool(again.positions),
        "notes": [note.text for note in again.notes.values()] == [text],
        "findings": bool(again.findings),
    }
    assert {part: part not in lost for part in kept} == kept


@pytest.mark.parametrize("suffix", NAMED + NUMBERED)
def test_an_unfilled_table_stays_so_or_is_reported(load, through, suffix):
    again, lost = through(load("dag { A -> B }"), suffix)
    assert len(again.factors[1].scope) == 2
    assert again.factors[1].kind.filled == ("uniform: P(A), P(B | A)" in lost)


def test_plates_are_unrolled(through):
    document = pgm.bayesian_network({"A": 2}, [(["A"], [0.2, 0.8])])
    again, lost = through(pgm.with_plate(document, "N", 3, ["A"]), ".bifxml")
    assert list(again.variables) == ["A[1]", "A[2]", "A[3]"]
    assert "unrolled: N" in lost


@pytest.mark.parametrize("suffix", [".xdsl", ".bif"])
@pytest.mark.parametrize(
    "document", [noisy_or(3), with_rule(2, Deterministic((2, 2, 2), (0, 1, 0, 0)))], ids=["or", "f"]
)
def test_rules_stay_rules_only_in_xdsl(through, document, suffix):
    again, lost = through(document, suffix)
    kept = type(again.factors[-2].kind) is type(document.factors[-2].kind)
    assert kept == (suffix == ".xdsl") == ("full tables" not in lost)
    evidence = {"p0": 1, "D": 0}
    before, after = pgm.marginals(document, evidence), pgm.marginals(again, evidence)
    assert_allclose(after["p1"], before["p1"])
    assert after.log_z == pytest.approx(before.log_z)


def test_forty_parents_fit_xdsl_alone(through):
    again, lost = through(noisy_or(40), ".xdsl")
    assert len(again.factors[-2].parents) == 40
    assert "reordered, the most severe first, in C" in lost
    with pytest.raises(pgm.FileError, match="16 TiB"):
        losses(noisy_or(40), "m.net")


@pytest.mark.parametrize("suffix", NAMED)
def test_an_undirected_model_is_refused(tmp_path, suffix):
    with pytest.raises(pgm.FileError, match="only Bayesian networks"):
        pgm.save(random_model(1, "markov"), tmp_path / f"m{suffix}")
    assert not list(tmp_path.iterdir())


def test_save_warns_once_and_only_of_losses(tmp_path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for suffix in (".pgms", ".xdsl", ".uai"):
            pgm.save(pgm.example("asia"), tmp_path / f"m{suffix}")
    assert len(caught) == 1
    assert "asia → x0" in str(caught[0].message)


@pytest.mark.parametrize("name", ["m.bif", "m.pgms"])
def test_an_imported_file_is_not_overwritten(load, tmp_path, name):
    text = "// Ask Ann about these numbers.\n" + PLAIN
    with pytest.raises(pgm.FileError, match="may hold more"):
        export(load(text, name), tmp_path / name)
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("suffix", NAMED + NUMBERED)
def test_a_file_of_our_own_writing_can_be_saved_again(tmp_path, suffix):
    export(pgm.example("asia"), path := tmp_path / f"m{suffix}")
    export(noisy_or(1), path)
    assert len(pgm.load(path).variables) == 3


def test_old_evidence_beside_the_file_is_reported(tmp_path):
    (tmp_path / "m.uai.evid").write_text("0")
    assert "m.uai.evid" in losses(random_model(1), tmp_path / "m.uai")[-1]


def peer_network(seed):
    """Peers refuse a variable with one state."""
    rng, names = np.random.default_rng(seed), ODD[:3] + ODD[4:8]
    sizes = {name: int(rng.integers(2, 4)) for name in names}
    cpts = []
    for index, name in enumerate(names):
        parents = [str(parent) for parent in rng.permutation(names[:index])[:3]]
        rows = rng.dirichlet([0.1] * sizes[name], [sizes[parent] for parent in parents])
        cpts.append(([*parents, name], rows))
    return pgm.bayesian_network(sizes, cpts)


@pytest.mark.parametrize("suffix", [".bif", ".bifxml", ".net"])
def test_pyagrum_gives_the_same_answers(tmp_path, through, suffix):
    pyagrum = pytest.importorskip("pyagrum")
    document = peer_network(0)
    names, expected = through(document, suffix)[0].variables, pgm.marginals(document)
    peer = pyagrum.LazyPropagation(pyagrum.loadBN(str(tmp_path / f"m{suffix}")))
    for old, new in zip(document.variables, names, strict=True):
        assert_allclose(peer.posterior(new).toarray(), expected[old], atol=1e-6)


@pytest.mark.parametrize(
    ("suffix", "reader"),
    [(".bif", "BIFReader"), (".bifxml", "XMLBIFReader"), (".xdsl", "XDSLReader")],
)
def test_pgmpy_gives_the_same_answers(tmp_path, through, suffix, reader):
    readers = pytest.importorskip("pgmpy.readwrite")
    inference = pytest.importorskip("pgmpy.inference")
    document = peer_network(1)
    names, expected = through(document, suffix)[0].variables, pgm.marginals(document)
    network = getattr(readers, reader)(str(tmp_path / f"m{suffix}")).get_model()
    for old, new in zip(document.variables, names, strict=True):
        assert_allclose(inference.VariableElimination(network).query([new]).values, expected[old])


@pytest.mark.parametrize(
    "sample", [*NAMED, *NUMBERED, ALIST, DAG, DNE, NOISY, OLD_XMLBIF], ids=range(11)
)
def test_mutated_files_raise_only_our_errors(load, tmp_path, sample):
    name = "mutant"
    if sample.startswith("."):
        export(noisy_or(2), path := tmp_path / f"m{sample}")
        name, sample = name + sample, path.read_text()
    rng, tokens = random.Random(0), re.findall(r"\w+|\W", sample)
    pool = [*tokens, "", "", '"', "\\", "-1", "1e999", "1e308", "9" * 5000, "\0", "²", "{" * 500]
    for _ in range(400):
        mutant = tokens[: rng.choice([None] * 7 + [rng.randrange(1, len(tokens))])]
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(mutant))
            mutant[at : at + rng.choice([0, 1, 1, 1, 4, 12])] = [rng.choice(pool)]
        with contextlib.suppress(pgm.FileError, pgm.TooLarge):
            checked(load("".join(mutant), name).model)
