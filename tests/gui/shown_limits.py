"""Uses just past the limits of what the window shows. Refusals are in tests/limits.py."""

from dataclasses import replace

import numpy as np

import pgmstudio as pgm
from pgmstudio.gui.export import recording
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.inference.templates import built
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import UNWATCHED
from tests.shapes import coupled_chains, kalman, linked, noisy, path_of, star, unconnected

CASES = {}


def case(attempt):
    CASES[attempt.__name__] = attempt
    return attempt


def stepped(user, document, method):
    steps = user.show(document).go_to("steps", "model")
    steps.switch.choose(method)
    user.settle()
    return steps


def about_model(user, document, page):
    user.show(document).press("Model")
    tab = user.window.query.model
    user.pick(tab.picker, page)
    return tab


@case
def undo(user):
    user.example("burglary")
    places = []
    for _step in range(1001):
        user.session.edit("", lambda d: replace(d, title=f"{len(places)}"))
        places.append(user.session.source)
    user.session.history.setIndex(0)
    assert user.session.source is places[0]


@case
def a_rules_full_table(user):
    user.show(noisy(16)).session.select(Selection((user.item("v16").key,)))
    user.settle()
    assert "it would have 131,072 numbers" in user.panel_text


@case
def a_noisy_node_in_steps(user):
    assert "h1" in stepped(user, noisy(14), "elimination").method.order.field.text()


@case
def ranked_assignments(user):
    best = user.show(unconnected(7)).window.query.best
    user.fill(best.count, "101")
    assert best.grid.sheet.rows == 100 and "More than 100 tie" in user.panel_text


@case
def ties_added_unasked(user):
    best = user.show(unconnected(301)).window.query.best
    assert len(best.answer.found) == 9 and "More tie for first place" in user.panel_text


@case
def findings_with_an_effect(user):
    user.show(path_of(102))
    for id in list(user.model.variable_by_id)[:101]:
        user.studio.commands.observe(id, 0)
    user.press("Effect")
    assert user.window.query.effect.picker.count() == 100


@case
def edges_added_by_moralising(user):
    tab = about_model(user, noisy(15), "Moralising")
    assert tab.sections.parts[1][2].sheet.rows == 100 and "first 100" in user.panel_text


@case
def terms_of_a_factorisation(user):
    text = about_model(user, path_of(42), "Factorisation").formula.text()
    assert text.count("href") == 40 and "⋯" in text


@case
def cliques(user):
    tab = about_model(user, path_of(2002), "Maximal cliques")
    assert tab.sections.parts[0][2].sheet.rows == 2000 and "first 2,000" in user.panel_text


@case
def candidates_for_elimination(user):
    assert stepped(user, path_of(2002), "elimination").method.candidates.sheet.rows == 2000


@case
def typed_random_numbers(user):
    samplers = user.example("student").go_to("sample", "samplers")
    samplers.setup.randoms.setText("0.5 " * 1000)
    samplers.setup.randoms.setFocus()
    user.type("1")
    assert "at most 1,000 numbers" in user.notice + user.panel_text


@case
def samples(user):
    samplers = user.example("student").go_to("sample", "samplers")
    assert samplers.player.length == 20 * len(user.model.variables)
    assert samplers.count.maximum() == 10**9


@case
def draws(user):
    assert 400 <= user.show(noisy(40)).go_to("sample", "samplers").player.length <= 441


@case
def an_expectation(user):
    editor = user.show(unconnected(2, 65)).go_to("sample", "samplers").run_page.quantity
    user.press("Run")
    user.press("Expectation")
    for row in (0, 1):
        user.tick(editor.over, row)
    assert "4,225 rows; the most is 4,096" in user.notice


@case
def a_chains_steps(user):
    chains = user.example("markov-chain").window.topic()
    box = next(box for box in chains.setup.steps.values() if box.isVisible())
    box.setValue(10_001)
    user.settle()
    user.keys("End")
    assert chains.player.position == 10_000


