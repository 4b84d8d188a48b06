"""A stretch of slices never speaks for its whole sequence."""

import pytest
from numpy.testing import assert_allclose

import pgmstudio as pgm
from pgmstudio.explain.numbers import from_log
from pgmstudio.gui.export.subjects import SUBJECTS
from pgmstudio.inference.traces.steps import Arithmetic
from pgmstudio.model.watch import UNWATCHED

LONG = pgm.with_sequence(pgm.example("weather"), {"Activity": "walk shop clean " * 200})


def test_conversion_takes_every_slice():
    graph = pgm.convert(LONG, "factor")
    assert len(graph.variables) == 1200
    log_z = pgm.marginals(graph, graph.evidence).log_z
    assert log_z == pytest.approx(pgm.sequence(LONG).log_likelihood)


def test_exported_marginals_cover_every_slice(user):
    user.show(LONG)
    rows = list(SUBJECTS["marginals"].take(user.window, UNWATCHED).rows)
    last = [chance for name, _state, chance in rows if name == "Weather[600]"]
    assert_allclose(last, pgm.sequence(LONG).smoothed["Weather"][-1])


def test_elimination_ends_with_the_whole_likelihood_and_refuses_to_maximise(user):
    user.show(LONG).window.show_topic("steps", "model")
    steps = user.window.steps
    steps.switch.choose("elimination")
    user.settle()
    user.keys("End")
    whole = from_log(pgm.sequence(LONG).log_likelihood, 4)
    assert f"whole sequence, P(evidence) = {whole}" in user.panel_text
    steps.arithmetic.choose(Arithmetic.MAX_PRODUCT)
    user.settle()
    assert "needs all the time slices" in user.panel_text


@pytest.mark.parametrize("place", [("sample", "search"), ("independence", "")])
def test_what_needs_every_slice_says_so(user, place):
    user.show(LONG).go_to(*place)
    assert "needs all the time slices" in user.panel_text


def test_a_network_is_made_dynamic_in_one_undo_step(user):
    before = user.example("sprinkler").session.source
    user.window.menus.by_id["dynamic"].trigger()
    assert len(user.model.variables) == 5 * len(before.variables)
    user.keys("Ctrl+Z")
    assert user.session.source is before
