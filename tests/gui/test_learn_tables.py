from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import pgmstudio as pgm
from pgmstudio.gui import remembering
from pgmstudio.learning.drawing import sampled
from tests.data import model_of, with_columns

FEW = {"A": list("0010"), "B": list("0100"), "C": list("xyyz")}


def collider(columns):
    tables = [("A", [0.5, 0.5]), ("B", [0.5, 0.5]), (["A", "B", "C"], [[0.5, 0.25, 0.25]] * 4)]
    model = pgm.bayesian_network({"A": 2, "B": 2, "C": list("xyz")}, tables)
    return with_columns(model, columns)


def tables(user, document):
    return user.show(document).go_to("learn", "tables")


def choose_prior(user, topic, name, weight):
    user.pick(topic.prior.kind, name)
    user.fill(topic.prior.weight, weight)


def formula(label):
    return label.accessibleName().replace("\u00a0", " ")


def test_the_thumbtack_updates_toss_by_toss(user):
    topic = user.example("thumbtack").go_to("learn", "tables")
    assert user.cells(topic.pages["table"].grid) == [
        ["H", "3", "0.5", "0.6"],
        ["T", "2", "0.5", "0.4"],
    ]
    choose_prior(user, topic, "Pseudo-count", "2")
    user.press("Posterior")
    user.keys("Home")
    assert not topic.proposal.apply.isEnabled()
    view = topic.posterior.view
    for heads, tails in [(3, 2), (3, 3), (3, 4), (4, 4), (5, 4)]:
        user.keys("Right")
        assert formula(view.formula) == f"Beta(2, 2) → Beta({heads}, {tails})"
        assert user.shown("Toss")[0] == f"{heads / (heads + tails):.1%}"
    curves = {series.name: series for series in view.sections.plots[0].chart.series}
    for name, parameters in {"prior": (2, 2), "likelihood": (4, 3), "posterior": (5, 4)}.items():
        np.testing.assert_allclose(curves[name].y, stats.beta.pdf(curves[name].x, *parameters))
    assert user.listing(view.sections, 1)[0] == [
        "H",
        "2",
        "3",
        "5/9 = 0.5556",
        "4/7 = 0.5714",
    ]
    assert "0.03456" in user.panel_text
    assert "3/140" in user.panel_text
    user.press("Mode")
    user.press("Counts")
    assert (
        formula(topic.pages["table"].formula) == "P(Toss = H) = (3 + 2 − 1) / (5 + 4 − 2) = 0.5714"
    )


def test_applying_is_one_undo_step_and_keeps_what_changed_meanwhile(user):
    topic = tables(user, collider(FEW))
    start = user.title("A")
    user.drag(start, start + type(start)(30, 20))
    user.observe("B", "0")
    before = user.session.source
    user.press("Apply")
    after = user.session.source
    assert after.factors[0].values.tolist() == [0.75, 0.25]
    assert replace(after, model=before.model) == before
    assert not topic.proposal.apply.isEnabled()
    user.keys("Ctrl+Z")
    assert user.session.source == before
    assert topic.proposal.apply.isEnabled()


def test_a_cell_leads_to_its_rows_and_unseen_parents_are_marked(user):
    topic = tables(user, collider(FEW))
    page = topic.pages["table"]
    user.click(user.title("C"))
    user.click_cell(page.grid, 2, 4)
    assert formula(page.formula) == "P(C = z | A = 0, B = 0) = 1 / 2 = 0.5"
    assert user.listing(page.behind) == [["4", "0", "0", "z ✓"], ["1", "0", "0", "x"]]
    assert [user.canvas.marks.badge(user.item(name).key) for name in "ABC"] == [None, None, "?"]
    user.click(user.title("A"))
    user.press("Next unseen")
    assert formula(page.formula).startswith("P(C = x | A = 1, B = 1) = 1 / 3")
    assert user.cells(page.grid)[9] == ["1, 1", "x", "unseen", "0.5", "0.3333"]
    choose_prior(user, topic, "Current table as prior", "8")
    assert user.cells(page.grid)[9][-1] == "0.5"


