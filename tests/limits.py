"""Something just past the limits in docs/limits.md, and what each refusal must say."""

import gzip
import itertools
import struct
import zipfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

import pgmstudio as pgm
from pgmstudio.explain.codes.turbo import TurboStory
from pgmstudio.explain.practice.questions import variants
from pgmstudio.formats.data.sources import as_data
from pgmstudio.inference.codes.exact import posteriors
from pgmstudio.inference.codes.parity import ParityCode
from pgmstudio.inference.staging import with_scenes
from pgmstudio.learning.em.fitting import Em, EmOptions
from pgmstudio.learning.em.tracing import shares
from pgmstudio.learning.estimates import Prior
from pgmstudio.model.cells import Reading
from pgmstudio.model.scenes import Scene
from pgmstudio.model.watch import UNWATCHED
from tests.shapes import all_pairs, coupled_chains, kalman, linked, names, noisy, unconnected

example = pgm.example


def colouring(side):
    """Zeros tie each variable of one side to all of the other."""
    both = names(2 * side)
    pairs = itertools.product(both[:side], both[side:])
    return pgm.markov_network(dict.fromkeys(both, 3), [(pair, 1 - np.eye(3)) for pair in pairs])


def parity(bits):
    return pgm.forney_graph(dict.fromkeys(names(bits), 2), [(names(bits), "parity")])


def plated(model, *counts):
    for depth, count in enumerate(counts):
        model = pgm.with_plate(model, f"N{depth}", count, list(model.model.variables))
    return model


def walker(size):
    same = np.eye(size)
    return pgm.StateSpace(same, same[0], same, 1, np.zeros(size), same)


def summed(*dimensions):
    variables = dict(zip(names(len(dimensions)), dimensions, strict=True))
    weights = [np.ones((dimensions[-1], size)) for size in dimensions[:-1]]
    node = pgm.normal(np.zeros(dimensions[-1]), np.eye(dimensions[-1]), weights)
    return pgm.gaussian_graph(variables, [(list(variables), node)])


def whole_joint(count):
    sources = {f"x{number}": 1 for number in range(count)}
    graph = pgm.gaussian_graph(sources, [(name, pgm.normal(0, 1)) for name in sources])
    return pgm.joint(graph, list(sources))


def gaussian_ring(count):
    pairs = zip(names(count), np.roll(names(count), 1).tolist(), strict=True)
    nodes = [(pair, pgm.normal(1, 1, [1])) for pair in pairs]
    return pgm.gaussian_graph(dict.fromkeys(names(count), 1), [*nodes, ("v0", pgm.normal(0, 1))])


def columns(count, rows=4):
    cells = np.random.default_rng(0).integers(2, size=(count, rows))
    return dict(zip(names(count), cells, strict=True))


def written(name, *pieces):
    with gzip.open(name, "wb", 1) if name.endswith(".gz") else Path(name).open("wb") as file:
        file.writelines(pieces)
    return name


def hollow(name, size):
    with Path(name).open("wb") as file:
        file.truncate(size)
    return name