@case
def a_searchs_rounds(user):
    search = user.example("student").go_to("sample", "search")
    user.pick(search.method, "Simulated annealing")
    search.rounds.setValue(10_001)
    user.settle()
    user.keys("End")
    assert search.rounds.value() == 10_000 <= search.player.position


@case
def a_chains_arrows(user):
    assert not user.show(pgm.markov_chain(np.full((25, 25), 1 / 25))).canvas.figure.edges


@case
def labelled_arrows(user):
    edges = user.show(pgm.markov_chain(np.full((7, 7), 1 / 7))).canvas.figure.edge_items
    assert len(edges) == 49 and all(edge.crowded for edge in edges)
    assert "click a state" in user.canvas.marks.legend[0].text


@case
def a_sequences_variables_and_text(user):
    observing = user.example("weather").window.topic().observing
    user.fill(observing.length, "2001")
    user.press("Simulate")
    assert len(user.model.variables) < 1100 and not observing.field.lines.toPlainText()
    assert "2,001 slices, too many" in observing.field.lines.placeholderText()
    chart = user.window.topic().results.answer.findChild(Plot).chart
    assert 0 < max(len(series.x) for series in chart.series) <= 61


@case
def a_trellis_of_slices(user):
    for document in (coupled_chains(7), linked(2)):
        steps = stepped(user, document, "forward-backward")
        user.keys("Right", "Right")
        assert steps.explanation.shown.worksheet
        assert not any(section.trellis for section in steps.explanation.shown.sections)


@case
def a_codes_trellis(user):
    user.show(pgm.transmit(pgm.code("convolutional", generators="371, 247", bits=8)))
    user.press("Step through")
    user.keys("Right")
    assert "128 states, and up to 64 are drawn" in user.panel_text


@case
def a_filters_plot_and_rows(user):
    query = user.example("kalman-scalar").window.topic()
    user.press("Data")
    user.fill(query.editor.length, "5001")
    user.press("Simulate")
    assert not query.editor.series["measurements"].lines.toPlainText()
    assert max(len(series.x) for series in query.plot.chart.series) <= 250


@case
def a_filters_formulas(user):
    def spelt_out(size):
        steps = user.show(built(kalman(size))).go_to("steps", "kalman")
        user.keys("Right")
        first = next(e for section in steps.explanation.shown.sections for e in section.equations)
        return len(first) > 3

    assert spelt_out(2) and not spelt_out(3)


@case
def blanks_and_slips(user):
    def exercise(document):
        """Of the step that multiplies all that is left, or else of the only other."""
        steps = stepped(user, document, "elimination")
        leaves = len(document.variables) - 1
        return steps.story.explain(leaves + 1 if leaves > 1 else 1, 4).exercise()

    assert len(exercise(path_of(2, 12)).blanks) == 12
    assert len(exercise(path_of(2, 13)).blanks) == 6
    for within, past in [(path_of(2, 64), path_of(2, 65)), (star(12), star(13))]:
        assert [any(exercise(each).slips()) for each in (within, past)] == [True, False]


@case
def an_exported_run(user):
    steps = stepped(user, path_of(1000, 17), "elimination")
    run = recording.record(steps.shown_run(), user.canvas, range(1, 2), "", UNWATCHED)
    assert "1 more row is not shown" in run.slides[0].words
    [question] = user.answering(user.window.menus.by_id["export-run"].trigger, "Cancel")
    assert "1001 steps, and a file takes 1000" in question


@case
def an_i_map_that_does_not_factorise(user):
    def is_remarked_on(states):
        example = pgm.example("positivity")
        [table] = example.factors
        sizes = {**dict.fromkeys(table.scope, 2), "E": states}
        wider = pgm.markov_network(sizes, [(table.scope, table.values)])
        user.show(replace(wider, rival=example.rival)).press("Independence")
        user.pick(user.window.independence.panel.topic, "Testing another graph as an I-map")
        return "does not factorise" in user.panel_text

    assert is_remarked_on(4096) and not is_remarked_on(4097)
