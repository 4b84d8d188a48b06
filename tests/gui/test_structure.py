from dataclasses import replace

import pytest

import pgmstudio as pgm
from pgmstudio.learning.drawing import sampled
from pgmstudio.model.constraints import names_of
from pgmstudio.model.document import Document
from pgmstudio.model.model import Kind, Model

ASIA = pgm.example("asia")
CASES = sampled(ASIA, 2000)


def named(model, arrows):
    return set(names_of(model, arrows))


def drawn(user):
    figure = user.canvas.figure
    return named(figure.document.model, (k for k, e in figure.edges.items() if not e.edge.dashed))


def test_the_ten_rows_are_scored_as_the_edge_is_drawn(user):
    topic = user.example("overfitting").go_to("learn", "scores")
    assert topic.headline.accessibleName().startswith("BIC = −15.9642 = −13.6616")
    user.drag(user.handle("X"), user.title("Y"))
    assert topic.headline.accessibleName().startswith("BIC = −16.2524 = −12.7985")
    assert topic.change.text() == "−0.2882 with X → Y"
    user.click_cell(topic.sections.parts[0][2], 1, 0)
    assert user.listing(topic.sections, 1)[0] == ["0, 0", "4 ln(4/5)", "−0.8926"]

    user.press("Compare graphs")
    assert user.listing(topic.sections) == [
        ["As drawn", "3", "−12.7985*", "−16.2524"],
        ["No edges", "2", "−13.6616", "−15.9642*"],
    ]
    assert [line[1] for line in user.listing(topic.sections, 1)] == ["−17.1796", "−16.4664*"]

    user.press("Edges")
    assert user.listing(topic.sections) == [["X → Y", "0.0863", "+0.8630", "−0.2882"]]
    assert [edge.edge.label for edge in user.canvas.figure.edge_items] == ["+0.86"]
    user.pick(topic.base, "log₂")
    assert user.listing(topic.sections)[0][1] == "0.1245"
    user.keys("Ctrl+Z")
    assert [line[0] for line in user.listing(topic.sections)] == ["+ Y → X", "+ X → Y"]


@pytest.mark.parametrize("score", ["BDeu", "K2", "Likelihood"])
def test_the_written_terms_add_up(user, score):
    def total(lines):
        return sum(float(line[-1].replace("−", "-")) for line in lines)

    topic = user.show(replace(ASIA, data=CASES)).go_to("learn", "scores")
    user.press(score)
    user.click(user.title("dysp"))
    expected = pgm.family_scores(ASIA, CASES, score)["dysp"]
    assert total(user.listing(topic.sections, 1)) == pytest.approx(expected, abs=0.1)
    user.press("Edges")
    user.click(user.edge("bronc", "dysp"))
    [line] = [line for line in user.listing(topic.sections) if line[0] == "bronc → dysp"]
    assert total(user.listing(topic.sections, 1)) == pytest.approx(float(line[2]), abs=0.01)


def test_a_search_is_played_and_applied_as_one_step(user):
    before = user.show(replace(ASIA, data=CASES)).session.source
    topic = user.go_to("learn", "search")
    assert not drawn(user)
    user.keys("Right")
    [(a, b)] = drawn(user)
    assert topic.explanation.title.text() == f"Add {a} → {b}"
    for position in range(topic.player.length + 1):
        assert topic.story.explain(position, 4).title and topic.story.told.picture(position, 4)
    assert user.session.source is before
    user.press("Apply")
    expected = pgm.learn_structure(None, model=before)
    assert user.session.source == expected and expected.positions == before.positions
    assert drawn(user) == named(expected.model, expected.model.arrows)
    assert not topic.proposal.apply.isEnabled()
    user.keys("Ctrl+Z")
    assert user.session.source is before and topic.proposal.apply.isEnabled()


def test_the_warning_about_a_lost_rule_goes_once_the_graph_is_applied(user):
    tables = [("A", [0.5, 0.5]), (["A", "B"], pgm.noisy_or([0.5]))]
    model = pgm.bayesian_network({"A": 2, "B": 2}, tables)
    unrelated = pgm.read_data({"A": [0, 0, 1, 1] * 9, "B": [0, 1] * 18})
    user.show(replace(model, data=unrelated))
    user.go_to("learn", "search")
    assert "becomes a plain table: B" in user.panel_text
    user.press("Apply")
    assert "plain table" not in user.panel_text
    user.keys("Ctrl+Z")
    assert "becomes a plain table: B" in user.panel_text


