"""A product or a list that is cut short says so, or it would read as the whole."""

import itertools

import pgmstudio as pgm
from pgmstudio.explain.anatomy import factorisation
from pgmstudio.explain.diagrams import usual_tree_diagram
from pgmstudio.explain.enumerating import EnumerationNarrator
from pgmstudio.explain.faults import describe
from pgmstudio.explain.names import Names
from pgmstudio.explain.worksheet import Notation
from pgmstudio.graphs.sketches import Fault, Flaw
from pgmstudio.model.sketch import Sketch
from pgmstudio.model.variable import Variable

MANY_FACTORS = pgm.factor_graph({"a": 2}, [("a", [1, 2])] * 15)


def test_a_large_chain_component():
    names = [f"v{number}" for number in range(30)]
    model = pgm.chain_graph(
        dict.fromkeys(names, 2),
        [(name, [0.5, 0.5]) for name in names],
        [(pair, [1, 2, 3, 4]) for pair in itertools.pairwise(names)],
    )
    assert "".join(span.text for span in factorisation(model).formula).endswith(" ⋯] ")


def test_the_factors_in_a_row_of_the_joint():
    narrator = EnumerationNarrator(pgm.trace(MANY_FACTORS, method="enumeration"))
    assert narrator.explain(1, Notation()).sentence.endswith("× ⋯")


def test_the_factors_in_a_cluster():
    [cluster] = usual_tree_diagram(MANY_FACTORS.model).nodes
    assert cluster.texts[-1].endswith("…")


def test_a_long_cycle_of_clusters():
    sketch, fault = Sketch(dict.fromkeys(range(1, 10))), Fault(Flaw.CYCLE, 0, tuple(range(9)))
    assert "C₈, …" in describe(MANY_FACTORS.model, sketch, fault)


def test_the_key_to_many_abbreviations():
    variables = [Variable(id, f"name{id}") for id in range(13)]
    names = Names(variables)
    assert names.key(variables[:12]).endswith("name11")
    assert names.key(variables).endswith("name11,  …")