def table(rows, columns):
    row = b",".join([b"a"] * columns) + b"\n"
    header = ",".join(names(columns)).encode() + b"\n"
    return written("rows.csv.gz", header, *[row * 1000] * (rows // 1000), row * (rows % 1000))


def numbers(count):
    return written("rows.csv", b"n\n", "\n".join(map(str, range(count))).encode())


def workbook(cell):
    with zipfile.ZipFile("rows.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", f'<c r="{cell}"><v>1</v></c>')
    return "rows.xlsx"


def old_workbook(rows, columns):
    """Only its signature and the record of a sheet's size."""
    size = struct.pack("<HHIIHHH", 0x200, 14, 0, rows, 0, columns, 0)
    return written("rows.xls", bytes.fromhex("d0cf11e0a1b11ae1"), size)


def open_document_sheet(rows, columns):
    cell = f'<table:table-cell office:value="1" table:number-columns-repeated="{columns}"/>'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    with zipfile.ZipFile("rows.ods", "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}</table:table>")
    return "rows.ods"


def saved_bytes(count):
    """The writer is stood in for: a real model of this size would not fit under the cap."""
    with patch("pgmstudio.formats.native.writing.one_record_a_line", return_value=bytes(count)):
        pgm.save(example("asia"), "model.pgms")


def redrawn_block(states):
    """Its table depends on a variable outside it, so every sweep works it out again."""
    sizes = {"v0": states, "v1": states, "v2": 2}
    model = pgm.markov_network(sizes, [(names(3), np.linspace(1, 2, 2 * states**2))])
    return pgm.sample(model, method="gibbs", blocks=[names(2), ["v2"]], samples=4)


def pigeons(count):
    """One more than there are holes, among so many states that no exact answer fits."""
    holes = (np.arange(30) < count - 1).astype(float)
    pairs = [(pair, 1 - np.eye(30)) for pair in itertools.combinations(names(count), 2)]
    return pgm.markov_network(
        dict.fromkeys(names(count), 30), [*pairs, *((name, holes) for name in names(count))]
    )


def uai(variables, scopes=()):
    """Of binary variables. It ends before the tables, whose sizes alone must refuse it."""
    lines = [f"MARKOV {variables}", "2 " * variables, str(len(scopes))]
    lines += [" ".join(map(str, [len(scope), *scope])) for scope in scopes]
    return written("model.uai", "\n".join(lines).encode())


def turbo_story(bits, iterations):
    sent = pgm.transmit(pgm.code("turbo", bits=bits))
    return TurboStory(sent, replace(sent.template, iterations=iterations), False, UNWATCHED)


def recorded_em(model, data, **options):
    cases = as_data(data, model, UNWATCHED)
    return Em(model, cases, Prior(), EmOptions(restarts=0, **options), recorded=True)


def kept_iterations():
    """With most values missing, the one table of 2²⁰ entries settles slowly."""
    tables = [("A", np.full(2**10, 2**-10)), (["A", "B"], np.full(2**20, 2**-10))]
    model = pgm.bayesian_network({"A": 2**10, "B": 2**10}, tables)
    return recorded_em(
        model, {"A": ["0"] * 50, "B": ["0"] + [None] * 49}, start="current", iterations=31
    )


def read_back(samples):
    """Each sample of 1,000 variables takes 2,008 bytes."""
    seen = dict.fromkeys(names(1000)[1:], 0)
    return pgm.sample(unconnected(1000), seen, method="gibbs", samples=samples)["v0"]


def copies(count):
    """Noisy copies of one bit, which no few others make independent."""
    rng = np.random.default_rng(0)
    bit = rng.random(1000) < 0.5
    return {name: bit ^ (rng.random(len(bit)) < 0.2) for name in names(count)}


def traced_counts(slices):
    model = example("weather")
    em = recorded_em(model, pgm.sample_data(model, slices, hide=0.1), iterations=1)
    return shares(em, 0, 0, model.model.factors[0].id, 0, UNWATCHED)


def latex(rows):
    from pgmstudio.gui.export.tables import Records, as_latex

    return as_latex(Records(["x"], 0, rows, [[0.5]] * rows), UNWATCHED)


def asia(**options):
    return pgm.marginals(example("asia"), **options)


def graph_of(count=3, **options):
    return pgm.structure_report(columns(count), **options)


def flipping():
    return pgm.markov_chain([[0, 1], [1, 0]])


def trellis(**settings):
    return pgm.code("convolutional", **settings)


LIMITS = {
    "exact tables": ("3 GiB", lambda: pgm.marginals(all_pairs(29))),
    "exact MAP": ("3 GiB", lambda: pgm.most_probable(all_pairs(29))),
    "elimination": ("3 GiB", lambda: pgm.trace(all_pairs(29), method="elimination")),
    "variables": ("200,000", lambda: unconnected(200_001)),
    "variables in a file": ("200,000", lambda: pgm.load(uai(200_001))),
    "variables in plates": ("200,000", lambda: plated(unconnected(1), 3, 66_667).variables),
    "variables in slices": (
        "200,000",
        lambda: pgm.marginals(pgm.with_sequence(example("weather"), {}, length=100_001)),
    ),
    "states": ("10,000", lambda: unconnected(1, 10_001)),
    "a table": ("128 MiB", lambda: pgm.load(uai(25, [range(25)]))),
    "a joint": (
        "129 MiB; the limit for one table is 128 MiB",
        lambda: pgm.joint(unconnected(2, 4097), names(2)),
    ),
    "enumeration": ("128 MiB", lambda: pgm.marginals(unconnected(2, 4097), method="enumeration")),
    "all tables": ("512 MiB", lambda: pgm.load(uai(24, [range(24)] * 4 + [[0]]))),
    "axes": (
        "64",
        lambda: (
            pgm.markov_network(dict.fromkeys(names(65), 1), [(names(65), [1])]).factors[0].values
        ),
    ),
    "a log-potential": ("700", lambda: Reading.LOG.entry(700.1)),
    "a coupling": ("700", lambda: pgm.ising(2, coupling=700.1)),
    "nested plates": ("8 deep", lambda: plated(unconnected(1), *[1] * 9)),
    "a box": ("1,048,576", lambda: pgm.close_box(parity(21), [0])),
    "noisy max-product": (
        "too many parents",
        lambda: pgm.trace(noisy(14), arithmetic="max-product"),
    ),
    "noisy EM": ("128 MiB", lambda: pgm.fit(noisy(24), columns(24), method="em")),
    "a file": ("512 MiB", lambda: pgm.load(hollow("model.bif", 2**29 + 1))),
    "a file unpacked": (
        "512 MiB",
        lambda: pgm.load(written("model.bif.gz", *[bytes(2**20)] * 2**9, b" ")),
    ),
    "a saved file": ("512 MiB", lambda: saved_bytes(2**29 + 1)),
    "blocks": ("64 deep", lambda: pgm.load(written("model.dne", b"bnet a {" * 65, b"};" * 65))),
    "XML elements": (
        "64 deep",
        lambda: pgm.load(written("model.xdsl", b"<smile>" * 65, b"</smile>" * 65)),
    ),
    "scenes": ("1,000", lambda: with_scenes(example("asia"), [Scene()] * 1001, 0)),
    "an I-map": (
        "9 variables",
        lambda: pgm.is_i_map(all_pairs(10, (1, 1, 1, 0)), links=[("v0", "v1")]),
    ),
    "loopy rounds": ("100,000", lambda: asia(method="belief-propagation", rounds=100_001)),
    "mean field's rounds": ("100,000", lambda: asia(method="mean-field", rounds=100_001)),
    "mean field's starts": ("10,000", lambda: asia(method="mean-field", starts=10_001)),
    "a group": (
        "1,048,576",
        lambda: pgm.marginals(unconnected(2, 1025), method="mean-field", groups=[names(2)]),
    ),
    "all groups": (
        "16,777,216",
        lambda: pgm.marginals(
            unconnected(34, 1024),
            method="mean-field",
            groups=np.reshape(names(34), (-1, 2)).tolist(),
        ),
    ),
    "samples": ("1,000,000,000,000", lambda: asia(method="gibbs", samples=10**12 + 1)),
    "chains": ("64", lambda: asia(method="gibbs", chains=65)),
    "samples read back": ("1 GiB", lambda: read_back(2**30 // 2008 + 1)),
    "a block of tied variables": (
        "block is too large",
        lambda: pgm.marginals(colouring(15), method="gibbs"),
    ),
    "a block in every sweep": ("block is too large", lambda: redrawn_block(513)),
    "dead ends": ("50,000", lambda: pgm.marginals(pigeons(11), method="gibbs")),
    "a chain's states": ("1,024", lambda: pgm.markov_chain(np.eye(1025))),
    "a Gibbs chain's states": ("1,024", lambda: pgm.gibbs_chain(unconnected(1, 1025))),
    "a Gibbs chain's assignments": ("65,536", lambda: pgm.gibbs_chain(parity(17))),
    "a walk": ("16,777,216", lambda: pgm.walk(flipping(), 2**24 + 1)),
    "evolution": ("8,388,608", lambda: pgm.evolve(flipping(), 2**23 + 1)),
    "search rounds": (
        "10,000,000",
        lambda: pgm.most_probable(example("asia"), method="annealing", rounds=10**7 + 1),
    ),
    "a population": (
        "500",
        lambda: pgm.most_probable(example("asia"), method="genetic", population=501),
    ),
    "slices": ("10,000,000", lambda: pgm.sequence(example("weather"), {}, length=10**7 + 1)),
    "simulated slices": ("10,000,000", lambda: pgm.simulate(example("weather"), 10**7 + 1)),
    "a link": ("20", lambda: linked(21)),
    "one slice": ("8,388,608", lambda: pgm.sequence(coupled_chains(18), {})),
    "a dimension": ("500", lambda: pgm.gaussian_graph({"X": 501}, [])),
    "a state's dimension": ("500", lambda: walker(501)),
    "one Gaussian step": ("2,000", lambda: pgm.marginals(summed(500, 500, 500, 500, 1))),
    "a Gaussian joint": ("2,000", lambda: whole_joint(20_000)),
    "traced messages": (
        "300,000",
        lambda: len(pgm.trace(gaussian_ring(1000), rounds=76, tolerance=0)),
    ),
    "a real number": (
        "1e100",
        lambda: pgm.gaussian_graph({"X": 1}, [("X", pgm.normal(1.1e100, 1))]),
    ),
    "a series": ("3 GiB", lambda: walker(100).smooth(np.zeros(40_000))),
    "a simulated series": ("50,000,000", lambda: walker(1).simulate(5 * 10**7 + 1)),
    "a template's dimension": ("100", lambda: kalman(101)),
    "a template's steps": ("1,000,000", lambda: kalman(1, length=10**6 + 1)),
    "a template's covariances": ("1,677", lambda: kalman(100, length=1678)),
    "slices drawn": ("50", lambda: kalman(1, drawn=51)),
    "a code's bits": ("20,000", lambda: pgm.code("checks", checks="1 20001")),
    "a code's checks": ("20,000", lambda: pgm.code("checks", checks="1 2;" * 20_001)),
    "a code's edges": ("1,000,000", lambda: ParityCode(1000, [range(1000)] * 1000 + [[0]])),
    "decoding": ("1,000", lambda: pgm.decode(pgm.code(), iterations=1001)),
    "listed message bits": (
        "16 message bits",
        lambda: posteriors(ParityCode(18, [[0, 1]]), np.zeros(18)),
    ),
    "listed sent bits": (
        "128 sent bits",
        lambda: posteriors(ParityCode(129, [[k, k + 1] for k in range(128)]), np.zeros(129)),
    ),
    "message bits": ("10,000", lambda: trellis(bits=10_001)),
    "generators": ("6", lambda: trellis(generators="7, 5, 7, 5, 7, 5, 7")),
    "an encoder's memory": ("8", lambda: trellis(generators="1167, 1545")),
    "a trellis's tables": ("512 MiB", lambda: trellis(generators="171, 133", bits=2100)),
    "a stepped turbo code": ("999", lambda: turbo_story(2001, 1000)),
    "rows": ("10,000,000", lambda: pgm.read_data(table(10**7 + 1, 1))),
    "sampled rows": ("10,000,000", lambda: pgm.sample_data(example("asia"), 10**7 + 1)),
    "columns": ("10,000", lambda: pgm.read_data(table(1, 10_001))),
    "cells": ("250,000,000", lambda: pgm.sample_data(unconnected(26), 9_615_385)),
    "different values": ("4,000,000", lambda: pgm.read_data(numbers(4 * 10**6 + 1))),
    "a workbook's cells": ("20,000,000", lambda: pgm.read_data(workbook("T1000001"))),
    "an .ods file's cells": (
        "10,000,000",
        lambda: pgm.read_data(open_document_sheet(10**6 + 1, 10)),
    ),
    "an .xls file's cells": ("10,000,000", lambda: pgm.read_data(old_workbook(50_001, 200))),
    "bins": ("100", lambda: pgm.read_data({"n": range(200)}, bins={"n": 101})),
    "sampled sequences": (
        "100,000",
        lambda: pgm.sample_data(example("weather"), 1, sequences=100_001),
    ),
    "EM's iterations": ("1,000,000", lambda: pgm.fit(example("two-coins"), iterations=10**6 + 1)),
    "EM's restarts": ("1,000", lambda: pgm.fit(example("two-coins"), restarts=1001)),
    "EM's record": ("too large to keep", kept_iterations),
    "traced counts": ("2,000", lambda: traced_counts(2001)),
    "a prior's weight": ("1e+12", lambda: pgm.fit(example("thumbtack"), pseudo_count=1.1e12)),
    "a graph's columns": ("2,000", lambda: graph_of(2001)),
    "exact averaging": ("12", lambda: graph_of(13, method="averaging")),
    "resamples": ("10,000", lambda: graph_of(method="bootstrap", resamples=10_001)),
    "best graphs": ("100", lambda: graph_of(method="averaging", best=101)),
    "tabu": ("1,000", lambda: graph_of(tabu=1001)),
    "a search's restarts": ("10,000", lambda: graph_of(restarts=10_001)),
    "given variables": ("20", lambda: graph_of(method="pc", max_given=21)),
    "tests": ("2,000,000", lambda: pgm.structure_report(copies(161), method="pc", max_given=1)),
    "variants": ("1,000", lambda: next(variants(example("asia"), ["map"], range(1001)))),
    "LaTeX rows": ("1000", lambda: latex(1001)),
}
