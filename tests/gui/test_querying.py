import threading

from PySide6.QtTest import QTest

import pgmstudio as pgm
from pgmstudio.gui.actions import commands_in
from pgmstudio.gui.soft_evidence import SoftEvidence
from pgmstudio.inference import queries
from tests.data import model_of
from tests.gui.driver import CTRL, LEFT, NONE, SHIFT
from tests.support import grid


def test_observing_marks_the_prior_and_a_second_click_retracts(user):
    user.example("student").observe("G", "C")
    assert user.shown("I") == ["92.1%", "7.9%"] and round(user.canvas.marks.prior["I"][1], 9) == 0.3
    user.observe("G", "C")
    assert user.shown("I") == ["70.0%", "30.0%"] and user.canvas.marks.prior is None


def test_explaining_away_is_shown_against_the_other_findings(user):
    user.example("burglary").press("Effect")
    assert "Observe a state" in user.panel_text
    user.observe("E", "true")
    assert "cannot change: Burglary." in user.panel_text
    user.observe("E", "true")
    user.observe("A", "true")
    user.observe("E", "true")
    tab = user.window.query.effect
    assert user.cells(tab.grid)[1:] == [["", "true", "37.4%", "0.3%", "▼"]]
    assert list(user.canvas.marks.fills) == [user.item("B").key]
    assert round(user.canvas.marks.exact["B"][1], 3) == 0.374
    user.pick(tab.picker, "A = true")
    assert "3 variables could change" in user.panel_text


def test_every_tie_is_listed_up_to_the_limit(user):
    def coins(count):
        return model_of(**{f"c{number}": ["h", "t"] for number in range(count)})

    user.show(coins(3))
    grid = user.window.query.best.grid
    assert len(set(map(tuple, user.cells(grid)))) == 8 and "8 assignments tie" in user.panel_text
    user.press("Show on the graph")
    user.click_cell(grid, 5, 1)
    assert ["ht"[s] for s in user.canvas.marks.chosen.values()] == user.cells(grid)[5][1:]
    user.show(coins(7))
    assert len(user.cells(grid)) == 100 and "More than 100 tie" in user.panel_text


def test_moralising_names_an_independence_for_each_edge_it_adds(user):
    user.example("asia").press("Moral")
    assert user.listing(user.window.query.model.sections, 1) == [
        ["tub–lung", "tub ⊥ lung"],
        ["bronc–either", "bronc ⊥ either | smoke"],
    ]


def test_negative_and_soft_evidence(user):
    user.example("student").observe("G", "A", SHIFT)
    assert user.shown("G") == ["0%", "45.2%", "54.8%"]
    user.press("Clear evidence")
    user.menu(user.title("I"), "Soft evidence…")
    popup = user.canvas.findChild(SoftEvidence)
    assert popup.isVisible()
    QTest.keyClicks(popup.fields[0], "-3\r")
    assert "not negative" in popup.fault.text()
    popup.fields[0].selectAll()
    QTest.keyClicks(popup.fields[0], "3/7\r")
    user.settle()
    assert user.shown("I") == ["50.0%", "50.0%"]


def with_states(count):
    return pgm.bayesian_network({"x": count}, [("x", [1 / count] * count)])


def test_soft_evidence_on_many_states_is_typed_in_a_table(user):
    user.show(with_states(10_000))
    user.menu(user.title("x"), "Soft evidence…")
    user.type("3")
    user.type("1/2", then="F2")
    user.press("Apply")
    [finding] = user.session.source.findings.values()
    assert finding.weights[:3] == (3, 0.5, 1)


def test_a_menu_parts_many_states_and_the_search_leaves_them_out(user):
    user.show(with_states(250))
    user.menu(user.title("x"), "Observe", "200 … 249", "234")
    [finding] = user.session.source.findings.values()
    assert finding.state == 234
    titles = [each.title for each in commands_in(user.window.menuBar())]
    assert "Retract finding" in titles and "234" not in titles


def test_circles_are_observed_from_their_menu(user):
    user.example("student").keys("Ctrl+R")
    user.menu(user.title("G"), "Observe C")
    assert user.canvas.circles and user.shown("I") == ["92.1%", "7.9%"]


def test_impossible_evidence_names_the_conflict_and_shows_no_bars(user):
    user.example("asia")
    for name, state in (("smoke", "no"), ("tub", "yes"), ("either", "no")):
        user.observe(name, state)
    assert "conflict: tub = yes; either = no" in user.panel_text
    assert user.canvas.marks.beliefs is None and "Impossible" in user.studio.status.text
    user.press("Retract the finding on either")
    assert user.shown("either") == ["100%", "0%"]


