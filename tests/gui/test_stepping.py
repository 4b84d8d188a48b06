"""The worked examples' figures, found on the screen."""

import pytest
from PySide6.QtCore import QPoint

import pgmstudio as pgm
from pgmstudio.explain.text import Tone
from pgmstudio.model.factor import Factor
from pgmstudio.model.rules import Parity
from pgmstudio.model.selection import Selection
from tests.gui.driver import CTRL
from tests.shapes import noisy


def start(user, example, method=None, arithmetic=None):
    user.example(example).press("Step through")
    for text in filter(None, (method, arithmetic)):
        user.press(text)
    return user.window.steps


def results(user, column=1):
    return [row[column] for row in user.cells(user.window.steps.explanation.results)]


def tick(user, checklist, text):
    user.tick(checklist, checklist.model().stringList().index(text))


def cluster(user, number):
    return user.point(user.canvas.figure.nodes[-number].rect.center())


def sepset(user, a, b):
    return user.point(user.canvas.figure.edge_between(-a, -b).along(0.5))


def notate(user, text):
    menu = user.window.steps.notation.more.menu()
    menu.popup(QPoint(0, 0))
    user.choose(menu, text)


@pytest.fixture
def eighth_message(user):
    user.example("burglary").observe("J", "true")
    user.observe("M", "true")
    user.keys("Ctrl+3", *["PgDown"] * 8)
    return user


def test_the_arithmetic_in_each_notation(eighth_message):
    user, rows = eighth_message, eighth_message.window.steps.explanation.rows
    assert user.cells(rows)[5] == ["true", "false", "true", "0.94", "0.998", "0.63", "0.591"]
    user.press("Normalised")
    assert results(user, 2) == ["0.002515", "0.9975"]
    user.press("Log")
    assert results(user) == ["-6.5067", "-0.5238"]
    user.press("Raw")
    notate(user, "Fractions")
    notate(user, "First variable changes fastest")
    assert user.cells(rows)[5][:6] == ["true", "false", "true", "47/50", "499/500", "63/100"]
    assert user.cells(rows)[1][:3] == ["true", "false", "false"]


def test_a_number_leads_to_its_message_or_its_table_and_an_edit_keeps_the_place(eighth_message):
    user, steps = eighth_message, eighth_message.window.steps
    user.click_cell(steps.explanation.rows, 1, 5)
    assert steps.player.position == 5 and results(user) == ["0.0005", "0.63"]
    user.keys("Left")
    notate(user, "Drop the rows that evidence rules out")
    assert len(user.cells(steps.explanation.rows)) == 2
    user.click_cell(steps.explanation.rows, 1, 2)
    assert user.table.hasFocus() and user.table.currentIndex().row() == 1
    user.type("0.2")
    user.press("Step through")
    assert steps.player.position == 4 and results(user) == ["0.05", "0.8"]


def test_a_table_in_a_later_time_slice_can_be_led_to(user):
    last = max(user.example("weather").model.factor_by_id)
    assert last >= 2**31
    user.studio.row_wanted.emit(last, 1)
    assert user.window.querying.topic.inspector.editor.view.currentIndex().row() == 1


