"""Steps at a variable with far more neighbours than a table has room for."""

import numpy as np
import pytest

import pgmstudio as pgm
from pgmstudio.explain.eliminating import EliminationNarrator
from pgmstudio.explain.factor_messages import FactorGraphNarrator
from pgmstudio.explain.mean_field import MeanFieldNarrator
from pgmstudio.explain.practice import routing
from pgmstudio.explain.sampling.story import SamplingStory
from pgmstudio.explain.worksheet import Notation, Scale
from pgmstudio.inference import messages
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