def test_the_joint_of_the_selection_and_map_on_the_graph(user):
    user.example("misconception").press("Show on the graph")
    assert list(user.canvas.marks.chosen.values()) == [0, 1, 1, 0]
    user.press("Show on the graph")
    user.click(user.title("A"))
    user.click(user.title("B"), CTRL)
    assert [row[2] for row in user.cells(user.window.query.joint.grid)] == [
        "12.5%",
        "69.4%",
        "13.9%",
        "4.2%",
    ]
    assert "Z = 7201840" in user.studio.status.text


def test_old_bars_are_dimmed_a_stale_answer_is_dropped_and_work_can_be_cancelled(
    user, monkeypatch, qtbot
):
    user.example("student")
    release, real = threading.Event(), queries.marginals

    def slow(model, evidence, method, options, watch):
        release.wait()
        return real(model, evidence)

    monkeypatch.setattr(queries, "marginals", slow)
    seen = []
    user.studio.answers.changed.connect(lambda: seen.append(user.shown("G")))
    for state in "AC":
        QTest.mouseClick(user.canvas, LEFT, NONE, user.state("G", state))
    assert user.canvas.marks.stale
    release.set()
    user.settle()
    assert seen[-1] == ["0%", "0%", "100%"] and ["100%", "0%", "0%"] not in seen

    release.clear()
    QTest.mouseClick(user.canvas, LEFT, NONE, user.state("G", "B"))
    qtbot.waitUntil(user.studio.status.cancel.isVisible)
    user.press("Cancel")
    release.set()
    assert user.shown("G") is None
    user.press("Compute again")
    assert user.shown("G") == ["0%", "100%", "0%"]


def test_a_model_too_large_offers_an_approximation_that_says_so(user):
    user.show(grid(30, strength=0.2))
    assert "Too large" in user.studio.status.text and user.canvas.marks.beliefs is None
    user.press("Estimate the marginals")
    assert "Approximate" in user.studio.status.text and "converged" in user.studio.status.text


def test_undirected_separation_and_what_x_can_influence(user):
    user.example("misconception").press("Independence")
    user.click(user.title("A"))
    user.click(user.title("C"), CTRL)
    user.observe("B", "0")
    assert ["A — D — C", "active"] in user.explained()
    assert set(user.canvas.marks.fills) == {user.item(name).key for name in "CD"}
    user.observe("D", "1")
    assert user.canvas.marks.banner.text == "A and C are separated" and not user.canvas.marks.fills


def test_names_stay_text(user):
    user.show(pgm.bayesian_network({"<b>x</b>": ["a & b", "<i>"]}, [("<b>x</b>", [0.5, 0.5])]))
    user.click(user.title("<b>x</b>"))
    assert "P(&lt;b&gt;x&lt;/b&gt;)" in user.panel_text
    user.menu(user.title("<b>x</b>"), "Observe a  b")
    assert user.shown("<b>x</b>") == ["100%", "0%"]


def test_tables_follow_the_notation_of_step_through(user):
    tables = [("A", [0.25, 0.75]), (["A", "B"], [[1 / 3, 2 / 3], [0.2, 0.8]])]
    query = user.show(pgm.bayesian_network({"A": 2, "B": 2}, tables)).window.query
    user.click(user.title("A"))
    user.click(user.title("B"), CTRL)
    for choice in ("Fractions", "First variable changes fastest"):
        menu = user.button("More ▾").menu()
        menu.popup(user.window.pos())
        user.choose(menu, choice)
    rows = [["0", "0", "1/12"], ["1", "0", "3/20"], ["0", "1", "1/6"], ["1", "1", "3/5"]]
    assert user.cells(query.joint.grid) == rows and user.shown("A") == ["25.0%", "75.0%"]
    user.press("Most probable")
    assert [line[0] for line in user.cells(query.best.grid)] + [
        heading.text for heading in query.best.grid.sheet.headings
    ] == ["A", "B", "Probability", "3/5", "1/6", "3/20"]
    user.press("Independence")
    user.pick(user.window.independence.panel.topic, "The numbers")
    apart = ["7/120", "7/40", "23/120", "23/40"]
    assert user.explained() == [[*line, product] for line, product in zip(rows, apart, strict=True)]
