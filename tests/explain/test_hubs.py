"""Steps at a variable with far more neighbours than a table has room for."""

import itertools

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.explain.eliminating import EliminationNarrator
from pgmstudio.explain.factor_messages import FactorGraphNarrator
from pgmstudio.explain.mean_field import MeanFieldNarrator
from pgmstudio.explain.practice import routing
from pgmstudio.explain.sampling.story import SamplingStory
from pgmstudio.explain.worksheet import Notation, Scale
from pgmstudio.inference import enumeration, messages
from pgmstudio.inference.mean_field.ascent import Ascent
from pgmstudio.inference.messages import waits_for
from pgmstudio.inference.sampling.options import Method, SamplingOptions
from pgmstudio.model.watch import UNWATCHED

TABLES = np.random.default_rng(0).uniform(0.2, 0.8, (100, 2, 2))
MESSAGES = TABLES.sum(axis=2)
LEAVES = [f"leaf{number}" for number in range(len(TABLES))]
STAR = pgm.factor_graph(
    dict.fromkeys(["hub", *LEAVES], 2),
    [(["hub", leaf], table) for leaf, table in zip(LEAVES, TABLES, strict=True)],
)


def numbers(sheet):
    """The inputs' columns, and the product's."""
    columns = range(1, len(sheet.headings))
    *inputs, product = ([float(sheet.cell(row, column)) for row in (0, 1)] for column in columns)
    return np.array(inputs), np.array(product)


@pytest.mark.parametrize("scale", [Scale.RAW, Scale.NORMALISED])
def test_a_hubs_later_messages_share_a_column_and_the_rows_still_multiply_out(scale):
    trace = pgm.trace(STAR)
    position = trace.arcs.index((0, len(STAR.variables))) + 1
    told = FactorGraphNarrator(trace).explain(position, Notation(scale, digits=10))
    inputs, product = numbers(told.worksheet)
    assert [each.text for each in told.worksheet.headings[25:]] == ["and 75 more", "product"]
    assert inputs.prod(axis=0) == pytest.approx(product, rel=1e-8, abs=0)
    assert product[0] / product[1] == pytest.approx(np.divide(*MESSAGES[1:].prod(axis=0)))
    results = [float(told.worksheet.result_cell(row, 0)) for row in (0, 1)]
    assert results == pytest.approx(product, rel=1e-8, abs=0)
    assert told.sentence.startswith("Multiply what arrived") and "not yet sent" not in told.sentence


def test_eliminating_a_hub_takes_a_few_columns():
    trace = pgm.trace(STAR, method="elimination", order=[*LEAVES, "hub"])
    told = EliminationNarrator(trace).explain(len(LEAVES) + 1, Notation(digits=10))
    inputs, product = numbers(told.worksheet)
    assert len(inputs) == 25
    assert inputs.prod(axis=0) == pytest.approx(product)
    assert product == pytest.approx(MESSAGES.prod(axis=0))


def mean_field_update():
    trace = pgm.trace(STAR, method="mean-field")
    return MeanFieldNarrator(trace, trace.optima()).explain(1, Notation())


def gibbs_update():
    story = SamplingStory(STAR.model, {}, Method.GIBBS, SamplingOptions(), UNWATCHED)
    return story.explain([step.variable for step in story.steps].index(0) + 1, 4)


@pytest.mark.parametrize("update", [mean_field_update, gibbs_update])
def test_a_wrong_answer_at_a_hub_is_not_tried_against_every_factor_left_out(update):
    told = update()
    assert told.title.endswith("hub")
    assert not list(told.exercise().slips())


def test_a_hint_says_that_its_product_goes_on():
    trace = pgm.trace(STAR)
    position = trace.arcs.index((0, len(STAR.variables))) + 1
    assert FactorGraphNarrator(trace).explain(position, Notation()).exercise().hint.endswith("× ⋯")


