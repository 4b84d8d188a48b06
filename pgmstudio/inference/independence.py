"""Independence in the numbers, whatever the graph says."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pgmstudio.graphs.cliques import maximal_cliques
from pgmstudio.graphs.moral import moral_graph
from pgmstudio.graphs.statements import Statement, global_statements
from pgmstudio.i18n import _
from pgmstudio.inference import enumeration, queries
from pgmstudio.inference.gaussian.independence import Covariation, covariation, has_positive_density
from pgmstudio.model.cycles import ordered_components
from pgmstudio.model.errors import TooLarge
from pgmstudio.model.evidence import Evidence
from pgmstudio.model.model import Model
from pgmstudio.model.table import Floats
from pgmstudio.model.watch import UNWATCHED, Watch

_RELATIVE_TOLERANCE = 1e-9
MOST_VARIABLES_WITH_ZEROS = 9


class Comparison(NamedTuple):
    """P(x,y|z) and P(x|z)P(y|z), by (z, x, y); both are NaN where z is impossible."""

    statement: Statement
    together: Floats
    apart: Floats

    @property
    def worst_row(self) -> int | None:
        """The flat index at which they differ most, if they differ."""
        gaps = np.nan_to_num(np.abs(self.together - self.apart)).ravel()
        gaps[np.isclose(self.together, self.apart, _RELATIVE_TOLERANCE, 0).ravel()] = 0
        return int(gaps.argmax()) if gaps.any() else None

    @property
    def holds(self) -> bool:
        return self.worst_row is None


def compare(
    model: Model, evidence: Evidence, statement: Statement, watch: Watch = UNWATCHED
) -> Comparison | Covariation:
    """Given the evidence, for every state of the statement's own condition."""
    if model.is_gaussian:
        return covariation(model, evidence, statement, watch)
    parts = (statement.given, statement.xs, statement.ys)
    table = queries.joint(model, evidence, tuple(itertools.chain(*parts)), watch).kind.entries
    table = table.reshape(
        [math.prod(len(model.variable_by_id[id].states) for id in part) for part in parts]
    )
    with np.errstate(invalid="ignore"):
        together = table / table.sum(axis=(1, 2), keepdims=True)
    return Comparison(
        statement,
        together,
        together.sum(axis=2, keepdims=True) * together.sum(axis=1, keepdims=True),
    )


def _is_positive(model: Model) -> bool:
    if model.is_gaussian:
        return has_positive_density(model)
    return all(factor.kind.entries.all() for factor in model.factors)


def _enough_statements(model: Model, graph: Model, watch: Watch) -> Iterator[Statement]:
    """Statements of the graph that together imply all its others."""
    if graph.directed or _is_positive(model):
        earlier: set[int] = set()
        for group in ordered_components(graph):
            earlier.update(group)
            for id in group:
                near = {*graph.parents[id], *graph.linked[id]}
                if rest := earlier - near - {id}:
                    yield Statement.of([id], rest, near)
        return
    # With zeros, local statements no longer imply the global ones.
    if len(model.variables) > MOST_VARIABLES_WITH_ZEROS:
        message = _(
            "With zeros in the tables, undirected edges can be tested on at most {most} variables."
        )
        raise TooLarge(message.format(most=MOST_VARIABLES_WITH_ZEROS))
    yield from global_statements(graph, watch)


def counterexample(
    model: Model, graph: Model, watch: Watch = UNWATCHED
) -> Comparison | Covariation | None:
    """An independence that `graph` states and the distribution lacks; None if it is an I-map."""
    for statement in _enough_statements(model, graph, watch):
        watch.check()
        if (
            not statement.holds_in(model)
            and not (found := compare(model, {}, statement, watch)).holds
        ):
            simpler = (compare(model, {}, statement._replace(ys=(y,)), watch) for y in statement.ys)
            return next((each for each in simpler if not each.holds), found)
    return None


def unexplained_zero(model: Model, graph: Model) -> dict[int, int] | None:
    """An impossible assignment whose every clique's part is possible, in an undirected graph.

    Potentials on the cliques cannot give it weight 0, so the distribution does not factorise.
    """
    joint = enumeration.joint(model, {})
    cliques = (
        [model.variable_by_id[id] for id in clique]
        for clique in maximal_cliques(moral_graph(graph))
    )
    allowed = enumeration.product(
        (enumeration.summarise(joint, clique, True) for clique in cliques), joint.variables
    )
    rows = np.flatnonzero(np.isfinite(allowed.kind.logs) & ~np.isfinite(joint.kind.logs))
    return enumeration.states_at(joint, int(rows[0])) if rows.size else None