def test_states_merge_and_the_likelihood_splits(user):
    topic = tables(user, collider(FEW))
    user.press("Likelihood")
    grid = topic.pages["likelihood"].grid
    total, *families = (float(line[2]) for line in user.cells(grid))
    assert families == pytest.approx(np.log([27 / 256, 27 / 256, 1 / 4]), abs=1e-5)
    assert total == pytest.approx(sum(families), abs=1e-4)
    user.click_cell(grid, 3, 0)
    choose_prior(user, topic, "Equivalent sample size", "12")
    user.press("Posterior")
    menu = topic.posterior.merge.menu()
    menu.aboutToShow.emit()
    user.choose(menu, "z")
    view = topic.posterior.view
    assert formula(view.formula) == "Dir(1, 1, 1) → Dir(2, 1, 2)\nmerged: Beta(2, 1) → Beta(4, 1)"
    assert user.listing(view.sections, 1)[0][:4] == ["x + z", "2", "2", "0.8"]


def test_missing_parents_wait_for_em_or_for_consent(user):
    topic = tables(user, collider({**FEW, "A": ["0", None, "1", "0"]}))
    assert "1 value is missing" in user.panel_text
    assert not topic.proposal.isVisible()
    topic.anyway.setFocus()
    topic.anyway.click()
    user.settle()
    assert user.cells(topic.pages["table"].grid)[0][1] == "2"
    assert "Approximate" in user.window.studio.status.text
    topic.anyway.click()
    user.press("Go to EM")
    assert user.window.learn.switch.choice == "em"


def test_each_time_slice_leads_to_its_own_table(user):
    weather = pgm.example("weather").without_findings()
    topic = tables(user, replace(weather, data=sampled(weather, 30)))
    for name, total in [("Weather[2]", 29), ("Weather[1]", 1), ("Activity[2]", 30)]:
        user.click(user.title(name))
        counts = [line[-3] for line in user.cells(topic.pages["table"].grid)]
        assert sum(map(int, counts)) == total


def test_an_edit_of_the_graph_is_counted_at_once_and_no_data_says_so(user):
    topic = tables(user, collider(FEW))
    user.click(user.title("B"))
    user.drag(user.handle("B"), user.title("A"))
    user.pick(topic.table, "P(A | B)")
    assert [line[2] for line in user.cells(topic.pages["table"].grid)] == ["2", "1", "1", "0"]
    user.session.edit("Data", lambda document: replace(document, data=None))
    user.settle()
    assert user.button("Go to Data")
    assert not topic.player.isEnabled()


def test_a_scene_s_choices_come_back(user):
    topic = tables(user, collider(FEW))
    choose_prior(user, topic, "Pseudo-count", "3")
    user.press("Next unseen")
    values, _used = remembering.give(topic.remembered(), user.model)
    before = formula(topic.pages["table"].formula)
    user.pick(topic.prior.kind, "No prior: maximum likelihood")
    user.click(user.title("A"))
    assert not remembering.take(topic.remembered(), values, {}, running=False)
    user.settle()
    assert formula(topic.pages["table"].formula) == before


def test_a_step_taken_while_fewer_rows_are_on_their_way_stops_at_their_end(user):
    topic = user.example("thumbtack").go_to("learn", "tables")
    one_row = pgm.read_data({"Toss": ["H"]})
    user.session.edit("", lambda source: replace(source, data=one_row))
    topic.player.seek(4)
    user.settle()
    assert topic.moment.taken == 1


def test_the_likelihood_of_many_tables_is_summed_off_the_windows_thread(user):
    coins = model_of(**dict.fromkeys((f"x{n}" for n in range(600)), ("0", "1")))
    topic = tables(user, with_columns(coins, {name: list("0001") for name in coins.variables}))
    page = topic.pages["likelihood"]
    topic.tabs.choose("likelihood")
    assert not page.isEnabled()
    user.settle()
    total = 600 * (3 * np.log(0.75) + np.log(0.25))
    assert float(user.cells(page.grid)[0][2].replace("−", "-")) == pytest.approx(total, abs=0.01)
    user.click_cell(page.grid, 3, 0)
    assert topic.table.currentText() == "P(x2)" and page.grid.sheet.cell(3, 0).wash