@pytest.mark.parametrize("by_hand", [False, True])
def test_the_next_message_is_found_without_going_round_the_hub_for_each(by_hand, monkeypatch):
    def counted(graph, arc):
        for each in waits_for(graph, arc):
            looked_at.append(each)
            yield each

    trace, looked_at = pgm.trace(STAR), []
    for module in (messages, routing):
        monkeypatch.setattr(module, "waits_for", counted)
    sent, planned = ([], None) if by_hand else (trace.arcs[:-1], trace.arcs[-1])
    found = routing.Routing(trace.graph, sent, planned, str)
    assert found.judge(found.first_ready()).right
    assert len(looked_at) < len(trace.arcs)


@pytest.mark.parametrize("arithmetic", ["sum-product", "max-sum"])
@pytest.mark.parametrize("method", ["belief-propagation", "junction-tree"])
def test_a_hubs_belief_follows_the_messages_as_they_arrive(method, arithmetic):
    trace = pgm.trace(STAR, {"leaf3": 1}, method=method, arithmetic=arithmetic)
    hub = max(range(len(trace.graph.scopes)), key=lambda c: len(trace.graph.sepsets[c]))
    for position in (trace.sending.stop, 0, len(trace) // 3, trace.sending.stop):
        arrived = [trace.message(other, hub, position) for other in trace.graph.sepsets[hub]]
        held = [term.factor for term in trace.terms(hub, 0)]
        wanted = enumeration.product([*held, *filter(None, arrived)], trace.variables(hub))
        assert trace.belief(hub, position).kind.logs == pytest.approx(wanted.kind.logs)


@pytest.mark.parametrize("arithmetic", ["sum-product", "max-sum"])
def test_messages_read_together_are_those_read_one_by_one(arithmetic):
    sizes = dict(zip(LEAVES, itertools.cycle([2, 3]), strict=False))
    tables = [(["hub", leaf], np.arange(2 * size) * 1e200) for leaf, size in sizes.items()]
    tables += [([leaf], [1e200] * size) for leaf, size in sizes.items()]
    star = pgm.factor_graph({"hub": 2, **sizes}, tables)
    together, singly = (pgm.trace(star, arithmetic=arithmetic) for _each in range(2))
    terms = together.terms(0, together.sending.stop)
    assert len(terms) == len(LEAVES)
    for term in terms:
        alone = singly.message(term.sender, 0, together.sending.stop).kind
        assert term.factor.kind.logs == pytest.approx(alone.logs)
        assert term.factor.kind.entries == pytest.approx(alone.entries)


def test_a_mean_field_update_averages_only_the_factors_that_are_shown(monkeypatch):
    def counted(ascent, part):
        averaged.append(part)
        return expected(ascent, part)

    averaged, expected = [], Ascent.expected
    monkeypatch.setattr(Ascent, "expected", counted)
    averages, result, _bound = (section.listing for section in mean_field_update().sections)
    assert averages.rows == 3 * len(LEAVES)
    logs = np.log(TABLES).mean(axis=2)
    assert float(averages.cell(2, 2)) == pytest.approx(logs[0, 0], abs=1e-3)
    assert float(result.cell(1, 1)) == pytest.approx(logs[:, 1].sum(), abs=0.01)
    assert len(averaged) == 1


@pytest.mark.parametrize("method", ["belief-propagation", "elimination", "junction-tree"])
def test_finishing_works_out_the_traceback_and_can_be_cancelled_in_it(method, monkeypatch):
    trace, watch = pgm.trace(STAR, method=method, arithmetic="max-product"), pgm.Watch()
    best_rows = enumeration.best_rows
    monkeypatch.setattr(enumeration, "best_rows", lambda table: watch.cancel() or best_rows(table))
    with pytest.raises(pgm.Cancelled):
        trace.finish(watch)
    trace.finish()
    monkeypatch.undo()
    wanted = pgm.most_probable(STAR).assignment
    monkeypatch.delattr(enumeration, "product")
    assert trace[-1].ties and trace.best.assignment == wanted