def test_constraints_by_mouse_and_by_typing(user):
    topic = user.show(replace(ASIA, data=CASES)).go_to("learn", "search")
    fields = topic.constraining.fields
    user.drag(user.handle("asia"), user.title("smoke"))
    assert fields["required"].text() == "asia → smoke" and drawn(user) == {("asia", "smoke")}
    user.press("Forbids it")
    user.drag(user.handle("asia"), user.title("smoke"))
    assert "asia → smoke cannot be both" in user.notice
    user.retype(fields["forbidden"], "bronc -- dyps")
    assert "not in force" in user.panel_text and "Did you mean “dysp”?" in user.panel_text
    user.retype(fields["forbidden"], "bronc -- dysp")
    assert "not in force" not in user.panel_text
    assert fields["forbidden"].text() == "bronc → dysp, dysp → bronc"
    user.press("Run to the end")
    assert ("asia", "smoke") in drawn(user)
    assert not {("bronc", "dysp"), ("dysp", "bronc")} & drawn(user)
    user.click(user.edge("asia", "smoke"))
    user.keys("Del")
    assert not user.session.source.constraints.required
    assert topic.player.position == topic.player.length and ("asia", "smoke") not in drawn(user)
    assert user.model is ASIA.model
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert not user.session.source.constraints and not fields["forbidden"].text()


def test_a_tree_from_data_alone_is_laid_out(user):
    gapped = sampled(ASIA, 300, hide=0.1)
    topic = user.show(Document(Model(Kind.BAYESIAN_NETWORK), data=gapped)).go_to("learn", "search")
    assert "missing values were drawn" in user.panel_text
    user.pick(topic.setup.method, "Chow-Liu tree")
    user.canvas.setFocus()
    user.keys("Right", "Right")
    assert len(drawn(user)) == 2 and not any(e.edge.directed for e in user.canvas.figure.edge_items)
    user.double_click(user.point(user.canvas.figure.items[0].rect.center()))
    user.keys("Ctrl+A", "Del")
    assert not user.session.history.count()
    user.press("Apply")
    source = user.session.source
    assert len(source.model.arrows) == 7 and len(set(source.positions.values())) == 8
    assert source.data is gapped and drawn(user) == named(source.model, source.model.arrows)
    user.keys("Ctrl+Z")
    assert not user.model.variables and len(user.canvas.figure.nodes) == 8


@pytest.mark.parametrize("key", ["scores", "search"])
def test_without_data_the_topics_say_what_to_do(user, key):
    user.example("asia").go_to("learn", key)
    assert "There are no data yet." in user.panel_text and len(drawn(user)) == 8
    user.example("overfitting")
    user.go_to("learn", key)
    assert "There are no data yet." not in user.panel_text


@pytest.mark.parametrize("method", ["Hill climbing", "Chow-Liu tree", "Exact averaging"])
def test_a_hidden_step_of_a_search_is_not_on_the_canvas(user, method):
    topic = user.show(replace(ASIA, data=CASES)).go_to("learn", "search")
    user.pick(topic.setup.method, method)
    user.keys("F8")
    topic.player.step(1)
    assert not user.canvas.figure.edges and not user.canvas.marks.outlines
    user.studio.veil.lift()
    first = drawn(user)
    assert first
    topic.player.step(1)
    assert user.studio.veil.is_down and not user.canvas.marks.lit_edges
    assert drawn(user) == (set() if "averaging" in method else first)


def test_hidden_results_leave_out_what_became_of_a_tested_edge(user):
    topic = user.show(replace(ASIA, data=CASES)).go_to("learn", "search")
    user.pick(topic.setup.method, "PC-stable (independence tests)")
    user.keys("F8")
    topic.player.step(1)
    assert len(drawn(user)) == 28
    user.keys("F8")
    assert len(drawn(user)) == 27


def test_hidden_results_include_gains_and_faults_on_edges(user):
    def labels():
        return [edge.edge.label for edge in user.canvas.figure.edges.values() if edge.edge.label]

    user.show(replace(ASIA, data=CASES)).go_to("learn", "scores")
    user.press("Edges")
    for key in ("scores", "evaluate"):
        user.go_to("learn", key)
        assert labels()
        user.keys("F8")
        assert not labels()
        user.keys("F8")
        assert labels()
        user.studio.veil.set_on(False)
