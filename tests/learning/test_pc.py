import itertools
import random

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import pgmstudio as pgm
from pgmstudio.formats.data.sources import as_data
from pgmstudio.graphs.patterns import Pattern, member
from pgmstudio.learning.counts import Counter
from pgmstudio.learning.structure import independence, skeleton
from pgmstudio.learning.structure.moves import arrows_of
from pgmstudio.learning.structure.orienting import Rule
from pgmstudio.learning.structure.pc import PcOptions, pc
from pgmstudio.model.constraints import Constraints
from pgmstudio.model.errors import Cancelled
from pgmstudio.model.watch import UNWATCHED


def random_dag(seed, count, density):
    chance = random.Random(seed)
    order = chance.sample(range(count), count)
    dag = nx.DiGraph(e for e in itertools.combinations(order, 2) if chance.random() < density)
    dag.add_nodes_from(order)
    return dag


def colliders(arrows):
    joined = set(map(frozenset, arrows))
    return {
        (a, b, c)
        for (a, b), (c, d) in itertools.permutations(arrows, 2)
        if b == d and frozenset((a, c)) not in joined
    }


def members(dag):
    """Every graph of the class, by trying each way to direct the edges."""
    wanted = colliders(dag.edges)
    for arrows in itertools.product(*[(edge, edge[::-1]) for edge in dag.edges]):
        if colliders(arrows) == wanted and nx.is_directed_acyclic_graph(nx.DiGraph(arrows)):
            yield set(arrows)


def answering(independent):
    def oracle(questions, _watch):
        verdicts = np.zeros(len(questions), independence.VERDICT)
        verdicts["p"] = [independent(x, y, set(given)) for *given, x, y in questions.tolist()]
        return verdicts

    return oracle


def with_oracle(count, independent, constraints=Constraints()):
    counter = Counter(np.zeros((count, 1)), [2] * count)
    return pc(counter, constraints, PcOptions(max_given=count), UNWATCHED, answering(independent))


def from_dag(dag, constraints=Constraints()):
    return with_oracle(len(dag), lambda *q: nx.is_d_separator(dag, *q), constraints)


def test_an_oracle_gives_the_equivalence_class_and_a_member():
    rules = set()
    for seed in range(120):
        dag = random_dag(seed, 3 + seed % 4, 0.5)
        if len(dag.edges) > 9:
            continue
        run, graphs = from_dag(dag), list(members(dag))
        assert run.pattern.arrows == set.intersection(*graphs)
        assert run.pattern.edges.keys() == {tuple(sorted(edge)) for edge in dag.edges}
        assert set(arrows_of(run.graph)) in graphs
        assert not (run.disputed or run.forced_colliders or run.skeleton.cut_short)
        rules |= {step.rule for step in run.orientations}
    assert rules == {Rule.COLLIDER, Rule.MEEK_1, Rule.MEEK_2, Rule.MEEK_3}


def test_true_constraints_narrow_the_class_to_the_graphs_that_fit_them():
    rules = set()
    kite = nx.DiGraph([(0, 1), (0, 2), (0, 3), (2, 3), (3, 1)])
    cases = [(kite, Constraints(((2, 3), (3, 1))))]
    for seed in range(60):
        dag, chance = random_dag(seed, 5, 0.6), random.Random(seed)
        absent = [pair for pair in itertools.permutations(dag, 2) if pair not in dag.edges]
        required = tuple(edge for edge in dag.edges if chance.random() < 0.2)
        cases.append((dag, Constraints(required, tuple(chance.sample(absent, 5)))))
    for dag, known in cases:
        graphs = [g for g in members(dag) if g >= {*known.required} and not g & {*known.forbidden}]
        run = from_dag(dag, known)
        assert run.pattern.arrows == set.intersection(*graphs)
        assert set(arrows_of(run.graph)) in graphs
        rules |= {step.rule for step in run.orientations}
    assert Rule.MEEK_4 in rules


@pytest.mark.parametrize("seed", range(60))
def test_any_answers_give_an_acyclic_graph_that_keeps_to_the_constraints(seed):
    chance = random.Random(seed)
    required = tuple(random_dag(seed, 6, 0.1).edges)[:2]
    others = [pair for pair in itertools.permutations(range(6), 2) if pair not in required]
    known = Constraints(required, tuple(chance.sample(others, seed % 12)), 2)
    run = with_oracle(6, lambda *_question: chance.random() < 0.12, known)
    arrows = set(arrows_of(run.graph))
    assert nx.is_directed_acyclic_graph(nx.DiGraph(arrows))
    assert arrows >= {*required} and not arrows & {*known.forbidden}
    assert max(map(len, run.graph)) <= 2
    assert len(arrows) + len(run.dropped) == len(run.skeleton.edges)
    reported = {tuple(sorted(a)) for step in run.orientations for a in step.disputed}
    assert reported == run.disputed <= run.pattern.links


def test_a_chordless_ring_has_no_member_without_a_collider():
    ring = Pattern(frozenset(), frozenset({(0, 1), (1, 2), (2, 3), (0, 3)}))
    arrows, forced = member(ring, range(4))
    assert len(arrows) == 4 and {b for _a, b, _c in colliders(arrows)} == set(forced) == {3}


