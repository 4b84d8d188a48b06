from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.model import edits
from pgmstudio.model.document import Note
from pgmstudio.model.evidence import hard
from pgmstudio.model.selection import Selection, delete, excerpt, insert
from tests.model.test_edits import NETWORK, PATH, A, B, C
from tests.support import brute_force, random_model, seeds


@given(seeds)
def test_pasting_everything_adds_an_independent_copy(seed):
    document = random_model(seed, most=3)
    everything = Selection(tuple(range(document.model.next_id)))
    part = excerpt(document, everything)
    doubled, added = insert(document, part, (0, 0))
    expected = np.multiply.outer(brute_force(document), brute_force(part))
    assert_allclose(brute_force(doubled), expected)
    assert len(added.variables(doubled.model)) == len(document.variables)
    assert len({f.title for f in doubled.factors}) == len(doubled.factors)


def test_a_copy_averages_over_parents_left_behind_and_is_shifted():
    document = NETWORK.with_positions({B: (1, 2)}).with_note(0, Note("hi", (0, 0)))
    part = excerpt(document, Selection((B,), notes=(0,)))
    pasted, added = insert(document, part, (10, 10))
    assert pasted.factors[-1].title == "P(B1)"
    assert_allclose(pasted.factors[-1].values, [0.6, 0.4])
    assert pasted.positions[added.nodes[0]] == (11, 12)
    assert pasted.notes == {0: Note("hi", (0, 0)), 1: Note("hi", (10, 10))}


def test_cut_and_paste_keeps_names():
    document, pair = PATH.with_model(edits.rename_factor(PATH.model, 3, "bond")), Selection((A, B))
    pasted, _ = insert(delete(document, pair), excerpt(document, pair), (0, 0))
    assert [factor.title for factor in pasted.factors] == ["bond(A, B)"]


def test_tables_become_potentials_but_not_the_reverse():
    pasted, _ = insert(PATH, NETWORK, (0, 0))
    assert pasted.factors[3].title == "φ₄(A1, B1)"
    with pytest.raises(pgm.ModelError, match="Bayesian network"):
        insert(NETWORK, PATH, (0, 0))


def test_deleting_takes_positions_findings_and_notes():
    document = NETWORK.with_positions({A: (0, 0), C: (1, 1)}).with_note(4, Note("hi", (0, 0)))
    document = document.with_finding(A, hard(NETWORK.variables["A"], 0))
    chosen = Selection((A,), ((A, B),), (4,))
    left = delete(document, chosen)
    assert list(left.variables) == ["B", "C"]
    assert (left.positions, left.findings, left.notes) == ({C: (1, 1)}, {}, {})
    assert chosen.plus(Selection((C,))).within(left) == Selection((C,))


def test_deleting_in_the_factor_view_of_a_bayesian_network():
    table = NETWORK.model.cpt_of[B].id
    assert delete(NETWORK, Selection(edges=((table, A),))).model.edges == ()
    for chosen in (Selection((table,)), Selection(edges=((table, B),))):
        with pytest.raises(pgm.ModelError, match="without its table"):
            delete(NETWORK, chosen)


def test_toggling_keeps_the_order_picked():
    assert Selection((2, 0)).toggled(Selection((1,))).toggled(Selection((0,))).nodes == (2, 1)


def test_deleting_a_plate_takes_the_findings_and_groups_of_its_later_copies():
    plated = pgm.with_plate(pgm.example("asia"), "N", 3, ["dysp"])
    first, second = (plated.unrolled.variables[f"dysp[{n}]"] for n in (1, 2))
    findings = {copy.id: hard(copy, 0) for copy in (first, second)}
    plated = replace(plated, findings=findings, groups=(tuple(findings),))
    plain = delete(plated, Selection(tuple(plated.frames)))
    assert list(plain.findings) == [first.id] and not plain.groups
