"""The EM and Potentials topics, by mouse and keyboard."""

import math
from dataclasses import replace

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.learning.drawing import sampled
from pgmstudio.model.factor import neutral_table
from tests.data import with_columns
from tests.shapes import all_pairs, names


def pair(rows=((0.5, 0.5), (0.25, 0.75))):
    model = pgm.bayesian_network(
        {"A": [*"ab"], "B": [*"xy"]}, [("A", [0.6, 0.4]), (["A", "B"], rows)]
    )
    return with_columns(model, {"A": ["a", "b", None, None], "B": ["x", None, "x", "x"]})


def learn(user, document, key="em"):
    return user.show(document).go_to("learn", key)


def working(topic):
    return topic.explanation.sections.parts[1][1].text().replace("\u00a0", " ")


def test_an_iteration_is_traced_to_its_rows_and_applied_as_one_undo_step(user):
    topic, before = learn(user, pair()), user.session.source
    assert "3 values are missing" in user.panel_text
    user.keys("Right")
    assert user.cells(topic.cells) == [
        ["a", "x", "0.5", "2.5", "1"],
        ["a", "y", "0.5", "0", "0"],
        ["b", "x", "0.25", "0.75", "0.5"],
        ["b", "y", "0.75", "0.75", "0.5"],
    ]
    user.click_cell(topic.cells, 2, 3)
    assert working(topic) == "P(B = x | A = b) = 0.75 / 1.5 = 0.5"
    user.press("Rows")
    assert user.listing(topic.rows) == [
        ["2", "b, ?", "1", "0.25", "0.25"],
        ["3", "?, x", "2", "0.25", "0.5"],
    ]
    user.press("This step")
    user.click(user.title("A"))
    assert working(topic) == "P(A = a) = 2.5 / 4 = 0.625"
    assert user.session.source is before
    user.press("Apply")
    assert user.model.factors[0].values == pytest.approx([0.625, 0.375])
    assert user.session.source.data == before.data and user.session.history.count() == 1
    user.session.history.undo()
    assert user.session.source is before


def test_restarts_stand_side_by_side_and_any_can_be_played(user):
    topic = learn(user, pgm.example("two-coins"))
    user.pick(topic.start, "Uniform tables")
    user.fill(topic.restarts, "2")
    user.press("Runs")
    stuck, *others = user.cells(topic.runs)
    assert float(stuck[3]) == pytest.approx(
        21 * math.log(21 / 40) + 19 * math.log(19 / 40), abs=1e-3
    )
    assert [run[3] for run in others] == ["-23.815"] * 2 and topic.story.shown > 0
    user.click_cell(topic.runs, 0, 1)
    user.press("This step")
    assert "treats states of Coin alike" in user.panel_text
    user.press("Apply")
    assert np.ptp(user.session.source.factors[1].values, axis=0).max() == 0


def test_variational_em_says_that_it_is_a_bound(user):
    model = pgm.example("student")
    topic = learn(user, replace(model, data=sampled(model, 12, hide=0.5)))
    user.fill(topic.iterations, "3")
    user.pick(topic.prior.kind, "Pseudo-count")
    user.press("Mean field")
    user.press("Run to the end")
    assert "posterior bound" in user.panel_text and "above the bound" in user.panel_text
    assert "approximate" in user.panel_text and "+ 1)" in working(topic)


def test_impossible_rows_are_named_and_nothing_is_proposed(user):
    topic = learn(user, pair([[0, 1], [0.5, 0.5]]))
    user.press("This step")
    assert "Row 1 of the data has probability 0" in user.panel_text
    user.press("Set-up")
    user.pick(topic.start, "Current tables")
    assert "Row 1 " in topic.obstacle.reason.text() and not topic.proposal.isVisible()


def test_baum_welch_learns_from_the_sequence_on_the_canvas(user):
    hmm = pgm.HMM([1, 0], np.eye(2), [[0.5, 0.5], [0.1, 0.9]])
    topic = learn(user, hmm.to_model([0, 0, 0, 1]))
    assert "own observations" in user.panel_text
    user.press("Run to the end")
    assert "Never visited: State = 1" in user.panel_text and "Baum-Welch" in user.panel_text
    user.pick(topic.table, "P(Symbol | State)")
    user.press("Rows")
    assert [row[0] for row in user.listing(topic.rows)] == ["1", "2", "3"]
    user.press("Apply")
    assert user.session.source.factors[1].values.tolist() == [[0.75, 0.25], [0.1, 0.9]]


def test_a_network_just_drawn_is_filled_in_despite_a_hidden_variable(user):
    model = pair()
    blank = [replace(f, kind=neutral_table(f.variables, True, filled=False)) for f in model.factors]
    drawn = model.with_model(model.model.changed(factors=blank))
    learn(user, with_columns(drawn, {"B": [*"xxxy"]}))
    user.press("Apply")
    assert pgm.marginals(user.session.source)["B"] == pytest.approx([0.75, 0.25])


def test_a_long_run_can_be_cancelled_and_proposes_nothing(user):
    topic = learn(user, pgm.example("two-coins"))
    topic.restarts.setValue(1000)
    assert topic.job.busy
    topic.job.cancel()
    assert topic.story is None and not topic.proposal.isVisible()
    assert user.button("Compute again")


def test_without_data_the_topic_leads_to_them(user):
    learn(user, pgm.example("student"))
    user.press("Go to Data")
    assert user.window.learn.switch.choice == "data"


def test_the_gradient_is_data_less_model_with_the_prior_beside_them(user):
    model = pgm.markov_network({"A": 2, "B": 2}, [(["A", "B"], [1, 2, 3, 4])])
    topic = learn(user, with_columns(model, {"A": [*"00011"], "B": [*"00101"]}), "potentials")
    user.press("This step")
    assert user.cells(topic.cells)[0] == ["0, 0", "1", "0.4000", "0.2500", "0.1500"]
    assert working(topic).endswith("Next θ = 0 + 1 × 0.1500 = 0.1500")
    user.press("Set-up")
    user.press("Gaussian, σ² =")
    user.fill(topic.variance, "2")
    user.keys("Right")
    assert user.cells(topic.cells)[0][4] == "-0.0150"
    user.press("Set-up")
    user.press("Gaussian, σ² =")
    user.press("L-BFGS")
    user.press("Run to the end")
    user.press("Apply")
    weights = user.model.factors[0].values.ravel()
    assert weights / weights.sum() == pytest.approx([0.4, 0.2, 0.2, 0.2], abs=2e-4)


def test_a_model_too_large_for_exact_expectations_says_so(user):
    model = with_columns(all_pairs(32), {name: ["0"] for name in names(32)})
    topic = learn(user, model, "potentials")
    assert "too large for exact expectations" in topic.obstacle.reason.text()
    user.press("Run to the end")
    assert topic.page == "setup"


def test_run_to_the_end_takes_a_number_that_is_still_being_typed(user):
    topic = learn(user, pair())
    topic.iterations.setFocus()
    user.keys("Ctrl+A", "2")
    user.press("Run to the end")
    assert topic.player.position == topic.player.length == 2