@pytest.mark.parametrize(("test", "power"), [("g", "log-likelihood"), ("chi-square", "pearson")])
def test_statistics_agree_with_scipy(test, power):
    sizes = [2, 3, 4, 3]
    codes = np.random.default_rng(0).integers(np.array(sizes)[:, None], size=(4, 45))
    tester = independence.Tester(Counter(codes, sizes), test)
    questions = np.array(list(itertools.permutations(range(4))))
    for (a, b, x, y), verdict in zip(questions, tester(questions), strict=True):
        statistic = freedom = 0
        for given in set(zip(codes[a], codes[b], strict=True)):
            rows = (codes[a] == given[0]) & (codes[b] == given[1])
            table = stats.contingency.crosstab(codes[x, rows], codes[y, rows]).count
            part = stats.chi2_contingency(table, correction=False, lambda_=power)
            statistic, freedom = statistic + part.statistic, freedom + part.dof
        expected = statistic, freedom, stats.chi2.sf(statistic, freedom)
        assert verdict.tolist()[:3] == pytest.approx(expected)
        assert tester.cells([a, b, x, y])[2].sum() == pytest.approx(statistic)
    assert (
        independence.Tester(tester.counter, test, "full")(questions[:1])["freedom"] == 2 * 3 * 3 * 2
    )


@pytest.mark.parametrize("freedom", independence.FREEDOMS)
def test_a_single_state_has_no_degrees_of_freedom(freedom):
    report = pgm.structure_report(
        {"S": ["s"] * 10, "B": list("0001111111")}, method="pc", freedom=freedom
    )
    assert report.found.test(0)[1].tolist()[:3] == (0, 0, 1)
    assert report.edges == [] and "one value" in report.warnings[0]
    assert report.model.model.cpt_of[1].values.tolist() == [0.3, 0.7]


def test_three_copies_leave_no_edge_in_any_order_and_warn_of_determinism():
    for order in itertools.permutations("XYZ"):
        with pytest.warns(pgm.LearningWarning, match="Determinism"):
            model = pgm.learn_structure({name: list("01") * 50 for name in order}, method="pc")
        assert not model.model.arrows


def test_colliders_that_disagree_are_reported_in_any_order():
    a, d, hidden = np.array(list(itertools.product([0, 1], repeat=3)) * 50).T
    columns = [a, a | hidden, d | hidden, d]
    for names in itertools.permutations("PQRS"):
        report = pgm.structure_report(dict(zip(names, columns, strict=True)), method="pc")
        first, b, c, last = ("PQRS".index(name) for name in names)
        assert report.found.pattern == ({(first, b), (last, c)}, {tuple(sorted((b, c)))})
        assert sum(line.startswith("Conflict") for line in report.warnings) == 1
        assert [set(edge) for edge in report.undirected] == [set(names[1:3])]


@pytest.fixture(scope="module")
def sprinkler():
    model = pgm.example("sprinkler")
    return model, pgm.sample_data(model, 5000, seed=1)


def test_the_sprinkler_is_recovered_with_its_separating_sets(sprinkler):
    model, data = sprinkler
    report = pgm.structure_report(data, method="pc", model=model)
    assert pgm.compare_graphs(report.model, model).distance == 0
    cloudy, wet = (v.name for v in model.variables.values() if v.name[0] in "CW")
    assert len(report.separating_sets[frozenset((cloudy, wet))]) == 2
    short = pgm.structure_report(data, method="pc", max_given=1)
    assert len(short.edges) == 5 and "limit on the conditioning set" in short.warnings[0]


def test_pairs_taken_a_few_at_a_time_have_the_same_tests(monkeypatch):
    data = as_data(pgm.sample_data(pgm.example("asia"), 3000, seed=1))
    counter = Counter(data.codes, [2] * 8)
    whole = pc(counter, Constraints(), PcOptions()).skeleton
    monkeypatch.setattr(skeleton, "_PAIRS_AT_A_TIME", 5)
    parted = pc(counter, Constraints(), PcOptions()).skeleton
    assert (parted.edges, parted.separations) == (whole.edges, whole.separations)
    assert len(whole.rounds) > 1
    for one, other in zip(parted.rounds, whole.rounds, strict=True):
        assert all(map(np.array_equal, one, other))


def test_a_constraint_outranks_a_collider_and_the_conflict_is_reported():
    run = from_dag(nx.DiGraph([(0, 1), (2, 1)]), Constraints(required=((1, 0),)))
    assert run.pattern.arrows == {(1, 0), (2, 1)}
    assert [len(step.clashes) for step in run.orientations] == [0, 1]


@pytest.mark.parametrize(
    "options", [{"alpha": 0}, {"alpha": "x"}, {"max_given": -1}, {"test": "t"}, {"tabu": 1}]
)
def test_bad_options_are_refused(options, sprinkler):
    with pytest.raises(pgm.ModelError):
        pgm.learn_structure(sprinkler[1], method="pc", **options)


def test_limits_refuse_or_skip_and_say_so(sprinkler, monkeypatch):
    monkeypatch.setattr(independence, "MAX_TESTED_CELLS", 8)
    report = pgm.structure_report(sprinkler[1], method="pc")
    assert len(report.edges) == 5 and "too large a table" in report.warnings[-1]
    monkeypatch.setattr(skeleton, "MAX_TESTS", 10)
    with pytest.raises(pgm.TooLarge, match="conditioning set"):
        pgm.learn_structure(sprinkler[1], method="pc")


@pytest.mark.parametrize("method", ["pc", "averaging", "bootstrap"])
def test_a_run_reports_progress_and_can_be_cancelled(method, sprinkler):
    watch = pgm.Watch(lambda fraction: fraction > 0.3 and watch.cancel())
    with pytest.raises(Cancelled):
        pgm.learn_structure(sprinkler[1], method=method, watch=watch)
