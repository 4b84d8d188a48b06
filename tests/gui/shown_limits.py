"""Uses just past the limits of what the window shows. Refusals are in tests/limits.py."""

import itertools
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter

import pgmstudio as pgm
from pgmstudio.gui.canvas import painting, tags
from pgmstudio.gui.export import recording
from pgmstudio.gui.widgets.plot import Plot
from pgmstudio.inference.templates import built
from pgmstudio.model.selection import Selection
from pgmstudio.model.watch import UNWATCHED
from tests.data import model_of, with_columns
from tests.shapes import coupled_chains, kalman, linked, names, noisy, path_of, star, unconnected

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


@case
def arrows_of_sent_messages(user):
    def annotated(children):
        stepped(user, star(children), "belief-propagation").player.seek(1)
        user.settle()
        figure, image = user.canvas.figure, QImage(9, 9, QImage.Format.Format_RGB32)
        with QPainter(image) as painter:
            everywhere = QRectF(-1e6, -1e6, 2e6, 2e6)
            return painting._paint_hairlines(user.canvas.brush(painter), figure.edges, everywhere)[
                1
            ]

    assert annotated(150) and not annotated(151)


@case
def bending_edges(user):
    def bends(document):
        return user.show(document).canvas.figure.bows_edges

    assert bends(pgm.bayesian_network(*chain(131))) and not bends(pgm.bayesian_network(*chain(132)))
    assert bends(unconnected(1000)) and not bends(unconnected(1001))


def chain(count):
    links = [(pair, np.eye(2)) for pair in itertools.pairwise(names(count))]
    return dict.fromkeys(names(count), 2), [("v0", [0.5, 0.5]), *links]


@case
def tags_moved_clear(user):
    def seeks_room(nodes, in_view):
        stepped(user, unconnected(nodes), "mean-field")
        figure = user.canvas.figure
        figure.tags.forget_places()
        with patch.object(tags, "Room", wraps=tags.Room) as room:
            placed = figure.tags.placed(figure.items[:in_view], user.canvas.brush(None))
        assert len(placed) == in_view
        return room.called

    assert seeks_room(400, 121) and seeks_room(401, 120) and not seeks_room(401, 121)


@case
def columns_of_a_step(user):
    steps = stepped(user, star(26), "elimination")
    labels = steps.story.explain(27, 4).worksheet.labels
    assert len(labels) == 25 and labels[-1].text == "and 2 more"


@case
def an_elimination_order(user):
    assert stepped(user, path_of(2001), "elimination").method.order.field.text()
    assert not stepped(user, path_of(2002), "elimination").method.order.field.text()


@case
def iterations_of_em(user):
    em = user.example("two-coins").go_to("learn", "em")
    em.iterations.setValue(100_001)
    user.settle()
    assert em.iterations.value() == 100_000 and em.player.length


@case
def plots_of_an_exported_run(user):
    chains = user.example("markov-chain").window.topic()
    next(box for box in chains.setup.steps.values() if box.isVisible()).setValue(200)
    user.settle()

    def plotted(count):
        run = recording.record(chains.shown_run(), user.canvas, range(1, count + 1), "", UNWATCHED)
        return ["<img" in slide.words for slide in run.slides]

    assert all(plotted(100)) and plotted(101) == [False] * 100 + [True]


def wide_columns(states):
    """The second is a copy of the first."""
    cells = [f"s{state}" for state in range(states)] * 20
    return with_columns(model_of(), {"A": cells, "B": cells})


@case
def a_searched_table(user):
    def edges(states):
        search = user.show(wide_columns(states)).go_to("learn", "search")
        user.press("Likelihood")
        return sum(map(len, search.story.graph))

    assert (edges(256), edges(257)) == (1, 0)


@case
def a_tested_table(user):
    search = user.show(wide_columns(1025)).go_to("learn", "search")
    user.pick(search.setup.method, "PC-stable (independence tests)")
    user.press("Result")
    assert "1 test had too large a table" in user.panel_text


@case
def a_larger_alist_file(user):
    bits, checks = 20_002, 10_001
    lines = [f"{bits} {checks}", "1 2", "1 " * bits, "2 " * checks]
    lines += [f"{bit // 2 + 1}" for bit in range(bits)]
    lines += [f"{2 * check + 1} {2 * check + 2}" for check in range(checks)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "code.alist")).write_text("\n".join(lines))
        user.show(pgm.load(path))
    assert len(user.model.variables) == bits and "Nothing has been received" not in user.panel_text