def test_playing_scrubbing_and_a_chosen_root(user, qtbot):
    steps = start(user, "five-ternary")
    user.pick(steps.method.scheduling.root_picker, "x₄")
    user.pick(steps.player.speed, "64×")
    user.canvas.setFocus()
    user.keys("Space")
    qtbot.waitUntil(lambda: not steps.player.playing)
    assert user.shown("x4") == ["46.0%", "30.3%", "23.7%"] and "exact" in user.studio.status.text
    timeline = steps.player.timeline
    user.click(QPoint(timeline.width() // 2 - 4, 30), widget=timeline)
    assert results(user) == ["0.4602", "0.3025", "0.2373"]


def test_map_ends_with_a_traceback_through_back_pointers_and_a_tie(user):
    start(user, "max-sum-five", arithmetic="Max-sum")
    user.keys("Right", "Right")
    assert user.cells(user.window.steps.explanation.results) == [
        ["D = 0", "2", "1"],
        ["D = 1", "2", "1"],
    ]
    user.keys(*["Right"] * 15)
    assert "2 rows tie" in user.panel_text
    user.keys("End")
    assert (
        list(user.canvas.marks.chosen.values()) == [0, 0, 0, 1, 1] and "score 10" in user.panel_text
    )


def test_enumeration_row_by_row(user):
    steps = start(user, "five-ternary", "Enumeration")
    user.keys("Right")
    assert "0.5 × 0.6 × 0.8 × 0.7 × 0.6 = " in user.panel_text
    assert [row[-1] for row in user.listing(steps.explanation.sections)[:2]] == [
        "0.1008",
        "",
    ]
    user.menu(user.title("x4"), "Observe 2")
    user.keys("End", "Left", "Left")
    assert "81 of the 243 rows agree" in user.panel_text


def test_a_forney_graph_shows_the_message_left_out_and_both_along_an_edge(user):
    steps = start(user, "even-parity")
    assert steps.method.style.choice
    user.press("Bipartite")
    steps.player.seek(16)
    assert "Left out, since it came from n: (0.18, 0.82)" in user.panel_text
    user.click(user.edge("mn", "n"))
    grid = steps.details.parts[1][2]
    first = dict(zip((cell.text for cell in grid.sheet.headings), user.cells(grid)[0], strict=True))
    assert first == {"mn": "0", "n → mn": "0.18", "mn → n": "0.82"}


def test_an_arrow_selected_in_another_view_is_no_edge_of_the_factor_graph(user):
    user.example("burglary").click(user.edge("B", "A"))
    user.press("Step through")
    user.press("Beliefs")
    assert "Click a node for its belief" in user.panel_text


def test_max_marginals_are_listed_as_scores_and_a_tie_is_owned_up_to(user):
    steps = start(user, "max-sum-five", arithmetic="Max-sum")
    user.keys("End")
    assert "with score 10. It is not the only best one." in user.panel_text
    user.press("Beliefs")
    assert [row[1] for row in user.listing(steps.details)] == ["10"] * 8 + ["9", "10"]


def test_elimination_in_a_typed_order(user):
    steps = start(user, "extended-student", "Elimination")
    user.retype(steps.method.order.field, "G I S L H C D")
    user.retype(steps.method.order.field, "CDIHGS")
    assert "leaves out L" in user.panel_text and not steps.player.isEnabled()
    user.retype(steps.method.order.field, "c, d, i, h, g, s, l")
    user.press("Whole orders")
    assert [row[:3] for row in user.cells(steps.method.orders)[:3:2]] == [
        ["this one", "3", "24"],
        ["G,I,S,L,H,C,D", "5", "96"],
    ]
    user.keys("Right", "Right", "Right")
    assert results(user) == ["0.1774", "0.1846", "0.2362", "0.05222", "0.3114", "0.03818"]
    assert "The graph gains G–S" in user.panel_text and "Factors left: 4" in user.panel_text
    assert user.canvas.marks.faded == {user.item(name).key for name in "CD"}
    user.keys("End")
    assert results(user, 2) == ["0.5663", "0.4337"]


def test_clicking_the_next_variable_with_its_costs_in_view(user):
    steps = start(user, "extended-student", "Elimination")
    assert user.cells(steps.method.candidates)[0] == ["C", "1 ◂", "0 ◂", "2 ◂", "0 ◂"]
    assert user.canvas.marks.badge(user.item("G").key) == "7"
    for name in "GI":
        user.click(user.title(name))
    assert steps.player.position == 2 and "Step 2: eliminate I" in user.panel_text
    user.press("Set-up")
    user.click_cell(steps.method.candidates, 0, 0)
    assert [row[0] for row in user.cells(steps.method.candidates)] == list("DSLH")
    user.press("Summary")
    user.click_cell(steps.details.parts[0][2], 1, 2)
    assert steps.player.position == 2 and "Step 2: eliminate I" in user.panel_text


def test_a_row_of_the_joint_leads_to_its_product_and_can_be_normalised(user):
    user.example("misconception").observe("A", "1")
    user.press("Step through")
    user.press("Enumeration")
    steps = user.window.steps
    user.press("Joint")
    user.press("Normalised")
    notate(user, "Drop the rows that evidence rules out")
    rows = user.listing(steps.details)
    total = sum(float(row[4]) for row in rows)
    assert len(rows) == 8
    assert [float(r[5]) for r in rows] == pytest.approx([float(r[4]) / total for r in rows], 1e-3)
    user.click_cell(steps.details.parts[0][2], 1, 4)
    assert "Row 10 of 16" in user.panel_text
    steps.player.seek(17)
    user.click_cell(steps.explanation.rows, 2, 4)
    assert "Row 11 of 16" in user.panel_text


def test_a_clique_tree_shows_what_is_ready_and_queries_its_smallest_part(user):
    steps = start(user, "extended-student", "Clique tree")
    tick(user, steps.method.query, "D")
    tick(user, steps.method.query, "J")
    user.press("Skip to the calibration")
    assert user.canvas.marks.sent == {(-1, -2): Tone.CHOSEN, (-3, -5): Tone.CHOSEN}
    trace = steps.narrator.trace
    assert [step.source for step in trace[trace.sending.stop : -1]] == [4, 3, 1]


def test_a_clique_tree_is_edited_until_running_intersection_fails(user):
    steps = start(user, "extended-student", "Cluster graph")
    user.press("Clique tree", steps.method.setup)
    assert "on a tree: exact" in user.studio.status.text
    user.click(cluster(user, 4))
    tick(user, steps.method.variables, "G")
    assert user.canvas.marks.banner.text == "Invalid: G is disconnected"


def test_observed_rows_are_dropped_or_zeroed(user):
    user.example("student").observe("G", "C")
    user.keys("Ctrl+3")
    user.press("Elimination")
    user.click(user.title("D"))
    assert results(user) == ["0.46", "0.092"]
    notate(user, "Zero the rows that evidence rules out")
    assert results(user) == ["0", "0", "0.46", "0", "0", "0.092"]


def test_a_clique_tree_from_an_elimination_run_with_reuse_a_sepset_and_a_query(user):
    steps = start(user, "extended-student", "Elimination")
    user.retype(steps.method.order.field, "CDIHGSL")
    user.press("Its clique tree")
    tick(user, steps.method.query, "C")
    tick(user, steps.method.query, "J")
    seen = []
    while steps.player.position < steps.narrator.lead:
        user.keys("Right")
        seen.append(len(user.canvas.figure.nodes))
    assert seen[-3:] == [8, 8, 5]
    user.keys("End")
    expected = pgm.joint(user.session.document, ["C", "J"]).values.ravel()
    assert [float(text) for text in results(user, 2)] == pytest.approx(expected, abs=1e-4)
    user.click(sepset(user, 3, 5))
    assert (
        "{C, D, I} ⊥ {L, H, J} | {G, S}" in user.panel_text and "agree on G, S." in user.panel_text
    )
    user.press("Query")
    user.observe("C", "low")
    user.press("Step through")
    assert "4 of 8 messages reused" in user.canvas.marks.banner.text


@pytest.mark.parametrize("form", ["Sum-product", "Division"])
def test_max_sum_between_two_cliques(user, form):
    steps = start(user, "max-sum-chain", "Clique tree", "Max-sum")
    user.press(form, steps.method.setup)
    user.press("Skip to the calibration")
    for message, belief in (
        (["3", "1"], ["7", "4.5", "1.2", "3"]),
        (["4", "2"], ["7", "2", "3", "3"]),
    ):
        user.keys("Right")
        assert results(user, 3 if form == "Division" else 1) == message
        assert f"= ({', '.join(belief)})" in user.panel_text


def test_loopy_beliefs_stand_beside_the_exact_ones(user):
    steps = start(user, "misconception")
    user.keys("End")
    user.press("Beliefs")
    assert "Bethe estimate" in user.panel_text and "Exact: 15.7898" in user.panel_text
    assert steps.details.plots[0].drawn and user.canvas.marks.exact
    user.click(user.title("φ₁"))
    assert [row[-1] for row in user.listing(steps.details)] == [
        "0.4298",
        "0.1358",
        "0.02177",
        "0.4127",
    ]


def test_sending_by_hand(user):
    steps = start(user, "max-sum-chain")
    user.press("By hand")
    assert list(user.canvas.marks.sent.values()) == [Tone.CHOSEN] * 2
    chain = [("A", "f₁"), ("f₁", "B"), ("B", "f₂"), ("f₂", "C")]
    for a, b in chain + [arc[::-1] for arc in reversed(chain)]:
        assert "not exact yet" in user.studio.status.text
        edge = user.canvas.figure.edge_between(user.item(a).key, user.item(b).key)
        direction = user.item(b).rect.center() - user.item(a).rect.center()
        user.click(user.point(edge.along(0.5)) + QPoint(0, -7 if direction.x() > 0 else 7))
    assert steps.player.position == 8 and "on a tree: exact" in user.studio.status.text


def test_a_cluster_graph_is_checked_as_it_is_edited(user):
    steps = start(user, "cluster-graph", "Cluster graph")

    def belief():
        user.keys("Esc", "End")
        user.press("Beliefs")
        row = user.listing(steps.details, 1)[3]
        user.press("Set-up")
        return row

    assert belief() == ["B = 1", "0.44418", "0.41202"]
    user.click(sepset(user, 1, 2))
    tick(user, steps.method.variables, "B")
    assert (
        user.canvas.marks.banner.text == "Invalid: B goes round a cycle"
        and len(user.canvas.marks.lit_edges) == 3
    )
    box = user.button("Run it anyway, to see it go wrong")
    user.click(QPoint(8, box.height() // 2), widget=box)
    assert float(belief()[1]) < 1e-6 and "invalid" in user.studio.status.text
    user.click(sepset(user, 2, 4))
    user.keys("Del")
    assert belief()[1] == "0.44265"


def test_clusters_are_drawn_by_mouse_given_factors_and_saved(user, tmp_path):
    steps = start(user, "max-sum-chain", "Cluster graph")
    user.press("Clear")
    user.add("A, B", 200, 300)
    assert "No cluster holds C" in user.panel_text
    user.drag(user.point(user.canvas.figure.nodes[-1].handles()[1]), QPoint(600, 300))
    user.type("ABC")
    tick(user, steps.method.factors, "f₁(A, B)")
    assert steps.narrator.trace.graph.factor_homes == (1, 1) and "exact" in user.studio.status.text
    user.drag(cluster(user, 1), QPoint(200, 400))
    pgm.save(user.session.document, tmp_path / "clusters.pgms")
    assert pgm.load(tmp_path / "clusters.pgms") == user.session.document
    user.keys(*["Ctrl+Z"] * 5)
    assert user.session.document.sketch is None


def test_the_k_best_and_the_three_meanings_of_most_likely(user):
    user.show(pgm.factor_graph(dict.fromkeys("ABC", 2), [(list("ABC"), [0, 0, 0, 3, 2, 2, 0, 2])]))
    query = user.window.query
    assert [cell.text for cell in query.best.grid.sheet.headings[1:]] == ["33.3%", "22.2%", "22.2%"]
    user.press("Compare")
    user.click(user.title("A"))
    user.click(user.title("B"), CTRL)
    assert user.cells(query.meanings.grid) == [
        ["Probability", "33.3%", "44.4%", "22.2%"],
        ["A", "0", "1", "1"],
        ["B", "1", "0", "1"],
    ]


def large_parity():
    names = [f"X{number}" for number in range(20)]
    document = pgm.factor_graph(dict.fromkeys(names, 2), [(["X0"], [1, 3])])
    model = document.model
    check = Factor(model.next_id, tuple(model.variables.values()), Parity((2,) * 20))
    return document.with_model(model.changed(factors=[*model.factors, check]))


@pytest.mark.parametrize("make", [lambda: noisy(40), large_parity], ids=["noisy", "parity"])
def test_every_method_runs_or_refuses_a_rule_in_pieces(user, make):
    user.show(make()).press("Step through")
    steps = user.window.steps
    for key in (
        "belief-propagation",
        "elimination",
        "junction-tree",
        "enumeration",
        "cluster-graph",
    ):
        steps.switch.choose(key)
        user.settle()
        assert steps.narrator is not None or (key == "enumeration" and steps.obstacle.isVisible())
        user.keys("Right", "End")
        for node in list(user.canvas.figure.nodes)[-1:]:
            user.session.select(Selection((node,)))
            user.settle()
    nodes, edges = user.canvas.figure.nodes, user.canvas.figure.edges
    user.session.select(Selection((), (list(edges)[-1],)))
    steps.method.drawing.rename(list(nodes.values())[-1])
    user.keys("Return")
    steps.tabs.choose("setup")
    user.press("Bethe of these")
    assert "can be run, but not edited" in user.notice and not user.session.modified
    user.press("Elimination")
    assert not user.notice


def test_both_operation_counts_are_for_the_same_query(user):
    start(user, "student", "Elimination")
    assert "238 by enumeration" in user.studio.status.text
    user.press("Enumeration")
    user.keys("End")
    assert "238 so far, 238 in all" in user.studio.status.text and "ln Z = 0" in user.panel_text
    assert user.window.steps.explanation.results.sheet.headings[1].text == "unnormalised"
    user.canvas.notify("No.")
    user.press("Query")
    assert not user.notice


def test_an_empty_cluster_graph_asks_for_a_cluster(user):
    start(user, "student", "Cluster graph")
    user.press("Clear")
    assert "add a cluster" in user.canvas.empty_hint()


def test_lit_rows_are_in_view_and_phases_are_named_in_full(user):
    steps = start(user, "misconception", "Clique tree")
    assert "Moralise" not in user.panel_text
    assert len(steps.player.timeline.names()) == len(steps.narrator.phases())
    user.press("Division")
    user.press("Skip to the calibration")
    user.keys("Right", "Right")
    rows = steps.explanation.rows
    lit = next(row for row in range(rows.sheet.rows) if rows.sheet.cell(row, 0).wash)
    assert rows.viewport().rect().contains(rows.visualRect(rows.model().index(lit, 0)))


def test_very_large_type_in_a_small_window_keeps_every_control(user):
    steps = start(user, "student")
    user.studio.preferences.choose(type_size=20)
    user.window.resize(1000, 650)
    user.settle()
    user.settle()
    assert steps.panel.width() < user.canvas.width() and steps.player.timeline.width() >= 100
    assert user.canvas.rect().contains(steps.switch.geometry())
    menu = steps.switch.drop_down.menu()
    menu.popup(QPoint(0, 0))
    user.choose(menu, "Enumeration")
    assert steps.method is steps.methods["enumeration"]
