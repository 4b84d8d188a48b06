"""The Samplers topic, against hand calculations and exact answers."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import pgmstudio as pgm
from pgmstudio.explain.sampling.story import SamplingStory
from pgmstudio.explain.text import Tone
from pgmstudio.inference.sampling.options import Method, SamplingOptions
from pgmstudio.model.watch import UNWATCHED


def begin(user, example, method=None, **findings):
    user.example(example)
    user.press("Sample")
    samplers = user.window.sample.topics["samplers"]
    for name, state in findings.items():
        user.observe(name, state)
    if method:
        user.pick(samplers.setup.method, method)
    return samplers


def named(user, marked):
    return {user.model.variable_by_id[id].name for id in marked}


def states(user):
    return "".join(str(state) for _id, state in sorted(user.canvas.marks.chosen.items()))


def largest_error(user):
    exact = pgm.marginals(
        user.session.document, user.session.document.evidence, method="enumeration"
    )
    return np.abs(user.canvas.marks.beliefs.flat - exact.flat).max()


def test_gibbs_conditional_of_the_misconception_cycle(user):
    samplers = begin(user, "misconception")
    user.fill(samplers.setup.start, "A=0, B=1, C=0, D=0")
    user.fill(samplers.setup.randoms, "0.99 0.2")
    assert states(user) == "0100"
    user.keys("Right")
    sections = samplers.explanation.sections
    assert user.listing(sections) == [["0", "5", "100", "500"], ["1", "10", "1", "10"]]
    assert user.listing(sections, 1)[1] == ["1", "10/510 = 0.01961", "[0.9804, 1)"]
    assert "P(A | B=1, D=0)" in samplers.explanation.formula.accessibleName()
    assert named(user, user.canvas.marks.fills) == {"B", "D"}
    assert samplers.rulers.accessibleName() == "u = 0.99: 1"
    assert states(user) == "1100"
    user.keys("Right")
    assert states(user) == "1000"
    user.keys("Left", "Left")
    assert states(user) == "0100"


def test_many_factors_get_a_row_each():
    model = pgm.example("burglary").model
    start = {"B": "true", "E": "false", "J": "true", "M": "false"}
    options = SamplingOptions(seed=1, order=["A"], start=start)
    story = SamplingStory(model, {}, Method.GIBBS, options, UNWATCHED)
    listing = story.explain(1, 4).sections[0].listing
    assert {listing.cell(row, 0): listing.cell(row, 2) for row in range(listing.rows)} == {
        "P(A|B=true,E=false)": "0.94",
        "P(J=true|A)": "0.9",
        "P(M=false|A)": "0.3",
        "product": "0.2538",
    }


def test_metropolis_accepts_below_the_ratio(user):
    samplers = begin(user, "misconception", "Metropolis–Hastings")
    user.fill(samplers.setup.start, "A=0 B=1 C=0 D=0")
    for second, after in (("0.019", "1100"), ("0.021", "0100")):
        user.press("Set-up")
        user.fill(samplers.setup.randoms, f"0.7, {second}")
        user.keys("Right")
        assert "r = (10 × 0.5) / (500 × 0.5) = 0.02" in user.panel_text
        assert states(user) == after
        assert ("Rejected" in samplers.outcome.text()) == (after == "0100")


def test_random_numbers_may_be_typed_with_a_chinese_input_method(user):
    samplers = begin(user, "student")
    samplers.setup.randoms.setText("0。31，0.9、0.05")
    assert samplers.setup.options().randoms == [0.31, 0.9, 0.05]


def test_weights_and_rejections_follow_the_typed_numbers(user):
    samplers = begin(user, "burglary", J="true", M="true")
    user.fill(samplers.setup.randoms, "0.5 0.5 0.5 0.5")
    user.keys(*["Right"] * 5)
    assert "0.05 × 0.01 = 0.0005" in samplers.outcome.text()
    assert user.shown("B") == ["100%", "0%"]
    user.press("Samples")
    assert user.listing(samplers.details) == [
        ["1", "0.0005", "false", "false", "false", "true", "true"]
    ]
    user.keys("Home")
    user.press("Set-up")
    user.pick(samplers.setup.method, "Rejection sampling")
    user.canvas.setFocus()
    user.keys(*["Right"] * 4)
    assert "thrown away" in samplers.outcome.text()
    assert user.canvas.marks.outlines[user.item("J").key] is Tone.FAULT
    assert "0 samples counted" in user.studio.status.text


def test_bad_input_is_named_and_kept(user):
    samplers = begin(user, "misconception")
    setup = samplers.setup
    for field, text, said in (
        (setup.randoms, "0.2 1.5", "Random number 2"),
        (setup.randoms, "0.2 half", "“half” is not a number"),
        (setup.start, "A=7", "A has no state “7”"),
        (setup.order, "Q", "Order: "),
    ):
        user.fill(field, text)
        assert said in user.panel_text and field.text() == text
    user.press("Run")
    assert samplers.page == "setup" and user.canvas.marks.beliefs is None


def test_blocks_burn_in_and_thinning_decide_which_sweeps_count(user):
    samplers = begin(user, "misconception")
    user.pick(samplers.setup.blocking, "In my own blocks")
    user.fill(samplers.setup.blocks, "A, B; C D")
    user.fill(samplers.setup.burn_in, "2")
    user.fill(samplers.setup.thin, "2")
    assert "{A, B} and {C, D}" in user.panel_text
    user.keys("Right")
    assert named(user, user.canvas.marks.chosen) == {"A", "C", "D"}
    user.keys("End")
    user.press("Samples")
    rows = user.listing(samplers.details)
    assert [row[1] for row in rows[:2]] == ["burn-in"] * 2
    counted = [int(row[2]) for row in rows if row[1] == "✓"]
    assert len(counted) == 9
    assert user.canvas.marks.beliefs["A"][1] == pytest.approx(np.mean(counted))


def test_a_run_reaches_the_exact_bars_and_restarts_on_evidence(user):
    samplers = begin(user, "asia", "Gibbs sampling")
    user.press("Run")
    assert 0 < largest_error(user) < 0.04
    assert "Approximate (Gibbs sampling): 10,000 samples" in user.studio.status.text
    user.observe("xray", "yes")
    assert 0 < largest_error(user) < 0.04
    assert user.canvas.marks.exact["lung"][0] == pytest.approx(0.4887, abs=1e-4)
    user.click(user.title("lung"))
    assert "P(lung = yes) ≈ 0.4" in user.panel_text or "P(lung = yes) ≈ 0.5" in user.panel_text
    assert "exact 0.4887" in user.panel_text
    user.press("Mixing")
    traces, correlations = (plot.chart for plot in samplers.run_page.sections.plots[:2])
    assert len(traces.series) == 4 and correlations.series[0].y[0] == pytest.approx(1)


def test_a_trapped_chain_is_called_unreliable(user):
    samplers = begin(user, "asia", "Gibbs sampling")
    assert "Moving together: {tub, lung, either}" in user.panel_text
    user.pick(samplers.setup.blocking, "One at a time, even if trapped")
    user.press("Run")
    assert "Not reliable: zeros tie" in user.panel_text


def test_a_run_stops_goes_on_and_ends_with_the_activity(user, qtbot):
    samplers = begin(user, "student")
    user.fill(samplers.count, "900000000")
    live = samplers.live
    for _turn in range(2):
        before = live.rounds
        QTest.mouseClick(samplers.run_button, Qt.LeftButton)
        qtbot.waitUntil(lambda before=before: live.rounds > before, timeout=30_000)
        user.press("Stop")
        assert not live.done and samplers.run_button.text() == "Go on"
    QTest.mouseClick(samplers.run_button, Qt.LeftButton)
    user.press("Query")
    assert not live.running and user.canvas.marks.beliefs.exact


def test_a_watched_run_ends_on_the_same_numbers_as_a_script(user, qtbot):
    samplers = begin(user, "student")
    user.studio.preferences.choose(motion=True)
    user.pick(samplers.player.speed, "16×")
    counts = set()
    samplers.live.changed.connect(lambda: counts.add(samplers.live.rounds))
    user.press("Run")
    qtbot.waitUntil(lambda: samplers.live.done, timeout=30_000)
    scripted = pgm.marginals(user.session.document, method="likelihood-weighting", seed=1)
    assert len(counts) > 5
    assert user.canvas.marks.beliefs.flat == pytest.approx(scripted.flat)


def test_expectation_of_a_typed_table(user):
    samplers = begin(user, "misconception")
    user.press("Run")
    user.press("Expectation")
    editor = samplers.run_page.quantity
    for row in (0, 1):
        user.tick(editor.over, row)
    user.click_cell(editor.grid, 0, 2)
    for text in ("0", "10", "0", "-1"):
        user.type(text)
    truth = (10 * 5001500 - 300010) / 7201840
    assert f"exact {truth:.4g}" in user.panel_text
    interval = samplers.live.snapshot.estimate.expectation
    assert abs(interval.mean - truth) < interval.high - interval.low
    user.type("much")
    assert "not a number" in user.notice and editor.quantity.values == (0, 10, 0, -1)


def test_rare_evidence_multiplies_the_tries_needed(user):
    samplers = begin(user, "burglary", J="true", M="true")
    user.press("Run")
    user.press("Precision")
    needed = dict(user.listing(samplers.run_page.sections))
    assert needed["Independent samples"] == "9,604"
    assert needed["By Hoeffding's bound"] == "18,445"
    tries = int(needed["Rejection's tries, with this evidence"].replace(",", ""))
    assert tries == pytest.approx(9604 / 0.00208410, rel=1e-4)


def test_saved_samples_are_those_behind_the_bars(user, tmp_path):
    samplers = begin(user, "misconception")
    user.fill(samplers.count, "400")
    user.press("Run")
    user.answering(lambda: user.press("Save…"), tmp_path / "drawn.csv")
    with (tmp_path / "drawn.csv").open(encoding="utf-8-sig") as file:
        drawn = [row["A"] for row in csv.DictReader(file)]
    assert len(drawn) == 400
    assert drawn.count("1") / 400 == pytest.approx(user.canvas.marks.beliefs["A"][1])


def test_impossible_evidence_ends_with_a_message(user):
    begin(user, "asia", "Rejection sampling", lung="yes", either="no")
    user.press("Run")
    assert user.canvas.marks.beliefs is None
    assert "lung = yes" in user.panel_text and user.button("Run")


def test_a_fault_that_is_typed_just_before_a_tab_is_pressed_keeps_the_set_up_in_view(user):
    samplers = begin(user, "asia")
    samplers.setup.order.setFocus()
    QTest.keyClicks(samplers.setup.order, "nobody")
    user.press("Long run")
    assert "no variable called “nobody”" in user.panel_text
    assert samplers.page == "setup" and samplers.setup.order.isVisible()
